"""Fit a recognizer's confidence, store it in the model, and write its 8-bit form beside it."""

import difflib
import json
import random
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
import onnx
from scipy.linalg import block_diag
from sklearn.neural_network import MLPClassifier
from tqdm import tqdm, trange

from edgeread import Reader, presets
from edgeread.core.arrays import Floats
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.pipeline import Pipeline
from edgeread.recognition.confidence import EVIDENCE, METADATA_KEY
from edgeread.recognition.line_recognizer import ROWS, LineRecognizer, first_view
from edgeread.recognition.recutting import Cut
from edgeread.recognition.selection import NOT_TEXT, placed
from edgeread.results import GAP
from edgeread.scene import Scene
from export.datasets import UNREADABLE, Label, load_photos
from export.measure.scoring import spoken_form
from export.recognizer.quantise import quantise
from export.synth.camera import Backgrounds
from export.synth.fonts import Catalogue
from export.synth.phrases import Phrases
from export.synth.strips import Strip, StripMaker
from export.synth.typeset import Typesetter
from export.training.options import training_parser

# How many photos of each set are used, and whether all their text is labelled.
PHOTO_SETS = {
    "icdar2013": (187, True),
    "icdar2015": (333, True),
    "svt": (100, False),
    "scans": (25, False),
}
ZOOMS = (0.6, 1.0)  # photos are reduced at random, so that the network has not seen these pixels
QUANTISING_STRIPS = 1200
UNITS = {"right": 12, "printed": 6}  # hidden, for each of the two questions
PENALTY = 10.0  # on the weights, which keeps the fit smooth where the photos have few words
# Gathering the evidence needs a recognizer, but none of its confidence.
UNFITTED = {
    "inputs": dict.fromkeys(EVIDENCE, (0,)),
    "hidden_biases": [0],
    "outputs": [[0, 0]],
    "output_biases": [0, 0],
}


class Outcome(NamedTuple):
    """What was true of one word that was read. None is unknown."""

    evidence: Floats
    right: bool | None
    printed: bool | None


def _words(cut: Cut) -> Iterator[tuple[int, str, Floats]]:
    """The place, text and evidence of each word that the pipeline would weigh."""
    if cut.transcript.meaningless <= NOT_TEXT:
        for n, token in enumerate(cut.transcript.tokens):
            if token.text != GAP:
                yield n, token.text, np.append(cut.evidence[n], cut.line)


def _judged(text: str, under: list[Label], complete: bool) -> tuple[bool | None, bool | None]:
    """Whether a word is right, and print, given the labels that hold its centre."""
    words = [word for label in under for word in label.text.split()]
    if not spoken_form(text):  # most sets leave lone signs unlabelled
        return (True, True) if text in words else (None, None)
    if not under:
        return (False, False) if complete else (None, None)
    if UNREADABLE in words:
        return None, True
    if spoken_form(text) in map(spoken_form, words):
        return True, True
    spaced_otherwise = len(words) > 1 and text.casefold() in "".join(words).casefold()
    return None if spaced_otherwise else False, True


def photo_outcomes(
    pipeline: Pipeline, recognizer: LineRecognizer, train: Path, rng: random.Random
) -> Iterator[Outcome]:
    for name, (count, complete) in PHOTO_SETS.items():
        for photo in tqdm(load_photos(train / name)[:count], name, mininterval=10):
            zoom = rng.uniform(*ZOOMS)
            grey = cv2.resize(photo.grey(), None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA)
            scene = Scene(np.asarray(grey, np.uint8))
            for view in map(first_view, pipeline.merge(scene, pipeline.detect(scene))):
                cut = recognizer.cut(scene, view, pipeline.expected)
                centres = (placed([cut.transcript]).bands.centre / zoom).tolist()
                for n, text, evidence in _words(cut):
                    under = [
                        label
                        for label in photo.labels
                        if cv2.pointPolygonTest(label.quad, centres[n], False) >= 0
                    ]
                    yield Outcome(evidence, *_judged(text, under, complete))


