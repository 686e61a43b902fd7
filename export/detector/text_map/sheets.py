"""Flat drawings of print (signs, pages, tables and displays), with a box round every line."""

import random
import string
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from export.datasets import rectangle
from export.synth.camera import Pixels
from export.synth.fonts import CAP_HEIGHT, Font
from export.synth.phrases import NUMBER_SHAPES, SHORT_WORDS
from export.synth.typeset import BASELINE, MARGIN, SetLine, Typesetter, dotted, set_glyphs

PIECE = 2.5  # heights; a line is labelled in pieces this long, so that its label can bend with it
SIGNS = "- - < > = + & / x * : 0 1 I a A".split()
LONE = string.digits * 4 + "ABCDEFGHKLMNPRSTWX"
# A font, and the block of code points that is drawn in it.
SCRIPTS = (
    ("NanumGothicBold.ttf", 0xAC00, 0xD7A3),
    ("NanumMyeongjo.ttf", 0xAC00, 0xD7A3),
    ("DroidSansFallbackFull.ttf", 0x4E00, 0x6FFF),
    ("DroidSansFallbackFull.ttf", 0x3041, 0x30F6),
    ("NotoNaskhArabic-Bold.ttf", 0xFE8F, 0xFEF4),
    ("NotoSansDevanagari-Bold.ttf", 0x905, 0x939),
    ("NotoSansThai-Regular.ttf", 0xE01, 0xE2E),
    ("DejaVuSans-Bold.ttf", 0x410, 0x44F),
)
SQUARE_SCRIPTS = 4  # the first so many are also written downwards


class Sheet:
    """Ink from 0 to 255, on which capitals are about CAP_HEIGHT high, and its lines in pieces."""

    def __init__(self, height: int, width: int) -> None:
        self.ink = np.zeros((height, width), np.uint8)
        self.pieces: list[NDArray[np.float32]] = []

    def stamp(self, ink: Pixels, x: int, y: int) -> None:
        window = self.ink[max(y, 0) : max(y + len(ink), 0), max(x, 0) : max(x + ink.shape[1], 0)]
        part = ink[max(-y, 0) :, max(-x, 0) :][: len(window), : window.shape[1]]
        np.maximum(window, part, out=window)

    def label(self, left: float, top: float, right: float, bottom: float) -> None:
        left, right = max(left, 0), min(right, self.ink.shape[1])
        if right > left and 0 < (top + bottom) / 2 < len(self.ink):
            count = max(round((right - left) / (PIECE * (bottom - top))), 1)
            edges = np.linspace(left, right, count + 1)
            self.pieces += [rectangle(a, top, b, bottom) for a, b in pairwise(edges)]

    def write(self, line: SetLine, x: int, baseline: int, scale: float = 1) -> None:
        """Add a line that starts at `x`. It is labelled in parts where it has a very wide space."""
        ink = line.ink if scale == 1 else cv2.resize(line.ink, None, fx=scale, fy=scale)
        x, y = x - round(MARGIN * scale), baseline - round(BASELINE * scale)
        self.stamp(ink, x, y)
        gaps = line.boxes[1:, 0] - line.boxes[:-1, 2]
        wide = max(1.45 * CAP_HEIGHT, 2 * float(np.median(gaps))) if len(gaps) > 2 else 50
        for boxes in np.split(line.boxes, np.flatnonzero(gaps > wide) + 1):
            top, bottom = boxes[:, 1].min(), boxes[:, 3].max()
            if bottom - top > 0.5 * CAP_HEIGHT:
                box = boxes[0, 0], min(top, BASELINE - 0.85 * CAP_HEIGHT), boxes[-1, 2], bottom
                self.label(*(np.array(box) * scale + (x, y, x, y)))


def width_of(line: SetLine) -> int:
    return int(line.ink.shape[1]) - 2 * MARGIN


class Style(NamedTuple):
    """How all the lines of a page are set."""

    font: Font
    tracking: float
    space: float
    capitals: bool
    pitch: int  # from one baseline to the next

    def set(self, text: str) -> SetLine:
        text = text.upper() if self.capitals else text
        text = "".join(c if c in self.font.characters else "0" for c in text)
        glyphs = [self.font.glyph(c) for c in text if c != " "]
        return set_glyphs(text, glyphs, self.tracking, [self.space] * len(text))


