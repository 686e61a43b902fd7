"""Section 3.4: characters located by their contours and read by the 62-way CNN in shifted windows.

The post-processing that the paper plans is here too. Overlapping positions are suppressed, and
beam search picks among the spellings that the classes allow, favouring those in the word list.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.papers.yang.binarisation import binarise
from edgeread.papers.yang.windows import INPUTS, MARGIN, fitting_aspect, squares_at, windows
from edgeread.recognition.ctc import Decoder, Spelling
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.scene import Scene

ROWS, GROUND_ROWS = (
    54,
    9,
)  # of a strip, and of the margins from which binarisation learns the ground
TEXT_ROWS = ROWS - 2 * GROUND_ROWS
END_MARGIN = 1.0  # text heights, which recover a letter that detection missed
SHIFTS = np.array([-0.05, 0, 0.05])  # of a window, in text heights
LEAST_HEIGHT = 0.4 * TEXT_ROWS  # a lower region is a mark or noise
NARROWEST, WIDEST = 0.5, 1.7  # a letter's width over its height, when a region is divided

# What a position earns for each pixel of its width, beside its best class's probability.
RUNNER_UP = 0.5  # of the second class's, which is often the same letter in the other case
EXPLAINED = 0.1  # for any letter at all, so that print isn't skipped
DIVIDED = 0.3  # lost by a part of a region, since most regions are whole letters
MOST_OVERLAP = 0.3  # of the narrower of two positions, which is enough for kerning

# A space is a gap of so many times the median, and at least so many text heights more than it.
SPACE_RATIO, LEAST_EXCESS = 1.7, 0.17
SPACE_SHARPNESS = 35  # log odds a text height: a tenth of a height either way is nearly certain
NO_LETTER = 0.15  # the most probability given to a shape's being no letter
SHORT = 0.86  # of the tallest letter's height: anything lower is no capital or digit ...
SHORT_CAPITAL = 0.02  # ... except with this chance

# A word's log odds of being right. Clutter often passes for a letter or two, so those start low.
ODDS_OF_SPELLING, ODDS_OF_ANY_WORD, ODDS_AGAINST_SHORT = 3, 2.5, 5
BLANK, SPACE, FIRST_CHARACTER = 0, 1, 2  # the decoder's classes


class Positions(NamedTuple):
    """Where characters may be in a strip, from left to right."""

    left: Floats
    top: Floats
    right: Floats
    bottom: Floats
    divided: Floats  # 1 for a part of a region, and 0 for a whole one

    def take(self, chosen: Indices) -> "Positions":
        return Positions(*(field[chosen] for field in self))


def contour_boxes(labels: Indices) -> Floats:
    """The boxes of the regions that are tall enough for letters and lie within the strip."""
    ys, xs = np.nonzero(labels)
    owners = labels[ys, xs]
    starts = np.full((labels.max() + 1, 2), np.inf, np.float32)
    ends = np.zeros_like(starts)
    for axis, places in enumerate((xs.astype(np.float32), ys.astype(np.float32))):
        np.minimum.at(starts[:, axis], owners, places)
        np.maximum.at(ends[:, axis], owners, places + 1)
    within = (starts > 0).all(1) & (ends < labels.shape[::-1]).all(1)
    _, heights = (ends - starts).T
    return np.asarray(np.hstack([starts, ends])[within & (heights > LEAST_HEIGHT)])


def positions(boxes: Floats) -> Positions:
    """Each box, and the ways to divide one that may be several letters run together."""
    found = []
    for left, top, right, bottom in boxes.tolist():
        aspect = (right - left) / (bottom - top)
        fewest, most = max(math.ceil(aspect / WIDEST), 1), max(round(aspect / NARROWEST), 1)
        for parts in range(fewest, most + 1):
            for start, end in pairwise(np.linspace(left, right, parts + 1)):
                found.append((start + end, (start, top, end, bottom, parts > 1)))
    rows = [row for _, row in sorted(found, key=lambda item: item[0])]
    return Positions(*np.array(rows, np.float32).reshape(-1, len(Positions._fields)).T)


def suppress(places: Positions, probabilities: Floats) -> Indices:
    """The positions that don't overlap and together explain the most width, most surely."""
    widths = places.right - places.left
    *_, second, best = np.sort(probabilities).T
    scores = widths * (best + RUNNER_UP * second + EXPLAINED - DIVIDED * places.divided)
    overlaps = places.right - places.left[:, None]
    clash = overlaps > MOST_OVERLAP * np.minimum(widths, widths[:, None])
    edges = np.where(clash, -np.inf, 0).astype(np.float32)
    return _native.best_path(scores.astype(np.float32), edges)[0]


