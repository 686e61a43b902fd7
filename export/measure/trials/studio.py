"""Print text on a card, and photograph the card in front of a background."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from export.synth.camera import clouds, noise

Pixels = NDArray[Any]
Colour = tuple[int, int, int]
Face = ImageFont.FreeTypeFont
INK, PAPER = (25, 25, 30), (232, 228, 220)
MARGIN = 1.2  # capital heights round the print on a card


class Print(NamedTuple):
    text: str
    x: float  # of the baseline's start, in capital heights
    y: float
    size: float = 1
    colour: Colour | None = None  # if not the card's ink
    ground: Colour | None = None  # of a panel behind it


def face(path: Path | None, capitals: float) -> Face:
    """A font whose capitals, or digits, are so many pixels high. None is Pillow's own."""
    probe = ImageFont.truetype(path, 100) if path else ImageFont.load_default(100)
    assert isinstance(probe, Face)
    height = -min(probe.getbbox(c, anchor="ls")[1] for c in "H8")
    return probe.font_variant(size=100 * capitals / height)


def colours(rng: random.Random) -> tuple[Colour, Colour]:
    """An ink and a ground of ordinary contrast."""
    dark = rng.randint(0, 90), rng.randint(0, 80), rng.randint(0, 120)
    light = rng.randint(190, 255), rng.randint(190, 255), rng.randint(150, 255)
    return (dark, light) if rng.random() < 0.65 else (light, dark)


def card(
    prints: Sequence[Print], font: Path | None, unit: float, ink: Colour, ground: Colour
) -> Pixels:
    """The prints on a plain card, with capitals `unit` pixels high and a margin all round."""
    faces = {size: face(font, unit * size) for size in {item.size for item in prints}}
    right = max(item.x * unit + faces[item.size].getlength(item.text) for item in prints)
    top = min(item.y - item.size for item in prints) - MARGIN
    size = (
        round(right + 2 * MARGIN * unit),
        round((max(item.y for item in prints) + MARGIN - top) * unit),
    )
    image = Image.new("RGB", size, ground)
    draw = ImageDraw.Draw(image)
    for text, x, y, scale, colour, panel in prints:
        x, y = (x + MARGIN) * unit, (y - top) * unit
        if panel:
            draw.rectangle((0, y - 1.5 * unit * scale, size[0], y + 0.6 * unit * scale), panel)
        draw.text((x, y), text, colour or ink, faces[scale], anchor="ls")
    return np.asarray(image)


def backdrop(rng: random.Random, photos: Sequence[Path], size: tuple[int, int]) -> Pixels:
    """A photo without text or, if there are none, soft patches of colour."""
    if photos:
        return cv2.resize(np.asarray(Image.open(rng.choice(photos)).convert("RGB")), size)
    patches = [clouds(rng, 60, 80, 9) * 25 + rng.uniform(70, 170) for _ in range(3)]
    return cv2.resize(np.dstack(patches).clip(0, 255).astype(np.uint8), size)


def place(
    rng: random.Random,
    view: Pixels,
    printed: Pixels,
    scale: float,
    tilt: float,
    room: Sequence[float] = (0, 0, 1, 1),
) -> None:
    """Put a card into part of the view, turned by up to `tilt` degrees and a little oblique."""
    height, width = printed.shape[:2]
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    quad = (corners - (width / 2, height / 2)) * scale
    quad[:, 1] *= 1 + np.array((1, -1, -1, 1)) * rng.uniform(-0.06, 0.06)
    angle = math.radians(rng.uniform(-tilt, tilt))
    quad = quad @ [[math.cos(angle), math.sin(angle)], [-math.sin(angle), math.cos(angle)]]
    low, high = np.reshape(room, (2, 2)) * view.shape[1::-1]
    free = (high - low) / 2 - np.abs(quad).max(0)
    quad += (low + high) / 2 + free.clip(0) * [rng.uniform(-1, 1) for _ in range(2)]
    smooth = cv2.GaussianBlur(printed, (0, 0), 0.35 / scale) if scale < 0.8 else printed
    warp = cv2.getPerspectiveTransform(corners, quad.astype(np.float32))
    cv2.warpPerspective(smooth, warp, view.shape[1::-1], view, borderMode=cv2.BORDER_TRANSPARENT)


def expose(rng: random.Random, view: Pixels) -> Pixels:
    """Lens blur and sensor noise."""
    height, width = view.shape[:2]
    blurred = cv2.GaussianBlur(view, (5, 5), rng.uniform(0.4, 1.0))
    grain = np.tile(noise(rng, 500, 500) * rng.uniform(1, 5), (height // 500 + 1, width // 500 + 1))
    return cv2.add(
        blurred, cv2.merge([grain[:height, :width].astype(np.int8)] * 3), dtype=cv2.CV_8U
    )
