"""A minus or a plus that stands apart: before a number, or alone in a table's cell.

Such a mark is too small to be found as a line, so the plain ground beside each line is searched.
"""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Mask
from edgeread.core.bands import Bands
from edgeread.recognition.interface import is_number
from edgeread.recognition.selection import AFTER, ALIGNED, BEFORE, Beside, Words
from edgeread.results import GAP
from edgeread.scene import Scene

PIXELS = 18  # of a strip, to a text height
MARGIN = 0.3  # heights above and below, where the ground is measured
ROWS = round(PIXELS * (1 + 2 * MARGIN))
OWN = 1  # heights of the word itself that a strip starts with, which show the ink's contrast
BEFORE_NUMBER, IN_ROW = 4, 13  # heights that are searched
CLEAR = 0.8  # heights of plain ground that must follow the mark
# Shares of the contrast: where ink begins, and how far the ground may change.
INK, DRIFT = 0.3, 0.25
WIDTHS = (0.2, 1.0)  # of a mark, in heights
THICKEST = 0.3  # of a minus, likewise
# A minus is at least this many times as wide as thick. A table's cell often holds a dot instead.
OBLONG, OBLONG_IN_CELL = 1.2, 1.6
LEVELS = (0.3, 0.78)  # of a mark's middle, as shares of the word's height; a rule lies lower
SQUARE, FULLEST = 1.5, 0.6  # a plus is about as wide as tall, and fills less of its box than a dot
HYPHEN_SPACE = 0.25  # heights: a dash that is nearer a word than a space belongs to it
DESCENDERS, DESCENT = frozenset("gjpqy"), 0.2  # of the height of a word that has one
CONFIDENCE = 0.9  # which the tests above are strict enough for


def _along_rows(labels: Bands, words: Bands) -> Bands:
    """The labels turned to the direction of the whole table, which one short word can't give."""
    total = (words.end - words.start).sum(0)
    usual = total / max(np.hypot(*total), 1e-6)
    result, parallel = labels.copy(), labels.direction @ usual > ALIGNED
    result.start[parallel] = (labels.end - usual * labels.length[:, None])[parallel]
    return result


def _views(ends: Bands, reach: int) -> Bands:
    """The stretch past each band's end."""
    heights = ends.height[:, None]
    step = ends.direction * heights
    return Bands.of(ends.end - OWN * step, ends.end + reach * step, heights, channel=ends.channel)


def _sign(mark: Mask, oblong: float) -> str:
    """What the columns of an isolated mark show, if it is a sign."""
    rows, width = np.flatnonzero(mark.any(1)), mark.shape[1]
    top, height = rows[0], rows[-1] + 1 - rows[0]
    if not LEVELS[0] < (top + height / 2) / PIXELS - MARGIN < LEVELS[1]:
        return ""
    if height <= THICKEST * PIXELS and width >= oblong * height:
        return "-"
    box = mark[top : top + height]
    arms = box.all(1).any() and box.all(0).any()
    corners = box[[0, 0, -1, -1], [0, -1, 0, -1]].any()
    return (
        "+"
        if arms and not corners and 1 / SQUARE < width / height < SQUARE and box.mean() < FULLEST
        else ""
    )


def _stands_alone(start: int, stop: int, following: int) -> bool:
    sized = WIDTHS[0] * PIXELS <= stop - start <= WIDTHS[1] * PIXELS
    return sized and following - stop >= round(CLEAR * PIXELS)


def _signs_past(
    scene: Scene, ends: Bands, reach: int, oblong: float
) -> tuple[list[int], list[str], Bands]:
    """The bands whose next ink is a lone sign, those signs, and where they are."""
    views, width = _views(ends, reach), (OWN + reach) * PIXELS
    grey = scene.cut(views.padded(0, MARGIN), ROWS, np.full(len(views), width), standard=False)[0]
    ink, marks = _native.first_ink(grey.reshape(ROWS, -1, width), OWN * PIXELS, INK, DRIFT)
    found, signs, extents = [], [], []
    for n, (start, stop, following) in enumerate(marks.tolist()):
        if _stands_alone(start, stop, following) and (sign := _sign(ink[n, :, start:stop], oblong)):
            found.append(n)
            signs.append(sign)
            extents.append((start / width, 0, stop / width, 1))
    if not found:
        return [], [], Bands.empty()
    bands = views[found].parts(np.array(extents))
    bands.score[:] = CONFIDENCE
    return found, signs, bands


def _with_hyphens(words: Words) -> Words:
    """A dash that ends a line right after a word is that word's hyphen."""
    firsts, lasts = words.ends
    dashes = [n for n in lasts[lasts > firsts].tolist() if words.texts[n] == "-"]
    if not dashes:
        return words
    before = np.array([n - 1 for n in dashes if words.texts[n - 1][-1].isalpha()], np.int64)
    spaces = np.hypot(*(words.bands.start[before + 1] - words.bands.end[before]).T)
    return words.with_joined(before[spaces < HYPHEN_SPACE * words.bands.height[before]], "-")


def with_lone_signs(scene: Scene, words: Words, characters: str | None = None) -> Words:
    """The words, with the signs before lines that begin with a number and after a table's labels.

    A sign that isn't among the only `characters` allowed is a gap.
    """
    firsts, lasts = (side.tolist() for side in words.ends)
    numbers = np.array([n for n in firsts if is_number(words.texts[n][0])], np.int64)
    labels = np.array([n for n in lasts if words.texts[n].rstrip(":").isalpha()], np.int64)
    more = []
    if len(numbers):
        found, texts, bands = _signs_past(
            scene, words.bands[numbers].turned(), BEFORE_NUMBER, OBLONG
        )
        more.append(Beside(numbers[found], BEFORE, texts, bands.turned()))
    if len(labels) > 1:  # a table has rows
        rows = _along_rows(words.bands[labels], words.bands)
        descends = [not DESCENDERS.isdisjoint(words.texts[n]) for n in labels]
        rows = rows.parts(np.array([(0, 0, 1, 1 - DESCENT * d) for d in descends], np.float32))
        found, texts, bands = _signs_past(scene, rows, IN_ROW, OBLONG_IN_CELL)
        more.append(Beside(labels[found], AFTER, texts, bands))
    if characters is not None:
        more = [g._replace(texts=[t if t in characters else GAP for t in g.texts]) for g in more]
    return _with_hyphens(words.with_beside(more))
