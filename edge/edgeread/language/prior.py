"""The language prior: letter trigram scores, and a bonus for each known word."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from edgeread.core.arrays import Bytes, Floats
from edgeread.core.paths import MODELS
from edgeread.errors import ModelError, SettingsError

LANGUAGES = ("en", "es", "fr", "de")
FURTHER_LANGUAGES = ("ru", "uk", "bg", "sr", "el", "vi", "tr", "ro")  # loaded only when needed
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


def hash_of(word: str) -> int:
    """Of a word in any case. Each letter is lowered by itself, as the beam search does it."""
    key = 0
    for character in word.replace("İ", "i").replace("Σ", "σ").lower():
        key = (key ^ ord(character)) * HASH_PRIME & 0xFFFFFFFF
    return key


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
        key = hash_of(word)
        index = int(self.words.searchsorted(np.uint32(key)))
        known = index < len(self.words) and self.words[index] == key
        return float(self.bonuses[index]) if known else 0.0


class WordTable(NamedTuple):
    """The words of some languages."""

    languages: tuple[str, ...]
    words: NDArray[np.uint32]  # sorted hashes
    bonuses: Bytes  # in BONUS_UNITs, with a row for each language

    def look_up(self, words: Sequence[str]) -> Floats:
        """A row for each word, with its bonus in each language."""
        keys = np.array(list(map(hash_of, words)), np.uint32)
        places = np.minimum(self.words.searchsorted(keys), len(self.words) - 1)
        known = (self.words[places] == keys) * np.float32(BONUS_UNIT)
        return np.asarray((self.bonuses[:, places] * known).T)

    def bonus(self, word: str, language: str) -> float:
        return float(self.look_up([word])[0, self.languages.index(language)])

    def best(self, languages: Sequence[str]) -> Bytes:
        """Each word's highest bonus in those of the languages that this table has."""
        rows = [row for row, language in enumerate(self.languages) if language in languages]
        return np.asarray(self.bonuses[rows].max(0, initial=0))


def _arrays(name: str, *keys: str) -> list[NDArray[Any]]:
    path = MODELS / name
    try:
        with np.load(path) as tables:
            return [tables[key] for key in keys]
    except Exception as error:  # NumPy passes on whatever zipfile or its own parser raised
        raise ModelError(f"{path}: missing or damaged") from error


@cache
def latin_words() -> WordTable:
    return WordTable(LANGUAGES, *_arrays("words.npz", "words", "bonuses"))


@cache
def further_words() -> WordTable:
    return WordTable(FURTHER_LANGUAGES, *_arrays("words-scripts.npz", "words", "bonuses"))


@cache
def words_only(languages: tuple[str, ...] = LANGUAGES + FURTHER_LANGUAGES) -> Prior:
    """A prior for several scripts at once, in which trigrams would favour one of them."""
    tables = latin_words(), further_words()
    words = np.concatenate([table.words for table in tables]).astype(np.uint64)
    bonuses = np.concatenate([table.best(languages) for table in tables])
    # Sorted as one number, so that a search finds the higher of a word's two bonuses.
    entries = np.sort((words << np.uint64(8) | ~bonuses)[bonuses > 0])
    words, bonuses = entries >> np.uint64(8), ~entries.astype(np.uint8)
    flat = np.zeros(SYMBOLS**3, np.float32)
    return Prior(flat, words.astype(np.uint32), bonuses * np.float32(BONUS_UNIT))


@cache
def prior_for(language: str) -> Prior:
    """The prior of one language, of "any" of LANGUAGES, or of "none"."""
    if language == "none":
        return Prior(
            np.zeros(SYMBOLS**3, np.float32), np.empty(0, np.uint32), np.empty(0, np.float32)
        )
    if language in FURTHER_LANGUAGES:
        return words_only((language, "en"))  # signs everywhere have some English
    if language not in (*LANGUAGES, "any"):
        known = ", ".join((*LANGUAGES, *FURTHER_LANGUAGES))
        raise SettingsError(f"language {language!r} is not one of {known}, any, none")
    languages = LANGUAGES if language == "any" else (language,)
    [trigrams] = _arrays("words.npz", "transitions")
    trigrams = trigrams[list(map(LANGUAGES.index, languages))].astype(np.float32)
    mixed = np.log(np.exp(trigrams).mean(0))
    other = (np.indices((SYMBOLS,) * 3) > 26).any(0).ravel()
    mixed[other] = TYPICAL  # these languages say nothing about other scripts
    table = latin_words()
    return Prior.of(mixed, table.words, table.best(languages) * np.float32(BONUS_UNIT))
