"""Letters that stand upright, one under another, as on a hotel's sign or in vertical Chinese."""

import numpy as np

from edgeread.core.arrays import Bytes
from edgeread.core.bands import Bands

PROBE_ROWS = 20
RIM = 2  # rows at each side of the probe, where a sign's own edge may run
QUIET, BUSY = 5, 75  # percentiles of the probe's contrast that stand for a gap and for a letter
LEAST_SIZE = 0.6  # of the view's width: parts of one character, such as a dot, may be lower
ONE_LETTER = 1.2  # letter sizes within which several runs of ink are one character
SPECK = 0.4  # letter sizes: a lower run on its own is a border or a screw
MARGIN = 1.3  # the height of a letter's cell, in letter sizes


def _runs(probe: Bytes) -> list[list[int]]:
    """The first and the last column, plus one, of each stretch with ink."""
    contrast = np.ptp(probe[RIM:-RIM], axis=0)
    inked = contrast > np.percentile(contrast, (QUIET, BUSY)).mean()
    edges = np.flatnonzero(np.diff(inked, prepend=False, append=False))
    return list(edges.reshape(-1, 2).tolist())


def letter_cells(view: Bands, probe: Bytes) -> Bands:
    """A level band across each letter of a view, given the view's strip of PROBE_ROWS rows."""
    runs, width = _runs(probe), probe.shape[1]
    if not runs:
        return view
    size = max(float(np.median([stop - start for start, stop in runs])), LEAST_SIZE * PROBE_ROWS)
    letters = runs[:1]
    for start, stop in runs[1:]:
        if stop - letters[-1][0] <= ONE_LETTER * size:
            letters[-1][1] = stop
        else:
            letters.append([start, stop])
    middles = [(start + stop) / 2 for start, stop in letters if stop - start > SPECK * size]
    if not middles:
        return view
    whole, along = view.repeat(len(middles)), np.array(middles, np.float32) / width
    height = MARGIN * size / width * float(view.length[0])
    return Bands.of(whole.points(along, 1), whole.points(along, 0), height, channel=whole.channel)
