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
from edgeread.core.arrays import Floats, Indices, Mask
from edgeread.core.bands import Bands
from edgeread.core.models import Model, shipped
from edgeread.core.paths import MODELS
from edgeread.detection.merging import merged, unrepeated
from edgeread.scene import Scene

ROWS, STRIDE, GAP = 20, 4, 8
SURROUND = 0.5  # heights seen above and below a candidate
INPUTS = (f"strips-{ROWS}",)
LONE_SCORE = 0.5  # of a single letter that was passed on unverified
LONE_HEIGHT = 18  # pixels: a smaller single shape is too easily clutter
LONE_ASPECT = 0.9  # a wider one isn't one letter
LONE_CLEARANCE = 0.6  # heights from any line, which would include it
BATCH_COLUMNS = 4096  # bounds the memory of one call, and keeps it in the cache
SHARED_COLUMNS = 600  # more are halved, for two threads; for one too, so that results are the same


def strip_widths(views: Bands) -> Indices:
    columns = views.aspect * (ROWS / STRIDE)
    return np.maximum(columns.round().astype(np.int64), 2) * STRIDE


@dataclass(frozen=True)
class Verifier:
    least_column: float = 0.35
    sure_column: float = 0.6
    least_line: float = 0.75  # the mean over its columns
    least_lone: float = 0.88
    reaches: tuple[float, ...] = (1.0, 2.5, 4.0)  # heights looked at past the ends, round by round
    kind: str = "verifier"  # which learned from region candidates, or "seed-verifier"
    models: Path = MODELS

    @property
    def model(self) -> Model:
        return shipped(self.kind, INPUTS, self.models)

    def _columns(self, scene: Scene, views: Bands, widths: Indices) -> Floats:
        """Probability, top and bottom for every column of the packed strips."""
        ends = (widths + GAP).cumsum()
        count = math.ceil(ends[-1] / BATCH_COLUMNS) * (1 + (ends[-1] > SHARED_COLUMNS))
        cuts = ends.searchsorted(np.arange(count + 1) * ends[-1] / count, "right").tolist()

        def run(rows: slice) -> Floats:
            strips = scene.cut(views[rows], ROWS, widths[rows], GAP)[0]
            return self.model.run(strips[None, None])[0].squeeze(0)

        batches = [slice(start, stop) for start, stop in pairwise(cuts) if start < stop]
        return np.concatenate(scene.pool.map(run, batches))

    def _look(self, scene: Scene, candidates: Bands, reach: float) -> tuple[Bands, Indices, Mask]:
        views = candidates.padded(along=reach, across=SURROUND)
        widths = strip_widths(views)
        firsts = ((widths + GAP).cumsum() - widths - GAP) // STRIDE
        columns = self._columns(scene, views, widths)
        pieces, runs, unsure = _native.text_runs(
            views.rows,
            firsts,
            widths // STRIDE,
            columns,
            weak=self.least_column,
            strong=self.sure_column,
            expected=1 / (1 + 2 * SURROUND),
        )
        return Bands(pieces), runs, unsure

    def _lone(self, candidates: Bands, lines: Bands) -> Bands:
        """Clear single letters outside all lines. The recognizer judges those better."""
        size = candidates.start_height
        lone = candidates[
            (candidates.score >= self.least_lone)
            & (size >= LONE_HEIGHT)
            & (candidates.length < LONE_ASPECT * size)
        ]
        if len(lone):
            lone = lone.without(lines.near(lone.centre, reach=LONE_CLEARANCE)[1])
            lone.score[:] = LONE_SCORE
        return lone

    def __call__(self, scene: Scene, candidates: Bands) -> Bands:
        candidates = unrepeated(candidates)
        lines = self.lines(scene, candidates)
        return Bands.joined([lines, self._lone(candidates, lines)])

    def lines(self, scene: Scene, pending: Bands) -> Bands:
        """The lines that the network finds along the candidates, growing them round by round."""
        settled = [Bands.empty()]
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
            return Bands.empty()
        lines = merged(Bands.joined(settled), np.concatenate(settled_labels))[0]
        return lines[lines.score >= self.least_line]
