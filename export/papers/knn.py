"""Turn font files and an alphabet into a kNN recognizer for `--recognizer`."""

import argparse
import json
import math
import string
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from tqdm import tqdm

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.papers.neumann_matas.knn import INPUTS, NEIGHBOURS, chain_codes
from export.papers.knn_onnx import QUANTUM, Neighbours
from export.training import onnx_forms

LATIN = string.digits + string.ascii_letters
SIZE = 48  # of the drawn letters, in pixels to the em, so that capitals about fill a bitmap
BASELINE = 1.3 * SIZE  # on a canvas of two ems, which leaves room for accents and descenders
CAPITAL_PERCENTILE = 75  # of an alphabet's heights: above the small letters, below the accents
LEAST_TEMPLATES = 60  # a class; with few fonts, thicker, thinner and narrower copies make it up
BLUR = 0.9  # pixels, which lets the threshold change a stroke's weight
# A threshold (plain, thicker, thinner) and a stretch for each copy, the most useful first.
STYLES = [(level, stretch) for stretch in (1, 0.8, 1.2, 0.65) for level in (115, 70, 150)]
FOLDS = 5
TOLERANCE = 2.5  # the paper's beta
# Bounds on a class's usual distance. Like fonts would otherwise reject every photographed letter.
USUAL_DISTANCES = (3.6, 5.0)


class TemplateTable(NamedTuple):
    features: Floats
    classes: Indices
    fonts: Indices
    extents: Floats  # the top and bottom, in capital heights below the baseline


def _copies(face: ImageFont.FreeTypeFont, character: str, count: int) -> Iterator[Bytes]:
    canvas = Image.new("L", (2 * SIZE, 2 * SIZE))
    ImageDraw.Draw(canvas).text((SIZE, BASELINE), character, 255, face, anchor="ms")
    blurred = cv2.GaussianBlur(np.asarray(canvas), (0, 0), BLUR)
    for level, stretch in STYLES[:count]:
        ink = cv2.resize(blurred, None, fx=stretch, fy=1) > level
        yield np.asarray(255 * ink, np.uint8)


def _font_templates(path: Path, alphabet: str, copies: int) -> Iterator[tuple[Floats, int, Floats]]:
    """Features, class and extent. A region is one piece, so a letter is known by its largest."""
    face = ImageFont.truetype(path, SIZE)
    mapped = TTFont(path, fontNumber=0, lazy=True).getBestCmap()
    characters = [character for character in alphabet if ord(character) in mapped]
    heights = [-face.getbbox(character, anchor="ls")[1] for character in characters]
    capital = np.percentile(heights or [1], CAPITAL_PERCENTILE)
    for character in characters:
        for ink in _copies(face, character, copies):
            regions = _native.find_regions(ink, 128)
            pieces = regions[(regions["light"] == 1) & (regions["cut"] > 0)]
            if len(largest := np.sort(pieces, order="area")[-1:]):
                extent = (np.append(largest["top"], largest["bottom"]) - BASELINE) / capital
                yield chain_codes(ink, largest)[0], alphabet.index(character), extent


def templates(fonts: Sequence[Path], alphabet: str) -> TemplateTable:
    copies = math.ceil(LEAST_TEMPLATES / len(fonts))
    rows = [
        (features, index, number, extent)
        for number, path in enumerate(tqdm(fonts, "templates"))
        for features, index, extent in _font_templates(path, alphabet, copies)
    ]
    drawn = {alphabet[index] for _, index, _, _ in rows}
    if missing := [character for character in alphabet if character not in drawn]:
        raise SystemExit(f"no font has {''.join(missing)}")
    table = TemplateTable(*map(np.array, zip(*rows, strict=True)))
    return table._replace(features=(table.features / QUANTUM).round().clip(0, 255) * QUANTUM)


def rejection_distances(table: TemplateTable) -> Floats:
    """By cross-validation over fonts: how far a class's letters lie from their nearest.

    The median is used, times the paper's tolerance, because one freak font would set a maximum.
    """
    enough_fonts = table.fonts.max() + 1 >= FOLDS
    shuffled = np.random.default_rng(0).permutation(len(table.fonts))
    folds = (table.fonts if enough_fonts else shuffled) % FOLDS
    usual = []
    for index in range(table.classes.max() + 1):
        own, fold = table.features[table.classes == index], folds[table.classes == index]
        distances = np.linalg.norm(own[:, None] - own, axis=2)
        usual.append(np.median(np.where(fold[:, None] != fold, distances, np.inf).min(1)))
    return np.asarray(TOLERANCE * np.clip(usual, *USUAL_DISTANCES))


def build(fonts: Sequence[Path], alphabet: str, output: Path, fitted: dict[str, str]) -> None:
    """`fitted` holds the weights of the sequence selection, which don't depend on the alphabet."""
    alphabet = "".join(dict.fromkeys("".join(alphabet.split())))
    table = templates(fonts, alphabet)
    knn = Neighbours(NEIGHBOURS, algorithm="brute").fit(table.features, table.classes)
    facts = [
        [limit, *np.median(table.extents[table.classes == index], 0)]
        for index, limit in enumerate(rejection_distances(table))
    ]
    metadata = {"alphabet": alphabet, "classes": json.dumps(np.round(facts, 3).tolist()), **fitted}
    model = onnx_forms.from_sklearn(knn, table.features.shape[1])
    onnx_forms.save(model, output, "knn", INPUTS, **metadata)


def shipped_weights() -> dict[str, str]:
    metadata = Model(MODELS / "knn.onnx").metadata
    return {key: metadata[f"edgeread.{key}"] for key in ("weights", "judgement")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the ONNX file to write")
    parser.add_argument("fonts", type=Path, nargs="+", help="TrueType or OpenType files")
    parser.add_argument("--alphabet", default=LATIN, help="default: digits and English letters")
    options = parser.parse_args()
    build(options.fonts, options.alphabet, options.output, shipped_weights())


if __name__ == "__main__":
    main()
