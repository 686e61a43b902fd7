"""Totals, dates, expiry dates and words, found in readings."""

import json
import random

import pytest

from edgeread.cli import formats
from edgeread.language.questions import find
from edgeread.results import Reading
from edgeread.speech.wording import spoken_answer
from typeset import block


def reading(text):
    return Reading(999, 999, (block(text),))


def best(text, question):
    """The first answer, after a question mark if it is doubtful."""
    return next(("?" * a.doubtful + a.text for a in find(reading(text), question)), None)


@pytest.mark.parametrize(
    ("printed", "total"),
    [
        ("Subtotal 9.00\nTax 0.72\nTotal $9.72\nCash 20.00\nChange 10.28", "$9.72"),
        ("Total excl. VAT 10.00\nTotal VAT 2.00\nTotal incl. VAT 12.00", "12.00"),
        ("Total 4.98\nRounding 0.02\nTotal 5.00", "5.00"),
        ("Total 7.00\nCard 7.00\nTotal savings 1.20\nTotal 6.60 0.40", "7.00"),
        ("Total 31.20\nVisa 31.20\nBalance due 0.00", "31.20"),
        ("Previous balance £80.00\nTotal charges £62.60\nAmount due\n£142.60", "£142.60"),
        ("Total HT 1 000,00 €\nTVA 200,00 €\nNet à payer 1 200,00 €", "1 200,00 €"),
        ("Zwischensumme 3,10\nSUMME EUR 1.203,49\nBar 1.205,00\nRückgeld 1,51", "1.203,49"),
        ("Base 5,00\nIVA 21% 1,05\nTOTAL A PAGAR 6,05", "6,05"),
        ("T0TAL 3.50", "3.50"),
        ("Total -£4.00", "-£4.00"),
        ("Total ₹1,23,450", "₹1,23,450"),
        ("Total saved 0.50 Total 8.00", "8.00"),
        ("Tea 2.00\nT L 2.20\nCash 5.00\nChange 2.80", "2.20"),
        ("Net 10.00\nVAT 2.00\nGross 12.00", "12.00"),
        ("Tea 2.00\nVisa 4.00", "?4.00"),
        ("Total ?8.00", "?8.00"),
        ("Total … 8.00", "?8.00"),
        ("Total 450", "?450"),
        ("Total 18.00\nCash 20.00\nChange 7.00", "?18.00"),
        ("Total 4.98\nRounding 0.02", "?4.98"),
        ("Subtotal 9.00\nTotal …\nCash 20.00", None),
        ("Total items 3\nTea 2.00\nTotal 12.03.2027", None),
    ],
)
def test_total(printed, total):
    assert best(printed, "total") == total


@pytest.mark.parametrize(
    "date",
    [
        *("03/04/27", "3.4.2027", "12-31-2026", "2027-04-03", "3 April 2027", "Apr 3, 2027"),
        *("3rd of April 2027", "03APR27", "1er août 2027", "3. März 2027", "3 de abril de 2027"),
    ],
)
def test_a_date_is_given_as_it_is_printed(date):
    assert best(f"Tel 01.23.45.67.89\nTill 4 {date} 10:22\nTotal 3.10", "date") == date
    assert best(f"LOT 30417\nUse by {date}", "expiry") == date


@pytest.mark.parametrize(
    ("printed", "date"),
    [
        ("Due date 01/05/27\nBill date 03/04/27", "03/04/27"),
        ("Card expiry 30/09/28\n03/04/27 19:14", "03/04/27"),
        ("Date 03/04/202710:22", "03/04/2027"),
        ("3 April 2027\nYour visit is on 12 June 2027 at 10:20", "3 April 2027"),
        ("Bill date\tDue date\n03/04/27\t01/05/27", "03/04/27"),
        ("No 7 03/04/27\nC3/04/27 10:22", "03/04/27"),
        ("Pay before noon\nTea\nJam\nDate 03/04/27\n18/04/27 10:22", "03/04/27"),
        ("Date 03/04/27\nPrinted 08/04/27", "?03/04/27"),
        (
            "BB sauce 1.00\nTea 2.00\nJam 3.00\nTotal 6.00\nDate 03/04/27\n19/05/27 10:22",
            "03/04/27",
        ),
        ("Date ?03/04/27", "?03/04/27"),
        ("Date … 04/2027", "?04/2027"),
        ("03/04/27\n08/04/27", "?03/04/27"),
        ("Ref 45/67/89\nv1.2.3\n192.168.10.12\nOpen 24/7\nYou may 5", None),
    ],
)
def test_date(printed, date):
    assert best(printed, "date") == date


