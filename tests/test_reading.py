"""What `Reader` makes of scenes whose text and geometry are known."""

import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFilter, ImageFont, ImageOps

from edgeread import Lexicon, Reader, Reading, SettingsError, Word, presets
from edgeread.language.prior import prior_for
from edgeread.layout.blocks import arrange
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation
from export import demo
from scenes import LIBRARY, centres, page, system_font


def test_a_reading_has_the_documented_shape(reader, photo):
    reading = reader.read(photo)
    assert (reading.text, len(reading.blocks), len(reading.lines), len(reading.words)) == (
        LIBRARY,
        1,
        2,
        6,
    )
    record = reading.to_dict()
    assert (record["width"], record["height"], record["text"]) == (640, 400, LIBRARY)
    for part in [*record["lines"], *record["lines"][0]["words"]]:
        assert 0.5 < part["confidence"] <= 1
        (x0, y0), (x1, _), (_, y2), _ = part["box"]
        assert x0 < x1
        assert y0 < y2


@pytest.mark.parametrize("word", ["EXIT", "parking", "Hello", "42"])
def test_a_word_box_hugs_the_ink(reader, word):
    image = page(word, height=60)
    left, top, right, bottom = ImageOps.invert(image).getbbox()
    expected = [(left, top), (right, top), (right, bottom), (left, bottom)]
    np.testing.assert_allclose(reader.read(image).words[0].box, expected, atol=7)


@pytest.mark.parametrize("preset", presets.PRESETS)
def test_every_preset_reads_and_any_thread_count_agrees(preset):
    image = page(["Market Street", "Town Centre"], height=56)
    reading = Reader(preset).read(image)
    assert reading.text == "Market Street\nTown Centre"
    assert Reader(preset, threads=3).read(image) == reading
    assert Reader(preset).read(Image.new("L", (1, 1))) == Reading(1, 1)


@pytest.mark.parametrize(
    ("finder", "recognizer"), list(itertools.permutations(["default", "neumann-matas", "yang"], 2))
)
def test_stages_can_be_mixed(finder, recognizer):
    mixed = replace(presets.named(finder), recognizer=presets.named(recognizer).recognizer)
    assert Reader(mixed).read(page("Market Street", height=56)).text == "Market Street"


@pytest.mark.parametrize("preset", presets.PRESETS)
def test_no_preset_s_box_cuts_into_its_word(preset):
    image = Image.new("L", (640, 400), 255)
    ImageDraw.Draw(image).text((90, 140), "HERE", 0, ImageFont.load_default(120))
    ink = ImageOps.invert(image).point(lambda level: 255 * (level > 127)).getbbox()
    [word] = Reader(preset).read(image).words
    room = np.concatenate([ink[:2] - np.min(word.box, 0), np.max(word.box, 0) - ink[2:]])
    assert (room / (ink[3] - ink[1]) > -0.025).all()


def test_the_rotated_mode_and_colour_channels_of_neumann_matas():
    slanted = page([(150, 170, "Market Street")], height=56).rotate(
        40, Image.Resampling.BILINEAR, fillcolor="white"
    )
    assert (
        Reader(presets.neumann_matas(["red"], presets.ROTATED, verified=False)).read(slanted).text
        == "Market Street"
    )


@pytest.mark.parametrize("angle", range(-165, 181, 15))
def test_turned_text_is_read_and_its_angle_reported(reader, angle):
    image = page([(150, 250, "Room number 66"), (150, 300, "Second floor")], (640, 640), 42)
    reading = reader.read(image.rotate(-angle, Image.Resampling.BILINEAR, fillcolor="white"))
    assert reading.text == "Room number 66\nSecond floor"
    assert abs((reading.angle - angle + 180) % 360 - 180) < 3


@pytest.mark.parametrize("angle", [40, 90])
def test_steep_text_far_apart_is_all_read(reader, angle):
    words = [(330, 300, "Harbour Office"), (760, 760, "Tickets"), (300, 800, "Ferry")]
    image = page(words, (1200, 1200), 52).rotate(
        -angle, Image.Resampling.BILINEAR, fillcolor="white"
    )
    assert {w.text for w in reader.read(image).words} == {"Harbour", "Office", "Tickets", "Ferry"}


