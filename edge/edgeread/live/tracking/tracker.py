"""Lines followed from reading to reading, and snapshots of what they say. Pure logic."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

from edgeread.live.tracking.alignment import align, displacements, key_of
from edgeread.live.tracking.candidates import FIRM, SURE
from edgeread.live.tracking.consensus import Consensus
from edgeread.live.tracking.places import NEIGHBOUR, SAME_ROW, Place, Similarity, Size
from edgeread.live.tracking.sightings import Sighting, Surface, side_cut
from edgeread.recognition.interface import is_number
from edgeread.results import Edge, Part, Word

MOST_MISSES = 3  # in a row, before a line is no longer followed
MOST_OVERLOOKED = 8  # likewise where its pixels seem unchanged, since print may fade slowly
KEPT_SECONDS = 30.0  # for which a line outside the frame may still be joined to those in it
MOST_WORDS = 60  # of a line that scrolls without end, which is then given up as it stands
ALIKE, SURELY_ALIKE = 0.5, 0.8  # the likeness of one text, in its place and out of it
REACH = 2.5  # heights from its expected place, within which a line is known by its text
SCRAP = 2.0  # heights: so little of other text on a scrolling line is the last of that line
SLIDE = 0.015  # of the frame's width between two readings: more than a hand's tremor


@dataclass(frozen=True)
class Snapshot:
    """A line as its readings so far have it, in the pixels of the frame that was read last."""

    id: int
    parts: tuple[Part, ...]
    place: Place
    word_ids: tuple[int, ...] = ()  # of `words`; a word keeps its id while it is followed
    settled: bool = True  # more readings wouldn't change it
    in_view: bool = True
    carried: bool = False  # out of sight, but still part of what is in view
    cut: Edge | None = None  # the side on which an end has yet to be seen
    curved: bool = False  # that end lies round a curve
    joined: bool = False  # it has been seen only a part at a time
    changes: int = 0  # how often its print has been confirmed to change

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple(part for part in self.parts if isinstance(part, Word))

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(key_of(word.text) for word in self.words)

    @property
    def plain(self) -> bool:
        """Whether it needs no reading while it looks the same. A digit's change may not show."""
        sure = all(isinstance(part, Word) and part.confidence >= SURE for part in self.parts)
        return sure and self.settled and not self.joined and not any(map(is_number, self.keys))


@dataclass(eq=False)
class Track:
    """A place, the text that it has, and perhaps a quite different one that may replace it."""

    id: int
    line: Consensus
    seen: float
    challenger: Consensus | None = None
    misses: int = 0
    overlooked: int = 0  # readings in a row that lacked it, though its pixels were as before
    adrift: bool = False  # the view has jumped, so only its text can tell it
    carried: bool = False

    @property
    def clutter(self) -> bool:
        """Whether it was never read with any confidence, and has since been missed."""
        faint = all(word.surest < FIRM for word in self.line.chosen)
        return faint and bool(self.misses) and not (self.carried or self.challenger)

    def move(self, motion: Similarity) -> None:
        for line in filter(None, (self.line, self.challenger)):
            line.move(motion)

    def miss(self, unchanged: bool) -> None:
        self.challenger, self.overlooked = None, self.overlooked + 1
        if (
            unchanged
            and not self.misses
            and self.line.believable
            and self.overlooked <= MOST_OVERLOOKED
        ):
            self.line.overlook()
        else:
            self.misses += 1

    def promote(self) -> None:
        if self.challenger:
            self.challenger.changes += self.line.changes + 1
            self.line, self.challenger, self.misses = self.challenger, None, 0

    def snapshot(self) -> Snapshot:
        line, parts = self.line, self.line.parts()
        end = next((end for end in reversed(line.ends) if end.cut), None)
        endless = len(line.chosen) >= MOST_WORDS
        words = [word for word in line.chosen if isinstance(word.part(), Word)]
        return Snapshot(
            self.id,
            parts,
            line.place,
            tuple(word.id for word in words if line.believable),
            settled=self.carried or endless or (line.settled and not self.misses),
            in_view=not (self.misses or self.carried),
            carried=self.carried,
            cut=end.cut.edge if end and end.cut and not endless else None,
            curved=bool(end and end.curved),
            joined=line.joined,
            changes=line.changes,
        )


