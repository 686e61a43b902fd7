"""The live loop: a feed of frames and commands in, events and speech out."""

import itertools
import math
import os
from collections import deque
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import get_args

from edgeread.errors import DeviceError, SettingsError
from edgeread.language.translation import Translate, Translator
from edgeread.live.adapters.host import Systemd, Thermometer
from edgeread.live.announcing.guidance import Guide
from edgeread.live.announcing.outbox import Outbox
from edgeread.live.capture.feeds import Feed, feed_for, is_camera
from edgeread.live.capture.video import Frame
from edgeread.live.events import ErrorEvent, Event, GuidanceEvent, StatusEvent
from edgeread.live.frame_selection import FrameSelector
from edgeread.reader import Reader
from edgeread.settings import Command, Settings
from edgeread.speech.speaker import Speaker

HOT_PERIOD = 0.4  # seconds between the frames that are looked at while the machine is hot
DEMAND_READINGS = 3  # frames combined for "read now"
FAULT_PERIOD = 60.0  # seconds before the same fault is reported again


class Watcher:
    """Iterate over it to run the loop. `command` and `close` may be called from any thread.

    `source` and `reader` override the settings. `speak` and `translate` replace the engine and the
    translation command. With no settings and no `speak`, nothing is said aloud.
    """

    def __init__(
        self,
        source: str | os.PathLike[str] | Feed | None = None,
        settings: Settings | None = None,
        *,
        reader: Reader | None = None,
        speak: Callable[[str], object] | None = None,
        translate: Translate | None = None,
        realtime: bool = False,
    ) -> None:
        self.settings = settings = settings or Settings(
            speech=replace(Settings().speech, engine="none")
        )
        self._source, self._realtime = source or settings.camera.source, realtime
        pipeline, ids = (reader or Reader(**vars(settings.reader))).pipeline, itertools.count(1)
        self.selectors = [
            FrameSelector(pipeline, region, settings.watch.forget_seconds, ids)
            for region in settings.regions or [None]
        ]
        self.speaker = Speaker(settings.speech, speak)
        self.faults = self.speaker.faults  # other threads add theirs, to be reported as events
        translator = translate or settings.speech.translate_command
        self._translator = (
            Translator(translator, settings.speech.translate_seconds) if translator else None
        )
        self._commands: deque[str] = deque(maxlen=32)
        self._guide, self._thermometer = (
            Guide(),
            Thermometer(settings.watch.thermometer, settings.watch.hot_celsius),
        )
        self._continuous = settings.watch.mode == "continuous"
        self._paused = self._closed = self._hot = False
        self._camera = "starting"
        self._demand, self._looked = 0, -math.inf
        self._reported: dict[str, float] = {}

    @property
    def live(self) -> bool:
        """Whether frames come at their own pace."""
        if isinstance(self._source, str | os.PathLike):
            return self._realtime or is_camera(os.fspath(self._source))
        return self._source.live

    def command(self, name: Command) -> None:
        if name not in get_args(Command):
            raise SettingsError(f"{name!r} is not one of {', '.join(get_args(Command))}")
        self._commands.append(name)
        if name == "stop":  # at once, even while a frame is being read
            self.speaker.stop()

    def close(self) -> None:
        """End the iteration after the current frame."""
        self._closed = True

    def _status(self, message: str, now: float) -> Event:
        self.speaker.say(message)
        return StatusEvent(now, message)

    def _fault(self, message: str, now: float) -> Iterator[Event]:
        self._reported = {
            m: when for m, when in self._reported.items() if now - when < FAULT_PERIOD
        }
        if message not in self._reported:
            self._reported[message] = now
            yield ErrorEvent(now, message)

    def _obey(self, name: str, outbox: Outbox, now: float) -> Iterator[Event]:
        self.speaker.stop()
        if name in ("repeat", "spell"):
            yield outbox.again(now, name == "spell") or self._status("nothing read yet", now)
            return
        outbox.clear()
        self._demand = DEMAND_READINGS * (name == "read")
        if name == "read" and self._camera == "lost":
            self._demand = 0
            yield self._status("camera lost", now)
        elif name == "pause":
            self._paused = not self._paused
            yield self._status("paused" if self._paused else "resumed", now)
        elif name in ("mode", "continuous", "on-demand"):
            self._continuous = not self._continuous if name == "mode" else name == "continuous"
            yield self._status("continuous" if self._continuous else "on demand", now)

    def _camera_news(self, item: Frame | DeviceError, live: bool, now: float) -> Iterator[Event]:
        before, self._camera = self._camera, "working" if isinstance(item, Frame) else "lost"
        if isinstance(item, DeviceError):
            yield from self._fault(str(item), now)
        if live and self._camera != before:
            back = "ready" if before == "starting" else "camera back"
            yield self._status("camera lost" if self._camera == "lost" else back, now)

    def _see(self, frame: Frame, outbox: Outbox, live: bool) -> Iterator[Event]:
        now = frame.time
        if live and self._thermometer.hot(now) != self._hot:
            self._hot = not self._hot
            yield StatusEvent(now, "hot, slowing down" if self._hot else "cool again")
        resting = (
            self._paused or not self._continuous or (self._hot and now - self._looked < HOT_PERIOD)
        )
        if resting and not self._demand:
            return
        self._looked, demanded, self._demand = now, self._demand, max(self._demand - 1, 0)
        for selector in self.selectors:
            if selector.look(frame, force=demanded > 0) and not self._demand:
                for utterance in selector.decide(now, everything=demanded > 0):
                    outbox.post(utterance, now)
        trouble = next((selector.trouble for selector in self.selectors if selector.trouble), "")
        guiding = self.settings.watch.guidance and not outbox and (self.speaker.idle or not live)
        if demanded == 1 and not outbox:
            yield self._status(trouble or "no text", now)
        elif guiding and (hint := self._guide.hint(trouble, now)):
            self.speaker.say(hint)
            yield GuidanceEvent(now, hint)

    def _turn(self, feed: Feed, outbox: Outbox) -> Iterator[Event]:
        while self._commands:
            yield from self._obey(self._commands.popleft(), outbox, feed.now())
        yield from outbox.deliver(feed.now())
        while self.faults:
            yield from self._fault(self.faults.popleft(), feed.now())

    def _run(self, feed: Feed, outbox: Outbox, systemd: Systemd) -> Iterator[Event]:
        """Until the feed ends or `close` is called."""
        while not self._closed:
            systemd.feed()
            try:
                item = feed.take()
            except StopIteration:
                return
            if item is not None:
                yield from self._camera_news(item, feed.live, feed.now())
            if isinstance(item, Frame):
                yield from self._see(item.rotated(self.settings.camera.rotation), outbox, feed.live)
            yield from self._turn(feed, outbox)

    def _finish(self, feed: Feed, outbox: Outbox) -> Iterator[Event]:
        """At the end of a recording, say what was still settling and let the speaker finish."""
        for selector in self.selectors if self._continuous and not self._paused else ():
            for utterance in selector.decide(feed.now(), hurry=True):
                outbox.post(utterance, feed.now())
        yield from outbox.deliver(feed.now(), finishing=True)
        while not self._closed and not self.speaker.wait(0.05):
            yield from self._turn(feed, outbox)
        yield from self._turn(feed, outbox)

    def __iter__(self) -> Generator[Event, None, None]:
        source, systemd = self._source, Systemd()
        with ExitStack() as stack:
            stack.callback(self.speaker.close)
            if isinstance(source, str | os.PathLike):
                source = feed_for(
                    replace(self.settings.camera, source=os.fspath(source)), self._realtime
                )
            feed = stack.enter_context(closing(source))
            outbox = Outbox(
                self.speaker, self._translator, feed.live, self.settings.watch.stale_seconds
            )
            stack.callback(outbox.close)
            systemd.notify("READY=1")
            stack.callback(systemd.notify, "STOPPING=1")
            yield from self._run(feed, outbox, systemd)
            if not self._closed:
                yield from self._finish(feed, outbox)
