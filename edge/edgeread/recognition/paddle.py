"""A line recognizer in PaddleOCR's ONNX format, for other scripts or stronger models."""

from pathlib import Path
from unicodedata import category

import numpy as np

from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.errors import ModelError, SettingsError
from edgeread.language.bidirectional import in_logical_order, is_right_to_left
from edgeread.language.scripts import LATIN, has_square_letters, letter_script
from edgeread.recognition.confidence import LineEvidence
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation, Token, Transcript, is_number
from edgeread.recognition.line_recognizer import confidence_for
from edgeread.recognition.selection import LEAST_IN_COMPANY
from edgeread.results import GAP
from edgeread.scene import CHANNELS, Scene
from edgeread.settings import read_text

ROWS, END_MARGIN, MARGIN = 48, 0.35, 0.15
_BGR = [CHANNELS.index(name) for name in ("blue", "green", "red")]
SEEN = 0.004  # the beam search tries no class that is less probable
HALF_LETTER, HALF_SQUARE = 0.25, 0.38  # in strip heights, from where a letter is read to its side
# No word table vouches for other scripts, and a Chinese "word" may be a whole line. So each of
# their characters is judged by itself.
LEAST_CHARACTER = 0.5  # a less probable one is a gap
LEAST_LINE = 0.8  # the mean probability of a line's characters, below which it isn't print
LEAST_LONE = 0.95  # for a single character: a railing or a window looks like several of them


def only(folder: Path, pattern: str, what: str) -> Path:
    found = sorted(folder.glob(pattern))
    if len(found) != 1:
        raise ModelError(f"{folder}: must hold one {what} ({pattern}), not {len(found)}")
    return found[0]


def is_foreign(text: str) -> bool:
    """Whether it has a letter that isn't Latin."""
    return not text.isascii() and any(letter_script(c) not in (None, LATIN) for c in text)


def _peaks(probabilities: Floats) -> Floats:
    """For each column, the most that its likeliest class reaches there or in the next columns."""
    codes, best = probabilities.argmax(1), probabilities.max(1)
    changes = np.diff(codes, prepend=-1) != 0
    return np.asarray(np.maximum.reduceat(best, np.flatnonzero(changes))[changes.cumsum() - 1])


def _with_gaps(probabilities: Floats, classes: list[str]) -> Floats:
    """With one more class, for a gap, in place of each letter or digit that is only a guess."""
    meaningful = np.array([entry.isalnum() for entry in classes])[probabilities.argmax(1)]
    guessed = meaningful & (_peaks(probabilities) < LEAST_CHARACTER)
    return np.column_stack([probabilities * ~guessed[:, None], guessed]).astype(np.float32)


def _is_print(probabilities: Floats, classes: list[str]) -> bool:
    codes = probabilities.argmax(1)
    inked = np.array([bool(entry.strip()) for entry in classes])[codes]
    peaks = _peaks(probabilities)[inked & (np.diff(codes, prepend=0) != 0)]
    return bool(len(peaks) and peaks.mean() >= (LEAST_LINE if len(peaks) > 1 else LEAST_LONE))


def _confidence(word: str, peaks: list[float]) -> float:
    """By its weakest character; squared, since these models are surer than they are right."""
    if len(word) == len(peaks) and not is_number(word):  # else every mark matters
        peaks = [p for c, p in zip(word, peaks, strict=True) if category(c)[0] in "LM"]
    return max(min(peaks), LEAST_CHARACTER) ** 2


def _vetted(tokens: list[Token]) -> list[Token]:
    """The tokens of a foreign line, of which Arabic ones come as they are printed."""
    backwards = any(is_right_to_left(token.text) for token in tokens)
    return [
        token._replace(text=GAP, confidence=0.0)
        if token.text == GAP or token.confidence < LEAST_IN_COMPANY
        else token._replace(text=in_logical_order(token.text) if backwards else token.text)
        for token in tokens
    ]


class PaddleRecognizer:
    """Its classes are the blank, the dictionary's lines and, in most models, the space."""

    def __init__(self, model: Model, stretch: float = 1.0) -> None:
        shape = model.input_shape
        if len(shape) != 4 or shape[1] != 3:
            raise ModelError(f"{model.path}: is neither an edgeread recognizer nor a PaddleOCR one")
        self.model, self.rows = model, shape[2] if isinstance(shape[2], int) else ROWS
        self.stretch = stretch
        try:
            listing = model.metadata.get("character") or read_text(
                only(model.path.parent, "*.txt", "dictionary")
            )
        except SettingsError as error:
            raise ModelError(str(error)) from None
        entries = listing.removesuffix("\n").replace(GAP, "...").split("\n")  # theirs is print
        alphabet = [entry or " " for entry in entries]
        output = model.run(np.zeros((1, 3, self.rows, 32), np.float32))[0]
        if output.ndim != 3 or not 1 <= output.shape[2] - len(alphabet) <= 2:
            raise ModelError(
                f"{model.path}: its {output.shape[-1]} classes don't fit {len(alphabet)} entries"
            )
        self.classes = ["", *alphabet, " "]
        self.confidence = confidence_for(model)

    def _probabilities(self, scene: Scene, view: Bands) -> tuple[Floats, list[str]]:
        """Of the blank and of those classes, among thousands, that the line may hold."""
        width = view.strip_width(self.stretch * self.rows, 8, 32)
        colours = view.repeat(3)
        colours.channel[:] = _BGR
        strips = scene.cut(colours, self.rows, np.full(3, width), standard=False)[0]
        planes = strips.reshape(1, self.rows, 3, width).swapaxes(1, 2)
        probabilities = self.model.run(planes / 127.5 - 1)[0][0]
        seen = [0, *(1 + np.flatnonzero(probabilities[:, 1:].max(0) >= SEEN)).tolist()]
        return probabilities[:, seen], [self.classes[code] for code in seen]

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        view = line.padded(along=END_MARGIN, across=MARGIN)
        raw, classes = self._probabilities(scene, view)
        foreign = any(is_foreign(classes[code]) for code in raw.argmax(1).tolist())
        if foreign and not _is_print(raw, classes):
            return Transcript(view, [])
        probabilities = np.ascontiguousarray(_with_gaps(raw, classes) if foreign else raw)
        texts, columns, starts, evidence = Decoder([*classes[1:], GAP]).words(
            probabilities, expected
        )
        shares, peaks = ((columns + 0.5) / len(raw)).tolist(), _peaks(raw)[columns]
        facts = LineEvidence.of(float(line.score[0]), float(view.start_height[0]))
        tokens, edge = [], MARGIN / (1 + 2 * MARGIN)
        for n, (right, printed) in enumerate(self.confidence(evidence, facts)):
            first, last = starts[n], starts[n + 1] - 1
            if is_foreign(texts[n]):
                right, printed = _confidence(texts[n], peaks[first : last + 1].tolist()), 1.0
            half = HALF_SQUARE if has_square_letters(texts[n]) else HALF_LETTER
            reach = half / float(view.aspect[0])
            extent = shares[first] - reach, edge, shares[last] + reach, 1 - edge
            tokens.append(Token(texts[n], right, extent, printed))
        return Transcript(view, _vetted(tokens) if foreign else tokens, vetted=foreign, roomy=True)
