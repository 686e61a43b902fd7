"""What pages, tables, receipts and labels say, with the small marks that carry their meaning."""

import random
import re
import string
import unicodedata
from collections import defaultdict
from functools import cache
from itertools import accumulate

import wordfreq

from export.synth.alphabets import FRACTIONS, LETTERS, RAISED_DIGITS
from export.synth.fonts import BULLETS
from export.synth.marks import CHECKBOX, FILLERS, RULE
from export.synth.phrases import MONTHS, NUMBER_SHAPES, UNITS, Phrases

VOCABULARY = 40_000  # words of each language
FLATTENING = 0.7  # a power of each word's frequency, so that rarer words are seen too
BY_LETTER_SHARE = 0.2  # of foreign words are chosen for a letter, so that rare ones are learned
STRAY = 8  # words; a letter that no more have belongs to another language
PROSE_LANGUAGES = ("en",) * 10 + ("fr", "fr", "fr", "de", "es", "it", "pt", "nl", "pl", "ro", "ms")
SERBIAN_LATIN = "lj nj dž a b v g d đ e ž z i j k l m n o p r s t ć u f h c č š".split()
SERBIAN = dict(zip(SERBIAN_LATIN, "љњџабвгдђежзијклмнопрстћуфхцчш", strict=True))
SCRIPT_OF = dict.fromkeys(("ru", "uk", "bg", "sr"), "CYRILLIC") | {"el": "GREEK"}
SHORTEST = "a a a I I A is it in am an at if It If can't I'm it's".split()  # easily run together
PUNCTUATION = "W, W, W, W, W. W. W. W: W; W? W! (W W) (W) \"W W\" 'W' «W» W- W- W's W.)".split()

