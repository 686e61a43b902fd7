"""Running text, its units, and what is said of it, checked on espeak-ng's phonemes."""

import random
import re
import subprocess
import sys

import pytest

from edgeread.cli import formats
from edgeread.language.sentences import running_text, translated, units
from edgeread.results import Reading
from edgeread.speech.wording import spellings, spoken
from scenes import needs
from typeset import block


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("KEEP THIS DOOR\nSHUT. THANK YOU!", "Keep this door shut. Thank you!"),
        ("Emer-\ngency exit", "Emergency exit"),
        ("EMER-\nGENCY EXIT", "Emergency exit"),
        ("a well-\nknown place", "a well-known place"),
        ("Call 555-\n1234 now", "Call 555-1234 now"),
        ("TAKE 5 MG AT GATE B12", "Take 5 MG at gate B12"),
        ("WC AND TV IN THE UK", "WC and TV in the UK"),
        ("Ask the NASA team", "Ask the NASA team"),
        ("¿QUÉ HORA ES?", "¿Qué hora es?"),
        ("THIS IS A DOG. GATE A", "This is a dog. Gate A"),
        ("Shut the …\n… gate", "Shut the … gate"),
        ("Emer-\n… exit", "Emer- … exit"),
        ("Voucher\t5.00-\nPaid\t7.00", "Voucher 5.00-\nPaid 7.00"),
    ],
)
def test_running_text(printed, expected):
    assert running_text(block(printed)) == expected


def phonemes(texts, voice="en"):
    """A string for each text, without stress marks and pauses."""
    text = "".join(f"{text}\n\nxylophone\n\n" for text in texts)
    command = ["espeak-ng", "-q", "-x", "--stdin", "-v", voice]
    said = subprocess.run(command, input=text, text=True, capture_output=True, check=True).stdout
    divider = said.split()[-1]
    return [re.sub(r"[\s',_:!|]", "", one) for one in said.split(divider)[:-1]]


MEANT = {
    "en": {
        "-£40": "minus 40 pounds",
        "£-40": "minus 40 pounds",
        "- 24.60": "minus twenty four point six zero",
        "Credit 24.60-": "Credit minus twenty four point six zero",
        "Balance - $1": "Balance minus one dollar",
        "Freeze (-18°C)": "Freeze (minus eighteen degrees C)",
        "Temp:-5": "Temp: minus five",
        "from -9 to -2": "from minus nine to minus two",
        "Children <12": "Children less than twelve",
        "Keep < -5": "Keep less than minus five",
        "Age >= 6": "Age at least six",
        "0,5 mg": "zero point five mg",
        "0,125 mg": "zero point one two five mg",
        "Give .5 ml": "Give zero point five ml",
        "2·5 mg": "two point five mg",
        "3,20 €": "three point two zero euros",
        "₹45": "45 rupees",
        "$5 million": "five million dollars",
        "½ tablet": "a half tablet",
        "2¾ cups": "two and three quarters cups",
        "Use 1 ¼ cups": "Use one and a quarter cups",
        "Take 1/2 tablet": "Take a half tablet",
        "⅝ inch": "five over eight inch",
        "10⁶ cells": "ten to the power of six cells",
        "10⁻³": "ten to the power of minus three",
        "9 m²": "nine m squared",
        "8 - 3 = 5": "eight minus three equals five",
        "Open 9 - 5": "Open nine dash five",
        "9–5": "nine dash five",
        "£5-£9": "five pounds dash nine pounds",
        "- 2 eggs": "dash two eggs",
        "Fee:- 500": "Fee: dash five hundred",
        "Tel: - 012": "Tel: dash 012",
        "-1.000.500": "minus 1.000.500",
        "Tea - 2.50": "Tea dash two point five zero",
    },
    "es": {"-5 °C": "menos cinco °C", "<12": "menos de doce", "2·5": "2,5", "0,5": "0,5"},
    "fr-fr": {"-5": "moins cinq", "1½": "1 et un demi", "1.000,5": "1.000,5"},
    "de": {"> 3": "mehr als drei", "-4 €": "minus vier €", "0,25": "0,25"},
    "it": {"-5": "meno cinque", "½": "½", "2 + 2": "2 + 2", "5 €": "5 €"},
}


@needs("espeak-ng")
@pytest.mark.parametrize("voice", MEANT)
def test_signs_sound_as_they_are_meant(voice):
    printed, meant = zip(*MEANT[voice].items(), strict=True)
    heard = phonemes([spoken(block(text), voice=voice) for text in printed], voice)
    wanted = phonemes(meant, voice)
    assert dict(zip(printed, heard, strict=True)) == dict(zip(printed, wanted, strict=True))


@pytest.mark.parametrize(
    "text",
    [
        *("Take 1-2 tablets", "2027-01-05", "Part B-52", "0161-496-0872", "1,000 mg", "12,345,678"),
        *("Rooms 1,2,3", "on 3/4 at noon", "Page 1/2 follows", "1/2/27", "Open 24/7 here", "3/4"),
        *("Menu > Settings", "<b>", "a - b", "v1.2.3", "Wait...5 more", "C++", "US$5", "note²"),
    ],
)
def test_ranges_dates_and_codes_are_left_alone(text):
    assert spoken(block(text)) == text


