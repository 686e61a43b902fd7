"""Pictures whose lines are labelled as segments, and the crops and targets made from them."""

import math
import random
from enum import IntEnum
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats
from edgeread.scene import WORKING_PIXELS
from export.datasets import UNREADABLE, Crop, Label, rectangle
from export.synth.camera import Pixels

CROP, STRIDE = 128, 4
LEAST_HEIGHT, MOST_HEIGHT = 2.8, 40  # in a crop's pixels: the print that the map must mark
TOO_HIGH = 60  # and the print that it must leave to a coarser level
OUTSIDE, NOBODY = -2, -1  # in place of a segment's index


class Kind(IntEnum):
    DRAWN = 0  # its box is exact
    LABELLED = 2  # by hand, loosely
    UNKNOWN = 3  # neither a positive nor a negative


SEGMENT = np.dtype([("start", "f4", 2), ("end", "f4", 2), ("height", "f4"), ("kind", "i4")])
Segments = NDArray[np.void]


class Example(NamedTuple):
    pyramid: list[Bytes]  # each level is half of the last
    segments: Segments  # along the middles of the lines
    owners: NDArray[np.int16]  # the nearest segment to every second pixel
    complete: bool  # whether all its text is labelled, so that the rest is a negative
    weight: float


def segments_of(quads: Pixels, kind: Kind) -> Segments:
    segments = np.zeros(len(quads), SEGMENT)
    segments["start"], segments["end"] = quads[:, (0, 3)].mean(1), quads[:, 1:3].mean(1)
    along, down = segments["end"] - segments["start"], (quads[:, 2:] - quads[:, :2]).mean(1)
    area = np.abs(along[:, 0] * down[:, 1] - along[:, 1] * down[:, 0])
    segments["height"] = (area / np.hypot(*along.T).clip(1e-3)).clip(1)
    segments["kind"] = kind
    return segments


