"""Where the text map is run: the overview, its reductions, colour, and finer levels in tiles."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Mask
from edgeread.core.bands import Bands
from edgeread.core.models import Model, shipped
from edgeread.core.paths import MODELS
from edgeread.detection import colour, tiles
from edgeread.detection.text_map import CELL, INPUTS, cells_of, linked
from edgeread.detection.tiles import HALO, Tile
from edgeread.scene import CHANNELS, INTENSITY, Scene, scaled

REDUCTIONS = 2, 1.5  # from one level to the next; in one step, dots and bricks would give moiré
# The heights of the print that a level answers for, in its own pixels. They overlap a little.
FIRST_HEIGHTS, REDUCED_HEIGHTS, LAST_HEIGHTS = (2, 36), (9, 38), (9, 64)
COLOUR_ZOOM = 0.7  # cameras and JPEG keep less detail in colour than in brightness
LEAST_GAIN = 1.2  # a level that is less fine than this against the last one shows nothing new
PROBED_SCALE = 0.35  # print that an overview this small can't show may still be legible
PROBE_ZOOM = 8  # the probe then sees the sizes just below the overview's
LIKELY = 0.6  # the score from which a piece is evidence of small print
CONVINCING = 0.73  # the mean score of pieces that are print; a halftone's are weaker
CORE = 0.55  # the share of a line's height in which cells mark it
SUPERSEDED = 26  # pixels of a finer level: lower print is left to that level alone
STEEP = 1.4  # the slope of 55 degrees
SIDEWAYS, LEAST_STEEP = 0.35, 4  # the share and the number of steep pieces in a sideways picture
QUARTER_TURN = np.array([[0, 1], [-1, 0]], np.float32)
LEGIBLE = 4.5  # pixels of the scene: a lower line can't be read, and is often a row of dots
PRECISION = (3, 8), (0.8, 1)  # heights in a level's pixels, and the share of its score they keep


class Level(NamedTuple):
    pixels: Bytes
    channel: str
    heights: tuple[float, float]


def pyramid(scene: Scene, channel: str, scale: float) -> list[Level]:
    """A channel at a scale, and its reductions down to one in which print can't be too large."""
    size = max(round(scene.height * scale), 1), max(round(scene.width * scale), 1)
    overview = channel == "intensity" and scale == scene.scale
    pixels = scene.overview if overview else scaled(scene.pixels, channel, *size, scene.pool)
    levels = [Level(pixels, channel, FIRST_HEIGHTS)]
    while min(pixels.shape) > REDUCED_HEIGHTS[1]:
        for reduction in REDUCTIONS:
            size = round(len(pixels) / reduction), round(pixels.shape[1] / reduction)
            pixels = scaled(pixels[:, :, None], "intensity", *size)
        levels.append(Level(pixels, channel, REDUCED_HEIGHTS))
    lowest = levels[-1].heights[0]
    return [*levels[:-1], Level(pixels, channel, (lowest, LAST_HEIGHTS[1]))]


def _steep(pieces: Bands) -> Mask:
    across, down = np.abs(pieces.end - pieces.start).T
    return np.asarray(down > STEEP * across)


def _evident(pieces: Bands, least_mean: float) -> Floats:
    """The heights of the likely pieces, or none if the scores of all are low on average."""
    convincing = pieces.score.sum() >= least_mean * len(pieces)
    likely: Mask = (pieces.score > LIKELY) & convincing
    return pieces[likely].height


def letters(heights: Floats, scale: float) -> float:
    """About how many letters a level's pieces of these heights stand for."""
    pixels = heights * scale
    return float((CELL / pixels / np.maximum(CORE * pixels / CELL, 1)).sum())


