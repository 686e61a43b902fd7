"""The interface of the recognition stage: what it is given and what it gives back."""

from typing import NamedTuple, Protocol

from edgeread.core.bands import Bands
from edgeread.language.prior import Prior
from edgeread.scene import Scene

Extent = tuple[float, float, float, float]  # left, top, right, bottom, as shares of a view


class Token(NamedTuple):
    """A word as it was read or, if its text is `results.GAP`, print that couldn't be."""

    text: str
    confidence: float  # the probability that it is right
    extent: Extent
    printed: float = 0.0  # the probability that it is print, however badly read, and not clutter


class Transcript(NamedTuple):
    view: Bands  # the one band that was cut and read
    tokens: list[Token]
    upside_down: float = 0.0  # probabilities that the tokens mean nothing, and why
    other_script: float = 0.0
    mirrored: float = 0.0
    vetted: bool = False  # the recognizer has itself dropped what isn't text, so all is kept
    scripts: tuple[tuple[str, float], ...] = ()  # the parts of `other_script` that have a name
    by_shape: bool = False  # its look-alike letters may yet be given to another script
    roomy: bool = False  # its extents pass the ink, as those that a network measures do

    @property
    def length(self) -> float:
        """In text heights, which is about its number of letters."""
        return float(self.view.length[0] / self.view.start_height[0])

    @property
    def meaningless(self) -> float:
        """The probability of any of the three."""
        return self.upside_down + self.other_script + self.mirrored

    @property
    def merit(self) -> float:
        """The number of characters in words that are expected to be right."""
        return sum(token.confidence * len(token.text) for token in self.tokens)

    @property
    def sureness(self) -> float:
        """The share of its characters that are expected to be right."""
        return self.merit / max(sum(len(token.text) for token in self.tokens), 1)

    @property
    def worth(self) -> float:
        """The same, allowing that the whole line may mean nothing."""
        return self.sureness * (1 - self.meaningless)


class Expectation(NamedTuple):
    """What is known of the text beforehand."""

    prior: Prior
    characters: str | None = None  # the only ones that may occur

    language: str = "none"  # which the prior is for, so that other scripts' words can be added


class Recognizer(Protocol):
    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        """Read one line."""


def is_number(text: str) -> bool:
    """Whether a word holds a digit or a fraction, so that every mark of it matters."""
    return not text.isalpha() and any(c.isnumeric() and not c.isalpha() for c in text)
