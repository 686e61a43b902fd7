"""Pieces and repeats of one printed line, made into one."""

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices, Mask
from edgeread.core.bands import Alignment, Bands, Tolerance
from edgeread.detection.curves import curves_through, steadied

STIFFNESS = 0.25  # low, because verified pieces are measured well enough to follow
# The verifier's strip of the longer candidate shows the shorter one too, at a size it can judge.
SHOWN = Tolerance(least_height=0.6, most_height=1.35, offset=0.35, gap=0.7, whole=True)
# Verified pieces that are at most a word's space apart.
SAME_LINE = Tolerance(least_height=0.62, most_height=1.6, offset=0.42, gap=0.5, whole=False)
PIECE = 0.7  # heights: the length of the pieces in which lines are compared
# Pieces of one line. A wider gap is a gutter or lies between cells; the map itself bridges the
# wider spaces of monospaced and letter-spaced print, because it sees their rhythm.
CONTINUES = Alignment(ratio=1.55, cosine=0.9, offset=0.33, gap=0.9)
BEATEN, SWALLOWED = 0.4, 0.7  # the shares of a line that better ones, or one as good, must cover
LINE_PITCH = 1.5  # heights that a line accounts for, of a taller one that it lies in
STUB = 2  # pieces: a repeat that adds no more than these only overshoots the better line's ends
WORD = 1.5  # heights: a shorter line may be an emblem, which has no claim on the print in it
# Times that a heading is higher than the print that it may overlap. Beyond that, a stroke of the
# heading could hold the lower line, which is then a pattern, such as a row of lamps.
SMALL_PRINT = 1.8, 8
SURE, LEAST_SMALL = 0.78, 2.0  # the score and the length in heights that such print needs
NEARLY = 0.05  # scores that differ by less are equally good
LENGTH_MERIT = 0.03  # a long line is better evidence than a short one with the same score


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


def _is_small_print(lines: Bands, others: Bands) -> Mask:
    """Which lines are sure print beside the others, whose bands may take them in.

    From afar, a whole paragraph can pass for one letter.
    """
    ratios, (least, most) = others.height / lines.height, SMALL_PRINT
    small = (ratios > least) & ((ratios < most) | (others.aspect < WORD))
    return small & (lines.score >= SURE) & (lines.aspect > LEAST_SMALL)


def _unbeaten(
    lines: Bands, owner: Indices, counts: Indices, first: Indices, second: Indices
) -> Mask:
    """Which lines are left, given the pairs of their pieces that lie across each other.

    Lines are numbered best first. One loses to the better lines that cover much of it, and then to
    a nearly as good one that covers nearly all of it, as a large letter does a pattern inside it.
    """
    total = len(counts)
    if not len(first):
        return np.ones(total, bool)
    piece, other = np.concatenate([first, second]), owner[np.concatenate([second, first])]
    piece, other = np.divmod(np.unique(piece * total + other), total)
    pairs, covered = np.unique(other * total + owner[piece], return_counts=True)
    winners, losers = np.divmod(pairs, total)
    heights, scores = lines.height, lines.score
    contested = ~_is_small_print(lines[losers], lines[winners])
    winners, losers, covered = winners[contested], losers[contested], covered[contested]
    better = winners < losers
    depth = np.minimum(LINE_PITCH * heights[winners] / heights[losers], 1)
    beaten = np.bincount(losers, covered * depth * better, total) >= BEATEN * counts
    swallowed = (covered >= SWALLOWED * counts[losers]) & (
        scores[winners] > scores[losers] - NEARLY
    )
    swallowed &= lines.aspect[winners] > WORD
    order = np.concatenate([np.flatnonzero(better & beaten[losers]), np.flatnonzero(swallowed)])
    return _native.survivors(winners[order], losers[order], total)


def _rejoined(lines: Bands, pieces: Bands, owner: Indices, groups: Indices) -> Bands:
    """One line for each group, from the pieces that are left. A line on its own is unchanged."""
    left = np.bincount(owner, minlength=len(lines)) > 0
    shared = np.bincount(groups, left)[groups] > 1
    chosen = shared[owner]
    if not chosen.any():
        return lines[left]
    labels = np.unique(groups[owner[chosen]], return_inverse=True)[1]
    return Bands.joined([lines[left & ~shared], curves_through(pieces[chosen], labels)])


def one_each(lines: Bands) -> Bands:
    """Each printed line once, from lines of any source that may repeat, continue or cross.

    Lines are compared piece by piece, so it doesn't matter how they bend. Where two agree, the
    better one's pieces are kept, and the other adds only what lies beyond them.
    """
    if len(lines) < 2:
        return lines
    aspect = lines.aspect
    order = (-lines.score - LENGTH_MERIT * np.log1p(aspect)).argsort(kind="stable")
    lines, counts = lines[order], (aspect[order] / PIECE).astype(np.int64) + 1
    pieces, owner = lines.diced(counts), np.arange(len(lines)).repeat(counts)
    centres = pieces.centre
    first, second = pieces.near(centres, reach=CONTINUES.gap + PIECE / 2)
    apart = owner[first] != owner[second]
    if not apart.any():
        return lines
    first, second = first[apart], second[apart]
    along, down = np.abs(pieces[first].locate(centres[second]) - 0.5)
    overlap = (along * pieces.aspect[first] < 0.6 * PIECE) & (down < 0.5)
    agree = pieces.in_line(first, second, CONTINUES)
    clash = overlap & ~agree
    kept = _unbeaten(lines, owner, counts, first[clash], second[clash])[owner]
    agree &= kept[first] & kept[second]
    kept[np.maximum(first, second)[agree & overlap]] = False
    left = np.bincount(owner, kept)
    kept &= ((left > STUB) | (2 * left > counts))[owner]
    groups = _native.groups(owner[first[agree]], owner[second[agree]], len(lines))
    return _rejoined(lines, pieces[kept], owner[kept], groups)


def whole_lines(lines: Bands) -> Bands:
    """The default's merging stage."""
    return steadied(one_each(lines))