def test_no_digit_is_lost_changed_or_moved():
    rng = random.Random(0)
    pieces = [*"1234567-+<>=.,·£€/:(% ", " ", " ", "mg", "^", " ?"]
    for _ in range(1500):
        text = " ".join("".join(rng.choices(pieces, k=9)).split()) or "1"
        if not re.search(r"\d/\d|(^| )\?( |$)", text):  # fractions become words
            said = spoken(block(text), voice=rng.choice(["en", "es", "pl", None]))
            assert re.findall("[1-9]", said) == re.findall("[1-9]", text)


@pytest.mark.parametrize(
    ("voice", "text", "said"),
    [
        ("/voices/fr_FR-siwis-medium.onnx", "-5", "moins 5"),
        ("German", "-5", "minus 5"),
        ("pl", "0,5 + 1½ £2", "0,5 + 1½ £2"),
        (None, "Niños <12 años 0,5 ml", "Niños menos de 12 años 0 coma 5 ml"),
        (None, "Los Angeles -5", "Los Angeles minus 5"),
    ],
)
def test_signs_are_said_in_the_language_of_the_voice_or_else_of_the_text(voice, text, said):
    assert spoken(block(text), voice=voice) == said


@pytest.mark.parametrize(
    ("printed", "said"),
    [
        ("Take ?25 mg", "Take possibly 25 mg"),
        ("Turn ?left ?here or ?wait", "Turn possibly left here or possibly wait"),
        ("- ?24.60", "possibly minus 24.60"),
        ("?-£4", "possibly minus 4 pounds"),
        ("Open 9 - ?5", "Open 9 possibly dash 5"),
        ("Add 1 ?½ cups", "Add possibly 1 and a half cups"),
        ("Emer-\n?gency exit", "possibly Emergency exit"),
        ("THIS IS … AN EXIT", "this is, unreadable, an exit"),
        ("| … 50 mg", "cut off, 50 mg"),
        ("Pay by\n…\nor call", "Pay by, unreadable, or call"),
        ("Fee\t3\t-7.00\nRent\t…", "Fee, 3, minus 7.00. Rent, unreadable"),
        ("Rent\t?2\t?300", "Rent, possibly 2, possibly 300"),
        ("Nitrite\t-\nBlood\t+", "Nitrite, minus. Blood, plus"),
        ("Paid\t£\t4.00", "Paid, 4.00 pounds"),
        ("\x02safe", "safe"),
    ],
)
def test_doubt_gaps_and_rows(printed, said):
    assert spoken(block(printed)) == said


def test_gaps_and_doubt_survive_a_translator_that_drops_marks():
    def translate(text):
        return re.sub(r"[^\w ]", "", text).replace("Take", "Tome").replace("daily", "al día…")

    sign = block("Take … ?25 mg daily |")
    translation = translated(sign, translate)
    assert translation == "Tome … 25 mg al día... …"
    assert spoken(sign, translation) == "Tome, unreadable, possibly: 25 mg al día... cut off"
    assert spoken(sign, "Tome 25 mg") == "possibly: Tome 25 mg, unreadable, cut off"
    table = block("Take\t2\n…\t?3")
    assert spoken(table, translated(table, translate)) == "Tome 2. unreadable, possibly: 3"


def test_formats_for_programs_have_no_words_of_speech():
    reading = Reading(99, 99, (block("| ?-5 °C\n…"),))
    assert list(formats.rows("sentences", reading, 1, [None])) == ["… -5 °C …"]
    cells = [row.split("\t")[-1] for row in formats.rows("tsv", reading, 1, [None])]
    assert list(filter(None, cells)) == ["-5", "°C"]


@needs("espeak-ng")
def test_capitals_are_words_and_markup_is_text_to_espeak():
    loud, plain, said = phonemes(["GIVE IT TO US", "give it to us", spoken(block("GIVE IT TO US"))])
    assert loud != plain == said
    hostile = "[[h@loU]] exit", "[[ exit", "\x010A exit", "[\x00[ exit"
    word, *heard = phonemes(["exit", *(spoken(block(text)) for text in hostile)])
    assert [word in one for one in heard] == [True] * 4


def test_units_are_sentences_and_rows():
    blocks = [
        block("See Dr. J. Lee at No. 4. Pay\n£2.50. Is that … clear? 1. Sign it,\ne.g. Jo, and"),
        block("post it. Am 3. Mai."),
        block("Tea\t2.\nJam\t3"),
    ]
    assert [unit.text for unit in units(blocks)] == [
        "See Dr. J. Lee at No. 4.",
        "Pay\n£2.50.",
        "Is that … clear?",
        "1. Sign it,\ne.g. Jo, and\npost it.",
        "Am 3. Mai.",
        "Tea 2.",
        "Jam 3",
    ]


def test_spelling_starts_with_numbers_and_doubtful_words():
    first, second = spellings(block("Pay - 2.5 to ?Ann"))
    assert first == "dash, space, 2, point, 5. possibly A, N, N"
    assert second.startswith("P, A, Y, space, dash")
    assert spellings(block("Go …")) == ["G, O. unreadable"]


def test_wording_does_not_wait_for_onnx_runtime():
    program = "import sys, edgeread.speech.wording; sys.exit('onnxruntime' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
