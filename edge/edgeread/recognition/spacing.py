"""Words whose letters stand so far apart that detection gives them in pieces."""

import numpy as np

from edgeread import _native
from edgeread.core.bands import Bands, Tolerance
from edgeread.language.prior import Prior
from edgeread.recognition.interface import Transcript
from edgeread.recognition.marks import COMMON, PAIRED
from edgeread.recognition.orientation import Read

LEAST_PIECES = 3
# Generous, since only a known word is accepted in the end.
SPACED = Tolerance(least_height=0.65, most_height=1.55, offset=0.6, gap=4, whole=False)
STIFFNESS = 1.0  # high, because single letters give their direction badly


def _is_piece(transcript: Transcript) -> bool:
    """Digits are left alone: a table's lone values stand just like spaced letters."""
    texts = [token.text for token in transcript.tokens]
    return bool(texts) and all(len(text) <= PAIRED and not text.isdigit() for text in texts)


def with_spaced_lines(
    lines: Bands, transcripts: list[Transcript], read: Read, prior: Prior
) -> tuple[Bands, list[Transcript]]:
    """Rows of lone letters, read again as one line wherever that gives known words."""
    places = np.flatnonzero(list(map(_is_piece, transcripts)))
    if len(places) < LEAST_PIECES:
        return lines, transcripts
    pieces = lines[places]
    long, end = pieces.near(pieces.ends, reach=SPACED.gap + 1)
    along = pieces.collinear(long, end // 2, SPACED)
    labels = _native.groups(long[along], end[along] // 2, len(pieces))
    rows = np.flatnonzero(np.bincount(labels) >= LEAST_PIECES)
    wholes = pieces.fitted(labels, STIFFNESS)[rows]
    readings = read(wholes)
    known = [
        n
        for n, reading in enumerate(readings)
        if reading.tokens and all(prior.bonus(token.text) > COMMON for token in reading.tokens)
        if max(len(token.text) for token in reading.tokens) > PAIRED
    ]
    kept = np.delete(np.arange(len(lines)), places[np.isin(labels, rows[known])])
    joined = Bands.joined([lines[kept], wholes[known]])
    return joined, [transcripts[n] for n in kept] + [readings[n] for n in known]
