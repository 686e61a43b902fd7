"""The daemon over many frames with faults injected, and how fast stop silences speech."""

import argparse
import os
import tempfile
import threading
import time
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path

import numpy as np

from edgeread import DeviceError, Settings, Watcher
from edgeread.live.capture.feeds import Camera
from edgeread.live.capture.video import Frame, Frames
from edgeread.live.daemon import serve
from edgeread.settings import EngineName, MqttSettings, SpeechSettings, WatchSettings
from edgeread.speech.speaker import Speaker
from export import demo
from export.measure import services

# Of the texts, one in ten crashes the engine and one in a hundred hangs it.
UNRELIABLE = "read text; case $text in *77) sleep 99;; *3) kill -9 $$;; esac"


class Hurried(Camera):
    """The real camera thread, on a clock that moves a fifteenth of a second a frame."""

    def __init__(self, count: int) -> None:
        self.count, self.frames, self.stalls, self.longest_turn = count, 0, 0, 0.0
        self._wanted, self._turn = threading.Semaphore(), time.monotonic()
        super().__init__(self._film, stall_seconds=0.05)

    def now(self) -> float:
        return self.frames / 15

    def _film(self) -> Frames:
        """Each sign is new, sways for six seconds, and is followed by a jump to the next."""
        while self.frames < self.count:
            sign = np.asarray(
                demo.street(
                    [(["Next train", f"Platform {self.frames // 90}"], "#1d4f91", "white")]
                ).convert("L")
            )
            for step in range(90):
                self._wanted.acquire()
                self.frames += 1
                x, y = round(12 + 10 * np.sin(step / 5)), round(12 + 8 * np.sin(step / 7))
                yield Frame(0, sign[y : y + 360, x : x + 600])
            if self.frames % 1800 == 0:
                self.stalls += 1
                time.sleep(0.1)
                raise DeviceError("the camera stalled")

    def take(self) -> Frame | DeviceError | None:
        self.longest_turn, self._turn = (
            max(self.longest_turn, time.monotonic() - self._turn),
            time.monotonic(),
        )
        item = super().take()
        if isinstance(item, Frame):
            self._wanted.release()
        return item


def resident_megabytes() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 2**20


def soak(count: int, folder: Path) -> dict[str, object]:
    port, tally, warm, most = services.free_port(), Counter[str](), 0.0, 0.0
    settings = Settings(
        speech=SpeechSettings(command=UNRELIABLE, hang_seconds=0.1, rate=450),
        watch=WatchSettings(socket=folder / "control"),
        mqtt=MqttSettings("127.0.0.1", port),
    )
    camera = Hurried(count)
    with ExitStack() as broker:
        for event in serve(Watcher(camera, settings)):
            tally[event.message or event.kind] += 1
            if camera.frames >= tally["broker starts"] * count / 10:
                broker.close()
                broker.enter_context(services.broker(folder, port))
                tally["broker starts"] += 1
            if camera.frames > count / 10:
                warm, most = warm or resident_megabytes(), max(most, resident_megabytes())
    figures = {"growth MB": round(most - warm, 2), "longest turn s": round(camera.longest_turn, 2)}
    return {"frames": camera.frames, "stalls": camera.stalls, **figures, **tally}


def stop_delay(room: services.Microphone, engine: EngineName, voice: str | None) -> float:
    """The longest of five delays, in milliseconds, from the stop to the last sound recorded."""
    delays = []
    with closing(Speaker(SpeechSettings(engine, voice=voice))) as speaker:
        for attempt in range(5):
            heard = room.now() + 0.3 + 0.1 * attempt
            speaker.say("and on and on it goes " * 15)
            services.wait_until(lambda heard=heard: room.last_sound() > heard)  # type: ignore[misc]
            stopped = room.now()
            speaker.stop()
            time.sleep(1)
            delays.append(room.last_sound() - stopped)
    return round(1000 * max(delays))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100_000)
    parser.add_argument("--voice", help="a Piper voice's .onnx file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        os.environ |= services.audio_environment(Path(name))
        with services.sound_system(Path(name)) as room:
            voices: dict[EngineName, str | None] = {"espeak-ng": None, "speech-dispatcher": None}
            if options.voice:
                voices["piper"] = options.voice
            for engine, voice in voices.items():
                print(
                    engine, "falls silent within", stop_delay(room, engine, voice), "ms", flush=True
                )
        print(soak(options.frames, Path(name)))


if __name__ == "__main__":
    main()
