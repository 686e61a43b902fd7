"""Section 3.4: the nodes of a line's graph, which are its regions under each of their labels.

The line's regions are found again, at every threshold, in its own deskewed strip. So the stage
needs only a band, and follows any preset's line finder.
"""

from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats, Indices, Records
from edgeread.core.bands import Bands
from edgeread.detection.letters import boxes_of
from edgeread.papers.neumann_matas.knn import Labels, Templates, chain_codes
from edgeread.scene import Scene

ROWS = 56  # of a strip, which makes its text about as high as a chain-code bitmap
END_MARGIN, MARGIN = 1.2, 0.3  # in text heights; the ends recover a letter that was missed
TEXT_ROWS = ROWS / (1 + 2 * MARGIN)
LEVELS = 256
SPREAD = 48  # grey levels to the print's standard deviation, which leaves few pixels clipped
STEP = 10  # grey levels between thresholds; a letter must keep its box over more than one step
# Smaller regions are marks or noise, and wider ones are several letters.
LEAST_HEIGHT, LEAST_AREA, MOST_ASPECT = round(0.4 * TEXT_ROWS), 20, 2.2
TRIED_HEIGHTS = np.linspace(0.1, 0.9, 12)  # quantiles; the extremes come from wrong labels
HEIGHT_TOLERANCE = 0.12  # about how much letters' proportions vary between fonts
ON_BASELINE = 0.2  # capital heights; a region further off has a wrong label, and mustn't tilt it


class Ink(NamedTuple):
    """Every letter-high region, labelled or not."""

    boxes: Floats
    intervals: Floats  # the lowest and highest threshold at which it exists, from 0 to 1


class Graph(NamedTuple):
    """Labelled regions of one polarity, from left to right. Boxes are in capital heights."""

    boxes: Floats
    classes: Indices
    terms: Floats  # position, confidence and closeness
    intervals: Floats  # of thresholds over which the region keeps its best label, from 0 to 1
    scale: float  # pixels of the strip to a capital height
    ink: Ink


def _firsts(groups: Indices) -> Indices:
    """Where each run of equal values starts."""
    return np.flatnonzero(np.diff(groups, prepend=-1))


def _best_of_each(groups: Indices, scores: Floats) -> Indices:
    order = np.lexsort((-scores, groups))
    return order[_firsts(groups[order])]


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = values.argsort()
    middle = weights[order].cumsum().searchsorted(weights.sum() / 2)
    return float(values[order][middle])


def _runs(regions: Records, chosen: Indices, classes: Indices) -> tuple[Indices, Floats]:
    """Runs of nested regions with one label, and the thresholds that each run spans (Fig. 13)."""
    parents = regions["parent"][chosen]
    places = chosen.searchsorted(parents).clip(max=len(chosen) - 1)
    like_parent = np.flatnonzero((chosen[places] == parents) & (classes[places] == classes))
    runs = _native.groups(like_parent, places[like_parent], len(chosen))
    lowest, highest = np.full(runs.max() + 1, np.inf), np.full(runs.max() + 1, -np.inf)
    np.minimum.at(lowest, runs, regions["cut"][chosen])
    np.maximum.at(highest, runs, regions["cut"][chosen] + regions["levels"][chosen])
    return runs, np.stack([lowest, highest], 1)[runs] / LEVELS


def _nodes(
    templates: Templates, labels: Labels, regions: Records, chosen: Indices
) -> tuple[Labels, Floats]:
    """The labels that become nodes, and their intervals.

    A run is one shape at several thresholds, so only the region closest to a template stays.
    """
    best = _best_of_each(labels.regions, labels.confidences)
    labelled = labels.regions[best]
    runs, intervals = _runs(regions, chosen[labelled], labels.classes[best])
    staying = labelled[_best_of_each(runs, labels.closeness[best])]
    nodes = templates.with_twins(labels, np.flatnonzero(np.isin(labels.regions, staying)))
    return nodes, intervals[labelled.searchsorted(nodes.regions)]


