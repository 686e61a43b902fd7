"""Reading order: cut across the page between sections, and down it between columns."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

SECTION_SPACE = 3.5  # in text heights: columns that aren't prose run on across less than this
# Of the narrower one's width. Perspective slants a gutter, so that columns seem to overlap.
SLANT = 0.2
SMALL_PRINT = 0.8


class Extent(NamedTuple):
    """Where a block lies in the level frame."""

    left: float
    top: float
    right: float
    bottom: float
    size: float
    lines: int
    prose: bool
    block: int


Range = tuple[float, float]


def _columns(ranges: Sequence[Range]) -> list[Range]:
    """The ranges from left to right, with those that overlap made one."""
    columns: list[Range] = []
    for left, right in sorted(ranges):
        start, end = columns[-1] if columns else (left, left)
        if columns and end - left > SLANT * min(right - left, end - start):
            columns[-1] = start, max(end, right)
        else:
            columns.append((left, right))
    return columns


def _ranges(extents: Sequence[Extent]) -> list[Range]:
    return [(extent.left, extent.right) for extent in extents]


def _split_down(extents: Sequence[Extent]) -> list[list[Extent]]:
    columns = _columns(_ranges(extents))
    groups: list[list[Extent]] = [[]]
    for extent in sorted(extents):
        if len(groups) < len(columns) and extent.left >= columns[len(groups)][0]:
            groups.append([])
        groups[-1].append(extent)
    # A caption between two columns of prose would break the sentence that runs on.
    prose = [n for n, group in enumerate(groups) if any(extent.prose for extent in group)]
    captions = set(range(prose[0], prose[-1])) - set(prose) if prose else set()
    return [groups[n] for n in sorted(range(len(groups)), key=lambda n: n in captions) if groups[n]]


def _slabs(extents: Sequence[Extent]) -> list[list[Extent]]:
    """The groups that blank strips across the whole width separate, from the top down."""
    slabs: list[list[Extent]] = []
    reached = 0.0
    for extent in sorted(extents, key=lambda e: e.top):
        if not slabs or extent.top >= reached:
            slabs.append([])
            reached = extent.bottom
        slabs[-1].append(extent)
        reached = max(reached, extent.bottom)
    return slabs


def _space(upper: Sequence[Extent], lower: Sequence[Extent]) -> float:
    """Between two slabs, in text heights."""
    return min((lower[0].top - extent.bottom) / extent.size for extent in upper)


def _is_smaller(slab: Sequence[Extent], before: Sequence[Extent]) -> bool:
    """Whether its print is smaller than the prose before it."""
    body = min((extent.size for extent in before if extent.prose), default=0)
    return max(extent.size for extent in slab) < SMALL_PRINT * body


def _is_footer(columns: Sequence[Range], before: Sequence[Extent], slab: Sequence[Extent]) -> bool:
    """Whether single lines under prose are outside its columns, or in smaller print."""
    outside = len(_columns([*columns, *_ranges(slab)])) > len(columns)
    return (outside and any(extent.prose for extent in before)) or _is_smaller(slab, before)


def _continues(columns: Sequence[Range], prose: bool, slabs: Sequence[list[Extent]]) -> bool:
    """Whether the second of two or three slabs goes on in the columns that the first ends."""
    before, slab, *after = slabs
    own = _columns(_ranges(slab))
    if len(_columns([*columns, *own])) < 2:
        return False
    more_prose, space = any(extent.prose for extent in slab), _space(before, slab)
    if len(columns) < 2:  # one column may start higher than the rest, beside a picture
        return prose and more_prose and len(_columns([*columns, *own])) == len(own)
    if all(extent.lines == 1 for extent in slab) and _is_footer(columns, before, slab):
        return False
    if len(slab) == 1 and slab[0].lines == 1 and after and _space(slab, after[0]) < space:
        return _continues(columns, prose, [before, slab + after[0]])  # a heading for what follows
    return space < SECTION_SPACE or (prose and more_prose and len(own) > 1)


def _is_caption(columns: Sequence[Range], slabs: Sequence[list[Extent]]) -> bool:
    """Whether the second of three slabs is small print, with columns of prose running past it."""
    before, slab, *after = slabs
    if len(columns) < 2 or not after or not _is_smaller(slab, before):
        return False
    return _continues(columns, True, [before, *after])


def _split_across(extents: Sequence[Extent]) -> list[list[Extent]]:
    """Slabs, with those that continue the columns of the one above put back together."""
    first, *slabs = _slabs(extents)
    sections, captions = [list(first)], list[list[Extent]]()
    columns, before = _columns(_ranges(first)), first
    prose = any(extent.prose for extent in first)
    for number, slab in enumerate(slabs):
        around = [before, *slabs[number : number + 2]]
        if _is_caption(columns, around):
            captions.append(slab)
            continue
        if not _continues(columns, prose, around):
            sections += [*captions, []]
            captions, columns, prose = [], [], False
        sections[-1] += slab
        columns, before = _columns([*columns, *_ranges(slab)]), slab
        prose = prose or any(extent.prose for extent in slab)
    return sections + captions


def reading_order(extents: Sequence[Extent]) -> Iterator[list[Extent]]:
    """The blocks, singly or, where no cut separates some, together from the top down."""
    waiting = [list(extents)]
    while waiting:
        group = waiting.pop()
        parts = _split_across(group) if len(group) > 1 else [group]
        if len(parts) == 1 and len(group) > 1:
            parts = _split_down(group)
        if len(parts) == 1:
            yield sorted(group, key=lambda extent: extent.top)
        else:
            waiting += reversed(parts)