def strip_outcomes(
    pipeline: Pipeline, recognizer: LineRecognizer, strip: Strip, like: Outcome
) -> Iterator[Outcome]:
    """A drawn strip has no detector's score, so it borrows that of a real word."""
    score, width = like.evidence[EVIDENCE.index("line_score")], strip.pixels.shape[1]
    view = Bands.of((0, ROWS / 2), (width, ROWS / 2), ROWS, score=score)
    cut = recognizer.cut(Scene(strip.pixels), view, pipeline.expected, stretch=1)
    wanted = [spoken_form(word) or word for word in strip.text.replace(GAP, f" {GAP} ").split()]
    read = [spoken_form(token.text) or token.text for token in cut.transcript.tokens]
    edits = difflib.SequenceMatcher(None, wanted, read, autojunk=False).get_opcodes()
    kinds = [kind for kind, _, _, first, last in edits for _ in range(first, last)]
    for n, _, evidence in _words(cut):
        yield Outcome(evidence, kinds[n] == "equal", kinds[n] != "insert")


def fit(outcomes: list[Outcome], seed: int) -> dict[str, Any]:
    """A network for each question, side by side, as `Confidence` takes them."""
    every = np.array([outcome.evidence for outcome in outcomes], float)
    mean, spread, networks = every.mean(0), every.std(0) + 1e-3, []
    for question, units in UNITS.items():
        answers = np.array([getattr(outcome, question) for outcome in outcomes], float)
        known = np.isfinite(answers)
        network = MLPClassifier([units], solver="lbfgs", alpha=PENALTY, random_state=seed)
        with warnings.catch_warnings(action="ignore"):  # it needn't converge to the last digit
            networks.append(network.fit(((every - mean) / spread)[known], answers[known]))
        print(f"{question}: {answers[known].mean():.1%} of {known.sum()}, loss {network.loss_:.3f}")
    inputs = np.hstack([network.coefs_[0] for network in networks]) / spread[:, None]
    biases = np.concatenate([network.intercepts_[0] for network in networks]) - mean @ inputs
    return {
        "inputs": dict(zip(EVIDENCE, inputs.round(4).tolist(), strict=True)),
        "hidden_biases": biases.round(4).tolist(),
        "outputs": block_diag(*(network.coefs_[1] for network in networks)).round(4).tolist(),
        "output_biases": [round(float(network.intercepts_[1][0]), 4) for network in networks],
    }


def store(path: Path, weights: dict[str, Any]) -> None:
    model = onnx.load(path)
    facts = {entry.key: entry.value for entry in model.metadata_props}
    onnx.helper.set_model_props(model, facts | {METADATA_KEY: json.dumps(weights)})
    onnx.save(model, path)


def main() -> None:
    parser = training_parser(__doc__, models=False)
    parser.add_argument("--model", type=Path, default=MODELS / "recognizer.onnx")
    parser.add_argument("--strips", type=int, default=6000, help="how many to draw")
    options = parser.parse_args()
    rng, path, quantised = (
        random.Random(options.seed),
        options.model,
        options.model.with_suffix(".int8.onnx"),
    )
    typesetter = Typesetter(Catalogue(options.assets, decorative=True), Phrases(options.assets))
    maker = StripMaker(typesetter, Backgrounds(load_photos(options.train / "icdar2013")))
    strips = [maker.strip(rng) for _ in trange(options.strips, desc="strips", mininterval=10)]
    store(path, UNFITTED)
    quantise(path, quantised, [strip.pixels for strip in strips[:QUANTISING_STRIPS]])
    recognizer = LineRecognizer(Model(path), second_cuts=())
    pipeline = Reader(replace(presets.default(), recognizer=recognizer)).pipeline
    outcomes = list(photo_outcomes(pipeline, recognizer, options.train, rng))
    real = [outcome for outcome in outcomes if outcome.printed]
    for strip in strips:
        outcomes += strip_outcomes(pipeline, recognizer, strip, rng.choice(real))
    weights = fit(outcomes, options.seed)
    for model in (path, quantised):
        store(model, weights)


if __name__ == "__main__":
    main()
