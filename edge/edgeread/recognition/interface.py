"""The interface of the recognition stage: what it is given and what it gives back."""

from typing import NamedTuple, Protocol

from edgeread.core.bands import Bands
from edgeread.language.prior import Prior
from edgeread.scene import Scene


class Token(NamedTuple):
    text: str
    confidence: float
    extent: tuple[float, float, float, float]  # left, top, right, bottom, as shares of the view


class Transcript(NamedTuple):
    view: Bands  # the one band that was cut and read
    tokens: list[Token]
    upside_down: float = 0.0  # probabilities that the tokens mean nothing, and why
    other_script: float = 0.0
    vetted: bool = False  # the recognizer has itself dropped what isn't text, so all is kept

    @property
    def length(self) -> float:
        """In text heights, which is about its number of letters."""
        return float(self.view.length[0] / self.view.start_height[0])


class Expectation(NamedTuple):
    """What is known of the text beforehand."""

    prior: Prior
    characters: str | None = None  # the only ones that may occur
    once: bool = False  # a first reading is enough, however doubtful


class Recognizer(Protocol):
    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        """Read one line."""
