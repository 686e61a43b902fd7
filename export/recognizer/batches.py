"""Batches of equal-width strips, with targets for the text, its geometry and its kind."""

import random
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from edgeread.results import GAP
from export.datasets import load_photos
from export.recognizer.cutting import standardised
from export.recognizer.network import REACH, STRIDE
from export.recognizer.real import real_lessons, till_fonts
from export.recognizer.recipes import Recipe
from export.synth.alphabets import Kind
from export.synth.camera import Backgrounds
from export.synth.fonts import Catalogue
from export.synth.lessons import Lesson, Lessons
from export.synth.phrases import Phrases
from export.synth.poses import STRIP_HEIGHT
from export.synth.strips import Strip, StripMaker
from export.synth.typeset import Typesetter


class Batch(NamedTuple):
    strips: torch.Tensor  # standardised, in half precision to keep many
    codes: torch.Tensor
    lengths: torch.Tensor
    edges: torch.Tensor  # strip, column, 4; NaN where unknown
    kinds: torch.Tensor
    cased: torch.Tensor
    gaps: torch.Tensor  # strip, column; true where the gap mark is to be read
    rehearsed: torch.Tensor  # one truth value for the whole batch


def edge_targets(strip: Strip) -> NDArray[np.float32]:
    """For each column near a word: the way to its two ends, and the nearby top and bottom.

    All are in strip heights. Ends further than REACH pixels away count as that far.
    """
    xs = np.arange(STRIDE / 2, strip.pixels.shape[1], STRIDE, dtype=np.float32)[:, None]
    if strip.boxes is None:
        return np.full((len(xs), 4), np.nan, np.float32)
    left, top, right, bottom = strip.boxes.T
    sizes = list(map(len, strip.text.replace(GAP, " ").split()))
    word, ends = np.repeat(np.arange(len(sizes)), sizes), np.cumsum(sizes)
    distance = np.maximum(left - xs, xs - right)
    own, nearest = word[distance.argmin(1)], distance.min(1, keepdims=True)
    near = (word == own[:, None]) & (distance <= np.maximum(nearest, 8))
    targets = np.stack(
        [
            np.minimum(xs[:, 0] - left[ends - sizes][own], REACH),
            np.minimum(right[ends - 1][own] - xs[:, 0], REACH),
            np.where(near, top, 99).min(1),
            np.where(near, bottom, -99).max(1),
        ],
        1,
    )
    return np.where(nearest < 6, targets / STRIP_HEIGHT, np.nan).astype(np.float32)


def gap_targets(strip: Strip) -> NDArray[np.bool_]:
    """The columns well inside a gap, which leaves those at its sides to the letters there."""
    width, (left, right) = strip.pixels.shape[1], strip.gap
    xs = np.arange(STRIDE / 2, width, STRIDE)
    return np.asarray((xs > left + STRIDE * (left > 0)) & (xs < right - STRIDE * (right < width)))


def collate(strips: list[Strip], recipe: Recipe, rehearsed: bool = False) -> Batch:
    codes = recipe.codes("".join(strip.text for strip in strips))
    kinds = [strip.kind if strip.kind < recipe.kinds else Kind.OTHER_SCRIPT for strip in strips]
    pixels = np.stack([strip.pixels for strip in strips])
    return Batch(
        torch.from_numpy(standardised(pixels, pixels.shape[2])).half().contiguous()[:, None],
        torch.tensor(codes, dtype=torch.long),
        torch.tensor([len(strip.text) for strip in strips]),
        torch.from_numpy(np.stack(list(map(edge_targets, strips)))),
        torch.tensor(kinds),
        torch.tensor([strip.cased for strip in strips]),
        torch.from_numpy(np.stack(list(map(gap_targets, strips)))),
        torch.tensor(rehearsed),
    )


def load_lessons(recipe: Recipe, assets: Path, train: Path, mined: Path) -> dict[str, Lesson]:
    real: dict[str, Lesson | None] = {**real_lessons(train, mined)}
    photos = load_photos(train / "icdar2013") + load_photos(train / "icdar2015")
    typesetter = Typesetter(Catalogue(assets, decorative=True), Phrases(assets))
    drawn = Lessons(StripMaker(typesetter, Backgrounds(photos)), recipe.alphabet)
    tills = till_fonts(train) if "real_tills" in recipe.shares else []
    real["real_tills"] = (
        partial(drawn.in_till_fonts, [font.set for font in tills]) if tills else None
    )
    lessons = {name: real[name] if name in real else getattr(drawn, name) for name in recipe.shares}
    return {name: lesson for name, lesson in lessons.items() if lesson}


class Batches:
    def __init__(self, recipe: Recipe, lessons: dict[str, Lesson]) -> None:
        self._recipe = recipe
        self._lessons, self._names = lessons, list(lessons)
        self._weights = list(accumulate(recipe.shares[name] for name in lessons))

    def stream(self, seed: int, pixels: int) -> Iterator[Batch]:
        """Batches whose strips' widths add up to `pixels`."""
        rng = random.Random(seed)
        waiting: defaultdict[tuple[int, bool], list[Strip]] = defaultdict(list)
        while True:
            name, strip = rng.choices(self._names, cum_weights=self._weights)[0], None
            while strip is None or not all(self._recipe.codes(strip.text)):
                strip = self._lessons[name](rng)
            width, rehearsed = key = strip.pixels.shape[1], name in self._recipe.rehearsed
            waiting[key].append(strip)
            if len(waiting[key]) * width >= pixels:
                yield collate(waiting.pop(key), self._recipe, rehearsed)
