"""Which way up the lines of a scene stand."""

from collections.abc import Sequence

from edgeread.recognition.interface import Transcript
from edgeread.recognition.selection import trusted

SUSPECT = 0.3  # the network's probability from which a line counts as upside down
DECISIVE = 1  # letters by which one way up must read better than the other
RIVAL_WEIGHT = 0.4  # of confidence that a sure reading the other way up takes away


def legibility(transcripts: Sequence[Transcript]) -> float:
    """How many letters were surely read. Digits don't count: many read well upside down."""
    tokens = (token for transcript in transcripts for token in trusted(transcript))
    return sum(token.confidence**2 * sum(map(str.isalpha, token.text)) for token in tokens)


def seem_upside_down(transcripts: Sequence[Transcript]) -> bool:
    """Whether more than half as many letters look upside down as were read."""
    against = sum(t.upside_down * t.length for t in transcripts if t.upside_down > SUSPECT)
    return against > (1 + legibility(transcripts)) / 2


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
