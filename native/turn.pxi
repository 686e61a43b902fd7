# A grey image on a turned grid, for the views that look for steep text.
#
# Depends on nothing in the other files.

cdef enum:
    FIXED = 16          # bits after the point of a place in the image
    HALF = 1 << 15
    OUTSIDE = 128


def turn_plane(const uint8_t[:, ::1] image, const double[:, :] grid, uint8_t[:, ::1] out):
    """Fill `out` by linear interpolation. `grid` has its steps across and down, and its origin."""
    if grid.shape[0] != 3 or grid.shape[1] != 2 or not np.abs(grid).max() < 1 << 28:
        raise ValueError("the grid must be three points near the image")
    cdef double one = 1 << FIXED
    cdef int64_t step_x = <int64_t>(grid[0, 0] * one), step_y = <int64_t>(grid[0, 1] * one)
    cdef int64_t x, y, left, top, right, bottom, width = image.shape[1], height = image.shape[0]
    cdef int row, column, across, down, upper, lower
    cdef const uint8_t *pixels = &image[0, 0]
    cdef Py_ssize_t stride = image.strides[0]
    cdef uint8_t *line
    with nogil:
        for row in range(out.shape[0]):
            line = &out[row, 0]
            x = <int64_t>(one * (grid[2, 0] + grid[0, 0] / 2 + grid[1, 0] * (row + 0.5)) + 128)
            y = <int64_t>(one * (grid[2, 1] + grid[0, 1] / 2 + grid[1, 1] * (row + 0.5)) + 128)
            for column in range(out.shape[1]):
                line[column] = OUTSIDE
                if 0 <= x >> FIXED < width and 0 <= y >> FIXED < height:
                    left, top = max(x - HALF, 0), max(y - HALF, 0)
                    across, down = (left >> 8) & 255, (top >> 8) & 255
                    left, top = left >> FIXED, top >> FIXED
                    right, bottom = min(left + 1, width - 1), min(top + 1, height - 1)
                    top, bottom = top * stride, bottom * stride
                    upper = (256 - across) * pixels[top + left] + across * pixels[top + right]
                    lower = (256 - across) * pixels[bottom + left] + across * pixels[bottom + right]
                    line[column] = ((256 - down) * upper + down * lower + HALF) >> 16
                x, y = x + step_x, y + step_y
