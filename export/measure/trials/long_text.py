"""Score the live loop on text that is longer than a sign: a page, or what never fits one frame."""

import argparse
import textwrap
from collections.abc import Callable
from fractions import Fraction

import cv2
import numpy as np

from export.measure.trials import listen, studio
from export.measure.trials.cases import PAGE_FRAME, Case, Kind
from export.measure.trials.filming import FPS, Hand
from export.measure.trials.printer import FRAME, Printer, paragraph
from export.measure.trials.studio import Pixels

WRAP = 3.5  # radians of a bottle that its label covers


def _filmed(
    printer: Printer,
    units: list[str],
    shown: Callable[[float], tuple[Pixels, float | None, float | None]],
    seconds: float,
    size: tuple[int, int] = FRAME,
) -> Case:
    """`shown` gives the card at a time, and its left and top in the frame; None is the middle."""
    hand, wall = Hand(printer.rng, size), studio.backdrop(printer.rng, (), size)

    def frame(time: float) -> Pixels:
        card, left, top = shown(time)
        left = (size[0] - card.shape[1]) / 2 if left is None else left
        top = (size[1] - len(card)) / 2 if top is None else top
        view, move = wall.copy(), np.array([[1, 0, left], [0, 1, top]], float)
        cv2.warpAffine(card, move, size, view, borderMode=cv2.BORDER_TRANSPARENT)
        return hand.frame(view, time)

    return Case(units, (frame(n / FPS) for n in range(round(seconds * FPS))), Fraction(FPS))


def _sheet(printer: Printer, count: int, letters: int, unit: float) -> tuple[list[str], Pixels]:
    sentences = printer.sentences(count)
    return sentences, printer.card(paragraph(textwrap.wrap(" ".join(sentences), letters)), unit)


def page(printer: Printer) -> Case:
    """A letter is lifted into view, held for a second and a half, and lowered."""
    sentences, card = _sheet(printer, 16, 56, 20)
    rest, gone = (PAGE_FRAME[1] - len(card)) / 2, PAGE_FRAME[1]
    moves = (0, 0.7, 2.2, 2.9), (gone, rest, rest, gone)
    return _filmed(
        printer, sentences, lambda t: (card, None, float(np.interp(t, *moves))), 3.2, PAGE_FRAME
    )


def pan(printer: Printer) -> Case:
    """The camera moves down a sheet that is too long for the frame."""
    sentences, card = _sheet(printer, 16, 40, 28)
    moves = (0.8, 4.5), (70, FRAME[1] - 70 - len(card))
    return _filmed(printer, sentences, lambda t: (card, None, float(np.interp(t, *moves))), 5.5)


def bottle(printer: Printer) -> Case:
    """A label is turned from the start of its lines to their end."""
    sentences, label = _sheet(printer, 3, 42, printer.rng.uniform(24, 32))
    radius = label.shape[1] / WRAP
    angles = np.arcsin(np.linspace(-1, 1, round(2 * radius)))
    shade = (0.55 + 0.45 * np.cos(angles))[:, None]

    def shown(time: float) -> tuple[Pixels, None, None]:
        facing = label.shape[1] * np.interp(time, (1, 5), (0.15, 0.85))
        seen = label.take((facing + radius * angles).round().astype(int), 1, mode="clip")
        return (seen * shade).astype(np.uint8), None, None

    return _filmed(printer, sentences, shown, 6)


def ticker(printer: Printer) -> Case:
    """A sentence scrolls through the frame."""
    [text], speed = printer.sentences(1), printer.rng.uniform(350, 550)
    card = printer.sign(text, 60)
    seconds = (FRAME[0] + card.shape[1]) / speed
    return _filmed(printer, [text], lambda t: (card, FRAME[0] - speed * t, None), seconds)


KINDS: tuple[Kind, ...] = page, pan, bottle, ticker


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=4, help="of each kind")
    listen.report(parser, lambda options: dict.fromkeys(KINDS, options.clips))


if __name__ == "__main__":
    main()
