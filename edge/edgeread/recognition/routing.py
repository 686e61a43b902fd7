"""Each line to the recognizer that suits its script. Further models load when first needed."""

import re
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from edgeread.core.bands import Bands
from edgeread.core.models import Model, fastest_form
from edgeread.language.prior import FURTHER_LANGUAGES
from edgeread.language.scripts import HAN, HANGUL
from edgeread.recognition import packs
from edgeread.recognition.continuing import with_further_digits
from edgeread.recognition.displays import as_display, may_be_a_display
from edgeread.recognition.interface import Expectation, Token, Transcript, is_number
from edgeread.recognition.line_recognizer import END_MARGIN, LineRecognizer
from edgeread.recognition.lookalikes import turkish_and_romanian_bonuses, wide_prior
from edgeread.recognition.packs import FOR_SCRIPT, Pack
from edgeread.recognition.paddle import PaddleRecognizer
from edgeread.recognition.selection import NOT_TEXT, trusted
from edgeread.results import GAP
from edgeread.scene import Scene

# The Latin recognizer's probability of another script, from which even words that it read are
# read again.
SUSPECT = 0.15
# The second recognizer's probabilities of a script, from which its pack is tried, and from which
# a line that the pack can't read may be upside down.
WORTH_A_PACK, SURELY_NAMED = 0.15, 0.9
# Shares of a line's characters that are expected to be right. A poor reading is worth a pack's
# time, and only a good one may stand against another recognizer's.
POOR, GOOD = 0.5, 0.7
BONUS_WEIGHT = 0.1  # of the prior's bonus against confidence, between two readings of a word
SIGN_SCORE, SIGN_HEIGHT = 0.6, 16  # the detector's, and pixels: a pack is too slow for all clutter
RAISE = 0.06  # text heights by which the second recognizer looks higher, for stacked accents
CLOSE_MARGIN, CLOSE_STRETCH = 0.1, 1.2  # a cut that shows the strokes that tell Hangul from Han
STEEP = 2  # pixels down for each one across, from which a line may be a column
SCRAP = 3  # characters, at most, that a piece of one foreign letter is read as
LEAST_NAMED = 1.2  # in text heights, of unread writing, before its script is named
NAMED_SHARE = 0.3  # of all the unread writing: less is likely the same script, mistaken
# The Latin recognizer has these letters, but only the second has the words of their languages.
_NEAR_FURTHER = re.compile("[ğĞıİşŞșȘțȚđĐăĂ]")
_FURTHER = re.compile("[Ά-ҐґơƠưƯĩĨũŨẠ-ỹ]")
_LOADING = threading.Lock()  # or each thread would load its own copy


@cache
def _pack_recognizer(pack: Pack, path: Path) -> PaddleRecognizer:
    return PaddleRecognizer(Model(path), pack.stretch)


