"""Brief hints that help with aiming, and the limits on how often they are given. Pure logic."""

import math

import numpy as np

from edgeread.live.frame_reading import FrameReading
from edgeread.live.tracking.motion import Thumbnail
from edgeread.recognition.packs import advice
from edgeread.results import Part, Word

DARK, SMALL, SOFT = 22, 11, 0.11  # mean grey level, text height in pixels, sharpness
PERSISTENCE = 1.0  # seconds for which a trouble must last
PAUSE = 4.0  # between any two hints
REPEAT = 15.0  # before the same hint again; it doubles while the trouble lasts


def _read_length(part: Part) -> float:
    return math.dist(*part.box[:2]) if isinstance(part, Word) and part.confidence > 0.7 else 0


def diagnose(reading: FrameReading, thumbnail: Thumbnail, something_read: bool) -> str:
    """Why lines that look like text were not read."""
    if reading.unknown_script:
        return advice(reading.missing_scripts)
    lines, covered = reading.read, [sum(map(_read_length, line)) for line in reading.parts]
    failed = lines[(np.array(covered) < 0.5 * lines.length) & (lines.length > 2 * lines.height)]
    if not len(failed):
        return ""
    # At this size white print is grey, and only patches are white.
    burnt = thumbnail.pyramid[4] > 250
    corners = (failed.padded(along=1, across=0).corners * thumbnail.scale / 4).clip(0).astype(int)
    for (left, top), (right, bottom) in zip(corners.min(1), corners.max(1), strict=True):
        if burnt.mean() < 0.3 and burnt[top : bottom + 1, left : right + 1].any():
            return "glare"
    if something_read:
        return ""
    if np.median(failed.height) < SMALL:
        return "text too small, move closer"
    return "blurred, hold still" if thumbnail.sharpness < SOFT else ""


class Guide:
    def __init__(self) -> None:
        self._trouble, self._since, self._patience = "", 0.0, REPEAT
        self._given: dict[str, float] = {}

    def hint(self, trouble: str, now: float) -> str:
        """The trouble, if it is time to mention it."""
        if trouble != self._trouble:
            self._trouble, self._since, self._patience = trouble, now, REPEAT
        if not trouble or now - self._since < PERSISTENCE:
            return ""
        if any(
            now - when < (self._patience if hint == trouble else PAUSE)
            for hint, when in self._given.items()
        ):
            return ""
        if self._given.get(trouble, -1) >= self._since:
            self._patience *= 2
        self._given[trouble] = now
        return trouble
