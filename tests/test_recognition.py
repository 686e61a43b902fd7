"""Decoding, confidence, second cuts and gaps, on made-up network outputs and on drawn print."""

import itertools
import math

import cv2
import numpy as np
import onnx
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from edgeread import ModelError, Reader, _native
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.language.prior import prior_for
from edgeread.layout.gaps import as_parts, tightened
from edgeread.recognition import displays, line_recognizer, marks, recutting
from edgeread.recognition.confidence import EVIDENCE, METADATA_KEY, Confidence, LineEvidence
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.recognition.orientation import right_way_up
from edgeread.recognition.reviewing import Reviews
from edgeread.recognition.routing import Router, without_scraps
from edgeread.recognition.selection import Words, is_doubtful, trusted, with_gaps, with_unread_ends
from edgeread.scene import Scene
from export.recognizer.calibrate import Outcome, fit
from scenes import LIBRARY, page, system_font

NO_PRIOR = Expectation(prior_for("none"))
VIEW = Bands.of((0, 10), (200, 10), 20)


def decoded(text, characters=None, sure=0.9):
    """Each character at its own probability, the rest going to the blank."""
    decoder = Decoder(sorted(set(text + " 0")))
    probabilities = np.zeros((2 * len(text), len(decoder.classes)), np.float32)
    probabilities[:, 0] = np.tile([1 - sure, 1], len(text))
    probabilities[range(0, 2 * len(text), 2), list(map(decoder.classes.index, text))] = sure
    return decoder.words(probabilities, NO_PRIOR._replace(characters=characters))


def tokens(*items):
    """Each item is a text, or a text with its confidence and its probability of being print."""
    full = [(item, 0.99, 1) if isinstance(item, str) else item for item in items]
    step = 1 / len(full)
    return [
        Token(text, right, (n * step, 0, (n + 0.5) * step, 1), printed)
        for n, (text, right, printed) in enumerate(full)
    ]


def texts(found):
    return " ".join(token.text for token in found)


@pytest.mark.parametrize("seed", range(20))
def test_any_text_is_split_at_its_spaces_and_gaps(seed):
    text = "".join(np.random.default_rng(seed).choice(list("ab1.  …"), 14))
    parts = text.replace("…", " … ").split()
    merged = [w for key, run in itertools.groupby(parts) for w in ([key] if key == "…" else run)]
    assert decoded(text).texts == merged


def test_the_evidence_on_words_worked_by_hand():
    word, number, sign = (
        dict(zip(_native.WORD_EVIDENCE, row, strict=True))
        for row in decoded("(ab) 2.5 -", sure=0.8).evidence.tolist()
    )
    assert word["probability"] == pytest.approx(0.8**2)  # its brackets don't matter
    assert number["probability"] == pytest.approx(0.8**3)  # its point does
    assert number["log_odds"] == pytest.approx(math.log(0.512 / 0.488), abs=1e-5)
    assert number["company"] == pytest.approx((4 * 0.64 + 0.8) / (5 + 2))
    flags = [[row[name] for name in ("number", "symbol", "inner")] for row in (word, number, sign)]
    assert flags == [[0, 0, 0], [1, 0, 1], [0, 1, 0]]


@pytest.mark.parametrize(
    ("printed", "read"),
    [
        ("-16.9", "… 16.9"),
        ("- 16.9", "… 16.9"),
        ("12:30", "12 … 30"),
        ("1,5", "1 … 5"),
        ("Total 16.9 kWh", "16.9"),
    ],
)
def test_a_character_that_is_not_allowed_never_vanishes_from_a_number(printed, read):
    assert " ".join(decoded(printed, "0123456789.").texts) == read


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


@pytest.mark.parametrize(
    ("again", "kept"), [("It is", "It"), ("so It", "It"), ("I t", "I t"), ("It ts", ""), ("", "")]
)
def test_a_second_cut_never_doubles_a_neighbour(again, kept):
    line, read = tokens("so", ("lt", 0.4, 1), "is", "safe"), tokens(*again.split() or "x")
    read = read if again else []
    cut = recutting.Cut(
        Transcript(VIEW, read), None, np.arange(9), None, np.zeros((8, 1)), None, None
    )
    framing = recutting.Framing(margin=0, pitch=16, ends=0.1)
    assert texts(recutting.trimmed(cut, framing, line, range(1, 2)).transcript.tokens) == kept


@pytest.mark.parametrize("text", ["WAY OUT", "TAXI", "Room 25", "Open until 10", "PULL TO OPEN"])
def test_mirrored_print_gives_silence_or_the_right_text(reader, text):
    picture = page(text, height=56)
    assert reader.read(picture).text == text
    assert reader.read(ImageOps.mirror(picture)).text in ("", text)


