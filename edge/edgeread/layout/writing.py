"""What a script asks of the layout: Arabic is read from the right, and Chinese has no spaces."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from edgeread.language.bidirectional import is_right_to_left, word_order
from edgeread.language.languages import languages_of
from edgeread.language.scripts import has_square_letters, script_of, takes_no_space
from edgeread.results import Block, Line, Part, Word, apart

Lines = Sequence[Sequence[Part]]
Arrange = Callable[[Lines], tuple[Block, ...]]
# Of a picture's letters. Arabic writes few vowels, so its half of a bilingual sign has fewer.
RIGHT_TO_LEFT_SHARE = 0.4


def _mirrored(parts: Sequence[Part]) -> list[Part]:
    """A line as a mirror shows its boxes, and again from left to right."""
    boxes = (tuple((-part.box[n][0], part.box[n][1]) for n in (1, 0, 3, 2)) for part in parts)
    return [replace(part, box=box) for part, box in zip(parts, boxes, strict=True)][::-1]


def _from_the_right(lines: Lines, arrange: Arrange) -> tuple[Block, ...]:
    """Blocks in the order of a mirrored page. Their lines are still from left to right."""
    own = {part: part for line in lines for part in line}  # a caller may know them by identity
    blocks = []
    for block in arrange(list(map(_mirrored, lines))):
        rows = ([own.get(part, part) for part in _mirrored(line.parts)] for line in block.lines)
        blocks.append(replace(block, lines=tuple(map(Line.of, rows))))
    return tuple(blocks)


def _without_false_spaces(parts: Sequence[Part]) -> list[Part]:
    result = [parts[0]]
    for part in parts[1:]:
        last = result[-1]
        if takes_no_space(last.text, part.text) and not apart(last, part):
            assert isinstance(last, Word) and isinstance(part, Word)  # a gap's mark isn't Chinese
            box = last.box[0], part.box[1], part.box[2], last.box[3]
            confidence = min(last.confidence, part.confidence)
            result[-1] = Word(
                last.text + part.text, confidence, box, last.doubtful or part.doubtful
            )
        else:
            result.append(part)
    return result


def _as_read(line: Line, right_to_left_table: bool) -> Line:
    parts = _without_false_spaces(line.parts)
    if right_to_left_table or _runs_from_the_right([parts]):
        close = [False, *(not apart(*two) for two in pairwise(parts))]
        parts = [parts[n] for n in word_order([part.text for part in parts], close)]
    elif any(is_right_to_left(part.text) for part in parts):
        parts = _with_phrases_reversed(parts)
    return Line.of(parts)


def _with_phrases_reversed(parts: list[Part]) -> list[Part]:
    """A left-to-right line in which each run of Arabic words is read from its right."""
    runs = groupby(parts, lambda part: is_right_to_left(part.text))
    return [part for backwards, run in runs for part in list(run)[:: -1 if backwards else 1]]


def _runs_from_the_right(lines: Lines) -> bool:
    texts = [part.text for line in lines for part in line if any(map(str.isalpha, part.text))]
    backwards = sum(len(text) for text in texts if is_right_to_left(text))
    return backwards > RIGHT_TO_LEFT_SHARE * sum(map(len, texts))


def arranged(lines: Lines, arrange: Arrange) -> tuple[Block, ...]:
    """What `arrange`, which knows only writing from left to right, would make of any script."""
    text = "".join([part.text for line in lines for part in line])
    if not (is_right_to_left(text) or has_square_letters(text)):
        return arrange(lines)
    backwards = _runs_from_the_right(lines)
    return tuple(
        replace(block, lines=tuple(_as_read(row, backwards and block.table) for row in block.lines))
        for block in (_from_the_right(lines, arrange) if backwards else arrange(lines))
    )


def with_languages(blocks: Sequence[Block]) -> tuple[Block, ...]:
    """The blocks, with the script and the language of each line."""
    texts = [" ".join([word.text for word in line.words]) for b in blocks for line in b.lines]
    found = zip(map(script_of, texts), languages_of(texts), strict=True)
    return tuple(
        Block(tuple([line.written_in(*next(found)) for line in block.lines]), block.table)
        for block in blocks
    )
