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


def _read_well(transcript: Transcript) -> bool:
    return max((token.confidence for token in transcript.tokens), default=0) >= READ_WELL


def stacked_if_better(
    lines: Bands, transcripts: list[Transcript], read: Read
) -> tuple[Bands, list[Transcript]]:
    down, aspect = lines.direction[:, 1], lines.aspect
    upright = np.flatnonzero((np.abs(down) > UPRIGHT) & (aspect > LEAST_ASPECT)).tolist()
    unread = [n for n in upright if not _read_well(transcripts[n])]
    if not unread:
        return lines, transcripts
    stacks = Bands.joined([lines[n] if down[n] > 0 else lines[n].turned() for n in unread])
    stacks.stacked[:] = 1
    lines, transcripts = lines.copy(), list(transcripts)
    for n, stack, transcript in zip(unread, stacks, read(stacks), strict=True):
        if legibility([transcript]) > legibility([transcripts[n]]) + DECISIVE:
            lines[n : n + 1], transcripts[n] = stack, transcript
    return lines, transcripts
