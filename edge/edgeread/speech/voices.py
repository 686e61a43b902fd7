"""Which voice can say each stretch of a text."""

import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import PurePath

from edgeread.language import scripts
from edgeread.language.languages import SCRIPT_OF_LANGUAGE, language_of
from edgeread.speech.wording import CUT_OFF, DOUBT, UNREADABLE

# For a script whose words don't show their language.
USUAL_LANGUAGE = {
    **{scripts.CYRILLIC: "ru", scripts.GREEK: "el", scripts.HAN: "zh", scripts.HANGUL: "ko"},
    **{scripts.ARABIC: "ar", scripts.DEVANAGARI: "hi", scripts.THAI: "th"},
}
# Other Latin is left to the listener's own voice, in which they understand its numbers.
OWN_VOICE = ("tr", "vi")
# Voices that say a script although their language can't be told from a text.
_FURTHER_VOICES = {
    **dict.fromkeys(("be", "mk", "kk", "ky", "tt", "ba"), scripts.CYRILLIC),
    **dict.fromkeys(("cmn", "yue", "hak"), scripts.HAN),
    **dict.fromkeys(("fa", "ur", "sd"), scripts.ARABIC),
    **dict.fromkeys(("mr", "ne"), scripts.DEVANAGARI),
}
_WARNING = re.compile(rf"\b((?:{DOUBT}|{UNREADABLE}|{CUT_OFF})\b[,.:]?)")


def _script(word: str) -> str | None:
    """Japanese mixes its scripts. A Latin unit or sign on a number is said with its neighbours."""
    found = scripts.letter_counts(word).keys() - {scripts.LATIN}
    if found & {scripts.HAN, scripts.KANA}:
        return scripts.HAN
    return min(found) if found else None if word[0].isdigit() else scripts.script_of(word)


def _runs(text: str) -> Iterator[tuple[str | None, str]]:
    """Stretches in one script. A number goes with the words before it, or else those after it."""
    words = text.split()
    own = list(map(_script, words))
    current = next(filter(None, own), None)
    filled = [current := script or current for script in own]
    for script, run in groupby(zip(filled, words, strict=True), lambda pair: pair[0]):
        yield script, " ".join(word for _, word in run)


def _language_for(script: str | None, text: str, voice: str) -> str | None:
    own = re.split("[-+_]", PurePath(voice).name.lower())[0]
    language = language_of(text) if script else None
    if script not in USUAL_LANGUAGE:
        return language if language in OWN_VOICE and language != own else None
    own_script = scripts.HAN if own == "ja" else (SCRIPT_OF_LANGUAGE | _FURTHER_VOICES).get(own)
    if own_script == script and (language in (None, own) or own in _FURTHER_VOICES):
        return None
    return language or USUAL_LANGUAGE[script]


def by_voice(text: str, voice: str | None) -> list[tuple[str | None, str]]:
    """A text in stretches, each with the language whose voice it needs: None for `voice` itself.

    Warnings stay in the listener's own voice, so that they are understood.
    """
    if text.isascii():
        return [(None, text)]
    pieces = _WARNING.split(text)  # every second one is a warning
    runs = [list(_runs(piece)) for piece in pieces]
    printed: dict[str | None, str] = {}
    for script, run in (pair for own in runs[::2] for pair in own):
        printed[script] = f"{printed.get(script, '')} {run}"
    languages = {
        script: _language_for(script, all_, voice or "") for script, all_ in printed.items()
    }
    stretches = [
        (None if n % 2 else languages[script], run)
        for n, own in enumerate(runs)
        for script, run in own
    ]
    groups = groupby(stretches, lambda stretch: stretch[0])
    return [(language, " ".join(run for _, run in group)) for language, group in groups]
