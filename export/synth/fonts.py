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

from edgeread.results import GAP
from export.synth.alphabets import LETTERS

# Typographic forms that are drawn, but labelled as the plain character.
VARIANTS = {"'": "\u2019\u2018", '"': "\u201c\u201d", "-": "\u2013\u2014\u2212", "ț": "ţ"}
LIGATURES = {"fi": "\ufb01", "fl": "\ufb02"}
BULLETS = "•▪◦‣►■●✓®™"  # drawn, but not labelled
DRAWN = LETTERS.union(*VARIANTS.values(), LIGATURES.values(), BULLETS) - {GAP}
CAP_HEIGHT = 26
SUBSETS = ("latin-ext", "cyrillic", "greek", "vietnamese")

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
FIXED_PITCH = re.compile(
    "mono|courier|code|typew|spleen|vt323|dotgothic|consol|ocr[ab]", re.IGNORECASE
)


def _files(path: Path) -> list[Path]:
    """Fontsource keeps each script of a face in a file of its own. The Latin one comes first."""
    names = (path.name.replace("-latin-", f"-{subset}-") for subset in SUBSETS)
    return [
        path,
        *(file for name in names if (file := path.with_name(name)) != path and file.exists()),
    ]


def _mapped(path: Path) -> frozenset[str]:
    return frozenset(map(chr, TTFont(path, lazy=True).getBestCmap() or ()))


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

    @cached_property
    def _further_faces(self) -> dict[str, ImageFont.FreeTypeFont]:
        """For each character that is in another of the face's files."""
        faces: dict[str, ImageFont.FreeTypeFont] = {}
        for file in _files(self.path)[1:]:
            face = ImageFont.truetype(file, self.face.size, layout_engine=ImageFont.Layout.BASIC)
            faces |= dict.fromkeys(_mapped(file) - _mapped(self.path), face)
        return faces

    def _drawn(self, character: str) -> Glyph:
        face = self.face if character.isascii() else self._further_faces.get(character, self.face)
        left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
        canvas = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
        ImageDraw.Draw(canvas).text((-left, -top), character, 255, face, anchor="ls")
        box = canvas.getbbox() or (0, 0, 1, 1)
        ink = np.asarray(canvas.crop(box))
        return Glyph(ink, left + box[0], top + box[1], face.getlength(character))

    def glyph(self, character: str) -> Glyph:
        if character not in self._glyphs:
            self._glyphs[character] = self._drawn(character)
        return self._glyphs[character]


def _coverage(path: Path) -> str:
    mapped = set[str]().union(*map(_mapped, _files(path)))
    if "DSEG7" in path.name:
        return string.digits + ".:- "
    if "DSEG14" in path.name:
        return string.digits + string.ascii_uppercase + ".:- "
    if not mapped >= set(string.ascii_letters + string.digits):
        return ""
    if "qualitype" in path.parts or len(mapped) < 200:  # old faces put ornaments in spare slots
        mapped &= set(string.ascii_letters + string.digits + " .,:;!?&'-()/%$")
    return "".join(sorted(mapped & DRAWN))


class Catalogue:
    """The usable fonts under a folder, drawn with weights that even out the families.

    `decorative` adds Google Fonts, whose script and display faces only a line recognizer can learn.
    """

    def __init__(self, assets: Path, held_out: bool = False, decorative: bool = False) -> None:
        self.assets = assets
        index = assets / "coverage.json"
        if not index.exists():
            files = sorted(
                [*assets.rglob("*.[ot]tf"), *assets.glob("fontsource/*/*-latin-[0-9]*.woff")]
            )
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
        self.fixed_pitch = [font for font in self.fonts if FIXED_PITCH.search(font.path.name)]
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

    @cached_property
    def files(self) -> dict[str, Path]:
        """Every installable font by its file's name, whatever its script."""
        return {path.name: path for path in sorted(self.assets.rglob("*.[ot]t[fc]"))}

    def named(self, name: str) -> Font:
        return Font(self.files[name], frozenset("H"))
