"""The kinds of test scene. Each method draws one scene and says what is printed in it."""

import math
import random
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from export.measure.trials import studio
from export.measure.trials.studio import Colour, Pixels, Print
from export.synth.fonts import Catalogue
from export.synth.phrases import Phrases
from export.synth.typeset import OTHER_SCRIPTS

NUMBERS = (
    "0.9 mg|N mg|N.9 ml|£N.99|$N.99|N,99 €|99/99/2099|99.99.2099|9999 9999|09999 999999|999-9999"
    "|99:99|N%|-N.9 °C|AB9999|9,999"
).split("|")
ACCENTED = (
    "Größe año ÉTÉ ¿Qué? Łódź Straße Café Über Niño Señor Fermé Entrée Déjà São Žena Åre".split()
)
# A five-by-seven print head's digits and separators, a row to a base-32 digit.
DOTS = dict(
    zip(
        "0123456789/.-",
        "ehjlphe 4c4444e eh1248v v2421he 26aiv22 vgu11he "
        "68guhhe v124888 ehhehhe ehhf12c 01248g0 00000cc 000v000".split(),
        strict=True,
    )
)
HEBREW = 0x590  # the blocks before it, Greek and Cyrillic, are read
FRAME = (960, 540)


class Trial(NamedTuple):
    pixels: Pixels
    lines: list[str]