@dataclass(frozen=True)
class MapSearch:
    """A source of lines of every size and angle, each scored by the text map."""

    zoom: float = 1  # of the first level, against the overview
    least_cell: float = 0.45  # the probability from which a cell counts
    least_line: float = 0.4
    least_height: float = 0  # pixels of a level: lower lines are left to another search
    small: float = 8  # pixels of a level: lower print is measured better on a finer one
    least_small: float = 30  # letters of such print that make a finer level worth its time
    wanted: float = 10.5  # the height in pixels that the finer level gives them
    most_scale: float = 1.5  # enlarging further shows the map nothing more
    models: Path = MODELS

    @property
    def model(self) -> Model:
        return shipped("text-map", INPUTS, self.models)

    def _level_pieces(self, scene: Scene, level: Level, turned: bool = False) -> Bands:
        pixels = np.ascontiguousarray(np.rot90(level.pixels)) if turned else level.pixels
        cells = cells_of(self.model, pixels, scene.pool)
        across, down = scene.width / level.pixels.shape[1], scene.height / len(level.pixels)
        stretch, channel = (
            (down, across) if turned else (across, down),
            CHANNELS.index(level.channel),
        )
        pieces = Bands(
            _native.map_pieces(cells, self.least_cell, level.heights, (0, 0), stretch, channel)
        )
        return pieces.mapped(np.array([scene.width, 0]), QUARTER_TURN, 1) if turned else pieces

    def _pyramid_pieces(self, scene: Scene, levels: list[Level]) -> Bands:
        """The map knows level print best, so it sees a sideways picture turned as well."""
        pieces = Bands.joined(scene.pool.map(partial(self._level_pieces, scene), levels))
        steep = _steep(pieces)
        if pieces.score @ steep < max(SIDEWAYS * pieces.score.sum(), LEAST_STEEP):
            return pieces
        map_turned = partial(self._level_pieces, scene, turned=True)
        others = Bands.joined(scene.pool.map(map_turned, levels))
        return Bands.joined([pieces[~steep], others[_steep(others)]])

    def _tile_pieces(self, scene: Scene, scale: float, channel: int, tile: Tile) -> Bands:
        """Tiles abut, and each is seen with a halo, so their pieces link across the seams."""
        before = min(tile.left, HALO), min(tile.top, HALO)
        left, top = round((tile.left - before[0]) / scale), round((tile.top - before[1]) / scale)
        right, bottom = round((tile.right + HALO) / scale), round((tile.bottom + HALO) / scale)
        window = scene.pixels[top:bottom, left:right]
        if not window.size:
            return Bands.empty()
        height, width = (max(round(side * scale), 1) for side in window.shape[:2])
        cells = cells_of(self.model, scaled(window, CHANNELS[channel], height, width))
        cells = cells[before[1] // CELL :, before[0] // CELL :]
        cells = cells[: (tile.bottom - tile.top) // CELL, : (tile.right - tile.left) // CELL]
        stretch = window.shape[1] / width, len(window) / height
        origin = left + before[0] * stretch[0], top + before[1] * stretch[1]
        return Bands(
            _native.map_pieces(cells, self.least_cell, FIRST_HEIGHTS, origin, stretch, channel)
        )

    def _tiled(
        self, scene: Scene, scale: float, chosen: list[Tile], channel: int = INTENSITY
    ) -> Bands:
        map_tile = partial(self._tile_pieces, scene, scale, channel)
        return Bands.joined(scene.pool.map(map_tile, chosen))

    def _finer_scale(self, heights: Floats, scale: float) -> float | None:
        """The scale that print of these heights needs, if that would show more than this one."""
        finer = min(self.wanted / float(np.median(heights)), self.most_scale)
        return finer if finer > LEAST_GAIN * scale else None

    def _lines(self, pieces: Bands, scale: float) -> Bands:
        lines = linked(pieces)
        lines.score[:] *= np.interp(lines.height * scale, *PRECISION)
        least_height = max(LEGIBLE, self.least_height / scale)
        return lines[(lines.score >= self.least_line) & (lines.height >= least_height)]

    def _refined(self, scene: Scene, pieces: Bands, scale: float) -> Bands:
        """Lines from a level's pieces. Small print is mapped again, on ever finer levels.

        Those go by the pieces and not by lines, because rows that are too small run together.
        After the first they must convince, or a halftone's dots would lead on to the finest.
        """
        found: list[Bands] = []
        while True:
            small = pieces[pieces.height * scale < self.small]
            heights = _evident(small, CONVINCING if found else 0)
            enough = letters(heights, scale) >= self.least_small
            if not (enough and (finer := self._finer_scale(heights, scale))):
                return Bands.joined([*found, self._lines(pieces, scale)])
            channel = int(np.bincount(small.channel).argmax())
            chosen = tiles.round_points(small.centre, finer)
            fine = self._tiled(scene, finer, chosen, channel)
            unseen = fine[fine.height * scale < self.small]  # it may have passed for a texture
            if tiles.cut_print(scene, unseen.centre, finer, chosen):
                chosen = tiles.all_over(scene, finer)
                fine = self._tiled(scene, finer, chosen, channel)
            superseded = tiles.within(pieces.centre, finer, chosen)
            superseded &= (pieces.height * finer < SUPERSEDED) & (pieces.channel == channel)
            found.append(self._lines(pieces[~superseded], scale))
            pieces, scale = fine, finer

    def _hidden_scale(self, scene: Scene, scale: float, known: Bands) -> float | None:
        """The scale for print too small for the overview to show, if a few samples have any."""
        probe = min(PROBE_ZOOM * scene.scale, 1)
        seen = self._tiled(scene, probe, tiles.busiest(scene, probe, known.centre))
        heights = _evident(seen[seen.height * scale < tiles.VISIBLE], CONVINCING)
        enough = letters(heights, probe) >= tiles.PROBED_LETTERS
        return self._finer_scale(heights, scale) if enough else None

    def __call__(self, scene: Scene) -> Bands:
        scale = min(scene.scale * self.zoom, self.most_scale)
        levels = pyramid(scene, "intensity", scale)
        if channel := colour.striped_channel(scene):
            levels += pyramid(scene, channel, scene.scale * COLOUR_ZOOM)
        pieces = self._pyramid_pieces(scene, levels)
        if scene.scale < PROBED_SCALE and (finer := self._hidden_scale(scene, scale, pieces)):
            large = pieces[(pieces.height * finer >= SUPERSEDED) | (pieces.channel != INTENSITY)]
            fine = self._tiled(scene, finer, tiles.all_over(scene, finer))
            large_lines = self._refined(scene, large, scale)
            return Bands.joined([large_lines, self._refined(scene, fine, finer)])
        return self._refined(scene, pieces, scale)
