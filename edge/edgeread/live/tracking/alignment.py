"""Which words of a new reading are which words of a line that is being followed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from edgeread.live.tracking.places import Place
from edgeread.recognition.interface import is_number

# Letters by which a run of equal words must outweigh another for each height that it lies further
# away. It keeps one "the" from being taken for the next.
LETTERS_A_HEIGHT = 0.3
SLACK = 4.0  # heights by which the runs of one line may slide differently, as round a bottle
PHRASE = 4  # words that tell a line from all others in view
_SIGNS = "+<>=%°$£€¥₹₺&"  # marks that are no punctuation
_PUNCTUATION = re.compile(rf"[^\w{_SIGNS}]")


def key_of(text: str) -> str:
    """What two readings of one word must share: all of a number, but not case or punctuation."""
    if is_number(text):
        return text.lower().rstrip(".,:;!?)\"'").lstrip("(\"'")
    return _PUNCTUATION.sub("", text.lower()) or text


def resemblance(a: str, b: str) -> float:
    """From 0 for texts with nothing in common to 1 for equal ones."""
    return 1.0 if a == b else SequenceMatcher(None, a, b, autojunk=False).ratio()


class Placed(NamedTuple):
    key: str
    place: Place


class Run(NamedTuple):
    """Words that follow one another in both the line and the reading."""

    pairs: tuple[tuple[int, int], ...]  # indices into the line and the reading
    letters: int
    slide: float  # along the line, in heights

    @property
    def merit(self) -> float:
        return self.letters - LETTERS_A_HEIGHT * abs(self.slide)

    def fits(self, other: "Run") -> bool:
        first, second = sorted((self.pairs, other.pairs))
        ordered = first[-1][0] < second[0][0] and first[-1][1] < second[0][1]
        return ordered and abs(self.slide - other.slide) <= SLACK


class Alignment(NamedTuple):
    anchors: tuple[tuple[Place, Place], ...]  # where equal words were and are, in reading order
    likeness: float  # from 0 to 1, of the shorter text to its part of the longer

    @property
    def shift(self) -> complex:
        """How far the print has moved on average."""
        moves = [now.centre - before.centre for before, now in self.anchors]
        return sum(moves) / max(len(moves), 1)

    def carried(self, place: Place) -> Place:
        """Where a place of the line is now. It keeps its distance from the nearest anchor."""
        if not self.anchors:
            return place
        before, now = min(self.anchors, key=lambda pair: -pair[0].common(place))
        along = before.offset(place.centre).real
        inside = min(max(along / max(before.length, 1), -0.5), 0.5)
        along += inside * (now.length - before.length)
        return place._replace(centre=now.centre + along * before.direction + _across(before, place))


def _across(anchor: Place, place: Place) -> complex:
    return anchor.offset(place.centre).imag * anchor.direction * 1j


def _runs(line: Sequence[Placed], reading: Sequence[Placed]) -> Iterator[Run]:
    equal = {
        (i, j) for i, old in enumerate(line) for j, new in enumerate(reading) if old.key == new.key
    }
    for i, j in sorted(equal):
        if (i - 1, j - 1) in equal:
            continue
        length = 1
        while (i + length, j + length) in equal:
            length += 1
        before, now = line[i + length // 2].place, reading[j + length // 2].place
        yield Run(
            tuple((i + n, j + n) for n in range(length)),
            sum(len(word.key) for word in line[i : i + length]),
            before.offset(now.centre).real / before.height,
        )


def align(line: Sequence[Placed], reading: Sequence[Placed]) -> Alignment:
    """Anchor the longest, nearest run of equal words, and then each other that agrees with it."""
    chosen: list[Run] = []
    for run in sorted(_runs(line, reading), key=lambda run: -run.merit):
        if (chosen or run.merit > 0) and all(map(run.fits, chosen)):
            chosen.append(run)
    pairs = sorted(pair for run in chosen for pair in run.pairs)
    old, new = ("".join(word.key for word in words) for words in (line, reading))
    likeness = sum(run.letters for run in chosen) / max(min(len(old), len(new)), 1)
    if likeness < 1 and 0 < len(old) < 3 * len(new):
        likeness = max(likeness, resemblance(old, new))
    return Alignment(tuple((line[i].place, reading[j].place) for i, j in pairs), likeness)


def displacements(
    lines: Sequence[Sequence[Placed]], readings: Sequence[Sequence[Placed]]
) -> dict[int, complex]:
    """How far across its own direction each line has moved, where a phrase of its own tells.

    The camera's motion can't tell that for a sheet that moves before a still background.
    """
    before, now = _phrases(lines), _phrases(readings)
    moves: dict[int, complex] = {}
    for phrase, (line, place) in before.items():
        if phrase in now:
            moves[line] = _across(place, now[phrase][1])
    return moves


def _phrases(lines: Sequence[Sequence[Placed]]) -> dict[tuple[str, ...], tuple[int, Place]]:
    """The line and the place of each run of `PHRASE` words that occurs only once."""
    found = [
        (tuple(word.key for word in line[n : n + PHRASE]), (number, line[n].place))
        for number, line in enumerate(lines)
        for n in range(len(line) - PHRASE + 1)
    ]
    counts = Counter(phrase for phrase, _ in found)
    return {phrase: where for phrase, where in found if counts[phrase] == 1}
