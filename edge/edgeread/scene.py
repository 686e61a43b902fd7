"""A picture, the channels and pyramid levels searched in it, and the strips cut from it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core import stacked
from edgeread.core.arrays import Bytes, Floats, Indices
from edgeread.core.bands import Bands
from edgeread.core.threads import ONE_THREAD, ThreadPool

WORKING_PIXELS = 560 * 320  # the overview has at most this many, whatever its shape
FULL = 0.8  # a plane of this scale shows about all that the image does
# Linear channels, as 256ths of red, green and blue plus an offset. Strips are cut in these too.
PROJECTIONS = {
    "intensity": (77, 150, 29, 0),
    "red-green": (128, -128, 0, 128 * 255),
    "blue-yellow": (-64, -64, 128, 128 * 255),
    "red": (256, 0, 0, 0),
    "green": (0, 256, 0, 0),
    "blue": (0, 0, 256, 0),
}
_PROJECTIONS = list(PROJECTIONS.values())
CHANNELS = (*PROJECTIONS, "gradient", "hue", "saturation")
INTENSITY = CHANNELS.index("intensity")
SHARED_SAMPLES = 400_000  # scaling fewer than this doesn't pay for waking a thread
CROP_ROWS = 300  # a higher picture isn't taken for a crop of one line
ENOUGH_ROWS = 0.9  # of a strip's: print as high as this in the overview is cut from there


@dataclass(frozen=True)
class View:
    """One channel at one pyramid level and rotation, and how finely it is thresholded."""

    channel: str = "intensity"
    zoom: float = 1  # relative to the overview
    angle: float = 0  # degrees clockwise by which the text that it looks for is turned
    step: int = 8
    window: tuple[int, int, int, int] | None = None  # left, top, right, bottom; else the whole
    least_height: int = 4  # of a region, in pixels; a higher one holds only for a reduced plane


class Plane(NamedTuple):
    """A view's pixels, and the map from them to the scene's."""

    view: View
    pixels: Bytes
    origin: Floats
    axes: Floats  # a row for x and a row for y
    scene: "Scene"

    def to_scene(self, found: Bands) -> Bands:
        result = found.mapped(self.origin, self.axes, np.hypot(*self.axes[1]))
        channel = CHANNELS.index(self.view.channel)
        result.channel[:] = channel if channel < len(PROJECTIONS) else INTENSITY
        return result


def scaled(
    image: Bytes, channel: str, height: int, width: int, pool: ThreadPool = ONE_THREAD
) -> Bytes:
    """A linear channel of an image with a colour axis, at another size."""
    out, parts = np.empty((height, width), np.uint8), pool.parts(image.size / SHARED_SAMPLES)
    pool.map(lambda n: _native.scale(image, PROJECTIONS[channel], out, n, parts), range(parts))
    return out


def gradient(grey: Bytes) -> Bytes:
    """Eq. 4 of Neumann and Matas: the largest difference from one of the four neighbours."""
    result = np.zeros_like(grey)
    for image, out in ((grey, result), (grey.T, result.T)):
        step = np.maximum(image[1:], image[:-1]) - np.minimum(image[1:], image[:-1])
        np.maximum(out[1:], step, out=out[1:])
        np.maximum(out[:-1], step, out=out[:-1])
    return result


def hue(red: Floats, green: Floats, blue: Floats) -> Floats:
    angle = np.arctan2(math.sqrt(3) * (green - blue), 2 * red - green - blue)
    return np.asarray(angle % (2 * math.pi) * (255 / (2 * math.pi)))


def saturation(red: Floats, green: Floats, blue: Floats) -> Floats:
    least = np.minimum(np.minimum(red, green), blue)
    return np.asarray(255 - 255 * (3 * least + 1) / (red + green + blue + 1))


class Scene:
    """Grey or RGB pixels, which are never copied at full size and never changed.

    Every stage shares its work on them among the scene's `pool`.
    """

    def __init__(self, pixels: Bytes, pool: ThreadPool = ONE_THREAD) -> None:
        self.pool = pool
        self.pixels = pixels if pixels.ndim == 3 else pixels[:, :, None]
        self.height, self.width, colours = self.pixels.shape
        self.coloured = colours == 3
        self.scale = min(1.0, math.sqrt(WORKING_PIXELS / (self.height * self.width)))
        self.overview = self._scaled("intensity", View())
        self._sources = self.pixels, self.overview[:, :, None]

    def _scaled(self, channel: str, view: View) -> Bytes:
        left, top, right, bottom = view.window or (0, 0, self.width, self.height)
        factor = min(self.scale * view.zoom, 1)
        height, width = (max(round(side * factor), 1) for side in (bottom - top, right - left))
        coarser = channel == "intensity" and view.zoom < 1 and not view.window
        source = self.overview[:, :, None] if coarser else self.pixels[top:bottom, left:right]
        return scaled(source, channel, height, width, self.pool)

    def _channel(self, channel: str, view: View) -> Bytes:
        if channel == "gradient":
            return gradient(self._channel("intensity", view))
        if channel in ("hue", "saturation"):
            colours = [self._scaled(c, view).astype(np.float32) for c in ("red", "green", "blue")]
            return (hue if channel == "hue" else saturation)(*colours).astype(np.uint8)
        whole = (channel, view.zoom, view.window) == ("intensity", 1, None)
        return self.overview if whole else self._scaled(channel, view)

    def plane(self, view: View) -> Plane:
        pixels = self._channel(view.channel, view)
        height, width = pixels.shape
        corner, end = np.array(view.window or (0, 0, self.width, self.height), "f4").reshape(2, 2)
        stretch = (end - corner) / (width, height)
        if not view.angle:
            return Plane(view, pixels, corner, np.diag(stretch), self)
        cos, sin = math.cos(math.radians(view.angle)), math.sin(math.radians(view.angle))
        axes, middle = np.array([[cos, sin], [-sin, cos]]), np.array([width, height]) / 2
        half = np.maximum((np.abs(axes) @ middle * 2).round(), 1) / 2
        origin = middle - half @ axes
        turned = np.empty((int(2 * half[1]), int(2 * half[0])), np.uint8)
        _native.turn_plane(pixels, np.vstack([axes, origin]), turned)
        return Plane(view, turned, corner + origin * stretch, axes * stretch, self)

    def grey_strips(self, lines: Bands, rows: int, widths: Indices) -> tuple[Bytes, Indices]:
        """As `cut`, but as a picture, and always as the print lies."""
        plain = lines.copy()
        plain.stacked[:] = 0
        strips, firsts = self.cut(plain, rows, widths, standard=False)
        return strips.astype(np.uint8), firsts

    def _side_by_side(self, view: Bands, rows: int) -> Bytes:
        width = np.array([view.strip_width(stacked.PROBE_ROWS)])
        cells = stacked.letter_cells(view, self.grey_strips(view, stacked.PROBE_ROWS, width)[0])
        letters = self.grey_strips(cells, rows, np.full(len(cells), cells.strip_width(rows)))[0]
        return np.pad(letters, ((0, 0), (rows // 4, rows // 4)), "edge")

    def cut(
        self, lines: Bands, rows: int, widths: Indices, gap: int = 0, standard: bool = True
    ) -> tuple[Floats, Indices]:
        """The bands as strips side by side, `gap` columns apart, and the first column of each.

        Strips are standardised unless grey levels are asked for. Large print comes from the
        overview, which is quicker, and the rest from the full image. The letters of a stacked line
        that is cut on its own are set side by side, so any recognizer can read it.
        """
        if len(lines) == 1 and lines.stacked[0]:
            row = Scene(self._side_by_side(lines, rows))
            whole = Bands.of((0, rows / 2), (row.width, rows / 2), rows)
            return row.cut(whole, rows, widths, gap, standard)
        if self.height < CROP_ROWS and (lines.start_height > self.height).any():
            framed = self._framed
            shift = np.full(2, (framed.height - self.height) / 2, np.float32)
            return framed._cut(lines.mapped(shift, np.eye(2), 1), rows, widths, gap, standard)
        return self._cut(lines, rows, widths, gap, standard)

    @cached_property
    def _framed(self) -> "Scene":
        """A crop of one line, on its ground. Its edge, repeated, would lengthen the strokes."""
        margin = self.height // 2
        shape = self.height + 2 * margin, self.width + 2 * margin, self.pixels.shape[2]
        ground = np.median(self.pixels[:, :: 1 + self.width // 200], (0, 1))
        pixels = np.full(shape, ground, np.uint8)
        pixels[margin : margin + self.height, margin : margin + self.width] = self.pixels
        return Scene(pixels)

    def _cut(
        self, lines: Bands, rows: int, widths: Indices, gap: int, standard: bool
    ) -> tuple[Floats, Indices]:
        large = ENOUGH_ROWS * rows / self.scale
        return _native.cut_strips(
            *self._sources, large, _PROJECTIONS, lines.rows, rows, widths, gap, standard
        )
