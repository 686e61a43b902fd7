"""Second cuts: doubtful words cut again along their own characters, and the readings compared.

A second cut straightens a slope or an arc, and gives crowded print room. It may also join dots.
"""

import re
from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from edgeread.core.arrays import Floats, Indices
from edgeread.core.bands import Bands
from edgeread.recognition.confidence import LineEvidence
from edgeread.recognition.interface import Token, Transcript, is_number
from edgeread.recognition.selection import LEAST_ALONE, NOT_TEXT, SURE_WORD, trusted
from edgeread.results import GAP

SLACK = 0.06  # heights round a word's ink, so that its box holds all of it
STRETCHES = (0.5, 1.8)  # the range that the network has learned
LEAST_CHARACTER = 0.1  # of a strip's height, for a character that was measured as flat
WHOLE_SHARE = 0.5  # of a line's characters in doubt, from which all of it is cut again
MEANINGLESS = 0.9  # a line that is so surely upside down or foreign gains nothing from another cut
AGREEMENT = 0.5  # of its doubt, which a word loses to a sure reading of it as the same
DISPUTE = 0.3  # of its confidence, which a number loses to a sure reading of it as another
NO_ROOM, FURTHER = 0.12, 1.2  # a view's heights: past its last word, and that it is then given more
LEAST_GAINED = 0.3  # characters by which a longer or wider view must read better
HOLE = 0.5, 2  # a view's heights: the spaces that could hold a skipped character
CLEAR_OF_WORDS, CLEAR_OF_LINES = 0.12, 0.2  # a view's heights round such a space's middle
INKED = 0.6  # of the strip's contrast, from which a space holds print
_POINTED = re.compile(r"[.·]\d")


class Framing(NamedTuple):
    """How a second cut frames its words."""

    margin: float  # heights above and below
    pitch: float  # pixels of the strip to a character
    ends: float = 0.45  # heights past the ends
    stiffness: float = 0.3  # low, because a line's characters are measured well enough to follow
    blur: int = 0  # passes of `softened`


class Cut(NamedTuple):
    """One reading of a view, with where the network found its characters and how surely."""

    transcript: Transcript
    columns: Indices  # where each character was read
    starts: Indices  # each token's first character, and then the end of the last
    edges: Floats  # the network's, for each column
    evidence: Floats  # on each token
    line: LineEvidence
    strip: Floats  # the pixels that the network saw


def spans(tokens: Sequence[Token], doubted: Sequence[bool]) -> list[range]:
    """The runs of doubted tokens, or the whole line if much of it is in doubt."""
    lengths = [len(token.text) for token in tokens]
    if np.dot(lengths, doubted) >= WHOLE_SHARE * sum(lengths):
        return [range(len(tokens))]
    runs = [list(run) for doubt, run in groupby(range(len(tokens)), doubted.__getitem__) if doubt]
    return [range(run[0], run[-1] + 1) for run in runs]


def part(cut: Cut, span: range) -> Cut:
    """Only some of a cut's tokens."""
    chosen = slice(span.start, span.stop)
    return cut._replace(
        transcript=cut.transcript._replace(tokens=cut.transcript.tokens[chosen]),
        starts=cut.starts[span.start : span.stop + 1],
        evidence=cut.evidence[chosen],
    )


def _characters(cut: Cut) -> Bands:
    """A band for each character. They share their word's length evenly."""
    extents, starts = [], cut.starts.tolist()
    for n, token in enumerate(cut.transcript.tokens):
        if token.text == GAP:
            continue
        left, _, right, _ = token.extent
        step = (right - left) / (starts[n + 1] - starts[n])
        for top, bottom in cut.edges[cut.columns[starts[n] : starts[n + 1]], 2:].tolist():
            extents.append((left, top, left + step, max(bottom, top + LEAST_CHARACTER)))
            left += step
    return cut.transcript.view.repeat(len(extents)).parts(np.array(extents, np.float32))


def refitted(cut: Cut, framing: Framing, rows: int) -> tuple[Bands, float]:
    """A view that follows the slope and bend of the characters, and the stretch that suits them."""
    pieces = _characters(cut)
    fitted = pieces.fitted(np.zeros(len(pieces), np.int64), framing.stiffness)
    view = fitted.padded(along=framing.ends - SLACK, across=framing.margin)
    width = float(fitted.length[0]) / (len(pieces) + len(cut.transcript.tokens) / 2)
    stretch = framing.pitch * float(view.height[0]) / (rows * width)
    return view, min(max(stretch, STRETCHES[0]), STRETCHES[1])


def softened(strip: Floats, passes: int) -> Floats:
    """A standardised strip, blurred so that an ink-jet's dots or a fax's steps become strokes."""
    if not passes:
        return strip
    soft = strip.copy()
    for plane in (soft, soft.T) * passes:
        plane[1:-1] = (plane[:-2] + plane[2:]) / 4 + plane[1:-1] / 2
    return np.asarray(soft * (strip.std() / (soft.std() + 1e-6)))


