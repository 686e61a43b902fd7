# Cutting bands out of a picture as level strips, fused with the projection onto one channel.
# Depends on buffer.pxi, bands.pxi, resample.pxi for `Source`, and neighbours.pxi for `clamped`.

cdef enum:
    STRETCH = 32        # columns of a strip that share one window of the picture
    ONE = 1 << 16       # in fixed point
    LANES = 8           # partial sums, which the compiler keeps in vectors

cdef float MOST_INTERPOLATED = 1.7  # pixels to one of the strip's; more are averaged
cdef float WIDEST_WINDOW = 1000     # pixels; more would overflow, and only an absurd band needs it
cdef float FARTHEST = 1e7           # from the origin, likewise

cdef struct Strip:
    float *values
    Py_ssize_t stride   # from a row to the next
    int rows
    int width

cdef struct Window:     # a part of the picture, projected, in 256ths of a grey level
    uint16_t *levels
    int left
    int top
    int width
    int height


cdef inline void project_run(
    const Source *source, const uint8_t *pixels, Py_ssize_t column, Py_ssize_t colour,
    uint16_t *out, int count,
) noexcept nogil:
    """The sums wrap round, which lets them be made in 16 bits."""
    cdef uint16_t red = source.red, green = source.green, blue = source.blue, base = source.offset
    cdef Py_ssize_t x
    for x in range(count):
        out[x] = (
            base + red * pixels[x * column] + green * pixels[x * column + colour]
            + blue * pixels[x * column + 2 * colour]
        )


cdef void fill_window(const Source *source, Window window) noexcept nogil:
    """Past the picture's edge, the edge is repeated."""
    cdef const uint8_t *pixels
    cdef uint16_t *out = window.levels
    cdef int x, y, row, column
    for y in range(window.top, window.top + window.height):
        row = min(max(y, 0), source.height - 1)
        if window.left < 0 or window.left + window.width > source.width:
            for x in range(window.width):
                column = min(max(window.left + x, 0), source.width - 1)
                out[x] = source.offset + projected(source, column, row)
        else:           # constant strides let the compiler vectorise the usual cases
            pixels = source.pixels + row * source.row + window.left * source.column
            if source.column == 3 and source.colour == 1:
                project_run(source, pixels, 3, 1, out, window.width)
            elif source.column == 1 and source.colour == 0:
                project_run(source, pixels, 1, 0, out, window.width)
            else:
                project_run(source, pixels, source.column, source.colour, out, window.width)
        out += window.width


cdef bint frame_window(Window *window, const Spot *points, int count) noexcept nogil:
    """Make it hold the pixels on all sides of the points. False if that is no sane window."""
    cdef Spot low = points[0], high = points[0]
    cdef int index
    for index in range(count):
        if not fabs(points[index].x) + fabs(points[index].y) < FARTHEST:
            return False
        low = Spot(min(low.x, points[index].x), min(low.y, points[index].y))
        high = Spot(max(high.x, points[index].x), max(high.y, points[index].y))
    window.left, window.top = <int>floor(low.x) - 1, <int>floor(low.y) - 1
    window.width, window.height = <int>high.x + 3 - window.left, <int>high.y + 3 - window.top
    return max(window.width, window.height) < WIDEST_WINDOW


cdef void interpolate(Window window, const Spot *ends, Strip strip) noexcept nogil:
    """`ends` has the head and the foot of each column.

    A row is made in three passes, so that the compiler can vectorise all but the fetching.
    """
    cdef int32_t[STRETCH] x, y, step_x, step_y, places
    cdef uint16_t[2 * STRETCH] above, below  # the pixels on the left and the right, in turn
    cdef int32_t upper, lower, share
    cdef float *values
    cdef Spot head, foot
    cdef Py_ssize_t n, row
    for n in range(strip.width):
        head, foot = ends[2 * n], ends[2 * n + 1]
        step_x[n] = <int32_t>((foot.x - head.x) * ONE / strip.rows)
        step_y[n] = <int32_t>((foot.y - head.y) * ONE / strip.rows)
        x[n] = <int32_t>((head.x - window.left - <float>0.5) * ONE) + step_x[n] // 2
        y[n] = <int32_t>((head.y - window.top - <float>0.5) * ONE) + step_y[n] // 2
    for row in range(strip.rows):
        values = strip.values + row * strip.stride
        for n in range(strip.width):
            places[n] = (y[n] >> 16) * window.width + (x[n] >> 16)
        for n in range(strip.width):
            memcpy(above + 2 * n, window.levels + places[n], 2 * sizeof(uint16_t))
            memcpy(below + 2 * n, window.levels + window.width + places[n], 2 * sizeof(uint16_t))
        for n in range(strip.width):
            share = x[n] >> 8 & 255
            upper = above[2 * n] + ((above[2 * n + 1] - above[2 * n]) * share >> 8)
            lower = below[2 * n] + ((below[2 * n + 1] - below[2 * n]) * share >> 8)
            values[n] = (256 * upper + (lower - upper) * (y[n] >> 8 & 255)) / <float>ONE
            x[n], y[n] = x[n] + step_x[n], y[n] + step_y[n]


