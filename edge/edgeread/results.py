"""What a reader returns: a reading of blocks, lines and words."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

Point = tuple[float, float]
Box = tuple[Point, ...]  # four corners, clockwise from the text's top left, in image pixels


def _corners(box: Box) -> list[list[float]]:
    return [list(corner) for corner in box]


def enclosing(boxes: Iterable[Box], angle: float) -> Box:
    """The smallest rectangle at an angle, in degrees clockwise, that holds the boxes."""
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    us, vs = zip(
        *((x * cos + y * sin, y * cos - x * sin) for b in boxes for x, y in b), strict=True
    )
    left, right, top, bottom = min(us), max(us), min(vs), max(vs)
    corners = (left, top), (right, top), (right, bottom), (left, bottom)
    return tuple((round(u * cos - v * sin, 1), round(u * sin + v * cos, 1)) for u, v in corners)


def mean_confidence(parts: Sequence["Word | Line"]) -> float:
    weights = [len(part.text) for part in parts]
    total = sum(part.confidence * weight for part, weight in zip(parts, weights, strict=True))
    return round(total / sum(weights), 3)


@dataclass(frozen=True)
class Word:
    text: str
    confidence: float
    box: Box
    doubtful: bool = False  # a number that may be misread, and is announced as such

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "box": _corners(self.box)}


@dataclass(frozen=True)
class Line:
    words: tuple[Word, ...]
    box: Box
    angle: float  # degrees clockwise from upright, above -180 and up to 180

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @property
    def confidence(self) -> float:
        return mean_confidence(self.words)

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": self.confidence,
            "box": _corners(self.box),
            "angle": self.angle,
            "words": [word.to_dict() for word in self.words],
        }


@dataclass(frozen=True)
class Block:
    """A paragraph or a sign."""

    lines: tuple[Line, ...]

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def confidence(self) -> float:
        return mean_confidence(self.lines)

    @property
    def box(self) -> Box:
        return enclosing((line.box for line in self.lines), self.lines[0].angle)

    def moved(self, right: float, down: float) -> "Block":
        def shifted(box: Box) -> Box:
            return tuple((x + right, y + down) for x, y in box)

        lines = (
            Line(
                tuple(replace(w, box=shifted(w.box)) for w in line.words),
                shifted(line.box),
                line.angle,
            )
            for line in self.lines
        )
        return Block(tuple(lines))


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
            "lines": [
                {**line.to_dict(), "block": number}
                for number, block in enumerate(self.blocks)
                for line in block.lines
            ],
        }
