"""Find the number in a window, whether or not anything is detected there, and read it many ways.

One reading of a display can be sure and wrong. Readings that frame it differently seldom agree on
the same mistake.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.live.meters.numerals import Numeral, Reason, Vote, verdict
from edgeread.live.meters.recognizer import DisplayRecognizer, Sighting
from edgeread.live.meters.window import Window, corners_of
from edgeread.results import Line, Word
from edgeread.scene import Scene
from edgeread.settings import NumberSettings


class Framing(NamedTuple):
    """How a strip is cut round a line. Distances are in the line's heights."""

    ends: float
    margin: float  # above and below
    down: float = 0
    stretch: float = 1.0
    even: bool = True


# Strips across the whole box: their heights as shares of its own, and slopes in degrees.
WHOLE_BOX = (
    (1, 0),
    (0.7, 0),
    (0.7, 8),
    (0.7, -8),
    (0.55, 16),
    (0.55, -16),
    (0.45, 24),
    (0.45, -24),
)
SLICES = (0.45, 0.28, 0.17, 0.1)  # heights of level strips, which go down the box
SLICE_STEP = 0.35  # of a slice's height
LONGEST = 20  # heights of a slice: print that is lower still than its box is long is not sought
LEAST_ROWS = 9  # pixels: lower strips hold nothing legible
FITTED = 3  # of the best starts
FITTING = Framing(1.1, 0.25, stretch=1.15), Framing(0.9, 0.15, stretch=1.15)
VOTING = (
    Framing(0.5, 0.1, 0.0, 1.0), Framing(0.9, 0.15, 0.03, 1.25), Framing(0.4, 0.2, -0.04, 1.35),
    Framing(0.7, 0.08, 0.0, 1.15), Framing(0.6, 0.16, 0.04, 1.05), Framing(1.0, 0.12, -0.03, 1.1),
)  # fmt: skip
SMALL_ENDS = 0.25  # the ends of a strip round small decimals, which have close neighbours
OVERRUN = 0.25  # digit heights by which a number may pass the box: less than any digit but a 1
EDGE = 0.03  # digit heights that must be left to the frame's edge
BURNT, WHITE_GROUND = 244, 215  # grey levels: on a lighter ground, white is no sign of glare
BURN_ROWS, BURN_REACH = 20, 0.15  # the strip that is searched for it, and its heights past the ends
BURN_WIDTH, BURN_WIDTH_LIT = (
    0.2,
    0.45,
)  # digit heights; light digits have white strokes of their own
BURN_HEIGHT = 0.35  # enough to hide a level segment


class Result(NamedTuple):
    verdict: Numeral | Reason
    line: Bands = Bands.empty()  # in the window
    confidence: float = 0.0  # the share of the readings that agree

    def placed(self, window: Window) -> Line | None:
        if not isinstance(self.verdict, Numeral):
            return None
        box = corners_of(window.to_frame(self.line))
        return Line.of([Word(self.verdict.text, self.confidence, box)])


def _merit(sighting: Sighting) -> float:
    """A display's number is the tallest in its box, and sure digits show that it is well framed."""
    sure = sighting.probabilities[[character.isdecimal() for character in sighting.text]] ** 4
    return math.sqrt(sure.sum()) * float(sure.mean() * sighting.line.height[0])


def _strip(window: Window, middle: float, share: float, degrees: float = 0) -> Bands:
    """Across a window; `middle` and `share` are in heights of its box."""
    _, top, _, bottom = window.box
    y, width = top + middle * (bottom - top), window.size[0]
    drop = math.tan(math.radians(degrees)) * width / 2
    return Bands.of((0, y - drop), (width, y + drop), share * (bottom - top))


def _in_box(line: Bands, window: Window) -> bool:
    left, top, right, bottom = window.box
    return bool(
        top < line.centre[0, 1] < bottom and line.start[0, 0] < right and line.end[0, 0] > left
    )


def _misplaced(line: Bands, window: Window) -> Reason | None:
    left, top, right, bottom = window.box
    inner = line.padded(-min(OVERRUN, float(line.aspect[0]) / 3), -OVERRUN).corners[0]
    if (inner < (left, top)).any() or (inner > (right, bottom)).any():
        return Reason.PAST_BOX
    corners = window.to_frame(line.padded(EDGE, -OVERRUN / 2)).corners[0]
    return Reason.CUT_OFF if (corners < 0).any() or (corners > window.frame).any() else None


