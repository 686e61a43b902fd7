"""Digits beyond the ends of a large number.

A display's 1 lights only one side of its cell, and the detector may end the line at that blank.
The display's frame can pass for a digit too, so a number grows only if two recognizers agree.
"""

import re

import numpy as np

from edgeread.recognition.displays import display_recognizer
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.recognition.recutting import FURTHER
from edgeread.recognition.selection import trusted
from edgeread.results import GAP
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


def _with_gaps(read: Transcript, before: bool, after: bool) -> Transcript:
    left, top, right, bottom = read.tokens[0].extent
    first = [Token(GAP, 0.0, (min(left, 0), top, left, bottom), 1.0)] * before
    last = [Token(GAP, 0.0, (right, top, max(right, 1), bottom), 1.0)] * after
    return read._replace(tokens=[*first, *read.tokens, *last])


def with_further_digits(
    read: Transcript, recognizer: LineRecognizer, scene: Scene, expected: Expectation
) -> Transcript:
    """A lone large number with the digits that a longer view shows, or a gap if they are unsure."""
    if not _is_large_number(read):
        return read
    digits, further = _digits(read.tokens[0]), FURTHER / read.length
    view = read.view.parts(np.array([[-further, 0, 1 + further, 1]]))
    longer = recognizer.cut(scene, view, expected).transcript
    for token in longer.tokens:
        before, found, after = _digits(token).partition(digits)
        if found and (before or after) and token.confidence >= POSSIBLE:
            others = display_recognizer().cut(scene, view, expected).transcript.tokens
            backing = max((t.confidence for t in others if t.text == token.text), default=0)
            if min(token.confidence, backing) >= SURE:
                return longer._replace(tokens=[token])
            return _with_gaps(read, bool(before), bool(after))
    return read
