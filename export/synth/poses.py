"""Where a typeset line falls in its strip: cut loosely, slanted, bowed or set round a circle."""

import random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.synth.camera import Pixels
from export.synth.fonts import CAP_HEIGHT
from export.synth.typeset import BASELINE, MARGIN, SetLine

STRIP_HEIGHT = 32
# Strips are stretched to the nearest of these widths, so that a batch needs no padding.
WIDTHS = (32, 40, 48, 64, 80, 96, 112, 136, 160, 192, 232, 280, 336, 400)
LEAST_PITCH = 5  # pixels to a character; CTC needs a column of four for each, and some between


class Posed(NamedTuple):
    layer: Pixels
    boxes: NDArray[np.float32]


def nearest_width(natural: float, text: str, pitch: float = LEAST_PITCH) -> int:
    fitting = [w for w in WIDTHS if w >= pitch * len(text)] or [WIDTHS[-1]]
    return min(fitting, key=lambda width: max(width / natural, natural / width))


def ink_box(line: SetLine) -> list[int]:
    (left, top), (right, bottom) = line.boxes[:, :2].min(0), line.boxes[:, 2:].max(0)
    left, right = line.span or (left, right)
    return [int(left), int(top), int(right), int(bottom)]


def _stretch(rng: random.Random) -> float:
    return float(2 ** (rng.triangular(-1, 0.45, -0.3) if rng.random() < 0.93 else rng.random()))


def _view(
    rng: random.Random, box: list[int], text: str, wobble: float, pitch: float, stretch: float
) -> tuple[Pixels, int]:
    """A perspective map from the typeset line to a strip, and the strip's width."""
    left, top, right, bottom = box
    top, bottom = min(top, BASELINE - 17), max(bottom, BASELINE)
    if top < BASELINE - CAP_HEIGHT and rng.random() < 0.2:  # a detector may overlook accents
        top = (top + BASELINE - CAP_HEIGHT) // 2
    height, tight = bottom - top, rng.random() < 0.25
    loose = 0.36 if rng.random() < 0.2 else 0.2
    pads = [rng.uniform(-0.04, 0.1) if tight else rng.uniform(0.03, loose) for _ in range(2)]
    ends = [
        rng.uniform(-0.03, 0.2) if tight else rng.random() ** 1.5 * 1.3 + 0.05 for _ in range(2)
    ]
    x0, x1 = max(left - ends[0] * height, 0), min(right + ends[1] * height, right + MARGIN)
    y0, y1 = top - pads[0] * height, bottom + pads[1] * height
    if bottom > BASELINE + 3 and rng.random() < 0.3:  # or descenders and underscores
        y1 = bottom - rng.uniform(0, 2)
    wobble = height * (wobble if rng.random() < 0.25 else 0.035)
    slant = height * rng.gauss(0, 0.16 if rng.random() < 0.3 else 0.03) / 2
    tilt, taper = rng.gauss(0, wobble), rng.gauss(0, wobble / 2)
    y0, y1 = y0 - abs(tilt) * 0.7, y1 + abs(tilt) * 0.7
    x0, x1 = x0 - abs(slant), x1 + abs(slant)
    source = [
        (x0 + slant, y0 + tilt - taper),
        (x1 + slant, y0 - tilt + taper),
        (x1 - slant, y1 - tilt - taper),
        (x0 - slant, y1 + tilt + taper),
    ]
    width = nearest_width((x1 - x0) / (y1 - y0) * STRIP_HEIGHT * stretch, text, pitch)
    target = [(0, 0), (width, 0), (width, STRIP_HEIGHT), (0, STRIP_HEIGHT)]
    return cv2.getPerspectiveTransform(np.array(source, "f4"), np.array(target, "f4")), width


