"""Synthetic strips, cut as loosely as the detector cuts real lines, with exact geometry."""

import random
from collections import deque
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgeread.results import GAP
from export.synth import covers, displays, finishes, poses
from export.synth.alphabets import Kind
from export.synth.camera import Backgrounds, Pixels, photograph
from export.synth.poses import STRIP_HEIGHT, WIDTHS
from export.synth.typeset import SetLine, Typesetter

LONGEST_SIGN = 30  # characters
EMPTY_SHARE, UNDERLINED_SHARE = 0.06, 0.07
NARROWEST_CUT = 5  # pixels; a narrower glyph looks the same whether or not an edge cuts it


class Strip(NamedTuple):
    pixels: NDArray[np.uint8]
    text: str
    boxes: NDArray[np.float32] | None = None  # of its characters but spaces and gaps, if known
    kind: Kind = Kind.UPRIGHT
    cased: bool = True  # False where the label is in capitals whatever the print
    gap: tuple[int, int] = (0, 0)  # the left and right of the print that can't be seen


class Tones(NamedTuple):
    paper: float
    ink: float

    @classmethod
    def choose(cls, rng: random.Random, least: float = 25, most: float = 190) -> "Tones":
        contrast = rng.uniform(least, most)
        dark = rng.uniform(10, 245 - contrast)
        return cls(dark, dark + contrast) if rng.random() < 0.47 else cls(dark + contrast, dark)

    @property
    def contrast(self) -> float:
        return abs(self.ink - self.paper)


def _room(boxes: NDArray[np.float32]) -> float:
    """How harsh a camera may be: narrow print has less detail to spare."""
    return min(max(float(boxes[-1, 2] - boxes[0, 0]) / len(boxes) / 12, 0), 1.15)


