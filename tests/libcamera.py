"""A stand-in for libcamera: one Camera Module 3, with enough of the API for the real picamera2."""

import os
import sys
import threading
import time
from collections import deque
from enum import Enum, IntEnum
from types import SimpleNamespace as Space

import numpy as np

_libcamera = sys.modules[__name__]
StreamRole = Enum("StreamRole", "Raw StillCapture VideoRecording Viewfinder")
ControlType = Enum("ControlType", "Other Rectangle Size")
Orientation = Enum(
    "Orientation", [f"Rotate{d}{m}" for d in (0, 90, 180, 270) for m in ("", "Mirror")]
)
CameraConfiguration = Space(Status=Enum("Status", "Valid Adjusted Invalid"))
FrameMetadata = Space(Status=Enum("Status", "Success Error"))
PixelFormat, SensorConfiguration = str, Space
controls = Space(
    AfModeEnum=IntEnum("AfMode", "Manual Auto Continuous", start=0),
    AfRangeEnum=IntEnum("AfRange", "Normal Macro Full", start=0),
    AeExposureModeEnum=IntEnum("AeExposureMode", "Normal Short Long", start=0),
    draft=Space(
        NoiseReductionModeEnum=IntEnum("NoiseReduction", "Off Fast HighQuality Minimal", start=0)
    ),
    ExposureTime=object(),
    AnalogueGain=object(),
)
# Each sensor mode, and the part of the sensor that it sees.
MODES = {
    (1536, 864): (768, 432, 3072, 1728),
    (2304, 1296): (0, 0, 4608, 2592),
    (4608, 2592): (0, 0, 4608, 2592),
}


class Size:
    def __init__(self, width, height):
        self.width, self.height = width, height


class Rectangle:
    def __init__(self, x, y, width, height):
        self.x, self.y, self.width, self.height = x, y, width, height


class Transform:
    def __init__(self, other=None, hflip=0, vflip=0, transpose=0):
        vars(self).update(
            vars(other) if other else {"hflip": hflip, "vflip": vflip, "transpose": transpose}
        )

    def __str__(self):
        return str(vars(self))


class ColorSpace:
    YcbcrEncoding, Range = Space(Null=0), Space(Full=0)

    def __init__(self, other=None):
        self.primaries = self.transferFunction = self.ycbcrEncoding = self.range = 0

    def __str__(self):
        return "sYCC"

    Sycc = Smpte170m = Rec709 = Raw = classmethod(lambda cls: cls())


class Id:
    def __init__(self, name):
        self.name, self.type = name, ControlType.Other


class Configuration(list):
    sensor_config = None

    def at(self, index):
        return self[index]

    def validate(self):
        for stream in self:
            stream.stride = (
                -(-stream.size.width // 128) * 128 * (1 if stream.pixel_format == "YUV420" else 4)
            )
            stream.frame_size = (
                stream.stride
                * stream.size.height
                * (3 if stream.pixel_format == "YUV420" else 2)
                // 2
            )
        return CameraConfiguration.Status.Valid


class Request:
    Status = Enum("Status", "Complete Cancelled")

    def __init__(self, cookie):
        self.cookie, self.buffers, self.metadata, self.status = cookie, {}, {}, self.Status.Complete
        self.add_buffer = self.buffers.__setitem__

    def reuse(self): ...

    def set_control(self, *_): ...


class Camera:
    """It films a Pillow image. Tests set `picture`, `busy`, `stalled`, `motor` and `formats`."""

    id = "/base/i2c/imx708"

    def __init__(self, manager, picture):
        self.manager, self.picture, self.queue = manager, picture, deque()
        self.busy = self.stalled = self.running = self.held = False
        self.motor, self.mode, self.started_with = True, (4608, 2592), {}
        self.formats, self.buffers = ["SBGGR10_CSI2P"], {}
        self.properties = {Id("Model"): "imx708", Id("ColorFilterArrangement"): 0}
        self.create_request, self.queue_request = Request, self.queue.append

    @property
    def controls(self):
        names = ["FrameDurationLimits", "ExposureTime", "AeExposureMode", "NoiseReductionMode"]
        plain = {
            Id(name): Space(min=1, max=10**6, default=1)
            for name in names + ["AfMode", "AfRange"] * self.motor
        }
        crop = Rectangle(*MODES[self.mode])
        return plain | {Id("ScalerCrop"): Space(min=crop, max=crop, default=crop)}

    def acquire(self):
        if self.busy or self.held:
            raise RuntimeError("Failed to acquire camera: Device or resource busy")
        self.held = True

    def release(self):
        self.held = False

    def generate_configuration(self, roles):
        formats = Space(pixel_formats=self.formats, sizes=lambda _: [Size(*size) for size in MODES])
        return Configuration(Space(formats=formats, stream=Id(str(role))) for role in roles)

    def configure(self, configuration):
        size = configuration.sensor_config.output_size
        self.mode, self.depth = (size.width, size.height), configuration.sensor_config.bit_depth
        self.streams = [stream for stream in configuration if stream.pixel_format == "YUV420"]

    def start(self, given):
        self.started_with, self.running = {key.name: value for key, value in given.items()}, True
        for stream in self.streams:  # now, so that the first frame isn't late
            self.yuv420(stream)
        self.thread = threading.Thread(target=self.expose, daemon=True)
        self.thread.start()

    def stop(self):
        self.running = False
        self.thread.join()
        self.queue.clear()

    def yuv420(self, stream):
        """Y, then U and V at half the size and stride, with the padding white."""
        width, height = stream.size.width, stream.size.height
        key = id(self.picture), width, height
        if key not in self.buffers:
            luma, *chroma = self.picture.resize((width, height)).convert("YCbCr").split()
            planes = [(luma, stream.stride), *((c.reduce(2), stream.stride // 2) for c in chroma)]
            self.buffers[key] = b"".join(
                np.pad(plane, ((0, 0), (0, stride - plane.width)), constant_values=255).tobytes()
                for plane, stride in planes
            )
        return self.buffers[key]

    def expose(self):
        while self.running:
            time.sleep(1 / 30)
            if self.queue and not self.stalled:
                request = self.queue.popleft()
                for stream in self.streams:
                    os.pwrite(request.buffers[stream.stream].planes[0].fd, self.yuv420(stream), 0)
                self.manager.ready.append(request)
                os.eventfd_write(self.manager.event_fd, 1)


class CameraManager:
    cameras, ready, event_fd = [], deque(), os.eventfd(0, os.EFD_NONBLOCK)

    @classmethod
    def singleton(cls):
        return cls

    @classmethod
    def get_ready_requests(cls):
        os.eventfd_write(cls.event_fd, 1)
        os.eventfd_read(cls.event_fd)
        return [cls.ready.popleft() for _ in range(len(cls.ready))]


def allocator_class(base):
    """Buffers in ordinary memory, since DMA heaps need the hardware."""

    class MemoryAllocator(base):
        def allocate(self, configuration, use_case):
            self.close()
            self.own = {
                c.stream: [self.buffer(c.frame_size) for _ in range(c.buffer_count)]
                for c in configuration
            }

        def buffer(self, size):
            plane = Space(fd=os.memfd_create("frame"))
            os.ftruncate(plane.fd, size)
            return Space(
                planes=[plane],
                metadata=Space(
                    status=FrameMetadata.Status.Success, planes=[Space(bytes_used=size)]
                ),
            )

        def buffers(self, stream):
            return self.own[stream]

        def close(self):
            for buffers in vars(self).pop("own", {}).values():
                for buffer in buffers:
                    os.close(buffer.planes[0].fd)

    return MemoryAllocator
