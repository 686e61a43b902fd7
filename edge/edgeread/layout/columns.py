"""Cells that stand one under the other, and what kind of column they make."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from edgeread.layout.neighbours import only_below, stacked
from edgeread.layout.spans import Span

SIZE_RATIO = 1.6  # lines of one column differ by less, although some have no tall letters
SIGN_LEADING = 0.7
LEADING = 2.3  # in text heights: double spacing leaves less blank than this
PROSE_WORDS = 2.4  # a line, even beside a picture
PROSE_WIDTH = 12.0  # in text heights, where no lower case shows that lines run on
PROSE_LETTERS = 0.55  # of its characters
PHRASE_LINES = 6  # fewer short lines, with no capital or punctuation, may be a table's phrases
FILLED = 0.7  # a line of prose is at least this share of the next, unless it ends a paragraph
ALIGNED = 0.4  # in text heights
RAGGED = 2.0  # lines whose widths differ by less look centred however they are set
UNIT_LETTERS = 4  # as in kcal

_DIGIT = re.compile(r"\d")
_SENTENCE_SIGN = re.compile(r"[.,;?!A-Z]")
_SENTENCE_END = re.compile(r"[^\W\d]{2}[.?!] [A-Z]")
_STREET = re.compile(r"^\d{1,5}[a-zA-Z]?,? [^\W\d]{3}|[^\W\d]{3}\.?,? \d{1,3}[a-z]?$")
# British, American, and continental.
_POSTAL_CODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? \d[A-Z]{2}\b|\b[A-Z]{2} \d{5}\b|^\d{4,5} [A-Z]")
# No phrase ends in one of these, in English, Spanish, French or German.
_UNFINISHED = frozenset(
    "a an and as at by for from if in is of or than that the to under with your & "
    "con de del el en la los para por que un y au du et le les ou pour à "
    "bis das der die ein für mit oder und von zu".split()
)


def is_unfinished(text: str) -> bool:
    """Whether a line must go on in the next."""
    last = text.rpartition(" ")[2]
    hyphenated = len(last) > 2 and last[-1] in ",-" and last[-2].isalpha()
    return hyphenated or (last != "A" and last.lower() in _UNFINISHED)


def is_value(text: str) -> bool:
    """Whether it is numbers with at most a unit or code, a lone sign, or print that wasn't read."""
    letters, digits = sum(map(str.isalpha, text)), sum(map(str.isdigit, text))
    return letters <= (max(UNIT_LETTERS, digits) if digits else 1)


class Column:
    """Cells from the top down."""

    def __init__(self, cells: list[Span]) -> None:
        self.cells = cells
        self.words_a_line = sum([len(cell.parts) for cell in cells]) / max(len(cells), 1)
        self.is_prose = len(cells) > 1 and self._runs_on()

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def texts(self) -> list[str]:
        return [cell.text for cell in self.cells]

    @cached_property
    def holds_values(self) -> bool:
        return 2 * sum(map(is_value, self.texts)) >= len(self)

    def _runs_on(self) -> bool:
        """Whether its lines are full, and run on from one to the next."""
        wide = sum([(c.right - c.left) / c.size for c in self.cells]) > PROSE_WIDTH * len(self)
        if not wide and self.words_a_line < PROSE_WORDS:
            return False
        if not self._is_filled():
            return False
        text = " ".join(self.texts)
        if sum(map(str.isalpha, text)) < PROSE_LETTERS * len(text):
            return False
        if text == text.upper():
            return len(self) > 2 and (wide or self.has_broken_sentences)
        phrases = not wide and len(self) < PHRASE_LINES and not _SENTENCE_SIGN.search(text)
        lower_starts = sum(line[:1].islower() for line in self.texts[1:])
        return not phrases and 3 * lower_starts >= len(self) - 1

    def _is_filled(self) -> bool:
        widths = list(pairwise([cell.right - cell.left for cell in self.cells]))
        return len(self) < 3 or 2 * sum(min(w) > FILLED * max(w) for w in widths) >= len(widths)

    @cached_property
    def has_broken_sentences(self) -> bool:
        """Whether lines end where no cell of a table would, or sentences end within them."""
        broken = (is_unfinished(text) or bool(_SENTENCE_END.search(text)) for text in self.texts)
        cases = {text[:1].islower() for text in self.texts}  # a table's cells all start alike
        if len(cases) > 1 and len(self) > 4 and self.words_a_line > 2 * PROSE_WORDS:
            return True
        return sum(broken) >= max(2, len(self) / 5)

    @cached_property
    def is_sign(self) -> bool:
        """Whether its lines are centred and close, as a table's labels are not."""
        size, cells = self.cells[0].size, self.cells
        widths, centres = [c.right - c.left for c in cells], [(c.left + c.right) / 2 for c in cells]
        centred = max(centres) - min(centres) < ALIGNED * size
        ragged = max(widths) - min(widths) > RAGGED * size
        return centred and ragged and cells[0].leading_to(cells[1]) < SIGN_LEADING

    @cached_property
    def is_address(self) -> bool:
        """A few lines with a house number, and then a postal code."""
        if not 2 < len(self) < 8 or self.holds_values:
            return False
        return any(map(_STREET.search, self.texts[:-1])) and any(
            map(_POSTAL_CODE.search, self.texts[-2:])
        )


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
