"""The manual's examples run as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from edgeread import Settings
from export import demo
from scenes import ROOT, page, write_video

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Argos without its `translate` module, which uses the network, and a model that fails on prices.
ARGOS_PACKAGE = """
from pathlib import Path
from types import SimpleNamespace as Space
def get_installed_packages():
    tokenizer = Space(encode=str.split, decode=" ".join)
    return [Space(from_code="en", to_code="es", package_path=Path(), tokenizer=tokenizer)]
"""
FAILING_CTRANSLATE = """
from types import SimpleNamespace as Space
class Translator(str):
    def translate_batch(self, sentences, replace_unknowns):
        assert "$" not in str(sentences)
        return [Space(hypotheses=[tokens]) for tokens in sentences]
"""


def examples(language):
    blocks = ((p, re.findall(rf"(?ms)^```{language}\n(.*?)^```", p.read_text())) for p in PAGES)
    return [pytest.param(code, id=p.stem) for p, found in blocks for code in found]


@pytest.fixture(scope="module")
def folder(tmp_path_factory, photo):
    folder = tmp_path_factory.mktemp("manual")
    photo.save(folder / "sign.jpg")
    page(["EMERGENCY", "EXIT"]).save(folder / "exit.png")
    write_video(folder / "walk.mp4", list(demo.walk(2)))
    (folder / "argostranslate").mkdir()
    (folder / "argostranslate/package.py").write_text(ARGOS_PACKAGE)
    (folder / "ctranslate2.py").write_text(FAILING_CTRANSLATE)
    return folder


@pytest.mark.parametrize("session", examples("console"))
def test_commands_print_what_is_shown(session, folder):
    if "apertium" in session and not shutil.which("apertium"):
        pytest.skip("needs apertium")
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:[^$].*\n)*)", session):
        printed = subprocess.check_output(
            command, shell=True, cwd=folder, env=environment, text=True
        )
        assert printed == shown


@pytest.mark.parametrize("code", examples("python"))
def test_programs_run(code, folder):
    (folder / "example.py").write_text(code)
    result = subprocess.run(
        [sys.executable, "example.py"], cwd=folder, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize("text", examples("toml"))
def test_settings_load(text, tmp_path):
    (tmp_path / "settings.toml").write_text(text)
    assert Settings.load(tmp_path / "settings.toml") != Settings()


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_links_and_modules_exist(path):
    text = path.read_text()
    targets = [path.parent / link for link in re.findall(r"\]\(([^):#]+)[^):]*\)", text)]
    targets += [
        ROOT / f"{name.replace('.', '/')}.py" for name in re.findall(r"-m (export[\w.]+)", text)
    ]
    assert [target for target in targets if not target.exists()] == []
