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
HIDDEN = 500  # the paper's inner-product layer, whose outputs the SVM takes
PEAK_RATE, WARM_UP_STEPS = 0.012, 100
SVM_EXAMPLES = 3000  # its support vectors, and so its time a window, grow with this
SVM_C, SVM_GAMMA = 3, 0.3  # gamma is relative to the features' total variance
DRAWN_STRIPS = 24_000
REAL_REPEATS = 6  # the real crops are few, so each is shown with several jitters
TEXTURES, MINED_SCENES = 150_000, 1200
# The verifier's text: the first patches are drawn and the last are real.
VERIFIER_DRAWN, VERIFIER_REAL = 80_000, 40_000
MINED_PLACES = (0.3, 0.7)  # along each false line
MOST_MINED = 60  # windows from one scene, so that one brick wall doesn't fill the set
CLEARANCE = 1.2  # text heights between a false window and any word
EXAMPLE = torch.zeros(1, 1, windows.SIDE, windows.SIDE)


class Maxout(nn.Module):
    """The larger of each two channels, and of each 2x2 pixels."""

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.maximum(*functional.max_pool2d(x, 2).chunk(2, 1))


def network(filters: tuple[int, int], classes: int, dropout: float) -> nn.Sequential:
    first, second = filters
    return nn.Sequential(
        nn.Conv2d(1, first, 5),
        Maxout(),
        nn.Conv2d(first // 2, second, 5),
        Maxout(),
        nn.Conv2d(second // 2, HIDDEN, 3),  # it covers all that is left of the window
        nn.ReLU(),
        nn.Flatten(),
        nn.Dropout(dropout),
        nn.Linear(HIDDEN, classes),
    )


def fit(model: nn.Sequential, pictures: Floats, classes: Indices, steps: int, title: str) -> None:
    optimizer = Optimizer(model)
    images, answers = torch.from_numpy(pictures), torch.from_numpy(classes)
    for step in trange(steps, desc=title, mininterval=5):
        chosen = torch.randint(len(images), (BATCH,))
        polarities = torch.randint(2, (BATCH, 1, 1, 1)) * 2.0 - 1
        batch = (images[chosen] * polarities).to(memory_format=torch.channels_last)
        with torch.autocast("cpu", enabled=has_bfloat16()):
            loss = functional.cross_entropy(model(batch).float(), answers[chosen])
        model.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step(PEAK_RATE * min(step / WARM_UP_STEPS, 1) * (1 - step / steps))


def false_windows(sample: Sample) -> Floats:
    """Windows on the lines that the heuristics propose away from all labelled text."""
    plane = sample.scene.plane(View(step=6))
    lines = plane.to_scene(regions.PairHeuristics()(regions.Mser()(plane)))
    views = lines.padded(along=0, across=windows.MARGIN).repeat(len(MINED_PLACES))
    squares = windows.squares_at(views, np.tile(MINED_PLACES, len(lines)))
    _, on_text = sample.words.near(squares.centre, reach=CLEARANCE)
    return windows.windows(sample.scene, squares.without(on_text)[:MOST_MINED]).astype(np.float16)


def train_verifier(text: Floats, other: Floats, steps: int, models: Path) -> None:
    pictures, classes = np.concatenate([other, text]), np.repeat([0, 1], [len(other), len(text)])
    model = network(filters=(20, 50), classes=2, dropout=0.5)
    fit(model, pictures, classes, steps, "verifier")
    features = model[:-2]  # without the dropout and the classifier, which the SVM replaces
    exported = to_onnx(features, EXAMPLE, ["features"])
    onnx_forms.save(exported, models / "yang-verifier.onnx", "yang-verifier", windows.INPUTS)
    chosen = torch.randperm(len(pictures))[:SVM_EXAMPLES].numpy()
    with torch.no_grad():
        rows = features(torch.from_numpy(pictures[chosen]).float()).numpy()
    svm = onnx_forms.ProbableSvm(SVM_C, SVM_GAMMA / rows.var(0).sum()).fit(rows, classes[chosen])
    exported = onnx_forms.from_sklearn(svm, HIDDEN)
    onnx_forms.halve_weights(exported)
    onnx_forms.save(exported, models / "yang-svm.onnx", "yang-svm", windows.FEATURES)


def train_characters(pictures: Floats, classes: Indices, steps: int, models: Path) -> None:
    model = network(filters=(32, 96), classes=len(LATIN), dropout=0.15)
    fit(model, pictures, classes, steps, "characters")
    exported = to_onnx(model.append(nn.Softmax(1)), EXAMPLE, ["classes"])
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
    strips = (maker.strip(chooser) for _ in trange(DRAWN_STRIPS, desc="strips"))
    drawn = [as_crop(s.text, s.pixels, s.boxes) for s in strips if s.boxes is not None]
    real = REAL_REPEATS * load_crops(options.train / "words_iiit5k.zip")
    pictures, classes = character_patches(drawn + real, rng, jitter=1)
    train_characters(pictures, classes, options.steps, options.models)
    photos = load_photos(options.train / "icdar2013") + load_photos(options.train / "icdar2015")
    scenes = samples.draw(options.seed, MINED_SCENES, 0, "false lines")
    mined = [false_windows(sample) for sample in scenes if sample.complete]
    other = np.concatenate([texture_patches(photos, TEXTURES, rng), *mined])
    text = np.concatenate([pictures[:VERIFIER_DRAWN], pictures[-VERIFIER_REAL:]])
    train_verifier(text, other, options.steps, options.models)


if __name__ == "__main__":
    main()
