"""Training's way into the runtime's own crop and standardisation, so that the two can't differ."""

import numpy as np
from numpy.typing import NDArray

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.recognition.line_recognizer import ROWS
from edgeread.scene import PROJECTIONS


def cut(grey: NDArray[np.uint8], bands: Bands, width: int, standard: bool) -> Floats:
    """A strip for each band of the picture: (band, row, column)."""
    picture, projections = grey[:, :, None], [PROJECTIONS["intensity"]]
    widths = np.full(len(bands), width)
    strips, _ = _native.cut_strips(
        picture, picture, np.inf, projections, bands.rows, ROWS, widths, 0, standard
    )
    return strips.reshape(ROWS, len(bands), width).swapaxes(0, 1)


def standardised(pictures: NDArray[np.uint8], width: int) -> Floats:
    """Pictures of one size, each as a whole strip, as the network is given them."""
    count, rows, columns = pictures.shape
    middles = (np.arange(count) + 0.5) * rows
    starts, ends = (np.column_stack([np.full(count, x), middles]) for x in (0, columns))
    return cut(pictures.reshape(-1, columns), Bands.of(starts, ends, rows), width, standard=True)


def whole_strip(picture: NDArray[np.uint8]) -> Floats:
    """A cropped word or line in its own proportions, as a batch of one."""
    rows, columns = picture.shape
    band = Bands.of((0, rows / 2), (columns, rows / 2), rows)
    return standardised(picture[None], band.strip_width(ROWS, 8, ROWS))[:, None]
