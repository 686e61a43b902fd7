"""Draw the line that each pack must read before `edgeread scripts add` accepts it."""

import argparse
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from edgeread.cli.scripts import SAMPLE_MARGIN, SAMPLES
from edgeread.recognition.packs import PACKS

FONTS = {
    "chinese": "DroidSansFallbackFull.ttf",
    "korean": "NanumGothic.ttf",
    "arabic": "DejaVuSans.ttf",
    "devanagari": "NotoSansDevanagari-Regular.ttf",
    "thai": "NotoLoopedThai-Regular.ttf",
}
SIZE = 40
GREYS = 16  # enough for smooth edges, in a third of the bytes


def drawn(text: str, font: Path) -> Image.Image:
    face = ImageFont.truetype(font, SIZE, layout_engine=ImageFont.Layout.RAQM)
    left, top, right, bottom = map(int, face.getbbox(text))
    size = right - left + 2 * SAMPLE_MARGIN, bottom - top + 2 * SAMPLE_MARGIN
    image = Image.new("L", size, 255)
    ImageDraw.Draw(image).text((SAMPLE_MARGIN - left, SAMPLE_MARGIN - top), text, 0, face)
    return image.quantize(GREYS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--assets", type=Path, default=Path("build/assets"))
    assets = parser.parse_args().assets
    SAMPLES.mkdir(exist_ok=True)
    for name, pack in PACKS.items():
        font = next(assets.glob(f"fonts-*/usr/share/fonts/**/{FONTS[name]}"))
        drawn(pack.sample, font).save(SAMPLES / f"{name}.png", optimize=True)


if __name__ == "__main__":
    main()