@pytest.mark.parametrize("angle", range(-9, 10, 3))
def test_a_heading_over_skewed_columns_does_not_carry_one_of_them_off(angle):
    def word(text, left, top, width):
        corners = [(left, top), (left + width, top), (left + width, top + 20), (left, top + 20)]
        turn = np.exp(1j * np.radians(angle))
        return Word(text, 1, tuple((z.real, z.imag) for z in np.dot(corners, (1, 1j)) * turn))

    drops = (34, 18) if angle % 2 else (18, 34)
    words = [word("title", 150, 0, 260)] + [
        word(f"{column}{row}", 300 * column, 20 + drop + 32 * row, 240)
        for column, drop in enumerate(drops)
        for row in range(4)
    ]
    blocks = arrange([[w] for w in words])
    assert [w.text for block in blocks for w in block.words] == [w.text for w in words]


@pytest.mark.parametrize(("word", "english"), [("Åre", "Are"), ("thé", "the"), ("año", "ano")])
def test_the_prior_keeps_an_accent_that_the_network_prefers(word, english):
    decoder = Decoder(sorted(set(word + english)))
    probabilities = np.zeros((2 * len(word), len(decoder.classes)), np.float32)
    probabilities[1::2, 0] = 1
    for spelling, chance in ((word, 0.55), (english, 0.45)):
        probabilities[
            range(0, len(probabilities), 2), list(map(decoder.classes.index, spelling))
        ] += chance
    assert [s.text for s in decoder(probabilities, Expectation(prior_for("en")))] == [word]


def test_a_crowded_number_keeps_its_sign_and_point_and_not_all_are_flagged(reader):
    texts, flagged = ["-5.1 °C", "-17.3 °C", "-7.7", "11.1 ml", "1.11"], 0
    for text, squeeze in itertools.product(texts, [0.6, 0.8]):
        image = page(text, height=48)
        number = reader.read(image.resize((round(squeeze * image.width), image.height))).words[0]
        assert number.text == text.split()[0] or number.doubtful
        flagged += number.doubtful
    assert flagged <= len(texts)  # half of them


def test_digits_alone_are_taken_as_upright(reader):
    assert reader.read(page("66", height=80)).text == "66"
    assert reader.read(page("99", height=80)).text == "99"


@pytest.mark.parametrize(
    "text",
    ["0.5 mg", "£3.50", "3,50 €", "12/03/2027", "1234 5678", "7", "Größe", "ÉTÉ", "¿Qué?", "Łódź"],
)
def test_numbers_and_accents_are_exact(reader, text):
    assert reader.read(page(text, height=44, font=system_font("DejaVuSans.ttf"))).text == text


def test_a_number_that_is_hard_to_see_is_right_flagged_or_unsaid(reader):
    for blur in np.arange(0, 5, 0.25).tolist():
        words = reader.read(
            page("Take 3680 daily", height=30).filter(ImageFilter.GaussianBlur(blur))
        ).words
        unflagged = [w.text for w in words if any(map(str.isdigit, w.text)) and not w.doubtful]
        assert unflagged == ["3680"] if blur <= 2 else unflagged in ([], ["3680"])


def test_red_on_green_of_equal_brightness(reader):
    image = page("Fresh apples", height=50, ink=(230, 40, 40), ground=(30, 142, 40))
    assert np.ptp(np.asarray(image.convert("L"))) <= 2
    assert reader.read(image).text == "Fresh apples"


@pytest.mark.parametrize(
    ("size", "height", "place"),
    [
        ((4000, 40), 30, (1900, 2)),
        ((1920, 1080), 17, (900, 500)),
        ((1280, 720), 370, (10, 150)),
        ((92, 25), 26, (0, -3)),
    ],
)
def test_any_shape_and_size_of_print(reader, size, height, place):
    assert reader.read(page([(*place, "Station")], size, height)).text == "Station"


def test_a_tall_strip(reader):
    assert (
        reader.read(page([(1900, 2, "Way out")], (4000, 40), 30).rotate(90, expand=True)).text
        == "Way out"
    )
    assert reader.read(page([(3, 2000, "42")], (40, 4000), 28)).text == "42"


