"""Whole faces of instruments, for the display recognizer. Only the number is labelled.

Units, icons, badges, the window's edges and the words round it are there to be ignored.
"""

import random
import string

import cv2
import numpy as np

from edgeread.live.meters.numerals import ROLLING
from edgeread.results import GAP
from export.synth import displays
from export.synth.camera import Backgrounds, Pixels, clouds, noise, photograph
from export.synth.fonts import CAP_HEIGHT, Catalogue, Font, Glyph
from export.synth.marks import resized
from export.synth.poses import STRIP_HEIGHT, WIDTHS
from export.synth.strips import Strip
from export.synth.typeset import BASELINE, MARGIN, SetLine, set_glyphs

UNITS = "kWh kWh kWh kW kW kVAh kVA V A °C °F % kg g L l m³ Hz W mA bar psi lb ppm Litres".split()
WORDS = "LITRES TOTAL PRICE Gallons WATER Meter Class imp/kWh Boiler SOLD OIL BILL Temp".split()
ROLLING_TURNS = 0.25, 0.75  # of the way to the next digit, between which a drum is marked as such
ERROR_SHAPES = ("adefg", "aefg", "adef", "bcefg", "def", "abefg", "eg", "abcefg")  # E F C H L P r A


def _place(ink: Pixels, mark: Pixels, left: float, top: float) -> None:
    """Unless it would touch other ink."""
    x, y = round(left), round(top)
    window = ink[max(y, 0) : y + len(mark), max(x, 0) : max(x + mark.shape[1], 0)]
    if window.size and not window.any():
        window[:] = mark[max(-y, 0) :, max(-x, 0) :][: len(window), : window.shape[1]]


def _word(font: Font, text: str, size: float) -> Pixels:
    line = set_glyphs(text, [font.glyph(c) for c in text], 0, [])
    ink = line.ink[int(line.boxes[:, 1].min()) : int(line.boxes[:, 3].max()), MARGIN:-MARGIN]
    return resized(Glyph(np.pad(ink, 1), 0, 0, 0), size).ink


def _number(rng: random.Random) -> str:
    text = displays.reading(rng)
    if rng.random() < 0.45:  # a counter
        digits = "".join(rng.choices(string.digits + "017", k=rng.randint(3, 7)))
        digits = "0" * rng.choice((0, 0, 1, 2, 3)) + digits
        place = rng.choice((1, 1, 1, 2, 2, 3))
        text = f"{digits[:-place] or '0'}.{digits[-place:]}" if rng.random() < 0.85 else digits
    return text


def _leaning(line: SetLine, slant: float) -> SetLine:
    shear = np.array([[1, -slant, slant * (BASELINE - 16)], [0, 1, 0]])
    return line._replace(ink=np.asarray(cv2.warpAffine(line.ink, shear, line.ink.shape[::-1])))


def _tiny_point(rng: random.Random, design: displays.Segments) -> Glyph:
    """As wide as a segment, at the foot of the space between two digits, and perhaps below it."""
    side = round(min(max(design.stroke * rng.uniform(0.7, 1.15), 2), 4))
    space = design.advance - design.shapes["a"].shape[1]
    left = round(-(space + side) / 2 + rng.uniform(-1.2, 0.6))
    return Glyph(np.full((side, side), 255, np.uint8), left, rng.choice((0, 0, 1, 2)) - side, 0)


def _small_digit(rng: random.Random, glyph: Glyph, size: float) -> Glyph:
    """With room for the point before it."""
    small = resized(glyph, size)
    return small._replace(left=small.left + 2, advance=small.advance + rng.uniform(0, 2))


