"""Wording, and the engines with real programs and real audio."""

import os
import shutil
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from edgeread.settings import SpeechSettings
from edgeread.speech import output
from edgeread.speech.speaker import Speaker
from export.measure.services import audio_environment, sound_system, wait_until
from scenes import needs


def say(text, **settings):
    with closing(Speaker(SpeechSettings(**settings))) as speaker:
        speaker.say(text)
        speaker.wait()
    return list(speaker.faults)


@needs("espeak-ng", "aplay")
@pytest.mark.parametrize(
    "text", ["-wowned", "--help", "-5 degrees", "$(touch owned); `touch owned`"]
)
def test_options_and_shell_commands_are_simply_spoken(text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("alsa.conf").write_text(
        'pcm.tape { type file; slave.pcm { type null }; file "out.raw"; format "raw" }'
    )
    monkeypatch.setenv("ALSA_CONFIG_PATH", str(tmp_path / "alsa.conf"))
    assert (
        say(text, device="tape", voice="en-gb", rate=300) == say(text, command="cat > said") == []
    )
    assert Path("out.raw").stat().st_size > 5000
    assert Path("said").read_text() == text + "\n"
    assert not Path("owned").exists()


@needs("espeak-ng", "aplay")
def test_a_missing_sound_device_or_voice_is_an_error(tmp_path, monkeypatch):
    for name, value in audio_environment(tmp_path).items():
        monkeypatch.setenv(name, value)
    assert "no sound device" in say("hello")[0]
    assert "espeak-ng failed" in say("hello", voice="xxx")[0]


def test_a_hung_or_dead_engine_is_reported_and_the_next_text_is_said(tmp_path):
    command = f"read t; case $t in h) sleep 600;; d) kill -9 $$;; esac; echo $t >> {tmp_path}/said"
    with closing(Speaker(SpeechSettings(command=command, hang_seconds=1))) as speaker:
        for text in "hdx":
            speaker.say(text)
            speaker.wait()
    assert ["hung" in speaker.faults[0], "status -9" in speaker.faults[1]] == [True, True]
    assert (tmp_path / "said").read_text() == "x\n"


def test_a_callable_that_hangs_is_left_behind():
    speaker = Speaker(SpeechSettings(hang_seconds=0.1), lambda _: threading.Event().wait())
    speaker.say("a")
    assert speaker.wait(20)
    assert "hung" in speaker.faults[0]


@needs("pulseaudio", "parec", "speech-dispatcher", "espeak-ng", "aplay")
@pytest.mark.parametrize("engine", ["espeak-ng", "speech-dispatcher", "piper"])
def test_each_engine_is_heard_and_stop_silences_it(engine, monkeypatch):
    voice = os.environ.get("EDGEREAD_TEST_VOICE") if engine == "piper" else None
    if engine == "piper" and not voice:
        pytest.skip("needs piper-tts, and the path of a voice in EDGEREAD_TEST_VOICE")
    with tempfile.TemporaryDirectory(
        ignore_cleanup_errors=True
    ) as folder:  # short enough for sockets
        for name, value in audio_environment(Path(folder)).items():
            monkeypatch.setenv(name, value)
        with (
            sound_system(Path(folder)) as room,
            closing(Speaker(SpeechSettings(engine, voice=voice))) as speaker,
        ):
            for _ in range(2):  # it speaks again after a stop
                start = room.now()
                speaker.say("!-!QUIT " + "This would go on for minutes. " * 80)
                wait_until(lambda start=start: room.last_sound() > start + 0.3)
                speaker.stop()
                wait_until(lambda: room.now() > room.last_sound() + 1.2, 15)
            assert speaker.idle
            assert not speaker.faults


PI_CARDS = """null
    Discard all samples
plughw:CARD=vc4hdmi0,DEV=0
    vc4-hdmi-0, MAI PCM i2s-hifi-0
sysdefault:CARD=vc4hdmi0
    vc4-hdmi-0, MAI PCM i2s-hifi-0
plughw:CARD=Headphones,DEV=0
    bcm2835 Headphones, bcm2835 Headphones
plughw:CARD=Device,DEV=0
    USB Audio Device, USB Audio
"""


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Makes the only sound programs that there are. Each is a shell script, run in tmp_path."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(output, "ALSA_SETTINGS", ())
    for name in ("cat", "espeak-ng"):
        (tmp_path / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path))

    def make(name, script):
        (tmp_path / name).unlink(missing_ok=True)
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return make


@needs("espeak-ng")
@pytest.mark.parametrize(
    ("listing", "failing", "chosen"),
    [
        (PI_CARDS, "none", "plughw:CARD=Device,DEV=0"),
        (PI_CARDS, "*Device*", "plughw:CARD=Headphones,DEV=0"),
        ("default\n" + PI_CARDS, "none", ""),  # which the user has set
        ("default\n" + PI_CARDS, '""', "plughw:CARD=Device,DEV=0"),
    ],
)
def test_a_card_that_plays_is_chosen_by_name(programs, listing, failing, chosen):
    Path("cards").write_text(listing)
    programs(
        "aplay",
        f'[ $1 = -L ] && exec cat cards; case "$3" in {failing}) exit 1;; esac; echo $3 > used',
    )
    assert say("hello") == []
    assert Path("used").read_text() == chosen + "\n"


@needs("espeak-ng")
@pytest.mark.parametrize("sink", ["bluez_output.00_11", "alsa_output.usb"])
def test_only_a_sleeping_bluetooth_speaker_gets_a_lead_in(programs, sink):
    programs("pactl", f"echo {sink}")
    programs("aplay", "[ $1 = -L ] || { [ -e 1.wav ] && cat > 2.wav || cat > 1.wav; }")
    with closing(Speaker(SpeechSettings())) as speaker:
        speaker.say("Do not enter")
        speaker.say("Do not enter")
        speaker.wait()
    quiet = [
        (np.abs(np.fromfile(f"{n}.wav", "i2", offset=44)) > 300).argmax() / 22050 for n in "12"
    ]
    assert [seconds > 0.5 for seconds in quiet] == ["bluez" in sink, False]


@needs("espeak-ng")
def test_espeak_gets_a_final_newline(programs):
    programs("espeak-ng", "cat > given")
    say("Platform 12")
    assert Path("given").read_text() == "Platform 12\n"


def test_a_prompt_breaks_in_and_keeps_the_speaker_busy_until_a_stop():
    heard = []
    speaker = Speaker(SpeechSettings(), heard.append)
    speaker.prompt("pause")
    assert (speaker.wait(0.3), heard) == (False, ["pause"])
    speaker.stop()
    assert speaker.wait(1)
