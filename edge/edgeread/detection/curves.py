"""Lines fitted through short pieces, so that they follow an arc or a curling page."""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices
from edgeread.core.bands import Bands

STIFFNESS = 0.4  # heights: a line must be long against this to leave its pieces' own direction
WAVY_ASPECT = 10  # a shorter line has no room for more than one bend
FOLLOWING_STEPS = 2  # the first leaves a deep arc a tenth of its height off
SHORT = 2.5  # heights
LEVEL_PRIOR = 1.0  # heights of level line that the long ones are averaged with
MOST_SWING, NEARLY_PARALLEL = 0.3, 0.85  # further off than these, a short line is truly turned
UPWARD = -0.996  # the sine of 85 degrees: a line that rises more steeply is taken to run down


def rightward(lines: Bands) -> Bands:
    """The lines as they run from left to right or, if they are upright, downwards."""
    across, down = lines.direction.T
    backward = np.where(np.abs(down) > -UPWARD, down < 0, across < 0)
    if backward.any():
        lines = lines.copy()
        lines[backward] = lines[backward].turned()
    return lines


def steadied(lines: Bands) -> Bands:
    """Short lines, whose own angle is poorly measured, set parallel to the long ones or level."""
    aspect, (across, down) = lines.aspect, lines.direction.T
    short = aspect < SHORT
    if not short.any():
        return lines
    doubled = (across + 1j * down) ** 2  # a line and its reverse are the same
    usual = np.sqrt(aspect[~short] @ doubled[~short] + LEVEL_PRIOR)
    direction = np.array([usual.real, usual.imag], np.float32) / max(abs(usual), 1e-6)
    cosine = lines.direction @ direction
    swing = np.sqrt((1 - cosine**2).clip(0)) * aspect  # how far one end would move, in heights
    chosen = short & (swing < MOST_SWING) & (np.abs(cosine) > NEARLY_PARALLEL)
    half = (np.sign(cosine) * lines.length / 2)[chosen, None] * direction
    result, centres = lines.copy(), lines.centre[chosen]
    result.start[chosen], result.end[chosen], result.bend[chosen] = (
        centres - half,
        centres + half,
        0,
    )
    return result


def curves_through(pieces: Bands, labels: Indices) -> Bands:
    """A line through each group of pieces. Labels run from 0 without gaps."""
    lines = pieces.fitted(labels, STIFFNESS)
    for _ in range(FOLLOWING_STEPS):
        _native.follow_pieces(lines.rows, pieces.rows, labels, WAVY_ASPECT)
    return rightward(lines)
