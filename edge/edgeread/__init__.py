"""An offline scene-text reader: `Reader().read(image)`, or `Watcher(source)` for video."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from edgeread.errors import (
    DeviceError,
    EdgereadError,
    InputError,
    ModelError,
    SettingsError,
    TooLargeError,
)

if TYPE_CHECKING:
    from edgeread.language.answers import Answer
    from edgeread.language.lexicon import Lexicon
    from edgeread.language.questions import find
    from edgeread.live.events import Event
    from edgeread.live.watcher import Watcher
    from edgeread.reader import Reader
    from edgeread.results import Block, Gap, Line, Reading, Word
    from edgeread.settings import Settings

__all__ = [
    "Answer",
    "Block",
    "DeviceError",
    "EdgereadError",
    "Event",
    "Gap",
    "InputError",
    "Lexicon",
    "Line",
    "ModelError",
    "Reader",
    "Reading",
    "Settings",
    "SettingsError",
    "TooLargeError",
    "Watcher",
    "Word",
    "find",
]

# Imported on first use, so that `edgeread control stop` needn't wait for ONNX Runtime.
_HOMES = {
    "Answer": "language.answers",
    "Block": "results",
    "Event": "live.events",
    "Gap": "results",
    "Lexicon": "language.lexicon",
    "Line": "results",
    "Reader": "reader",
    "Reading": "results",
    "Settings": "settings",
    "Watcher": "live.watcher",
    "Word": "results",
    "find": "language.questions",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'edgeread' has no attribute {name!r}")
    return getattr(import_module(f"edgeread.{_HOMES[name]}"), name)
