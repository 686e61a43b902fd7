"""Words to lines, blocks and reading order, worked out in a frame where the text is level."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.results import Block, Line, Part, direction

COLUMN_GAP = 1.8  # in text heights: a wider gap inside a line may be a gutter
ROW_GAP = 3.0  # lone pieces of a row that are nearer than this are one line
LINE_GAP = 1.15  # lines that are nearer than this, one under the other, share a block
SIZE_RATIO = 1.75  # unless their print differs by more than this
PARAGRAPH_GAP = 3.5  # columns run on across a gap that is smaller than this
PRICE = re.compile(r"[$£€¥] ?\d[\d.,]*|\d+[.,]\d\d ?[$£€¥]?|\d+ ?[€p]")


@dataclass
class Piece:
    """Words in a row, and their extent in the level frame."""

    words: list[Part]
    left: float
    top: float
    right: float
    bottom: float
    size: float  # of the print

    @property
    def middle(self) -> float:
        return (self.top + self.bottom) / 2

    def absorb(self, other: "Piece") -> None:
        self.words += other.words
        self.left, self.right = min(self.left, other.left), max(self.right, other.right)
        self.top, self.bottom = min(self.top, other.top), max(self.bottom, other.bottom)
        self.size = max(self.size, other.size)

    def level_with(self, other: "Piece") -> bool:
        shared = min(self.bottom, other.bottom) - max(self.top, other.top)
        return shared > 0.6 * min(self.bottom - self.top, other.bottom - other.top)

    def like(self, other: "Piece") -> bool:
        return 1 / SIZE_RATIO < self.size / other.size < SIZE_RATIO


def _pieces(words: Sequence[Part], angle: float) -> Iterator[Piece]:
    """A line that was read as one, broken at its wide gaps."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    current = None
    for word in words:
        us, vs = [x * cos + y * sin for x, y in word.box], [y * cos - x * sin for x, y in word.box]
        size = max(math.dist(word.box[0], word.box[3]), 1)
        middle = sum(vs) / 4
        piece = Piece([word], min(us), middle - size / 2, max(us), middle + size / 2, size)
        if current and piece.left - current.right < COLUMN_GAP * max(current.size, size):
            current.absorb(piece)
            continue
        if current:
            yield current
        current = piece
    if current:
        yield current


def _nearby(pieces: list[Piece]) -> Iterator[tuple[int, int]]:
    """Pairs in which the second's middle is level with the first or a little below it."""
    boxes = [(0, p.top - p.size, 0, p.bottom + 3 * p.size) for p in pieces]
    middles = [(0, p.middle) for p in pieces]
    pairs = _native.points_in_boxes(np.array(boxes, np.float32), np.array(middles, np.float32))
    return ((a, b) for a, b in zip(*(side.tolist() for side in pairs), strict=True) if a != b)


def _stacked(upper: Piece, lower: Piece, most: float = LINE_GAP) -> bool:
    overlap = min(upper.right, lower.right) - max(upper.left, lower.left)
    gap = lower.top - upper.bottom
    near = lower.top > upper.top and gap < most * max(upper.size, lower.size)
    return near and overlap > 0 and upper.like(lower) and not upper.level_with(lower)


def _is_price(piece: Piece) -> bool:
    return len(piece.words) < 3 and bool(PRICE.fullmatch(" ".join(w.text for w in piece.words)))


def _join_prices(pieces: list[Piece]) -> list[Piece]:
    """Put each price of a list on the line of the nearest words to its left, however far."""
    prices = {index for index, piece in enumerate(pieces) if _is_price(piece)}
    offers: defaultdict[int, list[tuple[float, int]]] = defaultdict(list)
    for a, b in _nearby(pieces) if prices else ():
        dish, price = pieces[a], pieces[b]
        off = abs(dish.middle - price.middle) / max(dish.size, price.size)  # perspective adds some
        if b in prices and dish.right <= price.left and off < 1 and dish.like(price):
            offers[b].append((off + 0.02 * (price.left - dish.right) / price.size, a))
    dishes = {b: min(choices)[1] for b, choices in offers.items()}
    for b in sorted(dishes, key=lambda index: -pieces[index].left):
        dish, price = pieces[dishes[b]], pieces[b]
        dish.absorb(replace(price, top=dish.top, bottom=dish.bottom))
    return [piece for index, piece in enumerate(pieces) if index not in dishes]


