"""Which words, marks and gaps come of a line, on made-up tokens and on drawn print."""

import numpy as np
import pytest
from PIL import ImageDraw, ImageFont, ImageOps

from edgeread.core.bands import Bands
from edgeread.language.prior import prior_for
from edgeread.layout.gaps import as_parts, tightened
from edgeread.recognition import line_recognizer, marks
from edgeread.recognition.interface import Token, Transcript
from edgeread.recognition.orientation import right_way_up
from edgeread.recognition.routing import without_scraps
from edgeread.recognition.selection import Words, is_doubtful, trusted, with_gaps, with_unread_ends
from scenes import page, system_font
from transcripts import VIEW, texts, tokens


@pytest.mark.parametrize(
    ("read", "kept"),
    [
        (["Do", ("nqt", 0.1, 0.9), "enter"], "Do … enter"),
        (["Do", ("n", 0.1, 0.1), "enter"], "Do … enter"),
        ([("l", 0.1, 0.1), "Exit"], "Exit"),
        ([("Nq", 0.1, 0.97), "Exit"], "… Exit"),
        ([("l", 0.1, 0.6), "50", "mg"], "… 50 mg"),
        ([("xqz", 0.3, 0.97)], "…"),
        ([("ll", 0.3, 0.2)], ""),
    ],
)
def test_doubtful_print_is_a_gap_and_clutter_is_nothing(read, kept):
    assert texts(with_gaps(Transcript(VIEW, tokens(*read)))) == kept


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("$2⁹⁹", "$2.99"),
        ("£1,299 ⁵⁰", "£1,299.50"),
        ("4⁹⁹€", "4.99€"),
        ("€3,⁴⁹", "€3,49"),
        ("10¹² cells", "10¹² cells"),
        ("$5 m²", "$5 m²"),
        ("$2⁹⁹⁹", "$2⁹⁹⁹"),
    ],
)
def test_raised_digits_are_cents_only_in_a_price(read, meant):
    assert texts(marks.with_cents(tokens(*read.split()))) == meant


@pytest.mark.parametrize(
    ("read", "meant"),
    [
        ("M U S E U M", "MUSEUM"),
        ("MU SE U M", "MUSEUM"),
        ("Gates A B C D", "Gates A B C D"),
        ("so on a to do", "so on a to do"),
    ],
)
def test_spaced_letters_are_joined_only_into_a_known_word(read, meant):
    assert texts(marks.with_spaced_words(tokens(*read.split()), prior_for("any"))) == meant


@pytest.mark.parametrize("text", ["WAY OUT", "TAXI", "Room 25", "Open until 10", "PULL TO OPEN"])
def test_mirrored_print_gives_silence_or_the_right_text(reader, text):
    picture = page(text, height=56)
    assert reader.read(picture).text == text
    assert reader.read(ImageOps.mirror(picture)).text in ("", text)


@pytest.mark.parametrize(("turns", "edge"), list(enumerate(["left", "bottom", "right", "top"])))
@pytest.mark.parametrize("hidden", [18, 24, 28])
def test_a_number_at_any_edge_of_the_frame_has_a_gap(reader, turns, edge, hidden):
    picture = page([(-hidden, 200, "250 grams daily")], height=48).rotate(90 * turns, expand=True)
    (line,) = reader.read(picture).lines
    assert line.text.startswith("… ")
    assert line.text.endswith("grams daily")
    assert line.gaps[0].edge == edge


@pytest.mark.parametrize("sign", "-+")
@pytest.mark.parametrize("space", [20, 35, 50])
def test_a_sign_that_stands_apart_from_its_number_is_read(reader, sign, space):
    picture = page([(100, 100, sign), (125 + space, 100, "31.70")], height=44)
    assert reader.read(picture).text == f"{sign} 31.70"


@pytest.mark.parametrize("column", [300, 420])
def test_lone_signs_in_a_table_are_read_and_other_marks_are_not(reader, column):
    rows = ["Nuts +", "Milk -", "Gluten -", "Eggs _", "Fish ."]
    cells = [
        (x, 40 + 55 * n, text)
        for n, row in enumerate(rows)
        for x, text in zip((60, column), row.split(), strict=True)
    ]
    assert reader.read(page(cells)).text.splitlines() == [*rows[:3], "Eggs", "Fish"]


@pytest.mark.parametrize(
    "font", ["DejaVuSans.ttf", "DejaVuSansMono.ttf", "LiberationSerif-Regular.ttf"]
)
@pytest.mark.parametrize("height", [22, 44])
def test_underscores_join_words_and_underlining_does_not(reader, font, height):
    face = system_font(font)
    for text in ("HOME_NET_24", "mail_room at north_gate"):
        assert reader.read(page(text, (800, 300), height, font=face)).text == text
    ruled = page("HOME NET 24", height=height, font=face)
    ImageDraw.Draw(ruled).line((60, 60 + 1.1 * height, 500, 60 + 1.1 * height), "black", 2)
    assert reader.read(ruled).text == "HOME NET 24"


