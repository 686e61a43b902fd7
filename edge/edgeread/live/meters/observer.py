"""A number region in the live loop: bursts of frames in, `value` events out."""

import math
from collections.abc import Iterator, Sequence

from edgeread.live.announcing.document import Announcement
from edgeread.live.capture.video import Frame
from edgeread.live.events import ValueEvent
from edgeread.live.meters.gauge import Gauge
from edgeread.live.meters.numerals import Numeral, Reason
from edgeread.live.meters.rules import History
from edgeread.results import Block, Line
from edgeread.settings import Region

BURST_FRAMES, BURST_SECONDS = 6, 0.5  # frames that are read together
PATIENCE = 2.0  # seconds of trying again before a failure is told, if the interval is as long
HEARTBEAT = 55.0  # seconds after which a reading is told even if nothing has changed
NEW_REASON = 5.0  # seconds after which another reason for having no value is told
EARLY = 0.02  # seconds by which a frame may precede its turn, since time stamps are rounded


class NumberObserver:
    """Between readings it does nothing, so a long interval costs next to nothing."""

    trouble = ""

    def __init__(self, region: Region, ids: Iterator[int]) -> None:
        assert region.number
        self._name, self._interval = region.name, region.number.interval_seconds
        self._gauge, self._history = Gauge(region), History(region.number)
        self._ids = ids
        self._frames: list[Frame] = []
        self._due = -math.inf
        self._attempt_start: float | None = None
        self._told: ValueEvent | None = None
        self._untold: ValueEvent | None = None  # a failure that may yet pass
        self.in_view: Sequence[Line] = ()

    def look(self, frame: Frame) -> Iterator[ValueEvent]:
        first = self._frames[0] if self._frames else None
        if first and (
            frame.time - first.time > BURST_SECONDS or frame.pixels.shape != first.pixels.shape
        ):
            yield from self._read(patient=len(self._frames) > 1)
        if self._frames or frame.time >= self._due:
            self._frames.append(Frame(frame.time, frame.pixels))
        if len(self._frames) == BURST_FRAMES:
            yield from self._read(patient=True)

    def capture(self, frame: Frame) -> Iterator[ValueEvent | Announcement]:
        """Only a value that is asked for is spoken."""
        self._frames, self._told = [frame], None
        yield from self._read(patient=False)
        if self.in_view:
            blocks = (Block(tuple(self.in_view)),)
            yield Announcement(blocks, next(self._ids), blocks, self._name)

    def conclude(self, now: float, last: bool) -> Iterator[ValueEvent]:
        if self._frames:
            yield from self._read(patient=False)
        elif self._untold:
            yield from self._tell(self._untold)

    def lose_sight(self, now: float) -> Iterator[ValueEvent]:
        self._frames, self._due, self.in_view = [], -math.inf, ()
        return self._tell(ValueEvent(now, region=self._name, reason=Reason.NO_PICTURE))

    def withdraw(self, announcement: Announcement, before: float) -> bool:
        return False

    def _event(self, frames: Sequence[Frame]) -> ValueEvent:
        now, (verdict, line) = frames[-1].time, self._gauge.read(frames)
        if isinstance(verdict, Numeral):
            verdict = self._history.judge(verdict, now) or verdict
        if not isinstance(verdict, Numeral) or line is None:
            self.in_view = ()
            return ValueEvent(now, region=self._name, reason=str(verdict))
        self.in_view = (line,)
        return ValueEvent(now, region=self._name, text=verdict.text, value=verdict.number)

    def _read(self, patient: bool) -> Iterator[ValueEvent]:
        """`patient` says that more frames will follow soon, so a failure may be tried again."""
        frames, self._frames = self._frames, []
        event, start = self._event(frames), frames[0].time
        first_try = self._attempt_start is None
        began = start if self._attempt_start is None else self._attempt_start
        in_time = first_try or start - began < min(self._interval, PATIENCE)
        had_value = self._told is None or self._told.value is not None
        if event.value is None and patient and in_time and (had_value or self._interval > PATIENCE):
            self._untold, self._attempt_start = event, began  # perhaps a hand, or a digit turning
        else:
            self._due = began + self._interval - EARLY
            yield from self._tell(event)

    def _tell(self, event: ValueEvent) -> Iterator[ValueEvent]:
        told, self._untold, self._attempt_start = self._told, None, None
        quiet = HEARTBEAT if told and told.reason == event.reason else NEW_REASON
        if not told or told.text != event.text or event.time - told.time >= quiet:
            self._told = event
            yield event
