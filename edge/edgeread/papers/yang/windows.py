"""Section 3.2: 24x24 windows, and the maxout CNN and SVM that vote on a line with them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgeread.core import bands
from edgeread.core.arrays import Floats
from edgeread.core.models import shipped
from edgeread.core.paths import MODELS
from edgeread.papers.neumann_matas.lines import across_channels
from edgeread.scene import Scene

SIDE, MARGIN = 24, 0.1
INPUTS, FEATURES = (f"windows-{SIDE}",), ("maxout-500",)
BATCH = 256


def windows(scene: Scene, squares: Floats) -> Floats:
    """Each band as a standardised square picture: (band, 1, 24, 24)."""
    strip = scene.cut(squares, SIDE, np.full(len(squares), SIDE))[0]
    return strip.reshape(SIDE, len(squares), 1, SIDE).transpose(1, 2, 0, 3)


def squares_at(views: Floats, along: Floats, aspect: Floats | float = 1) -> Floats:
    """For each view, a band of its full height that is centred at a place along it."""
    result, size = views.copy(), bands.height_at(views, along)[:, None]
    middle, reach = (
        bands.points(views, along, 0.5),
        bands.directions(views) * size / 2 * np.reshape(aspect, (-1, 1)),
    )
    result[:, bands.START], result[:, bands.END] = middle - reach, middle + reach
    result[:, bands.HEIGHTS], result[:, bands.BEND] = size, 0
    return result


@dataclass(frozen=True)
class MajorityVote:
    models: Path = MODELS

    def probability(self, pictures: Floats) -> Floats:
        network, svm = (
            shipped("yang-verifier", INPUTS, self.models),
            shipped("yang-svm", FEATURES, self.models),
        )
        batches = (pictures[start : start + BATCH] for start in range(0, len(pictures), BATCH))
        return np.concatenate(
            [np.empty(0, "f4"), *(svm.probability(network.run(b)[0]) for b in batches)]
        )

    def __call__(self, scene: Scene, candidates: Floats) -> Floats:
        counts = np.ceil(1.5 * bands.lengths(candidates) / bands.heights(candidates)).astype(
            np.int64
        )
        owner = np.arange(len(candidates)).repeat(counts)
        along = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner] + 0.5) / counts[owner]
        probabilities = self.probability(
            windows(scene, squares_at(bands.padded(candidates, 0, MARGIN)[owner], along))
        )
        lines = candidates.copy()
        lines[:, bands.SCORE] = np.bincount(owner, probabilities > 0.5, len(lines)) / counts
        return across_channels(scene, lines[lines[:, bands.SCORE] > 0.5])
