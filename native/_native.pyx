# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False, auto_pickle=False, autotestdict=False
"""The pipeline's per-pixel and per-region loops. All run without the GIL and never recurse."""

from libc.math cimport atan, atan2, ceil, copysign, cos, exp, fabs, floor, log, log1p, sin, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.stdlib cimport abs as int_abs, free, realloc
from libc.string cimport memcpy, memset

import numpy as np


cdef extern from "bits.h" nogil:
    uint64_t at_most(const uint8_t *pixels, uint8_t limit)
    int lowest_bit(uint64_t bits)
    int count_bits(uint64_t bits)


include "buffer.pxi"
include "neighbours.pxi"
include "bands.pxi"
include "curves.pxi"
include "textmap.pxi"
include "resample.pxi"
include "strips.pxi"
include "marks.pxi"
include "turn.pxi"
include "contrast.pxi"
include "regions.pxi"
include "selection.pxi"
include "outline.pxi"
include "pairs.pxi"
include "runs.pxi"
include "decode.pxi"
include "words.pxi"
include "spelling.pxi"
include "motion.pxi"
include "colour.pxi"
include "clustering.pxi"
include "chaincode.pxi"
