"""Words and gaps as results, with the gaps that only their place in the frame reveals."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edgeread.recognition.interface import is_number
from edgeread.recognition.selection import PROSE_WORDS, Words, is_doubtful
from edgeread.results import GAP, Edge, Gap, Part, Point, Word

Size = tuple[int, int]
# The room, in heights past its box, that shows a line to end inside the frame.
NUMBER_ROOM = 0.45  # the blank half of a 1 and the bearing of the next digit
SPACE_ROOM = 0.18  # with less than a space, another word may follow
NAME_ROOM = -0.03  # a name often fills the picture, and a cut through it leaves a trace
CROPPED = 2.0  # heights across a picture that was cropped to one line, whose ends are meant
OVERSHOOT = 0.03  # heights by which a network's boxes pass the ink
LEEWAY = 0.04  # heights by which they pass it further at a word's start and foot
SLIVER = 0.2  # heights of length


def _beyond(point: Point, size: Size, least: float = 0) -> Edge | None:
    """The edge of the frame that a point lies past, by at least so much."""
    x, y = point
    overshoots: dict[Edge, float] = {
        "left": -x,
        "top": -y,
        "right": x - size[0],
        "bottom": y - size[1],
    }
    edge = max(overshoots, key=overshoots.__getitem__)
    return edge if overshoots[edge] >= least else None


def _middle(a: Point, b: Point) -> Point:
    return (a[0] + b[0]) / 2, (a[1] + b[1]) / 2


def _cut_end(line: list[Part], at_start: bool, height: float, size: Size) -> Gap | None:
    """A gap at one end of a line, if the frame leaves no room there."""
    part = line[0 if at_start else -1]
    name = part.text.isalpha() and not part.text.islower() and len(line) < PROSE_WORDS
    room = NAME_ROOM if name else NUMBER_ROOM if is_number(part.text) else SPACE_ROOM
    start, end = (part.box[0], part.box[3]), (part.box[1], part.box[2])
    head, foot = start if at_start else end
    (x, y), inner = _middle(head, foot), _middle(*(end if at_start else start))
    reach = room * height / max(math.dist(inner, (x, y)), 1e-3)
    edge = _beyond((x + reach * (x - inner[0]), y + reach * (y - inner[1])), size)
    return Gap((head, head, foot, foot), edge) if edge else None


def _cut_side(line: list[Part], height: float, size: Size, marked: Edge | None) -> Gap | None:
    """A gap at the end of a line, if an edge not yet `marked` takes a word's head or foot."""
    for part in line:
        for a, b in (part.box[:2], part.box[2:]):
            if (edge := _beyond(_middle(a, b), size, OVERSHOOT * height)) and edge != marked:
                _, head, foot, _ = line[-1].box
                return Gap((head, head, foot, foot), edge)
    return None


def _with_edges(line: list[Part], size: Size) -> list[Part]:
    """A line with a gap wherever the frame may have cut it off."""
    height = max(math.dist(part.box[0], part.box[3]) for part in line)
    if min(size) < CROPPED * height:
        return [p for p in line if isinstance(p, Word) or math.dist(*p.box[:2]) > height]
    before = _cut_end(line, True, height, size)
    marked = before.edge if before else None
    after = _cut_end(line, False, height, size) or _cut_side(line, height, size, marked)
    if before and isinstance(line[0], Gap):
        before, line = replace(line[0], edge=before.edge), line[1:]
    if after and line and isinstance(line[-1], Gap):
        after, line = replace(line[-1], edge=after.edge), line[:-1]
    return [part for part in (before, *line, after) if part]


def _clipped(part: Part, size: Size) -> Part:
    box = tuple((min(max(x, 0.0), size[0]), min(max(y, 0.0), size[1])) for x, y in part.box)
    return part if box == part.box else replace(part, box=box)


def tightened(words: Words, roomy: Sequence[bool]) -> Words:
    """With boxes that end at the ink, on the lines that are `roomy`.

    A sliver loses only a share of its length, or it would turn round.
    """
    chosen = np.array(roomy, bool)[words.lines]
    height = chosen / words.bands.aspect.clip(SLIVER)
    extents = np.zeros((len(chosen), 4), np.float32)
    extents[:, 0], extents[:, 2] = (OVERSHOOT + LEEWAY) * height, 1 - OVERSHOOT * height
    extents[:, 3] = 1 - LEEWAY * chosen
    return words._replace(bands=words.bands.parts(extents))


def as_parts(words: Words, count: int, scene_size: Size, size: Size) -> list[list[Part]]:
    """The parts of each of `count` lines, in the pixels of an input that the scene shows."""
    corners = words.bands.corners * np.divide(size, scene_size)
    boxes, scores = corners.round(1).tolist(), words.bands.score.tolist()
    lines: list[list[Part]] = [[] for _ in range(count)]
    for line, text, score, points in zip(
        words.lines.tolist(), words.texts, scores, boxes, strict=True
    ):
        box = tuple(map(tuple, points))
        lines[line].append(
            Gap(box) if text == GAP else Word(text, round(score, 3), box, is_doubtful(text, score))
        )
    clearance = np.minimum(corners, size - corners).min((1, 2)) * (scene_size[0] / size[0])
    for line in set(words.lines[clearance < CROPPED * words.bands.height].tolist()):
        lines[line] = [_clipped(part, size) for part in _with_edges(lines[line], size)]
    return lines
