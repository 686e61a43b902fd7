"""Letters to line candidates, by trained pair and triplet constraints (Neumann and Matas, 3.2)."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices
from edgeread.core.bands import Bands
from edgeread.core.models import Model, shipped
from edgeread.core.paths import MODELS
from edgeread.detection.letters import Letters

STIFFNESS = 0.6  # high, because ascenders and descenders would tilt a line of a few letters
GAP_COST = 0.3  # a link's, for each height: of two good links, the longer one jumps a letter


def neighbours(letters: Letters) -> tuple[Indices, Indices, Floats]:
    """Algorithm 1's pairs, and their PAIR_FEATURES."""
    return _native.letter_pairs(letters.regions, letters.features, letters.scores)


def matching(values: Indices, ordered: Indices) -> tuple[Indices, Indices]:
    """The indices of every value and every equal entry of a sorted array."""
    starts = ordered.searchsorted(values)
    counts = ordered.searchsorted(values, "right") - starts
    first = np.arange(len(starts)).repeat(counts)
    return first, np.arange(len(first)) + (starts - counts.cumsum() + counts)[first]


class Pairs(NamedTuple):
    left: Indices  # in rising order
    right: Indices
    scores: Floats

    def triplets(self) -> tuple[Indices, Indices]:
        """Every two pairs of which the second starts at the letter where the first ends."""
        return matching(self.right, self.left)


def chained(letters: Letters, left: Indices, right: Indices) -> tuple[Bands, Indices]:
    """A band through each chain of linked letters, and their labels. Links come best first."""
    count = len(letters.scores)
    taken = _native.best_links(left, right, count)
    labels = _native.groups(left[taken], right[taken], count)
    return as_bands(letters).fitted(labels, STIFFNESS), labels


def as_bands(letters: Letters) -> Bands:
    left, top, right, bottom = letters.boxes.T
    middle = (top + bottom) / 2
    start, end = np.array([left, middle]).T, np.array([right, middle]).T
    return Bands.of(start, end, (bottom - top)[:, None], score=letters.scores)


@dataclass(frozen=True)
class Constraints:
    """The two AdaBoost classifiers that prune Algorithm 1's search."""

    least_pair: float = 0.15
    models: Path = MODELS

    @property
    def pair(self) -> Model:
        return shipped("pair", _native.PAIR_FEATURES, self.models)

    @property
    def triplet(self) -> Model:
        return shipped("triplet", _native.TRIPLET_FEATURES, self.models)

    def pairs(self, letters: Letters) -> Pairs:
        left, right, features = neighbours(letters)
        scores = self.pair.probability(features)
        keep = scores >= self.least_pair
        return Pairs(left[keep], right[keep], scores[keep])

    def triplets(self, letters: Letters, pairs: Pairs) -> tuple[Indices, Indices, Floats]:
        first, second = pairs.triplets()
        return (
            first,
            second,
            self.triplet.probability(
                _native.triplet_features(letters.regions, *pairs, first, second)
            ),
        )


@dataclass(frozen=True)
class Chains:
    """Clusters letters along their best links. Confident pairs, singles and blobs pass too."""

    least_link: float = 0.35
    least_single: float = 0.4
    constraints: Constraints = Constraints()

    def __call__(self, letters: Letters) -> Bands:
        pairs = self.constraints.pairs(letters)
        first, second, scores = self.constraints.triplets(letters, pairs)
        support = np.zeros_like(pairs.scores)
        np.maximum.at(support, np.concatenate([first, second]), np.tile(scores, 2))
        gaps = letters.boxes[pairs.right, 0] - letters.boxes[pairs.left, 2]
        merit = pairs.scores + support - GAP_COST * np.abs(gaps) / letters.sizes[pairs.left, 1]
        order = np.argsort(-merit, kind="stable")
        order = order[np.maximum(pairs.scores, support)[order] >= self.least_link]
        lines, labels = chained(letters, pairs.left[order], pairs.right[order])
        return lines[(np.bincount(labels) > 1) | (lines.score >= self.least_single)]
