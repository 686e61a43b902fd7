"""Bands: the geometry of text lines, thousands at a time in one flat array."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from edgeread import _native
from edgeread.core.arrays import Floats, Indices, Mask

# A row is native/bands.pxi's `Band`: ten floats and then the channel, a 32-bit integer.
_START, _END, _HEIGHTS = slice(0, 2), slice(2, 4), slice(4, 6)
_BEND, _WAVE, _SCORE, _STACKED, _CHANNEL, _COLUMNS = range(6, 12)
_REVERSED = (2, 3, 0, 1, 5, 4, _BEND, _WAVE, _SCORE, _STACKED, _CHANNEL)
# The columns of `measure_bands`.
_HEIGHT, _LENGTH, _ASPECT, _CENTRE, _DIRECTION = 0, 1, 2, slice(3, 5), slice(5, 7)
_CORNERS = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], np.float32)
_QUARTER_TURN = np.array([-1, 1], np.float32)


def downward(direction: Floats) -> Floats:
    """The unit vectors from the head of the text to its foot."""
    return direction[..., ::-1] * _QUARTER_TURN


def dot(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1]


class Tolerance(NamedTuple):
    """How closely a shorter band must follow a longer one. Distances are in the longer's height."""

    least_height: float  # of the shorter, as a share of the longer's
    most_height: float
    offset: float  # of the shorter's ends from the longer's middle line
    gap: float  # past the longer's ends
    whole: bool  # whether all of the shorter must be within that gap, or only some of it


class Alignment(NamedTuple):
    """How well two pieces of one line agree. Distances are in their mean height."""

    ratio: float  # of their heights, at most
    cosine: float  # of the angle between them, at least
    offset: float  # of one's centre from the other's middle line
    gap: float  # between their ends


