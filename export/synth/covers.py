"""Print that can't be seen, and the gap mark that stands for it in the label."""

import random
from typing import NamedTuple

import cv2
import numpy as np

from edgeread.results import GAP
from export.synth.camera import Pixels, clouds
from export.synth.finishes import STAND_OFF
from export.synth.fonts import CAP_HEIGHT
from export.synth.typeset import BASELINE, HEIGHT, SetLine

# The share of a glyph's width that an edge takes. With less gone it can still be read, and
# nothing is drawn between the two ranges, where neither label would be right.
GRAZED, SPOILT = (-0.2, 0.06), (0.35, 0.9)
NARROWEST = 13  # pixels; a narrower cover would pass for a letter
ABUTTING = 2.5  # pixels from the next glyph; further off, a cover might be a border
SHOWN = 9  # pixels of a cover at a line's end that every cut includes
BELOW_WHITE = 0.92  # glare on paper that is white already would look like a wide space
BEYOND = 1000.0  # pixels past the end of any line's margin


class Cover(NamedTuple):
    line: SetLine  # with the gap in its text, and the boxes of what can still be read
    opacity: Pixels
    abuts: bool  # it hides no part of any glyph that is partly seen


def with_gap(text: str, first: int, last: int) -> str:
    """The text with a gap in place of its glyphs from `first` to `last`, spaces not counted."""
    places = [place for place, character in enumerate(text) if character != " "]
    return text[: places[first]] + GAP + text[places[last] + 1 :]


def _hidden(rng: random.Random, text: str, inside: bool) -> tuple[int, int]:
    """The first and last glyph to hide: one, a few or a whole word."""
    sizes = [len(word) for word in text.split()]
    count = sum(sizes)
    if inside and len(sizes) > 2 and rng.random() < 0.6:
        word = rng.randrange(1, len(sizes) - 1)
        return sum(sizes[:word]), sum(sizes[: word + 1]) - 1
    length = min(rng.choice((1, 1, 1, 2, 3, 4)), count - 2)
    if inside:
        first = rng.randint(1, count - 1 - length)
    else:
        first = 0 if rng.random() < 0.6 else count - length
    return first, first + length - 1


def _edge(rng: random.Random, hidden: Pixels, seen: Pixels, through: bool) -> float:
    """Where a cover ends: in its last glyph, or on the way to the next one."""
    if seen[0] > hidden[0]:
        far, near, next_one = hidden[0], hidden[2], seen[0]
    else:
        far, near, next_one = hidden[2], hidden[0], seen[2]
    if through:
        return float(far + (near - far) * rng.uniform(*SPOILT))
    return float(near + (next_one - near) * rng.uniform(0.1, 1))


def cover(rng: random.Random, line: SetLine, glare: bool) -> Cover | None:
    """Hide a stretch of a line. None if the line is too short, or the outcome would be unclear."""
    if len(line.boxes) < 3:
        return None
    boxes, inside = line.boxes, rng.random() < (0.75 if glare else 0.3)
    first, last = _hidden(rng, line.text, inside)
    through = rng.random() < (0.4 if inside else 1 if glare else 0.65)
    left, right = -BEYOND, BEYOND + line.ink.shape[1]
    if first > 0:
        left = _edge(rng, boxes[first], boxes[first - 1], through and (first < last or not inside))
    if last < len(boxes) - 1:
        right = _edge(rng, boxes[last], boxes[last + 1], through and (first < last or not inside))
    seen = np.delete(boxes, np.s_[first : last + 1], 0)
    clearance = seen[0, 0] - right if first == 0 else left - seen[-1, 2]
    if right - left < NARROWEST or (not inside and not through and clearance > ABUTTING):
        return None
    text, span = with_gap(line.text, first, last), None
    if not inside:
        text = text if through else text.replace(f"{GAP} ", GAP).replace(f" {GAP}", GAP)
        span = (
            (right - SHOWN, float(seen[-1, 2])) if first == 0 else (float(seen[0, 0]), left + SHOWN)
        )
    opacity = _opacity(rng, line.ink.shape[1], left, right, glare)
    return Cover(SetLine(text, line.ink, seen, span), opacity, not through)


