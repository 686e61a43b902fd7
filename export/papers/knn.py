"""Turn font files and an alphabet into a kNN recognizer for `--recognizer`."""

import argparse
import json
import string
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont
from skl2onnx import update_registered_converter
from skl2onnx.algebra import onnx_ops as ops
from skl2onnx.common.data_types import FloatTensorType
from sklearn.neighbors import KNeighborsClassifier
from tqdm import tqdm

from edgeread import _native
from edgeread.core.arrays import Floats, Indices
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.papers.neumann_matas.knn import INPUTS, NEIGHBOURS, chain_codes
from export.training import onnx_forms

LATIN = string.digits + string.ascii_letters
SIZE, QUANTUM = 48, 1 / 40  # of the drawn letters, in pixels to the em; of the stored features
TOLERANCE = 2.5  # the paper's beta
LEAST_TEMPLATES = 60  # a class; with few fonts, thicker, thinner and narrower copies make it up


def _variants(ink: np.ndarray, count: int) -> list[np.ndarray]:
    blurred = cv2.GaussianBlur(ink, (0, 0), 0.9)
    styles = [(cut, stretch) for stretch in (1, 0.8, 1.2, 0.65) for cut in (115, 70, 150)]
    return [
        (cv2.resize(blurred, None, fx=s, fy=1) > cut).astype(np.uint8) * 255
        for cut, s in styles[:count]
    ]


def templates(fonts: Sequence[Path], alphabet: str) -> tuple[Floats, Indices, Indices, Floats]:
    """Features, class and font of each template, and its top and bottom in capital heights.

    A letter in several pieces is known by its largest, since a region is one piece.
    """
    rows = []
    for number, path in enumerate(tqdm(fonts, "templates")):
        face, mapped = (
            ImageFont.truetype(path, SIZE),
            TTFont(path, fontNumber=0, lazy=True).getBestCmap(),
        )
        own = [(index, c) for index, c in enumerate(alphabet) if ord(c) in mapped]
        capital = np.percentile([-face.getbbox(c, anchor="ls")[1] for _, c in own] or [1], 75)
        for index, character in own:
            canvas = Image.new("L", (2 * SIZE, 2 * SIZE))
            ImageDraw.Draw(canvas).text((SIZE, 1.3 * SIZE), character, 255, face, anchor="ms")
            for ink in _variants(np.asarray(canvas), -(-LEAST_TEMPLATES // len(fonts))):
                regions = _native.find_regions(ink, 128)
                regions = np.sort(
                    regions[(regions["light"] == 1) & (regions["cut"] > 0)], order="area"
                )[-1:]
                if len(regions):
                    edges = (
                        np.array([regions["top"][0], regions["bottom"][0]]) - 1.3 * SIZE
                    ) / capital
                    rows.append((chain_codes(ink, regions)[0], index, number, edges))
    if missing := set(range(len(alphabet))) - {row[1] for row in rows}:
        raise SystemExit(f"no font has {''.join(alphabet[index] for index in sorted(missing))}")
    features, classes, owners, extents = map(np.array, zip(*rows, strict=True))
    return (features / QUANTUM).round().clip(0, 255) * QUANTUM, classes, owners, extents


def rejection_distances(features: Floats, classes: Indices, owners: Indices) -> Floats:
    """By five-fold cross-validation over fonts: how far a class's letters lie from their nearest.

    The median is used, times the paper's tolerance, because one freak font would set a maximum.
    """
    folds = (owners if owners.max() >= 4 else np.random.default_rng(0).permutation(len(owners))) % 5
    limits = []
    for index in range(classes.max() + 1):
        own, fold = features[classes == index], folds[classes == index]
        distances = np.linalg.norm(own[:, None] - own, axis=2)
        limits.append(np.median(np.where(fold[:, None] != fold, distances, np.inf).min(1)))
    # Similar fonts would otherwise give limits that reject every photographed letter.
    return np.asarray(TOLERANCE * np.clip(limits, 3.6, 5.0))


def _convert(scope: Any, operator: Any, container: Any) -> None:
    """Distances as one Gemm and a TopK: |x - t|^2 = |x|^2 - 2 x.t + |t|^2."""
    knn, rows, version = (
        operator.raw_operator,
        operator.inputs[0],
        {"op_version": onnx_forms.OPSETS[""]},
    )
    stored = ops.OnnxCast((knn._fit_X / QUANTUM).round().astype(np.uint8).T, to=1, **version)
    partial = ops.OnnxGemm(
        rows, stored, (knn._fit_X**2).sum(1).astype("f4"), alpha=-2 * QUANTUM, **version
    )
    nearest = ops.OnnxTopK(partial, np.array([knn.n_neighbors]), largest=0, **version)
    squares = ops.OnnxAdd(
        nearest[0], ops.OnnxReduceSumSquare_13(rows, axes=[1], **version), **version
    )
    distances = ops.OnnxSqrt(
        ops.OnnxRelu(squares, **version), output_names=operator.outputs[:1], **version
    )
    classes = ops.OnnxGather(
        knn._y.astype("f4"), nearest[1], output_names=operator.outputs[1:], **version
    )
    distances.add_to(scope, container)
    classes.add_to(scope, container)


class Neighbours(KNeighborsClassifier):  # type: ignore[misc]
    """Exports as the distances and classes of the nearest templates, not as a vote."""


def _outputs(scope: Any, model: Any, inputs: Any, custom_parsers: Any = None) -> Any:
    operator = scope.declare_local_operator("EdgereadNeighbours", model)
    operator.inputs = inputs
    for name in ("distances", "classes"):
        operator.outputs.append(
            scope.declare_local_variable(name, FloatTensorType([None, NEIGHBOURS]))
        )
    return operator.outputs


update_registered_converter(
    Neighbours, "EdgereadNeighbours", lambda _: None, _convert, parser=_outputs
)


def build(fonts: Sequence[Path], alphabet: str, output: Path, fitted: dict[str, str]) -> Any:
    """`fitted` holds the weights of the sequence selection, which don't depend on the alphabet."""
    alphabet = "".join(dict.fromkeys("".join(alphabet.split())))
    features, classes, owners, extents = templates(fonts, alphabet)
    knn = Neighbours(NEIGHBOURS, algorithm="brute").fit(features, classes)
    limits = rejection_distances(features, classes, owners)
    facts = [
        [limit, *np.median(extents[classes == index], 0)] for index, limit in enumerate(limits)
    ]
    table = {"alphabet": alphabet, "classes": json.dumps(np.round(facts, 3).tolist()), **fitted}
    onnx_forms.save(onnx_forms.from_sklearn(knn, features.shape[1]), output, "knn", INPUTS, **table)
    return knn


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
