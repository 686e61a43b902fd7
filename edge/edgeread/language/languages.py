"""Which language a text is in, where its letters or its words show it."""

import re
from collections.abc import Collection, Sequence

from edgeread.language import scripts
from edgeread.language.prior import LANGUAGES, further_words, latin_words
from edgeread.language.scripts import letter_counts, script_of

# The languages that can be told, by their ISO 639-1 codes.
SCRIPT_OF_LANGUAGE = {
    **dict.fromkeys(("en", "es", "fr", "de", "tr", "vi", "ro"), scripts.LATIN),
    **dict.fromkeys(("ru", "uk", "bg", "sr"), scripts.CYRILLIC),
    **{"el": scripts.GREEK, "zh": scripts.HAN, "ja": scripts.KANA, "ko": scripts.HANGUL},
    **{"ar": scripts.ARABIC, "hi": scripts.DEVANAGARI, "th": scripts.THAI},
}
# Letters, or small words, that one language has and its neighbours in the same script lack.
_TELLING = {
    "ja": "[ぁ-ゖァ-ヺ]",
    "ko": "[가-힣]",
    "th": "[ก-ฮ]",
    "el": "[Ά-ώ]{2}",
    "tr": "[ğĞıİ]",
    "vi": "[ơƠưƯẠ-ỹ]",
    "uk": "[ґҐєЄїЇ]",
    "sr": "[ђЂћЋјЈљЉњЊџЏ]",
    "hi": "(?<!\\S)(?:है|हैं|और|में|के|लिए|नहीं|करें)(?![ऀ-ॣ])",
    "ar": "^(?!.*[پچژگکیٹڈڑںےہ])(?=.*[ةيكى])",  # not Persian or Urdu
}
_PATTERNS = {language: re.compile(pattern) for language, pattern in _TELLING.items()}
_WORD = re.compile(r"[^\W\d_]{2,}")
LEAD = 0.8  # in the prior's bonuses: the words are ten times as common as in any other language
# Of the letters. With fewer in known words, it may be a kindred language that has no table. The
# further languages have few such kin, and more inflected forms than a table holds.
KNOWN_SHARE, FURTHER_KNOWN_SHARE = 0.7, 0.35


def _chinese_or_japanese(text: str) -> str | None:
    """By the characters that only one of them has, as its national character sets list them."""
    han = "".join(c for c in text if scripts.letter_script(c) == scripts.HAN)
    japanese = len(han.encode("shift_jis", "ignore"))
    chinese = max(len(han.encode(charset, "ignore")) for charset in ("gb2312", "big5"))
    return "zh" if chinese > japanese else "ja" if japanese > chinese else None


def _by_bonuses(words: list[str], rows: list[list[float]], languages: Sequence[str]) -> str | None:
    totals = list(map(sum, zip(*rows, strict=True)))
    *_, second, first = sorted(totals)
    if first - second < LEAD:
        return None
    best = totals.index(first)
    long = [(len(word), row[best]) for word, row in zip(words, rows, strict=True)]
    known = sum(length for length, bonus in long if bonus)
    share = KNOWN_SHARE if languages[best] in LANGUAGES else FURTHER_KNOWN_SHARE
    return languages[best] if known >= share * sum(map(len, words)) else None


def _beyond_ascii(text: str) -> str | None:
    script = script_of(text)
    own = (scripts.HAN, scripts.KANA) if script == scripts.HAN else (script,)
    for language, pattern in _PATTERNS.items():
        if SCRIPT_OF_LANGUAGE[language] in own and pattern.search(text):
            return language
    if script == scripts.HAN:
        return _chinese_or_japanese(text)
    words = [word for word in _WORD.findall(text) if script_of(word) == script]
    if not words or script not in (scripts.LATIN, scripts.CYRILLIC):
        return None
    tables = [latin_words()]
    if script == scripts.CYRILLIC or not tables[0].look_up(words).any(1).all():
        tables.append(further_words())
    found = zip(*(table.look_up(words).tolist() for table in tables), strict=True)
    rows = [[bonus for row in own_rows for bonus in row] for own_rows in found]
    return _by_bonuses(words, rows, [name for table in tables for name in table.languages])


def languages_of(texts: Sequence[str]) -> list[str | None]:
    """The language of each text's main script, or None where it could be several."""
    table = latin_words()
    plain = [_WORD.findall(text) if text.isascii() else [] for text in texts]
    rows = iter(table.look_up([word for words in plain for word in words]).tolist())
    result = []
    for text, words in zip(texts, plain, strict=True):
        if words:
            result.append(_by_bonuses(words, [next(rows) for _ in words], table.languages))
        else:
            result.append(None if text.isascii() else _beyond_ascii(text))
    return result


def language_of(text: str) -> str | None:
    return languages_of([text])[0]


def is_understood(text: str, languages: Collection[str]) -> bool:
    """Whether the words of every script in a text show themselves to be in these languages."""
    words = text.split()
    own = ([w for w in words if script in letter_counts(w)] for script in letter_counts(text))
    return bool(languages) and all(language_of(" ".join(part)) in languages for part in own)
