"""Section 3.4: characters located by their contours and read by the 62-way CNN in shifted windows.

The post-processing that the paper plans is here too. Overlapping positions are suppressed, and
beam search picks among the spellings that the classes allow, favouring those in the word list.
"""

import math
from itertools import pairwise

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.papers.yang.binarisation import binarise
from edgeread.papers.yang.windows import INPUTS, MARGIN, squares_at, windows
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.scene import Scene

ROWS, GROUND_ROWS, END_MARGIN = 54, 9, 1.0
TEXT_ROWS = ROWS - 2 * GROUND_ROWS
SHIFTS = np.array([-0.05, 0, 0.05])  # of the text's height


def contour_boxes(labels: Indices) -> Floats:
    """The boxes of the regions that are tall enough for letters and lie within the strip."""
    ys, xs = np.nonzero(labels)
    boxes = np.tile(np.array([np.inf, np.inf, 0, 0], np.float32), (labels.max() + 1, 1))
    np.minimum.at(boxes[:, :2], labels[ys, xs], np.stack([xs, ys], 1))
    np.maximum.at(boxes[:, 2:], labels[ys, xs], np.stack([xs, ys], 1) + 1)
    within = (boxes[:, :2] > 0).all(1) & (boxes[:, 2:] < labels.shape[::-1]).all(1)
    return boxes[within & (boxes[:, 3] - boxes[:, 1] > 0.4 * TEXT_ROWS)]


def positions(boxes: Floats) -> Floats:
    """Each box, and the ways to divide one that may be several letters run together."""
    found = []
    for left, top, right, bottom in boxes.tolist():
        aspect = (right - left) / (bottom - top)
        for parts in range(max(math.ceil(aspect / 1.7), 1), max(round(aspect / 0.5), 1) + 1):
            cuts = np.linspace(left, right, parts + 1)
            found += [(a, top, b, bottom, parts > 1) for a, b in pairwise(cuts)]
    return np.array(sorted(found, key=lambda box: box[0] + box[2]), np.float32).reshape(-1, 5)


def suppress(boxes: Floats, probabilities: Floats) -> Indices:
    """The positions that don't overlap and together explain the most width, most surely."""
    widths = boxes[:, 2] - boxes[:, 0]
    scores = widths * (
        probabilities.max(1) + 0.5 * np.sort(probabilities)[:, -2] + 0.1 - 0.3 * boxes[:, 4]
    )
    clash = boxes[:, 2] - boxes[:, :1] > 0.3 * np.minimum(widths, widths[:, None])
    return _native.best_path(
        scores.astype(np.float32), np.where(clash, -np.inf, 0).astype(np.float32)
    )[0]


def columns_of(boxes: Floats, probabilities: Floats) -> Floats:
    """The characters as CTC columns, each followed by one for the blank or the space."""
    gaps = (boxes[1:, 0] - boxes[:-1, 2]) / TEXT_ROWS
    usual = float(np.median(gaps)) if len(gaps) else 0
    space = 1 / (1 + np.exp(-35 * (gaps - max(1.7 * usual, usual + 0.17)).clip(-1, 1)))
    columns = np.zeros((2 * len(boxes), probabilities.shape[1] + 2), np.float32)
    # A shape that fits no class may be no letter.
    columns[::2, 0] = 0.15 * (1 - probabilities.max(1)) ** 2
    columns[::2, 2:] = probabilities * (1 - columns[::2, :1])
    columns[1:-1:2, 1] = space
    columns[1::2, 0] = 1 - columns[1::2, 1]
    return columns


class CharacterRecognizer:
    def __init__(self, model: Model) -> None:
        self.model = model.require("yang-characters", INPUTS)
        self.decoder = Decoder(" " + model.metadata["edgeread.alphabet"])
        self._tall = np.array([not c.islower() for c in self.decoder.classes[2:]])

    def _classify(self, scene: Scene, view: Bands, boxes: Floats, width: int) -> Floats:
        """The mean response to windows on each box, with their sides shifted a little."""
        tall = (1 + 2 * MARGIN) * TEXT_ROWS / ROWS
        along = ((boxes[:, :1] + boxes[:, 2:3]) / 2 + SHIFTS * TEXT_ROWS).ravel() / width
        aspect = (1.5 * np.median(boxes[:, 2] - boxes[:, 0]) / TEXT_ROWS).clip(0.6, 1.5)
        squares = squares_at(view.repeat(len(along)), along, aspect * tall)
        squares.end_heights[:] *= tall
        return np.asarray(
            self.model.run(windows(scene, squares))[0].reshape(len(boxes), len(SHIFTS), -1).mean(1)
        )

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        view = line.padded(along=END_MARGIN, across=GROUND_ROWS / TEXT_ROWS)
        width = view.strip_width(ROWS)
        boxes = positions(
            contour_boxes(binarise(scene.cut(view, ROWS, np.array([width]))[0], GROUND_ROWS))
        )
        if not len(boxes):
            return Transcript(view, [])
        probabilities = self._classify(scene, view, boxes, width)
        kept, heights = suppress(boxes, probabilities), boxes[:, 3:4] - boxes[:, 1:2]
        probabilities = probabilities * np.where(
            self._tall & (heights < 0.86 * heights[kept].max()), 0.02, 1
        )
        probabilities /= probabilities.sum(1, keepdims=True)
        tokens = []
        for text, columns, probability in self.decoder(
            columns_of(boxes[kept], probabilities[kept]), expected
        ):
            own = boxes[kept][np.array(columns) // 2, :4] / (width, ROWS, width, ROWS)
            left, top, right, bottom = np.append(own[:, :2].min(0), own[:, 2:].max(0)).tolist()
            odds = (
                3 * math.log(probability + 1e-9) / math.sqrt(len(text))
                + expected.prior.bonus(text)
                + 2.5
                - 5 / len(text)
            )
            tokens.append(Token(text, 1 / (1 + math.exp(-odds)), (left, top, right, bottom)))
        return Transcript(view, tokens)
