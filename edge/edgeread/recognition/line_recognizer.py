"""The line recognizer: Yang's sliding window, computed once for a whole line and read with CTC."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.core.models import Model, shipped
from edgeread.recognition.ctc import Decoder, Spelling
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.recognition.selection import is_number
from edgeread.scene import Scene

ROWS, STRIDE = 32, 4
INPUTS = (f"strips-{ROWS}",)
END_MARGIN, MARGIN = 0.45, 0.13  # in text heights; the ends recover letters that were missed
SLACK = 0.06  # heights round a word's ink, so that its box holds all of it
STRETCH = 0.8  # narrower strips are cheaper, but crowd the characters
STIFFNESS = 0.3  # low, because a line's characters are measured well enough to follow
# A crowded point or an outer sign is easily lost, so all but the surest numbers are read again.
NUMBER_PITCH, NUMBER_ENDS = 18, 0.7
RECHECKED = (0.2, 0.99)  # the confidences between which that happens
MIN_HEIGHT = 4.5  # pixels


def confidence(spelling: Spelling, line_score: float, alone: bool, expected: Expectation) -> float:
    """The chance that a word is right, from the network's own probability and what it can't know.

    A known word is likelier than its probability says. Clutter often passes for a letter or two.
    """
    probability, letters = (
        min(max(spelling.probability, 1e-6), 1 - 1e-6),
        "".join(filter(str.isalnum, spelling.text)),
    )
    odds = 0.75 * math.log(probability / (1 - probability)) + 3.5 * (line_score - 0.85) - 0.5
    if letters.isalpha():
        odds += 0.65 * expected.prior.bonus(letters) - (3 if alone else 1.5) / len(letters) ** 2
    elif letters:
        odds += 0.6 - 1.0 / len(letters) ** 2
    return 1 / (1 + math.exp(-odds))


def extent(edges: Floats, spelling: Spelling, width: int) -> tuple[float, float, float, float]:
    """A word's box, from the edges that the network measures at the columns of its characters."""
    # A first or last character may be read in the gap, where the nearest word is the neighbour.
    first = min(spelling.columns[0] + 3, sum(spelling.columns[:2]) // len(spelling.columns[:2]))
    last = max(spelling.columns[-1] - 1, first)
    rows = edges.take([first, *spelling.columns[1:-1], last], 0).tolist()
    left = (first + 0.5) * STRIDE - max(rows[0][0] * ROWS, 1)
    right = (last + 0.5) * STRIDE + max(rows[-1][1] * ROWS, 1)
    top, bottom = min(row[2] for row in rows), max(row[3] for row in rows)
    room = SLACK * max(bottom - top, 0.2)
    return (
        (left - room * ROWS) / width,
        top - room,
        (right + room * ROWS) / width,
        max(bottom, top) + room,
    )


def merit(transcript: Transcript) -> float:
    """The number of characters in words that are expected to be right."""
    return sum(token.confidence * len(token.text) for token in transcript.tokens)


def _needs_checking(token: Token) -> bool:
    return is_number(token.text) and RECHECKED[0] < token.confidence < RECHECKED[1]


def disputed(best: Transcript, other: Transcript) -> Transcript:
    """A number that another reading doesn't repeat is as doubtful as that reading's are sure."""
    rivals = {token.text: token.confidence for token in other.tokens if is_number(token.text)}
    own = {token.text for token in best.tokens}
    factor = 1 - 0.3 * max((rivals[text] for text in rivals.keys() - own), default=0)
    tokens = [
        t._replace(confidence=t.confidence * factor)
        if is_number(t.text) and t.text not in rivals
        else t
        for t in best.tokens
    ]
    return best._replace(tokens=tokens)


class Cut(NamedTuple):
    """One reading of a line, and where the network found its characters."""

    transcript: Transcript
    columns: list[list[int]]  # of each token's characters
    edges: Floats


def characters(cut: Cut) -> Bands:
    """A band for each character. They share their word's length evenly."""
    extents = []
    for token, columns in zip(cut.transcript.tokens, cut.columns, strict=True):
        left, _, right, _ = token.extent
        step = (right - left) / len(columns)
        for n, (top, bottom) in enumerate(cut.edges[columns, 2:].tolist()):
            extents.append((left + n * step, top, left + (n + 1) * step, max(bottom, top + 0.1)))
    return cut.transcript.view.repeat(len(extents)).parts(np.array(extents, np.float32))


def recut(cut: Cut, margin: float, pitch: float, ends: float) -> tuple[Bands, float]:
    """A view that follows the slope and bow of the characters, and the stretch that suits them."""
    pieces = characters(cut)
    fitted = pieces.fitted(np.zeros(len(pieces), np.int64), STIFFNESS)
    view = fitted.padded(along=ends - SLACK, across=margin)
    letter = float(fitted.length[0]) / sum(len(c) + 0.5 for c in cut.columns)
    return view, min(max(pitch * float(view.height[0]) / (ROWS * letter), 0.5), 1.8)


@dataclass(frozen=True)
class LineRecognizer:
    model: Model = field(default_factory=lambda: shipped("recognizer", INPUTS))
    # A line with a word below `sure` is cut again: a margin, and the pixels a letter is given.
    second_cuts: tuple[tuple[float, float], ...] = ((0.07, 16),)
    sure: float = 0.7
    recut_height: float = 28  # smaller print is doubtful for lack of pixels, which no cut mends
    decoder: Decoder = field(init=False)

    def __post_init__(self) -> None:
        alphabet = self.model.require("recognizer", INPUTS).metadata["edgeread.alphabet"]
        object.__setattr__(self, "decoder", Decoder(alphabet))

    def _read(self, scene: Scene, view: Bands, stretch: float, expected: Expectation) -> Cut:
        score = float(view.score[0])
        width = view.strip_width(stretch * ROWS, 2 * STRIDE, ROWS)
        strip = scene.cut(view, ROWS, np.array([width]))[0]
        probabilities, edges, kinds = (output[0] for output in self.model.run(strip[None, None]))
        words = list(self.decoder(probabilities, expected))
        tokens: list[Token] = []
        for word in words:
            left, top, right, bottom = extent(edges, word, width)
            if tokens:  # across a narrow gap, the network may measure to the neighbour's far end
                left = max(left, min(tokens[-1].extent[2], (word.columns[0] + 1) * STRIDE / width))
            sureness = confidence(word, score, len(words) == 1, expected)
            tokens.append(Token(word.text, sureness, (left, top, right, bottom)))
        read = Transcript(view, tokens, upside_down=float(kinds[1]), other_script=float(kinds[2]))
        return Cut(read, [word.columns for word in words], edges)

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        view = line.padded(along=END_MARGIN, across=MARGIN)
        return (
            self.read_view(scene, view, expected)
            if line.start_height[0] >= MIN_HEIGHT
            else Transcript(view, [])
        )

    def read_view(self, scene: Scene, view: Bands, expected: Expectation) -> Transcript:
        """Read a band that already has its margins, such as a cropped word."""
        best = self._read(scene, view, STRETCH, expected)
        for turn, (margin, pitch) in enumerate(() if expected.once else self.second_cuts):
            tokens = best.transcript.tokens
            number = not turn and any(map(_needs_checking, tokens))
            doubt = any(len(t.text) > 2 and t.confidence < self.sure for t in tokens)
            if not (number or (doubt and view.start_height[0] >= self.recut_height)):
                break
            cut = (margin, NUMBER_PITCH, NUMBER_ENDS) if number else (margin, pitch, END_MARGIN)
            other = self._read(scene, *recut(best, *cut), expected)
            other, best = sorted((other, best), key=lambda cut: merit(cut.transcript))
            best = best._replace(transcript=disputed(best.transcript, other.transcript))
        return best.transcript
