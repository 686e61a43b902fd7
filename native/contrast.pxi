# The text map's input: a plane with its local brightness and contrast taken out.
# Depends on buffer.pxi.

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


cdef void spread_levels(const Level *levels, int across, int width, float *out) noexcept nogil:
    """A row of blocks interpolated to a row of means followed by a row of gains."""
    cdef int x, left, right
    cdef float place
    for x in range(width):
        place = max((x + <float>0.5) / BLOCK - <float>0.5, <float>0)
        left = <int>place
        right, place = min(left + 1, across - 1), place - left
        out[x] = levels[left].mean + place * (levels[right].mean - levels[left].mean)
        out[width + x] = levels[left].gain + place * (levels[right].gain - levels[left].gain)


def normalise_contrast(const uint8_t[:, ::1] plane, float[:, ::1] out):
    """Fill the top left of `out` with (pixel - local mean) / local standard deviation."""
    cdef int height = plane.shape[0], width = plane.shape[1]
    if not 0 < height <= out.shape[0] or not 0 < width <= out.shape[1]:
        raise ValueError("the plane must have pixels, and fit the output")
    cdef int across = (width + BLOCK - 1) // BLOCK, down = (height + BLOCK - 1) // BLOCK
    cdef Buffer block_memory = Buffer(), row_memory = Buffer()
    cdef Level *blocks = <Level *>block_memory.reserve(sizeof(Level) * across * (down + 1))
    cdef Level *levels = blocks + across * down
    cdef float *upper = <float *>row_memory.reserve(4 * sizeof(float) * width)
    cdef float *lower = upper + 2 * width
    cdef const uint8_t *pixels
    cdef float *result
    cdef float share
    cdef int row, x, y
    with nogil:
        sum_blocks(plane, blocks, across, <uint32_t *>upper)
        for row in range(down + 1):  # the pixels between the middles of this row and the last
            upper, lower = lower, upper
            for x in range(across):
                levels[x] = level_round(blocks, across, down, x, min(row, down - 1))
            spread_levels(levels, across, width, lower)
            if row == 0:
                spread_levels(levels, across, width, upper)
            for y in range(max(row * BLOCK - BLOCK // 2, 0), min(row * BLOCK + BLOCK // 2, height)):
                share = (y + <float>0.5) / BLOCK + <float>0.5 - row
                pixels, result = &plane[y, 0], &out[y, 0]
                for x in range(width):
                    result[x] = (pixels[x] - upper[x] - share * (lower[x] - upper[x])) * (
                        upper[width + x] + share * (lower[width + x] - upper[width + x])
                    )
