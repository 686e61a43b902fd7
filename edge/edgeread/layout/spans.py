"""The layout's unit, a stretch of one line of print, and how spans are found and joined."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from edgeread.layout.levelling import Placed, placed
from edgeread.results import CELL_SPACE, Gap, Part

NARROWEST_GUTTER = 0.7  # in text heights, which are about 0.85 em, less the error of a word's box
SMALL_MARK = 0.5  # of its line's height: a comma or a dash says little about the line's level
_MARKS = re.compile(r"[^\w…]+")


@dataclass(slots=True, eq=False)
class Span:
    """Neighbouring parts of a line, in the level frame: a piece, a cell or a whole row."""

    parts: list[Part]
    led: bool  # leader dots follow it
    read_on: bool  # the next piece in the list was read as part of the same line
    left: float
    right: float
    level: float  # of its middle
    size: float  # of the print
    start_level: float
    end_level: float
    word_space: float  # the mean of its own, if it has any
    before: "Span | None" = None  # the next span on the same level, however far
    after: "Span | None" = None
    above: list["Span"] = field(default_factory=list)  # those in the next line up that overlap it
    below: list["Span"] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join([part.text for part in self.parts])

    def space_to(self, other: "Span") -> float:
        """Across to a span on its right, in text heights."""
        return (other.left - self.right) / max(self.size, other.size)

    def leading_to(self, lower: "Span") -> float:
        """The blank down to a span below it, in text heights."""
        blank = lower.level - self.level - (self.size + lower.size) / 2
        return blank / max(self.size, lower.size)

    def like(self, other: "Span", ratio: float) -> bool:
        """Whether neither's print is more than `ratio` times the size of the other's."""
        return self.size < ratio * other.size and other.size < ratio * self.size

    def absorb_next(self) -> None:
        """Become one with the span after it, and take over that span's neighbours."""
        other = self.after
        assert other is not None
        width, other_width = abs(self.right - self.left), abs(other.right - other.left)
        share = (other_width + 1) / (width + other_width + 2)
        self.level += share * (other.level - self.level)
        self.size += share * (other.size - self.size)
        self.parts += other.parts
        self.right, self.end_level = max(self.right, other.right), other.end_level
        self.led, self.after = other.led, other.after
        if other.after:
            other.after.before = self
        for upper in other.above:
            upper.below.remove(other)
            if self not in upper.below:
                upper.below.append(self)
                self.above.append(upper)
        for lower in other.below:
            lower.above.remove(other)
            if self not in lower.above:
                lower.above.append(self)
                self.below.append(lower)
        other.parts = []


def joined(spans: Sequence[Span], ends: set[Span]) -> list[Span]:
    """The spans that are left when each, but for those in `ends`, is joined to the one after it."""
    result = [span for span in spans if span.before is None or span.before in ends]
    for span in result:
        last = span
        while span.after and last not in ends:
            last = span.after
            span.absorb_next()
    return result


def _close_gaps(places: Placed, gaps: Sequence[int]) -> None:
    """Shrink each small gap within a line onto its nearer neighbour, so that it fills no gutter."""
    left, right = places.left, places.right
    for n in gaps:
        if right[n] - left[n] < CELL_SPACE * places.size[n]:
            after_word = left[n] - right[n - 1] <= left[n + 1] - right[n]
            left[n] = right[n] = right[n - 1] if after_word else left[n + 1]


def pieces_of(lines: Sequence[tuple[Sequence[Part], list[int]]]) -> tuple[list[Span], float]:
    """Lines, each with the places of its leaders, broken wherever a gutter might cross them.

    Also returns how far their frame may be from level.
    """
    parts = [part for line, _ in lines for part in line]
    counts = [len(line) for line, _ in lines]
    line_ends = np.cumsum(counts) - 1
    last_parts = set(line_ends.tolist())
    places = placed(parts, counts)
    inner = (n for n, part in enumerate(parts) if n and type(part) is Gap)
    _close_gaps(places, [n for n in inner if last_parts.isdisjoint((n - 1, n))])
    left, right, middle, height, size, slope_error = places
    led = {
        end + 1 - len(line) + n
        for (line, ns), end in zip(lines, line_ends, strict=True)
        for n in ns
    }
    spaces = left[1:] - right[:-1]
    wide = np.flatnonzero(spaces > NARROWEST_GUTTER * size[1:])
    starts = [0, *(n + 1 for n in sorted({*wide.tolist(), *last_parts, *led}))]
    firsts, lasts = np.array(starts[:-1]), np.array(starts[1:]) - 1
    widths = np.maximum(right - left, 1)
    inked, areas, moments = np.add.reduceat([widths, widths * height, widths * middle], firsts, 1)
    levels = moments / inked
    middle = np.where(height < SMALL_MARK * size, levels.repeat(lasts + 1 - firsts), middle)
    word_spaces = (right[lasts] - left[firsts] - inked) / np.maximum(lasts - firsts, 1)
    columns = left[firsts], right[lasts], levels, areas / inked, middle[firsts], middle[lasts]
    rows = np.array([*columns, word_spaces]).T.tolist()
    pieces = [
        Span(parts[start:stop], stop - 1 in led, stop - 1 not in last_parts, *row)
        for (start, stop), row in zip(pairwise(starts), rows, strict=True)
    ]
    usual = sorted([piece.size for piece in pieces])[len(pieces) // 2]
    for piece in pieces:  # a lone minus is as large as the print round it
        if piece.size < usual and len(piece.parts) == 1 and _MARKS.fullmatch(piece.parts[0].text):
            piece.size = usual
    return pieces, slope_error
