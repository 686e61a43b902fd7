"""Section 3.3: skeleton-based binarisation.

The paper gives three steps and no details, so these are this project's own. A skeleton map is the
set of ridges that stand out from both sides at about a stroke's width. The polarity is that of
the skeleton whose contrast lies most in the middle rows rather than the margins. Seeds are the
skeleton's better half, and regions grow from them to half-way between ink and ground.
"""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices, Mask

WIDEST_STROKE = 6  # a stroke's middle is at most the strip's height over this from its side
# The rest are shares of the print's contrast.
LEAST_RIDGE = 0.35  # of the strongest ridge; weaker ones are texture
SEED_DEPTH = 0.15  # below the ink's level; a darker ridge is likely a neighbouring shadow
EDGE_DEPTH = 0.42  # a little short of half-way, which keeps close letters apart
PRIOR_SEEDS = 3  # the whole line's level counts as so many seeds, for stretches that have none


def skeleton(strip: Floats) -> Floats:
    """The height of each bright ridge pixel above the higher of its two sides; 0 elsewhere."""
    rows, columns = strip.shape
    far = max(rows // WIDEST_STROKE, 2)
    padded, result = np.pad(strip, far, "edge"), np.zeros_like(strip)

    def higher_side(down: int, across: int) -> Floats:
        one = padded[far + down :, far + across :][:rows, :columns]
        other = padded[far - down :, far - across :][:rows, :columns]
        return np.maximum(one, other)

    for down, across in ((0, 1), (1, 0)):
        sides = [higher_side(down * reach, across * reach) for reach in (far // 3, far // 2, far)]
        is_peak = strip >= higher_side(down, across)
        result = np.maximum(result, (strip - np.min(sides, 0)) * is_peak)
    return result


def _brightness_of_ridges(strip: Floats, margin: int) -> float:
    """How much brighter the skeleton is in the middle rows than the margins are."""
    ridges = skeleton(strip)[margin:-margin]
    level = np.average(strip[margin:-margin], weights=ridges**2 + 1e-9)
    ground = np.concatenate([strip[: margin - 1], strip[1 - margin :]])
    return float(level - np.median(ground))


def oriented(strip: Floats, margin: int) -> Floats:
    """The strip, negated if need be so that its print is bright."""
    return max(strip, -strip, key=lambda image: _brightness_of_ridges(image, margin))


def grow(seeds: Mask, allowed: Mask) -> Indices:
    """A label from 1 up for each region that spreads four ways from a seed; 0 elsewhere."""
    index = np.arange(allowed.size).reshape(allowed.shape)
    across, down = allowed[:, 1:] & allowed[:, :-1], allowed[1:] & allowed[:-1]
    first = np.concatenate([index[:, :-1][across], index[:-1][down]])
    second = np.concatenate([index[:, 1:][across], index[1:][down]])
    parts = _native.groups(first, second, allowed.size).reshape(allowed.shape)
    seeded = np.bincount(parts[seeds & allowed], minlength=allowed.size) > 0
    return np.asarray((seeded.cumsum() * seeded)[parts])


def _local_mean(values: Floats, seeds: Mask) -> Floats:
    """For each column, the mean at the seeds within about a letter of it: light is uneven."""
    rows, columns = values.shape
    kernel = np.hanning(min(2 * rows, columns) + 2)[1:-1]
    total = np.convolve((values * seeds).sum(0), kernel, "same")
    weight = np.convolve(seeds.sum(0), kernel, "same")
    return np.asarray((total + PRIOR_SEEDS * values[seeds].mean()) / (weight + PRIOR_SEEDS))


def binarise(strip: Floats, margin: int) -> Indices:
    """The labelled regions of print in a strip whose top and bottom `margin` rows are ground."""
    strip = oriented(strip, margin)
    ridges = skeleton(strip)
    ridges[:margin] = ridges[-margin:] = 0
    seeds = ridges > LEAST_RIDGE * ridges.max()
    if not seeds.any():
        return np.zeros(strip.shape, np.int64)
    ink, contrast = _local_mean(strip, seeds), _local_mean(ridges, seeds)
    return grow(seeds & (strip >= ink - SEED_DEPTH * contrast), strip > ink - EDGE_DEPTH * contrast)