def _owners(shape: tuple[int, ...], segments: Segments) -> NDArray[np.int16]:
    """The segment that covers each pixel, or else the nearest one."""
    owners = np.full(shape, NOBODY, np.int16)
    along = segments["end"] - segments["start"]
    half = along[:, ::-1] * (-1, 1) / np.hypot(*along.T).clip(1e-3)[:, None]
    half *= 0.4 * segments["height"][:, None]
    start, end = segments["start"], segments["end"]
    quads = np.stack([start - half, end - half, end + half, start + half], 1) / 2 - 0.5
    for index in np.argsort(segments["kind"] != Kind.UNKNOWN, kind="stable"):
        cv2.fillConvexPoly(owners, quads[index].round().astype(np.int32), int(index))
    free = (owners == NOBODY).astype(np.uint8)
    if free.all():
        return owners
    nearest = cv2.distanceTransformWithLabels(free, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return np.asarray(owners[free == 0][nearest[1] - 1])


def example_of(
    pixels: Bytes, segments: Segments, complete: bool = True, weight: float = 1
) -> Example:
    pyramid: list[Pixels] = [pixels]
    while len(pyramid) < 2 or min(pyramid[-1].shape) >= 32:
        even = pyramid[-1][: len(pyramid[-1]) // 2 * 2, : pyramid[-1].shape[1] // 2 * 2]
        pyramid.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    return Example(pyramid, segments, _owners(pyramid[1].shape, segments), complete, weight)


def _spaces(words: Segments) -> Segments:
    """Segments across the spaces between the labelled words of a line."""
    along = words["end"] - words["start"]
    along /= np.hypot(*along.T).clip(1e-3)[:, None]
    step = words["start"][None] - words["end"][:, None]
    height = np.minimum.outer(words["height"], words["height"])
    ahead = (step * along[:, None]).sum(2) / height
    aside = (step * (along[:, ::-1] * (-1, 1))[:, None]).sum(2) / height
    alike = np.maximum.outer(words["height"], words["height"]) < 1.6 * height
    first, second = np.nonzero(alike & (ahead > 0.1) & (ahead < 1.1) & (np.abs(aside) < 0.3))
    spaces = words[first]
    spaces["start"], spaces["height"] = words["end"][first], height[first, second]
    spaces["end"] = spaces["start"] + along[first] * (ahead * height)[first, second, None]
    return spaces


def ink_quad(word: Crop) -> Floats:
    boxes = np.array(word.characters)
    return rectangle(*boxes[:, :2].min(0), *(boxes[:, :2] + boxes[:, 2:]).max(0))


def cropped(word: Crop) -> Example:
    """A picture that a word fills."""
    return example_of(word.pixels, segments_of(ink_quad(word)[None], Kind.LABELLED))


def labelled(
    pixels: Bytes, labels: list[Label], tightness: float, complete: bool, weight: float
) -> Example:
    """`tightness` is the share of a box's height that the print takes in this picture's set."""
    quads = np.array([label.quad for label in labels], np.float32).reshape(-1, 4, 2)
    words = segments_of(quads, Kind.LABELLED)
    lengths = np.hypot(*(words["end"] - words["start"]).T)
    for index, label in enumerate(labels):
        runs_down = len(label.text) > 2 and lengths[index] < 0.7 * words["height"][index]
        if runs_down:
            words[index] = segments_of(np.roll(quads[index], -1, 0)[None], Kind.UNKNOWN)[0]
        elif label.text == UNREADABLE:
            words["kind"][index] = Kind.UNKNOWN
    known = words["kind"] == Kind.LABELLED
    words["height"][known] *= tightness
    segments = np.concatenate([words, _spaces(words[known])])
    return example_of(pixels, segments, complete, weight)


def _framing(rng: random.Random, example: Example) -> Floats:
    """An affine map from the picture to a crop, which is mostly aimed at one of its lines."""
    height, width = example.pyramid[0].shape
    known = example.segments[example.segments["kind"] != Kind.UNKNOWN]
    if len(known) and (rng.random() < 0.65 or not example.complete):
        segment = known[rng.randrange(len(known))]
        zoom = min(2 ** rng.triangular(1.6, 5.4, 3.6) / segment["height"], 1.6)
        middle = segment["start"] + rng.random() * (segment["end"] - segment["start"])
        middle = middle + np.array([rng.uniform(-52, 52), rng.uniform(-52, 52)]) / zoom
    else:
        octaves = rng.uniform(-3.6, -1.2) if rng.random() < 0.3 else rng.triangular(-1.6, 1.2, 0)
        zoom = min(2**octaves * math.sqrt(WORKING_PIXELS / (height * width)), 1.6)
        middle = np.array([rng.uniform(0, width), rng.uniform(0, height)])
    inset = np.minimum(0.4 * CROP / zoom, (width / 2, height / 2))
    middle = middle.clip(inset, (width, height) - inset)
    angle = rng.uniform(-math.pi, math.pi) if rng.random() < 0.3 else rng.gauss(0, 0.06)
    stretch = 2 ** rng.gauss(0, 0.17) * (-1 if rng.random() < 0.15 else 1)
    cos, sin = math.cos(angle), math.sin(angle)
    linear = zoom * np.array([[cos * stretch, -sin], [sin * stretch, cos]])
    return np.column_stack([linear, CROP / 2 - linear @ middle]).astype(np.float32)


def _warped(image: Pixels, view: Floats, before: int, after: int, **how: Any) -> Bytes:
    """The crop of an image that is reduced `before` times, itself reduced `after` times."""
    matrix = view / after
    matrix[:, :2] *= before
    matrix[:, 2] += matrix[:, :2].sum(1) / 2 - 0.5  # OpenCV counts from the pixels' centres
    return np.asarray(cv2.warpAffine(image, matrix, (CROP // after,) * 2, **how))


def _crop(rng: random.Random, example: Example, view: Floats) -> Bytes:
    zoom = math.hypot(*view[:, 1])
    level = min(max(int(-math.log2(zoom) + rng.uniform(-0.1, 0.5)), 0), len(example.pyramid) - 1)
    pixels: Pixels = _warped(
        example.pyramid[level], view, 2**level, 1, borderMode=cv2.BORDER_REPLICATE
    )
    if rng.random() < 0.1:
        pixels = cv2.GaussianBlur(pixels, (3, 3), rng.uniform(0.5, 1))
    if rng.random() < 0.25:
        pixels = cv2.convertScaleAbs(pixels, alpha=rng.uniform(0.3, 1))
    return 255 - pixels if rng.random() < 0.3 else pixels


class Batch(NamedTuple):
    """Crops, and for each of their cells what the map should say and how much that matters."""

    inputs: Floats
    text: Floats
    text_weight: Floats
    geometry: (
        Floats  # log2 of the height, the doubled angle's cosine and sine, the offset's x and y
    )
    geometry_weight: Floats


def batch_of(rng: random.Random, examples: list[Example]) -> Batch:
    cells = CROP // STRIDE
    inputs = np.empty((len(examples), cells, cells, STRIDE * STRIDE), np.float32)
    nearest = np.zeros((len(examples), cells, cells), SEGMENT)
    owners = np.empty(nearest.shape, np.int16)
    for index, example in enumerate(examples):
        view = _framing(rng, example)
        _native.normalise_contrast(_crop(rng, example, view), inputs[index])
        how = {"flags": cv2.INTER_NEAREST, "borderValue": OUTSIDE}
        owners[index] = _warped(example.owners, view, 2, STRIDE, **how)
        if len(example.segments):
            nearest[index] = _in_crop(example.segments, view).take(owners[index].clip(0))
    inputs[owners == OUTSIDE] = 0  # as the runtime pads a plane
    complete = np.array([example.complete for example in examples])[:, None, None]
    weights = np.array([example.weight for example in examples], np.float32)[:, None, None]
    return _targets(inputs, nearest, owners >= 0, complete, weights)


def _in_crop(segments: Segments, view: Floats) -> Segments:
    result, linear = segments.copy(), view[:, :2]
    for end in ("start", "end"):
        result[end] = segments[end] @ linear.T + view[:, 2]
    before, after = (np.hypot(*(s["end"] - s["start"]).T) + 1e-3 for s in (segments, result))
    area = abs(linear[0, 0] * linear[1, 1] - linear[0, 1] * linear[1, 0])
    result["height"] *= area * before / after
    return result


def _targets(
    inputs: Floats, nearest: Segments, owned: NDArray[np.bool_], complete: Floats, weights: Floats
) -> Batch:
    """Text is the core of a line, which keeps close lines apart; its rim is left open."""
    places = (np.arange(CROP // STRIDE, dtype=np.float32) + 0.5) * STRIDE
    x, y = places - nearest["start"][..., 0], places[:, None] - nearest["start"][..., 1]
    dx, dy = (nearest["end"][..., axis] - nearest["start"][..., axis] for axis in (0, 1))
    length = np.sqrt(dx * dx + dy * dy) + np.float32(1e-3)
    dx, dy, height, kind = dx / length, dy / length, nearest["height"].clip(1), nearest["kind"]
    along, aside = x * dx + y * dy, np.abs(y * dx - x * dy)
    foot = along.clip(0, length)
    beyond = np.abs(along - foot)
    core = owned & (aside <= np.maximum(0.27 * height, 2.1)) & (beyond <= 2)
    slack = np.where(kind >= Kind.LABELLED, 0.2 * height, 0)
    rim = owned & (aside <= np.maximum(0.37 * height, 2.6) + slack) & (beyond <= 3 + slack)
    text = core & (height >= LEAST_HEIGHT) & (height <= MOST_HEIGHT) & (kind != Kind.UNKNOWN)
    negative = complete & ~(rim & (height < TOO_HIGH))
    size = np.sqrt(10 / height.clip(7))  # large print has more cells, but matters no more
    text_weight = np.where(text, 1.5 * size, negative) * weights
    sized = rim & (height >= LEAST_HEIGHT) & (height < TOO_HIGH) & (kind != Kind.UNKNOWN)
    geometry_weight = sized * size * weights * np.where(kind == Kind.LABELLED, 0.5, 1)
    geometry = np.log2(height), dx * dx - dy * dy, 2 * dx * dy, foot * dx - x, foot * dy - y
    fields = text, text_weight, np.stack(geometry, -1), geometry_weight
    return Batch(inputs, *(field.astype(np.float32) for field in fields))
