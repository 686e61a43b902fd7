"""What each source of lines adds to the default preset: accuracy and time, with and without it."""

import argparse
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

from edgeread import Reader, presets
from edgeread.core.bands import Bands
from edgeread.pipeline import Preset
from edgeread.scene import Scene, View
from export.measure import benchmark
from export.measure.readers import Read


def _none_verified(scene: Scene, candidates: Bands) -> Bands:
    return Bands.empty()


def variants() -> dict[str, Preset]:
    """From the second on, each adds one thing to the last. The fourth is the default itself."""
    default, overview = presets.default(), [View(step=12, least_height=5)]
    no_regions = replace(default.triage, most_searched=0)
    return {
        "regions alone": replace(default, sources=[], views=overview),
        "text map alone": replace(default, triage=no_regions, verifier=_none_verified),
        "and verifier": replace(default, triage=no_regions),
        "and regions in doubt": default,
        "and regions all over": replace(default, views=overview),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="it holds a folder for each set")
    parser.add_argument("--sets", nargs="+", default=benchmark.SETS, choices=benchmark.SETS)
    parser.add_argument("--photos", type=int, help="the most to take from each set, evenly spread")
    options = parser.parse_args()
    readers = {name: Reader(preset) for name, preset in variants().items()}
    for reader in readers.values():
        reader.read(np.zeros((480, 640, 3), np.uint8))
    reads: dict[str, Read] = {name: reader.read for name, reader in readers.items()}
    table: benchmark.Table = {folder: {} for folder in options.sets}
    for folder, row in table.items():
        turns = benchmark.in_turns(reads, options.dev / folder, options.photos)
        for name, results in turns.items():
            row[name] = benchmark.accuracy(folder, results) | {"ms": fmean(r.ms for r in results)}
    print(*benchmark.accuracy_table(table, list(reads)), "", sep="\n")
    print(*benchmark.speed_table(table, list(reads)), sep="\n")


if __name__ == "__main__":
    main()
