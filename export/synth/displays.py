"""Numbers as instruments show them: in seven segments, and on an odometer's drums."""

import random
import string
from typing import NamedTuple

import cv2
import numpy as np

from export.synth.camera import Pixels
from export.synth.fonts import CAP_HEIGHT, Font, Glyph
from export.synth.marks import resized
from export.synth.typeset import BASELINE, HEIGHT, MARGIN, SetLine, set_glyphs

DIGIT_HEIGHT = 34
FINE = 3  # segments are drawn this many times larger, and reduced
# The ends of the segments, which are lettered clockwise from the top, with g in the middle.
SEGMENTS = {
    "a": ((0, 0), (1, 0)),
    "b": ((1, 0), (1, 0.5)),
    "c": ((1, 0.5), (1, 1)),
    "d": ((0, 1), (1, 1)),
    "e": ((0, 0.5), (0, 1)),
    "f": ((0, 0), (0, 0.5)),
    "g": ((0, 0.5), (1, 0.5)),
}
LIT = dict(
    zip(
        "0123456789-",
        "abcdef bc abdeg abcdg bcfg acdfg acdefg abc abcdefg abcdfg g".split(),
        strict=True,
    )
)
OTHER_FORMS = {"6": "cdefg", "7": "abcf", "9": "abcfg"}
UNITS = "kWh kWh kW kW kVAh V A °C °F % kg g L m³ Hz W mA bar lb mmHg".split()
INDICATORS = "kW h kWh L1 L2 L3 R Y B 1 2 3 T MAX MIN AC DC SET AM PM".split()
WINDOW_ROOM = (5, 6, 8, 10, 13, 16, 20, 30, 45)  # pixels beside the digits
LEGIBLE_UNIT = 0.6  # of a capital's height; a smaller unit is an indicator, and isn't labelled


class Segments(NamedTuple):
    """One display's design."""

    shapes: dict[str, Pixels]  # each segment alone, in a digit's cell
    lit: dict[str, str]
    advance: float
    stroke: float
    ghost: float  # how dark the unlit segments are

    @classmethod
    def choose(cls, rng: random.Random) -> "Segments":
        width, stroke = DIGIT_HEIGHT * rng.uniform(0.28, 0.6), rng.uniform(1.5, 5.2)
        stroke = min(stroke, width / 3.3)
        joint, point = rng.uniform(-0.5, 1.1), stroke / 2 * rng.choice((1, 1, 0.6, 0.2))
        size = np.array([width, DIGIT_HEIGHT]) - stroke
        shapes = {}
        for name, ends in SEGMENTS.items():
            start, end = np.array(ends) * size + stroke / 2
            along = np.sign(end - start)
            side = along[::-1] * stroke / 2
            start, end = start + along * joint, end - along * joint
            head, tail = start + along * point, end - along * point
            corners = np.array([start, head + side, tail + side, end, tail - side, head - side])
            fine = np.zeros((FINE * DIGIT_HEIGHT, FINE * (int(width) + 1)), np.uint8)
            cv2.fillConvexPoly(fine, (FINE * corners).astype(np.int32), 255)
            shapes[name] = cv2.resize(
                fine, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA
            )
        lit = LIT | {digit: form for digit, form in OTHER_FORMS.items() if rng.random() < 0.25}
        ghost = rng.uniform(0.04, 0.28) if rng.random() < 0.3 else 0
        return cls(shapes, lit, width + rng.uniform(3, 5 + width / 2.2), stroke, ghost)

    def glyph(self, rng: random.Random, character: str) -> Glyph:
        if character in ".,:":
            return self._point(rng, character)
        ink = np.max([self.shapes[name] for name in self.lit[character]], 0)
        if self.ghost:
            ink = np.maximum(ink, (np.max([*self.shapes.values()], 0) * self.ghost).astype("u1"))
        blank = int(ink.any(0).argmax())
        return Glyph(ink[:, blank:], blank, -DIGIT_HEIGHT, self.advance)

    def _point(self, rng: random.Random, character: str) -> Glyph:
        """It sits in the space between two digits, and mostly takes none of its own."""
        space = self.advance - self.shapes["a"].shape[1]
        side = round(min(max(self.stroke * rng.uniform(0.9, 1.4), 3), 5))
        room = max(side + 1 - space, 0) + rng.choice((0, 0, 0, 0, 2, 5))
        ink = np.full((side * (2 if character == "," else 1), side), 255, np.uint8)
        top = rng.choice((0, 0, 1, 2)) - side
        if character == ":":
            ink, top = np.vstack([ink, np.zeros((10, side), np.uint8), ink]), -22 - side
        return Glyph(ink, round((room - space - side) / 2), top, room)


