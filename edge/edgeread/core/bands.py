"""Bands: the geometry of text lines, as rows of one array.

A band is the segment along the middle of a line, in reading order, with the text's height at each
end and a bow. It also carries a score and the channel in which the line was found.
"""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices

START, END, HEIGHTS = slice(0, 2), slice(2, 4), slice(4, 6)
BEND, SCORE, CHANNEL, COLUMNS = 6, 7, 8, 9
_CORNERS = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], np.float32)
_QUARTER_TURN = np.array([-1, 1], np.float32)


def empty() -> Floats:
    return np.empty((0, COLUMNS), np.float32)


def lengths(bands: Floats) -> Floats:
    return np.hypot(bands[:, 2] - bands[:, 0], bands[:, 3] - bands[:, 1])


def heights(bands: Floats) -> Floats:
    return (bands[:, 4] + bands[:, 5]) / 2


def aspects(bands: Floats) -> Floats:
    """Lengths in heights, which is about the number of letters."""
    return lengths(bands) / heights(bands)


def strip_width(view: Floats, scale: float, step: int = 1, least: int = 1) -> int:
    """The width of one band's strip at `scale` pixels to its height, as a multiple of `step`."""
    return max(round(float(aspects(view)[0]) * scale / step) * step, least)


def centres(bands: Floats) -> Floats:
    return (bands[:, START] + bands[:, END]) / 2


def directions(bands: Floats) -> Floats:
    return (bands[:, END] - bands[:, START]) / np.maximum(lengths(bands), 1e-6)[:, None]


def downward(direction: Floats) -> Floats:
    """The unit vectors from the head of the text to its foot."""
    return direction[..., ::-1] * _QUARTER_TURN


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


def padded(bands: Floats, along: float, across: float) -> Floats:
    """Longer at each end and taller on each side, by the given numbers of heights."""
    return _native.pad_bands(bands, along, across)


def turned(bands: Floats) -> Floats:
    """The same bands, read from the other end and the other way up."""
    result = bands.take((2, 3, 0, 1, 5, 4, BEND, SCORE, CHANNEL), 1)
    result[:, BEND] *= -1
    return result


def height_at(bands: Floats, along: Floats) -> Floats:
    return bands[:, 4] + along * (bands[:, 5] - bands[:, 4])


def points(bands: Floats, along: Floats | float, down: Floats | float) -> Floats:
    """A point in each band: `along` from 0 to 1 by its length, `down` from 0 to 1 by its height."""
    places = np.empty((len(bands), 2), np.float32)
    places[:, 0], places[:, 1] = along, down
    return _native.band_points(bands, places, False)


def locate(bands: Floats, where: Floats) -> Floats:
    """`along` and `down` of a point in each band: the inverse of `points`."""
    return _native.band_points(bands, np.ascontiguousarray(where, np.float32), True).T


def corners(bands: Floats) -> Floats:
    """Four corners for each band, clockwise from the text's top left."""
    places = _CORNERS.repeat(len(bands), 0).reshape(-1, 2)
    return _native.band_points(bands.repeat(4, 0), places, False).reshape(-1, 4, 2)


def parts(bands: Floats, extents: Floats) -> Floats:
    """A part of each band: its left, top, right and bottom are shares of the band."""
    result, (left, top, right, bottom) = bands.copy(), extents.T
    for end, (place, along) in enumerate(((START, left), (END, right))):
        result[:, place] = points(bands, along, (top + bottom) / 2)
        result[:, 4 + end] = height_at(bands, along) * (bottom - top)
    result[:, BEND] *= (right - left) ** 2
    return result


def diced(bands: Floats, count: int) -> Floats:
    """Each band as so many short ones."""
    pieces, along = bands.repeat(count, 0), np.tile(np.arange(count) / count, len(bands))
    pieces[:, START], pieces[:, END] = (
        points(pieces, along, 0.5),
        points(pieces, along + 1 / count, 0.5),
    )
    return pieces


def near(bands: Floats, where: Floats, reach: float) -> tuple[Indices, Indices]:
    """Pairs (band, point) with the point within `reach` heights of the box round the middle."""
    return _native.points_in_boxes(
        _native.band_boxes(bands, reach), np.ascontiguousarray(where, "f4")
    )
