"""Section 3.3: regions labelled by their nearest font templates in chain-code space."""

import json
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices, Records
from edgeread.core.models import Model

INPUTS = ("chain-codes-200",)
NEIGHBOURS = 11  # the paper's K
BITMAP, CELL = 35, 7  # the paper's sizes, in pixels: a region's bitmap has five cells a side
BLUR = 3.2  # pixels; the paper's 1.1 followed by its subsampling spreads about as far
TWIN_STEP = 0.15  # capital heights: two cases whose tops differ by less can't be told by position
TWIN_DISCOUNT = 0.9  # so that, where position doesn't decide, the label that was matched wins
EXACT_MATCH = 1e-3  # added to distances, so that an exact match doesn't divide by zero


def _cell_weights() -> Floats:
    """The Gaussian weight of each pixel corner along a side, for each cell along it."""
    distances = np.arange(BITMAP + 1)[:, None] - np.arange(CELL / 2, BITMAP, CELL)
    return np.asarray(np.exp(-(distances**2) / (2 * BLUR**2)), np.float32)


_CELL_WEIGHTS = _cell_weights()


def chain_codes(pixels: Bytes, regions: Records) -> Floats:
    """Square roots, so that the distance isn't ruled by the longest straight edges."""
    return np.sqrt(_native.chain_codes(pixels, regions, _CELL_WEIGHTS))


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
        facts = np.array(json.loads(model.metadata["edgeread.classes"]), np.float32)
        self.limits, self.tops, self.bottoms = facts.T
        # Each class's twin is its other case, if that stands at another height, or else itself.
        swapped = np.array([self.alphabet.find(c.swapcase()) for c in self.alphabet])
        alone = (swapped < 0) | (np.abs(self.tops[swapped] - self.tops) < TWIN_STEP)
        self._twins = np.where(alone, np.arange(len(swapped)), swapped)

    def with_twins(self, labels: Labels, rows: Indices) -> Labels:
        """Some rows, each also in the other case: only position tells an o from an O."""
        own = labels.classes[rows]
        doubled, discount = rows.repeat(2), np.tile([1, TWIN_DISCOUNT], len(rows))
        return Labels(
            regions=labels.regions[doubled],
            classes=np.stack([own, self._twins[own]], 1).ravel(),
            confidences=labels.confidences[doubled] * discount,
            closeness=labels.closeness[doubled] * discount,
        )

    def label(self, features: Floats) -> Labels:
        """Each neighbour within its class's rejection distance votes for that class."""
        distances, found = self.model.run(features)
        classes, count = found.astype(np.int64), len(self.alphabet)
        closeness = 1 - distances / self.limits[classes]
        accepted = closeness >= 0
        nearest = distances.min(1, keepdims=True)
        votes = (nearest + EXACT_MATCH) / (distances + EXACT_MATCH) / NEIGHBOURS
        ballots = np.arange(len(features))[:, None] * count + classes  # a region and a class
        keys, firsts, owners = np.unique(ballots[accepted], return_index=True, return_inverse=True)
        confidences = np.bincount(owners, votes[accepted]).astype(float)
        return Labels(keys // count, keys % count, confidences, closeness[accepted][firsts])