def test_a_second_cut_takes_the_place_of_its_words():
    line = Transcript(VIEW, tokens("Take", ("25mg", 0.4, 1), "twice", "daily"))
    assert recutting.spans(line.tokens, [False, True, False, False]) == [range(1, 2)]
    again = Transcript(Bands.of((50, 10), (90, 10), 18), tokens("2.5", "mg"))
    spliced = recutting.spliced(line, range(1, 2), again).tokens
    assert texts(spliced) == "Take 2.5 mg twice daily"
    np.testing.assert_allclose(
        [t.extent[0] * 200 for t in spliced], [0, 50, 70, 100, 150], atol=1e-3
    )


@pytest.mark.filterwarnings("ignore")
def test_confidence_follows_the_truth_that_it_is_fitted_to():
    rng = np.random.default_rng(0)
    rows = rng.random((3000, len(EVIDENCE)), "f4")
    line = LineEvidence(*rows[0, -3:].tolist())
    rows[:, -3:] = line
    chance = np.stack([rows[:, 0] * rows[:, 1], rows[:, 2]], 1)
    answers = rng.random(chance.shape) < chance
    confidence = Confidence(fit(list(map(Outcome, rows, *answers.T)), seed=0))
    assert np.abs(confidence(rows[:, :-3], line) - chance).mean() < 0.07


def test_both_forms_of_the_recognizer_hold_one_confidence_and_read_alike(photo):
    paths = [MODELS / "recognizer.onnx", MODELS / "recognizer.int8.onnx"]
    assert len({Model(path).metadata[METADATA_KEY] for path in paths}) == 1
    assert [Reader(recognizer=path).read(photo).text for path in paths] == [LIBRARY] * 2


def test_a_model_without_fitted_confidence_still_reads_and_a_damaged_one_is_named(photo, tmp_path):
    model = onnx.load(MODELS / "recognizer.onnx")
    entry = next(entry for entry in model.metadata_props if entry.key == METADATA_KEY)
    entry.value = "[1"
    onnx.save(model, tmp_path / "own.onnx")
    with pytest.raises(ModelError, match=r"own\.onnx.*confidence"):
        Reader(recognizer=tmp_path / "own.onnx")
    model.metadata_props.remove(entry)
    onnx.save(model, tmp_path / "own.onnx")
    assert Reader(recognizer=tmp_path / "own.onnx").read(photo).text == LIBRARY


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


@pytest.mark.parametrize("passes", [1, 3])
def test_softening_is_a_binomial_blur_that_keeps_the_contrast(passes):
    strip = np.random.default_rng(0).normal(size=(32, 60)).astype(np.float32)
    soft, inner = recutting.softened(strip, passes), np.s_[passes:-passes, passes:-passes]
    kernel = np.array([math.comb(2 * passes, n) for n in range(2 * passes + 1)], "f4")
    blurred = cv2.sepFilter2D(strip, -1, kernel, kernel)
    assert np.corrcoef(soft[inner].ravel(), blurred[inner].ravel())[0, 1] > 0.9999
    assert soft.std() == pytest.approx(strip.std(), 1e-3)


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


@pytest.mark.parametrize(
    ("first", "second", "kept"),
    [
        ([("1Z405", 0.4, 1)], ["12405"], "12405"),
        ([("$1Z405", 0.6, 1)], ["512405"], "$1Z405"),
        ([("1Z405", 0.4, 1), "mg"], ["12405"], "1Z405 mg"),
        ([("-1Z405", 0.6, 1)], ["12405"], "-1Z405"),
    ],
)
def test_a_display_reading_never_wins_by_dropping_a_word_or_sign(first, second, kept, monkeypatch):
    other = Transcript(VIEW, tokens(*second))
    monkeypatch.setattr(displays, "display_recognizer", lambda: lambda *_: other)
    read = Transcript(VIEW, tokens(*first))
    assert displays.may_be_a_display(VIEW, read)
    assert texts(displays.as_display(read, None, VIEW, NO_PRIOR).tokens) == kept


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


def read_along(picture, band):
    pipeline = Reader().pipeline
    read = pipeline.preset.recognizer(Scene(np.asarray(picture)), band, pipeline.expected)
    return " ".join(token.text for token in trusted(read))


@pytest.mark.parametrize("ink", [(200, 30, 30), (20, 130, 40), (30, 70, 220)])
def test_coloured_letters_are_told_from_their_shadows(ink):
    font = system_font("DejaVuSans-Bold.ttf")
    picture = page([(69, 72, "MEAT MARKET")], (480, 200), ink=(70,) * 3, font=font)
    ImageDraw.Draw(picture).text((60, 60), "MEAT MARKET", ink, ImageFont.truetype(font, 36))
    assert read_along(picture, Bands.of((60, 84), (350, 84), 34, score=0.9)) == "MEAT MARKET"


