"""A block as running text, the way translators and speech engines take it best."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from edgeread.language import case
from edgeread.language.prior import prior_for
from edgeread.language.scripts import runs_over_line_end
from edgeread.results import GAP, Block, Gap, Line, Part, Word

# Said letter by letter, although they have a vowel.
ACRONYMS = frozenset("ATM CCTV DIY EU GMT ID LED OK UK USA USB UV VIP".split())
UNITS = frozenset("A AM C CM F G GB IU KG KM KW KWH L LB M MB MCG MG ML MM MPH OZ PM V W".split())
# A full stop after one of these ends no sentence, and nor after the second kind before a number.
TITLES = frozenset("dr dra e.g fr hr i.e m messrs mlle mme mr mrs ms prof sr sra st vs z.b".split())
BEFORE_NUMBERS = frozenset(
    "approx art ca exp ext fig max min no nr p pp ref rs tel vol "
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
_MONTHS = frozenset("jan feb mär apr mai jun jul aug sep okt nov dez".split())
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


def _mended(left: str, right: str) -> str | None:
    """The last word of a line and the first of the next as one, if a hyphen joins them."""
    if runs_over_line_end(left, right):
        return left + right
    if re.search(r"[^\W\d]-$", left[-2:]) and right[:1].isalpha():
        return _joined(left, right)
    return left + right if re.search(r"\w-$", left[-2:]) else None


def passages(block: Block) -> list[list[Part]]:
    """What runs on: each row of a table, or a whole paragraph with its hyphens mended."""
    if block.table:
        return [list(line.parts) for line in block.lines]
    parts: list[Part] = []
    for line in block.lines:
        own = list(line.parts)
        if parts and own and isinstance(parts[-1], Word) and isinstance(own[0], Word):
            left, right = parts[-1], own[0]
            if text := _mended(left.text, right.text):
                parts[-1] = replace(left, text=text, doubtful=left.doubtful or right.doubtful)
                del own[0]
        parts += own
    return [parts]


def stretches(parts: Iterable[Part]) -> Iterator[tuple[list[Word], list[Gap]]]:
    """Runs of words and runs of gaps in turn: one list of each pair is empty."""
    for _, group in groupby(parts, type):
        run = list(group)
        yield [p for p in run if isinstance(p, Word)], [p for p in run if isinstance(p, Gap)]


def _shouted(word: str, previous: str) -> bool:
    """Whether a word is in capitals for show, rather than being a unit, a code or an acronym."""
    letters = "".join(filter(str.isalpha, word))
    if not word.replace("ß", "").isupper() or not _ORDINARY.fullmatch(word) or letters in ACRONYMS:
        return False
    unit = letters in UNITS and _NUMBER.search(previous)
    return not unit and bool(_VOWEL.search(letters) or not letters.isascii())


def without_capitals(words: Sequence[str]) -> list[str]:
    """All-capital words in lower case, which stops a speech engine from spelling IT and US.

    A lone capital counts as a word only before another: A DOG, but GATE A and VITAMIN A 5.
    """
    shouted = [
        _shouted(word, previous) for word, previous in zip(words, ["", *words], strict=False)
    ]
    turkish = any(shouted) and case.is_turkish(words)
    return [
        case.lowered(word, turkish)
        if loud
        and (len(word.strip(".,:;!?")) > 1 or (word.isalpha() and word != "I" and following))
        else word
        for word, loud, following in zip(words, shouted, [*shouted[1:], False], strict=False)
    ]


def _sentence_case(words: Sequence[str]) -> list[str]:
    lowered, result, starting = without_capitals(words), [], True
    for index, (word, lower) in enumerate(zip(words, lowered, strict=True)):
        beside = [*words[max(index - 1, 0) : index], *words[index + 1 : index + 2]]
        # A short word in capitals among lower-case ones is an acronym or an emphasis.
        alone = beside and all(
            other != other.upper() and other.isalpha() and len(other) > 1 for other in beside
        )
        if lower != word and not (alone and len(word) < 5 and not starting):
            word = case.capitalised(lower, word) if starting else lower
        result.append(word)
        starting = word.rstrip("\"')»").endswith((".", "!", "?"))
    return result


def _texts(parts: Iterable[Part]) -> list[str]:
    """The words in sentence case, and one mark for each run of gaps."""
    runs = ([word.text for word in words] or [GAP] for words, _ in stretches(parts))
    return _sentence_case([text for run in runs for text in run])


def running_text(block: Block) -> str:
    """A paragraph on one line, or a table's rows on a line each, with capitals in sentence case."""
    return "\n".join(" ".join(_texts(parts)) for parts in passages(block))


def translated(block: Block, translate: Callable[[str], str]) -> str:
    """`running_text` in another language. A translator may drop a gap's mark, so it sees none."""
    rows = []
    for row in running_text(block).split("\n"):
        texts = [text.strip() for text in row.split(GAP)]
        answers = [translate(text).replace(GAP, "...") if text else "" for text in texts]
        rows.append(" ".join(f" {GAP} ".join(answers).split()))
    return "\n".join(rows)


def _ends_sentence(word: str, following: str, first: bool) -> bool:
    """`first` says that the word opens its sentence, as the number of a list's item does."""
    word = word.rstrip("\"')»”’")
    if not word.endswith((".", "!", "?", "。")) or following[:1].islower():
        return False
    if not word.endswith("."):
        return following not in ("»", "”")
    stem = word[:-1].lstrip("(").lower()
    initial = len(stem) == 1 and word[0].isupper()
    # In German, a day or a rank has a full stop. Keeping two sentences together does less harm.
    ordinal = stem.isdecimal() and (first or (len(stem) < 3 and following[:3].lower() in _MONTHS))
    numbered = stem in BEFORE_NUMBERS and following[:1].isdigit()
    return not (stem in TITLES or initial or ordinal or numbered)


def _sentences(lines: Sequence[Line]) -> Iterator[Block]:
    places = [(number, part) for number, line in enumerate(lines) for part in line.parts]
    start = 0
    for end, (_, part) in enumerate(places, 1):
        if end == len(places) or _ends_sentence(part.text, places[end][1].text, end == start + 1):
            own = groupby(places[start:end], lambda place: place[0])
            yield Block(tuple(Line.of([part for _, part in line]) for _, line in own))
            start = end


def _runs_on(before: Block, after: Block) -> bool:
    """Whether a paragraph's last sentence goes on in the next block, as at a column's foot."""
    if before.table or after.table or len(before.lines) < 2:
        return False
    return before.lines[-1].text[-1:] not in ".!?:" and after.lines[0].text[:1].islower()


def units(blocks: Iterable[Block]) -> list[Block]:
    """The blocks a sentence or a table's row at a time, as a listener moves through them."""
    joined: list[tuple[Block, list[Line]]] = []
    for block in blocks:
        lines = joined.pop()[1] if joined and _runs_on(joined[-1][0], block) else []
        lines += block.lines
        joined.append((block, lines))
    result: list[Block] = []
    for block, lines in joined:
        result += [Block((row,), table=True) for row in lines] if block.table else _sentences(lines)
    return result
