"""What synthetic signs say: words of thirteen languages, numbers, addresses and codes."""

import random
import re
import string
from pathlib import Path

from export.synth.alphabets import ACCENTED, BASIC

FOREIGN_LISTS = {
    "wspanish/usr/share/dict/spanish": "utf-8",
    "wfrench/usr/share/dict/french": "utf-8",
    "wngerman/usr/share/dict/ngerman": "utf-8",
    "witalian/usr/share/dict/italian": "utf-8",
    "wportuguese/usr/share/dict/portuguese": "utf-8",
    "wpolish/usr/share/dict/polish": "utf-8",
    "wswedish/usr/share/dict/swedish": "latin-1",
    "wdanish/usr/share/dict/danish": "utf-8",
    "wdutch/usr/share/dict/dutch": "utf-8",
    "hunspell-cs/usr/share/hunspell/cs_CZ.dic": "utf-8",
    "hunspell-hu/usr/share/hunspell/hu_HU.dic": "utf-8",
    "hunspell-ro/usr/share/hunspell/ro_RO.dic": "utf-8",
}
SHORT_WORDS = (
    "the the the of of and and to to a a in for is on at by or no not you your our all be we it "
    "with from this are as do up I & & de la el en y le et du der die und für à St Rd Ltd Co No"
).split()
UNITS = "mg mg g kg ml mL l L µg mcg cm mm m km % % °C °F ° V W kWh oz lb IU min h mph x p".split()
MONTHS = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC".split()
# N is a number of one to three digits, 9 a digit, A a capital, U a unit, M a month, W a word.
NUMBER_SHAPES = (
    "N|N|N|99|9999|N.9|N.99|N,99|0.9|0.99|.9|9,999|9.999,99|-N|+N|N%|N.9%|N U|NU|N.9 U|0.9 U|N,9 U"
    "|N.99U|9 × N|9xN|£N.99|£N|$N.99|$N|€N,99|€N.99|N,99 €|N€|¥999|99p|99/99/2099|99.99.2099"
    "|99-99-99|2099-99-99|99/99|99 M 2099|M 99|99:99|9:99|9.99am|9pm|9-9|9/9|9999 9999|999-9999"
    "|(999) 999-9999|09999 999999|+99 99 9999|9.999.999|AA99 AAA|A9|9A|A99|AA9 9AA|A99A9|AA-9999"
    "|99999|9999999|#N|No. N|9th|1st|2nd|3rd|LOT A9999|EXP 99/99|§ N|1999|2099"
).split("|")
ADDRESS_SHAPES = "www.W.com|www.W.co.uk|W.org|W.com|http://W.de|W@W.com|@W|#W|W.net/W|W_W".split(
    "|"
)
WRAPPERS = (
    "W.|W.|W.|W,|W,|W,|W:|W:|W!|W!|W?|W;|W's|W's|W's|(W)|\"W\"|'W'|W-W|W-W|W/W|W -|W...|W-|¿W?|¡W!"
    '|«W»|„W"|[W]|W*|W ·|W +|<W>|W ='
).split("|")
DISPLAY_SHAPES = "N|N.9|N.9|N.99|9.999|99:99|9999|-N.9|999999|9999.9|0.9".split("|")


def _words(path: Path, encoding: str) -> list[str]:
    known = set(BASIC)
    rows = path.read_text(encoding).splitlines()
    stems = (re.split(r"[/\s]", row)[0] for row in rows[:: 1 + len(rows) // 150_000])
    return [w for w in stems if w.isalpha() and 1 < len(w) < 13 and known.issuperset(w)]


class Phrases:
    """Draws lines of text from the word lists under an assets folder."""

    def __init__(self, assets: Path) -> None:
        scowl = assets / "scowl/usr/share/dict/scowl"

        def band(*patterns: str) -> list[str]:
            paths = [p for pattern in patterns for p in sorted(scowl.glob(pattern))]
            return [word for path in paths for word in _words(path, "utf-8")]

        common = band("english-words.10")
        self.english = [
            common,
            [word for word in common + band("english-words.20") if len(word) < 7],
            band("english-words.20", "british-words.[12]0", "american-words.[12]0"),
            band("english-words.35", "english-words.40", "english-words.50"),
            band("english-upper.[1-5]?", "english-proper-names.[3-5]?"),
        ]
        self.foreign = [_words(assets / name, coding) for name, coding in FOREIGN_LISTS.items()]
        by_accent = (
            [word for words in self.foreign for word in words if accent in word and len(word) < 9]
            for accent in ACCENTED + "ß"
        )
        self.accented = [words for words in by_accent if len(words) > 5]

    def word(self, rng: random.Random) -> str:
        return rng.choice(rng.choice(self.english))

    def fill(self, rng: random.Random, shapes: list[str]) -> str:
        """One of the shapes, with its placeholders filled at random."""

        def value(match: re.Match[str]) -> str:
            match match[0]:
                case "9":
                    return rng.choice("00112345" + string.digits * 2)
                case "N":
                    return str(rng.randrange(10 ** rng.randint(1, 3)))
                case "A":
                    return rng.choice(string.ascii_uppercase)
                case "U" | "M":
                    return rng.choice(UNITS if match[0] == "U" else MONTHS)
            return self.word(rng).lower()

        return re.sub(r"N(?!o)|[9AUMW]", value, rng.choice(shapes))

    def token(self, rng: random.Random, case: int, foreign: bool) -> str:
        draw = rng.random()
        if draw < 0.13:
            return self.fill(rng, NUMBER_SHAPES)
        if draw < 0.145:
            return self.fill(rng, ADDRESS_SHAPES)
        if draw < 0.175:
            return rng.choice(string.ascii_uppercase + string.digits * 3)
        if draw < 0.185:
            pool = BASIC[1:] if rng.random() < 0.4 else BASIC[1:95]
            return "".join(rng.choices(pool, k=rng.randint(2, 6)))
        if draw < 0.25:  # names and acronyms follow no dictionary
            word = "".join(rng.choices(string.ascii_lowercase + "aeiou", k=rng.randint(2, 6)))
        elif draw < 0.37:
            word = rng.choice(SHORT_WORDS)
        elif foreign:
            word = rng.choice(rng.choice(self.accented if draw < 0.7 else self.foreign))
        else:
            word = self.word(rng)
        if rng.random() < 0.11:
            word = rng.choice(WRAPPERS).replace("W", word, 1).replace("W", self.word(rng))
        if case == 0:
            return word.upper()
        return word[0].upper() + word[1:] if case == 1 or rng.random() < 0.1 else word

    def line(self, rng: random.Random, tokens: int) -> str:
        case, foreign = rng.choices((0, 1, 2), (45, 28, 27))[0], rng.random() < 0.16
        return " ".join(self.token(rng, case, foreign) for _ in range(tokens))
