"""The named methods, each a choice of stages for the one pipeline."""

from collections.abc import Callable

from edgeread.grouping import Chains
from edgeread.letters import Cascade
from edgeread.pipeline import Preset
from edgeread.recognizer import LineRecognizer
from edgeread.scene import View
from edgeread.verifier import Verifier


def default() -> Preset:
    return Preset((View(),), Cascade(), Chains(), Verifier(), LineRecognizer())


PRESETS: dict[str, Callable[[], Preset]] = {"default": default}
