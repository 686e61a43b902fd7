"""Print that differs from its ground in colour more than in brightness."""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.scene import INTENSITY, PROJECTIONS, Scene

DIFFERENCES = "red-green", "blue-yellow"  # the channels that follow the intensity
STRIPE_CONTRAST = 28  # levels of a colour difference; JPEG's fringes are weaker
WORD_SHARE = 0.4  # of the width: eight stripes that need more are too far apart for a word's
SAMPLES = 150  # points of a line at which its colours are measured
ADVANTAGE = 4.0  # in variance. Colour is the noisier and the more blurred, so it must be far ahead
# A line has colour if a difference spreads by so many levels, and has this share of the variance.
LEAST_COLOUR, COLOUR_SHARE = 5, 0.06
_WEIGHTS = np.array([projection[:3] for projection in PROJECTIONS.values()], np.float32) / 256


def striped_channel(scene: Scene) -> str | None:
    """A colour channel in which the scene has strokes that brightness doesn't show."""
    step = max(round(2 / scene.scale), 2)
    for channel in DIFFERENCES if scene.coloured else ():
        stretch = _native.colour_stripes(scene.pixels, PROJECTIONS[channel], step, STRIPE_CONTRAST)
        if stretch * step < WORD_SHARE * scene.width:
            return channel
    return None


def _variances(scene: Scene, lines: Bands) -> Floats:
    """By line and channel, in squared levels."""
    covariances = _native.colour_covariances(scene.pixels, lines.rows, SAMPLES)
    return np.asarray((covariances @ _WEIGHTS.T * _WEIGHTS.T).sum(1))


def other_channel(scene: Scene, line: Bands) -> int | None:
    """Another channel that shows a line: a colour difference hides the shadows of solid letters."""
    if not scene.coloured:
        return None
    variances = _variances(scene, line)[0, : len(DIFFERENCES) + 1]
    if variances[1:].max() < max(LEAST_COLOUR**2, COLOUR_SHARE * variances[INTENSITY]):
        return None
    ranked: list[int] = (-variances).argsort().tolist()
    return next(channel for channel in ranked if channel != line.channel[0])


def in_best_channel(scene: Scene, lines: Bands) -> Bands:
    """The lines, each with the channel in which it has the most contrast."""
    if not scene.coloured or not len(lines):
        return lines
    variances = _variances(scene, lines)
    variances[:, INTENSITY] *= ADVANTAGE
    result = lines.copy()
    result.channel[:] = variances.argmax(1)
    return result
