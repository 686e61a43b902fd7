"""Private PulseAudio and Mosquitto servers, and a browser, for tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

RATE = 22050


@contextmanager
def running(
    *command: str | Path, output: int = subprocess.DEVNULL, errors: int = subprocess.DEVNULL
) -> Iterator["subprocess.Popen[bytes]"]:
    with subprocess.Popen(command, stdout=output, stderr=errors) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition: Callable[[], object], seconds: float = 30) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the condition never came true")
        time.sleep(0.01)


class Microphone:
    """Hears what is played on the private sound server, in real time."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def now(self) -> float:
        return self._path.stat().st_size / 2 / RATE

    def last_sound(self) -> float:
        loud = np.flatnonzero(np.abs(np.fromfile(self._path, np.int16).astype(int)) > 300)
        return float(loud[-1] / RATE) if len(loud) else 0.0


def audio_environment(folder: Path) -> dict[str, str]:
    """Sends ALSA, PulseAudio and speech-dispatcher clients to servers that live in a folder."""
    (folder / "alsa.conf").write_text("pcm.!default { type pulse }\n")
    names = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "ALSA_CONFIG_PATH": folder / "alsa.conf"}
    return {name: str(value) for name, value in names.items()} | {
        "PULSE_SERVER": f"unix:{folder}/pulse/native"
    }


@contextmanager
def sound_system(folder: Path) -> Iterator[Microphone]:
    """PulseAudio with a silent sink, and speech-dispatcher. `audio_environment` must be set."""
    sink, recording = (
        f"module-null-sink sink_name=room rate={RATE} channels=1",
        folder / "heard.raw",
    )
    server = "pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "-L", sink
    with running(*server, "-L", "module-native-protocol-unix"), recording.open("wb") as file:
        wait_until((folder / "pulse/native").exists)
        form = "--latency-msec=10", "--format=s16le", f"--rate={RATE}", "--channels=1"
        with (
            running("parec", "-d", "room.monitor", *form, output=file.fileno()),
            running("speech-dispatcher", "-s", "-t", "0"),
        ):
            wait_until((folder / "speech-dispatcher/speechd.sock").exists)
            wait_until(Microphone(recording).now)
            yield Microphone(recording)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def broker(folder: Path, port: int, settings: str = "allow_anonymous true") -> Iterator[None]:
    def listening() -> bool:
        with socket.socket() as probe:
            return not probe.connect_ex(("127.0.0.1", port))

    (folder / "mosquitto.conf").write_text(f"user root\nlistener {port} 127.0.0.1\n{settings}\n")
    program = shutil.which("mosquitto", path=os.environ["PATH"] + ":/usr/sbin") or "mosquitto"
    with running(program, "-c", folder / "mosquitto.conf"):
        wait_until(listening)
        yield


@contextmanager
def browser(width: int, height: int = 800) -> Iterator[Any]:
    """A tab of headless Chromium."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu", "--disable-quic"]
        )
        try:
            yield chromium.new_page(viewport={"width": width, "height": height})
        finally:
            chromium.close()
