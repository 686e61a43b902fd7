"""Writing systems: which one a letter or a text is in."""

import re
import unicodedata
from collections import Counter
from functools import cache

LATIN, CYRILLIC, GREEK = "latin", "cyrillic", "greek"
HAN, KANA, HANGUL = "han", "kana", "hangul"
ARABIC, DEVANAGARI, THAI = "arabic", "devanagari", "thai"
# A letter's Unicode name starts with that of its script, but for these.
_BY_FIRST_WORD = {
    **dict.fromkeys(("CJK", "IDEOGRAPHIC"), HAN),
    **dict.fromkeys(("HIRAGANA", "KATAKANA", "HALFWIDTH"), KANA),
    **dict.fromkeys(("MICRO", "MASCULINE", "FEMININE", "MODIFIER", "FULLWIDTH"), LATIN),
}
_FIRST_WORD = re.compile("[A-Z]*")
_SQUARE = (
    "\u3001-\u30ff\u3400-\u9fff\uf900-\ufaff\uff01-\uff0f\uff1a-\uff1f"  # with their punctuation
)
_ONE_SQUARE = re.compile(f"[{_SQUARE}]")
_TWO_SQUARE = re.compile(f"[{_SQUARE}]{{2}}")
_TWO_THAI = re.compile("[\u0e01-\u0e4e]{2}")


@cache
def letter_script(character: str) -> str | None:
    """None for digits, punctuation and whatever else isn't a letter."""
    if not character.isalpha():
        return None
    [word, *_] = _FIRST_WORD.findall(unicodedata.name(character, "CJK"))
    return _BY_FIRST_WORD.get(word, word.lower())


def letter_counts(text: str) -> Counter[str]:
    """How many letters of each script a text has."""
    return Counter(filter(None, map(letter_script, text)))


def script_of(text: str) -> str | None:
    """That of most of a text's letters, if it has any."""
    if text.isascii():
        return LATIN if text.lower() != text.upper() else None
    counts = letter_counts(text)
    return max(counts, key=counts.__getitem__, default=None)


def has_square_letters(text: str) -> bool:
    """Whether some of it is Chinese or Japanese."""
    return not text.isascii() and bool(_ONE_SQUARE.search(text))


def takes_no_space(left: str, right: str) -> bool:
    """Whether two texts meet in Chinese or Japanese, where a space is only wide setting."""
    return bool(_TWO_SQUARE.match(left[-1:] + right[:1]))


def runs_over_line_end(left: str, right: str) -> bool:
    """Whether a line's end between two texts is no space. Thai has them only between phrases."""
    return takes_no_space(left, right) or bool(_TWO_THAI.match(left[-1:] + right[:1]))
