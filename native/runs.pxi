# The verifier's column outputs, as runs of text.
# Depends on bands.pxi.

cdef float MISFIT = 0.3  # a run whose size and place are further off than this was badly seen


def text_runs(
    const float[:, ::1] rows, const int64_t[::1] firsts, const int64_t[::1] counts,
    const float[:, ::1] columns, float weak, float strong, float expected,
):
    """A short band for each text column of some views, its run, and whether it needs another look.

    A view has `count` columns from `first`, each a probability, a top and a bottom. A run holds
    columns of at least `weak`, with no two weaker in a row, of which two reach `strong`. It needs
    another look if it meets an end of its view, or isn't centred at `expected` of the height.
    """
    cdef const Band *views = as_bands(rows)
    cdef Py_ssize_t view, place, index, count = 0, start = 0, run = 0, sure = 0, previous = 0
    if not rows.shape[0] == firsts.shape[0] == counts.shape[0] or columns.shape[1] != 3:
        raise ValueError("the arrays disagree in size")
    for view in range(rows.shape[0]):
        if not previous <= firsts[view] <= columns.shape[0] - counts[view] or counts[view] < 0:
            raise ValueError("the views' columns overlap, or lie outside the outputs")
        previous = firsts[view] + counts[view]
    found = new_bands(previous), np.empty(previous, "i8"), np.empty(previous, "u1")
    cdef Band *pieces = <Band *>as_bands(found[0])
    cdef int64_t[::1] runs = found[1]
    cdef uint8_t[::1] unsure = found[2]
    cdef const float *column
    cdef float along, size, dx, dy, misfit = 0
    cdef Spot at
    with nogil:
        for view in range(rows.shape[0]):
            dx = (views[view].x1 - views[view].x0) / (2 * counts[view])
            dy = (views[view].y1 - views[view].y0) / (2 * counts[view])
            for place in range(counts[view] + 2):
                if place < counts[view] and columns[firsts[view] + place, 0] >= weak:
                    column = &columns[firsts[view] + place, 0]
                    along, size = (place + 0.5) / counts[view], max(column[2] - column[1], 0.1)
                    at = point_of(views + view, along, (column[1] + column[2]) / 2)
                    misfit += fabs(log(size / expected)) + fabs(column[1] + column[2] - 1)
                    size *= height_of(views + view, along)
                    pieces[count] = Band(
                        at.x - dx, at.y - dy, at.x + dx, at.y + dy, size, size, 0, 0, column[0], 0,
                        views[view].channel,
                    )
                    runs[count], unsure[count] = run, place == 0 or place == counts[view] - 1
                    count, sure, previous = count + 1, sure + (column[0] >= strong), place
                elif count > start and place > previous + 1:
                    if sure < 2:
                        count = start
                    for index in range(start, count):
                        unsure[index] |= misfit > MISFIT * (count - start)
                    run, start, sure, misfit = run + (count > start), count, 0, 0
    return found[0][:count], found[1][:count], found[2][:count].view(bool)
