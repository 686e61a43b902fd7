"""The four measures by which words found are compared with labels. docs/results.md defines them."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from edgeread import Word
from edgeread.core.arrays import Floats, Mask
from export.datasets import UNREADABLE, Label

_EDGES = re.compile(r"^[\W_]+|[\W_]+$")
_NUMBER_LEAD = re.compile(r"[-+]?[$£€¥]?\.?$")


def spoken_form(text: str) -> str:
    """Without case or outer punctuation. A number keeps its sign, currency, point and percent."""
    core = _EDGES.sub("", text)
    if core[:1].isdecimal():
        lead, _, tail = text.partition(core)
        kept = _NUMBER_LEAD.search(lead)
        unit = tail[0] if tail.startswith(("%", "€")) else ""
        return ((kept[0] if kept else "") + core + unit).casefold()
    return core.replace("\u2019", "'").casefold()


def labels_of(words: Iterable[Word]) -> list[Label]:
    return [Label(word.text, np.array(word.box, np.float32)) for word in words]


class Tally(NamedTuple):
    precision_credit: float
    found: int
    recall_credit: float
    labelled: int


def percentages(tallies: Iterable[Tally]) -> dict[str, float]:
    credit, found, recalled, labelled = np.sum(list(tallies), 0).tolist()
    p, r = 100 * credit / max(found, 1), 100 * recalled / max(labelled, 1)
    return {"p": round(p, 1), "r": round(r, 1), "f": round(2 * p * r / (p + r or 1), 1)}


def _hulls(words: Sequence[Label]) -> NDArray[np.object_]:
    quads = np.array([word.quad for word in words], float).reshape(-1, 4, 2)
    return np.asarray(shapely.convex_hull(shapely.linestrings(quads)))


def _shares(a: NDArray[np.object_], b: NDArray[np.object_]) -> tuple[Floats, Floats, Floats]:
    """The overlap of each of `a` with each of `b`, as a share of one, the other and the union."""
    common = shapely.area(shapely.intersection(a[:, None], b))
    mine, theirs = shapely.area(a)[:, None], shapely.area(b)
    of_a, of_b, of_union = (
        common / np.maximum(x, 1e-9) for x in (mine, theirs, mine + theirs - common)
    )
    return of_a, of_b, of_union


class Comparison:
    """One photo's labels (rows) against the words found in it (columns)."""

    def __init__(self, labels: Sequence[Label], found: Sequence[Label]) -> None:
        self.labels = [label for label in labels if label.text != UNREADABLE]
        self.found = found
        self._truth, self._shapes = _hulls(self.labels), _hulls(found)
        unreadable = _hulls([label for label in labels if label.text == UNREADABLE])
        self.excused: Mask = _shares(unreadable, self._shapes)[1].sum(0) > 0.5
        self.overlap = _shares(self._truth, self._shapes)[2]
        truth, shapes = self._truth[:, None], self._shapes
        holds = shapely.covers(truth, shapely.centroid(shapes)) | shapely.covers(
            shapes, shapely.centroid(truth)
        )
        a, b = shapely.area(truth), shapely.area(shapes)
        self.centred: Mask = holds & (a <= 10 * b) & (b <= 10 * a)

    def matches(self, measure: str) -> dict[int, int]:
        """The found word that each recalled label is paired with."""
        placed = self.centred if measure == "word" else self.overlap > 0.5
        form = str if measure == "exact" else spoken_form
        pairs: dict[int, int] = {}
        for row, column in np.argwhere(placed).tolist():
            text = self.labels[row].text
            free = row not in pairs and column not in pairs.values()
            if free and spoken_form(text) and form(text) == form(self.found[column].text):
                pairs[row] = column
        return pairs

    def wrong(self, measure: str) -> list[int]:
        right = set(self.matches(measure).values())
        said = (i for i, word in enumerate(self.found) if spoken_form(word.text))
        return [i for i in said if i not in right and not self.excused[i]]

    def tally(self, measure: str) -> Tally:
        if measure == "deteval":
            return self._deteval()
        hits = len(self.matches(measure))
        labelled = sum(bool(spoken_form(label.text)) for label in self.labels)
        return Tally(hits, hits + len(self.wrong(measure)), hits, labelled)

    def _deteval(self) -> Tally:
        """Wolf and Jolion's one-to-one, split and merged matches, on upright rectangles."""
        truth = shapely.envelope(self._truth)
        counted = ~self.excused | (_shares(truth, self._shapes)[2] > 0.5).any(0)
        boxes = shapely.envelope(self._shapes[counted])
        recall, precision, _ = _shares(truth, boxes)
        good = (recall >= 0.8) & (precision >= 0.4)
        good &= good.sum(0) + good.sum(1)[:, None] == 2
        rows, columns = np.asarray(~good.any(1)), np.asarray(~good.any(0))
        credit = np.full(2, float(good.sum()))
        twins = _shares(boxes, boxes)[2] >= 0.5
        for row in np.flatnonzero(rows):
            parts: list[int] = []
            for column in np.flatnonzero(columns & (precision[row] >= 0.4)).tolist():
                parts += [] if twins[column, parts].any() else [column]
            whole = np.array([shapely.union_all(boxes[parts])])
            if len(parts) > 1 and _shares(truth[row : row + 1], whole)[0][0, 0] >= 0.8:
                rows[row] = columns[parts] = False
                credit += (0.8 * len(parts), 0.8)
        for column in np.flatnonzero(columns).tolist():
            inside = rows & (recall[:, column] >= 0.8)
            if precision[inside, column].sum() >= 0.4:
                rows &= ~inside
                credit += (1, inside.sum())
        return Tally(credit[0], len(boxes), credit[1], len(truth))


MEASURES = ("word", "exact", "caseless", "deteval")


def score(comparisons: Sequence[Comparison]) -> dict[str, dict[str, float]]:
    return {name: percentages(c.tally(name) for c in comparisons) for name in MEASURES}
