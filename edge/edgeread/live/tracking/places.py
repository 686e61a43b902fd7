"""Where a word or a line lies. Points are complex numbers, x + iy, in a frame's pixels."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from edgeread.results import Box, Edge

Size = tuple[int, int]
OUTWARD: dict[Edge, complex] = {"left": -1, "top": -1j, "right": 1, "bottom": 1j}
PARALLEL, LIKE_SIZE = 0.8, 2.2  # the least cosine, and the greatest ratio of heights, of like lines
SAME_ROW, NEIGHBOUR = 0.5, 6.0  # heights across: to a piece of the same line, and of the same label


class Similarity(NamedTuple):
    """A shift, zoom and turn: the point z goes to `factor * z + shift`."""

    factor: complex = 1
    shift: complex = 0

    def __call__(self, point: complex) -> complex:
        return self.factor * point + self.shift

    def then(self, later: "Similarity") -> "Similarity":
        return Similarity(later.factor * self.factor, later(self.shift))


class Place(NamedTuple):
    """A rectangle of print."""

    centre: complex
    direction: complex  # in which it is read, of length 1
    length: float
    height: float

    @classmethod
    def of(cls, box: Box) -> "Place":
        top_left, top_right, bottom_right, bottom_left = (complex(*corner) for corner in box)
        along = (top_right - top_left + bottom_right - bottom_left) / 2
        down = (bottom_left - top_left + bottom_right - top_right) / 2
        direction = along + down / 1j  # a gap's box may have no length
        centre = top_left + (along + down) / 2
        unit = direction / abs(direction) if direction else 1
        return cls(centre, unit, abs(along), max(abs(down), 1))

    @classmethod
    def spanning(cls, places: Sequence["Place"]) -> "Place":
        """The line of places that are in reading order."""
        if len(places) == 1:
            return places[0]
        start, end = places[0].start, places[-1].end
        direction = (end - start) / abs(end - start) if end != start else places[0].direction
        height = sum(place.height for place in places) / len(places)
        return cls((start + end) / 2, direction, abs(end - start), height)

    @property
    def start(self) -> complex:
        return self.centre - self.direction * self.length / 2

    @property
    def end(self) -> complex:
        return self.centre + self.direction * self.length / 2

    @property
    def corners(self) -> list[complex]:
        down = self.direction * 0.5j * self.height
        return [self.start - down, self.end - down, self.end + down, self.start + down]

    @property
    def box(self) -> Box:
        return tuple((round(corner.real, 1), round(corner.imag, 1)) for corner in self.corners)

    def moved(self, motion: Similarity) -> "Place":
        zoom = abs(motion.factor)
        direction = self.direction * motion.factor / zoom
        return Place(motion(self.centre), direction, self.length * zoom, self.height * zoom)

    def offset(self, point: complex) -> complex:
        """From the centre to a point: along the print as the real part, and down as the other."""
        return (point - self.centre) / self.direction

    def common(self, other: "Place") -> float:
        """The length that two places on one line share. It is negative where they are apart."""
        along = self.offset(other.centre).real
        start, end = along - other.length / 2, along + other.length / 2
        return min(end, self.length / 2) - max(start, -self.length / 2)

    def across(self, other: "Place") -> float:
        """Heights between two lines, or infinity if they differ in size or direction."""
        longer, shorter = (self, other) if self.length > other.length else (other, self)
        parallel = (self.direction / other.direction).real > PARALLEL
        like = parallel and 1 / LIKE_SIZE < self.height / other.height < LIKE_SIZE
        return abs(longer.offset(shorter.centre).imag) / longer.height if like else math.inf

    def beyond(self, end: int, near: float, far: float) -> "Place":
        """The stretch between two distances, in heights, past the start (0) or the end (1)."""
        near, far = (self.length / 2 + heights * self.height for heights in (near, far))
        return self.stretch(near, far) if end else self.stretch(-far, -near)

    def margin(self, end: int) -> "Place":
        """Where the first letter of a further word would be."""
        return self.beyond(end, 0.2, 0.8)

    def stretch(self, start: float, end: float) -> "Place":
        """The place between two distances along the print from the centre."""
        centre = self.centre + self.direction * (start + end) / 2
        return Place(centre, self.direction, end - start, self.height)


def rooms(point: complex, size: Size) -> dict[Edge, float]:
    """The distances from a point to the frame's edges, negative where it lies beyond."""
    x, y = point.real, point.imag
    return {"left": x, "top": y, "right": size[0] - x, "bottom": size[1] - y}


def facing(direction: complex) -> Edge:
    """The edge of the frame that a direction points to most."""
    return max(OUTWARD, key=lambda edge: (direction / OUTWARD[edge]).real)
