"""The compiled extension. The sources in native/ document each function."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from edgeread.arrays import Bytes, Floats, Indices, Mask, Records

_Projection = tuple[int, int, int, int]
_Run = Callable[[Callable[[int], None], range], Iterable[None]]
_Codes = NDArray[np.uint32]

REGION: np.dtype[np.void]
REGION_FEATURES: tuple[str, ...]
OUTLINE_FEATURES: tuple[str, ...]
PAIR_FEATURES: tuple[str, ...]
TRIPLET_FEATURES: tuple[str, ...]

def scale(
    image: Bytes, projection: _Projection, out: Bytes, part: int = 0, parts: int = 1
) -> None: ...
def cut(
    image: Bytes,
    projection: _Projection,
    rows: Floats,
    firsts: Indices,
    widths: Indices,
    out: Floats,
    standard: bool,
) -> None: ...
def colour_stripes(image: Bytes, projection: _Projection, step: int, least: int) -> int: ...
def find_regions(
    image: Bytes, step: int, min_height: int = 1, min_area: int = 1, run: _Run = ...
) -> Records: ...
def region_features(
    regions: Records, min_levels: int, max_aspect: float
) -> tuple[Indices, Floats]: ...
def local_maxima(regions: Records, scores: Floats, least: float, drop: float) -> Indices: ...
def outline_features(image: Bytes, regions: Records) -> Floats: ...
def points_in_boxes(boxes: Floats, points: Floats) -> tuple[Indices, Indices]: ...
def survivors(winners: Indices, losers: Indices, count: int) -> Mask: ...
def groups(first: Indices, second: Indices, count: int) -> Indices: ...
def best_links(left: Indices, right: Indices, count: int) -> Mask: ...
def nested_twins(regions: Records) -> tuple[Indices, Indices]: ...
def letter_pairs(
    regions: Records, features: Floats, scores: Floats
) -> tuple[Indices, Indices, Floats]: ...
def triplet_features(
    regions: Records, left: Indices, right: Indices, scores: Floats, first: Indices, second: Indices
) -> Floats: ...
def band_points(rows: Floats, places: Floats, inverse: bool) -> Floats: ...
def band_boxes(rows: Floats, reach: float) -> Floats: ...
def pad_bands(rows: Floats, along: float, across: float) -> Floats: ...
def fit_bands(rows: Floats, labels: Indices, stiffness: float) -> Floats: ...
def along_same_line(
    rows: Floats,
    long: Indices,
    short: Indices,
    least: float,
    most: float,
    off: float,
    gap: float,
    whole: bool,
) -> Mask: ...
def text_runs(
    rows: Floats,
    firsts: Indices,
    counts: Indices,
    columns: Floats,
    weak: float,
    strong: float,
    expected: float,
) -> tuple[Floats, Indices, Mask]: ...
def beam_search(
    chances: Floats,
    symbols: Bytes,
    letters: _Codes,
    trigrams: Floats,
    words: _Codes,
    bonuses: Floats,
) -> Indices: ...
def word_probability(
    chances: Floats, codes: Indices, twins: Indices, ignored: Indices
) -> float: ...
def letter_sets(words: _Codes) -> _Codes: ...
def nearest_words(
    word: _Codes, letters: int, words: _Codes, sets: _Codes, limit: int
) -> tuple[int, Indices]: ...
def refine_motion(
    earlier: Bytes, later: Bytes, back: Sequence[float], gain: float, skip: int, steps: int
) -> tuple[tuple[float, ...], float]: ...
def changed_pixels(
    earlier: Bytes, later: Bytes, back: Sequence[float], gain: float, noise: float, slack: float
) -> Bytes: ...
def cluster_triplets(
    boxes: Floats, members: Indices, first: Indices, second: Indices, limit: float
) -> Indices: ...
def chain_codes(image: Bytes, regions: Records, spread: Floats) -> Floats: ...
def best_path(nodes: Floats, edges: Floats) -> tuple[Indices, float]: ...
