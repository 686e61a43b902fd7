"""Set a line of text from cached glyphs, keeping the exact box of every character."""

import random
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.synth import marks
from export.synth.alphabets import BASIC, FRACTIONS, RAISED_DIGITS
from export.synth.fonts import CAP_HEIGHT, LIGATURES, VARIANTS, Catalogue, Font, Glyph
from export.synth.marks import resized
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
    span: tuple[float, float] | None = None  # left and right of what a cut must show, if wider


class Spacing(Enum):
    SIGN = auto()  # anything from touching to loose
    PAGE = auto()  # as the font's designer meant
    TABLE = auto()  # likewise, but with a gutter at one space
    WIDE = auto()  # letters as far apart as words usually are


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


def _lettered(rng: random.Random, text: str, glyphs: list[Glyph]) -> list[Glyph]:
    """At times as a sign writer would: with tall initials, or with letters that dance."""
    draw = rng.random()
    if draw < 0.05 and text.isupper() and text.replace(" ", "").isalpha():
        rest = rng.uniform(0.68, 0.88)
        sizes = [rest if index else 1.1 for word in text.split() for index in range(len(word))]
        return list(map(resized, glyphs, sizes))
    if draw > 0.98 and text.replace(" ", "").isalpha():
        return [resized(g, rng.uniform(0.92, 1.12), rng.randint(-2, 2)) for g in glyphs]
    return glyphs


def _spacing(
    rng: random.Random, text: str, font: Font, spacing: Spacing
) -> tuple[float, list[float]]:
    """What is added after each letter, and at each space."""
    space = max(font.glyph(" ").advance, 0.28 * CAP_HEIGHT)
    if spacing in (Spacing.PAGE, Spacing.TABLE):
        tracking, space = rng.gauss(0, 0.5), space * rng.uniform(0.85, 1.35)
    elif spacing is Spacing.WIDE:
        tracking = rng.uniform(6, 34)
        space += tracking * rng.uniform(1, 1.8)
    else:
        tracking = rng.gauss(-0.2, 1.1) if rng.random() < 0.82 else rng.expovariate(1 / 6)
        tracking = min(max(tracking, -2.5), 32 if text.isalpha() else 18)
        space = min(space * rng.uniform(0.62, 1.3), 0.75 * CAP_HEIGHT)
        space += max(tracking, 0) * rng.uniform(0.8, 1.6)
    widest = 1.3 if spacing is Spacing.WIDE else 3.5
    gaps = [space * (rng.uniform(1.3, widest) if rng.random() < 0.1 else 1) for _ in text.split()]
    if spacing is Spacing.TABLE and " " in text:
        gaps[rng.randrange(len(gaps) - 1)] = CAP_HEIGHT * rng.uniform(1.5, 7)
    return tracking, gaps


def without_unsaid(line: SetLine) -> SetLine:
    """Bullets, leaders and rules stay in the ink, and leave the label."""
    if marks.UNSAID.isdisjoint(line.text):
        return line
    said = [c not in marks.UNSAID for c in line.text if c != " "]
    words = "".join(" " if c in marks.UNSAID else c for c in line.text).split()
    span = float(line.boxes[0, 0]), float(line.boxes[-1, 2])
    return SetLine(" ".join(words), line.ink, line.boxes[said], span)


def _suits(rng: random.Random, font: Font, text: str) -> bool:
    if not font.characters.issuperset(marks.needed(text)):
        return False
    if font.capitals_only and any(c.islower() and c not in BASIC for c in text):
        return False
    return not (font.swash and text.isupper() and rng.random() < 0.85)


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

    def _glyphs(self, rng: random.Random, text: str, font: Font) -> list[Glyph]:
        """One for each character that isn't a space."""
        small = rng.triangular(0.42, 0.7, 0.5)  # raised digits hang from the top, or stand above it
        lift = round(CAP_HEIGHT * (1 - small) + rng.choice((-1, 0, 0, 1, 2, 4, 6)))
        glyphs = []
        for character in text.replace(" ", ""):
            if character in RAISED_DIGITS:
                glyphs.append(resized(font.glyph(marks.needed(character)), small, lift))
            elif character in FRACTIONS and (character not in font.characters or small < 0.46):
                glyphs.append(marks.fraction(rng, font, character))
            elif character in marks.BORROWED and character not in font.characters:
                glyphs.append(self.catalogue.pick(rng, character).glyph(character))
            elif character == marks.RULE:
                glyphs.append(marks.rule(rng))
            elif character == marks.ARROW:
                glyphs.append(marks.arrow(rng))
            elif character == marks.CHECKBOX:
                glyphs.append(marks.checkbox(rng))
            else:
                plain = marks.STAND_INS.get(character, character)
                variant = rng.choice(character + VARIANTS[plain]) if character in VARIANTS else ""
                glyphs.append(font.glyph(variant if variant in font.characters else plain))
        return glyphs

    def _set(self, rng: random.Random, text: str, font: Font, spacing: Spacing) -> SetLine:
        glyphs = self._glyphs(rng, text, font)
        tracking, gaps = _spacing(rng, text, font, spacing)
        if font.capitals_only:
            text = "".join(c.upper() if c not in "ßµ" else c for c in text)
        for pair, ligature in LIGATURES.items():
            if pair in text and ligature in font.characters and tracking < 0.3:
                place = text[: text.index(pair)].replace(" ", "")
                glyphs[len(place) : len(place) + 2] = marks.halves(font.glyph(ligature))
        if spacing is Spacing.SIGN:
            glyphs = _lettered(rng, text, glyphs)
        return without_unsaid(set_glyphs(text, glyphs, tracking, gaps))

    def printed(
        self,
        rng: random.Random,
        text: str,
        spacing: Spacing = Spacing.SIGN,
        fonts: Sequence[Font] = (),
    ) -> SetLine:
        """In one of the given fonts, or else in any."""
        while True:
            with suppress(OSError):  # FreeType refuses a few glyphs whose hinting is broken
                font = rng.choice(fonts) if fonts else self.catalogue.pick(rng, marks.needed(text))
                if _suits(rng, font, text):
                    return self._set(rng, text, font, spacing)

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
