"""How print is made and what surrounds it: outlines, relief, wear, borders and neighbours."""

import random
from collections import deque

import cv2
import numpy as np

from export.synth.camera import Pixels, clouds, noise
from export.synth.fonts import CAP_HEIGHT
from export.synth.typeset import BASELINE, HEIGHT, MARGIN, SetLine

STAND_OFF = 4  # pixels between print and a broad border; anything nearer may be covering it


def _shifted(ink: Pixels, dx: float, dy: float) -> Pixels:
    return cv2.warpAffine(ink, np.array([[1.0, 0, dx], [0, 1, dy]]), ink.shape[::-1])


def restyle(rng: random.Random, ink: Pixels) -> Pixels:
    """The print as signed contrast: 1 on the letters, other values on outlines and shadows."""
    draw = rng.random()
    if draw < 0.13:
        ink = cv2.dilate(ink, np.ones((rng.randint(1, 2), rng.randint(2, 3)), np.uint8))
    layer = ink.astype(np.float32) * np.float32(1 / 255)
    draw = rng.random()
    if draw < 0.09:
        hollow, side = draw < 0.015, rng.choice((3, 3, 3, 5, 5, 7))
        rim = cv2.dilate(layer, np.ones((3 if hollow else side,) * 2, np.uint8))
        if hollow:
            return np.asarray(rim - layer * rng.uniform(0.6, 1))
        return np.asarray(layer + (rim - layer) * rng.uniform(-1.2, 0.4))
    if draw < 0.19:  # a cast shadow, or the side of a solid letter
        dx, dy = rng.uniform(-4, 4), rng.uniform(-3, 4)
        shade = _shifted(layer, dx, dy)
        if draw < 0.14:
            shade = np.maximum(shade, _shifted(layer, dx / 2, dy / 2))
        return np.asarray(layer + shade * (1 - layer) * rng.uniform(-1.1, 0.5))
    if draw < 0.22:  # glow
        return np.asarray(np.maximum(layer, cv2.blur(layer, (7, 7)) * rng.uniform(0.6, 1.2)))
    if draw < 0.235:  # lit from behind
        return np.asarray(cv2.blur(layer, (7, 7)) * (1 - layer) * -2 + layer * rng.uniform(0, 0.6))
    if draw < 0.27:  # embossed or engraved
        slope = _shifted(layer, rng.uniform(-1.5, 1.5), rng.choice((-1.2, 1.2))) - layer
        return np.asarray(slope * rng.uniform(0.5, 1) + layer * rng.uniform(0, 0.7))
    return layer


def clutter(rng: random.Random, layer: Pixels, box: list[int], others: deque[SetLine]) -> None:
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
            gap = max(gap, STAND_OFF) if thickness > 4 else gap
            edge = left - gap - thickness if before else right + gap
            layer[:, max(edge, 0) : max(edge + thickness, 0)] = shade
        elif draw < 0.37:
            x, y = (left - gap - 16 if before else right + gap + 16), (top + bottom) // 2
            corners = [(x + rng.randint(-16, 16), y + rng.randint(-22, 22)) for _ in range(6)]
            cv2.fillPoly(layer, [np.array(corners)], shade)


def weathered(rng: random.Random, layer: Pixels) -> Pixels:
    """A strip's print worn, unevenly lit, shaded from top to bottom or crossed by a wire."""
    height, width = layer.shape
    draw = rng.random()
    if draw < 0.17:
        wear = clouds(rng, height, width, rng.choice((1.5, 2, 4, 12, 30)))
        return np.asarray(layer * (1 + rng.uniform(0.1, 0.38) * wear))
    if draw < 0.21:
        waves = np.sin(np.linspace(0, rng.uniform(2, 9), height, dtype="f4") + rng.uniform(0, 7))
        return np.asarray(layer * (1 + rng.uniform(0.2, 0.7) * waves[:, None]))
    if draw < 0.24:
        start, end = ((rng.randrange(width), y) for y in (-rng.randrange(20), height + 9))
        cv2.line(layer, start, end, rng.uniform(-0.6, 1), rng.randint(1, 2))
    return layer


def thermal(rng: random.Random, layer: Pixels) -> Pixels:
    """As a till prints: in coarse dots, some of them dead, on paper that fades in patches."""
    height, width = layer.shape
    across, down = rng.uniform(0.4, 0.8), rng.uniform(0.45, 0.8)
    dots = cv2.resize(layer, None, fx=across, fy=down) > rng.uniform(0.25, 0.5)
    strength = 1 + rng.uniform(0, 0.2) * noise(rng, 1, dots.shape[1])
    if rng.random() < 0.3:
        strength[:, rng.randrange(20) :: rng.randint(15, 90)] = 0.15
    if rng.random() < 0.25:  # the gaps between an impact printer's pins
        strength = strength * np.resize(np.array([1, 0.45], "f4"), len(dots))[:, None]
    if rng.random() < 0.15:  # a row that the paper's feed skipped
        dots[round(down * (BASELINE - rng.uniform(0, CAP_HEIGHT)))] = False
    fading = 1 + rng.uniform(0, 0.3) * clouds(rng, height, width, rng.choice((4, 10, 40)))
    return np.asarray(cv2.resize(dots * strength, (width, height)) * fading.clip(0.25, 1.3))


def faded(rng: random.Random, layer: Pixels) -> Pixels:
    """A till's print as it ages or its head wears: bled, thinned, or pale in patches and rows."""
    height, width = layer.shape
    if rng.random() < 0.45:
        level = rng.uniform(0.2, 0.6)
        layer = (0.5 + 3 * (cv2.blur(layer, (3, 3)) - level)).clip(0, 1)
    if rng.random() < 0.4:
        wear = clouds(rng, height, width, rng.choice((2, 4, 10, 40)))
        layer = layer * (1 + rng.uniform(0.1, 0.4) * wear).clip(0.15, 1.3)
    if rng.random() < 0.12:
        row = BASELINE - rng.choice((CAP_HEIGHT, rng.randint(2, CAP_HEIGHT)))
        layer[row - 1 : row + rng.randint(1, 3)] *= rng.uniform(0.1, 0.5)
    if rng.random() < 0.15:
        layer[:, rng.randrange(40) :: rng.randint(15, 120)] *= 0.1
    return layer


def underline(rng: random.Random, layer: Pixels, box: list[int]) -> None:
    """A rule just under the letters, which crosses their descenders."""
    row, past = BASELINE + rng.randint(0, 5), rng.choice((0, MARGIN))
    layer[row : row + rng.randint(1, 3), max(box[0] - past, 0) : box[2] + past] = 1


def reduced(rng: random.Random, layer: Pixels, scale: float) -> Pixels:
    small: Pixels = cv2.resize(layer, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    small += 0.06 * rng.random() ** 2 * noise(rng, *small.shape)
    return cv2.resize(small, layer.shape[::-1])


def copied(rng: random.Random, layer: Pixels) -> Pixels:
    """Small on the page, so that a capital is 7 to 20 pixels high, and at times faxed."""
    height, width = layer.shape
    scale = 2 ** rng.uniform(-1.85, -0.4)
    faxed = rng.random() < 0.25
    if faxed:
        fine = max(scale, rng.uniform(0.5, 0.9))
        grey: Pixels = cv2.resize(cv2.blur(layer, (2, 2)), None, fx=fine, fy=fine)
        grey += rng.uniform(0.02, 0.15) * noise(rng, *grey.shape)
        black = grey > rng.uniform(0.28, 0.55) * min(float(grey.max()), 1)
        layer = cv2.resize(black.astype(np.float32), (width, height))
    return reduced(rng, layer, scale)
