"""The kinds of synthetic strip that a recognizer learns from. A recipe gives each its share."""

import random
import re
from collections.abc import Callable, Sequence

from export.synth import covers, displays, dots, rasters
from export.synth.alphabets import LATIN, Kind, folded
from export.synth.fonts import Font
from export.synth.marks import ARROW
from export.synth.scripts import OtherScripts
from export.synth.strips import Strip, StripMaker, at_the_edge
from export.synth.typeset import SetLine, Spacing
from export.synth.wording import (
    AMOUNTS,
    CODES,
    MARKS,
    PRICES,
    RARE_MARKS,
    STAMPS,
    TILL_ROWS,
    Wording,
)

Lesson = Callable[[random.Random], Strip | None]  # None where a draw came out ambiguous
Setter = Callable[[random.Random, str], SetLine | None]
LONGEST = 44  # characters
RASTERS = 300  # fonts of each coarse kind
OFFICE = re.compile("Liberation|Nimbus|termes|heros|cursor|schola|pagella|Carlito|Caladea|Courier")
TURNED_FOREIGN = 0.15  # a script that isn't read is named whichever way up it is
CLEARLY_FOREIGN = 0.45  # a camera's harshness; with more, any blur would pass for another script
# A line of only these looks like print either way, so its kind can't be told.
SAME_UPSIDE_DOWN = "HINOSXZMWosxzlnudpbq"
SAME_MIRRORED = "AHIMOTUVWXYilovwxbdpqmnu"
FURTHER_LANGUAGES = ("ru",) * 4 + ("uk", "uk", "bg", "sr") + ("el",) * 4 + ("vi",) * 8


def _telling(text: str, unchanged: str) -> int:
    return sum(character.isalpha() and character not in unchanged for character in text)