@pytest.mark.parametrize("height", [18, 22, 26, 34])
def test_a_letters_tail_is_no_underscore(reader, height):
    text = "Tell us if you or your jury offer yes"
    face = system_font("LiberationSerif-Regular.ttf")
    assert reader.read(page(text, (800, 300), height, font=face)).text == text


@pytest.mark.parametrize("space", [4, 8, 12, 16])
def test_a_leaders_last_dot_is_no_decimal_point(reader, space):
    rows = ["Bread 3", "Green tea 0", "Apples 17", "Rice 8"]
    picture, face = page([]), ImageFont.truetype(system_font("LiberationSans-Regular.ttf"), 26)
    for n, row in enumerate(rows):
        draw, y, (label, value) = ImageDraw.Draw(picture), 80 + 50 * n, row.rsplit(" ", 1)
        draw.text((60, y), label, "black", face, "ls")
        draw.text((480 - space, y), "." * 38, "black", face, "rs")
        draw.text((480, y), value, "black", face, "ls")
    assert reader.read(picture).text.splitlines() == rows


def test_a_number_keeps_the_point_that_it_starts_with(reader):
    assert reader.read(page([".5 mg", ".25 litre"])).text == ".5 mg\n.25 litre"


@pytest.mark.parametrize("length", [0.5, 2, 5, 40])
def test_the_box_of_a_narrow_word_never_turns_round(length):
    words = Words(["t"], Bands.of((100, 100), (100 + length, 100), 60, score=1), np.zeros(1, int))
    [[word]] = as_parts(tightened(words, [True]), 1, (400, 300), (400, 300))
    (left, top), _, (right, bottom), _ = word.box
    assert 100 <= left < right <= 100 + length
    assert top < bottom


def test_a_hyphen_at_the_end_of_a_line_stays_with_its_word(reader):
    lines = ["The weather is set-", "tled, and the wind has con-", "tinued to drop all day"]
    picture = page(lines, height=28, font=system_font("LiberationSerif-Regular.ttf"))
    assert reader.read(picture).text.splitlines() == lines


def test_the_end_of_a_line_of_prose_that_gave_nothing_is_a_gap():
    view, read = Bands.of((0, 10), (400, 10), 20), tokens("", "do", "take", "them", "all")[1:]
    assert texts(with_unread_ends(Transcript(view, read)).tokens) == "… do take them all"
    assert texts(with_unread_ends(Transcript(view, read[:2])).tokens) == "do take"


def test_a_scrap_inside_a_foreign_line_is_silenced_and_one_beside_it_is_not():
    foreign = Transcript(VIEW, [], other_script=0.99, scripts=(("hangul", 0.99),))
    scraps = [Transcript(Bands.of((x, 10), (x + 20, 10), 12), tokens("77")) for x in (50, 250)]
    assert [texts(line.tokens) for line in without_scraps([foreign, *scraps])] == ["", "", "77"]


@pytest.mark.parametrize(
    ("word", "pitch"), [("GALLERY", 50), ("GALLERY", 70), ("STATION", 70), ("library", 50)]
)
def test_widely_spaced_letters_are_one_word(reader, word, pitch):
    letters = [(50 + pitch * n, 150, letter) for n, letter in enumerate(word)]
    assert reader.read(page(letters, font=system_font("DejaVuSerif.ttf"))).text == word


def test_the_ends_of_a_picture_cropped_to_one_line_are_no_gaps(reader):
    picture = page("250 grams daily", height=48)
    box = picture.point(lambda value: 255 - value).getbbox()
    assert reader.read(picture.crop(box)).text == "250 grams daily"


@pytest.mark.parametrize(
    ("text", "peak", "kept"),
    [("40A17-B993", 0.5, True), ("40A17-B993", 0.3, False), ("4017", 0.9, False)],
)
def test_a_long_code_of_plain_characters_is_doubtful_and_not_dropped(text, peak, kept):
    token = line_recognizer._token(text, (0, 0, 1, 1), right=0.1, printed=0.99, peak=peak)
    assert bool(trusted(Transcript(VIEW, [token]))) == kept
    assert is_doubtful(text, token.confidence)


@pytest.mark.parametrize(("number", "turned"), [("92380595", "S6S08EZ6"), ("82092117", "LLIZ60Z8")])
@pytest.mark.parametrize("downwards", [True, False])
def test_a_sideways_number_beats_the_letters_that_it_shows_upside_down(number, turned, downwards):
    def read(lines):
        texts = [number if (down > 0) == downwards else turned for _, down in lines.direction]
        return [Transcript(VIEW, [Token(text, 0.95, (0, 0, 1, 1))]) for text in texts]

    [best] = right_way_up(Bands.of((10, 0), (10, 200), 20), read)[1]
    assert best.tokens[0].text == number
