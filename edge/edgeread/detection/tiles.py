"""The parts of a fine level that are worth mapping. Tiles keep the memory small on any page."""

import math
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Mask
from edgeread.detection.text_map import GRAIN
from edgeread.scene import Scene

SIDE = 24  # of a tile at most, in grains; one of this size stays in the processor's cache
HALO = GRAIN  # pixels round a tile that the map sees too; small print needs little context
ROOM = 2  # grains round small print in which its line may go on, or have neighbours
CUT_LINES = 5  # pieces at the tiles' outer edge; fewer may be clutter
VISIBLE = 4  # pixels: lower print may leave no trace on a level's map
SAMPLE, SAMPLES = (4 * GRAIN, 6 * GRAIN), 3  # the rows and columns of a sample, and their number
PROBED_LETTERS = 8  # so many in the samples are print, not chance
EDGE = 40  # grey levels between samples two pixels apart that count as a sharp edge
LEAST_EDGES = 8  # in a sample's rows: fewer can't be a line of print


class Tile(NamedTuple):
    """In a level's pixels. Its edges are multiples of GRAIN."""

    left: int
    top: int
    right: int
    bottom: int


def _covering(wanted: Mask, left: int = 0, top: int = 0) -> list[Tile]:
    """Tiles of even size over a mask of grains, each trimmed to the grains wanted in it."""
    down, across = (math.ceil(side / math.ceil(side / SIDE)) for side in wanted.shape)
    tiles = []
    for y in range(0, len(wanted), down):
        for x in range(0, wanted.shape[1], across):
            rows, columns = wanted[y : y + down, x : x + across].nonzero()
            if len(rows):
                first = left + x + int(columns.min()), top + y + int(rows[0])
                last = left + x + int(columns.max()) + 1, top + y + int(rows[-1]) + 1
                tiles.append(Tile(*(GRAIN * edge for edge in first + last)))
    return tiles


def all_over(scene: Scene, scale: float) -> list[Tile]:
    grains = [math.ceil(side * scale / GRAIN) for side in (scene.height, scene.width)]
    return _covering(np.ones(grains, bool))


def round_points(points: Floats, scale: float) -> list[Tile]:
    """Tiles that hold some points of the scene, with room round each."""
    grains = (points * (scale / GRAIN)).astype(int).clip(0)
    origin = (grains.min(0) - ROOM).clip(0)
    wanted = np.zeros((grains.max(0) - origin + ROOM + 1)[::-1], bool)
    wanted[tuple((grains - origin).T[::-1])] = True
    for _ in range(ROOM):
        for mask in (wanted, wanted.T):
            mask[1:] |= mask[:-1]
            mask[:-1] |= mask[1:]
    return _covering(wanted, *origin.tolist())


def within(points: Floats, scale: float, tiles: list[Tile]) -> Mask:
    """Which points of the scene lie in one of the tiles."""
    inside = np.zeros(len(points), bool)
    inside[_native.points_in_boxes(np.array(tiles, np.float32), points * np.float32(scale))[1]] = (
        True
    )
    return inside


def cut_print(scene: Scene, points: Floats, scale: float, tiles: list[Tile]) -> bool:
    """Whether print found in the tiles runs up to a part of the scene that they leave out."""
    steps = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)], np.float32) * (GRAIN / 4 / scale)
    beyond = (points[:, None] + steps).reshape(-1, 2)
    beyond = beyond[((beyond > 0) & (beyond < (scene.width, scene.height))).all(1)]
    return bool((~within(beyond, scale, tiles)).sum() >= CUT_LINES)


def busiest(scene: Scene, scale: float, known: Floats) -> list[Tile]:
    """The few samples of a level with the most sharp edges, away from the points already known."""
    step = max(round(2 / scale), 2)
    per_row, per_sample = round(SAMPLE[1] / scale / step), 6
    height, width = SAMPLE[0] / scale, per_row * step
    rows, columns = int(scene.height / height), scene.width // width
    if not rows or not columns:
        return []
    chosen = ((np.arange(rows * per_sample) + 0.5) * height / per_sample).astype(int)
    green = scene.pixels[:, : columns * width : step, int(scene.coloured)][chosen].astype(np.int16)
    sharp = np.abs(green - np.roll(green, 1, 1)) > EDGE
    edges = sharp.reshape(rows, per_sample, columns, per_row).sum((1, 3))
    x, y = (known / (width, height)).clip(0, (columns - 1, rows - 1)).astype(int).T
    edges[y, x] = 0
    best = (-edges).argsort(None, "stable")[:SAMPLES]
    places = [divmod(int(index), columns) for index in best if edges.flat[index] > LEAST_EDGES]
    corners = [(round(x * width * scale / GRAIN) * GRAIN, y * SAMPLE[0]) for y, x in places]
    return [Tile(x, y, x + SAMPLE[1], y + SAMPLE[0]) for x, y in corners]
