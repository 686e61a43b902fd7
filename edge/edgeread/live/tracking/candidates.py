"""The votes for one text at one position of a line. Pure logic."""

from collections import deque
from dataclasses import dataclass, field
from typing import NamedTuple

from edgeread.live.tracking.alignment import key_of
from edgeread.live.tracking.places import Place
from edgeread.recognition.selection import is_doubtful
from edgeread.results import GAP, Gap, Part, Word

SURE = 0.9  # two readings this sure settle a word, and so do three that are firm
MOST_LOOKS = 4  # a word that is still unsure after so many readings is judged as it stands
FIRM = 0.7  # a word that is settled at this confidence yields only to a confirmed change
LEAST = 0.65  # the confidence that some word of a line must reach
LEAST_IN_COMPANY = 0.5  # for the others, which are otherwise gaps
MEMORY = 0.85  # of the votes so far that each reading keeps, so that a better view can win
ABSENCE = 0.35  # of a vote against a word: detectors miss print more often than they invent it
OVERLAP = 0.4  # of the shorter of two words, from which they are rivals
RECALLED = 64  # readings of a word, by which it is known to have been read beside another


def rivals(a: Place, b: Place) -> bool:
    return a.common(b) > OVERLAP * min(a.length, b.length)


class Vote(NamedTuple):
    key: str
    place: Place
    text: str
    confidence: float

    @classmethod
    def of(cls, part: Part) -> "Vote":
        if isinstance(part, Gap):
            return cls(GAP, Place.of(part.box), GAP, 0.0)
        return cls(key_of(part.text), Place.of(part.box), part.text, part.confidence)


@dataclass(eq=False)
class Candidate:
    """A text at a position, or a gap there. Its sums fade by `MEMORY`."""

    id: int
    key: str
    place: Place
    text: str  # as it was most surely read
    surest: float = 0.0
    votes: float = 0.0  # the sum of their confidences
    backers: float = 0.0  # the readings that voted for it
    weight: float = 0.0  # of all the readings of its position
    looks: int = 0
    readings: deque[int] = field(default_factory=lambda: deque(maxlen=RECALLED))
    final: bool = False  # no other picture of it is coming

    @property
    def presence(self) -> float:
        return self.backers / self.weight

    @property
    def confidence(self) -> float:
        """Agreement is no proof, since one print misleads in one way: this is at most `surest`."""
        return (self.votes / self.backers + self.surest) / 2 * self.presence

    @property
    def settled(self) -> bool:
        agreed = len(self.readings)
        sure = agreed > 1 and self.confidence >= (SURE if agreed == 2 else FIRM)
        return sure or self.final or self.looks >= MOST_LOOKS

    @property
    def firm(self) -> bool:
        return self.key != GAP and self.confidence >= FIRM and (self.final or self.looks > 1)

    def back(self, vote: Vote, reading: int) -> None:
        if vote.confidence > self.surest:
            self.text, self.surest = vote.text, vote.confidence
        self.oppose(1)
        self.place, self.votes = vote.place, self.votes + vote.confidence
        self.backers += 1
        self.readings.append(reading)

    def oppose(self, weight: float) -> None:
        self.votes, self.backers = self.votes * MEMORY, self.backers * MEMORY
        self.weight, self.looks = self.weight * MEMORY + weight, self.looks + 1

    def excludes(self, other: "Candidate") -> bool:
        """Whether two can't both be print: they overlap, or are one word in two nearby places."""
        common, same = self.place.common(other.place), self.key == other.key
        if common < -self.place.height:
            return False
        together = not set(self.readings).isdisjoint(other.readings)
        if rivals(self.place, other.place):
            return same or not together
        return same and not together

    def part(self) -> Part:
        confidence = round(self.confidence, 3)
        if self.key == GAP or confidence < LEAST_IN_COMPANY:
            return Gap(self.place.box)
        return Word(self.text, confidence, self.place.box, is_doubtful(self.text, confidence))
