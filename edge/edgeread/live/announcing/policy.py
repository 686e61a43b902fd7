"""What to say, and when: each block once, in reading order, after it has settled. Pure logic."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from edgeread.core.bands import dot
from edgeread.layout.blocks import arrange
from edgeread.live.tracking.tracker import LEAST, MOST_MISSES, SURE, Track, Tracker, alike
from edgeread.recognition.selection import LEAST_IN_COMPANY, Words, is_number
from edgeread.results import Block, Word, enclosing

# Seconds that a settled block waits for a restless word, or for the blocks before it.
PATIENCE = 1.0


class Utterance(NamedTuple):
    block: Block
    tracks: list[Track]
    region: str | None = None

    @property
    def seen(self) -> float:
        return max(track.seen for track in self.tracks)


class Decider:
    def __init__(self, tracker: Tracker, forget_seconds: float) -> None:
        self.tracker, self.forget_seconds = tracker, forget_seconds
        self.cut = ""  # the side on which a waiting block is cut off
        self._waiting_since: float | None = None

    @property
    def undecided(self) -> bool:
        """Whether more readings would help."""
        tracks = self.tracker.tracks
        unsaid = [track for track in tracks if track.said is None and not track.cut]
        fading = any(track.misses and track.said for track in tracks)  # it may hide its successor
        return (
            self._waiting_since is not None
            or any(track.disputed for track in tracks)
            or any(not t.settled or (fading and t.confidence >= SURE) for t in unsaid)
        )

    def lose_place(self) -> None:
        """The view has jumped: what was said can now be known only by its text."""
        self.tracker.lost += self.tracker.keep(
            [track.said is None for track in self.tracker.tracks]
        )
        for track in self.tracker.tracks:  # the others have one reading in which to turn up again
            track.misses = MOST_MISSES - 1

    def forget(self, now: float) -> None:
        def recent(track: Track) -> bool:
            return now - track.seen <= self.forget_seconds

        self.tracker.lost = list(filter(recent, self.tracker.lost))
        if not all(map(recent, self.tracker.tracks)):
            self.tracker.keep([recent(track) or not track.misses for track in self.tracker.tracks])

    def blocks(self, size: tuple[int, int]) -> Iterator[tuple[Block, dict[int, Track]]]:
        """The words in view, laid out, and the track of each by the word's identity."""
        tracks, rows = self.tracker.tracks, self.tracker.bands
        winners = self.tracker.winners().tolist()
        chosen = [i for i in winners if not (tracks[i].cut and tracks[i].misses)]
        if not chosen:
            return
        along = dot(rows.centre, rows[chosen].direction.mean(0))
        chosen.sort(key=lambda index: (tracks[index].line, along[index]))
        rows = rows[chosen]
        rows.score[:] = [tracks[index].confidence for index in chosen]
        lines = [tracks[index].line for index in chosen]
        words = Words([tracks[index].text for index in chosen], rows, np.array(lines)).results(
            size, size
        )
        owners = {id(word): tracks[index] for word, index in zip(words, chosen, strict=True)}
        together = groupby(zip(lines, words, strict=True), key=lambda pair: pair[0])
        for block in arrange([[word for _, word in line] for _, line in together]):
            yield block, owners

    def _heard_before(self, line: list[Track]) -> bool:
        """Whether the words were all said lately, in one block whose place has since been lost."""
        earlier = self.tracker.lost + [t for t in self.tracker.tracks if t.said and t.misses]

        def same(track: Track, other: Track) -> bool:
            unsure = min(track.confidence, other.confidence) < SURE
            return track.key == other.said or (unsure and alike(track.key, other.said or ""))

        return bool(set.intersection(*({o.block for o in earlier if same(t, o)} for t in line)))

    def _news(self, block: Block, owners: dict[int, Track], everything: bool) -> Utterance | None:
        """The part of a block that is worth saying. The rest of its good words count as said."""
        lines, tracks, repeat = [], [], not everything
        for line in block.lines:
            own = [(word, owners[id(word)]) for word in line.words]
            if not any(
                word.confidence >= LEAST and any(map(str.isalnum, word.text)) for word, _ in own
            ):
                continue
            own = [(word, track) for word, track in own if word.confidence >= LEAST_IN_COMPANY]
            fresh = [(word, track) for word, track in own if track.said is None]
            if everything or any(track.replaces for _, track in fresh):
                fresh = own
            elif len(fresh) < len(own):  # words that a better view added to a line already said
                fresh = [(word, track) for word, track in fresh if _stands_alone(word)]
            if fresh:
                words = tuple(word for word, _ in fresh)
                lines.append(
                    replace(line, words=words, box=enclosing((w.box for w in words), line.angle))
                )
                news = [track for _, track in fresh]
                repeat = repeat and not any(t.replaces for t in news) and self._heard_before(news)
                tracks += news
        if not tracks:
            return None
        number = min(owners[id(word)].id for word in block.words)
        for track in tracks:
            track.said, track.replaces, track.block = track.key, False, number
        return None if repeat else Utterance(Block(tuple(lines)), tracks)

    def decide(
        self, now: float, size: tuple[int, int], hurry: bool = False, everything: bool = False
    ) -> list[Utterance]:
        """What is ready to be said. `everything` includes text that was said, or is cut off."""
        self.cut, ready, waiting = "", [], False
        if not everything and all(track.said is not None for track in self.tracker.tracks):
            self._waiting_since = None
            return []
        hurry |= self._waiting_since is not None and now - self._waiting_since >= PATIENCE
        for block, owners in self.blocks(size):
            tracks = [owners[id(word)] for word in block.words]
            unsaid = [track for track in tracks if track.said is None]
            settled = all(t.settled for t in unsaid) and not any(t.disputed for t in tracks)
            cut = next((track.cut for track in unsaid if track.cut), "")
            if cut and not everything:
                self.cut = self.cut or cut
            elif not (hurry or everything) and (waiting or not settled):
                waiting |= any(track.confidence >= LEAST for track in unsaid)
            elif utterance := self._news(block, owners, everything):
                ready.append(utterance)
        self._waiting_since = (
            (now if self._waiting_since is None else self._waiting_since) if waiting else None
        )
        return ready


def _stands_alone(word: Word) -> bool:
    return word.confidence >= SURE and (len(word.text) > 2 or is_number(word.text))
