"""Signs and numbers in words, where an engine would drop them or say something else.

No digit is ever changed, and a mark whose meaning is unclear is said by its name.
"""

import re
import unicodedata
from functools import partial

from edgeread.speech.vocabulary import Vocabulary

# Stands for a word of doubt, which must not be taken for a sign's context. Print can't hold it,
# since control characters are removed.
DOUBT_MARK = "\x02"
CONTEXT = 40  # characters on either side that settle what a mark means
_CURRENCY = "[$£€¥₹₺]"
_NUMBER_AHEAD = rf"(?= ?[-−–]? ?{_CURRENCY}? ?[.,]?[\d¼-¾⅐-⅞])"
_UNIT = r"(?:[ap]\.?m\.?|h|hrs?|[mk]?[gml]|mcg|cm|°[cf]?|%|st|nd|rd|th|" + _CURRENCY + ")"

_DASH = re.compile(rf"(?<![-–])([-−–])( ?)(?={_CURRENCY}? ?[.,]?[\d¼-¾⅐-⅞])")
_AFTER_CURRENCY = re.compile(rf"(?<![\d.,])(?<!\d )({_CURRENCY}) ?[-−–] ?(?=\d)")
_TRAILING_MINUS = re.compile(
    rf"(?<![^\s\x02(])({_CURRENCY}?\d[\d.,]*[.,]\d\d)-(?=$|[,.] | [^\W\d])"
)
_OPENING = re.compile(r"(?:^|[(:=<>≤≥~@×/]|[,;.] |\b(?:to|and) )\s*$", re.IGNORECASE)
_QUANTITY_BEFORE = re.compile(rf"\d ?{_UNIT}? ?$", re.IGNORECASE)
_RANGE_START = re.compile(rf"\d(?::\d\d| ?[ap]\.?m\.?| ?{_CURRENCY}) ?$|{_CURRENCY}[\d.,]+ $", re.I)
_SIGNED_LABEL = re.compile(
    r"\b(?:balance|change|credit|discount|refund|rounding|total|temp|temperature|at|of|is|"
    r"saldo|solde|rabatt|remise|descuento) $",
    re.IGNORECASE,
)
_TEMPERATURE = re.compile(r"[\d.,]+ ?(?:°|deg|grad)", re.IGNORECASE)
_AMOUNT = re.compile(rf"{_CURRENCY}|\d*[.,]\d|\d+ ?(?:{_CURRENCY}|%)")
_COUNTED = re.compile(r"[\d¼-¾⅐-⅞][\d.,/]* ?[^\W\d]")
_CODE = re.compile(r"\d+[/.]\d+[/.]\d\d(?!\d\b)|0\d\d")  # a date or a telephone number
_SUM = re.compile(r"[\d.,\s+×*/-]+=")

_RAISED_POINT = re.compile(r"(?<=\d)[·∙⋅](?=\d)")
_BARE_POINT = re.compile(r"(?<![^\s\x02(<>=$£€¥₹₺])\.(?=\d+(?![.,]?\d))")
# Three digits after a comma are thousands, unless a lone zero or points come before it.
_DECIMAL_COMMA = re.compile(
    r"(?<![\d.,])(0(?=,)|\d{1,3}(?:\.\d{3})+|\d+(?!,\d{3}(?!\d))),(\d+)(?![.,]?\d)"
)
_PRICE = re.compile(
    rf"(?<!\w)({_CURRENCY}) ?(\d+(?:[.,]\d+)*)((?:k|m|bn| million| billion)\b)?(?![\w/]\d|\w)"
    rf"|(?<![\w.,])(\d+(?:[.,]\d+)*) ?({_CURRENCY})(?! ?\d)"
)
_FRACTION_GLYPH = re.compile(r"(?<![\d.,])(?:(\d+)[ -]?)?([¼-¾⅐-⅞])|([¼-¾⅐-⅞])")
_TYPED_FRACTION = re.compile(r"(?<![\w/.,:-])(?:(\d{1,2})[ -])?([1-7])[/⁄]([2348])(?![\d/]|[.,]\d)")
_NOT_BEFORE_FRACTION = re.compile(
    r"\b(?:page|p|pg|seite|p[aá]gina|step|part|sheet|no|on|by|from|until|till|due|date|exp|"
    r"flat|platform|le|el|am|mon|tue|wed|thu|fri|sat|sun|[a-z]+day)[.:]? $",
    re.IGNORECASE,
)
_POWER = re.compile(r"(?:(?<=\d)|(?<![^\W\d]{3})(?<=[^\W\d]))(⁻?[⁰¹²³⁴-⁹]+|\^-?\d+)")
# Before anything but a number or a lone letter, < and > are arrows or brackets.
_COMPARISON = re.compile(
    rf"(?<![<>=-])([≤≥]|[<>]=?{_NUMBER_AHEAD}|(?<=\b\w )[<>](?= \w\b))( ?[-−–])?"
)
_OPERATOR = re.compile(r"(?<![+=<>×])[+=×](?![+=<>×])")
_LONE_MINUS = re.compile(r"(?<![^\s\x02])[-−–](?=$|[,.](?: |$))")


