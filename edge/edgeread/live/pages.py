"""Dense print: whether it is all in view, and reading it from one picture, its start first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes, Mask
from edgeread.core.bands import Bands, dot, downward
from edgeread.language.sentences import units
from edgeread.layout.blocks import arrange
from edgeread.live.announcing.memory import PAGE_WORDS
from edgeread.live.frame_reading import FrameReading
from edgeread.live.tracking.motion import Thumbnail
from edgeread.live.tracking.places import Place, Size, facing
from edgeread.live.tracking.sightings import LINE_ROOM, Picture, hidden_side, marked, sighted
from edgeread.pipeline import Pipeline
from edgeread.results import Block, Edge, Gap, Line, Part, Word, direction
from edgeread.scene import Scene

EDGES: tuple[Edge, ...] = ("left", "top", "right", "bottom")
# Print is dense from so many lines one under another, of so many heights in length each and in all.
DENSE_LINES, LONG_LINE, DENSE_LENGTH = 7, 4.0, 110.0
STACKED = 3.5  # heights from one line to the next, at most
TOUCHING = 0.35  # heights from the frame's edge, within which print is cut off
# Heights that could hide the next line of a paragraph, or the next word.
HIDDEN_LINE, HIDDEN_WORD = 3.6, 1.0
SAME_PAPER = 0.2  # the share by which a sheet's brightness may vary over such a margin
BARE = 0.25  # the share of paper that shows even where the frame's edge runs along a line
OPENING_LINES = 5  # enough to hold a first sentence
CURVED = 0.3  # the share of lines that run round a curve, from which print is a label to be turned


class Sheet(NamedTuple):
    """Dense print, as it lies in a frame."""

    cut: frozenset[Edge]  # where print touches the frame's edge, or leaves no room for a line
    crowded: frozenset[Edge]  # where the paper runs out of the frame too soon to show the end
    height: float  # of the print, in pixels


def _stacked(lines: Bands) -> Bands:
    """The long lines that have another of their size just over or under them, each once."""
    lines = lines[lines.aspect >= LONG_LINE]
    a, b = lines.near(lines.centre, reach=STACKED)
    across = np.abs(dot(lines.centre[b] - lines.centre[a], downward(lines.direction[a])))
    like = np.abs(np.log(lines.height[a] / lines.height[b])) < 0.5
    pairs = like & (across > 0.7 * lines.height[a]) & (across < STACKED * lines.height[a])
    repeated = (across < 0.5 * lines.height[a]) & (lines.length[b] < lines.length[a])
    inside = np.abs(lines[a].locate(lines.centre[b])[0] - 0.5) < 0.5
    return lines[np.setdiff1d(np.union1d(a[pairs], b[pairs]), b[repeated & inside])]


def _dense(lines: Bands) -> Bands | None:
    """The lines of dense print, if there is any."""
    if len(lines) < DENSE_LINES:
        return None
    dense = _stacked(lines)
    return dense if len(dense) >= DENSE_LINES and dense.aspect.sum() >= DENSE_LENGTH else None


def _runs_out(grey: Bytes, bounds: Sequence[int], edge: Edge) -> bool:
    """Whether the paper that some print is on reaches an edge of a picture."""
    left, top, right, bottom = bounds
    print_ = grey[top : bottom + 1, left : right + 1]
    if edge in ("left", "right"):
        print_, span = print_.T, grey[top : bottom + 1].T
    else:
        span = grey[:, left : right + 1]
    first = edge in ("left", "top")
    near = np.array_split(print_, min(4, len(print_)))[0 if first else -1]
    paper, border = np.median(near), span[0 if first else -1]
    like = np.abs(border - paper) <= SAME_PAPER * np.maximum(border, paper)
    return bool(like.mean() > BARE)


def survey(lines: Bands, size: Size, thumbnail: Thumbnail) -> Sheet | None:
    """None unless the lines hold dense print."""
    if not (dense := _dense(lines)):
        return None
    corners, height = dense.corners.reshape(-1, 2), float(np.median(dense.height))
    low, high = corners.min(0), corners.max(0)
    rooms = dict(zip(EDGES, np.concatenate([low, size - high]) / height, strict=True))
    along = complex(*dense.direction[dense.length.argmax()])
    ends = facing(along), facing(-along)
    limits = np.tile(thumbnail.pixels.shape[::-1], 2) - 1
    bounds = (np.concatenate([low, high]) * thumbnail.scale).clip(0, limits).astype(int).tolist()
    crowded = [
        edge
        for edge in EDGES
        if rooms[edge] < (HIDDEN_WORD if edge in ends else HIDDEN_LINE)
        and _runs_out(thumbnail.pixels, bounds, edge)
    ]
    cut = [edge for edge in EDGES if rooms[edge] < TOUCHING]
    cut += [edge for edge in crowded if edge not in ends and rooms[edge] < LINE_ROOM]
    return Sheet(frozenset(cut), frozenset(crowded), height)


@dataclass
class _Opening:
    """A `known` for `Pipeline.find` that leaves only the first lines of a page to be read."""

    whole_block: bool = False  # whether they are all of its first block
    angle: float | None = None  # of the lines as they were found

    def __call__(self, lines: Bands) -> Mask:
        known = np.ones(len(lines), bool)
        if _dense(lines):
            boxes = [tuple(map(tuple, corners)) for corners in lines.corners.tolist()]
            stand_ins = [
                Word(" ".join(["word"] * max(round(aspect / 2.5), 1)), 1, box)
                for box, aspect in zip(boxes, lines.aspect.tolist(), strict=True)
            ]
            first = arrange([[word] for word in stand_ins])[0]
            chosen = {word.box for line in first.lines[:OPENING_LINES] for word in line.words}
            known[:] = [box not in chosen for box in boxes]
            self.whole_block, self.angle = len(first.lines) <= OPENING_LINES, direction(stand_ins)
        return known


class Capture:
    """One picture of all that is in view, with its results in the pixels of the watched frame."""

    def __init__(self, pipeline: Pipeline, pixels: Bytes, surface: Picture, framed: bool) -> None:
        """`framed` says that the picture's edges are the camera's, and so may cut print off."""
        self._pipeline, self._scene = pipeline, Scene(pixels, pipeline.pool)
        self._surface, self._framed = surface, framed
        self.is_page = False  # known once it has been read
        self.reading = FrameReading(Bands.empty(), Bands.empty(), [], set())

    def _lines(self, opening: _Opening | None) -> list[list[Part]]:
        scene = self._scene
        findings = self._pipeline.find(scene, opening)
        (width, height), zoom = self._surface.size, self._surface.size[0] / scene.width
        parts = findings.parts((scene.width, scene.height), (width, height))
        lines = findings.lines.mapped(np.zeros(2), zoom * np.eye(2), zoom)
        scripts = findings.unknown_script, findings.missing_scripts
        self.reading = FrameReading(lines, lines, parts, set(), *scripts)
        return [line for line in parts if line]

    def _curved(self) -> int:
        return sum(sighted(line, self._surface).curved for line in self.reading.whole_lines())

    def opening(self) -> list[Block]:
        """The first sentences or rows, or none where they can't be told without the rest."""
        opening = _Opening()
        lines = self._lines(opening)
        if not lines or opening.angle is None or self._curved():
            return []
        turn = direction(part for line in lines for part in line) - opening.angle
        blocks = arrange(lines)
        if np.cos(np.radians(turn)) < 0 or len(blocks) != 1 or blocks[0].gaps:
            return []
        sentences = units(blocks)
        ended = opening.whole_block and (len(lines) == 1 or blocks[0].text[-1] in ".!?:")
        return sentences if ended or blocks[0].table else sentences[:-1]

    def blocks(self, thumbnail: Thumbnail) -> tuple[Block, ...]:
        """All of it. `thumbnail` is of the watched frame."""
        lines = self._lines(None)
        words = sum(isinstance(part, Word) for line in lines for part in line)
        sheet = survey(self.reading.found, self._surface.size, thumbnail)
        flat = self._curved() < CURVED * len(lines)
        self.is_page = sheet is not None and words >= PAGE_WORDS and flat
        if not self._framed:
            return arrange(lines)
        if sheet and self.is_page:
            return _with_open_ends(arrange(lines), sheet.cut, sheet.crowded)
        blocks = arrange([marked(line, self._surface) for line in self.reading.whole_lines()])
        beside = [
            cut.edge
            for cut in self.reading.unread_cuts(self._surface)
            if cut.edge and any(_adjoins(cut, block) for block in blocks)
        ]
        beside += filter(None, (hidden_side(block, self._surface.size) for block in blocks))
        return _with_open_ends(blocks, frozenset(beside), frozenset())


