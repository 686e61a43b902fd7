"""Glyphs that few fonts have, made from those that all have: raised digits, fractions, rules."""

import random
import unicodedata

import cv2
import numpy as np

from export.synth.alphabets import FRACTIONS, RAISED_DIGITS
from export.synth.fonts import BULLETS, CAP_HEIGHT, Font, Glyph

# Leaders and rules print like punctuation but say nothing, so the text has stand-ins for them.
STAND_INS = {"\u2024": ".", "\u2010": "-", "\u2217": "*", "\u2550": "=", "\u2017": "_"}
FILLERS = "\u2024" * 6 + "\u2017" + "".join(STAND_INS)
RULE = "\u2502"  # between two cells of a table
CHECKBOX = "\u2610"
ARROW = "\u2192"  # in any direction; it must not pass for a minus, a plus or "greater than"
UNSAID = frozenset(FILLERS + RULE + CHECKBOX + ARROW + BULLETS)
BORROWED = frozenset("₹₺" + BULLETS)  # taken from another font, as a word processor does
_SPELLINGS = {
    **{mark: unicodedata.normalize("NFKC", mark).replace("⁄", "/") for mark in FRACTIONS},
    **{mark: str(digit) for digit, mark in enumerate(RAISED_DIGITS)},
    **dict.fromkeys(BORROWED | {RULE, CHECKBOX, ARROW}, ""),
    **STAND_INS,
}


def needed(text: str) -> str:
    """The characters that a font must have for the text to be set in it."""
    return "".join(_SPELLINGS.get(character, character) for character in text)


def resized(glyph: Glyph, factor: float, lift: int = 0) -> Glyph:
    height, width = (max(round(side * factor), 1) for side in glyph.ink.shape)
    smoothing = cv2.INTER_AREA if factor < 0.7 else cv2.INTER_LINEAR
    ink = np.asarray(cv2.resize(glyph.ink, (width, height), interpolation=smoothing), np.uint8)
    left, top = round(glyph.left * factor), round(glyph.top * factor) - lift
    return Glyph(ink, left, top, glyph.advance * factor)


def _joined(parts: list[tuple[Glyph, float]], advance: float) -> Glyph:
    """One glyph from several, each at its own pen position."""
    lefts = [round(pen + glyph.left) for glyph, pen in parts]
    left, top = min(lefts), min(glyph.top for glyph, _ in parts)
    right = max(x + glyph.ink.shape[1] for x, (glyph, _) in zip(lefts, parts, strict=True))
    bottom = max(glyph.top + len(glyph.ink) for glyph, _ in parts)
    ink = np.zeros((bottom - top, right - left), np.uint8)
    for x, (glyph, _) in zip(lefts, parts, strict=True):
        window = ink[glyph.top - top :, x - left :][: len(glyph.ink), : glyph.ink.shape[1]]
        np.maximum(window, glyph.ink, out=window)
    return Glyph(ink, left, top, advance)


def fraction(rng: random.Random, font: Font, mark: str) -> Glyph:
    """Small digits on either side of a slash or, at times, of a bar."""
    above, below = _SPELLINGS[mark].split("/")
    stacked = rng.random() < 0.15
    size = 0.5 if stacked else rng.uniform(0.52, 0.66)
    upper = resized(font.glyph(above), size, round(CAP_HEIGHT * (1 - size)) + 2 * stacked)
    lower = resized(font.glyph(below), size, -4 * stacked)
    if stacked:
        bar = Glyph(np.full((2, round(upper.advance) + 2), 255, np.uint8), 0, -13, 0)
        return _joined([(upper, 1), (bar, 0), (lower, 1)], upper.advance + 4)
    slash = np.zeros((CAP_HEIGHT, 18), np.uint8)
    cv2.line(slash, (16, 0), (1, CAP_HEIGHT - 1), 255, rng.randint(1, 2), cv2.LINE_AA)
    middle = upper.advance + rng.uniform(1, 3)
    parts = [(upper, 0.0), (Glyph(slash, -9, -CAP_HEIGHT, 0), middle), (lower, middle + 2)]
    return _joined(parts, middle + 3 + lower.advance)


def rule(rng: random.Random) -> Glyph:
    return Glyph(np.full((70, rng.randint(1, 3)), 255, np.uint8), 0, -50, 2)


def checkbox(rng: random.Random) -> Glyph:
    """Empty, ticked or crossed."""
    side, draw = rng.randint(19, 31), rng.random()
    ink = np.full((side, side), 255, np.uint8)
    stroke = rng.choice((1, 2, 2, 3))
    ink[stroke:-stroke, stroke:-stroke] = 0
    near, far = 4, side - 5
    tick = [[(near, side // 2), (side // 2 - 1, far), (far, near)]]
    cross = [[(near, near), (far, far)], [(far, near), (near, far)]]
    if draw < 0.4:
        lines = [np.array(points) for points in (tick if draw < 0.25 else cross)]
        cv2.polylines(ink, lines, False, 255, 2, cv2.LINE_AA)
    return Glyph(ink, 2, rng.randint(-1, 2) - side, side + 4)


def arrow(rng: random.Random) -> Glyph:
    """With an open or a solid head, as on a signpost."""
    length, stroke = rng.randint(20, 34), rng.randint(2, 6)
    barb, middle = length * rng.uniform(0.3, 0.5), 24
    head = np.array([(length / 2 - barb, -barb), (length / 2, 0), (length / 2 - barb, barb)])
    shaft = np.array([(-length / 2, 0), (length / 2 - stroke, 0)])
    angle = np.pi / 4 * rng.choice((0, 0, 0, 4, 4, 4, 2, 6, 6, 1, 3, 5, 7))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    head, shaft = ((points @ turn + middle).round().astype(np.int32) for points in (head, shaft))
    ink = np.zeros((2 * middle, 2 * middle), np.uint8)
    cv2.polylines(ink, [head, shaft], False, 255, stroke, cv2.LINE_AA)
    if rng.random() < 0.4:
        cv2.fillPoly(ink, [head], 255, cv2.LINE_AA)
    left, top, width, height = cv2.boundingRect(ink)
    ink = ink[top : top + height, left : left + width]
    return Glyph(ink, 2, rng.randint(-1, 3) - (CAP_HEIGHT + height) // 2, width + 4)


def halves(ligature: Glyph) -> list[Glyph]:
    """A ligature as two glyphs, so that each of its letters has a box."""
    cut = max(round(ligature.ink.shape[1] * 0.55), 1)
    first = Glyph(ligature.ink[:, :cut], ligature.left, ligature.top, cut)
    return [
        first,
        Glyph(ligature.ink[:, cut - 1 :], ligature.left - 1, ligature.top, ligature.advance - cut),
    ]
