"""What each recognizer reads, and how much of its training each lesson gets."""

from typing import NamedTuple

from export.synth import alphabets
from export.synth.alphabets import Kind


class Recipe(NamedTuple):
    alphabet: str
    kinds: int  # how many of `Kind` it tells apart
    added: tuple[int, ...]  # the dilations of the layers that follow the usual ones
    shares: dict[str, float]  # of the strips, by a name from `Lessons` or `real_lessons`
    rehearsed: frozenset[str]  # the lessons that a network which is being refined knows already

    def codes(self, text: str) -> list[int]:
        """Each character's class, or 0 if the alphabet lacks it."""
        classes = alphabets.folded(text) if self.alphabet == alphabets.SCRIPTS else text
        return [1 + self.alphabet.find(character) for character in classes]


LATIN = Recipe(
    alphabets.LATIN,
    Kind.MIRRORED + 1,
    (4,),
    {
        "signs": 30,
        "real_signs": 20,
        "real_receipts": 14,
        "real_tills": 13,
        "faxes": 9,
        "prose": 8,
        "rows": 4,
        "marks": 8,
        "rare_marks": 6,
        "receipts": 11,
        "raised_cents": 2.5,
        "gutters": 2.5,
        "codes": 2,
        "spaced": 1.5,
        "signposts": 1.5,
        "stamps": 4,
        "segments": 6,
        "drums": 1.5,
        "covered": 3,
        "bordered": 3,
        "glared": 2,
        "cut_off": 2,
        "grazed": 2,
        "turkish": 2.5,
        "accented": 1.5,
        "further_letters": 2.5,
        "other_scripts": 1.5,
        "real_scripts": 1.5,
        "upside_down": 1.5,
        "mirrored": 1.5,
    },
    frozenset({"signs"}),
)
SCRIPTS = Recipe(
    alphabets.SCRIPTS,
    len(Kind),
    (4, 1),
    {
        "further_letters": 62,
        "signs": 10,
        "real_signs": 8,
        "marks": 1,
        "rare_marks": 0.5,
        "covered": 1.5,
        "bordered": 1.5,
        "gutters": 1,
        "glared": 0.5,
        "cut_off": 1,
        "grazed": 0.7,
        "turkish": 2,
        "accented": 1,
        "other_scripts": 14,
        "real_scripts": 8,
        "upside_down": 1.5,
        "mirrored": 1,
    },
    frozenset({"signs"}),
)
RECIPES = {"latin": LATIN, "scripts": SCRIPTS}
