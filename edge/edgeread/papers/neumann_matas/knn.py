"""Section 3.3: regions labelled by their nearest font templates in chain-code space."""

import json
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices, Records
from edgeread.core.models import Model

INPUTS = ("chain-codes-200",)
NEIGHBOURS = 11  # the paper's K
# Of the 35-pixel bitmaps; the paper's 1.1 followed by its subsampling spreads about as far.
BLUR = 3.2
_SPREAD = np.exp(-((np.arange(36)[:, None] - np.arange(3.5, 35, 7)) ** 2) / (2 * BLUR**2)).astype(
    "f4"
)


def chain_codes(pixels: Bytes, regions: Records) -> Floats:
    """Square roots, so that the distance isn't ruled by the longest straight edges."""
    return np.sqrt(_native.chain_codes(pixels, regions, _SPREAD))


class Labels(NamedTuple):
    """A row for each label that each region gets (Eq. 15)."""

    regions: Indices
    classes: Indices
    confidences: Floats  # Eq. 22
    closeness: Floats  # 1 on a template, 0 at the class's rejection distance


class Templates:
    """The ONNX model gives the distances and classes of each row's nearest templates."""

    def __init__(self, model: Model) -> None:
        self.model = model.require("knn", INPUTS)
        self.alphabet = model.metadata["edgeread.alphabet"]
        # For each class: its rejection distance, and its top and bottom in capital heights.
        self.limits, self.tops, self.bottoms = np.array(
            json.loads(model.metadata["edgeread.classes"]), "f4"
        ).T

    def with_twins(self, labels: Labels, rows: Indices) -> Labels:
        """Some rows, each also in the other case: only position tells an o from an O."""
        twins = np.array([self.alphabet.find(c.swapcase()) for c in self.alphabet])
        twins = np.where(
            (twins < 0) | (np.abs(self.tops[twins] - self.tops) < 0.15),
            np.arange(len(twins)),
            twins,
        )
        classes = np.stack([labels.classes[rows], twins[labels.classes[rows]]], 1).ravel()
        rows, discount = rows.repeat(2), np.tile([1, 0.9], len(rows))
        return Labels(
            labels.regions[rows],
            classes,
            labels.confidences[rows] * discount,
            labels.closeness[rows] * discount,
        )

    def label(self, features: Floats) -> Labels:
        distances, found = self.model.run(features)
        classes, count = found.astype(np.int64), len(self.alphabet)
        closeness = 1 - distances / self.limits[classes]
        keys = (np.arange(len(features))[:, None] * count + classes)[closeness >= 0]
        # No 0/0 on an exact match.
        votes = (distances[:, :1] + 1e-3) / (distances + 1e-3) / NEIGHBOURS
        keys, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
        confidences = np.bincount(inverse, votes[closeness >= 0]).astype(float)
        return Labels(keys // count, keys % count, confidences, closeness[closeness >= 0][firsts])
