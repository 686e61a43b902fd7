"""Words followed from reading to reading, with the evidence of all of them combined. Pure logic."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices, Mask
from edgeread.core.bands import Bands
from edgeread.language.lexicon import WORD, distance
from edgeread.recognition.selection import LEAST_IN_COMPANY, SURE_NUMBER, Words, is_number

MOST_LOOKS = 4  # a word that is still unsure after so many readings is judged as it stands
SURE = 0.9
LEAST = 0.55  # the combined confidence at which a word is said
MOST_MISSES = 3  # in a row, before a word is no longer followed
MEMORY = 0.85  # of the votes so far that each reading keeps, so that a better view can win


def key_of(text: str) -> str:
    """What two readings of one word must share: all of a number, but not case or punctuation."""
    return (
        text.lower().rstrip(".,")
        if is_number(text)
        else "".join(WORD.findall(text.lower())) or text
    )


def alike(a: str, b: str) -> bool:
    """Whether two keys may be readings of the same word. Numbers must be equal."""
    if a == b or is_number(a + b):
        return a == b
    return distance(a, b) <= max(len(a), len(b)) / 3


def unrelated(a: str, b: str) -> bool:
    """Neither alike, nor one a part of the other, as when a word is half hidden or run together."""
    return a not in b and b not in a and not alike(a, b)


def differ(a: str, b: str) -> bool:
    """Whether the change from one key to another is news. Between numbers, any change is."""
    return a != b if is_number(a) and is_number(b) else unrelated(a, b)


@dataclass(eq=False)
class Track:
    id: int
    line: int
    seen: float
    votes: dict[str, float] = field(default_factory=dict)
    spellings: dict[str, tuple[float, str]] = field(default_factory=dict)  # the surest of each key
    weight: float = 0.0  # of all the votes, had each been certain
    streak: int = 0  # readings in a row that gave `latest`
    latest: str = ""
    looks: int = 0
    misses: int = 0
    cut: str = ""  # the side of the frame that it touches
    whole: bool = False  # whether it has been seen uncut
    block: int = 0  # shared by the words that were said together
    said: str | None = None  # its key when it was said
    replaces: bool = False  # whether other text was said in its place

    @property
    def key(self) -> str:
        return max(self.votes, key=self.votes.__getitem__)

    @property
    def text(self) -> str:
        return self.spellings[self.key][1]

    @property
    def confidence(self) -> float:
        """The mean support for the leading text, raised when several readings agree on it."""
        support = self.votes[self.key] / self.weight
        agreement = self.votes[self.key] / sum(self.votes.values())
        return float(
            1 - (1 - support) ** (1 + 0.15 * agreement * (min(self.looks, MOST_LOOKS) - 1))
        )

    @property
    def settled(self) -> bool:
        needed = SURE_NUMBER if is_number(self.key) else SURE
        return self.looks >= MOST_LOOKS or (self.streak >= 2 and self.confidence >= needed)

    @property
    def shown(self) -> bool:
        """Whether it is believed to be a word that is in view now."""
        return self.misses < 2 and self.confidence >= LEAST_IN_COMPANY

    @property
    def disputed(self) -> bool:
        """Said, but just now read as something else."""
        if self.said is None or not self.streak or self.spellings[self.latest][0] < LEAST:
            return False
        return differ(self.latest, self.said)

    def vote(self, text: str, confidence: float) -> None:
        """A reading of a word that is cut off counts only until there is one of the whole word."""
        if self.cut and self.whole:
            return
        if not self.cut and not self.whole:
            self.votes, self.weight, self.looks, self.streak, self.whole = {}, 0, 0, 0, True
        key = key_of(text)
        self.votes = {k: v * MEMORY for k, v in self.votes.items() if v > 0.02 or k == key}
        self.votes[key] = self.votes.get(key, 0) + confidence
        self.spellings = {k: v for k, v in self.spellings.items() if k in self.votes}
        self.spellings[key] = max(self.spellings.get(key, (0.0, "")), (confidence, text))
        self.weight, self.looks = self.weight * MEMORY + 1, self.looks + 1
        self.streak, self.latest = self.streak + 1 if key == self.latest else 1, key
        if self.disputed and self.streak >= (3 if self.spellings[key][0] >= SURE else MOST_LOOKS):
            self.votes, self.weight = {key: confidence}, 1
            self.said, self.replaces = None, True

    def miss(self) -> None:
        self.misses += 1
        self.streak = 0
        if self.said is None:
            self.weight, self.looks = self.weight + 0.5, self.looks + 1


def overlaps(a: Bands, b: Bands, reach: float) -> Iterator[tuple[int, int, float]]:
    """Pairs of nearby word bands of like size, with the share of the shorter that is common."""
    first, second = a.near(b.centre, reach=reach)
    a, b = a[first], b[second]
    start, end = (a.locate(point)[0] for point in (b.start, b.end))
    down = a.locate(b.centre)[1]
    common = (np.minimum(end, 1) - np.maximum(start, 0)) / np.abs(end - start).clip(1e-3, 1)
    common *= np.abs(down - 0.5) < 0.5
    like = np.abs(np.log(a.height / b.height)) < 0.8
    return zip(first[like].tolist(), second[like].tolist(), common[like].tolist(), strict=True)


class Tracker:
    """`bands` has a row for each of `tracks`, in the current frame's pixels."""

    def __init__(self, ids: Iterator[int]) -> None:
        self.tracks: list[Track] = []
        self.bands = Bands.empty()
        self.lost: list[Track] = []  # said, and no longer followed
        self._ids, self._lines = ids, itertools.count()

    def keep(self, chosen: list[bool]) -> list[Track]:
        """Drop the other tracks, and return them."""
        dropped = [track for track, kept in zip(self.tracks, chosen, strict=True) if not kept]
        self.tracks = list(itertools.compress(self.tracks, chosen))
        self.bands = self.bands[np.array(chosen, bool)]
        return dropped

    def move(self, back: Floats) -> None:
        if not self.tracks:
            return
        forward = np.linalg.inv(back)
        self.bands = self.bands.mapped(forward[:2, 2], forward[:2, :2].T, np.hypot(*forward[0, :2]))

    def _matches(self, words: Words) -> dict[int, int]:
        """The track of each word: one with like text nearby, or else one in the same place."""
        ranked, length, known = [], words.bands.length, self.bands.length
        for index, word, common in overlaps(self.bands, words.bands, 1.5):
            key, track = key_of(words.texts[word]), self.tracks[index]
            fit = common * min(length[word], known[index]) / max(length[word], known[index])
            merit = max(fit, 0) + 0.7 * (key == track.key) + 0.5 * bool(track.cut and common > 0.5)
            if merit > 0.6:
                ranked.append((-merit, word, index))
        pairs: dict[int, int] = {}
        taken = set()
        for _, word, index in sorted(ranked):
            if word not in pairs and index not in taken:
                pairs[word] = index
                taken.add(index)
        return pairs

    def update(self, words: Words, cuts: list[str], unread: Mask, now: float) -> None:
        """Add a reading. `unread` marks the tracks that were seen but not read again."""
        pairs, before = self._matches(words), len(self.tracks)
        lines: defaultdict[int, int] = defaultdict(lambda: next(self._lines))
        renamed, new, readers = {}, [], []
        for word, text in enumerate(words.texts):
            line = lines[int(words.lines[word])]
            if word in pairs:
                track, self.bands[pairs[word]] = self.tracks[pairs[word]], words.bands[word]
            else:
                self.tracks.append(track := Track(next(self._ids), line, now))
                new.append(word)
            renamed[track.line] = line
            track.line = line
            readers.append(track)
            track.seen, track.misses, track.cut = now, 0, cuts[word]
            track.vote(text, float(words.bands.score[word]))
        self.bands = Bands.joined([self.bands, words.bands[new]])
        for index in set(range(before)) - set(pairs.values()):
            track = self.tracks[index]
            track.line = renamed.get(track.line, track.line)
            if unread[index]:
                track.seen, track.misses = now, 0
            else:
                track.miss()
        self._retire(words, readers)

    def _retire(self, words: Words, readers: list[Track]) -> None:
        """Stop following what has gone. What was said is remembered, unless it was replaced."""
        replaced = set()
        for index, word, common in overlaps(self.bands, words.bands, 0.5):
            old, new = self.tracks[index], readers[word]
            if not old.misses or common < 0.4 or new.cut or new.confidence < SURE:
                continue
            if (differ if old.misses >= MOST_MISSES else unrelated)(old.key, new.key):
                replaced.add(old)
                for track in readers:
                    track.replaces |= track.line == new.line and not track.said and bool(old.said)
        gone = self.keep([t.misses < MOST_MISSES and t not in replaced for t in self.tracks])
        self.lost += [track for track in gone if track.said is not None and track not in replaced]

    def winners(self) -> Indices:
        """The tracks that no better one overlaps, as when a word was once read split in two."""

        def merit(track: Track) -> tuple[bool, float]:
            return track.said is not None, track.confidence * min(track.looks, 3) / (
                1 + track.misses
            )

        def together(a: int, b: int) -> bool:
            """Words of one line of the latest reading are no rivals, however their boxes lie."""
            one, other = self.tracks[a], self.tracks[b]
            return a == b or (one.line == other.line and not one.misses and not other.misses)

        rank = {
            i: r
            for r, i in enumerate(
                sorted(range(len(self.tracks)), key=lambda i: merit(self.tracks[i]))
            )
        }
        rivals = [
            (a, b)
            for a, b, common in overlaps(self.bands, self.bands, 0.5)
            if common > 0.4 and not together(a, b)
        ]
        duels = sorted(
            ((a, b) if rank[a] > rank[b] else (b, a) for a, b in rivals),
            key=lambda duel: -rank[duel[0]],
        )
        sides = np.array(duels, np.int64).reshape(-1, 2).T.copy()
        return np.flatnonzero(_native.survivors(sides[0], sides[1], len(self.tracks)))
