"""Which of a source's lines are read as they are, and which are looked at more closely first."""

from dataclasses import dataclass

import numpy as np

from edgeread.core.arrays import Mask
from edgeread.core.bands import Bands

LONE = 1.5  # heights: a shorter seed is one shape, which clutter often passes for
ROW, LIKE_SIZE = 30, 1.8  # heights that a table's row reaches, and the ratio of its cells' heights
OFF_ROW = 0.7  # heights from a label's middle line, within which its value lies


def _in_a_row(seeds: Bands, labels: Bands) -> Mask:
    """Which seeds lie on the course of a label of their size, as a table's value does."""
    label, seed = labels.near(seeds.centre, reach=ROW)
    down = labels[label].locate(seeds.centre[seed])[1]
    alike = np.abs(np.log(labels.height[label] / seeds.height[seed])) < np.log(LIKE_SIZE)
    return np.bincount(seed, alike & (np.abs(down - 0.5) < OFF_ROW), len(seeds)) > 0


@dataclass(frozen=True)
class Triage:
    """Thresholds on the scores of seeds, the lines that the sources give."""

    sure: float = 0.8  # such a seed is read unverified, if it is long
    long: float = 3.5  # heights, over which the errors of a line's cells average out
    likely: float = 0.64  # it is read even if the verifier finds nothing, unless it stands alone
    discount: float = 0.05  # off its score in that case, which also lets a verified line replace it
    least_searched: float = 0.6  # regions seldom find a line round a weaker seed
    most_searched: int = 1  # seeds that aren't sure, round which Extremal Regions are searched

    def _settled(self, seeds: Bands) -> Mask:
        return (seeds.score >= self.sure) & (seeds.aspect >= self.long)

    def to_verify(self, seeds: Bands) -> Bands:
        return seeds[~self._settled(seeds)]

    def to_search(self, seeds: Bands) -> Bands:
        """Large ones first: they are fewer, and the map measures them worst."""
        plausible = (seeds.score >= self.least_searched) & (seeds.aspect >= LONE)
        doubtful = seeds[plausible & (seeds.score < self.sure)]
        merit = doubtful.score * np.sqrt(doubtful.length)
        return doubtful[(-merit).argsort(kind="stable")[: self.most_searched]]

    def trusted(self, seeds: Bands) -> Bands:
        kept = seeds[seeds.score >= self.likely]
        lone, sure = kept.aspect < LONE, kept.score >= self.sure
        if len(weak := np.flatnonzero(lone & ~sure)):
            kept = kept.without(weak[~_in_a_row(kept[weak], kept[sure & ~lone])])
        kept.score[~self._settled(kept)] -= self.discount
        return kept
