"""Reading order, on pages that are typeset, bent and cut into pieces as a detector might."""

import cmath
import math
import random
import textwrap
from dataclasses import replace
from itertools import pairwise

import pytest

from edgeread.layout.blocks import arrange
from edgeread.results import Block, Gap, Line, Reading
from edgeread.speech.wording import spoken
from typeset import HEIGHT, LETTER, SPACE, block, part, parts

PITCH = 28
WORDS = (
    "the old mill stood by a slow river and no one had seen its wheel turn since we left".split()
)
LABELS = "Rice", "Green tea", "Oil", "Brown bread", "Eggs", "Plum jam", "Soap", "Sea salt"
VALUES = {
    "units": lambda rng: f"{rng.randint(1, 99)} {rng.choice(['g', 'kcal', 'ml'])}",
    "digits": lambda rng: str(rng.randint(0, 9)),
    "negatives": lambda rng: f"{rng.uniform(-99, 9):.2f}",
    "words": lambda rng: rng.choice(["gone", "in stock", "soon", "ask at the till"]),
    "signs": lambda rng: rng.choice("+-"),
    "unread": lambda rng: rng.choice(["…", "1.50"]),
}


def prose(rng, lines, letters=34):
    text = " ".join(rng.choices(WORDS, k=lines * letters)).capitalize()
    return textwrap.wrap(text, letters)[:lines]


def column(texts, left=0, top=0, justify_to=0, pitch=PITCH):
    """Lines are justified unless their spaces would pass 0.75 em, which is 0.88 heights."""
    lines = []
    for row, text in enumerate(texts):
        space = (justify_to - LETTER * len(text.replace(" ", ""))) / max(text.count(" "), 1)
        space = space if SPACE < space < 0.88 * HEIGHT else SPACE
        lines.append(parts(text, left, top + pitch * row, space=space))
    return lines


def photographed(lines, rng, angle=None, curl=0, fold=0, noise=0.5):
    """In perspective, at an angle, and in no order. Each line's slope is a little wrong."""
    width = max(p.box[1][0] for line in lines for p in line)
    height = max(p.box[2][1] for line in lines for p in line)
    turn = cmath.rect(1, math.radians(rng.uniform(-180, 180) if angle is None else angle))
    across, down = rng.uniform(-0.08, 0.08) / width, rng.uniform(-0.08, 0.08) / height

    def seen(x, y):
        y += curl * width * (x / width) ** 3 + fold * abs(x - width / 2)
        point = complex(x, y) / (1 + across * x + down * y) * turn
        return point.real, point.imag

    result = []
    for line in lines:
        middle = (line[0].box[0][0] + line[-1].box[1][0]) / 2
        slope = rng.gauss(0, noise) / max(middle - line[0].box[0][0], HEIGHT)
        boxes = [tuple(seen(x, y + slope * (x - middle)) for x, y in p.box) for p in line]
        result.append([replace(p, box=box) for p, box in zip(line, boxes, strict=True)])
    return rng.sample(result, len(result))


def in_pieces(lines, rng):
    cuts = [sorted({0, *rng.choices(range(len(line)), k=2), len(line)}) for line in lines]
    return [
        line[start:end]
        for line, own in zip(lines, cuts, strict=True)
        for start, end in pairwise(own)
    ]


def texts(lines):
    return [block.text for block in arrange(lines)]


SEEDS = pytest.mark.parametrize("seed", range(6))


@SEEDS
@pytest.mark.parametrize("shape", [{}, {"curl": 0.08}, {"curl": -0.08}, {"fold": 0.1}])
def test_pieces_of_a_line_join_on_a_bent_page(seed, shape):
    rng = random.Random(seed)
    first, second = prose(rng, 6, 60), prose(rng, 5, 60)
    lines = column([*first, *second][:6]) + column(second, top=7 * PITCH)
    assert texts(photographed(in_pieces(lines, rng), rng, **shape)) == [
        "\n".join(first),
        "\n".join(second),
    ]


@SEEDS
@pytest.mark.parametrize("read_across", [False, True])
@pytest.mark.parametrize("gutter", [1.18, 2, 6])  # in heights; the first is one em
def test_justified_columns_are_read_one_after_the_other(seed, gutter, read_across):
    rng = random.Random(seed)
    wanted = [prose(rng, 8) for _ in range(rng.choice([2, 3]))]
    step = 34 * LETTER + gutter * HEIGHT
    columns = [column(own, n * step, justify_to=34 * LETTER) for n, own in enumerate(wanted)]
    rows = [[p for line in row for p in line] for row in zip(*columns, strict=True)]
    lines = rows if read_across else [line for own in columns for line in own]
    assert texts(photographed(lines, rng)) == ["\n".join(own) for own in wanted]