@pytest.mark.parametrize(
    ("printed", "expiry"),
    [
        ("LOT 12/25\nMFG 01/2026\nEXP 01/2028", "01/2028"),
        ("EXP:06/28 MFD:06/26 B.No 2406", "06/28"),
        ("MFG/EXP 02/26 02/29", "02/29"),
        ("LOT\tEXP\tMFG\nA1234\t05.2029\t05.2026", "05.2029"),
        ("Lot/Exp K77 11-2028", "11-2028"),
        ("P 14.06.26 09:46\nE 14.06.28 L2231", "14.06.28"),
        ("BB 23 11 27 09:46", "23 11 27"),
        ("EXP 280614\nLOT 260614", "280614"),
        ("USE BY 14 JUN\nPacked 10 JUN", "14 JUN"),
        ("8EST BEFORE END\nMAR 2028", "MAR 2028"),
        ("Lote 4411\nConsumir preferentemente\nantes del fin de: DIC 2027", "DIC 2027"),
        ("Fabriqué le 02/01/27\nÀ consommer jusqu’au 09/01/27", "09/01/27"),
        ("Ch.-B. 120327\nverw. bis 08.2029", "08.2029"),
        ("Best before: see lid\nMFG 01/02/26", None),
        ("Best before: see lid\nKeep cool\nand dry\n01/02/28", "?01/02/28"),
        ("Use by: see lid. Made in Peru\n01/02/28", "01/02/28"),
        ("14.06.28 EXP\n14.06.26 MFG", "14.06.28"),
        ("MFGJUN26 EXPJUN28", "JUN28"),
        ("EXP 00.12.27", None),
        ("EXP/LOT 06/28 120326", "06/28"),
        ("LOT/EXP 120326 06/28", "06/28"),
        ("MFG 01/02/26\nFXF 01/02/28", "?01/02/28"),
        ("LOT 44\n01/02/28\n01/02/26", "?01/02/28"),
        ("LOT 44\n01/02/26", None),
        ("A CONS OMMER AVANT LE 09/01/27", "09/01/27"),
        ("MFG 05/2028\nEXP 05/2026", "?05/2026"),
        ("EXP 06/28 |", "?06/28"),
        ("EXP …\nLOT 06/28", None),
        ("EXP\nLOT 120628", None),
        ("Date 03/04/27 10:22\nTotal 3.10", None),
    ],
)
def test_expiry(printed, expiry):
    assert best(printed, "expiry") == expiry


def test_words_are_found_by_line_and_said_by_sentence():
    label = reading(
        "Made in Peru. It does not\ncontain peanuts. Has CRÈME\nand 15 mg of sa1t. Nuts!"
    )

    def lines(words):
        return [answer.text for answer in find(label, words)]

    assert lines("nuts") == ["and 15 mg of sa1t. Nuts!", "contain peanuts. Has CRÈME"]
    assert lines("creme") == lines("contains") == ["contain peanuts. Has CRÈME"]
    assert lines("5 mg") == lines("Peru peanuts") == lines("no") == lines("...") == []
    assert spoken_answer("peanuts", find(label, "peanuts")) == "It does not contain peanuts."
    assert spoken_answer("eggs", ()) == "not found: eggs"


def test_an_answer_is_said_and_printed_with_its_label_and_doubt():
    bill = reading("Tea 2.00\nTOTAL DUE: ?-£2.00")
    answers = find(bill, "total")
    assert spoken_answer("total", answers) == "total due: possibly minus 2.00 pounds"
    assert spoken_answer("date", find(bill, "date")) == "no date found"
    assert list(formats.found_rows("text", bill, 1, answers)) == ["TOTAL DUE -£2.00"]
    [found] = json.loads(*formats.found_rows("json", bill, 1, answers))["found"]
    assert (found["text"], found["line"]) == ("-£2.00", "TOTAL DUE: -£2.00")
    assert (found["box"], found["doubtful"]) == ([list(c) for c in bill.words[-1].box], True)


def test_every_answer_is_part_of_its_line():
    rng = random.Random(0)
    pieces = "total exp lot mfg date cash change İ … 12 03 2027 1.50 / - . : £ may e".split()
    answered = 0
    for _ in range(500):
        text = "".join(rng.choice(pieces) + rng.choice(["", " ", " ", "\n"]) for _ in range(14))
        for question in "total", "date", "expiry", "may":
            for answer in find(reading(text.strip()), question):
                assert answer.text.strip()
                assert answer.text in answer.line.text
                answered += 1
    assert answered > 100
    assert [find(Reading(1, 1), question) for question in ("total", "date", "expiry")] == [()] * 3