cdef int interpolate_band(Source source, Band band, Strip strip, Buffer memory) except -1 nogil:
    """Each pixel is projected once, and not once for each sample that it has a share in."""
    cdef Spot ends[2 * STRETCH]
    cdef Window window
    cdef Strip part = strip
    cdef int first = 0, column
    cdef float along
    while first < strip.width:
        part.values, part.width = strip.values + first, min(STRETCH, strip.width - first)
        for column in range(part.width):
            along = (first + column + <float>0.5) / strip.width
            ends[2 * column], ends[2 * column + 1] = (
                point_of(&band, along, 0), point_of(&band, along, 1)
            )
        if not frame_window(&window, ends, 2 * part.width):
            return average_band(source, band, strip, 1)
        window.levels = <uint16_t *>memory.reserve(sizeof(uint16_t) * window.width * window.height)
        fill_window(&source, window)
        interpolate(window, ends, part)
        first += STRETCH
    return 0


cdef inline int average_band(Source source, Band band, Strip strip, int taps) noexcept nogil:
    """Each value is the mean of `taps` by `taps` pixels."""
    cdef float along, step_x, step_y, share = 1.0 / (256 * taps * taps)
    cdef float *value
    cdef Spot head, foot
    cdef int column, row, i, j, total
    for column in range(strip.width):
        for i in range(taps):
            along = (column + (i + 0.5) / taps) / strip.width
            head, foot = point_of(&band, along, 0), point_of(&band, along, 1)
            step_x = (foot.x - head.x) / (strip.rows * taps)
            step_y = (foot.y - head.y) / (strip.rows * taps)
            head = Spot(head.x + step_x / 2, head.y + step_y / 2)
            for row in range(strip.rows):
                total, value = taps * source.offset, strip.values + row * strip.stride + column
                for j in range(taps):
                    total += projected(
                        &source,
                        <int>clamped(head.x + (row * taps + j) * step_x, source.width),
                        <int>clamped(head.y + (row * taps + j) * step_y, source.height),
                    )
                value[0] += share * total
    return 0


cdef int sample_band(Source source, Band band, Strip strip, Buffer memory) except -1 nogil:
    """Interpolate where the strip has the image's resolution, and average where it has less."""
    cdef float factor = max(height_of(&band, 0.5) / strip.rows, length_of(&band) / strip.width)
    if not factor > MOST_INTERPOLATED:
        return interpolate_band(source, band, strip, memory)
    if factor < 3.5:    # a constant count lets the compiler unroll the usual case
        return average_band(source, band, strip, 2)
    return average_band(source, band, strip, 3 if factor < 7 else MAX_TAPS)


cdef void standardise(Strip strip) noexcept nogil:
    """Zero mean and about unit spread; the 9 keeps the noise of a flat strip small."""
    cdef double total = 0, squares = 0, count = <double>strip.rows * strip.width
    cdef float sums[2][LANES]
    cdef float *values
    cdef int row, block, lane, column
    for row in range(strip.rows):
        values = strip.values + row * strip.stride
        memset(sums, 0, sizeof(sums))
        for block in range(strip.width // LANES):
            for lane in range(LANES):
                sums[0][lane] += values[block * LANES + lane]
                sums[1][lane] += values[block * LANES + lane] * values[block * LANES + lane]
        for lane in range(LANES):
            total, squares = total + sums[0][lane], squares + sums[1][lane]
        for column in range(strip.width // LANES * LANES, strip.width):
            total, squares = total + values[column], squares + values[column] * values[column]
    cdef float mean = total / count
    cdef float gain = 1 / sqrt(max(squares / count - (total / count) ** 2, 0.0) + 9)
    for row in range(strip.rows):
        values = strip.values + row * strip.stride
        for column in range(strip.width):
            values[column] = (values[column] - mean) * gain


def cut_strips(
    const uint8_t[:, :, :] image, const uint8_t[:, :, :] overview, float large, projections,
    const float[:, ::1] rows, int height, const int64_t[::1] widths, int gap, bint standard,
):
    """The bands as strips side by side, `gap` columns apart, and the first column of each.

    A band's channel indexes `projections`. One in channel 0 that is at least `large` pixels high
    is cut from the `overview`, a smaller copy of that channel.
    """
    cdef const Band *bands = as_bands(rows)
    cdef Py_ssize_t index, total = 0, count = rows.shape[0]
    if widths.shape[0] != count or height < 1 or gap < 0:
        raise ValueError("each band needs a width, and the strips a height")
    firsts = np.empty(count, np.int64)
    cdef int64_t[::1] places = firsts
    for index in range(count):
        if not 0 < widths[index] < 1 << 30 or not 0 <= bands[index].channel < len(projections):
            raise ValueError("a width or a channel is out of range")
        places[index], total = total, total + widths[index] + gap
    result = np.zeros((height, total), np.float32)
    cdef float[:, ::1] out = result
    cdef Source source, whole = as_source(image, projections[0])
    cdef Source reduced = as_source(overview, projections[0])
    cdef Buffer memory = Buffer()
    cdef Strip strip
    cdef Band band
    for index in range(count):
        band, strip = bands[index], Strip(&out[0, places[index]], total, height, widths[index])
        source = as_source(image, projections[band.channel]) if band.channel else whole
        with nogil:
            if not band.channel and band.height0 >= large:
                source = reduced
                resize_band(
                    &band, <float>source.width / whole.width, <float>source.height / whole.height
                )
            sample_band(source, band, strip, memory)
            if standard:
                standardise(strip)
    return result, firsts
