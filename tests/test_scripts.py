"""Scripts and languages: telling them apart, their order and case, voices and translation."""

import subprocess
import sys
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from edgeread.cli import main
from edgeread.cli.scripts import SAMPLES
from edgeread.core.bands import Bands
from edgeread.core.processes import Job
from edgeread.language.bidirectional import in_logical_order
from edgeread.language.languages import SCRIPT_OF_LANGUAGE, language_of
from edgeread.language.prior import FURTHER_LANGUAGES, LANGUAGES, prior_for
from edgeread.language.scripts import letter_counts, script_of
from edgeread.language.sentences import running_text
from edgeread.language.translation import Translator
from edgeread.layout.blocks import arrange
from edgeread.recognition import lookalikes
from edgeread.recognition.interface import Expectation, Token, Transcript
from edgeread.recognition.packs import PACKS
from edgeread.results import Block, Line, Word
from edgeread.settings import Language, SpeechSettings, ToldLanguage
from edgeread.speech.engines import Dispatcher, Espeak
from edgeread.speech.voices import by_voice
from scenes import needs, page, system_font

HEIGHT = 20


def printed(text, left=0, top=0):
    """The words of a line from left to right, each character as wide as half the height."""
    words = []
    for word in text.split(" "):
        right = left + len(word) * HEIGHT / 2
        box = (left, top), (right, top), (right, top + HEIGHT), (left, top + HEIGHT)
        words += [Word(word, 0.9, box)] * bool(word)
        left = right + HEIGHT / 2
    return words


def paragraph(*lines):
    return Block(tuple(Line.of(printed(text, 0, 26 * n)) for n, text in enumerate(lines)))


def test_the_settings_offer_the_languages_that_are_known():
    assert set(get_args(Language)) == {*LANGUAGES, *FURTHER_LANGUAGES, "any", "none"}
    assert set(get_args(ToldLanguage)) == set(SCRIPT_OF_LANGUAGE)


@pytest.mark.parametrize(
    ("text", "script", "language"),
    [
        ("Please keep this door shut", "latin", "en"),
        ("Prohibido el paso", "latin", "es"),
        ("Bitte die Tür schließen", "latin", "de"),
        ("Uscita di sicurezza", "latin", None),
        ("Hotel", "latin", None),
        ("Lütfen bekleyiniz", "latin", "tr"),
        ("Không hút thuốc", "latin", "vi"),
        ("Берегите природу", "cyrillic", "ru"),
        ("Будь ласка зачиняйте двері", "cyrillic", "uk"),
        ("Моля затваряйте вратата", "cyrillic", "bg"),
        ("Железничка станица је близу", "cyrillic", "sr"),
        ("Προσοχή σκύλος", "greek", "el"),
        ("请勿吸烟", "han", "zh"),
        ("出口", "han", None),
        ("立入禁止です", "han", "ja"),
        ("화장실", "hangul", "ko"),
        ("محطة الحافلات", "arabic", "ar"),
        ("ایستگاه", "arabic", None),
        ("ห้องน้ำ", "thai", "th"),
        ("12:30 €5", None, None),
    ],
)
def test_script_and_language(text, script, language):
    assert (script_of(text), language_of(text)) == (script, language)


@pytest.mark.parametrize(
    ("capitals", "sentence"),
    [
        ("İÇERİ GİRMEK YASAKTIR", "İçeri girmek yasaktır"),
        ("IRMAK KIYISI", "Irmak kıyısı"),
        ("KAPALI", "Kapalı"),
        ("VISIT INDIA", "Visit india"),
        ("ΕΙΣΟΔΟΣ ΚΑΙ ΔΡΟΜΟΣ", "Είσοδος και δρόμος"),
        ("ΑΥΤΟ ΕΙΝΑΙ ΝΕΡΟ", "Αυτό είναι νερό"),
    ],
)
def test_capitals_are_lowered_by_their_own_rules(capitals, sentence):
    assert running_text(paragraph(capitals)) == sentence


def settled(scene, language="any"):
    view = Bands.of((0, 0), (9, 0), 1)
    lines = [[Token(word, 0.9, (0, 0, 1, 1)) for word in row.split()] for row in scene.split("/")]
    expected = Expectation(prior_for(language), language=language)
    result = lookalikes.settled([Transcript(view, line, by_shape=True) for line in lines], expected)
    return "/".join(" ".join(token.text for token in line.tokens) for line in result)


