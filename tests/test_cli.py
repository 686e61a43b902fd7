"""`edgeread read` and `doctor`, as programs and people use them."""

import csv
import io
import json
import os
import pty
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest
from PIL import Image
from pytesseract.pytesseract import file_to_dict

from edgeread.cli import formats, main
from edgeread.core.paths import MODELS
from edgeread.results import Block, Line, Reading, Word
from export.measure.services import free_port, wait_until
from scenes import EDGEREAD, LIBRARY, edgeread, needs, page, write_video


def test_json_is_the_api_result_and_a_batch_keeps_its_order(reader, tmp_path):
    paths = [tmp_path / f"door {number}.png" for number in range(2, 14)]
    for number, path in enumerate(paths, 2):
        page(f"Room {number}", (1500, 1000) if number % 3 else (300, 200)).save(
            path, compress_level=1
        )
    (tmp_path / "notes.txt").write_text("not a picture")
    result = edgeread("read", tmp_path, "--format", "json")
    assert (result.returncode, result.stderr) == (0, "")
    assert list(map(json.loads, result.stdout.splitlines())) == [
        reader.read(p).to_dict() for p in paths
    ]


def test_each_bad_file_gets_one_line_and_the_rest_are_read(photo_file, tmp_path):
    bad = {"empty.jpg": b"", "cut.png": photo_file.read_bytes()[:900], "new\nline.png": b"text"}
    for name, content in bad.items():
        (tmp_path / name).write_bytes(content)
    result = edgeread("read", "absent.png", *bad, photo_file, cwd=tmp_path)
    assert (result.returncode, result.stdout) == (1, LIBRARY + "\n")
    causes = [
        "absent.png: No such",
        "empty.jpg: the file is empty",
        "cut.png: damaged",
        r"new\nline.png: not an image",
    ]
    assert all(
        cause in line for cause, line in zip(causes, result.stderr.splitlines(), strict=True)
    )


def test_odd_names_standard_input_and_no_locale_home_or_network(photo_file, tmp_path):
    home, names = tmp_path / "home", ["été 写真.txt", os.fsdecode(b"caf\xe9.jpg")]
    home.mkdir()
    for name in names:
        (tmp_path / name).write_bytes(photo_file.read_bytes())
    bare = {"LC_ALL": "C", "HOME": str(home), "TMPDIR": str(home), "PYTHONCOERCECLOCALE": "0"}
    result = edgeread(
        "read",
        *names,
        "-",
        "--format",
        "json",
        input=photo_file.read_bytes(),
        text=False,
        env=bare,
        cwd=tmp_path,
    )
    records = list(map(json.loads, result.stdout.splitlines()))
    assert [(r["source"], r["text"]) for r in records] == [
        (name, LIBRARY) for name in (*names, "-")
    ]
    assert not list(home.iterdir())


def test_tsv_parses_as_tesseracts(reader, photo_file):
    table = file_to_dict(
        edgeread("read", photo_file, photo_file, "--format", "tsv").stdout, "\t", -1
    )
    assert table["level"] == [1, 2, 3, 4, 5, 5, 4, 5, 5, 5, 5] * 2
    assert table["page_num"] == [1] * 11 + [2] * 11
    assert table["word_num"][:11] == [0, 0, 0, 0, 1, 2, 0, 1, 2, 3, 4]
    assert " ".join(table["text"]).split() == LIBRARY.split() * 2
    xs = [x for x, _ in reader.read(photo_file).words[0].box]
    assert (table["left"][4], table["width"][0], table["conf"][0]) == (round(min(xs)), 640, -1)


@pytest.mark.parametrize(
    "text",
    ["=1+1", "@SUM(A1)", "+cmd|x", "-2+3", '"open', "a\tb", "a\nb", "\t=1", "-5", "+44", "-3.5°C"],
)
def test_a_sign_cannot_break_a_row_or_run_as_a_formula(text):
    box = ((0, 0), (9, 0), (9, 9), (0, 9))
    reading = Reading(9, 9, (Block((Line((Word(text, 1, box), Word("next", 1, box)), box, 0),)),))
    rows = list(csv.reader(io.StringIO("\n".join(formats.tsv_rows(reading, 1))), delimiter="\t"))
    assert [len(row) for row in rows] == [12] * 6
    assert rows[4][-1] == text if text in ("-5", "+44", "-3.5°C") else rows[4][-1][0] not in "=+-@"


