"""The settings file."""

import re
from dataclasses import fields

import pytest

from edgeread import Settings, SettingsError
from scenes import ROOT


def test_the_sample_settings_name_every_key_with_its_default(tmp_path):
    sample = (ROOT / "device/edgeread.toml").read_text()
    assert Settings.load(ROOT / "device/edgeread.toml") == Settings()
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", sample))
    full = Settings.load(tmp_path / "all.toml")
    assert full.reader.lexicon == tmp_path / "words.txt"
    for section in ("reader", "camera", "speech", "watch", "buttons", "mqtt"):
        for field in fields(getattr(full, section)):
            value = getattr(getattr(full, section), field.name)
            assert f"# {field.name} = " in sample
            assert value == field.default or field.default is None


def test_settings_as_windows_saves_them(tmp_path):
    (tmp_path / "s.toml").write_bytes(
        b'\xef\xbb\xbf\r\n [speech] \r\n\r\n\trate=200  \r\nvoice = "fr"'
    )
    speech = Settings.load(tmp_path / "s.toml").speech
    assert (speech.rate, speech.voice) == (200, "fr")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[speech]\nrat = 1", "speech.rat; is it rate"),
        ("[speach]", "speach"),
        ("[speech]\nrate = 9000", "speech.rate must be from 80"),
        ('[speech]\nrate = "200"', "speech.rate must be a whole number"),
        ("[camera]\nrotation = false", "camera.rotation"),
        ("[camera]\nfps = nan", "camera.fps"),
        ("speech = 1", "speech must be a table"),
        ('[regions]\nname = "a"', r"\[\[regions\]\]"),
        ('[[regions]]\nname = "a/#"', "regions.name"),
        ('[[regions]]\nname = "a"\nbox = [0, 0, 640, 480]', "regions.box"),
        ('[mqtt]\nhost = "h"\npassword = "p"', "is it password_file"),
        ('[mqtt]\nname = "n"', "mqtt.host"),
        ("[speech", "line 1|end of document"),
    ],
)
def test_a_wrong_key_or_value_is_named(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(SettingsError, match=f"s.toml: .*(?:{message})"):
        Settings.load(tmp_path / "s.toml")
