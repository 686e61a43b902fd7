"""What the readings of one line add up to. Pure logic.

Each reading is aligned with the line, and each of its words votes for its text at its position.
The line is then the best-supported words that don't overlap, so it never holds a word that wasn't
read, and it grows when it scrolls or turns.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from edgeread.live.tracking.alignment import Alignment, Placed, align
from edgeread.live.tracking.candidates import (
    ABSENCE,
    FIRM,
    LEAST,
    LEAST_IN_COMPANY,
    MOST_LOOKS,
    SURE,
    Candidate,
    Vote,
    rivals,
)
from edgeread.live.tracking.places import Place, Similarity
from edgeread.live.tracking.sightings import Sighting, Surface
from edgeread.results import GAP, Gap, Part

PRESENT, FORGOTTEN = 0.6, 0.15  # presences: from which a word is in the line, and is kept in mind
OVERLOOKED = 0.15  # of a vote against a word, where the detector passed over its whole line
LETTER = 0.3  # heights: a narrower stretch may be only the slack of two boxes
JUMP = 0.5  # heights by which print moves against the camera when a display sets it anew


class Dissent(NamedTuple):
    """Readings in a row that contradict firm words in the same way."""

    claim: tuple[str, ...]  # what they read in their place
    against: frozenset[Candidate]
    sighting: Sighting  # the latest
    confidence: float  # of its least sure claim
    streak: int

    @property
    def confirmed(self) -> bool:
        return self.streak >= (3 if self.confidence >= SURE else MOST_LOOKS)


@dataclass
class End:
    """Whether the start, or the end, of a line has been seen."""

    cut: Gap | None = None
    curved: bool = False
    sliding: bool = False
    free: int = 0  # readings in a row that showed it

    def observe(self, cut: Gap | None, sighting: Sighting, grew: bool) -> None:
        if cut is None:
            self.free += 1
            # Narrowing is a weaker sign than the frame's edge, so one reading may overlook it.
            self.cut = self.cut if self.curved and self.free < 2 else None
        elif grew or self.free < 2:
            self.cut, self.curved, self.free = cut, sighting.curved, 0
            self.sliding = cut is sighting.sliding


def _votes(sighting: Sighting) -> list[Vote]:
    return list(map(Vote.of, sighting.parts))


def _unread(place: Place, votes: list[Vote]) -> Place | None:
    """The longest stretch of a place on which no word was read, if a letter fits there."""
    reached, stretches = -place.length / 2, []
    for vote in votes:
        if vote.key != GAP and place.common(vote.place) > 0:
            along = place.offset(vote.place.centre).real
            stretches.append((reached, along - vote.place.length / 2))
            reached = along + vote.place.length / 2
    start, end = max([*stretches, (reached, place.length / 2)], key=lambda pair: pair[1] - pair[0])
    whole, slack = not stretches, (end - start) / 6
    wide = end - start > LETTER * place.height
    return place.stretch(start + slack, end - slack) if whole or wide else None


class Consensus:
    def __init__(self, sighting: Sighting, ids: Iterator[int]) -> None:
        self._ids, self._candidates, self._readings = ids, list[Candidate](), 0
        self.chosen: list[Candidate] = []  # the line, in reading order
        self.place = sighting.place
        self.ends = End(), End()
        self.dissent: Dissent | None = None
        self.joined = False  # some of its words are out of sight
        self.changes = 0  # that were confirmed
        self._count(sighting, _votes(sighting), frozenset())

    @property
    def placed(self) -> list[Placed]:
        return [Placed(word.key, word.place) for word in self.chosen if word.key != GAP]

    @property
    def settled(self) -> bool:
        return not self.dissent and all(word.settled for word in self.chosen)

    @property
    def believable(self) -> bool:
        return any(
            word.confidence >= LEAST and any(map(str.isalnum, word.text)) for word in self.chosen
        )

    @property
    def firm(self) -> bool:
        return any(word.firm for word in self.chosen)

    @property
    def partial(self) -> bool:
        """Whether it is being seen a part at a time, as it scrolls or turns."""
        return self.joined or any(end.cut and end.curved for end in self.ends)

    def parts(self) -> tuple[Part, ...]:
        """The words and gaps. A line in which no word can be believed is one gap."""
        start, end = (end.cut for end in self.ends)
        if not self.believable:
            return (Gap(self.place.box, next((cut.edge for cut in (start, end) if cut), None)),)
        half = self.place.length / 2
        start = start and replace(start, box=self.place.stretch(-half, -half).box)
        end = end and replace(end, box=self.place.stretch(half, half).box)
        return tuple(filter(None, (start, *(word.part() for word in self.chosen), end)))

    def move(self, motion: Similarity) -> None:
        self.place = self.place.moved(motion)
        for candidate in self._candidates:
            candidate.place = candidate.place.moved(motion)

    def add(self, sighting: Sighting, surface: Surface, unchanged: bool = False) -> None:
        """Count a reading. `unchanged` says that the line's pixels seem as they were."""
        alignment = align(self.placed, sighting.placed)
        self._follow(alignment)
        sighting = self._without_fringe(sighting)
        votes = _votes(sighting)
        slide = (alignment.shift / self.place.direction).real
        jumped = abs(slide) > JUMP * self.place.height
        hidden, against = self._compare(sighting, votes, jumped, surface)
        claims = [vote for vote in votes if any(rivals(vote.place, w.place) for w in against)]
        if unchanged and not self.dissent and any(vote.confidence < SURE for vote in claims):
            claims, against = [], frozenset()  # another reading of the same print, to be outvoted
        self._note_dissent(sighting, claims, against, jumped)
        if self.dissent and self.dissent.confirmed:
            self._change(self.dissent)
            return
        for word in hidden:
            word.looks += 1
        spared = hidden | against
        free = [vote for vote in votes if not any(rivals(vote.place, w.place) for w in spared)]
        self._count(sighting, free, spared)

    def overlook(self) -> None:
        """Count a reading that lacked the whole line. That tells only against words read once."""
        for candidate in self._candidates:
            if len(candidate.readings) == 1 and not candidate.final:
                candidate.oppose(OVERLOOKED)
            else:
                candidate.looks += 1
        self._choose()

    def conclude(self, changes: bool) -> None:
        """No other picture is coming, so judge by the readings so far, or all but a dissent."""
        if self.dissent and changes:
            if self.dissent.confidence >= FIRM and not self.joined:
                self._change(self.dissent)
            self.dissent = None
        for candidate in self._candidates:
            candidate.final = True
        for end in self.ends:
            end.cut = None if end.free or end.sliding else end.cut

    def _follow(self, alignment: Alignment) -> None:
        for candidate in self._candidates:
            candidate.place = alignment.carried(candidate.place)

    def _without_fringe(self, sighting: Sighting) -> Sighting:
        """Beside a cut, a strange word amid known ones is a scrap of one that is leaving.

        So is a known word's tail on a line that scrolls, even if the cut went unnoticed.
        """
        known = self.placed
        for end in (0, 1):
            if (sighting.cuts[end] or self.joined) and len(sighting.words) > 1 and known:
                key, place = sighting.placed[-end]
                passed = place.offset(known[-end].place.centre).real * (2 * end - 1) > place.length
                strange = not any(key == w.key and rivals(place, w.place) for w in known)
                is_rest = str.startswith if end else str.endswith
                cut = sighting.cuts[end] or any(is_rest(word.key, key) for word in known)
                if passed and strange and cut:
                    scrap = sighting.words[-end]
                    parts = tuple(part for part in sighting.parts if part is not scrap)
                    sighting = replace(sighting, parts=parts)
        return sighting

    def _in_sight(self, place: Place, sighting: Sighting) -> bool:
        """Whether a reading should have shown a place."""
        line = sighting.place
        along = line.offset(place.centre).real
        beyond = abs(along) > line.length / 2
        return not beyond or not (self.joined or sighting.cuts[along > 0] or not sighting.parts)

    def _compare(
        self, sighting: Sighting, votes: list[Vote], jumped: bool, surface: Surface
    ) -> tuple[frozenset[Candidate], frozenset[Candidate]]:
        """The firm words that are hidden in a reading, and those that it contradicts."""
        hidden, against = set(), set()
        whole = "".join(vote.key for vote in votes)
        respaced = whole == "".join(word.key for word in self.chosen)
        for word in self.chosen if sighting.words and not respaced else ():
            there = [vote for vote in votes if rivals(vote.place, word.place)]
            read = "".join(vote.key for vote in there)
            agreed = read == word.key or any(vote.key == word.key for vote in there)
            if agreed or not word.firm or not (there or self._in_sight(word.place, sighting)):
                continue
            lost = _unread(word.place, there) if len(read) < len(word.key) else None
            if GAP in read or (lost and not self._erased(word, lost, sighting, jumped, surface)):
                hidden.add(word)
            elif all(vote.confidence >= LEAST_IN_COMPANY for vote in there):
                against.add(word)
        return frozenset(hidden), frozenset(against)

    def _erased(
        self, word: Candidate, lost: Place, sighting: Sighting, jumped: bool, surface: Surface
    ) -> bool:
        """Whether print is gone, rather than covered or overlooked."""
        if self.dissent and word in self.dissent.against:
            return True
        nearest = max((placed.place for placed in sighting.placed), key=lost.common)
        # A sign that was set anew may be smaller, so only its margin can tell.
        margin = nearest.margin(nearest.offset(lost.centre).real > 0)
        return surface.is_bare(margin if jumped else lost, nearest)

    def _note_dissent(
        self, sighting: Sighting, claims: list[Vote], against: frozenset[Candidate], jumped: bool
    ) -> None:
        claim, before = tuple(vote.key for vote in claims), self.dissent
        again = before and (before.claim, before.against) == (claim, against)
        streak = before.streak + 1 if before and again and (claim or not jumped) else 1
        confidence = min((vote.confidence for vote in claims), default=1.0)
        self.dissent = Dissent(claim, against, sighting, confidence, streak) if against else None

    def _change(self, dissent: Dissent) -> None:
        """Start again from the dissenting reading, as far as that reaches."""
        sighting, votes = dissent.sighting, _votes(dissent.sighting)
        self._candidates = [c for c in self._candidates if not self._in_sight(c.place, sighting)]
        self._choose()
        for _ in range(dissent.streak):
            self._count(sighting, votes, frozenset())
        self.dissent, self.changes = None, self.changes + 1

    def _count(self, sighting: Sighting, votes: list[Vote], spared: frozenset[Candidate]) -> None:
        self._readings += 1
        self._note_ends(sighting)
        backed = [self._back(vote) for vote in votes]
        for candidate in self._candidates:
            if candidate in backed or candidate in spared:
                continue
            others = [vote.confidence for vote in votes if rivals(vote.place, candidate.place)]
            if others or self._in_sight(candidate.place, sighting):
                candidate.oppose(max([*others, ABSENCE]))
        self.place = sighting.place
        self._choose()

    def _back(self, vote: Vote) -> Candidate:
        same = [
            candidate
            for candidate in self._candidates
            if candidate.key == vote.key
            and self._readings not in candidate.readings
            and candidate.place.common(vote.place) > -LETTER * vote.place.height
        ]
        if not same:
            same.append(Candidate(next(self._ids), vote.key, vote.place, vote.text))
            self._candidates += same
        candidate = max(same, key=lambda other: other.place.common(vote.place))
        candidate.back(vote, self._readings)
        return candidate

    def _note_ends(self, sighting: Sighting) -> None:
        words, line = self.placed, sighting.place
        if words and not sighting.words:
            return
        short = [False, False]
        for n, (end, cut) in enumerate(zip(self.ends, sighting.cuts, strict=True)):
            outward = line.offset(words[-n].place.centre).real * (2 * n - 1) if words else 0
            short[n] = outward > line.length / 2
            grew = not words or outward + words[-n].place.length / 2 < line.length / 2 - line.height
            if not short[n]:
                end.observe(cut, sighting, grew)
        cut_short = any(short[n] and sighting.cuts[n] for n in (0, 1))
        self.joined = cut_short or (self.joined and any(short))

    def _printed(self, candidate: Candidate) -> bool:
        """Whether most readings had something at a candidate's position, if not the same text.

        A word that was read surely needs fewer: it may be a "not" that the others passed over.
        """
        if candidate.presence > (PRESENT / 2 if candidate.surest >= SURE else PRESENT):
            return True
        others = [c for c in self._candidates if c is not candidate and c.excludes(candidate)]
        return candidate.presence + sum(other.presence for other in others) > PRESENT

    def _choose(self) -> None:
        """The best candidates that don't exclude one another."""
        self._candidates = [c for c in self._candidates if c.presence > FORGOTTEN]
        chosen: list[Candidate] = []
        for candidate in sorted(self._candidates, key=lambda c: -c.votes):
            if self._printed(candidate) and not any(map(candidate.excludes, chosen)):
                chosen.append(candidate)
        self.chosen = sorted(chosen, key=lambda word: self.place.offset(word.place.centre).real)
        if self.chosen:
            self.place = Place.spanning([word.place for word in self.chosen])
