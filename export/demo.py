"""Draw the demo: a walk past three signs, and then a letter, as a folder of frames."""

import argparse
import itertools
import math
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

WIDTH, HEIGHT, FPS = 640, 400, 15
SIGNS = (
    (["City Library", "Open 9:30 to 18:00"], "#1d4f91", "white"),
    (["FRESH COFFEE", "Large cup $3.50"], "#f3e6c4", "#5a2410"),
    (["Platform 12", "Trains to the airport"], "#17633a", "white"),
)
LETTER = (
    "Dear Sam,",
    "Your books are due back on 14 May. You can renew them twice, by phone or at the desk. "
    "There is no charge for that. We are closed on Monday while the roof is mended. "
    "The box by the side door takes returns at any hour. Please do not leave books on the step.",
)


def wall(width: int, height: int) -> Image.Image:
    rng, image = np.random.default_rng(0), Image.new("RGB", (width, height), "#b9aea0")
    draw = ImageDraw.Draw(image)
    for row, y in enumerate(range(0, height, 34)):
        for x in range(-45 * (row % 2), width, 90):
            red = int(rng.integers(140, 175))
            draw.rectangle((x, y, x + 85, y + 29), (red, red - 62, red - 78))
    return image


def street(signs: Sequence[tuple[list[str], str, str]] = SIGNS) -> Image.Image:
    """The signs side by side on a brick wall, a frame's width apart."""
    image = wall(WIDTH * len(signs), HEIGHT)
    draw = ImageDraw.Draw(image)
    for number, (lines, ground, ink) in enumerate(signs):
        x = WIDTH * (number + 0.5)
        draw.rounded_rectangle((x - 220, 100, x + 220, 290), 16, ground, ink, 4)
        for y, size, line in zip((165, 235), (50, 38), lines, strict=False):
            draw.text((x, y), line, ink, ImageFont.load_default(size), anchor="mm")
    return image


def filmed(scene: Image.Image, left: float, time: float) -> Image.Image:
    """A frame whose left edge is near `left`, from a hand that sways."""
    turn = 0.025 * math.sin(1.7 * time + 1)
    x, y = left + 16 + 6 * math.sin(3 * time), 12 + 5 * math.sin(2.3 * time)
    view = (0.95, turn, x, -turn, 0.95, y)
    frame = scene.transform(
        (WIDTH, HEIGHT),
        Image.Transform.AFFINE,
        view,
        Image.Resampling.BILINEAR,
        fillcolor="#9a6250",
    )
    return frame.filter(ImageFilter.GaussianBlur(0.6))


def walk(seconds_a_sign: float = 3.5) -> Iterator[Image.Image]:
    scene = street()
    for number in range(round(len(SIGNS) * seconds_a_sign * FPS)):
        sign, within = divmod(number / FPS, seconds_a_sign)
        approach = max(1 - within / 0.6, 0) ** 2 if sign else 0
        yield filmed(scene, WIDTH * (sign - approach), number / FPS)


def sheet(paragraphs: Sequence[str] = LETTER, size: int = 22, letters: int = 40) -> Image.Image:
    """A printed page, with so many letters to a line."""
    font, pitch = ImageFont.load_default(size), round(1.35 * size)
    lines = [line for paragraph in paragraphs for line in textwrap.wrap(paragraph, letters)]
    width = max(map(font.getlength, lines))
    image = Image.new("RGB", (round(width) + 3 * size, pitch * len(lines) + 2 * size), "#eeebe2")
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((1.5 * size, size + pitch * row), line, "#202028", font)
    return image


def raised(page: Image.Image, seconds: float = 2.0) -> Iterator[Image.Image]:
    """A page that is lifted into view, held for so long, and lowered."""
    ground, moves = wall(WIDTH, HEIGHT), (0, 0.5, 0.5 + seconds, 1 + seconds)
    for number in range(round((moves[-1] + 0.2) * FPS)):
        drop = np.interp(number / FPS, moves, (HEIGHT, 0, 0, HEIGHT))
        scene = ground.copy()
        scene.paste(page, ((WIDTH - page.width) // 2, round((HEIGHT - page.height) / 2 + drop)))
        yield filmed(scene, 0, number / FPS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in enumerate(itertools.chain(walk(), raised(sheet()))):
        frame.save(folder / f"{number:03}.jpg", quality=85)


if __name__ == "__main__":
    main()
