# How one small grey frame maps onto another, and what that mapping leaves unexplained.

cdef struct Warp:       # x' = xx x + xy y + x0 and y' = yx x + yy y + y0, from pixel corners
    float xx, xy, x0, yx, yy, y0


cdef inline bint warped(
    const Source *before, const Warp *warp, int x, int y, float *value
) noexcept nogil:
    """The earlier frame's grey level under a pixel of the later one, if it shows that place."""
    cdef float u = warp.xx * (x + <float>0.5) + warp.xy * (y + <float>0.5) + warp.x0
    cdef float v = warp.yx * (x + <float>0.5) + warp.yy * (y + <float>0.5) + warp.y0
    if not (0 <= u <= before.width and 0 <= v <= before.height):
        return False
    value[0] = interpolated(before, u, v) / 256
    return True


def motion_equations(
    const uint8_t[:, :, :] earlier, const uint8_t[:, ::1] later, back, float gain, int skip
):
    """One Lucas-Kanade step: normal equations for shift, zoom, turn and gain.

    It uses every skip-th pixel. `back` maps the later frame onto the earlier. The result is 5 x 6,
    with the right-hand side last. Large residuals are played down, so a hand doesn't drag it.
    """
    cdef Source before = as_source(earlier, (256, 0, 0, 0))
    cdef Warp warp = Warp(back[0], back[1], back[2], back[3], back[4], back[5])
    result = np.zeros((5, 6))
    cdef double[:, ::1] out = result
    cdef float terms[6]
    cdef float value, weight
    cdef int x, y, i, j, row, column
    skip = max(skip, 1)
    with nogil:
        for row in range((later.shape[0] - 2) // skip):
            for column in range((later.shape[1] - 2) // skip):
                x, y = 1 + column * skip, 1 + row * skip
                if not warped(&before, &warp, x, y, &value):
                    continue
                terms[0] = (later[y, x + 1] - later[y, x - 1]) / 2.0
                terms[1] = (later[y + 1, x] - later[y - 1, x]) / 2.0
                terms[2], terms[3] = terms[0] * x + terms[1] * y, terms[1] * x - terms[0] * y
                terms[4], terms[5] = value, later[y, x] - gain * value
                weight = 1 / (1 + terms[5] * terms[5] / 400)
                for i in range(5):
                    for j in range(6):
                        out[i, j] += weight * terms[i] * terms[j]
    return result


def changed_pixels(
    const uint8_t[:, :, :] earlier, const uint8_t[:, ::1] later, back, float gain, float noise,
    float slack,
):
    """1 where a pixel differs by more than noise and `slack` pixels of shift explain; 2 if new."""
    cdef Source before = as_source(earlier, (256, 0, 0, 0))
    cdef Warp warp = Warp(back[0], back[1], back[2], back[3], back[4], back[5])
    result = np.zeros((later.shape[0], later.shape[1]), np.uint8)
    cdef uint8_t[:, ::1] out = result
    cdef float value, edge
    cdef int x, y
    with nogil:
        for y in range(1, later.shape[0] - 1):
            for x in range(1, later.shape[1] - 1):
                if not warped(&before, &warp, x, y, &value):
                    out[y, x] = 2
                elif fabs(later[y, x] - gain * value) > noise:
                    edge = max(
                        int_abs(later[y, x + 1] - later[y, x]),
                        int_abs(later[y, x - 1] - later[y, x]),
                        int_abs(later[y + 1, x] - later[y, x]),
                        int_abs(later[y - 1, x] - later[y, x]),
                    )
                    out[y, x] = fabs(later[y, x] - gain * value) > noise + slack * edge
    return result
