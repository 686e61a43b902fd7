"""Which of the printed dates is a document's own, and which is the end of a pack's life."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import groupby, pairwise, zip_longest
from typing import NamedTuple

from edgeread.language.answers import MOST_ANSWERS, Answer, Print, Range, distinct, labels
from edgeread.language.dates import Date, Form, dates_in


class Kind(Enum):
    EXPIRY = auto()
    SELL_BY = auto()
    MADE = auto()
    LOT = auto()
    OTHER = auto()  # a date, but not the document's
    DATE = auto()


_LABELS = {
    Kind.EXPIRY: labels(
        "exp, expiry, expires, expire, expiration, exp date, exp dt, expiry date, expiration date, "
        "date of expiry, expires on, use by, use by date, used by, use before, best before, "
        "best before end, best before date, best by, best if used by, consume by, consume before, "
        "b b, b b e, bbd, valid until, valid thru, valid to, do not use after, "
        "cad, caducidad, caduca, fecha de caducidad, vence, venc, vto, vencimiento, "
        "fecha de vencimiento, consumir antes de, consumir antes del, consumo preferente, "
        "consumir preferentemente, consumir preferentemente antes de, cons pref, valido hasta, "
        "consumir preferentemente antes del, consumir preferentemente antes del fin de, "
        "a consommer, a consommer avant, a consommer avant le, a consommer jusqu au, "
        "a consommer de preference avant, a consommer de preference avant le, a utiliser avant, "
        "a consommer de preference avant fin, meilleur avant, peremption, date de peremption, "
        "avant le, avant fin, antes del, consumir antes, "
        "date d expiration, date limite de consommation, valable jusqu au, dlc, ddm, dluo, "
        "mhd, haltbar, haltbar bis, mindestens haltbar bis, mindestens haltbar bis ende, "
        "verwendbar bis, verw bis, zu verbrauchen bis, verbrauchen bis, verfall, verfalldatum, "
        "verfallsdatum, ablaufdatum, mindesthaltbarkeitsdatum, gultig bis"
    ),
    Kind.SELL_BY: labels("sell by, display until, zu verkaufen bis, a vendre jusqu au"),
    Kind.MADE: labels(
        "mfg, mfd, mfr, manuf, manufactured, manufacture, manufacturing, mfg date, mfg dt, "
        "manufacture date, manufacturing date, date of manufacture, dom, made, made on, prod, prd, "
        "pro, prod date, produced, production, production date, packed, packed on, pkd, pack date, "
        "packing date, baked, bottled, fab, fabr, fabricado, fabricacion, fecha de fabricacion, "
        "elab, elaborado, elaboracion, fecha de elaboracion, envasado, fecha de envasado, "
        "fabrique, fabrication, date de fabrication, emballe, conditionne, produit le, "
        "date de production, herst, hergestellt, herstelldatum, herstellungsdatum, abgepackt, "
        "verpackt, abgefullt, produziert, produktionsdatum"
    ),
    Kind.LOT: labels("lot, lot no, lote, batch, batch no, b no, bn, charge, ch b, los"),
    Kind.OTHER: labels(
        "due, due date, due by, pay by, birth, date of birth, birth date, dob, born, "
        "since, period, from, until, before, next, return by, delivery date, nacimiento, "
        "fecha de nacimiento, naissance, date de naissance, echeance, date d echeance, "
        "geburtsdatum, fallig, fallig am, zahlbar bis"
    ),
    Kind.DATE: labels(
        "date, dated, bill date, invoice date, issue date, date of issue, statement date, issued, "
        "fecha, emision, datum, rechnungsdatum, belegdatum, date de facture"
    ),
}
# Ink-jet printers shorten labels to a letter, which counts only just before a date.
_INITIAL = re.compile(r"(?<!\w)(exp|mfg|[evpmfl])[:. ]{0,2}$")
_INITIALS = {"e": Kind.EXPIRY, "v": Kind.EXPIRY, "l": Kind.LOT} | dict.fromkeys("pmf", Kind.MADE)
_NOT_A_LABEL = re.compile(r" (?:in|by|for|en|par|por|von)\b(?![\W]*\d)")  # as in "made in Peru"
_LEADS_IN = re.compile(r"\b(?:is|is on|was|by|for|to|bis|zum|hasta el) $")
_TIME = re.compile(r"\d:\d\d|\dh\d\d")
_NOTHING_BETWEEN = re.compile(r"(?:[\W_]|\b(?:on|le|el|am|de|del|end|fin|ende|no)\b)*")

# A score for being the document's own date is the sum of these.
LABELLED, TIMED, REPEATED, IN_SENTENCE, GLUED, OTHER_LABEL = 3, 2, 1, -3, -3, -4
POINTER_LENGTH = 25  # characters
LONGEST_RUN = 5  # of labels that wait for their dates


class Label(NamedTuple):
    place: Range
    kind: Kind


class Labelled(NamedTuple):
    date: Date
    label: Label | None
    sure: bool  # that the label is this date's

    @property
    def kind(self) -> Kind | None:
        return self.label.kind if self.label else None


def _labels_in(text: str, dates: Sequence[Date]) -> list[Label]:
    """In order. Of two that overlap, the earlier or else the longer is kept."""
    found = [Label(m.span(), kind) for kind, words in _LABELS.items() for m in words.finditer(text)]
    found = [label for label in found if not _NOT_A_LABEL.match(text, label.place[1])]
    for start, _ in (date.place for date in dates if date.form > Form.DIGITS):
        if initial := _INITIAL.search(text, max(start - 3, 0), start):
            found.append(Label(initial.span(1), _INITIALS[initial[1][0]]))
    kept: list[Label] = []
    for label in sorted(found, key=lambda label: (label.place[0], -label.place[1])):
        if not kept or label.place[0] >= kept[-1].place[1]:
            kept.append(label)
    return kept


def _adjoin(printed: Print, label: Label, date: Date) -> bool:
    return bool(_NOTHING_BETWEEN.fullmatch(printed.folded, label.place[1], date.place[0]))


def _lines_between(printed: Print, label: Label, date: Date) -> int:
    return printed.line_number(date.place[0]) - printed.line_number(label.place[1] - 1)


def _is_lot_number(printed: Print, run: Sequence[Label], date: Date) -> bool:
    """Whether a lot's label claims it. After "EXP/LOT" the date comes first."""
    if not run or run[-1].kind is not Kind.LOT or not _adjoin(printed, run[-1], date):
        return False
    between = printed.folded[run[-2].place[1] : run[-1].place[0]] if len(run) > 1 else ""
    return date.form is Form.DIGITS or between.strip(" .") != "/"


