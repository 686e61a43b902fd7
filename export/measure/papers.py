"""Reproduce the papers' tables and figures on the development sets."""

import argparse
import re
import xml.etree.ElementTree as ET
from collections.abc import Callable, Iterator, Sequence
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
from edgeread.core.arrays import Bytes, Records
from edgeread.detection import letters
from edgeread.papers.yang.windows import MajorityVote
from edgeread.scene import Scene, View
from export.datasets import UNREADABLE, Label, Photo, load_crops, load_photos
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
    reads = {name: readers.named(name) for name in ("neumann-matas", "yang", "tiny-640")}
    for name, read in (reads | {"neumann-matas without the CNN": alone}).items():
        print(name, evaluate(read, dev / "icdar2013"))


def street_view(dev: Path, plots: Path) -> None:
    """Table 4 and Fig. 18. Only a photo's lexicon words are labelled, so the reader is strict."""
    words = {
        Path(image.findtext("imageName", "")).stem: image.findtext("lex", "")
        for image in ET.parse(dev / "svt/gt.xml").getroot()
    }
    photos, curves = list(decoded(dev / "svt")), {}
    for name in READERS:
        reader, scores = Reader(name), {}
        for edits in EDITS:
            tallies = []
            for photo, pixels in photos:
                read = partial(reader.read, lexicon=Lexicon([words[photo.path.stem]], True, edits))
                tallies.append(outcome(read, pixels, photo.labels).comparison.tally("caseless"))
            scores[edits] = percentages(tallies)
        print(name, scores)
        curves[name] = EDITS, [score["f"] for score in scores.values()]
    save_plot(plots / "edit-threshold.png", curves, "edits allowed a letter", "caseless F on SVT")


def spotted(label: Label) -> Label:
    """Word spotting counts only words of three or more letters, less 's and outer marks."""
    text = re.sub(r"'[sS]$", "", label.text).strip("!?.:,*\"()·[]/'-")
    return Label(
        text if len(text) >= 3 and text.replace("-", "").isalpha() else UNREADABLE, label.quad
    )


def _competition_scores(
    reader: Reader, photos: list[tuple[Photo, Bytes]], lexicons: Sequence[Lexicon | None]
) -> dict[str, object]:
    whole, spotting, ms = [], [], []
    for (photo, pixels), lexicon in zip(photos, lexicons, strict=True):
        result = outcome(partial(reader.read, lexicon=lexicon), pixels, photo.labels)
        spotted_only = Comparison(list(map(spotted, photo.labels)), result.comparison.found)
        whole.append(result.comparison.tally("caseless"))
        spotting.append(spotted_only.tally("caseless"))
        ms.append(result.ms)
    scores = {"end to end": percentages(whole), "word spotting": percentages(spotting)}
    return {**scores, "ms": round(float(np.mean(ms)), 1)}


def incidental(dev: Path, _: Path) -> None:
    """The ICDAR 2015 table, by the competition's end-to-end and word-spotting rules."""
    folder, photos = dev / "icdar2015/lexicons", list(decoded(dev / "icdar2015"))
    own = [next(folder.glob(f"strong/*{photo.path.stem}.txt")) for photo, _ in photos]
    lexicons: dict[str, Sequence[Lexicon | None]] = {
        "strong": [Lexicon(path, strict=True) for path in own],
        "weak": [Lexicon(folder / "weak.txt", strict=True)] * len(photos),
        "generic": [Lexicon(folder / "generic.txt", strict=True)] * len(photos),
        "no lexicon": [None] * len(photos),
    }
    for name in READERS:
        for kind, for_each_photo in lexicons.items():
            print(name, kind, _competition_scores(Reader(name), photos, for_each_photo))


def _found(characters: list[list[int]], regions: Records) -> list[bool]:
    """For each character's box, whether some region's box shares half of their union."""
    starts, sizes = np.split(np.array(characters, np.float32).reshape(-1, 1, 4), 2, axis=-1)
    region_starts, region_ends = np.split(letters.boxes_of(regions), 2, axis=-1)
    sides = np.minimum(starts + sizes, region_ends) - np.maximum(starts, region_starts)
    common = sides.clip(0).prod(2)
    union = sizes.prod(2) + (region_ends - region_starts).prod(1) - common
    return list((common >= union / 2).any(1))


def channels(dev: Path, _: Path) -> None:
    """Table 1: the characters found in each channel, in the paper's four, and in all."""
    names = ("intensity", "gradient", "hue", "saturation", "red", "green", "blue")
    found: dict[str, list[bool]] = {name: [] for name in names}
    for crop in load_crops(dev / "words_iiit5k.zip", colour=True):
        for name in names:
            plane = Scene(crop.pixels).plane(View(name))
            found[name] += _found(crop.characters, _native.find_regions(plane.pixels, 1))
    for group in (*((name,) for name in names), names[:4], names):
        recall = np.any([found[name] for name in group], 0).mean()
        print(" + ".join(group), f"{100 * recall:.1f}")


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
    pictures, _ = character_patches(load_crops(root / "words_iiit5k.zip"), rng, jitter=0)
    text = rng.permutation(pictures)[:count]
    other = texture_patches(load_photos(root / "icdar2015"), 2 * count, rng)
    is_text = np.repeat([True, False], [len(text), len(other)])
    return np.concatenate([text, other]).astype(np.float32), is_text


def _lbp(picture: np.ndarray) -> Iterator[int]:
    """Histograms of the 59 uniform local binary patterns, in each quarter of a window."""
    grey = (picture * 40 + 128).clip(0, 255).astype(np.uint8)
    codes = local_binary_pattern(grey, 8, 1, "nri_uniform").astype(int)
    for cell in codes.reshape(2, 12, 2, 12).swapaxes(1, 2).reshape(4, -1):
        yield from np.bincount(cell, minlength=59)


def verifier(dev: Path, _: Path) -> None:
    """Yang's Table 1. The baselines are RBF SVMs on 7,500 patches of the training sets."""
    pictures, classes = _patch_set(dev, 2500)
    examples, answers = _patch_set(dev.parent / "train", 2500)
    guesses = {"CNN": MajorityVote().probability(pictures) > 0.5}
    features: dict[str, Callable[[np.ndarray], Any]] = {
        "HOG": lambda p: hog(p, 9, (6, 6), (2, 2)),
        "LBP": lambda p: np.sqrt(list(_lbp(p))),
    }
    for name, feature in features.items():
        svm = SVC(C=10).fit([feature(picture) for [picture] in examples], answers)
        guesses[name] = svm.predict([feature(picture) for [picture] in pictures])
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
