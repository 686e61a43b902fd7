"""Synthetic strips, cut as loosely as the detector cuts real lines, with exact geometry."""

import random
from collections import deque
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.synth.camera import Backgrounds, Pixels, clouds, photograph
from export.synth.fonts import CAP_HEIGHT
from export.synth.typeset import BASELINE, HEIGHT, MARGIN, SetLine, Typesetter

STRIP_HEIGHT = 32
# Strips are stretched to the nearest of these widths, so that a batch needs no padding.
WIDTHS = (32, 40, 48, 64, 80, 96, 112, 136, 160, 192, 232, 280, 336)


class Kind(IntEnum):
    UPRIGHT = 0
    UPSIDE_DOWN = 1
    OTHER_SCRIPT = 2


class Strip(NamedTuple):
    pixels: NDArray[np.uint8]
    text: str
    boxes: NDArray[np.float32] | None = None  # of the characters that aren't spaces, if known
    kind: Kind = Kind.UPRIGHT


def nearest_width(natural: float, text: str) -> int:
    fitting = [w for w in WIDTHS if w >= 5 * len(text)] or [WIDTHS[-1]]
    return min(fitting, key=lambda width: max(width / natural, natural / width))


def _shifted(ink: Pixels, dx: int, dy: int) -> Pixels:
    return cv2.warpAffine(ink, np.array([[1.0, 0, dx], [0, 1, dy]]), ink.shape[::-1])


def restyle(rng: random.Random, ink: Pixels) -> Pixels:
    """The print as signed contrast: 1 on the letters, other values on outlines and shadows."""
    draw = rng.random()
    if draw < 0.13:
        ink = cv2.dilate(ink, np.ones((rng.randint(1, 2), rng.randint(2, 3)), np.uint8))
    layer = ink.astype(np.float32) * np.float32(1 / 255)
    draw = rng.random()
    if draw < 0.08:
        rim = cv2.dilate(layer, np.ones((rng.choice((3, 3, 5)),) * 2, np.uint8))
        if draw < 0.02:
            return np.asarray(rim - layer * rng.uniform(0.6, 1))
        return np.asarray(layer + (rim - layer) * rng.uniform(-1.2, 0.4))
    if draw < 0.17:
        shade = _shifted(layer, rng.randint(-3, 3), rng.randint(-2, 3))
        return np.asarray(layer + shade * (1 - layer) * rng.uniform(-1.1, 0.5))
    if draw < 0.2:  # glow
        return np.asarray(np.maximum(layer, cv2.blur(layer, (7, 7)) * rng.uniform(0.6, 1.2)))
    return layer


def _clutter(rng: random.Random, layer: Pixels, box: list[int], others: deque[SetLine]) -> None:
    """Add bits of neighbouring lines, borders, posts and pictograms round the box."""
    left, top, right, bottom = box
    width = layer.shape[1]
    for above in (True, False):
        if others and rng.random() < 0.3:
            other, gap = rng.choice(others), rng.randint(1, 12)
            rows = max(top - gap if above else HEIGHT - bottom - gap, 0)
            start = BASELINE + 5 - rows if above else BASELINE - CAP_HEIGHT - 1
            piece = other.ink[max(start, 0) : start + rows, rng.randint(0, MARGIN) :][:, :width]
            row = 0 if above else HEIGHT - rows
            layer[row : row + len(piece), : piece.shape[1]] += piece * np.float32(1 / 255)
        elif rng.random() < 0.22:
            gap, thickness = rng.randint(1, 9), rng.choice((1, 2, 3, 5, 30, 30))
            edge = top - gap - thickness if above else bottom + gap
            layer[max(edge, 0) : max(edge + thickness, 0)] = rng.uniform(-1, 1.2)
    for before in (True, False):
        draw, gap, shade = rng.random(), rng.randint(3, 26), rng.uniform(-1, 1.3)
        if draw < 0.3:
            thickness = rng.choice((2, 3, 4, 6, 10, 60, 60, 60))
            edge = left - gap - thickness if before else right + gap
            layer[:, max(edge, 0) : max(edge + thickness, 0)] = shade
        elif draw < 0.37:
            x, y = (left - gap - 16 if before else right + gap + 16), (top + bottom) // 2
            corners = [(x + rng.randint(-16, 16), y + rng.randint(-22, 22)) for _ in range(6)]
            cv2.fillPoly(layer, [np.array(corners)], shade)


