"""24x24 windows on characters and on textured background, for Yang's two networks."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from edgeread.core.arrays import Bytes, Floats, Indices
from edgeread.core.bands import Bands
from edgeread.papers.yang.windows import MARGIN, SIDE, fitting_aspect, squares_at, windows
from edgeread.scene import Scene
from export.datasets import Crop, Photo
from export.papers.knn import LATIN

# Standard deviations of a window's size and shape (as logarithms) and of its place (in its size).
# They are about the errors of a line that was detected.
SIZE_JITTER, ASPECT_JITTER, ACROSS_JITTER, DOWN_JITTER = 0.09, 0.14, 0.035, 0.04
TEXTURE_SIZES = (12, 130)  # pixels, as the text in the training photos has
MIN_SPREAD = 12  # grey levels; a flatter patch would be too easy a negative
TRIES = 8  # windows drawn for each one wanted, since most are flat
MOST_SHARES = 2  # times its even share that one photo may give, to make up for the flat photos


def _squares_on(boxes: Floats, rng: np.random.Generator, jitter: float) -> Bands:
    """A window of the word's height on each of its characters' boxes (x, y, width, height)."""
    x, y, width, height = boxes.T
    top, bottom, count = y.min(), (y + height).max(), len(boxes)
    size = (1 + 2 * MARGIN) * (bottom - top) * np.exp(jitter * rng.normal(0, SIZE_JITTER, count))
    across = x + width / 2 + jitter * rng.normal(0, ACROSS_JITTER, count) * size
    down = (top + bottom) / 2 + jitter * rng.normal(0, DOWN_JITTER, count) * size
    stretch = np.exp(jitter * rng.normal(0, ASPECT_JITTER, count))
    middle = np.stack([across, down], 1)
    views = Bands.of(middle, middle + np.array([1, 0]), size[:, None])
    return squares_at(views, np.zeros(count), fitting_aspect(width, bottom - top) * stretch)


def character_patches(
    crops: Iterable[Crop], rng: np.random.Generator, jitter: float
) -> tuple[Floats, Indices]:
    """A window on each letter and digit, and its class. `jitter` is 1 to train and 0 to test."""
    pictures, classes = [], []
    for text, pixels, boxes in crops:
        kept = [index for index, character in enumerate(text) if character in LATIN]
        if kept and len(text) == len(boxes):
            squares = _squares_on(np.array(boxes, float)[kept], rng, jitter)
            pictures.append(windows(Scene(pixels), squares).astype(np.float16))
            classes += [LATIN.index(text[index]) for index in kept]
    return np.concatenate(pictures), np.array(classes, np.int64)


def _clear_squares(scene: Scene, photo: Photo, count: int, rng: np.random.Generator) -> Bands:
    """Of `count` random squares, those that touch no labelled text."""
    smallest, largest = np.log(TEXTURE_SIZES)
    size = np.exp(rng.uniform(smallest, largest, (count, 1)))
    middle = size / 2 + rng.random((count, 2)) * ((scene.width, scene.height) - size)
    squares = Bands.of(middle - size * (0.5, 0), middle + size * (0.5, 0), size)
    for _, quad in photo.labels:
        room, centres = squares.height[:, None] / 2, squares.centre
        apart = (centres < quad.min(0) - room) | (centres > quad.max(0) + room)
        squares = squares[np.asarray(apart.any(1))]
    return squares


def texture_patches(photos: Sequence[Photo], count: int, rng: np.random.Generator) -> Floats:
    """Square windows that touch no labelled text, and aren't flat."""
    pictures, share = [], math.ceil(count / len(photos))
    for photo in photos:
        scene = Scene(photo.grey())
        squares = _clear_squares(scene, photo, TRIES * share, rng)
        grey = scene.cut(squares, SIDE, np.full(len(squares), SIDE), standard=False)[0]
        textured = squares[grey.reshape(SIDE, -1, SIDE).std((0, 2)) > MIN_SPREAD]
        pictures.append(windows(scene, textured[: MOST_SHARES * share]).astype(np.float16))
    return np.asarray(rng.permutation(np.concatenate(pictures))[:count])


def as_crop(text: str, pixels: Bytes, boxes: Floats) -> Crop:
    """A drawn strip, whose boxes are left, top, right and bottom, in the form of a real crop."""
    left, top, right, bottom = boxes.T
    characters = np.stack([left, top, right - left, bottom - top], 1)
    return Crop(text.replace(" ", ""), pixels, characters.tolist())
