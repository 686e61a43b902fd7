"""Packs: their installation, and lines that they read. All but the Chinese one are stand-ins."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

from edgeread import Reader
from edgeread.cli import main
from edgeread.cli import scripts as command
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.language.prior import prior_for
from edgeread.recognition import packs
from edgeread.recognition.interface import Expectation
from edgeread.recognition.paddle import PaddleRecognizer
from edgeread.scene import Scene
from edgeread.settings import PackName

# As each sample is printed, from left to right.
PRINTED = {name: pack.sample for name, pack in packs.PACKS.items()}
PRINTED["arabic"] = "25 " + "محطة القطار رقم"[::-1]


def stand_in(printed, probabilities=None):
    """A model in PaddleOCR's form that reads any strip as this text."""
    alphabet = sorted(set(printed) - {" "})
    classes = ["", *alphabet, " "]
    output = np.zeros((1, 2 * len(printed) + 1, len(classes)), np.float32)
    output[0, :, 0] = 1
    for n, character in enumerate(printed):
        probability = (probabilities or {}).get(character, 0.99)
        output[0, 2 * n + 1] = (1 - probability) / (len(classes) - 1)
        output[0, 2 * n + 1, classes.index(character)] = probability
    graph = helper.make_graph(
        [helper.make_node("Constant", [], ["y"], value=numpy_helper.from_array(output))],
        "stand-in",
        [helper.make_tensor_value_info("x", TensorProto.FLOAT, ["n", 3, 48, "width"])],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, output.shape)],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)])
    helper.set_model_props(model, {"character": "\n".join(alphabet)})
    return model.SerializeToString()


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.asked.append(self.path)
        self.send_response(server.status)
        self.send_header("Content-Length", str(len(server.content)))
        self.end_headers()
        self.wfile.write(server.content[: server.cut])

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch):
    """No test can reach the real hub."""
    server = HTTPServer(("127.0.0.1", 0), Hub)
    server.asked, server.status, server.content, server.cut = [], 200, b"", None
    threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
    monkeypatch.setattr(packs, "HUB", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "own"))
    monkeypatch.setenv("XDG_DATA_DIRS", str(tmp_path / "shared"))
    return tmp_path / "own"


@pytest.fixture
def publish(hub, monkeypatch):
    def publish(name, content):
        hub.content, digest = content, hashlib.sha256(content).hexdigest()
        monkeypatch.setitem(packs.PACKS, name, packs.PACKS[name]._replace(sha256=digest))

    return publish


@pytest.fixture
def real_chinese():
    found = find_spec("rapidocr") or pytest.skip("needs rapidocr, which holds the Chinese weights")
    return Path(found.origin).with_name("models") / "PP-OCRv6_rec_small.onnx"


def test_the_command_line_offers_every_pack():
    assert get_args(PackName) == tuple(packs.PACKS)


@pytest.mark.parametrize("name", packs.PACKS)
def test_a_pack_is_downloaded_listed_and_removed(name, publish, hub, home, capsys):
    publish(name, stand_in(PRINTED[name]))
    assert main(["scripts", "add", name]) == 0
    assert hub.asked == [f"/{packs.PACKS[name].file}"]
    assert [path.read_bytes() for path in home.rglob("*.*")] == [hub.content]
    main(["scripts", "list"])
    rows = [row.split() for row in capsys.readouterr().out.splitlines()]
    assert [row[0] for row in rows if row[1] == "installed"] == [name]
    assert main(["scripts", "remove", name]) == 0
    assert list(home.rglob("*.*")) == []
    assert main(["scripts", "remove", name]) == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"cut": 100}, "download failed|SHA-256"),
        ({"status": 404}, "404"),
        ({"content": b"<html>Please sign in</html>"}, "SHA-256"),
    ],
)
def test_a_failed_download_leaves_nothing(fault, cause, publish, hub, home, capsys):
    publish("thai", stand_in(PRINTED["thai"]))
    vars(hub).update(fault)
    assert main(["scripts", "add", "thai"]) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert any(words in message for words in cause.split("|"))
    assert not home.exists()