def _paired(printed: Print, run: Sequence[Label], dates: Sequence[Date]) -> Iterator[Labelled]:
    """Labels with no date among them, and the dates from there to the next label."""
    dated = [label for label in run if label.kind is not Kind.LOT]
    if len(dated) > 1 and dated[-1].kind is Kind.DATE and dated[-2].kind is Kind.EXPIRY:
        # As in "best before: see the date below".
        dated = dated[:-1] if dated[-1].place[0] - dated[-2].place[1] < POINTER_LENGTH else dated
    plain = [date for date in dates if date.form > Form.DIGITS]
    headings = [own for own in dated if _lines_between(printed, own, dates[0]) <= len(plain)]
    if len({label.kind for label in headings}) == len(headings) == len(plain) > 1:
        yield from (Labelled(date, own, True) for own, date in zip(headings, plain, strict=True))
        return
    if _is_lot_number(printed, run, dates[0]):
        yield Labelled(dates[0], run[-1], True)
        plain = [date for date in plain if date != dates[0]]
    elif dated and _adjoin(printed, dated[-1], dates[0]):
        line = printed.line_number(dates[0].place[0])
        if not plain or printed.line_number(plain[0].place[0]) > line:
            plain.insert(0, dates[0])  # bare digits are a date where a label says so
    if dated and plain:
        label, date = dated[-1], plain.pop(0)
        lines = _lines_between(printed, label, date)
        yield Labelled(date, label, lines == 0 or (lines == 1 and not plain))
    yield from (Labelled(date, None, True) for date in plain)


def _labelled_after(printed: Print, marks: Sequence[Date | Label]) -> Iterator[Labelled]:
    """The dates of lines such as "06/2028 EXP", if there are several, so that it is a style."""
    found = [
        Labelled(date, label, True)
        for date, label in pairwise(marks)
        if isinstance(date, Date)
        and isinstance(label, Label)
        and printed.line_range(date.place[0]) == (date.place[0], label.place[1])
    ]
    yield from found if len(found) > 1 else ()