# The fields in braces are filled by `Wording.field`.
AMOUNTS = (
    "{n}|{n}|{digit}|{digit}|0|{price}|{price}|{price}|0.00|{money}{price}|{money}{n}|{money} {n}"
    "|{n} {unit}|{n}{unit}|0{unit}|0 {unit}|{n}.{digit} {unit}|0,{digit} {unit}|{n},{cents}|{n}%"
    "|{n},{cents} {money}|{n}{money}|{n},{digit}{cents}|{n},{digit}{cents}.{cents}|0.{digit}{unit}"
).split("|")
MARKS = (
    "-{amount}|- {amount}|-{amount}|- {price}|-{money}{n}|- {money}{price}|{money}-{price}|{price}-"
    "|({price})|+{amount}|+ {amount}|<{amount}|< {amount}|>{amount}|> {amount}|= {amount}"
    "|{n} + {n} = {n}|{word} = {amount}|{word}={n}|{word} & {word}|{word} + {word}|{word} - {word}"
    "|{word} > {word}|{n} - {n}|{n}-{n} {unit}|{capital}&{capital}|{sign}|{sign} {word}|{n} x {n}"
    "|{word} {sign}|-{n}°C|-{n} °C|{n}·{digit}|{n}·{cents} {unit}|{money}{n}·{cents}|0·{digit}"
    "|.{digit} {unit}|0|0{unit}|0 {unit}|0%|{digit}0{unit}|{capital}|{word} {capital}|{digit}"
    "|{word}_{word}|{word}_{n}|{word}_{word}.{word}|{word}.{word}@{word}.{domain}|_{word}"
    "|{word}_{word}@{word}.{domain}|www.{word}.{domain}/{word}|{word}.{domain}|{n}.{n}.{n}.{n}"
    "|{elided}|{WORD}_{WORD}_{digit}{capital}|{WORD}_{word}"
    "|{elision}|{elision}|{elision}|{word}'s|{word}s'|{capital}'{word}|{serial}|{serial}|{serial}"
    "|0g|0g|0g {word}|0mg|0ml|0|{WORD}_{WORD}|{WORD}_{n}|{WORD} {sign} {n}|{letter}.{word}@{word}"
    "|{sign}|{word} 0|{letter} {sign} {digit}"
    "|{serial}-{serial}|{capital}/{capital} {serial}|{n}/{n}|{digit} {digit}/{digit}|{n}'{digit}\""
).split("|")
RARE_MARKS = (
    "{fraction}|{fraction} {word}|{digit}{fraction}|{n}{fraction} {unit}|{digit} {fraction}"
    "|{fraction} {unit}|{fraction}-{digit}|{fraction}{unit}|{money}{n}{raised}{raised}"
    "|{money}{digit}{raised}{raised}|{money}{n}{raised}{raised}|{n}{raised}{raised}"
    "|{n}{raised}{raised} {money}|{n}.{raised}{raised}|{n}.{cents}{raised}|{n} {length}{power}"
    "|{n}{length}{power}|{unit}/{length}{power}|10{raised}|{digit} × 10{raised}|{n}{raised}"
    "|{letter}{power}|{word}{raised}|₹{n}|₹ {price}|₹{n},{digit}{cents}|₹ {n}/-|₺{n}|{n} ₺"
    "|₺{n},{cents}|{n},{cents}₺"
).split("|")
CODES = ["{code}", "{code}", "{code}-{code}", "{WORD} {code}", "{digit} x {n}", "{n}x{n}", "0"]
PRICES = ["{money}{n}{raised}{raised}", "{money}{digit}{raised}{raised}", "{n}{raised}{raised}"]
STAMPS = (
    "{stamp} {date}|{stamp} {date}|{stamp}:{date}|{date}|{date}|{date}|{date} {cents}:{cents}"
    "|{date} {serial}|{stamp} {serial}|L{serial}|{serial} {cents}:{cents}|{WORD} {WORD}|{WORD} {n}"
).split("|")
DATES = (
    "{day}/{month}/{year}|{day}.{month}.{year}|{day}-{month}-{year}|{day} {month} {year}"
    "|{month}/{year}|{day} {MONTH} {year}|{day}{MONTH}{year}|{MONTH} {year}|{year}-{month}-{day}"
    "|{MONTH} {day} {year}|{year}/{month}/{day}"
).split("|")
TILL_ROWS = (
    "{WORD} {WORD}|{WORD} {price}|{WORD}: {amount}|{WORD} : {serial}|{digit} x {price}|{date}"
    "|{digit} {WORD} {WORD}|{price} {capital}|{price}|{digit} @ {price}|{WORD} {n}{unit}|#{serial}"
    "|{date} {cents}:{cents}:{cents}|{WORD} ({WORD})|{barcode}|{barcode} {WORD}|{WORD} {digit}%"
    "|*{WORD}*|** {WORD} **|{word} {word} {price}|{word} {word}:|-{price}|{WORD}/{WORD}|{amount}"
    "|{WORD} {WORD} {WORD},|{WORD}. {WORD}.|{digit}|0|1|{digit}%|({serial}-{capital})"
    "|{n}-{barcode}|{word} #: {n}|{Word} {Word}|{Word} {Word} {Word}|{digit} {Word} {Word}|{Word}:"
    "|{Word} {Word}: {n}|{Word} {word} {word} {word}.|{word} {word} {word} {word}|{Word}: {Word}"
    "|{Word}, {Word} {barcode}|{money}{price}|{money} {price}|{n},{cents}|{Word} No. {n}|{Word}!"
    "|{WORD} {WORD} {WORD} {WORD}|({n}) {n}-{barcode}|{month}:{cents} {capital}M|{Word} {n}{unit}"
).split("|")
CHOICES = {
    "digit": string.digits,
    "capital": string.ascii_uppercase,
    "letter": "abcnrxyz",
    "money": "$$$$£££€€€¥₹₺",
    "sign": "<>=+&-",
    "fraction": FRACTIONS + FRACTIONS[:3],
    "raised": RAISED_DIGITS * 2 + "⁹",
    "power": "²²³",
    "unit": UNITS,
    "length": "m m m cm km mm ft in".split(),
    "domain": "com org net co.uk de io gov edu fr".split(),
    "elision": "don't can't it's I'm we're isn't you'll l'eau d'un qu'il o'clock won't I'd".split(),
    "stamp": "EXP|EXP.|BB|BBE|LOT|MFG|MFD|USE BY|BEST BY|BEST BEFORE|PKD|MHD|CAD|E|P".split("|"),
    "MONTH": MONTHS,
}


