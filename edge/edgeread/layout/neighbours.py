"""Which span is next to which: on the same level, and in the lines above and below."""

from collections.abc import Sequence

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices, Mask
from edgeread.layout.levelling import Numbers
from edgeread.layout.spans import Span

# All are in text heights.
ROW_REACH = 60.0  # about the width of a page
LEVEL = 0.5  # by which the ends of two pieces of one line may differ
DRIFT = 0.012  # and more for each text height between them,
MOST_DRIFT = 0.3  # until the next line would be as near
OVERLAP = 1.0  # of two pieces that were read apart
MOST_RATIO = 2.5  # of sizes in one row
LINE_REACH = 3.6  # from one line to the next, middle to middle, with a blank line between
SAME_LINE = 0.6  # two spans that are nearer than this are not one over the other
STAGGER = 1.1  # by which the first lines of two columns may differ

SURE_SLOPE = 0.01  # a frame that is known this well needs no help from the rows
SLOPES = np.linspace(-3, 3, 25)  # those tried, in standard errors
MATCH_WEIGHT = 4.0  # the log odds that a piece is level with another by more than chance
MATCH_WIDTH = 0.25


def pairs_within(boxes: Sequence[Numbers], points: Sequence[Numbers]) -> tuple[Indices, Indices]:
    """(box, point) for each point in each box: arrays of left, top, right, bottom, and of x, y."""
    return _native.points_in_boxes(
        np.array(boxes, np.float32).T.copy(), np.array(points, np.float32).T.copy()
    )


def _best_slope(runs: Numbers, rises: Numbers, slope_error: float) -> float:
    """The slope at which most pairs are level. Rows show it better than short labels do."""
    misses = (rises - (slope_error * SLOPES)[:, None] * runs) / MATCH_WIDTH
    merits = MATCH_WEIGHT * np.exp(-misses * misses / 2).sum(1) - SLOPES * SLOPES / 2
    return float(slope_error * SLOPES[merits.argmax()])


def _tilt(pieces: Sequence[Span], slope_error: float) -> None:
    """Mend the levels of a few short pieces, such as a small table's, by those of their rows."""
    x, y, size = np.array([((p.left + p.right) / 2, p.level, p.size) for p in pieces]).T
    reach = ROW_REACH * size
    spread = size + SLOPES[-1] * slope_error * np.minimum(reach, np.ptp(x))
    a, b = pairs_within((x + size, y - spread, x + reach, y + spread), (x, y))
    if not len(a):
        return
    sizes = np.maximum(size[a], size[b])
    slope = _best_slope((x[b] - x[a]) / sizes, (y[b] - y[a]) / sizes, slope_error)
    for piece, centre in zip(pieces, x.tolist(), strict=True):
        piece.level -= slope * centre
        piece.start_level -= slope * centre
        piece.end_level -= slope * centre


def link_across(pieces: Sequence[Span], slope_error: float) -> None:
    """Set `before` and `after`. The nearest and most level pairs choose first."""
    if max([p.left + OVERLAP * p.size for p in pieces]) < min([p.right for p in pieces]):
        return  # they are all one over the other, as on most signs
    if slope_error > SURE_SLOPE:
        _tilt(pieces, min(slope_error, 4 * SURE_SLOPE))
    table = [(p.left, p.right, p.start_level, p.end_level, p.size, p.read_on) for p in pieces]
    left, right, start, end, size, read_on = np.array(table).T
    first = np.maximum(right - OVERLAP * size, left + size / 10)
    a, b = pairs_within((first, end - size, right + ROW_REACH * size, end + size), (left, start))
    larger, smaller = np.maximum(size[a], size[b]), np.minimum(size[a], size[b])
    space = np.maximum(left[b] - right[a], 0) / larger
    offset = 2 * np.abs(start[b] - end[a]) / (larger + smaller)
    level = offset < LEVEL + np.minimum(DRIFT * space, MOST_DRIFT)
    fits = level & (larger < MOST_RATIO * smaller) & (left[b] > left[a])
    read = np.flatnonzero(read_on)
    read_space = np.maximum(left[read + 1] - right[read], 0) / size[read]
    a, b = np.concatenate([a[fits], read]), np.concatenate([b[fits], read + 1])
    order = np.concatenate([_cost(space[fits], offset[fits]), _cost(read_space, 0)]).argsort()
    a, b = a[order], b[order]
    taken = _native.best_links(a, b, len(pieces))
    for one, other in zip(a[taken].tolist(), b[taken].tolist(), strict=True):
        pieces[one].after, pieces[other].before = pieces[other], pieces[one]


