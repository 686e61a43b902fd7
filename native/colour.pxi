# Quick probes for print that differs from its ground in colour but not in brightness.
#
# Depends on Source, as_source and projected (resample.pxi), and on bands.pxi.

cdef enum:
    RECENT_EDGES = 8


def colour_stripes(const uint8_t[:, :, :] image, projection, int step, int least):
    """Along sparse rows, the shortest stretch with RECENT_EDGES edges that only a projection shows.

    The edges alternate in sign, as a word's do, and each is at least `least` high, with less than
    half of that in brightness. Returns a number of steps, which is the row's length if none has.
    """
    cdef Source colour = as_source(image, projection), grey = as_source(image, (77, 150, 29, 0))
    if step < 1:
        raise ValueError("the step must be positive")
    cdef int row, column, x, y, rise, shade, last, count, shortest = colour.width // step
    cdef int places[RECENT_EDGES]
    with nogil:
        for row in range(colour.height // (3 * step)):
            y, last, count = row * 3 * step + step, 0, 0
            for column in range(1, colour.width // step):
                x = column * step
                rise = projected(&colour, x, y) - projected(&colour, x - step, y)
                if int_abs(rise) < 256 * least or (count and (rise > 0) == (last > 0)):
                    continue
                shade = projected(&grey, x, y) - projected(&grey, x - step, y)
                if 2 * int_abs(shade) < int_abs(rise):
                    places[count % RECENT_EDGES], last, count = column, rise, count + 1
                    if count >= RECENT_EDGES:
                        shortest = min(shortest, column - places[count % RECENT_EDGES])
    return shortest


def colour_covariances(const uint8_t[:, :, :] image, const float[:, ::1] rows, int samples):
    """For each band, the covariance of red, green and blue over about `samples` points of it."""
    cdef Source source = as_source(image, (256, 0, 0, 0))
    cdef const Band *bands = as_bands(rows)
    if samples < 1:
        raise ValueError("there must be samples")
    result = np.zeros((rows.shape[0], 3, 3), np.float32)
    cdef float[:, :, ::1] out = result
    cdef const uint8_t *pixel
    cdef float colour[3]
    cdef float mean[3]
    cdef Spot at
    cdef Py_ssize_t index
    cdef int sample, i, j
    with nogil:
        for index in range(rows.shape[0]):
            mean[0] = mean[1] = mean[2] = 0
            for sample in range(samples):
                at = point_of(bands + index, (sample + 0.5) / samples, (sample * 2 % 5 + 0.5) / 5)
                pixel = source.pixels + <int>clamped(at.y, source.height) * source.row
                pixel += <int>clamped(at.x, source.width) * source.column
                for i in range(3):
                    colour[i] = pixel[i * source.colour]
                    mean[i] += colour[i] / samples
                for i in range(3):
                    for j in range(3):
                        out[index, i, j] += colour[i] * colour[j] / samples
            for i in range(3):
                for j in range(3):
                    out[index, i, j] -= mean[i] * mean[j]
    return result
