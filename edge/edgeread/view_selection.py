"""Cheap signs that a scene deserves another view: in colour, in finer detail, or turned."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Bytes, Floats
from edgeread.core.bands import Bands
from edgeread.detection.grouping import Chains
from edgeread.detection.letters import Cascade, Letters
from edgeread.detection.sources import RegionSearch
from edgeread.detection.verifier import Verifier
from edgeread.language.prior import prior_for
from edgeread.pipeline import Findings, Progress
from edgeread.recognition.interface import Expectation, Recognizer, Transcript
from edgeread.recognition.selection import ALIGNED
from edgeread.scene import FULL, PROJECTIONS, Scene, View

COARSE = View(zoom=0.45, step=5)  # it joins dots and segments, and its thresholds are finer
SMALL = 6.5  # pixels of the overview: lower print may be missed there
SMALL_WORDS = 5  # so many suggest that more were
LARGE = 0.35  # the overview of a large photo has this scale or less
TILE = (96, 192)
LEVEL = 25  # degrees of tilt that an upright view copes with
STEEP = math.sin(math.radians(LEVEL))
SLANTED_ZOOM = 1.4  # slanted text has less of the frame to itself, so it tends to be small
ROOM = (4, 3)  # text heights past the ends and the sides of a steep line


@dataclass(frozen=True)
class Always:
    """Views that are searched after the first, so that they can't spoil the lines it read well."""

    views: Sequence[View]

    def __call__(self, progress: Progress) -> list[View]:
        return [
            view for view in self.views if progress.scene.coloured or view.channel == "intensity"
        ]


def coarser(progress: Progress) -> list[View]:
    """The coarse level, where nothing was read."""
    return [] if progress.findings.words.texts else [COARSE]


def colour(progress: Progress) -> list[View]:
    """A colour channel, where there are strokes of colour without contrast."""
    scene, first = progress.scene, progress.first
    step = max(round(2 / scene.scale), 2)
    for channel in ("red-green", "blue-yellow") if scene.coloured else ():
        if (
            _native.colour_stripes(scene.pixels, PROJECTIONS[channel], step, 28)
            < scene.width / step / 2.5
        ):
            return [replace(first.plane.view, channel=channel)]
    return []


