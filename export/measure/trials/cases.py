"""Photos and clips whose meaning hangs on order, on small marks or on a change.

Each kind is a function from a `Printer` to a `Case`. They need only the fonts in Debian's
fonts-dejavu-core, fonts-liberation2 and fonts-freefont-ttf, so tests can use them too.
"""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from export.measure.trials import studio, wording
from export.measure.trials.filming import FPS, Hand
from export.measure.trials.printer import DEJAVU, FRAME, Printer, bowed, paragraph
from export.measure.trials.studio import Pixels, Print

PAGE_FRAME = (1600, 1200)
ROW_PITCH, COLUMN_PITCH = 2.3, 8  # of a table, in capital heights


class Case(NamedTuple):
    units: list[str]  # the sentences, rows or signs, in reading order
    frames: Iterable[Pixels]  # a clip's can be gone through only once
    fps: Fraction | None = None  # None for a photo


def _wrapped(sentences: Sequence[str], letters: int) -> list[str]:
    return textwrap.wrap(" ".join(sentences), letters)


def prose(printer: Printer) -> Case:
    sentences = printer.sentences(5)
    prints = paragraph(_wrapped(sentences, 44), pitch=printer.rng.uniform(1.6, 2.1))
    return Case(sentences, [printer.photo(printer.card(prints, printer.rng.uniform(14, 26)))])


def letter(printer: Printer) -> Case:
    """A slightly curled sheet at eight megapixels."""
    sentences = printer.sentences(18)
    paragraphs = [_wrapped(sentences[start : start + 6], 66) for start in (0, 6, 12)]
    sheet = printer.card(paragraph([row for rows in paragraphs for row in (*rows, "")]), 32)
    return Case(sentences, [printer.photo(bowed(sheet, 25), (2448, 3264))])


def book(printer: Printer) -> Case:
    sentences = printer.sentences(8)
    page = printer.card(paragraph(_wrapped(sentences, 50)), 24)
    depth = printer.rng.choice((-1, 1)) * printer.rng.uniform(35, 65)
    return Case(sentences, [printer.photo(bowed(page, depth), PAGE_FRAME)])


def _side_by_side(printer: Printer, sentences: Sequence[str], gutter: float) -> Pixels:
    half = len(sentences) // 2
    left, right = _wrapped(sentences[:half], 32), _wrapped(sentences[half:], 32)
    start = max(map(printer.width, left)) + gutter
    return printer.card(paragraph(left) + paragraph(right, start), 22)


def columns(printer: Printer) -> Case:
    sentences = printer.sentences(8)
    sheet = _side_by_side(printer, sentences, printer.rng.uniform(1.5, 3))
    return Case(sentences, [printer.photo(sheet, PAGE_FRAME)])


def spread(printer: Printer) -> Case:
    """Two pages that both bow towards the spine."""
    sentences = printer.sentences(8)
    left, right = np.array_split(_side_by_side(printer, sentences, 5), 2, axis=1)
    depth = printer.rng.uniform(15, 35)
    pages = np.hstack([bowed(left, depth), bowed(right[:, ::-1], depth)[:, ::-1]])
    return Case(sentences, [printer.photo(pages, PAGE_FRAME)])


def _table(printer: Printer, value_columns: int, leaders: bool) -> Case:
    rng = printer.rng
    labels = rng.sample(wording.ROW_LABELS, rng.randint(4, 7))
    styles = rng.choices(wording.VALUES, k=value_columns)
    first_edge = max(map(printer.width, labels)) + COLUMN_PITCH * rng.uniform(1, 2)
    prints, units = [], []
    for row, label in enumerate(labels):
        values = [printer.filled(style) for style in styles]
        units.append(" ".join([label, *values]))
        room = first_edge - printer.width(f"{label}   {values[0]}")
        dots = " " + "." * int(room / printer.width(".")) if leaders else ""
        prints.append(Print(label + dots, 0, ROW_PITCH * row))
        for column, value in enumerate(values):
            right = first_edge + COLUMN_PITCH * column
            prints.append(Print(value, right - printer.width(value), ROW_PITCH * row))
    return Case(units, [printer.photo(printer.card(prints, rng.uniform(17, 24)))])


def rows(printer: Printer) -> Case:
    return _table(printer, 1, leaders=printer.rng.random() < 0.3)


def grid(printer: Printer) -> Case:
    return _table(printer, 3, leaders=False)


def _sign(printer: Printer, text: str) -> Case:
    return Case([text], [printer.photo(printer.sign(text, printer.rng.uniform(22, 46)))])


