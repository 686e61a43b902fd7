"""The line recognizer: Yang's sliding window, computed once for a whole line and read with CTC."""

import math
from dataclasses import dataclass, field

import numpy as np

from edgeread import bands
from edgeread.arrays import Floats
from edgeread.ctc import Decoder, Spelling
from edgeread.model import Model, shipped
from edgeread.scene import Scene
from edgeread.transcript import Expectation, Token, Transcript

ROWS, STRIDE = 32, 4
INPUTS = (f"strips-{ROWS}",)
END_MARGIN, MARGIN = 0.55, 0.13  # in text heights; the ends recover letters that were missed
STRETCH = 0.9


def confidence(spelling: Spelling, line_score: float, expected: Expectation) -> float:
    return spelling.probability


def extent(edges: Floats, spelling: Spelling, width: int) -> tuple[float, float, float, float]:
    """A word's box, from the edges that the network measures at the columns of its characters."""
    columns = spelling.columns.tolist()
    rows = edges[columns].tolist()
    left = (columns[0] + 0.5) * STRIDE - max(rows[0][0] * ROWS, 1)
    right = (columns[-1] + 0.5) * STRIDE + max(rows[-1][1] * ROWS, 1)
    top, bottom = min(row[2] for row in rows), max(row[3] for row in rows)
    return left / width, top, right / width, max(bottom, top + 0.05)


@dataclass(frozen=True)
class LineRecognizer:
    model: Model = field(default_factory=lambda: shipped("recognizer", INPUTS))
    decoder: Decoder = field(init=False)

    def __post_init__(self) -> None:
        alphabet = self.model.require("recognizer", INPUTS).metadata["edgeread.alphabet"]
        object.__setattr__(self, "decoder", Decoder(alphabet))

    def read(self, scene: Scene, view: Floats, stretch: float, expected: Expectation) -> Transcript:
        x0, y0, x1, y1, height0, height1, _, score, _ = view[0].tolist()
        aspect = 2 * math.hypot(x1 - x0, y1 - y0) / (height0 + height1)
        width = max(round(aspect * stretch * ROWS / STRIDE), 8) * STRIDE
        strip = scene.cut(view, ROWS, np.array([width]))[0]
        chances, edges, kinds = (output[0] for output in self.model.run(strip[None, None]))
        tokens = [
            Token(word.text, confidence(word, score, expected), extent(edges, word, width))
            for word in self.decoder(chances, expected)
        ]
        return Transcript(view, tokens, *kinds[1:].tolist())

    def __call__(self, scene: Scene, line: Floats, expected: Expectation) -> Transcript:
        return self.read(scene, bands.padded(line, END_MARGIN, MARGIN), STRETCH, expected)