def busiest_tiles(scene: Scene, count: int) -> Bytes:
    """The tiles with the most strong, fine edges, at full resolution, one under another."""
    rows, columns = scene.height // TILE[0], scene.width // TILE[1]
    green = scene.pixels[: rows * TILE[0], : columns * TILE[1], int(scene.coloured)]
    samples = green[TILE[0] // 16 :: TILE[0] // 8, ::3].astype(np.int16)
    edges = (
        (np.abs(samples - np.roll(samples, 1, 1)) > 45).reshape(rows, 8, columns, -1).sum((1, 3))
    )
    best = [index for index in (-edges).argsort(None, "stable")[:count] if edges.flat[index] > 8]
    tiles = green.reshape(rows, TILE[0], columns, TILE[1]).swapaxes(1, 2)
    return np.asarray(
        tiles[np.unravel_index(np.array(best, int), edges.shape)].reshape(-1, TILE[1])
    )


def _is_print(transcript: Transcript) -> bool:
    return transcript.merit > 2.5 or transcript.meaningless > 0.95


@dataclass(frozen=True)
class Detail:
    """A finer level, where very small print was read, or shows in a large photo's tiles."""

    letters: Cascade = Cascade()
    grouping: Chains = Chains()
    verifier: Verifier = Verifier(least_line=0.9)

    def _probe(self, scene: Scene, recognizer: Recognizer) -> Floats:
        """The heights of the longest lines in a few tiles, if they read as text."""
        if scene.scale > LARGE or min(scene.height // TILE[0], scene.width // TILE[1]) < 1:
            return np.empty(0)
        if not len(tiles := busiest_tiles(scene, 6)):
            return np.empty(0)
        sample = Scene(tiles)
        lines = self.verifier.lines(
            sample, self.grouping(self.letters(sample.plane(View(step=16))))
        )
        lines = lines[(-lines.aspect).argsort()[:3]]
        expected = Expectation(prior_for("none"), once=True)
        read = (recognizer(sample, line, expected) for line in lines)
        return lines.height[list(map(_is_print, read))]

    def __call__(self, progress: Progress) -> list[View]:
        scene, first, findings, recognizer = progress
        words, limit = findings.words.bands, SMALL / scene.scale
        small = words.start_height[(words.start_height < limit) & (words.score > 0.9)]
        if len(small) < SMALL_WORDS:
            small = self._probe(scene, recognizer)
            small = small[small < limit]
        if not len(small) or scene.scale > FULL:
            return []
        zoom = min(10 / float(np.median(small)), 1) / scene.scale
        return scene.tiles(replace(first.plane.view, zoom=zoom))


def _unread(first: RegionSearch, findings: Findings) -> Letters:
    plane, words = first.plane, findings.words
    sure = words.bands[(words.bands.score > 0.7) & (np.array(list(map(len, words.texts))) > 2)]
    centres = plane.origin + first.letters.centres @ plane.axes
    word, letter = sure.near(centres, reach=0.5)
    unread = first.letters.scores > 0.15
    unread[letter[(np.abs(sure[word].locate(centres[letter]) - 0.5) < 0.6).all(0)]] = False
    return first.letters.take(unread)


def slanted_pairs(letters: Letters) -> Bands:
    """A band through each letter and its nearest like neighbour, if steep. Best first."""
    centres, size = letters.centres, letters.sizes.max(1)
    ink, contrast = letters.feature("ink"), letters.feature("sharpness")
    reach = 1.4 * size[:, None]
    a, b = _native.points_in_boxes(np.concatenate([centres - reach, centres + reach], 1), centres)
    steps, light = centres[b] - centres[a], letters.regions["light"]
    distance = np.hypot(steps[:, 0], steps[:, 1])
    like = (
        (light[a] == light[b])
        & (size[a] < 1.6 * size[b])
        & (size[b] < 1.6 * size[a])
        & (distance > 0.3 * size[a])
    )
    like &= np.abs(ink[a] - ink[b]) < contrast[a] + contrast[b]
    order = np.flatnonzero(like)[np.lexsort((distance[like], a[like]))]
    nearest = order[np.unique(a[order], return_index=True)[1]]
    nearest = nearest[np.abs(steps[nearest, 1]) > STEEP * distance[nearest]]
    a, b, steps = a[nearest], b[nearest], steps[nearest] * np.where(steps[nearest, :1] < 0, -1, 1)
    middles, heights = (centres[a] + centres[b]) / 2, np.maximum(size[a], size[b])[:, None]
    scores = letters.scores[a] * letters.scores[b]
    pairs = Bands.of(middles - steps, middles + steps, heights, score=scores)
    return pairs[(-pairs.score).argsort(kind="stable")]


def _letters_read(findings: Findings) -> tuple[float, float]:
    """The letters expected to be right in level words, and in steep. Short words prove nothing."""
    words = findings.words
    read = words.bands.score * [len(text) * (len(text) > 2) for text in words.texts]
    across, down = np.abs(words.bands.direction).T
    return float(read[across > ALIGNED].sum()), float(read[down > STEEP].sum())


def _window_round(scene: Scene, lines: Bands) -> tuple[int, int, int, int] | None:
    """Room for the lines to go on and to have neighbours. None if that is most of the scene."""
    corners, size = lines.padded(*ROOM).corners, (scene.width, scene.height)
    left, top = map(int, corners.min((0, 1)).clip(0, size))
    right, bottom = map(int, corners.max((0, 1)).clip(0, size))
    share = (right - left) * (bottom - top) / math.prod(size)
    return (left, top, right, bottom) if 0 < share < 0.5 else None


@dataclass(frozen=True)
class Turn:
    """A turned view round the steep lines that the verifier finds through unread letters."""

    verifier: Verifier = Verifier(least_line=0.7, reaches=(1.5, 2.5))
    tries: int = 8
    against_level: float = 1.2  # steep letters needed for each one read in a level word

    def __call__(self, progress: Progress) -> list[View]:
        scene, first, findings, _ = progress
        (read, _), lines = _letters_read(findings), findings.lines
        if first.letters.scores.sum() > 2 * read:
            pairs = slanted_pairs(_unread(first, findings))
            pairs = pairs[pairs.score > 0.06]
            if pairs.score.sum() > 0.2 * read and len(pairs):
                lines = Bands.joined(
                    [lines, self.verifier.lines(scene, first.plane.to_scene(pairs[: self.tries]))]
                )
        across, down = lines.direction.T
        letters = lines.aspect
        weights = letters * (np.abs(down) > STEEP) * (letters > 2)
        if weights.sum() <= self.against_level * read:
            return []
        doubled = weights @ (across + 1j * down) ** 2  # a line and its reverse are the same
        angle = round(math.degrees(np.angle(doubled)) / 2)
        angle, steep = 90 if abs(angle) > 84 else angle, lines[weights > 0]
        window = _window_round(scene, steep)
        large = window and steep.height.min() * scene.scale > 2.5 * SMALL
        zoom = 1 if large or angle == 90 else SLANTED_ZOOM
        return [replace(first.plane.view, angle=angle, zoom=zoom, window=window)]


def whole_turn(progress: Progress) -> list[View]:
    """The rest of a turned view, if steep words are most of what was read: the camera is turned."""
    findings = progress.findings
    windows = [view for view in findings.views if view.angle and view.window]
    if not windows:
        return []
    level, steep = _letters_read(findings)
    whole = replace(windows[0], window=None, zoom=1 if windows[0].angle == 90 else SLANTED_ZOOM)
    return [whole] if steep > max(2 * level, 2) else []
