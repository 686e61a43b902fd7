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
JOIN_REACH = SAME_LINE.gap + 0.5  # heights round a line in which another's ends are looked for
PIECES = 6  # that each line is cut into, so that a fit through several follows their shapes
# Letters are unevenly tall, so a line through them must be stiffer than one through whole lines.
LETTER_STIFFNESS, LINE_STIFFNESS = 0.6, 0.25


def _sharing(owners: Indices, letters: Indices) -> tuple[Indices, Indices]:
    """Each two owners that have a letter in common, the lower number first."""
    order = letters.argsort(kind="stable")
    a, b = (owners[order][side] for side in matching(letters[order], letters[order]))
    return a[a < b], b[a < b]


def _vote(lines: Indices, members: Indices) -> tuple[Indices, Indices]:
    """From the longest down, each line removes those that it shares a letter with.

    Takes and gives a line number and a letter for each member of each line.
    """
    sizes = np.bincount(lines)
    ranks = (-sizes).argsort(kind="stable").argsort()[lines]
    winners, losers = _sharing(ranks, members)
    order = winners.argsort(kind="stable")
    kept = _native.survivors(winners[order], losers[order], len(sizes))[ranks]
    return np.unique(ranks[kept], return_inverse=True)[1], members[kept]


@dataclass(frozen=True)
class Clustering:
    """Only triplets with a letter in common merge: Eq. 13 alone would join distant signs."""

    limit: float = 0.2  # the paper's d_max
    # Both are stricter than the default's, since the paper has no verifier to drop false lines.
    least_triplet: float = 0.5
    constraints: Constraints = Constraints(least_pair=0.4)

    def _triplets(self, letters: Letters) -> Indices:
        """Algorithm 1: three letters a row."""
        pairs = self.constraints.pairs(letters)
        first, second, scores = self.constraints.triplets(letters, pairs)
        first, second = first[scores >= self.least_triplet], second[scores >= self.least_triplet]
        return np.stack([pairs.left[first], pairs.right[first], pairs.right[second]], 1)

    def __call__(self, letters: Letters) -> Bands:
        triplets = self._triplets(letters)
        members, owners = triplets.ravel(), np.arange(len(triplets)).repeat(3)
        neighbours = _sharing(owners, members)
        clusters = _native.cluster_triplets(letters.boxes, members, *neighbours, self.limit)
        lines, members = _vote(*np.unique(np.stack([clusters[owners], members]), axis=1))
        return as_bands(letters)[members].fitted(lines, LETTER_STIFFNESS)


def across_channels(scene: Scene, candidates: Bands) -> Bands:
    """The same vote between channels and scales, where lines conflict by lying on each other.

    Pieces of one line that a descender or a missed letter kept apart are then joined.
    """
    lines = unrepeated(candidates)
    longer, ends = lines.near(lines.ends, reach=JOIN_REACH)
    shorter = ends // 2
    joined = lines.collinear(longer, shorter, SAME_LINE)
    labels = _native.groups(longer[joined], shorter[joined], len(lines))
    return lines.diced(PIECES).fitted(labels.repeat(PIECES), LINE_STIFFNESS)
