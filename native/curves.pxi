# Bands made to follow an arc or a curling page. Depends on buffer.pxi and bands.pxi.

cdef enum:
    SHAPES = 4  # a band is corrected at its start, its end, its bend and its wave

cdef double DAMPING = 1.0  # in pieces: keeps a correction small where few of them speak for it

cdef struct Equations:
    double terms[SHAPES][SHAPES + 1]  # of least squares, with the right side in the last column


cdef void add_piece(Equations *sums, const Band *line, const Band *piece, bint wavy) noexcept nogil:
    cdef Spot at = place_in(line, (piece.x0 + piece.x1) / 2, (piece.y0 + piece.y1) / 2)
    cdef float along = clamped(at.x, 2), s = 2 * along - 1
    cdef double values[SHAPES + 1]
    values[0], values[1], values[2] = 1 - along, along, 1 - s * s
    values[3] = WAVE_GAIN * s * (1 - s * s) if wavy else 0
    values[SHAPES] = (at.y - 0.5) * height_of(line, along)
    cdef int row, column
    for row in range(SHAPES):
        for column in range(SHAPES + 1):
            sums.terms[row][column] += values[row] * values[column]


cdef void eliminate(Equations *sums) noexcept nogil:
    """Gauss-Jordan elimination, which leaves the answer in the last column."""
    cdef int pivot, row, column
    cdef double factor
    for pivot in range(SHAPES):
        sums.terms[pivot][pivot] += DAMPING
    for pivot in range(SHAPES):
        factor = sums.terms[pivot][pivot]
        for column in range(SHAPES + 1):
            sums.terms[pivot][column] /= factor
        for row in range(SHAPES):
            factor = sums.terms[row][pivot] if row != pivot else 0
            for column in range(SHAPES + 1):
                sums.terms[row][column] -= factor * sums.terms[pivot][column]


def follow_pieces(
    float[:, ::1] line_rows, const float[:, ::1] rows, const int64_t[::1] labels, float wavy_aspect
):
    """Move each arc, and each line longer than `wavy_aspect` heights, towards its own pieces.

    It is one step of least squares. Only the long lines are given a wave.
    """
    cdef Band *lines = <Band *>as_bands(line_rows)
    cdef const Band *pieces = as_bands(rows)
    check_pairs(labels, labels, line_rows.shape[0])
    if labels.shape[0] != rows.shape[0]:
        raise ValueError("each piece needs a label")
    cdef Buffer memory = Buffer()
    cdef size_t size = line_rows.shape[0] * sizeof(Equations)
    cdef Equations *sums = <Equations *>memset(memory.reserve(size), 0, size)
    cdef Band *line
    cdef Spot start, end
    cdef bint wavy
    cdef Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            line = lines + labels[index]
            wavy = length_of(line) > wavy_aspect * height_of(line, 0.5)
            if wavy or is_arc(line):
                add_piece(sums + labels[index], line, pieces + index, wavy)
        for index in range(line_rows.shape[0]):
            line = lines + index
            eliminate(sums + index)
            start = point_of(line, 0, 0.5 + sums[index].terms[0][SHAPES] / line.height0)
            end = point_of(line, 1, 0.5 + sums[index].terms[1][SHAPES] / line.height1)
            line.x0, line.y0, line.x1, line.y1 = start.x, start.y, end.x, end.y
            line.bend += sums[index].terms[2][SHAPES]
            line.wave += sums[index].terms[3][SHAPES]


def dice_bands(const float[:, ::1] rows, const int64_t[::1] counts):
    """Each band as so many short, straight ones."""
    cdef const Band *bands = as_bands(rows)
    cdef Py_ssize_t index, part, total = 0
    if counts.shape[0] != rows.shape[0]:
        raise ValueError("each band needs a count")
    for index in range(counts.shape[0]):
        if not 0 <= counts[index] < 1 << 24:
            raise ValueError("a count is out of range")
        total += counts[index]
    result = new_bands(total)
    cdef Band *piece = <Band *>as_bands(result)
    cdef Spot start, end
    with nogil:
        for index in range(rows.shape[0]):
            end = point_of(bands + index, 0, 0.5)
            for part in range(counts[index]):
                start, end = end, point_of(bands + index, (part + 1.0) / counts[index], 0.5)
                piece[0] = bands[index]
                piece.x0, piece.y0, piece.x1, piece.y1 = start.x, start.y, end.x, end.y
                piece.height0 = height_of(bands + index, (part + 0.5) / counts[index])
                piece.height1, piece.bend, piece.wave = piece.height0, 0, 0
                piece += 1
    return result
