"""The live loop: a feed of frames and commands in, events and speech out."""

import itertools
import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import get_args

from edgeread.errors import DeviceError, SettingsError
from edgeread.language.questions import QUESTIONS
from edgeread.language.translation import Translate, Translator
from edgeread.live.adapters.host import Systemd, Thermometer
from edgeread.live.announcing.document import Announcement
from edgeread.live.announcing.guidance import Guide
from edgeread.live.announcing.outbox import Outbox
from edgeread.live.capture.feeds import POLL_SECONDS, Feed, feed_for, is_camera
from edgeread.live.capture.video import Frame
from edgeread.live.events import ErrorEvent, Event, GuidanceEvent, StatusEvent
from edgeread.live.meters.observer import NumberObserver
from edgeread.live.observer import News, Observer
from edgeread.live.requests import Request
from edgeread.live.text_observer import TextObserver
from edgeread.reader import Reader
from edgeread.settings import Command, Region, Settings
from edgeread.speech.speaker import Speaker

HOT_PERIOD = 0.4  # seconds between the frames that are looked at while the machine is hot
SPARSE = 0.999  # seconds between frames, from which each must be judged alone
FAULT_PERIOD = 60.0  # seconds before the same fault is reported again


class Watcher:
    """Iterate over it to run the loop. Any thread may call `command`, `set_regions` and `close`.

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
        self._pipeline = (reader or Reader(**vars(settings.reader))).pipeline
        self._ids = itertools.count(1)
        self.observers: dict[Region | None, Observer] = {}
        self.set_regions(settings.regions)
        self.frame: Frame | None = None  # the newest, the right way up
        self.speaker = Speaker(settings.speech, speak)
        self.faults = self.speaker.faults  # other threads add theirs, to be reported as events
        speech, translator = settings.speech, translate or settings.speech.translate_command
        limits = speech.translate_seconds, speech.own_languages
        self._translator = Translator(translator, *limits) if translator else None
        self._commands: deque[str] = deque(maxlen=32)
        self._guide = Guide()
        self._thermometer = Thermometer(settings.watch.thermometer, settings.watch.hot_celsius)
        self._continuous = settings.watch.mode == "continuous"
        self._paused = self._closed = self._hot = self._seeing = False
        self._camera, self._looked = "starting", -math.inf
        self._request: Request | None = None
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

    def set_regions(self, regions: Sequence[Region]) -> None:
        """Watch these from the next frame on. One that is unchanged keeps what it knows."""
        wanted: Sequence[Region | None] = regions or [None]
        self.observers = {
            region: self.observers.get(region) or self._observer_for(region) for region in wanted
        }

    def close(self) -> None:
        """End the iteration after the current frame."""
        self._closed = True
        if self._translator:
            self._translator.close()

    def _observer_for(self, region: Region | None) -> Observer:
        if region and region.number:
            return NumberObserver(region, self._ids)
        return TextObserver(self._pipeline, region, self.settings.watch.forget_seconds, self._ids)

    @property
    def _watching(self) -> bool:
        return self._continuous and not self._paused

    def _status(self, message: str, outbox: Outbox, now: float) -> Event:
        outbox.say(message)
        return StatusEvent(now, message)

    def _fault(self, message: str, now: float) -> Iterator[Event]:
        self._reported = {
            m: when for m, when in self._reported.items() if now - when < FAULT_PERIOD
        }
        if message not in self._reported:
            self._reported[message] = now
            yield ErrorEvent(now, message)

    def _obey(self, name: str, outbox: Outbox, now: float) -> Iterator[Event]:
        cut_short = outbox.interrupt()
        if name in ("repeat", "spell"):
            yield outbox.again(now, name == "spell") or self._status(
                "nothing read yet", outbox, now
            )
            return
        self._request = None
        if name in ("next", "back"):
            if not outbox.move(1 if name == "next" else -1, self._paused):
                yield self._status("nothing read yet", outbox, now)
        elif name == "pause":
            self._paused = not self._paused
            (outbox.suspend if self._paused else outbox.resume)(cut_short)
            yield self._status("paused" if self._paused else "resumed", outbox, now)
        elif name == "read" or name in QUESTIONS:
            self._request = Request(name, now, outbox.in_hand)
            outbox.clear()
        else:
            outbox.clear()
            if name != "stop":
                self._continuous = not self._continuous if name == "mode" else name == "continuous"
                yield self._status("continuous" if self._continuous else "on demand", outbox, now)

    def _camera_news(
        self, item: Frame | DeviceError, feed: Feed, outbox: Outbox
    ) -> Iterator[Event]:
        before, self._camera = self._camera, "working" if isinstance(item, Frame) else "lost"
        if isinstance(item, DeviceError):
            yield from self._fault(str(item), feed.now())
        if feed.live and self._camera != before:
            back = "ready" if before == "starting" else "camera back"
            yield self._status(
                "camera lost" if self._camera == "lost" else back, outbox, feed.now()
            )

    def _pass_on(self, news: News, feed: Feed, outbox: Outbox) -> Iterator[Event]:
        """The start of a page is spoken at once, while the rest of it is being read."""
        for item in news:
            if isinstance(item, Event):
                yield item
                continue
            outbox.post(item, feed.now())
            if item.opening and not self._commands:
                yield from outbox.deliver(feed.now())

    def _look(self, frame: Frame, previous: Frame | None) -> News:
        sparse = previous is not None and frame.time - previous.time >= SPARSE
        for observer in self.observers.values():
            if previous and sparse:
                yield from observer.conclude(previous.time, last=False)
            yield from observer.look(frame)
            if sparse:
                yield from observer.conclude(frame.time, last=False)

    def _serve(self, request: Request, frame: Frame | None, outbox: Outbox, now: float) -> News:
        """Do what was asked. `frame` is None where the camera has no picture to give."""
        self._request, observers = None, self.observers.values()
        news = (item for observer in observers if frame for item in observer.capture(frame))
        served = False
        for item in request.served(news, outbox.document):
            served = True
            yield item
        if not served:
            failure = request.failure(self._trouble) if frame else "camera lost"
            yield self._status(failure, outbox, now)

    @property
    def _trouble(self) -> str:
        return next(filter(None, (observer.trouble for observer in self.observers.values())), "")

    def _see(self, frame: Frame, feed: Feed, outbox: Outbox) -> Iterator[Event]:
        now, previous, self.frame = frame.time, self.frame, frame
        if feed.live and self._thermometer.hot(now) != self._hot:
            self._hot = not self._hot
            yield StatusEvent(now, "hot, slowing down" if self._hot else "cool again")
        if self._request:
            if self._request.accepts(frame):
                yield from self._pass_on(
                    self._serve(self._request, frame, outbox, now), feed, outbox
                )
            return
        if not self._watching or (self._hot and now - self._looked < HOT_PERIOD):
            return
        self._looked = now
        yield from self._pass_on(self._look(frame, previous), feed, outbox)
        free = not outbox.busy and (self.speaker.idle or not feed.live)
        if self.settings.watch.guidance and free and (hint := self._guide.hint(self._trouble, now)):
            outbox.say(hint, hint=True)
            yield GuidanceEvent(now, hint)

    def _stale(self, now: float, announcement: Announcement) -> bool:
        before = now - self.settings.watch.stale_seconds
        return all(
            observer.withdraw(announcement, before)
            for region, observer in self.observers.items()
            if (region and region.name) == announcement.region
        )

    def _turn(self, feed: Feed, outbox: Outbox, ended: bool = False) -> Iterator[Event]:
        while self._commands:
            yield from self._obey(self._commands.popleft(), outbox, feed.now())
        saw, self._seeing = self._seeing, self._watching and self._camera == "working"
        for observer in self.observers.values() if saw and not self._seeing else ():
            yield from self._pass_on(observer.lose_sight(feed.now()), feed, outbox)
        if self._request and (ended or self._camera == "lost"):
            frame = self.frame if self._camera == "working" else None
            news = self._serve(self._request, frame, outbox, feed.now())
            yield from self._pass_on(news, feed, outbox)
        if feed.live and not self.speaker.idle and not ended:
            outbox.drop(partial(self._stale, feed.now()))
        for event in outbox.deliver(feed.now(), finishing=ended and not feed.live):
            if not (self._closed and isinstance(event, ErrorEvent)):  # closing stops the translator
                yield event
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
                yield from self._camera_news(item, feed, outbox)
            if isinstance(item, Frame):
                yield from self._see(item.rotated(self.settings.camera.rotation), feed, outbox)
            yield from self._turn(feed, outbox)

    def _finish(self, feed: Feed, outbox: Outbox, systemd: Systemd) -> Iterator[Event]:
        """At the end of a recording, say what was still settling, and read on to the end."""
        for observer in self.observers.values() if self._watching else ():
            yield from self._pass_on(observer.conclude(feed.now(), last=True), feed, outbox)
        while not self._closed:
            systemd.feed()
            idle = self.speaker.idle  # before the turn, so that its last fault is reported
            yield from self._turn(feed, outbox, ended=True)
            if idle and self.speaker.idle and not outbox.busy and not outbox.suspended:
                return
            if self.speaker.wait(POLL_SECONDS) and idle:
                time.sleep(POLL_SECONDS / 5)

    def __iter__(self) -> Generator[Event, None, None]:
        source, systemd = self._source, Systemd()
        with ExitStack() as stack:
            stack.callback(self.speaker.close)
            if isinstance(source, str | os.PathLike):
                camera = replace(self.settings.camera, source=os.fspath(source))
                source = feed_for(camera, self._realtime, self.faults.append)
            feed = stack.enter_context(closing(source))
            outbox = Outbox(self.speaker, self._translator, feed.live, self.settings.speech.voice)
            stack.callback(outbox.close)
            systemd.notify("READY=1")
            stack.callback(systemd.notify, "STOPPING=1")
            yield from self._run(feed, outbox, systemd)
            if not self._closed:
                yield from self._finish(feed, outbox, systemd)
