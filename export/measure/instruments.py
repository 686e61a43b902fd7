"""A drum meter and an LCD as a fixed camera films them. No training draws them this way."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageFont

from edgeread.core.arrays import Bytes, Floats
from edgeread.settings import NumberSettings, Region

SIZE = 640, 360
DRUMS_AT, DRUM_SIZE, DRUM_COUNT = (70, 70), (34, 50), 7
LCD_AT, LCD_SIZE = (290, 220), (300, 76)
# Each segment as left, top, right, bottom in a digit's cell, and the digits that light it.
SEGMENTS = {
    (4, 0, 20, 4): "02356789",
    (20, 4, 24, 22): "01234789",
    (20, 26, 24, 44): "013456789",
    (4, 44, 20, 48): "0235689",
    (0, 26, 4, 44): "0268",
    (0, 4, 4, 22): "045689",
    (4, 22, 20, 26): "2345689-",
}


def _region(name: str, box: tuple[int, int, int, int], number: NumberSettings) -> Region:
    return Region(name, tuple(side / SIZE[n % 2] for n, side in enumerate(box)), number=number)


def water_region(number: NumberSettings) -> Region:
    return _region("water", (60, 58, 342, 132), number)


def power_region(number: NumberSettings) -> Region:
    return _region("power", (284, 214, 596, 302), number)


def drums(value: float) -> Image.Image:
    """Five black drums and two red. Each turns while the one to its right goes from 9 to 0."""
    (width, height), font = DRUM_SIZE, ImageFont.load_default(42)
    picture, steps = Image.new("L", (DRUM_COUNT * (width + 4), height), 70), 100 * value
    for place in range(DRUM_COUNT):
        whole, rest = divmod(steps, 10**place)
        turn = max(rest - (10**place - 1), 0)
        drum = Image.new("L", DRUM_SIZE, 85 if place < 2 else 25)
        for offset in (0, 1):
            middle = width / 2, height / 2 + (offset - turn) * 44
            ImageDraw.Draw(drum).text(middle, str(int(whole + offset) % 10), 235, font, "mm")
        picture.paste(drum, (2 + (DRUM_COUNT - 1 - place) * (width + 4), 0))
    return picture


def lcd(text: str, lit: float = 1.0) -> Image.Image:
    """Right-aligned segments, with the unlit ones just showing. `lit` is their strength."""
    picture = Image.new("L", LCD_SIZE, 150)
    draw, x = ImageDraw.Draw(picture), LCD_SIZE[0] - 84
    ink = round(144 - 104 * lit)
    for character in reversed(text):
        if character in ".:":
            for y in (58,) if character == "." else (26, 46):
                draw.rectangle((x + 27, y, x + 31, y + 4), ink)
            continue
        for (left, top, right, bottom), digits in SEGMENTS.items():
            shade = ink if character in digits else 144
            draw.rectangle((x + left, 14 + top, x + right, 14 + bottom), shade)
        x -= 35
    draw.text((LCD_SIZE[0] - 46, 44), "kWh", 40, ImageFont.load_default(18))
    return picture


def wall(water: float, power: str, lit: float = 1.0) -> Image.Image:
    picture, font = Image.new("L", SIZE, 120), ImageFont.load_default(17)
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((36, 16, 390, 180), 26, 215, 50, 5)
    draw.rounded_rectangle((262, 194, 624, 346), 8, 195, 60, 3)
    draw.text((72, 30), "No. 20417765   Q3 2.5", 30, font)
    draw.text((150, 144), "30 °C  PN 16", 30, font)
    draw.text((292, 312), "230 V  50 Hz  1000 imp/kWh", 30, font)
    picture.paste(drums(water), DRUMS_AT)
    picture.paste(lcd(power, lit), LCD_AT)
    return picture


class Glare(NamedTuple):
    x: float
    y: float
    radius: float
    strength: float  # grey levels at its middle


@dataclass(frozen=True)
class Conditions:
    light: float = 1.0
    glare: Glare | None = None
    hand: float | None = None  # how far across the view it is, from 0 to 1
    nudge: tuple[int, int, float] = (0, 0, 0)  # pixels right and down, and degrees


def cover(conditions: Conditions) -> tuple[Floats, Floats]:
    """The glare's grey levels, and the hand's opacity, at each place on the wall."""
    ys, xs = np.ogrid[: SIZE[1], : SIZE[0]]
    glare, hand = np.zeros(SIZE[::-1], np.float32), Image.new("L", SIZE)
    if spot := conditions.glare:
        across, down = (np.exp(-((d / spot.radius) ** 2)) for d in (xs - spot.x, ys - spot.y))
        glare += spot.strength * across * down
    if conditions.hand is not None:
        x = conditions.hand * SIZE[0]
        ImageDraw.Draw(hand).ellipse((x - 55, 20, x + 55, 520), 255)
        hand = hand.filter(ImageFilter.BoxBlur(4))
    return glare, np.asarray(hand, np.float32) / 255


def exposed(picture: Image.Image, conditions: Conditions) -> Bytes:
    glare, hand = cover(conditions)
    lit = np.asarray(picture, np.float32) * conditions.light + glare
    lit += (105 * conditions.light - lit) * hand
    image, (right, down, degrees) = (
        Image.fromarray(lit.clip(0, 255).astype(np.uint8)),
        conditions.nudge,
    )
    if any(conditions.nudge):
        image = ImageChops.offset(
            image.rotate(degrees, Image.Resampling.BILINEAR, fillcolor=110), right, down
        )
    return np.asarray(image.filter(ImageFilter.BoxBlur(0.6)))


def noisy(pixels: Bytes, rng: np.random.Generator) -> Bytes:
    """Up to four grey levels either way."""
    return np.asarray(pixels.clip(4, 251) - 4 + rng.integers(0, 9, pixels.shape, np.uint8))


def filmed(picture: Image.Image, conditions: Conditions, rng: np.random.Generator) -> Bytes:
    return noisy(exposed(picture, conditions), rng)
