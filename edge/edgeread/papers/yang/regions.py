"""Sections 3.1 and 3.2: maximally stable regions, paired by heuristics."""

from dataclasses import dataclass

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.detection.grouping import chained, neighbours
from edgeread.detection.letters import STAGE2_FEATURES, Letters, distinct, gated_regions, peaks
from edgeread.scene import Plane

MOST_STABILITY = 384  # grey levels: the whole range, and half of it again
STABILITY_DROP = 0.05  # of that, between two maxima that are different regions
# A wider, emptier or lower region is a rule, a frame or a speck.
MOST_ASPECT, LEAST_FILL, LEAST_HEIGHT = 4, 0.15, 5
GREY_BIAS = 20  # levels added to each colour, so that the noise in dark pixels has no hue
MOST_OFF_LEVEL = 0.25  # heights: neighbours in a line share either their tops or their bottoms
OFF_LEVEL_COST = 2  # against a gap's, so that a link stays on its line rather than take a short cut
TALL_LETTERS = 1.05  # a mean of small and tall letters falls short of the tall ones

_ABOVE, _BELOW = map(_native.REGION_FEATURES.index, ("levels_above", "levels_below"))
_PLACES = np.linspace(0.1, 0.9, 5)  # across and down a region's box, where its colour is sampled
_GRID = np.stack(np.meshgrid(_PLACES, _PLACES), -1).reshape(-1, 2)
_COLOUR_FEATURES = slice(len(STAGE2_FEATURES), None)  # `Mser` adds them after the usual ones


def colours(plane: Plane, letters: Letters) -> Floats:
    """The red and green shares of each region, from grid points on its side of the threshold."""
    corners = letters.centres - letters.sizes / 2
    points = corners[:, None] + _GRID * letters.sizes[:, None]
    xs, ys = points.astype(int).transpose(2, 0, 1)
    is_light = plane.pixels[ys, xs] >= letters.regions["cut"][:, None]
    on_letter = is_light == letters.regions["light"][:, None]
    xs, ys = (plane.origin + points @ plane.axes).astype(int).transpose(2, 0, 1)
    scene = plane.scene
    samples = scene.pixels[ys.clip(0, scene.height - 1), xs.clip(0, scene.width - 1)]
    weights = on_letter[..., None] + 1e-3  # a thin letter may miss every point
    sums = ((samples + np.full(3, GREY_BIAS, np.float32)) * weights).sum(1)
    red, green, _ = (sums / sums.sum(1, keepdims=True)).T
    return np.stack([red, green], 1).astype(np.float32)


@dataclass(frozen=True)
class Mser:
    """Regions whose boxes change least over a range of thresholds, locally along their sequence."""

    least_levels: int = 20  # of stability; sensor noise reaches less

    def __call__(self, plane: Plane) -> Letters:
        found = gated_regions(plane)
        above, below = found.features[:, _ABOVE], found.features[:, _BELOW]
        # The last term prefers the middle of a stable range to its ends.
        stability = (above + below + np.minimum(above, below)) / MOST_STABILITY
        letters = peaks(plane, found, stability, self.least_levels / MOST_STABILITY, STABILITY_DROP)
        _, heights = letters.sizes.T
        shaped = (letters.feature("aspect") < MOST_ASPECT) & (letters.feature("fill") > LEAST_FILL)
        letters = distinct(letters.take(shaped & (heights > LEAST_HEIGHT)))
        features = np.concatenate([letters.features, colours(plane, letters)], 1)
        return letters._replace(features=features)


@dataclass(frozen=True)
class PairHeuristics:
    """The paper names these four tests but not their limits."""

    colour: float = 0.09  # between the shares of red and green
    distance: float = 1.0  # between the boxes, in heights
    height_ratio: float = 0.5  # a small letter beside a tall one is a little above this
    intensity: float = 1.0  # in the two regions' edge contrasts

    def __call__(self, letters: Letters) -> Bands:
        left, right, features = neighbours(letters)
        pair = dict(zip(_native.PAIR_FEATURES, features.T, strict=True))
        shades = letters.features[:, _COLOUR_FEATURES]
        off_level = np.minimum(pair["top_step"], pair["bottom_step"])
        good = np.hypot(*(shades[left] - shades[right]).T) < self.colour
        good &= (pair["gap"] < self.distance) & (off_level < MOST_OFF_LEVEL)
        good &= pair["height_ratio"] > self.height_ratio
        good &= pair["ink_step"] < self.intensity
        cost = np.abs(pair["gap"]) + OFF_LEVEL_COST * off_level
        cost = cost - pair["height_ratio"] - pair["weaker"]
        order = np.flatnonzero(good)[cost[good].argsort(kind="stable")]
        lines, labels = chained(letters, left[order], right[order])
        lines.end_heights[:] *= TALL_LETTERS
        return lines[np.bincount(labels) > 1]
