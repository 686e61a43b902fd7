"""Batches of equal-width strips, with targets for the text, its geometry and its kind."""

import random
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from export.datasets import load_photos
from export.recognizer.network import REACH, STRIDE
from export.recognizer.real import RealStrips
from export.synth.camera import Backgrounds
from export.synth.fonts import ALPHABET, Catalogue
from export.synth.phrases import Phrases
from export.synth.poses import STRIP_HEIGHT
from export.synth.strips import Strip, StripMaker
from export.synth.typeset import Typesetter

REAL_SHARE = 0.1
CODES = {character: code for code, character in enumerate(ALPHABET, 1)}


class Batch(NamedTuple):
    pixels: torch.Tensor
    codes: torch.Tensor
    lengths: torch.Tensor
    edges: torch.Tensor  # strip, column, 4; NaN where unknown
    kinds: torch.Tensor


def edge_targets(strip: Strip) -> NDArray[np.float32]:
    """For each column near a word: the way to its two ends, and the nearby top and bottom.

    All are in strip heights. Ends further than REACH pixels away count as that far.
    """
    xs = np.arange(STRIDE / 2, strip.pixels.shape[1], STRIDE, dtype=np.float32)[:, None]
    if strip.boxes is None:
        return np.full((len(xs), 4), np.nan, np.float32)
    left, top, right, bottom = strip.boxes.T
    sizes = list(map(len, strip.text.split()))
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


def collate(strips: list[Strip]) -> Batch:
    return Batch(
        torch.from_numpy(np.stack([strip.pixels for strip in strips]))[:, None],
        torch.tensor([CODES[c] for strip in strips for c in strip.text], dtype=torch.long),
        torch.tensor([len(strip.text) for strip in strips]),
        torch.from_numpy(np.stack(list(map(edge_targets, strips)))),
        torch.tensor([int(strip.kind) for strip in strips]),
    )


class Batches:
    def __init__(self, assets: Path, train: Path, mined: Path) -> None:
        photos = load_photos(train / "icdar2013") + load_photos(train / "icdar2015")
        typesetter = Typesetter(Catalogue(assets, decorative=True), Phrases(assets))
        self.synthetic = StripMaker(typesetter, Backgrounds(photos))
        self.real = RealStrips(train, mined)

    def stream(self, seed: int, pixels: int) -> Iterator[Batch]:
        """Batches whose strips' widths add up to `pixels`."""
        rng = random.Random(seed)
        waiting: defaultdict[int, list[Strip]] = defaultdict(list)
        while True:
            strip = (self.real if rng.random() < REAL_SHARE else self.synthetic).strip(rng)
            width = strip.pixels.shape[1]
            waiting[width].append(strip)
            if len(waiting[width]) * width >= pixels:
                yield collate(waiting.pop(width))
