"""Dates as they are printed. Day and month may be either way round, so neither is ever named."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from edgeread.language.answers import Range

# Folded, in English, Spanish, French and German.
MONTHS = (
    "jan january ene enero janv janvier januar",
    "feb february febrero fev fevr fevrier februar",
    "mar march marzo mars marz maerz mrz",
    "apr april abr abril avr avril",
    "may mayo mai",
    "jun june junio juin juni",
    "jul july julio juil juillet juli",
    "aug august ago agosto aou aout",
    "sep sept september septiembre septembre",
    "oct 0ct october octubre octobre okt oktober",
    "nov n0v november noviembre novembre",
    "dec december dic diciembre decembre dez dezember",
)
_MONTH_NUMBERS = {name: n for n, names in enumerate(MONTHS, 1) for name in names.split()}


class Form(IntEnum):
    """From the least likely to be a date, if no label says that it is one."""

    DIGITS = 0  # 280614, or 14 06 28
    PARTIAL = 1  # 06/28, or 14 June
    MONTH = 2  # June 2028
    FULL = 3


class Date(NamedTuple):
    place: Range
    form: Form
    meanings: frozenset[tuple[int, int, int]]  # each year, month and day that it could be


_AFTER_LABEL = "(?:(?<![a-z])|(?<=exp)|(?<=mfg))"  # ink-jet print may leave out the space
_NAME = f"{_AFTER_LABEL}(?P<m>{'|'.join(sorted(_MONTH_NUMBERS, key=len, reverse=True))})(?![a-z])"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|er)?"
_LONG_YEAR = r"(?P<y>(?:19|20)\d\d)"
_YEAR = r"'?(?P<y>(?:19|20)\d\d|\d\d(?!:\d))"
_BY_NAME = r"(?: del? | of |[ ,./-]{0,3})"
_MARK = r" ?[./-] ?"
_START = r"(?<!\d)(?<!\d[./:,-])"
_END = (
    r"(?:(?!\d|[./,-]\d)|(?=[ -]?\d\d:\d\d)|(?=-\d\d?[./]\d))"  # a time or a second date may follow
)

# In a tie, the first wins. Groups a and b are day and month in either order.
_PATTERNS = [
    (form, re.compile(_START + pattern + _END))
    for form, pattern in (
        (Form.FULL, rf"{_LONG_YEAR}{_MARK}(?P<m>\d\d?){_MARK}{_DAY}"),
        (Form.FULL, rf"(?P<a>\d\d?){_MARK}(?P<b>\d\d?){_MARK}{_YEAR}"),
        (Form.FULL, rf"{_DAY}{_BY_NAME}{_NAME}{_BY_NAME}{_YEAR}"),
        (Form.FULL, rf"{_NAME}{_BY_NAME}{_DAY}[ ,./'-]{{1,2}}{_YEAR}"),
        (Form.FULL, rf"{_LONG_YEAR}{_BY_NAME}{_NAME}{_BY_NAME}{_DAY}"),
        (Form.MONTH, rf"(?P<a>\d\d)[ ./-]{{1,2}}(?P<b>\d\d)[ ./-]{{1,2}}{_LONG_YEAR}"),
        (Form.MONTH, rf"{_LONG_YEAR} (?P<m>\d\d) (?P<d>\d\d)(?!:)"),
        (Form.DIGITS, rf"(?P<a>\d\d)[ ./-]{{1,2}}(?P<b>\d\d)[ ./-]{{1,2}}{_YEAR}"),
        (Form.MONTH, rf"{_NAME}{_BY_NAME}{_LONG_YEAR}"),
        (Form.MONTH, rf"(?P<m>\d\d?){_MARK}{_LONG_YEAR}"),
        (Form.MONTH, rf"{_LONG_YEAR}(?:{_MARK}(?=\d))(?P<m>\d\d)"),
        (Form.MONTH, rf"{_LONG_YEAR}{_BY_NAME}{_NAME}"),
        (Form.PARTIAL, rf"{_DAY}{_BY_NAME}{_NAME}"),
        (Form.PARTIAL, rf"{_NAME}{_BY_NAME}(?P<n>\d\d?)(?:st|nd|rd|th)?(?!:)"),
        (Form.PARTIAL, r"(?P<m>\d\d|\d(?=/)) ?[/-] ?(?P<n>\d\d)"),
        (Form.PARTIAL, r"(?P<d>\d\d) ?[/-] ?(?P<m>\d\d)"),
        (Form.DIGITS, r"(?P<a>\d\d)(?P<b>\d\d)(?P<y>(?:20)?\d\d)"),
        (Form.DIGITS, rf"{_LONG_YEAR}(?P<m>\d\d)(?P<d>\d\d)?"),
        (Form.DIGITS, rf"(?P<m>\d\d) ?{_LONG_YEAR}"),
        (Form.DIGITS, r"(?P<m>\d\d)[. ](?P<n>\d\d)(?!:)"),
        (Form.DIGITS, r"(?P<d>\d\d)\.(?P<m>\d\d)"),
    )
]


def _meanings(fields: dict[str, str | None]) -> frozenset[tuple[int, int, int]]:
    """A year that isn't printed is 0, and so is a day."""
    numbers = {key: _MONTH_NUMBERS.get(text) or int(text) for key, text in fields.items() if text}
    year, day = numbers.get("y", numbers.get("n", 0)), numbers.get("d", 1)
    if "a" in numbers:
        a, b = numbers["a"], numbers["b"]
        orders = [(year, b, a), (year, a, b), *([(a, b, year)] if a else [])]
    else:
        orders = [(year, numbers["m"], day)]
    valid = ((y, m, d) for y, m, d in orders if 1 <= m <= 12 and 1 <= d <= 31)
    return frozenset((y + 2000 * (0 < y < 100), m, d) for y, m, d in valid)


def _candidates(text: str) -> Iterator[Date]:
    for form, pattern in _PATTERNS:
        start = 0
        while match := pattern.search(text, start):
            if meanings := _meanings(match.groupdict()):
                yield Date(match.span(), form, meanings)
            start = match.start() + 1


def dates_in(text: str) -> list[Date]:
    """The dates of a folded text, in order. Of two that overlap, the longer is kept."""
    taken, dates = bytearray(len(text)), []
    # A full date comes first, so that the time or the lot number beside it can't take a part of it.
    for date in sorted(_candidates(text), key=_precedence):
        start, end = date.place
        if not any(taken[start:end]):
            taken[start:end] = b"\1" * (end - start)
            dates.append(date)
    return sorted(dates)


def _precedence(date: Date) -> tuple[bool, bool, int, int]:
    start, end = date.place
    return date.form is not Form.FULL, date.form < Form.MONTH, start - end, start
