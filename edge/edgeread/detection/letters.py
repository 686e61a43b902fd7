"""Letter candidates: Extremal Regions that pass the two-stage cascade (Neumann and Matas, 3.1)."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices, Mask, Records
from edgeread.core.models import Model, shipped
from edgeread.core.paths import MODELS
from edgeread.scene import FULL, Plane

MIN_HEIGHT, MIN_AREA = 4, 9  # smaller print has no shape left at the plane's resolution
MIN_LEVELS = 12  # of grey over which a region keeps its box: less is noise
MAX_ASPECT = 14  # wide enough for a word whose letters have run together
STAGE2_FEATURES = _native.REGION_FEATURES + _native.OUTLINE_FEATURES
_LEFT = (_native.REGION.names or ()).index("left")  # top, right and bottom follow it
LOG_FLOOR = 0.1  # added to each feature, since counts may be zero
SHARED_REGIONS = 200  # classifying fewer than this doesn't pay for waking a thread


class Gated(NamedTuple):
    """A plane's Extremal Regions, and those that pass the cheap gates of size and stability."""

    regions: Records
    passed: Indices
    features: Floats  # REGION_FEATURES of those that passed


class Letters(NamedTuple):
    """Regions that may be letters or runs of joined letters, in their plane's pixels."""

    regions: Records
    boxes: Floats  # left, top, right, bottom
    features: Floats  # STAGE2_FEATURES
    scores: Floats
    considered: Gated | None = None  # what they were chosen from, for pictures of the stages

    @classmethod
    def describe(
        cls, pixels: Bytes, regions: Records, features: Floats, scores: Floats
    ) -> "Letters":
        outline = _native.outline_features(pixels, regions)
        return cls(regions, boxes_of(regions), np.concatenate([features, outline], 1), scores)

    def take(self, chosen: Indices | Mask) -> "Letters":
        rows = chosen.nonzero()[0] if chosen.dtype == bool else chosen
        regions, boxes, features, scores, considered = self
        parts = regions.take(rows), boxes.take(rows, 0), features.take(rows, 0), scores.take(rows)
        return Letters(*parts, considered)

    @property
    def sizes(self) -> Floats:
        return self.boxes[:, 2:] - self.boxes[:, :2]

    @property
    def centres(self) -> Floats:
        return (self.boxes[:, 2:] + self.boxes[:, :2]) / 2

    def feature(self, name: str) -> Floats:
        return self.features[:, STAGE2_FEATURES.index(name)]


def boxes_of(regions: Records) -> Floats:
    fields = regions.view(np.int32).reshape(-1, _native.REGION.itemsize // 4)
    return fields[:, _LEFT : _LEFT + 4].astype(np.float32)


def gated_regions(plane: Plane) -> Gated:
    view, scene = plane.view, plane.scene
    height = view.least_height if scene.scale * view.zoom < FULL else MIN_HEIGHT
    area = MIN_AREA * (height - 1) // (MIN_HEIGHT - 1)
    regions = _native.find_regions(plane.pixels, view.step, height, area, scene.pool.map)
    min_levels = max(MIN_LEVELS, view.step + 1)
    return Gated(regions, *_native.region_features(regions, min_levels, MAX_ASPECT))


def peaks(plane: Plane, found: Gated, scores: Floats, least: float, drop: float) -> Letters:
    """The gated regions whose scores are local maxima along the inclusion relation."""
    regions, gated, features = found
    everywhere = np.zeros(len(regions), np.float32)
    everywhere[gated] = scores
    chosen = _native.local_maxima(regions, everywhere, least, drop)
    rows = features[np.searchsorted(gated, chosen)]
    letters = Letters.describe(plane.pixels, regions.take(chosen), rows, everywhere[chosen])
    return letters._replace(considered=found)


def svm_rows(letters: Letters) -> Floats:
    """Every feature is a count or a ratio, which an RBF kernel compares best as a logarithm."""
    return np.asarray(np.log(letters.features + np.float32(LOG_FLOOR)))


def distinct(letters: Letters) -> Letters:
    """The best of each set of nested regions with nearly the same box, best first."""
    letters = letters.take(np.argsort(-letters.scores, kind="stable"))
    return letters.take(
        _native.survivors(*_native.nested_twins(letters.regions), len(letters.scores))
    )


@dataclass(frozen=True)
class Cascade:
    """AdaBoost on the incremental descriptors, local maxima, then an RBF SVM."""

    least: float = 0.15  # the paper's p_min
    drop: float = 0.1  # the paper's delta_min
    accept: float = 0.15  # low, because lines and their verification judge better than shape alone
    models: Path = MODELS

    @property
    def stage1(self) -> Model:
        return shipped("stage1", _native.REGION_FEATURES, self.models)

    @property
    def stage2(self) -> Model:
        return shipped("stage2", STAGE2_FEATURES, self.models)

    def first_stage(self, plane: Plane, found: Gated) -> Letters:
        return peaks(plane, found, self.stage1.probability(found.features), self.least, self.drop)

    def _both_stages(self, plane: Plane, found: Gated) -> Letters:
        letters = self.first_stage(plane, found)
        scores = self.stage2.probability(svm_rows(letters))
        return letters._replace(scores=scores).take(scores >= self.accept)

    def __call__(self, plane: Plane) -> Letters:
        regions, gated, features = found = gated_regions(plane)
        if plane.scene.pool.parts(len(gated) / SHARED_REGIONS) == 1:
            return distinct(self._both_stages(plane, found))
        light = regions["light"][gated].searchsorted(1)  # the polarities are independent
        sides = plane.scene.pool.map(
            lambda rows: self._both_stages(plane, Gated(regions, gated[rows], features[rows])),
            [slice(light), slice(light, None)],
        )
        both = Letters(
            np.concatenate([side.regions for side in sides]),
            np.concatenate([side.boxes for side in sides]),
            np.concatenate([side.features for side in sides]),
            np.concatenate([side.scores for side in sides]),
            found,
        )
        return distinct(both)
