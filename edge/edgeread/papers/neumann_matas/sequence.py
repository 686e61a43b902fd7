"""Section 3.4: the best sequence of regions and labels along a line, and its split into words.

The line's regions are found again, at every threshold, in its own deskewed strip. So the stage
needs only a band, and follows any preset's line finder.
"""

import json
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices, Records
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.detection.letters import boxes_of
from edgeread.language.prior import SYMBOLS, TRIGRAM_WEIGHT, Prior, symbol
from edgeread.papers.neumann_matas.knn import Labels, Templates, chain_codes
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.scene import Scene

ROWS, END_MARGIN, MARGIN, STEP = 56, 1.2, 0.3, 12
TEXT_ROWS = ROWS / (1 + 2 * MARGIN)
SLACK = 0.04  # capital heights round a word: the best threshold is a little inside the print
LEAST_TEXT = 0.15
EVIDENCE = 20  # numbers on a word


class Weights(NamedTuple):
    """Eq. 19 and 20, and three terms that make an empty stretch better than a false letter."""

    position: float = 8.0
    confidence: float = 0.6
    overlap: float = 0.3
    language: float = 0.05
    closeness: float = 1.5
    letter: float = -0.7
    gap: float = 0.05


class Graph(NamedTuple):
    """Labelled regions of one polarity, from left to right."""

    boxes: Floats  # in capital heights
    classes: Indices
    terms: Floats  # position, confidence and closeness
    intervals: Floats  # of thresholds over which the region keeps its best label, from 0 to 1
    scale: float  # pixels of the strip to a capital height
    ink: Floats  # every letter-high region, labelled or not: its box and its thresholds


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    return float(values[order][weights[order].cumsum().searchsorted(weights.sum() / 2)])


def _capital_height(implied: Floats, trust: Floats, regions: Indices) -> float:
    """The height that most regions agree on, each under its best label: an o may be an O."""
    sizes = np.quantile(implied, np.linspace(0.1, 0.9, 12))
    fits = np.sqrt(trust) * np.exp(-((np.log(implied / sizes[:, None]) / 0.12) ** 2))
    support = np.maximum.reduceat(fits, np.flatnonzero(np.diff(regions, prepend=-1)), 1).sum(1)
    return float(np.average(implied, weights=fits[support.argmax()] + 1e-12))


def _strongest(labels: Labels) -> Indices:
    """The row of each region's best label."""
    order = np.lexsort((-labels.confidences, labels.regions))
    return order[np.flatnonzero(np.diff(labels.regions[order], prepend=-1))]


def _intervals(regions: Records, chosen: Indices, classes: Indices) -> tuple[Indices, Floats]:
    """Runs of nested regions with one label, and the thresholds that each run spans (Fig. 13)."""
    parents = regions["parent"][chosen]
    places = chosen.searchsorted(parents).clip(max=len(chosen) - 1)
    same = np.flatnonzero((chosen[places] == parents) & (classes[places] == classes))
    runs = _native.groups(same, places[same], len(chosen))
    spans = np.tile([np.inf, -np.inf], (runs.max() + 1, 1))
    np.minimum.at(spans[:, 0], runs, regions["cut"][chosen])
    np.maximum.at(spans[:, 1], runs, regions["cut"][chosen] + regions["levels"][chosen])
    return runs, spans[runs] / 256