class Faces:
    def __init__(self, fonts: Catalogue, backgrounds: Backgrounds) -> None:
        self._fonts, self._backgrounds = fonts, backgrounds
        rng = random.Random(0)
        self._designs = [displays.Segments.choose(rng) for _ in range(1500)]
        self._small_print = [self._small_mark(rng) for _ in range(3000)]

    def _plain_font(self, rng: random.Random, text: str = "") -> Font:
        while "fontsource" in (font := self._fonts.pick(rng, text)).path.parts or font.swash:
            pass
        return font

    def _small_mark(self, rng: random.Random) -> Pixels:
        """A unit, a badge or an icon, well under half a digit's height."""
        draw = rng.random()
        if draw < 0.2:
            side = rng.randint(7, 15)
            ink = np.zeros((side, side), np.uint8)
            cv2.circle(
                ink, (side // 2,) * 2, side // 2 - rng.randint(0, 2), 255, rng.choice((-1, 1))
            )
            for _ in range(rng.randint(1, 4)):
                ends = [(rng.randrange(side), rng.randrange(side)) for _ in range(2)]
                cv2.line(ink, ends[0], ends[1], rng.choice((0, 255)))
            return ink
        badge = draw > 0.8
        text = rng.choice(displays.INDICATORS if badge else [*UNITS, *WORDS[:3], *"hRYBT"])
        ink = _word(self._plain_font(rng, text), text, rng.uniform(0.24, 0.52))
        return 255 - np.pad(ink, 1) if badge else ink

    def _unit_over(self, rng: random.Random, line: SetLine, decimals: int) -> None:
        """Small decimals leave room for the unit above them."""
        unit, top = rng.choice(UNITS[:9]), BASELINE - displays.DIGIT_HEIGHT
        room = line.boxes[-1, 1] - top - rng.uniform(1, 4)
        mark = _word(self._plain_font(rng, unit), unit, room / (CAP_HEIGHT + 3))
        mark = cv2.resize(mark, None, fx=rng.uniform(0.55, 1), fy=1, interpolation=cv2.INTER_AREA)
        _place(line.ink, mark, line.boxes[-decimals, 0] + rng.uniform(-7, 5), top)

    def _segments(self, rng: random.Random) -> SetLine:
        design, text = rng.choice(self._designs), _number(rng)
        if rng.random() < 0.03:  # an error code
            design = design._replace(lit=design.lit | {GAP: rng.choice(ERROR_SHAPES)})
            text = GAP + rng.choice(("", "-")) + text.strip("-")[:2].strip(".,:")
        if rng.random() < 0.35:  # crowded
            design = design._replace(advance=design.shapes["a"].shape[1] + rng.uniform(1.5, 4.5))
        glyphs = [design.glyph(rng, character) for character in text]
        if "." in text and rng.random() < 0.5:
            glyphs[text.index(".")] = _tiny_point(rng, design)
        decimals, size = len(text.partition(".")[2]), 1.0
        if decimals and rng.random() < 0.3:
            size = rng.uniform(0.4, 0.56) if rng.random() < 0.7 else rng.uniform(0.56, 0.85)
            glyphs[-decimals:] = [_small_digit(rng, glyph, size) for glyph in glyphs[-decimals:]]
        if text[0] == "-" and rng.random() < 0.3:
            glyphs[0] = glyphs[0]._replace(advance=2 * design.advance)
        line = set_glyphs(text, glyphs, 0, [])
        if size < 0.56 and rng.random() < 0.65:
            self._unit_over(rng, line, decimals)
        if design.ghost and text[0] != "-":
            unlit = (design.glyph(rng, "8").ink * design.ghost).astype(np.uint8)
            for place in range(1, rng.randint(1, 4)):
                _place(line.ink, unlit, MARGIN - place * design.advance, BASELINE - len(unlit))
        return _leaning(line, rng.uniform(0.02, 0.2)) if rng.random() < 0.65 else line

    def _printed(self, rng: random.Random, font: Font) -> SetLine:
        text = _number(rng)
        if "DSEG" in font.path.name:
            text = text.replace(",", ".")
        elif rng.random() < 0.15:
            text = f"{rng.uniform(1e3, 2e5):,.2f}" if rng.random() < 0.3 else text.replace(".", ",")
        elif rng.random() < 0.15 and text[0] != "-":
            text = "-" + text
        size = rng.uniform(1.1, 1.3)
        glyphs = [resized(font.glyph(c), size) for c in text]
        tracking = 0 if "DSEG" in font.path.name or rng.random() < 0.7 else rng.uniform(0, 9)
        return set_glyphs(text, glyphs, tracking, [])

    def _drums(self, rng: random.Random) -> SetLine:
        """The last drum turns all the time, and one that is half-way is labelled as such."""
        count, nines = rng.randint(4, 8), rng.choice((0, 0, 0, 1, 1, 2))
        digits = (str(rng.randrange(10 ** rng.randint(3, count))) + "9" * nines).zfill(count)
        digits, roll = digits[-count:], rng.random() if rng.random() < 0.75 else 0
        line, (begun, done) = (
            displays.odometer(rng, self._plain_font(rng), digits, roll),
            ROLLING_TURNS,
        )
        labels = [
            str((int(digit) + (turn > done)) % 10) + ROLLING * (begun < turn <= done)
            for digit, turn in zip(digits, displays.turns(digits, roll), strict=True)
        ]
        return SetLine("".join(labels), line.ink, line.boxes.repeat(list(map(len, labels)), 0))

    def _with_marks(self, rng: random.Random, line: SetLine) -> SetLine:
        """Small print stacked at the ends and strewn above and below, and at times a large unit."""
        (left, top), (right, bottom) = line.boxes[:, :2].min(0), line.boxes[:, 2:].max(0)
        ink = np.pad(line.ink, ((0, 0), (0, 40)), "edge")
        if rng.random() < 0.2:
            unit = rng.choice([unit for unit in UNITS if unit not in ("l", "g")])
            mark = _word(self._plain_font(rng, unit), unit, rng.uniform(0.6, 1.25))
            _place(ink, mark, right + rng.uniform(2, 14), bottom + 1 - len(mark))
        for _ in range(rng.choice((0, 0, 1, 2, 4, 6, 9))):
            mark, space = rng.choice(self._small_print), rng.uniform(1, 10)
            beside = rng.choice((top - 2, top, (top + bottom - len(mark)) / 2, bottom - len(mark)))
            places = [
                (right + space, beside),
                (right + space + rng.uniform(0, 25), beside),
                (line.boxes[-1, 0] + rng.uniform(-2, 3), top),  # over a small last digit
                (left - space - mark.shape[1], beside),
                (
                    rng.uniform(left, right),
                    rng.choice((top - len(mark) - space / 2, bottom + space / 2)),
                ),
            ]
            _place(ink, mark, *rng.choice(places))
        return line._replace(ink=ink)

    def _lit(self, rng: random.Random, line: SetLine) -> tuple[Pixels, float]:
        """The face in grey levels, behind glass and in its window, and the digits' contrast."""
        layer = line.ink * np.float32(1 / 255)
        if rng.random() < 0.35:  # segments fade with the angle of view
            rows, columns = layer.shape
            layer *= (1 + 0.3 * clouds(rng, rows, columns, rng.uniform(10, 40))).clip(0.35, 1.2)
        if rng.random() < 0.25:  # a shadow on the LCD's back, or an LED's glow
            shift = rng.randint(-2, 3), rng.randint(-2, 2)
            shadow = np.roll(cv2.blur(layer, (rng.choice((3, 3, 7)),) * 2), shift, (0, 1))
            layer = np.maximum(layer, shadow * rng.uniform(0.15, 0.55))
        contrast = rng.uniform(7, rng.choice((22, 50, 120, 200)))
        dark = rng.uniform(3, rng.choice((50, 240 - contrast)))
        pixels = dark + contrast * (1 - layer)
        if rng.random() < 0.55:
            room = self._backgrounds.window(rng, *layer.shape)
            pixels += (room - room.mean()) / (room.std() + 4) * contrast * 0.6 * rng.random() ** 1.5
        if rng.random() < 0.75:
            self._frame(rng, pixels, line)
        return pixels, contrast

    def _frame(self, rng: random.Random, pixels: Pixels, line: SetLine) -> None:
        """A window's edge is often straighter and bolder than a 1, but longer."""
        (left, top), (right, bottom) = line.boxes[:, :2].min(0), line.boxes[:, 2:].max(0)
        for _ in range(rng.choice((1, 2, 2))):
            left, right = (
                x + s * (3 + 45 * rng.random() ** 2) for x, s in ((left, -1), (right, 1))
            )
            top, bottom = top - 2 - 16 * rng.random() ** 1.5, bottom + 2 + 16 * rng.random() ** 1.5
            lean = rng.gauss(0, 2.5)
            corners = [
                (left + lean, top),
                (right + lean, top),
                (right - lean, bottom),
                (left - lean, bottom),
            ]
            inside = np.zeros(pixels.shape, np.uint8)
            cv2.fillConvexPoly(inside, np.array(corners, np.int32), 1)
            shade = rng.uniform(0, 255)
            if rng.random() < 0.4:
                rim = rng.uniform(0, 255)
                cv2.polylines(pixels, [np.array(corners, np.int32)], True, rim, rng.randint(2, 4))
            pixels[inside == 0] = shade

    def _covered(self, rng: random.Random, pixels: Pixels, line: SetLine) -> SetLine:
        """Glare or a finger over some digits, which become a gap."""
        first = rng.randrange(len(line.text))
        last = min(first + rng.choice((0, 0, 1, 2, 4)), len(line.text) - 1)
        first -= line.text[first] == ROLLING
        last += line.text[last + 1 : last + 2] == ROLLING
        if not line.text[first].isdigit() or line.text[last] in ".,:-":
            return line
        left, right = line.boxes[first, 0], line.boxes[last, 2]
        opacity = np.zeros(pixels.shape, np.float32)
        whole = rng.random() < 0.6  # else only the top or the foot, which is enough to mislead
        y = (
            BASELINE
            - 16
            + (rng.uniform(-5, 5) if whole else rng.choice((-1, 1)) * rng.uniform(14, 20))
        )
        axes = (
            int((right - left) / 2 + rng.uniform(1, 5)),
            int(rng.uniform(19, 45) if whole else 19),
        )
        cv2.ellipse(
            opacity, (int((left + right) / 2), int(y)), axes, rng.gauss(0, 5), 0, 360, 1.3, -1
        )
        opacity = cv2.blur(opacity, (rng.choice((3, 7, 11)),) * 2).clip(0, 1)
        pixels += (rng.choice((255, 255, rng.uniform(0, 255))) - pixels) * opacity
        text = line.text[:first] + GAP + line.text[last + 1 :]
        return SetLine(
            text,
            line.ink,
            np.delete(line.boxes, range(first, last + 1), 0),
            (line.boxes[0, 0], line.boxes[-1, 2]),
        )

    def _line(self, rng: random.Random) -> SetLine:
        draw = rng.random()
        if draw < 0.17:
            return self._drums(rng)
        if draw < 0.35:
            segments = draw < 0.24
            font = rng.choice(self._fonts.displays) if segments else self._plain_font(rng, ".,:-")
            return self._with_marks(rng, self._printed(rng, font))
        return self._with_marks(rng, self._segments(rng))

    def _without_number(self, rng: random.Random) -> SetLine:
        """A blank display, or a word."""
        if rng.random() < 0.5:
            word = rng.choice(WORDS + UNITS)
            font = self._plain_font(rng, word)
            return set_glyphs(word, [resized(font.glyph(c), 1.2) for c in word], 0, [])
        design = rng.choice(self._designs)
        eights = "8" * rng.randint(3, 7)
        line = set_glyphs(eights, [design.glyph(rng, "8")] * len(eights), 0, [])
        return self._with_marks(rng, line._replace(ink=line.ink // rng.choice((255, 255, 12))))

    def strip(self, rng: random.Random) -> Strip:
        draw = rng.random()
        line = self._without_number(rng) if draw < 0.06 else self._line(rng)
        if GAP in line.text:
            digits = [c != GAP for c in line.text]
            line = line._replace(
                boxes=line.boxes[digits], span=(line.boxes[0, 0], line.boxes[-1, 2])
            )
        pixels, contrast = self._lit(rng, line)
        if draw > 0.93 and GAP not in line.text:
            line = self._covered(rng, pixels, line)
        missed = 0.06 <= draw < 0.09  # the strip passes above or below the number
        if not len(line.boxes):
            return self.strip(rng)
        strip, boxes = _cut(rng, pixels, line, missed)
        if strip is None:
            return self.strip(rng)
        if rng.random() < 0.3:  # a dim picture's noise doesn't shrink with its contrast
            strip += noise(rng, *strip.shape) * min(rng.uniform(0.5, 3), contrast / 7)
        if rng.random() < 0.15:
            strip = cv2.GaussianBlur(strip, (7, 7), rng.uniform(0.6, 1.4))
        seen = photograph(rng, strip, 0.6 * contrast, 0.7 * rng.random() ** 1.5)
        return Strip(seen, "") if draw < 0.09 else Strip(seen, line.text, boxes)


def _cut(
    rng: random.Random, pixels: Pixels, line: SetLine, missed: bool
) -> tuple[Pixels | None, Pixels]:
    """A strip that holds the number as loosely as a search does, and its characters' boxes."""
    left, right = line.span or (line.boxes[:, 0].min(), line.boxes[:, 2].max())
    top, bottom = line.boxes[:, 1].min(), line.boxes[:, 3].max()
    height = max(bottom - top, CAP_HEIGHT)
    share = rng.uniform(0.68, 0.92) if rng.random() < 0.75 else rng.uniform(0.42, 0.7)
    down = share * STRIP_HEIGHT / height
    pitch = (right - left) / max(sum(c not in ".,:" + ROLLING for c in line.text), 1)
    across = max(down * rng.uniform(0.85, 1.5), rng.uniform(11, 15) / pitch if share > 0.6 else 0)
    length = (right - left) * across
    wanted = length + down * height * (0.4 + 3 * rng.random() ** 2)
    width = next((width for width in WIDTHS[3:] if width >= wanted), None)
    if width is None:
        return None, line.boxes
    room = (1 - share) * STRIP_HEIGHT + 1.5
    rise = room * rng.uniform(-1, 1) * rng.random()
    y = STRIP_HEIGHT / 2 + (room - abs(rise)) / 2 * rng.uniform(-1, 1)
    y += missed * rng.choice((-1, 1)) * STRIP_HEIGHT * (0.5 + share * rng.uniform(0.05, 0.4))
    x = length / 2 + (width - length) * rng.uniform(0.1, 0.9)
    linear = np.array([[across, rng.gauss(0, 0.06) * down], [rise / (right - left), down]])
    offset = np.array([x, y]) - linear @ ((left + right) / 2, (top + bottom) / 2)
    matrix = np.column_stack([linear, offset + (linear.sum(1) - 1) / 2])  # for pixel centres
    smooth = cv2.GaussianBlur(pixels, (3, 3), 0.4 / down)
    strip = cv2.warpAffine(smooth, matrix, (width, STRIP_HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    middles = (line.boxes[:, :2] + line.boxes[:, 2:]) / 2 @ linear.T + offset
    halves = (line.boxes[:, 2:] - line.boxes[:, :2]) / 2 * (across, down)
    return strip, np.hstack([middles - halves, middles + halves]).astype(np.float32)
