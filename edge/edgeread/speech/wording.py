"""Recognised text as it is handed to an engine. Anyone can print a sign, so it must stay text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby

from edgeread.language.answers import Answer
from edgeread.language.sentences import passages, stretches, without_capitals
from edgeread.results import GAP, Block, Gap, Part, Word, apart
from edgeread.speech.signs import DOUBT_MARK, in_words
from edgeread.speech.vocabulary import Vocabulary, vocabulary_for

DOUBT, UNREADABLE, CUT_OFF = "possibly", "unreadable", "cut off"
MOST_SAID = 5  # of the sentences that hold some words
_SUBJECTS = {"total": "total", "date": "date", "expiry": "expiry date"}
_BRACKETS = str.maketrans("[]", "()")  # [[ starts phoneme input in espeak-ng and Piper
_SIGNS = frozenset("-−–+<>≤≥$£€¥₹₺")  # as a word of its own, each belongs to the number after it
_NAMES = {
    **{".": "point", ",": "comma", "-": "dash", "/": "slash", ":": "colon", " ": "space"},
    **{"<": "less than", ">": "more than", "+": "plus", "=": "equals", "_": "underscore"},
    **{"−": "minus", "–": "dash", "·": "point", "@": "at", "'": "apostrophe", GAP: UNREADABLE},
}


def harmless(text: str) -> str:
    """One line without control characters, which espeak-ng obeys, or phoneme brackets."""
    kept = "".join(" " if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    return " ".join(kept.translate(_BRACKETS).split())


def _warning(gaps: Sequence[Gap]) -> str:
    return CUT_OFF if any(gap.edge for gap in gaps) else UNREADABLE


def _doubts(words: Sequence[Word]) -> list[bool]:
    """Which words are doubtful. Doubt in a number covers its sign, and a fraction's whole."""
    doubts = [word.doubtful for word in words]
    for n in reversed(range(len(words) - 1)):
        this, following = words[n].text, words[n + 1].text
        fraction = this.isdecimal() and re.fullmatch(r"[¼-¾⅐-⅞]|\d/\d", following)
        doubts[n] |= doubts[n + 1] and bool(this in _SIGNS or fraction)
    return doubts


def _marked(words: Sequence[Word], table: bool) -> str:
    """The words with a mark before each run of doubt, and a comma between a table's cells."""
    doubts, text = _doubts(words), list[str]()
    lowered = without_capitals([harmless(word.text) for word in words])
    for n, word in enumerate(words):
        new_cell = table and n > 0 and apart(words[n - 1], word)
        if new_cell and words[n - 1].text not in "$£€¥₹₺" and not text[-1].endswith((",", ":")):
            text[-1] += ","
        starts_run = doubts[n] and (n == 0 or new_cell or not doubts[n - 1])
        text.append(f"{DOUBT_MARK}{lowered[n]}" if starts_run else lowered[n])
    return " ".join(text)


def _original(parts: Sequence[Part], table: bool) -> Iterator[str]:
    for words, gaps in stretches(parts):
        yield _marked(words, table) if words else _warning(gaps)


def _translation(parts: Sequence[Part], translation: str) -> Iterator[str]:
    """No translated word can be traced to its original, so doubt goes before the whole stretch."""
    texts = [harmless(text) for text in translation.split(GAP)]
    warnings = [_warning(gaps) for _, gaps in stretches(parts) if gaps]
    doubts = [False]
    for words, gaps in stretches(parts):
        doubts[-1] |= any(word.doubtful for word in words)
        doubts += [False] * bool(gaps)
    if len(texts) != len(doubts):  # the gaps have lost their places, so they are said at the end
        texts, doubts = [" ".join(texts)], [any(doubts)]
    for n, (text, doubt) in enumerate(zip(texts, doubts, strict=True)):
        yield f"{DOUBT}: " * doubt + " ".join(without_capitals(text.split()))
        yield from warnings[n : n + 1] if n < len(texts) - 1 else warnings[n:]


def _joined(phrases: Sequence[str], pause: str) -> str:
    """With a mark of punctuation after each phrase but the last, unless it has one already."""
    phrases = [phrase.strip() for phrase in phrases if phrase.strip()]
    paused = [phrase + pause * (phrase[-1] not in ".,:;!?") for phrase in phrases[:-1]]
    return " ".join(paused + phrases[-1:])


def spoken(block: Block, translation: str | None = None, voice: str | None = None) -> str:
    """A block as it is said: signs in words, a warning at each gap, and one before each doubt.

    `translation` is from `sentences.translated`. `voice` chooses the language for the signs.
    """
    rows = passages(block)
    if translation is None:
        phrases = [list(_original(row, block.table)) for row in rows]
    elif len(translations := translation.split("\n")) == len(rows):
        phrases = [list(_translation(*pair)) for pair in zip(rows, translations, strict=True)]
    else:
        phrases = [list(_translation([part for row in rows for part in row], translation))]
    vocabulary = vocabulary_for(voice, translation or block.text)
    said = [_joined([_finished(p, vocabulary) for p in row], ",") for row in phrases]
    return _joined(said, ".")


def _finished(phrase: str, vocabulary: Vocabulary) -> str:
    text = in_words(phrase, vocabulary)
    text = harmless(text.replace(DOUBT_MARK, f" {DOUBT} "))
    return re.sub(r" (?=[,.](?: |$)|\))|(?<=\() ", "", text)


def spoken_answer(question: str, answers: Sequence[Answer], voice: str | None = None) -> str:
    """The best total or date with its label, or the first sentences that hold the given words."""
    if subject := _SUBJECTS.get(question.lower()):
        return spoken(answers[0].passage, voice=voice) if answers else f"no {subject} found"
    if not answers:
        return harmless(f"not found: {question}")
    said = [spoken(answer.passage, voice=voice) for answer in answers[:MOST_SAID]]
    more = [f"and {len(answers) - MOST_SAID} more"] if len(answers) > MOST_SAID else []
    return _joined([*said, *more], ".")


def spelled(text: str) -> str:
    return harmless(", ".join(_NAMES.get(c, c.upper()) for c in " ".join(text.split())))


def _needs_spelling(word: Word) -> bool:
    return word.doubtful or word.text in _SIGNS or any(map(str.isnumeric, word.text))


def spellings(block: Block) -> list[str]:
    """What to say when asked to spell, and when asked again.

    Numbers and doubtful words come first, since they are what a listener can't guess.
    """
    everything, chosen = [], []
    for row in passages(block):
        for words, gaps in stretches(row):
            if gaps:
                everything.append(_warning(gaps))
                chosen.append(_warning(gaps))
                continue
            everything.append(spelled(" ".join(word.text for word in words)))
            runs = (list(run) for needed, run in groupby(words, _needs_spelling) if needed)
            for run in runs:
                doubt = f"{DOUBT} " * any(word.doubtful for word in run)
                chosen.append(doubt + spelled(" ".join(word.text for word in run)))
    first = [_joined(chosen, ".")] if any(map(_needs_spelling, block.words)) else []
    return list(dict.fromkeys([*first, _joined(everything, ".")]))
