"""Pieces and repeats of one printed line, made into one."""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices
from edgeread.core.bands import Bands, Tolerance

STIFFNESS = 0.25  # low, because verified pieces are measured well enough to follow
# The verifier's strip of the longer candidate shows the shorter one too, at a size it can judge.
SHOWN = Tolerance(least_height=0.6, most_height=1.35, offset=0.35, gap=0.7, whole=True)
# Verified pieces that are at most a word's space apart.
SAME_LINE = Tolerance(least_height=0.62, most_height=1.6, offset=0.42, gap=0.5, whole=False)
# A line that adds nothing to one that was read.
WITHIN = Tolerance(least_height=0.6, most_height=1.6, offset=0.35, gap=0, whole=True)
READ_MARGIN = 0.5  # heights past a line's ends that reading it has covered


def unrepeated(candidates: Bands) -> Bands:
    """Without the candidates that a longer one's strip shows anyway."""
    candidates = candidates[(-candidates.length).argsort(kind="stable")]
    long, short = candidates.near(candidates.centre, reach=1.0)
    shown = candidates.collinear(long, short, SHOWN)
    shown &= candidates.channel[long] <= candidates.channel[short]
    return candidates[_native.survivors(long[shown], short[shown], len(candidates))]


def merged(pieces: Bands, labels: Indices) -> tuple[Bands, Indices]:
    """The lines that labelled pieces form once collinear ones are joined, and the new labels."""
    lines = pieces.fitted(labels, STIFFNESS)
    if len(lines) > 1:
        long, end = lines.near(lines.ends, reach=SAME_LINE.gap + 0.5)
        joined = lines.collinear(long, end // 2, SAME_LINE)
        if joined.any():
            labels = _native.groups(long[joined], end[joined] // 2, len(lines))[labels]
            lines = pieces.fitted(labels, STIFFNESS)
    return lines, labels


def novel(lines: Bands, read: Bands) -> Bands:
    """Without the lines that lie within one that was read already."""
    covered = read.padded(along=READ_MARGIN, across=0)
    old, new = covered.near(lines.centre, reach=0.5)
    within = Bands.joined([covered, lines]).collinear(old, new + len(read), WITHIN)
    return lines.without(np.asarray(new[within]))
