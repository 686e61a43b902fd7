"""Measures for real receipts, forms, pages, displays and foreign signs.

Each takes one photo and its reading, and gives named shares. A set's figure is the sum of the
parts over the sum of the wholes, in percent.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from edgeread import Reading, Word
from export.datasets import UNREADABLE, Label, Photo
from export.measure.meaning import GAP, tokens
from export.measure.scoring import Comparison, labels_of

SAME_ROW = 0.3  # phrase heights by which neighbours in a row may differ in level
ON_DISPLAY = 0.5  # the share of a word's box that must lie on a meter's display
ON_HANGUL = 0.6  # likewise, on a Korean word
COVERED = 0.5  # the share of a labelled line that words must cover

_NUMBER = re.compile(r"\d+(?:[.,]\d+)?")
_HANGUL = re.compile("[\uac00-\ud7a3]+")
_HYPHEN_AT_BREAK = re.compile(r"(?<=\w)-\s")


class Share(NamedTuple):
    part: float
    whole: float = 1


Shares = dict[str, Share]


def figures(photos: Iterable[Shares]) -> dict[str, float]:
    totals: dict[str, list[Share]] = {}
    for shares in photos:
        for name, share in shares.items():
            totals.setdefault(name, []).append(share)
    sums = {name: np.sum(shares, 0).tolist() for name, shares in totals.items()}
    return {name: round(100 * part / max(whole, 1), 1) for name, (part, whole) in sums.items()}


@cache
def _values_in(folder: Path) -> dict[str, dict[str, str]]:
    return dict(json.loads((folder / "values.json").read_text("utf-8")))


def _value(photo: Photo, key: str) -> str:
    """What the set's values.json says of a photo, or nothing."""
    return _values_in(photo.path.parents[1]).get(photo.path.stem, {}).get(key, "")


def _shape(corners: object) -> BaseGeometry:
    return shapely.MultiPoint(np.asarray(corners, float)).convex_hull


def _inside(shape: BaseGeometry, other: BaseGeometry) -> float:
    """The share of a shape's area that lies in another."""
    return shape.intersection(other).area / shape.area if shape.area else 0


def _readable(photo: Photo) -> list[Label]:
    return [label for label in photo.labels if label.text != UNREADABLE]


def _without_warning(reading: Reading) -> list[Word]:
    """The words that are neither doubtful nor next to a gap mark."""
    text = re.sub(f" ?{GAP} ?", GAP, reading.text)
    return [
        word
        for word in reading.words
        if not (word.doubtful or GAP + word.text in text or word.text + GAP in text)
    ]


def _compact(text: str) -> str:
    """Receipts' labels can't be trusted for case or spaces."""
    return "".join(text.replace(GAP, "").casefold().split())


def _printed_rows(labels: Sequence[Label]) -> list[list[str]]:
    """From left to right, a phrase extends the row whose end is nearest its level, if near."""
    rows: list[list[str]] = []
    levels: list[float] = []
    for text, quad in sorted(labels, key=lambda label: label.quad[:, 0].min()):
        level, height = _shape(quad).centroid.y, np.ptp(quad[:, 1])
        distances = np.abs(np.subtract(levels, level))
        if rows and distances.min() < SAME_ROW * height:
            nearest = distances.argmin()
            rows[nearest].append(_compact(text))
            levels[nearest] = level
        else:
            rows.append([_compact(text)])
            levels.append(level)
    return rows


def _whole_phrases(labels: Sequence[Label], read: str) -> Share:
    """An F score over characters. Long phrases claim their characters first."""
    phrases = sorted((_compact(label.text) for label in labels), key=len, reverse=True)
    unclaimed, right = read, 0
    for phrase in phrases:
        if phrase in unclaimed:
            unclaimed = unclaimed.replace(phrase, "\n", 1)
            right += len(phrase)
    return Share(2 * right, sum(map(len, phrases)) + len(read))


def _whole_rows(labels: Sequence[Label], lines: Sequence[str]) -> Share:
    """Of the rows with two or more phrases read, those that are in order on one line."""
    text, whole = "".join(lines), []
    for row in _printed_rows(labels):
        read = [re.escape(phrase) for phrase in row if len(phrase) > 1 and phrase in text]
        if len(read) >= 2:
            whole.append(any(re.search(".*".join(read), line) for line in lines))
    return Share(sum(whole), len(whole))


def receipt(photo: Photo, reading: Reading) -> Shares:
    labels, lines = _readable(photo), [_compact(line.text) for line in reading.lines]
    return {"phrases": _whole_phrases(labels, "".join(lines)), "rows": _whole_rows(labels, lines)}


def form(photo: Photo, reading: Reading) -> Shares:
    tally = Comparison(photo.labels, labels_of(reading.words)).tally("word")
    return {"word F": Share(2 * tally.recall_credit, tally.found + tally.labelled)}


def page(photo: Photo, reading: Reading) -> Shares:
    """The share of neighbouring words that are still neighbours. Every page weighs the same."""
    if not (text := _value(photo, "text")):
        return {}
    printed = Counter(pairwise(tokens(text)))
    read = Counter(pairwise(tokens(_HYPHEN_AT_BREAK.sub("", reading.text))))
    return {"pairs": Share((printed & read).total() / printed.total())}


def _numbers(words: Iterable[Word]) -> list[str]:
    return [number.replace(",", ".") for word in words for number in _NUMBER.findall(word.text)]


def _display(right: bool, unflagged: Iterable[Word]) -> Shares:
    return {"right": Share(right), "wrong": Share(not right and bool(_numbers(unflagged)))}


def meter(photo: Photo, reading: Reading) -> Shares:
    """The label is the display's digits, without its point."""
    [(digits, quad)] = photo.labels
    right = int(digits) in [int(number.replace(".", "")) for number in _numbers(reading.words)]
    words = _without_warning(reading)
    return _display(right, [w for w in words if _inside(_shape(w.box), _shape(quad)) > ON_DISPLAY])


def pump(photo: Photo, reading: Reading) -> Shares:
    """The label is in whole litres."""
    litres = float(_value(photo, "litres"))
    right = any(abs(float(number) - litres) < 1 for number in _numbers(reading.words))
    return _display(right, _without_warning(reading))


def korean_sign(photo: Photo, reading: Reading) -> Shares:
    """The share of Korean words that are read as another script, with no warning."""
    foreign = [_shape(w.box) for w in _without_warning(reading) if not _HANGUL.search(w.text)]
    korean = [_shape(quad) for text, quad in photo.labels if _HANGUL.fullmatch(text)]
    misread = sum(any(_inside(word, label) > ON_HANGUL for word in foreign) for label in korean)
    return {"nonsense": Share(misread, len(korean))}


def untranscribed_lines(photo: Photo, reading: Reading) -> Shares:
    words = shapely.union_all([_shape(word.box) for word in reading.words])
    found = [_inside(_shape(label.quad), words) >= COVERED for label in _readable(photo)]
    return {"found": Share(sum(found), len(found))}


MEASURES: dict[str, Callable[[Photo, Reading], Shares]] = {
    "receipts": receipt,
    "scans": receipt,
    "forms": form,
    "meters": meter,
    "pumps": pump,
    "pages": page,
    "korean": korean_sign,
    "msra": untranscribed_lines,
}
