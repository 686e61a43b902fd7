"""A second opinion on doubtful numbers, from a recognizer that has learned displays alone."""

from functools import cache

from edgeread.core.bands import Bands
from edgeread.core.models import fastest_form
from edgeread.recognition import recutting
from edgeread.recognition.interface import Expectation, Token, Transcript, is_number
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.recognition.selection import SURE_NUMBER, SURE_WORD
from edgeread.scene import Scene

LEAST_DIGITS, MOST_TOKENS = 3, 3  # of a line that may be a display
LEAST_HEIGHT = 20  # pixels: smaller numbers are mostly a page's, and segments need room to show
TRUST = 0.9  # it borrows the general recognizer's confidence, which flatters it on real displays
SIGNS = frozenset("-+<>%$£€¥₹₺/")


@cache
def display_recognizer() -> LineRecognizer:
    return LineRecognizer(fastest_form("displays"))


def may_be_a_display(line: Bands, read: Transcript) -> bool:
    """Whether a line is a short one, mostly of digits, with a number in doubt."""
    tokens = read.tokens
    if len(tokens) > MOST_TOKENS or line.start_height[0] < LEAST_HEIGHT:
        return False
    text = "".join(token.text for token in tokens)
    digits = sum(map(str.isdigit, text))
    doubt = any(token.confidence < SURE_NUMBER and is_number(token.text) for token in tokens)
    return doubt and digits >= LEAST_DIGITS and 2 * digits > len(text)


def _besides_digits(tokens: list[Token]) -> set[str]:
    """The words, signs and currencies that a reading is fairly sure of."""
    sure = [token.text for token in tokens if token.confidence >= SURE_WORD]
    return {text for text in sure if text.isalpha()} | (SIGNS & set("".join(sure)))


def as_display(first: Transcript, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
    """The better of the two readings. The second may not win by leaving out a word or a sign."""
    second = display_recognizer()(scene, line, expected)
    kept = _besides_digits(first.tokens) <= _besides_digits(second.tokens)
    if not kept or second.merit <= first.merit:
        return first
    tokens = recutting.compared(second, first)
    return second._replace(tokens=[t._replace(confidence=TRUST * t.confidence) for t in tokens])
