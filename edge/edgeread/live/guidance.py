"""Brief hints that help with aiming, and the limits on how often they are given. Pure logic."""

PERSISTENCE = 1.0  # seconds for which a trouble must last
PAUSE = 4.0  # between any two hints
REPEAT = 15.0  # before the same hint again; it doubles while the trouble lasts


class Guide:
    def __init__(self) -> None:
        self._trouble, self._since, self._patience = "", 0.0, REPEAT
        self._given: dict[str, float] = {}

    def hint(self, trouble: str, now: float) -> str:
        """The trouble, if it is time to mention it."""
        if trouble != self._trouble:
            self._trouble, self._since, self._patience = trouble, now, REPEAT
        if not trouble or now - self._since < PERSISTENCE:
            return ""
        if any(now - when < (self._patience if hint == trouble else PAUSE) for hint, when in self._given.items()):
            return ""
        if self._given.get(trouble, -1) >= self._since:
            self._patience *= 2
        self._given[trouble] = now
        return trouble