def _as_printed(word: str, language: str) -> str:
    """wordfreq folds the Greek final sigma, and keeps Serbian in Latin letters."""
    if language == "sr":
        return re.sub("|".join(SERBIAN), lambda match: SERBIAN[match[0]], word)
    return re.sub("σ$", "ς", word)


def frequencies(language: str, size: str = "small") -> dict[str, float]:
    """A language's words that its own letters spell, commonest first, from a wordfreq list."""
    listed = wordfreq.get_frequency_dict("sh" if language == "sr" else language, size)
    script = SCRIPT_OF.get(language, "LATIN")
    words = {_as_printed(word, language): frequency for word, frequency in listed.items()}
    letters = {letter for letter in LETTERS if unicodedata.name(letter).startswith(script)}
    return {word: frequency for word, frequency in words.items() if letters.issuperset(word)}


@cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    table = frequencies(language)
    words = [word for word in table if len(word) < 14][:VOCABULARY]
    return words, list(accumulate(table[word] ** FLATTENING for word in words))


@cache
def _by_letter(language: str) -> list[list[str]]:
    """For each of a language's own letters beyond ASCII, the words that have it."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for word in _vocabulary(language)[0]:
        for letter in dict.fromkeys(word):
            groups[letter].append(word)
    return [
        words for letter, words in groups.items() if not letter.isascii() and len(words) > STRAY
    ]


def capitals(text: str, language: str) -> str:
    """Turkish keeps the dot of its i, and Greek capitals drop their accents."""
    if language == "tr":
        text = text.replace("i", "İ")
    if language == "el":
        text = text.translate(str.maketrans("άέήίόύώΐ", "αεηιουωϊ"))
    return text.upper()


def titled(word: str, language: str) -> str:
    return (capitals(word[0], language) if language == "tr" else word[0].upper()) + word[1:]


class Wording:
    def __init__(self, phrases: Phrases) -> None:
        self.phrases = phrases

    def word(self, rng: random.Random, language: str = "en") -> str:
        if language != "en" and rng.random() < BY_LETTER_SHARE and _by_letter(language):
            return rng.choice(rng.choice(_by_letter(language)))
        words, weights = _vocabulary(language)
        return rng.choices(words, cum_weights=weights)[0]

    def _after_elision(self, rng: random.Random) -> str:
        word = self.word(rng, rng.choice(("fr", "fr", "it")))
        return word if word[0] in "aeéêiouh" else self._after_elision(rng)

    def field(self, rng: random.Random, name: str) -> str:
        match name:
            case "n":
                return str(rng.randrange(10 ** rng.choice((1, 2, 2, 3))))
            case "cents":
                return f"{rng.randrange(100):02}"
            case "day" | "month":
                return f"{rng.randint(1, 31 if name == 'day' else 12):02}"
            case "year":
                return str(rng.randint(2000, 2049))[rng.choice((0, 2)) :]
            case "price":
                return self.fill(rng, ["{n}.{cents}", "{digit}.{cents}", "{n}.{digit}0"])
            case "amount" | "date":
                return self.fill(rng, AMOUNTS if name == "amount" else DATES)
            case "serial":
                pool = string.ascii_uppercase + string.digits * rng.choice((2, 4, 12))
                return "".join(rng.choices(pool, k=rng.randint(3, 9)))
            case "code":
                pool = string.ascii_uppercase + 2 * string.digits + 6 * "0O"
                return "".join(rng.choices(pool, k=rng.randint(4, 8)))
            case "barcode":
                return "".join(rng.choices(string.digits + "00", k=rng.randint(5, 13)))
            case "word" | "Word" | "WORD":
                word = self.word(rng) if rng.random() < 0.6 else self.phrases.word(rng)
                return {"word": word, "Word": titled(word, "en"), "WORD": word.upper()}[name]
            case "elided":
                return (
                    rng.choice("l l l d d L D qu n s c j m".split())
                    + "'"
                    + self._after_elision(rng)
                )
        return rng.choice(CHOICES[name])

    def fill(self, rng: random.Random, shapes: list[str]) -> str:
        return re.sub(r"{(\w+)}", lambda match: self.field(rng, match[1]), rng.choice(shapes))

    def prose(self, rng: random.Random, count: int, language: str = "") -> str:
        """Running words, from anywhere in a sentence."""
        language, tokens = language or rng.choice(PROSE_LANGUAGES), []
        for _ in range(count):
            draw, word = rng.random(), self.word(rng, language)
            if draw < 0.06:
                word = self.fill(rng, AMOUNTS if draw < 0.045 else MARKS)
            elif draw < 0.16 and language == "en":
                word = rng.choice(SHORTEST)
            elif draw < 0.2 and language in ("fr", "it"):
                word = self.field(rng, "elided")
            elif draw < 0.27:
                word = titled(word, language)
            tokens.append(rng.choice(PUNCTUATION).replace("W", word) if draw > 0.86 else word)
        return " ".join(tokens)

    def notice(self, rng: random.Random, count: int, language: str) -> str:
        """A few words as a sign would give them, at times with a number."""
        words = [self.word(rng, language) for _ in range(count)]
        case = rng.random()
        if case < 0.5:
            words = [capitals(word, language) for word in words]
        elif case < 0.85:
            words = [
                titled(w, language) if n == 0 or case < 0.65 else w for n, w in enumerate(words)
            ]
        if rng.random() < 0.15:
            words[-1] = rng.choice(PUNCTUATION).replace("W's", "W").replace("W", words[-1])
        if rng.random() < 0.15:
            words.insert(rng.randint(0, count), self.phrases.fill(rng, NUMBER_SHAPES))
        return " ".join(words)

    def among_words(self, rng: random.Random, shapes: list[str]) -> str:
        before, after = (rng.choice((0, 0, 1)) for _ in range(2))
        parts = [self.notice(rng, 1, "en")] * before + [self.fill(rng, shapes)]
        return " ".join(parts + [self.word(rng)] * after)

    def row(self, rng: random.Random) -> str:
        """Cells of a table or a form, or an item of a list, with what is printed between them."""
        label, draw = titled(self.prose(rng, rng.randint(1, 2)), "en"), rng.random()
        value = self.fill(rng, AMOUNTS if rng.random() < 0.7 else MARKS)
        filler = rng.choice(FILLERS) * rng.randint(5, 14)
        if draw < 0.12:
            return f"{CHECKBOX} {rng.choice((label, label, value))}"
        if draw < 0.25:
            item = label if rng.random() < 0.7 else f"{self.fill(rng, AMOUNTS)} {self.word(rng)}"
            return f"{rng.choice(BULLETS[:-2] + '••••••')} {item}"
        if draw < 0.27:
            return label + rng.choice(BULLETS[-2:])
        if draw < 0.5:
            space = rng.choice(("", " "))
            stub = filler[: rng.choice((2, 4))] if filler[0] == FILLERS[0] else filler
            ends = [label, filler], [filler, value], [label, stub], [stub, value]
            parts = rng.choice(([label, filler, value], rng.choice(ends)))
            return space.join(parts)
        if draw < 0.62:
            return rng.choice((f"{label} {RULE} {value}", f"{RULE} {value}", f"{label} {RULE}"))
        return value if draw < 0.85 else f"{label} {value}"
