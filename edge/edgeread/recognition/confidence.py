"""How far a word that was read can be trusted: a tiny network on the evidence for it.

`export.recognizer.calibrate` fits its weights, and stores them in the recognizer's metadata.
"""

import json
import math
from typing import Any, NamedTuple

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

    @classmethod
    def of(cls, score: float, height: float, unfamiliar: float = 0.0) -> "LineEvidence":
        return cls(score, max(math.log(AMPLE_HEIGHT / height), 0), unfamiliar)


EVIDENCE = (*_native.WORD_EVIDENCE, *LineEvidence._fields)
# The evidence that comes from a word's neighbours.
CONTEXT = [EVIDENCE.index(name) for name in ("alone", "company", "inner")]
PEAK = EVIDENCE.index("weakest")  # a gap has one character, so this is its probability


class Confidence:
    """One hidden layer, because evidence interacts: a lone digit is sure only on a clear line."""

    def __init__(self, weights: dict[str, Any]) -> None:
        """`inputs` has the weights of each piece of evidence, by name."""
        inputs = np.array([weights["inputs"][name] for name in EVIDENCE], np.float32)
        self._words, self._line = np.split(inputs, [len(_native.WORD_EVIDENCE)])
        self._hidden_biases = np.array(weights["hidden_biases"], np.float32)
        self._outputs = np.array(weights["outputs"], np.float32)
        self._output_biases = np.array(weights["output_biases"], np.float32)

    @classmethod
    def stored_in(cls, model: Model) -> "Confidence | None":
        if METADATA_KEY not in model.metadata:
            return None
        try:
            return cls(json.loads(model.metadata[METADATA_KEY]))
        except (ValueError, TypeError, KeyError):
            raise ModelError(f"{model.path}: its {METADATA_KEY} is damaged") from None

    def __call__(self, words: Floats, line: LineEvidence) -> list[list[float]]:
        """For each word, the probabilities that it is right and that it is print."""
        hidden = words @ self._words + (np.dot(line, self._line) + self._hidden_biases)
        odds = np.maximum(hidden, 0) @ self._outputs + self._output_biases
        logistic: list[list[float]] = (0.5 + 0.5 * np.tanh(odds / 2)).tolist()
        return logistic
