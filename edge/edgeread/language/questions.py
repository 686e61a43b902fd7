"""Questions about a reading: its total, its date, an expiry date, or where some words are."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from edgeread.language.answers import Answer, Print, folded
from edgeread.language.date_labels import find_dates, find_expiry
from edgeread.language.sentences import passages, units
from edgeread.language.totals import find_totals
from edgeread.results import Block, Reading

QUESTIONS = {"total": find_totals, "date": find_dates, "expiry": find_expiry}

# How a wanted word is held, best first.
EXACT, WITHIN, ONE_OFF, ABSENT = range(4)
LEAST_WITHIN = 3  # letters: "nut" is found in "peanuts", but "no" isn't in "not"
LEAST_ONE_OFF = 5

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W\d_]+")


def _tokens(text: str) -> list[str]:
    return _TOKEN.findall(folded(text))


def _likeness(wanted: str, token: str) -> int:
    """A number matches only itself."""
    if wanted == token or not wanted.isalpha():
        return EXACT if wanted == token else ABSENT
    unspaced = wanted >= "\u0e00"  # from Thai on, most scripts have long words or no spaces
    if wanted in token and (len(wanted) >= LEAST_WITHIN or unspaced):
        return WITHIN
    if len(wanted) < LEAST_ONE_OFF or abs(len(wanted) - len(token)) > 1:
        return ABSENT
    shared = sum(run.size for run in SequenceMatcher(None, wanted, token).get_matching_blocks())
    return ONE_OFF if max(len(wanted), len(token)) - shared <= 1 else ABSENT


def _held(wanted: Sequence[str], text: str) -> list[int]:
    tokens = _tokens(text)
    return [min((_likeness(word, token) for token in tokens), default=ABSENT) for word in wanted]


def _lines_with(blocks: Sequence[Block], wanted: Sequence[str]) -> Iterator[tuple[int, Answer]]:
    """The words may be anywhere in one sentence or row. Its line with most of them answers."""
    whole = {id(part): line for block in blocks for line in block.lines for part in line.parts}
    for unit in units(blocks):
        worst = max(_held(wanted, " ".join(part.text for part in passages(unit)[0])))
        if worst < ABSENT:
            line = whole[id(min(unit.lines, key=lambda own: sum(_held(wanted, own.text))).parts[0])]
            doubtful = bool(line.gaps) or any(word.doubtful for word in line.words)
            yield worst, Answer(line.text, "", line, line.box, doubtful, unit)


def find(reading: Reading, question: str) -> tuple[Answer, ...]:
    """The answers to "total", "date" or "expiry", or else the lines that hold the given words.

    The best is first. There is none rather than a guess.
    """
    if question.lower() in QUESTIONS:
        return QUESTIONS[question.lower()](Print(reading))
    wanted = _tokens(question)
    found = sorted(_lines_with(reading.blocks, wanted), key=lambda pair: pair[0]) if wanted else []
    return tuple(answer for _, answer in found)
