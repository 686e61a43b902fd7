"""Section 3.4: a path's split into words, and the evidence that each is text and is read right."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Floats, Indices
from edgeread.language.prior import Prior
from edgeread.papers.neumann_matas.graph import TEXT_ROWS, Graph
from edgeread.papers.neumann_matas.path import Route

# Lengths are in capital heights.
SLACK = 0.04  # round a word: the best threshold is a little inside the print
SPACE_RATIO = 2  # a space is this many times the median gap between letters
LEAST_EXCESS, LEAST_SPACE = (
    0.16,
    0.18,
)  # and at least this much wider, and this wide, in tight print
SAME_LEVEL = 0.5  # ink whose top or bottom is further from a letter's is on another line
LEAST_INK_HEIGHT = 0.55  # lower ink is not even a small letter

BARS = "Iil1j"  # any upright edge reads as one of these
USUAL_REPEATS = 2  # of one letter in a word; bricks and railings repeat theirs more
MOST_BONUS = 3  # from the word list: a very common word is no surer than a common one
FIRST_NON_LATIN = "\u0250"  # no word list covers other scripts, so their words count as known
WORST_MEAN, WORST_LEAST = -0.1, -0.2  # floors on the position term, which has far outliers
LEAST_SHAPES = 0.7  # stands for the letters of a word that has nothing but bars


class Word(NamedTuple):
    nodes: Indices
    box: Floats  # in capital heights


class Evidence(NamedTuple):
    """The inputs of a model's two logistic regressions, in the order of their weights."""

    mean_position: float
    mean_confidence: float
    mean_closeness: float
    least_position: float
    least_confidence: float
    least_closeness: float
    stability: float  # the mean span of thresholds over which a letter keeps its label
    threshold_spread: float  # between its letters
    shortness: float
    bar_share: float
    log_length: float
    coverage: float  # of its width by its letters
    repetition: float
    variety: float
    size_error: float  # against the line's height
    odd_case: float
    word_bonus: float
    line_score: float
    log_path_score: float
    constant: float = 1


def _unlabelled_print(route: Route) -> Floats:
    """The boxes of ink that is level with the nearest letter and exists at its threshold."""
    graph, ink = route.graph, route.graph.ink
    left, top, right, bottom = graph.boxes[route.nodes].T
    ink_left, ink_top, ink_right, ink_bottom = ink.boxes.T
    nearest = np.abs((ink_left + ink_right)[:, None] - (left + right)).argmin(1)
    steps = np.maximum(np.abs(ink_top - top[nearest]), np.abs(ink_bottom - bottom[nearest]))
    level = (steps < SAME_LEVEL) & (ink_bottom - ink_top > LEAST_INK_HEIGHT)
    threshold, (lowest, highest) = graph.intervals[route.nodes].mean(1)[nearest], ink.intervals.T
    return np.asarray(ink.boxes[level & (lowest <= threshold) & (threshold < highest)])


def _least_space(letters: Floats) -> float:
    left, _, right, _ = letters.T
    median = float(np.median(left[1:] - right[:-1])) if len(letters) > 1 else 0
    return max(SPACE_RATIO * median, median + LEAST_EXCESS, LEAST_SPACE)


def split(route: Route) -> Iterator[Word]:
    """Print that got no label, such as two letters run together, is no gap and joins the box."""
    if not len(route.nodes):
        return
    letters = route.graph.boxes[route.nodes]
    left, top, right, bottom = np.concatenate([letters, _unlabelled_print(route)]).T
    order = left.argsort(kind="stable")
    gaps = left[order[1:]] - np.maximum.accumulate(right[order[:-1]])
    for own in np.split(order, np.flatnonzero(gaps > _least_space(letters)) + 1):
        if len(nodes := route.nodes[np.sort(own[own < len(letters)])]):
            box = np.array([left[own].min(), top[own].min(), right[own].max(), bottom[own].max()])
            yield Word(nodes, box + np.array([-SLACK, -SLACK, SLACK, SLACK]))


def _coverage(graph: Graph, word: Word) -> float:
    left, _, right, _ = graph.boxes[word.nodes].T
    start, _, end, _ = word.box
    return float((right - left).sum() / (end - start))


def evidence(route: Route, word: Word, text: str, prior: Prior, line_score: float) -> Evidence:
    graph, bars = route.graph, sum(c in BARS for c in text)
    terms, intervals = graph.terms[word.nodes], graph.intervals[word.nodes]
    mean_position, mean_confidence, mean_closeness = terms.mean(0).tolist()
    least_position, least_confidence, least_closeness = terms.min(0).tolist()
    bonus = prior.bonus(text) if max(text) < FIRST_NON_LATIN else MOST_BONUS
    return Evidence(
        max(mean_position, WORST_MEAN),
        mean_confidence,
        mean_closeness,
        max(least_position, WORST_LEAST),
        least_confidence,
        least_closeness,
        stability=float(np.diff(intervals).mean()),
        threshold_spread=float(np.ptp(intervals.mean(1))),
        shortness=1 / max(len(text) - bars, LEAST_SHAPES),
        bar_share=bars / len(text),
        log_length=math.log(len(text)),
        coverage=_coverage(graph, word),
        repetition=max(max(map(text.count, text)) - USUAL_REPEATS, 0) / len(text),
        variety=len(set(text)) / len(text),
        size_error=abs(math.log(graph.scale / TEXT_ROWS)),
        odd_case=float(not (text.isupper() or text[1:].islower() or text.isdigit())),
        word_bonus=min(bonus, MOST_BONUS),
        line_score=line_score,
        log_path_score=math.log1p(route.score),
    )