def _blocks(pieces: list[Piece]) -> list[list[Piece]]:
    pairs = list(_nearby(pieces))
    stacks = [(a, b) for a, b in pairs if _stacked(pieces[a], pieces[b])]
    # A piece with lines over or under it belongs to a column, unless it has only one of each kind.
    below: defaultdict[int, list[int]] = defaultdict(list)
    for a, b in stacks:
        below[a].append(b)
    tops = below.keys() - {b for _, b in stacks}
    columns = {a: list(under) for a, under in below.items()}
    for a, b in pairs:  # skew may leave one of a heading's columns a little further from it
        if a in columns and b in tops and _stacked(pieces[a], pieces[b], 2 * LINE_GAP):
            columns[a].append(b)
    headings = {a for a, under in columns.items() if _heads_columns(pieces, under, below)}
    links = [(a, b) for a, b in stacks if a not in headings]
    stacked = {index for link in links for index in link}
    for a, b in pairs:
        first, second = pieces[a], pieces[b]
        reach = 0.9 if a in stacked and b in stacked else ROW_GAP
        near = first.left < second.left < first.right + reach * max(first.size, second.size)
        if near and first.level_with(second) and first.like(second):
            links.append((a, b))
    ends = np.array(links, np.int64).reshape(-1, 2).T.copy()
    blocks = defaultdict(list)
    for label, piece in zip(_native.groups(ends[0], ends[1], len(pieces)), pieces, strict=True):
        blocks[label].append(piece)
    return list(blocks.values())


def _heads_columns(pieces: list[Piece], under: list[int], below: dict[int, list[int]]) -> bool:
    """Whether the pieces under a line start separate stacks, which that line must not join."""
    stacks = [set(below[index]) for index in under if below.get(index)]
    row = sorted((pieces[index] for index in under), key=lambda piece: piece.left)
    return (
        len(stacks) > 1
        and sum(map(len, stacks)) == len(set().union(*stacks))
        and all(one.right < other.left for one, other in pairwise(row))
    )


def _lines(block: list[Piece]) -> Iterator[Line]:
    rows: list[list[Piece]] = []
    for piece in sorted(block, key=lambda p: p.middle):
        if rows and all(
            other.level_with(piece)
            and min(other.right, piece.right) - max(other.left, piece.left) < piece.size
            for other in rows[-1]
        ):
            rows[-1].append(piece)
        else:
            rows.append([piece])
    for row in rows:
        yield Line.of([word for piece in sorted(row, key=lambda p: p.left) for word in piece.words])


class Extent(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    size: float
    block: int


def _split(extents: list[Extent], axis: int) -> list[list[Extent]]:
    """The groups that clear gaps along an axis separate."""
    groups: list[list[Extent]] = []
    reached = -math.inf
    for extent in sorted(extents, key=lambda e: e[axis]):
        if extent[axis] >= reached:
            groups.append([])
        groups[-1].append(extent)
        reached = max(reached, extent[axis + 2])
    return groups


def _sections(extents: list[Extent]) -> list[list[Extent]]:
    """Horizontal slabs, with those that continue the columns of the one above put back together."""
    sections: list[list[Extent]] = []
    columns = 0
    for slab in _split(extents, 1):
        near = columns > 1 and any(
            slab[0].top - e.bottom < PARAGRAPH_GAP * e.size for e in sections[-1]
        )
        if near and len(_split(sections[-1] + slab, 0)) == columns:
            sections[-1] += slab
        else:
            sections.append(slab)
            columns = len(_split(slab, 0))
    return sections


def _reading_order(extents: list[Extent]) -> Iterator[int]:
    """Cut down the page where possible and otherwise across it, until single blocks are left."""
    waiting = [extents]
    while waiting:
        group = waiting.pop()
        parts = _sections(group)
        if len(parts) == 1:
            parts = _split(group, 0)
        if len(parts) == 1:
            yield from (extent.block for extent in sorted(group, key=lambda e: e.top))
        else:
            waiting += reversed(parts)


def arrange(lines: Sequence[Sequence[Part]]) -> tuple[Block, ...]:
    """Blocks in reading order, from the words of each line as it was read."""
    if not any(lines):
        return ()
    angle = direction([word for line in lines for word in line])
    pieces = [piece for line in lines for piece in _pieces(line, angle)]
    blocks = _blocks(_join_prices(pieces))
    extents = [
        Extent(
            min(p.left + p.size / 5 for p in block),
            min(p.top + p.size / 5 for p in block),
            max(p.right - p.size / 5 for p in block),
            max(p.bottom - p.size / 5 for p in block),
            max(p.size for p in block),
            index,
        )
        for index, block in enumerate(blocks)
    ]
    ordered = (Block(tuple(_lines(blocks[index]))) for index in _reading_order(extents))
    return tuple(block for block in ordered if block.words)
