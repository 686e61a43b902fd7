"""Decoding and confidence, on made-up network outputs and on the shipped models."""

import itertools
import math

import numpy as np
import onnx
import pytest

from edgeread import ModelError, Reader, _native
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.recognition.confidence import EVIDENCE, METADATA_KEY, Confidence, LineEvidence
from edgeread.recognition.ctc import Decoder
from export.recognizer.calibrate import Outcome, fit
from scenes import LIBRARY
from transcripts import NO_PRIOR


def decoded(text, characters=None, sure=0.9):
    """Each character at its own probability, the rest going to the blank."""
    decoder = Decoder(sorted(set(text + " 0")))
    probabilities = np.zeros((2 * len(text), len(decoder.classes)), np.float32)
    probabilities[:, 0] = np.tile([1 - sure, 1], len(text))
    probabilities[range(0, 2 * len(text), 2), list(map(decoder.classes.index, text))] = sure
    return decoder.words(probabilities, NO_PRIOR._replace(characters=characters))


@pytest.mark.parametrize("seed", range(20))
def test_any_text_is_split_at_its_spaces_and_gaps(seed):
    text = "".join(np.random.default_rng(seed).choice(list("ab1.  …"), 14))
    parts = text.replace("…", " … ").split()
    merged = [w for key, run in itertools.groupby(parts) for w in ([key] if key == "…" else run)]
    assert decoded(text).texts == merged


def test_the_evidence_on_words_worked_by_hand():
    word, number, sign = (
        dict(zip(_native.WORD_EVIDENCE, row, strict=True))
        for row in decoded("(ab) 2.5 -", sure=0.8).evidence.tolist()
    )
    assert word["probability"] == pytest.approx(0.8**2)  # its brackets don't matter
    assert number["probability"] == pytest.approx(0.8**3)  # its point does
    assert number["log_odds"] == pytest.approx(math.log(0.512 / 0.488), abs=1e-5)
    assert number["company"] == pytest.approx((4 * 0.64 + 0.8) / (5 + 2))
    flags = [[row[name] for name in ("number", "symbol", "inner")] for row in (word, number, sign)]
    assert flags == [[0, 0, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("-16.9", "… 16.9"),
        ("- 16.9", "… 16.9"),
        ("12:30", "12 … 30"),
        ("1,5", "1 … 5"),
        ("Total 16.9 kWh", "16.9"),
    ],
)
def test_a_character_that_is_not_allowed_never_vanishes_from_a_number(printed, read):
    assert " ".join(decoded(printed, "0123456789.").texts) == read


@pytest.mark.filterwarnings("ignore")
def test_confidence_follows_the_truth_that_it_is_fitted_to():
    rng = np.random.default_rng(0)
    rows = rng.random((3000, len(EVIDENCE)), "f4")
    line = LineEvidence(*rows[0, -3:].tolist())
    rows[:, -3:] = line
    chance = np.stack([rows[:, 0] * rows[:, 1], rows[:, 2]], 1)
    answers = rng.random(chance.shape) < chance
    confidence = Confidence(fit(list(map(Outcome, rows, *answers.T)), seed=0))
    assert np.abs(confidence(rows[:, :-3], line) - chance).mean() < 0.07


def test_both_forms_of_the_recognizer_hold_one_confidence_and_read_alike(photo):
    paths = [MODELS / "recognizer.onnx", MODELS / "recognizer.int8.onnx"]
    assert len({Model(path).metadata[METADATA_KEY] for path in paths}) == 1
    assert [Reader(recognizer=path).read(photo).text for path in paths] == [LIBRARY] * 2


def test_a_model_without_fitted_confidence_still_reads_and_a_damaged_one_is_named(photo, tmp_path):
    model = onnx.load(MODELS / "recognizer.onnx")
    entry = next(entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    entry.value = "[1"
    onnx.save(model, tmp_path / "own.onnx")
    with pytest.raises(ModelError, match=r"own\.onnx.*confidence"):
        Reader(recognizer=tmp_path / "own.onnx")
    model.metadata_props.remove(entry)
    onnx.save(model, tmp_path / "own.onnx")
    assert Reader(recognizer=tmp_path / "own.onnx").read(photo).text == LIBRARY