class Kinds:
    def __init__(self, assets: Path, photos: Sequence[Path], seed: int) -> None:
        self.catalogue, self.phrases = Catalogue(assets, held_out=True), Phrases(assets)
        self.photos, self.rng = photos, random.Random(seed)

    def _words(self, count: int) -> str:
        return " ".join(
            self.rng.choice(self.phrases.english[self.rng.choice((0, 2))]) for _ in range(count)
        )

    def _title(self, count: int) -> str:
        return self.rng.choice((str.upper, str.title, str.capitalize))(self._words(count))

    def _card(
        self, prints: list[Print], unit: float = 48, inks: tuple[Colour, Colour] | None = None
    ) -> Pixels:
        font = self.catalogue.pick(self.rng, "".join(item.text for item in prints))
        return studio.card(prints, font.path, unit, *(inks or studio.colours(self.rng)))

    def _shot(self, card: Pixels, lines: list[str], least: float = 14) -> Trial:
        """A card whose capitals are 48 pixels high, seen with them from `least` to 60."""
        view = studio.backdrop(self.rng, self.photos, FRAME)
        scale = min(least * (60 / least) ** self.rng.random() / 48, 0.9 * FRAME[0] / card.shape[1])
        studio.place(self.rng, view, card, scale, 6)
        return Trial(studio.expose(self.rng, view), lines)

    def _sign(self, text: str) -> Trial:
        return self._shot(self._card([Print(text, 0, 0)]), [text])

    def numbers(self) -> Trial:
        return self._sign(self.phrases.fill(self.rng, NUMBERS).replace("  ", " "))

    def lone(self) -> Trial:
        return self._sign(
            self.phrases.fill(self.rng, ["9", "9", "99", "A", "9A"])
            .replace("O", "G")
            .replace("I", "B")
        )

    def accents(self) -> Trial:
        word = self.rng.choice(ACCENTED)
        if self.rng.random() < 0.6:
            word = self.rng.choice(self.rng.choice(self.phrases.accented))
            word = self.rng.choice((word.upper(), word.capitalize(), word))
        return self._sign(word)

    def segments(self) -> Trial:
        text = self.phrases.fill(self.rng, ["N.9", "N.99", "9.999", "99:99", "9999", "-N.9"])
        inks = self.rng.choice((((25, 30, 25), (160, 175, 150)), ((255, 60, 40), (25, 10, 10))))
        return self._shot(
            studio.card(
                [Print(text, 0, 0)], self.rng.choice(self.catalogue.displays).path, 48, *inks
            ),
            [text],
            20,
        )

    def dots(self) -> Trial:
        text = self.phrases.fill(self.rng, ["99/99/2099", "99.99.99", "2099-99-99", "99/99"])
        ink, ground = studio.colours(self.rng)
        card, radius = (
            np.full((160, 42 * len(text) + 110, 3), ground, np.uint8),
            self.rng.randint(2, 3),
        )
        for place, character in enumerate(text):
            for row, column in np.argwhere(
                [[int(bits, 32) >> 4 - c & 1 for c in range(5)] for bits in DOTS[character]]
            ):
                cv2.circle(
                    card, (60 + 42 * place + 7 * column, 58 + 7 * row), radius, ink, -1, cv2.LINE_AA
                )
        return self._shot(card, [text], 20)

    def polarities(self) -> Trial:
        ink, ground = studio.colours(self.rng)
        lines = [self._title(2), self._title(2)]
        return self._shot(
            self._card(
                [Print(lines[0], 0, 0, 1, ground, ink), Print(lines[1], 0, 2.2)], 48, (ink, ground)
            ),
            lines,
        )

    def equal_brightness(self) -> Trial:
        red, text = self.rng.randint(190, 255), self._title(2)
        inks = [(red, 40, 40), (30, round(40 + (red - 30) * 0.299 / 0.587), 40)]
        self.rng.shuffle(inks)
        return self._shot(self._card([Print(text, 0, 0)], 48, (inks[0], inks[1])), [text])

    def shadow_or_glare(self) -> Trial:
        text = self._title(self.rng.randint(2, 3))
        card = self._card([Print(text, 0, 0)]).astype(np.float32)
        ys, xs = np.indices(card.shape[:2])[..., None]
        across = xs - card.shape[1] * self.rng.uniform(0.3, 0.7) + ys * self.rng.uniform(-1, 1)
        if self.rng.random() < 0.5:
            card *= 1 - self.rng.uniform(0.4, 0.65) * (across / self.rng.uniform(3, 30) + 0.5).clip(
                0, 1
            )
        else:
            card += (
                (255 - card)
                * self.rng.uniform(0.5, 0.75)
                * np.exp(-((across / self.rng.uniform(40, 100)) ** 2))
            )
        return self._shot(card.astype(np.uint8), [text])

    def bottle(self) -> Trial:
        """A label over 100 to 140 degrees of a cylinder, seen from above or below."""
        lines = [self._title(2) for _ in range(3)]
        flat = self._card([Print(line, 0, 2 * row) for row, line in enumerate(lines)])
        half, pitch = math.radians(self.rng.uniform(50, 70)), self.rng.uniform(-0.25, 0.25)
        radius = flat.shape[1] / (2 * half)
        sag = round(abs(pitch) * radius * (1 - math.cos(half)))
        ys, xs = np.indices((len(flat) + sag, round(2 * radius * math.sin(half))), np.float32)
        turn = np.arcsin((xs / radius - math.sin(half)).clip(-1, 1))
        ys = ys + pitch * radius * (1 - np.cos(turn)) - sag * (pitch > 0)
        curved = cv2.remap(
            flat, (turn + half) * radius, ys, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
        )
        return self._shot(
            (curved * (0.55 + 0.45 * np.cos(turn))[..., None]).astype(np.uint8), lines
        )

    def small_print(self) -> Trial:
        """Capitals twelve pixels high in a 1080p frame."""
        lines = [self._words(20)[:41].rpartition(" ")[0] for _ in range(self.rng.randint(1, 6))]
        prints = [Print(line, 0, 2 * row) for row, line in enumerate(lines)]
        card = self._card(prints, 12, (studio.INK, studio.PAPER))
        view = studio.backdrop(self.rng, self.photos, (1920, 1080))
        studio.place(self.rng, view, card, 1, 3)
        return Trial(studio.expose(self.rng, view), lines)

    def one_word(self) -> Trial:
        text = self._title(1)
        card, view = self._card([Print(text, 0, 0)], 200), np.empty((720, 1280, 3), np.uint8)
        view[:] = card[0, 0]
        studio.place(self.rng, view, card, min(1180 / (card.shape[1] - 480), 2.2), 2)
        return Trial(studio.expose(self.rng, view), [text])

    def other_script(self) -> Trial:
        """Random letters, in the fonts that training uses, since few others have these scripts."""
        name, first, last = self.rng.choice([s for s in OTHER_SCRIPTS if s[1] >= HEBREW])
        text = "".join(chr(self.rng.randint(first, last)) for _ in range(self.rng.randint(5, 10)))
        return self._shot(
            studio.card(
                [Print(text, 0, 0)], self.catalogue.named(name).path, 48, *studio.colours(self.rng)
            ),
            [],
        )
