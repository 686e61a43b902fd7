"""Section 3.3: skeleton-based binarisation.

The paper gives three steps and no details, so these are this project's own. A skeleton map is the
set of ridges that stand out from both sides at about a stroke's width. The polarity is that of
the skeleton whose contrast lies most in the middle rows rather than the margins. Seeds are the
skeleton's better half, and regions grow from them to half-way between ink and ground.
"""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices, Mask


def skeleton(strip: Floats) -> Floats:
    """The height of each bright ridge pixel above the higher of its two sides; 0 elsewhere."""
    rows, columns = strip.shape
    far = max(rows // 6, 2)
    padded, result = np.pad(strip, far, "edge"), np.zeros_like(strip)

    def sides(dy: int, dx: int) -> Floats:
        a, b = (padded[far + s * dy :, far + s * dx :][:rows, :columns] for s in (1, -1))
        return np.maximum(a, b)

    for dy, dx in ((0, 1), (1, 0)):
        ground = np.min([sides(dy * reach, dx * reach) for reach in (far // 3, far // 2, far)], 0)
        result = np.maximum(result, (strip - ground) * (strip >= sides(dy, dx)))
    return result


def oriented(strip: Floats, margin: int) -> Floats:
    """The strip, negated if need be so that its print is bright."""

    def evidence(image: Floats) -> float:
        ridges = skeleton(image)[margin:-margin]
        level = np.average(image[margin:-margin], weights=ridges**2 + 1e-9)
        return float(level - np.median(np.concatenate([image[: margin - 1], image[1 - margin :]])))

    return max(strip, -strip, key=evidence)


def grow(seeds: Mask, allowed: Mask) -> Indices:
    """A label from 1 up for each region that spreads four ways from a seed; 0 elsewhere."""
    index = np.arange(allowed.size).reshape(allowed.shape)
    across, down = allowed[:, 1:] & allowed[:, :-1], allowed[1:] & allowed[:-1]
    first = np.concatenate([index[:, :-1][across], index[:-1][down]])
    second = np.concatenate([index[:, 1:][across], index[1:][down]])
    parts = _native.groups(first, second, allowed.size).reshape(allowed.shape)
    seeded = np.bincount(parts[seeds & allowed], minlength=allowed.size) > 0
    return np.asarray((seeded.cumsum() * seeded)[parts])


def binarise(strip: Floats, margin: int) -> Indices:
    """The labelled regions of print in a strip whose top and bottom `margin` rows are ground."""
    strip = oriented(strip, margin)
    ridges = skeleton(strip)
    ridges[:margin] = ridges[-margin:] = 0
    seeds = ridges > 0.35 * ridges.max()
    if not seeds.any():
        return np.zeros(strip.shape, np.int64)
    # Both levels follow the light along the line, over about two letters.
    kernel = np.hanning(min(2 * len(strip), strip.shape[1]) + 2)[1:-1]
    weight = np.convolve(seeds.sum(0), kernel, "same") + 3
    ink, depth = (
        (np.convolve((values * seeds).sum(0), kernel, "same") + 3 * values[seeds].mean()) / weight
        for values in (strip, ridges)
    )
    return grow(seeds & (strip >= ink - 0.15 * depth), strip > ink - 0.42 * depth)
