"""Frames from video files, frame folders, streams and V4L2 cameras."""

import re
from collections.abc import Callable, Generator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes
from edgeread.errors import DeviceError, InputError, reason
from edgeread.inputs import images
from edgeread.settings import CameraSettings


class Frame(NamedTuple):
    time: float
    pixels: Bytes  # grey where that is cheaper
    colour: Callable[[], Bytes] | None = None  # called only for the few frames that are read

    def rotated(self, degrees: int) -> "Frame":
        """Turned clockwise."""
        if not degrees % 360:
            return self
        turn, colour = partial(np.rot90, k=-degrees // 90), self.colour
        return Frame(self.time, turn(self.pixels), (lambda: turn(colour())) if colour else None)


Frames = Generator[Frame, None, None]


def _av(name: str) -> Any:
    try:
        import av
    except ImportError:
        raise InputError(f"{name}: video needs the extra: pip install 'edgeread[video]'") from None
    return av


@contextmanager
def _demuxing(name: str, fault: type[Exception]) -> Generator[None, None, None]:
    try:
        yield
    except (_av(name).FFmpegError, OSError) as error:
        raise fault(f"{name}: {reason(error)}") from None


def _decoded(container: Any, name: str) -> Frames:
    if not container.streams.video:
        raise InputError(f"{name}: holds no video")
    stream, start, now = container.streams.video[0], None, -1.0
    stream.thread_count = 1
    period = 1 / float(stream.guessed_rate or 15)
    for frame in container.decode(stream):
        start = frame.time if start is None else start
        stamp = -1.0 if frame.time is None else frame.time - start
        now = stamp if stamp > now else max(now + period, 0)  # stamps may be missing or restart
        colour = partial(frame.to_ndarray, format="rgb24")
        yield Frame(now, frame.to_ndarray(format="gray"), colour).rotated(
            -round(frame.rotation / 90) * 90
        )


def video_frames(path: Path) -> Frames:
    name, last = str(path), None
    # A playlist is a file too, and must not be able to fetch anything.
    options = {"protocol_whitelist": "file"}
    with _demuxing(name, InputError), _av(name).open(str(path.absolute()), options=options) as file:
        for frame in _decoded(file, name):
            last = frame.time
            yield frame
        stream = file.streams.video[0]
        whole = file.duration / 1e6 if file.duration and len(file.streams) == 1 else 0
        whole = float(stream.duration * stream.time_base) if stream.duration else whole
        if last is None or last < 0.9 * whole - 1 - 1 / float(stream.guessed_rate or 1):
            raise InputError(f"{name}: damaged or cut short after {last or 0:.1f} of {whole:.1f} s")


def folder_frames(folder: Path, fps: float) -> Frames:
    paths = images.in_folder(folder)
    for number, path in enumerate(paths):
        yield Frame(number / fps, next(images.pages(path)).pixels)


def camera_frames(settings: CameraSettings) -> Frames:
    """From a V4L2 device or a stream address, until it fails."""
    source, options = settings.source, {}
    # Messages must not show a password.
    name = re.sub(r"//[^/]*@|\?.*", lambda found: "//" * (found[0][0] == "/"), source)
    if source.startswith("/dev/"):
        options = {
            "format": "v4l2",
            "options": {"video_size": f"{settings.width}x{settings.height}"},
        }
    timeout = (max(settings.stall_seconds, 10), settings.stall_seconds)
    with _demuxing(name, DeviceError), _av(name).open(source, timeout=timeout, **options) as stream:
        yield from _decoded(stream, name)
    raise DeviceError(f"{name}: the stream ended")
