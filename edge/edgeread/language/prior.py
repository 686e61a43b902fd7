"""The language prior: letter trigram scores, and a bonus for each known word."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgeread.core.arrays import Bytes, Floats
from edgeread.core.paths import MODELS
from edgeread.errors import ModelError, SettingsError

LANGUAGES = ("en", "es", "fr", "de")
# These four are the native beam search's own.
SYMBOLS, DIGIT, SPACE, HASH_PRIME = 32, 254, 255, 16777619
TRIGRAM_WEIGHT = 0.25  # both weights are small, so the prior only settles doubtful letters
TYPICAL = -2.5  # a letter's log probability
BONUS_UNIT = 0.05
LEXICON_BONUS = 4.0


def symbol(character: str) -> int:
    """1 to 26 for a Latin letter, accents aside; 27 to 31 for other letters; 0 ends a word."""
    if character.isdigit() or character == " ":
        return SPACE if character == " " else DIGIT
    if not character.isalpha():
        return 0
    base = unicodedata.normalize("NFD", character.lower())[0]
    return ord(base) - ord("a") + 1 if "a" <= base <= "z" else 27 + ord(base) % 5


def code_points(words: Sequence[str]) -> NDArray[np.uint32]:
    """A row a word, padded with at least one zero."""
    return np.array(words, f"U{max(map(len, words), default=0) + 1}")[:, None].view(np.uint32)


def hashes(points: NDArray[np.uint32]) -> NDArray[np.uint32]:
    result = np.zeros(len(points), np.uint32)
    for column in points.T:
        result = np.where(column > 0, (result ^ column) * np.uint32(HASH_PRIME), result)
    return result


def transitions(points: NDArray[np.uint32], weights: Floats) -> Floats:
    """The log probability of each symbol after each two, smoothed towards shorter contexts."""
    table = np.zeros(int(points.max()) + 1, np.int32)
    used = np.flatnonzero(np.bincount(points.ravel()))
    table[used] = [s if (s := symbol(chr(point))) < SYMBOLS else 0 for point in used]
    padded = np.pad(table[points], ((0, 0), (2, 0)))
    rows, columns = np.nonzero(padded[:, 1:-1] + padded[:, 2:])
    a, b, c = (padded[rows, columns + offset] for offset in range(3))
    counts = np.bincount((a * SYMBOLS + b) * SYMBOLS + c, weights[rows], SYMBOLS**3)
    counts = counts.reshape((SYMBOLS,) * 3)
    estimate = np.full(SYMBOLS, 1 / SYMBOLS)
    for seen in (counts.sum((0, 1)), counts.sum(0), counts):
        estimate = 0.1 * estimate + 0.9 * (seen + 5 * estimate) / (seen.sum(-1, keepdims=True) + 5)
    return np.asarray(np.log(estimate).ravel(), np.float32)


class Prior(NamedTuple):
    trigrams: Floats  # about zero for a typical letter, so that length is neither helped nor hurt
    words: NDArray[np.uint32]  # sorted hashes
    bonuses: Floats

    @classmethod
    def of(cls, log_transitions: Floats, words: NDArray[np.uint32], bonuses: Floats) -> "Prior":
        scores = TRIGRAM_WEIGHT * (log_transitions.astype(np.float32) - TYPICAL)
        return cls(scores, words, bonuses.astype(np.float32))

    def bonus(self, word: str) -> float:
        key = 0
        for character in word.lower():
            key = (key ^ ord(character)) * HASH_PRIME & 0xFFFFFFFF
        index = int(self.words.searchsorted(np.uint32(key)))
        known = index < len(self.words) and self.words[index] == key
        return float(self.bonuses[index]) if known else 0.0


@cache
def prior_for(language: str) -> Prior:
    """The prior of one of LANGUAGES, of "any" of them, or of "none"."""
    if language == "none":
        return Prior(
            np.zeros(SYMBOLS**3, np.float32), np.empty(0, np.uint32), np.empty(0, np.float32)
        )
    if language not in (*LANGUAGES, "any"):
        raise SettingsError(
            f"language {language!r} is not one of {', '.join(LANGUAGES)}, any, none"
        )
    rows = slice(None) if language == "any" else [LANGUAGES.index(language)]
    path = MODELS / "words.npz"
    try:
        with np.load(path) as tables:
            bonuses: Bytes = tables["bonuses"][rows].max(0)
            mixed = np.log(np.exp(tables["transitions"][rows].astype(np.float32)).mean(0))
            other = (np.indices((SYMBOLS,) * 3) > 26).any(0).ravel()
            mixed[other] = TYPICAL  # these languages say nothing about other scripts
            return Prior.of(mixed, tables["words"], bonuses * np.float32(BONUS_UNIT))
    except Exception as error:  # NumPy passes on whatever zipfile or its own parser raised
        raise ModelError(f"{path}: missing or damaged") from error