def _view(rng: random.Random, box: list[int], text: str) -> tuple[Pixels, int]:
    """A perspective map from the typeset line to a strip, and the strip's width."""
    left, top, right, bottom = box
    top, bottom = min(top, BASELINE - 17), max(bottom, BASELINE)
    height, tight = bottom - top, rng.random() < 0.25
    loose = 0.36 if rng.random() < 0.2 else 0.2
    pads = [rng.uniform(-0.04, 0.1) if tight else rng.uniform(0.03, loose) for _ in range(2)]
    ends = [
        rng.uniform(-0.03, 0.2) if tight else rng.random() ** 1.5 * 1.3 + 0.05 for _ in range(2)
    ]
    x0, x1 = max(left - ends[0] * height, 0), min(right + ends[1] * height, right + MARGIN)
    y0, y1 = top - pads[0] * height, bottom + pads[1] * height
    wobble = height * (0.11 if rng.random() < 0.25 else 0.035)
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
    stretch = 2 ** (rng.triangular(-0.8, 0.45, -0.2) if rng.random() < 0.93 else rng.random())
    width = nearest_width((x1 - x0) / (y1 - y0) * STRIP_HEIGHT * stretch, text)
    target = [(0, 0), (width, 0), (width, STRIP_HEIGHT), (0, STRIP_HEIGHT)]
    return cv2.getPerspectiveTransform(np.array(source, "f4"), np.array(target, "f4")), width


def _curved(rng: random.Random, line: SetLine) -> SetLine:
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
    return SetLine(line.text, np.asarray(ink, np.uint8), boxes.clip(0))


class StripMaker:
    def __init__(self, typesetter: Typesetter, backgrounds: Backgrounds) -> None:
        self.typesetter, self.backgrounds = typesetter, backgrounds
        self._recent: deque[SetLine] = deque(maxlen=8)

    def strip(self, rng: random.Random) -> Strip:
        draw = rng.random()
        if draw < 0.05:
            return self.empty(rng)
        if draw < 0.065:
            strip = self.render(rng, self.typesetter.other_script(rng))
            return Strip(strip.pixels, "", None, Kind.OTHER_SCRIPT)
        line = self.typesetter.line(rng, rng.choices((1, 2, 3, 4), (50, 32, 14, 4))[0])
        if len(line.text) > 30:
            return self.strip(rng)
        strip = self.render(rng, line)
        if draw < 0.09 and sum(c.isalpha() and c not in "HINOSXZosxzl" for c in line.text) > 2:
            return Strip(strip.pixels[::-1, ::-1], "", None, Kind.UPSIDE_DOWN)
        return strip

    def empty(self, rng: random.Random) -> Strip:
        width = rng.choice(WIDTHS[:9])
        windows = [self.backgrounds.window(rng, STRIP_HEIGHT, width) for _ in range(3)]
        pixels = max(windows, key=lambda w: cv2.norm(w[:, 2:], w[:, :-2], cv2.NORM_L1))
        if rng.random() < 0.2:  # railings and windows
            period, x = rng.uniform(5, 24), rng.uniform(0, 12)
            top, bottom = rng.randint(-6, 8), rng.randint(24, 38)
            thickness, shade = period * rng.uniform(0.15, 0.75), rng.uniform(0, 255)
            for start in np.arange(x, width, period)[: 99 if top < 0 or width > 48 else 0]:
                pixels[max(top, 0) : bottom, int(start) : int(start + thickness) + 1] = shade
        return Strip(photograph(rng, pixels, 40, rng.random() * 0.6), "")

    def render(self, rng: random.Random, line: SetLine) -> Strip:
        if rng.random() < 0.1:
            line = _curved(rng, line)
        box = [*map(int, line.boxes[:, :2].min(0)), *map(int, line.boxes[:, 2:].max(0))]
        layer: Pixels = restyle(rng, line.ink)
        _clutter(rng, layer, box, self._recent)
        self._recent.append(line)
        view, width = _view(rng, box, line.text)
        layer = cv2.warpPerspective(
            layer, view, (width, STRIP_HEIGHT), borderMode=cv2.BORDER_REPLICATE
        )
        if rng.random() < 0.15:  # worn or unevenly lit print
            wear = clouds(rng, STRIP_HEIGHT, width, rng.choice((2, 4, 12, 30)))
            layer = np.multiply(layer, 1 + rng.uniform(0.1, 0.3) * wear)
        contrast = rng.uniform(25, 190)
        dark = rng.uniform(10, 245 - contrast)
        base, sign = (dark, 1) if rng.random() < 0.47 else (dark + contrast, -1)
        pixels = base + sign * contrast * layer
        if rng.random() < 0.5:
            texture = self.backgrounds.window(rng, STRIP_HEIGHT, width)
            mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(texture))
            gain = contrast * 0.32 * rng.random() ** 1.5 / (spread + 4)
            pixels += (texture - mean) * gain * (1 - 0.8 * np.abs(layer).clip(0, 1))
        x0, y0, x1, y1 = line.boxes.T
        middles = np.stack(
            [x0, (y0 + y1) / 2, (x0 + x1) / 2, y0, x1, (y0 + y1) / 2, (x0 + x1) / 2, y1], 1
        )
        moved = cv2.perspectiveTransform(middles.reshape(1, -1, 2), view).reshape(-1, 8)
        boxes = moved[:, (0, 3, 4, 7)].astype(np.float32)
        # Narrow print has less detail to spare.
        room = min(float(boxes[-1, 2] - boxes[0, 0]) / len(boxes) / 13, 1.1)
        return Strip(
            photograph(rng, pixels, contrast, rng.random() ** 0.8 * room), line.text, boxes
        )
