"""Lines fitted through short pieces, so that they follow an arc or a curling page."""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices
from edgeread.core.bands import Bands

STIFFNESS = 0.4  # heights: a line must be long against this to leave its pieces' own direction
WAVY_ASPECT = 10  # a shorter line has no room for more than one bend
FOLLOWING_STEPS = 2  # the first leaves a deep arc a tenth of its height off
UPWARD = -0.996  # the sine of 85 degrees: a line that rises more steeply is taken to run down


def rightward(lines: Bands) -> Bands:
    """The lines as they run from left to right or, if they are upright, downwards."""
    across, down = lines.direction.T
    backward = np.where(np.abs(down) > -UPWARD, down < 0, across < 0)
    if backward.any():
        lines = lines.copy()
        lines[backward] = lines[backward].turned()
    return lines


def curves_through(pieces: Bands, labels: Indices) -> Bands:
    """A line through each group of pieces. Labels run from 0 without gaps."""
    lines = pieces.fitted(labels, STIFFNESS)
    for _ in range(FOLLOWING_STEPS):
        _native.follow_pieces(lines.rows, pieces.rows, labels, WAVY_ASPECT)
    return rightward(lines)
