"""Which stage lost each labelled word, and pictures of the losses."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from edgeread.core import bands
from edgeread.core.arrays import Bytes, Floats
from edgeread.detection import letters
from edgeread.detection.grouping import as_bands
from edgeread.pipeline import Pipeline
from edgeread.recognition import selection
from edgeread.scene import Scene
from export.datasets import Label
from export.detector.samples import label_bands
from export.measure.scoring import Comparison, spoken_form

TILE, TILES_ACROSS = (300, 90), 6


def _on(word: Floats, found: Floats) -> Floats:
    """The bands that run through a word and are of about its size."""
    word = word.repeat(len(found), 0)
    along = bands.locate(found, bands.centres(word))[0].clip(0.1, 0.9)
    along, down = bands.locate(word, bands.points(found, along, 0.5))
    size = bands.heights(found) / bands.heights(word)
    return found.compress(
        (np.abs(along - 0.5) < 0.5) & (np.abs(down - 0.5) < 0.4) & (size > 0.4) & (size < 1.9), 0
    )


class Trace:
    """What each stage made of one scene."""

    def __init__(self, pipeline: Pipeline, scene: Scene) -> None:
        stages: defaultdict[str, list[Floats]] = defaultdict(list)
        findings = pipeline.find(scene)
        for view in findings.views:
            plane, chosen, candidates = pipeline.sight(scene, view)
            regions, gated, features = letters.gated_regions(plane)
            every = letters.Letters(
                regions[gated], letters.boxes_of(regions[gated]), features, features[:, 0]
            )
            stages["no region"].append(plane.to_scene(as_bands(every)))
            stages["rejected"].append(plane.to_scene(as_bands(chosen)))
            stages["no line"].append(candidates)
        self.lines = findings.lines
        self.stages = {name: np.concatenate(found) for name, found in stages.items()}
        self.stages["not verified"] = self.lines
        self.tokens = selection.placed(pipeline.transcribe(scene, self.lines))

    def cause(self, label: Label) -> tuple[str, str]:
        """The stage that lost a word, and what was read there."""
        word = label_bands([label])
        lines = _on(word, self.lines)
        if not len(lines):
            return next(
                name for name, found in self.stages.items() if not len(_on(word, found))
            ), ""
        numbered = self.tokens.bands.copy()
        numbered[:, bands.CHANNEL] = np.arange(len(numbered))
        here = [self.tokens.texts[int(index)] for index in _on(word, numbered)[:, bands.CHANNEL]]
        wanted, read = spoken_form(label.text), list(map(spoken_form, here))
        if wanted in read:
            return "filtered out", " ".join(here)
        if wanted in "".join(read):
            return "wrongly split", " ".join(here)
        views, own = bands.padded(lines, 0.5, 0.2), word.repeat(len(lines), 0)
        places = np.array(
            [bands.locate(views, corner) for corner in bands.corners(own).swapaxes(0, 1)]
        )
        whole = (np.abs(places - 0.5) < 0.55).all((0, 1)) & (
            bands.heights(lines) < 1.6 * bands.heights(own)
        )
        return "misread" if whole.any() else "badly cut", " ".join(here)


class Gallery:
    """A contact sheet for each cause of a miss, and one of the false words."""

    def __init__(self) -> None:
        self.tiles: defaultdict[str, list[Image.Image]] = defaultdict(list)

    def _add(self, cause: str, pixels: Bytes, quad: Floats, caption: str, lines: Floats) -> None:
        size, middle = np.ptp(quad, axis=0), quad.mean(0)
        zoom = float(min(0.7 * TILE[0] / (size[0] + 1), 0.45 * TILE[1] / (size[1] + 1)))
        corner = middle - np.array(TILE) / zoom / 2
        window = (*corner.round().astype(int), *(2 * middle - corner).round().astype(int))
        tile = Image.fromarray(pixels).crop(window).resize(TILE)
        draw = ImageDraw.Draw(tile)
        for outline in (bands.corners(lines) - corner) * zoom:
            draw.polygon(outline.ravel().tolist(), outline="lime")
        draw.text((2, 0), caption, "yellow", font_size=13, stroke_width=2, stroke_fill="black")
        self.tiles[cause].append(tile)

    def add(self, pipeline: Pipeline, pixels: Bytes, comparison: Comparison) -> None:
        trace, hits = Trace(pipeline, Scene(pixels)), comparison.matches("word")
        for row, label in enumerate(comparison.labels):
            if row not in hits and spoken_form(label.text):
                cause, read = trace.cause(label)
                self._add(cause, pixels, label.quad, f"{label.text} | {read}", trace.lines)
        for column in comparison.wrong("word"):
            if not comparison.centred[:, column].any():
                word = comparison.found[column]
                self._add("false word", pixels, word.quad, word.text, trace.lines)

    def save(self, folder: Path) -> dict[str, int]:
        folder.mkdir(parents=True, exist_ok=True)
        for cause, tiles in self.tiles.items():
            sheet = Image.new(
                "RGB", (TILE[0] * TILES_ACROSS, TILE[1] * -(-len(tiles) // TILES_ACROSS))
            )
            for index, tile in enumerate(tiles):
                sheet.paste(tile, (index % TILES_ACROSS * TILE[0], index // TILES_ACROSS * TILE[1]))
            sheet.save(folder / f"{cause.replace(' ', '-')}.png")
        return dict(sorted(((c, len(t)) for c, t in self.tiles.items()), key=lambda item: -item[1]))
