"""Speech engines. Each says one text to its end, through programs that a job can kill."""

import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from edgeread.core.processes import Cancelled, Job, kill, shell
from edgeread.errors import DeviceError, reason
from edgeread.settings import SpeechSettings
from edgeread.speech.output import Output
from edgeread.speech.voices import by_voice

NORMAL_RATE = 175  # words a minute


class Engine:
    output: Output | None = None

    @property
    def device(self) -> str | None:
        return self.output.route.device if self.output and self.output.route else None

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
    def __init__(self, command: str, settings: SpeechSettings) -> None:
        self.command = shell(command)
        # A command may not make sound at all, so a speaker is woken for it only on request.
        self.output = Output(settings) if settings.wake_seconds else None

    def say(self, text: str, job: Job) -> None:
        if self.output:
            self.output.wake(job)
        job.run("the speech command", self.command, f"{text}\n".encode(), capture=False)
        if self.output:
            self.output.note_sound()


class Espeak(Engine):
    output: Output

    def __init__(self, settings: SpeechSettings) -> None:
        self.voice = settings.voice
        streams = ["-b", "1", "--stdin", "--stdout"]  # UTF-8 in, and a WAV out
        self.command = ["espeak-ng", *streams, "-s", str(settings.rate)]
        self.output = Output(settings)

    def say(self, text: str, job: Job) -> None:
        for language, stretch in by_voice(text, self.voice):
            voice = language or self.voice
            command = [*self.command, "-v", voice] if voice else self.command
            # Unpatched builds drop the last byte of their input, so that must be a line end.
            self.output.play(job.run("espeak-ng", command, f"{stretch}\n".encode()), job)


class Dispatcher(Engine):
    output: Output

    def __init__(self, settings: SpeechSettings) -> None:
        if settings.device:
            raise DeviceError("speech-dispatcher takes its sound device from its own speechd.conf")
        rate = min(max(round(100 * (settings.rate / NORMAL_RATE - 1)), -100), 100)
        self.voice = settings.voice
        client = ["-w", "-e", "-P", "text", "-N", "edgeread"]  # wait, and read standard input
        self.command = ["spd-say", *client, "-r", str(rate)]
        self.output = Output(settings)

    def say(self, text: str, job: Job) -> None:
        self.output.wake(job)
        for language, stretch in by_voice(text, self.voice):
            voice = ["-l", language] if language else ["-y", self.voice] if self.voice else []
            # A line that starts with !-! would be run as a protocol command, but not after a space.
            job.run("spd-say", [*self.command, *voice], f" {stretch}\n".encode())
        self.output.note_sound()

    def silence(self) -> None:
        Job().run("spd-say", ["spd-say", "-S"], timeout=2)


class Piper(Engine):
    """The voice stays loaded in a process of its own, which also keeps Piper's licence apart."""

    output: Output

    def __init__(self, settings: SpeechSettings) -> None:
        if not settings.voice:
            raise DeviceError("piper needs the path of a voice's .onnx file as the voice")
        for path in (settings.voice, f"{settings.voice}.json"):
            try:
                Path(path).open("rb").close()
            except OSError as error:
                raise DeviceError(f"piper's voice {path}: {reason(error)}") from None
        script = str(Path(__file__).with_name("piper_voice.py"))
        self.command = [
            sys.executable,
            "-P",
            script,
            settings.voice,
            str(NORMAL_RATE / settings.rate),
        ]
        self.output = Output(settings)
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
            self.output.play(self._synthesize(sentence), job)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            kill(process)
            process.wait()


def engine_for(settings: SpeechSettings) -> Engine | None:
    if settings.engine == "none":
        return None
    if settings.command:
        return Command(settings.command, settings)
    if settings.engine == "piper":
        return Piper(settings)
    return Espeak(settings) if settings.engine == "espeak-ng" else Dispatcher(settings)
