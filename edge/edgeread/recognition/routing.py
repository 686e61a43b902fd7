"""Each line to the recognizer that suits its script. Further models load when first needed."""

import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.recognition.interface import Expectation, Transcript
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.recognition.packs import FOR_SCRIPT, Pack, installed
from edgeread.recognition.paddle import PaddleRecognizer
from edgeread.recognition.selection import NOT_TEXT
from edgeread.scene import Scene

SUSPECT = 0.1  # the Latin recognizer's probability of another script, from which others are asked
LEAST_NAMED = 1.5  # in text heights, of unread writing, before its script is named
NAMED_SHARE = 0.35  # of all the unread writing: less is likely the same script, mistaken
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


def missing_scripts(transcripts: Sequence[Transcript]) -> tuple[str, ...]:
    """The scripts of a scene's unread lines that a pack would read, the commonest first."""
    lengths: Counter[str] = Counter()
    for line in transcripts:
        for script, probability in line.scripts if line.other_script > NOT_TEXT else ():
            lengths[script] += probability * line.length  # type: ignore[assignment]
    least = max(LEAST_NAMED, NAMED_SHARE * lengths.total())
    return tuple(s for s, n in lengths.most_common() if n >= least and not FOR_SCRIPT[s].path)


@dataclass(frozen=True)
class Router:
    latin: LineRecognizer = field(default_factory=LineRecognizer)

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        first = self.latin(scene, line, expected)
        if expected.characters is not None:
            return first
        for pack in installed() if first.other_script > SUSPECT else ():
            if transcript := _by_pack(pack, scene, line, expected):
                return transcript
        return first._replace(by_shape=True)