def _is_burnt(scene: Scene, line: Bands) -> bool:
    """Whether glare has turned a piece of the number white, which can make a sure 0 of an 8."""
    view = line.padded(BURN_REACH, 0)
    grey = scene.cut(view, BURN_ROWS, np.array([view.strip_width(BURN_ROWS)]), standard=False)[0]
    low, ground, high = np.percentile(grey, (3, 50, 97))
    dark_ink = ground - low > (high - low) / 4
    width = round(BURN_ROWS * (BURN_WIDTH if dark_ink else BURN_WIDTH_LIT))
    if ground > WHITE_GROUND or width > grey.shape[1]:
        return False
    patches = sliding_window_view(grey >= BURNT, (round(BURN_ROWS * BURN_HEIGHT), width))
    return bool(patches.all((2, 3)).any())


class Display:
    def __init__(self, rules: NumberSettings, recognizer: DisplayRecognizer | None = None) -> None:
        self._rules, self._recognizer = rules, recognizer or DisplayRecognizer()

    def _sight(self, scene: Scene, line: Bands, framing: Framing) -> Sighting | None:
        view = line.padded(framing.ends, framing.margin)
        view.start[:, 1] += framing.down * line.height
        view.end[:, 1] += framing.down * line.height
        return self._recognizer(scene, view, framing.stretch, framing.even)

    def _fitted(self, scene: Scene, line: Bands) -> Sighting | None:
        """Each reading shows where its digits are, and so how to frame the next."""
        seen = None
        for framing in FITTING:
            if (seen := self._sight(scene, line, framing)) is None:
                break
            line = seen.line
        return seen

    def _best(self, scene: Scene, window: Window, strips: list[Bands]) -> Iterator[Bands]:
        tall = [strip for strip in strips if strip.height[0] >= LEAST_ROWS]
        seen = filter(None, (self._recognizer(scene, strip, 1.1, True) for strip in tall))
        starts = sorted((s for s in seen if _in_box(s.line, window)), key=_merit)[-FITTED:]
        fitted = filter(None, (self._fitted(scene, start.line) for start in starts))
        if inside := [each for each in fitted if _in_box(each.line, window)]:
            yield max(inside, key=_merit).line

    def _lines(self, scene: Scene, window: Window, before: Bands) -> Iterator[Bands]:
        """Where the number may be: where it was, and else where a search of the box leads."""
        if len(before) and (seen := self._fitted(scene, before)) and _in_box(seen.line, window):
            yield seen.line
        left, top, right, bottom = window.box
        shares = [share for share in SLICES if right - left < LONGEST * share * (bottom - top)]
        strips = [_strip(window, 0.5, share, degrees) for share, degrees in WHOLE_BOX]
        for share in shares:
            middles = np.arange(share / 3, 1 - share / 4, SLICE_STEP * share)
            strips += [_strip(window, middle, share) for middle in middles.tolist()]
        yield from self._best(scene, window, strips)

    def _vote(self, scene: Scene, seen: Sighting, small: Sighting | None, framing: Framing) -> Vote:
        """`small` saw lower decimals, which are read again in a strip of their own."""
        text, probabilities = seen.text, seen.probabilities.tolist()
        near = self._sight(scene, small.small, framing._replace(ends=SMALL_ENDS)) if small else None
        if small and near:
            digits = near.text.rpartition(".")[2]  # the strip may catch the digit before
            whole, _, decimals = small.text.partition(".")
            same_length = len(text.replace(".", "")) == len(whole + decimals)
            if (
                same_length
                and (text[-len(decimals) :] + digits).isdecimal()
                and len(digits) == len(decimals)
            ):
                text = text[: -len(digits)] + digits
                probabilities[-len(digits) :] = near.probabilities[-len(digits) :].tolist()
        return Vote.of(text, probabilities)

    def _votes(self, scene: Scene, line: Bands) -> list[Vote]:
        framings = [framing._replace(even=even) for framing in VOTING for even in (True, False)]
        sightings = {framing: self._sight(scene, line, framing) for framing in framings}
        small = next((seen for seen in sightings.values() if seen and len(seen.small)), None)
        return [
            self._vote(scene, seen, seen if len(seen.small) else small, framing)
            for framing, seen in sightings.items()
            if seen
        ]

    def read(self, grey: Floats, window: Window, before: Bands) -> Result:
        """`grey` is what the window shows, and `before` where the number last was, if known."""
        result, scene = Result(Reason.NO_NUMBER), Scene(grey.round().astype(np.uint8))
        for line in self._lines(scene, window, before):
            votes, count = self._votes(scene, line), 2 * len(VOTING)
            answer = verdict(votes, count, self._rules)
            if answer != Reason.NO_NUMBER:
                answer = _misplaced(line, window) or answer
            if isinstance(answer, Numeral) and _is_burnt(scene, line):
                answer = Reason.GLARE
            if isinstance(answer, Numeral):
                agreeing = [v for v in votes if v.numeral and v.numeral.digits == answer.digits]
                return Result(answer, line, round(len(agreeing) / count, 3))
            if result.verdict == Reason.NO_NUMBER:
                result = Result(answer, line)
        return result
