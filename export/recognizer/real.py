"""Real training strips: public word crops, labelled photos and the detector's own cuts."""

import random
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.datasets import UNREADABLE, Crop, load_crops, load_photos, rectangle
from export.synth.camera import clouds, photograph
from export.synth.fonts import ALPHABET
from export.synth.poses import STRIP_HEIGHT, nearest_width
from export.synth.strips import Strip

CONTEXT = 0.25  # of a word's height, kept on each side of it for the cut to wander into


class Example(NamedTuple):
    text: str
    pixels: NDArray[np.uint8]
    margin: float  # pixels of context round the text
    characters: list[list[int]]


def _from_crop(crop: Crop) -> Example:
    scale = min(1.0, 44 / crop.pixels.shape[0])
    pixels = cv2.resize(crop.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    characters = [[round(v * scale) for v in box] for box in crop.characters]
    return Example(crop.text, np.asarray(pixels, np.uint8), 0, characters)


def _from_photos(folder: Path) -> list[Example]:
    examples = []
    for photo in load_photos(folder):
        grey = photo.grey()
        for text, quad in photo.labels:
            width, height = np.linalg.norm(quad[[1, 3]] - quad[0], axis=1).clip(2).tolist()
            pad = CONTEXT * height
            target = rectangle(pad, pad, width + pad, height + pad)
            size = (round(width + 2 * pad), round(height + 2 * pad))
            view = cv2.getPerspectiveTransform(quad, target)
            cut = cv2.warpPerspective(grey, view, size, borderMode=cv2.BORDER_REPLICATE)
            example = _from_crop(Crop(text, np.asarray(cut, np.uint8), []))
            examples.append(example._replace(margin=pad * len(example.pixels) / size[1]))
    return examples


def _hides_a_mark(example: Example) -> bool:
    """IIIT5K labels 9.5 as 95. The gap that the point leaves between the boxes gives it away."""
    boxes = zip(pairwise(example.characters), pairwise(example.text), strict=False)
    return any(
        b[0] - a[0] - a[2] > 0.16 * a[3] for (a, b), pair in boxes if "".join(pair).isdigit()
    )


def _usable(example: Example) -> bool:
    height, width = example.pixels.shape
    upright = width > 0.18 * height * len(example.text)
    labelled = example.text != UNREADABLE and set(example.text) <= set(ALPHABET)
    return upright and labelled and not _hides_a_mark(example)


def _respelt(rng: random.Random, example: Example) -> Example:
    """A part of the word, or its letters in another order, so that no word is learned by heart."""
    text, pixels, _, characters = example
    gaps = [(a[0] + a[2] + b[0]) // 2 for a, b in pairwise(characters)]
    cuts = [0, *gaps, pixels.shape[1]]
    if min(np.diff(cuts)) < 3:
        return example
    first = rng.randrange(len(text) - 1)
    order = list(range(first, rng.randrange(first + 1, len(text)) + 1))
    level = np.ptp([y + height for _, y, _, height in characters]) < 0.3 * len(pixels)
    if level and text.isalnum() and rng.random() < 0.65:
        order = rng.choices(range(len(text)), k=rng.randint(2, 8))
    letters = np.hstack([pixels[:, cuts[index] : cuts[index + 1]] for index in order])
    return Example("".join(text[index] for index in order), letters, 0, [])


class RealStrips:
    """Draws jittered real strips. `mined` is the file that `export.recognizer.mine` writes."""

    def __init__(self, train: Path, mined: Path) -> None:
        sources = [
            (3.0, list(map(_from_crop, load_crops(train / "words_icdar2015.zip")))),
            (3.2, list(map(_from_crop, load_crops(train / "words_iiit5k.zip")))),
            (0.7, _from_photos(train / "icdar2013")),
            (0.6, _from_photos(train / "icdar2015")),
        ]
        if mined.exists():
            with np.load(mined) as file:
                strips = np.split(file["pixels"], np.cumsum(file["widths"])[:-1], axis=1)
                cuts = [
                    Example(str(t), p, 0, []) for t, p in zip(file["texts"], strips, strict=True)
                ]
            sources.append((1.8, [cut for cut in cuts if cut.text]))
            sources.append((1.3, [cut for cut in cuts if not cut.text]))
        self._weights = [weight for weight, _ in sources]
        self._sources = [list(filter(_usable, examples)) for _, examples in sources]

    def strip(self, rng: random.Random) -> Strip:
        example = rng.choice(rng.choices(self._sources, self._weights)[0])
        if len(example.characters) == len(example.text) > 2 and rng.random() < 0.55:
            example = _respelt(rng, example)
        text, pixels, margin, _ = example
        height, width = (side - 2 * margin for side in pixels.shape)
        outward = 0.25 if margin else 0.12
        pads = [height * rng.uniform(-0.05, outward) for _ in range(4)]
        quad = rectangle(-pads[0], -pads[1], width + pads[2], height + pads[3]) + margin
        quad[:, 0] += np.array((1, 1, -1, -1)) * rng.gauss(0, 0.05) * height
        quad[:, 1] += np.array((1, -1, -1, 1)) * rng.gauss(0, 0.04) * height
        aspect = (width + pads[0] + pads[2]) / (height + pads[1] + pads[3])
        columns = nearest_width(aspect * STRIP_HEIGHT * 2 ** rng.uniform(-0.65, 0.35), text)
        view = cv2.getPerspectiveTransform(rectangle(0, 0, columns, STRIP_HEIGHT), quad)
        grid = np.indices((columns, STRIP_HEIGHT), np.float32).T
        for axis in (0, 1):  # a gentle ripple changes the letters' shapes
            grid[..., axis] += rng.random() * clouds(rng, STRIP_HEIGHT, columns, rng.uniform(9, 24))
        xs, ys = cv2.split(cv2.perspectiveTransform(np.ascontiguousarray(grid), view))
        strip = cv2.remap(pixels, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        toned = 255 * (strip.astype(np.float32) / 255) ** np.float32(2 ** rng.uniform(-0.7, 0.7))
        if rng.random() < 0.5:
            toned = 255 - toned
        harshness = rng.random() * min(height / 60, 0.7)
        return Strip(photograph(rng, toned, 2 * float(toned.std()), harshness), text)
