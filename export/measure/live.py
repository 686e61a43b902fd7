"""The live loop on a recorded video: its share of a core, and its tracking scores."""

import argparse
import json
import time
import xml.etree.ElementTree as ET
from collections.abc import Iterator
from functools import partial
from itertools import compress, islice
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

from edgeread import Reader, Watcher
from edgeread.core.arrays import Bytes, Floats
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame, Frames, video_frames
from edgeread.live.text_observer import TextObserver
from edgeread.live.tracking.places import Place
from edgeread.live.tracking.tracker import Tracker
from export.datasets import UNREADABLE, Label
from export.measure.scoring import Comparison


class Metered:
    """Frames, with the processor time that decoding them takes kept apart."""

    def __init__(self, frames: Iterator[Frame]) -> None:
        self._frames, self.decoding, self.seconds = frames, 0.0, 0.0

    def _colour(self, frame: Frame) -> Bytes:
        start = time.process_time()
        pixels = frame.colour() if frame.colour else frame.pixels
        self.decoding += time.process_time() - start
        return pixels

    def __iter__(self) -> Frames:
        start = time.process_time()
        for frame in self._frames:
            self.decoding += time.process_time() - start
            self.seconds = frame.time
            yield frame._replace(colour=partial(self._colour, frame))
            start = time.process_time()


def still(video: Path, seconds: int = 60) -> Frames:
    """The video's view at two seconds, from a fixed camera with sensor noise."""
    pixels = next(islice(video_frames(video), 30, None)).pixels
    grain = np.random.default_rng(0).normal(0, 3, (8, *pixels.shape))
    frames = (pixels + grain).clip(0, 255).astype(np.uint8)
    yield from (Frame(number / 15, frames[number % 8]) for number in range(15 * seconds))


def _observer(watcher: Watcher) -> TextObserver:
    observer = watcher.observers[None]
    assert isinstance(observer, TextObserver)
    return observer


def load(frames: Iterator[Frame], reader: Reader) -> dict[str, float]:
    metered = Metered(frames)
    watcher, start = Watcher(Recording(iter(metered)), reader=reader), time.process_time()
    texts = sum(event.kind == "text" for event in watcher)
    cores = (time.process_time() - start - metered.decoding) / metered.seconds
    return {"cores": round(cores, 4), "readings": _observer(watcher).readings, "texts": texts}


def _labels(frame: ET.Element) -> tuple[list[int], list[Label]]:
    """The ids of the readable words, and the labels of all."""
    ids, labels = [], []
    for word in frame.iter("object"):
        quad = np.array(
            [(point.get("x"), point.get("y")) for point in word.iter("Point")], np.float32
        )
        text = word.get("Transcription", "")
        readable = bool(text.strip("?")) and "##" not in text
        labels.append(Label(text if readable else UNREADABLE, quad))
        ids += [int(word.attrib["ID"])] * readable
    return ids, labels


def _shown(tracker: Tracker) -> dict[int, Floats]:
    """The corners, in the newest frame, of each word that is being followed there, by its id."""
    return {
        number: np.array(Place.of(word.box).moved(tracker.drift).box, np.float32)
        for line in tracker.snapshots
        if line.in_view
        for number, word in zip(line.word_ids, line.words, strict=True)
    }


def tracking(video: Path, truth: Path, reader: Reader) -> dict[str, float]:
    """MOTP and MOTA by py-motmetrics at IoU 0.5, and ATA from the same overlaps."""
    import motmetrics

    accumulator = motmetrics.MOTAccumulator(auto_id=True)
    history: list[tuple[list[int], list[int], Any]] = []

    def observed() -> Frames:
        for frame, labelled in zip(video_frames(video), ET.parse(truth).getroot(), strict=False):
            yield frame
            ids, labels = _labels(labelled)
            shown = _shown(_observer(watcher).tracker)
            comparison = Comparison(labels, [Label("x", quad) for quad in shown.values()])
            counted = ~comparison.excused | (comparison.overlap > 0.5).any(0)
            own, overlap = list(compress(shown, counted)), comparison.overlap[:, counted]
            accumulator.update(ids, own, np.where(overlap > 0.5, 1 - overlap, np.nan))
            history.append((ids, own, overlap))

    watcher = Watcher(Recording(observed()), reader=reader)
    list(watcher)
    scores = motmetrics.metrics.create().compute(
        accumulator, metrics=["mota", "motp"], return_dataframe=False
    )
    figures = {
        "MOTP": 1 - scores["motp"],
        "MOTA": scores["mota"],
        "ATA": average_tracking_accuracy(history),
    }
    return {name: round(100 * float(value), 1) for name, value in figures.items()}


def average_tracking_accuracy(history: list[tuple[list[int], list[int], Any]]) -> float:
    """Two tracks score their matched frames over those that either spans; best one to one."""
    rows, columns = (sorted({i for frame in history for i in frame[side]}) for side in (0, 1))
    matched, either = np.zeros((2, len(rows), len(columns)))
    for ids, own, overlap in history:
        matched[np.ix_(np.searchsorted(rows, ids), np.searchsorted(columns, own))] += overlap > 0.5
        either += np.isin(rows, ids)[:, None] | np.isin(columns, own)
    shares = matched / either
    return float(2 * shares[linear_sum_assignment(-shares)].sum() / (len(rows) + len(columns)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--truth", type=Path, help="tracked words, in ICDAR's Text in Videos XML")
    parser.add_argument("--preset", default="default")
    options = parser.parse_args()
    reader = Reader(options.preset)
    figures = {
        "as filmed": load(video_frames(options.video), reader),
        "still": load(still(options.video), reader),
    }
    print(
        json.dumps(
            figures
            | (
                {"tracking": tracking(options.video, options.truth, reader)}
                if options.truth
                else {}
            )
        )
    )


if __name__ == "__main__":
    main()