def symbols(printer: Printer) -> Case:
    text = printer.filled(wording.SYMBOLS)
    if "₹" in text or "₺" in text:  # which the other fonts lack
        printer.choose_font(DEJAVU)
    return _sign(printer, text)


def fractions(printer: Printer) -> Case:
    return _sign(printer, printer.filled(wording.FRACTIONS))


def cents(printer: Printer) -> Case:
    """A price whose cents are small and raised, with no point."""
    whole, part = printer.filled(("$#", "£#", "€1#", "$2#")), printer.filled(("#9", "#5", "#0"))
    prints = [Print(whole, 0, 0), Print(part, printer.width(whole) + 0.06, -0.5, 0.5)]
    card = printer.card(prints, printer.rng.uniform(55, 120))
    return Case([f"{whole}.{part}"], [printer.photo(card)])


def cut(printer: Printer) -> Case:
    """Most of a number's first digit is outside the frame."""
    text, unit = printer.filled(wording.AMOUNTS), printer.rng.uniform(28, 55)
    lost = studio.MARGIN + printer.width(text[0]) * printer.rng.uniform(0.6, 1)
    rest = printer.sign(text, unit)[:, round(lost * unit) :][:, : FRAME[0]]
    view, top = studio.backdrop(printer.rng, (), FRAME), printer.rng.randint(100, 400)
    view[top : top + len(rest), : rest.shape[1]] = rest
    return Case([text], [studio.expose(printer.rng, view)])


def covered(printer: Printer) -> Case:
    """A thumb on a number's first digit, or glare on a negation."""
    unit = printer.rng.uniform(26, 42)
    if printer.rng.random() < 0.5:
        text = printer.filled(wording.AMOUNTS)
        return Case([text], [printer.photo(printer.thumbed(text, unit))])
    parts = printer.rng.choice(wording.NEGATIONS)
    return Case(["".join(parts)], [printer.photo(printer.glared(*parts, unit))])


def _clip(printer: Printer, units: list[str], shots: Sequence[tuple[Pixels, float]]) -> Case:
    """Each shot is a view, and the seconds for which the camera is held on it."""
    hand = Hand(printer.rng, FRAME)
    views = [view for view, seconds in shots for _ in range(round(seconds * FPS))]
    frames = (hand.frame(view, number / FPS) for number, view in enumerate(views))
    return Case(units, frames, Fraction(FPS))


def held(printer: Printer) -> Case:
    sentences = printer.sentences(3)
    card = printer.card(paragraph(_wrapped(sentences, 38)), printer.rng.uniform(14, 25))
    return _clip(printer, sentences, [(printer.view(card), 3)])


def change(printer: Printer) -> Case:
    """A sign changes, in view or while the camera looks away."""
    texts = printer.rng.sample(printer.rng.choice(wording.CHANGES), 2)
    board = Print("", max(map(printer.width, texts)), 0)  # both cards get the wider one's size
    unit = printer.rng.uniform(28, 45)
    before, after = (printer.view(printer.card([Print(t, 0, 0), board], unit)) for t in texts)
    away = studio.backdrop(printer.rng, (), FRAME), printer.rng.choice((0, 1))
    return _clip(printer, texts, [(before, 2), away, (after, 2)])


def finger(printer: Printer) -> Case:
    """A thumb hides the first digit for a second."""
    text, unit = printer.filled(wording.AMOUNTS), printer.rng.uniform(28, 45)
    clear, hidden = map(printer.view, (printer.sign(text, unit), printer.thumbed(text, unit)))
    return _clip(printer, [text], [(clear, 1.5), (hidden, 1), (clear, 1.5)])


def slides(printer: Printer) -> Case:
    """A new sign in each frame, and a frame every three seconds."""
    texts = [before for before, _ in printer.rng.sample(wording.CHANGES, 5)]
    frames = (printer.photo(printer.sign(text, 40)) for text in texts)
    return Case(texts, frames, Fraction(1, 3))


Kind = Callable[[Printer], Case]
# The kinds in each group, and how many scenes of each a run has.
GROUPS: dict[str, dict[Kind, int]] = {
    "order": {prose: 20, letter: 4, book: 10, columns: 10, spread: 10, rows: 20, grid: 12},
    "marks": {symbols: 72, fractions: 40, cents: 30, cut: 30, covered: 40},
    "live": {held: 10, change: 16, finger: 6, slides: 4},
}


def draw(kind: Kind, number: int, seed: int = 0) -> Case:
    return kind(Printer(f"{kind.__name__} {seed} {number}"))
