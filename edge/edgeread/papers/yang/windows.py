"""Section 3.2: 24x24 windows, and the maxout CNN and SVM that vote on a line with them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.core.models import shipped
from edgeread.core.paths import MODELS
from edgeread.papers.neumann_matas.lines import across_channels
from edgeread.scene import Scene

SIDE, MARGIN = 24, 0.1
INPUTS, FEATURES = (f"windows-{SIDE}",), ("maxout-500",)
BATCH = 256


def windows(scene: Scene, squares: Bands) -> Floats:
    """Each band as a standardised square picture: (band, 1, 24, 24)."""
    strip = scene.cut(squares, SIDE, np.full(len(squares), SIDE))[0]
    return strip.reshape(SIDE, len(squares), 1, SIDE).transpose(1, 2, 0, 3)


def squares_at(views: Bands, along: Floats, aspect: Floats | float = 1) -> Bands:
    """For each view, a band of its full height that is centred at a place along it."""
    result, size = views.copy(), views.height_at(along)[:, None]
    middle, reach = (
        views.points(along, 0.5),
        views.direction * size / 2 * np.reshape(aspect, (-1, 1)),
    )
    result.start[:], result.end[:] = middle - reach, middle + reach
    result.end_heights[:], result.bend[:] = size, 0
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

    def __call__(self, scene: Scene, candidates: Bands) -> Bands:
        counts = np.ceil(1.5 * candidates.length / candidates.height).astype(np.int64)
        owner = np.arange(len(candidates)).repeat(counts)
        along = (np.arange(len(owner)) - (counts.cumsum() - counts)[owner] + 0.5) / counts[owner]
        probabilities = self.probability(
            windows(scene, squares_at(candidates.padded(along=0, across=MARGIN)[owner], along))
        )
        lines = candidates.copy()
        lines.score[:] = np.bincount(owner, probabilities > 0.5, len(lines)) / counts
        return across_channels(scene, lines[lines.score > 0.5])