def trimmed(cut: Cut, framing: Framing, line: Sequence[Token], span: range) -> Cut:
    """A cut of some of a line's tokens, without what it caught of their neighbours."""
    tokens = cut.transcript.tokens
    margin = (framing.ends - SLACK) / (1 + 2 * framing.margin) / cut.transcript.length
    middles = [(token.extent[0] + token.extent[2]) / 2 for token in tokens]
    first, last = 0, len(tokens)
    if span.start:
        first = sum(middle < margin for middle in middles)
        first += first < last and tokens[first].text == line[span.start - 1].text
    if span.stop < len(line):
        last -= sum(middle > 1 - margin for middle in middles)
        last -= first < last and tokens[last - 1].text == line[span.stop].text
    own, read = (
        sum(len(t.text) for t in ts) for ts in (line[span.start : span.stop], tokens[first:last])
    )
    swallowed = len(span) < len(line) and read > own + 1  # a neighbour, misread or run on
    return part(cut, range(0) if swallowed else range(first, max(first, last)))


def compared(best: Transcript, other: Transcript) -> list[Token]:
    """A word that the other reading repeats is surer, and a number that it disputes is less so."""
    others, own = {t.text: t.confidence for t in other.tokens}, {t.text for t in best.tokens}
    rival = max((others[text] for text in others.keys() - own if is_number(text)), default=0)
    tokens = []
    for token in best.tokens:
        if token.text in others:
            doubt = (1 - token.confidence) * (1 - AGREEMENT * others[token.text])
            token = token._replace(confidence=1 - doubt)
        elif is_number(token.text):
            least = min(token.confidence, LEAST_ALONE)  # a dispute warns, and doesn't silence
            token = token._replace(confidence=max(token.confidence * (1 - DISPUTE * rival), least))
        tokens.append(token)
    return tokens


def _gaps(cut: Cut) -> int:
    return sum(token.text == GAP for token in cut.transcript.tokens)


def _starts_with_a_point(read: Transcript) -> bool:
    return bool(read.tokens and read.meaningless < NOT_TEXT and _POINTED.match(read.tokens[0].text))


def better(first: Cut, second: Cut, whole: bool) -> Cut:
    """The reading with more merit. A tighter view may miss a gap, so it can't win by losing one.

    A part of a line must also read more surely, or it could win by a neighbour's letter. So must
    a number that gains a first point, which may be a leader's.
    """
    old, new = first.transcript, second.transcript
    wins = new.merit > old.merit and _gaps(second) >= _gaps(first)
    gains_point = _starts_with_a_point(new) and not _starts_with_a_point(old)
    wins &= (whole and not gains_point) or new.sureness > old.sureness
    best, other = (second, first) if wins else (first, second)
    tokens = compared(best.transcript, other.transcript)
    return best._replace(transcript=best.transcript._replace(tokens=tokens))


def skips_print(cut: Cut) -> bool:
    """Whether there is ink in a space between two words.

    The network names a fraction or an ampersand in one column only, and can miss it between two.
    """
    length, (rows, width) = cut.transcript.length, cut.strip.shape
    inset, edge = CLEAR_OF_WORDS / length, round(CLEAR_OF_LINES * rows)
    for word, after in pairwise(cut.transcript.tokens):
        left, right = max(word.extent[2], 0), min(after.extent[0], 1)
        wide = HOLE[0] < (right - left) * length < HOLE[1]
        if wide and min(word.confidence, after.confidence) > SURE_WORD:
            middle = cut.strip[edge:-edge]
            space = middle[:, int((left + inset) * width) : int((right - inset) * width)]
            if space.std() > INKED * middle.std():
                return True
    return False


def longer_view(read: Transcript, before: bool = True, after: bool = True) -> Bands:
    further = FURTHER / read.length
    return read.view.parts(np.array([[-further * before, 0, 1 + further * after, 1]]))


def reads_more(other: Transcript, first: Transcript) -> bool:
    return other.merit > first.merit + LEAST_GAINED


def lengthened(read: Transcript) -> Bands | None:
    """A longer view, if a word was read right up to an end of this one, which may have cut it.

    So too before a number's point, since only the dots to its left tell it from a leader's last.
    """
    if not (trusted(read) or _starts_with_a_point(read)) or read.view.stacked[0]:
        return None
    length, start, end = read.length, read.tokens[0].extent[0], read.tokens[-1].extent[2]
    rooms = 0 if _starts_with_a_point(read) else start, 1 - end
    before, after = (room * length < NO_ROOM for room in rooms)
    return longer_view(read, before, after) if before or after else None


def fuller(short: Transcript, long: Transcript) -> Transcript:
    if _starts_with_a_point(short) and trusted(long):
        texts = ["".join(token.text for token in read.tokens) for read in (short, long)]
        if texts[1].lstrip(".·") == texts[0][1:]:
            return long
    return long if reads_more(long, short) else short


def spliced(line: Transcript, span: range, again: Transcript) -> Transcript:
    """A line with some of its tokens replaced by those of another view of them."""
    tokens = again.tokens
    if again.view is not line.view:
        old = line.tokens[span.start : span.stop]
        top, bottom = min(t.extent[1] for t in old), max(t.extent[3] for t in old)
        start, end = line.view.repeat(2).locate(again.view.ends)[0].tolist()
        sides = [[start + (end - start) * x for x in t.extent[::2]] for t in tokens]
        tokens = [
            token._replace(extent=(left, top, right, bottom))
            for token, (left, right) in zip(tokens, sides, strict=True)
        ]
    return line._replace(tokens=[*line.tokens[: span.start], *tokens, *line.tokens[span.stop :]])