def _sides(match: re.Match[str]) -> tuple[str, str]:
    """The text before and after a match, without marks of doubt."""
    before = match.string[max(match.start() - CONTEXT, 0) : match.start()]
    after = match.string[match.end() : match.end() + CONTEXT]
    return before.replace(DOUBT_MARK, ""), after


def _dash_meaning(mark: str, spaced: bool, before: str, after: str) -> str | None:
    """A dash before a number: "−" for minus, "-" to say its name, or None to leave it."""
    if mark == "−":
        return "−"
    if _CODE.match(after) or (spaced and before.endswith(":")):  # as in "Total:- 500"
        return "-" if spaced or mark == "–" else None
    if _OPENING.search(before):  # before a count of things, a spaced dash may be a bullet
        bullet = spaced and _COUNTED.match(after) and not _TEMPERATURE.match(after)
        return "-" if bullet and not _AMOUNT.match(after) else "−"
    if not before.endswith(" "):  # within a range, a date or a code
        return "-" if mark == "–" or after[0] in "$£€¥₹₺" else None
    if _QUANTITY_BEFORE.search(before):
        is_range = spaced or _RANGE_START.search(before)
        return "-" if is_range and not _SUM.match(after) else "−"
    if not spaced or _TEMPERATURE.match(after) or _SIGNED_LABEL.search(before):
        return "−"
    return "-" if _AMOUNT.match(after) else None


def _dash(words: Vocabulary, match: re.Match[str]) -> str:
    meaning = _dash_meaning(match[1], bool(match[2]), *_sides(match))
    return f" {words.signs[meaning]} " if meaning and meaning in words.signs else match[0]


def _price(words: Vocabulary, match: re.Match[str]) -> str:
    symbol, amount = match[1] or match[5], (match[2] or match[4]) + (match[3] or "")
    if symbol not in words.currencies:
        return match[0]
    one, several = words.currencies[symbol]
    return f"{amount} {one if amount == '1' else several}"


def _fraction(words: Vocabulary, whole: str | None, fraction: str) -> str:
    said = words.fractions.get(fraction) or fraction.replace("/", f" {words.signs['/']} ")
    return f" {whole} {words.signs['and']} {said} " if whole else f" {said} "


def _fraction_glyph(words: Vocabulary, match: re.Match[str]) -> str:
    fraction = unicodedata.normalize("NFKC", match[2] or match[3]).replace("⁄", "/")
    return _fraction(words, match[1], fraction)


def _typed_fraction(words: Vocabulary, match: re.Match[str]) -> str:
    """1/2 may also be a date or a page, so it is a fraction only where it measures something."""
    before, after = _sides(match)
    measures = match[1] or re.match(r' ?[^\W\d]|"', after)
    if not measures or match[2] >= match[3] or _NOT_BEFORE_FRACTION.search(before):
        return match[0]
    return _fraction(words, match[1], f"{match[2]}/{match[3]}")


def _power(words: Vocabulary, match: re.Match[str]) -> str:
    if match[1] in words.signs:
        return f" {words.signs[match[1]]} "
    exponent = unicodedata.normalize("NFKC", match[1]).lstrip("^")
    return f" {words.signs['^']} {re.sub('[-−]', words.signs['−'] + ' ', exponent)} "


def _comparison(words: Vocabulary, match: re.Match[str]) -> str:
    sign = {"<=": "≤", ">=": "≥"}.get(match[1], match[1])
    return f" {words.signs[sign]} {'−' * bool(match[2])}"


def _operator(words: Vocabulary, match: re.Match[str]) -> str:
    return f" {words.signs[match[0]]} " if match[0] in words.signs else match[0]


def in_words(text: str, words: Vocabulary) -> str:
    """The text with its signs spelled out. Spaces may come out doubled."""
    if words.fractions:
        text = _POWER.sub(partial(_power, words), text)
    text = _AFTER_CURRENCY.sub(r"−\1", text)
    text = _TRAILING_MINUS.sub(r"−\1", text)
    text = _COMPARISON.sub(partial(_comparison, words), text)
    text = _DASH.sub(partial(_dash, words), text)
    text = _LONE_MINUS.sub(words.signs["−"], text)
    text = _OPERATOR.sub(partial(_operator, words), text)
    text = _RAISED_POINT.sub(words.decimal_mark, text)
    text = _BARE_POINT.sub("0" + words.decimal_mark, text)
    if words.decimal_mark != ",":
        text = _DECIMAL_COMMA.sub(lambda m: m[1].replace(".", "") + words.decimal_mark + m[2], text)
    if words.fractions:
        text = _FRACTION_GLYPH.sub(partial(_fraction_glyph, words), text)
        text = _TYPED_FRACTION.sub(partial(_typed_fraction, words), text)
    return _PRICE.sub(partial(_price, words), text)
