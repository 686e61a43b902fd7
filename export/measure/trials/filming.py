"""A simulated hand-held camera: sway, tremor, motion blur, changing exposure and sensor noise."""

import math
import random
from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from export.measure.trials.studio import Pixels

FPS = 15
EXPOSURE = 0.02  # seconds for which the shutter is open
SWING = 0.5  # seconds that the camera takes to arrive at a new view
# The arm's drift, the wrist's sway and the hand's tremor: cycles a second, and relative size.
RHYTHMS = ((0.35, 1.0), (1.4, 0.4), (8.0, 0.06))
SHIFT, TURN, ZOOM = 12, 1.5, 0.015  # the drift's size in pixels, in degrees and as a share
FLICKER = 0.06  # the share by which automatic exposure wanders
GRAIN, GRAIN_FRAMES = 3, 4  # grey levels of sensor noise, and the patterns that take turns


class Hand:
    """Holds a camera of a given frame size, and is never quite still."""

    def __init__(self, rng: random.Random, size: tuple[int, int]) -> None:
        self._size, self._rng = size, rng
        self._phases = [[rng.uniform(0, math.tau) for _ in RHYTHMS] for _ in range(5)]
        noise = np.random.default_rng(rng.getrandbits(32))
        grain = GRAIN * noise.standard_normal((GRAIN_FRAMES, size[1], size[0], 1), np.float32)
        self._grain = grain.round().astype(np.int8).repeat(3, 3)

    def _wander(self, time: float) -> list[float]:
        """Five independent motions: across, down, turn, zoom and exposure."""
        return [
            sum(
                size * math.sin(math.tau * rate * time + phase)
                for (rate, size), phase in zip(RHYTHMS, phases, strict=True)
            )
            for phases in self._phases
        ]

    def _glimpse(self, view: Pixels, time: float, arriving: bool) -> Pixels:
        across, down, turn, zoom, _ = self._wander(time)
        width, height = self._size
        warp = cv2.getRotationMatrix2D((width / 2, height / 2), TURN * turn, 1 + ZOOM * zoom)
        to_go = width * (1 - time / SWING) ** 2 if arriving and time < SWING else 0
        warp[:, 2] += np.array([SHIFT * across + to_go, SHIFT * down])
        return cv2.warpAffine(view, warp, self._size, borderMode=cv2.BORDER_REPLICATE)

    def frame(self, view: Pixels, time: float, arriving: bool = False) -> Pixels:
        """The view at a time. If `arriving`, the camera swings onto it from time 0."""
        samples = 8 if arriving and time < SWING else 2  # fast motion needs more to look smooth
        light = np.zeros(view.shape, np.float32)
        for moment in np.linspace(time, time + EXPOSURE, samples).tolist():
            cv2.accumulate(self._glimpse(view, moment, arriving), light)
        gain = (1 + FLICKER * self._wander(time / 2)[-1]) / samples
        grain = self._grain[self._rng.randrange(GRAIN_FRAMES)]
        return cv2.add(cv2.convertScaleAbs(light, alpha=gain), grain, dtype=cv2.CV_8U)


def write_clip(path: Path, frames: Iterable[Pixels], fps: Fraction | int = FPS) -> None:
    """As H.264, at about a phone's quality."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", fps, {"crf": "21", "preset": "superfast"})
        for number, pixels in enumerate(frames):
            if number == 0:
                stream.codec_context.height, stream.codec_context.width = pixels.shape[:2]
            file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        file.mux(stream.encode())
