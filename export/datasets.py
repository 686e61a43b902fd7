"""Labelled public data: ICDAR and Street View Text folders, and zipped word crops."""

import re
import xml.etree.ElementTree as ET
import zipfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

UNREADABLE = "###"


class Label(NamedTuple):
    text: str
    quad: NDArray[np.float32]  # four corners, clockwise from the top left


class Photo(NamedTuple):
    path: Path
    labels: list[Label]

    def grey(self) -> NDArray[np.uint8]:
        flags = cv2.IMREAD_GRAYSCALE | cv2.IMREAD_IGNORE_ORIENTATION
        return np.asarray(cv2.imread(str(self.path), flags), np.uint8)


class Crop(NamedTuple):
    text: str
    pixels: NDArray[np.uint8]
    characters: list[list[int]]  # x, y, width, height; empty where the set has none

    def says(self, read: str) -> bool:
        """Whether a reading is the label, ignoring case and punctuation."""
        return [*filter(str.isalnum, read.lower())] == [*filter(str.isalnum, self.text.lower())]


def rectangle(left: float, top: float, right: float, bottom: float) -> NDArray[np.float32]:
    return np.array([[left, top], [right, top], [right, bottom], [left, bottom]], np.float32)


def _icdar_label(row: str) -> Label:
    if match := re.fullmatch(r'((?:\s*-?\d+[,\s]){4})\s*"(.*)"\s*', row):
        edges = map(int, re.findall(r"-?\d+", match[1]))
        return Label(match[2].replace('\\"', '"'), rectangle(*edges))
    *corners, text = row.split(",", 8)
    return Label(text, np.array(corners, np.float32).reshape(4, 2))


def load_photos(folder: Path) -> list[Photo]:
    """Every photo under `images/`, with the labels from `gt/` or `gt.xml` if there are any."""
    labels: dict[str, list[Label]] = {}
    if (folder / "gt.xml").exists():
        for image in ET.parse(folder / "gt.xml").getroot():
            words = labels[Path(image.findtext("imageName", "")).stem] = []
            for tag in image.iter("taggedRectangle"):
                x, y, w, h = (int(tag.attrib[key]) for key in ("x", "y", "width", "height"))
                words.append(Label(tag.findtext("tag", ""), rectangle(x, y, x + w, y + h)))
    for path in folder.glob("gt/gt_*.txt"):
        rows = filter(str.strip, path.read_text("utf-8-sig").splitlines())
        labels[path.stem.removeprefix("gt_")] = list(map(_icdar_label, rows))
    return [Photo(p, labels.get(p.stem, [])) for p in sorted((folder / "images").iterdir())]


def load_crops(archive: Path, colour: bool = False) -> list[Crop]:
    crops, flags = [], cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE
    with zipfile.ZipFile(archive) as files:
        for row in files.read("labels.tsv").decode().splitlines()[1:]:
            name, text, boxes = row.split("\t")
            pixels = cv2.imdecode(np.frombuffer(files.read(name), np.uint8), flags)
            characters = [list(map(int, box.split(","))) for box in boxes.split()]
            crops.append(Crop(text, np.asarray(pixels, np.uint8), characters))
    return crops
