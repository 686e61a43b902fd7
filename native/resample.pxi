# Scaling and cutting, each fused with the projection of colour onto one channel.
# Depends on buffer.pxi, bands.pxi, and neighbours.pxi for `clamped`.

cdef enum:
    MAX_TAPS = 4

cdef struct Source:
    const uint8_t *pixels
    Py_ssize_t row      # strides in bytes; a grey image has a colour stride of 0
    Py_ssize_t column
    Py_ssize_t colour
    int width
    int height
    int red             # weights and offset of the projection, in 256ths
    int green
    int blue
    int offset

cdef struct Taps:
    int32_t index[MAX_TAPS]
    uint16_t weight[MAX_TAPS]  # in 256ths


cdef Source as_source(const uint8_t[:, :, :] image, projection) except *:
    if image.shape[2] not in (1, 3) or not image.shape[0] or not image.shape[1]:
        raise ValueError("the image must have pixels, of one or three colours")
    red, green, blue, offset = projection
    swing = abs(red) + abs(green) + abs(blue)
    if abs(255 * (red + green + blue - 256) + 2 * offset) + 255 * swing > 255 * 256:
        raise ValueError("the projection must stay within 0 to 255")
    return Source(
        &image[0, 0, 0], image.strides[0], image.strides[1],
        image.strides[2] if image.shape[2] == 3 else 0,
        image.shape[1], image.shape[0], red, green, blue, offset,
    )


cdef inline int tap_count(double factor) noexcept nogil:
    return 2 if factor <= 2.5 else 3 if factor <= 3.5 else MAX_TAPS


cdef void place_taps(Taps *taps, int position, double factor, int size) noexcept nogil:
    """Linear interpolation up to halving; beyond it, equal taps spread over the footprint."""
    cdef int tap, count = tap_count(factor)
    cdef double centre = max((position + 0.5) * factor - 0.5, 0.0)
    for tap in range(count):
        if factor <= 2:
            taps.index[tap] = <int>centre + tap
            taps.weight[tap] = <int>(256 * (centre - <int>centre) + 0.5)
        else:
            taps.index[tap] = <int>((position + (tap + 0.5) / count) * factor)
            taps.weight[tap] = 256 // count
        taps.index[tap] = min(taps.index[tap], size - 1)
    taps.weight[0] = 256 - (count - 1) * taps.weight[1]


cdef void blend_rows(
    const Source *source, const Taps *taps, int count, uint16_t *out
) noexcept nogil:
    """The weighted sum of some rows, with the colours interleaved."""
    cdef Py_ssize_t x, colour, colours = 3 if source.colour else 1, size = colours * source.width
    cdef const uint8_t *row
    cdef uint16_t weight
    cdef int tap
    memset(out, 0, size * sizeof(uint16_t))
    for tap in range(count):
        row, weight = source.pixels + taps.index[tap] * source.row, taps.weight[tap]
        if not weight:
            continue
        if source.column == colours and 0 <= source.colour <= 1:  # the compiler vectorises this
            for x in range(size):
                out[x] += weight * row[x]
        else:
            for x in range(source.width):
                for colour in range(colours):
                    out[colours * x + colour] += weight * row[
                        x * source.column + colour * source.colour
                    ]


cdef void project_row(uint16_t *row, const uint16_t *weights, int size, int colours) noexcept nogil:
    """Leave each pixel's weighted sum at its first colour, modulo 65536.

    Treating every position alike wastes two sums in three, but lets the compiler vectorise.
    """
    cdef Py_ssize_t x
    for x in range(size):
        row[x] = <uint16_t>(<uint16_t>(row[x] + 128) >> 8) * weights[x]
    if colours == 3:
        for x in range(size - 2):
            row[x] += row[x + 1] + row[x + 2]


