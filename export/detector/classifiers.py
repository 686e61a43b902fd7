"""Train the scikit-learn stages. Each learns from what the stages before it let through."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from edgeread import _native
from edgeread.core.arrays import Floats, Indices
from edgeread.core.models import shipped
from edgeread.detection import grouping, letters
from edgeread.scene import View
from export.detector.samples import Sample, Samples
from export.detector.truth import UNKNOWN, owners, same_line
from export.training import onnx_forms
from export.training.options import training_parser

Rows = tuple[Floats, Floats]  # features, and a weight that is positive for text and negative if not
VIEW = View(step=11)
REGIONS_A_WORD = {"stage1": 40, "stage2": 8}


def by_word(features: Floats, words: Indices, total: float) -> Rows:
    """Every word weighs the same: a faint word's one region as much as a bold word's fifty."""
    features, words = features[words != UNKNOWN], words[words != UNKNOWN]
    share = total / np.bincount(words + 1)[words + 1]
    return features, np.where(words >= 0, share.clip(max=5), -1)


def stage1_rows(sample: Sample, models: Path) -> Rows:
    regions, gated, features = letters.gated_regions(sample.scene.plane(VIEW))
    return by_word(features, owners(sample, regions[gated]), REGIONS_A_WORD["stage1"])


def stage2_rows(sample: Sample, models: Path) -> Rows:
    plane = sample.scene.plane(VIEW)
    found = letters.Cascade(models=models).first_stage(plane, letters.gated_regions(plane))
    return by_word(letters.svm_rows(found), owners(sample, found.regions), REGIONS_A_WORD["stage2"])


def pair_rows(sample: Sample, models: Path) -> Rows:
    found = letters.Cascade(models=models)(sample.scene.plane(VIEW))
    words, (left, right, features) = owners(sample, found.regions), grouping.neighbours(found)
    known = (words[left] != UNKNOWN) & (words[right] != UNKNOWN)
    left, right = left[known], right[known]
    good = same_line(sample, words[left], words[right])
    return features[known], good * 2.0 - 1


def triplet_rows(sample: Sample, models: Path) -> Rows:
    found = letters.Cascade(models=models)(sample.scene.plane(VIEW))
    words, pairs = owners(sample, found.regions), grouping.Constraints(models=models).pairs(found)
    known = (words[pairs.left] != UNKNOWN) & (words[pairs.right] != UNKNOWN)
    good = same_line(sample, words[pairs.left], words[pairs.right])
    first, second = pairs.triplets()
    first, second = first[known[first] & known[second]], second[known[first] & known[second]]
    return _native.triplet_features(found.regions, *pairs, first, second), (
        good[first] & good[second]
    ) * 2.0 - 1


def _svm(seed: int) -> Any:
    return make_pipeline(StandardScaler(), onnx_forms.ProbableSvm(cost=3, gamma=0.04))


class Recipe(NamedTuple):
    features: tuple[str, ...]
    rows: Callable[[Sample, Path], Rows]
    estimator: Callable[[int], Any]
    size: int  # of the training set; for the SVM it also sets the number of support vectors
    turned: float = 0  # the cascade must pass turned letters, which are what reveals a turned photo


RECIPES = {
    "stage1": Recipe(
        _native.REGION_FEATURES, stage1_rows, lambda s: onnx_forms.adaboost(16, 4, s), 120_000, 0.3
    ),
    "stage2": Recipe(letters.STAGE2_FEATURES, stage2_rows, _svm, 3000, 0.3),
    "pair": Recipe(
        _native.PAIR_FEATURES, pair_rows, lambda s: onnx_forms.adaboost(20, 4, s), 40_000
    ),
    "triplet": Recipe(
        _native.TRIPLET_FEATURES, triplet_rows, lambda s: onnx_forms.adaboost(16, 3, s), 40_000
    ),
}


def gather(recipe: Recipe, samples: Iterable[Sample], models: Path) -> Rows:
    rows, weights = zip(*(recipe.rows(sample, models) for sample in samples), strict=True)
    return np.concatenate(rows), np.concatenate(weights)


def train(name: str, samples: Samples, scenes: int, seed: int, models: Path) -> None:
    recipe = RECIPES[name]
    rows, weights = gather(recipe, samples.draw(seed, scenes, 0.12, name, recipe.turned), models)
    held = len(rows) * 9 // 10  # the last scenes check the fit
    classes, weights = weights > 0, np.abs(weights)
    chosen = np.random.default_rng(seed).choice(
        held, recipe.size, p=weights[:held] / weights[:held].sum()
    )
    estimator = recipe.estimator(seed).fit(rows[chosen], classes[chosen])
    path = models / f"{name}.onnx"
    onnx_forms.save(onnx_forms.from_sklearn(estimator, rows.shape[1]), path, name, recipe.features)
    scores = shipped(name, recipe.features, models).probability(rows[held:])
    quality = average_precision_score(classes[held:], scores, sample_weight=weights[held:])
    print(f"{path}: {len(rows)} rows, {classes.mean():.0%} text, average precision {quality:.3f}")


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--only", choices=RECIPES, nargs="+", default=list(RECIPES))
    parser.add_argument("--scenes", type=int, default=900)
    options = parser.parse_args()
    samples = Samples(options.assets, options.train)
    for name in options.only:
        train(
            name, samples, options.scenes, options.seed + list(RECIPES).index(name), options.models
        )


if __name__ == "__main__":
    main()
