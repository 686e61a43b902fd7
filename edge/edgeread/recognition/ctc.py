"""From a line's column-by-column class probabilities to words and their probabilities."""

import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Floats
from edgeread.language.prior import symbol
from edgeread.recognition.interface import Expectation
from edgeread.recognition.selection import is_number


class Spelling(NamedTuple):
    text: str
    columns: list[int]  # where each character was read
    probability: float


class Decoder:
    """Class 0 is the blank, and class i the alphabet's entry i - 1."""

    def __init__(self, alphabet: Sequence[str]) -> None:
        self.classes = ["", *alphabet]
        index = {character: code for code, character in enumerate(self.classes)}
        self._symbols = np.array([0] + [symbol(c[0]) for c in alphabet], np.uint8)
        self._letters = np.array([0] + [ord(c.lower()[0]) for c in alphabet], np.uint32)
        # The same letter in the other case; the blank where there is none.
        self._twins = np.array(
            [index.get(c.swapcase(), 0) * (c != c.swapcase()) for c in self.classes]
        )
        # For an accented letter, the small letter under the accent.
        parts = (unicodedata.normalize("NFD", c.lower()) for c in self.classes)
        self._plain = {code: part[0] for code, part in enumerate(parts) if len(part) > 1}
        self._silent = np.flatnonzero([not c.isalnum() for c in self.classes])
        self._gaps = np.flatnonzero([not c.strip() for c in self.classes])

    def _restricted(self, probabilities: Floats, characters: str) -> Floats:
        """Other classes are removed without renormalising, so a forced reading stays unlikely."""
        return np.where([c in characters or not c.strip() for c in self.classes], probabilities, 0)

    def __call__(self, probabilities: Floats, expected: Expectation) -> Iterator[Spelling]:
        if expected.characters is not None:
            probabilities = self._restricted(probabilities, expected.characters)
        path = _native.beam_search(
            probabilities, self._symbols, self._letters, *expected.prior
        ).tolist()
        first, columns = 0, list[int]()
        for column, (before, code) in enumerate(zip([0, *path], [*path, -1], strict=True)):
            if code < 0 or self.classes[code] == " ":
                if columns:
                    codes = self._accented(probabilities[columns], [path[c] for c in columns])
                    codes = self._in_one_case(probabilities, codes, columns)
                    yield self._spelling(probabilities[first : column + 1], codes, columns)
                first, columns = column, []
            elif code and code != before:
                columns.append(column)

    def _accented(self, probabilities: Floats, codes: list[int]) -> list[int]:
        """With the accents that the network saw: the prior must not make Åre into Are."""
        return [
            seen if self._plain.get(seen) == self.classes[code].lower() else code
            for code, seen in zip(codes, probabilities.argmax(1).tolist(), strict=True)
        ]

    def _in_one_case(
        self, probabilities: Floats, codes: list[int], columns: list[int]
    ) -> list[int]:
        """An uncertain case follows the rest of the word, unless it is an initial capital."""
        if any(self.classes[code].isdigit() for code in codes):
            return codes
        cases = [self.classes[code].isupper() - self.classes[code].islower() for code in codes]
        usual, codes = sum(cases[1:]) or cases[0], codes.copy()
        for place in range(usual < 2, len(codes)):
            twin = self._twins[codes[place]]
            if cases[place] * usual < 0 and twin and probabilities[columns[place], twin] > 0.02:
                codes[place] = twin
        return codes

    def _spelling(self, probabilities: Floats, codes: list[int], columns: list[int]) -> Spelling:
        """Its probability is that of the word in any case, and with any punctuation round it.

        A number must be exact: a lost point or sign changes it.
        """
        characters, ignored = [self.classes[code] for code in codes], self._gaps
        text, lettered = "".join(characters), [n for n, c in enumerate(characters) if c.isalpha()]
        if lettered and not is_number(text):
            codes, ignored = codes[lettered[0] : lettered[-1] + 1], self._silent
        return Spelling(
            text,
            columns,
            _native.word_probability(probabilities, np.array(codes), self._twins, ignored),
        )
