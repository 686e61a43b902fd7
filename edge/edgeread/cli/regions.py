"""A picture read through the settings' regions, and drawn with them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from edgeread.cli import drawing
from edgeread.inputs.images import Page
from edgeread.live.capture.video import Frame
from edgeread.live.meters.gauge import Gauge
from edgeread.live.meters.numerals import Numeral, Reason
from edgeread.live.meters.rules import out_of_range
from edgeread.live.meters.window import band_of, corners_of
from edgeread.pipeline import Pipeline
from edgeread.reader import read_page
from edgeread.results import Block, Line, Reading, direction
from edgeread.settings import Region


class Finding(NamedTuple):
    region: Region
    blocks: tuple[Block, ...] = ()
    value: float | None = None
    reason: str | None = None  # why a number region has no value

    @property
    def text(self) -> str:
        return "\n".join(block.text for block in self.blocks)

    def to_dict(self) -> dict[str, Any]:
        reason = {"reason": self.reason} if self.reason else {}
        return {"name": self.region.name, "text": self.text, "value": self.value, **reason}


def _number(page: Page, region: Region) -> Finding:
    assert region.number
    verdict, line = Gauge(region).read([Frame(0, page.pixels)])
    if not isinstance(verdict, Numeral) or line is None:
        return Finding(region, reason=str(verdict))
    if out_of_range(verdict, region.number):
        return Finding(region, reason=Reason.RANGE)
    scale, word = page.width / page.pixels.shape[1], line.words[0]
    box = tuple((round(x * scale, 1), round(y * scale, 1)) for x, y in word.box)
    return Finding(region, (Block((Line.of([replace(word, box=box)]),)),), verdict.number)


def _text(pipeline: Pipeline, page: Page, region: Region, source: str | None) -> Finding:
    left, top, right, bottom = region.bounds(page.width, page.height)
    part = Page(region.cropped(page.pixels), right - left, bottom - top)
    reading = read_page(pipeline.allowing(region.characters), part, source)
    return Finding(region, tuple(block.moved(left, top) for block in reading.blocks))


def read_regions(
    pipeline: Pipeline, page: Page, regions: Sequence[Region], source: str | None = None
) -> tuple[Reading, list[Finding]]:
    """What the regions hold together, and each one's own."""
    findings = [
        _number(page, region) if region.number else _text(pipeline, page, region, source)
        for region in regions
    ]
    blocks = tuple(block for finding in findings for block in finding.blocks)
    angle = direction(word for block in blocks for word in block.words)
    return Reading(
        page.width, page.height, blocks, angle, source=source, page=page.number
    ), findings


def drawn(page: Page, reading: Reading, findings: Sequence[Finding]) -> Image.Image:
    """The words in their boxes, and under each region's outline its name and what is amiss."""
    picture = drawing.with_boxes(page.pixels, reading)
    draw, size = ImageDraw.Draw(picture), max(max(picture.size) // 45, 11)
    font = ImageFont.load_default(size)
    for finding in findings:
        corners = corners_of(band_of(finding.region, *picture.size))
        draw.line([*corners, corners[0]], "#4fc3ff", max(size // 7, 1))
        caption = ": ".join(filter(None, (finding.region.name, finding.reason)))
        left = min(corners[3][0], picture.width - draw.textlength(caption, font))
        place = max(left, 0), min(corners[3][1] + 2, picture.height - 1.3 * size)
        draw.text(place, caption, "#4fc3ff", font, stroke_width=2, stroke_fill="black")
    return picture
