"""How often the first answer is right: totals and dates on receipts, expiry on drawn packs."""

import argparse
import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgeread import Reader, Reading
from edgeread.language.questions import find
from export.measure.evaluate import decoded
from export.measure.trials.printer import Printer
from export.measure.trials.studio import INK, PAPER, Pixels, Print

COLUMNS = ("right", "right, doubtful", "wrong, doubtful", "wrong", "none")
# The labels of a lot, of the date of manufacture and of the expiry date.
WORDINGS = (
    ("LOT", "MFG", "EXP"),
    ("Batch No.", "Mfd.", "Expiry date"),
    ("Lot", "Packed on", "Best before"),
    ("BATCH", "PROD", "USE BY"),
    ("LOTE", "FAB", "CAD"),
    ("Lote", "Envasado", "Consumir antes del"),
    ("Lot", "Fabriqué le", "À consommer avant le"),
    ("LOT", "FAB", "DLC"),
    ("Ch.-B.", "Hergestellt", "Verwendbar bis"),
    ("Charge", "Abgepackt am", "MHD"),
)
FORMATS = ("%d/%m/%Y", "%d.%m.%y", "%m/%Y", "%Y-%m-%d", "%d %b %Y", "%m/%y", "%b %Y", "%d %m %Y")


def _value(text: str, question: str) -> str:
    """A total without its currency or the zeros that end its decimals, or a date without marks."""
    if question != "total":
        return re.sub(r"\W", "", text).lower()
    whole, _, decimals = re.sub(r"[^\d.]", "", re.sub(r",(?=\d\d\b)", ".", text)).partition(".")
    return f"{whole}.{decimals.rstrip('0')}"


def verdict(reading: Reading, question: str, wanted: str) -> str:
    answers = find(reading, question)
    if not answers:
        return "none"
    right = _value(answers[0].text, question) == _value(wanted, question)
    return ("right" if right else "wrong") + ", doubtful" * answers[0].doubtful


def ink_jet(rng: random.Random, lines: Sequence[str]) -> Pixels:
    """Each pixel of a small bitmap font becomes a drop of ink, a little out of place."""
    pattern = Image.new("1", (6 * max(map(len, lines)) + 12, 11 * len(lines) + 10))
    for row, line in enumerate(lines):
        ImageDraw.Draw(pattern).text((6, 5 + 11 * row), line, 1, ImageFont.load_default_imagefont())
    pitch, radius = 8, rng.choice((3, 4, 5))
    card = np.full((pitch * pattern.height, pitch * pattern.width, 3), PAPER, np.uint8)
    for y, x in np.argwhere(np.asarray(pattern)).tolist():
        centre = pitch * x + rng.randint(-1, 1), pitch * y + rng.randint(-1, 1)
        cv2.circle(card, centre, radius, INK, cv2.FILLED, cv2.LINE_AA)
    scale = rng.uniform(0.35, 0.7)
    return cv2.resize(card, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def pack(seed: str, dotted: bool) -> tuple[Pixels, str]:
    """A photo of a lot number and two dates in any order, and the expiry date as printed."""
    printer = Printer(seed)
    rng, made = printer.rng, date(2026, 1, 1) + timedelta(printer.rng.randrange(700))
    style, colon = rng.choice(FORMATS), rng.choice(("", ":"))
    lot = printer.filled(("######", "A####", "##K###", made.strftime("%y%m%d")))
    values = lot, made.strftime(style), (made + timedelta(rng.randint(40, 1100))).strftime(style)
    rows = rng.sample(list(zip(rng.choice(WORDINGS), values, strict=True)), 3)
    if dotted:
        card = ink_jet(rng, [f"{label}{colon} {value}".upper() for label, value in rows])
        return printer.photo(card), values[-1]
    tab = rng.choice((0, max(printer.width(label) for label, _ in rows) + 2))
    prints = [Print("Oat biscuits 250 g", 0, -3, 1.4)]
    for row, (label, value) in enumerate(rows):
        prints.append(Print(label + colon, 0, 1.9 * row))
        prints.append(Print(value, tab or printer.width(f"{label}{colon} "), 1.9 * row))
    return printer.photo(printer.card(prints, rng.uniform(14, 32))), values[-1]


Trial = tuple[str, str, Reading, str]  # its row in the table, question, reading and right answer


def receipts(reader: Reader, folder: Path) -> Iterator[Trial]:
    truth = json.loads((folder / "values.json").read_text())
    for photo, pixels in decoded(folder):
        reading, values = reader.read(pixels), truth[photo.path.stem]
        yield from (
            (key, key, reading, values[key]) for key in ("total", "date") if values.get(key)
        )


def packs(reader: Reader, count: int, seed: int) -> Iterator[Trial]:
    for kind in "type", "ink-jet":
        for number in range(count):
            photo, expiry = pack(f"{seed} {kind} {number}", kind == "ink-jet")
            yield f"expiry, {kind}", "expiry", reader.read(photo), expiry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="of receipts, with a values.json")
    parser.add_argument("--packs", type=int, default=60, help="of each kind of print")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--preset", default="default")
    parser.add_argument("--misses", action="store_true", help="print what was read for each")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader(options.preset)
    trials = [*receipts(reader, options.folder)] if options.folder else []
    tallies: dict[str, Counter[str]] = {}
    for row, question, reading, wanted in [*trials, *packs(reader, options.packs, options.seed)]:
        outcome = verdict(reading, question, wanted)
        tallies.setdefault(row, Counter())[outcome] += 1
        if options.misses and not outcome.startswith("right"):
            print(f"{row}: {outcome}: {wanted} in {reading.text!r}", file=sys.stderr)
    print(f"{'%':16}", *(f"{name:>16}" for name in ("count", *COLUMNS)))
    for row, tally in tallies.items():
        shares = (f"{100 * tally[name] / tally.total():16.1f}" for name in COLUMNS)
        print(f"{row:16}", f"{tally.total():16}", *shares)


if __name__ == "__main__":
    main()