class StripMaker:
    def __init__(self, typesetter: Typesetter, backgrounds: Backgrounds) -> None:
        self.typesetter, self.backgrounds = typesetter, backgrounds
        self._recent: deque[SetLine] = deque(maxlen=8)

    def strip(self, rng: random.Random) -> Strip:
        """A few words or numbers on a sign, or at times no text."""
        if rng.random() < EMPTY_SHARE:
            return self.empty(rng)
        line = self.typesetter.line(rng, rng.choices((1, 2, 3, 4), (56, 30, 11, 3))[0])
        return self.render(rng, line) if len(line.text) <= LONGEST_SIGN else self.strip(rng)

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

    def _surrounded(self, rng: random.Random, layer: Pixels, line: SetLine) -> Pixels:
        finishes.clutter(rng, layer, poses.ink_box(line), self._recent)
        self._recent.append(line)
        return layer

    def _painted(self, rng: random.Random, layer: Pixels, tones: Tones, busy: float) -> Pixels:
        """In grey levels, often over a texture whose contrast is at most `busy` of the print's."""
        pixels = tones.paper + (tones.ink - tones.paper) * layer
        if rng.random() < 0.55:
            texture = self.backgrounds.window(rng, *layer.shape)
            mean, spread = (float(value[0, 0]) for value in cv2.meanStdDev(texture))
            gain = tones.contrast * busy * rng.random() ** 1.7 / (spread + 4)
            pixels += (texture - mean) * gain * (1 - 0.8 * np.abs(layer).clip(0, 1))
        return pixels

    def render(self, rng: random.Random, line: SetLine, harshest: float = 1.15) -> Strip:
        """As on a sign or a packet, in any style and pose."""
        draw = rng.random()
        if draw < 0.08:
            line = poses.bowed(rng, line)
        layer = self._surrounded(rng, finishes.restyle(rng, line.ink), line)
        round_it = draw > 0.86 and 1 < len(line.text) < 12 and harshest > 1
        layer, boxes = (
            poses.circled(rng, layer, line) if round_it else poses.straight(rng, layer, line)
        )
        tones = Tones.choose(rng)
        pixels = self._painted(rng, finishes.weathered(rng, layer), tones, 0.42)
        harshness = rng.random() ** 0.8 * min(_room(boxes), 0.6 if round_it else harshest)
        return Strip(photograph(rng, pixels, tones.contrast, harshness), line.text, boxes)

    def on_paper(self, rng: random.Random, line: SetLine, thermal: bool = False) -> Strip:
        """As on a page or a receipt, scanned or photographed."""
        if rng.random() < 0.06:
            line = poses.bowed(rng, line)
        layer = self._surrounded(rng, line.ink * np.float32(1 / 255), line)
        if rng.random() < UNDERLINED_SHARE:
            finishes.underline(rng, layer, poses.ink_box(line))
        if thermal:
            layer = finishes.thermal(rng, layer)
        if rng.random() < 0.7:
            layer = finishes.copied(rng, layer)
        return self._flat(rng, layer, line)

    def on_receipt(self, rng: random.Random, line: SetLine) -> Strip:
        """Print that has its printer's pixels already: faded, and often photographed small."""
        layer = finishes.faded(rng, self._surrounded(rng, line.ink * np.float32(1 / 255), line))
        if rng.random() < 0.6:
            layer = finishes.reduced(rng, layer, 2 ** rng.uniform(-1.7, -0.5))
        return self._flat(rng, layer, line, stretch=rng.uniform(0.8, 1.3))

    def _flat(self, rng: random.Random, layer: Pixels, line: SetLine, stretch: float = 0) -> Strip:
        layer, boxes = poses.straight(rng, layer, line, wobble=0.07, pitch=6, stretch=stretch)
        tones = Tones.choose(rng, 50, 230)
        pixels = self._painted(rng, layer, tones, 0.12)
        return Strip(
            photograph(rng, pixels, tones.contrast / 2, 0.3 * rng.random()), line.text, boxes
        )

    def on_display(self, rng: random.Random, line: SetLine) -> Strip:
        """Often dim, and behind glass that reflects the room."""
        layer = displays.behind_glass(rng, line.ink * np.float32(1 / 255), poses.ink_box(line))
        if rng.random() < 0.25:
            layer = self._surrounded(rng, layer, line)
        tones, exposure = Tones.choose(rng, 35), min(2 ** rng.uniform(-2, 1), 1)
        tones = Tones(exposure * tones.paper, exposure * tones.ink)
        black, white = ((level - tones.paper) / (tones.ink - tones.paper) for level in (0, 255))
        layer = layer.clip(min(black, white), max(black, white))
        layer, boxes = poses.straight(rng, layer, line, wobble=0.2, pitch=10)
        pixels = self._painted(rng, layer, tones, 0.3)
        if rng.random() < 0.5:
            reflection = self.backgrounds.window(rng, *layer.shape)
            reflection = (reflection - reflection.mean()) / (reflection.std() + 4)
            pixels += reflection * tones.contrast * 0.55 * rng.random() ** 1.5
        harshness = rng.random() ** 1.5 * min(_room(boxes), 0.8)
        return Strip(photograph(rng, pixels, 0.7 * tones.contrast, harshness), line.text, boxes)

    def covered(self, rng: random.Random, cover: covers.Cover, glare: bool) -> Strip | None:
        """Partly under a thumb, an object or glare."""
        line = cover.line
        layer = (
            finishes.restyle(rng, line.ink) if rng.random() < 0.3 else line.ink / np.float32(255)
        )
        layers = np.dstack([self._surrounded(rng, layer, line), cover.opacity])
        layers, boxes = poses.straight(rng, layers, line, wobble=0.07, pitch=7)
        layer, opacity = cv2.split(layers)
        tones = Tones.choose(rng, 60, 225)
        pixels = self._painted(rng, layer, tones, 0.15)
        if glare:
            pixels = covers.under_glare(rng, pixels, opacity)
        else:
            pixels = covers.under_object(rng, pixels, opacity, *tones, cover.abuts)
        harshness = rng.random() * min(_room(boxes), 0.6)
        seen = photograph(rng, pixels, tones.contrast / 2, harshness)
        if GAP not in line.text:
            return Strip(seen, line.text, boxes)
        hidden = np.flatnonzero(opacity[STRIP_HEIGHT // 2] > 0.5)
        if not len(hidden):
            return None
        return Strip(seen, line.text, boxes, gap=(int(hidden[0]), int(hidden[-1]) + 1))


def at_the_edge(rng: random.Random, strip: Strip, spoilt: bool) -> Strip | None:
    """With the picture's edge through its first or last glyph, or only grazing it."""
    if strip.boxes is None or len(strip.boxes) < 2:
        return None
    if rng.random() < 0.12:
        return _at_top_or_bottom(rng, strip, strip.boxes, spoilt)
    left = rng.random() < 0.55
    place = 0 if left else len(strip.boxes) - 1
    outer, inner = strip.boxes[place, [0, 2] if left else [2, 0]].tolist()
    if spoilt and abs(inner - outer) < NARROWEST_CUT:
        return None
    column = outer + (inner - outer) * rng.uniform(*(covers.SPOILT if spoilt else covers.GRAZED))
    pixels = covers.past_the_side(strip.pixels, column - (not left), left)
    if not spoilt:
        return strip._replace(pixels=pixels)
    gap = (0, round(inner)) if left else (round(inner), pixels.shape[1])
    text = covers.with_gap(strip.text, place, place)
    return Strip(pixels, text, np.delete(strip.boxes, place, 0), gap=gap)


def _at_top_or_bottom(
    rng: random.Random, strip: Strip, boxes: NDArray[np.float32], spoilt: bool
) -> Strip:
    """With more than half of the line's height gone, none of it can be read."""
    top, bottom = np.median(boxes[:, 1]), np.median(boxes[:, 3])
    lost = (bottom - top) * rng.uniform(*((0.55, 0.75) if spoilt else (-0.1, 0.1)))
    limits = (round(top + lost), STRIP_HEIGHT) if rng.random() < 0.5 else (0, round(bottom - lost))
    pixels = strip.pixels[np.arange(STRIP_HEIGHT).clip(*limits).clip(0, STRIP_HEIGHT - 1)]
    gap = int(boxes[0, 0]), int(boxes[-1, 2])
    return Strip(pixels, GAP, gap=gap) if spoilt else strip._replace(pixels=pixels)
