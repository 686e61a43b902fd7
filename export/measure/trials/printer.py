"""The props of one meaning scene: a font, cards printed in it, and what may hide their print."""

import random
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from export.measure.trials import studio, wording
from export.measure.trials.studio import INK, MARGIN, PAPER, Pixels, Print

FRAME = (1280, 720)
FILL = 0.85  # the most of a frame's width or height that a card takes
TILT = 4  # degrees
SKIN = (190, 140, 115)
DEJAVU = ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif")
FONTS = (*DEJAVU, "FreeSans", "FreeSerif", "LiberationSans-Regular", "LiberationSerif-Regular")


@cache
def system_font(name: str) -> Path:
    for path in Path("/usr/share/fonts").rglob(f"{name}.ttf"):
        return path
    raise FileNotFoundError(f"the font {name} is not installed")


def paragraph(lines: Sequence[str], left: float = 0, pitch: float = 1.8) -> list[Print]:
    return [Print(line, left, pitch * row) for row, line in enumerate(lines)]


def bowed(card: Pixels, depth: float) -> Pixels:
    """Lines sink by `depth` pixels at the right edge, as they do near a book's spine."""
    room = round(abs(depth))
    rows, columns = np.indices((len(card) + room, card.shape[1]), np.float32)
    rows -= depth * (columns / card.shape[1]) ** 3 + (room if depth < 0 else 0)
    return cv2.remap(np.ascontiguousarray(card), columns, rows, cv2.INTER_CUBIC, borderValue=PAPER)


class Printer:
    """Every choice follows from the seed. A `unit` is the height of capitals, in pixels."""

    def __init__(self, seed: str) -> None:
        self.rng, self._seed = random.Random(seed), seed
        self.choose_font(FONTS)

    def choose_font(self, names: Sequence[str]) -> None:
        self._font = system_font(self.rng.choice(names))
        self._face = studio.face(self._font, 100)

    def sentences(self, count: int) -> list[str]:
        return self.rng.sample(wording.SENTENCES, count)

    def filled(self, templates: Sequence[str]) -> str:
        choices = {"#": "123456789", "~": "¼½¾"}
        template = self.rng.choice(templates)
        return re.sub("[#~]", lambda blank: self.rng.choice(choices[blank[0]]), template)

    def width(self, text: str) -> float:
        """In capital heights."""
        return self._face.getlength(text) / 100

    def card(self, prints: Sequence[Print], unit: float) -> Pixels:
        return studio.card(prints, self._font, unit, INK, PAPER)

    def sign(self, text: str, unit: float) -> Pixels:
        return self.card([Print(text, 0, 0)], unit)

    def thumbed(self, text: str, unit: float) -> Pixels:
        """A sign with a thumb over its first character."""
        card, radius = self.sign(text, unit).copy(), round(1.1 * unit)
        middle = round((MARGIN + self.width(text[0])) * unit) - radius
        cv2.line(card, (middle, radius), (middle, len(card)), SKIN, 2 * radius, cv2.LINE_AA)
        return card

    def glared(self, before: str, hidden: str, after: str, unit: float) -> Pixels:
        """A sign whose middle part is lost in a reflection."""
        card, half = self.sign(before + hidden + after, unit), self.width(hidden) / 2
        middle = round((MARGIN + self.width(before) + half) * unit), len(card) // 2
        glare, radii = np.zeros_like(card), (round((half + 0.35) * unit), round(1.5 * unit))
        cv2.ellipse(glare, middle, radii, 0, 0, 360, (255, 255, 255), cv2.FILLED)
        return cv2.add(card, cv2.GaussianBlur(glare, (0, 0), 0.12 * unit))

    def view(self, card: Pixels, frame: tuple[int, int] = FRAME) -> Pixels:
        """The card before a wall. Cards of one size always get the same wall and place."""
        rng = random.Random(f"{self._seed} view")
        view = studio.backdrop(rng, (), frame)
        scale = min(1, FILL * frame[0] / card.shape[1], FILL * frame[1] / len(card))
        studio.place(rng, view, card, scale, TILT, room=(0.06, 0.08, 0.94, 0.92))
        return view

    def photo(self, card: Pixels, frame: tuple[int, int] = FRAME) -> Pixels:
        return studio.expose(self.rng, self.view(card, frame))
