"""Cheap signs that a scene deserves another view: in colour, in finer detail, or turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgeread import _native, bands
from edgeread.arrays import Floats
from edgeread.letters import Letters
from edgeread.pipeline import Findings, Sighting
from edgeread.scene import PROJECTIONS, Scene, View

ANGLES = np.radians(np.arange(-85, 95, 5))
LEVEL = 20  # degrees of tilt that an upright view copes with


@dataclass(frozen=True)
class Always:
    """Views that are searched after the first, so that they can't spoil the lines it read well."""

    views: Sequence[View]

    def __call__(self, scene: Scene, first: Sighting, findings: Findings) -> list[View]:
        return [view for view in self.views if scene.coloured or view.channel == "intensity"]


def colour(scene: Scene, first: Sighting, findings: Findings) -> list[View]:
    """A colour channel, where there are strokes of colour without contrast."""
    step = max(round(1.5 / scene.scale), 2)
    for channel in ("red-green", "blue-yellow") if scene.coloured else ():
        if _native.colour_stripes(scene.pixels, PROJECTIONS[channel], step, 28) < scene.width / step / 2.5:
            return [replace(first.plane.view, channel=channel)]
    return []


def detail(scene: Scene, first: Sighting, findings: Findings) -> list[View]:
    """A finer level, where long lines were found that are barely high enough for the first."""
    heights, lengths = bands.heights(findings.lines), bands.lengths(findings.lines)
    small = (heights * scene.scale < 6.5) & (heights > 8)
    if (lengths[small] / heights[small]).sum() < 14:
        return []
    return [replace(first.plane.view, zoom=min(10 / float(np.median(heights[small])), 1) / scene.scale)]


def _unread(first: Sighting, findings: Findings) -> Letters:
    plane, words = first.plane, findings.words
    sure = words.bands[(words.bands[:, bands.SCORE] > 0.7) & (np.array(list(map(len, words.texts))) > 2)]
    centres = plane.origin + first.letters.centres @ plane.axes
    word, letter = bands.near(sure, centres, 0.5)
    unread = first.letters.scores > 0.2
    unread[letter[(np.abs(bands.locate(sure[word], centres[letter]) - 0.5) < 0.6).all(0)]] = False
    return first.letters.take(unread)


def alignments(letters: Letters) -> tuple[Floats, Floats]:
    """The direction and weight of each letter whose two nearest like letters lie either side of it."""
    centres, size, style = letters.centres, letters.sizes.max(1), letters.print_style
    reach = 1.4 * size[:, None]
    a, b = _native.points_in_boxes(np.concatenate([centres - reach, centres + reach], 1), centres)
    steps, light = centres[b] - centres[a], letters.regions["light"]
    distance = np.hypot(steps[:, 0], steps[:, 1])
    like = (light[a] == light[b]) & (size[a] < 1.6 * size[b]) & (size[b] < 1.6 * size[a]) & (distance > 0.3 * size[a])
    like &= np.abs(style[a, 2] - style[b, 2]) < style[a, 1] + style[b, 1]
    order = np.flatnonzero(like)[np.lexsort((distance[like], a[like]))]
    a, b, steps = a[order], b[order], steps[order] / distance[order, None]
    firsts = np.flatnonzero(np.diff(a, prepend=-1)[:-1] * (a[1:] == a[:-1]))
    firsts = firsts[bands.dot(steps[firsts], steps[firsts + 1]) < -0.85]
    through, scores = steps[firsts] - steps[firsts + 1], letters.scores
    return np.arctan2(through[:, 1], through[:, 0]), scores[a[firsts]] * (scores[b[firsts]] + scores[b[firsts + 1]]) / 2


@dataclass(frozen=True)
class Turn:
    """A turned view, where more unread letters line up at a slant than were read upright."""

    least: float = 0.8

    def __call__(self, scene: Scene, first: Sighting, findings: Findings) -> list[View]:
        words = findings.words
        read = float(words.bands[:, bands.SCORE] @ [len(text) * (len(text) > 2) for text in words.texts])
        needed = self.least + 0.25 * read
        heading = bands.directions(findings.lines)
        slants = np.arctan2(heading[:, 1], heading[:, 0])
        steep = np.abs(np.sin(slants)) > math.sin(math.radians(LEVEL))
        directions, weights = slants[steep], (bands.lengths(findings.lines) / bands.heights(findings.lines))[steep] / 2
        if first.letters.scores.sum() >= needed + read / 2:
            more = alignments(_unread(first, findings))
            directions, weights = np.append(directions, more[0]), np.append(weights, more[1])
        if weights.sum() < needed:
            return []
        votes = np.exp(10 * (np.cos(2 * (ANGLES[:, None] - directions)) - 1)) @ weights
        angle = round(math.degrees(ANGLES[votes.argmax()]))
        return [replace(first.plane.view, angle=angle)] if abs(angle) > LEVEL and votes.max() >= needed else []
