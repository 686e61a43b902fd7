"""A block as running text, the way translators and speech engines take it best."""

import re
from collections.abc import Sequence

from edgeread.language.prior import prior_for

# Said letter by letter, although they have a vowel.
ACRONYMS = frozenset("ATM CCTV DIY EU GMT ID LED OK UK USA USB UV VIP".split())
UNITS = frozenset("A AM C CM F G GB IU KG KM KW KWH L LB M MB MCG MG ML MM MPH OZ PM V W".split())
_NUMBER = re.compile(r"\d[\d.,]*[°%]?$")
_VOWEL = re.compile("[AEIOUYÀ-ÆÈ-ÏÒ-ÖØ-ÝĀ-ž]")
_ORDINARY = re.compile(r"\W*[^\W\d_]+(?:['\-/][^\W\d_]+)*\W*")


def _joined(left: str, right: str) -> str:
    """Two halves of a word that a hyphen at the end of a line divides."""
    first, second = re.findall(r"[^\W\d]+", left)[-1], re.findall(r"[^\W\d]+", right)[0]
    bonus = prior_for("any").bonus
    compound = len(first) > 3 and len(second) > 3 and bonus(first) > 0 and bonus(second) > 0
    proper = second[0].isupper() and not first.isupper()
    return left + right if not bonus(first + second) and (compound or proper) else left[:-1] + right


def unwrapped(lines: Sequence[str]) -> str:
    text = ""
    for line in lines:
        if re.search(r"[^\W\d]-$", text[-2:]) and line[:1].isalpha():
            start, space, last = text.rpartition(" ")
            text = start + space + _joined(last, line)
        else:
            text += " " * bool(text and not re.search(r"\S-$", text[-2:])) + line
    return text


def _shouted(word: str, previous: str) -> bool:
    """Whether a word is in capitals for show, rather than being a unit, a code or an acronym."""
    letters = "".join(filter(str.isalpha, word))
    if not word.replace("ß", "").isupper() or not _ORDINARY.fullmatch(word) or letters in ACRONYMS:
        return False
    unit = letters in UNITS and _NUMBER.search(previous)
    return not unit and bool(_VOWEL.search(letters) or not letters.isascii())


def _lowered(words: list[str]) -> list[str]:
    """A lone capital counts as a word only before another: A DOG, but GATE A and VITAMIN A 5."""
    shouted = [
        _shouted(word, previous) for word, previous in zip(words, ["", *words], strict=False)
    ]
    return [
        word.lower()
        if loud
        and (len(word.strip(".,:;!?")) > 1 or (word.isalpha() and word != "I" and following))
        else word
        for word, loud, following in zip(words, shouted, [*shouted[1:], False], strict=False)
    ]


def without_capitals(text: str) -> str:
    """All-capital words in lower case, which stops a speech engine from spelling IT and US."""
    return " ".join(_lowered(text.split()))


def sentence(lines: Sequence[str]) -> str:
    """The lines as one, with hyphens mended and all-capital text in sentence case."""
    words = unwrapped(lines).split()
    lowered, result, starting = _lowered(words), [], True
    for index, (word, lower) in enumerate(zip(words, lowered, strict=True)):
        beside = [*words[max(index - 1, 0) : index], *words[index + 1 : index + 2]]
        # A short word in capitals among lower-case ones is an acronym or an emphasis.
        alone = beside and all(
            other != other.upper() and other.isalpha() and len(other) > 1 for other in beside
        )
        if lower != word and not (alone and len(word) < 5 and not starting):
            word = re.sub(r"[^\W\d]", lambda m: m[0].upper(), lower, count=1) if starting else lower
        result.append(word)
        starting = word.rstrip("\"')»").endswith((".", "!", "?"))
    return " ".join(result)
