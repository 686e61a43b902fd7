"""The named methods, each a choice of stages for the one pipeline."""

from collections.abc import Callable
from pathlib import Path

from edgeread.errors import SettingsError
from edgeread.model import Model
from edgeread.transcript import Recognizer
from edgeread.grouping import Chains
from edgeread.letters import Cascade
from edgeread.pipeline import Preset
from edgeread.recognizer import LineRecognizer
from edgeread.scene import View
from edgeread.verifier import Verifier


def default() -> Preset:
    return Preset((View(),), Cascade(), Chains(), Verifier(), LineRecognizer())


PRESETS: dict[str, Callable[[], Preset]] = {"default": default}


def named(name: str) -> Preset:
    if name not in PRESETS:
        raise SettingsError(f"preset {name!r} is not one of {', '.join(PRESETS)}")
    return PRESETS[name]()


def recognizer_from(path: Path) -> Recognizer:
    """The recognition stage that a model's own metadata calls for."""
    return LineRecognizer(Model(path))
