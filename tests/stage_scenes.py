"""Seeded scenes for the accuracy floors. Each kind is hard in a way that one stage exists for."""

import random
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from export import demo
from scenes import system_font

FONTS = (
    "DejaVuSans.ttf DejaVuSans-Bold.ttf DejaVuSerif.ttf LiberationSans-Regular.ttf "
    "LiberationSerif-Bold.ttf LiberationMono-Regular.ttf FreeSansBold.ttf FreeSerif.ttf"
).split()
WORDS = (
    "market street station garden library morning school public centre office window closed "
    "please children water kitchen evening ticket family museum history village service "
    "number letter minute travel island coffee theatre bridge return private business "
    "million welcome hospital company little following community summer building"
).split()
FRAME = (640, 400)
SMOOTH = Image.Resampling.BILINEAR


class Shot(NamedTuple):
    image: Image.Image
    words: list[str]


def font(rng, size):
    return ImageFont.truetype(system_font(rng.choice(FONTS)), size)


def phrase(rng, count=2):
    return rng.choice((str.upper, str.title, str.lower))(" ".join(rng.sample(WORDS, count)))


def card(lines, face, ink="#202030", ground="#eee8d8"):
    """The lines, with a margin of one line's height."""
    size = face.size
    width = max(map(face.getlength, lines)) + 2 * size
    image = Image.new("RGB", (round(width), round(size * (1.4 * len(lines) + 1.6))), ground)
    for row, line in enumerate(lines):
        ImageDraw.Draw(image).text((size, size * (0.9 + 1.4 * row)), line, ink, face)
    return image


def hang(wall, sign, x, y, angle=0):
    """Paste a sign with its middle at the given shares of the wall's width and height."""
    sign = sign.convert("RGBA").rotate(angle, SMOOTH, expand=True)
    corner = round(x * wall.width - sign.width / 2), round(y * wall.height - sign.height / 2)
    wall.paste(sign, corner, sign)
    return wall


def photographed(rng, image, blur=0.6, grain=3):
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(blur)), np.int16)
    shape = (image.height, image.width, 1)
    noise = np.random.default_rng(rng.getrandbits(32)).integers(-grain, grain + 1, shape, np.int16)
    return Image.fromarray((pixels + noise).clip(0, 255).astype(np.uint8))


def on_a_wall(rng, sign, lines, angle=0, blur=0.6, grain=3):
    wall = hang(demo.wall(*FRAME), sign, rng.uniform(0.45, 0.55), rng.uniform(0.45, 0.55), angle)
    return Shot(photographed(rng, wall, blur, grain), " ".join(lines).split())


def plain(rng):
    """A clear sign on bricks. Unverified, its lines are cut short or joined to the wall."""
    lines = [phrase(rng), phrase(rng)]
    return on_a_wall(rng, card(lines, font(rng, rng.randint(18, 42))), lines, rng.uniform(-8, 8))


def blurred(rng):
    """Common words with too little detail to spell out, which the language prior settles."""
    lines = [phrase(rng, 3).lower() for _ in range(6)]
    return on_a_wall(rng, card(lines, font(rng, 22)), lines, rng.uniform(-3, 3), 2.0, 6)


def faint(rng):
    """Grey on grey beside a clear heading, so that only a closer search finds it."""
    lines, heading = [phrase(rng) for _ in range(3)], phrase(rng, 1)
    ink = (150 - rng.randint(16, 24),) * 3
    wall = Image.new("RGB", FRAME, (150,) * 3)
    hang(wall, card(lines, font(rng, 34), ink, (150,) * 3), 0.5, 0.65)
    hang(wall, card([heading], font(rng, 30)), 0.5, 0.15)
    return Shot(photographed(rng, wall, grain=1), [heading, *" ".join(lines).split()])


def stretched(rng):
    """Large lettering that is far narrower or wider than a first cut allows for."""
    lines = [phrase(rng, 3) for _ in range(3)]
    sign = card(lines, font(rng, 56))
    sign = sign.resize((round(sign.width * rng.uniform(0.36, 0.48)), sign.height), SMOOTH)
    return on_a_wall(rng, sign, lines)


