"""Digits beyond the ends of a large number.

A display's 1 lights only one side of its cell, and the detector may end the line at that blank.
The display's frame can pass for a digit too, so a number grows only if two recognizers agree.
"""

import re

from edgeread.recognition.displays import display_recognizer
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.recognition.recutting import longer_view
from edgeread.recognition.selection import trusted, with_end_gaps
from edgeread.scene import Scene

LEAST_HEIGHT = 40  # pixels of the view: smaller numbers are mostly a page's
POSSIBLE, SURE = 0.7, 0.9  # confidences in a longer number, which give a gap and its digits
_FIGURES = re.compile(r"[\d.,]{2,}")


def _digits(token: Token) -> str:
    return "".join(filter(str.isdigit, token.text))


def _is_large_number(read: Transcript) -> bool:
    if len(read.tokens) != 1 or not _FIGURES.fullmatch(read.tokens[0].text):
        return False
    return bool(trusted(read) and read.view.height[0] >= LEAST_HEIGHT and not read.view.stacked[0])


def with_further_digits(
    read: Transcript, recognizer: LineRecognizer, scene: Scene, expected: Expectation
) -> Transcript:
    """A lone large number with the digits that a longer view shows, or a gap if they are unsure."""
    if not _is_large_number(read):
        return read
    digits, view = _digits(read.tokens[0]), longer_view(read)
    longer = recognizer.cut(scene, view, expected).transcript
    for token in longer.tokens:
        before, found, after = _digits(token).partition(digits)
        if found and (before or after) and token.confidence >= POSSIBLE:
            others = display_recognizer().cut(scene, view, expected).transcript.tokens
            backing = max((t.confidence for t in others if t.text == token.text), default=0)
            if min(token.confidence, backing) >= SURE:
                return longer._replace(tokens=[token])
            left, _, right, _ = read.tokens[0].extent
            start, end = min(left, 0) if before else None, max(right, 1) if after else None
            return with_end_gaps(read, start, end)
    return read
