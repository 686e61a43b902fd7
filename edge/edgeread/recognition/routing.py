"""Each line to the recognizer that suits its script. Further models load when first needed."""

import threading
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.recognition.interface import Expectation, Transcript
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.recognition.packs import PACKS, Pack
from edgeread.recognition.paddle import PaddleRecognizer
from edgeread.scene import Scene

SUSPECT = 0.1  # the Latin recognizer's probability of another script, from which others are asked
_LOADING = threading.Lock()  # or each thread would load its own copy


@cache
def _pack_recognizer(pack: Pack, path: Path) -> PaddleRecognizer:
    return PaddleRecognizer(Model(path), pack.stretch)


def _by_pack(pack: Pack, scene: Scene, line: Bands, expected: Expectation) -> Transcript | None:
    """A pack's reading, if it is installed and finds its own script."""
    if (path := pack.path) is None:
        return None
    with _LOADING:
        recognizer = _pack_recognizer(pack, path)
    transcript = recognizer(scene, line, expected)
    return transcript if transcript.vetted else None


@dataclass(frozen=True)
class Router:
    latin: LineRecognizer = field(default_factory=LineRecognizer)

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        first = self.latin(scene, line, expected)
        if expected.once or expected.characters is not None:
            return first
        for pack in PACKS.values() if first.other_script > SUSPECT else ():
            if transcript := _by_pack(pack, scene, line, expected):
                return transcript
        return first
