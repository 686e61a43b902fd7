"""Pieces to cells: telling the space between two words from the space between two columns.

A gutter can be as narrow as the spaces of justified print. What shows it is that the lines after
it start one under the other.
"""

from collections.abc import Mapping, Sequence
from statistics import median

import numpy as np

from edgeread import _native
from edgeread.layout.neighbours import LINE_REACH, SAME_LINE, link_down, pairs_within, stacked
from edgeread.layout.spans import NARROWEST_GUTTER, Span, joined
from edgeread.results import CELL_SPACE

ALIGNED = 0.45  # in text heights, between the starts of two lines
NEXT_LINE = 2.3  # from middle to middle; further down, a line may lie between
COVER_LEADING = 1.2  # a line that is further off says nothing about a space in this one
# How much wider than the word spaces beside it a gutter must be, by its number of lines. Spaces
# fall one under the other by chance too, but seldom for long.
WIDER = {3: 1.8, 4: 1.4, 5: 1.25, 6: 1.15}


def _margins(space_before: Mapping[Span, float]) -> list[list[Span]]:
    """Chains of pieces that start one under the other, each after a space."""
    starts = [piece for piece, space in space_before.items() if space > NARROWEST_GUTTER]
    rows = [(p.left, p.start_level, p.size, space_before[p]) for p in starts]
    left, level, size, space = np.array(rows).T
    top, bottom = level + SAME_LINE * size, level + LINE_REACH * size
    a, b = pairs_within((left - ALIGNED * size, top, left + ALIGNED * size, bottom), (left, level))
    drop = (level[b] - level[a]) / size[a]
    plausible = (drop < NEXT_LINE) | (np.minimum(space[a], space[b]) > 1)  # as round an indent
    order = drop[plausible].argsort()
    a, b = a[plausible][order], b[plausible][order]
    taken = _native.best_links(a, b, len(starts))
    pairs = zip(a[taken].tolist(), b[taken].tolist(), strict=True)
    return stacked(starts, {starts[upper]: starts[lower] for upper, lower in pairs})


def _word_space(piece: Span, outer: Span | None) -> float:
    """In text heights: its own or, if it is one word, the space to its `outer` neighbour."""
    if len(piece.parts) > 1:
        return piece.word_space / piece.size
    space = max(piece.space_to(outer), outer.space_to(piece)) if outer else 0
    return space if space < CELL_SPACE else 0


def _is_gutter(margin: Sequence[Span]) -> bool:
    if len(margin) < min(WIDER) or not (pairs := [(p.before, p) for p in margin if p.before]):
        return False
    beside = [max(_word_space(a, a.before), _word_space(b, b.after)) for a, b in pairs]
    width = median([a.space_to(b) for a, b in pairs])
    return width > WIDER[min(len(margin), max(WIDER))] * median(beside)


def _is_covered(span: Span, after: Span) -> bool:
    """Whether the line above or below runs across the space between two spans."""
    over = (s for s in span.above if s in after.above and s.leading_to(span) < COVER_LEADING)
    under = (s for s in span.below if s in after.below and span.leading_to(s) < COVER_LEADING)
    return any(over) or any(under)


def _opens_on_gutter(span: Span, after: Span, on_margin: set[Span]) -> bool:
    """Whether a gutter passes between two spans, though the second may be indented."""
    near = (after, *after.above, *after.below)
    return any(s in on_margin and span.right < s.left <= after.left + after.size for s in near)


def cells_of(pieces: Sequence[Span]) -> list[Span]:
    """Linked pieces, joined across every space that can't be a gutter or part of a table."""
    spaces = {piece: piece.space_to(piece.after) for piece in pieces if piece.after}
    on_margin: set[Span] = set()
    if sum(space > NARROWEST_GUTTER for space in spaces.values()) > 1:
        before = {piece: spaces[piece.before] if piece.before else np.inf for piece in pieces}
        on_margin.update(*filter(_is_gutter, _margins(before)))
    ends = {p for p, space in spaces.items() if space > CELL_SPACE or p.led or p.after in on_margin}
    runs = joined(pieces, ends)
    link_down(runs)
    ends = {
        run
        for run in runs
        if run.after
        and (
            run.led
            or not _is_covered(run, run.after)
            or _opens_on_gutter(run, run.after, on_margin)
        )
    }
    return joined(runs, ends)
