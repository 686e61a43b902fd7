"""Which frames are worth reading: those that are sharp, and that show something new."""

import math

import numpy as np

from edgeread.core.arrays import Bytes
from edgeread.live.tracking.motion import (
    CORRECTING,
    Motion,
    Thumbnail,
    changes,
    motion_between,
    refined,
)
from edgeread.live.tracking.places import Place, rooms
from edgeread.live.tracking.tracker import Tracker

# Seconds between readings while lines are undecided, while the view changes, and while it shakes.
URGENT, CHANGING, SHAKING = 0.1, 0.35, 1.0
CALM = 5.0  # and while it shakes, once all its lines are sure and a further reading found no more
RESTING = 10.0  # and while it is still, since a change in colour alone doesn't show in grey
LIVELY = 2.0  # seconds after a line has changed, for which another change is expected
DOZE = 0.2  # between glances at a view that has been still, and between searches for a change
FAST, STEADY = 0.6, 0.12  # diagonals a second: print is smeared above one, at rest below the other
SMEARED, SHARP = 0.7, 0.95  # shares of the best sharpness of late
AT_REST = 0.2  # seconds for which a view must be steady before one frame is trusted to show it
BURST = 9  # urgent readings in a row; after that, a line that never settles gets no more
CHANGED, UNCOVERED = 0.004, 0.08  # shares of the view that make it worth a reading
STROKE = 0.02  # square heights: less than tells E from F
MOTIONLESS = 0.0005  # diagonals: more hides the smallest changes
_EARLY = 1e-3  # seconds, so that a period that is a whole number of frames isn't missed


class Steadiness:
    """The camera's motion and the picture's sharpness, from frame to frame."""

    def __init__(self) -> None:
        self.thumbnail: Thumbnail | None = None  # the same object while the picture is the same
        self.smeared = False
        self.elapsed = math.inf  # between the last two frames
        self.time = self.moved_time = -math.inf
        self._steady_since, self._best, self._improving = math.inf, 0.0, False

    def follow(self, pixels: Bytes, now: float) -> Motion | None:
        """The motion since the last frame, or None if the view has jumped."""
        thumbnail, last = Thumbnail(pixels), self.thumbnail
        elapsed = self.elapsed = max(now - self.time, _EARLY)
        self.time = now
        if last and thumbnail.same_as(last):
            self.smeared = self._improving = False
            self._best, self._steady_since = last.sharpness, min(self._steady_since, now - elapsed)
            return Motion()
        motion = motion_between(last, thumbnail) if last else Motion()
        speed = motion.travel(thumbnail.shape) / elapsed if motion else math.inf
        self._improving = SHARP * thumbnail.sharpness > self._best
        best = self._best * 0.4**elapsed if motion else 0
        self._best = max(thumbnail.sharpness * (speed <= FAST), best)
        self.smeared = speed > FAST or thumbnail.sharpness < SMEARED * self._best
        self._steady_since = min(self._steady_since, now) if speed <= STEADY else math.inf
        self.thumbnail, self.moved_time = thumbnail, now
        return motion

    @property
    def sharpest(self) -> bool:
        """Whether this frame is about as sharp as any of late, and focus has stopped improving."""
        sharpness = self.thumbnail.sharpness if self.thumbnail else 0
        return sharpness >= SHARP * self._best and not self._improving and not self.smeared

    @property
    def at_rest(self) -> bool:
        return self.time - self._steady_since >= AT_REST - _EARLY


