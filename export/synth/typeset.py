"""Set a line of text from cached glyphs, keeping the exact box of every character."""

import random
from contextlib import suppress
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.synth.fonts import CAP_HEIGHT, VARIANTS, Catalogue, Font, Glyph
from export.synth.phrases import DISPLAY_SHAPES, NUMBER_SHAPES, Phrases

HEIGHT, BASELINE, MARGIN = 80, 52, 48
# Blocks of scripts that the recognizer doesn't read, and a font for each.
OTHER_SCRIPTS = (
    ("DejaVuSans-Bold.ttf", 0x410, 0x42F),
    ("LiberationSans-Regular.ttf", 0x430, 0x44F),
    ("LiberationSerif-Bold.ttf", 0x430, 0x44F),
    ("Roboto-Medium.ttf", 0x410, 0x42F),
    ("OpenSans-Semibold.ttf", 0x3B1, 0x3C9),
    ("DejaVuSans.ttf", 0x5D0, 0x5EA),
    ("DejaVuSans.ttf", 0xFE8F, 0xFEF4),
    ("FreeSerif.ttf", 0x905, 0x939),
    ("FreeSerif.ttf", 0xE01, 0xE2E),
    ("DroidSansFallbackFull.ttf", 0x4E00, 0x6FFF),
    ("DroidSansFallbackFull.ttf", 0x4E00, 0x6FFF),
    ("DroidSansFallbackFull.ttf", 0x3041, 0x30F6),
)


class SetLine(NamedTuple):
    text: str
    ink: NDArray[np.uint8]  # HEIGHT rows, with MARGIN blank columns at each end
    boxes: NDArray[np.float32]  # left, top, right, bottom for each character that isn't a space


def set_glyphs(text: str, glyphs: list[Glyph], tracking: float, gaps: list[float]) -> SetLine:
    """Place the glyphs of the non-space characters; `gaps` are added at the spaces in turn."""
    boxes, pen = [], float(MARGIN)
    remaining, spaces = iter(glyphs), iter(gaps)
    for character in text:
        if character == " ":
            pen += next(spaces)
            continue
        glyph = next(remaining)
        height, width = glyph.ink.shape
        left, top = max(round(pen + glyph.left), 0), min(max(BASELINE + glyph.top, 0), HEIGHT - 1)
        boxes.append((left, top, left + width, min(top + height, HEIGHT)))
        pen += glyph.advance + tracking
    ink = np.zeros((HEIGHT, max(box[2] for box in boxes) + MARGIN), np.uint8)
    for glyph, (left, top, right, bottom) in zip(glyphs, boxes, strict=True):
        window = ink[top:bottom, left:right]
        np.maximum(window, glyph.ink[: bottom - top], out=window)
    return SetLine(text, ink, np.array(boxes, np.float32))


def _resized(glyph: Glyph, factor: float, lift: int = 0) -> Glyph:
    height, width = (max(round(side * factor), 1) for side in glyph.ink.shape)
    ink = np.asarray(cv2.resize(glyph.ink, (width, height)), np.uint8)
    left, top = round(glyph.left * factor), round(glyph.top * factor) - lift
    return Glyph(ink, left, top, glyph.advance * factor)


def _lettered(rng: random.Random, text: str, glyphs: list[Glyph]) -> list[Glyph]:
    """At times as a sign writer would: with tall initials, or with letters that dance."""
    draw = rng.random()
    if draw < 0.05 and text.isupper() and text.replace(" ", "").isalpha():
        rest = rng.uniform(0.68, 0.88)
        sizes = [rest if index else 1.1 for word in text.split() for index in range(len(word))]
        return list(map(_resized, glyphs, sizes))
    if draw > 0.98 and text.replace(" ", "").isalpha():
        return [_resized(g, rng.uniform(0.92, 1.12), rng.randint(-2, 2)) for g in glyphs]
    return glyphs


