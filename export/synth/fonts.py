"""The font catalogue, and glyphs drawn once at a common capital height."""

import json
import random
import re
import string
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
from fontTools.ttLib import TTFont
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

ACCENTED = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿœăąćčďđęěĺľłńňőŕřśšșțťůűźżž"
ALPHABET = "".join(map(chr, range(32, 127))) + ACCENTED + ACCENTED.upper() + "ß¡¿«»„·§€£¥°µ×"
# Typographic forms that are drawn, but labelled as the plain character.
VARIANTS = {"'": "\u2019\u2018", '"': "\u201c\u201d", "-": "\u2013\u2014"}
CAP_HEIGHT = 26

# Symbol, ornament and unicase faces, duplicates, and faces whose glyphs are mapped wrongly.
UNUSABLE = re.compile(
    "math|sym|icon|emoji|initial|keyboard|_K\\.|/drm/|aboensis|aesupp|beuron|countriesof|dantelogo"
    "|churchsl|fourier|frederika|gfsdidot|imfell|logix|miama|missaali|newtx|newcomputer|phaistos"
    "|punknova|semaphor|yfonts|yinit|belleek|fonetika|fontmfizz|hamnosys|twemoji|fontawesome|unifur"
    "|ubuntu-title|DingBits|StoryTime|Arabian|Boulevard|Claytablet|Handwriting|Weather|SEGGCHAN"
    "|D050000L|Tamil|hairline|thin|fallback|Linostroke|Linoscroll|Fraktur|Monk|London|Merry"
    "|/flow-|redacted|barcode|linefont|wavefont|yarndings|badeen|charted|unicase|syncopate|glaze"
    "|fontsource/(cabin|karla|archivo|rosario|bitter|inria|cuprum|oxygen|anonymous)",
    re.IGNORECASE,
)
# Families kept out of training, so that test scenes measure unseen print.
HELD_OUT = re.compile(
    "/(Cabin|Karla|Archivo|Rosario|Bitter|Inria|Cuprum|Domitian|Oxygen|Anonymous|DSEG7ModernMini)"
)
# The designs that most signs and packets are set in.
COMMON = re.compile(
    "heros|NimbusSans|LiberationSans|FreeSans|Helvet|Future|adventor|gillius|roadgeek|Roboto"
    "|OpenSans|SourceSans|franklin|termes|LiberationSerif|DejaVuSans|Montserrat|Bebas|switzera",
    re.IGNORECASE,
)


class Glyph(NamedTuple):
    ink: NDArray[np.uint8]
    left: int  # from the pen position
    top: int  # from the baseline, negative above it
    advance: float


@dataclass
class Font:
    """One face. `characters` holds those that it can be trusted to draw."""

    path: Path
    characters: frozenset[str]

    @cached_property
    def face(self) -> ImageFont.FreeTypeFont:
        probe = ImageFont.truetype(self.path, 100, layout_engine=ImageFont.Layout.BASIC)
        top = probe.getbbox("H" if "H" in self.characters else "8", anchor="ls")[1]
        return probe.font_variant(size=100 * CAP_HEIGHT / max(-top, 30))

    @cached_property
    def capitals_only(self) -> bool:
        """True when the lower case is drawn as capitals, large or small."""
        return all(self.glyph(c).top + len(self.glyph(c).ink) <= 2 for c in "gpy")

    @cached_property
    def swash(self) -> bool:
        """True for a script face, whose capitals overhang and are never set side by side."""
        return sum(self.glyph(c).ink.shape[1] - self.glyph(c).advance for c in "HMNPRT") > 6

    @cached_property
    def _glyphs(self) -> dict[str, Glyph]:
        return {}

    def glyph(self, character: str) -> Glyph:
        if character not in self._glyphs:
            left, top, right, bottom = map(int, self.face.getbbox(character, anchor="ls"))
            canvas = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
            ImageDraw.Draw(canvas).text((-left, -top), character, 255, self.face, anchor="ls")
            box = canvas.getbbox() or (0, 0, 1, 1)
            self._glyphs[character] = Glyph(
                np.asarray(canvas.crop(box)),
                left + box[0],
                top + box[1],
                self.face.getlength(character),
            )
        return self._glyphs[character]


def _coverage(path: Path) -> str:
    mapped = set(map(chr, TTFont(path, lazy=True).getBestCmap() or ()))
    if "DSEG7" in path.name:
        return string.digits + ".:- "
    if "DSEG14" in path.name:
        return string.digits + string.ascii_uppercase + ".:- "
    if not mapped >= set(string.ascii_letters + string.digits):
        return ""
    if "qualitype" in path.parts or len(mapped) < 200:  # old faces put ornaments in spare slots
        mapped &= set(string.ascii_letters + string.digits + " .,:;!?&'-()/%$")
    return "".join(sorted(mapped & set(ALPHABET + "".join(VARIANTS.values()))))


class Catalogue:
    """The usable fonts under a folder, drawn with weights that even out the families.

    `decorative` adds Google Fonts, whose script and display faces only a line recognizer can learn.
    """

    def __init__(self, assets: Path, held_out: bool = False, decorative: bool = False) -> None:
        self.assets = assets
        index = assets / "fonts.json"
        if not index.exists():
            files = sorted([*assets.rglob("*.[ot]tf"), *assets.glob("fontsource/*/*.woff")])
            paths = {path.name: path for path in files if not path.is_symlink()}
            names = [str(p.relative_to(assets)) for p in paths.values()]
            usable = {n: _coverage(assets / n) for n in names if not UNUSABLE.search(n)}
            index.write_text(json.dumps(usable))
        fonts = [
            Font(assets / name, frozenset(characters))
            for name, characters in json.loads(index.read_text()).items()
            if characters and bool(HELD_OUT.search(name)) == held_out
            if decorative or not name.startswith("fontsource")
        ]
        self.displays = [font for font in fonts if "DSEG" in font.path.name]
        self.fonts = [font for font in fonts if "DSEG" not in font.path.name]
        sizes = Counter(map(self._family, self.fonts))
        self._weights = list(
            accumulate(self._weight(font) / sizes[self._family(font)] ** 0.7 for font in self.fonts)
        )

    @staticmethod
    def _family(font: Font) -> str:
        return font.path.stem[:7] if "qualitype" in font.path.parts else font.path.parent.name

    @staticmethod
    def _weight(font: Font) -> float:
        name = font.path.name
        if "fontsource" in font.path.parts:
            return 0.22
        weight = 6.0 if COMMON.search(name) else 1.0
        weight *= 0.35 if re.search("ital|obli|it\\.|light", name, re.IGNORECASE) else 1
        return weight * (0.5 if "qualitype" in font.path.parts else 1)

    def pick(self, rng: random.Random, text: str = "") -> Font:
        """A font that can draw the whole text."""
        while True:
            font = rng.choices(self.fonts, cum_weights=self._weights)[0]
            if font.characters.issuperset(text):
                return font

    def named(self, name: str) -> Font:
        return Font(next(self.assets.rglob(name)), frozenset("H"))
