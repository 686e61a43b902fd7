"""Frames from video files, frame folders, streams and V4L2 cameras."""

import errno
import math
import re
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from edgeread.core.arrays import Bytes
from edgeread.errors import DeviceError, InputError, reason
from edgeread.inputs import images
from edgeread.live.adapters.host import network_fault
from edgeread.settings import CameraSettings

MOST_BAD_PACKETS = 150  # in a row, before a camera is opened again: ten seconds' worth
# These state their length. For other containers FFmpeg estimates it from what is there.
EXACT_CONTAINERS = ("avi", "flv", "matroska", "mov")
LENGTH_TOLERANCE = 0.25  # seconds by which a whole file may end early, beside its last frame
_converting = threading.Lock()  # a frame has one converter, which the preview's thread uses too

Picture = Callable[[], Bytes]  # made only for the few frames that are read
Report = Callable[[str], None]  # takes a fault after which the frames go on


def _changed(picture: Picture | None, change: Callable[[Bytes], Bytes]) -> Picture | None:
    return None if picture is None else lambda: change(picture())


class Frame(NamedTuple):
    time: float
    pixels: Bytes  # grey where that is cheaper
    colour: Picture | None = None  # the same in RGB
    # The same view in RGB with more pixels. It is taken when this is called, so it shows a moment
    # later than the frame, and it raises DeviceError if the camera has been lost since.
    still: Picture | None = None

    def changed(self, change: Callable[[Bytes], Bytes]) -> "Frame":
        """With the same change made to each of its pictures."""
        colour, still = _changed(self.colour, change), _changed(self.still, change)
        return Frame(self.time, change(self.pixels), colour, still)

    def rotated(self, degrees: int) -> "Frame":
        """Turned clockwise."""
        return self.changed(partial(np.rot90, k=-degrees // 90)) if degrees % 360 else self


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


class _Display(NamedTuple):
    """How a stream's stored pixels are meant to be shown."""

    pixel_aspect: float = 1
    transposed: bool = False
    across: int = 1  # -1 for a mirror
    down: int = 1

    @classmethod
    def of(cls, stream: Any, frame: Any) -> "_Display":
        aspect = min(max(float(stream.sample_aspect_ratio or 1), 1 / 4), 4)
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls(aspect)
        # It takes (x, y) to (ax + cy, bx + dy).
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transposed = abs(b) > abs(a)
        across, down = (c, b) if transposed else (a, d)
        return cls(aspect, transposed, -1 if across < 0 else 1, -1 if down < 0 else 1)

    def pixels(self, frame: Any, form: str) -> Bytes:
        width = round(frame.width * max(self.pixel_aspect, 1))
        height = round(frame.height / min(self.pixel_aspect, 1))
        with _converting:
            pixels: Bytes = frame.to_ndarray(width=width, height=height, format=form)
        return (pixels.swapaxes(0, 1) if self.transposed else pixels)[:: self.down, :: self.across]


class _Decoder:
    """A container's first video stream. Damaged frames are skipped, and reported once."""

    def __init__(self, container: Any, name: str, report: Report) -> None:
        if not container.streams.video:
            raise InputError(f"{name}: holds no video")
        self._container, self._name, self._report = container, name, report
        self.stream = container.streams.video[0]
        self.stream.codec_context.thread_count = 1
        self.period = 1 / float(self.stream.guessed_rate or 15)
        self.end = 0.0  # of the latest packet in any stream, in seconds
        self.count = 0

    def _packets(self) -> Iterator[Any]:
        for packet in self._container.demux():
            stamp = packet.dts if packet.pts is None else packet.pts
            if stamp is not None and packet.time_base:
                self.end = max(self.end, float((stamp + (packet.duration or 0)) * packet.time_base))
            if packet.stream.index == self.stream.index:
                yield packet

    def _intact(self, packets: Iterable[Any], live: bool) -> Iterator[Any]:
        bad_run, reported = 0, False
        for packet in packets:
            try:
                frames = packet.decode()
            except _av(self._name).FFmpegError:
                bad_run += 1
                if live and bad_run > MOST_BAD_PACKETS:
                    raise DeviceError(f"{self._name}: its frames can't be decoded") from None
                # A stream that is joined between key frames always starts badly.
                if not reported and (self.count or not live):
                    self._report(f"{self._name}: damaged frames are skipped")
                    reported = True
            else:
                bad_run = 0
                yield from frames

    def frames(self, live: bool) -> Frames:
        display, start, now = _Display(), None, -math.inf
        for frame in self._intact(self._packets(), live):
            if not self.count:
                display = _Display.of(self.stream, frame)
            self.count += 1
            start = frame.time if start is None else start
            stamp = -math.inf if frame.time is None else frame.time - start
            now = stamp if stamp > now else max(now + self.period, 0)  # stamps may restart
            yield Frame(now, display.pixels(frame, "gray"), partial(display.pixels, frame, "rgb24"))


def _stated_length(file: Any, stream: Any) -> float:
    """In seconds, or 0 if the container doesn't state one."""
    kind = file.format.name.split(",")[0]
    if kind == "avi":  # FFmpeg shortens its duration to fit the file, but not its count of frames
        return float(stream.frames * stream.time_base)
    return float((file.duration or 0) / 1e6) if kind in EXACT_CONTAINERS else 0


def video_frames(path: Path, report: Report = warnings.warn) -> Frames:
    name = str(path)
    # A playlist is a file too, and must not be able to fetch anything.
    options = {"protocol_whitelist": "file"}
    with (
        _demuxing(name, InputError),
        _av(name).open(str(path.absolute()), container_options=options) as file,
    ):
        decoder = _Decoder(file, name, report)
        yield from decoder.frames(live=False)
        whole = _stated_length(file, decoder.stream)
        if not decoder.count:
            raise InputError(f"{name}: damaged or cut short: no frame can be decoded")
        if decoder.end < whole - decoder.period - LENGTH_TOLERANCE:
            raise InputError(
                f"{name}: damaged or cut short after {decoder.end:.1f} of {whole:.1f} s"
            )


def folder_frames(folder: Path, fps: float, report: Report) -> Frames:
    """Every picture of every file. Files that can't be read are skipped; the first is reported."""
    number, reported = 0, False
    for path in images.in_folder(folder):
        try:
            for page in images.pages(path):
                yield Frame(number / fps, page.pixels)
                number += 1
        except InputError as error:
            if not reported:
                report(f"{error}; such frames are skipped")
            number, reported = number + 1, True


def _open_device(av: Any, settings: CameraSettings, timeout: tuple[float, float]) -> Any:
    """MJPEG where the camera has it: raw frames of 720p fill USB 2 at ten a second."""
    wanted = {"video_size": f"{settings.width}x{settings.height}", "framerate": f"{settings.fps:g}"}
    opener = partial(av.open, settings.source, format="v4l2", timeout=timeout)
    try:
        return opener(container_options=wanted | {"input_format": "mjpeg"})
    except av.FFmpegError as error:
        if error.errno != errno.EINVAL:
            raise
    return opener(container_options=wanted)


def _open_camera(av: Any, settings: CameraSettings) -> Any:
    source, stall = settings.source, settings.stall_seconds
    timeout = (10 + stall, stall)  # to open, which may include a wait for UDP, and to read
    if source.startswith("/dev/"):
        return _open_device(av, settings, timeout)
    # Only FFmpeg's own timeout, in microseconds, makes RTSP try TCP when UDP brings nothing.
    options = {"timeout": str(round(stall * 1e6))} if source.lower().startswith("rtsp") else {}
    # PyAV gives plain `options` to each stream too, and crashes if a stream appears late.
    return av.open(source, timeout=timeout, container_options=options)


def camera_frames(settings: CameraSettings, report: Report) -> Frames:
    """From a V4L2 device or a stream address, until it fails."""
    # Messages must not show a password.
    name = re.sub(r"//[^/]*@|\?.*", lambda found: "//" * (found[0][0] == "/"), settings.source)
    if "://" in name and (fault := network_fault()):
        raise DeviceError(f"{name}: {fault}")
    with _demuxing(name, DeviceError), _open_camera(_av(name), settings) as container:
        yield from _Decoder(container, name, report).frames(live=True)
    raise DeviceError(f"{name}: the stream ended")
