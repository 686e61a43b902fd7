"""Build the shipped kNN recognizer, and fit the weights of Eq. 19 and 20 on real training words."""

import json
import random
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from tqdm import trange

from edgeread import presets
from edgeread.core.arrays import Floats, Mask
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.language.lexicon import distance
from edgeread.language.prior import prior_for
from edgeread.papers.neumann_matas.graph import MARGIN, Graph, cut_strip, graphs_of
from edgeread.papers.neumann_matas.path import Weights, best_route, transitions
from edgeread.papers.neumann_matas.sequence import SequenceRecognizer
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

FONTS = 160  # every template is searched for every region, so more fonts cost time
WORD_END_MARGIN = 0.25  # text heights: less than a line's, which would show the next word
# Each round of the search scales this share of the weights, by factors of this log deviation.
CHANGED_SHARE, CHANGE_SIZE = 0.4, 0.45
INCIDENTAL_FRAMES = 100  # of ICDAR 2015, whose clutter would otherwise outweigh the focused photos
IS_TEXT = 0.55  # the overlap with a label, as a share of their union, that makes a word text
REGULARISATION = 30  # scikit-learn's C: weak, since there are thousands of words for each weight


class Example(NamedTuple):
    text: str
    graphs: list[Graph]


class Judged(NamedTuple):
    """Words that were read, a row each."""

    evidence: Floats
    counted: Mask  # false on text that the labels call unreadable
    is_text: Mask
    is_right: Mask


def examples(recognizer: SequenceRecognizer, folder: Path) -> list[Example]:
    """The labelled words in which some region looks like a letter."""
    found = []
    for photo in load_photos(folder):
        scene = Scene(photo.grey())
        labels = [label for label in photo.labels if label.text.isalnum()]
        views = label_bands(labels).padded(along=WORD_END_MARGIN, across=MARGIN)
        for label, view in zip(labels, views, strict=True):
            if graphs := graphs_of(recognizer.templates, cut_strip(scene, view)):
                found.append(Example(label.text, graphs))
    return found


def _loss(weights: Weights, cases: list[Example], language: Floats) -> float:
    """Mostly the share of wrong words. The root of the edit distance breaks its plateaus."""
    edits, allowed = [], np.ones(len(LATIN), bool)
    for text, graphs in cases:
        route = best_route(graphs, weights, language, allowed)
        read = "".join(LATIN[index] for index in route.graph.classes[route.nodes])
        edits.append(distance(text, read))
    return float(np.mean(np.sqrt(edits)))


def fit(cases: list[Example], rounds: int, seed: int) -> Weights:
    """By random local search."""
    rng, language = np.random.default_rng(seed), transitions(LATIN, prior_for("en"))
    best = Weights()
    least = _loss(best, cases, language)
    for _ in (bar := trange(rounds, desc="weights")):
        steps = rng.normal(0, CHANGE_SIZE, len(best)) * (rng.random(len(best)) < CHANGED_SHARE)
        trial = Weights(*(np.array(best) * np.exp(steps)).round(3).tolist())
        if (loss := _loss(trial, cases, language)) < least:
            best, least = trial, loss
        bar.set_postfix_str(f"loss {least:.3f}")
    return best


def _judged_words(recognizer: SequenceRecognizer, train: Path) -> Iterator[Judged]:
    """The words on each line that the paper's own stages find, against the labels."""
    expected, preset = Expectation(prior_for("any")), presets.neumann_matas(verified=False)
    line_finder = replace(preset, recognizer=lambda _, line, __: Transcript(line, []))
    pipeline = Pipeline(line_finder, expected)
    incidental = islice(decoded(train / "icdar2015"), INCIDENTAL_FRAMES)
    for photo, pixels in chain(decoded(train / "icdar2013"), incidental):
        scene = Scene(pixels)
        for line in pipeline.find(scene).lines:
            transcript, evidence = recognizer.words(scene, line, expected)
            found = selection.placed([transcript])
            words = list(map(Label, found.texts, found.bands.corners))
            comparison = Comparison(photo.labels, words)
            is_text = np.asarray((comparison.overlap > IS_TEXT).any(0))
            is_right = np.isin(np.arange(len(words)), list(comparison.matches("word").values()))
            yield Judged(evidence, ~comparison.excused, is_text, is_right)


def fit_judgement(recognizer: SequenceRecognizer, train: Path) -> list[list[float]]:
    """The weights of two logistic regressions: that a word is text, and that it is right."""
    words = Judged(*map(np.concatenate, zip(*_judged_words(recognizer, train), strict=True)))
    weights = []
    for answers in (words.is_text, words.is_right):
        model = LogisticRegression(C=REGULARISATION, fit_intercept=False, max_iter=2000)
        model.fit(words.evidence, answers, sample_weight=words.counted.astype(float))
        weights.append(model.coef_[0].round(3).tolist())
    return weights


def chosen_fonts(assets: Path, seed: int) -> list[Path]:
    """Distinct fonts that have both cases."""
    catalogue, rng = Catalogue(assets), random.Random(seed)
    paths: list[Path] = []
    while len(paths) < FONTS:
        font = catalogue.pick(rng, LATIN)
        if not font.capitals_only and font.path not in paths:
            paths.append(font.path)
    return paths


def main() -> None:
    parser = training_parser(__doc__, models=False)
    parser.add_argument("--output", type=Path, default=MODELS / "knn.onnx")
    parser.add_argument("--rounds", type=int, default=100)
    options = parser.parse_args()
    fonts = chosen_fonts(options.assets, options.seed)
    build(fonts, LATIN, options.output, {"weights": json.dumps(Weights()), "judgement": "[]"})
    recognizer = SequenceRecognizer(Model(options.output))
    cases = examples(recognizer, options.train / "icdar2013")
    recognizer.weights = fit(cases, options.rounds, options.seed)
    judgement = fit_judgement(recognizer, options.train)
    fitted = {"weights": json.dumps(recognizer.weights), "judgement": json.dumps(judgement)}
    build(fonts, LATIN, options.output, fitted)
    print(f"{options.output}: {recognizer.weights}")


if __name__ == "__main__":
    main()