def test_columns_menus_and_separate_signs(reader):
    left, right = (
        ["The first column", "has three short", "lines of words"],
        ["The second one", "comes after it", "when read out"],
    )
    items = [
        (x, 130 + 32 * row, line)
        for x, lines in ((40, left), (340, right))
        for row, line in enumerate(lines)
    ]
    image = page([(210, 50, "Two columns today"), *items], height=26).rotate(
        6, Image.Resampling.BILINEAR, fillcolor="white"
    )
    assert [b.text for b in reader.read(image).blocks] == [
        "Two columns today",
        "\n".join(left),
        "\n".join(right),
    ]
    menu = [
        (40, 60, "Tomato soup"),
        (500, 60, "$4.50"),
        (40, 110, "Apple pie"),
        (500, 110, "$3.25"),
    ]
    assert reader.read(page(menu, height=30)).text == "Tomato soup $4.50\nApple pie $3.25"


def test_nothing_is_said_of_bricks_railings_noise_or_other_scripts(reader):
    railings = Image.new("L", (640, 400), 200)
    for x in range(20, 620, 22):
        ImageDraw.Draw(railings).rectangle((x, 150, x + 6, 230), 20)
    noise = np.random.default_rng(0).integers(0, 256, (400, 640), np.uint8)
    for image in (demo.wall(640, 400), railings, noise, np.indices((400, 640)).sum(0) % 2 == 0):
        assert reader.read(image) == Reading(640, 400)
    hebrew = reader.read(
        page(["ספרייה עירונית", "לכל התושבים"], font=system_font("DejaVuSans.ttf"))
    )
    assert (hebrew.text, hebrew.unknown_script) == ("", True)


def test_one_reader_serves_many_threads_and_pickles(photo):
    reader = Reader(threads=2, lexicon=["library"], strict=True)
    images = [photo.rotate(angle) for angle in range(8)]
    expected = list(map(reader.read, images))
    assert expected[0].text == "Library"
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(reader.read, images * 3)) == expected * 3
    assert pickle.loads(pickle.dumps(reader)).read(photo) == expected[0]
    mixed = Reader(replace(presets.yang(), recognizer=presets.default().recognizer))
    assert pickle.loads(pickle.dumps(mixed)).read(photo) == mixed.read(photo)


def test_options_for_one_call_do_not_stick(reader, photo):
    assert reader.read(photo, lexicon=Lexicon(["open"], strict=True)).text == "Open"
    assert reader.read(photo, characters="0123456789:").text == "9:30 18:00"
    assert reader.read(photo).text == LIBRARY
    np.testing.assert_allclose(
        centres(reader.read(photo, lexicon=["city"])), centres(reader.read(photo)), atol=2
    )


@pytest.mark.parametrize(
    ("read", "confidence", "loose", "strict"),
    [
        ("PHARNACY,", 0.4, "PHARMACY,", "PHARMACY,"),
        ("Pharnacy", 0.99, "Pharnacy", None),
        ("pharm4cy", 0.4, "pharm4cy", None),
        ("12345", 0.4, "12345", None),
        ("rooma", 0.4, "rooma", None),
        ("wast", 0.4, "wast", None),
        ("garden", 0.4, "garden", None),
    ],
)
def test_a_lexicon_mends_near_misses_but_no_number_and_no_tie(read, confidence, loose, strict):
    for mode, expected in ((False, loose), (True, strict)):
        lexicon = Lexicon(["Pharmacy", "12346", "room1", "east", "west"], mode)
        entry = lexicon.accept(read, confidence)
        assert (entry and entry[0]) == expected


def test_a_lexicon_file_as_people_save_it(tmp_path):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeff  CAFE\u0301 \r\n\r\nNew York\t\r\no’clock".encode())
    assert set(Lexicon(path).words) == {"café", "new", "york", "o'clock"}
    for content, cause in (
        ("café".encode("cp1252"), "UTF-8"),
        ("cafe".encode("utf-16-le"), "UTF-8"),
        (b"\n", "no words"),
    ):
        path.write_bytes(content)
        with pytest.raises(SettingsError, match=f"words.txt.*{cause}"):
            Lexicon(path)


@pytest.mark.parametrize(
    "options", [{"preset": "best"}, {"threads": 0}, {"language": "xx"}, {"lexicon": "absent.txt"}]
)
def test_wrong_options_are_named(options):
    with pytest.raises(SettingsError, match=str(*options.values())):
        Reader(**options)
