"""Speech engines. Each says one text to its end, through programs that a job can kill."""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from edgeread.core.processes import Cancelled, Job, kill, shell
from edgeread.errors import DeviceError
from edgeread.settings import SpeechSettings

NORMAL_RATE = 175  # words a minute
PLAYERS = {"aplay": (["aplay", "-q"], "-D"), "paplay": (["paplay"], "-d")}


class Engine:
    def say(self, text: str, job: Job) -> None:
        raise NotImplementedError

    def silence(self) -> None:
        """Stop any sound that outlives the job's own programs."""

    def close(self) -> None:
        """Let go of whatever is kept between texts. The next text starts it again."""


class Function(Engine):
    def __init__(self, function: Callable[[str], object]) -> None:
        self.function = function

    def say(self, text: str, job: Job) -> None:
        self.function(text)


class Command(Engine):
    def __init__(self, command: str) -> None:
        self.command = command

    def say(self, text: str, job: Job) -> None:
        job.run("the speech command", shell(self.command), f"{text}\n".encode(), capture=False)


def play(sound: bytes, device: str | None, job: Job) -> None:
    """Play a WAV through ALSA or else PulseAudio. Unlike espeak-ng, these fail without a device."""
    faults = []
    for name, (command, option) in PLAYERS.items():
        if shutil.which(name):
            try:
                job.run(name, [*command, *([option, device] if device else [])], sound)
                return
            except DeviceError as error:
                faults.append(str(error))
    raise DeviceError(
        "no sound device: " + (faults[0] if faults else "install alsa-utils for aplay")
    )


class Espeak(Engine):
    def __init__(self, settings: SpeechSettings) -> None:
        voice = ["-v", settings.voice] if settings.voice else []
        self.command = [
            "espeak-ng",
            "-b",
            "1",
            "--stdin",
            "--stdout",
            "-s",
            str(settings.rate),
            *voice,
        ]
        self.device = settings.device

    def say(self, text: str, job: Job) -> None:
        play(job.run("espeak-ng", self.command, text.encode()), self.device, job)


class Dispatcher(Engine):
    def __init__(self, settings: SpeechSettings) -> None:
        if settings.device:
            raise DeviceError("speech-dispatcher takes its sound device from its own speechd.conf")
        rate = min(max(round(100 * (settings.rate / NORMAL_RATE - 1)), -100), 100)
        voice = ["-y", settings.voice] if settings.voice else []
        self.command = [
            "spd-say",
            "-w",
            "-e",
            "-P",
            "text",
            "-N",
            "edgeread",
            "-r",
            str(rate),
            *voice,
        ]

    def say(self, text: str, job: Job) -> None:
        # A line that starts with !-! would be run as a protocol command; the space prevents that.
        job.run("spd-say", self.command, f" {text}\n".encode())

    def silence(self) -> None:
        Job().run("spd-say", ["spd-say", "-S"], b"", timeout=2)


class Piper(Engine):
    """The voice stays loaded in a process of its own, which also keeps Piper's licence apart."""

    def __init__(self, settings: SpeechSettings) -> None:
        if not settings.voice or not Path(settings.voice).is_file():
            raise DeviceError("piper needs the path of a voice's .onnx file as the voice")
        script = str(Path(__file__).with_name("piper_voice.py"))
        self.command = [
            sys.executable,
            "-P",
            script,
            settings.voice,
            str(NORMAL_RATE / settings.rate),
        ]
        self.device = settings.device
        self._process: subprocess.Popen[bytes] | None = None

    def _synthesize(self, sentence: str) -> bytes:
        if self._process is None or self._process.poll() is not None:
            self.close()
            pipe = subprocess.PIPE
            self._process = subprocess.Popen(
                self.command,
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.DEVNULL,
                start_new_session=True,
            )
        process = self._process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(f"{sentence}\n".encode())
            process.stdin.flush()
            return process.stdout.read(int(process.stdout.readline()))
        except (OSError, ValueError):
            raise DeviceError("piper stopped: check the voice, and pip install piper-tts") from None

    def say(self, text: str, job: Job) -> None:
        for sentence in re.split(r"(?<=[.!?]) ", text):  # so that a long text starts at once
            if job.cancelled:
                raise Cancelled
            play(self._synthesize(sentence), self.device, job)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            kill(process)
            process.wait()


def engine_for(settings: SpeechSettings) -> Engine | None:
    if settings.engine == "none":
        return None
    if settings.command:
        return Command(settings.command)
    if settings.engine == "piper":
        return Piper(settings)
    return Espeak(settings) if settings.engine == "espeak-ng" else Dispatcher(settings)
