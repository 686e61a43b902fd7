"""The total of a receipt or a bill: the amount whose label, place and arithmetic agree best."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from edgeread.language.answers import MOST_ANSWERS, Answer, Print, Range, distinct, labels


class Kind(Enum):
    FINAL = auto()  # what is to be paid
    TOTAL = auto()
    PAYMENT = auto()
    CHANGE = auto()
    ROUNDING = auto()
    OTHER = auto()


_FINAL = labels(
    "grand total, amount due, amt due, balance due, total due, now due, payment due, to pay, "
    "please pay, you owe, payable, nett total, total rounded, rounded total, after rounding, "
    "after adj, final total, new balance, a pagar, importe total, a payer, a regler, ttc, "
    "montant du, total du, zu zahlen, zahlbetrag, endbetrag, endsumme, gesamtbetrag, "
    "rechnungsbetrag, gesamtsumme"
)
_TOTAL = labels(
    "total, totals, totale, totaal, tota, otal, totl, ttl, tl, tot, amount, amt, due, net, nett, "
    "balance, gross, importe, montant, somme, summe, gesamt, betrag, brutto"
)
_PART = labels(
    "sub, subtotal, sous total, zwischensumme, excl, exclude, excluded, excluding, exclusive, ex, "
    "before, ht, netto, base, qty, quantity, saving, savings, saved, discount, disc, points, "
    "point, tip, tips, gratuity, previous, last, minimum, deposit, supplies, taxable, descuento, "
    "remise, rabatt, anterior, precedent, overdue, count"
)
_TAX = labels("tax, taxes, gst, 6st, sst, hst, vat, iva, tva, mwst, ust, steuer")
_WITH_TAX = re.compile(r"(?<![a-z])(?:[il1]nc|ink[l1]|with|after|con |avec|mit )")
_TAX_WITHIN = labels("includes, included, enthalten, enth, dont")  # and then the tax's own amount
_PAYMENT = labels(
    "cash, tender, tendered, paid, pay, payment, received, card, visa, master, mastercard, amex, "
    "debit, credit, efectivo, tarjeta, entregado, especes, carte, cb, bar, gegeben, karte, ec"
)
_CASH = labels("cash, tender, tendered, efectivo, entregado, especes, bar, gegeben")
_CHANGE = labels("change, cambio, vuelto, rendu, monnaie, ruckgeld, zuruck, wechselgeld")
_ROUNDING = labels("rounding, round, rnd, adj, adjustment, redondeo, arrondi, rundung")

_SYMBOL = "[$£€¥₹₺]"
_THOUSANDS = r"\d{1,3}(?:[,.']\d{3})+|\d{1,3}(?: \d{3})+(?=,)|\d{1,2}(?:,\d\d)+,\d{3}"
_AMOUNT = re.compile(
    rf"(?:(?<![\w-])- ?)?(?:{_SYMBOL} ?-?)?(?<!\d)(?<!\d[.,/:])"
    rf"(?P<whole>{_THOUSANDS}|\d{{1,9}}|(?<= )(?=\.\d))(?P<cents> ?[.,·] ?\d\d|[.,]\d(?![\d.,]))?"
    rf"(?!\d|[.,/:]\d| ?%)(?: ?{_SYMBOL}(?! ?\d))?(?:-(?!\S)| cr\b)?"
)
_CURRENCY_BEFORE = re.compile(r"\b(?:rm|rs|eur|usd|gbp|chf|inr|jpy)[.: ]*$")

# A candidate's score is the sum of these.
FINAL_LABEL, TOTAL_LABEL = 3.0, 2.0
PAID = 2.5  # it is what was handed over, less any change
REPEATED = 0.5  # another row has the same amount
LAST = 1.2  # no other total lies between it and the payment: tax and rounding are in it
AFTER_PAYMENT = -1.5  # what follows the change is usually a summary of tax
SEVERAL_AMOUNTS = -1.5  # as in that summary
NOTHING = -3.0  # a balance of zero, on a receipt that has been paid
PAYMENT_ALONE = 0.5  # offered, with doubt, where no total was read
SURE = 1.0  # the lead over any other amount that an answer needs, and its least score
LARGEST_ROUNDING = 99  # in cents


class Row(NamedTuple):
    kind: Kind
    label: Range
    value: Range
    cents: int  # without its sign
    amounts: int  # on its line
    exact: bool  # it has two decimals or a currency, so it isn't a count or a misreading


def _kind(label: str) -> Kind:
    final, total = _FINAL.search(label), _TOTAL.search(label)
    if _CHANGE.search(label):
        return Kind.CHANGE
    if _PART.search(label) and not (final and "after" in label):
        return Kind.OTHER
    if _TAX.search(label) and (_TAX_WITHIN.search(label) or not _WITH_TAX.search(label)):
        return Kind.OTHER
    if final:
        return Kind.FINAL
    if _PAYMENT.search(label):
        return Kind.PAYMENT
    if _ROUNDING.search(label):
        return Kind.ROUNDING
    return Kind.TOTAL if total else Kind.OTHER


def _is_money(match: re.Match[str]) -> bool:
    before = match.string[max(match.start() - 8, 0) : match.start()]
    return bool(match["cents"] or re.search(_SYMBOL, match[0]) or _CURRENCY_BEFORE.search(before))


def _row(text: str, label: Range, amounts: Sequence[re.Match[str]]) -> Row:
    """Of the last amount. Earlier ones may have a label of their own."""
    last = amounts[-1]
    decimals = re.sub(r"\D", "", last["cents"] or "00")
    cents = int(re.sub(r"\D", "", last["whole"]) + decimals.ljust(2, "0"))
    kind = _kind(text[slice(*label)])
    if kind is Kind.ROUNDING and cents > LARGEST_ROUNDING:
        kind = Kind.TOTAL
    return Row(
        kind, label, last.span(), cents, len(amounts), len(decimals) == 2 and _is_money(last)
    )


def _is_label(line: str) -> bool:
    """As opposed to a row of headings, such as "item qty amount"."""
    return len(line.split()) <= (6 if _FINAL.search(line) else 2)


def _rows(text: str) -> Iterator[Row]:
    """Each amount with a label before it or, if it is alone on its line, over it."""
    over: Range | None = None
    for line in re.finditer(r".+", text):
        numbers = list(_AMOUNT.finditer(text, *line.span()))
        amounts = [number for number in numbers if _is_money(number)]
        if not amounts and len(numbers) == 1 and numbers[0].end() == line.end():
            label = text[line.start() : numbers[0].start()]
            amounts = numbers if _TOTAL.fullmatch(label.strip(" :")) or _FINAL.search(label) else []
        start, group = line.start(), list[re.Match[str]]()
        for amount, following in zip(amounts, [*amounts[1:], None], strict=False):
            group.append(amount)
            if not following or re.search("[a-z]{4}", text[amount.end() : following.start()]):
                bare = not re.search("[a-z]{3}", text[start : group[0].start()])
                yield _row(text, over if bare and over else (start, group[0].start()), group)
                start, group = amount.end(), []
        over = line.span() if not numbers and _is_label(line[0]) else None


def _paid(rows: Sequence[Row]) -> set[int]:
    """What the payments come to: each by itself, or less the change, if any was given."""
    change = next((row.cents for row in rows if row.kind is Kind.CHANGE), 0)
    return {row.cents - change for row in rows if row.kind is Kind.PAYMENT and row.cents > change}


def _unlabelled(text: str, rows: Sequence[Row]) -> dict[Row, float]:
    """Where a total's label was misread, the payment still points to it. Cash may be more."""
    end = next((n for n, row in enumerate(rows) if row.kind is Kind.CHANGE), 0)
    paid = _paid(rows)
    agreeing = [row for row in rows[:end] if row.kind is Kind.OTHER and row.cents in paid]
    if agreeing and len(paid) == 1:
        return {agreeing[-1]: PAID}
    payments = [row for row in rows if row.kind is Kind.PAYMENT and row.cents in paid]
    return {row: PAYMENT_ALONE for row in payments if not _CASH.search(text[slice(*row.label)])}


