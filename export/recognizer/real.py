"""Real training strips: public word crops, labelled photos and the detector's own cuts."""

import random
import re
import sys
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from edgeread.core.bands import Bands
from edgeread.core.models import shipped
from edgeread.recognition.line_recognizer import INPUTS
from export.datasets import UNREADABLE, Crop, Photo, load_crops, load_photos, rectangle
from export.recognizer.cutting import cut, whole_strip
from export.recognizer.till_fonts import TillFont, cut_line, fonts_of
from export.synth.alphabets import BASIC, Kind
from export.synth.camera import Pixels, clouds, photograph
from export.synth.lessons import TURNED_FOREIGN
from export.synth.poses import STRIP_HEIGHT, nearest_width
from export.synth.strips import Strip

KEPT_HEIGHT = 44  # pixels of text height; more would be lost in a strip anyway
CONTEXT = 0.5  # of a word's height, kept on each side of it for the cut to wander into
THINNEST_LETTER = 0.18  # heights; a box with less for each letter holds turned or stacked print
POINT_GAP = 0.16  # heights between two digits that leave room for a decimal point
RESPELT_SHARE = 0.55  # of the crops whose characters have boxes
RULED_OR_LONG = re.compile(r"[-*=_.]{4}|.{48}")  # rules are left unsaid, and a long line won't fit
FOREIGN = 0.5  # the shipped recognizer gives Latin print a lower chance of being another script
FOREIGN_ASPECTS = (0.9, 14)  # a narrower box holds vertical print, and a wider one won't fit


class Example(NamedTuple):
    text: str
    pixels: NDArray[np.uint8]
    margin: float  # pixels of context round the text
    characters: list[list[int]]
    cased: bool = True
    kind: Kind = Kind.UPRIGHT
    on_paper: bool = False  # its label's box is loose already, and its print is seldom bent

    @property
    def size(self) -> tuple[float, float]:
        """The text's height and width."""
        height, width = self.pixels.shape
        return height - 2 * self.margin, width - 2 * self.margin

    @property
    def aspect(self) -> float:
        return self.size[1] / self.size[0]


