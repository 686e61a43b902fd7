"""One region's display in a few frames, to a number or the reason why there is none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes, Floats
from edgeread.core.bands import Bands
from edgeread.live.capture.video import Frame
from edgeread.live.meters.display import Display, Result
from edgeread.live.meters.numerals import Numeral, Reason
from edgeread.live.meters.window import NO_SHIFT, Landmarks, Shift, Window
from edgeread.results import Line
from edgeread.scene import Scene
from edgeread.settings import Region

SAME_PICTURE = 3.0  # grey levels by which no patch of an unchanged display differs
SAME_IN_DARK = 0.05  # or this share of its contrast, since at night a whole digit is that faint
PATCH = 6  # pixels
LEAST_DIGIT = 0.45  # the width of a narrow digit's cell, in heights
MARGIN = 0.35  # heights past each end in which the ground must stay as it was
OTHER_GROUND = 0.25  # of the digits' contrast
PRECEDENT_SECONDS = 1800.0  # after which the light may have changed for good


class Burst(NamedTuple):
    """A window's pictures from a few frames in a row."""

    window: Window
    greys: list[Floats]

    @classmethod
    def of(cls, region: Region, frames: Sequence[Frame], shift: Shift) -> "Burst":
        window = Window.of(region, frames[0].pixels, shift)
        return cls(window, [window.cut(Scene(frame.pixels)) for frame in frames])

    @property
    def halves(self) -> list[Floats]:
        """A mean has less noise, and all the segments of a display that lights them in turn.

        It also blends the digits of one that changes meanwhile, so two means must agree.
        """
        middle = len(self.greys) // 2
        return [np.mean(half, 0) for half in (self.greys[:middle], self.greys[middle:]) if half]


def _patch_means(grey: Floats) -> Floats:
    rows, columns = (side // PATCH for side in grey.shape)
    patches = grey[: rows * PATCH, : columns * PATCH].reshape(rows, PATCH, columns, PATCH)
    return np.asarray(patches.mean((1, 3)))


def _looks_the_same(first: Floats, second: Floats) -> bool:
    if first.shape != second.shape or min(first.shape) < PATCH:
        return False
    before, now = _patch_means(first), _patch_means(second)
    return bool(np.abs(now - before).max() < min(SAME_PICTURE, SAME_IN_DARK * np.ptp(now)))


class Precedent(NamedTuple):
    """The last picture that gave a number."""

    grey: Floats
    line: Bands
    time: float

    def is_covered_in(self, grey: Floats, line: Bands) -> bool:
        """Whether the ground has changed right at an end, or where digits have gone from one.

        A hand or glare can look like the edge of the display's window, and make a 5 of a 9.
        """
        start, end = self.line.repeat(2).locate(line.ends)[0].tolist()
        least = LEAST_DIGIT / float(self.line.aspect[0])
        margin = MARGIN / float(self.line.aspect[0])
        vacated = [
            span for span in ((0, min(start, 1)), (max(end, 0), 1)) if span[1] - span[0] > least
        ]
        for left, right in (*vacated, (start - margin, start), (end, end + margin)):
            part = self.line.parts(np.array([[left, 0, right, 1]], np.float32))
            before, now = (_step(picture, part, line) for picture in (self.grey, grey))
            if abs(now - before) > OTHER_GROUND:
                return True
        return False


def _step(grey: Floats, part: Bands, line: Bands) -> float:
    """How much lighter the ground of one band is than another's, in that one's contrast."""
    scene, size = Scene(grey.round().astype(np.uint8)), (24, np.array([96]))
    there, here = (scene.cut(band, *size, standard=False)[0] for band in (part, line))
    low, ground, high = np.percentile(here, (3, 50, 97))
    return float((np.median(there) - ground) / max(high - low, 1))


class Gauge:
    """Reads one region's display, and keeps to it when the camera is nudged."""

    def __init__(self, region: Region) -> None:
        assert region.number
        self._region, self._display = region, Display(region.number)
        self._home: Landmarks | None = None  # the view in which the box first gave a number
        self._shift, self._line = NO_SHIFT, Bands.empty()
        self._precedent: Precedent | None = None
        self._last: tuple[Floats, Result] | None = None

    def _read_picture(self, grey: Floats, window: Window) -> Result:
        if self._last is None or not _looks_the_same(self._last[0], grey):
            self._last = grey, self._display.read(grey, window, self._line)
        return self._last[1]

    def _read_burst(self, burst: Burst, now: float) -> Result:
        """The last half first: if that fails, the other needn't be read."""
        *earlier, latest = burst.halves
        result = self._read_picture(latest, burst.window)
        if not isinstance(result.verdict, Numeral):
            return result
        before = self._precedent
        recent = (
            before and before.grey.shape == latest.shape and now - before.time < PRECEDENT_SECONDS
        )
        if before and recent and before.is_covered_in(latest, result.line):
            return Result(Reason.COVERED)
        self._line = result.line
        if any(
            self._read_picture(grey, burst.window).verdict != result.verdict for grey in earlier
        ):
            return Result(Reason.CHANGING)
        self._precedent = Precedent(latest, result.line, now)
        return result

    def _shifts(self, pixels: Bytes) -> list[Shift]:
        """Where the view seems to have moved, and where it was. Digits that change can mislead."""
        moved = self._home.shift_to(Landmarks(pixels)) if self._home else None
        return [self._shift] if moved in (None, self._shift) else [moved or NO_SHIFT, self._shift]

    def read(self, frames: Sequence[Frame]) -> tuple[Numeral | Reason, Line | None]:
        """The number, and where it is in the frame."""
        failures = []
        for shift in self._shifts(frames[-1].pixels):
            burst = Burst.of(self._region, frames, shift)
            result = self._read_burst(burst, frames[-1].time)
            if isinstance(result.verdict, Numeral):
                self._shift, self._home = shift, self._home or Landmarks(frames[-1].pixels)
                return result.verdict, result.placed(burst.window)
            failures.append(result.verdict)
        return failures[0], None