def test_pictures_are_drawn_but_never_over_an_input(photo_file, tmp_path, capsys):
    before = photo_file.read_bytes()
    assert (
        main(
            [
                "read",
                str(photo_file),
                "--draw",
                str(tmp_path / "out.jpg"),
                "--explain",
                str(tmp_path / "x"),
                "--preset=neumann-matas",
            ]
        )
        == 0
    )
    assert Image.open(tmp_path / "out.jpg").size == (640, 400)
    assert {path.name.split(".")[1][0] for path in (tmp_path / "x").iterdir()} == set("1234567")
    (tmp_path / "alias.png").symlink_to(photo_file)
    os.link(photo_file, tmp_path / "sign.4-candidates.png")
    for more in (
        ["--draw", str(photo_file)],
        ["--draw", str(tmp_path / "alias.png")],
        ["--explain", str(tmp_path)],
    ):
        assert main(["read", str(photo_file), *more]) == 1
        assert "is an input" in capsys.readouterr().err
    assert photo_file.read_bytes() == before


@pytest.mark.parametrize("name", ["a.png", "a.jpg", "a.tif", "a.webp"])
def test_only_its_own_pictures_are_replaced(photo, photo_file, tmp_path, capsys, name):
    target = tmp_path / name
    command = ["read", "--draw", str(target), str(photo_file)]
    assert [main(command), main(command)] == [0, 0]
    photo.reduce(8).save(target)
    for content in (target.read_bytes(), b"notes"):
        target.write_bytes(content)
        assert (main(command), target.read_bytes()) == (1, content)
        assert "so it was kept" in capsys.readouterr().err


def test_inputs_with_one_name_get_a_picture_each(photo, photo_file, tmp_path):
    photo.save(tmp_path / "sign.jpg")
    assert (
        main(["read", str(photo_file), str(tmp_path / "sign.jpg"), "--draw", str(tmp_path / "out")])
        == 0
    )
    assert len(list((tmp_path / "out").iterdir())) == 2


@pytest.mark.parametrize("model", ["absent.onnx", "stage1.onnx", "words.npz", "."])
def test_a_wrong_model_is_refused_in_one_line(photo_file, model, capsys):
    assert main(["read", str(photo_file), "--recognizer", str(MODELS / model)]) == 1
    output = capsys.readouterr()
    assert (output.out, output.err.count("\n")) == ("", 1)
    assert str(MODELS / model) in output.err


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["read"],
        ["read", "x", "--threads", "0"],
        ["read", "x", "--strict"],
        ["watch", "--config", "absent"],
    ],
)
def test_wrong_usage_exits_with_2(arguments):
    result = edgeread(*arguments)
    assert (result.returncode, result.stdout) == (2, "")


@pytest.mark.parametrize("verb", [[], ["read"], ["watch"], ["control"], ["doctor"]])
def test_help_has_examples(verb):
    assert "examples:\n  edgeread" in edgeread(*verb, "--help").stdout


@pytest.mark.parametrize("how", ["interrupt", "close"])
def test_ctrl_c_and_a_closed_pipe_end_quietly(photo_file, how):
    def as_in_a_terminal():  # a background job inherits an ignored SIGINT
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    command = [*EDGEREAD, "read", *[photo_file] * 3000]
    with subprocess.Popen(command, stdout=-1, stderr=-1, preexec_fn=as_in_a_terminal) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT) if how == "interrupt" else process.stdout.close()
        assert (process.stderr.read(), process.wait(20)) == (
            b"",
            130 if how == "interrupt" else 141,
        )


@pytest.mark.parametrize(
    ("verb", "child", "number"),
    [
        ("read", "--speech-command", signal.SIGTERM),
        ("read", "--translate-command", signal.SIGHUP),
        ("watch", "--speech-command", signal.SIGHUP),
        ("watch", "--translate-command", signal.SIGTERM),
    ],
)
def test_a_signal_ends_a_hung_child_at_once(photo, photo_file, tmp_path, verb, child, number):
    source = photo_file if verb == "read" else write_video(tmp_path / "a.mp4", [photo] * 9)
    command = [*EDGEREAD, verb, source, child, "echo $$ > new; mv new pid; exec sleep 60"]
    heed = partial(signal.signal, signal.SIGHUP, signal.SIG_DFL)  # in case of nohup
    with subprocess.Popen(command, cwd=tmp_path, stdout=-1, stderr=-1, preexec_fn=heed) as process:
        wait_until((tmp_path / "pid").exists)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=5)[1]
    status = Path("/proc", (tmp_path / "pid").read_text().strip(), "cmdline")
    wait_until(lambda: not status.exists() or not status.read_bytes(), 2)


