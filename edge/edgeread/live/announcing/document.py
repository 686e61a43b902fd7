"""What was read, as a document with a cursor. Pure logic; it lives in memory only."""

from collections.abc import Iterable
from dataclasses import dataclass

from edgeread.language.sentences import passages, units
from edgeread.results import Block, Line

SIGN_WORDS = 14  # a block of so many is said in one breath, and a longer one a sentence at a time
MOST_SIGNS = 20  # that `back` can reach


@dataclass(frozen=True)
class Announcement:
    """Text that is to be said."""

    units: tuple[Block, ...]  # one for each utterance
    id: int
    blocks: tuple[Block, ...] = ()  # as they were laid out, to answer questions from
    region: str | None = None
    tracks: tuple[int, ...] = ()  # the ids of its lines, where it is stale once they have gone
    page: bool = False  # it is confirmed, kept, and read to its end whatever becomes of the view
    opening: bool = False  # the next announcement is the rest of it
    question: str | None = None  # that it answers


def one_line(unit: Block) -> Block:
    """A sentence or a row as one line, since the pieces of its printed lines mean nothing."""
    return Block(tuple(Line.of(parts) for parts in passages(unit)), unit.table)


def continued(blocks: Iterable[Block]) -> list[Block]:
    """With each block that goes on in mid-sentence joined to the one before it.

    Lines that were seen at different times may lie a little too far apart for the layout.
    """
    result: list[Block] = []
    for block in blocks:
        prose = result and not (block.table or result[-1].table)
        if prose and result[-1].text[-1] not in ".!?:" and block.text[0].islower():
            result[-1] = Block(result[-1].lines + block.lines)
        else:
            result.append(block)
    return result


def utterances(blocks: Iterable[Block]) -> tuple[Block, ...]:
    """Each short block whole, and the sentences or rows of the others."""
    result: list[Block] = []
    for block in blocks:
        pieces = units([block]) if len(block.words) > SIGN_WORDS else []
        result += map(one_line, pieces) if len(pieces) > 1 else [block]
    return tuple(result)


class Document:
    """While it is `playing`, its units are taken one after another."""

    def __init__(self, announcement: Announcement, now: float) -> None:
        self.source, self.units = announcement, list(announcement.units)
        self.time = now  # when it was read, or last listened to
        self.playing = True
        self.cursor = -1  # the unit that was said last
        self._upcoming, self._stepping = 0, False
        self._taken: set[int] = set()

    @property
    def upcoming(self) -> list[Block]:
        """The unit that is due, and the one after it."""
        due = self.playing or self._stepping
        return self.units[self._upcoming : self._upcoming + 2] if due else []

    @property
    def ended(self) -> bool:
        """Whether it has been asked to go on, and has no more."""
        return (self.playing or self._stepping) and not self.upcoming and not self.source.opening

    @property
    def overran(self) -> bool:
        """Whether the listener has asked for a unit after the last."""
        return self._stepping and not self.upcoming

    @property
    def heard(self) -> bool:
        """Whether the unit that is due was said before."""
        return self._upcoming in self._taken

    def extend(self, announcement: Announcement) -> None:
        self.source = announcement
        self.units += announcement.units

    def precede(self, earlier: "Document") -> None:
        """Put the last units of another document before these, as already heard."""
        heard = earlier.units[-MOST_SIGNS:]
        self.units[:0], self._upcoming, self._taken = heard, len(heard), set(range(len(heard)))

    def take(self) -> Block:
        self.cursor, self._stepping = self._upcoming, False
        self._taken.add(self.cursor)
        self._upcoming += 1
        return self.units[self.cursor]

    def move(self, steps: int, play: bool) -> None:
        """Say the unit so many from the cursor next, and with `play` go on from there."""
        start = self._upcoming if self._stepping else self.cursor
        self._upcoming = min(max(start + steps, 0), len(self.units))
        self.playing, self._stepping = play, True

    def halt(self, interrupted: bool) -> None:
        """Stop. A unit that was `interrupted` is said from its start when playing resumes."""
        self.playing = self._stepping = False
        self._upcoming = max(self.cursor, 0) if interrupted else self._upcoming
