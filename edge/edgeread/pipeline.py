"""The one pipeline: pixels to letters, lines, tokens, words and blocks."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core import bands
from edgeread.core.arrays import Floats, Mask
from edgeread.core.threads import ONE_THREAD, ThreadPool
from edgeread.detection.letters import Letters
from edgeread.language.lexicon import Lexicon
from edgeread.layout.blocks import arrange, direction
from edgeread.recognition import selection
from edgeread.recognition.interface import Expectation, Recognizer, Transcript
from edgeread.results import Reading
from edgeread.scene import Plane, Scene, View


class Sighting(NamedTuple):
    """What one view showed."""

    plane: Plane
    letters: Letters
    candidates: Floats


class Findings(NamedTuple):
    words: selection.Words
    lines: Floats  # those that were read; a word's line number is its row here
    views: list[View]
    unknown_script: bool


Scout = Callable[[Scene, Sighting, Findings], Sequence[View]]


@dataclass(frozen=True)
class Preset:
    """The stages of a method. Any of them can be swapped with `dataclasses.replace`."""

    views: Sequence[View]
    letters: Callable[[Plane], Letters]
    grouping: Callable[[Letters], Floats]
    verifier: Callable[[Scene, Floats], Floats]
    recognizer: Recognizer
    scouts: Sequence[Scout] = ()  # each may ask for more views, having seen what the first gave
    variety: Sequence[View] = ()  # extra views that the readings of a video take in turn


def _novel(lines: Floats, read: Floats) -> Floats:
    """Without the lines that lie within one that was read already."""
    both = np.concatenate([bands.padded(read, 0.5, 0), lines])
    old, new = bands.near(both[: len(read)], bands.centres(lines), 0.5)
    within = _native.along_same_line(both, old, new + len(read), 0.6, 1.6, 0.35, 0, True)
    return np.delete(lines, new[within], 0)


@dataclass(frozen=True)
class Pipeline:
    preset: Preset
    expected: Expectation
    lexicon: Lexicon | None = None
    pool: ThreadPool = ONE_THREAD  # for the scenes that it is given

    def allowing(self, characters: str | None) -> "Pipeline":
        """The same, but reading only these characters; None allows all."""
        return replace(self, expected=self.expected._replace(characters=characters))

    def sight(self, scene: Scene, view: View) -> Sighting:
        plane = scene.plane(view)
        letters = self.preset.letters(plane)
        return Sighting(plane, letters, plane.to_scene(self.preset.grouping(letters)))

    def transcribe(self, scene: Scene, lines: Floats) -> list[Transcript]:
        recognizer = self.preset.recognizer
        order = (-bands.aspects(lines)).argsort()  # threads finish together
        read = scene.pool.map(
            lambda n: recognizer(scene, lines[[n]], self.expected), order.tolist()
        )
        return [read[n] for n in order.argsort()]

    def _right_way_up(
        self, scene: Scene, lines: Floats, sideways: bool
    ) -> tuple[Floats, list[Transcript]]:
        """All lines are turned together or none is, so the 66 beside a word never becomes 99."""
        transcripts = self.transcribe(scene, lines)
        if not sideways and not selection.seem_upside_down(transcripts):
            return lines, transcripts
        turned = bands.turned(lines)
        others = self.transcribe(scene, turned)
        gain = selection.legibility(others) - selection.legibility(transcripts)
        if sideways and abs(gain) < 1:  # without letters, nothing says which way up they are
            return lines, list(map(selection.either_way, transcripts, others))
        return (turned, others) if gain > 0 else (lines, transcripts)

    def _kept(self, transcript: Transcript) -> Transcript:
        if self.lexicon:
            accepted = map(self.lexicon.accept, transcript.tokens)
            transcript = transcript._replace(tokens=[token for token in accepted if token])
        return transcript._replace(tokens=selection.trusted(transcript))

    def find(self, scene: Scene, known: Callable[[Floats], Mask] | None = None) -> Findings:
        """The words of a scene. Lines that `known` marks are not read."""
        lines, views, transcripts = bands.empty(), list(self.preset.views), list[Transcript]()
        first: list[Sighting] = []

        def candidates(view: View) -> Floats:
            sighting = self.sight(scene, view)
            if view is views[0]:  # the others would fill the memory on a large page
                first.append(sighting)
            return sighting.candidates

        def search(wanted: Sequence[View]) -> Findings:
            nonlocal lines
            new = self.preset.verifier(scene, np.concatenate(scene.pool.map(candidates, wanted)))
            new = new[~known(new)] if known else new
            new = (
                _novel(new, lines[[selection.is_sure(t) for t in transcripts]])
                if transcripts
                else new
            )
            new, read = self._right_way_up(scene, new, all(abs(view.angle) > 65 for view in wanted))
            lines = np.concatenate([lines, new])
            transcripts.extend(read)
            found = selection.unrivalled(selection.placed(list(map(self._kept, transcripts))))
            return Findings(found, lines, views, selection.unknown_script(transcripts))

        findings = search(views)
        for scout in self.preset.scouts:
            if more := [view for view in scout(scene, first[0], findings) if view not in views]:
                views += more
                findings = search(more)
        return findings

    def read(self, scene: Scene, width: int, height: int) -> Reading:
        """Read a scene that shows an input of the given size."""
        findings = self.find(scene)
        results = findings.words.results((scene.width, scene.height), (width, height))
        blocks = arrange(results, findings.words.lines.tolist())
        return Reading(width, height, blocks, direction(results), findings.unknown_script)
