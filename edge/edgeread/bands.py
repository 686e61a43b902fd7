"""Bands: the geometry of text lines, as rows of one array.

A band is the segment along the middle of a line, in reading order, with the text's height at each
end and a bow. It also carries a score and the channel in which the line was found.
"""

import numpy as np

from edgeread import _native
from edgeread.arrays import Floats, Indices

START, END, HEIGHTS = slice(0, 2), slice(2, 4), slice(4, 6)
BEND, SCORE, CHANNEL, COLUMNS = 6, 7, 8, 9
_QUARTER_TURN = np.array([-1, 1], np.float32)


def empty() -> Floats:
    return np.empty((0, COLUMNS), np.float32)


def lengths(bands: Floats) -> Floats:
    return np.hypot(bands[:, 2] - bands[:, 0], bands[:, 3] - bands[:, 1])


def heights(bands: Floats) -> Floats:
    return (bands[:, 4] + bands[:, 5]) / 2


def centres(bands: Floats) -> Floats:
    return (bands[:, START] + bands[:, END]) / 2


def directions(bands: Floats) -> Floats:
    return (bands[:, END] - bands[:, START]) / np.maximum(lengths(bands), 1e-6)[:, None]


def downward(direction: Floats) -> Floats:
    """The unit vectors from the head of the text to its foot."""
    return direction[..., ::-1] * _QUARTER_TURN


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def padded(bands: Floats, along: float | Floats, across: float) -> Floats:
    """Longer at each end and taller on each side, by the given numbers of heights."""
    result = bands.copy()
    reach = directions(bands) * (heights(bands) * along)[:, None]
    result[:, START] -= reach
    result[:, END] += reach
    result[:, HEIGHTS] *= 1 + 2 * across
    result[:, BEND] *= np.minimum((lengths(result) / np.maximum(lengths(bands), 1e-6)) ** 2, 2)
    return result


def turned(bands: Floats) -> Floats:
    """The same bands, read from the other end and the other way up."""
    result = bands[:, (2, 3, 0, 1, 5, 4, BEND, SCORE, CHANNEL)]
    result[:, BEND] *= -1
    return result


def height_at(bands: Floats, along: Floats) -> Floats:
    return bands[:, 4] + along * (bands[:, 5] - bands[:, 4])


def points(bands: Floats, along: Floats, down: Floats | float) -> Floats:
    """A point in each band: `along` from 0 to 1 by its length, `down` from 0 to 1 by its height."""
    drop = (down - 0.5) * height_at(bands, along) + 4 * along * (1 - along) * bands[:, BEND]
    middle = bands[:, START] + along[:, None] * (bands[:, END] - bands[:, START])
    return middle + downward(directions(bands)) * drop[:, None]


def locate(bands: Floats, where: Floats) -> tuple[Floats, Floats]:
    """Where a point lies in each band: the inverse of `points`, with no bow beyond the ends."""
    direction, offset = directions(bands), where - bands[:, START]
    along = dot(offset, direction) / np.maximum(lengths(bands), 1e-6)
    within = along.clip(0, 1)
    drop = dot(offset, downward(direction)) - 4 * within * (1 - within) * bands[:, BEND]
    return along, drop / height_at(bands, within) + 0.5


def corners(bands: Floats) -> Floats:
    """Four corners for each band, clockwise from the text's top left."""
    along = np.tile(np.array([0, 1, 1, 0], np.float32), len(bands))
    down = np.tile(np.array([0, 0, 1, 1], np.float32), len(bands))
    return points(bands.repeat(4, 0), along, down).reshape(-1, 4, 2)


def near(bands: Floats, where: Floats, reach: float) -> tuple[Indices, Indices]:
    """Pairs (band, point) for each point within `reach` heights of the box round a band's middle."""
    margin = (heights(bands) * reach + np.abs(bands[:, BEND]))[:, None]
    ends = bands[:, START], bands[:, END]
    boxes = np.concatenate([np.minimum(*ends) - margin, np.maximum(*ends) + margin], 1)
    return _native.points_in_boxes(boxes.astype(np.float32), np.ascontiguousarray(where, np.float32))


def fit(pieces: Floats, labels: Indices, stiffness: float) -> Floats:
    """A band through each group of short bands, by least squares. Labels run from 0 without gaps.

    A group keeps its pieces' own direction, and stays straight and even in height, unless it is
    long against `stiffness` heights.
    """
    order = np.argsort(labels, kind="stable")
    pieces, labels = pieces[order], labels[order]
    firsts = np.flatnonzero(np.diff(labels, prepend=-1))
    counts = np.diff(firsts, append=len(labels)).astype(np.float32)

    def mean(*values: Floats) -> Floats:
        return np.add.reduceat(np.stack(values), firsts, 1) / counts

    centre, size = centres(pieces), heights(pieces)
    means = mean(*centre.T, *directions(pieces).T, size, pieces[:, SCORE])
    middle, height = means[:2].T, means[4]
    direction = means[2:4].T / np.maximum(np.hypot(means[2], means[3]), 1e-6)[:, None]
    offset, size = centre - middle[labels], size - height[labels]
    u, v = dot(offset, direction[labels]), dot(offset, downward(direction)[labels])
    uu, uv, us, ss = mean(u * u, u * v, u * size, size * size)
    prior = (stiffness * height) ** 2
    slope, taper = uv / (uu + prior), us / (uu + 16 * prior)
    bow, v = u * u - uu[labels], v - slope[labels] * u
    bb, bv = mean(bow * bow, bow * v)
    curve = bv / (bb + 100 * prior**2)
    half = lengths(pieces) / 2
    first, last = np.minimum.reduceat(u - half, firsts), np.maximum.reduceat(u + half, firsts)
    height = height + np.sqrt(np.maximum(ss - taper * us, 0))  # towards the tallest pieces

    result = np.empty((len(firsts), COLUMNS), np.float32)
    for column, end in enumerate((first, last)):
        drop = slope * end + curve * (end * end - uu)
        result[:, 2 * column : 2 * column + 2] = (
            middle + direction * end[:, None] + downward(direction) * drop[:, None]
        )
        result[:, 4 + column] = np.maximum(height + taper * end, height / 2)
    result[:, BEND] = -curve * (last - first) ** 2 / 4
    result[:, SCORE], result[:, CHANNEL] = means[5], np.minimum.reduceat(pieces[:, CHANNEL], firsts)
    return result


def collinear(bands: Floats, gap: float) -> tuple[Indices, Indices]:
    """Pairs (longer, shorter) of bands that lie on one line, overlapping or within `gap` heights."""
    ends = np.concatenate([bands[:, START], bands[:, END]])
    long, short = near(bands, ends, gap + 0.5)
    short = short % max(len(bands), 1)
    size, length = heights(bands), lengths(bands)
    ratio = size[short] / size[long]
    keep = (length[long] >= length[short]) & (long != short) & (ratio > 0.62) & (ratio < 1.6)
    long, short = long[keep], short[keep]
    a, b = bands[long], bands[short]
    (start, start_down), (end, end_down) = locate(a, b[:, START]), locate(a, b[:, END])
    apart = np.maximum(start - 1, -end) * length[long] / size[long]
    aligned = np.maximum(np.abs(start_down - 0.5), np.abs(end_down - 0.5)) < 0.42
    keep = aligned & (apart < gap) & (end > start)
    return long[keep], short[keep]
