"""Second cuts, other views and the display recognizer: when they are tried, and when they win."""

import itertools
import math

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edgeread import Reader
from edgeread.core.bands import Bands
from edgeread.recognition import displays, line_recognizer, recutting
from edgeread.recognition.interface import Token, Transcript
from edgeread.recognition.reviewing import Reviews
from edgeread.recognition.routing import Router
from edgeread.recognition.selection import is_doubtful, trusted
from edgeread.scene import Scene
from scenes import page, system_font
from transcripts import NO_PRIOR, VIEW, texts, tokens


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


def test_a_second_cut_takes_the_place_of_its_words():
    line = Transcript(VIEW, tokens("Take", ("25mg", 0.4, 1), "twice", "daily"))
    assert recutting.spans(line.tokens, [False, True, False, False]) == [range(1, 2)]
    again = Transcript(Bands.of((50, 10), (90, 10), 18), tokens("2.5", "mg"))
    spliced = recutting.spliced(line, range(1, 2), again).tokens
    assert texts(spliced) == "Take 2.5 mg twice daily"
    np.testing.assert_allclose(
        [t.extent[0] * 200 for t in spliced], [0, 50, 70, 100, 150], atol=1e-3
    )


@pytest.mark.parametrize("passes", [1, 3])
def test_softening_is_a_binomial_blur_that_keeps_the_contrast(passes):
    strip = np.random.default_rng(0).normal(size=(32, 60)).astype(np.float32)
    soft, inner = recutting.softened(strip, passes), np.s_[passes:-passes, passes:-passes]
    kernel = np.array([math.comb(2 * passes, n) for n in range(2 * passes + 1)], "f4")
    blurred = cv2.sepFilter2D(strip, -1, kernel, kernel)
    assert np.corrcoef(soft[inner].ravel(), blurred[inner].ravel())[0, 1] > 0.9999
    assert soft.std() == pytest.approx(strip.std(), 1e-3)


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
    line = Bands.of((left, 200), (350 + 80 * last, 200), 108, score=0.95)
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
