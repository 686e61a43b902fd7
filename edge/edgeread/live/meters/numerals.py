"""From the characters that were read to a number, and from many readings of it to a verdict."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from decimal import Decimal
from enum import StrEnum
from typing import NamedTuple, TypeVar

from edgeread.results import GAP
from edgeread.settings import NumberSettings

ROLLING = "^"  # the display recognizer puts this after a drum that is half-way to its next digit
LAMP_TEST = 4  # so many eights and nothing else are a lamp test, or a blank LCD's unlit segments
# Shares of the votes.
LEAST_SHARE = 0.3  # of all the readings, for the digits that win
MOST_GAPS = 0.35  # of all the readings, for those that see a digit covered
MOST_RIVAL = 0.25  # of the winner's, for other digits that keep to the same rules
SEEN, UNSEEN = 0.25, 0.06  # of the winner's: a point or sign is more often missed than imagined

_PLAIN = re.compile(r"(?P<sign>[-+]?)(?P<whole>[0-9]*)(?:(?P<mark>[.,])(?P<fraction>[0-9]*))?")
_GROUPED = re.compile(
    r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}(?=[.,][0-9])(?:\1[0-9]{3})*(?:(?!\1)[.,][0-9]+)?"
)
Key = TypeVar("Key", bound=Hashable)


class Reason(StrEnum):
    """Why there is no value. These reach logs, so none quotes what was read."""

    NO_NUMBER = "no number is visible"
    OTHER_MARKS = "it shows something that is no part of a number"
    ALL_SEGMENTS = "every segment shows"
    UNCLEAR = "the digits are unclear"
    MARK = "the sign or point is unclear"
    GLARE = "glare hides part of the number"
    COVERED = "part of the number is covered"
    CHANGING = "the display is changing"
    PAST_BOX = "the number runs past the box"
    CUT_OFF = "the frame's edge cuts the number off"
    DIGITS = "the count of digits is wrong"
    DECIMALS = "the count of decimals is wrong"
    RANGE = "the value is out of range"
    TOO_FAST = "the value changed too fast"
    FELL = "the value fell"
    NO_PICTURE = "there is no picture"


class Numeral(NamedTuple):
    digits: str
    decimals: int = 0
    negative: bool = False
    comma: bool = False  # whether its one mark was a comma, which may also group thousands

    @classmethod
    def parsed(cls, text: str) -> "Numeral | None":
        if grouped := _GROUPED.fullmatch(text):
            text = text.replace(grouped[1], "").replace(",", ".")
        found = _PLAIN.fullmatch(text)
        fraction = found["fraction"] or "" if found else ""
        if not found or not found["whole"] + fraction:
            return None
        digits = found["whole"] + fraction
        return cls(digits, len(fraction), found["sign"] == "-", found["mark"] == ",")

    @property
    def text(self) -> str:
        point = len(self.digits) - self.decimals
        fraction = f".{self.digits[point:]}" if self.decimals else ""
        return "-" * self.negative + self.digits[:point] + fraction

    @property
    def value(self) -> Decimal:
        return Decimal(self.text)

    @property
    def number(self) -> float:
        """For JSON, in which a display without decimals gives a whole number."""
        return float(self.value) if self.decimals else int(self.value)


def _settled(text: str) -> str | None:
    """Drums as the digits that they stand for, or None if they contradict each other.

    A drum turns while the one to its right goes from 9 to 0. Until then it counts as the digit
    that is leaving.
    """
    digits: list[str] = []
    right = ""  # the drum to the right, as it was read
    for drum in reversed(re.findall(rf".\{ROLLING}?", text)):
        digit, rolling = drum[0], len(drum) > 1
        if rolling and not digit.isdecimal():
            return None
        if right == f"9{ROLLING}" and not rolling:
            return None  # it is either about to turn or just past it
        if rolling and digits and digits[-1] in "01234":
            digit = str((int(digit) + 1) % 10)
        digits.append(digit)
        right = drum
    return "".join(reversed(digits))


class Vote(NamedTuple):
    """One reading. Without a numeral, it saw digits that make no number."""

    numeral: Numeral | None
    weight: float
    rolling: bool = False  # whether its last drum is half-way to the next digit
    gap: bool = False

    @classmethod
    def of(cls, text: str, probabilities: Sequence[float]) -> "Vote":
        """It weighs as much as its least likely digit."""
        weight = min(p for c, p in zip(text, probabilities, strict=True) if c.isdecimal())
        settled = _settled(text)
        numeral = Numeral.parsed(settled) if settled else None
        return cls(numeral, weight, text.endswith(ROLLING), GAP in text or settled is None)


def _without_wavering(votes: Sequence[Vote]) -> list[Vote]:
    """Where some see the last drum half-way and others see it arrived, it counts as half-way."""
    leaving = {vote.numeral for vote in votes if vote.rolling and vote.numeral}
    arrived = {str(int(n.digits) + 1).zfill(len(n.digits)): n for n in leaving}
    return [
        vote._replace(numeral=arrived[vote.numeral.digits])
        if vote.numeral and vote.numeral.digits in arrived and not vote.rolling
        else vote
        for vote in votes
    ]


def _tally(votes: Sequence[Vote], key: Callable[[Numeral], Key]) -> dict[Key, float]:
    """The weight of each answer, the heaviest first."""
    weights: dict[Key, float] = defaultdict(float)
    for vote in votes:
        if vote.numeral:
            weights[key(vote.numeral)] += vote.weight
    return dict(sorted(weights.items(), key=lambda item: -item[1]))


def _mark(votes: Sequence[Vote], key: Callable[[Numeral], int]) -> int | None:
    """Where readings of the same digits put a small mark: 0 for nowhere, None if unclear."""
    weights = _tally(votes, key)
    total = sum(weights.values())
    seen = [(place, weight) for place, weight in weights.items() if place]
    if not seen or seen[0][1] <= UNSEEN * total:
        return 0
    disputed = len(seen) > 1 and seen[1][1] > MOST_RIVAL * seen[0][1]
    return seen[0][0] if seen[0][1] >= SEEN * total and not disputed else None


def _digits(votes: Sequence[Vote], count: int, wanted: int | None) -> str | Reason:
    weights = _tally(votes, lambda numeral: numeral.digits)
    fitting = [digits for digits in weights if wanted in (None, len(digits))]
    if not fitting or weights[fitting[0]] < LEAST_SHARE * count:
        clear = max(weights.values(), default=0) >= LEAST_SHARE * count
        return Reason.DIGITS if clear else Reason.UNCLEAR
    best = fitting[0]
    rival = max((weights[digits] for digits in fitting[1:]), default=0)
    # A window's edge is sometimes read as a 1. But if most readings have a digit more, it is one.
    longer = sum(weight for digits, weight in weights.items() if len(digits) > len(best))
    clear = rival <= MOST_RIVAL * weights[best] and longer < weights[best]
    return best if clear else Reason.UNCLEAR


def _decimals(votes: Sequence[Vote], digits: str, wanted: int | None) -> int | Reason:
    seen = _mark(votes, lambda numeral: numeral.decimals)
    comma = next(iter(_tally(votes, lambda numeral: numeral.comma)))
    if comma and seen == 3 and len(digits) in (4, 5, 6) and digits[0] != "0" and wanted != 3:
        return 0 if wanted == 0 else Reason.MARK  # 1,234 may be either
    if wanted is None:
        return Reason.MARK if seen is None else seen
    # Drums show no point, so the rule places it. One that is seen elsewhere breaks the rule.
    return wanted if seen in (None, 0, wanted) and wanted <= len(digits) else Reason.DECIMALS


def verdict(votes: Sequence[Vote], count: int, rules: NumberSettings) -> Numeral | Reason:
    """What `count` readings of one display agree on. Those that saw no digit give no vote."""
    if len(votes) < LEAST_SHARE * count:
        return Reason.NO_NUMBER
    if sum(vote.gap for vote in votes) > MOST_GAPS * count:
        return Reason.UNCLEAR
    if 2 * sum(vote.numeral is None for vote in votes) > count:
        return Reason.OTHER_MARKS
    votes = _without_wavering(votes)
    digits = _digits(votes, count, rules.digits)
    if isinstance(digits, Reason):
        return digits
    if digits == "8" * max(len(digits), LAMP_TEST):
        return Reason.ALL_SEGMENTS
    agreeing = [vote for vote in votes if vote.numeral and vote.numeral.digits == digits]
    decimals = _decimals(agreeing, digits, rules.decimals)
    negative = _mark(agreeing, lambda numeral: numeral.negative)
    if isinstance(decimals, Reason):
        return decimals
    return Reason.MARK if negative is None else Numeral(digits, decimals, bool(negative))
