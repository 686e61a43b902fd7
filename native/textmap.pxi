# The text map's cells, as pieces of lines. Depends on bands.pxi.

cdef struct Cell:       # as the network gives it; lengths are in the plane's pixels
    float text          # the log-odds that the core of a line passes here
    float log_height    # to base 2
    float cosine        # of twice the line's angle, because a line and its reverse are the same
    float sine
    float dx            # from the cell's centre to the nearest point on the line's middle
    float dy

cdef enum:
    CELL_SIDE = 4
cdef float PIECE_LENGTH = 1.5  # short, because the cells past a line's end all point at that end
MAP_CELL, MAP_PIECE = CELL_SIDE, PIECE_LENGTH


def map_pieces(
    const float[:, :, :] cells, float least, heights, origin, stretch, int32_t channel
):
    """For each cell whose probability is at least `least`, the piece of line that it points at.

    Only print whose height is within `heights` counts. A point of the plane becomes
    `origin + point * stretch`.
    """
    if cells.shape[2] * sizeof(float) != sizeof(Cell) or cells.strides[2] != sizeof(float):
        raise ValueError("a cell has six numbers, side by side")
    cdef float lowest, highest, left, top, across, down
    (lowest, highest), (left, top), (across, down) = heights, origin, stretch
    cdef float odds = log(least / (1 - least)), size = sqrt(across * down), height, angle
    cdef float x, y, dx, dy
    cdef Py_ssize_t row, column, count = 0
    cdef const Cell *cell
    with nogil:
        for row in range(cells.shape[0]):
            for column in range(cells.shape[1]):
                count += cells[row, column, 0] >= odds
    result = new_bands(count)
    cdef Band *pieces = <Band *>as_bands(result)
    count = 0
    with nogil:
        for row in range(cells.shape[0]):
            for column in range(cells.shape[1]):
                cell = <const Cell *>&cells[row, column, 0]
                if not cell.text >= odds:
                    continue
                height, angle = 2.0 ** cell.log_height, atan2(cell.sine, cell.cosine) / 2
                if not lowest <= height <= highest:
                    continue
                x = left + across * ((column + 0.5) * CELL_SIDE + cell.dx)
                y = top + down * ((row + 0.5) * CELL_SIDE + cell.dy)
                dx, dy = cos(angle) * size * PIECE_LENGTH / 2, sin(angle) * size * PIECE_LENGTH / 2
                pieces[count] = Band(
                    x - dx, y - dy, x + dx, y + dy, size * height, size * height, 0, 0,
                    1 / (1 + exp(-cell.text)), 0, channel,
                )
                count += 1
    return result[:count]