class Lessons:
    """Each public method is a lesson, once it has its fonts. Those with small marks are drawn less
    harshly, so that the marks still show: a label that the pixels don't show teaches guessing.
    """

    def __init__(self, maker: StripMaker, alphabet: str) -> None:
        self._maker, self._alphabet = maker, frozenset(alphabet)
        self._typesetter = maker.typesetter
        self._wording = Wording(maker.typesetter.phrases)
        catalogue = maker.typesetter.catalogue
        self._scripts = OtherScripts(catalogue)
        self._fixed_pitch = catalogue.fixed_pitch
        self._office_fonts = [font for font in catalogue.fonts if OFFICE.search(font.path.name)]
        self._pixel_fonts = rasters.pixel_fonts(random.Random(0), catalogue, RASTERS)
        self._dot_fonts = rasters.dot_fonts(random.Random(0), catalogue, RASTERS)

    def _on_page(
        self, rng: random.Random, text: str, fonts: Sequence[Font], share: float
    ) -> SetLine:
        """For a share of the lines, in one of these fonts."""
        return self._typesetter.printed(
            rng, text, Spacing.PAGE, fonts if rng.random() < share else ()
        )

    def _anywhere(self, rng: random.Random, text: str, harshest: float = 0.65) -> Strip | None:
        """On a sign or on paper."""
        if len(text) > LONGEST:
            return None
        if rng.random() < 0.35:
            return self._maker.on_paper(rng, self._typesetter.printed(rng, text, Spacing.PAGE))
        return self._maker.render(rng, self._typesetter.printed(rng, text), harshest)

    def _plain_font(self, rng: random.Random) -> Font:
        font = self._typesetter.catalogue.pick(rng, "kWh°")
        return self._plain_font(rng) if font.swash or font.capitals_only else font

    def _short_text(self, rng: random.Random) -> str:
        draw = rng.random()
        if draw < 0.4:
            return self._wording.among_words(rng, AMOUNTS)
        if self._alphabet != set(LATIN) and draw < 0.7:
            return self._wording.notice(rng, rng.randint(1, 3), rng.choice(FURTHER_LANGUAGES))
        return self._wording.notice(rng, rng.randint(1, 4), "en")

    def signs(self, rng: random.Random) -> Strip:
        return self._maker.strip(rng)

    def prose(self, rng: random.Random) -> Strip | None:
        text = self._wording.prose(rng, rng.randint(2, 6))
        if len(text) > LONGEST:
            return None
        return self._maker.on_paper(rng, self._typesetter.printed(rng, text, Spacing.PAGE))

    def rows(self, rng: random.Random) -> Strip | None:
        return self._anywhere(rng, self._wording.row(rng))

    def marks(self, rng: random.Random) -> Strip | None:
        return self._anywhere(rng, self._wording.among_words(rng, MARKS))

    def rare_marks(self, rng: random.Random) -> Strip | None:
        return self._anywhere(rng, self._wording.among_words(rng, RARE_MARKS), 0.5)

    def raised_cents(self, rng: random.Random) -> Strip | None:
        return self._anywhere(rng, self._wording.fill(rng, PRICES), 0.35)

    def receipts(self, rng: random.Random) -> Strip:
        text = self._wording.fill(rng, TILL_ROWS)
        if rng.random() < 0.4:
            line = self._on_page(rng, text, self._fixed_pitch, 0.7)
            return self._maker.on_paper(rng, line, thermal=rng.random() < 0.7)
        return self._maker.on_receipt(rng, self._on_page(rng, text, self._pixel_fonts, 1))

    def in_till_fonts(self, fonts: Sequence[Setter], rng: random.Random) -> Strip | None:
        """Each font leaves out the words that it can't spell, so it is offered many."""
        text = " ".join(self._wording.fill(rng, TILL_ROWS) for _ in range(3))
        line = rng.choice(fonts)(rng, text[:LONGEST].rpartition(" ")[0])
        return line and self._maker.on_receipt(rng, line)

    def faxes(self, rng: random.Random) -> Strip | None:
        """Running text and a form's labels, in office fonts and in coarse pixels."""
        text = self._wording.prose(rng, rng.randint(2, 6), "en")
        text = text.upper() if rng.random() < 0.25 else text
        if len(text) > LONGEST:
            return None
        fonts = self._pixel_fonts if rng.random() < 0.6 else self._office_fonts
        return self._maker.on_paper(rng, self._on_page(rng, text, fonts, 1))

    def codes(self, rng: random.Random) -> Strip:
        """Only the shape tells a zero from an O here, and fixed-pitch fonts mark the zero."""
        text = self._wording.fill(rng, CODES)
        return self._maker.render(rng, self._on_page(rng, text, self._fixed_pitch, 0.7), 0.35)

    def gutters(self, rng: random.Random) -> Strip:
        """Bare paper between two cells is no gap."""
        label = self._wording.notice(rng, 1, "en") if rng.random() < 0.8 else rng.choice("$£€x:")
        text = f"{label} {self._wording.fill(rng, AMOUNTS)}"
        fonts = self._fixed_pitch if rng.random() < 0.3 else ()
        line = self._typesetter.printed(rng, text, Spacing.TABLE, fonts)
        return self._maker.on_paper(rng, line)

    def signposts(self, rng: random.Random) -> Strip | None:
        place = self._short_text(rng)
        text = rng.choice((f"{place} {ARROW}", f"{place} {ARROW}", f"{ARROW} {place}"))
        return (
            self._maker.render(rng, self._typesetter.printed(rng, text)) if len(text) < 20 else None
        )

    def spaced(self, rng: random.Random) -> Strip | None:
        text = self._wording.notice(rng, rng.choice((1, 1, 2)), "en")
        if not 3 < len(text) < 16:
            return None
        return self._maker.render(rng, self._typesetter.printed(rng, text, Spacing.WIDE))

    def stamps(self, rng: random.Random) -> Strip:
        text = self._wording.fill(rng, STAMPS)
        if rng.random() < 0.5:
            return self._maker.render(rng, dots.ink_jet(rng, text), 0.8)
        return self._maker.render(rng, self._on_page(rng, text, self._dot_fonts, 1), 0.5)

    def segments(self, rng: random.Random) -> Strip:
        return self._maker.on_display(rng, displays.seven_segment(rng, self._plain_font(rng)))

    def drums(self, rng: random.Random) -> Strip:
        return self._maker.on_display(rng, displays.drums(rng, self._plain_font(rng)))

    def _to_hide(self, rng: random.Random, text: str) -> SetLine:
        return self._typesetter.printed(rng, text[:LONGEST].strip(), Spacing.PAGE)

    def covered(self, rng: random.Random) -> Strip | None:
        cover = covers.cover(rng, self._to_hide(rng, self._short_text(rng)), glare=False)
        return cover and self._maker.covered(rng, cover, glare=False)

    def bordered(self, rng: random.Random) -> Strip | None:
        cover = covers.border(rng, self._to_hide(rng, self._short_text(rng)))
        return self._maker.covered(rng, cover, glare=False)

    def glared(self, rng: random.Random) -> Strip | None:
        text = self._wording.prose(rng, 4, "en") if rng.random() < 0.5 else self._short_text(rng)
        cover = covers.cover(rng, self._to_hide(rng, text), glare=True)
        return cover and self._maker.covered(rng, cover, glare=True)

    def cut_off(self, rng: random.Random) -> Strip | None:
        strip = self._anywhere(rng, self._short_text(rng))
        return strip and at_the_edge(rng, strip, spoilt=True)

    def grazed(self, rng: random.Random) -> Strip | None:
        strip = self._anywhere(rng, self._short_text(rng))
        return strip and at_the_edge(rng, strip, spoilt=False)

    def turkish(self, rng: random.Random) -> Strip | None:
        return self._anywhere(rng, self._wording.notice(rng, rng.randint(1, 3), "tr"))

    def accented(self, rng: random.Random) -> Strip | None:
        language = rng.choice("ro ro ro pl cs hu pt fr de es sv".split())
        return self._anywhere(rng, self._wording.notice(rng, rng.randint(1, 3), language))

    def further_letters(self, rng: random.Random) -> Strip | None:
        """Cyrillic, Greek and Vietnamese: read if the alphabet has them, else another script."""
        language = rng.choice(FURTHER_LANGUAGES)
        count = rng.randint(1, 4 if language == "vi" else 2)
        text = self._wording.notice(rng, count, language)
        if rng.random() < 0.15:
            text = self._wording.prose(rng, count + 1, language)
        if self._alphabet.issuperset(folded(text)):
            return self._anywhere(rng, text, 0.8 if language == "vi" else 1.05)
        strip = self._anywhere(rng, text, CLEARLY_FOREIGN)
        return strip and Strip(strip.pixels, "", None, Kind.OTHER_SCRIPT)

    def other_scripts(self, rng: random.Random) -> Strip:
        line, kind = self._scripts.line(rng)
        pixels = self._maker.render(rng, line, CLEARLY_FOREIGN).pixels
        return Strip(
            pixels[::-1, ::-1] if rng.random() < TURNED_FOREIGN else pixels, "", None, kind
        )

    def _turnable(self, rng: random.Random) -> Strip | None:
        return self.signs(rng) if rng.random() < 0.5 else self._anywhere(rng, self._short_text(rng))

    def upside_down(self, rng: random.Random) -> Strip | None:
        strip = self._turnable(rng)
        if strip is None or _telling(folded(strip.text), SAME_UPSIDE_DOWN) < 2:
            return None
        return Strip(strip.pixels[::-1, ::-1], "", None, Kind.UPSIDE_DOWN)

    def mirrored(self, rng: random.Random) -> Strip | None:
        strip = self._turnable(rng)
        if strip is None or _telling(folded(strip.text), SAME_MIRRORED) < 2:
            return None
        return Strip(strip.pixels[:, ::-1], "", None, Kind.MIRRORED)
