"""Texts on their way to speech: in turn, translated off the camera thread, and never stale."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from edgeread.errors import DeviceError
from edgeread.language.sentences import running_text, translated
from edgeread.language.translation import Translator
from edgeread.live.announcing.document import Announcement, Document
from edgeread.live.events import ErrorEvent, Event, StatusEvent, TextEvent
from edgeread.results import Block
from edgeread.speech.speaker import Speaker
from edgeread.speech.wording import spellings, spoken

CAPTURED, ENDED = "got it", "end of text"
TOGETHER = 2.0  # seconds within which the signs that are read make one document
KEPT = 60.0  # seconds since a page was last listened to, for which no sign replaces it
MOST_PAGES = 3  # that wait for their turn


class Outbox:
    """With a live camera a text waits here until the speaker is free, so its event is never early.

    A recording outruns speech, so its texts are handed over at once, and none is stale.
    """

    def __init__(
        self, speaker: Speaker, translator: Translator | None, live: bool, voice: str | None
    ) -> None:
        self._speaker, self._translator, self._live, self._voice = speaker, translator, live, voice
        self.document: Document | None = None  # what `next` and `back` move through
        self.suspended = False  # whether a pause holds that document up
        self._current: Document | None = None  # that one, or a sign that is said beside it
        self._waiting: deque[Document] = deque()
        self._pool = ThreadPoolExecutor(1)
        self._translations: dict[Block, Future[str]] = {}
        self._last: tuple[Block, TextEvent] | None = None
        self._spelled = 0  # times that it has been
        self._saying: Document | None = None  # whose unit the speaker was given last
        self._hinting = self._paused = False

    @property
    def busy(self) -> bool:
        current = self._current
        waiting = self._waiting and not self._paused
        return bool(waiting or (current and (current.upcoming or current.ended)))

    @property
    def in_hand(self) -> bool:
        """Whether the listener is in the middle of the document, or has just had an answer."""
        asked = self._last is not None and self._last[1].question is not None
        return self.document is not None and (self.document.playing or self.suspended or asked)

    def say(self, message: str, hint: bool = False) -> None:
        """Say something that wasn't read. A `hint` gives way to any text."""
        self._speaker.say(message)
        self._saying, self._hinting = None, hint

    def post(self, announcement: Announcement, now: float) -> None:
        newest = self._waiting[-1] if self._waiting else self._current
        if newest and newest.source.opening:
            newest.extend(announcement)
            return
        if self._live and announcement.tracks:  # a display's new value replaces one that waits
            self.drop(lambda old: set(old.tracks) <= set(announcement.tracks))
        pages = [document for document in self._waiting if document.source.page]
        if announcement.page and len(pages) >= MOST_PAGES and self._live:
            self._waiting.remove(pages[0])
        self._waiting.append(Document(announcement, now))
        self._translate(self._waiting[-1])

    def drop(self, unwanted: Callable[[Announcement], bool]) -> None:
        """Forget some of the signs that wait."""
        waiting = self._waiting
        self._waiting = deque(d for d in waiting if not (d.source.tracks and unwanted(d.source)))

    def interrupt(self) -> bool:
        """Fall silent. The result says whether that cut a unit of the document short."""
        cut_short = self._saying is self.document and not self._speaker.idle
        self._speaker.stop()
        self._saying = None
        return cut_short

    def clear(self) -> None:
        """Stop reading, and drop what waits. The document keeps its cursor."""
        self._waiting.clear()
        self.suspended = self._paused = False
        for document in filter(None, (self._current, self.document)):
            document.halt(interrupted=False)

    def suspend(self, cut_short: bool) -> None:
        """Stop reading until `resume`. Pages that wait go on waiting."""
        document = self.document
        unfinished = document is not None and (document.playing or cut_short)
        pages = [other for other in self._waiting if other.source.page]
        self.clear()
        self._waiting, self._paused = deque(pages), True
        if document and unfinished:
            document.halt(cut_short)
            self.suspended = True

    def resume(self, cut_short: bool) -> None:
        if self.document and (self.suspended or self.document.playing):
            self.document.halt(cut_short)
            self.document.playing, self._current = True, self.document
        self.suspended = self._paused = False

    def move(self, steps: int, paused: bool) -> bool:
        """Go on from another unit, or only say it while `paused`. False with nothing to say."""
        if self.document:
            self.document.move(steps, play=not paused)
            self._current, self.suspended = self.document, paused
        return self.document is not None

    def again(self, now: float, spell: bool) -> Event | None:
        """Say the last text once more, or spell it: its numbers first, and then all of it."""
        if self._last is None:
            return None
        unit, event = self._last
        speech = event.spoken
        if spell:
            choices = spellings(unit)
            speech = choices[self._spelled % len(choices)]
            self._spelled += 1
        self.say(speech)
        return replace(event, time=now, spoken=speech, repeat=True)

    def deliver(self, now: float, finishing: bool = False) -> Iterator[Event]:
        """Hand over what is due. When `finishing` a recording, wait for its translations."""
        while self.busy and (self._speaker.idle or self._hinting or not self._live):
            current = self._current
            if current and current.ended:
                yield from self._end(current, now)
            elif current and current.upcoming:
                translation = self._translate(current)
                if translation and not translation.done() and not finishing:
                    return
                yield from self._say_next(current, now if self._live else current.time)
            else:
                self._current = self._waiting.popleft()

    def _translate(self, document: Document) -> Future[str] | None:
        """Start on the next units of a document. The result is for the first of them."""
        if not self._translator:
            return None
        for unit in document.upcoming:
            if unit not in self._translations:
                self._translations[unit] = self._pool.submit(translated, unit, self._translator)
        documents = filter(None, (self._current, *self._waiting))
        wanted = {unit for other in documents for unit in other.upcoming}
        for unit in self._translations.keys() - wanted:
            self._translations.pop(unit).cancel()
        return self._translations[document.upcoming[0]] if document.upcoming else None

    def _end(self, document: Document, now: float) -> Iterator[Event]:
        asked = document.overran
        document.halt(interrupted=False)
        self.suspended &= document is not self.document
        if document.source.page or asked:
            self.say(ENDED)
            yield StatusEvent(now if self._live else document.time, ENDED)

    def _keep(self, document: Document) -> None:
        """Make a new text the document, or add it to the signs that were read with it."""
        kept, sign = self.document, bool(document.source.tracks)
        if sign and kept and kept.source.tracks and document.time - kept.time < TOGETHER:
            document.precede(kept)
        if not (sign and kept and kept.source.page and document.time - kept.time < KEPT):
            self.document, self.suspended = document, False

    def _say_next(self, document: Document, time: float) -> Iterator[Event]:
        first = document.cursor < 0
        if first and document.source.question is None:
            self._keep(document)
        repeat, unit, translation = document.heard, document.take(), None
        try:
            translation = self._translations[unit].result() if self._translator else None
        except DeviceError as error:
            yield ErrorEvent(time, f"{error}; the original is said")
        speech = spoken(unit, translation, self._voice)
        event = replace(_event(unit, document.source, time), spoken=speech, translation=translation)
        self._last, self._spelled, document.time = (unit, event), 0, time
        if first and document.source.page:  # in one utterance, so that it delays nothing
            speech = f"{CAPTURED.capitalize()}. {speech}"
            yield StatusEvent(time, CAPTURED)
        if self._hinting and self._live:
            self._speaker.stop()
        self.say(speech)
        self._saying = document
        yield replace(event, spoken=speech, repeat=repeat)

    def close(self) -> None:
        if self._translator:
            self._translator.close()
        self._pool.shutdown(wait=False, cancel_futures=True)


def _event(unit: Block, source: Announcement, time: float) -> TextEvent:
    return TextEvent(
        time,
        id=source.id,
        box=unit.box,
        text=unit.text,
        confidence=unit.confidence,
        doubtful=tuple(word.text for word in unit.words if word.doubtful),
        sentence=running_text(unit),
        spoken="",
        region=source.region,
        question=source.question,
    )
