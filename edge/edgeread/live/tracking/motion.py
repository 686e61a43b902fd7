"""Camera motion, sharpness and change, measured on thumbnails of every frame."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats
from edgeread.live.tracking.places import Similarity
from edgeread.scene import scaled

THUMBNAIL_PIXELS = 320 * 180
NOISE = 12  # grey levels, after a thumbnail has averaged the sensor's noise
# For each pyramid level, its reduction, the pixels skipped and the steps: to follow the camera from
# frame to frame, and to take out the errors that add up over several.
Levels = tuple[tuple[int, int, int], ...]
FOLLOWING: Levels = ((8, 1, 4), (4, 2, 2), (2, 4, 2))
CORRECTING: Levels = ((4, 2, 2), (2, 3, 3))
IDENTITY = np.eye(3)


class Thumbnail:
    """A frame's thumbnail."""

    def __init__(self, pixels: Bytes) -> None:
        self.shape = pixels.shape[:2]
        self.scale = min(1.0, math.sqrt(THUMBNAIL_PIXELS / math.prod(self.shape)))
        self.pixels = _reduced(pixels, 1 / self.scale)

    @cached_property
    def pyramid(self) -> dict[int, Bytes]:
        levels = {1: self.pixels}
        for factor in (2, 4, 8):
            levels[factor] = _reduced(levels[factor // 2], 2)
        return levels

    @cached_property
    def brightness(self) -> float:
        return float(self.pyramid[4].mean())

    @cached_property
    def sharpness(self) -> float:
        """The energy of fine edges against coarse ones, in the worse direction. 0 if flat."""
        rows, ratios = self.pixels.astype(np.int16), []
        for lines in (rows[::4], rows.T[::4]):
            fine, coarse = ((lines[:, k:] - lines[:, :-k]).ravel().astype("f4") for k in (1, 4))
            ratios.append(float(fine @ fine / (coarse @ coarse + 40 * len(coarse) + 1)))
        return min(ratios)

    def same_as(self, other: "Thumbnail") -> bool:
        if self.shape != other.shape:
            return False
        return bool(
            (np.maximum(self.pixels, other.pixels) - np.minimum(self.pixels, other.pixels)).max()
            <= NOISE
        )


def _reduced(pixels: Bytes, factor: float) -> Bytes:
    height, width = (max(round(side / factor), 1) for side in pixels.shape[:2])
    return scaled(np.atleast_3d(pixels), "intensity", height, width)


class Motion(NamedTuple):
    back: Floats = IDENTITY  # from the later frame's pixels to the earlier one's
    gain: float = 1.0  # of exposure

    def then(self, later: "Motion") -> "Motion":
        return Motion(self.back @ later.back, self.gain * later.gain)

    @property
    def forward(self) -> Similarity:
        """From the earlier frame's pixels to the later one's."""
        xx, _, x0, yx, _, y0 = self.at(1)
        return Similarity(1 / complex(xx, yx), -complex(x0, y0) / complex(xx, yx))

    def at(self, scale: float) -> list[float]:
        """The map between the frames when both are scaled."""
        (xx, xy, x0), (yx, yy, y0), _ = self.back.tolist()
        return [xx, xy, x0 * scale, yx, yy, y0 * scale]

    def travel(self, shape: tuple[int, ...]) -> float:
        """How far the frame's corners move at most, as a share of its diagonal."""
        xx, xy, x0, yx, yy, y0 = self.at(1)
        corners = ((x, y) for x in (0, shape[1]) for y in (0, shape[0]))
        moves = (
            math.dist((x, y), (xx * x + xy * y + x0, yx * x + yy * y + y0)) for x, y in corners
        )
        return max(moves) / math.hypot(*shape)


def changes(
    earlier: Thumbnail, later: Thumbnail, motion: Motion, slack: float, factor: int = 1
) -> Bytes:
    """A thumbnail that is 1 where the view has changed, and 2 where it is new."""
    before, after = earlier.pyramid[factor][:, :, None], later.pyramid[factor]
    return _native.changed_pixels(
        before, after, motion.at(later.scale / factor), motion.gain, NOISE, slack
    )


def refined(earlier: Thumbnail, later: Thumbnail, motion: Motion, levels: Levels) -> Motion:
    """Shift, zoom, turn and gain by Lucas-Kanade."""
    for factor, skip, steps in levels:
        before, after = earlier.pyramid[factor][:, :, None], later.pyramid[factor]
        scale = later.scale / factor
        (xx, xy, x0, yx, yy, y0), gain = _native.refine_motion(
            before, after, motion.at(scale), motion.gain, skip, steps
        )
        motion = Motion(np.array([[xx, xy, x0 / scale], [yx, yy, y0 / scale], [0, 0, 1]]), gain)
    return motion


def motion_between(earlier: Thumbnail, later: Thumbnail) -> Motion | None:
    """None if no motion of the camera explains the change."""
    if earlier.shape != later.shape:
        return None
    motion = refined(earlier, later, Motion(), FOLLOWING)
    plausible = motion.travel(later.shape) < 0.25 and 0.6 < motion.gain < 1.6
    return (
        motion
        if plausible and changes(earlier, later, motion, 0.7, 4).astype(bool).mean() < 0.3
        else None
    )
