"""Arabic from the order in which it is printed, left to right, to the order in which it is read."""

import re
from collections.abc import Sequence
from itertools import groupby

_ARABIC = "\u0621-\u065f\u066e-\u06d3\u0750-\u077f\ufb50-\ufdff\ufe70-\ufefc"
_RIGHT_TO_LEFT = re.compile(f"[\u05d0-\u05ea{_ARABIC}]")
_MIRRORED = str.maketrans("()[]{}<>«»", ")(][}{><»«")
_FORWARD = "[\\dA-Za-zÀ-ɏ]"
# A number or a Latin word keeps its order, with the marks inside it. Printers put a number's signs
# on either side, so those that stand where they do in English are left there.
_PIECE = re.compile(
    rf"(?:(?<![{_ARABIC}])[-+$£€](?=\d))?{_FORWARD}+(?:[-.,:/٫٬_@']{_FORWARD}+)*(?:(?<=\d)[%٪°])?|."
)


def is_right_to_left(text: str) -> bool:
    """Whether it has a letter that is read from the right."""
    return not text.isascii() and bool(_RIGHT_TO_LEFT.search(text))


def in_logical_order(word: str) -> str:
    """The characters of a word in a right-to-left line, given from left to right."""
    return "".join(reversed(_PIECE.findall(word))).translate(_MIRRORED)


def word_order(words: Sequence[str], close: Sequence[bool]) -> list[int]:
    """The order in which to read the words of a right-to-left line, given from left to right.

    `close` says of each word that only a word space parts it from the one before. Latin words and
    numbers that are so close keep their order, as do the groups of a telephone number.
    """
    forward = [not is_right_to_left(word) and any(map(str.isalnum, word)) for word in words]
    runs, run = [], 0
    for n in range(len(words)):
        run += not (n and forward[n - 1] and forward[n] and close[n])
        runs.append(run)
    groups = [list(group) for _, group in groupby(range(len(words)), runs.__getitem__)]
    return [n for group in reversed(groups) for n in group]
