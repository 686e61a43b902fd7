"""Latin, Cyrillic and Greek print many letters alike. Each word is given one script.

PECTOPAH and РЕСТОРАН are the same ink, so only the word tables and the neighbours tell them apart.
"""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from edgeread.core.arrays import Floats
from edgeread.language.languages import SCRIPT_OF_LANGUAGE
from edgeread.language.prior import FURTHER_LANGUAGES, Prior, further_words, words_only
from edgeread.language.scripts import CYRILLIC, GREEK, LATIN, letter_counts, letter_script
from edgeread.recognition.confidence import EVIDENCE
from edgeread.recognition.ctc import Decoded, Decoder
from edgeread.recognition.interface import Expectation, Transcript

# Each column is one shape. A dash stands where a script has no such letter.
SHAPES = {
    LATIN: "ABCEHIJKMNOPTXYZËÏ---aceijopvxyëïó-",
    CYRILLIC: "АВСЕНІЈКМ-ОРТХУ-ЁЇГПФасеіјор-хуёї-к",
    GREEK: "ΑΒ-ΕΗΙ-ΚΜΝΟΡΤΧΥΖ-ΪΓΠΦ-----ορν----όκ",
}
_INTO = {
    script: {
        letter: own
        for shapes in SHAPES.values()
        for letter, own in zip(shapes, row, strict=True)
        if "-" not in (letter, own)
    }
    for script, row in SHAPES.items()
}
# All the scores below are logarithms of odds, as the word tables' bonuses are.
USUAL = {LATIN: 1.2, CYRILLIC: 0.0, GREEK: -0.8}  # how common each script is on signs
CHOSEN = 2.5  # for the script of the language that the user named
LINE_PULL, SCENE_PULL = 2.4, 0.8  # of neighbours that are all in one script
UNKNOWN = -1.5  # for a long form that is no word, where another form is one
LONG = 4  # letters
OUT_OF_REACH = 8.0  # a script that fits a word so much worse than another can't win by a bonus
LEAST_SHARE = 0.5  # of a column's probability; what a script keeps is scaled up by at most this
_KNOWN = EVIDENCE.index("known")
_LETTERS = re.compile(r"[^\W\d_]+")
_ROMAN_NUMBER = re.compile(r"\W*[IVXІХΙΧ]{2,}\W*")
_LONG_AND_ALIKE = re.compile(rf"(?<![^\W\d])[{SHAPES[LATIN].replace('-', '')}]{{{LONG},}}(?!\w)")
_CYRILLIC_OR_GREEK = re.compile("[Ά-џҐґ]")
_THREE = re.compile(r"[\dЗ]+(?:[.,:-][\dЗ]+)*")
_TURKISH_OR_ROMANIAN = re.compile("[şŞșȘğĞıİțȚăĂ]")
_CEDILLA, _COMMA_BELOW = str.maketrans("șȘ", "şŞ"), str.maketrans("şŞ", "șȘ")


class SharedDecoder(Decoder):
    """For a network in which look-alike letters share a class. No word mixes scripts."""

    def __init__(self, alphabet: Sequence[str], groups: Sequence[str]) -> None:
        """The first letter of each group is the one that names its class in the alphabet."""
        letters = {group[0]: group for group in groups}
        entries: dict[tuple[int, str | None], str] = {}
        for code, entry in enumerate(alphabet, 1):
            for letter in letters.get(entry, entry):
                entries.setdefault((code, letter_script(letter)), letter)
        super().__init__(list(entries.values()))
        self._sources = np.array([0, *(code for code, _ in entries)])
        own = [None, *(script for _, script in entries)]
        self._allowed = np.array([[s in (None, script) for s in own] for script in SHAPES], "f4")
        self._space = self.classes.index(" ")

    def _bonus(self, probabilities: Floats, expected: Expectation) -> float:
        return float(super().words(probabilities, expected).evidence[:, _KNOWN].sum())

    def words(self, probabilities: Floats, expected: Expectation) -> Decoded:
        every = probabilities.take(self._sources, 1)
        shares = np.maximum(every @ self._allowed.T, 1e-6)  # for each column and script
        spaces = np.flatnonzero(every.argmax(1) == self._space).tolist()
        fits = np.log(shares)
        pull = np.exp(fits.sum(0) - fits.sum(0).max())  # towards what suits the line as a whole
        pull = LINE_PULL * pull / pull.sum() + list(USUAL.values())
        for start, stop in pairwise(sorted({0, *spaces, len(every)})):
            word, scores = every[start:stop], fits[start:stop].sum(0) + pull
            rivals = np.flatnonzero(scores > scores.max() - OUT_OF_REACH)
            for script in rivals.tolist() if len(rivals) > 1 else ():
                scores[script] += self._bonus(word * self._allowed[script], expected)
            best = scores.argmax()
            word *= self._allowed[best] / np.maximum(shares[start:stop, best, None], LEAST_SHARE)
        return super().words(every, expected)


def wide_prior(expected: Expectation) -> Prior:
    """The prior with the words of every script, unless the user has named others or none."""
    narrow = expected.language == "none" or expected.language in FURTHER_LANGUAGES
    return expected.prior if narrow else words_only()


def forms(word: str) -> dict[str, str]:
    """A word in each script that has all its shapes. Most words have only one."""
    result = {}
    for script, own in _INTO.items():
        letters = [c if letter_script(c) in (None, script) else own.get(c, "") for c in word]
        if all(letters):
            result[script] = "".join(letters)
    return result


