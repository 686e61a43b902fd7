"""Section 3.4: the best path through a line's graph, by dynamic programming over Eq. 19 and 20."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices, Mask
from edgeread.language.prior import SYMBOLS, TRIGRAM_WEIGHT, Prior, symbol
from edgeread.papers.neumann_matas.graph import Graph

# Lengths are in capital heights.
LEAST_WIDTH = 0.25  # a node's score grows with its width, and an i must still count for something
MOST_GAP = 3  # a longer gap costs no more, so that a line goes on after it
SAME_WORD = 0.33  # across a wider gap, one letter says nothing of the next
MOST_OVERLAP = 0.25  # of the narrower of two neighbours, which is enough for kerning
MOST_SHARED = 0.3  # of the range of thresholds, so that this term can't outweigh a letter's shape
LATIN_SYMBOLS = slice(symbol("a"), symbol("z") + 1)
# Log odds of a capital, a small letter or a digit (columns) after each of them (rows).
KIND_CHANGES = np.array([[0, -1.5, -5], [-6, 0, -6], [-4, -4, 0]], np.float32)


class Weights(NamedTuple):
    """Eq. 19 and 20, and three terms that make an empty stretch better than a false letter.

    A model stores its fitted weights; these are where the fit starts.
    """

    position: float = 8.0
    confidence: float = 0.6
    overlap: float = 0.3
    language: float = 0.05
    closeness: float = 1.5
    letter: float = -0.7
    gap: float = 0.05


class Route(NamedTuple):
    """A path through a graph."""

    graph: Graph
    nodes: Indices
    score: float


def transitions(alphabet: str, prior: Prior) -> Floats:
    """The paper's lambda for each label after each: the prior's trigrams as bigrams."""
    symbols = np.array([symbol(c) if c.isalpha() else 0 for c in alphabet])
    kinds = np.array([c.islower() + 2 * c.isdigit() for c in alphabet])
    trigrams = prior.trigrams.reshape((SYMBOLS,) * 3)[LATIN_SYMBOLS] / TRIGRAM_WEIGHT
    bigrams = np.log(np.exp(trigrams).mean(0))[symbols[:, None], symbols]
    both_letters = np.outer(symbols, symbols) > 0
    return np.asarray(bigrams * both_letters + KIND_CHANGES[kinds[:, None], kinds], np.float32)


def _node_scores(graph: Graph, weights: Weights, allowed: Mask) -> Floats:
    """Eq. 19, scaled by width, so that two halves of a letter don't beat the whole."""
    left, _, right, _ = graph.boxes.T
    merit = graph.terms @ (weights.position, weights.confidence, weights.closeness) + weights.letter
    scores = merit * np.maximum(right - left, LEAST_WIDTH)
    return np.where(allowed[graph.classes], scores, -np.inf).astype(np.float32)


def _edge_scores(graph: Graph, weights: Weights, language: Floats) -> Floats:
    """Eq. 20, for each node (rows) after each (columns)."""
    left, _, right, _ = np.ascontiguousarray(graph.boxes.T, np.float32)
    low, high = np.ascontiguousarray(graph.intervals.T, np.float32)
    gaps, widths = left[:, None] - right, right - left
    shared = np.minimum(high[:, None], high) - np.maximum(low[:, None], low)
    scores = weights.overlap * shared.clip(-MOST_SHARED, MOST_SHARED)
    scores -= weights.gap * gaps.clip(0, MOST_GAP)
    follows = (weights.language * language.T)[graph.classes].take(graph.classes, 1)
    scores += follows * (gaps < SAME_WORD)
    scores[gaps < -MOST_OVERLAP * np.minimum(widths[:, None], widths)] = -np.inf
    return np.asarray(scores, np.float32)


def best_route(graphs: Sequence[Graph], weights: Weights, language: Floats, allowed: Mask) -> Route:
    """The best path in any of the graphs. `language` is a table from `transitions`."""
    routes = []
    for graph in graphs:
        nodes, edges = _node_scores(graph, weights, allowed), _edge_scores(graph, weights, language)
        routes.append(Route(graph, *_native.best_path(nodes, edges)))
    return max(routes, key=lambda route: route.score)
