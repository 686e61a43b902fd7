"""Accuracy and time of the presets beside the peers, each stage's time, and the region search."""

import argparse
import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edgeread import Reader, _native, presets
from edgeread.core.bands import Bands
from edgeread.detection import letters
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.scene import Scene
from export.datasets import load_crops
from export.measure import readers
from export.measure.evaluate import Outcome, decoded, outcome, summary

# Street View Text labels only some of its words, so only recall means anything there.
SETS = {"icdar2013": ("word F", "f"), "svt": ("word recall", "r"), "icdar2015": ("word F", "f")}
TURN = 12  # photos


def in_turns(reads: dict[str, readers.Read], folder: Path) -> dict[str, list[Outcome]]:
    """The readers take turns at a few photos, so that a machine's slow spells fall on them all."""
    outcomes: dict[str, list[Outcome]] = {name: [] for name in reads}
    photos = decoded(folder)
    while turn := list(islice(photos, TURN)):
        for name, read in reads.items():
            outcomes[name] += [outcome(read, pixels.copy(), photo.labels) for photo, pixels in turn]
    return outcomes


def stage_times(folder: Path) -> dict[str, float]:
    """Mean processor milliseconds of the default preset's stages."""
    spent: Counter[str] = Counter()

    def timed(name: str, stage: Callable[..., Any]) -> Callable[..., Any]:
        def run(*arguments: Any) -> Any:
            start = time.process_time_ns()
            result = stage(*arguments)
            spent[name] += time.process_time_ns() - start
            return result

        return run

    preset = presets.default()
    stages: dict[str, Any] = {
        name: timed(name, getattr(preset, name))
        for name in ("letters", "grouping", "verifier", "recognizer")
    }
    pipeline = Reader(
        replace(preset, **stages, selectors=[timed("selectors", s) for s in preset.selectors])
    ).pipeline
    count = 0
    for _, pixels in decoded(folder):
        timed("read", pipeline.read)(timed("scaling", Scene)(pixels), *pixels.shape[1::-1])
        count += 1
    spent["layout and the rest"] = spent.pop("read") - sum(
        spent[name] for name in (*stages, "selectors")
    )
    return {name: round(total / count / 1e6, 2) for name, total in spent.items()}


def second_thread(folder: Path, preset: str) -> float:
    """How many times as fast two threads read a photo as one, by the clock. Needs idle cores."""
    pair, spent = [Reader(preset, threads) for threads in (1, 2)], np.zeros(2)
    for number, (_, pixels) in enumerate(decoded(folder)):
        for turn in (0, 1, 1, 0) if number % 2 else (1, 0, 0, 1):
            start = time.perf_counter()
            pair[turn].read(pixels)
            spent[turn] += time.perf_counter() - start
    return round(float(spent[0] / spent[1]), 2)


def region_search(folder: Path) -> dict[str, float]:
    """Both polarities at 640 pixels on the long side, beside OpenCV's MSER with its defaults."""
    mser = cv2.MSER.create()
    searches: dict[str, Callable[[Any], object]] = {"OpenCV MSER": mser.detectRegions}
    for step in (1, 8, presets.default().views[0].step):
        searches[f"step {step}"] = partial(
            _native.find_regions,
            step=step,
            min_height=letters.MIN_HEIGHT,
            min_area=letters.MIN_AREA,
        )
    times = []
    for photo, _ in decoded(folder):
        grey = photo.grey()
        scale = 640 / max(grey.shape)
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        times.append([readers.timed(search, small)[1] for search in searches.values()])
    return dict(zip(searches, np.mean(times, 0).round(2).tolist(), strict=True))


def cropped_words(archive: Path) -> float:
    """Percent of crops that the recognizer alone reads right, ignoring case and punctuation."""
    expected, recognizer = Reader().pipeline.expected, LineRecognizer(recut_height=0)
    crops, right = load_crops(archive), 0
    for crop in crops:
        pixels = crop.pixels
        height, width = pixels.shape
        view = Bands.of((0, height / 2), (width, height / 2), height, score=0.9)
        tokens = recognizer.read_view(Scene(pixels), view, expected).tokens
        read = "".join(token.text for token in tokens)
        right += crop.says(read)
    return 100 * right / len(crops)


def plot(table: dict[str, dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    for number, (name, (title, key)) in enumerate(SETS.items(), 1):
        axes = figure.add_subplot(
            1,
            len(SETS),
            number,
            xscale="log",
            xlabel="processor ms a photo",
            ylabel=title,
            title=name,
        )
        for reader, results in table.items():
            point = results[name]["ms"], results[name]["word"][key]
            axes.plot(*point, "sC1" if reader in readers.PEERS else "oC0")
            axes.annotate(
                reader, point, xytext=(0, 6), textcoords="offset points", fontsize=8, ha="center"
            )
        axes.margins(0.15)
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "dev", type=Path, help="it holds icdar2013, svt, icdar2015, no_text and words_iiit5k.zip"
    )
    parser.add_argument(
        "--readers", nargs="+", default=["default", "tiny-640"], choices=readers.NAMES
    )
    parser.add_argument("--plot", type=Path, help="save accuracy against time")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    table: dict[str, dict[str, Any]] = {name: {} for name in options.readers}
    reads = {name: readers.named(name) for name in options.readers}
    for folder in (*SETS, "no_text"):
        for name, outcomes in in_turns(reads, options.dev / folder).items():
            table[name][folder] = summary(outcomes)
            print(name, folder, json.dumps(table[name][folder]), flush=True)
    for folder in SETS:
        print("stages", folder, stage_times(options.dev / folder))
        for preset in sorted({"default", "thorough"}.intersection(options.readers)):
            print("second thread", preset, folder, second_thread(options.dev / folder, preset))
    print("region search", region_search(options.dev / "icdar2013"))
    print("cropped words", cropped_words(options.dev / "words_iiit5k.zip"))
    if options.plot:
        plot(table, options.plot)


if __name__ == "__main__":
    main()
