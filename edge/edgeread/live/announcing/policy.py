"""What to say, and when: whole lines, once each, in reading order, and again when they change.

This is pure logic, and the one owner of what has been said.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from edgeread.language.sentences import units
from edgeread.layout.blocks import arrange
from edgeread.live.announcing.memory import Memory, Row
from edgeread.live.announcing.pacing import Pace
from edgeread.live.tracking.places import Place, Size
from edgeread.live.tracking.sightings import hidden_side
from edgeread.live.tracking.tracker import Snapshot
from edgeread.results import Block, Edge, Line

PATIENCE = 1.0  # seconds that a block waits for a restless line, or for the blocks before it
TURNING = 3.0  # seconds without a new word, after which a label is said as far as it was seen
NEXT_LINE = 2.5  # heights from one line of a sign to the next, at most


class Utterance(NamedTuple):
    block: Block
    tracks: tuple[int, ...]  # the ids of its lines


class Hindrance(NamedTuple):
    """Why text in view is held back."""

    edge: Edge
    curved: bool
    joined: bool


@dataclass
class _Status:
    """What the policy knows of one tracked line."""

    pace: Pace
    judged: object = None  # its state when it was last said, or found not to be news


def _state(line: Snapshot) -> object:
    return line.keys, line.changes, [round(word.confidence, 1) for word in line.words]


class Policy:
    def __init__(self, forget_seconds: float) -> None:
        self.memory = Memory(forget_seconds)
        self.hindrance: Hindrance | None = None
        self.frame_size: Size | None = None  # None for a region, whose edges are meant
        self._lines: dict[int, _Status] = {}
        self._waiting_since: float | None = None
        self._laid_out: tuple[Sequence[Snapshot], list[tuple[Block, list[Row]]]] = (), []

    @property
    def waiting(self) -> bool:
        """Whether news waits for more readings."""
        return self._waiting_since is not None

    def observe(self, lines: Sequence[Snapshot], now: float) -> None:
        """Note what is in view, and say nothing."""
        self._lines = {line.id: self._lines.get(line.id) or _Status(Pace(now)) for line in lines}
        for line in lines:
            self._lines[line.id].pace.observe(line, now)
        self.memory.observe({line.id for line in lines if line.in_view}, now)

    def decide(
        self, lines: Sequence[Snapshot], now: float, hurry: bool = False, together: bool = False
    ) -> list[Utterance]:
        """What is ready to be said. With `hurry` no more is coming; `together` is all or none."""
        self.observe(lines, now)
        self.hindrance, waiting = None, False
        late = self._waiting_since is not None and now - self._waiting_since >= PATIENCE
        ready = []
        for block, rows in self._blocks(lines) if any(map(self._open, lines)) else ():
            own = [line for row in rows for line in row.lines]
            ends = own + _cut_beside(own, lines)
            if together:  # all sides have been seen, so a sliver at the edge hides nothing more
                ends = [line for line in ends if line.words]
            if not any(map(self._open, own)) or self._incomplete(ends, now, hurry):
                continue
            if self.frame_size and not together and (edge := hidden_side(block, self.frame_size)):
                self.hindrance = self.hindrance or Hindrance(edge, curved=False, joined=False)
            elif not (hurry or late) and (waiting or not all(line.settled for line in own)):
                waiting = True
            else:
                ready.append((block, rows))
        if waiting != self.waiting:
            self._waiting_since = now if waiting else None
        turning = self.hindrance and self.hindrance.curved
        if (together and (waiting or self.hindrance)) or (turning and not hurry):
            return []
        return list(filter(None, [self._news(*block, now, hurry) for block in ready]))

    def withdraw(self, tracks: Sequence[int], before: float) -> bool:
        """Whether lines left the view before a time. If so they count as never said."""
        return self.memory.withdraw(set(tracks), before)

    def _open(self, line: Snapshot) -> bool:
        """Whether a line may hold news."""
        return bool(line.words) and self._lines[line.id].judged != _state(line)

    def _blocks(self, lines: Sequence[Snapshot]) -> list[tuple[Block, list[Row]]]:
        """The lines laid out, but for those that were said and have scrolled away."""
        if lines is not self._laid_out[0]:
            present = [n for n in lines if not (n.carried and self.memory.has(n.id))]
            self._laid_out = lines, list(_laid_out(present))
        return self._laid_out[1]

    def _incomplete(self, lines: list[Snapshot], now: float, hurry: bool) -> bool:
        """Whether a block must wait for an end that is out of sight."""
        cut = [line for line in lines if line.cut]
        growing = any(now - self._lines[line.id].pace.grew < TURNING for line in lines)
        if all(line.curved for line in cut) and (hurry or not growing):
            return False
        if hurry and any(line.joined for line in cut):
            return False
        for line in cut:
            if line.cut and not self.hindrance and any(other.in_view for other in lines):
                self.hindrance = Hindrance(line.cut, line.curved, line.joined)
        return bool(cut)

    def _news(self, block: Block, rows: list[Row], now: float, hurry: bool) -> Utterance | None:
        """The lines of a block that are worth saying. The others then count as said."""
        rows = [row for row in rows if all(map(_believed, row.lines))]
        fresh = self.memory.news(rows)
        held = [row for row in fresh if not hurry and not self._due(row, now)]
        fresh = [row for row in fresh if row not in held]
        late = [row for row in fresh if not any(line.changes for line in row.lines)]
        said = _with_their_sentences(block, rows, fresh, late)
        for row in rows:
            for line in row.lines if row not in held else ():
                self._lines[line.id].judged = _state(line)
                if row in said:
                    self._lines[line.id].pace.say(line, now)
        self.memory.record([row for row in rows if row not in held], said, now)
        if not any(row.line.words for row in said):
            return None
        tracks = tuple(dict.fromkeys(line.id for row in said for line in row.lines))
        return Utterance(replace(block, lines=tuple(row.line for row in said)), tracks)

    def _due(self, row: Row, now: float) -> bool:
        return all(self._lines[line.id].pace.due(line, now) for line in row.lines)


def _believed(line: Snapshot) -> bool:
    """A line that the newest reading lacks may belong to a sign that has gone."""
    return line.in_view or line.carried


def _cut_beside(block: list[Snapshot], lines: Sequence[Snapshot]) -> list[Snapshot]:
    """Print at the frame's edge that may be a next line, wherever the layout has put it."""
    return [
        line
        for line in lines
        if line.cut and not line.joined and _believed(line)
        if any(
            own.place.across(line.place) < NEXT_LINE and own.place.common(line.place) > 0
            for own in block
        )
    ]


