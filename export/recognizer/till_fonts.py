"""The fonts of real tills, cut letter by letter from scanned receipts, in which to set new text.

No installable font looks like a till's, and the receipts' own lines are few enough to learn by
heart. Their labels are in capitals, so each letter's case is model-labelled.
"""

import random
import string
from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from edgeread.core.models import Model
from export.recognizer.cutting import whole_strip
from export.synth.camera import Pixels
from export.synth.fonts import CAP_HEIGHT, Glyph
from export.synth.typeset import SetLine, set_glyphs

INK = 0.4  # of a line's contrast
TALL = frozenset(string.ascii_uppercase + string.digits + "bdhkl") - {"Q"}
LEAST_TALL, LEAST_HEIGHT = 3, 10  # such letters, and their pixels, by which to measure a line
ABOVE, BELOW = 4, 9  # pixels that a glyph may reach past the capitals
EVEN = 0.06  # of the pitch: how far a letter is from the middle of its cell, on average
ASKEW = 0.25  # heights by which tall letters may differ at the head or the foot
ALIKE = 0.08  # the share by which the height and the pitch of two lines in one font may differ
LEAST_CHARACTERS = 22  # of a font that can spell enough


class CutLine(NamedTuple):
    glyphs: list[tuple[str, Glyph]]
    size: tuple[float, float]  # a capital's height in the scan, and the pitch of its glyphs


@dataclass
class TillFont:
    size: tuple[float, float]
    glyphs: defaultdict[str, list[Glyph]] = field(default_factory=lambda: defaultdict(list))

    def set(self, rng: random.Random, text: str) -> SetLine | None:
        """Those of the words that it can spell, if any."""
        words = [word for word in text.split() if all(c in self.glyphs for c in word)]
        if not words:
            return None
        glyphs = [rng.choice(self.glyphs[character]) for character in "".join(words)]
        spaces = [self.size[1] * rng.choice((1, 1, 1, 1, 1, 1, 2, 3)) for _ in words]
        return set_glyphs(" ".join(words), glyphs, 0, spaces)


def _as_printed(model: Model, grey: Pixels, label: str) -> str | None:
    """The label with its case, if the recognizer reads the same but for that."""
    codes = model.run(whole_strip(grey))[0][0].argmax(1)
    alphabet = model.metadata["edgeread.alphabet"]
    read = "".join(alphabet[code - 1] for code in codes[np.diff(codes, prepend=0) != 0] if code)
    return read if read.upper().replace(" ", "") == label.upper().replace(" ", "") else None


def _runs(marked: Pixels) -> Pixels:
    """The start and the stop of each run of true values."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def _glyph(ink: Pixels, scale: float, baseline: float, left: float, pitch: float) -> Glyph:
    ink = cv2.resize(ink, None, fx=scale, fy=scale)
    foot = round(baseline * scale)
    first = max(foot - CAP_HEIGHT - ABOVE, 0)
    ink = ink[first : foot + BELOW]
    rows = np.flatnonzero(ink.max(1) >= INK * ink.max())
    top = max(rows[0] - 1, 0)
    ink = (255 * ink[top : rows[-1] + 2]).astype(np.uint8)
    return Glyph(ink, round(left * scale), first + top - foot, pitch * scale)


def _cells(centres: Pixels, words: list[str]) -> tuple[Pixels, float] | None:
    """Where each character's cell starts, and the pitch, if the print has a fixed one."""
    within = np.delete(np.diff(centres), np.cumsum(list(map(len, words)))[:-1] - 1)
    if len(within) < LEAST_TALL:
        return None
    places = np.append(0, (np.diff(centres) / np.median(within)).round().cumsum())
    pitch, first = np.polyfit(places, centres, 1)
    errors = np.abs(centres - first - pitch * places) / pitch
    even = errors.mean() < EVEN and np.abs(within / pitch - 1).max() < 0.5
    return (first + pitch * (places - 0.5), pitch) if even else None


def cut_line(model: Model, grey: Pixels, label: str) -> CutLine | None:
    """The glyphs of a level line of dark, fixed-pitch print, if each stands apart from the next."""
    darkest, paper = np.percentile(grey, (2, 75))
    ink = ((paper - grey) / max(paper - darkest, 1)).clip(0, 1).astype(np.float32)
    runs = _runs(ink.max(0) > INK)
    if len(runs) != len(label.replace(" ", "")) or not (text := _as_printed(model, grey, label)):
        return None
    letters = text.replace(" ", "")
    rows = [_runs(ink[:, start:stop].max(1) > INK) for start, stop in runs]
    tall = [(own[0, 0], own[-1, 1]) for own, c in zip(rows, letters, strict=True) if c in TALL]
    if len(tall) < LEAST_TALL or not (grid := _cells(runs.mean(1), text.split())):
        return None
    (top, baseline), (cells, pitch) = np.median(tall, 0), grid
    if baseline - top < LEAST_HEIGHT or np.ptp(tall, 0).max() > ASKEW * (baseline - top):
        return None
    scale, starts = CAP_HEIGHT / (baseline - top), (runs[:, 0] - 1).clip(0)
    glyphs = [
        (letter, _glyph(ink[:, start : stop + 1], scale, baseline, start - cell, pitch))
        for letter, start, stop, cell in zip(letters, starts, runs[:, 1], cells, strict=True)
    ]
    return CutLine(glyphs, (baseline - top, pitch * scale))


def fonts_of(lines: list[CutLine]) -> list[TillFont]:
    """The lines of one receipt, sorted into fonts by their size."""
    fonts: list[TillFont] = []
    for line in lines:
        font = next((f for f in fonts if np.allclose(line.size, f.size, rtol=ALIKE)), None)
        if font is None:
            fonts.append(font := TillFont(line.size))
        for character, glyph in line.glyphs:
            font.glyphs[character].append(glyph)
    return [font for font in fonts if len(font.glyphs) >= LEAST_CHARACTERS]
