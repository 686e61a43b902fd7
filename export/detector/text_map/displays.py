"""Seven-segment displays of any build, crowded by the units and legends that meters have."""

import random
import string

import cv2
import numpy as np

from export.detector.text_map.sheets import Sheet, width_of
from export.synth.fonts import CAP_HEIGHT
from export.synth.typeset import Typesetter

HEIGHT = 60  # of a digit
# The ends of each bar, in a digit one wide and two high: clockwise from the top, then the middle.
BARS = np.array(
    [
        ((0, 0), (1, 0)),
        ((1, 0), (1, 1)),
        ((1, 1), (1, 2)),
        ((0, 2), (1, 2)),
        ((0, 1), (0, 2)),
        ((0, 0), (0, 1)),
        ((0, 1), (1, 1)),
    ]
)
LIT = "012345 12 01346 01236 1256 02356 023456 012 0123456 012356".split()  # the bars of each digit
LEGENDS = "kWh|kW h|kg|g|mmHg|SET|MAX T1|°C|V|AM|TOTAL|A|L1|m3|bpm|%".split("|")


def _digits(rng: random.Random, sheet: Sheet, left: int, top: int) -> int:
    """Draw and label a number, and return where it ends."""
    width, stroke = HEIGHT * rng.uniform(0.22, 0.56), rng.choice((3, 4, 4, 5, 6, 7, 9))
    pitch, slant = width + stroke + rng.uniform(3, 20), rng.choice((0, rng.uniform(0, 0.2)))
    ghost, gap = rng.choice((0, 0, rng.randint(10, 45))), rng.uniform(0.3, 1) * stroke
    digits = rng.choices("00011" + string.digits, k=rng.randint(2, 8))
    sizes = [1.0] * (len(digits) - 1) + [rng.uniform(0.5, 0.8) if rng.random() < 0.12 else 1]
    for place, (digit, size) in enumerate(zip(digits, sizes, strict=True)):
        for bar, corners in enumerate(BARS):
            ends = (corners - (0, 2)) * (width, (HEIGHT - stroke) / 2) * size
            ends += np.outer((1, -1), np.sign(ends[1] - ends[0])) * gap * size
            ends += left + place * pitch, top + HEIGHT - stroke / 2
            ends[:, 0] += slant * (top + HEIGHT / 2 - ends[:, 1])
            if shade := 255 if str(bar) in LIT[int(digit)] else ghost:
                one, other = ends.round().astype(int).tolist()
                cv2.line(sheet.ink, one, other, shade, stroke - 1)
    point = left + rng.randint(1, len(digits)) * pitch - (pitch - width + slant * HEIGHT) / 2
    cv2.circle(sheet.ink, (round(point), top + HEIGHT - 3), stroke // 2 + 1, 255, -1)
    start = left + (0.7 * width if digits[0] == "1" else 0) - stroke / 2
    end = left + (len(digits) - 1) * pitch + width * sizes[-1] + stroke / 2
    sheet.label(start, top, end, top + HEIGHT)
    return round(end)


def display_sheet(rng: random.Random, typesetter: Typesetter) -> Sheet:
    sheet, top = Sheet(160, 800), rng.randint(4, 26)
    left = rng.choice((rng.randint(8, 30), rng.randint(40, 110)))
    right, bottom = _digits(rng, sheet, left, top), top + HEIGHT
    for side in ("right", "left", "below"):
        legend = typesetter.printed(rng, rng.choice(LEGENDS))
        scale, gap = rng.uniform(0.5, 1.15), rng.randint(4, 14)
        length, size = round(width_of(legend) * scale), round(CAP_HEIGHT * scale)
        baseline = top + rng.choice((size, HEIGHT, rng.randint(size, HEIGHT)))
        if rng.random() < 0.45:
            continue
        if side == "right":
            sheet.write(legend, right + gap, baseline, scale)
            right += gap + length
        elif side == "left" and length + gap < left - 8:
            sheet.write(legend, left - 6 - gap - length, baseline, scale)
        elif side == "below":
            bottom += gap + size
            sheet.write(legend, rng.randrange(max(right - length, 1)), bottom, scale)
    sheet.ink = sheet.ink[: bottom + rng.randint(4, 22), : right + rng.randint(5, 30)]
    return sheet
