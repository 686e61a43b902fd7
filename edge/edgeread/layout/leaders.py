"""Marks that guide the eye and say nothing: leader dots, rules and bullets."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from edgeread.results import Box, Part, Word

BULLETS = "•◦▪▫■●‣▸►"  # a dash may be a minus, and an asterisk may point to a note
LONG_LEADER = 6  # dots: fewer may be an ellipsis, and so tie nothing together

_GUIDE = re.compile(
    r"[.·](?: ?[.·]){3,}"  # more dots than an ellipsis has
    r"|(?<!\S)[.·](?: ?[.·])+(?= ?[\d$£€]|$)"  # a few, before a number or the end of the line
    rf"|[-_=]{{4,}}|^[{BULLETS}]"
)
_ANY_MARK = re.compile(rf"[.·] ?[.·]|[-_=]{{4}}|[{BULLETS}]")
_BLANK = "\0"


def _slice(box: Box, start: float, end: float) -> Box:
    """The part of a box between two shares of its length."""

    def between(corner: int, other: int, share: float) -> tuple[float, float]:
        (x0, y0), (x1, y1) = box[corner], box[other]
        return round(x0 + share * (x1 - x0), 1), round(y0 + share * (y1 - y0), 1)

    return between(0, 1, start), between(0, 1, end), between(3, 2, end), between(3, 2, start)


def _remains(word: Word, blanked: str) -> Iterator[tuple[Word, int]]:
    """What isn't blanked of a word, as words, each with the index at which it ends."""
    edges = [0, *accumulate(1 if character in ".·" else 2 for character in word.text)]
    for kept in re.finditer(f"[^{_BLANK}]+", blanked):
        box = _slice(word.box, edges[kept.start()] / edges[-1], edges[kept.end()] / edges[-1])
        yield replace(word, text=kept[0], box=box), kept.end()


def _blank(text: str, guide: re.Match[str]) -> str:
    """A point that stands apart from a leader, and touches a digit, is that number's own."""
    own_point = guide[0].endswith(" .") and text[guide.end() : guide.end() + 1].isdigit()
    return _BLANK * (len(guide[0]) - own_point) + "." * own_point


def without_guides(line: Sequence[Part]) -> tuple[Sequence[Part], list[int]]:
    """The parts of a line that say something, and the indices of those that a leader follows."""
    text = " ".join([part.text for part in line])
    if not _ANY_MARK.search(text):
        return line, []
    blanked = _GUIDE.sub(lambda guide: _blank(text, guide), text)
    leaders = {m.start() for m in _GUIDE.finditer(text) if len(m[0]) >= LONG_LEADER}
    kept: list[tuple[Part, int]] = []
    start = 0
    for part in line:
        own = blanked[start : start + len(part.text)]
        if isinstance(part, Word) and own != part.text:
            kept += [(word, start + end) for word, end in _remains(part, own)]
        else:
            kept.append((part, start + len(own)))
        start += len(own) + 1
    led = [n for n, (_, end) in enumerate(kept) if end in leaders or end + 1 in leaders]
    return [part for part, _ in kept], led
