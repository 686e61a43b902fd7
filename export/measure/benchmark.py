"""Accuracy and processor time of the presets beside the peers, on every development set."""

import argparse
import json
import sys
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple
from unittest import mock

import cv2

from edgeread import Reading
from export.datasets import Photo
from export.measure import everyday, readers
from export.measure.evaluate import compared, decoded, summary

# Each set's name for its main figure. Street View Text labels only some words, hence its recall.
STREET_SETS = {"icdar2013": "word F", "svt": "word recall", "icdar2015": "word F"}
SETS = (*STREET_SETS, *everyday.MEASURES, "no_text")
SPEED_PEER = "tiny-640"
TURN = 12  # photos that one reader takes before the next has its turn

Figures = dict[str, float]  # a reader's accuracy on a set, and its mean "ms"
Table = dict[str, dict[str, Figures]]  # by set, then by reader


class Result(NamedTuple):
    photo: Photo
    reading: Reading
    ms: float


def in_turns(
    reads: dict[str, readers.Read], folder: Path, most: int | None
) -> dict[str, list[Result]]:
    """The readers take turns at a few photos, so that a machine's slow spells fall on them all."""
    results: dict[str, list[Result]] = {name: [] for name in reads}
    photos = decoded(folder, most)
    while turn := list(islice(photos, TURN)):
        for name, read in reads.items():
            for photo, pixels in turn:
                results[name].append(Result(photo, *readers.timed(read, pixels.copy())))
    return results


def accuracy(name: str, results: Sequence[Result]) -> Figures:
    if measure := everyday.MEASURES.get(name):
        return everyday.figures(measure(photo, reading) for photo, reading, _ in results)
    scores = summary([compared(reading, photo.labels, ms) for photo, reading, ms in results])
    if name == "no_text":
        return {"photos with a word": scores["with_words"]}
    return {STREET_SETS[name]: scores["word"]["r" if name == "svt" else "f"]}


def _markdown(header: Sequence[str], rows: Sequence[Sequence[object]]) -> Iterator[str]:
    for row in (header, ["---"] * len(header), *rows):
        yield f"| {' | '.join(map(str, row))} |"


def accuracy_table(table: Table, names: Sequence[str]) -> Iterator[str]:
    rows = [
        [f"`{folder}` {figure}", *(results[name][figure] for name in names)]
        for folder, results in table.items()
        for figure in results[names[0]]
        if figure != "ms"
    ]
    return _markdown(["Accuracy", *(f"`{name}`" for name in names)], rows)


def speed_table(table: Table, names: Sequence[str]) -> Iterator[str]:
    presets = [name for name in names if name not in readers.PEERS and SPEED_PEER in names]
    header = ["Processor ms", *(f"`{name}`" for name in names)]
    header += [f"`{name}`, times `{SPEED_PEER}`'s speed" for name in presets]
    rows = []
    for folder, results in table.items():
        times = {name: results[name]["ms"] for name in names}
        ratios = [times[SPEED_PEER] / times[name] for name in presets]
        rows.append([f"`{folder}`", *(f"{n:.1f}" for n in (*times.values(), *ratios))])
    return _markdown(header, rows)


def plot(table: Table, path: Path) -> None:
    """Accuracy against time on the street sets."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 3.4), layout="constrained")
    for number, (folder, title) in enumerate(STREET_SETS.items(), 1):
        axes = figure.add_subplot(1, len(STREET_SETS), number, xscale="log")
        axes.set(xlabel="processor ms a photo", ylabel=title, title=folder)
        for name, figures in table.get(folder, {}).items():
            point = figures["ms"], figures[title]
            axes.plot(*point, "sC1" if name in readers.PEERS else "oC0")
            axes.annotate(name, point, (0, 6), textcoords="offset points", fontsize=8, ha="center")
        axes.margins(0.15)
    figure.savefig(path, dpi=80)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="it holds a folder for each set")
    parser.add_argument("--sets", nargs="+", default=SETS, choices=SETS)
    parser.add_argument(
        "--readers", nargs="+", default=["default", SPEED_PEER], choices=readers.NAMES
    )
    parser.add_argument("--photos", type=int, help="the most to take from each set, evenly spread")
    parser.add_argument("--plot", type=Path, help="save accuracy against time")
    parser.add_argument("--float", action="store_true", help="no 8-bit models, as on a Pi 4")
    options = parser.parse_args()
    if options.float:
        mock.patch("edgeread.core.models.multiplies_bytes_quickly", return_value=False).start()
    cv2.setNumThreads(1)
    reads = {name: readers.named(name) for name in options.readers}
    table: Table = {folder: {} for folder in options.sets}
    for folder, row in table.items():
        for name, results in in_turns(reads, options.dev / folder, options.photos).items():
            row[name] = accuracy(folder, results) | {"ms": round(fmean(r.ms for r in results), 2)}
        print(folder, json.dumps(row), file=sys.stderr)
    print(*accuracy_table(table, options.readers), "", sep="\n")
    print(*speed_table(table, options.readers), sep="\n")
    if options.plot:
        plot(table, options.plot)


if __name__ == "__main__":
    main()
