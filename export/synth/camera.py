"""What the world and a camera do to print: textures, uneven light, blur, noise, compression."""

import random
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from export.datasets import Photo

Pixels = NDArray[Any]
_NOISE = np.random.default_rng(0).standard_normal((1400, 2000), np.float32)


class Backgrounds:
    """Windows of real photos that touch no labelled text."""

    def __init__(self, photos: Sequence[Photo]) -> None:
        self._photos = []
        for photo in photos:
            grey = photo.grey()
            scale = min(1.0, 1280 / max(grey.shape))
            small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            boxes = [
                (*label.quad.min(0) * scale, *label.quad.max(0) * scale) for label in photo.labels
            ]
            self._photos.append((small, [tuple(map(float, box)) for box in boxes]))

    def window(self, rng: random.Random, height: int, width: int) -> Pixels:
        while True:
            grey, boxes = rng.choice(self._photos)
            zoom = 2 ** rng.uniform(-1.2, 1.6)
            h = min(max(round(height * zoom), 2), grey.shape[0])
            w = min(max(round(width * zoom), 2), grey.shape[1])
            y, x = rng.randint(0, grey.shape[0] - h), rng.randint(0, grey.shape[1] - w)
            if not any(x < r and le < x + w and y < b and t < y + h for le, t, r, b in boxes):
                return cv2.resize(grey[y : y + h, x : x + w], (width, height)).astype(np.float32)


def noise(rng: random.Random, height: int, width: int) -> Pixels:
    y, x = rng.randint(0, _NOISE.shape[0] - height), rng.randint(0, _NOISE.shape[1] - width)
    return _NOISE[y : y + height, x : x + width]


def clouds(rng: random.Random, height: int, width: int, cell: float) -> Pixels:
    """Smooth noise of about unit strength, with features `cell` pixels across."""
    coarse = noise(rng, int(height / cell) + 2, int(width / cell) + 2)
    return cv2.resize(coarse, (width, height))


def motion_blur(rng: random.Random, pixels: Pixels, length: float) -> Pixels:
    reach = int(length / 2) + 1
    angle = rng.gauss(0, 0.9)
    dx, dy = round(length / 2 * np.cos(angle)), round(length / 2 * np.sin(angle))
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    cv2.line(kernel, (reach - dx, reach - dy), (reach + dx, reach + dy), 1.0)
    return cv2.filter2D(pixels, -1, kernel / kernel.sum())


def photograph(rng: random.Random, strip: Pixels, contrast: float, harshness: float) -> Pixels:
    """Degrade a float strip whose print has the given contrast; `harshness` runs from 0 to 1."""
    height, width = strip.shape
    if rng.random() < 0.35:
        light = clouds(rng, height, width, rng.uniform(20, 90))
        if rng.random() < 0.3:  # the hard edge of a shadow or a reflection
            light = (light * 8).clip(-1, 1)
        strip = strip * (1 + rng.uniform(0.03, 0.25) * light)
        strip *= 265 / max(float(strip.max()), 265)  # burnt-out print would teach guessing
    if rng.random() < 0.3:
        strip = motion_blur(rng, strip, 1.5 + 5.5 * harshness * rng.random())
    if rng.random() < 0.7:
        strip = cv2.GaussianBlur(strip, (7, 7), 0.3 + 1.3 * harshness * rng.random())
    scale = 1 - 0.66 * harshness * rng.uniform(0.5, 1) if rng.random() < 0.65 else 1
    h, w = round(height * scale), round(width * scale)
    if scale < 1:
        strip = cv2.resize(cv2.blur(strip, (3, 3)) if scale < 0.5 else strip, (w, h))
    if rng.random() < 0.15:  # in-camera sharpening
        strip = strip + rng.uniform(0.5, 2) * (strip - cv2.blur(strip, (3, 3)))
    strip = strip + noise(rng, h, w) * (contrast * 0.11 * rng.random() ** 2.5)
    strip = strip.clip(0, 255).astype(np.uint8)
    if rng.random() < 0.3 and contrast > 35:
        encoded = cv2.imencode(".jpg", strip, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(35, 85)))[1]
        strip = np.asarray(cv2.imdecode(encoded, cv2.IMREAD_GRAYSCALE))
    return cv2.resize(strip, (width, height))
