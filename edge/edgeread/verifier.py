"""The text/non-text CNN that drops false candidates, and re-measures and grows the true ones.

It slides along a coarse strip of each candidate and its surroundings. For every column it says
whether a line of about the candidate's size passes there, and where its top and bottom are.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgeread import _native, bands
from edgeread.arrays import Floats, Indices, Mask
from edgeread.model import MODELS, Model, shipped
from edgeread.scene import Scene

ROWS, STRIDE, GAP = 20, 4, 8
SURROUND = 0.5  # heights seen above and below a candidate
INPUTS = (f"strips-{ROWS}",)
MAX_JOIN = 0.5  # the gap, in heights, across which two verified pieces are one line
BATCH_COLUMNS = 4096  # bounds the memory of one call, and keeps it in the cache


def strip_widths(views: Floats) -> Indices:
    columns = bands.lengths(views) / bands.heights(views) * (ROWS / STRIDE)
    return np.maximum(columns.round().astype(np.int64), 2) * STRIDE


def column_places(widths: Indices) -> tuple[Indices, Indices, Indices]:
    """For each output column of packed strips: its strip, its place there, and the last place."""
    counts = (widths + GAP) // STRIDE
    owner = np.repeat(np.arange(len(widths)), counts)
    place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return owner, place, widths[owner] // STRIDE - 1


def unrepeated(candidates: Floats) -> Floats:
    """Without the candidates that a longer one's strip shows anyway."""
    candidates = candidates[np.argsort(-bands.lengths(candidates), kind="stable")]
    long, short = bands.near(candidates, bands.centres(candidates), 1.0)
    size, channel = bands.heights(candidates), candidates[:, bands.CHANNEL]
    keep = (long < short) & (size[short] < 1.35 * size[long]) & (size[short] > 0.6 * size[long])
    keep &= channel[long] <= channel[short]
    long, short = long[keep], short[keep]
    views, covered = bands.padded(candidates, 0.7, 0)[long], np.ones(len(long), bool)
    for end in (bands.START, bands.END):
        along, down = bands.locate(views, candidates[short, end])
        covered &= (np.abs(along - 0.5) < 0.5) & (np.abs(down - 0.5) < 0.35)
    return candidates[_native.survivors(long[covered], short[covered], len(candidates))]


def merged(pieces: Floats, labels: Indices) -> tuple[Floats, Indices]:
    """The lines that labelled pieces form once collinear ones are joined, and the new labels."""
    lines = bands.fit(pieces, labels, stiffness=0.25)
    long, short = bands.collinear(lines, MAX_JOIN)
    if not len(long):
        return lines, labels
    labels = _native.groups(long, short, len(lines))[labels]
    return bands.fit(pieces, labels, stiffness=0.25), labels


@dataclass(frozen=True)
class Verifier:
    least_column: float = 0.35
    least_line: float = 0.6
    reaches: tuple[float, ...] = (1.2, 2.0, 4.0)  # heights looked at past the ends, round by round
    models: Path = MODELS

    @property
    def model(self) -> Model:
        return shipped("verifier", INPUTS, self.models)

    def _columns(self, scene: Scene, views: Floats, widths: Indices) -> Floats:
        """Probability, top and bottom for every column of the packed strips."""
        batch = np.cumsum(widths + GAP) // BATCH_COLUMNS
        cuts = np.flatnonzero(np.diff(batch)) + 1
        return np.concatenate(
            [
                self.model.run(scene.cut(some, ROWS, their, GAP)[0][None, None])[0][0]
                for some, their in zip(np.split(views, cuts), np.split(widths, cuts), strict=True)
            ]
        )

    def _look(self, scene: Scene, candidates: Floats, reach: float) -> tuple[Floats, Indices, Mask]:
        """The text columns as short bands, the run of each, and whether each needs another look."""
        views = bands.padded(candidates, reach, SURROUND)
        widths = strip_widths(views)
        chance, top, bottom = self._columns(scene, views, widths).T
        owner, place, last = column_places(widths)
        text = np.flatnonzero((chance >= self.least_column) & (place <= last))
        runs = np.cumsum(np.diff(text, prepend=-9) > 2) - 1  # one weak column breaks no run
        strong = np.bincount(runs, chance[text] >= self.least_line) >= 2
        text, runs = text[strong[runs]], (np.cumsum(strong) - 1)[runs[strong[runs]]]

        pieces, place, last = views[owner[text]], place[text], last[text]
        along, size = ((place + 0.5) / (last + 1)).astype("f4"), (bottom - top)[text].clip(0.1)
        centre = bands.points(pieces, along, (top + bottom)[text] / 2)
        half = (pieces[:, bands.END] - pieces[:, bands.START]) / (2 * last + 2)[:, None]
        pieces[:, bands.HEIGHTS] = (bands.height_at(pieces, along) * size)[:, None]
        pieces[:, bands.START], pieces[:, bands.END] = centre - half, centre + half
        pieces[:, bands.BEND], pieces[:, bands.SCORE] = 0, chance[text]
        misfit = np.abs(np.log(size * (1 + 2 * SURROUND))) + np.abs(top + bottom - 1)[text]
        poor = np.bincount(runs, misfit) > 0.3 * np.bincount(runs)
        return pieces, runs, poor[runs] | (place == 0) | (place == last)

    def __call__(self, scene: Scene, candidates: Floats) -> Floats:
        pending, settled = unrepeated(candidates), [bands.empty()]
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
        return merged(np.concatenate(settled), np.concatenate(settled_labels))[0]