def _scores(rows: Sequence[Row]) -> dict[Row, float]:
    places = [n for n, row in enumerate(rows) if row.kind in (Kind.FINAL, Kind.TOTAL)]
    paying = (n for n, row in enumerate(rows) if row.kind in (Kind.PAYMENT, Kind.CHANGE))
    end = next((n for n in paying if places and n > places[0]), len(rows))
    last = max(
        (n for n in places if n < end and rows[n].amounts == 1 and rows[n].cents), default=-1
    )
    paid, counts = _paid(rows), Counter(row.cents for row in rows)
    return {
        rows[n]: (FINAL_LABEL if rows[n].kind is Kind.FINAL else TOTAL_LABEL)
        + PAID * (rows[n].cents in paid)
        + REPEATED * (counts[rows[n].cents] > 1)
        + LAST * (n == last)
        + AFTER_PAYMENT * (n > end)
        + SEVERAL_AMOUNTS * (rows[n].amounts > 1)
        + NOTHING * (rows[n].cents == 0)
        for n in places
    }


def _contradicted(row: Row, rows: Sequence[Row]) -> bool:
    """Whether the payment and change, or a rounding that comes after it, give another total."""
    paid = _paid(rows)
    if row.cents in paid:
        return False
    changed = bool(paid) and any(other.kind is Kind.CHANGE for other in rows)
    following = rows[rows.index(row) + 1 :][:1]
    return changed or any(other.kind is Kind.ROUNDING and other.cents for other in following)


def find_totals(printed: Print) -> tuple[Answer, ...]:
    rows = list(_rows(printed.folded))
    scores = _scores(rows)
    if not _paid(rows) & {row.cents for row in scores}:
        scores = _unlabelled(printed.folded, rows) | scores
    ranked = sorted(scores, key=lambda row: (-scores[row], -row.value[0]))[:MOST_ANSWERS]
    answers = []
    for row in ranked:
        rival = max((scores[other] for other in ranked if other.cents != row.cents), default=0)
        unsure = not row.exact or scores[row] - max(rival, 0) < SURE or _contradicted(row, rows)
        answers.append(printed.answer(row.value, row.label, unsure))
    return distinct(answers)
