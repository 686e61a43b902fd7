"""The Extremal Region search of the places that the text map is unsure of.

Each place is cut out level, at the size and in the channel that the map suggests, and all are laid
side by side in one small plane, so that one search serves them all.
"""

from collections.abc import Callable

import numpy as np

from edgeread.core.bands import Bands
from edgeread.detection.letters import Letters
from edgeread.detection.sources import RegionSearch
from edgeread.scene import Plane, Scene, View

ROWS = 36
ALONG, ACROSS = 1.5, 0.6  # heights of room round a seed, which may be short, small or askew
VIEW = View(step=8, least_height=7)  # lower regions are far smaller than the seed's letters
_IDENTITY = np.eye(2, dtype=np.float32)


def search_seeds(
    scene: Scene,
    seeds: Bands,
    letters: Callable[[Plane], Letters],
    grouping: Callable[[Letters], Bands],
) -> RegionSearch:
    windows = seeds.padded(along=ALONG, across=ACROSS)
    widths = (windows.aspect * ROWS).astype(np.int64) + 1
    pixels, firsts = scene.grey_strips(windows, ROWS, widths)
    plane = Plane(VIEW, pixels, np.zeros(2, np.float32), _IDENTITY, scene)
    found = letters(plane)
    chains = grouping(found)
    own = firsts.searchsorted(chains.centre[:, 0], "right").clip(1) - 1
    windows, candidates = windows[own], chains.copy()
    for point, placed in ((chains.start, candidates.start), (chains.end, candidates.end)):
        along = ((point[:, 0] - firsts[own]) / widths[own]).clip(0, 1)
        placed[:] = windows.points(along, point[:, 1] / ROWS)
    candidates.end_heights[:] *= (windows.height / ROWS)[:, None]
    candidates.bend[:], candidates.channel[:] = 0, windows.channel
    return RegionSearch(plane, found, candidates)