def _from_crop(crop: Crop, margin: float = 0) -> Example:
    scale = min(1.0, KEPT_HEIGHT / (len(crop.pixels) - 2 * margin))
    pixels = cv2.resize(crop.pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    characters = [[round(v * scale) for v in box] for box in crop.characters]
    return Example(crop.text, np.asarray(pixels, np.uint8), margin * scale, characters)


def _from_photos(photos: list[Photo], cased: bool = True) -> list[Example]:
    examples = []
    for photo in photos:
        grey = photo.grey()
        for text, quad in (label for label in photo.labels if label.text != UNREADABLE):
            width, height = np.linalg.norm(quad[[1, 3]] - quad[0], axis=1).clip(2).tolist()
            pad = CONTEXT * height
            target = rectangle(pad, pad, width + pad, height + pad)
            size = (round(width + 2 * pad), round(height + 2 * pad))
            view = cv2.getPerspectiveTransform(quad, target)
            level = cv2.warpPerspective(grey, view, size, borderMode=cv2.BORDER_REPLICATE)
            example = _from_crop(Crop(text, np.asarray(level, np.uint8), []), pad)
            examples.append(example._replace(cased=cased))
    return examples


def _from_mined(path: Path) -> list[Example]:
    with np.load(path) as file:
        strips = np.split(file["pixels"], np.cumsum(file["widths"])[:-1], axis=1)
        return [Example(str(t), p, 0, []) for t, p in zip(file["texts"], strips, strict=True)]


def _hides_a_mark(example: Example) -> bool:
    """IIIT5K labels 9.5 as 95. The gap that the point leaves between the boxes gives it away."""
    boxes = zip(pairwise(example.characters), pairwise(example.text), strict=False)
    gaps = ((b[0] - a[0] - a[2]) / a[3] for (a, b), pair in boxes if "".join(pair).isdigit())
    return any(gap > POINT_GAP for gap in gaps)


def _usable(examples: list[Example]) -> list[Example]:
    return [
        example
        for example in examples
        if example.text != UNREADABLE and set(example.text) <= set(BASIC)
        if example.aspect > THINNEST_LETTER * len(example.text)
        if not (RULED_OR_LONG.search(example.text) or _hides_a_mark(example))
    ]


def _foreign(photos: list[Photo], kind: Kind) -> list[Example]:
    """Where a set doesn't say which boxes hold Latin print, the shipped recognizer sorts them."""
    model, found = shipped("recognizer", INPUTS), []
    for example in _from_photos(photos):
        if not FOREIGN_ASPECTS[0] < example.aspect < FOREIGN_ASPECTS[1]:
            continue
        if kind is Kind.HANGUL:
            foreign = re.fullmatch("[가-힣]+", example.text) is not None
        else:
            spare = round(0.75 * example.margin)
            kinds = model.run(whole_strip(example.pixels[spare : -spare or None]))[2][0]
            foreign = kinds[Kind.OTHER_SCRIPT] > FOREIGN
        if foreign:
            found.append(example._replace(text="", kind=kind))
    return found


def _respelt(rng: random.Random, example: Example) -> Example:
    """A part of the word, or its letters in another order, so that no word is learned by heart."""
    text, pixels, _, characters = example[:4]
    gaps = [(a[0] + a[2] + b[0]) // 2 for a, b in pairwise(characters)]
    cuts = [0, *gaps, pixels.shape[1]]
    if min(np.diff(cuts)) < 3:
        return example
    first = rng.randrange(len(text) - 1)
    order = list(range(first, rng.randrange(first + 1, len(text)) + 1))
    level = np.ptp([y + height for _, y, _, height in characters]) < 0.3 * len(pixels)
    if level and text.isalnum() and rng.random() < 0.65:
        order = rng.choices(range(len(text)), k=rng.randint(2, 8))
    letters = np.hstack([pixels[:, cuts[index] : cuts[index + 1]] for index in order])
    return Example("".join(text[index] for index in order), letters, 0, [])


def _loose_band(rng: random.Random, example: Example) -> Bands:
    """Round the text as a detector might put it: too large or a little too small, and askew."""
    (height, width), margin = example.size, example.margin
    sides, ends = (0.25, CONTEXT) if margin else (0.12, 0.12)
    sides = 0.13 if example.on_paper else sides
    above, below = (height * rng.uniform(-0.05, sides) for _ in range(2))
    before, after = (height * rng.uniform(-0.03, ends) for _ in range(2))
    middle, tilt = margin + (height + below - above) / 2, rng.gauss(0, 0.04) * height
    start, end = (margin - before, middle + tilt), (margin + width + after, middle - tilt)
    return Bands.of(start, end, height + above + below)


def _rippled(rng: random.Random, strip: Pixels) -> Pixels:
    """Slanted and gently bent, which changes the letters' shapes."""
    rows, columns = strip.shape
    xs, ys = np.meshgrid(np.arange(columns, dtype="f4"), np.arange(rows, dtype="f4"))
    xs += rng.gauss(0, 0.1) * (ys - rows / 2)
    for axis in (xs, ys):
        axis += rng.random() * clouds(rng, rows, columns, rng.uniform(9, 24))
    return cv2.remap(strip, xs, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def jittered(rng: random.Random, example: Example) -> Strip:
    if len(example.characters) == len(example.text) > 2 and rng.random() < RESPELT_SHARE:
        example = _respelt(rng, example)
    band = _loose_band(rng, example)
    natural = STRIP_HEIGHT * float(band.length[0] / band.height[0])
    narrowest = -0.35 if example.on_paper else -0.65
    width = nearest_width(natural * 2 ** rng.uniform(narrowest, 0.35), example.text)
    strip = cut(example.pixels, band, width, standard=False)[0]
    if not example.on_paper or rng.random() < 0.4:
        strip = _rippled(rng, strip)
    toned = 255 * (strip / 255) ** np.float32(2 ** rng.uniform(-0.7, 0.7))
    if rng.random() < 0.5:
        toned = 255 - toned
    harshness = rng.random() * min(example.size[0] / 60, 0.7)  # small print is harsh already
    if example.kind is not Kind.UPRIGHT:
        harshness /= 2  # or any blur would pass for another script
        toned = np.rot90(toned, 2).copy() if rng.random() < TURNED_FOREIGN else toned
    seen = photograph(rng, toned, 2 * float(toned.std()), harshness)
    return Strip(seen, example.text, None, example.kind, example.cased)


class Sources:
    """Sets of examples, each with its share whatever its size. Empty ones are passed over."""

    def __init__(self, *sets: tuple[float, list[Example]]) -> None:
        self._shares = [share for share, examples in sets if examples]
        self._sets = [examples for _, examples in sets if examples]

    def __bool__(self) -> bool:
        return bool(self._sets)

    def __call__(self, rng: random.Random) -> Strip:
        return jittered(rng, rng.choice(rng.choices(self._sets, self._shares)[0]))


def _if_present(folder: Path) -> list[Photo]:
    if folder.exists():
        return load_photos(folder)
    print(f"there is no {folder}, so training goes without that set", file=sys.stderr)
    return []


def till_fonts(train: Path) -> list[TillFont]:
    model, fonts = shipped("recognizer", INPUTS), []
    for photo in _if_present(train / "scans"):
        lines = []
        for example in _from_photos([photo]):
            spare = round(0.85 * example.margin)
            inside = slice(spare, -spare or None)
            lines.append(cut_line(model, example.pixels[inside, inside], example.text))
        fonts += fonts_of([line for line in lines if line])
    return fonts


def real_lessons(train: Path, mined: Path) -> dict[str, Sources]:
    """`mined` is the file that `export.recognizer.mine` writes."""
    cuts = _usable(_from_mined(mined))
    frames = load_photos(train / "icdar2015") + _if_present(train / "icdar2015_rest")
    signs = Sources(
        (1.5, _usable(list(map(_from_crop, load_crops(train / "words_icdar2015.zip"))))),
        (3.2, _usable(list(map(_from_crop, load_crops(train / "words_iiit5k.zip"))))),
        (0.8, _usable(_from_photos(load_photos(train / "icdar2013")))),
        (2.5, _usable(_from_photos(frames))),
        (0.3, _usable(_from_photos(load_photos(train / "svt"), cased=False))),
        (2.0, [example for example in cuts if example.text]),
        (0.6, [example for example in cuts if not example.text]),
    )
    scanned = _usable(_from_photos(_if_present(train / "scans"), cased=False))
    receipts = Sources((1, [example._replace(on_paper=True) for example in scanned]))
    indian = _if_present(train / "aumstr")
    scripts = Sources(
        (4, _foreign(_if_present(train / "korean"), Kind.HANGUL)),
        (3, _foreign(_if_present(train / "msra"), Kind.HAN)),
        (1, _foreign([p for p in indian if p.path.match("devanagari*")], Kind.DEVANAGARI)),
        (1, _foreign([p for p in indian if p.path.match("bengali*")], Kind.OTHER_SCRIPT)),
    )
    return {"real_signs": signs, "real_receipts": receipts, "real_scripts": scripts}
