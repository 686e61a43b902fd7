"""Capitals lowered by the rules of their own language."""

import re
from collections.abc import Sequence

from edgeread.language.languages import language_of
from edgeread.language.prior import further_words, latin_words

_TURKISH_SMALL = str.maketrans("Iİ", "ıi")
_STRESSED = dict(zip("αεηιουωϊϋ", "άέήίόύώΐΰ", strict=True))
_GREEK_WORD = re.compile("[ά-ώ]+")
_GREEK_VOWELS = re.compile("[αεοηυ]?[ιυ]|[αεηοωϊϋ]")
_LETTERS = re.compile(r"[^\W\d_]+")
TURKISH_LEAD = 2.0  # in the prior's bonuses, for words that have none of its telling letters


def is_turkish(words: Sequence[str]) -> bool:
    """Whether a capital I among these words is the dotless one."""
    text = " ".join(words)
    if "I" not in text:
        return False
    if language := language_of(text):
        return language == "tr"
    found = _LETTERS.findall(text)
    if latin_words().look_up([word for word in found if "I" in word]).any():
        return False
    dotless = [word.translate(_TURKISH_SMALL) for word in found if "I" in word]
    return sum(further_words().bonus(word, "tr") for word in dotless) >= TURKISH_LEAD


def _with_stress(found: re.Match[str]) -> str:
    """Greek capitals drop the accent, so the word table must say where it belongs."""
    word = found[0]
    if any(letter in _STRESSED.values() for letter in word):
        return word
    forms = [word[:n] + _STRESSED[c] + word[n + 1 :] for n, c in enumerate(word) if c in _STRESSED]
    bonuses = {form: further_words().bonus(form, "el") for form in forms}
    known = len(_GREEK_VOWELS.findall(word)) > 1 and any(
        bonuses.values()
    )  # one syllable takes none
    return max(bonuses, key=bonuses.__getitem__) if known else word


def lowered(word: str, turkish: bool = False) -> str:
    small = word.translate(_TURKISH_SMALL) if turkish else word.replace("İ", "i")
    return _GREEK_WORD.sub(_with_stress, small.lower())


def capitalised(small: str, printed: str) -> str:
    """A lowered word with a capital first letter. `printed` tells a Turkish İ from an I."""
    first = _LETTERS.search(printed)
    if not first:
        return small
    place = first.start()
    capital = "İ" if printed[place] == "İ" else small[place].upper()
    return small[:place] + capital + small[place + 1 :]
