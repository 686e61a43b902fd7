"""The one call that reads an image."""

import os
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from edgeread import presets
from edgeread.core.threads import ThreadPool
from edgeread.errors import InputError, SettingsError, TooLargeError
from edgeread.inputs import images
from edgeread.language.lexicon import Lexicon, LexiconLike
from edgeread.language.prior import prior_for
from edgeread.pipeline import Pipeline, Preset, Trace
from edgeread.recognition.interface import Expectation
from edgeread.results import Reading
from edgeread.scene import Scene


class Reader:
    """Reads the text in images. It pickles, and threads may share one.

    `preset` is a name or a `Preset` of stages. `threads` work on each image, with the same result
    for any number. `recognizer` is a model that replaces the preset's own. `language` chooses the
    prior; a `lexicon` replaces it, and with `strict` no other word is kept.
    """

    def __init__(
        self,
        preset: str | Preset = "default",
        threads: int = 1,
        *,
        language: str = "any",
        lexicon: Lexicon | LexiconLike | None = None,
        strict: bool = False,
        recognizer: str | os.PathLike[str] | None = None,
    ) -> None:
        if not isinstance(threads, int) or threads < 1:
            raise SettingsError(f"threads must be 1 or more, not {threads!r}")
        stages = presets.named(preset) if isinstance(preset, str) else preset
        path = None if recognizer is None else Path(recognizer).absolute()
        if path:
            stages = replace(stages, recognizer=presets.recognizer_from(path))
        self._strict = strict
        expected = Expectation(prior_for(language), language=language)
        self.pipeline = Pipeline(stages, expected, pool=ThreadPool(threads))
        self.pipeline = self._expecting(lexicon, None)
        self._rebuild = partial(
            type(self),
            preset,
            threads,
            language=language,
            lexicon=self.pipeline.lexicon,
            strict=strict,
            recognizer=path,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return self._rebuild, ()

    def _expecting(self, lexicon: Lexicon | LexiconLike | None, characters: str | None) -> Pipeline:
        pipeline = self.pipeline
        if lexicon is not None:
            lexicon = lexicon if isinstance(lexicon, Lexicon) else Lexicon(lexicon, self._strict)
            pipeline = replace(pipeline, lexicon=lexicon, expected=Expectation(lexicon.prior))
        return pipeline.allowing(characters)

    def read(
        self,
        image: images.ImageLike,
        *,
        bgr: bool = False,
        lexicon: Lexicon | LexiconLike | None = None,
        characters: str | None = None,
    ) -> Reading:
        """Read a path, file bytes, a Pillow image, or a grey, RGB or RGBA array.

        `bgr` says that an array's colours are in OpenCV's order. `lexicon`, and the only
        `characters` that may occur, hold for this call alone.
        """
        with closing(images.pages(image, bgr)) as pages:
            page, name = next(pages), _source(image) or "the image"
        if page.animated:
            warnings.warn(f"{name}: only its first frame was read; use read_pages", stacklevel=2)
        elif page.number is not None:
            raise InputError(f"{name}: has several pages; use read_pages")
        pipeline = self._expecting(lexicon, characters)
        return read_page(pipeline, page._replace(number=None), _source(image))

    def read_pages(
        self,
        image: images.ImageLike,
        *,
        bgr: bool = False,
        lexicon: Lexicon | LexiconLike | None = None,
        characters: str | None = None,
    ) -> Iterator[Reading]:
        """As `read`, but a reading for every page, and for every frame whose text is new."""
        pipeline, before = self._expecting(lexicon, characters), None
        for page in images.pages(image, bgr):
            reading = read_page(pipeline, page, _source(image))
            if not repeats(page, reading, before):
                yield reading
            before = reading


def _source(image: images.ImageLike) -> str | None:
    return os.fspath(image) if isinstance(image, str | os.PathLike) else None


def repeats(page: images.Page, reading: Reading, before: Reading | None) -> bool:
    """Whether this is a frame of an animation that says the same as the one before."""
    return page.animated and before is not None and before.text == reading.text


def read_page(
    pipeline: Pipeline, page: images.Page, source: str | None, trace: Trace | None = None
) -> Reading:
    try:
        reading = pipeline.read(Scene(page.pixels, pipeline.pool), page.width, page.height, trace)
    except MemoryError:
        raise TooLargeError(
            f"{source or 'the image'}: too large for the memory available"
        ) from None
    return replace(reading, source=source, page=page.number)
