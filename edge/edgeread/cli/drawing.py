"""Pictures of a reading, and of what each stage saw on the way."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgeread.core.arrays import Bytes, Floats
from edgeread.core.bands import Bands
from edgeread.detection import letters
from edgeread.pipeline import Trace
from edgeread.recognition.interface import Transcript
from edgeread.results import Reading
from edgeread.scene import Scene

GREEN, ORANGE = "#00e050", "#ff8c00"
STRIP_ROWS = 32
CURVE_POINTS = 9


def _canvas(pixels: Bytes) -> Image.Image:
    return Image.fromarray(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels).convert("RGB")


@lru_cache(64)
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    try:
        return ImageFont.truetype("DejaVuSans.ttf", size)
    except OSError:  # Pillow's own font has no accents
        return ImageFont.load_default(size)


def _label(
    draw: ImageDraw.ImageDraw, x: float, y: float, text: str, size: float, colour: str
) -> None:
    """Above a point."""
    font = _font(round(size))
    place = x, max(y - draw.textbbox((0, 0), text, font)[3] - 3, 0)
    draw.rectangle(draw.textbbox(place, text, font), "black")
    draw.text(place, text, colour, font)


def with_boxes(pixels: Bytes, reading: Reading) -> Image.Image:
    """Each word boxed and labelled; doubtful numbers in orange."""
    picture = _canvas(pixels)
    draw, scale, unit = (
        ImageDraw.Draw(picture),
        picture.width / reading.width,
        max(picture.size) / 640,
    )
    for word in reading.words:
        corners = [(x * scale, y * scale) for x, y in word.box]
        colour = ORANGE if word.doubtful else GREEN
        draw.line(corners + corners[:1], colour, max(round(unit), 1))
        size = min(
            max(0.6 * float(np.hypot(*np.subtract(corners[3], corners[0]))), 10), max(14 * unit, 10)
        )
        _label(draw, *corners[0], word.text, size, colour)
    return picture


def _outlined(pixels: Bytes, outlines: Floats) -> Image.Image:
    picture = _canvas(pixels)
    draw = ImageDraw.Draw(picture)
    for outline in outlines:
        points = outline.ravel().tolist()
        draw.line(points + points[:2], GREEN, max(round(max(picture.size) / 800), 1))
    return picture


def _outlines(lines: Bands) -> Floats:
    """Points along the head of each line and back along its foot."""
    along = np.linspace(0, 1, CURVE_POINTS, dtype=np.float32)
    places = [(place, 0) for place in along] + [(place, 1) for place in along[::-1]]
    return np.stack([lines.points(*place) for place in places], 1)


def _seeds(pixels: Bytes, seeds: Bands) -> Image.Image:
    picture = _outlined(pixels, _outlines(seeds))
    draw = ImageDraw.Draw(picture)
    for (x, y), score in zip(seeds.end.tolist(), seeds.score.tolist(), strict=True):
        _label(draw, x, y, f"{score:.2f}", max(max(picture.size) / 80, 10), GREEN)
    return picture


def _quads(boxes: Floats) -> Floats:
    return boxes[:, (0, 1, 2, 1, 2, 3, 0, 3)]


def _strips(scene: Scene, transcripts: list[Transcript]) -> Image.Image:
    widths = [t.view.strip_width(STRIP_ROWS, least=0) + 1 for t in transcripts]
    picture = Image.new("RGB", (max([400, *widths]), (STRIP_ROWS + 20) * max(len(widths), 1)))
    for row, (transcript, width) in enumerate(zip(transcripts, widths, strict=True)):
        strip = scene.cut(transcript.view, STRIP_ROWS, np.array([width]), standard=False)[0]
        top = row * (STRIP_ROWS + 20) + 20
        picture.paste(Image.fromarray((strip % 256).astype(np.uint8)), (0, top))
        caption = "  ".join(f"{token.text} ({token.confidence:.2f})" for token in transcript.tokens)
        _label(ImageDraw.Draw(picture), 0, top, caption, 12, GREEN)
    return picture


def stages(trace: Trace, pixels: Bytes, reading: Reading) -> Iterator[tuple[str, Image.Image]]:
    """A name and a picture for each stage, in the pipeline's order."""
    yield "1-text-map", _seeds(pixels, trace.candidates.seeds)
    for plane, found, _ in trace.searches:
        view = plane.view
        name = f"{view.channel}-x{view.zoom:.2g}-{view.angle:.0f}deg"
        name += "-at{}x{}".format(*view.window) if view.window else ""
        if found.considered:
            boxes = letters.boxes_of(found.considered.regions[found.considered.passed])
            yield f"2-regions-{name}", _outlined(plane.pixels, _quads(boxes))
        yield f"3-letters-{name}", _outlined(plane.pixels, _quads(found.boxes))
    yield "4-candidates", _outlined(pixels, _outlines(Bands.joined(trace.candidates)))
    yield "5-verified", _outlined(pixels, _outlines(trace.lines))
    yield "6-strips", _strips(Scene(pixels), trace.transcripts)
    picture = with_boxes(pixels, reading)
    for number, block in enumerate(reading.blocks, 1):
        corners = (np.array(block.box) * picture.width / reading.width).ravel().tolist()
        ImageDraw.Draw(picture).line(corners + corners[:2], ORANGE, 2)
        _label(
            ImageDraw.Draw(picture),
            corners[2],
            corners[3],
            f"block {number}",
            max(picture.size) / 50 + 6,
            ORANGE,
        )
    yield "7-layout", picture
