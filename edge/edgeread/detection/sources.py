"""Sources of candidate lines. Each gives bands in the scene's pixels, and nothing more."""

from collections.abc import Callable
from typing import NamedTuple

from edgeread.core.bands import Bands
from edgeread.detection.letters import Letters
from edgeread.scene import Plane, Scene, View

Source = Callable[[Scene], Bands]


class RegionSearch(NamedTuple):
    """What the Extremal Region engine found in one view."""

    plane: Plane
    letters: Letters
    candidates: Bands


def search_regions(
    scene: Scene,
    view: View,
    letters: Callable[[Plane], Letters],
    grouping: Callable[[Letters], Bands],
) -> RegionSearch:
    plane = scene.plane(view)
    found = letters(plane)
    return RegionSearch(plane, found, plane.to_scene(grouping(found)))
