"""A user's word list: a prior for the beam search, and the nearest entry to a misread word."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from edgeread import _native
from edgeread.errors import SettingsError
from edgeread.language.prior import LEXICON_BONUS, Prior, code_points, hashes, transitions
from edgeread.settings import read_text

LONGEST = 48  # characters: a longer entry matches only exactly
SURE = 0.9  # a word that was read more surely than this is clearly another word
UNSURE = 0.5  # below this, a word is more likely wrong than right
MENDED = 0.85  # the confidence of a word that became the only entry near it
# The more entries there are, the likelier it is that one lies near a word by chance.
LETTER_MATCH = 0.06  # the chance that two random letters are the same
EDIT_WORTH = 1.8  # letters of agreement that one edit undoes, since it may fall anywhere
WORD = re.compile(r"[^\W_](?:[^\s,;]*[^\W_])?")  # without the punctuation round it
_PARTS = re.compile(r"([\W_]*)(.*?)([\W_]*)")
LexiconLike = str | os.PathLike[str] | Iterable[str]


def distance(a: str, b: str) -> int:
    """The Levenshtein distance."""
    points, none = code_points([a, b]), np.zeros(1, np.uint32)
    return _native.nearest_words(points[0, : len(a)], 0, points[1:], none, len(a) + len(b))[0]


def _cased_like(model: str, word: str) -> str:
    if sum(map(str.isupper, model)) > max(len(model) / 2, 1):
        return word.upper()
    return word.capitalize() if model[0].isupper() else word


def _may_replace(entry: str, word: str, confidence: float) -> bool:
    """Letters are misread far more often than they are invented, so "inactive" isn't "active"."""
    invented = len(word) - len(entry) > 1 and confidence > UNSURE
    return not invented and not any(map(str.isdigit, entry))


class Lexicon:
    """Words from a file or a collection. Case doesn't matter, and a phrase counts as its words.

    A doubtful word within `edits` edits a letter of just one entry becomes that entry. With
    `strict`, every other word is dropped. A token that holds a digit is never changed.
    """

    def __init__(self, words: LexiconLike, strict: bool = False, edits: float = 0.3) -> None:
        from_file = isinstance(words, str | os.PathLike)
        text = read_text(Path(words)) if isinstance(words, str | os.PathLike) else "\n".join(words)
        text = unicodedata.normalize("NFC", text).replace("\u2019", "'").lower()
        self._known = frozenset(WORD.findall(text))
        self.words = sorted(sorted(word for word in self._known if len(word) <= LONGEST), key=len)
        if not self.words:
            raise SettingsError(f"{words if from_file else 'the lexicon'}: holds no words")
        self.strict, self.edits = strict, edits
        self._points = code_points(self.words)
        self._sets = _native.letter_sets(self._points)
        self._starts = (
            np.count_nonzero(self._points, 1).searchsorted(np.arange(LONGEST + 2)).tolist()
        )
        bonuses = np.full(len(self.words), LEXICON_BONUS)
        sample = self._points[:: 1 + len(self.words) // 20_000]  # plenty for trigram counts
        self.prior = Prior.of(
            transitions(sample, np.ones(len(sample))), np.sort(hashes(self._points)), bonuses
        )

    def nearest(self, word: str, limit: int) -> tuple[int, list[str]]:
        """The least distance, and the entries at it, if it is within the limit."""
        first, last = (
            self._starts[min(max(n, 0), LONGEST + 1)]
            for n in (len(word) - limit, len(word) + limit + 1)
        )
        points = code_points([word])
        rows = self._points[first:last], self._sets[first:last]
        least, found = _native.nearest_words(
            points[0, :-1], _native.letter_sets(points)[0], *rows, limit
        )
        return least, [self.words[first + index] for index in found.tolist()]

    def accept(self, text: str, confidence: float) -> tuple[str, float] | None:
        """A word that was read, as the lexicon has it, with its confidence. None drops it."""
        parts = _PARTS.fullmatch(text)
        assert parts is not None
        before, word, after = parts.groups()
        if word.lower() in self._known:
            return text, confidence
        limit = int(self.edits * len(word)) if confidence <= SURE else 0
        if limit and not any(map(str.isdigit, word)):
            edits, entries = self.nearest(word.lower(), limit)
            if len(entries) == 1 and _may_replace(entries[0], word, confidence):
                by_chance = len(self.words) * LETTER_MATCH ** (len(word) - EDIT_WORTH * edits)
                mended = before + _cased_like(word, entries[0]) + after
                return mended, max(confidence, MENDED / (1 + by_chance))
        return None if self.strict else (text, confidence)