cdef inline void blend_columns(
    const uint16_t *row, uint16_t offset, const Taps *columns, int count, uint8_t *out, int width
) noexcept nogil:
    cdef int x, tap, total
    for x in range(width):
        total = 1 << 15
        for tap in range(count):
            total += columns[x].weight[tap] * <uint16_t>(row[columns[x].index[tap]] + offset)
        out[x] = total >> 16


def scale(const uint8_t[:, :, :] image, projection, uint8_t[:, ::1] out, int part=0, int parts=1):
    """Fill `out` with the image at that size, as (red R + green G + blue B + offset) / 256.

    Threads may each fill one of several parts.
    """
    cdef Source source = as_source(image, projection)
    cdef int64_t height = out.shape[0]
    cdef int width = out.shape[1]
    if height < 1 or width < 1 or not 0 <= part < parts:
        raise ValueError("the size must be positive, and the part one of the parts")
    cdef Buffer row_memory = Buffer(), tap_memory = Buffer()
    cdef int colours = 3 if source.colour else 1, size = colours * source.width, x, y, tap
    cdef uint16_t *row = <uint16_t *>row_memory.reserve(2 * sizeof(uint16_t) * size)
    cdef uint16_t *weights = row + size
    cdef Taps *columns = <Taps *>tap_memory.reserve(width * sizeof(Taps))
    cdef double across = <double>source.width / width, down = <double>source.height / height
    cdef Taps rows
    with nogil:
        for x in range(source.width):
            if colours == 3:
                weights[3 * x], weights[3 * x + 1] = source.red, source.green
                weights[3 * x + 2] = source.blue
            else:
                weights[x] = source.red + source.green + source.blue
        for x in range(width):
            place_taps(columns + x, x, across, source.width)
            for tap in range(tap_count(across)):
                columns[x].index[tap] *= colours
        for y in range(height * part // parts, height * (part + 1) // parts):
            place_taps(&rows, y, down, source.height)
            blend_rows(&source, &rows, tap_count(down), row)
            project_row(row, weights, size, colours)
            if tap_count(across) == 2:  # a constant count lets the compiler unroll the usual case
                blend_columns(row, source.offset, columns, 2, &out[y, 0], width)
            else:
                blend_columns(row, source.offset, columns, tap_count(across), &out[y, 0], width)


cdef inline int projected(const Source *source, int x, int y) noexcept nogil:
    cdef const uint8_t *pixel = source.pixels + y * source.row + x * source.column
    if not source.colour:
        return pixel[0] * (source.red + source.green + source.blue)
    return (
        source.red * pixel[0] + source.green * pixel[source.colour]
        + source.blue * pixel[2 * source.colour]
    )


cdef inline float interpolated(const Source *source, float x, float y) noexcept nogil:
    x, y = clamped(x - <float>0.5, source.width), clamped(y - <float>0.5, source.height)
    cdef int left = <int>x, top = <int>y
    cdef int right = min(left + 1, source.width - 1), bottom = min(top + 1, source.height - 1)
    cdef float a = projected(source, left, top), b = projected(source, right, top)
    cdef float c = projected(source, left, bottom), d = projected(source, right, bottom)
    a, c = a + (b - a) * (x - left), c + (d - c) * (x - left)
    return a + (c - a) * (y - top)


cdef inline bint well_inside(const Source *source, Spot point) noexcept nogil:
    """Whether a point has pixels on all four sides, with room to spare for rounding."""
    return 1 < point.x < source.width - 1 and 1 < point.y < source.height - 1


cdef inline void interpolate_inside(
    const Source *source, float x, float y, float step_x, float step_y, float *out,
    Py_ssize_t stride, int rows,
) noexcept nogil:
    """A strip's column that needs no clamping, in fixed point, which halves a strip's time."""
    cdef double one = 1 << 24
    cdef int64_t across = <int64_t>((x - 0.5) * one), down = <int64_t>((y - 0.5) * one)
    cdef int64_t more_across = <int64_t>(step_x * one), more_down = <int64_t>(step_y * one)
    cdef int row, left, top, a, b, c, d, share
    for row in range(rows):
        left, top, share = across >> 24, down >> 24, across >> 16 & 255
        a, b = projected(source, left, top), projected(source, left + 1, top)
        c, d = projected(source, left, top + 1), projected(source, left + 1, top + 1)
        a, c = a + ((b - a) * share >> 8), c + ((d - c) * share >> 8)
        out[row * stride] = (256 * a + (c - a) * <int>(down >> 16 & 255)) * <float>(1.0 / 65536)
        across, down = across + more_across, down + more_down


cdef void sample_band(
    Source source, Band band, float[:, ::1] out, int first, int width
) noexcept nogil:
    """Interpolate where the strip has the image's resolution, and average where it has less."""
    cdef int rows = out.shape[0], column, row, i, j
    cdef float along, x, y, step_x, step_y
    cdef float factor = max(height_of(&band, 0.5) / rows, length_of(&band) / width)
    cdef Spot head, foot
    cdef int taps = 1 if not factor > 1.7 else 2 if factor < 3.5 else 3 if factor < 7 else MAX_TAPS
    cdef float share = 1.0 / (256 * taps * taps)
    cdef int total
    cdef Py_ssize_t stride = out.strides[0] // sizeof(float)
    for column in range(width):
        for i in range(taps):
            along = (column + (i + 0.5) / taps) / width
            head, foot = point_of(&band, along, 0), point_of(&band, along, 1)
            step_x, step_y = (foot.x - head.x) / (rows * taps), (foot.y - head.y) / (rows * taps)
            x, y = head.x + step_x / 2, head.y + step_y / 2
            if taps == 1 and well_inside(&source, head) and well_inside(&source, foot):
                interpolate_inside(
                    &source, x, y, step_x, step_y, &out[0, first + column], stride, rows
                )
                continue
            for row in range(rows):
                if taps == 1:
                    out[row, first + column] = share * interpolated(
                        &source, x + row * step_x, y + row * step_y
                    )
                    continue
                total = 0
                for j in range(row * taps, (row + 1) * taps):
                    total += projected(
                        &source,
                        <int>clamped(x + j * step_x, source.width),
                        <int>clamped(y + j * step_y, source.height),
                    )
                out[row, first + column] = share * total + (out[row, first + column] if i else 0)


cdef void standardise(float[:, ::1] out, int first, int width) noexcept nogil:
    """Zero mean and about unit spread; the 9 keeps the noise of a flat strip small."""
    cdef double total = 0, squares = 0, count = out.shape[0] * width
    cdef int row, column
    for row in range(out.shape[0]):
        for column in range(first, first + width):
            total += out[row, column]
            squares += out[row, column] * out[row, column]
    cdef float mean = total / count, gain = 1 / sqrt(max(squares / count - mean * mean, 0.0) + 9)
    for row in range(out.shape[0]):
        for column in range(first, first + width):
            out[row, column] = (out[row, column] - mean) * gain


def cut(
    const uint8_t[:, :, :] image, projection, const float[:, ::1] rows,
    const int64_t[::1] firsts, const int64_t[::1] widths, float[:, ::1] out, bint standard,
):
    """Fill `width` columns of `out` from `first` with each band, standardised or not."""
    cdef Source source = as_source(image, projection)
    cdef Py_ssize_t index, count = rows.shape[0]
    cdef const Band *bands = as_bands(rows)
    if firsts.shape[0] != count or widths.shape[0] != count:
        raise ValueError("each band needs a first column and a width")
    with nogil:
        for index in range(count):
            if firsts[index] < 0 or not 0 < widths[index] <= out.shape[1] - firsts[index]:
                with gil:
                    raise ValueError("a strip lies outside the output")
            sample_band(source, bands[index], out, firsts[index], widths[index])
            if standard:
                standardise(out, firsts[index], widths[index])
