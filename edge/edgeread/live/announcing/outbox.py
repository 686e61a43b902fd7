"""Texts on their way to speech: translated off the camera thread, and dropped when stale."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

from edgeread.errors import DeviceError
from edgeread.language.sentences import sentence
from edgeread.language.translation import Translator
from edgeread.live.announcing.policy import Utterance
from edgeread.live.events import ErrorEvent, Event, TextEvent
from edgeread.speech.speaker import Speaker
from edgeread.speech.wording import spelled, spoken


class Message(NamedTuple):
    utterance: Utterance
    sentence: str
    time: float
    translation: Future[str] | None


class Outbox:
    """With a live camera a text waits here until the speaker is free, so its event is never early.

    A recording outruns speech, so its texts are handed over at once, and none is stale.
    """

    def __init__(
        self, speaker: Speaker, translator: Translator | None, live: bool, stale_seconds: float
    ) -> None:
        self.speaker, self._translator = speaker, translator
        self._live, self._stale_seconds = live, stale_seconds
        self._waiting: deque[Message] = deque()
        self._pool = ThreadPoolExecutor(1)
        self._last: TextEvent | None = None

    def __len__(self) -> int:
        return len(self._waiting)

    def post(self, utterance: Utterance, now: float) -> None:
        text = sentence([line.text for line in utterance.block.lines])
        if self._live:  # a newer value of a display replaces one that is still waiting
            for message in [
                w for w in self._waiting if set(w.utterance.tracks) <= set(utterance.tracks)
            ]:
                self._drop(message)
        translation = self._pool.submit(self._translator, text) if self._translator else None
        self._waiting.append(Message(utterance, text, now, translation))

    def _drop(self, message: Message) -> None:
        self._waiting.remove(message)
        if message.translation:
            message.translation.cancel()

    def clear(self) -> None:
        while self._waiting:
            self._drop(self._waiting[0])

    def deliver(self, now: float, finishing: bool = False) -> Iterator[Event]:
        """Hand over what is due. When finishing, wait for translations and hand over everything."""
        for message in [w for w in self._waiting if self._live and not self.speaker.idle]:
            if now - message.utterance.seen > self._stale_seconds:
                self._drop(message)
                for track in message.utterance.tracks:
                    track.said = None  # it is news again if it comes back
        while self._waiting and (finishing or self._due(self._waiting[0])):
            message = self._waiting.popleft()
            time, translation = now if self._live else message.time, None
            try:
                translation = message.translation.result() if message.translation else None
            except DeviceError as error:
                yield ErrorEvent(time, f"{error}; the original is said")
            self._last = _event(message, translation, time)
            self.speaker.say(self._last.spoken)
            yield self._last

    def _due(self, message: Message) -> bool:
        return (self.speaker.idle or not self._live) and (
            not message.translation or message.translation.done()
        )

    def again(self, now: float, spell: bool) -> Event | None:
        """Say the last text once more, or spell it."""
        if self._last is None:
            return None
        speech = spelled(self._last.text) if spell else self._last.spoken
        self.speaker.say(speech)
        return replace(self._last, time=now, spoken=speech, repeat=True)

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)


def _event(message: Message, translation: str | None, time: float) -> TextEvent:
    block, tracks, region = message.utterance
    return TextEvent(
        time,
        id=tracks[0].id,
        box=block.box,
        text=block.text,
        confidence=block.confidence,
        doubtful=tuple(word.text for word in block.words if word.doubtful),
        sentence=message.sentence,
        spoken=spoken(block, translation),
        translation=translation,
        region=region,
    )
