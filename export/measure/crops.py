"""Score a preset on cropped words, each read as a picture of its own."""

import argparse
from pathlib import Path

from edgeread import Reader
from export.datasets import load_crops


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path, help="a zip of crops with labels.tsv")
    parser.add_argument("--preset", default="default")
    options = parser.parse_args()
    reader, crops = Reader(options.preset), load_crops(options.archive, colour=True)
    right = sum(crop.says(reader.read(crop.pixels).text) for crop in crops)
    print(f"{100 * right / len(crops):.1f}% of {len(crops)}, ignoring case and punctuation")


if __name__ == "__main__":
    main()
