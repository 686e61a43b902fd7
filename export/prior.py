"""Build the language priors' tables from wordfreq's word frequencies."""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq
from numpy.typing import NDArray
from tqdm import tqdm

from edgeread.core.paths import MODELS
from edgeread.language.prior import BONUS_UNIT, code_points, hashes, transitions
from export.synth.alphabets import BASIC
from export.synth.wording import frequencies

# How many words of each language a file holds. The second is loaded only with other scripts.
SIZES = {
    "words.npz": {"en": 60_000, "es": 25_000, "fr": 25_000, "de": 30_000},
    "words-scripts.npz": {
        "ru": 70_000,
        "uk": 40_000,
        "bg": 22_000,
        "sr": 22_000,
        "el": 25_000,
        "vi": 7000,
        "tr": 30_000,
        "ro": 12_000,
    },
}
LONGEST = 19  # letters
BONUS_PER_ZIPF, MOST_BONUS = 0.8, 4  # Zipf is the logarithm of a word's uses in a billion
TELLING_LENGTH = 5  # most shorter strings are in some list, so each letter fewer costs a point
# Vietnamese words are short syllables, and a wrong accent often makes a rare one of a common one.
SYLLABLE_BONUS_PER_ZIPF, RARE_SYLLABLE = 1.5, 2.5
# Capitals are hashed letter by letter, and hide Greek accents, the final sigma and the dotless i.
AS_CAPITALS = str.maketrans("άέήίόύώΐΰςı", "αεηιουωϊϋσi")
CAPITALS_SHARE = 0.2  # of the word's frequency, so that small letters take their proper form


class Table(NamedTuple):
    hashes: NDArray[np.uint32]
    bonuses: NDArray[np.float64]
    transitions: NDArray[np.float32]


def _listed(language: str, size: int) -> list[tuple[str, float]]:
    """The commonest words with their frequencies, and the other ways in which they are printed."""
    if language in SIZES["words.npz"]:
        letters = set(filter(str.isalpha, BASIC))
        every = wordfreq.get_frequency_dict(language).items()
        known = [(word, f) for word, f in every if len(word) > 1 and letters.issuperset(word)]
    else:
        known = list(frequencies(language, "best").items())
    words = [(word, frequency) for word, frequency in known if len(word) <= LONGEST][:size]
    if language == "de":  # wordfreq folds ß to ss, and doesn't say where
        words += [(word.replace("ss", "ß"), f) for word, f in words if word.count("ss") == 1]
    if language in ("el", "tr"):
        words += [(word.translate(AS_CAPITALS), f * CAPITALS_SHARE) for word, f in words]
    return words


def table_of(language: str, size: int) -> Table:
    words, shares = zip(*_listed(language, size), strict=True)
    zipf, length = np.log10(shares) + 9, np.array(list(map(len, words)))
    bonuses = (BONUS_PER_ZIPF * zipf - (TELLING_LENGTH - length).clip(0)).clip(0, MOST_BONUS)
    if language == "vi":
        accented = np.array([not word.isascii() for word in words])
        steep = SYLLABLE_BONUS_PER_ZIPF * (zipf - RARE_SYLLABLE)
        bonuses = np.where(accented, steep.clip(0, MOST_BONUS), bonuses)
    points = code_points(words)
    trigrams = transitions(points, 2.0 ** (zipf - 2.5))
    return Table(hashes(points), (bonuses / BONUS_UNIT).round(), trigrams)


def save(path: Path, sizes: dict[str, int]) -> None:
    tables = [table_of(language, size) for language, size in tqdm(sizes.items(), path.name)]
    words = np.unique(np.concatenate([table.hashes for table in tables]))
    bonuses = np.zeros((len(tables), len(words)), np.uint8)
    for row, table in zip(bonuses, tables, strict=True):
        np.maximum.at(row, words.searchsorted(table.hashes), table.bonuses.astype(np.uint8))
    trigrams = np.array([table.transitions for table in tables], np.float16)
    # Every start reads the first file, so it is quicker left as it is.
    write = np.savez if path.name == "words.npz" else np.savez_compressed
    write(path, words=words, bonuses=bonuses, transitions=trigrams, languages=list(sizes))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=MODELS)
    options = parser.parse_args()
    for name, sizes in SIZES.items():
        save(options.models / name, sizes)


if __name__ == "__main__":
    main()