@pytest.mark.parametrize(("score", "printed", "right"), [(0.6, 1, 0), (1, 0.3, 0), (1, 1, 0.9)])
def test_neither_clutter_nor_a_good_reading_is_reviewed(score, printed, right):
    def read(score, printed, right):
        view = Bands.of((0, 10), (200, 10), 20, score=score)
        return Transcript(view, [Token("word", right, (0, 0, 1, 1), printed)])

    assert Reviews().wanted(read(1, 1, 0))
    assert not Reviews().wanted(read(score, printed, right))


@pytest.mark.parametrize(
    ("text", "peak", "kept"),
    [("40A17-B993", 0.5, True), ("40A17-B993", 0.3, False), ("4017", 0.9, False)],
)
def test_a_long_code_of_plain_characters_is_doubtful_and_not_dropped(text, peak, kept):
    token = line_recognizer._token(text, (0, 0, 1, 1), right=0.1, printed=0.99, peak=peak)
    assert bool(trusted(Transcript(VIEW, [token]))) == kept
    assert is_doubtful(text, token.confidence)


@pytest.mark.parametrize("lacking", range(3))
def test_another_view_never_wins_by_losing_a_word(lacking):
    def read(view, confidence):
        spans = np.array([(20, 60), (70, 110), (120, 180)]) - view.start[0, 0]
        extents = [(a, 0, b, 1) for a, b in spans / view.length[0]]
        return Transcript(view, [Token("word", confidence, extent, 1.0) for extent in extents])

    first, other = read(VIEW, 0.2), read(VIEW.padded(2, 0), 0.99)
    assert Reviews().admits(first, other)
    del other.tokens[lacking]
    assert not Reviews().admits(first, other)


@pytest.mark.parametrize(("number", "turned"), [("92380595", "S6S08EZ6"), ("82092117", "LLIZ60Z8")])
@pytest.mark.parametrize("downwards", [True, False])
def test_a_sideways_number_beats_the_letters_that_it_shows_upside_down(number, turned, downwards):
    def read(lines):
        texts = [number if (down > 0) == downwards else turned for _, down in lines.direction]
        return [Transcript(VIEW, [Token(text, 0.95, (0, 0, 1, 1))]) for text in texts]

    [best] = right_way_up(Bands.of((10, 0), (10, 200), 20), read)[1]
    assert best.tokens[0].text == number


LIT = {"0": "abcdef", "1": "bc", "2": "abged", "3": "abgcd", "5": "afgcd", "9": "abcdfg"}
SEGMENTS = {
    **{name: (8, y, 42, y) for name, y in zip("agd", (0, 50, 100), strict=True)},
    **{"f": (0, 8, 0, 42), "e": (0, 58, 0, 92), "b": (50, 8, 50, 42), "c": (50, 58, 50, 92)},
}


@pytest.mark.parametrize(
    ("shown", "first", "last"),
    [("21905", 1, 4), ("52139", 2, 4), ("53021", 0, 3), ("29513", 0, 2), ("9120", 0, 3)],
)
def test_a_number_whose_line_ends_beside_a_1_is_never_silently_short(shown, first, last):
    pixels = np.full((400, 1000, 3), 190, np.uint8)
    for cell, digit in enumerate(shown):
        for ends in (np.reshape(SEGMENTS[name], (2, 2)) for name in LIT[digit]):
            cv2.line(pixels, *(ends + np.array([300 + 80 * cell, 150])).tolist(), (30,) * 3, 7)
    left = 300 + 80 * first + 45 * (shown[first] == "1")
    line = Bands.of((left, 200), (350 + 80 * last, 200), 108)
    line.score[:] = 0.95
    read = texts(Router()(Scene(pixels), line, NO_PRIOR).tokens)
    short = shown[first : last + 1]
    marked = f"… {short}" if first else f"{short} …"
    assert read == shown or (read == marked and short != shown)


@pytest.mark.parametrize("family", ["DejaVuSans-Bold", "LiberationSans-Regular"])
@pytest.mark.parametrize("text", ["Add 2 ¼ cups", "Harbour ¾ mile", "Take ½ now", "Salt & oil"])
def test_a_lone_character_is_not_skipped_at_any_framing(text, family):
    font = ImageFont.truetype(system_font(f"{family}.ttf"), 48)
    recognizer = line_recognizer.LineRecognizer()
    image = Image.new("RGB", (800, 200), (200,) * 3)
    ImageDraw.Draw(image).text((100, 100), text, (30,) * 3, font, anchor="lm")
    scene, end = Scene(np.array(image)), 100 + font.getlength(text)
    for height, shift in itertools.product(range(46, 60), range(0, 10, 2)):
        line = Bands.of((100 - shift, 101), (end, 101), height, score=0.95)
        read = recognizer(scene, line, NO_PRIOR).tokens
        said = [(c, is_doubtful(t.text, t.confidence)) for t in read for c in t.text]
        printed = text.replace(" ", "")
        assert len(said) == len(printed)
        assert all(c == own or warned for (c, warned), own in zip(said, printed, strict=True))
