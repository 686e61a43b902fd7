"""Recognised text as it is handed to an engine. Anyone can print a sign, so it must stay text."""

import unicodedata
from collections.abc import Iterable

from edgeread.language.sentences import unwrapped, without_capitals
from edgeread.results import Block

DOUBT = "possibly"
_BRACKETS = str.maketrans("[]", "()")  # [[ starts phoneme input in espeak-ng and Piper
_NAMES = {".": "point", ",": "comma", "-": "dash", "/": "slash", ":": "colon", " ": "space"}


def harmless(text: str) -> str:
    """One line without control characters, which espeak-ng obeys, or phoneme brackets."""
    kept = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    return " ".join(kept.translate(_BRACKETS).split())


def spoken(block: Block, translation: str | None = None) -> str:
    """A block as it is said, with a word of doubt before each doubtful number."""
    if translation is None:
        lines: Iterable[str] = (
            " ".join(f"{DOUBT} {word.text}" if word.doubtful else word.text for word in line.words)
            for line in block.lines
        )
        return harmless(without_capitals(unwrapped(list(lines))))
    doubt = f"{DOUBT}: " * any(word.doubtful for word in block.words)
    return harmless(doubt + without_capitals(translation))


def spelled(text: str) -> str:
    return harmless(", ".join(_NAMES.get(c, c.upper()) for c in " ".join(text.split())))
