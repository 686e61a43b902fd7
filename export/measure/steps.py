"""Where the time goes: each step of the pipeline, a second thread, and the region search."""

import argparse
import time
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

import cv2
import numpy as np

from edgeread import Reader, _native
from edgeread.pipeline import Pipeline
from export.measure import readers
from export.measure.evaluate import decoded

STEPS = ("detect", "merge", "recognize", "arrange")
SEARCH_SIDE = 640  # pixels on the long side, for the comparison of region searches
SEARCH_STEPS = (1, 8, 12)  # grey levels between thresholds


class Stopwatch:
    """Adds up the processor time of each of the pipeline's steps."""

    def __init__(self) -> None:
        self.spent: Counter[str] = Counter()  # nanoseconds

    def around(self, name: str, step: Callable[..., Any]) -> Callable[..., Any]:
        def timed_step(*arguments: Any, **options: Any) -> Any:
            start = time.process_time_ns()
            result = step(*arguments, **options)
            self.spent[name] += time.process_time_ns() - start
            return result

        return timed_step


def step_times(reader: Reader, folder: Path, most: int | None) -> dict[str, float]:
    """Mean processor milliseconds a photo."""
    watch, count = Stopwatch(), 0
    read = watch.around("all", reader.read)
    with ExitStack() as patches:
        for name in STEPS:
            timed_step = watch.around(name, getattr(Pipeline, name))
            patches.enter_context(mock.patch.object(Pipeline, name, timed_step))
        for _, pixels in decoded(folder, most):
            read(pixels)
            count += 1
    watch.spent["the rest"] = watch.spent["all"] - sum(watch.spent[name] for name in STEPS)
    return {name: round(watch.spent[name] / count / 1e6, 2) for name in (*STEPS, "the rest", "all")}


def second_thread(preset: str, folder: Path, most: int | None) -> float:
    """How many times as fast two threads read a photo as one, by the clock. Needs idle cores."""
    pair, spent = [Reader(preset, threads) for threads in (1, 2)], np.zeros(2)
    for number, (_, pixels) in enumerate(decoded(folder, most)):
        for turn in (0, 1, 1, 0) if number % 2 else (1, 0, 0, 1):  # neither always has a warm cache
            start = time.perf_counter()
            pair[turn].read(pixels)
            spent[turn] += time.perf_counter() - start
    return round(float(spent[0] / spent[1]), 2)


def region_search(folder: Path, most: int | None) -> dict[str, float]:
    """Milliseconds for both polarities, beside OpenCV's MSER with its defaults."""
    searches: dict[str, Callable[[Any], object]] = {"OpenCV MSER": cv2.MSER.create().detectRegions}
    for step in SEARCH_STEPS:
        searches[f"step {step}"] = partial(
            _native.find_regions, step=step, min_height=4, min_area=9
        )
    times = []
    for photo, _ in decoded(folder, most):
        grey = photo.grey()
        scale = SEARCH_SIDE / max(grey.shape)
        small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        times.append([readers.timed(search, small)[1] for search in searches.values()])
    return dict(zip(searches, np.mean(times, 0).round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="each holds images/")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--photos", type=int, help="the most to take from each folder")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader(options.preset)
    reader.read(np.zeros((480, 640, 3), np.uint8))  # loads the models
    for folder in options.folders:
        print(folder.name)
        print("  steps, ms:", step_times(reader, folder, options.photos))
        print("  second thread:", second_thread(options.preset, folder, options.photos))
        print("  region search, ms:", region_search(folder, options.photos))


if __name__ == "__main__":
    main()
