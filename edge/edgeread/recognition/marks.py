"""Print whose characters say something other than they spell: raised cents, spaced letters,
stray dots, and mirrored words whose letters all look right.
"""

import re
import statistics
from itertools import groupby, pairwise

from edgeread.language.prior import Prior
from edgeread.recognition.interface import Token

RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LOWERED = str.maketrans(RAISED, "0123456789")
_CURRENCY = "[$£€¥₹₺]"
# Only beside a currency sign: without one, two raised digits may be a power.
_CENTS = re.compile(
    rf"(?P<whole>{_CURRENCY}[0-9,]*[0-9]|[0-9]+(?=[.,]?[{RAISED}]+{_CURRENCY}))"
    rf"(?P<point>[.,]?)(?P<cents>[{RAISED}][{RAISED}0-9])(?![{RAISED}0-9])"
)
_STUTTER = re.compile(r"([½¼¾⅓⅔⅛₹₺°])\1")  # the network at times reads a rare sign twice
_STRAY_DOTS = re.compile("[.·]{1,2}")
_DOT_BEFORE_DECIMAL = re.compile(r"[.·]+(\d+[.,:]\d.*)")  # which has a point of its own
SURE_TIMES = 0.98  # a less sure multiplication sign is the far commoner letter that stands for it
LEAST_SPACED = 4  # letters: fewer are often a list, such as gates A B C
COMMON = 1.5  # the prior's bonus for a real word: its tables also hold strings such as abcd
PAIRED = 2  # the network may leave out some of the spaces
EVEN = 1.7  # times the usual space between spaced letters, at which a word ends
SYMMETRIC = frozenset("AHIMOTUVWXY")
MIRRORED_LETTERS, MIRRORED_BONUS = 4, 2.0  # so many letters must make so much more sense backwards


def joined(tokens: list[Token], confidence: float) -> Token:
    lefts, tops, rights, bottoms = zip(*(token.extent for token in tokens), strict=True)
    extent = min(lefts), min(tops), max(rights), max(bottoms)
    text = "".join(token.text for token in tokens)
    return Token(text, confidence, extent, max(token.printed for token in tokens))


def _priced(found: re.Match[str]) -> str:
    return found["whole"] + (found["point"] or ".") + found["cents"].translate(_LOWERED)


def with_cents(tokens: list[Token]) -> list[Token]:
    """Raised digits belong to the number before them, and after a price they are its cents."""
    result: list[Token] = []
    for token in tokens:
        if result and token.text[0] in RAISED and result[-1].text[-1].isdigit():
            pair = [result.pop(), token]
            token = joined(pair, min(each.confidence for each in pair))
        if token.text == "×" and token.confidence < SURE_TIMES:
            token = token._replace(text="x")
        elif not token.text.isascii():
            token = token._replace(text=_CENTS.sub(_priced, _STUTTER.sub(r"\1", token.text)))
        result.append(token)
    return result


def without_stray_dots(tokens: list[Token]) -> list[Token]:
    """The dot or two that a strip catches of a leader beside its line."""
    kept = [
        token
        for place, token in enumerate(tokens)
        if 0 < place < len(tokens) - 1 or not _STRAY_DOTS.fullmatch(token.text)
    ]
    if kept and (led := _DOT_BEFORE_DECIMAL.fullmatch(kept[0].text)):
        kept[0] = kept[0]._replace(text=led[1])
    return kept


def _spaced_words(letters: list[Token]) -> list[list[Token]]:
    spaces = [b.extent[0] - a.extent[2] for a, b in pairwise(letters)]
    usual, words = statistics.median(spaces), [[letters[0]]]
    for space, letter in zip(spaces, letters[1:], strict=True):
        if space > EVEN * usual:
            words.append([])
        words[-1].append(letter)
    return words


def with_spaced_words(tokens: list[Token], prior: Prior) -> list[Token]:
    """Widely spaced letters that spell a known word are that word."""
    if len(tokens) < LEAST_SPACED:
        return tokens
    result: list[Token] = []
    for short, group in groupby(tokens, lambda t: len(t.text) <= PAIRED and t.text.isalpha()):
        run = list(group)
        if (
            not short
            or len(run) < LEAST_SPACED
            or sum(len(t.text) == 1 for t in run) < len(run) / 2
        ):
            result += run
            continue
        for letters in _spaced_words(run):
            word = joined(letters, max(letter.confidence for letter in letters))
            result += [word] if prior.bonus(word.text) > COMMON else letters
    return result


def is_mirrored(tokens: list[Token], prior: Prior) -> bool:
    """Whether a line of symmetric letters is known only backwards, as TUO YAW on a glass door."""
    letters = "".join(token.text for token in tokens)
    if len(letters) < MIRRORED_LETTERS or not SYMMETRIC.issuperset(letters):
        return False
    gain = sum(prior.bonus(token.text[::-1]) - prior.bonus(token.text) for token in tokens)
    return gain > MIRRORED_BONUS
