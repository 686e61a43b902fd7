"""Train Yang's maxout networks: the verifier with its SVM, and the 62-way character classifier."""

import random
from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from edgeread.core.arrays import Floats, Indices
from edgeread.papers.yang import regions, windows
from edgeread.scene import View
from export.datasets import load_crops, load_photos
from export.detector.samples import Sample, Samples
from export.papers.knn import LATIN
from export.papers.patches import as_crop, character_patches, texture_patches
from export.synth.strips import StripMaker
from export.training import onnx_forms
from export.training.blocks import to_onnx
from export.training.optimizer import Optimizer, has_bfloat16
from export.training.options import training_parser

BATCH = 256


class Maxout(nn.Module):
    """The larger of each two channels, and of each 2x2 pixels."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.maximum(*functional.max_pool2d(x, 2).chunk(2, 1))


def network(filters: tuple[int, int], classes: int, dropout: float) -> nn.Sequential:
    first, second = filters
    return nn.Sequential(
        *(nn.Conv2d(1, first, 5), Maxout(), nn.Conv2d(first // 2, second, 5), Maxout()),
        *(nn.Conv2d(second // 2, 500, 3), nn.ReLU(), nn.Flatten()),  # the inner-product layer
        *(nn.Dropout(dropout), nn.Linear(500, classes)),
    )


def fit(model: nn.Sequential, pictures: Floats, classes: Indices, steps: int, title: str) -> None:
    optimizer, images, answers = (
        Optimizer(model),
        torch.from_numpy(pictures),
        torch.from_numpy(classes),
    )
    for step in trange(steps, desc=title, mininterval=5):
        chosen = torch.randint(len(images), (BATCH,))
        batch = images[chosen] * (torch.randint(2, (BATCH, 1, 1, 1)) * 2.0 - 1)
        with torch.autocast("cpu", enabled=has_bfloat16()):
            loss = functional.cross_entropy(
                model(batch.to(memory_format=torch.channels_last)).float(), answers[chosen]
            )
        model.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step(0.012 * min(step / 100, 1) * (1 - step / steps))


def false_windows(sample: Sample) -> Floats:
    """Windows on the lines that the heuristics propose away from all labelled text."""
    plane = sample.scene.plane(View(step=6))
    lines = plane.to_scene(regions.PairHeuristics()(regions.Mser()(plane))).padded(
        along=0, across=windows.MARGIN
    )
    squares = windows.squares_at(lines.repeat(2), np.tile([0.3, 0.7], len(lines)))
    squares = squares.without(sample.words.near(squares.centre, reach=1.2)[1])
    return windows.windows(sample.scene, squares[:60]).astype(np.float16)


def train_verifier(text: Floats, other: Floats, steps: int, models: Path) -> None:
    pictures, classes = np.concatenate([other, text]), np.repeat([0, 1], [len(other), len(text)])
    model, example = network((20, 50), 2, 0.5), torch.zeros(1, 1, windows.SIDE, windows.SIDE)
    fit(model, pictures, classes, steps, "verifier")
    features = model[:-2]
    onnx_forms.save(
        to_onnx(features, example, ["features"]),
        models / "yang-verifier.onnx",
        "yang-verifier",
        windows.INPUTS,
    )
    chosen = torch.randperm(len(pictures))[:3000].numpy()
    with torch.no_grad():
        rows = features(torch.from_numpy(pictures[chosen]).float()).numpy()
    svm = onnx_forms.from_sklearn(
        onnx_forms.ProbableSvm(3, 0.3 / rows.var(0).sum()).fit(rows, classes[chosen]), 500
    )
    onnx_forms.halve_weights(svm)
    onnx_forms.save(svm, models / "yang-svm.onnx", "yang-svm", windows.FEATURES)


def train_characters(pictures: Floats, classes: Indices, steps: int, models: Path) -> None:
    model = network((32, 96), len(LATIN), 0.15)
    fit(model, pictures, classes, steps, "characters")
    exported = to_onnx(
        model.append(nn.Softmax(1)), torch.zeros(1, 1, windows.SIDE, windows.SIDE), ["classes"]
    )
    onnx_forms.save(
        exported, models / "yang-characters.onnx", "yang-characters", windows.INPUTS, alphabet=LATIN
    )


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--steps", type=int, default=5000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    rng, chooser = np.random.default_rng(options.seed), random.Random(options.seed)
    samples = Samples(options.assets, options.train)
    maker = StripMaker(samples.maker.typesetter, samples.maker.backgrounds)
    strips = (maker.strip(chooser) for _ in trange(24_000, desc="strips"))
    crops = [as_crop(s.text, s.pixels, s.boxes) for s in strips if s.boxes is not None]
    pictures, classes = character_patches(
        crops + 6 * load_crops(options.train / "words_iiit5k.zip"), rng, 1
    )
    train_characters(pictures, classes, options.steps, options.models)
    photos = load_photos(options.train / "icdar2013") + load_photos(options.train / "icdar2015")
    mined = [
        false_windows(s) for s in samples.draw(options.seed, 1200, 0, "false lines") if s.complete
    ]
    other = np.concatenate([texture_patches(photos, 150_000, rng), *mined])
    train_verifier(
        np.concatenate([pictures[:80_000], pictures[-40_000:]]),
        other,
        options.steps,
        options.models,
    )


if __name__ == "__main__":
    main()
