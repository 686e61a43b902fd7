"""Fonts as coarse devices show them: a till's or a fax's pixels, or an ink-jet's drops."""

import random
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from export.synth.fonts import CAP_HEIGHT, COMMON, Catalogue, Font, Glyph

CELL = 6  # pixels in which one dot is drawn


@dataclass
class Raster(Font):
    """A face hinted in black and white at a small size, and enlarged to the common one."""

    rows: int  # of a capital
    squeeze: float  # a dot's width against its height
    radius: float  # of a dot, in dots: from 0.71 they fill their squares

    @cached_property
    def _small(self) -> ImageFont.FreeTypeFont:
        return self.face.font_variant(size=round(self.face.size * self.rows / CAP_HEIGHT))

    def _drawn(self, character: str) -> Glyph:
        side = 4 * self.rows
        canvas, pen = Image.new("1", (side, side)), (self.rows, 2 * self.rows)
        ImageDraw.Draw(canvas).text(pen, character, 1, self._small, anchor="ls")
        left, top, *_ = box = canvas.getbbox() or (*pen, pen[0] + 1, pen[1] + 1)
        offsets = np.arange(CELL) - (CELL - 1) / 2
        dot = (self.radius * CELL + 0.5 - np.hypot(*np.meshgrid(offsets, offsets))).clip(0, 1)
        ink = np.kron(np.asarray(canvas.crop(box)), 255 * dot).astype(np.uint8)
        down = CAP_HEIGHT / self.rows
        across = down * self.squeeze
        size = max(round(ink.shape[1] * across / CELL), 1), max(round(len(ink) * down / CELL), 1)
        return Glyph(
            np.asarray(cv2.resize(ink, size, interpolation=cv2.INTER_AREA), np.uint8),
            round((left - pen[0]) * across),
            round((top - pen[1]) * down),
            self._small.getlength(character, "1") * across,
        )


def _plain(rng: random.Random, catalogue: Catalogue, fixed_share: float) -> Font:
    """An upright face with strokes thick enough to survive."""
    common = [font for font in catalogue.fonts if COMMON.search(font.path.name)]
    while True:
        font = rng.choice(catalogue.fixed_pitch if rng.random() < fixed_share else common)
        if not any(word in font.path.name.lower() for word in ("it", "obl", "light", "black")):
            return font


def pixel_fonts(rng: random.Random, catalogue: Catalogue, count: int) -> list[Font]:
    """As tills and faxes print, often at double height or condensed."""
    fonts = (_plain(rng, catalogue, 0.5) for _ in range(count))
    return [
        Raster(f.path, f.characters, rng.randint(9, 19), min(rng.uniform(0.6, 1.3), 1), 0.8)
        for f in fonts
    ]


def dot_fonts(rng: random.Random, catalogue: Catalogue, count: int) -> list[Font]:
    """As ink-jet coders, impact printers and LED signs show them."""
    fonts = (_plain(rng, catalogue, 0.85) for _ in range(count))
    shapes = (
        (rng.randint(6, 10), rng.uniform(0.8, 1.1), rng.uniform(0.35, 0.65)) for _ in range(count)
    )
    return [Raster(f.path, f.characters, *shape) for f, shape in zip(fonts, shapes, strict=True)]
