"""An answer to a question, and a reading as one text in which to look for it."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from itertools import accumulate
from typing import Any

from edgeread.language.sentences import running_text
from edgeread.results import Block, Box, Gap, Line, Part, Reading, Word, mean_confidence

Range = tuple[int, int]  # of characters

# What a label's letter may have been read as. Numbers get no such latitude.
_LOOK_ALIKES = {"o": "[o0]", "i": "[il1!]", "l": "[li1\\]]", "b": "[b8]", "s": "[s5]", "g": "[g6]"}
MOST_ANSWERS = 5  # of totals or dates
LOOSE_LENGTH = 5  # letters: a shorter label must be read exactly


@dataclass(frozen=True)
class Answer:
    text: str  # as printed
    label: str  # as printed, such as "Best before", or empty
    line: Line  # that holds `text`
    box: Box  # of the words that hold `text`
    doubtful: bool  # it may be misread or cut short, or other print disagrees with it
    passage: Block  # what a listener needs: the label and the value, or the whole sentence

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "label": self.label,
            "line": self.line.text,
            "box": [list(corner) for corner in self.box],
            "doubtful": self.doubtful,
            "sentence": running_text(self.passage),
        }


@cache
def _folded_character(character: str) -> str:
    base = unicodedata.normalize("NFD", character.lower())[0]
    accented = base < "\u0530"  # Latin, Greek or Cyrillic, where the rest is an accent
    return base if accented else {"’": "'", "−": "-", "–": "-"}.get(character, character)


def folded(text: str) -> str:
    """In lower case and without accents, character for character."""
    return "".join(map(_folded_character, text))


def _loosely(phrase: str) -> str:
    """A pattern that allows a long label a look-alike letter or a stray space anywhere."""
    alike, space = (_LOOK_ALIKES, " ?") if len(phrase) >= LOOSE_LENGTH else ({}, "")
    words = (space.join(alike.get(c, c) for c in word) for word in phrase.split())
    return r"[\s.'-]{0,2}".join(words)


def labels(phrases: str) -> re.Pattern[str]:
    """Matches any of some comma-separated phrases in folded text, the longest first."""
    choices = sorted((phrase.strip() for phrase in phrases.split(",")), key=len, reverse=True)
    return re.compile(rf"(?<![a-z])(?:{'|'.join(map(_loosely, choices))})(?![a-z])")


class Print:
    """A reading as one text, with a line break after each line, and the way back to its words."""

    def __init__(self, reading: Reading) -> None:
        self.lines = reading.lines
        rows = [line.parts for line in self.lines]
        self._parts = [part for row in rows for part in row]
        self._numbers = [number for number, row in enumerate(rows) for _ in row]
        self._starts = [0, *accumulate(len(part.text) + 1 for part in self._parts)]
        self.text = "".join(" ".join(part.text for part in row) + "\n" for row in rows if row)
        self.folded = folded(self.text)

    def _index(self, place: int) -> int:
        return bisect_right(self._starts, place) - 1

    def line_number(self, place: int) -> int:
        return self._numbers[self._index(place)]

    def line_range(self, place: int) -> Range:
        return self.text.rfind("\n", 0, place) + 1, self.text.index("\n", place)

    def parts(self, within: Range) -> list[Part]:
        return self._parts[self._index(within[0]) : self._index(within[1] - 1) + 1]

    def _gap_at(self, index: int, line: int) -> list[Gap]:
        beside = 0 <= index < len(self._parts) and self._numbers[index] == line
        return [gap] if beside and isinstance(gap := self._parts[index], Gap) else []

    def answer(self, value: Range, label: Range | None, disputed: bool = False) -> Answer:
        """A gap beside the value may hide one of its digits, so it makes the answer doubtful."""
        text, number = self.text[slice(*value)], self.line_number(value[0])
        words = [part for part in self.parts(value) if isinstance(part, Word)]
        before = self._gap_at(self._index(value[0]) - 1, number)
        after = self._gap_at(self._index(value[1] - 1) + 1, number)
        doubtful = disputed or bool(before or after) or any(word.doubtful for word in words)
        box, confidence = Line.of(words).box, mean_confidence(words)
        name = " ".join(self.text[slice(*label)].split()).strip(" :=*…") if label else ""
        said: list[Part] = [
            *(Word(word, confidence, box) for word in f"{name}:".split() if name),
            *before,
            *(Word(word, confidence, box, doubtful) for word in text.split()),
            *after,
        ]
        return Answer(text, name, self.lines[number], box, doubtful, Block((Line.of(said),)))


def distinct(answers: Iterable[Answer]) -> tuple[Answer, ...]:
    """The first of each value."""
    first: dict[str, Answer] = {}
    for answer in answers:
        first.setdefault(re.sub(r"\W", "", answer.text), answer)
    return tuple(first.values())
