"""24x24 windows on characters and on textured background, for Yang's two networks."""

from collections.abc import Iterable, Sequence

import numpy as np

from edgeread.core.arrays import Floats, Indices
from edgeread.core.bands import Bands
from edgeread.papers.yang.windows import SIDE, squares_at, windows
from edgeread.scene import Scene
from export.datasets import Crop, Photo
from export.papers.knn import LATIN

MIN_SPREAD = 12  # grey levels; a flatter patch would be too easy a negative


def character_patches(
    crops: Iterable[Crop], rng: np.random.Generator, jitter: float
) -> tuple[Floats, Indices]:
    """A window of the word's height on each letter and digit, and its class."""
    pictures, classes = [], []
    for text, pixels, boxes in crops:
        kept = [(LATIN.index(c), *box) for c, box in zip(text, boxes, strict=False) if c in LATIN]
        if not kept or len(text) != len(boxes):
            continue
        codes, x, y, width, height = np.array(kept, float).T
        top, bottom, count = y.min(), (y + height).max(), len(kept)
        size = 1.2 * (bottom - top) * np.exp(jitter * rng.normal(0, 0.09, count))
        across = x + width / 2 + jitter * rng.normal(0, 0.035, count) * size
        down = (top + bottom) / 2 + jitter * rng.normal(0, 0.04, count) * size
        middle = np.stack([across, down], 1)
        views = Bands.of(middle, middle + np.array([1, 0]), size[:, None])
        aspect = np.clip(1.5 * np.median(width) / (bottom - top), 0.6, 1.5) * np.exp(
            jitter * rng.normal(0, 0.14, count)
        )
        pictures.append(
            windows(Scene(pixels), squares_at(views, np.zeros(count), aspect)).astype(np.float16)
        )
        classes.append(codes.astype(np.int64))
    return np.concatenate(pictures), np.concatenate(classes)


def texture_patches(photos: Sequence[Photo], count: int, rng: np.random.Generator) -> Floats:
    """Square windows that touch no labelled text, and aren't flat."""
    pictures, share = [], -(-count // len(photos))
    for photo in photos:
        scene, tries = Scene(photo.grey()), 8 * share
        size = np.exp(rng.uniform(np.log(12), np.log(130), (tries, 1)))
        middle = size / 2 + rng.random((tries, 2)) * ((scene.width, scene.height) - size)
        views = Bands.of(middle - size * (0.5, 0), middle + size * (0.5, 0), size)
        for _, quad in photo.labels:
            room = views.height[:, None] / 2
            views = views[
                ((views.centre < quad.min(0) - room) | (views.centre > quad.max(0) + room)).any(1)
            ]
        grey = scene.cut(views, SIDE, np.full(len(views), SIDE), standard=False)[0]
        views = views[grey.reshape(SIDE, -1, SIDE).std((0, 2)) > MIN_SPREAD][: 2 * share]
        pictures.append(windows(scene, views).astype(np.float16))
    return np.asarray(rng.permutation(np.concatenate(pictures))[:count])


def as_crop(text: str, pixels: np.ndarray, boxes: Floats) -> Crop:
    return Crop(
        text.replace(" ", ""),
        pixels,
        np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]).tolist(),
    )
