"""The words for signs in each language, and the choice of language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath


@dataclass(frozen=True)
class Vocabulary:
    """A sign that has no entry is left as it is printed, for the engine to say."""

    names: tuple[str, ...]  # by which voices are known
    signs: Mapping[str, str]
    decimal_mark: str = ","
    fractions: Mapping[str, str] = field(default_factory=dict)
    currencies: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # one, and several
    common_words: frozenset[str] = frozenset()  # which English and the others here lack


def _signs(words: str) -> dict[str, str]:
    """Words in the order: minus, less than, more than, at most, at least, plus, equals, times,
    a dash, a power, squared, cubed, a fraction's bar, what joins a whole to a fraction, and a
    decimal comma."""
    signs = "−", "<", ">", "≤", "≥", "+", "=", "×", "-", "^", "²", "³", "/", "and", ","
    return dict(zip(signs, words.split(", "), strict=False))


def _fractions(words: str) -> dict[str, str]:
    return dict(zip(("1/2", "1/3", "2/3", "1/4", "3/4"), words.split(", "), strict=True))


ENGLISH = Vocabulary(
    ("en", "english"),
    _signs(
        "minus, less than, more than, at most, at least, plus, equals, times, "
        "dash, to the power of, squared, cubed, over, and"
    ),
    ".",
    _fractions("a half, a third, two thirds, a quarter, three quarters"),
    {
        "$": ("dollar", "dollars"),
        "£": ("pound", "pounds"),
        "€": ("euro", "euros"),
        "¥": ("yen", "yen"),
        "₹": ("rupee", "rupees"),
        "₺": ("lira", "lira"),
    },
    frozenset("the and of to is it at for with not you your or per take keep store".split()),
)
SPANISH = Vocabulary(
    ("es", "spanish"),
    _signs(
        "menos, menos de, más de, como máximo, como mínimo, más, igual a, por, "
        "guion, elevado a, al cuadrado, al cubo, sobre, y, coma"
    ),
    ",",
    _fractions("medio, un tercio, dos tercios, un cuarto, tres cuartos"),
    {"₹": ("rupia", "rupias"), "₺": ("lira", "liras")},
    frozenset("el los las del y por para una con cada día años niños hasta tome tomar".split()),
)
FRENCH = Vocabulary(
    ("fr", "french"),
    _signs(
        "moins, moins de, plus de, au plus, au moins, plus, égale, fois, "
        "tiret, puissance, au carré, au cube, sur, et, virgule"
    ),
    ",",
    _fractions("un demi, un tiers, deux tiers, un quart, trois quarts"),
    {"₹": ("roupie", "roupies"), "₺": ("livre turque", "livres turques")},
    frozenset("le les du et à au aux est une avec pas jour ans enfants vous prendre".split()),
)
GERMAN = Vocabulary(
    ("de", "german"),
    _signs(
        "minus, weniger als, mehr als, höchstens, mindestens, plus, gleich, mal, "
        "Strich, hoch, hoch 2, hoch 3, durch, und, Komma"
    ),
    ",",
    _fractions("ein halb, ein Drittel, zwei Drittel, ein Viertel, drei Viertel"),
    {"₹": ("Rupie", "Rupien"), "₺": ("Lira", "Lira")},
    frozenset("der das und ist nicht für bei bis von eine sie jahre kinder täglich".split()),
)
VOCABULARIES = (
    ENGLISH,
    SPANISH,
    FRENCH,
    GERMAN,
    Vocabulary(("it", "italian"), _signs("meno, meno di, più di, al massimo, almeno")),
    Vocabulary(("pt", "portuguese"), _signs("menos, menos de, mais de, no máximo, pelo menos")),
    Vocabulary(("nl", "dutch"), _signs("min, minder dan, meer dan, hoogstens, minstens")),
    Vocabulary(("ru", "russian"), _signs("минус, меньше, больше, не больше, не меньше")),
    Vocabulary(("uk", "ukrainian"), _signs("мінус, менше, більше, не більше, не менше")),
    Vocabulary(("el", "greek"), _signs("μείον, κάτω από, πάνω από, το πολύ, τουλάχιστον")),
    Vocabulary(("tr", "turkish"), _signs("eksi, küçüktür, büyüktür, en çok, en az")),
    Vocabulary(("vi", "vietnamese"), _signs("âm, nhỏ hơn, lớn hơn, tối đa, tối thiểu")),
)
# Engines pass over these signs in silence, which is worse than an English word.
OTHER = Vocabulary((), {sign: ENGLISH.signs[sign] for sign in "−<>≤≥"})

# As in es, fr-fr, de+f3, mb-de4, gmw/en-US, German, and Piper's es_ES-davefx-medium.onnx
_VOICE_LANGUAGE = re.compile(r"(?:mb-)?([a-z]*)")
_MBROLA_ENGLISH = "us"
LEAST_COMMON_WORDS = 2  # one may be part of a name, such as Los Angeles
LONGEST_CODE = 3  # a longer name may be a person's, which says nothing about the language


def vocabulary_for(voice: str | None, text: str) -> Vocabulary:
    """That of the voice or, where the voice names no language, that of the text's common words."""
    named = _VOICE_LANGUAGE.match(PurePath(voice or "").name.lower())
    name = named[1] if named else ""
    for vocabulary in VOCABULARIES:
        if name in vocabulary.names:
            return vocabulary
    if 0 < len(name) <= LONGEST_CODE and name != _MBROLA_ENGLISH:
        return OTHER
    words = set(re.findall(r"\w+", text.lower()))
    likeliest = max(VOCABULARIES, key=lambda vocabulary: len(words & vocabulary.common_words))
    if likeliest is ENGLISH or len(words & likeliest.common_words) < LEAST_COMMON_WORDS:
        return ENGLISH
    # The voice may yet be English, and pass over a decimal comma.
    return replace(likeliest, decimal_mark=f" {likeliest.signs[',']} ")
