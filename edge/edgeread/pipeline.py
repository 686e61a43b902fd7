"""The one pipeline: pixels to letters, lines, tokens, words and blocks."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgeread import bands, layout, words
from edgeread.arrays import Floats
from edgeread.letters import Letters
from edgeread.results import Reading, Word
from edgeread.scene import Plane, Scene, View
from edgeread.transcript import Expectation, Recognizer, Transcript

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


@dataclass(frozen=True)
class Preset:
    """The stages of a method. Any of them can be swapped with `dataclasses.replace`."""

    views: Sequence[View]
    letters: Callable[[Plane], Letters]
    grouping: Callable[[Letters], Floats]
    verifier: Callable[[Scene, Floats], Floats]
    recognizer: Recognizer


@dataclass(frozen=True)
class Pipeline:
    preset: Preset
    expected: Expectation
    map: Mapper = map  # runs independent pieces of work, and keeps their order

    def candidates(self, scene: Scene, view: View) -> Floats:
        plane = scene.plane(view)
        return plane.to_scene(self.preset.grouping(self.preset.letters(plane)))

    def lines(self, scene: Scene) -> Floats:
        found = self.map(lambda view: self.candidates(scene, view), self.preset.views)
        return self.preset.verifier(scene, np.concatenate(list(found)))

    def transcribe(self, scene: Scene, lines: Floats) -> list[Transcript]:
        recognizer = self.preset.recognizer
        return list(self.map(lambda line: recognizer(scene, line[None], self.expected), lines))

    def read(self, scene: Scene, width: int, height: int) -> Reading:
        """Read a scene that shows an input of the given size."""
        transcripts = self.transcribe(scene, self.lines(scene))
        found = words.unrivalled(words.placed([t._replace(tokens=words.trusted(t)) for t in transcripts]))
        corners = bands.corners(found.bands) * (width / scene.width, height / scene.height)
        boxes = corners.clip(0, (width, height)).round(1).tolist()
        results = [
            Word(text, round(confidence, 3), tuple(map(tuple, box)))
            for text, confidence, box in zip(found.texts, found.bands[:, bands.SCORE].tolist(), boxes, strict=True)
        ]
        return Reading(width, height, layout.arrange(results, found.lines.tolist()), layout.direction(results))