class FrameSelector:
    def __init__(self) -> None:
        self.steadiness = Steadiness()
        self.read_time = -math.inf
        self._read: Thumbnail | None = None  # the frame that was read last
        self._since_read: Motion | None = None
        self._changes: Bytes | None = None
        self._compared_time, self._burst, self._patience = -math.inf, 0, SHAKING

    @property
    def same_picture(self) -> bool:
        """Whether the newest frame is the one that was read last, again."""
        return self._read is self.steadiness.thumbnail

    @property
    def changed(self) -> bool:
        """Whether the view differs from the one that was read last, by more than its motion."""
        changes = self._compared()
        return changes is None or bool((changes == 1).mean() > CHANGED * self._shaken)

    @property
    def _shaken(self) -> bool:
        thumbnail, motion = self.steadiness.thumbnail, self._since_read
        return not (thumbnail and motion) or motion.travel(thumbnail.shape) >= MOTIONLESS

    def dozing(self, now: float) -> bool:
        """Whether the view has been still for so long that this frame needn't be looked at."""
        calm = now - self.steadiness.moved_time > SHAKING
        return calm and now - self.steadiness.time < DOZE - _EARLY

    def follow(self, pixels: Bytes, now: float) -> Motion | None:
        motion = self.steadiness.follow(pixels, now)
        self._since_read = self._since_read and motion and self._since_read.then(motion)
        self._changes = None
        return motion

    def _compared(self) -> Bytes | None:
        """Where the view differs from the last one read; None if they have nothing in common."""
        newest = self.steadiness.thumbnail
        if self._changes is None and self._read and newest and self._since_read:
            if self._read is not newest:
                self._since_read = refined(self._read, newest, self._since_read, CORRECTING)
            slack = 0.8 if self._shaken else 0.1
            self._changes = changes(self._read, newest, self._since_read, slack)
        return self._changes

    def unchanged(self, place: Place) -> bool:
        """Whether a place in the newest frame looks as it did in the one that was read last."""
        changed, thumbnail = self._compared(), self.steadiness.thumbnail
        if changed is None or thumbnail is None:
            return False
        height, width = thumbnail.shape
        if min(rooms(place.centre, (width, height)).values()) < 0:
            return False
        padded = place._replace(length=place.length + place.height)  # for a letter more
        corners = (np.array(padded.box) * thumbnail.scale).clip(0).astype(int)
        (left, top), (right, bottom) = corners.min(0), corners.max(0)
        area = changed[top : bottom + 1, left : right + 1]
        return int(np.count_nonzero(area)) <= STROKE * (place.height * thumbnail.scale) ** 2

    def worth_reading(self, now: float, tracker: Tracker, waiting: bool) -> bool:
        """`waiting` says that there is news which more readings would release."""
        waited = now - self.read_time + _EARLY
        if waited < URGENT or (self.steadiness.smeared and waited < SHAKING):
            return False
        if self.same_picture:
            return waited >= RESTING
        if (waiting or tracker.undecided) and self._burst < BURST:
            self._burst += 1
            return True
        if self._since_read and (waited < CHANGING or now - self._compared_time + _EARLY < DOZE):
            return False
        self._compared_time = now
        if self._shows_news(tracker) or now - tracker.changed_time < LIVELY:
            self._burst = max(self._burst - 2, 0) if self._since_read else 0
            self._patience = SHAKING
            return True
        self._burst = 0
        if self._shaken:
            return self._due(waited, tracker)
        # Only the light has drifted.
        self._read, self._since_read = self.steadiness.thumbnail, Motion()
        return False

    def _shows_news(self, tracker: Tracker) -> bool:
        changed = self._compared()
        if changed is None or self.changed or (changed == 2).mean() > UNCOVERED:
            return True
        return not all(map(self.unchanged, tracker.places().values()))

    def _due(self, waited: float, tracker: Tracker) -> bool:
        """Shake hides small changes, so a view is read on, but seldom once it is known."""
        known = tracker.snapshots and all(line.plain for line in tracker.snapshots)
        alone = self.steadiness.elapsed + _EARLY >= SHAKING  # the next frame is far off
        if waited < (self._patience if known and not alone else SHAKING):
            return False
        self._patience = CALM
        return True

    def forget_reading(self) -> None:
        """Have the next sharp frame read, whatever it shows."""
        self._read = self._since_read = self._changes = None

    def note_reading(self, now: float) -> None:
        self._read, self._since_read, self.read_time = self.steadiness.thumbnail, Motion(), now
        self._changes = None
