"""Section 3.2: triplets clustered by their bottom lines, and the vote among conflicting lines."""

from dataclasses import dataclass

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices
from edgeread.core.bands import Bands, Tolerance
from edgeread.detection.grouping import Constraints, as_bands, matching
from edgeread.detection.letters import Letters
from edgeread.detection.merging import unrepeated
from edgeread.scene import Scene

# Unverified pieces stop short of each other, so the gap is wide and the alignment strict.
SAME_LINE = Tolerance(least_height=0.66, most_height=1.5, offset=0.25, gap=1.5, whole=False)


def _sharing(owners: Indices, letters: Indices) -> tuple[Indices, Indices]:
    """Each two owners that have a letter in common, the lower number first."""
    order = letters.argsort(kind="stable")
    a, b = (owners[order][side] for side in matching(letters[order], letters[order]))
    return a[a < b], b[a < b]


@dataclass(frozen=True)
class Clustering:
    """Only triplets with a letter in common merge: Eq. 13 alone would join distant signs."""

    limit: float = 0.2  # the paper's d_max
    least_triplet: float = 0.5
    constraints: Constraints = Constraints(least_pair=0.4)

    def __call__(self, letters: Letters) -> Bands:
        pairs = self.constraints.pairs(letters)
        first, second, scores = self.constraints.triplets(letters, pairs)
        first, second = first[scores >= self.least_triplet], second[scores >= self.least_triplet]
        members = np.stack([pairs.left[first], pairs.right[first], pairs.right[second]], 1).ravel()
        triplets = np.arange(len(first)).repeat(3)
        labels = _native.cluster_triplets(
            letters.boxes, members, *_sharing(triplets, members), self.limit
        )
        lines, members = np.unique(np.stack([labels[triplets], members]), axis=1)
        # The vote: from the longest down, each line removes those it shares a letter with.
        lines = (-np.bincount(lines)).argsort(kind="stable").argsort()[lines]
        winners, losers = _sharing(lines, members)
        order = winners.argsort(kind="stable")
        kept = _native.survivors(winners[order], losers[order], len(first))[lines]
        labels = np.unique(lines[kept], return_inverse=True)[1]
        return as_bands(letters)[members[kept]].fitted(labels, 0.6)


def across_channels(scene: Scene, candidates: Bands) -> Bands:
    """The same vote between channels and scales, where lines conflict by lying on each other.

    Pieces of one line that a descender or a missed letter kept apart are then joined.
    """
    lines = unrepeated(candidates)
    longer, shorter = lines.near(lines.ends, reach=2)
    joined = lines.collinear(longer, shorter // 2, SAME_LINE)
    labels = _native.groups(longer[joined], shorter[joined] // 2, len(lines))
    return lines.diced(6).fitted(labels.repeat(6), 0.25)
