"""One watched view: which frames are worth reading, and what their readings add up to."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from edgeread.core.arrays import Bytes, Indices, Mask
from edgeread.core.bands import Bands
from edgeread.live.announcing.guidance import DARK, diagnose
from edgeread.live.announcing.policy import Decider, Utterance
from edgeread.live.capture.video import Frame
from edgeread.live.tracking.motion import Motion, Thumbnail, changes, motion_between, refined
from edgeread.live.tracking.tracker import Tracker
from edgeread.pipeline import Findings, Pipeline
from edgeread.recognition.selection import is_number
from edgeread.scene import Scene
from edgeread.settings import Region
from edgeread.view_selection import Always

# Seconds between readings while words are undecided, while the view changes, and while it shakes.
URGENT, CHANGING, SHAKING = 0.1, 0.35, 1.0
DOZE = 0.2  # between glances at a view that has been still, and between searches for a change
FAST = 0.6  # diagonals a second, above which print is smeared
BURST = 9  # urgent readings in a row; after that, a word that never settles gets no more
EDGE = 0.3  # text heights from the frame's edge, within which a word may be incomplete
SIDES = ("left", "top", "right", "bottom")


class FrameSelector:
    def __init__(
        self, pipeline: Pipeline, region: Region | None, forget_seconds: float, ids: Iterator[int]
    ) -> None:
        self.region = region
        self.pipeline = pipeline.allowing(region.characters if region else None)
        self.tracker = Tracker(ids)
        self.decider = Decider(self.tracker, forget_seconds)
        self.readings = 0
        self._last: Thumbnail | None = None
        self._read: Thumbnail | None = None  # the frame that was read last
        self._since_read: Motion | None = None
        self._glance_time = self._compared_time = self._read_time = self._moved_time = -math.inf
        self._burst, self._best_sharpness, self._smeared = 0, 0.0, False
        self._size, self._origin, self._trouble = (1, 1), (0, 0), ""

    @property
    def trouble(self) -> str:
        """What most hinders reading just now, in a few words."""
        if self._last and self._last.brightness < DARK and not self.tracker.tracks:
            return "too dark"
        if self.decider.cut:
            return f"text cut off at the {self.decider.cut}"
        return self._trouble

    def _window(self, pixels: Bytes) -> tuple[slice, slice]:
        left, top, right, bottom = self.region.box if self.region else (0, 0, 1, 1)
        height, width = pixels.shape[:2]
        return np.s_[
            int(top * height) : math.ceil(bottom * height),
            int(left * width) : math.ceil(right * width),
        ]

    def _follow(self, thumbnail: Thumbnail, now: float) -> None:
        """Carry the tracks along with the camera, and judge whether this frame is smeared."""
        if self._last and thumbnail.same_as(self._last):
            self._smeared = False
            return
        motion = motion_between(self._last, thumbnail) if self._last else Motion()
        elapsed = max(now - self._glance_time, 1e-3)
        if motion:
            self.tracker.move(motion.back)
            self._since_read = self._since_read and self._since_read.then(motion)
        else:
            self.decider.lose_place()
            self._since_read, self._best_sharpness = None, 0.0
        fast = motion is None or motion.travel(thumbnail.shape) > FAST * elapsed
        self._best_sharpness = max(
            thumbnail.sharpness * (not fast), self._best_sharpness * 0.4**elapsed
        )
        self._smeared = fast or thumbnail.sharpness < 0.7 * self._best_sharpness
        self._last, self._moved_time = thumbnail, now

    def _changes(self) -> Bytes | None:
        """Where the view differs from the last one read; None if they have nothing in common."""
        if self._read is None or self._last is None or self._since_read is None:
            return None
        if self._read is not self._last:  # small errors add up from frame to frame
            self._since_read = refined(self._read, self._last, self._since_read)
        still = self._since_read.travel(self._last.shape) < 0.0005
        return changes(self._read, self._last, self._since_read, 0.1 if still else 0.8)

    def _worth_reading(self, now: float) -> bool:
        waited = now - self._read_time + 1e-3
        if waited < URGENT or (self._smeared and waited < SHAKING):
            return False
        if self.decider.undecided and self._burst < BURST:
            self._burst += 1
            return True
        lately = waited < CHANGING or now - self._compared_time + 1e-3 < DOZE
        if self._last is self._read or (self._since_read and lately):
            return False
        self._compared_time = now
        changed = self._changes()
        if changed is None or (changed == 1).mean() > 0.004 or (changed == 2).mean() > 0.08:
            self._burst = 0 if changed is None else max(self._burst - 2, 0)
            return True
        self._burst = 0
        assert self._last and self._since_read
        shaken = self._since_read.travel(self._last.shape) >= 0.0005  # which hides small changes
        if not shaken and not (changed == 1).any():
            self._read, self._since_read = self._last, Motion()
            return False
        return waited >= (SHAKING if shaken else CHANGING)

    def _known(self, lines: Bands, changed: Bytes | None) -> tuple[Mask, Indices]:
        """The lines that said words cover and that look as before, and those words."""
        if changed is None or self._last is None:
            return np.zeros(len(lines), bool), np.empty(0, np.int64)
        rows, tracks = self.tracker.bands, self.tracker.tracks
        line, word = lines.near(rows.centre, reach=0.5)
        inside = (np.abs(lines[line].locate(rows[word].centre) - 0.5) < 0.5).all(0)
        line, word = line[inside], word[inside]
        corners = (rows.corners * self._last.scale).clip(0).astype(int)
        restless = [
            track.said is None
            or track.disputed
            or is_number(track.key)
            or np.count_nonzero(changed[y0 : y1 + 1, x0 : x1 + 1]) > 0.004 * (y1 - y0) * (x1 - x0)
            for track, (x0, y0), (x1, y1) in zip(
                tracks, corners.min(1), corners.max(1), strict=True
            )
        ]
        covered = np.bincount(line, (rows.length + 0.6 * rows.height)[word], len(lines))
        known = (covered >= lines.length) & ~np.bincount(
            line, np.array(restless, bool)[word], len(lines)
        ).astype(bool)
        return np.asarray(known), word[known[line]]

    def _cuts(self, findings: Findings) -> list[str]:
        """The side, if any, on which each word, its line or the next line meets the edge."""
        words, lines = findings.words.bands, findings.lines
        sides, line_sides = self._edges(words), self._edges(lines)
        line, word = lines.near(words.centre, reach=2)
        like = np.abs(np.log(lines.height[line] / words.height[word])) < 0.5
        for near_line, index in zip(line[like].tolist(), word[like].tolist(), strict=True):
            sides[index] = sides[index] or line_sides[near_line]
        return sides

    def _edges(self, words: Bands) -> list[str]:
        """The edge of the frame that each band touches. A region's edges are meant."""
        corners = words.corners
        room = np.concatenate([corners.min(1), self._size - corners.max(1)], 1)
        across = np.abs(np.tile(words.direction, 2))  # words are lost sooner at their ends
        room = room / words.height[:, None] - EDGE * (0.2 + 0.8 * across)
        return [
            SIDES[side] if least < 0 and not self.region else ""
            for side, least in zip(room.argmin(1), room.min(1), strict=True)
        ]

    def _take_reading(self, frame: Frame, window: tuple[slice, slice]) -> None:
        scene = Scene(
            (frame.colour() if frame.colour else frame.pixels)[window], self.pipeline.pool
        )
        changed, unread = self._changes(), np.zeros(len(self.tracker.tracks), bool)
        pipeline, preset = self.pipeline, self.pipeline.preset
        if preset.variety:
            view = preset.variety[self.readings % len(preset.variety)]
            pipeline = replace(
                pipeline, preset=replace(preset, selectors=[*preset.selectors, Always([view])])
            )
        findings = pipeline.find(scene, lambda lines: self._known(lines, changed)[0])
        unread[self._known(findings.skipped, changed)[1]] = True
        self._size = scene.width, scene.height
        self.tracker.update(findings.words, self._cuts(findings), unread, frame.time)
        assert self._last
        read = any(track.said and not track.misses for track in self.tracker.tracks)
        self._trouble = diagnose(findings, self._last, read)
        self._read, self._since_read, self._read_time = self._last, Motion(), frame.time
        self.readings += 1

    def look(self, frame: Frame, force: bool = False) -> bool:
        """Follow the view into this frame, and read it if that can teach anything."""
        now, window = frame.time, self._window(frame.pixels)
        calm = now - self._moved_time > SHAKING and not self.decider.undecided
        if calm and now - self._glance_time < DOZE - 1e-3 and not force:
            return False
        self.decider.forget(now)
        self._follow(Thumbnail(frame.pixels[window]), now)
        self._glance_time, self._origin = now, (window[1].start, window[0].start)
        if force or self._worth_reading(now):
            self._take_reading(frame, window)
            return True
        if self._read is self._last:
            for track in self.tracker.tracks:
                track.seen = track.seen if track.misses else now
        return False

    def decide(self, now: float, hurry: bool = False, everything: bool = False) -> list[Utterance]:
        utterances = self.decider.decide(now, self._size, hurry, everything)
        if self.region is None:
            return utterances
        return [
            Utterance(u.block.moved(*self._origin), u.tracks, self.region.name) for u in utterances
        ]
