"""A line recognizer in PaddleOCR's ONNX format, for other scripts or stronger models."""

from pathlib import Path

import numpy as np

from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.errors import ModelError, SettingsError
from edgeread.recognition.confidence import LineEvidence
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.recognition.line_recognizer import confidence_for
from edgeread.results import GAP
from edgeread.scene import CHANNELS, Scene
from edgeread.settings import read_text

ROWS, END_MARGIN, MARGIN = 48, 0.35, 0.15
_BGR = [CHANNELS.index(name) for name in ("blue", "green", "red")]


def only(folder: Path, pattern: str, what: str) -> Path:
    found = sorted(folder.glob(pattern))
    if len(found) != 1:
        raise ModelError(f"{folder}: must hold one {what} ({pattern}), not {len(found)}")
    return found[0]


class PaddleRecognizer:
    """Its classes are the blank, the dictionary's lines and, in most models, the space."""

    def __init__(self, model: Model) -> None:
        shape = model.input_shape
        if len(shape) != 4 or shape[1] != 3:
            raise ModelError(f"{model.path}: is neither an edgeread recognizer nor a PaddleOCR one")
        self.model, self.rows = model, shape[2] if isinstance(shape[2], int) else ROWS
        try:
            listing = model.metadata.get("character") or read_text(
                only(model.path.parent, "*.txt", "dictionary")
            )
        except SettingsError as error:
            raise ModelError(str(error)) from None
        entries = listing.removesuffix("\n").replace(GAP, "...").split("\n")  # theirs is print
        alphabet = [entry or " " for entry in entries]
        output = model.run(np.zeros((1, 3, self.rows, 64), np.float32))[0]
        if output.ndim != 3 or not 1 <= output.shape[2] - len(alphabet) <= 2:
            raise ModelError(
                f"{model.path}: its {output.shape[-1]} classes don't fit {len(alphabet)} entries"
            )
        self.decoder = Decoder([*alphabet, " "][: output.shape[2] - 1])
        self.confidence = confidence_for(model)

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        view = line.padded(along=END_MARGIN, across=MARGIN)
        width = view.strip_width(self.rows, 8, 32)
        colours = view.repeat(3)
        colours.channel[:] = _BGR
        strips = scene.cut(colours, self.rows, np.full(3, width), standard=False)[0]
        planes = strips.reshape(1, self.rows, 3, width).swapaxes(1, 2)
        probabilities = self.model.run(planes / 127.5 - 1)[0][0]
        half_letter, edge = 0.25 * self.rows / width, MARGIN / (1 + 2 * MARGIN)
        texts, columns, starts, evidence = self.decoder.words(probabilities, expected)
        shares = ((columns + 0.5) / len(probabilities)).tolist()
        facts = LineEvidence.of(float(line.score[0]), float(view.start_height[0]))
        tokens = []
        for n, (right, printed) in enumerate(self.confidence(evidence, facts)):
            left, end = shares[starts[n]] - half_letter, shares[starts[n + 1] - 1] + half_letter
            tokens.append(Token(texts[n], right, (left, edge, end, 1 - edge), printed))
        return Transcript(view, tokens)
