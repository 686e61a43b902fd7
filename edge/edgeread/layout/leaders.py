"""Marks that guide the eye and say nothing: leader dots, rules and bullets."""

import re
from collections.abc import Sequence

from edgeread.results import Part

BULLETS = "•◦▪▫■●‣▸►"  # a dash may be a minus, and an asterisk may point to a note
LONG_LEADER = 6  # dots: fewer may be an ellipsis, and so tie nothing together

_GUIDE = re.compile(
    r"[.·](?: ?[.·]){3,}"  # more dots than an ellipsis has
    r"|(?<!\S)[.·](?: ?[.·])+(?= ?[\d$£€]|$)"  # a few, before a number or the end of the line
    rf"|[-_=]{{4,}}|^[{BULLETS}]"
)
_ANY_MARK = re.compile(rf"[.·] ?[.·]|[-_=]{{4}}|[{BULLETS}]")
_BLANK = "\0"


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
        if own.strip(_BLANK):
            kept.append((part, start + len(own)))
        start += len(own) + 1
    led = [n for n, (_, end) in enumerate(kept) if end in leaders or end + 1 in leaders]
    return [part for part, _ in kept], led
