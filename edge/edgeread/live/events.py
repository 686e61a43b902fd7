"""What the live loop reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from edgeread.language.languages import language_of
from edgeread.language.scripts import script_of
from edgeread.results import Box


@dataclass(frozen=True)
class Event:
    """The base of the kinds below. docs/video.md lists their JSON."""

    kind: ClassVar[str]
    time: float  # seconds since the start
    text: str = field(default="", init=False)  # what was recognised, in the kinds that have it
    message: str = field(default="", init=False)  # the status, hint or fault, likewise

    @property
    def details(self) -> Mapping[str, Any]:
        """The keys of its JSON other than `event` and `time`."""
        return {"message": self.message}

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.kind, "time": round(self.time, 3), **self.details}


@dataclass(frozen=True)
class StatusEvent(Event):
    kind = "status"
    message: str = ""


@dataclass(frozen=True)
class GuidanceEvent(Event):
    kind = "guidance"
    message: str = ""


@dataclass(frozen=True)
class ErrorEvent(Event):
    kind = "error"
    message: str = ""


@dataclass(frozen=True, kw_only=True)
class TextEvent(Event):
    """Text at the moment when it is handed to speech."""

    kind = "text"
    id: int
    box: Box
    text: str = ""
    confidence: float
    doubtful: tuple[str, ...]
    sentence: str
    spoken: str
    translation: str | None = None
    region: str | None = None
    repeat: bool = False  # said again on request
    question: str | None = None  # the command that it answers

    @property
    def script(self) -> str | None:
        return script_of(self.text)

    @property
    def language(self) -> str | None:
        return language_of(self.text)

    @property
    def details(self) -> Mapping[str, Any]:
        optional = {
            "translation": self.translation,
            "region": self.region,
            "repeat": self.repeat,
            "question": self.question,
        }
        return {
            "id": self.id,
            "box": [list(corner) for corner in self.box],
            "text": self.text,
            "confidence": self.confidence,
            "doubtful": list(self.doubtful),
            "sentence": self.sentence,
            "spoken": self.spoken,
            "script": self.script,
            "language": self.language,
            **{key: value for key, value in optional.items() if value},
        }


@dataclass(frozen=True, kw_only=True)
class ValueEvent(Event):
    """What a number region shows: a value with its text, or else the reason why there is none."""

    kind = "value"
    region: str
    text: str = ""
    value: float | None = None
    reason: str | None = None

    @property
    def details(self) -> Mapping[str, Any]:
        reason = {"reason": str(self.reason)} if self.reason else {}
        return {"region": self.region, "text": self.text, "value": self.value, **reason}
