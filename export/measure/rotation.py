"""Scores on a labelled set whose photos have been turned."""

import argparse
from pathlib import Path

import cv2
import numpy as np

from edgeread.core.arrays import Bytes
from export.datasets import Label
from export.measure import readers
from export.measure.evaluate import decoded, outcome
from export.measure.scoring import percentages


def turned(pixels: Bytes, labels: list[Label], degrees: float) -> tuple[Bytes, list[Label]]:
    """Clockwise, on a canvas that holds it all, with the corners in the photo's mean colour."""
    size = np.array(pixels.shape[1::-1])
    view = cv2.getRotationMatrix2D((0, 0), -degrees, 1)
    canvas = (np.abs(view[:, :2]) @ size).round().astype(int)
    view[:, 2] = (canvas - 1) / 2 - view[:, :2] @ (size - 1) / 2
    result = cv2.warpAffine(
        pixels, view, tuple(canvas.tolist()), borderValue=cv2.mean(pixels[::8, ::8].copy())
    )
    return np.asarray(result, np.uint8), [
        Label(t, cv2.transform(quad[None], view)[0]) for t, quad in labels
    ]


def sweep(
    read: readers.Read, folder: Path, angles: list[float], measure: str, every: int = 1
) -> dict[float, float]:
    """The F score at each angle, on every so many photos."""
    tallies = [
        [
            outcome(read, *turned(pixels, photo.labels, angle)).comparison.tally(measure)
            for angle in angles
        ]
        for number, (photo, pixels) in enumerate(decoded(folder))
        if number % every == 0
    ]
    return {
        angle: percentages(column)["f"]
        for angle, column in zip(angles, zip(*tallies, strict=True), strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--preset", default="default", choices=readers.NAMES)
    parser.add_argument(
        "--angles", type=float, nargs="+", default=[0, 15, -30, 45, -45, 90, 180, 270]
    )
    options = parser.parse_args()
    cv2.setNumThreads(0)
    print(sweep(readers.named(options.preset), options.folder, options.angles, "word"))


if __name__ == "__main__":
    main()