class SequenceRecognizer:
    def __init__(self, model: Model) -> None:
        self.templates = Templates(model)
        self.weights = Weights(*json.loads(model.metadata["edgeread.weights"]))
        # Logistic weights on a word's evidence: that it is text at all, and that it is read right.
        self.judgement = np.array(json.loads(model.metadata["edgeread.judgement"]))
        alphabet = self.templates.alphabet
        self._symbols = np.array([symbol(c) if c.isalpha() else 0 for c in alphabet])
        kinds = np.array([c.islower() + 2 * c.isdigit() for c in alphabet])
        # Log odds of a capital, a small letter or a digit (columns) after each of them (rows).
        self._changes = np.array([[0, -1.5, -5], [-6, 0, -6], [-4, -4, 0]], "f4")[
            kinds[:, None], kinds
        ]

    def transitions(self, prior: Prior) -> Floats:
        """The paper's lambda for each label after each: the prior's trigrams as bigrams."""
        scores = prior.trigrams.reshape((SYMBOLS,) * 3)[1:27] / TRIGRAM_WEIGHT
        pairs = np.log(np.exp(scores).mean(0))[self._symbols[:, None], self._symbols]
        return np.asarray(
            pairs * (np.outer(self._symbols, self._symbols) > 0) + self._changes, np.float32
        )

    def _graph(
        self, strip: Bytes, regions: Records, inside: Indices, chosen: Indices
    ) -> Graph | None:
        labels = self.templates.label(chain_codes(strip, regions[chosen]))
        if not len(labels.regions):
            return None
        best = _strongest(labels)
        runs, intervals = _intervals(regions, chosen[labels.regions[best]], labels.classes[best])
        # A run is one shape at several thresholds: its closest region stands for it.
        order = np.lexsort((-labels.closeness[best], runs))
        leaders = order[np.flatnonzero(np.diff(runs[order], prepend=-1))]
        rows = np.flatnonzero(np.isin(labels.regions, labels.regions[best[leaders]]))
        members, classes, confidences, closeness = self.templates.with_twins(labels, rows)
        boxes, intervals = (
            boxes_of(regions[chosen[members]]),
            intervals[labels.regions[best].searchsorted(members)],
        )
        tops, bottoms = self.templates.tops[classes], self.templates.bottoms[classes]
        trust = (
            confidences * closeness**2 * np.diff(intervals)[:, 0] * (boxes[:, 2] - boxes[:, 0])
            + 1e-9
        )
        size = _capital_height((boxes[:, 3] - boxes[:, 1]) / (bottoms - tops), trust, members)
        across, feet = boxes[:, 0] - strip.shape[1] / 2, boxes[:, 3] - size * bottoms
        baseline = _weighted_median(feet, trust)
        near = trust * (np.abs(feet - baseline) < 0.2 * size)
        slope = (near * across) @ (feet - baseline) / (near @ (across**2 + size**2))
        edges = (boxes[:, 1::2] - (baseline + slope * across)[:, None]) / size
        position = -((edges - np.stack([tops, bottoms], 1)) ** 2).sum(1)
        order = (boxes[:, 0] + boxes[:, 2]).argsort(kind="stable")
        own = regions[inside]
        lowest = own["cut"] - STEP / 2
        ink = np.column_stack([boxes_of(own) / size, lowest / 256, (lowest + own["levels"]) / 256])
        terms = np.stack([position, confidences, closeness], 1)
        return Graph(boxes[order] / size, classes[order], terms[order], intervals[order], size, ink)

    def graphs(self, scene: Scene, view: Bands) -> tuple[list[Graph], int]:
        """A graph for each polarity that has letters, and the strip's width."""
        width = view.strip_width(ROWS)
        strip = scene.cut(view, ROWS, np.array([width]), standard=False)[0]
        rows, columns = (
            round(MARGIN * TEXT_ROWS),
            min(round(END_MARGIN * TEXT_ROWS), (width - 1) // 2),
        )
        core = strip[
            rows:-rows, columns : width - columns
        ]  # a bright border must not flatten the print
        strip = (128 + 48 * (strip - core.mean()) / (core.std() + 1)).clip(0, 255).astype(np.uint8)
        regions = _native.find_regions(strip, STEP, round(0.4 * TEXT_ROWS), 20)
        boxes = boxes_of(regions)
        inside = (boxes[:, :2] > 0).all(1) & (boxes[:, 2:] < (width, ROWS)).all(1)
        gated, graphs = _native.region_features(regions, STEP + 1, 2.2)[0], []
        for light in (0, 1):
            own = inside & (regions["light"] == light)
            if own[gated].any() and (
                graph := self._graph(strip, regions, np.flatnonzero(own), gated[own[gated]])
            ):
                graphs.append(graph)
        return graphs, width

    def words(self, scene: Scene, line: Bands, expected: Expectation) -> tuple[Transcript, Floats]:
        """Every word on the best path, and the evidence on each."""
        view = line.padded(along=END_MARGIN, across=MARGIN)
        graphs, width = self.graphs(scene, view)
        allowed = np.array([c in (expected.characters or c) for c in self.templates.alphabet])
        transitions = self.transitions(expected.prior)
        paths = [(*select(graph, self.weights, transitions, allowed), graph) for graph in graphs]
        tokens, rows = [], []
        if paths:
            path, total, graph = max(paths, key=lambda found: found[1])
            for word, box in split(graph, path):
                text = "".join(self.templates.alphabet[index] for index in graph.classes[word])
                tokens.append(Token(text, 1, tuple(box * graph.scale / (width, ROWS, width, ROWS))))
                # No word list covers other scripts, so their words count as known.
                known = min(expected.prior.bonus(text), 3) if max(text) < "\u0250" else 3
                context = known, line.score[0], math.log1p(total)
                rows.append([*evidence(graph, word, text, box), *context, 1])
        return Transcript(view, tokens), np.array(rows).reshape(-1, EVIDENCE)

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        transcript, rows = self.words(scene, line, expected)
        probabilities = 1 / (1 + np.exp(-(rows @ self.judgement.T).clip(-50, 50)))
        least = LEAST_TEXT / (4 if (probabilities[:, 0] > 0.75).any() else 1)  # text keeps company
        judged = zip(transcript.tokens, probabilities.tolist(), strict=True)
        return transcript._replace(
            tokens=[t._replace(confidence=right) for t, (text, right) in judged if text > least],
            vetted=True,
        )


def evidence(graph: Graph, word: Indices, text: str, box: Floats) -> list[float]:
    terms, boxes = graph.terms[word], graph.boxes[word]
    bars = sum(c in "Iil1j" for c in text)  # any upright edge reads as one of these
    return [
        *terms.mean(0).clip(-0.1),
        *terms.min(0).clip(-0.2),
        float(np.diff(graph.intervals[word]).mean()),
        float(np.ptp(graph.intervals[word].mean(1))),
        *(1 / max(len(text) - bars, 0.7), bars / len(text), math.log(len(text))),
        float((boxes[:, 2] - boxes[:, 0]).sum() / (box[2] - box[0])),
        max(max(map(text.count, text)) - 2, 0) / len(text),  # bricks and railings repeat one letter
        len(set(text)) / len(text),
        abs(math.log(graph.scale / TEXT_ROWS)),
        float(not (text.isupper() or text[1:].islower() or text.isdigit())),
    ]


def select(
    graph: Graph, weights: Weights, transitions: Floats, allowed: Floats
) -> tuple[Indices, float]:
    """Dynamic programming over Eq. 19 and 20, with each node's score scaled by its width."""
    left, right, (low, high) = graph.boxes[:, 0], graph.boxes[:, 2], graph.intervals.T
    widths = np.maximum(right - left, 0.25)
    merit = graph.terms @ (weights.position, weights.confidence, weights.closeness) + weights.letter
    nodes = np.where(allowed[graph.classes], merit * widths, -np.inf)
    gaps = left[:, None] - right
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    edges = weights.overlap * shared.clip(-0.3, 0.3) - weights.gap * gaps.clip(0, 3)
    edges += weights.language * transitions[graph.classes, graph.classes[:, None]] * (gaps < 0.4)
    edges[gaps < -0.25 * np.minimum((right - left)[:, None], right - left)] = -np.inf
    return _native.best_path(nodes.astype(np.float32), edges.astype(np.float32))


def split(graph: Graph, path: Indices) -> Iterator[tuple[Indices, Floats]]:
    """Each word's nodes and box. Words end at gaps of twice the median, which has a floor.

    Print that got no label, such as two letters run together, is no gap and belongs in the box.
    """
    if not len(path):
        return
    letters, ink = graph.boxes[path], graph.ink
    nearest = np.abs((ink[:, :1] + ink[:, 2:3]) - (letters[:, 0] + letters[:, 2])).argmin(1)
    cut, beside = graph.intervals[path].mean(1)[nearest], letters[nearest]
    level = (np.abs(ink[:, 1:4:2] - beside[:, 1::2]) < 0.5).all(1) & (ink[:, 3] - ink[:, 1] > 0.55)
    boxes = np.concatenate([letters, ink[level & (ink[:, 4] <= cut) & (cut < ink[:, 5]), :4]])
    order = boxes[:, 0].argsort(kind="stable")
    gaps = boxes[order[1:], 0] - np.maximum.accumulate(boxes[order[:-1], 2])
    median = float(np.median(letters[1:, 0] - letters[:-1, 2])) if len(path) > 1 else 0
    for members in np.split(order, np.flatnonzero(gaps > max(2 * median, median + 0.16, 0.18)) + 1):
        if len(nodes := path[np.sort(members[members < len(path)])]):
            yield (
                nodes,
                np.append(boxes[members, :2].min(0) - SLACK, boxes[members, 2:].max(0) + SLACK),
            )
