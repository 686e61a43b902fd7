# Scaling, fused with the projection of colour onto one channel.
# Depends on buffer.pxi, and on neighbours.pxi for `clamped`.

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

cdef struct Columns:    # each array has the first tap of every column, then the second, and so on
    int32_t *places
    uint16_t *weights
    uint16_t *samples
    int width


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


cdef inline void blend_packed(
    const Source *source, const Taps *taps, int count, const uint16_t *weights, uint16_t *out,
    Py_ssize_t size,
) noexcept nogil:
    """As `blend_rows`, for samples that lie side by side. The compiler vectorises this."""
    cdef const uint8_t *rows[MAX_TAPS]
    cdef Taps own = taps[0]
    cdef uint16_t total
    cdef Py_ssize_t x
    cdef int tap
    for tap in range(count):
        rows[tap] = source.pixels + own.index[tap] * source.row
    for x in range(size):
        total = 128
        for tap in range(count):
            total += own.weight[tap] * rows[tap][x]
        out[x] = (total >> 8) * weights[x]


cdef void blend_rows(
    const Source *source, const Taps *taps, int count, const uint16_t *weights, uint16_t *out
) noexcept nogil:
    """The weighted mean of some rows, with each colour of each pixel times its own weight."""
    cdef Py_ssize_t x, colour, colours = 3 if source.colour else 1, size = colours * source.width
    cdef const uint8_t *pixel
    cdef int tap, total
    if source.column != colours or not 0 <= source.colour <= 1:
        for x in range(source.width):
            for colour in range(colours):
                pixel, total = source.pixels + x * source.column + colour * source.colour, 128
                for tap in range(count):
                    total += taps.weight[tap] * pixel[taps.index[tap] * source.row]
                out[colours * x + colour] = (total >> 8) * weights[colours * x + colour]
    elif count == 2:    # constant counts let the compiler unroll
        blend_packed(source, taps, 2, weights, out, size)
    elif count == 3:
        blend_packed(source, taps, 3, weights, out, size)
    else:
        blend_packed(source, taps, MAX_TAPS, weights, out, size)


cdef void add_colours(uint16_t *row, Py_ssize_t size) noexcept nogil:
    """Leave each pixel's sum at its first colour, modulo 65536.

    Treating every position alike wastes two sums in three, but lets the compiler vectorise.
    """
    cdef Py_ssize_t x
    for x in range(size - 2):
        row[x] += row[x + 1] + row[x + 2]


cdef inline void blend_columns(
    const uint16_t *row, uint16_t offset, Columns columns, int count, uint8_t *out
) noexcept nogil:
    """The samples are fetched first, so that the compiler can vectorise their sums."""
    cdef Py_ssize_t x, tap, width = columns.width
    cdef uint32_t total
    for x in range(count * width):
        columns.samples[x] = row[columns.places[x]]
    for x in range(width):
        total = 1 << 15
        for tap in range(count):
            total += <uint32_t>columns.weights[tap * width + x] * <uint16_t>(
                columns.samples[tap * width + x] + offset
            )
        out[x] = total >> 16


cdef Columns place_columns(Buffer memory, int width, int pixels, int colours) except *:
    cdef double across = <double>pixels / width
    cdef size_t size = <size_t>MAX_TAPS * width
    cdef int32_t *places = <int32_t *>memory.reserve(2 * size * sizeof(int32_t))
    cdef uint16_t *weights = <uint16_t *>(places + size)
    cdef Taps taps
    cdef Py_ssize_t x, tap
    for x in range(width):
        place_taps(&taps, x, across, pixels)
        for tap in range(tap_count(across)):
            places[tap * width + x] = taps.index[tap] * colours
            weights[tap * width + x] = taps.weight[tap]
    return Columns(places, weights, weights + size, width)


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
    cdef int colours = 3 if source.colour else 1, size = colours * source.width, x, y
    cdef uint16_t *row = <uint16_t *>row_memory.reserve(2 * sizeof(uint16_t) * size)
    cdef uint16_t *weights = row + size
    cdef Columns columns = place_columns(tap_memory, width, source.width, colours)
    cdef double across = <double>source.width / width, down = <double>source.height / height
    cdef Taps rows
    with nogil:
        for x in range(source.width):
            if colours == 3:
                weights[3 * x], weights[3 * x + 1] = source.red, source.green
                weights[3 * x + 2] = source.blue
            else:
                weights[x] = source.red + source.green + source.blue
        for y in range(height * part // parts, height * (part + 1) // parts):
            place_taps(&rows, y, down, source.height)
            blend_rows(&source, &rows, tap_count(down), weights, row)
            if colours == 3:
                add_colours(row, size)
            if tap_count(across) == 2:  # constant counts again
                blend_columns(row, source.offset, columns, 2, &out[y, 0])
            elif tap_count(across) == 3:
                blend_columns(row, source.offset, columns, 3, &out[y, 0])
            else:
                blend_columns(row, source.offset, columns, MAX_TAPS, &out[y, 0])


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