@pytest.mark.parametrize("space", [0.75, 0.9, 1.0])
def test_spaces_that_line_up_by_chance_are_no_gutter(space):
    rng = random.Random(0)
    wanted = prose(rng, 200, 70)
    lines = [parts(text, 0, PITCH * n, space=space * HEIGHT) for n, text in enumerate(wanted)]
    assert texts(lines) == ["\n".join(wanted)]


@pytest.mark.parametrize("row", [0, 3, 7])
def test_a_gap_in_a_gutter_does_not_join_the_columns(row):
    rng = random.Random(row)
    left, right = prose(rng, 8), prose(rng, 8)
    one, other = column(left, justify_to=340), column(right, 366, justify_to=340)
    end = one[row][-1].box[1][0]
    one[row] += [Gap(part("xx", end + 1, PITCH * row).box), *other.pop(row)]
    left[row] += " …"
    assert texts(one + other) == ["\n".join(left), "\n".join(right)]


def test_wide_spaces_between_sentences_are_no_gutter():
    rng = random.Random(0)
    lines = column(prose(rng, 7, 60))
    for row in 3, 4:
        lines[row] = parts("as the wheel went round.", 0, PITCH * row)
        lines[row] += parts("No one had seen it turn", 265, PITCH * row)
    assert texts(lines) == ["\n".join(Line.of(line).text for line in lines)]


@SEEDS
@pytest.mark.parametrize("kind", VALUES)
@pytest.mark.parametrize("cells", [1, 3])
def test_a_row_runs_from_its_label_to_its_last_value(seed, kind, cells):
    rng = random.Random(seed)
    labels = rng.sample(LABELS, rng.randint(3, 8))
    rows = [[label, *(VALUES[kind](rng) for _ in range(cells))] for label in labels]
    first = rng.uniform(330, 450)
    lines = [
        parts(text, first + 200 * (n - 1) - len(text) * LETTER if n else 0, 36 * row)
        for row, own in enumerate(rows)
        for n, text in enumerate(own)
    ]
    [table] = arrange(photographed(lines, rng, noise=1))
    assert table.table
    assert [[p.text for p in line.parts] for line in table.lines] == [
        " ".join(row).split() for row in rows
    ]


@pytest.mark.parametrize(
    ("read", "kept"),
    [
        ("Soup ........ 4.50", "Soup 4.50"),
        ("Soup........4.50", "Soup 4.50"),
        ("Soup. . . . . . . hot", "Soup hot"),
        ("Soup .. 4", "Soup 4"),
        ("Dose ...... .5 ml", "Dose .5 ml"),
        ("Fee ------ -3", "Fee -3"),
        ("• 3 bags", "3 bags"),
        ("•Bags", "Bags"),
        ("- 3 bags", "- 3 bags"),
        ("Wait... no ... stop", "Wait... no ... stop"),
        ("........", ""),
    ],
)
def test_leaders_and_bullets_are_left_out(read, kept):
    assert "".join(texts([parts(read)])) == kept


def test_cells_that_wrap_are_not_read_across():
    lines = [parts("Who"), parts("Dose", 250)]
    lines += column(["Children 6 to", "12 years"], 0, 44) + column(
        ["One spoon", "at night"], 250, 44
    )
    lines += column(["Adults"], 0, 116) + column(["Two spoons", "with food"], 250, 116)
    lines += column(["Babies"], 0, 188) + column(["none"], 250, 188)
    [table] = arrange(photographed(lines, random.Random(0)))
    assert table.text.splitlines() == [
        "Who Dose",
        "Children 6 to 12 years One spoon at night",
        "Adults Two spoons with food",
        "Babies none",
    ]
    assert spoken(table).split(". ")[1] == "Children 6 to 12 years, One spoon at night"


def test_a_hole_in_a_paragraph_makes_no_table():
    for row in range(5):
        lines = column(prose(random.Random(row), 5, 60))
        del lines[row][3:6]
        [found] = arrange(lines)
        assert (found.table, list(found.words)) == (False, [w for line in lines for w in line])


def test_a_value_finds_its_label_where_the_other_rows_have_none():
    assert texts([*column(LABELS[:4]), parts("3", 400, 2 * PITCH)]) == [
        "Rice\nGreen tea\nOil 3\nBrown bread"
    ]


@pytest.mark.parametrize("slant", [-3, 0, 3])
def test_labels_of_one_width_are_no_centred_sign(slant):
    labels = "Mondays", "Sunday", "Fridays", "Mornings"
    lines = [parts(text, slant * n, PITCH * n) for n, text in enumerate(labels)]
    lines += [parts("open", 300 + slant * n, PITCH * n) for n in range(4)]
    assert texts(lines) == ["\n".join(f"{label} open" for label in labels)]


