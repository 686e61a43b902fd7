"""Exported models against scikit-learn, recognizers made by users, and the scorer."""

import shutil
import subprocess
import sys

import numpy as np
import onnx
import pytest

from edgeread import ModelError, Reader
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.detection.letters import Cascade
from export.datasets import Label, rectangle
from export.detector.classifiers import RECIPES
from export.measure.readers import tiny_models
from export.measure.scoring import Comparison, score, spoken_form
from export.papers.knn_onnx import QUANTUM, Neighbours
from export.training import onnx_forms
from scenes import LIBRARY, ROOT, page, system_font


def exported(estimator, columns, tmp_path):
    onnx_forms.save(onnx_forms.from_sklearn(estimator, columns), tmp_path / "m.onnx", "test", ["x"])
    return Model(tmp_path / "m.onnx"), {
        node.op_type for node in onnx.load(tmp_path / "m.onnx").graph.node
    }


@pytest.mark.parametrize("name", RECIPES)
def test_each_classifier_agrees_with_scikit_learn_in_its_fast_form(name, tmp_path):
    rng, columns = np.random.default_rng(0), len(RECIPES[name].features)
    rows = rng.normal(1, 2, (900, columns)).astype(np.float32)
    classes = rows[:, 0] * rows[:, 1] + rng.normal(size=900) > 1
    estimator = RECIPES[name].estimator(0).fit(rows[:600], classes[:600])
    expected = (estimator.transform if name == "stage2" else estimator.predict_proba)(rows[600:])[
        :, -1
    ]
    model, operators = exported(estimator, columns, tmp_path)
    np.testing.assert_allclose(model.probability(rows[600:]), expected, atol=1e-4)
    assert np.ptp(expected) > 0.8
    assert operators >= (
        {"Gemm", "Exp", "MatMul"} if name == "stage2" else {"TreeEnsembleClassifier"}
    )
    assert operators == {node.op_type for node in onnx.load(MODELS / f"{name}.onnx").graph.node}


def test_the_knn_agrees_with_scikit_learn(tmp_path):
    rng = np.random.default_rng(0)
    templates, classes, rows = (
        rng.integers(0, 200, (300, 200)) * QUANTUM,
        np.arange(300) % 20,
        rng.random((40, 200), "f4") * 5,
    )
    knn = Neighbours(11).fit(templates, classes)
    distances, found = exported(knn, 200, tmp_path)[0].run(rows)
    expected, indices = knn.kneighbors(rows)
    np.testing.assert_allclose(distances, expected, rtol=1e-4)
    assert np.array_equal(found, classes[indices])


@pytest.mark.parametrize(
    ("key", "value"), [("kind", "pair"), ("format", "99"), ("inputs", "aspect holes")]
)
def test_a_model_that_does_not_fit_the_code_is_refused(tmp_path, key, value):
    model = onnx.load(MODELS / "stage1.onnx")
    next(entry for entry in model.metadata_props if entry.key == f"edgeread.{key}").value = value
    onnx.save(model, tmp_path / "stage1.onnx")
    with pytest.raises(ModelError, match=f"stage1.onnx: doesn't fit.*{key}.*{value}"):
        _ = Cascade(models=tmp_path).stage1


def test_a_users_fonts_read_cyrillic_in_a_font_never_seen(tmp_path):
    fonts = [
        system_font(f"{name}.ttf")
        for name in ("DejaVuSans", "DejaVuSans-Bold", "DejaVuSerif", "FreeSerif")
    ]
    alphabet = "".join(map(chr, range(0x410, 0x450)))
    command = [
        sys.executable,
        "-m",
        "export.papers.knn",
        tmp_path / "ru.onnx",
        *fonts,
        "--alphabet",
        alphabet,
    ]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    image = page(
        ["АПТЕКА", "Улица Мира"], height=56, font=system_font("LiberationSans-Regular.ttf")
    )
    for preset in ("default", "neumann-matas"):
        assert (
            Reader(preset, recognizer=tmp_path / "ru.onnx").read(image).text == "АПТЕКА\nУлица Мира"
        )


def test_a_paddleocr_recognizer_from_a_folder(photo, tmp_path):
    shutil.copy(tiny_models() / "tiny/rec/rec.onnx", tmp_path)
    with pytest.raises(ModelError, match="dictionary"):
        Reader(recognizer=tmp_path)
    entries = (tiny_models() / "ppocrv6_tiny_dict.txt").read_bytes()
    (tmp_path / "dict.txt").write_bytes(b"\xef\xbb\xbf" + b"\r\n".join(entries.splitlines()))
    assert Reader(recognizer=tmp_path).read(photo).text == LIBRARY
    (tmp_path / "dict.txt").write_text("a\nb\n")
    with pytest.raises(ModelError, match="don't fit"):
        Reader(recognizer=tmp_path)


@pytest.mark.parametrize(
    ("text", "form"),
    [("(Hello),", "hello"), ("-5%.", "-5%"), ("($.50)", "$.50"), ("It’s", "it's"), ("...", "")],
)
def test_spoken_form(text, form):
    assert spoken_form(text) == form


def test_scores_of_a_case_worked_by_hand():
    def words(*rows):
        return [Label(text, rectangle(left, 0, right, 10)) for text, left, right in rows]

    labels = words(
        ("One", 0, 30),
        ("two", 40, 70),
        ("carpark", 100, 170),
        ("###", 200, 230),
        ("lost", 300, 330),
    )
    found = words(
        ("One", 0, 30),
        ("TWO", 40, 70),
        ("car", 100, 130),
        ("park", 132, 170),
        ("x", 205, 225),
        ("ghost", 400, 430),
    )
    table = score([Comparison(labels, found)])
    assert [(table[name]["p"], table[name]["r"]) for name in ("word", "exact", "deteval")] == [
        (40, 50),
        (20, 25),
        (72, 70),
    ]
