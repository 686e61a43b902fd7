"""`edgeread read`."""

import argparse
import json
import os
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from edgeread.cli import complain, formats
from edgeread.cli.arguments import settings_of
from edgeread.cli.pictures import Pictures
from edgeread.cli.progress import Progress
from edgeread.errors import DeviceError, InputError
from edgeread.inputs import images
from edgeread.language.questions import find
from edgeread.language.sentences import translated
from edgeread.language.translation import Translator
from edgeread.pipeline import Trace
from edgeread.reader import Reader, read_page, repeats
from edgeread.recognition.packs import advice
from edgeread.results import Block, Reading
from edgeread.speech.speaker import Speaker
from edgeread.speech.wording import spoken, spoken_answer

if TYPE_CHECKING:
    from edgeread.cli.regions import Finding


class Sheet(NamedTuple):
    """What one page gave."""

    reading: Reading
    findings: Sequence["Finding"] = ()  # one for each of the settings' regions


Outcome = Sheet | InputError


class Batch:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options, self.failed, self.pages = options, False, 0
        settings, given = settings_of(options), vars(options)
        self.sources = [source for name in options.images for source in self._expanded(name)]
        many = len(self.sources) > 1
        self.workers = (given["reader.threads"] or len(os.sched_getaffinity(0))) if many else 1
        self.reader = Reader(
            **vars(replace(settings.reader, threads=1) if many else settings.reader)
        )
        self.pictures = Pictures(self.sources if options.draw or options.explain else [])
        speech = settings.speech
        aloud = options.speak or given["speech.engine"] or given["speech.command"]
        self.speaker = Speaker(speech if aloud else replace(speech, engine="none"))
        self.voice, self.regions = speech.voice, settings.regions
        self.answered = False
        command = speech.translate_command
        self.translator = (
            Translator(command, speech.translate_seconds, speech.own_languages) if command else None
        )

    def fail(self, message: object) -> None:
        self.failed = True
        complain(message)

    def _expanded(self, name: str) -> list[str]:
        if not os.path.isdir(name):  # noqa: PTH112 (it takes any name, even an empty or long one)
            return [name]
        try:
            return list(map(str, images.in_folder(Path(name))))
        except InputError as error:
            self.fail(error)
            return []

    def _sheet(self, page: images.Page, source: str, trace: Trace | None) -> Sheet:
        if trace or not self.regions:  # the stages are always those of the whole picture
            whole = Sheet(read_page(self.reader.pipeline, page, source, trace))
            if not self.regions:
                return whole
        from edgeread.cli.regions import read_regions  # it would slow every start

        return Sheet(*read_regions(self.reader.pipeline, page, self.regions, source))

    def _illustrate(
        self, page: images.Page, sheet: Sheet, source: str, trace: Trace | None
    ) -> Iterator[InputError]:
        """A picture that can't be saved doesn't keep the further pages from being read."""
        if not self.options.draw and not trace:
            return
        from edgeread.cli import drawing, regions  # Pillow's drawing and fonts are slow to load

        try:
            if self.options.draw:
                path = self.pictures.drawing_path(self.options.draw, source, page.number)
                self.pictures.save(regions.drawn(page, *sheet), path)
            stages = drawing.stages(trace, page.pixels, sheet.reading) if trace else ()
            for stage, picture in stages:
                name = f"{self.pictures.stem(source, page.number)}.{stage}.png"
                self.pictures.save(picture, self.options.explain / name)
        except InputError as error:
            yield error

    def _pages(self, source: str) -> Iterator[images.Page]:
        if source != "-":
            return images.pages(source)
        if sys.__stdin__ is None:
            raise InputError("standard input is closed")
        return images.pages(sys.stdin.buffer.read(), name="standard input")

    def _read(self, source: str) -> Iterator[Outcome]:
        before = None
        try:
            for page in self._pages(source):
                trace = Trace() if self.options.explain else None
                sheet = self._sheet(page, source, trace)
                if not repeats(page, sheet.reading, before):
                    yield sheet
                    yield from self._illustrate(page, sheet, source, trace)
                before = sheet.reading
        except InputError as error:
            yield error

    def outcomes(self) -> Iterator[Iterable[Outcome]]:
        """Those of each file in the order given, with only a few files in hand at once."""
        if self.workers == 1:
            yield from map(self._read, self.sources)
            return
        pool = ThreadPoolExecutor(self.workers)
        ahead: deque[Future[list[Outcome]]] = deque()
        try:
            for source in self.sources:
                ahead.append(pool.submit(list, self._read(source)))
                if len(ahead) > 4 * self.workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _translated(self, block: Block) -> str | None:
        try:
            return translated(block, self.translator) if self.translator else None
        except DeviceError as error:
            self.fail(f"{error}; the original is given")
            return None

    def _print(self, rows: Iterable[str], sheet: Sheet) -> None:
        if self.options.format == "json" and sheet.findings:
            regions = {"regions": [finding.to_dict() for finding in sheet.findings]}
            rows = [json.dumps(json.loads(row) | regions, ensure_ascii=False) for row in rows]
        print("".join(f"{row}\n" for row in rows), end="", flush=True)
        for finding in sheet.findings:
            if finding.reason and self.options.format != "json":
                complain(f"{sheet.reading.source}: {finding.region.name}: {finding.reason}")

    def _answer(self, sheet: Sheet) -> None:
        answers = find(sheet.reading, self.options.find)
        self._print(
            formats.found_rows(self.options.format, sheet.reading, self.pages, answers), sheet
        )
        if answers:
            self.answered = True
            self.speaker.say(spoken_answer(self.options.find, answers, self.voice))

    def show(self, sheet: Sheet) -> None:
        self.pages += 1
        if self.options.find:
            self._answer(sheet)
            return
        reading = sheet.reading
        translations = list(map(self._translated, reading.blocks))
        self._print(formats.rows(self.options.format, reading, self.pages, translations), sheet)
        if reading.unknown_script:
            hint = advice(reading.missing_scripts)
            unknown = "writing in a script that the recognizer doesn't know"
            complain(f"{reading.source}: has {hint if reading.missing_scripts else unknown}")
            self.speaker.say(hint)
        for block, translation in (
            zip(reading.blocks, translations, strict=True) if self.speaker.audible else ()
        ):
            self.speaker.say(spoken(block, translation, self.voice))

    def close(self) -> None:
        self.speaker.close()
        if self.translator:
            self.translator.close()


def run(options: argparse.Namespace) -> int:
    batch = Batch(options)
    if sys.__stdout__ is None and not (batch.speaker.audible or options.draw or options.explain):
        raise InputError("standard output is closed, so the text would be lost")
    progress = Progress(len(batch.sources), options.progress)
    if options.format == "tsv":
        print(*formats.TSV_HEADER.split(), sep="\t")
    with closing(batch):
        for outcomes in batch.outcomes():
            for outcome in outcomes:
                progress.clear()
                if isinstance(outcome, Sheet):
                    batch.show(outcome)
                else:
                    batch.fail(outcome)
            progress.advance()
        progress.clear()
        if options.find and not batch.answered:
            batch.speaker.say(spoken_answer(options.find, ()))
        batch.speaker.wait()
    for message in dict.fromkeys(batch.speaker.faults):
        batch.fail(message)
    return int(batch.failed)
