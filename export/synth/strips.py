"""Synthetic strips, cut as loosely as the detector cuts real lines, with exact geometry."""

import random
from collections import deque
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.synth import finishes, poses
from export.synth.camera import Backgrounds, photograph
from export.synth.poses import STRIP_HEIGHT, WIDTHS
from export.synth.typeset import SetLine, Typesetter


class Kind(IntEnum):
    UPRIGHT = 0
    UPSIDE_DOWN = 1
    OTHER_SCRIPT = 2


class Strip(NamedTuple):
    pixels: NDArray[np.uint8]
    text: str
    boxes: NDArray[np.float32] | None = None  # of the characters that aren't spaces, if known
    kind: Kind = Kind.UPRIGHT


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
        draw = rng.random()
        if draw < 0.08:
            line = poses.bowed(rng, line)
        layer = finishes.restyle(rng, line.ink)
        finishes.clutter(rng, layer, poses.ink_box(line), self._recent)
        self._recent.append(line)
        round_it = draw > 0.86 and 1 < len(line.text) < 12
        layer, boxes = (poses.circled if round_it else poses.straight)(rng, layer, line)
        layer = finishes.weathered(rng, layer)
        contrast = rng.uniform(25, 190)
        dark = rng.uniform(10, 245 - contrast)
        base, sign = (dark, 1) if rng.random() < 0.47 else (dark + contrast, -1)
        pixels = base + sign * contrast * layer
        if rng.random() < 0.55:
            texture = self.backgrounds.window(rng, *layer.shape)
            mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(texture))
            gain = contrast * 0.42 * rng.random() ** 1.7 / (spread + 4)
            pixels += (texture - mean) * gain * (1 - 0.8 * np.abs(layer).clip(0, 1))
        # Narrow or low print has less detail to spare.
        room = min(float(boxes[-1, 2] - boxes[0, 0]) / len(boxes) / 12, 0.6 if round_it else 1.15)
        return Strip(
            photograph(rng, pixels, contrast, rng.random() ** 0.8 * max(room, 0)), line.text, boxes
        )
