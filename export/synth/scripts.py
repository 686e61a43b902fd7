"""Lines in scripts that no built-in recognizer reads, shaped as they are really printed."""

import random
import re
from functools import cache
from typing import NamedTuple

import numpy as np
import wordfreq
from PIL import Image, ImageDraw, ImageFont

from export.synth.alphabets import Kind
from export.synth.fonts import CAP_HEIGHT, Catalogue, Glyph
from export.synth.typeset import SetLine, set_glyphs

WORDS = 4000  # of each language
SIDEWAYS_SHARE = 0.12  # of Han and Hangul: a vertical column is cut as a strip on its side
NUMBERED_SHARE = 0.15


class Script(NamedTuple):
    kind: Kind
    share: float
    language: str  # whose words wordfreq lists; without one, letters are drawn at random
    first: int  # the code points of its letters
    last: int
    fonts: str  # a pattern for their files' names
    size: int  # pixels to the em that make it about as high as Latin capitals


SCRIPTS = (
    Script(Kind.HANGUL, 6, "ko", 0xAC00, 0xD7A3, "Nanum|wqy", 30),
    Script(Kind.HAN, 3, "zh", 0x4E00, 0x9FFF, "wqy|DroidSansFallbackFull", 30),
    Script(Kind.HAN, 1.5, "ja", 0x3041, 0x9FFF, "wqy|DroidSansFallbackFull", 30),
    Script(Kind.ARABIC, 2, "ar", 0x621, 0x64A, r"Noto\w+Arabic-|DejaVuSans(-Bold)?\.", 30),
    Script(Kind.DEVANAGARI, 2, "hi", 0x901, 0x94D, r"Noto\w+Devanagari-|FreeSans\.ttf", 32),
    Script(Kind.THAI, 2, "", 0xE01, 0xE39, r"Noto\w+Thai-|FreeSerif\.ttf", 36),
    Script(Kind.OTHER_SCRIPT, 0.6, "he", 0x5D0, 0x5EA, r"NotoS\w+Hebrew-|DejaVuSans\.", 38),
    Script(Kind.OTHER_SCRIPT, 0.5, "bn", 0x981, 0x9CD, r"Noto\w+Bengali-", 32),
    Script(Kind.OTHER_SCRIPT, 0.4, "ta", 0xB82, 0xBCD, r"Noto\w+Tamil-", 32),
    Script(Kind.OTHER_SCRIPT, 0.2, "", 0x10D0, 0x10F0, r"Noto\w+Georgian-", 34),
    Script(Kind.OTHER_SCRIPT, 0.2, "", 0x1200, 0x1247, r"Noto\w+Ethiopic-", 34),
    Script(Kind.OTHER_SCRIPT, 0.2, "", 0xC15, 0xC28, r"Noto\w+Telugu-", 32),
)


@cache
def _words(script: Script) -> list[str]:
    if not script.language:
        rng, letters = random.Random(0), [*map(chr, range(script.first, script.last + 1))]
        letters = [letter for letter in letters if letter.isalpha()]
        marks = (
            ["", "", "", *"\u0e31\u0e34\u0e35\u0e38\u0e48\u0e49"]
            if script.kind is Kind.THAI
            else [""]
        )
        syllables = [letter + mark for letter in letters for mark in marks]
        return ["".join(rng.choices(syllables, k=rng.randint(3, 7))) for _ in range(WORDS)]
    listed = wordfreq.get_frequency_dict(script.language, "small")
    own = (w for w in listed if all(script.first <= ord(c) <= script.last for c in w))
    return [word for word in own if len(word) > 1][:WORDS]


class OtherScripts:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._faces = {
            script: [
                ImageFont.truetype(path, script.size, layout_engine=ImageFont.Layout.RAQM)
                for name, path in catalogue.files.items()
                if re.match(script.fonts, name)
            ]
            for script in SCRIPTS
        }

    def line(self, rng: random.Random) -> tuple[SetLine, Kind]:
        """Its text is only a placeholder, with a character for each piece that was set."""
        script = rng.choices(SCRIPTS, [script.share for script in SCRIPTS])[0]
        face = rng.choice(self._faces[script])
        words = rng.choices(_words(script), k=rng.choice((1, 1, 2, 2, 3)))
        square = script.kind in (Kind.HANGUL, Kind.HAN)
        pieces = list("".join(words))[rng.random() < 0.15 :] if square else words
        sideways = square and rng.random() < SIDEWAYS_SHARE
        glyphs, weight = [], rng.choice((0, 0, 0.4, 0.8, 1.1)) if square else 0
        for piece in pieces:
            left, top, right, bottom = map(int, face.getbbox(piece, anchor="ls"))
            canvas = Image.new("L", (right - left + 2, bottom - top + 2))
            ImageDraw.Draw(canvas).text(
                (1 - left, 1 - top), piece, 255, face, "ls", stroke_width=weight
            )
            ink = np.rot90(np.asarray(canvas), int(sideways))
            top = -(CAP_HEIGHT + len(ink)) // 2 if square else top
            glyphs.append(Glyph(ink, 0, top, ink.shape[1] - 1))
        if rng.random() < NUMBERED_SHARE and len(glyphs) > square:
            font = self._catalogue.pick(rng)
            place = rng.randint(0, len(glyphs))
            glyphs[place:place] = map(font.glyph, str(rng.randrange(10 ** rng.randint(1, 4))))
        tracking = rng.expovariate(1 / 3) if square else 9
        return set_glyphs("x" * len(glyphs), glyphs, tracking, []), script.kind
