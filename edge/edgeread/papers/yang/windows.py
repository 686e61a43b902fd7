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

SIDE = 24  # the paper's window, in pixels
MARGIN = 0.1  # text heights above and below the text, so that a window shows its edges
INPUTS, FEATURES = (f"windows-{SIDE}",), ("maxout-500",)
BATCH = 256  # windows at a time, which bounds the memory of one call
WINDOWS_A_HEIGHT = 1.5  # along a line, which is about one for each letter
MAJORITY = 0.5
LETTERS_A_WINDOW = 1.5
ASPECTS = (0.6, 1.5)  # beyond these, stretching a window to a square distorts its letter too much


def windows(scene: Scene, squares: Bands) -> Floats:
    """Each band as a standardised square picture: (band, 1, 24, 24)."""
    strip = scene.cut(squares, SIDE, np.full(len(squares), SIDE))[0]
    return strip.reshape(SIDE, len(squares), 1, SIDE).transpose(1, 2, 0, 3)


def squares_at(views: Bands, along: Floats, aspect: Floats | float = 1) -> Bands:
    """For each view, a band of its full height that is centred at a place along it."""
    result, size = views.copy(), views.height_at(along)[:, None]
    middle = views.points(along, 0.5)
    reach = views.direction * size / 2 * np.reshape(aspect, (-1, 1))
    result.start[:], result.end[:] = middle - reach, middle + reach
    result.end_heights[:], result.bend[:] = size, 0
    return result


def fitting_aspect(letter_widths: Floats, height: float) -> Floats:
    """The shape of a window that shows a letter and part of each neighbour, as in training."""
    return np.asarray(np.clip(LETTERS_A_WINDOW * np.median(letter_widths) / height, *ASPECTS))


@dataclass(frozen=True)
class MajorityVote:
    """A line is text if most of the windows along it are."""

    models: Path = MODELS

    def probability(self, pictures: Floats) -> Floats:
        network = shipped("yang-verifier", INPUTS, self.models)
        svm = shipped("yang-svm", FEATURES, self.models)
        probabilities: list[Floats] = [np.empty(0, np.float32)]
        for start in range(0, len(pictures), BATCH):
            [features] = network.run(pictures[start : start + BATCH])
            probabilities.append(svm.probability(features))
        return np.concatenate(probabilities)

    def __call__(self, scene: Scene, candidates: Bands) -> Bands:
        counts = np.ceil(WINDOWS_A_HEIGHT * candidates.length / candidates.height).astype(np.int64)
        owners = np.arange(len(candidates)).repeat(counts)
        places = np.arange(len(owners)) - (counts.cumsum() - counts)[owners]  # within each line
        views = candidates.padded(along=0, across=MARGIN)[owners]
        squares = squares_at(views, (places + 0.5) / counts[owners])
        votes = self.probability(windows(scene, squares)) > MAJORITY
        lines = candidates.copy()
        lines.score[:] = np.bincount(owners, votes, len(lines)) / counts
        return across_channels(scene, lines[lines.score > MAJORITY])