def _adjoins(gap: Gap, block: Block) -> bool:
    place = Place.of(gap.box)
    return any(place.across(Place.of(line.box)) < STACKED for line in block.lines)


def _with_open_ends(
    blocks: tuple[Block, ...], cut: frozenset[Edge], crowded: frozenset[Edge]
) -> tuple[Block, ...]:
    """With a gap first or last, where the frame hides lines or the sentence shows that it may."""
    if not blocks:
        return blocks
    first, last = blocks[0].lines[0], blocks[-1].lines[-1]
    down = Place.of(first.box).direction * 1j
    head, foot = facing(-down), facing(down)
    result = list(blocks)
    if head in cut or (head in crowded and first.text[0].islower()):
        gap = Gap(Place.of(first.box).beyond(0, 0, 0).box, head)
        result[0] = replace(result[0], lines=(Line.of((gap, *first.parts)), *result[0].lines[1:]))
    if foot in cut or (foot in crowded and last.text[-1] not in ".!?"):
        *lines, last = result[-1].lines
        gap = Gap(Place.of(last.box).beyond(1, 0, 0).box, foot)
        result[-1] = replace(result[-1], lines=(*lines, Line.of((*last.parts, gap))))
    return tuple(result)


def after(opening: Sequence[Block], blocks: Sequence[Block]) -> Iterator[Block]:
    """The sentences and rows of a page that its opening didn't hold."""
    said = [Place.of(line.box) for unit in opening for line in unit.lines]

    def was_said(word: Word) -> bool:
        offsets = ((place, place.offset(Place.of(word.box).centre)) for place in said)
        return any(abs(z.real) < p.length / 2 and abs(z.imag) < p.height / 2 for p, z in offsets)

    return (unit for unit in units(blocks) if not (unit.words and all(map(was_said, unit.words))))