class SheetMaker:
    def __init__(self, typesetter: Typesetter) -> None:
        self.typesetter, self.phrases = typesetter, typesetter.phrases
        catalogue = typesetter.catalogue
        self._scripts = [(catalogue.named(name), first, last) for name, first, last in SCRIPTS]
        self._monospaced = [
            font
            for font in catalogue.fonts
            if any(part in font.path.name.lower() for part in ("mono", "cour", "ocr", "spleen"))
        ]

    def _foreign(self, rng: random.Random, scripts: int = len(SCRIPTS), gap: int = 3) -> SetLine:
        font, first, last = rng.choice(self._scripts[:scripts])
        text = "".join(chr(rng.randint(first, last)) for _ in range(rng.randint(2, 9)))
        return set_glyphs(text, [font.glyph(c) for c in text], rng.expovariate(1 / gap), [])

    def _spaced(self, rng: random.Random) -> SetLine:
        text = self.phrases.word(rng).upper()
        font = self.typesetter.catalogue.pick(rng, text)
        return set_glyphs(text, [font.glyph(c) for c in text], rng.uniform(8, 62), [])

    def _code(self, rng: random.Random) -> SetLine:
        shapes = ["EXP 99/2099", "LOT A9999 99:99", "BB 99 M 99", "99.99.99 A9", "W"]
        return self.typesetter.matrix(rng, self.phrases.fill(rng, shapes).upper())

    def _sign_line(self, rng: random.Random) -> SetLine:
        draw = rng.random()
        if draw < 0.08:
            return self._foreign(rng)
        if draw < 0.15:
            return self.typesetter.printed(rng, rng.choice(LONE))
        if draw < 0.21:
            return self._spaced(rng)
        if draw < 0.27:
            return self._code(rng)
        if draw < 0.33:
            words = [rng.choice(SIGNS), self.phrases.line(rng, 1), rng.choice(SIGNS)]
            return self.typesetter.printed(rng, " ".join(rng.sample(words, rng.randint(2, 3))))
        line = self.typesetter.line(rng, rng.choice((1, 1, 1, 2, 2, 3, 4)))
        return dotted(rng, line, rng.choice((2, 3))) if draw < 0.39 else line

    def sign(self, rng: random.Random) -> Sheet:
        lines = [self._sign_line(rng) for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 4)))]
        scales = [rng.choice((1, 1, rng.uniform(0.45, 1))) for _ in lines]
        capitals = all(line.text.isupper() for line in lines)
        pitch = CAP_HEIGHT * rng.triangular(1.12 if capitals else 1.25, 2, 1.3)
        alignment = rng.choice((0, 0.5, 0.5))
        widest = max(width_of(line) * scale for line, scale in zip(lines, scales, strict=True))
        side, above = rng.randint(6, 40), rng.randint(4, 24)
        sheet = Sheet(round(pitch * sum(scales)) + 2 * above + 4, round(widest) + 2 * side)
        baseline = above - (pitch - CAP_HEIGHT) / 2
        for line, scale in zip(lines, scales, strict=True):
            baseline += pitch * scale
            x = side + (widest - width_of(line) * scale) * alignment
            sheet.write(line, round(x), round(baseline), scale)
        if rng.random() < 0.12:  # as heavy as a poster's
            sheet.ink = np.asarray(cv2.dilate(sheet.ink, np.ones((3, rng.randint(3, 5)))), np.uint8)
        return sheet

    def inkjet(self, rng: random.Random) -> Sheet:
        """A date code, twice the usual size so that its dots can be small and far apart."""
        lines = [self._code(rng) for _ in range(rng.choice((1, 2, 2, 3)))]
        pitch = rng.randint(34, 52)
        coarse = Sheet(pitch * len(lines) + 24, max(map(width_of, lines)) + 40)
        sheet = Sheet(2 * len(coarse.ink), 2 * coarse.ink.shape[1])
        radius, shake = rng.uniform(1.3, 3.4), rng.choice((0, rng.uniform(0, 0.8)))
        for row, line in enumerate(lines):
            top = pitch * row + 40 - BASELINE
            coarse.write(line, 20, top + BASELINE)
            for y, x in np.argwhere(line.ink[2::4, 2::4] > 127) * 4 + (top + 2, 22 - MARGIN):
                centre = [round(8 * (2 * value + rng.gauss(0, shake))) for value in (x, y)]
                cv2.circle(sheet.ink, centre, round(8 * radius), 255, -1, cv2.LINE_AA, 3)
        sheet.pieces = [2 * piece for piece in coarse.pieces]
        return sheet

    def sparse(self, rng: random.Random) -> Sheet:
        """One line of letters or characters that stand far apart."""
        line = self._spaced(rng) if rng.random() < 0.65 else self._foreign(rng, SQUARE_SCRIPTS, 14)
        sheet = Sheet(70, width_of(line) + 50)
        sheet.write(line, 25, 48)
        return sheet

    def stacked(self, rng: random.Random) -> Sheet:
        word = (self.phrases.word(rng) + rng.choice("aeios"))[:9].upper()
        latin = rng.random() < 0.65
        line = self.typesetter.printed(rng, word) if latin else self._foreign(rng, SQUARE_SCRIPTS)
        boxes = line.boxes.astype(int)
        head, foot = boxes[:, 1].min(), boxes[:, 3].max()
        pitch, width = round((foot - head) * rng.uniform(1.08, 1.45)), rng.randint(44, 70)
        sheet = Sheet(pitch * len(boxes) + 30, width)
        for row, (left, _, right, _) in enumerate(boxes):
            sheet.stamp(
                line.ink[head:foot, left:right], (width - right + left) // 2, 15 + row * pitch
            )
        half = max(float((boxes[:, 2] - boxes[:, 0]).max()), 0.85 * CAP_HEIGHT) / 2
        end = 15 + pitch * (len(boxes) - 1) + foot - head
        quad = rectangle(width / 2 - half, 15, width / 2 + half, end)
        sheet.pieces.append(np.roll(quad, -1, 0))
        return sheet

    def _style(self, rng: random.Random, receipt: bool) -> Style:
        monospaced = rng.random() < (0.55 if receipt else 0.08)
        font = rng.choice(self._monospaced) if monospaced else self.typesetter.catalogue.pick(rng)
        space = max(font.glyph(" ").advance, 8) * rng.uniform(0.85, 1.15 if monospaced else 1.7)
        capitals = rng.random() < (0.5 if receipt else 0.08)
        pitch = CAP_HEIGHT * rng.triangular(1.12 if capitals else 1.35, 2.6, 1.4)
        return Style(font, rng.gauss(0, 0.6), space, capitals, round(pitch))

    def _words(self, rng: random.Random, letters: float) -> str:
        words: list[str] = []
        while not words or sum(map(len, words)) + len(words) < letters - 4:
            draw = rng.random()
            if draw < 0.33:
                words.append(rng.choice(SIGNS if draw < 0.07 else SHORT_WORDS))
            else:
                words.append(self.phrases.token(rng, 2, foreign=False))
        return " ".join(words)

    def _fitted(self, rng: random.Random, style: Style, width: float) -> SetLine:
        """Words that take no more than the width, unless the first one does."""
        text = self._words(
            rng, width / style.font.glyph("N" if style.capitals else "a").advance + 5
        )
        line = style.set(text)
        fitting = int((line.boxes[:, 2] <= width + MARGIN).sum())
        words = line.text.split()
        count = max(int((np.cumsum(list(map(len, words))) <= fitting).sum()), 1)
        return line if count == len(words) else style.set(" ".join(words[:count]))

    def prose(self, rng: random.Random, side: int) -> Sheet:
        sheet, style = Sheet(side, side), self._style(rng, receipt=False)
        columns, gutter = rng.choice((1, 2, 2, 3)), round(CAP_HEIGHT * rng.uniform(1.5, 3.5))
        width = (side - 60 + gutter) // columns - gutter
        for left in range(30, side - width, width + gutter):
            baseline = rng.choice((50, 50, rng.randint(40, 90)))
            while baseline < side - 10:
                draw = rng.random()
                scale = rng.uniform(1.3, 2.4) if draw < 0.05 else 1
                baseline += round((scale - 1) * style.pitch)
                room = width * (rng.uniform(0.05, 0.9) if draw > 0.8 else 1) / scale
                line = self._fitted(rng, style, room)
                if width_of(line) * scale <= width:
                    sheet.write(line, left, baseline, scale)
                baseline += round(style.pitch * (2 if draw > 0.92 else scale**0.5))
        return sheet

    def _cell(self, rng: random.Random, style: Style, kind: int, width: float) -> SetLine:
        if kind == 0:
            return self._fitted(rng, style, width * rng.uniform(0.3, 1))
        if kind == 1:
            return style.set(rng.choice("1111220" + LONE))
        shapes = ["N.99", "9.99", "-N.99", "- N.99", "$ N.99", "N U", "< 9 U", "N", "9 x", "N %"]
        by_kind = {2: shapes, 3: NUMBER_SHAPES, 4: ["9.99"], 5: ["9.99 A"], 6: ["$9.99", "$99.99"]}
        return style.set(self.phrases.fill(rng, by_kind[kind]))

    def _divider(self, rng: random.Random, sheet: Sheet, style: Style, baseline: int) -> None:
        """A row that is no text: a rule, a row of signs, or a bar code."""
        draw, side = rng.random(), sheet.ink.shape[1]
        if draw < 0.55:
            sheet.stamp(style.set(rng.choice("--==*._") * 70).ink, -20, baseline - BASELINE)
        elif draw < 0.8:
            sheet.ink[baseline - 12 : baseline - 12 + rng.randint(1, 5), 20:-20] = 255
        else:
            bars = np.repeat([rng.choice((0, 255)) for _ in range(140)], rng.randint(2, 4))
            code = np.tile(bars.astype(np.uint8), (style.pitch - 6, 1))
            sheet.stamp(code, rng.randrange(side // 2), baseline - CAP_HEIGHT)

    def table(self, rng: random.Random, side: int) -> Sheet:
        sheet, style = Sheet(side, side), self._style(rng, receipt=True)
        kinds = [0, *rng.choices((1, 1, 1, 2, 2, 3, 4, 4, 5, 6), k=rng.randint(1, 3))]
        if rng.random() < 0.3:
            kinds.insert(0, 1)
        shares = np.array([(4, 1, 2.2, 2.8, 1.8, 2.4, 2.2)[kind] for kind in kinds])
        edges = (30 + np.append(0, shares.cumsum()) / shares.sum() * (side - 50)).astype(int)
        ruled, leaders = rng.random() < 0.25 and style.pitch > 42, rng.random() < 0.15
        dots = rng.choice((3, 4)) if rng.random() < 0.12 else 0
        alignments = [rng.choice((0, 0.5, 1, 1)) if kind else 0 for kind in kinds]
        sparse = rng.choice((0.02, 0.15))  # the share of rows and cells that are left out
        for baseline in range(50, side - 10, style.pitch):
            if rng.random() < sparse:
                if rng.random() < 0.6:
                    self._divider(rng, sheet, style, baseline)
                continue
            end = 0
            for kind, (left, right), alignment in zip(
                kinds, pairwise(edges), alignments, strict=True
            ):
                line = self._cell(rng, style, kind, right - left - 44)
                room = right - left - 44 - width_of(line)
                if room < 0 or rng.random() < sparse:
                    continue
                x = round(left + room * alignment)
                sheet.write(dotted(rng, line, dots) if dots else line, x, baseline)
                if leaders and end:
                    for dot in range(end + 14, x - 12, round(style.space) + 3):
                        cv2.circle(sheet.ink, (dot, baseline - 2), 2, 255, -1)
                end = x + width_of(line)
            if ruled or rng.random() < 0.05:
                drop = (style.pitch - CAP_HEIGHT) // 2 if ruled else rng.randint(1, 6)
                sheet.ink[baseline + drop : baseline + drop + 2, 10:-10] = 255
        if ruled and rng.random() < 0.7:
            sheet.ink[:, np.concatenate([edges - 20, edges - 19])] = 255
        return sheet
