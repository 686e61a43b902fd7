"""What a reader returns: a reading of blocks, lines, words and gaps."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

Point = tuple[float, float]
Box = tuple[Point, ...]  # four corners, clockwise from the text's top left, in image pixels
Edge = Literal["left", "top", "right", "bottom"]
GAP = "…"  # stands in `text` for print that wasn't read
CELL_SPACE = 1.5  # in text heights: a typewriter's word space is about one


def _corners(box: Box) -> list[list[float]]:
    return [list(corner) for corner in box]


def enclosing(boxes: Iterable[Box], angle: float) -> Box:
    """The smallest rectangle at an angle, in degrees clockwise, that holds the boxes."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    points = [point for box in boxes for point in box]
    us = sorted([x * cos + y * sin for x, y in points])
    vs = sorted([y * cos - x * sin for x, y in points])
    corners = (us[0], vs[0]), (us[-1], vs[0]), (us[-1], vs[-1]), (us[0], vs[-1])
    return tuple(
        (round(10 * (u * cos - v * sin)) / 10, round(10 * (u * sin + v * cos)) / 10)
        for u, v in corners
    )


def direction(parts: Iterable["Part"]) -> float:
    """The angle at which the words run, in degrees clockwise; long words count for more."""
    across = down = 0.0
    for part in parts:
        (x0, y0), (x1, y1), (x2, y2), (x3, y3) = part.box
        across += x1 - x0 + x2 - x3
        down += y1 - y0 + y2 - y3
    angle = round(10 * math.degrees(math.atan2(down, across))) / 10
    return 180.0 if angle == -180 else angle


def mean_confidence(words: Sequence["Word"]) -> float:
    """Long words count for more. It is 0 where nothing was read."""
    total = sum(word.confidence * len(word.text) for word in words)
    return round(total / max(sum(len(word.text) for word in words), 1), 3)


@dataclass(frozen=True)
class Word:
    text: str
    confidence: float
    box: Box
    doubtful: bool = False  # it may be misread, and is announced as such

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "box": _corners(self.box)}


@dataclass(frozen=True)
class Gap:
    """Print that was there and wasn't read: too doubtful, covered, glared or cut off."""

    box: Box
    edge: Edge | None = None  # of the frame, where that is what cuts the print off

    @property
    def text(self) -> str:
        return GAP

    def to_dict(self) -> dict[str, Any]:
        return {"box": _corners(self.box), "edge": self.edge}


Part = Word | Gap


def apart(first: Part, second: Part) -> bool:
    """Whether the space from one part of a line to the next is too wide for a word space."""
    start, end, following = (complex(*point) for point in (*first.box[:2], second.box[0]))
    ahead = ((following - end) * (end - start).conjugate()).real > 0  # and not on the next line
    height = max(math.dist(first.box[0], first.box[3]), math.dist(second.box[0], second.box[3]))
    return ahead and abs(following - end) > CELL_SPACE * height


@dataclass(frozen=True)
class Line:
    """A line of print, or a table's row. Build one that has gaps with `Line.of`."""

    words: tuple[Word, ...]  # only those that were read, so there may be none
    box: Box
    angle: float  # degrees clockwise from upright, above -180 and up to 180
    gaps: tuple[Gap, ...] = ()
    gap_places: tuple[int, ...] = ()  # each gap's index in `parts`
    script: str | None = None  # of most of its letters, such as "cyrillic"
    language: str | None = None  # an ISO 639-1 code, where its words show it

    @classmethod
    def of(cls, parts: Sequence[Part]) -> "Line":
        """The line of these words and gaps, at least one, in this order."""
        angle = direction(parts)
        box = enclosing([part.box for part in parts], angle)
        words = tuple([part for part in parts if isinstance(part, Word)])
        if len(words) == len(parts):
            return cls(words, box, angle)
        gaps = {place: part for place, part in enumerate(parts) if isinstance(part, Gap)}
        return cls(words, box, angle, tuple(gaps.values()), tuple(gaps))

    @property
    def parts(self) -> tuple[Part, ...]:
        """The words and gaps, in order."""
        parts: list[Part] = list(self.words)
        for place, gap in zip(self.gap_places, self.gaps, strict=True):
            parts.insert(place, gap)
        return tuple(parts)

    @property
    def text(self) -> str:
        """Neighbouring gaps show as one."""
        places = set(self.gap_places)
        repeated = places & {place + 1 for place in places}
        return " ".join(part.text for n, part in enumerate(self.parts) if n not in repeated)

    @property
    def confidence(self) -> float:
        return mean_confidence(self.words)

    def written_in(self, script: str | None, language: str | None) -> "Line":
        return Line(self.words, self.box, self.angle, self.gaps, self.gap_places, script, language)

    def moved(self, right: float, down: float) -> "Line":
        def shifted(box: Box) -> Box:
            return tuple((x + right, y + down) for x, y in box)

        words = tuple(replace(word, box=shifted(word.box)) for word in self.words)
        gaps = tuple(replace(gap, box=shifted(gap.box)) for gap in self.gaps)
        return replace(self, words=words, gaps=gaps, box=shifted(self.box))

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": self.confidence,
            "box": _corners(self.box),
            "angle": self.angle,
            "script": self.script,
            "language": self.language,
            "words": [word.to_dict() for word in self.words],
            "gaps": [gap.to_dict() for gap in self.gaps],
        }


@dataclass(frozen=True)
class Block:
    """A paragraph, a sign or a table."""

    lines: tuple[Line, ...]
    table: bool = False  # each line is then a row, which doesn't run on into the next

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def gaps(self) -> tuple[Gap, ...]:
        return tuple(gap for line in self.lines for gap in line.gaps)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def confidence(self) -> float:
        return mean_confidence(self.words)

    @property
    def box(self) -> Box:
        return enclosing((line.box for line in self.lines), self.lines[0].angle)

    def moved(self, right: float, down: float) -> "Block":
        return replace(self, lines=tuple(line.moved(right, down) for line in self.lines))


@dataclass(frozen=True)
class Reading:
    """The text of one image or page, in reading order."""

    width: int
    height: int
    blocks: tuple[Block, ...] = ()
    angle: float = 0.0  # of most of the text
    unknown_script: bool = False  # writing was seen that the recognizer can't read
    source: str | None = None
    page: int | None = None  # from 1, in a file of several pages
    missing_scripts: tuple[str, ...] = ()  # those of the unread writing that a pack would read

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(line for block in self.blocks for line in block.lines)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for block in self.blocks for word in block.words)

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    def to_dict(self) -> dict[str, Any]:
        return {
            "source": self.source,
            **({} if self.page is None else {"page": self.page}),
            "width": self.width,
            "height": self.height,
            "text": self.text,
            "angle": self.angle,
            "unknown_script": self.unknown_script,
            "missing_scripts": list(self.missing_scripts),
            "lines": [
                {**line.to_dict(), "block": number, "table": block.table}
                for number, block in enumerate(self.blocks)
                for line in block.lines
            ],
        }
