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
        inputs = [weights["inputs"][name] for name in EVIDENCE]
        self._inputs = np.array([*inputs, weights["hidden_biases"]], np.float32)
        self._outputs = np.array([*weights["outputs"], weights["output_biases"]], np.float32)

    @classmethod
    def stored_in(cls, model: Model) -> "Confidence | None":
        if METADATA_KEY not in model.metadata:
            return None
        try:
            return cls(json.loads(model.metadata[METADATA_KEY]))
        except (ValueError, TypeError, KeyError):
            raise ModelError(f"{model.path}: its {METADATA_KEY} is damaged") from None

    def __call__(self, words: Floats, line: LineEvidence) -> list[tuple[float, float]]:
        """For each word, the probabilities that it is right and that it is print."""
        return _native.judge_words(np.ascontiguousarray(words), line, self._inputs, self._outputs)
