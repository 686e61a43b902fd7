"""The one pipeline: detect candidates, merge them into lines, recognize those, arrange them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Mask
from edgeread.core.bands import Bands
from edgeread.core.threads import ONE_THREAD, ThreadPool
from edgeread.detection.letters import Letters
from edgeread.detection.merging import novel
from edgeread.detection.sources import RegionSearch, Source, search_regions
from edgeread.language.lexicon import Lexicon
from edgeread.layout.blocks import arrange
from edgeread.layout.gaps import as_parts
from edgeread.layout.writing import with_languages
from edgeread.recognition import lookalikes, orientation, routing, selection
from edgeread.recognition.interface import Expectation, Recognizer, Transcript
from edgeread.results import GAP, Part, Reading, direction
from edgeread.scene import Plane, Scene, View


@dataclass
class Trace:
    """What each step made of a scene, kept for pictures of the stages."""

    searches: list[RegionSearch] = field(default_factory=list)
    candidates: list[Bands] = field(default_factory=list)
    lines: list[Bands] = field(default_factory=list)
    transcripts: list[Transcript] = field(default_factory=list)


class Findings(NamedTuple):
    """The lines of a scene and their words, before they are put in order."""

    tokens: selection.Words
    lines: Bands  # those that were read; a word's line number is its place here
    skipped: Bands  # those that the caller knew already
    views: list[View]
    unknown_script: bool
    missing_scripts: tuple[str, ...] = ()

    @property
    def words(self) -> selection.Words:
        """The tokens that aren't gaps."""
        return self.tokens.take(np.flatnonzero([text != GAP for text in self.tokens.texts]))

    def parts(self, scene_size: tuple[int, int], size: tuple[int, int]) -> list[list[Part]]:
        """The words and gaps of each line, in the pixels of an input that the scene shows."""
        return as_parts(self.tokens, len(self.lines), scene_size, size)


class Progress(NamedTuple):
    """What a view selector can go by."""

    scene: Scene
    first: RegionSearch
    findings: Findings
    recognizer: Recognizer


ViewSelector = Callable[[Progress], Sequence[View]]


@dataclass(frozen=True)
class Preset:
    """The stages of a method. Any of them can be swapped with `dataclasses.replace`."""

    views: Sequence[View]  # in which Extremal Regions are searched
    letters: Callable[[Plane], Letters]
    grouping: Callable[[Letters], Bands]
    verifier: Callable[[Scene, Bands], Bands]
    recognizer: Recognizer
    sources: Sequence[Source] = ()  # of candidate lines, beside the region search
    selectors: Sequence[ViewSelector] = ()  # each may ask for more views
    variety: Sequence[View] = ()  # extra views that the readings of a video take in turn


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

    def _candidates(self, scene: Scene, view: View) -> Bands:
        return self._search(scene, view).candidates

    def detect(self, scene: Scene, views: Sequence[View], trace: Trace | None = None) -> Bands:
        """Candidate lines. Only a trace keeps the planes, which are many on a large page."""
        if trace is None:
            return Bands.joined(scene.pool.map(partial(self._candidates, scene), views))
        searches = scene.pool.map(partial(self._search, scene), views)
        trace.searches += searches
        return Bands.joined([search.candidates for search in searches])

    def merge(self, scene: Scene, candidates: Bands) -> Bands:
        """The lines that the candidates are pieces of, without the false ones."""
        return self.preset.verifier(scene, candidates)

    def _transcribe(self, scene: Scene, lines: Bands) -> list[Transcript]:
        order = (-lines.aspect).argsort()  # longest first, so that threads finish together
        read = scene.pool.map(
            lambda n: self.preset.recognizer(scene, lines[n], self.expected), order.tolist()
        )
        return [read[n] for n in order.argsort()]

    def recognize(self, scene: Scene, lines: Bands) -> tuple[Bands, list[Transcript]]:
        """The lines the right way up, and their readings."""
        return orientation.right_way_up(lines, partial(self._transcribe, scene))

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

    def _more_views(self, selector: ViewSelector, progress: Progress) -> list[View]:
        return [view for view in selector(progress) if view not in progress.findings.views]

    def find(
        self,
        scene: Scene,
        known: Callable[[Bands], Mask] | None = None,
        trace: Trace | None = None,
    ) -> Findings:
        """Detect, merge and recognize, and again in each view that a selector asks for.

        Lines that `known` marks are not read.
        """
        log, views = trace or Trace(), list(self.preset.views)
        kept = 1 if self.preset.selectors else 0  # selectors go by the first view's letters
        found = [self.detect(scene, views[:kept], log), self.detect(scene, views[kept:], trace)]
        found += [source(scene) for source in self.preset.sources]
        findings = Findings(selection.NO_WORDS, Bands.empty(), Bands.empty(), [], False)
        findings = self._extended(scene, findings, views, Bands.joined(found), known, log)
        for selector in self.preset.selectors if views else ():
            progress = Progress(scene, log.searches[0], findings, self.preset.recognizer)
            if more := self._more_views(selector, progress):
                candidates = self.detect(scene, more, trace)
                findings = self._extended(scene, findings, more, candidates, known, log)
        return findings

    def _extended(
        self,
        scene: Scene,
        findings: Findings,
        views: list[View],
        candidates: Bands,
        known: Callable[[Bands], Mask] | None,
        log: Trace,
    ) -> Findings:
        """The findings with what the candidates of some more views add."""
        lines, skipped = self.merge(scene, candidates), findings.skipped
        if known:
            old = known(lines)
            lines, skipped = lines[~old], Bands.joined([skipped, lines[old]])
        if log.transcripts:
            lines = novel(lines, findings.lines[list(map(selection.is_sure, log.transcripts))])
        lines, transcripts = self.recognize(scene, lines)
        log.candidates.append(candidates)
        log.lines.append(lines)
        log.transcripts += transcripts
        settled = lookalikes.settled(log.transcripts, self.expected)
        words = selection.unrivalled(selection.placed(list(map(self._kept, settled))))
        missing = routing.missing_scripts(settled)
        foreign = selection.unknown_script(settled) or bool(missing)
        views = findings.views + views
        return Findings(words, Bands.joined(log.lines), skipped, views, foreign, missing)

    def read(self, scene: Scene, width: int, height: int, trace: Trace | None = None) -> Reading:
        """Read a scene that shows an input of the given size."""
        return self.arrange(scene, self.find(scene, trace=trace), width, height)
