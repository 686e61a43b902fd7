"""`edgeread doctor`: each check gives a finding, or a fault and how to mend it."""

import argparse
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import numpy as np
from PIL import Image

from edgeread.cli import complain
from edgeread.cli import service as installed
from edgeread.cli.arguments import settings_of
from edgeread.cli.pictures import save_picture
from edgeread.cli.regions import drawn, read_regions
from edgeread.errors import DeviceError, EdgereadError, ModelError
from edgeread.inputs.images import Page
from edgeread.live.adapters.host import Thermometer
from edgeread.live.adapters.mqtt import check_broker
from edgeread.live.announcing.guidance import DARK
from edgeread.live.capture.feeds import feed_for
from edgeread.live.capture.video import Frame
from edgeread.reader import Reader, read_page
from edgeread.settings import Settings
from edgeread.speech.speaker import Speaker

SAMPLE, SAMPLE_WORD = Path(__file__).with_name("sample.jpg"), "library"
SLOW_SECONDS = 1.0


def models(settings: Settings) -> str:
    Reader(**vars(settings.reader)).read(SAMPLE)
    if SAMPLE_WORD not in Reader().read(SAMPLE).text.lower():
        raise ModelError("the sample picture was misread")
    return "they load, and read the sample picture"


def speed(settings: Settings) -> str:
    reader, pixels = Reader(**vars(settings.reader)), np.asarray(Image.open(SAMPLE))
    reader.read(pixels)
    start = time.perf_counter()
    reader.read(pixels)
    seconds = time.perf_counter() - start
    if Thermometer(settings.watch.thermometer, settings.watch.hot_celsius).hot(0):
        raise DeviceError(f"the processor is over {settings.watch.hot_celsius:g} degrees")
    if seconds > SLOW_SECONDS:
        raise DeviceError(f"one picture takes {seconds:.1f} s")
    return f"one picture takes {1000 * seconds:.0f} ms"


def _settled_frame(settings: Settings) -> Frame:
    """Takes a second of frames, since the first ones are dark while the exposure settles."""
    frames: list[Frame] = []
    with closing(feed_for(settings.camera, False, complain)) as feed:
        while feed.now() < 15 and not (frames and feed.now() > frames[0].time + 1):
            try:
                item = feed.take()
            except StopIteration:
                break
            if isinstance(item, DeviceError):
                raise item
            frames[1:] = [item] if item else frames[1:]
    if not frames:
        raise DeviceError("no frame arrived")
    return frames[-1].rotated(settings.camera.rotation)


def _draw(settings: Settings, frame: Frame, path: Path) -> None:
    pixels = frame.colour() if frame.colour else frame.pixels
    page, pipeline = (
        Page(pixels, pixels.shape[1], len(pixels)),
        Reader(**vars(settings.reader)).pipeline,
    )
    if settings.regions:
        picture = drawn(page, *read_regions(pipeline, page, settings.regions))
    else:
        picture = drawn(page, read_page(pipeline, page, None), ())
    save_picture(picture, path)


def camera(settings: Settings, drawing: Path | None = None) -> str:
    frame = _settled_frame(settings)
    if drawing:
        _draw(settings, frame, drawing)
    if frame.pixels.mean() < DARK:
        raise DeviceError("the picture is black; is the lens covered?")
    height, width = frame.pixels.shape[:2]
    return f"frames of {width}x{height} arrive" + (f", and one is in {drawing}" if drawing else "")


def sound(settings: Settings) -> str:
    with closing(Speaker(settings.speech)) as speaker:
        speaker.say("edgeread can speak")
        speaker.wait()
    if speaker.faults:
        raise DeviceError(speaker.faults[0])
    if not speaker.audible:
        return "speech is turned off"
    return "a test phrase was played" + (f" on {speaker.device}" if speaker.device else "")


def broker(settings: Settings) -> str:
    check_broker(settings.mqtt)
    return f"{settings.mqtt.host} accepts the connection"


def service(settings: Settings) -> str:
    installed.check(settings)
    return "it may use all that the settings name"


REMEDIES: dict[Callable[[Settings], str], str] = {
    models: "Reinstall edgeread, or correct the recognizer or lexicon in the settings.",
    speed: "Use the default preset and more threads, and check the cooling and the power supply.",
    camera: "Check the cable, close other camera programs, and try `rpicam-hello --list-cameras`.",
    sound: "Run `sudo apt install espeak-ng alsa-utils`, and set speech.device from `aplay -L`.",
    broker: "Check that the broker is running, and the address, port and account under [mqtt].",
    service: "Keep its files in /etc/edgeread.d; for MQTT or a stream, run install.sh --network.",
}


def run(options: argparse.Namespace) -> int:
    settings, failed = settings_of(options), False
    applies: dict[object, bool] = {
        broker: bool(settings.mqtt.host),
        service: installed.runs_from(options.config),
    }
    for check, remedy in REMEDIES.items():
        if not applies.get(check, True):
            continue
        try:
            finding = camera(settings, options.draw) if check is camera else check(settings)
            print(f"{check.__name__}: ok, {finding}", flush=True)
        except EdgereadError as error:
            print(f"{check.__name__}: FAILED, {error}\n  {remedy}", flush=True)
            failed = True
    return int(failed)