def bowed(rng: random.Random, line: SetLine) -> SetLine:
    """Along an arc or a slope, with the letters turning to follow it or, as on a bottle, not."""
    height, width = line.ink.shape
    across = (np.arange(width, dtype=np.float32) - width / 2) / (width / 2 - MARGIN + 8)
    bow, slope = rng.uniform(-17, 17) * (rng.random() < 0.75), rng.gauss(0, 6)
    lift = (bow * (across**2 - 0.45) + slope * across).clip(-17, 17)
    xs, ys = np.meshgrid(np.arange(width, dtype="f4"), np.arange(height, dtype="f4"))
    ys = ys + lift
    if rng.random() < 0.65:
        xs = xs - np.gradient(lift) * (ys - BASELINE + CAP_HEIGHT / 2)
    boxes = line.boxes.copy()
    boxes[:, 1::2] -= lift[(boxes[:, 0] + boxes[:, 2]).astype(int) // 2, None]
    ink = cv2.remap(line.ink, xs, ys, cv2.INTER_LINEAR)
    return line._replace(ink=np.asarray(ink, np.uint8), boxes=boxes.clip(0))


def straight(
    rng: random.Random,
    layer: Pixels,
    line: SetLine,
    wobble: float = 0.11,
    pitch: float = LEAST_PITCH,
    stretch: float = 0,
) -> Posed:
    """A quarter of the cuts stray from the line by about `wobble` heights, and the rest hardly.

    Without a `stretch`, most are squeezed.
    """
    view, width = _view(rng, ink_box(line), line.text, wobble, pitch, stretch or _stretch(rng))
    layer = cv2.warpPerspective(layer, view, (width, STRIP_HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    x0, y0, x1, y1 = line.boxes.T
    middles = np.stack(
        [x0, (y0 + y1) / 2, (x0 + x1) / 2, y0, x1, (y0 + y1) / 2, (x0 + x1) / 2, y1], 1
    )
    moved = cv2.perspectiveTransform(middles.reshape(1, -1, 2), view).reshape(-1, 8)
    return Posed(layer, moved[:, (0, 3, 4, 7)].astype(np.float32))


def circled(rng: random.Random, layer: Pixels, line: SetLine) -> Posed:
    """Round part of a circle and turned, as on a plaque or a badge, in an upright box.

    Points are complex numbers, with the circle's centre at zero.
    """
    left, _, right, _ = ink_box(line)
    middle, level, length = (left + right) / 2, BASELINE - CAP_HEIGHT / 2, right - left
    ease = min(1, 150 / length)  # or a long line's letters would be too small
    sweep = rng.uniform(0.02, 0.2 if rng.random() < 0.35 else 1.7) * ease
    radius = max(length / sweep, 50) * rng.choice((1, 1, -1))
    turn = max(min(rng.gauss(0, 0.33), 0.75), -0.75) * ease
    xs, ys = line.boxes[:, (0, 2, 2, 0)] - middle, line.boxes[:, (1, 1, 3, 3)] - level
    corners = -1j * (radius - ys) * np.exp(1j * (xs / radius + turn))
    points = np.stack([corners.real, corners.imag], 2)
    before, after = np.array([(rng.uniform(-2, 9), rng.uniform(-2, 5)) for _ in range(2)])
    low = points.min((0, 1)) - before
    size = points.max((0, 1)) + after - low
    natural = size[0] / size[1] * STRIP_HEIGHT * _stretch(rng) * rng.uniform(1, 1.5)
    width = nearest_width(max(natural, 7 * len(line.text)), line.text)
    step = size / (width, STRIP_HEIGHT)
    across, down = np.arange(width) * step[0] + low[0], np.arange(STRIP_HEIGHT) * step[1] + low[1]
    seen = (across + 1j * down[:, None]) * (1j * np.exp(-1j * turn) / radius)
    xs, ys = np.array([middle + np.angle(seen) * radius, level + radius * (1 - np.abs(seen))], "f4")
    smooth = cv2.GaussianBlur(layer, (5, 5), 0.35 * float(step.max()))
    layer = cv2.remap(smooth, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    points = (points - low) / step
    return Posed(layer, np.concatenate([points.min(1), points.max(1)], 1).astype(np.float32))
