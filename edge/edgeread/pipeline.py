"""The one pipeline: detect candidates, merge them into lines, recognize those, arrange them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Mask
from edgeread.core.bands import Bands
from edgeread.core.threads import ONE_THREAD, ThreadPool
from edgeread.detection.colour import in_best_channel
from edgeread.detection.doubt import search_seeds
from edgeread.detection.letters import Letters
from edgeread.detection.sources import RegionSearch, Source, search_regions
from edgeread.detection.triage import Triage
from edgeread.language.lexicon import Lexicon
from edgeread.layout.blocks import arrange
from edgeread.layout.gaps import as_parts, tightened
from edgeread.layout.occlusion import with_hidden_print
from edgeread.layout.signs import with_lone_signs
from edgeread.layout.underscores import with_underscores
from edgeread.layout.writing import with_languages
from edgeread.recognition import lookalikes, orientation, routing, selection
from edgeread.recognition.interface import Expectation, Recognizer, Transcript
from edgeread.recognition.spacing import with_spaced_lines
from edgeread.recognition.stacking import stacked_if_better
from edgeread.results import GAP, Part, Reading, direction
from edgeread.scene import Plane, Scene, View


class Candidates(NamedTuple):
    """What may be lines, or pieces of lines."""

    seeds: Bands  # from the preset's sources, scored by them
    chains: Bands  # of Extremal Regions


@dataclass
class Trace:
    """What each step made of a scene, kept for pictures of the stages."""

    searches: list[RegionSearch] = field(default_factory=list)
    candidates: Candidates = field(default_factory=lambda: Candidates(Bands.empty(), Bands.empty()))
    lines: Bands = field(default_factory=Bands.empty)
    transcripts: list[Transcript] = field(default_factory=list)


class Findings(NamedTuple):
    """The lines of a scene and their words, before they are put in order."""

    words: selection.Words
    lines: Bands  # those that were read; a word's line number is its place here
    skipped: Bands  # those that the caller knew already
    unknown_script: bool
    missing_scripts: tuple[str, ...] = ()

    def parts(self, scene_size: tuple[int, int], size: tuple[int, int]) -> list[list[Part]]:
        """The words and gaps of each line, in the pixels of an input that the scene shows."""
        return as_parts(self.words, len(self.lines), scene_size, size)


@dataclass(frozen=True)
class Preset:
    """The stages of a method. Any of them can be swapped with `dataclasses.replace`."""

    views: Sequence[View]  # in which Extremal Regions are searched, whatever the sources find
    letters: Callable[[Plane], Letters]
    grouping: Callable[[Letters], Bands]
    verifier: Callable[[Scene, Bands], Bands]
    recognizer: Recognizer
    sources: Sequence[Source] = ()  # of candidate lines, beside the region search
    triage: Triage = field(default_factory=Triage)
    merging: Callable[[Bands], Bands] = Bands.copy  # of lines that repeat or continue each other


@dataclass(frozen=True)
class Pipeline:
    preset: Preset
    expected: Expectation
    lexicon: Lexicon | None = None
    pool: ThreadPool = ONE_THREAD  # for the scenes that it is given

    def allowing(self, characters: str | None) -> "Pipeline":
        """The same, but reading only these characters; None allows all."""
        return replace(self, expected=self.expected._replace(characters=characters))

    def _search(self, scene: Scene, view: View) -> RegionSearch:
        return search_regions(scene, view, self.preset.letters, self.preset.grouping)

    def _chains(self, scene: Scene, view: View) -> Bands:
        return self._search(scene, view).candidates

    def detect(self, scene: Scene, trace: Trace | None = None) -> Candidates:
        """The sources' seeds, and the region search of the views and of the doubtful seeds."""
        preset, searches, chains = self.preset, [], []
        seeds = preset.merging(Bands.joined([source(scene) for source in preset.sources]))
        seeds = in_best_channel(scene, seeds)
        if trace:
            searches = scene.pool.map(partial(self._search, scene), preset.views)
        else:  # only a trace keeps the planes, which are many in some presets
            chains = scene.pool.map(partial(self._chains, scene), preset.views)
        if len(doubtful := preset.triage.to_search(seeds)):
            searches.append(search_seeds(scene, doubtful, preset.letters, preset.grouping))
        if trace:
            trace.searches += searches
        return Candidates(seeds, Bands.joined(chains + [found.candidates for found in searches]))

    def merge(self, scene: Scene, candidates: Candidates) -> Bands:
        """The lines that the candidates are pieces of, without the false ones."""
        triage, (seeds, chains) = self.preset.triage, candidates
        verified = self.preset.verifier(scene, Bands.joined([triage.to_verify(seeds), chains]))
        return self.preset.merging(Bands.joined([triage.trusted(seeds), verified]))

    def _transcribe(self, scene: Scene, lines: Bands) -> list[Transcript]:
        order = (-lines.aspect).argsort()  # longest first, so that threads finish together
        read = scene.pool.map(
            lambda n: self.preset.recognizer(scene, lines[n], self.expected), order.tolist()
        )
        return [read[n] for n in order.argsort()]

    def recognize(self, scene: Scene, lines: Bands) -> tuple[Bands, list[Transcript]]:
        """The lines the right way up, and their readings."""
        read = partial(self._transcribe, scene)
        lines, transcripts = stacked_if_better(*orientation.right_way_up(lines, read), read)
        return with_spaced_lines(lines, transcripts, read, self.expected.prior)

    def arrange(self, scene: Scene, findings: Findings, width: int, height: int) -> Reading:
        """The findings in reading order, for an input of the given size."""
        parts = findings.parts((scene.width, scene.height), (width, height))
        angle = direction([part for line in parts for part in line if part.text != GAP])
        blocks, missing = with_languages(arrange(parts)), findings.missing_scripts
        return Reading(
            width, height, blocks, angle, findings.unknown_script, missing_scripts=missing
        )

    def _kept(self, transcript: Transcript) -> Transcript:
        if self.lexicon:
            tokens = [
                token._replace(text=entry[0], confidence=entry[1])
                for token in transcript.tokens
                if (entry := self.lexicon.accept(token.text, token.confidence))
            ]
            transcript = transcript._replace(tokens=tokens)
        return transcript._replace(tokens=selection.with_gaps(transcript))

    def _completed(self, scene: Scene, words: selection.Words) -> selection.Words:
        """With the marks and gaps that only the pixels beside the words show, and no repeats."""
        words = selection.unrivalled(with_lone_signs(scene, words, self.expected.characters))
        if self.expected.characters is None:
            words = with_underscores(scene, words)
        return with_hidden_print(scene, words)

    def find(
        self,
        scene: Scene,
        known: Callable[[Bands], Mask] | None = None,
        trace: Trace | None = None,
    ) -> Findings:
        """Detect, merge and recognize. Lines that `known` marks are not read."""
        candidates = self.detect(scene, trace)
        lines = self.merge(scene, candidates)
        old = known(lines) if known else np.zeros(len(lines), bool)
        read, transcripts = self.recognize(scene, lines[~old])
        if trace:
            trace.candidates, trace.lines, trace.transcripts = candidates, read, transcripts
        settled = lookalikes.settled(routing.without_scraps(transcripts), self.expected)
        words = self._completed(scene, selection.placed(list(map(self._kept, settled))))
        words = tightened(words, [transcript.roomy for transcript in settled])
        missing = routing.missing_scripts(settled)
        foreign = selection.unknown_script(settled) or bool(missing)
        return Findings(words, read, lines[old], foreign, missing)

    def read(self, scene: Scene, width: int, height: int, trace: Trace | None = None) -> Reading:
        """Read a scene that shows an input of the given size."""
        return self.arrange(scene, self.find(scene, trace=trace), width, height)