@pytest.mark.parametrize(
    ("shapes", "meant"),
    [
        ("TEATP", "ТЕАТР"),
        ("CAXAP/Sugar", "САХАР/Sugar"),
        ("TAMEIO", "ΤΑΜΕΙΟ"),
        ("HE/ШУМЕТЬ", "НЕ/ШУМЕТЬ"),
        ("Дорога B CAД", "Дорога В САД"),
        ("METPO ΑΘΗΝΑΣ", "ΜΕΤΡΟ ΑΘΗΝΑΣ"),
        ("ВЫХОД/EXIT", "ВЫХОД/EXIT"),
        ("Магазин IKEA", "Магазин IKEA"),
        ("Музей XIX века", "Музей XIX века"),
        ("TAXI/OPEN/A TEAM/KAHOK", "TAXI/OPEN/A TEAM/KAHOK"),
        ("leşire în față", "Ieșire în față"),
        ("lşık ve limon", "Işık ve limon"),
        ("lună lungă", "lună lungă"),
        (
            "Вагон З до 1З:З0/ЧАЙ З МЕДОМ/Иван З. Петров",
            "Вагон 3 до 13:30/ЧАЙ З МЕДОМ/Иван З. Петров",
        ),
        ("Çıkıș", "Çıkış"),
    ],
)
def test_look_alike_words_are_settled_by_tables_and_neighbours(shapes, meant):
    assert settled(shapes) == meant


def test_a_named_language_settles_what_nothing_else_does():
    assert [settled("METPO", language) for language in ("ru", "el")] == ["МЕТРО", "ΜΕΤΡΟ"]


def test_no_word_mixes_scripts_whatever_the_network_says():
    alphabet, rng = " ABOPRДЖΣΩ1", np.random.default_rng(0)
    decoder = lookalikes.SharedDecoder(alphabet, ["AАΑ", "BВΒ", "OОΟ", "PРΡ"])
    columns = rng.dirichlet([0.08] * (1 + len(alphabet)), (60, 30)).astype(np.float32)
    words = [w for line in columns for w in decoder.words(line, Expectation(prior_for("ru"))).texts]
    assert {len(letter_counts(word)) for word in words} <= {0, 1}
    assert {"latin", "cyrillic", "greek"} <= set(map(script_of, words))


@pytest.mark.parametrize(
    ("visual", "logical"),
    [
        ("جورخ", "خروج"),
        ("12.50", "12.50"),
        ("١٢٫٥", "١٢٫٥"),
        ("غلم250", "250ملغ"),
        ("%50", "50%"),
        ("50%", "50%"),
        ("5-", "-5"),
        ("-5", "-5"),
        ("(قلغم)", "(مغلق)"),
        ("WiFi", "WiFi"),
    ],
)
def test_arabic_words_and_their_numbers(visual, logical):
    assert in_logical_order(visual) == logical


def from_the_left(words):
    return " ".join(reversed(words))


def test_arabic_lines_run_from_the_right_but_their_latin_and_numbers_do_not():
    words = ["للاستعلام", "اتصل", "04 123 4567", "أو", "Gate 12", "اليوم", "فقط"]
    [block] = arrange([printed(from_the_left(words))])
    assert block.text == " ".join(words)
    [block] = arrange([printed("Welcome to the hotel " + from_the_left(["فندق", "النور"]))])
    assert block.text == "Welcome to the hotel فندق النور"


def test_arabic_columns_and_rows_are_read_from_the_right():
    words = "هذا نص طويل يملأ السطر كله".split()
    rows = [[f"{side}{'ب' * n}", *words] for side in "يش" for n in range(1, 6)]
    ends = [900] * 5 + [420] * 5
    texts = list(map(from_the_left, rows))
    lines = [
        printed(text, end - len(text) * HEIGHT / 2, 26 * (n % 5))
        for n, (text, end) in enumerate(zip(texts, ends, strict=True))
    ]
    assert "\n".join(block.text for block in arrange(lines[::-1])) == "\n".join(map(" ".join, rows))
    menu = [("قهوة", "12"), ("عصير", "9.50"), ("حليب", "7")]
    cells = [
        printed(t, x, 30 * n)
        for n, row in enumerate(menu)
        for t, x in zip(row, (300, 0), strict=True)
    ]
    assert [block.text for block in arrange(cells)] == ["قهوة 12\nعصير 9.50\nحليب 7"]


def test_chinese_japanese_and_thai_get_no_false_spaces():
    [block] = arrange([printed("安 全 出口 EXIT"), printed("お 手洗い", top=26)])
    assert block.text == "安全出口 EXIT\nお手洗い"
    assert running_text(paragraph("请勿在车", "厢内吸烟")) == "请勿在车厢内吸烟"
    assert running_text(paragraph("ห้ามสูบ", "บุหรี่ ขอบคุณ")) == "ห้ามสูบบุหรี่ ขอบคุณ"
    assert running_text(paragraph("지하철", "출구")) == "지하철 출구"


