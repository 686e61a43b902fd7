"""A reading as the rows that `edgeread read` prints."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from edgeread.language.answers import Answer
from edgeread.language.sentences import running_text
from edgeread.results import Block, Box, Reading

TSV_HEADER = "level page_num block_num par_num line_num word_num left top width height conf text"
_SIGNED_NUMBER = re.compile(r"[-+][$£€¥]?[\d.,]*\d(?:[%€°.,]|°[CF])?|[-+]")


def cell(text: str) -> str:
    """Text that can't break a row or run in a spreadsheet. An apostrophe marks it as plain text."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    formula = text.startswith(("=", "+", "-", "@")) and not _SIGNED_NUMBER.fullmatch(text)
    return "'" + text if formula or text.startswith('"') else text  # a quote would swallow rows


def _row(numbers: Sequence[int], box: Box, confidence: float = -1, text: str = "") -> str:
    xs, ys = ([round(value) for value in axis] for axis in zip(*box, strict=True))
    place = min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)
    padding = [0] * (5 - len(numbers))
    return "\t".join(map(str, (len(numbers), *numbers, *padding, *place, confidence, cell(text))))


def tsv_rows(reading: Reading, page: int) -> Iterator[str]:
    """Tesseract's five levels: page, block, paragraph, line and word. A block is one paragraph."""
    yield _row([page], ((0, 0), (reading.width, reading.height)))
    for b, block in enumerate(reading.blocks, 1):
        yield _row([page, b], block.box)
        yield _row([page, b, 1], block.box)
        for n, line in enumerate(block.lines, 1):
            yield _row([page, b, 1, n], line.box)
            for w, word in enumerate(line.words, 1):
                yield _row([page, b, 1, n, w], word.box, round(100 * word.confidence, 1), word.text)


def rows(
    style: str, reading: Reading, page: int, translations: Sequence[str | None]
) -> Iterator[str]:
    """`translations` has an entry for each block, None where there is none."""
    if style == "json":
        more = {"translations": translations} if any(translations) else {}
        yield json.dumps(reading.to_dict() | more, ensure_ascii=False)
    elif style == "tsv":
        yield from tsv_rows(reading, page)
    else:
        texts = (running_text(b) if style == "sentences" else b.text for b in reading.blocks)
        yield from (new or old for new, old in zip(translations, texts, strict=True))


def found_rows(style: str, reading: Reading, page: int, answers: Sequence[Answer]) -> Iterator[str]:
    """Only the answers, best first; JSON has them as `found`, beside the reading."""
    if style == "json":
        found = [answer.to_dict() for answer in answers]
        yield json.dumps(reading.to_dict() | {"found": found}, ensure_ascii=False)
    elif style == "tsv":
        blocks = tuple(Block((answer.line,)) for answer in answers)
        yield from tsv_rows(replace(reading, blocks=blocks), page)
    elif style == "sentences":
        yield from (running_text(answer.passage) for answer in answers)
    else:
        yield from (f"{answer.label} {answer.text}".lstrip() for answer in answers)