def crowded_numbers(rng):
    """Narrow digits, between which a point or a sign is easily lost."""
    forms = ("-{}.{}{}", "{}{}.{}", "{}.{}{}", "{}{}:{}1", "1{}.{}{}")
    lines = [rng.choice(forms).format(*rng.choices("1123456789", k=3)) for _ in range(6)]
    wall = Image.new("RGB", (480, 260), "#eee8d8")
    for place, line in enumerate(lines):
        sign = card([line], font(rng, 26))
        sign = sign.resize((round(sign.width * rng.uniform(0.55, 0.7)), sign.height), SMOOTH)
        hang(wall, sign, 0.25 + 0.5 * (place % 2), 0.17 + 0.33 * (place // 2))
    return Shot(photographed(rng, wall), lines)


def sideways_numbers(rng):
    """Numbers on their side. Half of them read as another number from the other side."""
    digits = rng.choice(("689", "23457"))
    lines = ["".join(rng.choices(digits, k=5))]
    return on_a_wall(rng, card(lines, font(rng, 44)), lines, rng.choice((90, -90)))


def upside_down(rng):
    lines = [phrase(rng), phrase(rng)]
    return on_a_wall(rng, card(lines, font(rng, 34)), lines, rng.uniform(172, 188))


def equal_brightness(rng):
    """Red on green, beside a sign that shows in grey."""
    red, line, other = rng.randint(200, 250), phrase(rng), phrase(rng, 1)
    green = round(40 + (red - 30) * 0.299 / 0.587)
    wall = Image.new("RGB", FRAME, (30, green, 40))
    hang(wall, card([line], font(rng, 40), (red, 40, 40), (30, green, 40)), 0.5, 0.65)
    hang(wall, card([other], font(rng, 30)), 0.5, 0.2)
    return Shot(photographed(rng, wall), [other, *line.split()])


def fine_print(rng):
    lines = [phrase(rng, 4) for _ in range(3)]
    wall = Image.new("RGB", (1920, 1080), "#b9aea0")
    hang(wall, card(lines, font(rng, rng.randint(14, 17))), rng.uniform(0.2, 0.8), 0.5)
    return Shot(wall, " ".join(lines).split())


def steep(rng):
    lines = [phrase(rng)]
    angle = rng.choice((1, -1)) * rng.uniform(40, 90)
    return on_a_wall(rng, card(lines, font(rng, 30)), lines, angle)


def turned_camera(rng):
    """One long line, and short words too far away for a window round that line to hold them."""
    lines = [phrase(rng, 3), *(phrase(rng, 1) for _ in range(3))]
    wall, angle = Image.new("RGB", (900, 900), "#eee8d8"), rng.uniform(45, 90)
    places = (0.25, 0.3, 32), (0.8, 0.2, 19), (0.8, 0.8, 19), (0.3, 0.85, 19)
    for line, (x, y, size) in zip(lines, places, strict=True):
        hang(wall, card([line], font(rng, size)), x, y, angle)
    return Shot(wall, " ".join(lines).split())


def dotted(rng):
    """Large letters made of separate lamps, which join only when the picture is reduced."""
    word = rng.choice(WORDS).upper()[:6]
    face = ImageFont.truetype(system_font("DejaVuSans-Bold.ttf"), 110)
    ink = np.asarray(card([word], face, "white", "black").convert("L"))
    rows, columns = np.indices(ink.shape) % 5
    lamps = Image.fromarray(ink * ((rows < 3) & (columns < 3))).convert("RGB")
    return Shot(hang(Image.new("RGB", FRAME), lamps, 0.5, 0.6), [word])


def dotted_beside_print(rng):
    """The print is read at once, so nothing calls for the reduced view that the lamps need."""
    (image, words), heading = dotted(rng), phrase(rng, 1)
    return Shot(hang(image, card([heading], font(rng, 30)), 0.5, 0.2), [heading, *words])


def shots(kind, count):
    return [kind(random.Random(f"{kind.__name__} {number}")) for number in range(count)]
