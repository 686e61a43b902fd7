"""`edgeread read`."""

import argparse
import os
import sys
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from edgeread.cli import complain, formats
from edgeread.cli.arguments import settings_of
from edgeread.cli.pictures import Pictures
from edgeread.cli.progress import Progress
from edgeread.errors import DeviceError, InputError
from edgeread.inputs import images
from edgeread.language.translation import Translator
from edgeread.pipeline import Trace
from edgeread.reader import Reader, read_page
from edgeread.results import Reading
from edgeread.speech.speaker import Speaker
from edgeread.speech.wording import spoken


class Outcome(NamedTuple):
    readings: list[Reading]
    faults: list[InputError]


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
        command = speech.translate_command
        self.translator = Translator(command, speech.translate_seconds) if command else None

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

    def _illustrate(
        self, page: images.Page, reading: Reading, source: str, trace: Trace | None
    ) -> None:
        from edgeread.cli import drawing  # Pillow's drawing and fonts would slow every start

        if self.options.draw:
            path = self.pictures.drawing_path(self.options.draw, source, page.number)
            self.pictures.save(drawing.with_boxes(page.pixels, reading), path)
        if trace:
            for stage, picture in drawing.stages(trace, page.pixels, reading):
                name = f"{self.pictures.stem(source, page.number)}.{stage}.png"
                self.pictures.save(picture, self.options.explain / name)

    def _read(self, source: str) -> Outcome:
        outcome = Outcome([], [])
        image, name = (
            (sys.stdin.buffer.read(), "standard input") if source == "-" else (source, source)
        )
        try:
            for page in images.pages(image, name=name):
                trace = Trace() if self.options.explain else None
                outcome.readings.append(read_page(self.reader.pipeline, page, source, trace))
                if self.options.draw or self.options.explain:
                    self._illustrate(page, outcome.readings[-1], source, trace)
        except InputError as error:
            outcome.faults.append(error)
        return outcome

    def outcomes(self) -> Iterator[Outcome]:
        """In the order given, with only a few files in hand at once."""
        if self.workers == 1:
            yield from map(self._read, self.sources)
            return
        pool = ThreadPoolExecutor(self.workers)
        ahead: deque[Future[Outcome]] = deque()
        try:
            for source in self.sources:
                ahead.append(pool.submit(self._read, source))
                if len(ahead) > 4 * self.workers:
                    yield ahead.popleft().result()
            yield from (future.result() for future in ahead)
        finally:
            pool.shutdown(cancel_futures=True)

    def _translated(self, text: str) -> str | None:
        assert self.translator
        try:
            return self.translator(text)
        except DeviceError as error:
            self.fail(f"{error}; the original is given")
            return None

    def show(self, reading: Reading) -> None:
        self.pages += 1
        translations: list[str | None] = [None] * len(reading.blocks)
        if self.translator:
            translations = list(map(self._translated, formats.sentences_of(reading)))
        rows = formats.rows(self.options.format, reading, self.pages, translations)
        print("".join(f"{row}\n" for row in rows), end="", flush=True)
        if reading.unknown_script:
            complain(f"{reading.source}: has writing in a script that the recognizer doesn't know")
            self.speaker.say("unknown script")
        for block, translation in (
            zip(reading.blocks, translations, strict=True) if self.speaker.audible else ()
        ):
            self.speaker.say(spoken(block, translation))


def run(options: argparse.Namespace) -> int:
    batch = Batch(options)
    progress = Progress(len(batch.sources), options.progress)
    if options.format == "tsv":
        print(*formats.TSV_HEADER.split(), sep="\t")
    with closing(batch.speaker):
        for readings, faults in batch.outcomes():
            progress.clear()
            for reading in readings:
                batch.show(reading)
            for fault in faults:
                batch.fail(fault)
            progress.advance()
        progress.clear()
        batch.speaker.wait()
    for message in dict.fromkeys(batch.speaker.faults):
        batch.fail(message)
    return int(batch.failed)
