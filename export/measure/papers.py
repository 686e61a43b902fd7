"""Reproduce the papers' tables and figures on the development sets."""

import argparse
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from matplotlib.figure import Figure
from skimage.feature import hog, local_binary_pattern
from sklearn.metrics import precision_recall_curve
from sklearn.svm import SVC

from edgeread import Lexicon, Reader, _native, presets
from edgeread.detection import letters
from edgeread.papers.yang.windows import MajorityVote
from edgeread.scene import Scene, View
from export.datasets import UNREADABLE, Label, load_crops, load_photos
from export.detector.classifiers import stage1_rows
from export.detector.samples import sample_of
from export.measure import readers
from export.measure.evaluate import decoded, evaluate, outcome
from export.measure.rotation import sweep
from export.measure.scoring import Comparison, percentages
from export.papers.patches import character_patches, texture_patches

READERS = ("neumann-matas", "default", "thorough")
EDITS = (0, 0.15, 0.3, 0.45, 0.6)
Curves = dict[str, tuple[Any, Any]]


def save_plot(path: Path, curves: Curves, across: str, up: str) -> None:
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, ylim=(0, 100))
    for name, (xs, ys) in curves.items():
        axes.plot(xs, ys, "o-" if len(xs) < 30 else "-", label=name)
    axes.legend()
    figure.savefig(path, dpi=80)


def focused(dev: Path, _: Path) -> None:
    """Tables 2 and 3 of Neumann and Matas, and Yang's whole system."""
    alone = Reader(presets.neumann_matas(verified=False)).read
    for name in ("neumann-matas", "without the CNN", "yang", "tiny-640"):
        print(
            name,
            evaluate(readers.named(name) if name in readers.NAMES else alone, dev / "icdar2013"),
        )


def street_view(dev: Path, plots: Path) -> None:
    """Table 4 and Fig. 18. Only a photo's lexicon words are labelled, so the reader is strict."""
    lexicons = {
        Path(i.findtext("imageName", "")).stem: i.findtext("lex", "")
        for i in ET.parse(dev / "svt/gt.xml").getroot()
    }
    photos, curves = list(decoded(dev / "svt")), {}
    for name in READERS:
        read, scores = Reader(name).read, []
        for edits in EDITS:
            calls = (
                (partial(read, lexicon=Lexicon([lexicons[p.path.stem]], True, edits)), x, p.labels)
                for p, x in photos
            )
            scores.append(
                percentages(outcome(*call).comparison.tally("caseless") for call in calls)
            )
        print(name, dict(zip(EDITS, scores, strict=True)))
        curves[name] = EDITS, [score["f"] for score in scores]
    save_plot(plots / "edit-threshold.png", curves, "edits allowed a letter", "caseless F on SVT")


def spotted(label: Label) -> Label:
    """Word spotting counts only words of three or more letters, less 's and outer marks."""
    text = re.sub(r"'[sS]$", "", label.text).strip("!?.:,*\"()·[]/'-")
    return Label(
        text if len(text) >= 3 and text.replace("-", "").isalpha() else UNREADABLE, label.quad
    )


def incidental(dev: Path, _: Path) -> None:
    """The ICDAR 2015 table, by the competition's end-to-end and word-spotting rules."""
    folder, photos = dev / "icdar2015/lexicons", list(decoded(dev / "icdar2015"))
    shared = {kind: Lexicon(folder / f"{kind}.txt", strict=True) for kind in ("weak", "generic")}
    for name in READERS:
        reader = Reader(name)
        for kind in ("strong", "weak", "generic"):
            whole, spotting, ms = [], [], []
            for photo, pixels in photos:
                lexicon = shared.get(kind) or Lexicon(
                    next(folder.glob(f"strong/*{photo.path.stem}.txt")), strict=True
                )
                result = outcome(partial(reader.read, lexicon=lexicon), pixels, photo.labels)
                whole.append(result.comparison.tally("caseless"))
                spotting.append(
                    Comparison(list(map(spotted, photo.labels)), result.comparison.found).tally(
                        "caseless"
                    )
                )
                ms.append(result.ms)
            print(
                name,
                kind,
                "end to end",
                percentages(whole),
                "word spotting",
                percentages(spotting),
                f"{np.mean(ms):.1f} ms",
            )
        if name == "default":
            print(
                name,
                "without a lexicon",
                f"{np.mean([readers.timed(reader.read, x)[1] for _, x in photos]):.1f} ms",
            )