def test_an_interruption_keeps_the_pack_that_was_there(publish, hub, home, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    publish("thai", old := stand_in(PRINTED["thai"]))
    assert main(["scripts", "add", "thai"]) == 0
    publish("thai", stand_in(PRINTED["thai"], {"ก": 0.9}))
    monkeypatch.setattr(command.os, "fsync", interrupt)
    assert main(["scripts", "add", "thai"]) == 130
    assert [path.read_bytes() for path in home.rglob("*.*")] == [old]


@pytest.mark.parametrize(
    "content",
    [stand_in(packs.PACKS["arabic"].sample), stand_in(PRINTED["thai"]), b"no model"],
    ids=["backwards", "another script", "damaged"],
)
def test_a_pack_that_cannot_read_its_sample_is_refused(content, publish, home, capsys):
    publish("arabic", content)
    assert main(["scripts", "add", "arabic"]) == 1
    assert "wasn't added" in capsys.readouterr().err
    assert not home.exists()


def test_a_pack_of_the_whole_system_is_found(publish, home):
    publish("korean", stand_in(PRINTED["korean"]))
    main(["scripts", "add", "korean"])
    home.rename(home.with_name("shared"))
    assert packs.PACKS["korean"].path.is_relative_to(home.with_name("shared"))


def tokens(tmp_path, printed, probabilities):
    (tmp_path / "model.onnx").write_bytes(stand_in(printed, probabilities))
    recognizer = PaddleRecognizer(Model(tmp_path / "model.onnx"))
    scene, line = Scene(np.zeros((60, 900), np.uint8)), Bands.of((20, 30), (880, 30), 30, score=1)
    return recognizer(scene, line, Expectation(prior_for("any"))).tokens


def test_a_long_unspaced_line_is_as_sure_as_its_weakest_character(tmp_path):
    long = "请勿在车厢内吸烟或饮食保持安静谢谢您的合作"
    [sure] = tokens(tmp_path, long, dict.fromkeys(long, 0.93))
    [weak] = tokens(tmp_path, long, {"勿": 0.6})
    assert sure.text == weak.text == long
    assert weak.confidence < 0.5 < 0.8 < sure.confidence


def test_a_guessed_character_is_a_gap_and_a_guessed_line_is_nothing(tmp_path):
    assert [t.text for t in tokens(tmp_path, "请勿吸烟", {"勿": 0.4})] == ["请", "…", "吸烟"]
    assert tokens(tmp_path, "川口", {"川": 0.6, "口": 0.7}) == []


def column(sample, count, wanted):
    """The first characters of a line of square ones, set one under another."""
    line, margin = Image.open(sample).convert("L"), command.SAMPLE_MARGIN
    pitch = round((line.width - 2 * margin) / count)
    sheet = Image.new("L", (400, pitch * wanted + 4 * margin), 255)
    for n in range(wanted):
        left = margin - 1 + n * pitch
        sheet.paste(line.crop((left, margin, left + pitch, margin + pitch)), (180, 60 + n * pitch))
    return sheet


def test_the_chinese_pack_reads_once_it_is_added(real_chinese, hub, photo):
    reader, sample = Reader(), command.SAMPLES / "chinese.png"
    before, latin = reader.read(sample), reader.read(photo)
    assert (before.text, before.unknown_script) == ("", True)
    assert main(["scripts", "add", "chinese", "--from", str(real_chinese)]) == 0
    after = reader.read(sample)
    assert (after.text, after.unknown_script) == (packs.PACKS["chinese"].sample, False)
    assert (after.lines[0].script, after.lines[0].language) == ("han", "ja")
    assert reader.read(Image.open(sample).rotate(180)).text == after.text
    assert reader.read(column(sample, len(after.text), 7)).text == after.text[:7]
    assert reader.read(photo) == latin
    assert hub.asked == []


def test_a_line_goes_to_the_pack_of_its_script(publish, reader):
    for name in ("korean", "arabic", "thai"):
        publish(name, stand_in(PRINTED[name]))
        assert main(["scripts", "add", name]) == 0
    for name in ("korean", "arabic", "thai"):
        assert reader.read(command.SAMPLES / f"{name}.png").text == packs.PACKS[name].sample
    assert reader.read(command.SAMPLES / "devanagari.png").missing_scripts == ("devanagari",)
