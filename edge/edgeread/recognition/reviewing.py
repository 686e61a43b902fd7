"""Other views of a line that is plainly print, but read poorly.

A second cut follows the first reading's characters, so it can't mend one that was misled from the
start: by a shadow, by the next line, or by a band that stops short of a letter.
"""

from collections.abc import Callable
from dataclasses import dataclass

from edgeread.core.bands import Bands
from edgeread.detection.colour import other_channel
from edgeread.recognition.interface import Transcript
from edgeread.recognition.recutting import MEANINGLESS
from edgeread.recognition.selection import NOT_TEXT
from edgeread.scene import Scene

Review = Callable[[Scene, Transcript], Bands | None]  # from the first reading to another view
CORE = -0.3, -0.14  # a view's padding back to its line, along and across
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

    def admits(self, first: Transcript, other: Transcript) -> bool:
        """Whether a reading may stand against the first. Only a good one denies another script."""
        return other.worth > self.good or max(first.meaningless, other.meaningless) <= NOT_TEXT