def _by_pack(pack: Pack, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
    with _LOADING:
        recognizer = _pack_recognizer(pack, pack.path or pack.own_path)
    return recognizer(scene, line, expected)


def without_scraps(transcripts: Sequence[Transcript]) -> Sequence[Transcript]:
    """Silence short lines that lie within foreign ones: a piece of Hangul can spell OF or 77."""
    foreign = [
        line.view for line in transcripts if line.other_script > SURELY_NAMED and line.scripts
    ]
    if not foreign:
        return transcripts
    views, result = Bands.joined(foreign), []
    for line in transcripts:
        if not line.vetted and 0 < sum(len(token.text) for token in line.tokens) <= SCRAP:
            places = views.locate(line.view.centre.repeat(len(views), 0))
            if (np.abs(places - 0.5) < 0.5).all(0).any():
                line = line._replace(tokens=[])
        result.append(line)
    return result


def missing_scripts(transcripts: Sequence[Transcript]) -> tuple[str, ...]:
    """The scripts of a scene's unread lines that a pack would read, the commonest first."""
    lengths: dict[str, float] = {}
    for line in transcripts:
        for script, probability in line.scripts if line.other_script > NOT_TEXT else ():
            lengths[script] = lengths.get(script, 0) + probability * line.length
    if not lengths:
        return ()
    least = max(LEAST_NAMED, NAMED_SHARE * sum(lengths.values()))
    commonest = sorted(lengths, key=lengths.__getitem__, reverse=True)
    return tuple(s for s in commonest if lengths[s] >= least and not FOR_SCRIPT[s].path)


def _has(letters: re.Pattern[str], tokens: list[Token]) -> bool:
    text = "".join([token.text for token in tokens])
    return not text.isascii() and bool(letters.search(text))


def _is_suspect(first: Transcript, expected: Expectation) -> bool:
    """Whether the second recognizer might read a line better than the Latin one did."""
    if first.other_script > NOT_TEXT or expected.language in FURTHER_LANGUAGES:
        return True
    hinted = first.other_script > SUSPECT or _has(_NEAR_FURTHER, first.tokens)
    return hinted and bool(trusted(first))  # the rest is blur and clutter, and silent anyway


def _is_unread_sign(transcript: Transcript) -> bool:
    """Large print that was surely there and came to little, as ornate lettering does."""
    if not transcript.tokens or transcript.meaningless > NOT_TEXT or transcript.worth >= POOR:
        return False
    view = transcript.view
    return bool(view.score[0] >= SIGN_SCORE and view.start_height[0] >= SIGN_HEIGHT)


def _may_be_a_column(line: Bands) -> bool:
    """Chinese that runs downwards lies on its side in a strip, where it can pass for Latin."""
    (left, top), (right, bottom) = line.ends.tolist()
    return bottom - top > STEEP * abs(right - left) and FOR_SCRIPT[HAN].path is not None


def _accents(token: Token) -> int:
    return sum(not letter.isascii() for letter in token.text)


def _support(token: Token) -> float:
    """The tables discount short words as chance matches, which one with an accent seldom is."""
    bonus = max(turkish_and_romanian_bonuses(token.text))
    return token.confidence + BONUS_WEIGHT * (bonus + _accents(token) if bonus else 0)


def _likelier_word(first: Token, second: Token) -> Token:
    """Of two readings of a Turkish or Romanian word. A number keeps the Latin recognizer's."""
    if is_number(first.text) or GAP in (first.text, second.text):
        return first
    if _accents(second) < _accents(first):  # the prior must not make ușa into usa
        return first
    return max(first, second, key=_support)._replace(extent=first.extent)


def _likelier(first: Transcript, second: Transcript) -> Transcript:
    """The Latin recognizer is the better one on its own letters, so it keeps those lines."""
    if first.other_script > NOT_TEXT:
        return second
    if second.other_script > NOT_TEXT:  # to name a script, both must find the line foreign
        return first if first.worth > GOOD else first._replace(tokens=[])
    if _has(_FURTHER, trusted(second)):
        return second if second.worth > max(first.worth, GOOD) else first
    if len(first.tokens) != len(second.tokens) or not _has(_NEAR_FURTHER, trusted(second)):
        return first
    pairs = zip(first.tokens, second.tokens, strict=True)
    return first._replace(tokens=[_likelier_word(*pair) for pair in pairs])


@dataclass(frozen=True)
class Router:
    """The Latin recognizer reads every line, and says which may be in another script.

    The second recognizer reads those if they are Cyrillic, Greek or Vietnamese. Otherwise it names
    their script, and so their pack.
    """

    latin: LineRecognizer = field(default_factory=LineRecognizer)

    @cached_property
    def further(self) -> LineRecognizer:
        """The second recognizer, which takes the same care over doubtful words."""
        return replace(self.latin, model=fastest_form("scripts"))

    def _second(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        with _LOADING:
            recognizer, prior = self.further, wide_prior(expected)
        raised = line.parts(np.array([(0, -RAISE, 1, 1 - RAISE)], np.float32))
        second = recognizer(scene, raised, expected._replace(prior=prior))
        if sum(p for script, p in second.scripts if script in (HAN, HANGUL)) <= NOT_TEXT:
            return second
        view = line.padded(along=END_MARGIN, across=CLOSE_MARGIN)
        closer = recognizer.cut(scene, view, expected, CLOSE_STRETCH).transcript
        return second._replace(scripts=closer.scripts)

    def _rerouted(
        self, first: Transcript, scene: Scene, line: Bands, expected: Expectation
    ) -> Transcript:
        second = self._second(scene, line, expected)
        best, named = _likelier(first, second), dict(second.scripts)
        if _may_be_a_column(line):
            named[HAN] = max(named.get(HAN, 0), 1 - sum(named.values()))
        pack = max(packs.installed(), key=lambda p: named.get(p.script, 0), default=None)
        if pack is None:
            return best
        likely = named.get(pack.script, 0) > WORTH_A_PACK
        # A pack would make nonsense of a script that it lacks.
        last_resort = best is first and _is_unread_sign(first)
        if not (likely or last_resort):
            return best
        third = _by_pack(pack, scene, line, expected)
        if third.vetted or (last_resort and third.worth > GOOD):
            return third
        turned = best is second and dict(second.scripts).get(pack.script, 0) > SURELY_NAMED
        return best._replace(upside_down=NOT_TEXT) if turned else best

    def __call__(self, scene: Scene, line: Bands, expected: Expectation) -> Transcript:
        best, allowed = self.latin(scene, line, expected), expected.characters
        # The display recognizer knows only digits, and would make some of any script.
        if best.other_script <= NOT_TEXT and may_be_a_display(line, best):
            best = as_display(best, scene, line, expected)
        best = with_further_digits(best, self.latin, scene, expected)
        if allowed is not None and allowed.isascii():
            return best
        unread = _is_unread_sign(best) and packs.installed()
        if _is_suspect(best, expected) or unread or _may_be_a_column(line):
            best = self._rerouted(best, scene, line, expected)
        return best._replace(by_shape=allowed is None and not best.vetted)
