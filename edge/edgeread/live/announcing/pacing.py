"""How often a display that keeps changing, such as a countdown, is said. Pure logic."""

import math
import re
from collections.abc import Sequence

from edgeread.live.tracking.tracker import Snapshot

BRIEF = 1.5  # seconds: text that lasts less is part of a count, and text that lasts so long isn't
PERIOD = 10.0  # seconds between the values of a count that are said


def pattern(keys: Sequence[str]) -> str:
    """What the values of one count share."""
    return re.sub(r"\d[\d:.,]*", "0", " ".join(keys))


class Pace:
    """The history of one tracked line."""

    def __init__(self, now: float) -> None:
        self.grew = now  # when it last had more words than ever before
        self._most_words = self._changes = 0
        self._since, self._brief = now, False  # of its present text, and of the one before
        self._disputed = math.inf  # since when readings disagree: a change begins then
        self._said: dict[str, float] = {}

    def observe(self, line: Snapshot, now: float) -> None:
        if len(line.words) > self._most_words:
            self._most_words, self.grew = len(line.words), now
        if line.changes != self._changes:
            began = min(self._disputed, now)
            self._changes, self._brief, self._since = (
                line.changes,
                began - self._since < BRIEF,
                began,
            )
        self._disputed = math.inf if line.settled else min(self._disputed, now)

    def due(self, line: Snapshot, now: float) -> bool:
        counting = self._brief and now - self._since < BRIEF
        return not counting or now - self._said.get(pattern(line.keys), -math.inf) >= PERIOD

    def say(self, line: Snapshot, now: float) -> None:
        self._said = {said: then for said, then in self._said.items() if now - then < PERIOD}
        self._said[pattern(line.keys)] = now
