"""A frame in which lines of print are level, however the page is turned, curled or folded."""

import math
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgeread.results import Part

Numbers = NDArray[np.float64]

SAME_DIRECTION = math.cos(math.radians(35))  # a curled page's lines stay within this
KNOTS = 16  # a side, of the grid that holds the slope of the print
LEAST_SMOOTHING = 4.0  # in text heights: over less, the slope is only the error of one word
LEAST_LENGTH = 60.0  # in text heights, of all lines together: less says nothing about a curl
# The slope of a line that is n text heights long is known to about SLOPE_ERROR / n.
SLOPE_ERROR = 0.25
TRUSTED_LENGTH = 12.0  # beyond this a line may bend, so more length makes its slope no surer
_KNOTS = np.linspace(0, 1, KNOTS)


class Placed(NamedTuple):
    """The parts of some lines in their level frame, one entry a part."""

    left: Numbers
    right: Numbers
    middle: Numbers
    height: Numbers
    size: Numbers  # the mean height of its line
    slope_error: float  # how far the frame as a whole may be from level


def _course(line: Sequence[Part]) -> complex:
    """From the line's start to its end."""
    (x0, y0), _, _, (x3, y3) = line[0].box
    _, (x1, y1), (x2, y2), _ = line[-1].box
    return complex(x1 + x2 - x0 - x3, y1 + y2 - y0 - y3) or 1e-6


def by_direction(lines: Sequence[Sequence[Part]]) -> list[list[int]]:
    """The indices of lines that run the same way, with the direction of most print first."""
    courses = [_course(line) for line in lines]
    waiting, groups = list(range(len(lines))), []
    while waiting:
        longest = max((courses[n] for n in waiting), key=abs)
        turns = {n: courses[n] / longest for n in waiting}
        alike = {n for n, turn in turns.items() if not turn.real < SAME_DIRECTION * abs(turn)}
        groups.append([n for n in waiting if n in alike])
        waiting = [n for n in waiting if n not in alike]
    return sorted(groups, key=lambda group: -sum(abs(courses[n]) for n in group))


def _nearness(shares: Numbers, reach: float) -> Numbers:
    """Of each place to each knot. The tail is long, so that blank areas follow distant print."""
    distances = (shares[:, None] - _KNOTS) / reach
    nearness = 1 / (1 + distances * distances)
    return nearness * nearness


def _sag(x: Numbers, y: Numbers, slopes: Numbers, weights: Numbers, size: float) -> Numbers:
    """How far the page carries each place down: the smoothed slope, summed from the left."""
    width, height = np.ptp(x) + size, np.ptp(y) + size
    across, down = (x - x.min()) / width, (y - y.min()) / height
    columns = _nearness(across, max(LEAST_SMOOTHING * size / width, 1 / KNOTS))
    rows = _nearness(down, max(LEAST_SMOOTHING * size / height, 1 / KNOTS)).T * weights
    grid = ((rows * slopes) @ columns) / (rows @ columns)
    sag = (grid.cumsum(1) - grid / 2) * (width / (KNOTS - 1))
    sag -= sag.mean(1, keepdims=True)
    column, right = np.divmod(across * (KNOTS - 1), 1)
    row, lower = np.divmod(down * (KNOTS - 1), 1)
    knot, flat = (row * KNOTS + column).astype(np.intp), sag.ravel()
    above = flat[knot] + right * (flat[knot + 1] - flat[knot])
    below = flat[knot + KNOTS] + right * (flat[knot + KNOTS + 1] - flat[knot + KNOTS])
    return np.asarray(above + lower * (below - above))


def placed(parts: Sequence[Part], counts: Sequence[int]) -> Placed:
    """`parts` are those of lines that run the same way, with `counts` of them in each line."""
    numbers = chain.from_iterable(chain.from_iterable([part.box for part in parts]))
    corners = np.fromiter(numbers, np.float64, 8 * len(parts)).view(np.complex128).reshape(-1, 4).T
    starts, ends = (corners[0] + corners[3]) / 2, (corners[1] + corners[2]) / 2
    courses = ends - starts
    widths, heights = np.abs(courses) + 1e-6, np.maximum(np.abs(corners[3] - corners[0]), 1)
    line = np.arange(len(counts)).repeat(counts)
    lengths = np.bincount(line, widths)
    sizes = np.bincount(line, widths * heights) / lengths
    aspects = lengths / np.maximum(sizes, np.sort(sizes)[len(sizes) // 2])
    certainty = np.minimum(aspects, TRUSTED_LENGTH) * aspects
    weights = (certainty / lengths)[line] * widths
    course = complex((courses / widths) @ weights) or 1
    turn = abs(course) / course
    starts, ends, courses = starts * turn, ends * turn, courses * turn
    middles = (starts + ends) / 2
    levels = middles.imag
    if aspects.sum() > LEAST_LENGTH:
        levels = levels - _sag(middles.real, levels, courses.imag / widths, weights, sizes.mean())
    error = SLOPE_ERROR / math.sqrt(certainty.sum())
    return Placed(starts.real, ends.real, levels, heights, sizes[line], error)
