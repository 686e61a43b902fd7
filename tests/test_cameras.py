"""The real picamera2 over a stand-in libcamera, and streams over loopback."""

import gc
import http.server
import sys
import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from unittest.mock import MagicMock

import numpy as np
import pytest

import libcamera
from edgeread import DeviceError, InputError, Settings, Watcher
from edgeread.live.capture.picamera import picamera_frames
from edgeread.live.capture.video import camera_frames
from edgeread.settings import CameraSettings, SpeechSettings
from export.measure.services import free_port
from scenes import LIBRARY, page, write_video

SETTINGS = CameraSettings(width=1000, stall_seconds=0.5)


@pytest.fixture
def camera(photo, monkeypatch):
    for name in ("kms", "prctl"):
        monkeypatch.setitem(sys.modules, name, MagicMock())
    import picamera2

    monkeypatch.setattr(
        picamera2.picamera2,
        "DmaAllocator",
        libcamera.allocator_class(picamera2.allocators.Allocator),
    )
    camera = libcamera.Camera(libcamera.CameraManager, photo)
    monkeypatch.setattr(libcamera.CameraManager, "cameras", [camera])
    return camera


@pytest.mark.parametrize("motor", [True, False])
def test_full_view_focus_short_exposures_and_luma_without_padding(camera, motor):
    camera.motor = motor
    with closing(picamera_frames(SETTINGS)) as frames:
        luma = camera.picture.resize((1000, 562)).convert("YCbCr").getchannel("Y")
        assert np.array_equal(next(frames).pixels, luma)
    assert camera.streams[-1].stride == 1024
    assert camera.mode == (2304, 1296)
    assert camera.started_with.get("AfMode") == (2 if motor else None)
    assert camera.started_with["AeExposureMode"] == 1
    assert max(camera.started_with["FrameDurationLimits"]) <= 33_000
    assert not camera.held


def difference(pixels, picture):
    return np.abs(pixels.astype(int) - picture.resize(pixels.shape[1::-1])).mean()


def test_colour_and_a_still_at_the_modes_full_size(camera):
    camera.picture = page("Danger", ink="#ff0000", ground="#008200")  # of the same luma
    with closing(picamera_frames(SETTINGS)) as frames:
        frame = next(frames)
        assert np.ptp(frame.pixels) < 30
        assert difference(frame.colour(), camera.picture) < 2
        still = frame.rotated(90).still()
        assert still.shape == (2304, 1296, 3)
        assert difference(np.rot90(still), camera.picture) < 2
    with pytest.raises(DeviceError, match="lost"):
        frame.still()


def test_red_on_green_is_heard(camera):
    camera.picture = page("Danger", ink="#ff0000", ground="#008200", height=70)
    watcher = Watcher(settings=Settings(camera=SETTINGS, speech=SpeechSettings("none")))
    watchdog = threading.Timer(15, watcher.close)
    watchdog.start()
    with closing(iter(watcher)) as events:
        assert next((event.text for event in events if event.text), None) == "Danger"
    watchdog.cancel()


def test_the_deepest_of_equal_sensor_modes_is_chosen(camera):
    camera.formats = ["SBGGR8", "SBGGR10_CSI2P"]  # as Camera Module 2 offers
    with closing(picamera_frames(SETTINGS)) as frames:
        next(frames)
    assert camera.depth == 10


def open_descriptors():
    gc.collect()  # picamera2 leaves its selector to the collector
    return len(list(Path("/proc/self/fd").iterdir()))


@pytest.mark.parametrize("fault", ["busy", "dmaHeap"])
def test_a_failed_opening_leaks_nothing_and_the_next_works(camera, monkeypatch, fault):
    def no_heap():
        raise RuntimeError("Could not open any dmaHeap device")

    before = open_descriptors()
    with monkeypatch.context() as broken:
        if fault == "busy":
            broken.setattr(camera, "busy", True)
        else:
            broken.setattr(sys.modules["picamera2.picamera2"], "DmaAllocator", no_heap)
        for _ in range(4):
            with pytest.raises(DeviceError, match=fault):
                next(picamera_frames(SETTINGS))
    assert open_descriptors() <= before
    with closing(picamera_frames(SETTINGS)) as frames:
        assert next(frames).pixels.shape == (562, 1000)


def test_the_loop_outlasts_no_camera_a_busy_one_and_a_stall(camera):
    cameras, heard, log = libcamera.CameraManager.cameras, [], []
    cameras.clear()
    camera.busy = True
    steps = {
        "no camera is connected": lambda: cameras.append(camera),
        "the camera is busy": lambda: setattr(camera, "busy", False),
        LIBRARY: lambda: setattr(camera, "stalled", True),
        "the camera stalled; check its ribbon cable": lambda: setattr(camera, "stalled", False),
    }
    watcher = Watcher(settings=Settings(camera=SETTINGS), speak=heard.append)
    watchdog = threading.Timer(60, watcher.close)
    watchdog.start()
    for event in watcher:
        log.append(event.text or event.message)
        steps.get(log[-1], lambda: None)()
        if log.count("camera back") == 2:
            watcher.speaker.wait()
            watcher.close()
    watchdog.cancel()
    assert [entry for entry in log if entry in steps] == list(steps)
    assert heard == [
        "camera lost",
        "camera back",
        "City Library Open 9:30 to 18:00",
        "camera lost",
        "camera back",
    ]


def test_without_picamera2_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "picamera2", None)
    with pytest.raises(InputError, match="python3-picamera2"):
        list(Watcher())


@pytest.fixture
def server(photo, tmp_path):
    write_video(tmp_path / "live.ts", [photo] * 30)
    requests = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_message(self, *_):
            requests.append(self.path)

    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(Handler, directory=tmp_path)
    ) as httpd:
        threading.Thread(target=httpd.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{httpd.server_port}/live.ts", requests
        httpd.shutdown()


def test_a_stream_is_read_and_opened_again_when_it_ends(server):
    address, requests = server
    watcher = Watcher(address, Settings(camera=SETTINGS, speech=SpeechSettings("none")))
    watchdog, log = threading.Timer(60, watcher.close), []
    watchdog.start()
    for event in watcher:
        log.append(event.text or event.message)
        if LIBRARY in log and "camera back" in log:
            watcher.close()
    watchdog.cancel()
    assert (log.count(LIBRARY), "camera back" in log, len(requests) > 1) == (1, True, True)


def test_a_playlist_file_fetches_nothing(server, tmp_path):
    address, requests = server
    (tmp_path / "list.m3u8").write_text(
        f"#EXTM3U\n#EXT-X-TARGETDURATION:2\n#EXTINF:2,\n{address}\n#EXT-X-ENDLIST\n"
    )
    with pytest.raises(InputError):
        list(Watcher(tmp_path / "list.m3u8"))
    assert not requests


def test_faults_name_the_device_but_no_password():
    with pytest.raises(DeviceError, match="/dev/video99: No such file"):
        next(camera_frames(CameraSettings("/dev/video99"), print))
    with pytest.raises(DeviceError, match=r"^rtsp://127.0.0.1:\d+/door: [^?@]*$"):
        next(
            camera_frames(
                CameraSettings(f"rtsp://me:secret@127.0.0.1:{free_port()}/door?key=secret"), print
            )
        )