def test_a_leader_ties_a_lone_row_together():
    assert texts([parts("Sunday " + "." * 40), parts("shut", 500)]) == ["Sunday shut"]


@SEEDS
def test_columns_flow_round_a_picture_and_its_caption_comes_after(seed):
    rng = random.Random(seed)
    sides = [[prose(rng, 4), prose(rng, 9, 18), prose(rng, 4)] for _ in range(2)]
    lines = [parts("Life on the river", 250, -70, 30), parts("7", -60, 19 * PITCH)]
    for left, indent, (top, beside, foot) in zip((0, 370), (0, 160), sides, strict=True):
        lines += column(top, left) + column(beside, left + indent, 4 * PITCH)
        lines += column(foot, left, 13 * PITCH)
    lines += [parts("THE MILL", 315, 9 * PITCH), parts("IN MAY", 325, 10 * PITCH)]
    body = ["\n".join(line for own in side for line in own) for side in sides]
    wanted = ["Life on the river", *body, "THE MILL\nIN MAY", "7"]
    assert [w for t in texts(photographed(lines, rng)) for w in t.split("\n")] == [
        line for text in wanted for line in text.split("\n")
    ]


@SEEDS
def test_a_spread_is_two_pages(seed):
    rng = random.Random(seed)
    pages = [[prose(rng, count, 44) for count in (5, 4, 6)] for _ in range(2)]
    lines = [
        line
        for left, page in zip((0, 560), pages, strict=True)
        for row, paragraph in zip((0, 6, 16), page, strict=True)
        for line in column(paragraph, left, row * PITCH)
    ]
    wanted = ["\n".join(paragraph) for page in pages for paragraph in page]
    assert texts(photographed(lines, rng, fold=-0.1)) == wanted


def test_a_heading_stays_with_the_section_under_it():
    rng = random.Random(0)
    left, right, foot = prose(rng, 5), prose(rng, 5), prose(rng, 3, 72)
    lines = column(left) + column(right, 380) + column(foot, top=9 * PITCH)
    found = texts([*lines, parts("Notes", 0, 7 * PITCH)])
    assert "\n".join(found).split("\n") == [*left, *right, "Notes", *foot]


def test_a_table_beside_prose_keeps_to_itself():
    story, rows = prose(random.Random(0), 9), ["Rice\t2.00", "Oil\t13.10", "Eggs\t1.20"]
    found = arrange(column(story) + column(rows, 400, 2 * PITCH))
    assert [b.text for b in found] == ["\n".join(story), "Rice 2.00\nOil 13.10\nEggs 1.20"]
    assert [b.table for b in found] == [False, True]


@pytest.mark.parametrize("table_first", [False, True])
def test_a_table_as_tall_as_the_prose_beside_it_keeps_to_itself(table_first):
    story = prose(random.Random(1), 5)
    table = column(LABELS[:5], 420 * (not table_first))
    table += column(["2.00"] * 5, 170 + 420 * (not table_first))
    wanted = ["\n".join(story), "\n".join(f"{label} 2.00" for label in LABELS[:5])]
    assert texts(table + column(story, 300 * table_first)) == wanted[:: -1 if table_first else 1]


@pytest.mark.parametrize("case", [str.upper, str])
@pytest.mark.parametrize("pitch", [PITCH, 2 * PITCH])
def test_columns_in_capitals_or_double_spaced(case, pitch):
    rng = random.Random(0)
    left, right = ([case(line) for line in prose(rng, 5)] for _ in range(2))
    lines = column(left, pitch=pitch) + column(right, 380, pitch=pitch)
    assert "\n".join(texts(photographed(lines, rng))).splitlines() == left + right


def test_columns_run_past_a_picture_that_spans_them():
    rng = random.Random(0)
    quarters = {(left, top): prose(rng, 4) for left in (0, 380) for top in (0, 400)}
    lines = [line for place, own in quarters.items() for line in column(own, *place)]
    found = texts([*lines, parts("The mill in spring", 290, 330, 14)])
    assert found == [*map("\n".join, quarters.values()), "The mill in spring"]


@pytest.mark.parametrize(
    ("rows", "pitch"),
    [
        (["in the morning\ttake two with food", "late at night\ttake one with water"] * 2, 28),
        (["Friday\topen", "Sunday\tshut", "Monday\tOpen"], 80),
        (["Sunday\tclosed"], 0),
    ],
)
def test_a_table_of_words(rows, pitch):
    left, right = zip(*(row.split("\t") for row in rows), strict=True)
    lines = column(left, pitch=pitch) + column(right, 300, pitch=pitch)
    assert "\n".join(texts(lines)) == "\n".join(rows).replace("\t", " ")


