"""Which of the tokens read are words, which are gaps and which are clutter, and where they lie."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from edgeread import _native
from edgeread.core.arrays import Indices
from edgeread.core.bands import Bands
from edgeread.recognition.interface import Token, Transcript, is_number
from edgeread.results import GAP

LEAST_ALONE = 0.45  # the confidence that some word of a line must reach
LEAST_IN_COMPANY = 0.3  # for the others, which are said with a warning
SURE_WORD, SURE_NUMBER = 0.5, 0.85  # below these, a word and a number are doubtful
SURE_CODE = 0.95  # for a code in which a zero may be an O: no neighbour tells them apart
_ZERO_OR_O = re.compile(r"(?:[A-Z]0|0[A-Z]|O\d|\dO)(?![\d,]*\.\d)")  # but not a price, as RM0.50
# The probabilities of being print from which an unread token at a line's end is a gap. Pictograms
# stand there too, but beside a number any doubt is worth a warning.
SURELY_PRINT, PRINT_BY_A_NUMBER = 0.95, 0.5
PROSE_WORDS = 4  # a line of so many is no name, and no label with a leader
UNREAD_END = 2.5  # heights of such a line that gave nothing, from which they are a gap
NOT_TEXT = 0.5  # the probability of being upside down, mirrored or foreign that drops a line
FOREIGN, FOREIGN_LETTERS = 0.8, 2.5  # so probable, and so long in all, before it is reported
# Two words that are so sure and so unlike in size are both print, as in a logo.
BOTH_PRINT, OTHER_SIZE = 0.7, 1.8
ALIGNED = math.cos(math.radians(15))


BEFORE, AFTER = -0.25, 0.25  # places in a line, beside a word's own


class Beside(NamedTuple):
    """Further words or gaps, each for one side of a word that was read."""

    neighbours: Indices
    side: float  # BEFORE or AFTER
    texts: list[str]
    bands: Bands


class Words(NamedTuple):
    """The words and gaps of a scene, line by line."""

    texts: list[str]
    bands: Bands  # with the confidence as the score
    lines: Indices  # the transcript that each came from

    def take(self, chosen: Indices) -> "Words":
        return Words([self.texts[i] for i in chosen], self.bands[chosen], self.lines[chosen])

    @property
    def ends(self) -> tuple[Indices, Indices]:
        """The first word of each line that has any, and the last."""
        lines = np.concatenate([[-1], self.lines, [-1]])
        changes = (lines[1:] != lines[:-1]).nonzero()[0]
        return changes[:-1], changes[1:] - 1

    def with_joined(self, firsts: Indices, link: str) -> "Words":
        """With each of these words joined to the next, and the link once between them."""
        if not len(firsts):
            return self
        texts, bands = self.texts.copy(), self.bands.copy()
        for n in reversed(firsts.tolist()):
            texts[n] = texts[n].removesuffix(link) + link + texts[n + 1].removeprefix(link)
            bands.end[n], bands.score[n] = bands.end[n + 1], bands.score[n : n + 2].min()
        return Words(texts, bands, self.lines).take(np.delete(np.arange(len(texts)), firsts + 1))

    def with_beside(self, groups: Sequence[Beside]) -> "Words":
        if not any(group.texts for group in groups):
            return self
        places = [np.arange(len(self.texts)), *(g.neighbours + g.side for g in groups)]
        extended = Words(
            self.texts + [text for group in groups for text in group.texts],
            Bands.joined([self.bands, *(group.bands for group in groups)]),
            np.concatenate([self.lines, *(self.lines[group.neighbours] for group in groups)]),
        )
        return extended.take(np.concatenate(places).argsort(kind="stable"))


def is_doubtful(text: str, confidence: float) -> bool:
    if confidence >= SURE_CODE or not is_number(text):
        return confidence < SURE_WORD
    return confidence < SURE_NUMBER or bool(_ZERO_OR_O.search(text))


def _carries_a_line(token: Token) -> bool:
    return token.confidence >= LEAST_ALONE and any(map(str.isalnum, token.text))


def trusted(transcript: Transcript) -> list[Token]:
    """A line's tokens that are more likely words than nonsense."""
    if transcript.vetted:
        return transcript.tokens
    if transcript.meaningless > NOT_TEXT or not any(map(_carries_a_line, transcript.tokens)):
        return []
    return [token for token in transcript.tokens if token.confidence >= LEAST_IN_COMPANY]


