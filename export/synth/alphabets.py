"""What the recognizers read: their characters, and the kinds of strip that they tell apart."""

import unicodedata
from enum import IntEnum

from edgeread.results import GAP

ACCENTED = "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿœăąćčďđęěĺľłńňőŕřśšșțťůűźżž"
# A checkpoint that names no alphabet has this one. Every other alphabet starts with it, so a
# network can be widened from one to the next.
BASIC = "".join(map(chr, range(32, 127))) + ACCENTED + ACCENTED.upper() + "ß¡¿«»„·§€£¥°µ×"
FRACTIONS = "½¼¾⅓⅔⅛"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LATIN = BASIC + FRACTIONS + RAISED_DIGITS + "₹₺ğĞıİşŞ" + GAP

CYRILLIC = "абвгдеёжзийклмнопрстуфхцчшщъыьэюяґєіїђјљњћџ"
GREEK = "αβγδεζηθικλμνξοπρστυφχψωάέήίόύώϊϋ"
TONES = ("", "\u0300", "\u0301", "\u0303", "\u0309", "\u0323")
VIETNAMESE = "".join(
    unicodedata.normalize("NFC", vowel + tone) for vowel in "aăâeêioôơuưy" for tone in TONES
)
# Letters that print alike share a class, which the first of them names.
LOOKALIKES = (
    "AАΑ BВΒ CС EЕΕ HНΗ IІΙ JЈ KКΚ MМΜ NΝ OОΟ PРΡ TТΤ XХΧ YΥ ZΖ ËЁ ÏЇΪ ŸΫ ĐÐ ГΓ ПΠ ФΦ "
    "aа cс eе iі jј oоο pр vν xх yу ëё ïї óό µμ кκ"
).split()
CLASS_OF = {letter: group[0] for group in LOOKALIKES for letter in group[1:]}
_SMALL = CYRILLIC + GREEK + VIETNAMESE
LETTERS = frozenset(LATIN + _SMALL + _SMALL.upper() + "ςΐ")
SCRIPTS = LATIN + "".join(sorted(LETTERS - set(LATIN) - set(CLASS_OF)))


class Kind(IntEnum):
    """A network knows the first few of these, and takes any later one for OTHER_SCRIPT."""

    UPRIGHT = 0
    UPSIDE_DOWN = 1
    OTHER_SCRIPT = 2
    MIRRORED = 3
    HANGUL = 4
    HAN = 5  # with the Japanese syllabaries
    ARABIC = 6
    DEVANAGARI = 7
    THAI = 8


def folded(text: str) -> str:
    """The text with each look-alike letter replaced by the one that names its class."""
    return "".join(CLASS_OF.get(character, character) for character in text)