def _capital_height(implied: Floats, trust: Floats, regions: Indices) -> float:
    """The height that most regions agree on, each under its best label: an o may be an O."""
    heights = np.quantile(implied, TRIED_HEIGHTS)
    misfits = np.log(implied / heights[:, None]) / HEIGHT_TOLERANCE
    fits = np.sqrt(trust) * np.exp(-(misfits**2))
    support = np.maximum.reduceat(fits, _firsts(regions), 1).sum(1)
    return float(np.average(implied, weights=fits[support.argmax()] + 1e-12))


def _baseline(across: Floats, feet: Floats, trust: Floats, size: float) -> Floats:
    """The baseline's row at each node: a median level, with a least-squares slope."""
    level = _weighted_median(feet, trust)
    near = trust * (np.abs(feet - level) < ON_BASELINE * size)
    slope = (near * across) @ (feet - level) / (near @ (across**2 + size**2))
    return np.asarray(level + slope * across)


def _positions(
    templates: Templates, nodes: Labels, boxes: Floats, intervals: Floats, middle: float
) -> tuple[Floats, float]:
    """How well each node's top and bottom suit its label (0 is best), and the capital height."""
    left, top, right, bottom = boxes.T
    tops, bottoms = templates.tops[nodes.classes], templates.bottoms[nodes.classes]
    stability = np.ptp(intervals, axis=1)
    trust = nodes.confidences * nodes.closeness**2 * stability * (right - left) + 1e-9
    size = _capital_height((bottom - top) / (bottoms - tops), trust, nodes.regions)
    baseline = _baseline(left - middle, bottom - size * bottoms, trust, size)
    top_error, bottom_error = (top - baseline) / size - tops, (bottom - baseline) / size - bottoms
    return -(top_error**2 + bottom_error**2), size


def _ink(regions: Records, size: float) -> Ink:
    lowest = regions["cut"] - STEP / 2
    intervals = np.stack([lowest, lowest + regions["levels"]], 1) / LEVELS
    return Ink((boxes_of(regions) / size).astype(float), intervals)


def _graph(
    templates: Templates, strip: Bytes, regions: Records, inside: Indices, chosen: Indices
) -> Graph | None:
    labels = templates.label(chain_codes(strip, regions[chosen]))
    if not len(labels.regions):
        return None
    nodes, intervals = _nodes(templates, labels, regions, chosen)
    boxes = boxes_of(regions[chosen[nodes.regions]])
    positions, size = _positions(templates, nodes, boxes, intervals, strip.shape[1] / 2)
    terms = np.stack([positions, nodes.confidences, nodes.closeness], 1)
    left, _, right, _ = boxes.T
    order = (left + right).argsort(kind="stable")
    ink = _ink(regions[inside], size)
    return Graph(
        boxes[order] / size, nodes.classes[order], terms[order], intervals[order], size, ink
    )


def cut_strip(scene: Scene, view: Bands) -> Bytes:
    """Contrast is set by the text alone, so that a bright border doesn't flatten the print."""
    width = view.strip_width(ROWS)
    strip = scene.cut(view, ROWS, np.array([width]), standard=False)[0]
    rows, columns = round(MARGIN * TEXT_ROWS), min(round(END_MARGIN * TEXT_ROWS), (width - 1) // 2)
    text = strip[rows:-rows, columns : width - columns]
    levels = LEVELS // 2 + SPREAD * (strip - text.mean()) / (text.std() + 1)
    return np.asarray(levels.clip(0, LEVELS - 1), np.uint8)


def graphs_of(templates: Templates, strip: Bytes) -> list[Graph]:
    """A graph for each polarity that has letters."""
    regions = _native.find_regions(strip, STEP, LEAST_HEIGHT, LEAST_AREA)
    left, top, right, bottom = boxes_of(regions).T
    inside = (left > 0) & (top > 0) & (right < strip.shape[1]) & (bottom < ROWS)
    gated, _ = _native.region_features(regions, STEP + 1, MOST_ASPECT)
    graphs = []
    for light in (0, 1):
        own = inside & (regions["light"] == light)
        if len(chosen := gated[own[gated]]):
            graphs.append(_graph(templates, strip, regions, np.flatnonzero(own), chosen))
    return [graph for graph in graphs if graph]
