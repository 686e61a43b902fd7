# Finding what lies near what, and the greedy choices made among neighbours.
#
# Depends on Buffer (buffer.pxi).


cdef inline float clamped(float position, int size) noexcept nogil:
    """From 0 to size - 1. NaN becomes 0."""
    position = position if position > 0 else <float>0
    return position if position < <float>(size - 1) else <float>(size - 1)


cdef inline int cell_of(float value, float origin, double size, int count) noexcept nogil:
    return <int>clamped((value - origin) / size, count)


def points_in_boxes(const float[:, ::1] boxes, const float[:, ::1] points):
    """Index arrays (box, point) of each point inside each left, top, right, bottom, by box.

    A grid of about a cell a point keeps the time in proportion to the pairs found.
    """
    if boxes.shape[1] != 4 or points.shape[1] != 2:
        raise ValueError("boxes have four numbers and points two")
    cdef int count = points.shape[0], index, point, cell, row, first, last, place
    if not count:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    cdef float left = points[0, 0], top = points[0, 1], right = left, bottom = top
    for index in range(count):
        if not fabs(points[index, 0]) + fabs(points[index, 1]) < 1e30:
            raise ValueError("the points must be finite")
        left, right = min(left, points[index, 0]), max(right, points[index, 0])
        top, bottom = min(top, points[index, 1]), max(bottom, points[index, 1])
    cdef double width = <double>right - left + 1, height = <double>bottom - top + 1
    cdef double size = max(sqrt(width * height / count), max(width, height) / count)
    cdef int columns = <int>ceil(width / size), rows = <int>ceil(height / size)
    cdef int32_t[::1] starts = np.zeros(columns * rows + 1, np.int32)
    cdef int32_t[:, ::1] cells = np.empty((2, count), np.int32)  # each point's cell; points by cell
    cdef Buffer memory = Buffer()
    cdef int64_t *pairs = <int64_t *>memory.reserve(16)
    cdef Py_ssize_t found = 0
    with nogil:
        for index in range(count):
            cell = cell_of(points[index, 1], top, size, rows) * columns
            cells[0, index] = cell + cell_of(points[index, 0], left, size, columns)
            starts[cells[0, index]] += 1
        for cell in range(columns * rows):
            starts[cell + 1] += starts[cell]
        for index in range(count - 1, -1, -1):
            starts[cells[0, index]] -= 1
            cells[1, starts[cells[0, index]]] = index
        for index in range(boxes.shape[0]):
            first = cell_of(boxes[index, 0], left, size, columns)
            last = cell_of(boxes[index, 2], left, size, columns)
            for row in range(
                cell_of(boxes[index, 1], top, size, rows),
                cell_of(boxes[index, 3], top, size, rows) + 1,
            ):
                for place in range(starts[row * columns + first], starts[row * columns + last + 1]):
                    point = cells[1, place]
                    if (
                        boxes[index, 0] <= points[point, 0] <= boxes[index, 2]
                        and boxes[index, 1] <= points[point, 1] <= boxes[index, 3]
                    ):
                        pairs = <int64_t *>memory.reserve((found + 1) * 2 * sizeof(int64_t))
                        pairs[2 * found], pairs[2 * found + 1] = index, point
                        found += 1
    result = np.asarray(<int64_t[:2 * found + 1]>pairs)
    return result[:2 * found:2].copy(), result[1::2].copy()


cdef int check_pairs(const int64_t[::1] first, const int64_t[::1] second, int64_t count) except -1:
    cdef Py_ssize_t index
    if first.shape[0] != second.shape[0]:
        raise ValueError("the two index arrays differ in length")
    for index in range(first.shape[0]):
        if not (0 <= first[index] < count and 0 <= second[index] < count):
            raise ValueError("an index is out of range")
    return 0


def survivors(const int64_t[::1] winners, const int64_t[::1] losers, int count):
    """Greedy suppression: a mask of who is left when, pair by pair, a survivor removes a loser."""
    check_pairs(winners, losers, count)
    result = np.ones(count, np.uint8)
    cdef uint8_t[::1] alive = result
    cdef Py_ssize_t index
    with nogil:
        for index in range(winners.shape[0]):
            if alive[winners[index]]:
                alive[losers[index]] = False
    return result.view(bool)


def groups(const int64_t[::1] first, const int64_t[::1] second, int count):
    """Connected components: a label for each item, numbered in order of first appearance."""
    check_pairs(first, second, count)
    result = np.arange(count, dtype=np.int64)
    cdef int64_t[::1] root = result
    cdef int64_t a, b, labels = 0
    cdef Py_ssize_t index
    with nogil:
        for index in range(first.shape[0]):
            a, b = first[index], second[index]
            while root[a] != root[b]:  # Rem's algorithm: splice the higher link onto the lower
                if root[a] < root[b]:
                    a, b = b, a
                root[a], a = root[b], root[a]
        for index in range(count):
            if root[index] == index:
                root[index], labels = labels, labels + 1
            else:
                root[index] = root[root[index]]
    return result


def best_links(const int64_t[::1] left, const int64_t[::1] right, int count):
    """A mask of the pairs, given best first, that leave each item one neighbour on each side."""
    check_pairs(left, right, count)
    result = np.zeros(left.shape[0], np.uint8)
    cdef uint8_t[::1] taken = result
    cdef uint8_t[:, ::1] linked = np.zeros((count, 2), np.uint8)
    cdef Py_ssize_t index
    with nogil:
        for index in range(left.shape[0]):
            if not linked[left[index], 1] and not linked[right[index], 0]:
                taken[index] = linked[left[index], 1] = linked[right[index], 0] = True
    return result.view(bool)
