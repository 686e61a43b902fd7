"""Labelled scenes for the detector's stages: synthetic ones, and real photos at several scales."""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from edgeread.core.arrays import Floats, Mask
from edgeread.core.bands import Bands, dot, downward
from edgeread.scene import WORKING_PIXELS, Scene
from export.datasets import UNREADABLE, Label, Photo, load_photos
from export.synth.camera import Backgrounds
from export.synth.fonts import Catalogue
from export.synth.phrases import Phrases
from export.synth.scenes import SceneMaker
from export.synth.typeset import Typesetter


class Sample(NamedTuple):
    scene: Scene
    words: Bands
    readable: Mask  # an unreadable word is neither a positive nor a negative
    texts: list[str]
    complete: bool  # whether all text is labelled, so that the rest can serve as negatives
    ink: Floats | None  # the exact mask of a synthetic scene


def label_bands(labels: list[Label]) -> Bands:
    """Labels as bands that run from left to right."""
    quads = np.array([label.quad for label in labels], np.float32).reshape(-1, 4, 2)
    result = Bands.of(quads[:, (0, 3)].mean(1), quads[:, 1:3].mean(1), 0)
    down = downward(result.direction)[:, None]
    result.end_heights[:] = np.abs(dot(quads[:, (3, 2)] - quads[:, :2], down)).clip(1)
    backwards = result.direction[:, 0] < 0
    result[backwards] = result[backwards].turned()
    return result


def sample_of(
    pixels: np.ndarray, labels: list[Label], complete: bool, ink: Floats | None
) -> Sample:
    readable = np.array([label.text != UNREADABLE for label in labels], bool)
    return Sample(
        Scene(pixels),
        label_bands(labels),
        readable,
        [label.text for label in labels],
        complete,
        ink,
    )


def varied(
    rng: random.Random, photo: Photo, grey: np.ndarray, turned: float
) -> tuple[np.ndarray, list[Label]]:
    """The photo as another camera might have framed it: nearer or further, and a little turned."""
    height, width = grey.shape
    fit = (WORKING_PIXELS / (height * width)) ** 0.5
    zoom = fit * 2 ** rng.uniform(-0.6, 1.0)
    if zoom < 1:
        grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
    size = min(round(width * zoom), 512), min(round(height * zoom), 350)
    turn = cv2.getRotationMatrix2D(
        (0, 0), rng.uniform(-90, 90) if rng.random() < turned else rng.gauss(0, 3), zoom
    )
    free = np.array([width, height]) * zoom - size
    middle = np.array(size) / 2 + free * [rng.uniform(-0.5, 0.5) for _ in range(2)]
    turn[:, 2] = middle - turn[:, :2] @ (width / 2, height / 2)
    view = turn / ((min(zoom, 1),) * 2 + (1,))
    pixels = cv2.warpAffine(grey, view, size, borderMode=cv2.BORDER_REPLICATE)
    if rng.random() < 0.3:  # faded, or dim
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.3, 1), beta=rng.uniform(0, 40))
    return pixels, [Label(text, cv2.transform(quad[None], turn)[0]) for text, quad in photo.labels]


class Samples:
    def __init__(self, assets: Path, train: Path) -> None:
        close = load_photos(train / "icdar2013")
        labelled = close + load_photos(train / "icdar2015")
        self._photos = [(photo, photo.grey(), True) for photo in labelled]
        self._photos += self._photos[: len(close)]  # as many close views as street views
        self._photos += [(photo, photo.grey(), False) for photo in load_photos(train / "svt")]
        typesetter = Typesetter(Catalogue(assets), Phrases(assets))
        self.maker = SceneMaker(typesetter, Backgrounds(labelled))

    def draw(
        self, seed: int, count: int, synthetic: float, title: str, turned: float = 0
    ) -> Iterator[Sample]:
        """`count` samples, with a progress bar. Shares of them are synthetic, or turned any way."""
        rng = random.Random(seed)
        for _ in tqdm(range(count), title, mininterval=1):
            if rng.random() < synthetic:
                pixels, labels, ink = self.maker.scene(rng)
                yield sample_of(pixels, labels, True, ink)
            else:
                photo, grey, complete = rng.choice(self._photos)
                yield sample_of(*varied(rng, photo, grey, turned), complete, None)
