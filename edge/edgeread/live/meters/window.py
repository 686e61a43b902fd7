"""A region's box and its surroundings, cut upright from a frame, and followed after a nudge."""

import math
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes, Floats
from edgeread.core.bands import Bands
from edgeread.results import Box
from edgeread.scene import Scene, scaled
from edgeread.settings import Region

BOX_PIXELS = 640 * 360  # a larger box is reduced
LONG_BOX_ROWS = 160  # and so is a higher one that is as long as a line
BESIDE, ABOVE = 0.6, 0.2  # margins, in heights of the box, in which a number's overrun shows
LANDMARK_PIXELS = 320 * 180
FINEST = 0.08  # cycles a pixel: finer detail no longer matches after a turn of two degrees
LEAST_LIKENESS = 0.33  # of a perfect match; a turn of four degrees leaves about this much
FARTHEST = 0.2  # of the frame: a camera that has moved further was aimed anew

Shift = tuple[float, float]  # right and down, as shares of the frame
NO_SHIFT = 0.0, 0.0


def band_of(region: Region, width: int, height: int, shift: Shift = NO_SHIFT) -> Bands:
    """The region's box in a frame, turned about its middle."""
    corners = (np.reshape(region.box, (2, 2)) + shift) * (width, height)
    (length, tall), middle = corners[1] - corners[0], corners.mean(0)
    turn = math.radians(region.angle)
    half = np.array([math.cos(turn), math.sin(turn)]) * max(length, 1) / 2
    return Bands.of(middle - half, middle + half, max(tall, 1))


def corners_of(band: Bands) -> Box:
    return tuple((round(x, 1), round(y, 1)) for x, y in band.corners[0].tolist())


class Window(NamedTuple):
    """Where in a frame the pixels are taken from."""

    band: Bands  # the box with its margins
    size: tuple[int, int]  # of the pixels
    box: tuple[float, float, float, float]  # left, top, right, bottom, in those pixels
    frame: tuple[int, int]

    @classmethod
    def of(cls, region: Region, pixels: Bytes, shift: Shift = NO_SHIFT) -> "Window":
        frame = pixels.shape[1], pixels.shape[0]
        box = band_of(region, *frame, shift)
        length, height = float(box.length[0]), float(box.height[0])
        scale = min(math.sqrt(BOX_PIXELS / (length * height)), 1)
        if length > 2 * height:
            scale = min(scale, LONG_BOX_ROWS / height)
        beside, above = BESIDE * min(height, length / 3), ABOVE * min(height, length / 3)
        reach = box.direction * beside
        band = Bands.of(box.start - reach, box.end + reach, height + 2 * above)
        size = round((length + 2 * beside) * scale), round((height + 2 * above) * scale)
        left, top = beside * scale, above * scale
        return cls(
            band,
            (max(size[0], 1), max(size[1], 1)),
            (left, top, size[0] - left, size[1] - top),
            frame,
        )

    def cut(self, scene: Scene) -> Floats:
        """Grey levels."""
        return scene.cut(self.band, self.size[1], np.array([self.size[0]]), standard=False)[0]

    def to_frame(self, lines: Bands) -> Bands:
        (origin, right, _, below), (width, height) = self.band.corners[0], self.size
        axes = np.array([(right - origin) / width, (below - origin) / height])
        return lines.mapped(origin, axes, float(self.band.height[0]) / height)


class Landmarks:
    """The edges of a whole view, in a form that shows how far another view is shifted from it."""

    def __init__(self, pixels: Bytes) -> None:
        height, width = pixels.shape[:2]
        scale = min(math.sqrt(LANDMARK_PIXELS / (height * width)), 1)
        self._shape = max(round(height * scale), 1), max(round(width * scale), 1)
        grey = scaled(np.atleast_3d(pixels), "intensity", *self._shape).astype(np.float32)
        taper = np.outer(*map(np.hanning, self._shape)) ** 0.25  # or the borders would match
        spectrum = np.fft.rfft2((grey - grey.mean()) * taper)
        self._phases = spectrum / (np.abs(spectrum) + 1e-6)  # which leaves out the lighting

    def shift_to(self, later: "Landmarks") -> Shift | None:
        """By phase correlation. None if the views have too little in common."""
        if later._shape != self._shape:
            return None
        rows, columns = self._shape
        frequencies = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns))
        weights = np.exp(-((frequencies / FINEST) ** 2))
        likeness = np.fft.irfft2(weights * later._phases * self._phases.conj(), self._shape)
        likeness /= np.fft.irfft2(weights, self._shape)[0, 0]
        peak = np.unravel_index(likeness.argmax(), self._shape)
        down, right = ((np.divide(peak, self._shape) + 0.5) % 1 - 0.5).tolist()
        plausible = likeness.max() > LEAST_LIKENESS and math.hypot(right, down) < FARTHEST
        return (round(right, 6), round(down, 6)) if plausible else None
