# The text map's input: a plane with its local brightness and contrast taken out.
# Depends on buffer.pxi, and on textmap.pxi for `CELL_SIDE`.

cdef enum:
    BLOCK = 8           # statistics are taken over three blocks by three, and interpolated
    NOISE_VARIANCE = 9  # added to the local variance, so that a flat area stays flat

cdef struct Level:      # of one block: first its sums, then its neighbourhood's mean and gain
    float mean
    float gain


cdef void sum_blocks(
    const uint8_t[:, ::1] plane, Level *blocks, int across, uint32_t *sums
) noexcept nogil:
    """The mean and the mean square of each block. `sums` has room for two rows."""
    cdef int height = plane.shape[0], width = plane.shape[1], row, column, x, y, count
    cdef uint32_t *squares = sums + width
    cdef uint32_t total, square
    cdef const uint8_t *pixels
    for row in range((height + BLOCK - 1) // BLOCK):
        memset(sums, 0, 2 * width * sizeof(uint32_t))
        for y in range(row * BLOCK, min((row + 1) * BLOCK, height)):
            pixels = &plane[y, 0]
            for x in range(width):
                sums[x] += pixels[x]
                squares[x] += pixels[x] * pixels[x]
        for column in range(across):
            total = square = count = 0
            for x in range(column * BLOCK, min((column + 1) * BLOCK, width)):
                total, square, count = total + sums[x], square + squares[x], count + 1
            count *= min(BLOCK, height - row * BLOCK)
            blocks[row * across + column] = Level(<float>total / count, <float>square / count)


cdef Level level_round(
    const Level *blocks, int across, int down, int column, int row
) noexcept nogil:
    cdef float mean = 0, square = 0, count = 0
    cdef int x, y
    for y in range(max(row - 1, 0), min(row + 2, down)):
        for x in range(max(column - 1, 0), min(column + 2, across)):
            mean += blocks[y * across + x].mean
            square += blocks[y * across + x].gain
            count += 1
    mean /= count
    return Level(mean, 1 / sqrt(max(square / count - mean * mean, 0.0) + NOISE_VARIANCE))


cdef void spread_levels(const Level *levels, int across, float *means) noexcept nogil:
    """A row of blocks interpolated to a row of means, and one of gains after it.

    Both start half a block before the plane does, and are a block longer than its blocks.
    """
    cdef float *gains = means + (across + 1) * BLOCK
    cdef Level left, right
    cdef float share
    cdef int block, x
    for block in range(across + 1):
        left, right = levels[max(block - 1, 0)], levels[min(block, across - 1)]
        for x in range(BLOCK):
            share = (x + <float>0.5) / BLOCK
            means[block * BLOCK + x] = left.mean + share * (right.mean - left.mean)
            gains[block * BLOCK + x] = left.gain + share * (right.gain - left.gain)


cdef inline void normalise_row(
    const uint8_t *pixels, int width, const float *upper, const float *lower, int span, float share,
    float *out,
) noexcept nogil:
    """A row that lies a share of the way between two spread ones, whose gains are `span` on."""
    cdef Py_ssize_t x
    for x in range(width):
        out[x] = (pixels[x] - upper[x] - share * (lower[x] - upper[x])) * (
            upper[span + x] + share * (lower[span + x] - upper[span + x])
        )


def normalise_contrast(const uint8_t[:, ::1] plane, float[:, :, ::1] out):
    """Fill the top left of `out` with (pixel - local mean) / local standard deviation.

    `out` goes by the row and the column of a cell, and then by the pixels in it.
    """
    cdef int height = plane.shape[0], width = plane.shape[1]
    if not 0 < height <= CELL_SIDE * out.shape[0] or not 0 < width <= CELL_SIDE * out.shape[1]:
        raise ValueError("the plane must have pixels, and fit the output")
    if out.shape[2] != CELL_SIDE * CELL_SIDE:
        raise ValueError("a cell has sixteen pixels")
    cdef int across = (width + BLOCK - 1) // BLOCK, down = (height + BLOCK - 1) // BLOCK
    cdef int span = (across + 1) * BLOCK, row, x, y
    cdef Buffer block_memory = Buffer(), row_memory = Buffer()
    cdef Level *blocks = <Level *>block_memory.reserve(sizeof(Level) * across * (down + 1))
    cdef Level *levels = blocks + across * down
    cdef float *upper = <float *>row_memory.reserve(5 * sizeof(float) * span)
    cdef float *lower = upper + 2 * span
    cdef float *result = <float *>memset(upper + 4 * span, 0, sizeof(float) * span)
    with nogil:
        sum_blocks(plane, blocks, across, <uint32_t *>upper)
        for row in range(down + 1):  # the pixels between the middles of this row and the last
            upper, lower = lower, upper
            for x in range(across):
                levels[x] = level_round(blocks, across, down, x, min(row, down - 1))
            spread_levels(levels, across, lower)
            if row == 0:
                spread_levels(levels, across, upper)
            for y in range(max(row * BLOCK - BLOCK // 2, 0), min(row * BLOCK + BLOCK // 2, height)):
                normalise_row(
                    &plane[y, 0], width, upper + BLOCK // 2, lower + BLOCK // 2, span,
                    (y + <float>0.5) / BLOCK + <float>0.5 - row, result,
                )
                for x in range((width + CELL_SIDE - 1) // CELL_SIDE):
                    memcpy(
                        &out[y // CELL_SIDE, x, y % CELL_SIDE * CELL_SIDE], result + x * CELL_SIDE,
                        CELL_SIDE * sizeof(float),
                    )
