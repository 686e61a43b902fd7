"""Whether a value can follow those before it. Pure logic: numbers and times in, verdicts out."""

from collections import deque
from decimal import Decimal
from itertools import takewhile
from typing import NamedTuple

from edgeread.live.meters.numerals import Numeral, Reason
from edgeread.settings import NumberSettings

# Refused readings that agree with each other become the truth when they have lasted twice as long
# as those that they contradict: soon after one bad value, and later for a meter that was replaced.
OUTLASTING = 2
LEAST_SECONDS, MOST_SECONDS = 120.0, 1800.0
LEAST_READINGS = 3


class Spell(NamedTuple):
    """A time during which one number was read."""

    numeral: Numeral
    start: float
    end: float


class Challenge(NamedTuple):
    """Refused readings that have followed each other as the rules demand."""

    latest: Spell
    start: float
    readings: int


def out_of_range(numeral: Numeral, rules: NumberSettings) -> bool:
    value = float(numeral.value)
    return (rules.min is not None and value < rules.min) or (
        rules.max is not None and value > rules.max
    )


def _breach(before: Spell, numeral: Numeral, time: float, rules: NumberSettings) -> Reason | None:
    old = before.numeral
    padded = len(old.digits) - old.decimals > 1 and old.digits[0] == "0"
    if padded and len(numeral.digits) != len(old.digits):  # leading zeros show a fixed width
        return Reason.DIGITS
    change = numeral.value - old.value
    if rules.never_falls and change < 0:
        return Reason.FELL
    if rules.max_rate is not None:
        step = Decimal(1).scaleb(-numeral.decimals)  # the last digit may turn at any moment
        if abs(change) - step > rules.max_rate * max(time - before.end, 0) / 60:
            return Reason.TOO_FAST
    return None


class History:
    """The values that were accepted lately."""

    def __init__(self, rules: NumberSettings) -> None:
        self._rules = rules
        self._spells: deque[Spell] = deque()
        self._challenge: Challenge | None = None

    def judge(self, numeral: Numeral, time: float) -> Reason | None:
        """Why the reading is refused, or None if it is accepted."""
        if out_of_range(numeral, self._rules):
            return Reason.RANGE
        challenge = self._continued(numeral, time)
        # Waiting doesn't make a jump slower, so a run of readings is judged by its start.
        breach = (
            _breach(self._spells[-1], numeral, challenge.start, self._rules)
            if self._spells
            else None
        )
        if breach and not self._has_won(challenge):
            self._challenge = challenge
            return breach
        if breach:
            self._spells.clear()
        self._accept(numeral, time)
        return None

    def _continued(self, numeral: Numeral, time: float) -> Challenge:
        """The challenge that this reading would be part of."""
        old, spell = self._challenge, Spell(numeral, time, time)
        if old and not _breach(old.latest, numeral, time, self._rules):
            accepted = self._spells[-1].numeral.value
            if (numeral.value > accepted) == (old.latest.numeral.value > accepted):
                return Challenge(spell, old.start, old.readings + 1)
        return Challenge(spell, time, 1)

    def _has_won(self, challenge: Challenge) -> bool:
        def contradicts(spell: Spell) -> bool:
            return bool(_breach(spell, challenge.latest.numeral, challenge.start, self._rules))

        against = list(takewhile(contradicts, reversed(self._spells)))
        standing = against[0].end - against[-1].start
        needed = min(max(OUTLASTING * standing, LEAST_SECONDS), MOST_SECONDS)
        lasted = challenge.latest.end - challenge.start
        return challenge.readings >= LEAST_READINGS and lasted >= needed

    def _accept(self, numeral: Numeral, time: float) -> None:
        self._challenge = None
        same = self._spells and self._spells[-1].numeral == numeral
        self._spells.append(Spell(numeral, self._spells.pop().start if same else time, time))
        while len(self._spells) > 1 and self._spells[1].start < time - MOST_SECONDS:
            self._spells.popleft()
