"""Cells that wrap onto further lines. Read across, their words would be shuffled together."""

from collections.abc import Sequence

from edgeread.layout.columns import is_unfinished
from edgeread.layout.neighbours import only_below
from edgeread.layout.spans import Span

LEADING = 0.9  # in text heights: the lines of one cell are set as closely as prose


def _runs_on(cell: Span, lower: Span) -> bool:
    if len(cell.parts) < 2 or (text := cell.text).endswith("."):
        return False
    return (lower.parts[0].text[:1].islower() and not text[:1].islower()) or is_unfinished(text)


def _line_of(cell: Span, ends: set[Span]) -> list[Span]:
    """The cells of the same line of the table."""
    while cell.before and cell.before not in ends:
        cell = cell.before
    line = [cell]
    while (after := line[-1].after) and line[-1] not in ends:
        line.append(after)
    return line


def _continuation(row: Sequence[Span], feet: dict[Span, Span], ends: set[Span]) -> dict[Span, Span]:
    """The next line's cells, each with the cell that it continues, if all of them continue one."""
    continued = {
        lower: cell
        for cell in row
        if (lower := only_below(feet[cell]))
        and feet[cell].leading_to(lower) < LEADING
        and _runs_on(cell, lower)
    }
    line = _line_of(next(iter(continued)), ends) if continued else []
    if not line or line[0].before or line[-1].after or any(c not in continued for c in line):
        return {}
    return {cell: continued[cell] for cell in line}


def unwrapped(cells: Sequence[Span], labels: set[Span], ends: set[Span]) -> list[Span]:
    """The cells that are left when those of a table have taken in the lines that continue them.

    A row starts with one of `labels`, and is cut off from the next cell after one of `ends`.
    """
    starts = (cell for cell in labels if cell.before is None or cell.before in ends)
    for start in sorted(starts, key=lambda cell: (cell.level, cell.left)):
        row = _line_of(start, ends) if start.parts else []
        feet = {cell: cell for cell in row}
        while continued := _continuation(row, feet, ends):
            for lower, cell in continued.items():
                cell.parts += lower.parts
                lower.parts, feet[cell] = [], lower
        for cell, foot in [(cell, foot) for cell, foot in feet.items() if foot is not cell]:
            cell.below = foot.below
            for lower in foot.below:
                lower.above = [cell if upper is foot else upper for upper in lower.above]
    kept = [cell for cell in cells if cell.parts]
    for cell in kept if len(kept) < len(cells) else ():
        cell.above = [upper for upper in cell.above if upper.parts]
        cell.below = [lower for lower in cell.below if lower.parts]
    return kept
