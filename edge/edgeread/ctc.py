"""From a line's column-by-column class probabilities to words and their probabilities."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.arrays import Floats, Indices
from edgeread.prior import DIGIT, SPACE, symbol
from edgeread.transcript import Expectation


class Spelling(NamedTuple):
    text: str
    columns: Indices  # where each character was read
    probability: float


class Decoder:
    """Class 0 is the blank, and class i the alphabet's entry i - 1."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        self.classes = ["", *alphabet]
        index = {character: code for code, character in enumerate(self.classes)}
        self._symbols = np.array([0] + [symbol(c[0]) for c in alphabet], np.uint8)
        self._letters = np.array([0] + [ord(c.lower()[0]) for c in alphabet], np.uint32)
        # The same letter in the other case; the blank where there is none.
        self._twins = np.array([index.get(c.swapcase(), 0) * (c != c.swapcase()) for c in self.classes])
        self._silent = np.flatnonzero([not c.isalnum() for c in self.classes])
        self._gaps = np.flatnonzero([not c.strip() for c in self.classes])

    def _restricted(self, chances: Floats, characters: str) -> Floats:
        """Forbidden classes are removed without renormalising, so a forced reading stays unlikely."""
        return chances * np.array([c in characters or not c.strip() for c in self.classes], "f4")

    def __call__(self, chances: Floats, expected: Expectation) -> Iterator[Spelling]:
        if expected.characters is not None:
            chances = self._restricted(chances, expected.characters)
        path = _native.beam_search(chances, self._symbols, self._letters, *expected.prior)
        fresh = path > 0
        fresh[1:] &= path[1:] != path[:-1]
        columns = np.flatnonzero(fresh)
        spaces = (self._symbols[path[columns]] == SPACE).tolist()
        start = 0
        for is_space, run in groupby(spaces):
            stop = start + len(list(run))
            if not is_space:
                own = columns[start:stop]
                first = columns[start - 1] if start else 0
                last = columns[stop] + 1 if stop < len(columns) else len(path)
                text = "".join(self.classes[code] for code in path[own].tolist())
                yield Spelling(text, own, self._probability(chances[first:last], path[own]))
            start = stop

    def _probability(self, chances: Floats, codes: Indices) -> float:
        """That the columns hold this word, in any case and with any punctuation round it.

        A number must be exact: a lost point or sign changes it.
        """
        symbols = self._symbols[codes].tolist()
        ignored = self._gaps
        if DIGIT not in symbols and any(symbols):
            lettered = np.flatnonzero(symbols)
            codes, ignored = codes[lettered[0] : lettered[-1] + 1], self._silent
        twins = self._twins[codes]
        either = chances[:, codes] + chances[:, twins] * (twins > 0)
        repeats = np.zeros(len(codes), np.uint8)
        repeats[1:] = self._letters[codes[1:]] == self._letters[codes[:-1]]
        outside = chances[:, ignored].sum(1)
        return min(_native.text_probability(either, chances[:, 0], outside, repeats), 1.0)