def _same_place(a: Place, b: Place) -> bool:
    return a.across(b) < SAME_ROW and a.common(b) > 0.3 * min(a.length, b.length)


def _merit(track: Track, sighting: Sighting) -> float:
    """How well a reading fits a track: by like text nearby, or else by its place. 0 if not."""
    line, place = track.line, sighting.place
    across = line.place.across(place)
    near = across < REACH and line.place.common(place) > -REACH * place.height
    if not (near or track.adrift):
        return 0
    there = not track.adrift and _same_place(line.place, place)
    alignment = align(line.placed, sighting.placed)
    if alignment.likeness < (ALIKE if there else SURELY_ALIKE):
        return 0.1 * there
    anchored = len(alignment.anchors) / max(len(sighting.words), 1)
    return 1 + alignment.likeness + anchored + there - 0.2 * min(across, REACH)


class Tracker:
    def __init__(self, ids: Iterator[int]) -> None:
        self.snapshots: tuple[Snapshot, ...] = ()
        self.drift = Similarity()  # from the frame that was read last to the newest
        self._tracks: list[Track] = []
        self._ids = ids
        self.changed_time = -math.inf  # when a line was last confirmed to change
        self._read_time = 0.0

    @property
    def undecided(self) -> bool:
        """Whether more readings would help."""
        return any(line.words and not line.settled for line in self.snapshots)

    def places(self) -> dict[int, Place]:
        """Where the lines that have words lie in the newest frame, by their ids."""
        lines = (line for line in self.snapshots if line.in_view and line.words)
        return {line.id: line.place.moved(self.drift) for line in lines}

    def move(self, motion: Similarity) -> None:
        self.drift = self.drift.then(motion)

    def lose_place(self) -> None:
        """The view has jumped. Each line has one reading in which to turn up again."""
        self._tracks = [track for track in self._tracks if not track.carried]
        for track in self._tracks:
            track.adrift, track.misses, track.challenger = True, MOST_MISSES - 1, None
        self._publish()

    def clear(self) -> None:
        self._tracks = []
        self._publish()

    def update(
        self,
        sightings: Sequence[Sighting],
        surface: Surface,
        now: float,
        skipped: Collection[int] = (),
        unchanged: Collection[int] = (),
    ) -> None:
        """Add a frame's reading.

        `skipped` has the ids of lines that were found but not read, and `unchanged` of those whose
        pixels are as before, which are therefore still there whatever was found.
        """
        self._tracks = [track for track in self._tracks if len(track.line.chosen) < MOST_WORDS]
        before = {track: track.line.place.centre for track in self._tracks}
        for track in self._tracks:
            track.move(self.drift)
        self._register(sightings, skipped)
        self.drift, self._read_time = Similarity(), now
        matches, new = self._match(sightings)
        read = [sighting.place for sighting in sightings if sighting.words]
        for track, sighting in matches.items():
            drift = track.line.place.centre - before[track]
            self._observe(track, sighting, drift, surface, track.id in unchanged)
        for track in self._tracks:
            if track.id in skipped:
                track.misses, track.adrift = 0, False
            elif track not in matches:
                absorbed = any(_same_place(track.line.place, place) for place in read)
                track.miss(track.id in unchanged and not absorbed)
        self._retire(read, matches, surface.size, now)
        self._tracks += [Track(next(self._ids), Consensus(s, self._ids), now) for s in new]
        self._publish()

    def conclude(self, changes: bool = True) -> None:
        """The picture that was read last is all the evidence that there will be.

        Without `changes`, a line that it contradicts stays undecided.
        """
        for track in self._tracks:
            if track.challenger and track.challenger.believable and changes:
                track.promote()
            track.line.conclude(changes)
        self._tracks = [t for t in self._tracks if t.carried or not (t.misses and changes)]
        self._publish()

    def _publish(self) -> None:
        before = {line.id: line.changes for line in self.snapshots}
        self.snapshots = tuple(track.snapshot() for track in self._tracks if not track.clutter)
        if any(line.changes > before.get(line.id, line.changes) for line in self.snapshots):
            self.changed_time = self._read_time

    def _register(self, sightings: Sequence[Sighting], skipped: Collection[int]) -> None:
        """Put lines where their words were read. Those that weren't go along with the most."""
        tracks = [track for track in self._tracks if track.id not in skipped]
        moves = displacements([t.line.placed for t in tracks], [s.placed for s in sightings])
        usual = sorted([*moves.values(), *[0j] * len(skipped)], key=abs)
        for n, track in enumerate(tracks) if moves else ():
            track.move(Similarity(shift=moves.get(n, usual[len(usual) // 2])))

    def _match(self, sightings: Sequence[Sighting]) -> tuple[dict[Track, Sighting], list[Sighting]]:
        """Each track's reading, and the readings of new lines. A line read in pieces is joined."""
        offers = [
            (merit, track, sighting)
            for sighting in sightings
            for track in self._tracks
            if (merit := _merit(track, sighting))
        ]
        pieces: dict[Track, list[Sighting]] = {}
        taken: set[int] = set()
        offers.sort(key=lambda offer: -offer[0])
        for _, track, sighting in offers:
            if track not in pieces and id(sighting) not in taken:
                pieces[track] = [sighting]
                taken.add(id(sighting))
        for _, track, sighting in offers:
            if id(sighting) not in taken and _same_place(track.line.place, sighting.place):
                pieces[track].append(sighting)
                taken.add(id(sighting))
        matches = {track: _joined(own) for track, own in pieces.items()}
        return matches, [sighting for sighting in sightings if id(sighting) not in taken]

    def _observe(
        self, track: Track, sighting: Sighting, drift: complex, surface: Surface, unchanged: bool
    ) -> None:
        line, adrift, track.adrift = track.line, track.adrift, False
        alignment = align(line.placed, sighting.placed)
        slide = drift + alignment.shift
        if abs((slide / line.place.direction).real) > SLIDE * surface.size[0] and not adrift:
            sighting = sighting.sliding_in(slide, surface.size)
        if not sighting.words and line.believable:
            track.miss(unchanged)
        elif alignment.likeness >= ALIKE or unchanged or not line.believable:
            line.add(sighting, surface, unchanged)
            track.challenger, track.misses, track.overlooked = None, 0, 0
        elif line.joined and sighting.place.length < SCRAP * sighting.place.height:
            track.miss(unchanged=False)
        else:
            self._challenge(track, sighting, surface)

    def _challenge(self, track: Track, sighting: Sighting, surface: Surface) -> None:
        """Unrelated text is counted apart, so that no word of one sign joins the next."""
        rival = track.challenger
        if rival and align(rival.placed, sighting.placed).likeness >= ALIKE:
            rival.add(sighting, surface)
        else:
            rival = track.challenger = Consensus(sighting, self._ids)
        track.misses += 1
        if rival.believable and (rival.settled or track.misses >= MOST_MISSES):
            track.promote()

    def _retire(
        self, read: list[Place], matches: dict[Track, Sighting], size: Size, now: float
    ) -> None:
        """Stop following what has gone, but not what has scrolled or turned out of sight."""
        joined = [t.line.place for t in self._tracks if t.line.partial and not t.misses]
        worded = [t.line.place for t in self._tracks if t.line.believable]
        kept = []
        for track in self._tracks:
            place = track.line.place
            track.seen = track.seen if track.misses else now
            turned = track.line.firm and any(place.across(other) < NEIGHBOUR for other in joined)
            known = track.line.firm or track.line.settled or not track.line.believable
            scrolled = known and side_cut(place, size, least_room=0.5) is not None
            hidden = not track.adrift and (turned or scrolled)
            track.carried = bool(track.misses) and hidden and now - track.seen < KEPT_SECONDS
            absorbed = (
                track.misses
                and track not in matches
                and any(_same_place(place, other) for other in read)
            )
            sliver = track.carried and not track.line.believable
            absorbed = absorbed or (sliver and any(place.across(other) < 1 for other in worded))
            if not absorbed and (track.carried or track.misses < MOST_MISSES):
                kept.append(track)
        self._tracks = kept


def _joined(pieces: list[Sighting]) -> Sighting:
    worded = [piece for piece in pieces if piece.parts] or pieces[:1]
    line = pieces[0].place
    worded.sort(key=lambda piece: line.offset(piece.place.centre).real)
    return reduce(Sighting.followed_by, worded)
