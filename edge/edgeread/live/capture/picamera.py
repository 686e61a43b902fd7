"""The Raspberry Pi camera, through picamera2."""

import time
from typing import Any

from edgeread.errors import DeviceError, InputError, reason
from edgeread.live.capture.video import Frame, Frames
from edgeread.settings import CameraSettings

LONGEST_EXPOSURE_US = 33_000  # longer ones smear print in a shaking hand


def full_view_mode(modes: list[dict[str, Any]], width: int) -> dict[str, Any]:
    """The smallest sensor mode that sees the whole field and is wide enough. Small modes crop."""
    sized = [mode for mode in modes if "crop_limits" in mode]  # a USB camera has none
    if not sized:
        return {}
    widest = max(mode["crop_limits"][2] * mode["crop_limits"][3] for mode in sized)
    whole = [m for m in sized if m["crop_limits"][2] * m["crop_limits"][3] >= 0.95 * widest]
    mode = min(whole, key=lambda m: (max(width - m["size"][0], 0), m["size"][0], m["bit_depth"]))
    return {"output_size": mode["size"], "bit_depth": mode["bit_depth"]}


def _configure(camera: Any, settings: CameraSettings) -> None:
    from libcamera import controls

    sensor = full_view_mode(camera.sensor_modes, settings.width)
    size = settings.width, settings.height
    if sensor:  # any other shape than the sensor's would crop the view
        width, height = sensor["output_size"]
        size = settings.width, round(settings.width * height / width / 2) * 2
    period = min(round(1e6 / settings.fps), LONGEST_EXPOSURE_US)
    wanted = {
        "AfMode": controls.AfModeEnum.Continuous,
        "AfRange": controls.AfRangeEnum.Full,
        "AeExposureMode": controls.AeExposureModeEnum.Short,
        "FrameDurationLimits": (period, period),
    }
    camera.configure(
        camera.create_preview_configuration(  # which, unlike video, has full-range luma
            main={"size": size, "format": "YUV420" if sensor else "YUYV"},
            sensor=sensor,
            controls={
                name: value for name, value in wanted.items() if name in camera.camera_controls
            },
        )
    )


def _luma_frames(camera: Any, settings: CameraSettings) -> Frames:
    from picamera2 import MappedArray

    width, height = camera.camera_configuration()["main"]["size"]
    due = 0.0
    while True:
        time.sleep(max(due - time.monotonic(), 0))
        due = time.monotonic() + 1 / settings.fps
        with (
            camera.captured_request(wait=float(settings.stall_seconds)) as request,
            MappedArray(request, "main", write=False) as mapped,
        ):
            rows = mapped.array[:height, :width]  # without the stride's padding, and the chroma
            luma = (rows if rows.ndim == 2 else rows[:, :, 0]).copy()
            del rows
        yield Frame(0, luma)


def picamera_frames(settings: CameraSettings) -> Frames:
    """Frames until the camera fails, which raises DeviceError and leaves it free to open again."""
    try:
        from picamera2 import Picamera2
    except (ImportError, ValueError) as error:  # ValueError comes from a clash of NumPy versions
        raise InputError(
            f"the Pi camera needs picamera2 ({reason(error)}): apt install python3-picamera2, "
            "or name a video file or device"
        ) from None
    if not Picamera2.global_camera_info():
        raise DeviceError("no camera is connected")
    try:
        camera = Picamera2()
        try:
            _configure(camera, settings)
            camera.start()
            yield from _luma_frames(camera, settings)
        finally:
            camera.cancel_all_and_flush()  # after a timeout, close() would hang without this
            camera.close()
    except TimeoutError:
        raise DeviceError("the camera stalled; check its ribbon cable") from None
    except (RuntimeError, IndexError, OSError) as error:
        busy = "acquire" in str(error.__cause__)
        raise DeviceError(
            "the camera is busy" if busy else f"the camera failed: {reason(error)}"
        ) from None