def _cost(space: Numbers, offset: Numbers | float) -> Numbers:
    """A piece half a line off is as good as a level one that is 2.5 times as far."""
    return np.asarray(np.log1p(space) + 3.7 * offset * offset)


def _beyond(span: Span, others: Sequence[Span]) -> list[Span]:
    """Of the spans on one side of a span, those that aren't in the nearest line."""
    nearest = min(others, key=lambda other: abs(other.level - span.level))
    beyond = []
    for other in others:
        hidden = other.left < nearest.right and nearest.left < other.right
        if abs(other.level - nearest.level) > (SAME_LINE if hidden else STAGGER) * span.size:
            beyond.append(other)
    return beyond


def keep_nearest(spans: Sequence[Span]) -> None:
    """Of the spans above and below each, keep those with no other line between."""
    far = []
    for span in spans:
        if len(span.below) > 1:
            far += [(span, lower) for lower in _beyond(span, span.below)]
        if len(span.above) > 1:
            far += [(upper, span) for upper in _beyond(span, span.above)]
    for upper, lower in dict.fromkeys(far):
        upper.below.remove(lower)
        lower.above.remove(upper)


def _within_a_line(owners: Indices, drops: Numbers, sizes: Numbers) -> Mask:
    """Which pairs are about as near as their owner's nearest: most of `keep_nearest`, in bulk."""
    least = np.full(len(sizes), np.inf)
    np.minimum.at(least, owners, drops)
    return np.asarray(drops <= (least + STAGGER * sizes)[owners])


def link_down(spans: Sequence[Span]) -> None:
    """Set `above` and `below`. Two spans overlap where one's left end is under the other."""
    left, right, level, size = np.array([(s.left, s.right, s.level, s.size) for s in spans]).T
    reach = LINE_REACH * size
    a, b = pairs_within((left - 1, level - reach, right, level + reach), (left, level))
    upper, lower = np.where(level[a] < level[b], (a, b), (b, a))
    drop = level[lower] - level[upper]
    apart = drop > SAME_LINE * np.minimum(size[a], size[b])
    upper, lower, drop = upper[apart], lower[apart], drop[apart]
    near = _within_a_line(upper, drop, size) & _within_a_line(lower, drop, size)
    pairs = zip(upper[near].tolist(), lower[near].tolist(), strict=True)
    for one, other in dict.fromkeys(pairs):
        spans[one].below.append(spans[other])
        spans[other].above.append(spans[one])
    keep_nearest(spans)


def stacked(spans: Sequence[Span], follows: dict[Span, Span]) -> list[list[Span]]:
    """The chains that `follows` makes of the spans, each from its top down."""
    later, chains = set(follows.values()), []
    for span in spans:
        if span not in later:
            chains.append([span])
            while chains[-1][-1] in follows:
                chains[-1].append(follows[chains[-1][-1]])
    return chains


def only_below(span: Span) -> Span | None:
    """The span under this one, unless either lies over or under two."""
    if len(span.below) != 1:
        return None
    [lower] = span.below
    # Rows joined from pieces that overlap may each lie partly under the other, or under itself.
    return lower if len(lower.above) == 1 and lower.level > span.level else None