def _labelled_dates(printed: Print) -> list[Labelled]:
    dates = dates_in(printed.folded)
    marks: list[Date | Label] = [*dates, *_labels_in(printed.folded, dates)]
    marks.sort(key=lambda mark: mark.place)
    result = list(_labelled_after(printed, marks))
    used = {mark.place for item in result for mark in item[:2] if mark}
    marks = [mark for mark in marks if mark.place not in used]
    run: list[Label] = []
    for _, group in groupby(marks, type):
        own = list(group)
        if dates := [mark for mark in own if isinstance(mark, Date)]:
            paired = list(_paired(printed, run, dates))
            result += paired
            if any(item.kind is not Kind.LOT for item in paired):
                run = []
        else:
            run = [*run, *(mark for mark in own if isinstance(mark, Label))][-LONGEST_RUN:]
    return result


def _answer(printed: Print, item: Labelled, disputed: bool) -> Answer:
    return printed.answer(item.date.place, item.label.place if item.label else None, disputed)


def _is_earlier(date: Date, other: Date) -> bool:
    """However either is read."""
    return min(date.meanings)[0] > 0 and max(date.meanings) < min(other.meanings)


def _latest_bare(printed: Print, items: Sequence[Labelled]) -> list[Labelled]:
    """Where the label wasn't read: a date after that of manufacture, or a lot's later date."""
    bare = [item.date for item in items if not item.label and item.date.form >= Form.MONTH]
    made = [item.date for item in items if item.kind is Kind.MADE]
    if not made and len(bare) == 2 and _LABELS[Kind.LOT].search(printed.folded):
        made = [min(bare, key=lambda date: min(date.meanings))]
    later = (date for date in bare for day in made[:1] if max(date.meanings) > max(day.meanings))
    return [Labelled(date, None, False) for date in later]


def find_expiry(printed: Print) -> tuple[Answer, ...]:
    items = _labelled_dates(printed)
    made = [item.date for item in items if item.kind is Kind.MADE]
    chosen = [item for item in items if item.kind is Kind.EXPIRY]
    chosen = chosen or [item for item in items if item.kind is Kind.SELL_BY]
    chosen = chosen or _latest_bare(printed, items)
    chosen = sorted(chosen, key=lambda item: (not item.sure, -item.date.form))[:MOST_ANSWERS]
    rivals = len({item.date.meanings for item in chosen if item.sure}) > 1
    return distinct(
        _answer(
            printed, item, rivals or not item.sure or any(_is_earlier(item.date, d) for d in made)
        )
        for item in chosen
    )


def _is_glued(printed: Print, item: Labelled) -> bool:
    """Whether a letter touches it: that may be its first digit, misread, or make it a code."""
    start = item.date.place[0]
    label_end = item.label.place[1] if item.label else None
    return start != label_end and printed.folded[start - 1 : start].isalpha()


def _one_digit_apart(printed: Print, item: Labelled, other: Labelled) -> bool:
    """As two readings of one date are, if one is wrong."""
    texts = [printed.text[slice(*own.date.place)] for own in (item, other)]
    return sum(a != b for a, b in zip_longest(*texts)) == 1


def _merit(printed: Print, item: Labelled, counts: Counter[object]) -> int:
    start, end = item.date.place
    line_start, line_end = printed.line_range(start)
    timed = _TIME.search(printed.folded, max(line_start, start - 30), min(line_end, end + 30))
    own = item.kind is Kind.DATE
    return (
        LABELLED * own
        + OTHER_LABEL * (item.label is not None and not own)
        + IN_SENTENCE
        * bool(not item.label and _LEADS_IN.search(printed.folded[line_start:start][-9:]))
        + GLUED * _is_glued(printed, item)
        + TIMED * bool(timed)
        + REPEATED * (counts[item.date.meanings] > 1)
    )


def find_dates(printed: Print) -> tuple[Answer, ...]:
    """The document's own date first. Any other comes with its label."""
    items = [
        item if item.sure else Labelled(item.date, None, True) for item in _labelled_dates(printed)
    ]
    items = [
        item
        for item in items
        if item.kind is not Kind.LOT and (item.date.form is Form.FULL or item.kind is Kind.DATE)
    ]
    counts = Counter[object](item.date.meanings for item in items)
    merits = {item: _merit(printed, item, counts) for item in items}
    ranked = sorted(items, key=lambda item: (item.date.form is not Form.FULL, -merits[item]))
    ranked = ranked[:MOST_ANSWERS]
    answers = []
    for item in ranked:
        others = [other for other in ranked if not other.date.meanings & item.date.meanings]
        rivalled = any(o.kind is item.kind and merits[o] >= merits[item] for o in others)
        rivalled |= any(not o.label and _one_digit_apart(printed, item, o) for o in others)
        broken = item.date.form is not Form.FULL or _is_glued(printed, item)
        answers.append(_answer(printed, item, rivalled or broken))
    return distinct(answers)
