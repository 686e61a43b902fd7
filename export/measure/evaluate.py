"""Score a preset or a peer on an ICDAR or Street View Text folder."""

import argparse
import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image
from tqdm import tqdm

from edgeread import Reader, Reading, Word
from edgeread.core.arrays import Bytes
from edgeread.pipeline import Trace
from edgeread.scene import Scene
from export.datasets import Label, Photo, load_photos
from export.measure import readers
from export.measure.misses import Gallery
from export.measure.scoring import Comparison, labels_of, score, spoken_form

SURE = 0.9  # the confidence at which calibration is checked
FIRST_CHINESE = "\u2e80"  # the labels leave Chinese out, so reading it is not counted as an error


class Outcome(NamedTuple):
    words: list[Word]
    comparison: Comparison
    ms: float


def decoded(folder: Path, most: int | None = None) -> Iterator[tuple[Photo, Bytes]]:
    """The photos of a set in RGB; if there are more than `most`, that many, evenly spread."""
    photos = load_photos(folder)
    if most and most < len(photos):
        photos = [photos[number * len(photos) // most] for number in range(most)]
    for photo in tqdm(photos, folder.name, leave=False, disable=None):
        yield photo, np.asarray(Image.open(photo.path).convert("RGB"))


def compared(reading: Reading, labels: list[Label], ms: float) -> Outcome:
    words = [word for word in reading.words if min(word.text) < FIRST_CHINESE]
    return Outcome(words, Comparison(labels, labels_of(words)), ms)


def outcome(read: readers.Read, pixels: Bytes, labels: list[Label]) -> Outcome:
    reading, ms = readers.timed(read, pixels)
    return compared(reading, labels, ms)


def calibration(outcomes: list[Outcome]) -> dict[str, float]:
    """Percentages: of the sure words, those that are right; of the right, those that are sure."""
    right = [o.words[i] for o in outcomes for i in o.comparison.matches("word").values()]
    wrong = [o.words[i] for o in outcomes for i in o.comparison.wrong("word")]
    sure_right = sum(word.confidence >= SURE for word in right)
    sure_wrong = sum(word.confidence >= SURE for word in wrong)
    return {
        "sure and right": round(100 * sure_right / max(sure_right + sure_wrong, 1), 1),
        "right and sure": round(100 * sure_right / max(len(right), 1), 1),
    }


def summary(outcomes: list[Outcome]) -> dict[str, Any]:
    ms = {"ms": round(float(np.mean([o.ms for o in outcomes])), 1)}
    if any(o.comparison.labels for o in outcomes):
        return score([o.comparison for o in outcomes]) | calibration(outcomes) | ms
    spoke = sum(any(spoken_form(word.text) for word in o.words) for o in outcomes)
    return {"photos": len(outcomes), "with_words": spoke} | ms


def evaluate(read: readers.Read, folder: Path) -> dict[str, Any]:
    return summary([outcome(read, pixels, photo.labels) for photo, pixels in decoded(folder)])


def traced(reader: Reader, trace: Trace | None, pixels: Bytes) -> Reading:
    return reader.pipeline.read(Scene(pixels), pixels.shape[1], len(pixels), trace)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="it holds images/, and gt/ or gt.xml")
    parser.add_argument("--preset", default="default", choices=readers.NAMES)
    parser.add_argument("--recognizer", type=Path, help="as for edgeread read")
    parser.add_argument(
        "--misses", type=Path, metavar="DIR", help="write a picture sheet for each cause"
    )
    options = parser.parse_args()
    if options.preset in readers.PEERS:
        print(json.dumps(evaluate(readers.named(options.preset), options.folder)))
        return
    reader, gallery, outcomes = Reader(options.preset, recognizer=options.recognizer), Gallery(), []
    for photo, pixels in decoded(options.folder):
        trace = Trace() if options.misses else None
        outcomes.append(outcome(partial(traced, reader, trace), pixels, photo.labels))
        if trace:
            gallery.add(trace, pixels, outcomes[-1].comparison)
    print(
        json.dumps(
            summary(outcomes) | ({"misses": gallery.save(options.misses)} if options.misses else {})
        )
    )


if __name__ == "__main__":
    main()
