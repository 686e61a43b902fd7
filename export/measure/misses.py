"""Which stage lost each labelled word, and pictures of the losses."""

from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

from edgeread.core.arrays import Bytes, Floats, Indices
from edgeread.core.bands import Bands
from edgeread.pipeline import Trace
from edgeread.recognition import selection
from export.datasets import Label
from export.detector.samples import label_bands
from export.measure.scoring import Comparison, spoken_form

TILE, TILES_ACROSS = (300, 90), 6


def _on(word: Bands, found: Bands) -> Indices:
    """The places of the bands that run through a word and are of about its size."""
    word = word.repeat(len(found))
    along = found.locate(word.centre)[0].clip(0.1, 0.9)
    along, down = word.locate(found.points(along, 0.5))
    size = found.height / word.height
    through = (np.abs(along - 0.5) < 0.5) & (np.abs(down - 0.5) < 0.4)
    return np.flatnonzero(through & (size > 0.4) & (size < 1.9))


class Losses:
    """Where each stage of a trace had something."""

    def __init__(self, trace: Trace) -> None:
        self.lines = trace.lines
        self.candidates = Bands.joined(trace.candidates)
        self.tokens = selection.placed(trace.transcripts)

    def cause(self, label: Label) -> tuple[str, str]:
        """The stage that lost a word, and what was read there."""
        word = label_bands([label])
        lines = self.lines[_on(word, self.lines)]
        if not len(lines):
            return "not verified" if len(_on(word, self.candidates)) else "no candidate", ""
        here = [self.tokens.texts[index] for index in _on(word, self.tokens.bands)]
        wanted, read = spoken_form(label.text), list(map(spoken_form, here))
        if wanted in read:
            return "filtered out", " ".join(here)
        if wanted in "".join(read):
            return "wrongly split", " ".join(here)
        views, own = lines.padded(along=0.5, across=0.2), word.repeat(len(lines))
        places = np.array([views.locate(corner) for corner in own.corners.swapaxes(0, 1)])
        whole = (np.abs(places - 0.5) < 0.55).all((0, 1)) & (lines.height < 1.6 * own.height)
        return "misread" if whole.any() else "badly cut", " ".join(here)


class Gallery:
    """A contact sheet for each cause of a miss, and one of the false words."""

    def __init__(self) -> None:
        self.tiles: defaultdict[str, list[Image.Image]] = defaultdict(list)

    def _add(self, cause: str, pixels: Bytes, quad: Floats, caption: str, lines: Bands) -> None:
        size, middle = np.ptp(quad, axis=0), quad.mean(0)
        zoom = float(min(0.7 * TILE[0] / (size[0] + 1), 0.45 * TILE[1] / (size[1] + 1)))
        corner = middle - np.array(TILE) / zoom / 2
        window = np.concatenate([corner, 2 * middle - corner]).tolist()
        tile = Image.fromarray(pixels).crop(window).resize(TILE)
        draw = ImageDraw.Draw(tile)
        for outline in (lines.corners - corner) * zoom:
            draw.polygon(outline.ravel().tolist(), outline="lime")
        draw.text((2, 0), caption, "yellow", font_size=13, stroke_width=2, stroke_fill="black")
        self.tiles[cause].append(tile)

    def add(self, trace: Trace, pixels: Bytes, comparison: Comparison) -> None:
        losses, hits = Losses(trace), comparison.matches("word")
        for row, label in enumerate(comparison.labels):
            if row not in hits and spoken_form(label.text):
                cause, read = losses.cause(label)
                self._add(cause, pixels, label.quad, f"{label.text} | {read}", losses.lines)
        for column in comparison.wrong("word"):
            if not comparison.centred[:, column].any():
                word = comparison.found[column]
                self._add("false word", pixels, word.quad, word.text, losses.lines)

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
