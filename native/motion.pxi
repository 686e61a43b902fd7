# How one small grey frame maps onto another, and what that mapping leaves unexplained.
#
# Depends on Source, as_source and interpolated (resample.pxi).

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


cdef void add_equations(
    Source before, const uint8_t[:, ::1] later, Warp warp, float gain, int skip, double[6] *system
) noexcept nogil:
    """Normal equations for shift, zoom, turn and gain, with the right-hand side last.

    Large residuals are played down, so a hand doesn't drag the answer.
    """
    cdef float terms[8]  # two spare, so that the compiler fills whole vectors
    cdef float sums[5][8]
    cdef float value, weight
    cdef int x, y, i, j, row, column
    terms[6] = terms[7] = 0
    for row in range((later.shape[0] - 2) // skip):
        memset(sums, 0, sizeof(sums))
        for column in range((later.shape[1] - 2) // skip):
            x, y = 1 + column * skip, 1 + row * skip
            if not warped(&before, &warp, x, y, &value):
                continue
            terms[0] = (later[y, x + 1] - later[y, x - 1]) * <float>0.5
            terms[1] = (later[y + 1, x] - later[y - 1, x]) * <float>0.5
            terms[2], terms[3] = terms[0] * x + terms[1] * y, terms[1] * x - terms[0] * y
            terms[4], terms[5] = value, later[y, x] - gain * value
            weight = 400 / (400 + terms[5] * terms[5])
            for i in range(5):
                for j in range(8):
                    sums[i][j] += weight * terms[i] * terms[j]
        for i in range(5):
            for j in range(6):
                system[i][j] += sums[i][j]


cdef void solve(double[6] *system) noexcept nogil:
    """Gauss-Jordan, leaving the answer in the last column. Damping keeps the pivots positive."""
    cdef int pivot, row, column
    for pivot in range(5):
        for column in range(5, pivot - 1, -1):
            system[pivot][column] /= system[pivot][pivot]
        for row in range(5):
            for column in range(5, pivot - 1, -1):
                system[row][column] -= (row != pivot) * system[row][pivot] * system[pivot][column]


cdef inline Warp stepped(Warp w, double dx, double dy, double zoom, double turn) noexcept nogil:
    return Warp(
        w.xx * zoom + w.xy * turn, w.xy * zoom - w.xx * turn, w.xx * dx + w.xy * dy + w.x0,
        w.yx * zoom + w.yy * turn, w.yy * zoom - w.yx * turn, w.yx * dx + w.yy * dy + w.y0,
    )


def refine_motion(
    const uint8_t[:, :, :] earlier, const uint8_t[:, ::1] later, back, float gain, int skip,
    int steps,
):
    """`back`, which maps the later frame onto the earlier, and the gain, after Lucas-Kanade steps.

    It uses every skip-th pixel, and stops once a step is a tenth of a pixel.
    """
    cdef Source before = as_source(earlier, (256, 0, 0, 0))
    cdef Warp w = Warp(back[0], back[1], back[2], back[3], back[4], back[5])
    cdef double damping[5]  # keeps a featureless view still
    cdef double system[5][6]
    cdef int i, _
    damping = [30, 30, 3e4, 3e4, 1]
    with nogil:
        for _ in range(steps):
            memset(system, 0, sizeof(system))
            for i in range(5):
                system[i][i] = damping[i]
            add_equations(before, later, w, gain, max(skip, 1), system)
            solve(system)
            w = stepped(w, system[0][5], system[1][5], 1 + system[2][5], system[3][5])
            gain += system[4][5]
            if system[0][5] ** 2 + system[1][5] ** 2 < 0.01:
                break
    return (w.xx, w.xy, w.x0, w.yx, w.yy, w.y0), gain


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
