"""The text map: a small network that says, at every fourth pixel, whether a line passes there.

Each cell also gives the line's height and angle, and points at its middle (native/textmap.pxi).
So a cell is a piece of a line, and neighbouring pieces that agree are a whole one.
"""

from itertools import pairwise

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices
from edgeread.core.bands import Alignment, Bands
from edgeread.core.models import Model
from edgeread.core.threads import ONE_THREAD, ThreadPool
from edgeread.detection.curves import curves_through

INPUTS = ("local-contrast-by-cell",)
CELL = _native.MAP_CELL
GRAIN = 16  # the network's coarsest stride; a plane is padded to a multiple of it
CONTEXT = 5 * GRAIN  # no pixel further from a cell than this has a say in it
SHARED_PIXELS = 60_000  # a thread's part of a plane is at least this large
# Neighbouring cells of one line. It is strict, or a few stray cells would chain two rows together.
NEIGHBOURS = Alignment(ratio=1.2, cosine=0.85, offset=0.15, gap=np.inf)
REACH = 1.5 * CELL / _native.MAP_PIECE  # in pieces' lengths, so that it suits any level
BATCH = 50_000  # pieces whose neighbours are held in memory at once
PRIOR_SUPPORT = 0.15  # cells' worth of doubt, which lowers the score of a line of very few


def normalised(plane: Bytes) -> Floats:
    """The network's input, as a batch of one: by row and column of cells, and then their pixels.

    A convolution over whole cells is several times as fast as one over single pixels.
    """
    rows, columns = (-(-side // GRAIN) * GRAIN // CELL for side in plane.shape)
    padded = np.zeros((1, rows, columns, CELL * CELL), np.float32)
    _native.normalise_contrast(plane, padded[0])
    return padded


def cells_of(model: Model, plane: Bytes, pool: ThreadPool = ONE_THREAD) -> Floats:
    """The map of a plane, by row and column. Threads take parts, with all the context of each."""
    inputs, axis = normalised(plane)[0], int(plane.shape[1] > len(plane))
    parts, grain = pool.parts(plane.size / SHARED_PIXELS), GRAIN // CELL

    def run(span: tuple[int, int]) -> Floats:
        start, stop = span
        first = max(start - CONTEXT // CELL, 0)
        seen = inputs.swapaxes(0, axis)[first : stop + CONTEXT // CELL].swapaxes(0, axis)
        cells: Floats = model.run(seen[None])[0][0].swapaxes(0, axis)
        return cells[start - first : stop - first].swapaxes(0, axis)

    if parts == 1:
        cells: Floats = model.run(inputs[None])[0][0]
    else:
        cuts = [inputs.shape[axis] // grain * part // parts * grain for part in range(parts + 1)]
        cells = np.concatenate(pool.map(run, list(pairwise(cuts))), axis)
    return cells[: -(-len(plane) // CELL), : -(-plane.shape[1] // CELL)]


def _labels(pieces: Bands) -> Indices:
    """The line that each piece is on."""
    centres, reach = pieces.centre, REACH * pieces.length[:, None]
    boxes = np.concatenate([centres - reach, centres + reach], 1)
    labels: Indices = np.arange(len(pieces))
    for start in range(0, len(pieces), BATCH):
        first, second = _native.points_in_boxes(boxes[start : start + BATCH], centres)
        first += start
        together = pieces.in_line(first, second, NEIGHBOURS)
        ends = labels[first[together]], labels[second[together]]
        labels = _native.groups(*ends, int(labels.max()) + 1)[labels]
    return labels


def linked(pieces: Bands) -> Bands:
    """The lines that the map's pieces form. Their scores lean to those of their surest cells."""
    if not len(pieces):
        return pieces
    labels = _labels(pieces)
    lines, weights = curves_through(pieces, labels), pieces.score**2
    support = np.bincount(labels, weights) + PRIOR_SUPPORT
    lines.score[:] = np.bincount(labels, weights * pieces.score) / support
    return lines