def reading(rng: random.Random) -> str:
    """What a meter, a pump, a scale or a clock might show."""
    if rng.random() < 0.06:
        return f"{rng.randrange(24)}:{rng.randrange(60):02}"
    whole = "".join(rng.choices(string.digits + "1", k=rng.choice((1, 2, 2, 3, 3, 4, 4, 5, 6))))
    if rng.random() < 0.3:
        whole = whole.zfill(rng.randint(4, 7))
    decimals = "".join(rng.choices(string.digits + "00", k=rng.choice((0, 1, 1, 1, 2, 2, 3))))
    sign = "-" if len(whole) < 4 and rng.random() < 0.15 else ""
    return sign + whole + (rng.choice("." * 24 + ",") + decimals if decimals else "")


def _leaning(line: SetLine, slant: float) -> SetLine:
    shear = np.array([[1, -slant, slant * (BASELINE - DIGIT_HEIGHT / 2)], [0, 1, 0]])
    return line._replace(ink=np.asarray(cv2.warpAffine(line.ink, shear, line.ink.shape[::-1])))


def _with_unit(rng: random.Random, line: SetLine, font: Font, small_decimals: int) -> SetLine:
    """A unit after the digits or over the small ones, in ordinary letters."""
    unit = rng.choice([unit for unit in UNITS if font.characters.issuperset(unit)])
    size = (
        rng.uniform(0.25, 0.42)
        if small_decimals or rng.random() < 0.7
        else rng.uniform(LEGIBLE_UNIT, 0.9)
    )
    raised = small_decimals or rng.random() < 0.5
    lift = round(DIGIT_HEIGHT - size * CAP_HEIGHT) if raised else 0
    beside = set_glyphs(unit, [resized(font.glyph(c), size, lift) for c in unit], 0, [])
    left = (
        line.boxes[-small_decimals, 0] if small_decimals else line.boxes[-1, 2] + rng.randint(3, 12)
    )
    shift = int(left) - MARGIN
    ink = np.zeros((HEIGHT, max(shift + beside.ink.shape[1], line.ink.shape[1])), np.uint8)
    ink[:, : line.ink.shape[1]] = line.ink
    ink[:, shift : shift + beside.ink.shape[1]] |= beside.ink
    if size < LEGIBLE_UNIT:
        return line._replace(ink=ink)
    boxes = np.vstack([line.boxes, beside.boxes + np.array([shift, 0, shift, 0], np.float32)])
    return SetLine(f"{line.text} {unit}", ink, boxes)


def _indicator(rng: random.Random, font: Font) -> Pixels:
    """A tiny word, a badge or an icon."""
    text, size = rng.choice(INDICATORS), rng.uniform(0.22, 0.4)
    word = set_glyphs(text, [resized(font.glyph(c), size) for c in text], 0, [])
    ink = word.ink[BASELINE - 12 : BASELINE + 2, MARGIN - 2 : 2 - MARGIN]
    draw = rng.random()
    if draw < 0.25:
        ink = np.zeros((13, 13), np.uint8)
        cv2.circle(ink, (6, 6), rng.randint(3, 6), 255, rng.choice((-1, 1, 2)))
        cv2.line(ink, (rng.randrange(13), 0), (rng.randrange(13), 12), rng.choice((0, 255)))
    return 255 - ink if draw > 0.7 else ink


def _with_indicators(rng: random.Random, line: SetLine, font: Font) -> SetLine:
    """Stacked at the ends, and strewn above and below. None of them is labelled."""
    left, right, top = int(line.boxes[0, 0]), int(line.boxes[-1, 2]), BASELINE - DIGIT_HEIGHT
    left, ink = min(left, MARGIN), line.ink.copy()
    for _ in range(rng.randint(1, 5)):
        mark, beside = _indicator(rng, font), top + rng.choice((-2, 10, 22))
        x, y = rng.choice(
            (
                (right + rng.randint(3, 10), beside),
                (max(left - rng.randint(3, 10) - mark.shape[1], 0), beside),
                (rng.randint(left, right), rng.choice((top - 16, BASELINE + 2))),
            )
        )
        window = ink[y : y + len(mark), x : x + mark.shape[1]]
        if not window.any():
            window[:] = mark[:, : window.shape[1]]
    return line._replace(ink=ink)