@pytest.mark.parametrize(
    ("closed", "source", "printed", "complaint"),
    [
        (0, "-", "", "input is closed"),
        (1, "sign.png", "", "output is closed"),
        (2, "sign.png", LIBRARY + "\n", ""),
    ],
)
def test_a_closed_standard_stream(photo_file, closed, source, printed, complaint):
    result = edgeread("read", source, cwd=photo_file.parent, preexec_fn=lambda: os.close(closed))
    assert (result.returncode, result.stdout) == (bool(complaint), printed)
    assert complaint in result.stderr
    assert result.stderr.count("\n") == bool(complaint)


def test_a_translator_that_prints_without_end_is_stopped(photo_file, capsys):
    assert main(["read", str(photo_file), "--translate-command", "yes"]) == 1
    output = capsys.readouterr()
    assert (output.out, "without end" in output.err) == (LIBRARY + "\n", True)


@pytest.mark.parametrize(("style", "redraws"), [("bar", True), ("plain", False)])
def test_progress_shows_on_a_terminal(photo_file, style, redraws):
    screen, terminal = pty.openpty()
    options = {
        "capture_output": False,
        "stdout": -1,
        "stderr": terminal,
        "env": os.environ | {"TERM": "xterm"},
    }
    assert (
        edgeread("read", photo_file, photo_file, "--progress", style, **options).stdout
        == f"{LIBRARY}\n" * 2
    )
    shown = os.read(screen, 4096).decode()
    assert "2 of 2 read" in shown
    assert ("\033" in shown) == redraws


def test_find_prints_and_says_only_the_answer(tmp_path, capsys):
    page(["Coffee 3.50", "Cake 4.20", "Total 7.70"]).save(bill := tmp_path / "bill.png")
    command = ["read", str(bill), "--speech-command", f"cat >> {tmp_path}/said", "--find"]
    assert [main([*command, "total"]), main([*command, "expiry"])] == [0, 0]
    assert capsys.readouterr().out == "Total 7.70\n"
    assert (tmp_path / "said").read_text() == "Total: 7.70\nno expiry date found\n"


def test_speaking_hands_each_block_to_the_command(photo_file, tmp_path):
    result = edgeread("read", photo_file, "--speak", "--speech-command", "tee said", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, LIBRARY + "\n", "")
    assert (tmp_path / "said").read_text() == "City Library Open 9:30 to 18:00\n"
    assert edgeread("read", photo_file, "--speech-command", "exit 3").returncode == 1


@needs("apertium")
def test_translation_with_apertium_and_a_failing_translator(tmp_path):
    page(["EMERGENCY", "EXIT"]).save(tmp_path / "sign.png")
    command = "read", tmp_path / "sign.png", "--format", "sentences", "--translate-command"
    assert edgeread(*command, "apertium -u eng-spa").stdout == "Salida de emergencia\n"
    failed = edgeread(*command, "apertium -u no-pair")
    assert (failed.returncode, failed.stdout, failed.stderr.count("\n")) == (
        1,
        "Emergency exit\n",
        1,
    )


def test_doctor_reports_each_part_and_how_to_mend_it(photo_file, tmp_path):
    config = tmp_path / "settings.toml"
    config.write_text(f'[camera]\nsource = "{tmp_path}"\n[speech]\ncommand = "cat > /dev/null"')
    healthy = edgeread("doctor", "--config", config)
    assert (healthy.returncode, healthy.stdout.count(": ok, ")) == (0, 4)
    config.write_text(
        '[camera]\nsource = "/dev/video99"\n[speech]\ncommand = "false"'
        f'\n[mqtt]\nhost = "127.0.0.1"\nport = {free_port()}'
    )
    ailing = edgeread("doctor", "--config", config)
    assert (ailing.returncode, ailing.stdout.count("FAILED"), ailing.stdout.count("\n  ")) == (
        1,
        3,
        3,
    )
