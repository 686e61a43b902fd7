"""From a line's column-by-column class probabilities to words and the evidence on each."""

import unicodedata
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats, Indices
from edgeread.language.prior import symbol
from edgeread.recognition.interface import Expectation
from edgeread.results import GAP

PLAUSIBLE = 0.05  # an allowed character that is so probable may stand for a likelier one, 0 for O
SIGNS = frozenset("+-<>")  # these change the number after them even across a space
# Classes that count alike, other than a letter's two cases. Few readers have the Turkish i.
ODD_TWINS = {"0": "O", "İ": "i", "ı": "I"}
_PROBABILITY = _native.WORD_EVIDENCE.index("probability")


class Role(IntEnum):
    """What a class is to a word. native/words.pxi has the same values."""

    BLANK = 0
    SEPARATOR = 1
    GAP_MARK = 2
    MARK = 3
    NUMERAL = 4
    SMALL = 5
    CAPITAL = 6
    CASELESS = 7

    @classmethod
    def of(cls, entry: str) -> "Role":
        if not entry.strip():
            return cls.SEPARATOR if entry else cls.BLANK
        if entry.isalpha() or unicodedata.category(entry[0]).startswith("M"):
            return (
                cls.SMALL if entry.islower() else cls.CAPITAL if entry.isupper() else cls.CASELESS
            )
        return cls.NUMERAL if entry.isnumeric() else cls.GAP_MARK if entry == GAP else cls.MARK


class Spelling(NamedTuple):
    text: str
    columns: list[int]  # where each character was read
    probability: float


class Decoded(NamedTuple):
    """A line's words. A gap is one of them."""

    texts: list[str]
    columns: Indices  # where each character was read
    starts: Indices  # each word's first character, and then the number of characters
    evidence: Floats  # WORD_EVIDENCE for each word


def _describe(entry: str, codes: dict[str, int]) -> tuple[int, int, int, int]:
    """native/words.pxi's `Class`."""
    small, other = entry.lower(), ODD_TWINS.get(entry, entry.swapcase())
    base = unicodedata.normalize("NFD", small)
    twin = codes.get(other, 0) if other != entry else 0
    return Role.of(entry), ord(small[:1] or "\0"), twin, ord(base[0]) if len(base) > 1 else 0


class Decoder:
    """Class 0 is the blank, and class i the alphabet's entry i - 1."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        self.classes = ["", *alphabet]
        self._entries = [*self.classes, GAP]  # one more, for characters that aren't allowed
        codes = {entry: code for code, entry in enumerate(self.classes)}
        self._table = np.array([_describe(entry, codes) for entry in self._entries], np.int32)
        self._roles, letters, _, _ = self._table.T
        self._letters = letters.astype(np.uint32)
        self._symbols = np.array([symbol(entry[:1]) for entry in self._entries], np.uint8)

    def _spell(self, probabilities: Floats, expected: Expectation) -> Decoded:
        count, prior = probabilities.shape[1], expected.prior
        path = _native.beam_search(
            probabilities, self._symbols[:count], self._letters[:count], *prior
        )
        codes, columns, starts, evidence = _native.spell_words(
            probabilities, path, self._table, prior.words, prior.bonuses
        )
        characters = [self._entries[code] for code in codes.tolist()]
        texts = ["".join(characters[first:last]) for first, last in pairwise(starts.tolist())]
        return Decoded(texts, columns, starts, evidence)

    def _restricted(self, probabilities: Floats, expected: Expectation, characters: str) -> Floats:
        """Only the allowed classes, not renormalised, so that a forced reading stays unlikely.

        Any other character becomes a gap, since dropping it could change a number. A word that has
        no allowed character at all is left out, as was asked.
        """
        printed = self._roles[:-1] > Role.GAP_MARK
        allowed = printed & np.array([entry in characters for entry in self.classes])
        barred = printed & ~allowed
        plausible = probabilities[:, allowed].max(1, initial=0) >= PLAUSIBLE
        refused = probabilities[:, barred].sum(1) * ~plausible
        result = np.column_stack([probabilities * ~barred, refused])
        free = self._spell(probabilities, expected)
        for text, (first, last) in zip(free.texts, pairwise(free.starts.tolist()), strict=True):
            columns = free.columns[first:last]
            if not plausible[columns].any() and text not in SIGNS and text != GAP:
                start, stop = columns[0], columns[-1] + 1
                result[start:stop] = 0
                result[start:stop, 0] = 1
                result[max(start - 1, 0) : stop + 1, -1] = 0  # a character may span two columns
        return result

    def words(self, probabilities: Floats, expected: Expectation) -> Decoded:
        if expected.characters is not None:
            probabilities = self._restricted(probabilities, expected, expected.characters)
        return self._spell(probabilities, expected)

    def __call__(self, probabilities: Floats, expected: Expectation) -> Iterator[Spelling]:
        """The words one by one."""
        texts, columns, starts, evidence = self.words(probabilities, expected)
        for n, text in enumerate(texts):
            own = columns[starts[n] : starts[n + 1]].tolist()
            yield Spelling(text, own, float(evidence[n, _PROBABILITY]))
