"""Video files, folders and cameras as they really come: cut short, damaged, mirrored or remote."""

import errno
import io
import re
import socket
import struct
import threading
from contextlib import closing, suppress
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from edgeread import InputError
from edgeread.live.capture.video import camera_frames, folder_frames, video_frames
from edgeread.settings import CameraSettings
from scenes import page

SIGN = page([(8, 8, "Fx")], (64, 48), 24)


def clip(path, codec="mpeg4", seconds=4, sound=0, aspect=None, container=None):
    with av.open(path if container else str(path), "w", container) as file:
        video = file.add_stream(codec, 15, width=64, height=48)
        video.codec_context.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if aspect:
            video.codec_context.sample_aspect_ratio = aspect
        audio = file.add_stream("mp2", 48000) if sound else None
        for number in range(15 * max(seconds, sound)):
            if number < 15 * seconds:
                file.mux(video.encode(av.VideoFrame.from_image(SIGN)))
            if audio:
                samples = av.AudioFrame.from_ndarray(np.zeros((1, 6400), "i2"), "s16", "stereo")
                samples.sample_rate, samples.pts = 48000, 3200 * number
                file.mux(audio.encode(samples))
        for stream in file.streams:
            file.mux(stream.encode())
    return path


@pytest.mark.parametrize("sound", [0, 4, 5])
@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mp4"])
def test_a_whole_file_passes_and_one_cut_short_is_refused(tmp_path, name, sound):
    path = clip(tmp_path / name, "mjpeg", sound=sound)
    assert len(list(video_frames(path))) == 60
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(InputError, match=name):
        list(video_frames(path, print))


def test_damaged_frames_are_skipped_and_reported_once(tmp_path):
    path, faults = clip(tmp_path / "a.avi", "mjpeg"), []
    data = bytearray(path.read_bytes())
    with av.open(str(path)) as file:
        for packet in list(file.demux())[10:30:10]:
            data[packet.pos : packet.pos + packet.size] = bytes(packet.size)
    path.write_bytes(data)
    assert (len(list(video_frames(path, faults.append))), len(faults)) == (58, 1)


def test_a_folders_damaged_files_are_skipped_and_reported_once(tmp_path):
    faults = []
    for number in range(5):
        SIGN.save(tmp_path / f"{number}.png")
    for number in (1, 3):
        (tmp_path / f"{number}.png").write_bytes(b"spoilt")
    assert [frame.time for frame in folder_frames(tmp_path, 1, faults.append)] == [0, 2, 4]
    assert ["1.png" in fault for fault in faults] == [True]


@pytest.mark.parametrize(
    ("matrix", "turn"),
    [
        ((-1, 0, 0, 1), "FLIP_LEFT_RIGHT"),
        ((1, 0, 0, -1), "FLIP_TOP_BOTTOM"),
        ((-1, 0, 0, -1), "ROTATE_180"),
        ((0, 1, -1, 0), "ROTATE_270"),  # as a phone held upright writes it
        ((0, -1, 1, 0), "ROTATE_90"),
        ((0, 1, 1, 0), "TRANSPOSE"),
        ((0, -1, -1, 0), "TRANSVERSE"),
    ],
)
def test_every_display_matrix(tmp_path, matrix, turn):
    path = clip(tmp_path / "a.mp4", seconds=1)
    data, (a, b, c, d) = bytearray(path.read_bytes()), (value << 16 for value in matrix)
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    frame, shown = next(video_frames(path)), SIGN.transpose(Image.Transpose[turn])
    assert np.abs(frame.colour().astype(int) - shown).mean() < 4
    assert np.abs(frame.pixels.astype(int) - shown.convert("L")).mean() < 4


@pytest.mark.parametrize(("aspect", "shape"), [(2, (48, 128)), (Fraction(2, 3), (72, 64))])
def test_pixels_are_made_square(tmp_path, aspect, shape):
    frame = next(video_frames(clip(tmp_path / "a.mp4", seconds=1, aspect=Fraction(aspect))))
    assert frame.pixels.shape == frame.colour().shape[:2] == shape


@pytest.mark.parametrize("has_mjpeg", [True, False])
def test_a_usb_camera_is_asked_for_mjpeg_at_the_frame_rate(tmp_path, monkeypatch, has_mjpeg):
    path, real_open, granted = clip(tmp_path / "a.avi", seconds=1), av.open, []

    def device(source, container_options, **_):
        options = container_options
        if "input_format" in options and not has_mjpeg:
            raise av.FFmpegError(errno.EINVAL, "Invalid argument")
        granted.append((options.get("input_format"), options["framerate"]))
        return real_open(str(path))

    monkeypatch.setattr(av, "open", device)
    next(camera_frames(CameraSettings("/dev/video0"), print))
    assert granted == [("mjpeg" if has_mjpeg else None, "15")]


def serve_rtsp(server, stream):
    """A camera behind a firewall: it agrees to UDP, but only what it sends over TCP arrives."""
    description = "v=0\r\nc=IN IP4 127.0.0.1\r\nm=video 0 RTP/AVP 33\r\na=control:track\r\n"
    with suppress(OSError), server.accept()[0] as client:
        interleaved = False
        while request := client.recv(4096).decode(errors="replace"):
            headers = dict(re.findall(r"(\S+): (.*)\r", request))
            body = description * request.startswith("DESCRIBE")
            reply = f"RTSP/1.0 200 OK\r\nCSeq: {headers.get('CSeq')}\r\nSession: 1\r\n"
            if "Transport" in headers:
                interleaved = "TCP" in headers["Transport"]
                reply += f"Transport: {headers['Transport']}\r\n"
            client.sendall(f"{reply}Content-Length: {len(body)}\r\n\r\n{body}".encode())
            starts = range(0, len(stream), 188) if interleaved and "PLAY" in request[:4] else ()
            for number, start in enumerate(starts):
                packet = struct.pack(">BBHII", 0x80, 33, number, 3000 * number, 1)
                packet += stream[start : start + 188]
                client.sendall(b"$\0" + struct.pack(">H", len(packet)) + packet)


def test_rtsp_falls_back_to_tcp():
    stream = clip(io.BytesIO(), seconds=8, container="mpegts").getvalue()
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve_rtsp, args=(server, stream), daemon=True).start()
        settings = CameraSettings(
            f"rtsp://127.0.0.1:{server.getsockname()[1]}/door", stall_seconds=0.5
        )
        with closing(camera_frames(settings, print)) as frames:
            assert next(frames).pixels.shape == (48, 64)
