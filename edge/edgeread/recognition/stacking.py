"""Upright lines that may be stacks of upright letters, not print on its side."""

import math

import numpy as np

from edgeread.core.bands import Bands
from edgeread.recognition.interface import Transcript
from edgeread.recognition.orientation import Read, legibility

UPRIGHT = math.cos(math.radians(20))
LEAST_ASPECT = 1.8  # two letters
READ_WELL = 0.9  # the confidence of a line's best word from which it needs no other try
# Letters by which the stack must read better. Digits don't count, so a table's column can't win.
DECISIVE = 1
LETTER_SIZES = 0.6, 1.5  # of a stack's width: the height of a lone letter that may belong to it
ASIDE, PITCH = 0.35, 1.2  # widths from its axis, and past its end, within which that letter lies


def _read_well(transcript: Transcript) -> bool:
    return max((token.confidence for token in transcript.tokens), default=0) >= READ_WELL


def _with_lone_letters(stack: Bands, letters: Bands) -> Bands:
    """A stack, lengthened over the letters that were found by themselves above and below it."""
    along, across = stack.repeat(len(letters)).locate(letters.centre)
    sizes, width = letters.height / stack.height, 1 / float(stack.aspect[0])
    own = (np.abs(across - 0.5) < ASIDE) & (sizes > LETTER_SIZES[0]) & (sizes < LETTER_SIZES[1])
    start, end = 0.0, 1.0
    for middle in sorted(along[own].tolist(), key=lambda place: abs(place - 0.5)):
        if start - PITCH * width < middle < end + PITCH * width:
            start, end = min(start, middle - width / 2), max(end, middle + width / 2)
    return stack.parts(np.array([[start, 0, end, 1]], np.float32))


def stacked_if_better(
    lines: Bands, transcripts: list[Transcript], read: Read
) -> tuple[Bands, list[Transcript]]:
    down, aspect = lines.direction[:, 1], lines.aspect
    upright = np.flatnonzero((np.abs(down) > UPRIGHT) & (aspect > LEAST_ASPECT)).tolist()
    unread = [n for n in upright if not _read_well(transcripts[n])]
    if not unread:
        return lines, transcripts
    downwards = [lines[n] if down[n] > 0 else lines[n].turned() for n in unread]
    letters = lines[aspect <= LEAST_ASPECT]
    stacks = Bands.joined([_with_lone_letters(line, letters) for line in downwards])
    stacks.stacked[:] = 1
    lines, transcripts = lines.copy(), list(transcripts)
    for n, stack, transcript in zip(unread, stacks, read(stacks), strict=True):
        if legibility([transcript]) > legibility([transcripts[n]]) + DECISIVE:
            lines[n : n + 1], transcripts[n] = stack, transcript
    return lines, transcripts
