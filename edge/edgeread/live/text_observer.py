"""A region that is watched for text: its frames in, and what there is to say about them out."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from edgeread.core.arrays import Bytes
from edgeread.core.bands import Bands
from edgeread.errors import DeviceError
from edgeread.language.sentences import units
from edgeread.live.announcing.aiming import Aim, Stage
from edgeread.live.announcing.document import Announcement, continued, one_line, utterances
from edgeread.live.announcing.guidance import DARK, diagnose
from edgeread.live.announcing.policy import Policy
from edgeread.live.capture.video import Frame
from edgeread.live.frame_reading import FrameReading, read_frame
from edgeread.live.frame_selection import FrameSelector
from edgeread.live.observer import News
from edgeread.live.pages import DENSE_LINES, Capture, Sheet, after, survey
from edgeread.live.tracking.motion import Thumbnail
from edgeread.live.tracking.places import Place
from edgeread.live.tracking.sightings import Picture, Sighting
from edgeread.live.tracking.tracker import Tracker
from edgeread.pipeline import Pipeline
from edgeread.results import Block, Line, Part
from edgeread.settings import Region

# Seconds for which one picture must last before new text in it, or a change, is taken as it stands.
STOOD, STOOD_CHANGE = 0.1, 0.3


class TextObserver:
    """Signs are tracked line by line. In the whole frame, dense print is captured as a page."""

    def __init__(
        self, pipeline: Pipeline, region: Region | None, forget_seconds: float, ids: Iterator[int]
    ) -> None:
        self.region, self._ids = region, ids
        self._pipeline = pipeline.allowing(region.characters if region else None)
        self.tracker, self._policy = Tracker(ids), Policy(forget_seconds)
        self._selector, self._aim = FrameSelector(), Aim()
        self.readings = 0
        self._frame: Frame | None = None  # the newest that was looked at
        self._origin, self._trouble = (0, 0), ""
        self._concluded = 0.0  # the seconds of standing by which the last reading was judged

    @property
    def trouble(self) -> str:
        thumbnail, hindrance = self._selector.steadiness.thumbnail, self._policy.hindrance
        if thumbnail and thumbnail.brightness < DARK and not self.tracker.snapshots:
            return "too dark"
        if self._aim.hint or not hindrance:
            return self._aim.hint or self._trouble
        if hindrance.curved:
            return "keep turning"
        if hindrance.joined:
            return "more to come"
        return f"text cut off at the {hindrance.edge}" if self._selector.steadiness.at_rest else ""

    @property
    def in_view(self) -> Sequence[Line]:
        def moved(part: Part) -> Part:
            return replace(part, box=Place.of(part.box).moved(self.tracker.drift).box)

        lines = [line for line in self.tracker.snapshots if line.in_view and line.words]
        return [Line.of(list(map(moved, line.parts))).moved(*self._origin) for line in lines]

    def look(self, frame: Frame) -> News:
        now, selector = frame.time, self._selector
        if selector.dozing(now) and not self.tracker.undecided:
            return
        self._follow(frame)
        if selector.worth_reading(now, self.tracker, self._policy.waiting):
            self._read(frame)
        elif selector.same_picture:
            self._judge(now - selector.read_time)
        if self._aim.ready(selector.steadiness.at_rest, now) and selector.steadiness.sharpest:
            yield from self._capture_page(frame)
        yield from self._decide(now, hurry=False)

    def capture(self, frame: Frame) -> News:
        self._follow(frame)
        capture = self._capture_of(frame)
        opening = capture.opening()
        if opening:
            yield self._page(opening, (), opening=True)
        blocks = capture.blocks(self._thumbnail)
        self._policy.memory.record_capture(blocks, frame.time)
        self.tracker.clear()
        self._selector.forget_reading()
        self._trouble = diagnose(capture.reading, self._thumbnail, bool(blocks))
        if opening or capture.is_page:
            self._aim.note_capture(True, frame.time)
            yield self._page(list(after(opening, blocks)), blocks)
        elif blocks:
            yield self._signs(blocks)

    def conclude(self, now: float, last: bool) -> News:
        self._judge(STOOD if last else STOOD_CHANGE)
        if self._frame and self._aim.ready(True, now):
            yield from self._capture_page(self._frame._replace(still=None))
        yield from self._decide(now, hurry=last)

    def lose_sight(self, now: float) -> News:
        self._policy.memory.suspend(now)
        self.tracker.lose_place()
        self._aim.lose_place()
        self._selector.forget_reading()
        yield from ()

    def withdraw(self, announcement: Announcement, before: float) -> bool:
        return self._policy.withdraw(announcement.tracks, before)

    @property
    def _thumbnail(self) -> Thumbnail:
        assert self._selector.steadiness.thumbnail
        return self._selector.steadiness.thumbnail

    def _cropped(self, pixels: Bytes) -> Bytes:
        return self.region.cropped(pixels) if self.region else pixels

    def _follow(self, frame: Frame) -> None:
        """Carry the tracked lines along with the camera."""
        self._frame = frame
        if self.region:
            height, width = frame.pixels.shape[:2]
            self._origin = self.region.bounds(width, height)[:2]
        if motion := self._selector.follow(self._cropped(frame.pixels), frame.time):
            self.tracker.move(motion.forward)
        else:
            self.tracker.lose_place()
            self._aim.lose_place()

    def _sheet(self, surface: Picture, lines: Bands) -> Sheet | None:
        return None if self.region else survey(lines, surface.size, self._thumbnail)

    def _wanted(self, surface: Picture, lines: Bands) -> bool:
        return self._aim.wants_lines(self._sheet(surface, lines))

    def _read(self, frame: Frame) -> None:
        now, surface = frame.time, Picture(self._cropped(frame.pixels))
        pixels = self._cropped(frame.colour() if frame.colour else frame.pixels)
        wanted = partial(self._wanted, surface)
        places = self.tracker.places().items()
        unchanged = {n: place for n, place in places if self._selector.unchanged(place)}
        known = (line for line in self.tracker.snapshots if line.plain)
        expected = {line.id: unchanged[line.id] for line in known if line.id in unchanged}
        reading = read_frame(self._pipeline, pixels, expected, wanted)
        sheet = self._sheet(surface, reading.found)
        self._policy.frame_size = None if self.region else surface.size
        tracked = self._aim.wants_lines(sheet)
        self._aim.observe(sheet, sheet is not None and self._selector.changed, now)
        if tracked:
            sightings = self._sightings(reading, surface)
            self.tracker.update(sightings, surface, now, reading.skipped, unchanged)
        read = any(line.in_view and line.words == line.parts for line in self.tracker.snapshots)
        self._trouble = diagnose(reading, self._thumbnail, read)
        self._selector.note_reading(now)
        self.readings, self._concluded = self.readings + 1, 0.0

    def _sightings(self, reading: FrameReading, surface: Picture) -> list[Sighting]:
        if self.region:  # whose edges are meant
            return [Sighting(tuple(line)) for line in reading.whole_lines()]
        lines = self.tracker.snapshots
        return reading.sightings(
            surface, [line.place for line in lines if line.curved and line.cut]
        )

    def _judge(self, stood: float) -> None:
        """Take the last reading as it stands, once its picture has lasted long enough."""
        due = STOOD_CHANGE if stood >= STOOD_CHANGE else STOOD if stood >= STOOD else 0
        if due > self._concluded:
            self.tracker.conclude(changes=due == STOOD_CHANGE)
            self._concluded = due

    def _decide(self, now: float, hurry: bool) -> News:
        lines, stage = self.tracker.snapshots, self._aim.stage
        if stage is Stage.CAPTURED:
            self._policy.memory.page_in_view(now)
        if stage not in (Stage.NO_PAGE, Stage.NOT_A_PAGE) and not self._aim.joined:
            self._policy.observe(lines, now)
            return
        said = self._policy.decide(lines, now, hurry, together=self._aim.joined)
        blocks = [utterance.block for utterance in said]
        if self._aim.joined and sum(len(block.lines) for block in blocks) >= DENSE_LINES:
            yield self._page(units(continued(blocks)), blocks)
            return
        for block, tracks in said:
            yield replace(self._signs([block]), tracks=tracks)

    def _capture_of(self, frame: Frame) -> Capture:
        pixels = None
        with suppress(DeviceError):  # the feed reports a lost camera
            pixels = frame.still() if frame.still else None
        if pixels is None:
            pixels = frame.colour() if frame.colour else frame.pixels
        surface = Picture(self._cropped(frame.pixels))
        return Capture(self._pipeline, self._cropped(pixels), surface, framed=not self.region)

    def _capture_page(self, frame: Frame) -> News:
        """Read dense print, and say it unless it has been said."""
        capture, memory, now = self._capture_of(frame), self._policy.memory, frame.time
        opening = [] if self._aim.same_sheet else capture.opening()
        opening = [] if memory.knows(opening) else opening
        if opening:
            yield self._page(opening, (), opening=True)
        blocks = capture.blocks(self._thumbnail)
        known = not opening and memory.knows(blocks)
        amended = memory.amendments(blocks) if known else []
        if opening or capture.is_page:
            memory.record_capture(blocks, now, again=known and not amended)
            self.tracker.clear()
            self._selector.note_reading(now)
            if amended and self._aim.same_sheet:
                yield self._signs([Block((line,)) for line in amended])
            elif amended or not known:
                yield self._page(list(after(opening, blocks)), blocks)
        else:
            self._selector.forget_reading()
        self._aim.note_capture(bool(opening) or capture.is_page, now)

    def _signs(self, blocks: Sequence[Block]) -> Announcement:
        moved = tuple(block.moved(*self._origin) for block in blocks) if self.region else blocks
        name = self.region.name if self.region else None
        return Announcement(utterances(moved), next(self._ids), tuple(moved), name)

    def _page(
        self, sentences: Sequence[Block], blocks: Sequence[Block], opening: bool = False
    ) -> Announcement:
        said = tuple(one_line(unit).moved(*self._origin) for unit in sentences)
        whole = self._signs(blocks)
        return replace(whole, units=said, page=True, opening=opening)
