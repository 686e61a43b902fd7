"""Where sound goes: a device that plays, woken in time for the first word."""

import io
import math
import re
import shutil
import time
import wave
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edgeread.core.processes import Job
from edgeread.errors import DeviceError
from edgeread.settings import SpeechSettings

BLUETOOTH_WAKE_SECONDS = 0.7  # such speakers swallow about half a second
AWAKE_SECONDS = 1.5  # after a sound, a speaker is taken to stay awake this long
ALSA_SETTINGS = ("/etc/asound.conf", "~/.asoundrc")
SERVED = (None, "default", "pulse", "pipewire")  # devices behind which a sound server may be
# 16-bit samples too faint to hear. Some speakers sleep through exact silence.
FAINT = b"\x08\x00\xf8\xff"


class Route(NamedTuple):
    player: str
    device: str | None = None

    @property
    def command(self) -> list[str]:
        quiet, option = (["-q"], "-D") if self.player == "aplay" else ([], "-d")
        return [self.player, *quiet, *([option, self.device] if self.device else [])]


def _answer(job: Job, *command: str) -> str:
    """What a program prints, or nothing if it is missing or fails."""
    with suppress(DeviceError):
        return job.run(command[0], command, timeout=2).decode(errors="replace")
    return ""


def _devices(job: Job) -> dict[str, str]:
    """ALSA's devices in its own order, each with its name and description in lower case."""
    entries = re.findall(r"(?m)^\S.*(?:\n[ \t].*)*", _answer(job, "aplay", "-L"))
    return {entry.split()[0]: entry.lower() for entry in entries}


def _cards(devices: dict[str, str]) -> list[str]:
    """The sound cards by name, since their numbers change, and the likeliest to be heard first.

    A USB card or a HAT was added to be used. The jack plays even when nothing is plugged in.
    """
    plain = [name for name in devices if name.startswith("plughw:") and "hdmi" not in devices[name]]
    plain.sort(key=lambda name: ("usb" not in devices[name], "bcm2835" in devices[name]))
    # A Pi's HDMI takes its samples in a form that plughw can't make.
    hdmi = [name for name in devices if name.startswith("sysdefault:") and "hdmi" in devices[name]]
    return plain + hdmi


def _default_is_built_in(devices: dict[str, str]) -> bool:
    """Whether the default is a Pi's HDMI or jack only because that is the first card."""
    chosen = "default" in devices or any(Path(p).expanduser().exists() for p in ALSA_SETTINGS)
    first = next((text for name, text in devices.items() if "CARD=" in name), "")
    return not chosen and ("hdmi" in first or "bcm2835" in first)


def _routes(device: str | None, devices: dict[str, str]) -> list[Route]:
    """In the order to try them. A device that the user names is the only one."""
    routes = [Route("aplay", device), Route("paplay", device)]
    if device is None:
        cards = [Route("aplay", name) for name in _cards(devices)]
        routes = [routes[1], *cards, routes[0]] if _default_is_built_in(devices) else routes + cards
    return [route for route in routes if shutil.which(route.player)]


def _may_be_bluetooth(device: str | None, devices: dict[str, str], job: Job) -> bool:
    description = devices.get(device or "default", device or "")
    if device in SERVED and (sink := _answer(job, "pactl", "get-default-sink")):
        return "blue" in sink + description
    return any(word in description for word in ("blue", "pipewire", "pulse"))


def _with_lead_in(sound: bytes, seconds: float) -> bytes:
    """A 16-bit WAV with a faint sound before it."""
    result = io.BytesIO()
    with wave.open(io.BytesIO(sound)) as old, wave.open(result, "wb") as new:
        new.setparams(old.getparams()._replace(nframes=0))
        lead_in = FAINT * round(seconds * old.getframerate() * old.getnchannels() / 2)
        new.writeframes(lead_in + old.readframes(len(sound)))
    return result.getvalue()


def _empty_sound() -> bytes:
    sound = io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
    return sound.getvalue()


class Output:
    """Plays through `aplay` or `paplay`, which, unlike espeak-ng, fail without a device."""

    def __init__(self, settings: SpeechSettings) -> None:
        self._device, self._wake_seconds = settings.device, settings.wake_seconds
        self._last_sound = -math.inf
        self._devices: dict[str, str] = {}
        self.route: Route | None = None  # the last one that played

    @property
    def _asleep(self) -> bool:
        return time.monotonic() - self._last_sound > AWAKE_SECONDS

    def _lead_in_seconds(self, device: str | None, job: Job) -> float:
        if not self._asleep:
            return 0
        if self._wake_seconds is not None:
            return self._wake_seconds
        return BLUETOOTH_WAKE_SECONDS * _may_be_bluetooth(device, self._devices, job)

    def _look_round(self, job: Job) -> None:
        """During a silence, a speaker may have been plugged in."""
        if self._asleep:
            self._devices, self.route = _devices(job), None

    def _send(self, sound: bytes, job: Job) -> None:
        routes, faults = _routes(self._device, self._devices), []
        for route in sorted(routes, key=lambda route: route != self.route):
            seconds = self._lead_in_seconds(route.device, job)
            try:
                job.run(
                    route.player, route.command, _with_lead_in(sound, seconds) if seconds else sound
                )
            except DeviceError as error:
                faults.append(str(error))
            else:
                self.route = route
                self.note_sound()
                return
        cause = faults[0] if faults else "install alsa-utils for aplay"
        raise DeviceError(f"no sound device: {cause}")

    def play(self, sound: bytes, job: Job) -> None:
        """Play a WAV to its end."""
        self._look_round(job)
        self._send(sound, job)

    def wake(self, job: Job) -> None:
        """Play only the lead-in, for an engine that makes its sound elsewhere."""
        self._look_round(job)
        if self._lead_in_seconds(self._device, job):
            with suppress(DeviceError):  # the engine may have a way to a speaker that these lack
                self._send(_empty_sound(), job)

    def note_sound(self) -> None:
        """A sound has just ended, so the speaker is awake."""
        self._last_sound = time.monotonic()
