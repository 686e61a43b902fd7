"""Pictures, films and commands for the tests."""

import os
import queue
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import av
import numpy as np
import pytest
from paho.mqtt import client as mqtt
from PIL import Image, ImageDraw, ImageFont

from export.measure.services import wait_until

LIBRARY = "City Library\nOpen 9:30 to 18:00"
ROOT = Path(__file__).parents[1]
EDGEREAD = [sys.executable, "-m", "edgeread"]


def page(items, size=(640, 400), height=36, ink="black", ground="white", mode="RGB", font=None):
    """Lines of text from the top left or, for (x, y, text) items, where they say."""
    image, face = (
        Image.new(mode, size, ground),
        ImageFont.truetype(font, height) if font else ImageFont.load_default(height),
    )
    for row, item in enumerate([items] if isinstance(items, str) else items):
        x, y, text = (60, 60 + 1.3 * height * row, item) if isinstance(item, str) else item
        ImageDraw.Draw(image).text((x, y), text, ink, face)
    return image


def write_video(path, pictures, rotation=0, container=None, fps=15):
    with av.open(str(path), "w", container) as file:
        stream = file.add_stream("libx264", fps, {"crf": "18", "preset": "ultrafast", "g": "10"})
        stream.codec_context.width, stream.codec_context.height = pictures[0].size
        if rotation:
            stream.set_display_rotation(rotation)
        for picture in pictures:
            file.mux(stream.encode(av.VideoFrame.from_image(picture)))
        file.mux(stream.encode())
    return path


def edgeread(*arguments, **options):
    options = {"text": True, "timeout": 120, "capture_output": True} | options
    return subprocess.run([*EDGEREAD, *map(str, arguments)], check=False, **options)


def needs(*programs):
    path = os.environ["PATH"] + ":/usr/sbin"
    missing = [program for program in programs if not shutil.which(program, path=path)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


def system_font(name):
    found = next(Path("/usr/share/fonts").rglob(name), None)
    return found or pytest.skip(f"needs the font {name}")


def centres(reading):
    return np.array([np.mean(word.box, 0) for word in reading.words])


@contextmanager
def listener(port, prepare=lambda client: None):
    """A queue of (topic, payload, retained)."""
    inbox, client, ready = queue.Queue(), mqtt.Client(mqtt.CallbackAPIVersion.VERSION2), []
    client.on_message = lambda _, __, message: inbox.put(
        (message.topic, message.payload.decode(), message.retain)
    )
    client.on_subscribe = lambda *_: ready.append(True)
    prepare(client)
    client.connect("127.0.0.1", port)
    client.subscribe("#", 1)
    client.loop_start()
    wait_until(lambda: ready)
    yield inbox
    client.disconnect()
    client.loop_stop()


def until(inbox, topic, payload=None):
    """The last payload of each topic, up to the one awaited."""
    seen = {}
    while topic not in seen or payload not in (None, seen[topic]):
        name, seen[name], _ = inbox.get(timeout=30)
    return seen
