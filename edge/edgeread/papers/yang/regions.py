"""Sections 3.1 and 3.2: maximally stable regions, paired by heuristics."""

from dataclasses import dataclass

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.detection.grouping import chained, neighbours
from edgeread.detection.letters import Letters, distinct, gated_regions, peaks
from edgeread.scene import Plane

_ABOVE, _BELOW = map(_native.REGION_FEATURES.index, ("levels_above", "levels_below"))
_GRID = np.stack(np.meshgrid(*[np.linspace(0.1, 0.9, 5)] * 2), -1).reshape(-1, 2)


def colours(plane: Plane, letters: Letters) -> Floats:
    """The red and green shares of each region, from grid points on its side of the cut."""
    points = letters.boxes[:, None, :2] + _GRID * letters.sizes[:, None]
    xs, ys = points.astype(int).transpose(2, 0, 1)
    own = (plane.pixels[ys, xs] >= letters.regions["cut"][:, None]) == letters.regions["light"][
        :, None
    ]
    xs, ys = (plane.origin + points @ plane.axes).astype(int).transpose(2, 0, 1)
    scene = plane.scene
    samples = scene.pixels[ys.clip(0, scene.height - 1), xs.clip(0, scene.width - 1)]
    sums = ((samples + np.full(3, 20, np.float32)) * (own[..., None] + 1e-3)).sum(1)
    return np.asarray(sums[:, :2] / sums.sum(1, keepdims=True), np.float32)


@dataclass(frozen=True)
class Mser:
    """Regions whose boxes change least over a range of thresholds, locally along their sequence."""

    least_levels: int = 20

    def __call__(self, plane: Plane) -> Letters:
        found = gated_regions(plane)
        features = found.features
        # Stable in both directions: the middle of the range, not its ends.
        stability = (
            features[:, _ABOVE]
            + features[:, _BELOW]
            + np.minimum(features[:, _ABOVE], features[:, _BELOW])
        ) / 384
        letters = peaks(plane, found, stability, self.least_levels / 384, 0.05)
        shaped = (
            (letters.feature("aspect") < 4)
            & (letters.feature("fill") > 0.15)
            & (letters.sizes[:, 1] > 5)
        )
        letters = distinct(letters.take(shaped))
        return letters._replace(
            features=np.concatenate([letters.features, colours(plane, letters)], 1)
        )


@dataclass(frozen=True)
class PairHeuristics:
    """The paper names these four tests but not their limits."""

    colour: float = 0.09
    distance: float = 1.0  # between the boxes, in heights
    height_ratio: float = 0.5
    intensity: float = 1.0  # in the two regions' edge contrasts

    def __call__(self, letters: Letters) -> Bands:
        left, right, features = neighbours(letters)
        measure = dict(zip(_native.PAIR_FEATURES, features.T, strict=True))
        shade = letters.features[:, -2:]
        off_level = np.minimum(measure["top_step"], measure["bottom_step"])
        good = np.hypot(*(shade[left] - shade[right]).T) < self.colour
        good &= (measure["gap"] < self.distance) & (off_level < 0.25)
        good &= (measure["height_ratio"] > self.height_ratio) & (
            measure["ink_step"] < self.intensity
        )
        cost = np.abs(measure["gap"]) + 2 * off_level - measure["height_ratio"] - measure["weaker"]
        order = np.flatnonzero(good)[cost[good].argsort(kind="stable")]
        lines, labels = chained(letters, left[order], right[order])
        lines.end_heights[:] *= (
            1.05  # a mean of small and tall letters falls short of the tall ones
        )
        return lines[np.bincount(labels) > 1]