def set_line(rng: random.Random, text: str, font: Font) -> SetLine:
    drawn = []
    for character in text.replace(" ", ""):
        variant = rng.choice(character + VARIANTS[character]) if character in VARIANTS else ""
        drawn.append(variant if variant in font.characters else character)
    if font.capitals_only:
        text = "".join(c.upper() if c not in "ßµ" else c for c in text)
    tracking = rng.gauss(-0.2, 1.1) if rng.random() < 0.82 else rng.expovariate(1 / 6)
    tracking = min(max(tracking, -2.5), 32 if text.isalpha() else 18)
    space = max(font.glyph(" ").advance, 0.28 * CAP_HEIGHT) * rng.uniform(0.62, 1.3)
    space = min(space, 0.75 * CAP_HEIGHT) + max(tracking, 0) * rng.uniform(0.8, 1.6)
    gaps = [space * (rng.uniform(1.3, 3.5) if rng.random() < 0.1 else 1) for _ in text.split()]
    return set_glyphs(text, _lettered(rng, text, [font.glyph(c) for c in drawn]), tracking, gaps)


def dotted(rng: random.Random, line: SetLine, pitch: int) -> SetLine:
    """The line as a dot-matrix printer or an LED sign would show it."""
    height, width = line.ink.shape[0] // pitch, line.ink.shape[1] // pitch
    cells = line.ink[: height * pitch, : width * pitch]
    lit = cv2.resize(cells, (width, height), interpolation=cv2.INTER_AREA) > rng.randint(85, 120)
    offsets = np.arange(pitch) - (pitch - 1) / 2
    radius = pitch * rng.uniform(0.32, 0.55)
    dot = (radius + 0.5 - np.hypot(*np.meshgrid(offsets, offsets))).clip(0, 1) * 255
    ink = np.zeros_like(line.ink)
    ink[: height * pitch, : width * pitch] = np.kron(lit, dot.astype(np.uint8))
    return line._replace(ink=ink)


class Typesetter:
    """Draws random lines: ordinary print, displays, dot matrix and unknown scripts."""

    def __init__(self, catalogue: Catalogue, phrases: Phrases) -> None:
        self.catalogue, self.phrases = catalogue, phrases
        self._scripts = [(catalogue.named(name), a, b) for name, a, b in OTHER_SCRIPTS]
        self._matrix = [
            catalogue.named(name)
            for name in ("spleen-6x12.otf", "DejaVuSansMono.ttf", "B612Mono-Regular.otf")
        ]

    def printed(self, rng: random.Random, text: str) -> SetLine:
        while True:
            with suppress(OSError):  # FreeType refuses a few glyphs whose hinting is broken
                font = self.catalogue.pick(rng, text)
                if not (font.swash and text.isupper() and rng.random() < 0.85):
                    return set_line(rng, text, font)

    def display(self, rng: random.Random, text: str) -> SetLine:
        font = rng.choice(self.catalogue.displays)
        return set_glyphs(text, [font.glyph(c) for c in text], rng.uniform(-1, 3), [])

    def matrix(self, rng: random.Random, text: str) -> SetLine:
        """Five-by-seven print: each glyph is sampled on its own grid, as a print head's is."""
        font, glyphs = rng.choice(self._matrix), []
        for character in text.replace(" ", ""):
            glyph = font.glyph(character)
            rows, columns = (max(round(n / 3.7), 1) for n in glyph.ink.shape)
            cells = cv2.resize(glyph.ink, (min(columns, 5), rows), interpolation=cv2.INTER_AREA)
            lit = cells >= 0.5 * cells.max(1, keepdims=True).clip(150)
            ink = np.kron(lit, np.full((4, 4), 255)).astype(np.uint8)
            left, top = (5 - lit.shape[1]) // 2 * 4, round(glyph.top / 3.7) * 4
            glyphs.append(Glyph(ink, left, top, 24))
        line = set_glyphs(text, glyphs, rng.choice((0, 4)), [rng.choice((16, 24))] * len(text))
        return dotted(rng, line, 4)

    def line(self, rng: random.Random, tokens: int) -> SetLine:
        draw = rng.random()
        if draw < 0.02:
            return self.display(rng, self.phrases.fill(rng, DISPLAY_SHAPES))
        if draw < 0.04:
            text = self.phrases.fill(rng, NUMBER_SHAPES) if draw < 0.034 else ""
            return self.matrix(
                rng, text if text and text.isascii() else self.phrases.word(rng).upper()
            )
        line = self.printed(rng, self.phrases.line(rng, tokens))
        return dotted(rng, line, 3) if draw < 0.047 else line

    def other_script(self, rng: random.Random) -> SetLine:
        font, first, last = rng.choice(self._scripts)
        text = "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(4, 9)))
        return set_glyphs(text, [font.glyph(c) for c in text], 0, [])
