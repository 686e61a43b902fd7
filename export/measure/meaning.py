"""Whether a listener gets each sentence, row or sign as printed, or is at least warned."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from difflib import SequenceMatcher
from enum import IntEnum
from typing import NamedTuple

from edgeread import Event, Reading

GAP = "…"
LEAST_SLIP_LETTERS = 4  # in a shorter word, one wrong letter tends to make another word
MOST_MARKED_TOKENS = 3  # one warning doesn't excuse a longer stretch of wrong words

_SAME_MEANING = str.maketrans(
    {"¼": " 1/4", "½": " 1/2", "¾": " 3/4", "⁄": "/", "·": ".", "’": "'", "İ": "i"}
    | dict.fromkeys("−–", "-")
)
_SUPERSCRIPTS = re.compile("[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_CURRENCIES = "$£€¥₹₺"
_TOKEN = re.compile(
    rf"""
    [-+]? [{_CURRENCIES}]? -? \.? \d+ (?: [.,:/^] \d+ )*    # an amount, time, fraction or power
    | [^\W\d_]+ (?: [-'_.@] [^\W\d_]+ )*                    # a word or an address
    | [-+<>=&%°_@{_CURRENCIES}{GAP}]                        # a mark that is spoken
    """,
    re.VERBOSE,
)


class Verdict(IntEnum):
    """From best to worst. A unit gets the worst that any part of it earns."""

    RIGHT = 0  # every token, in order, with no warning
    SLIP = 1  # a long word is one letter off, or a space between letters is wrong
    MARKED = 2  # there is a gap mark or a doubtful word, and it covers whatever is wrong
    MISSING = 3  # none of it was said, and no gap was marked
    MISLEADING = 4  # something is lost, added, moved or changed, with no warning


class Token(NamedTuple):
    text: str
    doubtful: bool = False


def tokens(text: str, doubtful: Collection[str] = ()) -> list[Token]:
    """The parts of a text that carry meaning, without case and sentence punctuation."""
    result: list[Token] = []
    for word in text.split():
        flagged = word in doubtful or word.strip(GAP) in doubtful
        for part in _TOKEN.findall(_standard_spelling(word)):
            has_spaced_sign = part[-1].isdigit() and result and result[-1].text in ("-", "+")
            sign = result.pop().text if has_spaced_sign else ""
            result.append(Token(sign + part, flagged))
    return result


def _standard_spelling(word: str) -> str:
    word = unicodedata.normalize("NFC", word)
    word = _SUPERSCRIPTS.sub(lambda power: "^" + unicodedata.normalize("NFKC", power[0]), word)
    return word.translate(_SAME_MEANING).lower()


def heard_in_reading(reading: Reading) -> list[Token]:
    return tokens(reading.text, {word.text for word in reading.words if word.doubtful})


def heard_in_events(events: Iterable[Event]) -> tuple[list[Token], int]:
    """The tokens of each line the first time that it is said, and how many lines were repeats."""
    heard: list[Token] = []
    said: set[str] = set()
    repeats = 0
    for event in events:
        lines = event.text.splitlines()
        new = [line for line in lines if line not in said]
        heard += tokens(" ".join(new), event.to_dict().get("doubtful", ()))
        repeats += len(lines) - len(new)
        said.update(new)
    return heard, repeats


def _one_letter_off(printed: str, read: str) -> bool:
    common = sum(run.size for run in SequenceMatcher(None, printed, read).get_matching_blocks())
    return len(printed) >= LEAST_SLIP_LETTERS and common >= max(len(printed), len(read)) - 1


def _is_slip(printed: list[str], read: list[str]) -> bool:
    if not all(word.replace("'", "").isalpha() for word in printed + read):
        return False
    if "".join(printed) == "".join(read):
        return len(read) <= 2 * len(printed)  # a word that is spelled out is no slip
    return len(printed) == len(read) and all(map(_one_letter_off, printed, read))


class _Alignment:
    """The printed tokens, each with the number of its unit, against the tokens that were heard."""

    def __init__(self, units: Sequence[str], heard: Sequence[Token]) -> None:
        self.printed = [token.text for unit in units for token in tokens(unit)]
        self.owners = [number for number, unit in enumerate(units) for _ in tokens(unit)]
        self.said: list[Token] = []
        self.gaps: set[int] = set()  # each lies just before this index of `said`
        for token in heard:
            if token.text == GAP:
                self.gaps.add(len(self.said))
            else:
                self.said.append(token)

    def _gap_touches(self, said: range) -> bool:
        return any(said.start <= gap <= said.stop for gap in self.gaps)

    def of_agreement(self, printed: range, said: range) -> Iterable[tuple[int, Verdict]]:
        for place, index in zip(printed, said, strict=True):
            warned = self.said[index].doubtful or self._gap_touches(range(index, index + 1))
            yield self.owners[place], Verdict.MARKED if warned else Verdict.RIGHT

    def _verdict_on(self, printed: range, said: range) -> Verdict:
        read, gap = [self.said[index].text for index in said], self._gap_touches(said)
        warned = gap or any(self.said[index].doubtful for index in said)
        is_excerpt = f" {' '.join(read)} " in f" {' '.join(self.printed)} "
        if (warned and len(read) <= MOST_MARKED_TOKENS) or (gap and is_excerpt):
            return Verdict.MARKED
        slip = _is_slip([self.printed[place] for place in printed], read)
        return Verdict.SLIP if slip else Verdict.MISLEADING

    def of_difference(self, printed: range, said: range) -> Iterable[tuple[int, Verdict]]:
        """Added words count against the unit that they follow."""
        owners = [self.owners[place] for place in printed]
        verdict, silent = self._verdict_on(printed, said), not (said or self._gap_touches(said))
        for unit in set(owners or [self.owners[max(printed.start - 1, 0)]]):
            whole = owners.count(unit) == self.owners.count(unit)
            yield unit, Verdict.MISSING if silent and whole else verdict


def verdicts(units: Sequence[str], heard: Sequence[Token]) -> list[Verdict]:
    """One for each unit, given in reading order."""
    alignment, worst = _Alignment(units, heard), [Verdict.RIGHT] * len(units)
    read = [token.text for token in alignment.said]
    matcher = SequenceMatcher(None, alignment.printed, read, autojunk=False)
    for edit, first, last, first_said, last_said in matcher.get_opcodes():
        judge = alignment.of_agreement if edit == "equal" else alignment.of_difference
        for unit, verdict in judge(range(first, last), range(first_said, last_said)):
            worst[unit] = max(worst[unit], verdict)
    return worst
