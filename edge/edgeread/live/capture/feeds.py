"""How frames reach the loop: all of a recording in turn, or only a camera's newest."""

import threading
import time
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Protocol

from edgeread.errors import DeviceError, InputError, reason
from edgeread.live.capture.picamera import picamera_frames
from edgeread.live.capture.video import (
    Frame,
    Frames,
    Report,
    camera_frames,
    folder_frames,
    video_frames,
)
from edgeread.settings import CameraSettings

POLL_SECONDS = 0.05  # the longest that the loop waits for a frame before attending to controls


class Feed(Protocol):
    live: bool

    def now(self) -> float:
        """Seconds since the start."""

    def take(self) -> Frame | DeviceError | None:
        """A frame, the reason why the camera is lost, or None for now. StopIteration at the end."""

    def close(self) -> None: ...


class Recording:
    """Time is the recording's own, so every run gives the same result."""

    live = False

    def __init__(self, frames: Frames) -> None:
        self._frames, self._time = frames, 0.0

    def now(self) -> float:
        return self._time

    def take(self) -> Frame:
        frame = next(self._frames)
        self._time = frame.time
        return frame

    def close(self) -> None:
        self._frames.close()


class Camera:
    """A thread takes frames as they come and opens the camera again whenever it fails."""

    live = True

    def __init__(
        self, open_frames: Callable[[], Frames], stall_seconds: float, paced: bool = False
    ) -> None:
        self._open, self._stall_seconds, self._paced = open_frames, stall_seconds, paced
        self._start = self._heard = time.monotonic()
        self._newest: deque[Frame | DeviceError] = deque(maxlen=1)
        self._end: Exception | None = None
        self._arrived, self._closed = threading.Event(), threading.Event()
        self._thread = threading.Thread(target=self._capture, daemon=True)
        self._thread.start()

    def now(self) -> float:
        return time.monotonic() - self._start

    @property
    def stuck(self) -> bool:
        """Whether the driver has stopped returning at all, which only a new process mends."""
        return not self._paced and time.monotonic() - self._heard > 20 + 3 * self._stall_seconds

    def _post(self, item: Frame | DeviceError) -> None:
        self._heard = time.monotonic()
        self._newest.append(item)
        self._arrived.set()

    def _capture(self) -> None:
        while not self._closed.is_set() and not self._end:
            try:
                with closing(self._open()) as frames:
                    for frame in frames:
                        if self._closed.wait(frame.time - self.now() if self._paced else 0):
                            return
                        self._post(frame._replace(time=self.now()))
                self._end = StopIteration()
            except DeviceError as error:
                self._post(DeviceError(str(error)))  # a fresh one holds no stack frames
                self._closed.wait(min(self._stall_seconds, 1))
            except Exception as error:  # raised again on the loop's thread
                self._end = error
        self._arrived.set()

    def take(self) -> Frame | DeviceError | None:
        if not self._newest and not self._end:
            self._arrived.wait(POLL_SECONDS)
        self._arrived.clear()
        end = self._end  # read first, so that the last frame can't slip in behind it
        if self._newest:
            return self._newest.pop()
        if end:
            raise end
        if self.stuck:
            raise DeviceError("the camera's driver has stopped responding")
        return None

    def close(self) -> None:
        self._closed.set()
        self._thread.join(1)


def is_camera(source: str) -> bool:
    return source == "picamera" or "://" in source or source.startswith(("/dev/video", "/dev/v4l/"))


def feed_for(settings: CameraSettings, realtime: bool, report: Report = warnings.warn) -> Feed:
    """`report` is told of frames that are skipped, perhaps from another thread."""
    source, path = settings.source, Path(settings.source)
    if source == "picamera":
        return Camera(partial(picamera_frames, settings), settings.stall_seconds)
    if is_camera(source):
        return Camera(partial(camera_frames, settings, report), settings.stall_seconds)
    try:
        path.stat()
    except OSError as error:
        raise InputError(f"{source}: {reason(error)}") from None
    frames = partial(video_frames, path, report)
    if path.is_dir():
        frames = partial(folder_frames, path, settings.fps, report)
    return Camera(frames, settings.stall_seconds, paced=True) if realtime else Recording(frames())
