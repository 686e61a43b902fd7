"""Which way up the lines of a scene stand."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from edgeread.core.bands import Bands
from edgeread.recognition.interface import Transcript, is_number
from edgeread.recognition.selection import trusted

Read = Callable[[Bands], list[Transcript]]
SIDEWAYS = math.sin(math.radians(65))  # a steeper line is as likely to run one way as the other
TELLING = "347"  # digits that are no digit upside down; each is worth two letters, which they fake
TURNED_DIGITS = "OIlZEhSL"  # letters that digits pass for upside down, so none counts in a number
CLEAR = 8  # letters that, once surely read, spare sideways lines their reading the other way up
SUSPECT = 0.3  # the network's probability from which a line counts as upside down
DECISIVE = 1  # letters by which one way up must read better than the other
RIVAL_WEIGHT = 0.4  # of confidence that a sure reading the other way up takes away


def _telling(text: str) -> int:
    faked = sum(map(text.count, TURNED_DIGITS)) if is_number(text) else 0
    return sum(map(str.isalpha, text)) - faked + 2 * sum(map(text.count, TELLING))


def legibility(transcripts: Sequence[Transcript]) -> float:
    """How many letters were surely read. Most digits don't count: they read well upside down."""
    tokens = (token for transcript in transcripts for token in trusted(transcript))
    return sum(token.confidence**2 * _telling(token.text) for token in tokens)


def seem_upside_down(transcripts: Sequence[Transcript]) -> bool:
    """Whether more than half as many letters look upside down as were read."""
    against = sum(t.upside_down * t.length for t in transcripts if t.upside_down > SUSPECT)
    return bool(against) and against > (1 + legibility(transcripts)) / 2


def _least_confidence(transcript: Transcript) -> float:
    return min((token.confidence for token in trusted(transcript)), default=0)


def either_way(one: Transcript, other: Transcript) -> Transcript:
    """The surer of a line's two readings, as doubtful as the other is plausible."""
    worse, better = sorted((one, other), key=_least_confidence)
    if [token.text for token in worse.tokens] == [token.text for token in better.tokens]:
        return better
    factor = 1 - RIVAL_WEIGHT * _least_confidence(worse)
    tokens = [token._replace(confidence=token.confidence * factor) for token in better.tokens]
    return better._replace(tokens=tokens)


def _together(lines: Bands, read: Read, sideways: bool) -> tuple[Bands, list[Transcript]]:
    """All are turned or none is, so the 66 beside a word never becomes 99."""
    transcripts = read(lines)
    if not seem_upside_down(transcripts) and not (sideways and legibility(transcripts) < CLEAR):
        return lines, transcripts
    others = read(lines.turned())
    gain = legibility(others) - legibility(transcripts)
    if sideways and abs(gain) < DECISIVE:
        return lines, list(map(either_way, transcripts, others))
    return (lines.turned(), others) if gain > 0 else (lines, transcripts)


def right_way_up(lines: Bands, read: Read) -> tuple[Bands, list[Transcript]]:
    """Lines that may run either way, as they read best, and those readings. Their order is kept."""
    across, down = lines.direction.T
    steep = np.abs(down) > SIDEWAYS
    backwards, lines = np.where(steep, down, across) < 0, lines.copy()
    if backwards.any():
        lines[backwards] = lines[backwards].turned()
    if not steep.any():
        return _together(lines, read, sideways=False)
    lines[~steep], level = _together(lines[~steep], read, sideways=False)
    lines[steep], upright = _together(lines[steep], read, sideways=True)
    both = level + upright
    return lines, [both[n] for n in steep.argsort(kind="stable").argsort()]
