"""Other views of a line that is plainly print, but read poorly.

A second cut follows the first reading's characters, so it can't mend one that was misled from the
start: by a shadow, by the next line, or by a band that stops short of a letter.
"""

from collections.abc import Callable
from dataclasses import dataclass

from edgeread.core.bands import Bands
from edgeread.detection.colour import other_channel
from edgeread.recognition.interface import Token, Transcript
from edgeread.recognition.recutting import MEANINGLESS
from edgeread.recognition.selection import NOT_TEXT
from edgeread.scene import Scene

Review = Callable[[Scene, Transcript], Bands | None]  # from the first reading to another view
CORE = -0.3, -0.14  # a view's padding back to its line, along and across
COVERED = 0.5  # of a word, on which another reading must have something
COLOUR_HEIGHT = 24  # pixels of a view: cameras and JPEG keep no colour in finer print


def recoloured(scene: Scene, first: Transcript) -> Bands | None:
    """Also for what seems foreign or mirrored, as letters with their shadows do."""
    view = first.view
    channel = other_channel(scene, view.padded(*CORE)) if view.height[0] >= COLOUR_HEIGHT else None
    if channel is None:
        return None
    result = view.copy()
    result.channel[:] = channel
    return result


@dataclass(frozen=True)
class Reframed:
    """The view, padded by these numbers of its heights."""

    along: float
    across: float

    def __call__(self, _: Scene, first: Transcript) -> Bands | None:
        hopeless = first.meaningless > MEANINGLESS
        return None if hopeless else first.view.padded(self.along, self.across)


LONGER_AND_LOWER = Reframed(0.4, -0.12)


def _stretch(token: Token, read: Transcript) -> tuple[float, float]:
    """Where a token starts and ends, in pixels from the middle that all views of a line share."""
    length = float(read.view.length[0])
    return (token.extent[0] - 0.5) * length, (token.extent[2] - 0.5) * length


def _is_covered(stretch: tuple[float, float], others: list[tuple[float, float]]) -> bool:
    start, end = stretch
    common = sum(max(min(end, right) - max(start, left), 0) for left, right in others)
    return common >= COVERED * (end - start)


@dataclass(frozen=True)
class Reviews:
    """The views that are tried in turn, until a reading is good."""

    views: tuple[Review, ...] = (recoloured, LONGER_AND_LOWER)
    good: float = 0.75  # the worth of a reading that needs no more
    least_height: float = 14  # pixels of the view
    # Clutter is the commonest poor reading, and fails one of these:
    least_score: float = 0.78  # the detector's
    least_printed: float = 0.85  # the recognizer's probability that some word is print

    def wanted(self, read: Transcript) -> bool:
        if read.worth > self.good:
            return False
        found = read.view.score[0] >= self.least_score and read.view.height[0] >= self.least_height
        return found and any(token.printed >= self.least_printed for token in read.tokens)

    def admits(self, best: Transcript, other: Transcript) -> bool:
        """Whether a reading may stand against the best so far.

        It may not if it lacks a word, as a colour difference lacks the black ones. And only a good
        one can deny that the line is foreign.
        """
        words = (token for token in best.tokens if token.printed >= self.least_printed)
        others = [_stretch(token, other) for token in other.tokens]
        if not all(_is_covered(_stretch(word, best), others) for word in words):
            return False
        return other.worth > self.good or max(best.meaningless, other.meaningless) <= NOT_TEXT