def with_end_gaps(transcript: Transcript, start: float | None, end: float | None) -> Transcript:
    """With a gap from `start` to its first token, and from its last to `end`, where given."""
    tokens = transcript.tokens
    (left, top, _, bottom), (_, head, right, foot) = tokens[0].extent, tokens[-1].extent
    before = [] if start is None else [Token(GAP, 0.0, (start, top, left, bottom), 1.0)]
    after = [] if end is None else [Token(GAP, 0.0, (right, head, end, foot), 1.0)]
    return transcript._replace(tokens=[*before, *tokens, *after])


def with_unread_ends(transcript: Transcript) -> Transcript:
    """With a gap where a line of prose runs on, by the detector, too blurred to give any token."""
    tokens = transcript.tokens
    if len(tokens) < PROSE_WORDS:
        return transcript
    least = UNREAD_END / transcript.length
    start = least / 2 if tokens[0].extent[0] > least else None
    end = 1 - least / 2 if 1 - tokens[-1].extent[2] > least else None
    return with_end_gaps(transcript, start, end)


def _is_print(tokens: list[Token], place: int) -> bool:
    by_a_number = any(is_number(token.text) for token in tokens[max(place - 1, 0) : place + 2])
    return tokens[place].printed >= (PRINT_BY_A_NUMBER if by_a_number else SURELY_PRINT)


def with_gaps(transcript: Transcript) -> list[Token]:
    """The trusted tokens, and a gap for each of the others that is print and not clutter."""
    words = trusted(transcript)
    if len(words) == len(transcript.tokens) or transcript.meaningless > NOT_TEXT:
        return words
    places = [place for place, token in enumerate(transcript.tokens) if token in words]
    inner = range(places[0], places[-1]) if places else range(0)  # clutter keeps to the ends
    return [
        token if place in places else token._replace(text=GAP, confidence=0.0)
        for place, token in enumerate(transcript.tokens)
        if place in places
        or (place in inner and token.text != GAP)
        or _is_print(transcript.tokens, place)
    ]


def unknown_script(transcripts: Sequence[Transcript]) -> bool:
    return sum(t.length for t in transcripts if t.other_script > FOREIGN) > FOREIGN_LETTERS


def placed(transcripts: Sequence[Transcript]) -> Words:
    """Every token, as a band in the scene."""
    tokens = [token for transcript in transcripts for token in transcript.tokens]
    lines = np.repeat(np.arange(len(transcripts)), [len(t.tokens) for t in transcripts])
    views = Bands.joined([t.view for t in transcripts])[lines]
    result = views.parts(np.array([t.extent for t in tokens], np.float32).reshape(-1, 4))
    result.score[:] = [token.confidence for token in tokens]
    return Words([token.text for token in tokens], result, lines)


def unrivalled(words: Words) -> Words:
    """Where readings overlap, the one that reads more, and more surely, wins.

    One that runs across most of the text is likely a glancing cut, and counts for half. A line
    that loses a word loses its glancing and weak ones too.
    """
    a, b = words.bands.near(words.bands.centre, reach=0.5)
    others = words.lines[a] != words.lines[b]
    a, b = a[others], b[others]
    if not len(a):
        return words
    merit = words.bands.score**2 * (np.array(list(map(len, words.texts))) + 1)
    directions = words.bands.direction
    usual = merit @ directions
    glancing = directions @ usual < ALIGNED * np.hypot(*usual)
    merit /= 1 + glancing
    along, down = words.bands[a].locate(words.bands[b].centre)
    inside = (np.abs(along - 0.5) < 0.5) & (np.abs(down - 0.5) < 0.45)
    heights, scores = words.bands.height, words.bands.score
    sure = np.minimum(scores[a], scores[b]) >= BOTH_PRINT
    inside &= ~sure | (np.abs(np.log(heights[a] / heights[b])) < math.log(OTHER_SIZE))
    rank = np.argsort(np.argsort(-merit, kind="stable"))
    a, b = a[inside], b[inside]
    winners, losers = np.where(rank[a] < rank[b], (a, b), (b, a))
    order = np.argsort(rank[winners], kind="stable")
    alive = _native.survivors(winners[order], losers[order], len(rank))
    beaten = np.bincount(words.lines, ~alive)[words.lines] > 0
    weak = glancing | (words.bands.score < LEAST_ALONE)
    return words.take(np.flatnonzero(alive & ~(beaten & weak)))
