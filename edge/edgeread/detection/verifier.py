"""The text/non-text CNN that drops false candidates, and re-measures and grows the true ones.

It slides along a coarse strip of each candidate and its surroundings. For every column it says
whether a line of about the candidate's size passes there, and where its top and bottom are.
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np

from edgeread import _native
from edgeread.core import bands
from edgeread.core.arrays import Floats, Indices, Mask
from edgeread.core.models import Model, shipped
from edgeread.core.paths import MODELS
from edgeread.scene import Scene

ROWS, STRIDE, GAP = 20, 4, 8
SURROUND = 0.5  # heights seen above and below a candidate
INPUTS = (f"strips-{ROWS}",)
MAX_JOIN = 0.5  # the gap, in heights, across which two verified pieces are one line
LONE_SCORE = 0.5
STIFFNESS = 0.25
BATCH_COLUMNS = 4096  # bounds the memory of one call, and keeps it in the cache
SHARED_COLUMNS = 600  # more are halved, for two threads; for one too, so that results are the same


def strip_widths(views: Floats) -> Indices:
    columns = bands.aspects(views) * (ROWS / STRIDE)
    return np.maximum(columns.round().astype(np.int64), 2) * STRIDE


def unrepeated(candidates: Floats) -> Floats:
    """Without the candidates that a longer one's strip shows anyway."""
    candidates = candidates[(-bands.lengths(candidates)).argsort(kind="stable")]
    long, short = bands.near(candidates, bands.centres(candidates), 1.0)
    shown = _native.along_same_line(candidates, long, short, 0.6, 1.35, 0.35, 0.7, True)
    shown &= candidates[long, bands.CHANNEL] <= candidates[short, bands.CHANNEL]
    return candidates[_native.survivors(long[shown], short[shown], len(candidates))]


def merged(pieces: Floats, labels: Indices) -> tuple[Floats, Indices]:
    """The lines that labelled pieces form once collinear ones are joined, and the new labels."""
    lines = _native.fit_bands(pieces, labels, STIFFNESS)
    if len(lines) > 1:
        long, end = bands.near(lines, lines[:, :4].reshape(-1, 2), MAX_JOIN + 0.5)
        joined = _native.along_same_line(lines, long, end // 2, 0.62, 1.6, 0.42, MAX_JOIN, False)
        if joined.any():
            labels = _native.groups(long[joined], end[joined] // 2, len(lines))[labels]
            lines = _native.fit_bands(pieces, labels, STIFFNESS)
    return lines, labels


@dataclass(frozen=True)
class Verifier:
    least_column: float = 0.35
    sure_column: float = 0.6
    least_line: float = 0.75  # the mean over its columns
    least_lone: float = 0.88
    reaches: tuple[float, ...] = (1.0, 2.5, 4.0)  # heights looked at past the ends, round by round
    models: Path = MODELS

    @property
    def model(self) -> Model:
        return shipped("verifier", INPUTS, self.models)

    def _columns(self, scene: Scene, views: Floats, widths: Indices) -> Floats:
        """Probability, top and bottom for every column of the packed strips."""
        ends = (widths + GAP).cumsum()
        count = math.ceil(ends[-1] / BATCH_COLUMNS) * (1 + (ends[-1] > SHARED_COLUMNS))
        cuts = ends.searchsorted(np.arange(count + 1) * ends[-1] / count, "right").tolist()

        def run(rows: slice) -> Floats:
            strips = scene.cut(views[rows], ROWS, widths[rows], GAP)[0]
            return self.model.run(strips[None, None])[0].squeeze(0)

        batches = [slice(start, stop) for start, stop in pairwise(cuts) if start < stop]
        return np.concatenate(scene.pool.map(run, batches))

    def _look(self, scene: Scene, candidates: Floats, reach: float) -> tuple[Floats, Indices, Mask]:
        views = bands.padded(candidates, reach, SURROUND)
        widths = strip_widths(views)
        firsts = ((widths + GAP).cumsum() - widths - GAP) // STRIDE
        columns = self._columns(scene, views, widths)
        limits = self.least_column, self.sure_column, 1 / (1 + 2 * SURROUND)
        return _native.text_runs(views, firsts, widths // STRIDE, columns, *limits)

    def _lone(self, candidates: Floats, lines: Floats) -> Floats:
        """Clear single letters outside all lines. The recognizer judges those better."""
        size = candidates[:, 4]
        lone = candidates[
            (candidates[:, bands.SCORE] >= self.least_lone)
            & (size >= 18)
            & (bands.lengths(candidates) < 0.9 * size)
        ]
        if len(lone):
            lone = np.delete(lone, bands.near(lines, bands.centres(lone), 0.6)[1], 0)
            lone[:, bands.SCORE] = LONE_SCORE
        return lone

    def __call__(self, scene: Scene, candidates: Floats) -> Floats:
        candidates = unrepeated(candidates)
        lines = self.lines(scene, candidates)
        return np.concatenate([lines, self._lone(candidates, lines)])

    def lines(self, scene: Scene, pending: Floats) -> Floats:
        """The lines that the network finds along the candidates, growing them round by round."""
        settled = [bands.empty()]
        settled_labels, count = [np.empty(0, np.int64)], 0
        for reach in self.reaches:
            if not len(pending):
                break
            pieces, runs, unsure = self._look(scene, pending, reach)
            if not len(pieces):
                break
            lines, labels = merged(pieces, runs)
            again = np.bincount(labels, unsure & (reach != self.reaches[-1])) > 0
            pending, done = lines[again], ~again[labels]
            settled.append(pieces[done])
            settled_labels.append(count + (np.cumsum(~again) - 1)[labels[done]])
            count += int((~again).sum())
        if not count:
            return bands.empty()
        lines = merged(np.concatenate(settled), np.concatenate(settled_labels))[0]
        return lines[lines[:, bands.SCORE] >= self.least_line]
