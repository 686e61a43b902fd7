"""Cells that stand one under the other, and what kind of column they make."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from edgeread.layout.neighbours import only_below, stacked
from edgeread.layout.spans import Span

SIZE_RATIO = 1.6  # lines of one column differ by less, although some have no tall letters
LEADING = 1.8  # in text heights: double spacing leaves less blank than this
PROSE_WORDS = 2.4  # a line, even beside a picture
PROSE_WIDTH = 12.0  # in text heights, where no lower case shows that lines run on
FILLED = 0.7  # a line of prose is at least this share of the next, unless it ends a paragraph
ALIGNED = 0.4  # in text heights
UNIT_LETTERS = 4  # as in kcal

_DIGIT = re.compile(r"\d")


def is_value(text: str) -> bool:
    """Whether it is numbers with at most a unit or code, a lone sign, or print that wasn't read."""
    letters, digits = sum(map(str.isalpha, text)), sum(map(str.isdigit, text))
    return letters <= (max(UNIT_LETTERS, digits) if digits else 1)


class Column:
    """Cells from the top down. What they hold is worked out only when it is asked for."""

    def __init__(self, cells: list[Span]) -> None:
        self.cells = cells

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @cached_property
    def words_a_line(self) -> float:
        return sum(len(cell.parts) for cell in self.cells) / len(self)

    @cached_property
    def holds_values(self) -> bool:
        return 2 * sum(map(is_value, self.texts)) >= len(self)

    @cached_property
    def is_prose(self) -> bool:
        """Whether its lines are full, and run on from one to the next."""
        if len(self) < 2:
            return False
        wide = sum(cell.width / cell.size for cell in self.cells) > PROSE_WIDTH * len(self)
        if not wide and self.words_a_line < PROSE_WORDS:
            return False
        text = "".join(self.texts)
        if sum(map(str.isalpha, text)) < 0.6 * len(text):
            return False
        widths = list(pairwise(cell.width for cell in self.cells))
        if len(self) > 2 and 2 * sum(min(w) > FILLED * max(w) for w in widths) < len(widths):
            return False
        if text == text.upper():
            return wide and len(self) > 2
        return 3 * sum(line[:1].islower() for line in self.texts[1:]) >= len(self) - 1

    @cached_property
    def is_centred(self) -> bool:
        """As the lines of a sign are, and a table's labels are not."""
        size, cells = self.cells[0].size, self.cells
        lefts, centres = [c.left for c in cells], [(c.left + c.right) / 2 for c in cells]
        return max(centres) - min(centres) < ALIGNED * size < max(lefts) - min(lefts)

    @cached_property
    def is_address(self) -> bool:
        """A name, and then lines of which only some have numbers."""
        numbered = [bool(_DIGIT.search(text)) for text in self.texts]
        named = not numbered[0] and sum(numbered) > 1 and not self.holds_values
        return named and 2 < len(self) < 8 and self.words_a_line >= 2


def columns_of(cells: Sequence[Span]) -> dict[Span, Column]:
    """The column of each cell. A heading over two columns belongs to neither."""
    follows = {
        cell: lower
        for cell in cells
        if (lower := only_below(cell))
        and cell.like(lower, SIZE_RATIO)
        and cell.leading_to(lower) < LEADING
    }
    columns = map(Column, stacked(cells, follows))
    return {cell: column for column in columns for cell in column.cells}
