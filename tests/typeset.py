"""Words with boxes, as a recognizer would give them, for the tests of layout and wording."""

from edgeread.results import Block, Gap, Line, Word

HEIGHT, LETTER, SPACE = 20, 10, 7  # in pixels


def part(text, left, top, height=HEIGHT):
    """`…` is a gap, `|` a gap at the frame's edge, and a word that starts with `?` is doubtful."""
    right, bottom = left + len(text) * LETTER * height / HEIGHT, top + height
    box = (left, top), (right, top), (right, bottom), (left, bottom)
    if text in ("…", "|"):
        return Gap(box, "left" if text == "|" else None)
    return Word(text.removeprefix("?"), 0.5 if text[0] == "?" else 1, box, text[0] == "?")


def parts(text, left=0, top=0, height=HEIGHT, space=SPACE):
    """A line of print. A tab leaves room between a table's cells."""
    result = []
    for cell in text.split("\t"):
        for word in cell.split(" "):
            result.append(part(word, left, top, height))
            left = result[-1].box[1][0] + space * height / HEIGHT
        left += 4 * height
    return result


def block(text):
    lines = (Line.of(parts(line, top=26 * n)) for n, line in enumerate(text.split("\n")))
    return Block(tuple(lines), table="\t" in text)
