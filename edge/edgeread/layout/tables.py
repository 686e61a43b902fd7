"""Cells to rows: whether level cells are a table's row, or lines of separate columns or signs."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from edgeread.layout.columns import SIZE_RATIO, Column, columns_of, is_value
from edgeread.layout.neighbours import keep_nearest
from edgeread.layout.spans import Span, joined
from edgeread.layout.wrapping import unwrapped
from edgeread.results import GAP

NEAR = 3.0  # in text heights: lone cells that are nearer than this are one line
VALUE_REACH = 8.0  # a lone label reaches this far to a bare number, and any distance to an amount
ROW_SPACE = 6.0  # rows that are further apart than this lend each other no support
MATCHED = 0.75  # of a column's cells have a partner, where two columns are one table
RIVER_LINES = 3  # at most, through which a space runs by chance
LIST_LINES = 3  # so many labels are a list, even if only one has a value
PAGE_ROWS = 4  # where so many cells have a value beside them, level cells are a row anywhere
LONG_LINE = 4.5  # words: such lines side by side are two texts, whatever their case

_AMOUNT = re.compile(r"\d[.,:]\d|[$£€¥₹₺%°]|\d ?[a-z]")
_PRICE = re.compile(r"[$£€¥₹₺] ?\d[\d.,]*|\d+[.,]\d\d ?[$£€¥₹₺]?|\d+ ?[€p]")

Columns = Mapping[Span, Column]
Pair = tuple[Span, Span]


def _prose_at(column: Column, columns: Columns) -> set[Column]:
    """Itself if it is prose or, for a heading or a stray line, the prose just over or under it."""
    if len(column) > 2 or column.is_prose:
        return {column} if column.is_prose else set()
    beside = (columns[cell] for cell in (*column.cells[0].above, *column.cells[-1].below))
    return {other for other in beside if other.is_prose}


def _side_by_side_lists(pairs: Sequence[Pair]) -> bool:
    """Whether the space lies between one price list and another, as on a menu."""

    def between_lists(price: Span, item: Span) -> bool:
        if not (price.before and item.after) or price.before.before:
            return False
        prices = _PRICE.fullmatch(price.text) and _PRICE.fullmatch(item.after.text)
        return bool(prices) and not is_value(item.text) and not is_value(price.before.text)

    return len(pairs) > 1 and sum(between_lists(*pair) for pair in pairs) >= MATCHED * len(pairs)


def _defines_terms(left: Column, right: Column, pairs: Sequence[Pair]) -> bool:
    """Whether each cell on the left heads some lines of prose, as a term or a number does."""
    if not any(text.text[:1].islower() for _, text in pairs):
        return True
    spaced = all(upper.leading_to(lower) > 1 for upper, lower in pairwise(left.cells))
    return spaced and len(pairs) == len(left) > 1 and pairs[0][1] is right.cells[0]


def _beside_prose(left: Column, right: Column, pairs: Sequence[Pair]) -> bool:
    """Whether a column of prose and one of something else are a table."""
    if all(cell.text == GAP for cell, _ in pairs) or all(cell.text == GAP for _, cell in pairs):
        return False
    if right.holds_values if left.is_prose else _defines_terms(left, right, pairs):
        return True
    prose = left if left.is_prose else right
    return len(pairs) >= MATCHED * len(prose) and not prose.has_broken_sentences


def _aligned(cell: Span, other: Span) -> bool:
    offset = min(abs(cell.left - other.left), abs(cell.right - other.right))
    near = abs(cell.level - other.level) < ROW_SPACE * cell.size
    return offset < cell.size and near and cell.like(other, SIZE_RATIO)


def _in_company(between: Mapping[tuple[Column, Column], list[Pair]]) -> set[Span]:
    """The left cells of those pairs that have others like them above or below."""
    pairs = sorted((pair for own in between.values() for pair in own), key=lambda p: p[0].level)
    if sum(len(own) for (_, right), own in between.items() if right.holds_values) >= PAGE_ROWS:
        return {cell for cell, _ in pairs}
    cells = {cell for cell, _ in pairs if any(s.after for s in cell.above + cell.below)}
    cells |= {cell for cell, other in pairs if any(s.before for s in other.above + other.below)}
    for upper, lower in pairwise(pairs):
        if all(map(_aligned, upper, lower)):
            cells |= {upper[0], lower[0]}
    return cells


def _within_prose(left: Column, right: Column, columns: Columns) -> bool:
    """Whether they are a few lines of one paragraph, whose wide spaces fall one under the other."""
    if max(len(left), len(right)) > RIVER_LINES:
        return False
    over = [cell for cell in left.cells[0].above if cell in right.cells[0].above]
    under = [cell for cell in left.cells[-1].below if cell in right.cells[-1].below]
    near = min(cell.left for cell in right.cells) - max(cell.right for cell in left.cells)
    in_paragraph = bool(over and under) or any(columns[cell].is_prose for cell in over + under)
    return in_paragraph and near < NEAR * left.cells[0].size and not right.holds_values


def _lone_row(cell: Span, other: Span) -> bool:
    """Whether two cells with no table round them are a label and its value, or two signs."""
    space, value = cell.space_to(other), other.text
    if not cell.like(other, SIZE_RATIO):
        return space < NEAR / 2 or bool(_PRICE.fullmatch(value))
    if space < NEAR or cell.text.endswith(":") or value.startswith(":"):
        return True
    if value[:1].islower() and cell.text[:1].isupper():  # a sign would start with a capital
        return True
    on_page = bool(cell.above or cell.below) and bool(other.above or other.below)
    if is_value(value) and value != GAP:
        return on_page or space < VALUE_REACH or bool(_AMOUNT.search(value))
    return is_value(cell.text) and (on_page or space < VALUE_REACH)


def _is_table(pairs: Sequence[Pair], columns: Columns, in_company: set[Span]) -> bool:
    """Whether the level cells of two columns belong together."""
    left, right = (columns[cell] for cell in pairs[0])
    if (prose := _prose_at(left, columns)) and (other := _prose_at(right, columns)):
        return bool(prose & other)
    if left.is_prose or right.is_prose:
        return _beside_prose(left, right, pairs)
    if _side_by_side_lists(pairs):
        return False
    if left.is_address and not any(_PRICE.search(other.text) for _, other in pairs):
        return False
    if not (left.holds_values or right.holds_values):
        if min(left.words_a_line, right.words_a_line) >= LONG_LINE:
            return False
        if left.is_sign and len(right) > 1 and not all(other.after for _, other in pairs):
            return False
    if len(left) >= LIST_LINES and not left.is_sign and right.holds_values:
        return True
    return len(pairs) > 1 or pairs[0][0] in in_company or _lone_row(*pairs[0])


def rows_of(cells: Sequence[Span]) -> tuple[list[Span], set[Span]]:
    """Cells joined into rows and lines, and those of them that have a label and a value."""
    pairs = [(cell, cell.after) for cell in cells if cell.after]
    if not pairs:
        return list(cells), set()
    columns = columns_of(cells)
    between: defaultdict[tuple[Column, Column], list[Pair]] = defaultdict(list)
    for cell, other in sorted(pairs, key=lambda pair: pair[0].level):
        between[columns[cell], columns[other]].append((cell, other))
    ends: set[Span] = set()
    labels = {cell for cell, _ in pairs if cell.led}
    in_company = _in_company(between)
    for (left, right), own in between.items():
        if _within_prose(left, right, columns):
            continue
        if not _is_table(own, columns, in_company):
            ends.update(cell for cell, _ in own if not cell.led)
        elif not right.is_prose or len(own) >= MATCHED * len(right):
            labels.update(cell for cell, _ in own)
    rows = joined(unwrapped(cells, labels, ends), ends)
    keep_nearest(rows)
    return rows, labels.intersection(rows)