@pytest.mark.parametrize(
    ("text", "voice", "stretches"),
    [
        ("Café open 9 to 5", None, [(None, "Café open 9 to 5")]),
        ("2 выхода Exit 3", None, [("ru", "2 выхода"), (None, "Exit 3")]),
        ("Зал possibly 15", None, [("ru", "Зал"), (None, "possibly 15")]),
        ("Зал 15", "bg", [(None, "Зал 15")]),
        ("Їдальня", "ru", [("uk", "Їдальня")]),
        ("Çıkış, cut off", "en-us", [("tr", "Çıkış,"), (None, "cut off")]),
        ("出口 はこちら", None, [("ja", "出口 はこちら")]),
        ("出口", "yue", [(None, "出口")]),
    ],
)
def test_each_stretch_gets_a_voice_that_can_say_it(text, voice, stretches):
    assert by_voice(text, voice) == stretches


def test_the_translator_is_told_the_language_and_spared_the_users_own():
    translate = Translator("printenv EDGEREAD_SCRIPT EDGEREAD_LANGUAGE", own=["en", "el"])
    assert translate("Берегите природу") == "cyrillic ru"
    assert translate("Hotel") == "latin"
    assert translate("Please wait here") == "Please wait here"
    assert translate("Please wait here Подождите") == "latin en"


@needs("espeak-ng")
def test_espeak_is_given_a_voice_that_it_has(monkeypatch):
    engine, sounds = Espeak(SpeechSettings(voice="de")), []
    monkeypatch.setattr(engine.output, "play", lambda sound, job: sounds.append(sound))
    texts = {
        "ru": "Выход",
        "de": "Ausgang",
        "el": "Έξοδος",
        "cmn": "出口",
        "ko": "출구",
        "hi": "निकास",
    }
    engine.say(" ".join(texts.values()), Job())
    command = ["espeak-ng", "-b", "1", "--stdin", "--stdout", "-v"]
    assert sounds == [
        subprocess.check_output([*command, voice], input=f"{text}\n".encode())
        for voice, text in texts.items()
    ]


def test_speech_dispatcher_is_told_each_language(monkeypatch):
    engine, job, said = Dispatcher(SpeechSettings(voice="Max", wake_seconds=0)), Job(), []
    monkeypatch.setattr(engine.output, "wake", lambda job: None)
    monkeypatch.setattr(
        job, "run", lambda _, command, text: said.append((*command[-2:], text.decode()))
    )
    engine.say("Їдальня Canteen", job)
    assert said == [("-l", "uk", " Їдальня\n"), ("-y", "Max", " Canteen\n")]


def sign(*lines, font="DejaVuSans.ttf"):
    return page(list(lines), (900, 260), 44, font=system_font(font))


@pytest.mark.parametrize(
    ("text", "script", "language"),
    [
        ("Берегите природу", "cyrillic", "ru"),
        ("Наша їдальня працює без перерви", "cyrillic", "uk"),
        ("Моля затваряйте вратата", "cyrillic", "bg"),
        ("Пешачки прелаз је близу", "cyrillic", "sr"),
        ("Προσοχή στο σκύλο", "greek", "el"),
        ("Lütfen kapıyı çalınız", "latin", "tr"),
        ("Không được hút thuốc", "latin", "vi"),
        ("Intrați pe ușa din față", "latin", "ro"),
    ],
)
def test_a_bilingual_sign_is_read_in_both_languages(reader, text, script, language):
    lines = reader.read(sign(text, "Please wait here")).lines
    assert [(line.text, line.script, line.language) for line in lines] == [
        (text, script, language),
        ("Please wait here", "latin", "en"),
    ]


def test_a_sign_of_look_alike_letters_is_read_in_its_own_script(reader):
    words = ["ТЕАТР", "ΤΑΜΕΙΟ", "TAXI"]
    assert [reader.read(sign(word)).text for word in words] == words


@pytest.mark.parametrize("pack", PACKS.values(), ids=PACKS)
def test_a_script_without_its_pack_is_silent_and_named(pack, capsys):
    assert main(["read", str(SAMPLES / f"{pack.name}.png")]) == 0
    output, message = capsys.readouterr()
    assert not output.strip()
    assert message.endswith(
        f"{pack.title} writing; to read it, run: edgeread scripts add {pack.name}\n"
    )


def test_a_latin_photo_loads_no_further_model(photo_file):
    program = (
        "import sys; sys.addaudithook(lambda event, given: event == 'open' and print(given[0]));"
        f"import edgeread; edgeread.Reader().read({str(photo_file)!r})"
    )
    opened = subprocess.check_output([sys.executable, "-c", program], text=True)
    models = [Path(name).name for name in opened.splitlines() if name.endswith(("onnx", "npz"))]
    assert "words.npz" in models
    assert [name for name in models if "scripts" in name] == []
