"""Letters to line candidates, by trained pair and triplet constraints (Neumann and Matas, 3.2)."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgeread import _native, bands
from edgeread.arrays import Floats, Indices
from edgeread.letters import Letters
from edgeread.model import MODELS, Model, shipped

NEIGHBOURS = 5  # the paper's K
MAX_GAP = 2.2  # in heights of the left letter
PAIR_FEATURES = (
    *("height_ratio", "gap", "top_step", "bottom_step", "slope", "stroke_ratio", "sharpness_ratio"),
    *("ink_step", "weaker", "stronger", "height"),
)
TRIPLET_FEATURES = (
    *("bottom_distance", "top_distance", "angle", "gap_step", "outer_height_ratio"),
    *("weaker_pair", "stronger_pair"),
)


def neighbours(letters: Letters) -> tuple[Indices, Indices]:
    """Algorithm 1's pairs: the nearest letters to the right, of like size and polarity."""
    boxes, centres, height = letters.boxes, letters.centres, letters.sizes[:, 1]
    reach = np.stack(
        [boxes[:, 2] - 0.5 * height, centres[:, 1] - height, boxes[:, 2] + MAX_GAP * height, centres[:, 1] + height],
        1,
    )
    left, right = _native.points_in_boxes(reach, np.stack([boxes[:, 0], centres[:, 1]], 1))
    ratio, light = height[right] / height[left], letters.regions["light"]
    keep = (light[left] == light[right]) & (ratio > 0.42) & (ratio < 2.4)
    keep &= (boxes[right, 2] > boxes[left, 2]) & (boxes[right, 0] > boxes[left, 0])
    left, right = left[keep], right[keep]
    distance = np.hypot(boxes[right, 0] - boxes[left, 2], centres[right, 1] - centres[left, 1])
    right = right[np.lexsort((distance, left))]
    nearest = np.arange(len(left)) - np.searchsorted(left, left) < NEIGHBOURS
    return left[nearest], right[nearest]


def _ratio(a: Floats, b: Floats) -> Floats:
    return np.minimum(a, b) / np.maximum(a, b)


def pair_features(letters: Letters, left: Indices, right: Indices) -> Floats:
    a, b, height = letters.boxes[left], letters.boxes[right], letters.sizes[:, 1]
    style, scores = letters.print_style, letters.scores
    taller, step = np.maximum(height[left], height[right]), np.abs(b - a)
    columns = [
        _ratio(height[left], height[right]),
        (b[:, 0] - a[:, 2]) / taller,
        step[:, 1] / taller,
        step[:, 3] / taller,
        np.minimum(step[:, 1], step[:, 3]) / (step[:, 0] + step[:, 2]),
        *_ratio(style[left, :2], style[right, :2]).T,
        np.abs(style[left, 2] - style[right, 2]) / (style[left, 1] + style[right, 1]),
        np.minimum(scores[left], scores[right]),
        np.maximum(scores[left], scores[right]),
        taller,
    ]
    return np.stack(columns, 1)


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


def triplet_features(letters: Letters, pairs: Pairs, first: Indices, second: Indices) -> Floats:
    members = np.stack([pairs.left[first], pairs.right[first], pairs.right[second]])
    (a, b, c), heights = letters.boxes[members], letters.sizes[members, 1]
    before, after = np.diff(letters.centres[members], axis=0)
    share, tallest = before[:, :1] / (before + after)[:, :1], heights.max(0)
    off_line = np.abs(b - a - share * (c - a))
    columns = [
        off_line[:, 3] / tallest,
        off_line[:, 1] / tallest,
        np.abs(np.arctan(before[:, 1] / before[:, 0]) - np.arctan(after[:, 1] / after[:, 0])),
        np.abs(b[:, 0] - a[:, 2] - c[:, 0] + b[:, 2]) / tallest,
        _ratio(heights[0], heights[2]),
        np.minimum(pairs.scores[first], pairs.scores[second]),
        np.maximum(pairs.scores[first], pairs.scores[second]),
    ]
    return np.stack(columns, 1)


def chained(letters: Letters, left: Indices, right: Indices) -> tuple[Floats, Indices]:
    """A band through each chain of linked letters, and the letters' labels. Links come best first."""
    count = len(letters.scores)
    taken = _native.best_links(left, right, count)
    labels = _native.groups(left[taken], right[taken], count)
    return _native.fit_bands(as_bands(letters), labels, stiffness=0.6), labels


def as_bands(letters: Letters) -> Floats:
    result = np.zeros((len(letters.scores), bands.COLUMNS), np.float32)
    result[:, 0:4:2], result[:, 1:4:2] = letters.boxes[:, ::2], letters.centres[:, 1:]
    result[:, bands.HEIGHTS], result[:, bands.SCORE] = letters.sizes[:, 1:], letters.scores
    return result


@dataclass(frozen=True)
class Constraints:
    """The two AdaBoost classifiers that prune Algorithm 1's search."""

    least_pair: float = 0.15
    models: Path = MODELS

    @property
    def pair(self) -> Model:
        return shipped("pair", PAIR_FEATURES, self.models)

    @property
    def triplet(self) -> Model:
        return shipped("triplet", TRIPLET_FEATURES, self.models)

    def pairs(self, letters: Letters) -> Pairs:
        left, right = neighbours(letters)
        scores = self.pair.probability(pair_features(letters, left, right))
        keep = scores >= self.least_pair
        return Pairs(left[keep], right[keep], scores[keep])

    def triplets(self, letters: Letters, pairs: Pairs) -> tuple[Indices, Indices, Floats]:
        first, second = pairs.triplets()
        return first, second, self.triplet.probability(triplet_features(letters, pairs, first, second))


@dataclass(frozen=True)
class Chains:
    """Clusters letters along their best links. Confident pairs, singles and blobs pass too."""

    least_link: float = 0.35
    least_single: float = 0.4
    constraints: Constraints = Constraints()  # noqa: RUF009 (it is frozen)

    def __call__(self, letters: Letters) -> Floats:
        pairs = self.constraints.pairs(letters)
        first, second, scores = self.constraints.triplets(letters, pairs)
        support = np.zeros_like(pairs.scores)
        np.maximum.at(support, np.concatenate([first, second]), np.tile(scores, 2))
        gaps = letters.boxes[pairs.right, 0] - letters.boxes[pairs.left, 2]
        # Of two good links the shorter is better: the longer one jumps a letter.
        merit = pairs.scores + support - 0.3 * np.abs(gaps) / letters.sizes[pairs.left, 1]
        order = np.argsort(-merit, kind="stable")
        order = order[np.maximum(pairs.scores, support)[order] >= self.least_link]
        lines, labels = chained(letters, pairs.left[order], pairs.right[order])
        return lines[(np.bincount(labels) > 1) | (lines[:, bands.SCORE] >= self.least_single)]
