"""The Raspberry Pi camera, through picamera2."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from edgeread.core.arrays import Bytes
from edgeread.errors import DeviceError, InputError, reason
from edgeread.live.capture.video import Frame, Frames
from edgeread.settings import CameraSettings

LONGEST_EXPOSURE_US = 33_000  # longer ones smear print in a shaking hand


class Planes(NamedTuple):
    """A picture in full-range BT.601, as in a JPEG. The chroma has fewer samples."""

    luma: Bytes
    blue: Bytes
    red: Bytes

    @classmethod
    def copied(cls, array: Bytes, width: int, height: int) -> "Planes":
        """From a camera's buffer in YUV420 or YUYV, without the padding of its rows."""
        if array.ndim == 3:
            pairs = array[:height, :width]
            return cls(pairs[:, :, 0].copy(), pairs[:, ::2, 1].copy(), pairs[:, 1::2, 1].copy())
        blue, red = array[height:].reshape(2, height // 2, -1)[:, :, : width // 2].copy()
        return cls(array[:height, :width].copy(), blue, red)

    def rgb(self) -> Bytes:
        size = self.luma.shape[1], self.luma.shape[0]
        bands = [Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR) for plane in self]
        return np.asarray(Image.merge("YCbCr", bands).convert("RGB"))


def full_view_mode(modes: list[dict[str, Any]], width: int) -> dict[str, Any]:
    """The smallest sensor mode that sees the whole field and is wide enough, at its deepest.

    Small modes crop, and 8-bit ones lose the shades of faint print.
    """
    sized = [mode for mode in modes if "crop_limits" in mode]  # a USB camera has none
    if not sized:
        return {}
    widest = max(mode["crop_limits"][2] * mode["crop_limits"][3] for mode in sized)
    whole = [m for m in sized if m["crop_limits"][2] * m["crop_limits"][3] >= 0.95 * widest]
    mode = min(whole, key=lambda m: (max(width - m["size"][0], 0), m["size"][0], -m["bit_depth"]))
    return {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}


def _streams(sensor: dict[str, Any], settings: CameraSettings) -> dict[str, Any]:
    """A small stream to watch, and the mode's full size for stills.

    Both run all the time, since switching modes for each still exhausts a small Pi's memory.
    """
    if not sensor:
        return {"main": {"size": (settings.width, settings.height), "format": "YUYV"}}
    width, height = sensor["output_size"]
    streams = {"main": {"size": (width, height), "format": "YUV420"}}
    if settings.width < width:  # any other shape than the sensor's would crop the view
        size = settings.width, round(settings.width * height / width / 2) * 2
        streams["lores"] = {"size": size, "format": "YUV420"}
    return streams


def _configure(camera: Any, settings: CameraSettings) -> None:
    from libcamera import controls

    sensor = full_view_mode(camera.sensor_modes, settings.width)
    period = min(round(1e6 / settings.fps), LONGEST_EXPOSURE_US)
    wanted = {
        "AfMode": controls.AfModeEnum.Continuous,
        "AfRange": controls.AfRangeEnum.Full,
        "AeExposureMode": controls.AeExposureModeEnum.Short,
        "FrameDurationLimits": (period, period),
    }
    offered = {name: value for name, value in wanted.items() if name in camera.camera_controls}
    camera.configure(
        camera.create_preview_configuration(  # which, unlike video, has the full range
            **_streams(sensor, settings), sensor=sensor, controls=offered
        )
    )


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except TimeoutError:
        raise DeviceError("the camera stalled; check its ribbon cable") from None
    except (RuntimeError, IndexError, OSError) as error:
        cause = reason(error.__cause__ or error)
        busy = "acquire" in cause
        raise DeviceError("the camera is busy" if busy else f"the camera failed: {cause}") from None


class _Session:
    """One opening of the camera. Frames and stills may be asked for from different threads."""

    def __init__(self, kind: Any, settings: CameraSettings) -> None:
        # Made in two steps, so that what a failed __init__ has opened can still be closed.
        self._camera, self._settings = kind.__new__(kind), settings
        self._lock, self._running = threading.Lock(), False

    def start(self) -> None:
        self._camera.__init__()
        _configure(self._camera, self._settings)
        self._camera.start()
        self._running = True

    def _capture(self, stream: str) -> Planes:
        from picamera2 import MappedArray

        with self._lock:
            if not self._running:
                raise DeviceError("the camera was lost")
            size = self._camera.camera_configuration()[stream]["size"]
            with (
                self._camera.captured_request(wait=float(self._settings.stall_seconds)) as request,
                MappedArray(request, stream, write=False) as mapped,
            ):
                return Planes.copied(mapped.array, *size)

    def _still(self) -> Bytes:
        with _explaining():
            return self._capture("main").rgb()

    def frames(self) -> Frames:
        small, due = self._camera.camera_configuration()["lores"] is not None, 0.0
        while True:
            time.sleep(max(due - time.monotonic(), 0))
            due = time.monotonic() + 1 / self._settings.fps
            planes = self._capture("lores" if small else "main")
            yield Frame(0, planes.luma, planes.rgb, self._still if small else None)

    def close(self) -> None:
        """Let go of the camera and its pipe, however far it was opened."""
        camera = self._camera
        with self._lock:
            self._running = False
        if getattr(camera, "is_open", False):
            # It fails late, with the camera released, if __init__ or the DMA heap did.
            with suppress(AttributeError, KeyError, RuntimeError):
                camera.cancel_all_and_flush()  # after a timeout, close() would hang without this
                camera.close()
            camera.is_open = False  # or its __del__ would release a later session's camera
        if hasattr(camera, "notifymeread") and not camera.notifymeread.closed:
            camera.notifymeread.close()
            os.close(camera.notifyme_w)


def picamera_frames(settings: CameraSettings) -> Frames:
    """Frames until the camera fails, which raises DeviceError and leaves it free to open again."""
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError comes from a clash of NumPy versions
        raise InputError(
            f"the Pi camera needs picamera2 ({reason(error)}): apt install python3-picamera2, "
            "or name a video file or device"
        ) from None
    logging.getLogger("picamera2").setLevel(logging.CRITICAL)  # it would log every retry
    if not Picamera2.global_camera_info():
        raise DeviceError("no camera is connected")
    session = _Session(Picamera2, settings)
    with _explaining():
        try:
            session.start()
            yield from session.frames()
        finally:
            session.close()
