"""The measuring tools, on cases worked by hand."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from edgeread import Block, Line, Reading, Word
from edgeread.pipeline import Trace
from edgeread.scene import Scene
from export.datasets import Label, Photo, rectangle
from export.measure import everyday, handheld, meaning, misses
from export.measure.meaning import Verdict
from export.measure.scoring import Comparison
from export.measure.trials import cases, listen
from scenes import page

UNITS = ["Do not drink the water.", "Pay -£4.50 today."]


@pytest.mark.parametrize(
    ("heard", "first", "second"),
    [
        ("do not drink the water Pay - £4.50 today", "RIGHT", "RIGHT"),
        ("Do not drink the wafer. Pay -£4.50 to day.", "SLIP", "SLIP"),
        ("Do … drink the water. Pay -£4.50 today.", "MARKED", "RIGHT"),
        ("Do not drink the water. Pay £450? today.", "RIGHT", "MARKED"),
        ("Do not drink the water.", "RIGHT", "MISSING"),
        ("Do drink the water. Pay £4.50 today.", "MISLEADING", "MISLEADING"),
        ("Do now drink the water. Pay -£4.50 today. 69", "MISLEADING", "MISLEADING"),
        ("Do drink the water. not Pay -£4.50 today.", "MISLEADING", "RIGHT"),
    ],
)
def test_verdicts_on_what_is_heard(heard, first, second):
    tokens = meaning.tokens(heard, doubtful={"£450?"})
    assert meaning.verdicts(UNITS, tokens) == [Verdict[first], Verdict[second]]


@pytest.mark.parametrize(("one", "other"), [("1½", "1 1/2"), ("−5", "- 5"), ("£2·50", "£2.50")])
def test_spellings_of_one_meaning_are_equal(one, other):
    assert meaning.tokens(one) == meaning.tokens(other)


def label(text, column, row):
    return Label(text, rectangle(100 * column, 20 * row, 100 * column + 80, 20 * row + 10))


def reading(*lines, doubtful=False):
    def word(text, quad):
        return Word(text, 1, tuple(map(tuple, quad.tolist())), doubtful)

    rows = (Line(tuple(word(*item) for item in line), (), 0) for line in lines)
    return Reading(400, 400, (Block(tuple(rows)),))


def test_a_receipt_with_one_row_split_and_one_phrase_wrong(tmp_path):
    texts = ["Tea", "1.20", "Bun", "0.80", "Sum", "2.00"]
    labels = [label(text, number % 2, number // 2) for number, text in enumerate(texts)]
    read = reading(labels[:2], [labels[2]], [labels[3]], [labels[4], label("2.06", 1, 2)])
    shares = everyday.receipt(Photo(tmp_path, labels), read)
    assert everyday.figures([shares]) == {"phrases": round(100 * 17 / 21, 1), "rows": 50}


@pytest.mark.parametrize(
    ("text", "column", "doubtful", "right", "wrong"),
    [
        ("0123.4", 0, False, 100, 0),
        ("128.4", 0, False, 0, 100),
        ("128.4", 0, True, 0, 0),
        ("230V", 1, False, 0, 0),
    ],
)
def test_a_meter_is_wrong_only_on_its_display_and_unflagged(
    tmp_path, text, column, doubtful, right, wrong
):
    read = reading([label(text, column, 0)], doubtful=doubtful)
    shares = everyday.meter(Photo(tmp_path, [label("1234", 0, 0)]), read)
    assert everyday.figures([shares]) == {"right": right, "wrong": wrong}


def test_a_page_scores_its_neighbouring_words(tmp_path):
    (tmp_path / "values.json").write_text(json.dumps({"a": {"text": "One two three four five."}}))
    read = reading([label(text, 0, 0) for text in ["one", "two", "four", "five", "three"]])
    shares = everyday.page(Photo(tmp_path / "images/a.jpg", []), read)
    assert everyday.figures([shares]) == {"pairs": 50}


def test_scores_of_a_hand_held_clip():
    said = {1.0: "Way out", 2.0: "out now", 5.0: "ghost", 10.5: "EXIT"}
    events = [SimpleNamespace(time=time, text=text) for time, text in said.items()]
    assert handheld.score([["Way", "out", "###"], [], ["Exit", "here"]], events) == {
        "recall": 75,
        "precision": 60,
        "repeats": 33.3,
        "delay": 0.5,
        "false alarms": 1,
    }


@pytest.mark.parametrize("kind", [cases.prose, cases.held])
def test_a_drawn_case_says_what_its_units_do(reader, kind):
    assert listen.measure(reader, kind, 1)["right"] >= 60


def test_a_missed_word_is_pictured_under_its_cause(reader, tmp_path):
    pixels, trace, gallery = np.asarray(page("Library")), Trace(), misses.Gallery()
    [word] = reader.pipeline.read(Scene(pixels), 640, 400, trace).words
    found = Label(word.text, np.array(word.box, np.float32))
    labels = [found._replace(text="Liberty"), Label("Exit", rectangle(300, 300, 380, 330))]
    gallery.add(trace, pixels, Comparison(labels, [found]))
    assert gallery.save(tmp_path) == {"misread": 1, "no candidate": 1}
    assert np.ptp(np.asarray(Image.open(tmp_path / "misread.png"))[20:, :300]) > 200