def border(rng: random.Random, line: SetLine) -> Cover:
    """What looks like a cover, but stands off from one end of the line or both: no gap."""
    first, last, width = float(line.boxes[0, 0]), float(line.boxes[-1, 2]), line.ink.shape[1]
    left, right = (STAND_OFF + rng.expovariate(1 / 5) for _ in range(2))
    left, right = first - min(left, 30), last + min(right, 30)
    before, after = rng.choice(((True, False), (False, True), (True, True)))
    xs = np.arange(width, dtype=np.float32)
    opacity = np.maximum(before * (left - xs), after * (xs - right)) / rng.uniform(1, 3)
    span = (left - SHOWN if before else first, right + SHOWN if after else last)
    return Cover(line._replace(span=span), np.tile(opacity.clip(0, 1), (HEIGHT, 1)), False)


def _opacity(rng: random.Random, width: int, left: float, right: float, glare: bool) -> Pixels:
    """From 0 to 1, between two edges that are rounded and lean a little."""
    ys = np.arange(HEIGHT, dtype=np.float32)[:, None] - BASELINE + CAP_HEIGHT / 2
    xs = np.arange(width, dtype=np.float32)
    rounding = (ys - rng.uniform(-5, 5)) ** 2 / rng.choice((60, 120, 300, 1e4))
    xs = xs + ys * rng.gauss(0, 0.08)
    depth = np.minimum(xs - left, right - xs) - rounding
    softness = rng.uniform(1.5, 8) if glare else rng.uniform(1, 3)
    opacity = (depth / softness + 0.6).clip(0, 1)
    if not glare and rng.random() < 0.25:  # a fingertip or a sticker ends just past the line
        opacity *= ys * rng.choice((-1, 1)) < rng.uniform(15, 22)
    return np.asarray(opacity, np.float32)


def under_object(
    rng: random.Random, pixels: Pixels, opacity: Pixels, paper: float, ink: float, abuts: bool
) -> Pixels:
    """A thumb or an object, shaded, in a tone that is not the paper's.

    One that only abuts the print has a middle tone: the ink's would pass for a border.
    """
    share = (
        rng.uniform(0.2, 0.8 if abuts else 1.1) if rng.random() < 0.9 else -rng.uniform(0.25, 0.5)
    )
    rows, columns = pixels.shape
    shading = clouds(rng, rows, columns, rng.choice((4, 12, 30))) * rng.uniform(0, 0.09)
    tone = paper + (ink - paper) * (share + shading)
    if rng.random() < 0.4:  # its shadow, and its darker rim
        rim = cv2.blur(opacity, (7, 7))
        darkness = abs(ink - paper) * rng.uniform(0.1, 0.5)
        pixels, tone = pixels - darkness * rim, tone - darkness * (1 - rim)
    return np.asarray(pixels + (tone - pixels) * opacity, np.float32)


def under_glare(rng: random.Random, pixels: Pixels, opacity: Pixels) -> Pixels:
    """Light is added until the sensor is full, so the paper whitens before the ink does."""
    halo = cv2.blur(opacity, (15, 15)) * rng.choice((0, 0, 20, 50))
    return np.asarray(
        np.minimum(BELOW_WHITE * pixels + 255 * opacity + halo, 255) * rng.uniform(0.7, 1),
        np.float32,
    )


def past_the_side(pixels: Pixels, column: float, left: bool) -> Pixels:
    """The strip as the runtime cuts it where the picture ends: its last column is repeated."""
    width = pixels.shape[1]
    edge = min(max(round(column), 0), width - 1)
    return pixels[:, np.arange(width).clip(*((edge, width) if left else (0, edge)))]
