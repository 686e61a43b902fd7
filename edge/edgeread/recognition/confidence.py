"""How far a word that was read can be trusted: two logistic regressions on the evidence for it.

`export.recognizer.calibrate` fits their weights, and stores them in the recognizer's metadata.
"""

import json
import math
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.core.models import Model
from edgeread.errors import ModelError

METADATA_KEY = "edgeread.confidence"
AMPLE_HEIGHT = 24  # pixels: taller print is no easier to read


class LineEvidence(NamedTuple):
    """What holds for all the words of a line. native/words.pxi describes each word's own."""

    line_score: float  # the detector's
    smallness: float
    unfamiliar: float  # the probability of being upside down, mirrored or in another script
    constant: float = 1.0

    @classmethod
    def of(cls, score: float, height: float, unfamiliar: float = 0.0) -> "LineEvidence":
        return cls(score, max(math.log(AMPLE_HEIGHT / height), 0), unfamiliar)


EVIDENCE = (*_native.WORD_EVIDENCE, *LineEvidence._fields)
# The evidence that comes from a word's neighbours.
CONTEXT = [EVIDENCE.index(name) for name in ("alone", "company", "inner")]


class Confidence:
    def __init__(self, weights: dict[str, list[float]]) -> None:
        """For each piece of evidence, its weight for being right and for being print at all."""
        table = np.array([weights.get(name, (0, 0)) for name in EVIDENCE], np.float32) / 2
        self._words, self._line = np.split(table, [len(_native.WORD_EVIDENCE)])

    @classmethod
    def stored_in(cls, model: Model) -> "Confidence | None":
        if METADATA_KEY not in model.metadata:
            return None
        try:
            return cls(json.loads(model.metadata[METADATA_KEY]))
        except (ValueError, AttributeError):
            raise ModelError(f"{model.path}: its {METADATA_KEY} is damaged") from None

    def __call__(self, words: Floats, line: LineEvidence) -> list[list[float]]:
        """For each word, the probabilities that it is right and that it is print."""
        halved_odds = words @ self._words + np.dot(line, self._line)
        return (0.5 + 0.5 * np.tanh(halved_odds)).tolist()  # type: ignore[no-any-return]
