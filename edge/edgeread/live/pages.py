"""Dense print: whether it is all in view, and reading it from one picture, its start first."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes, Mask
from edgeread.core.bands import Bands, dot, downward
from edgeread.language.sentences import units
from edgeread.layout.blocks import arrange
from edgeread.live.frame_reading import FrameReading
from edgeread.live.tracking.motion import Thumbnail
from edgeread.live.tracking.places import Place, Size, facing
from edgeread.live.tracking.sightings import Picture, marked, sighted
from edgeread.pipeline import Pipeline
from edgeread.results import Block, Edge, Part, Word, direction
from edgeread.scene import Scene

EDGES: tuple[Edge, ...] = ("left", "top", "right", "bottom")
# Print is dense from so many lines one under another, of so many heights in length each and in all.
DENSE_LINES, LONG_LINE, DENSE_LENGTH = 7, 4.0, 110.0
STACKED = 3.5  # heights from one line to the next, at most
TOUCHING = 0.35  # heights from the frame's edge, within which print is cut off
# Heights that could hide the next line of a paragraph, or the next word.
HIDDEN_LINE, HIDDEN_WORD = 3.6, 1.0
SAME_PAPER = 0.2  # the share by which a sheet's brightness may vary over such a margin
OPENING_LINES = 5  # enough to hold a first sentence
LEAST_WORDS = 20  # fewer are no page, however many lines were seen
CURVED = 0.3  # the share of lines that run round a curve, from which print is a label to be turned


class Sheet(NamedTuple):
    """Dense print, as it lies in a frame."""

    cut: frozenset[Edge]  # where print touches the frame's edge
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
    paper, border = np.median(near), np.median(span[0 if first else -1])
    return bool(abs(border - paper) <= SAME_PAPER * max(border, paper))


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
    return Sheet(frozenset(e for e in EDGES if rooms[e] < TOUCHING), frozenset(crowded), height)


@dataclass
class _Opening:
    """A `known` for `Pipeline.find` that leaves only the first lines of a page to be read."""

    whole_block: bool = False  # whether they are all of its first block
    angle: float | None = None  # of the lines as they were found

    def __call__(self, lines: Bands) -> Mask:
        known = np.ones(len(lines), bool)
        if self.angle is None and _dense(lines):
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
        self.reading = FrameReading(Bands.empty(), Bands.empty(), [], set(), False)

    def _lines(self, opening: _Opening | None) -> list[list[Part]]:
        scene = self._scene
        findings = self._pipeline.find(scene, opening)
        (width, height), zoom = self._surface.size, self._surface.size[0] / scene.width
        parts = findings.parts((scene.width, scene.height), (width, height))
        lines = findings.lines.scaled(zoom, zoom, zoom)
        self.reading = FrameReading(lines, lines, parts, set(), findings.unknown_script)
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

    def blocks(self) -> tuple[Block, ...]:
        lines = self._lines(None)
        words = sum(isinstance(part, Word) for line in lines for part in line)
        round_a_curve = self._curved() >= CURVED * len(lines)
        self.is_page = words >= LEAST_WORDS and len(lines) >= DENSE_LINES and not round_a_curve
        if self._framed and not self.is_page:
            lines = [marked(line, self._surface) for line in self.reading.whole_lines()]
        return arrange(lines)


def after(opening: Sequence[Block], blocks: Sequence[Block]) -> Iterator[Block]:
    """The sentences and rows of a page that its opening didn't hold."""
    said = [Place.of(line.box) for unit in opening for line in unit.lines]

    def was_said(word: Word) -> bool:
        offsets = ((place, place.offset(Place.of(word.box).centre)) for place in said)
        return any(abs(z.real) < p.length / 2 and abs(z.imag) < p.height / 2 for p, z in offsets)

    return (unit for unit in units(blocks) if not (unit.words and all(map(was_said, unit.words))))
