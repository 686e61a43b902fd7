"""The progress of a batch, on standard error, and only when that is a terminal."""

import os
import sys

WIDTH = 24


class Progress:
    """A bar that is redrawn, or for screen readers a plain line at every tenth."""

    def __init__(self, total: int, style: str) -> None:
        shown = total > 1 and sys.stderr.isatty()
        plain = style == "bar" and os.environ.get("TERM") == "dumb"
        self._style = "none" if not shown else "plain" if plain else style
        self._total, self._done = total, 0

    def clear(self) -> None:
        if self._style == "bar":
            print("\r\033[K", end="", file=sys.stderr, flush=True)

    def advance(self) -> None:
        self._done += 1
        count = f"{self._done} of {self._total} read"
        if self._style == "bar":
            bar = "#" * (WIDTH * self._done // self._total)
            print(f"\r[{bar:{WIDTH}}] {count}", end="", file=sys.stderr, flush=True)
        elif self._style == "plain" and 10 * self._done % self._total < 10:
            print(count, file=sys.stderr, flush=True)