def _evidence(words: Sequence[dict[str, str]]) -> Counter[str]:
    """The letters, by script, of the words that can be in no other."""
    return letter_counts("".join(text for own in words if len(own) == 1 for text in own.values()))


def _settled(own: dict[str, str], pulls: dict[str, float], prior: Prior) -> str:
    if _ROMAN_NUMBER.fullmatch(own.get(LATIN, "")):
        return own[LATIN]
    letters = {script: "".join(_LETTERS.findall(text)) for script, text in own.items()}
    bonuses = {script: prior.bonus(word) for script, word in letters.items()}
    if any(bonuses.values()):
        bonuses = {s: bonus or UNKNOWN * (len(letters[s]) >= LONG) for s, bonus in bonuses.items()}
    return own[max(own, key=lambda script: bonuses[script] + pulls[script])]


def _pulls(line: Counter[str], scene: Counter[str], language: str) -> dict[str, float]:
    line = line or scene
    return {
        script: usual
        + CHOSEN * (SCRIPT_OF_LANGUAGE.get(language) == script)
        + LINE_PULL * line[script] / max(line.total(), 1)
        + SCENE_PULL * scene[script] / max(scene.total(), 1)
        for script, usual in USUAL.items()
    }


def _is_plain_latin(text: str, expected: Expectation) -> bool:
    """Most scenes are, and never load the further word tables to find that out."""
    if SCRIPT_OF_LANGUAGE.get(expected.language, LATIN) != LATIN or _CYRILLIC_OR_GREEK.search(text):
        return False
    unknown = [word for word in _LONG_AND_ALIKE.findall(text) if not expected.prior.bonus(word)]
    others = [form for word in unknown for form in forms(word).values() if form != word]
    return not others or not further_words().look_up(others).any()


def turkish_and_romanian_bonuses(word: str) -> tuple[float, float]:
    """Whichever tail its s was read with."""
    letters, table = "".join(_LETTERS.findall(word)), further_words()
    turkish, romanian = letters.translate(_CEDILLA), letters.translate(_COMMA_BELOW)
    return table.bonus(turkish, "tr"), table.bonus(romanian, "ro")


def _with_one_tail(word: str, scene: str) -> str:
    """Turkish ş and Romanian ș differ by a pixel. The scene's other letters tell which is meant."""
    if word.translate(_CEDILLA) == word.translate(_COMMA_BELOW):
        return word
    turkish, romanian = (len(re.findall(own, scene)) for own in ("[ğĞıİçÇöÖüÜ]", "[ăĂțȚîÎ]"))
    if turkish == romanian:
        turkish, romanian = map(bool, turkish_and_romanian_bonuses(word))
    if turkish == romanian:
        return word
    return word.translate(_CEDILLA if turkish > romanian else _COMMA_BELOW)


def _with_capital_i(word: str, prior: Prior) -> str:
    """Many faces print I as they do l, and the Latin prior has no Turkish or Romanian word."""
    letters = "".join(_LETTERS.findall(word))
    if not word.startswith("l") or prior.bonus(letters):
        return word
    return "I" + word[1:] if any(prior.bonus(small + letters[1:]) for small in "iı") else word


def _with_threes(words: list[str]) -> list[str]:
    """The Cyrillic З is shaped as a 3, and no word within a sentence is that capital alone."""
    result = []
    for before, word in pairwise(["", *words]):
        number = _THREE.fullmatch(word) and (before[-1:].islower() or any(map(str.isdigit, word)))
        result.append(word.replace("З", "3") if number else word)
    return result


def _reworded(transcript: Transcript, texts: Sequence[str]) -> Transcript:
    if not transcript.by_shape:
        return transcript
    pairs = zip(transcript.tokens, texts, strict=True)
    return transcript._replace(tokens=[token._replace(text=text) for token, text in pairs])


def _in_turkish_or_romanian(line: Transcript, scene: str, expected: Expectation) -> Transcript:
    if not any(token.text.startswith("l") or not token.text.isascii() for token in line.tokens):
        return line
    words = (_with_one_tail(token.text, scene) for token in line.tokens)
    return _reworded(line, [_with_capital_i(word, wide_prior(expected)) for word in words])


def settled(transcripts: Sequence[Transcript], expected: Expectation) -> Sequence[Transcript]:
    """The lines of a scene, with each word of look-alike letters in its likeliest script."""
    text = " ".join([token.text for line in transcripts if line.by_shape for token in line.tokens])
    if not text.isascii() and _TURKISH_OR_ROMANIAN.search(text):
        transcripts = [_in_turkish_or_romanian(line, text, expected) for line in transcripts]
    if not text or _is_plain_latin(text, expected):
        return transcripts
    lines = [[forms(token.text) for token in line.tokens] for line in transcripts]
    scene, prior = _evidence([word for line in lines for word in line]), wide_prior(expected)
    result = []
    for transcript, line in zip(transcripts, lines, strict=True):
        pulls = _pulls(_evidence(line), scene, expected.language)
        texts = [
            _settled(own, pulls, prior) if own and any(map(str.isalpha, token.text)) else token.text
            for token, own in zip(transcript.tokens, line, strict=True)
        ]
        result.append(_reworded(transcript, _with_threes(texts)))
    return result