def _laid_out(lines: Sequence[Snapshot]) -> Iterator[tuple[Block, list[Row]]]:
    owners = {id(part): line for line in lines for part in line.parts}
    for block in arrange([line.parts for line in lines]):
        yield block, [Row(row, _sources(row, owners, lines)) for row in block.lines]


def _sources(
    row: Line, owners: dict[int, Snapshot], lines: Sequence[Snapshot]
) -> tuple[Snapshot, ...]:
    """The tracked lines of a row. The layout makes some words anew, which their place tells."""
    found = [
        owners.get(id(part)) or min(lines, key=partial(_distance, Place.of(part.box)))
        for part in row.parts
    ]
    return tuple({line.id: line for line in found}.values())


def _distance(word: Place, line: Snapshot) -> float:
    offset = line.place.offset(word.centre)
    return abs(offset.imag) + max(abs(offset.real) - line.place.length / 2, 0)


def _runs_on(before: Line, after: Line) -> bool:
    """Whether one line's sentence plainly goes on in the next."""
    joined = len(units([Block((before, after))])) < len(units([Block((before,)), Block((after,))]))
    return joined and after.text[:1].islower()


def _with_their_sentences(
    block: Block, rows: list[Row], fresh: list[Row], late: list[Row]
) -> list[Row]:
    """The fresh rows. One that was found or mended late brings the rest of its sentence."""
    if block.table or len(fresh) == len(rows):
        return fresh
    passages: list[list[Row]] = []
    for row in rows:
        if passages and _runs_on(passages[-1][-1].line, row.line):
            passages[-1].append(row)
        else:
            passages.append([row])
    whole = [row for passage in passages if any(r in late for r in passage) for row in passage]
    return [row for row in rows if row in fresh or row in whole]