def channels(dev: Path, _: Path) -> None:
    """Table 1: a character is found if some region's box and its own share half of their union."""
    names = ("intensity", "gradient", "hue", "saturation", "red", "green", "blue")
    found: dict[str, list[bool]] = {name: [] for name in names}
    for _text, pixels, characters in load_crops(dev / "words_iiit5k.zip", colour=True):
        truth = np.array(characters, np.float32).reshape(-1, 1, 4)
        truth[..., 2:] += truth[..., :2]
        for name in names:
            boxes = letters.boxes_of(
                _native.find_regions(Scene(pixels).plane(View(name)).pixels, 1)
            )
            common = (
                (
                    np.minimum(truth[..., 2:], boxes[:, 2:])
                    - np.maximum(truth[..., :2], boxes[:, :2])
                )
                .clip(0)
                .prod(2)
            )
            union = (
                (truth[..., 2:] - truth[..., :2]).prod(2)
                + (boxes[:, 2:] - boxes[:, :2]).prod(1)
                - common
            )
            found[name] += (common >= 0.5 * union).any(1).tolist()
    for group in (*((name,) for name in names), names[:4], names):
        print(
            " + ".join(group),
            round(100 * float(np.any([found[name] for name in group], 0).mean()), 1),
        )


def first_stage(dev: Path, plots: Path) -> None:
    """Fig. 9, over the regions that pass the size gates."""
    cascade, photos = letters.Cascade(), load_photos(dev / "icdar2013")
    pairs = [
        stage1_rows(sample_of(*reduced(p.grey(), p.labels), True, None), cascade.models)
        for p in photos
    ]
    rows, weights = (np.concatenate(part) for part in zip(*pairs, strict=True))
    precision, recall, cuts = precision_recall_curve(weights > 0, cascade.stage1.probability(rows))
    used = cuts.searchsorted(0.2)
    print(f"at 0.2: recall {100 * recall[used]:.1f}, precision {100 * precision[used]:.1f}")
    curves = {
        "stage 1": (100 * recall[:-1], 100 * precision[:-1]),
        "here at p_min": ([100 * recall[used]], [100 * precision[used]]),
        "the paper's": ([95.6], [67.3]),
    }
    save_plot(plots / "stage1.png", curves, "recall", "precision")


def reduced(grey: np.ndarray, labels: list[Label]) -> tuple[np.ndarray, list[Label]]:
    scene = Scene(grey)
    return scene.overview, [Label(text, quad * np.float32(scene.scale)) for text, quad in labels]


def rotation(dev: Path, plots: Path) -> None:
    """Fig. 14, on every fourth photo."""
    angles, curves = [-45.0, -30, -15, 0, 15, 30, 45], {}
    modes = {
        "upright": presets.neumann_matas(),
        "rotated mode": presets.neumann_matas(angles=presets.ROTATED),
    }
    for name, preset in modes.items():
        scores = sweep(Reader(preset).read, dev / "icdar2013", angles, "deteval", 4)
        print(name, scores)
        curves[name] = angles, list(scores.values())
    save_plot(plots / "rotation.png", curves, "rotation in degrees", "DetEval F")


def _patch_set(root: Path, count: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    text = rng.permutation(character_patches(load_crops(root / "words_iiit5k.zip"), rng, 0)[0])[
        :count
    ]
    other = texture_patches(load_photos(root / "icdar2015"), 2 * count, rng)
    return np.concatenate([text, other]).astype(np.float32), np.arange(
        len(text) + len(other)
    ) < len(text)


def _lbp(picture: np.ndarray) -> Iterator[int]:
    codes = local_binary_pattern(
        (picture * 40 + 128).clip(0, 255).astype(np.uint8), 8, 1, "nri_uniform"
    ).astype(int)
    for cell in codes.reshape(2, 12, 2, 12).swapaxes(1, 2).reshape(4, -1):
        yield from np.bincount(cell, minlength=59)


def verifier(dev: Path, _: Path) -> None:
    """Yang's Table 1. The baselines are RBF SVMs on 7,500 patches of the training sets."""
    (pictures, classes), (examples, answers) = (
        _patch_set(dev, 2500),
        _patch_set(dev.parent / "train", 2500),
    )
    guesses = {"CNN": MajorityVote().probability(pictures) > 0.5}
    features: dict[str, Callable[[np.ndarray], Any]] = {
        "HOG": lambda p: hog(p, 9, (6, 6), (2, 2)),
        "LBP": lambda p: np.sqrt(list(_lbp(p))),
    }
    for name, feature in features.items():
        guesses[name] = (
            SVC(C=10)
            .fit([feature(p[0]) for p in examples], answers)
            .predict([feature(p[0]) for p in pictures])
        )
    for name, guess in guesses.items():
        print(
            name,
            f"accuracy {(guess == classes).mean():.3f}, recall {guess[classes].mean():.3f},",
            f"precision {classes[guess].mean():.3f}",
        )


PARTS = {
    part.__name__: part
    for part in (focused, street_view, incidental, channels, first_stage, rotation, verifier)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="the folder of development sets")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--plots", type=Path, default=Path("docs/pictures"))
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for name in options.only:
        print(f"== {name}", flush=True)
        PARTS[name](options.dev, options.plots)


if __name__ == "__main__":
    main()
