"""Reading one frame for the tracker, but for the lines that can teach it nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes, Mask
from edgeread.core.bands import Bands
from edgeread.live.tracking.places import NEIGHBOUR, SAME_ROW, Place, Size
from edgeread.live.tracking.sightings import Sighting, Surface, sighted
from edgeread.pipeline import Pipeline
from edgeread.results import Gap, Part
from edgeread.scene import Scene

WORD_SPACE = 1.0  # heights, at most


class FrameReading(NamedTuple):
    found: Bands  # every line
    read: Bands
    parts: list[list[Part]]  # of each line that was read
    skipped: set[int]  # the ids of the expected lines that were found, and passed over
    unknown_script: bool = False
    missing_scripts: tuple[str, ...] = ()

    def sightings(self, surface: Surface, curves: Sequence[Place]) -> list[Sighting]:
        """The lines of a whole frame. `curves` are those known to run round a bottle."""
        lines = self.whole_lines()
        sightings = [sighted(line, surface) for line in lines]
        curves = [*curves, *(sighting.place for sighting in sightings if sighting.curved)]
        for n, line in enumerate(lines):
            place = sightings[n].place
            if any(place.across(curve) < NEIGHBOUR and place.common(curve) > 0 for curve in curves):
                sightings[n] = sighted(line, surface, on_curve=True)
        return sightings + [Sighting((), (cut, None)) for cut in self.unread_cuts(surface)]

    def unread_cuts(self, surface: Surface) -> list[Gap]:
        """The lines at the frame's edge that gave nothing. Each may be the rest of a sign."""
        unread = _places(self.read[np.array([not parts for parts in self.parts], bool)])
        cuts = [(place, sighted([Gap(place.box)], surface).cuts) for place in unread]
        return [Gap(place.box, cut.edge) for place, (a, b) in cuts if (cut := a or b)]

    def whole_lines(self) -> list[list[Part]]:
        """What was read, with the pieces of one printed line put together."""
        lines: list[tuple[Place, list[Part]]] = []
        for parts in sorted(filter(None, self.parts), key=len, reverse=True):
            place = _place_of(parts)
            for other in [line for line in lines if _one_line(line[0], place)]:
                lines.remove(other)
                parts = sorted(parts + other[1], key=partial(_along, other[0]))
            lines.append((_place_of(parts), parts))
        return [parts for _, parts in lines]


def _place_of(parts: Sequence[Part]) -> Place:
    return Place.spanning([Place.of(part.box) for part in parts])


def _along(line: Place, part: Part) -> float:
    return line.offset(Place.of(part.box).centre).real


def _one_line(a: Place, b: Place) -> bool:
    return a.across(b) < SAME_ROW and a.common(b) > -WORD_SPACE * min(a.height, b.height)


def _places(lines: Bands) -> list[Place]:
    return [Place.of(corners) for corners in lines.corners.tolist()]


@dataclass
class _Known:
    """A `known` for `Pipeline.find`, which keeps what it is shown."""

    expected: Mapping[int, Place]
    wanted: Callable[[Bands], bool]
    found: Bands = field(default_factory=Bands.empty)
    skipped: set[int] = field(default_factory=set)

    def __call__(self, lines: Bands) -> Mask:
        self.found = lines
        if not self.wanted(lines):
            return np.ones(len(lines), bool)
        if not self.expected:
            return np.zeros(len(lines), bool)
        tracks = [self._track_at(line) for line in _places(lines)]
        self.skipped = {track for track in tracks if track is not None}
        return np.array([track is not None for track in tracks], bool)

    def _track_at(self, line: Place) -> int | None:
        for track, place in self.expected.items():
            level = abs(place.offset(line.centre).imag) < SAME_ROW * place.height
            if level and place.common(line) > max(line.length - line.height, line.length / 2):
                return track
        return None


def read_frame(
    pipeline: Pipeline,
    pixels: Bytes,
    expected: Mapping[int, Place],
    wanted: Callable[[Bands], bool],
) -> FrameReading:
    """Lines that lie in an `expected` place aren't read, and none is unless all are `wanted`."""
    scene, known = Scene(pixels, pipeline.pool), _Known(expected, wanted)
    findings = pipeline.find(scene, known)
    size: Size = scene.width, scene.height
    parts = findings.parts(size, size)
    scripts = findings.unknown_script, findings.missing_scripts
    return FrameReading(known.found, findings.lines, parts, known.skipped, *scripts)
