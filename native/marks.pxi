# The first ink past the end of a word, where a lone sign may stand.


def first_ink(const float[:, :, :] strips, int own, float least, float drift):
    """For strips by (row, strip, column) that start with `own` columns of a word: a mask of the
    ink after those, and for each where its first mark starts and stops and where the next starts.

    The ground is what the top and bottom rows show. Ink departs from it by a share `least` of the
    word's contrast, and a column whose ground has drifted by the share `drift` counts as all ink.
    """
    cdef int rows = strips.shape[0], width = strips.shape[2], index, row, column, passed
    if rows < 1 or not 0 <= own < width:
        raise ValueError("a strip must have rows, and go on past its word")
    mask = np.zeros((strips.shape[1], rows, width), np.uint8)
    places = np.full((strips.shape[1], 3), width, np.int64)
    cdef uint8_t[:, :, ::1] ink = mask
    cdef int64_t[:, ::1] edges = places
    cdef float contrast, ground, first_ground
    cdef bint inked, changed
    with nogil:
        for index in range(strips.shape[1]):
            contrast = passed = 0
            first_ground = (strips[0, index, own] + strips[rows - 1, index, own]) / 2
            for column in range(width):
                ground = (strips[0, index, column] + strips[rows - 1, index, column]) / 2
                if column < own:
                    for row in range(rows):
                        contrast = max(contrast, fabs(strips[row, index, column] - ground))
                elif column > own:
                    inked, changed = False, fabs(ground - first_ground) > drift * contrast
                    for row in range(rows):
                        if changed or fabs(strips[row, index, column] - ground) > least * contrast:
                            ink[index, row, column] = inked = True
                    if inked != passed % 2:
                        edges[index, passed], passed = column, passed + 1
                        if passed == 3:
                            break
    return mask.view(bool), places