def seven_segment(rng: random.Random, font: Font) -> SetLine:
    design, text = Segments.choose(rng), reading(rng)
    glyphs = [design.glyph(rng, character) for character in text]
    decimals, size = len(text.partition(".")[2]), 1.0
    if decimals and rng.random() < 0.3:
        size = rng.uniform(0.36, 0.8)
        glyphs[-decimals:] = [resized(glyph, size) for glyph in glyphs[-decimals:]]
    line = set_glyphs(text, glyphs, 0, [])
    if design.ghost and text[0] != "-":  # the unused places before the number
        unlit = (design.glyph(rng, "8").ink * design.ghost).astype(np.uint8)
        left = MARGIN - round(design.advance)
        line.ink[BASELINE - DIGIT_HEIGHT : BASELINE, left : left + unlit.shape[1]] |= unlit
    if rng.random() < 0.6:
        line = _leaning(line, rng.uniform(0.03, 0.22))
    if rng.random() < 0.4:
        line = _with_unit(rng, line, font, decimals if size < 0.58 else 0)
    return _with_indicators(rng, line, font) if rng.random() < 0.5 else line


def odometer(rng: random.Random, font: Font, digits: str, roll: float) -> SetLine:
    """Drums in a row of windows. The last has turned by the share `roll` towards its next digit,
    and takes those before a row of nines along. `turns` tells how far each has gone.
    """
    count = len(digits)
    window = max(font.glyph(d).ink.shape[1] for d in string.digits) + rng.randint(2, 14)
    pitch, reach = window + rng.randint(1, 10), rng.randint(15, 27)
    step = min(rng.randint(30, 54), 2 * reach + 8)  # so that part of some digit is always in view
    frame = rng.choice((0, 0, 40, 90, 160, 255))
    ink = np.full((HEIGHT, 2 * MARGIN + count * pitch), frame, np.uint8)
    coloured, shade = rng.choice((0, 0, 1, 2, 3)), rng.choice((40, 70, 110, 255))
    middle, boxes = BASELINE - CAP_HEIGHT // 2, []
    for place, turn in enumerate(turns(digits, roll)):
        turn, drum = turn or rng.gauss(0, 0.04), np.zeros((6 * HEIGHT, window), np.uint8)
        for offset in (-1, 0, 1, 2):
            glyph = font.glyph(str((int(digits[place]) + offset) % 10)).ink
            top = round(3 * HEIGHT + (offset - turn) * step - len(glyph) / 2)
            left = (window - glyph.shape[1]) // 2
            drum[top : top + len(glyph), left : left + glyph.shape[1]] = glyph
        seen, left = drum[3 * HEIGHT - reach : 3 * HEIGHT + reach], MARGIN + place * pitch
        if place >= count - coloured:  # the decimals are red, or dark on light
            seen = 255 - seen if shade == 255 else np.maximum(seen, shade)
        ink[middle - reach : middle + reach, left : left + window] = seen
        boxes.append((left + 2, middle - 16, left + window - 2, middle + 16))
    return SetLine(digits, ink, np.array(boxes, np.float32))


def turns(digits: str, roll: float) -> list[float]:
    carried = len(digits) - len(digits.rstrip("9")) if roll > 0 else 0
    return [roll if place >= len(digits) - 1 - carried else 0 for place in range(len(digits))]


def drums(rng: random.Random, font: Font) -> SetLine:
    """A drum that is rolling is labelled until most of its digit has gone."""
    count = rng.randint(4, 8)
    digits = str(rng.randrange(10 ** rng.randint(3, count))).zfill(count)
    return odometer(rng, font, digits, rng.uniform(-0.3, 0.45) if rng.random() < 0.6 else 0)


def behind_glass(rng: random.Random, layer: Pixels, box: list[int]) -> Pixels:
    """With the segments' shadow or glow, in a bezel that may stand out far more than they do."""
    draw = rng.random()
    if draw < 0.25:
        shadow = np.roll(cv2.blur(layer, (3, 3)), (rng.randint(-2, 3), rng.randint(-2, 2)), (0, 1))
        layer = np.maximum(layer, shadow * rng.uniform(0.15, 0.5))
    elif draw < 0.4:
        layer = layer + cv2.blur(layer, (7, 7)) * (1 - layer) * rng.uniform(0.5, 1.5)
    if rng.random() < 0.7:
        left, top, right, bottom = box
        corner = left - rng.choice(WINDOW_ROOM), top - rng.randint(2, 12)
        opposite = right + rng.choice(WINDOW_ROOM), bottom + rng.randint(2, 12)
        outside = np.ones_like(layer)
        cv2.rectangle(outside, corner, opposite, 0, -1)
        layer += outside * (2 ** rng.uniform(-1.5, 3.2) * rng.choice((-1, 1)) - layer)
        if rng.random() < 0.5:  # the window's edge catches the light, or casts a shadow
            cv2.rectangle(layer, corner, opposite, rng.uniform(-2, 2), rng.randint(1, 4))
    return layer
