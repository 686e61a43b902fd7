"""Wording, and the engines with real programs and real audio."""

import os
import subprocess
import tempfile
import threading
from contextlib import closing
from pathlib import Path

import pytest

from edgeread.language.sentences import sentence
from edgeread.results import Block, Line, Word
from edgeread.settings import SpeechSettings
from edgeread.speech.speaker import Speaker
from edgeread.speech.wording import spoken
from export.measure.services import audio_environment, sound_system, wait_until
from scenes import needs


def block(text, doubtful=()):
    return Block(
        (Line(tuple(Word(word, 1, (), word in doubtful) for word in text.split(" ")), (), 0),)
    )


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["KEEP THIS DOOR", "SHUT. THANK YOU!"], "Keep this door shut. Thank you!"),
        (["Emer-", "gency exit"], "Emergency exit"),
        (["EMER-", "GENCY EXIT"], "Emergency exit"),
        (["a well-", "known place"], "a well-known place"),
        (["Call 555-", "1234 now"], "Call 555-1234 now"),
        (["TAKE 5 MG AT GATE B12"], "Take 5 MG at gate B12"),
        (["WC AND TV IN THE UK"], "WC and TV in the UK"),
        (["Ask the NASA team"], "Ask the NASA team"),
        (["¿QUÉ HORA ES?"], "¿Qué hora es?"),
        (["THIS IS A DOG. GATE A"], "This is a dog. Gate A"),
    ],
)
def test_sentences(lines, expected):
    assert sentence(lines) == expected


def test_a_doubtful_number_is_said_as_doubtful():
    assert spoken(block("Take 25 mg", ["25"])) == "Take possibly 25 mg"
    assert spoken(block("Take 25 mg", ["25"]), "Tome 25 mg") == "possibly: Tome 25 mg"


def phonemes(text):
    return subprocess.run(
        ["espeak-ng", "-q", "-x", "--stdin"], input=text, text=True, capture_output=True, check=True
    ).stdout


@needs("espeak-ng")
def test_capitals_are_words_and_markup_is_text_to_espeak():
    assert (
        phonemes("GIVE IT TO US")
        != phonemes("give it to us")
        == phonemes(spoken(block("GIVE IT TO US")))
    )
    for hostile in ("[[h@loU]] exit", "[[ exit", "\x010A exit", "[\x00[ exit"):
        assert phonemes("exit").strip() in phonemes(spoken(block(hostile)))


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
