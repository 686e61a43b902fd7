"""Build the language prior's table from wordfreq's word frequencies."""

import argparse
from pathlib import Path

import numpy as np
import wordfreq
from tqdm import tqdm

from edgeread.core.paths import MODELS
from edgeread.language.prior import BONUS_UNIT, LANGUAGES, code_points, hashes, transitions
from export.synth.fonts import ALPHABET

SIZES = {"en": 60_000, "es": 25_000, "fr": 25_000, "de": 30_000}


def language_tables(language: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Hashes, bonuses and trigram log probabilities."""
    frequencies = wordfreq.get_frequency_dict(language)
    letters = set(filter(str.isalpha, ALPHABET))
    words = [w for w in frequencies if 1 < len(w) < 20 and letters.issuperset(w)][: SIZES[language]]
    zipf = np.log10([frequencies[word] for word in words]) + 9
    if language == "de":  # wordfreq folds ß to ss, and doesn't say where
        sharp = [index for index, word in enumerate(words) if word.count("ss") == 1]
        words, zipf = (
            words + [words[i].replace("ss", "ß") for i in sharp],
            np.append(zipf, zipf[sharp]),
        )
    # Most short strings are in some list, so being known says little for them.
    length = np.array(list(map(len, words)))
    bonuses = (0.8 * zipf - 1.0 * (5 - length).clip(0)).clip(0, 4)
    points = code_points(words)
    return hashes(points), (bonuses / BONUS_UNIT).round(), transitions(points, 2.0 ** (zipf - 2.5))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", type=Path, default=MODELS)
    tables = [language_tables(language) for language in tqdm(LANGUAGES, "prior")]
    words = np.unique(np.concatenate([keys for keys, _, _ in tables]))
    bonuses = np.zeros((len(tables), len(words)), np.uint8)
    for row, (keys, values, _) in zip(bonuses, tables, strict=True):
        row[words.searchsorted(keys)] = values
    trigrams = np.array([table[2] for table in tables], np.float16)
    np.savez(
        parser.parse_args().models / "words.npz", words=words, bonuses=bonuses, transitions=trigrams
    )


if __name__ == "__main__":
    main()