class Bands:
    """Each band is the segment along the middle of a line, in reading order, with the text's
    height at each end, a bend and a wave. It also has a score, and the channel that shows it.

    The fields are views of one array, so assigning to their elements changes the bands.
    """

    __slots__ = ("rows",)

    def __init__(self, rows: Floats) -> None:
        self.rows = rows  # for native code

    @classmethod
    def empty(cls) -> "Bands":
        return cls(np.empty((0, _COLUMNS), np.float32))

    @classmethod
    def of(
        cls,
        start: ArrayLike,
        end: ArrayLike,
        end_heights: ArrayLike,
        bend: ArrayLike = 0,
        score: ArrayLike = 0,
        channel: ArrayLike = 0,
    ) -> "Bands":
        """A band for each point of `start`. The other fields are broadcast."""
        starts = np.reshape(start, (-1, 2))
        bands = cls(np.zeros((len(starts), _COLUMNS), np.float32))
        bands.start[:], bands.end[:], bands.end_heights[:] = starts, end, end_heights
        bands.bend[:], bands.score[:], bands.channel[:] = bend, score, channel
        return bands

    @classmethod
    def joined(cls, groups: Sequence["Bands"]) -> "Bands":
        return cls(np.concatenate([group.rows for group in groups])) if groups else cls.empty()

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: int | slice | Sequence[int] | Indices | Mask) -> "Bands":
        """Some of the bands. One number gives `Bands` of one."""
        rows = self.rows[chosen]
        return Bands(rows if rows.ndim == 2 else rows[None])

    def __setitem__(self, chosen: int | slice | Indices | Mask, bands: "Bands") -> None:
        self.rows[chosen] = bands.rows

    def __iter__(self) -> Iterator["Bands"]:
        return map(Bands, self.rows[:, None])

    def copy(self) -> "Bands":
        return Bands(self.rows.copy())

    def repeat(self, counts: int | Indices) -> "Bands":
        return Bands(self.rows.repeat(counts, 0))

    def without(self, dropped: Indices) -> "Bands":
        return Bands(np.delete(self.rows, dropped, 0))

    @property
    def start(self) -> Floats:
        return self.rows[:, _START]

    @property
    def end(self) -> Floats:
        return self.rows[:, _END]

    @property
    def end_heights(self) -> Floats:
        """The height at the start, and that at the end."""
        return self.rows[:, _HEIGHTS]

    @property
    def bend(self) -> Floats:
        """How far the middle bows towards the text's foot, in pixels. A deep bend is an arc."""
        return self.rows[:, _BEND]

    @property
    def wave(self) -> Floats:
        """How far the second half swings towards the foot, and the first half away, in pixels."""
        return self.rows[:, _WAVE]

    @property
    def stacked(self) -> Floats:
        """1 where the letters are taken to stand upright, one under another; else 0."""
        return self.rows[:, _STACKED]

    @property
    def score(self) -> Floats:
        return self.rows[:, _SCORE]

    @property
    def channel(self) -> Indices:
        """An index into `scene.CHANNELS`."""
        return self.rows.view(np.int32)[:, _CHANNEL]

    @property
    def ends(self) -> Floats:
        """The start of band n is point 2 n, and its end the next."""
        return self.rows[:, : _END.stop].reshape(-1, 2)

    @property
    def start_height(self) -> Floats:
        return self.rows[:, 4]

    @property
    def height(self) -> Floats:
        return _native.measure_bands(self.rows)[:, _HEIGHT]

    @property
    def length(self) -> Floats:
        """From end to end, in a straight line."""
        return _native.measure_bands(self.rows)[:, _LENGTH]

    @property
    def aspect(self) -> Floats:
        """The length along the bend in heights, which is about the number of letters."""
        return _native.measure_bands(self.rows)[:, _ASPECT]

    @property
    def centre(self) -> Floats:
        return _native.measure_bands(self.rows)[:, _CENTRE].copy()

    @property
    def direction(self) -> Floats:
        return _native.measure_bands(self.rows)[:, _DIRECTION]

    @property
    def corners(self) -> Floats:
        """Four for each band, clockwise from the text's top left."""
        places = _CORNERS.repeat(len(self), 0).reshape(-1, 2)
        return _native.band_points(self.rows.repeat(4, 0), places, inverse=False).reshape(-1, 4, 2)

    def strip_width(self, scale: float, step: int = 1, least: int = 1) -> int:
        """Of the first band's strip, at `scale` pixels to its height, as a multiple of `step`."""
        return max(round(float(self.aspect[0]) * scale / step) * step, least)

    def height_at(self, along: Floats) -> Floats:
        return self.rows[:, 4] + along * (self.rows[:, 5] - self.rows[:, 4])

    def points(self, along: Floats | float, down: Floats | float) -> Floats:
        """A point in each band: `along` from 0 to 1 by its length, `down` by its height."""
        places = np.empty((len(self), 2), np.float32)
        places[:, 0], places[:, 1] = along, down
        return _native.band_points(self.rows, places, inverse=False)

    def locate(self, where: Floats) -> Floats:
        """`along` and `down` of a point in each band: the inverse of `points`."""
        places = np.ascontiguousarray(where, np.float32)
        return _native.band_points(self.rows, places, inverse=True).T

    def near(self, where: Floats, reach: float) -> tuple[Indices, Indices]:
        """Pairs (band, point), the point being within `reach` heights of the middle's box."""
        boxes = _native.band_boxes(self.rows, reach)
        return _native.points_in_boxes(boxes, np.ascontiguousarray(where, np.float32))

    def collinear(self, longer: Indices, shorter: Indices, tolerance: Tolerance) -> Mask:
        """Which of the pairs have a shorter band that lies along the longer one."""
        return _native.along_same_line(self.rows, longer, shorter, *tolerance)

    def padded(self, along: float, across: float) -> "Bands":
        """Longer at each end and taller on each side, by the given numbers of heights."""
        return Bands(_native.pad_bands(self.rows, along, across))

    def turned(self) -> "Bands":
        """The same bands, read from the other end and the other way up."""
        result = Bands(self.rows.take(_REVERSED, 1))
        result.bend[:] *= -1
        return result

    def mapped(self, origin: Floats, axes: Floats, size: float) -> "Bands":
        """In other coordinates, where a point is `origin + point @ axes`."""
        result = self.copy()
        result.start[:], result.end[:] = origin + self.start @ axes, origin + self.end @ axes
        result.rows[:, _HEIGHTS.start : _SCORE] *= size
        return result

    def parts(self, extents: Floats) -> "Bands":
        """A part of each band: its left, top, right and bottom are shares of the band."""
        return Bands(_native.band_parts(self.rows, np.asarray(extents, np.float32)))

    def diced(self, counts: int | Indices) -> "Bands":
        """Each band as so many short, straight ones."""
        return Bands(_native.dice_bands(self.rows, np.full(len(self), counts, np.int64)))

    def in_line(self, first: Indices, second: Indices, alignment: Alignment) -> Mask:
        """Which pairs of these short, straight bands could be pieces of one line."""
        return _native.in_line(self.rows, first, second, *alignment)

    def fitted(self, labels: Indices, stiffness: float) -> "Bands":
        """A band through each group of these short ones. Labels run from 0 without gaps.

        A group stays straight and even in height unless it is long against `stiffness` heights.
        """
        return Bands(_native.fit_bands(self.rows, labels, stiffness))
