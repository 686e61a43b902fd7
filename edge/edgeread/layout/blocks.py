"""Lines as they were read, to blocks in reading order. The words of a line keep their order.

Lines are levelled and broken into pieces at their wide spaces. Pieces join into cells, cells into
rows, and rows into blocks.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from edgeread.layout import writing
from edgeread.layout.columns import Column, is_value
from edgeread.layout.gutters import cells_of
from edgeread.layout.leaders import without_guides
from edgeread.layout.levelling import by_direction
from edgeread.layout.neighbours import link_across, only_below, stacked
from edgeread.layout.order import Extent, reading_order
from edgeread.layout.spans import Span, pieces_of
from edgeread.layout.tables import rows_of
from edgeread.results import Block, Line, Part, Word, apart

LEADING = 1.15  # in text heights: lines with less blank between them share a block
SIZE_RATIO = 1.75  # unless their print differs by more than this
INSET = 0.25  # in text heights: neighbouring blocks' boxes may overlap by twice this
STRAY_ROWS = 3  # a wide space in one line of so many is an accident of prose
LIST_ROWS = 3  # so many lines that each end in a number are a table, however tightly it is set

_ITEM_NUMBER = re.compile(r"\(?(?:\d{1,2}|[a-z]|[IVXivx]+)[.)]|[-–*]")


def _is_table_row(row: Span, labelled: set[Span]) -> bool:
    if row in labelled:
        return not (_ITEM_NUMBER.fullmatch(row.parts[0].text) and not is_value(row.parts[-1].text))
    return len(row.parts) > 1 and is_value(row.parts[-1].text) and apart(*row.parts[-2:])


def _shares_block(upper: Span, lower: Span, table_rows: set[Span]) -> bool:
    if not upper.like(lower, SIZE_RATIO):
        return False
    if upper.leading_to(lower) < LEADING or (upper in table_rows and lower in table_rows):
        return True
    runs_on = lower.parts[0].text[:1].islower() and upper.parts[-1].text[-1:] not in ".!?:"
    return runs_on and len(upper.parts) > 3  # double-spaced prose


def _is_list(rows: Sequence[Span]) -> bool:
    """Whether nearly every line is a label and a number."""
    entries = (
        len(row.parts) > 1
        and row.parts[0].text[:1].isupper()
        and any(part.text[-1:].isdigit() for part in row.parts[-2:])
        for row in rows
    )
    return len(rows) >= LIST_ROWS and sum(entries) >= 0.75 * len(rows)


def _divided(rows: list[Span], table_rows: set[Span]) -> Iterator[tuple[list[Span], bool]]:
    """A stack of rows as tables and paragraphs, each with whether it is a table."""
    places = [number for number, row in enumerate(rows) if row in table_rows]
    if not places:
        yield rows, _is_list(rows)
        return
    if STRAY_ROWS * len(places) <= len(rows) and Column(rows).is_prose:
        places = [number for number in places if is_value(rows[number].parts[-1].text)]
    start = 0
    for before, after in pairwise([-1, *places, len(rows)]):
        between = rows[before + 1 : after]
        if len(between) > 1 and Column(between).is_prose:
            if start <= before:
                yield rows[start : before + 1], True
            yield between, False
            start = after
    if start < len(rows):
        yield rows[start:], True


def _extent(rows: list[Span], table: bool, number: int) -> Extent:
    """Prose may narrow round a picture or slant, so its sides are those of its usual line."""
    size = median([row.size for row in rows])
    lefts, rights = [row.left for row in rows], [row.right for row in rows]
    prose = not table and Column(rows).is_prose
    left, right = (
        (median(lefts), median(rights)) if prose and len(rows) > 4 else (min(lefts), max(rights))
    )
    top = rows[0].level - (0.5 - INSET) * rows[0].size
    bottom = rows[-1].level + (0.5 - INSET) * rows[-1].size
    return Extent(left, top, right, bottom, size, len(rows), prose, number)


def _read(rows: Sequence[Span]) -> bool:
    return any(isinstance(part, Word) for row in rows for part in row.parts)


def _blocks(lines: Sequence[tuple[Sequence[Part], list[int]]]) -> Iterator[Block]:
    """Of lines that run the same way, each with the places of its leaders."""
    pieces, slope_error = pieces_of(lines)
    link_across(pieces, slope_error)
    rows, labelled = rows_of(cells_of(pieces))
    table_rows = {row for row in rows if _is_table_row(row, labelled)}
    follows = {
        row: lower
        for row in rows
        if (lower := only_below(row)) and _shares_block(row, lower, table_rows)
    }
    groups = [group for stack in stacked(rows, follows) for group in _divided(stack, table_rows)]
    extents = [_extent(*group, number) for number, group in enumerate(groups) if _read(group[0])]
    for together in reading_order(extents) if extents else ():
        own = [groups[extent.block] for extent in together]
        if len(own) > 1 and any(table for _, table in own) and not any(e.prose for e in together):
            # Cells without a label lie within their table, and are read at their own level.
            own = [(sorted((row for rows, _ in own for row in rows), key=lambda r: r.level), True)]
        for rows, table in own:
            yield Block(tuple([Line.of(row.parts) for row in rows]), table)


def _from_the_left(lines: Sequence[Sequence[Part]]) -> tuple[Block, ...]:
    kept = [line for line in map(without_guides, lines) if line[0]]
    if len(kept) == 1 and not kept[0][1] and not any(apart(*two) for two in pairwise(kept[0][0])):
        line = Line.of(kept[0][0])  # most signs, at a tenth of the cost
        return (Block((line,)),) if line.words else ()
    groups = by_direction([parts for parts, _ in kept])
    return tuple(block for group in groups for block in _blocks([kept[n] for n in group]))


def arrange(lines: Sequence[Sequence[Part]]) -> tuple[Block, ...]:
    """Blocks in reading order, from the words and gaps of each line as it was read.

    Leader dots and bullets are left out, and so are gaps with no word in their block.
    """
    return writing.arranged(lines, _from_the_left)