@pytest.mark.parametrize("case", [str.lower, str])
def test_each_term_comes_before_its_definition(case):
    rng = random.Random(0)
    entries = {term: [case(line) for line in prose(rng, 2)] for term in ("Dose", "Uses", "Risks")}
    lines = column(entries, pitch=2 * PITCH)
    lines += column([line for own in entries.values() for line in own], 140)
    wanted = " ".join(f"{term} {' '.join(own)}" for term, own in entries.items())
    assert " ".join(texts(lines)).split() == wanted.split()


def test_an_address_takes_in_nothing_beside_it():
    address = ["Ann Reed", "4 Mill Lane", "York YO1 7HH"]
    assert texts([*column(address), parts("3 April 2027", 500, PITCH)])[0] == "\n".join(address)


def test_two_price_lists_side_by_side_are_read_in_turn():
    lines = column(["Rice", "Soup", "Eggs"]) + column(["2.00", "3.10", "1.20"], 150)
    lines += column(["Cola", "Wine", "Milk"], 300) + column(["1.00", "4.10", "0.90"], 450)
    assert texts(lines) == ["Rice 2.00\nSoup 3.10\nEggs 1.20", "Cola 1.00\nWine 4.10\nMilk 0.90"]


def test_two_addresses_side_by_side_are_read_in_turn():
    one, other = ["Ann Reed", "4 Mill Lane", "York YO1 7HH"], ["Oak AG", "Kaiweg 19", "24103 Kiel"]
    assert texts(column(one) + column(other, 400)) == ["\n".join(one), "\n".join(other)]


def test_a_numbered_paragraph_is_prose():
    story = prose(random.Random(0), 3)
    [found] = arrange([parts("1."), *column(story, 70)])
    assert (found.text, found.table) == ("1. " + "\n".join(story), False)


@pytest.mark.parametrize("angle", range(-180, 180, 45))
def test_separate_signs_stay_separate(angle):
    rng = random.Random(angle)
    lines = [parts("Toilets"), parts("Platform", 400), parts("23", 900)]
    assert texts(photographed(lines, rng, angle)) == ["Toilets", "Platform", "23"]
    lines = [parts("No", 45), parts("admittance", 0, PITCH)]
    lines += [parts("Staff", 325), parts("only today", 300, PITCH)]
    assert texts(photographed(lines, rng, angle)) == ["No\nadmittance", "Staff\nonly today"]
    assert texts(photographed([parts("Total"), parts("£4.20", 500)], rng, angle, noise=0)) == [
        "Total £4.20"
    ]


def test_print_that_runs_another_way_comes_after():
    rng = random.Random(0)
    story = prose(rng, 4)
    lines = photographed([parts("Form 12 b", -20)], rng, 90) + column(story, 10)
    assert texts(lines) == ["\n".join(story), "Form 12 b"]


def test_an_unread_line_counts_only_among_read_ones():
    first, _, last = column(["Take one tablet", "-", "with your food"])
    unread, clutter = part("x" * 14, 0, PITCH), part("…", 700, 400)
    assert texts([first, [Gap(unread.box)], last, [clutter]]) == [
        "Take one tablet\n…\nwith your food"
    ]
    assert arrange([[clutter]]) == arrange([[]]) == arrange([]) == ()


def test_any_lines_keep_every_word_and_its_order():
    rng = random.Random(0)
    for _ in range(150):
        lines = []
        for _ in range(rng.randint(1, 14)):
            text = "".join(
                rng.choice(["mill", "7", "-", "Oak"]) + rng.choice("  \t") for _ in "1234"
            )
            place = rng.uniform(0, 400), rng.uniform(0, 200), rng.choice([0, 3, 20, 20, 50])
            line = parts(text.strip(), *place)[: rng.randint(1, 4)]
            lines += [line] if rng.random() < 0.8 or not place[2] else photographed([line], rng)
        words = [word for found in arrange(lines) for word in found.words]
        assert sorted(map(id, words)) == sorted(id(word) for line in lines for word in line)
        for row in (line.words for found in arrange(lines) for line in found.lines):
            for line in lines:
                own = [n for word in row for n, other in enumerate(line) if other is word]
                assert own == sorted(own)


def test_gaps_in_text_and_json():
    [line] = block("| 50 … … mg").lines
    assert (line.text, [word.text for word in line.words]) == ("… 50 … mg", ["50", "mg"])
    record = Reading(9, 9, (Block((line,)).moved(5, 0),)).to_dict()
    assert [gap["edge"] for gap in record["lines"][0]["gaps"]] == ["left", None, None]
    assert record["lines"][0]["gaps"][0]["box"][0] == [5, 0]
    assert block("…").confidence == 0
