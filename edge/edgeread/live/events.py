"""What the live loop reports."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Event:
    """`kind` is "text", "guidance", "status" or "error"; docs/using.md lists their details."""

    kind: str
    time: float  # seconds since the start
    details: Mapping[str, Any] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """The recognised text; empty for the other kinds."""
        return str(self.details.get("text", ""))

    @property
    def message(self) -> str:
        """The status, hint or fault; empty for text."""
        return str(self.details.get("message", ""))

    def to_dict(self) -> dict[str, Any]:
        return {"event": self.kind, "time": round(self.time, 3), **self.details}
