"""The lines that were said lately, and whether others are news beside them. Pure logic."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from edgeread.live.announcing.pacing import pattern
from edgeread.live.tracking.alignment import key_of, resemblance
from edgeread.live.tracking.candidates import SURE
from edgeread.live.tracking.tracker import Snapshot
from edgeread.recognition.interface import is_number
from edgeread.results import Block, Line, Word

NEW_WORD = 0.75  # the confidence at which a word that is unlike any said is worth a repeat
VARIANT = 0.6  # the resemblance from which an unsure word may be a misreading of another
CERTAIN = 0.95  # where two single pictures of a page must differ for that to be a change
SAME_PAGE = 0.85  # the share of a page's pairs of sure words that must have been said
PAGE_WORDS = 20  # fewer are no page, however many lines they fill
SECONDS_A_WORD = 0.4  # a page is remembered for as long as it takes to say, and then as usual


@dataclass(frozen=True, eq=False)
class Row:
    """A line as it is laid out, and the tracked lines that it is made of."""

    line: Line
    lines: tuple[Snapshot, ...] = ()

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(key_of(word.text) for word in self.line.words)

    @property
    def changes(self) -> dict[int, int]:
        return {line.id: line.changes for line in self.lines}


@dataclass(eq=False)
class Said:
    row: Row
    heard: set[str]  # the keys of every reading of this print that was said
    changes: dict[int, int]  # the count of each tracked line that shows it
    block: int
    seen: float
    in_view: bool = True


def _is_new(word: Word, heard: set[str]) -> bool:
    """Whether a word is more than another reading of what was heard."""
    key = key_of(word.text)
    if key in heard or not any(map(str.isalnum, key)) or word.confidence < NEW_WORD:
        return False
    if word.confidence >= SURE or is_number(key):
        return True
    return len(key) > 1 and not any(resemblance(key, other) >= VARIANT for other in heard)


def _same_word(one: Word, other: Word) -> bool:
    a, b = key_of(one.text), key_of(other.text)
    unsure = min(one.confidence, other.confidence) < SURE and not is_number(a + b)
    return a == b or (unsure and resemblance(a, b) >= VARIANT)


def _same_text(row: Row, said: Said) -> bool:
    """Whether two lines differ only in spaces, or where one of them is unsure or has a gap."""
    if "".join(row.keys) == "".join(said.row.keys):
        return True
    if row.line.gaps:
        return bool(row.keys) and set(row.keys) <= said.heard
    return len(row.keys) == len(said.row.keys) and all(
        map(_same_word, row.line.words, said.row.line.words)
    )


def _differs(row: Row, earlier: list[Said]) -> bool:
    """Whether a tracked line has changed, or gained a word, since it was said."""
    if any("".join(row.keys) == "".join(said.row.keys) for said in earlier):
        return False
    counts = row.changes
    if any(counts.get(n, count) != count for said in earlier for n, count in said.changes.items()):
        return True
    heard = set().union(*(said.heard for said in earlier))
    return any(_is_new(word, heard) for word in row.line.words)


def _amended(row: Row, said: Said) -> bool:
    """Whether a line of a page is one that was said, but for a word that surely changed."""
    old, new = said.row.line.words, row.line.words
    if len(old) != len(new) or row.line.gaps or said.row.line.gaps:
        return False
    pairs = [n for n, key in enumerate(row.keys) if key != said.row.keys[n]]
    sure = all(min(old[n].confidence, new[n].confidence) >= CERTAIN for n in pairs)
    return sure and 0 < len(pairs) <= len(new) / 2


class Memory:
    def __init__(self, forget_seconds: float) -> None:
        self._forget_seconds = forget_seconds
        self._said: list[Said] = []
        self._page: list[Said] = []  # those of the last capture
        self._blocks, self._suspended = itertools.count(), math.inf

    def observe(self, in_view: set[int], now: float) -> None:
        """Keep the tracked lines with these ids in mind, and forget what has long been gone."""
        blind, self._suspended = max(now - self._suspended, 0), math.inf
        for said in self._said:
            said.seen += blind
            said.in_view = not in_view.isdisjoint(said.changes)
            said.seen = max(said.seen, now) if said.in_view else said.seen
        self._said = [said for said in self._said if now - said.seen <= self._forget_seconds]

    def suspend(self, now: float) -> None:
        """Nothing ages until the next `observe`, so that a pause doesn't make a page news."""
        self._suspended = now

    def has(self, track: int) -> bool:
        return any(track in said.changes for said in self._said)

    def _earlier(self, row: Row) -> list[Said]:
        return [said for said in self._said if not said.changes.keys().isdisjoint(row.changes)]

    def _twins(self, row: Row) -> list[Said]:
        """What was said with the same text, and whose place has since been lost."""
        return [said for said in self._said if not said.in_view and _same_text(row, said)]

    def news(self, rows: Sequence[Row]) -> list[Row]:
        """Those of a block's rows that weren't said.

        Lines that are known only by their text must all have been said, and in one block: the
        second line of two signs may be the same.
        """
        earlier = {row: self._earlier(row) for row in rows}
        changed = [row for row in rows if earlier[row] and _differs(row, earlier[row])]
        strangers = [row for row in rows if not earlier[row] and row.keys]
        blocks = [{said.block for said in self._twins(row)} for row in strangers]
        if not blocks or set.intersection(*blocks) or self._of_the_page(strangers):
            return changed
        return [row for row in rows if row in changed or not earlier[row]]

    def _of_the_page(self, rows: Sequence[Row]) -> bool:
        """Whether rows are the part of a page that still shows as it is lowered, if misread."""
        return sum(len(said.row.keys) for said in self._page) > PAGE_WORDS and self.knows(
            [Block(tuple(row.line for row in rows))]
        )

    def record(self, rows: Sequence[Row], said: Sequence[Row], now: float) -> None:
        """Note a block's rows: those that were `said`, and where the others are now."""
        known = [old.block for row in rows for old in self._earlier(row)]
        block = known[0] if known else next(self._blocks)
        for row in rows:
            earlier = self._earlier(row)
            if row in said:
                self._replace(row, earlier, block, now)
                continue
            for old in earlier or self._twins(row)[:1]:
                old.changes, old.in_view = old.changes | row.changes, True

    def _replace(self, row: Row, earlier: list[Said], block: int, now: float) -> None:
        """A sign that turns back to what it said before is news, even if it was out of view."""
        same_print = [old for old in earlier if old.changes.items() <= row.changes.items()]
        heard = set(row.keys).union(*(old.heard for old in same_print))
        text = pattern(row.keys)
        self._said = [
            old
            for old in self._said
            if old not in earlier
            and (
                old.in_view
                or old.block == block
                or resemblance(text, pattern(old.row.keys)) < VARIANT
            )
        ]
        self._said.append(Said(row, heard, row.changes, block, now))

    def withdraw(self, tracks: set[int], before: float) -> bool:
        own = [said for said in self._said if not tracks.isdisjoint(said.changes)]
        if any(said.in_view or said.seen >= before for said in own):
            return False
        self._said = [said for said in self._said if said not in own]
        return True

    def record_capture(self, blocks: Sequence[Block], now: float, again: bool = False) -> None:
        """Note what is said from a single picture. `again` says that it is known, and not said."""
        rows = [Row(line) for block in blocks for line in block.lines]
        end = now + SECONDS_A_WORD * sum(len(row.keys) for row in rows)
        end = max([now, *(said.seen for said in self._page)]) if again else end
        block = next(self._blocks)
        self._said = [said for said in self._said if said not in self._page]
        self._page = [Said(row, set(row.keys), {}, block, end, in_view=False) for row in rows]
        self._said += self._page

    def page_in_view(self, now: float) -> None:
        for said in self._page:
            said.seen = max(said.seen, now)

    def knows(self, blocks: Sequence[Block]) -> bool:
        """Whether nearly all that is sure in some blocks was said."""
        heard = {pair for said in self._said for pair in _pairs(said.row.keys)}
        pairs = [
            pair
            for block in blocks
            for line in block.lines
            for pair in _pairs([key_of(w.text) * (w.confidence >= SURE) for w in line.words])
            if all(pair)
        ]
        return bool(heard) and sum(pair in heard for pair in pairs) >= SAME_PAGE * len(pairs)

    def amendments(self, blocks: Sequence[Block]) -> list[Line]:
        """The lines of a known page that surely differ from what was said."""
        heard = {said.row.keys for said in self._said}
        rows = [Row(line) for block in blocks for line in block.lines]
        present = {row.keys for row in rows}
        gone = [said for said in self._said if said.row.keys not in present]
        return [
            row.line
            for row in rows
            if row.keys not in heard and any(_amended(row, said) for said in gone)
        ]


def _pairs(keys: Sequence[str]) -> list[tuple[str, ...]]:
    """Neighbouring words, or a word that stands alone."""
    return list(itertools.pairwise(keys)) if len(keys) > 1 else [tuple(keys)] * len(keys)