def _space_probabilities(places: Positions) -> Floats:
    gaps = (places.left[1:] - places.right[:-1]) / TEXT_ROWS
    usual = float(np.median(gaps)) if len(gaps) else 0
    excess = gaps - max(SPACE_RATIO * usual, usual + LEAST_EXCESS)
    return np.asarray(1 / (1 + np.exp(-SPACE_SHARPNESS * excess.clip(-1, 1))))


def columns_of(places: Positions, probabilities: Floats) -> Floats:
    """The characters as CTC columns, each followed by one for the blank or the space."""
    count, classes = probabilities.shape
    columns = np.zeros((2 * count, FIRST_CHARACTER + classes), np.float32)
    letters, between = columns[::2], columns[1::2]
    letters[:, BLANK] = NO_LETTER * (1 - probabilities.max(1)) ** 2
    letters[:, FIRST_CHARACTER:] = probabilities * (1 - letters[:, [BLANK]])
    between[:-1, SPACE] = _space_probabilities(places)
    between[:, BLANK] = 1 - between[:, SPACE]
    return columns


def _token(word: Spelling, places: Positions, width: int, expected: Expectation) -> Token:
    own = places.take(np.array(word.columns) // 2)
    left, right = float(own.left.min()) / width, float(own.right.max()) / width
    top, bottom = float(own.top.min()) / ROWS, float(own.bottom.max()) / ROWS
    length = len(word.text)
    odds = ODDS_OF_SPELLING * math.log(word.probability + 1e-9) / math.sqrt(length)
    odds += expected.prior.bonus(word.text) + ODDS_OF_ANY_WORD - ODDS_AGAINST_SHORT / length
    return Token(word.text, 1 / (1 + math.exp(-odds)), (left, top, right, bottom))


class CharacterRecognizer:
    def __init__(self, model: Model) -> None:
        self.model = model.require("yang-characters", INPUTS)
        alphabet = model.metadata["edgeread.alphabet"]
        self.decoder = Decoder(" " + alphabet)
        self._tall = np.array([not c.islower() for c in alphabet])

    def _classify(self, scene: Scene, view: Bands, places: Positions, width: int) -> Floats:
        """The mean response to windows on each position, shifted a little each way."""
        tall = (1 + 2 * MARGIN) * TEXT_ROWS / ROWS  # a window's height, as a share of the view's
        middles = (places.left + places.right) / 2
        along = (middles[:, None] + SHIFTS * TEXT_ROWS).ravel() / width
        aspect = fitting_aspect(places.right - places.left, TEXT_ROWS)
        squares = squares_at(view.repeat(len(along)), along, aspect * tall)
        squares.end_heights[:] *= tall
        [responses] = self.model.run(windows(scene, squares))
        return np.asarray(responses.reshape(len(middles), len(SHIFTS), -1).mean(1))

    def _with_heights(self, places: Positions, probabilities: Floats) -> Floats:
        """A window hardly shows whether an o is an O, but its height beside the others does."""
        heights = (places.bottom - places.top)[:, None]
        too_short = self._tall & (heights < SHORT * heights.max())
        weighted = probabilities * np.where(too_short, SHORT_CAPITAL, 1)
        return np.asarray(weighted / weighted.sum(1, keepdims=True))

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        view = line.padded(along=END_MARGIN, across=GROUND_ROWS / TEXT_ROWS)
        width = view.strip_width(ROWS)
        strip = scene.cut(view, ROWS, np.array([width]))[0]
        places = positions(contour_boxes(binarise(strip, GROUND_ROWS)))
        if not len(places.left):
            return Transcript(view, [])
        probabilities = self._classify(scene, view, places, width)
        kept = suppress(places, probabilities)
        places = places.take(kept)
        columns = columns_of(places, self._with_heights(places, probabilities[kept]))
        words = self.decoder(columns, expected)
        return Transcript(view, [_token(word, places, width, expected) for word in words])
