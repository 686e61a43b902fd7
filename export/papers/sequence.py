"""Build the shipped kNN recognizer, and fit the weights of Eq. 19 and 20 on real training words."""

import json
import random
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import trange

from edgeread import presets
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.language.lexicon import distance
from edgeread.language.prior import prior_for
from edgeread.papers.neumann_matas import sequence
from edgeread.papers.neumann_matas.sequence import Graph, SequenceRecognizer, Weights
from edgeread.pipeline import Pipeline
from edgeread.recognition import selection
from edgeread.recognition.interface import Expectation, Transcript
from edgeread.scene import Scene
from export.datasets import Label, load_photos
from export.detector.samples import label_bands
from export.measure.evaluate import decoded
from export.measure.scoring import Comparison
from export.papers.knn import LATIN, build
from export.synth.fonts import Catalogue
from export.training.options import training_parser

FONTS = 160


def examples(recognizer: SequenceRecognizer, folder: Path) -> list[tuple[str, list[Graph]]]:
    found = []
    for photo in load_photos(folder):
        scene, labels = (
            Scene(photo.grey()),
            [label for label in photo.labels if label.text.isalnum()],
        )
        views = label_bands(labels).padded(along=0.25, across=sequence.MARGIN)
        found += [
            (label.text, recognizer.graphs(scene, view)[0])
            for label, view in zip(labels, views, strict=True)
        ]
    return [example for example in found if example[1]]


def fit(
    recognizer: SequenceRecognizer, cases: list[tuple[str, list[Graph]]], rounds: int, seed: int
) -> Weights:
    """Random local search for the fewest wrong words, with edit distance to break the plateaus."""
    transitions, allowed = recognizer.transitions(prior_for("en")), np.ones(len(LATIN), bool)

    def loss(weights: Weights) -> float:
        edits = []
        for text, graphs in cases:
            paths = (
                (*sequence.select(graph, weights, transitions, allowed), graph) for graph in graphs
            )
            path, _, graph = max(paths, key=lambda found: found[1])
            edits.append(distance(text, "".join(LATIN[index] for index in graph.classes[path])))
        return float(np.mean(np.sqrt(edits)))

    rng, best = np.random.default_rng(seed), Weights()
    least = loss(best)
    for _ in (bar := trange(rounds, desc="weights")):
        change = np.exp(rng.normal(0, 0.45, len(best)) * (rng.random(len(best)) < 0.4))
        trial = Weights(*(np.array(best) * change).round(3).tolist())
        if (value := loss(trial)) < least:
            best, least = trial, value
        bar.set_postfix_str(f"loss {least:.3f}")
    return best


def fit_judgement(recognizer: SequenceRecognizer, train: Path) -> list[list[float]]:
    """Two logistic regressions on the words that the preset's own lines give."""
    expected = Expectation(prior_for("any"))
    rows, weights, placed, right = (list[Any]() for _ in range(4))
    pipeline = Pipeline(
        replace(
            presets.neumann_matas(verified=False),
            recognizer=lambda _, line, __: Transcript(line, []),
        ),
        expected,
    )
    for photo, pixels in chain(
        decoded(train / "icdar2013"), islice(decoded(train / "icdar2015"), 100)
    ):
        scene = Scene(pixels)
        for line in pipeline.find(scene).lines:
            transcript, evidence = recognizer.words(scene, line, expected)
            found = selection.placed([transcript])
            comparison = Comparison(
                photo.labels, list(map(Label, found.texts, found.bands.corners))
            )
            weights += (~comparison.excused).astype(float).tolist()
            rows += evidence.tolist()
            placed += list((comparison.overlap > 0.55).sum(0) > 0)
            right += np.isin(
                np.arange(len(evidence)), list(comparison.matches("word").values())
            ).tolist()
    models = (
        LogisticRegression(C=30, fit_intercept=False, max_iter=2000).fit(rows, y, weights)
        for y in (placed, right)
    )
    return [model.coef_[0].round(3).tolist() for model in models]


def main() -> None:
    parser = training_parser(__doc__, models=False)
    parser.add_argument("--output", type=Path, default=MODELS / "knn.onnx")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    catalogue, rng, fonts = (
        Catalogue(options.assets),
        random.Random(options.seed),
        dict[Path, None](),
    )
    while len(fonts) < FONTS:
        font = catalogue.pick(rng, LATIN)
        fonts |= {} if font.capitals_only else {font.path: None}
    fitted = {"weights": json.dumps(Weights()), "judgement": "[]"}
    build(list(fonts), LATIN, options.output, fitted)
    recognizer, folder = SequenceRecognizer(Model(options.output)), options.train / "icdar2013"
    recognizer.weights = fit(recognizer, examples(recognizer, folder), options.rounds, options.seed)
    fitted = {
        "weights": json.dumps(recognizer.weights),
        "judgement": json.dumps(fit_judgement(recognizer, options.train)),
    }
    build(list(fonts), LATIN, options.output, fitted)
    print(f"{options.output}: {recognizer.weights}")


if __name__ == "__main__":
    main()
