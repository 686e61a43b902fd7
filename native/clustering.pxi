# Algorithm 2 of Neumann and Matas: triplets merged into lines by their bottom lines.
#
# Depends on Buffer (buffer.pxi), check_pairs (neighbours.pxi) and Spot (bands.pxi).

from libc.stdlib cimport qsort

cdef struct Cluster:
    int32_t root        # union-find link
    int32_t following   # the cluster's triplets form a ring
    float slope         # of its bottom line
    float offset
    float left
    float right
    float height        # of its tallest letter

cdef int HYPOTHESES = 24


cdef int compare_floats(const void *a, const void *b) noexcept nogil:
    return ((<float *>a)[0] > (<float *>b)[0]) - ((<float *>a)[0] < (<float *>b)[0])


cdef void least_median_line(
    Cluster *line, const Spot *feet, int count, float *residuals
) noexcept nogil:
    """Of lines through two far-apart feet, the one with the least median residual.

    Any two of three feet fit exactly, so a slight preference for level lines breaks such ties.
    """
    cdef float slope, offset, tilt, least = 1e30
    cdef int trial, index, better
    cdef Spot a, b
    for trial in range(min(count, HYPOTHESES)):
        index = trial * count // min(count, HYPOTHESES)
        a, b = feet[index], feet[(index + count // 2) % count]
        slope = (b.y - a.y) / (b.x - a.x) if a.x != b.x else 0
        offset = a.y - slope * a.x
        tilt, better = 0.05 * fabs(slope) * line.height, 0
        for index in range(count):
            residuals[index] = fabs(feet[index].y - slope * feet[index].x - offset) + tilt
            better += residuals[index] < least
        if better > count // 2:  # only then is the median lower, so few trials need the sort
            qsort(residuals, count, sizeof(float), compare_floats)
            least, line.slope, line.offset = residuals[count // 2], slope, offset


cdef inline float line_distance(const Cluster *a, const Cluster *b) noexcept nogil:
    """Eq. 13, with the right end a maximum."""
    cdef float slope = a.slope - b.slope, offset = a.offset - b.offset
    return max(
        fabs(slope * min(a.left, b.left) + offset), fabs(slope * max(a.right, b.right) + offset)
    ) / min(a.height, b.height)


@cython.final
@cython.internal
cdef class Clustering:
    cdef const float[:, ::1] boxes
    cdef const int64_t[::1] members  # three letters a triplet
    cdef Buffer memory
    cdef Cluster *clusters
    cdef float[:, ::1] feet
    cdef float[::1] residuals
    cdef int32_t[::1] stamps
    cdef int32_t stamp

    def __cinit__(self, const float[:, ::1] boxes, const int64_t[::1] members):
        self.boxes, self.members, self.memory = boxes, members, Buffer()
        self.clusters = <Cluster *>self.memory.reserve(members.shape[0] // 3 * sizeof(Cluster))
        self.feet = np.empty((boxes.shape[0], 2), np.float32)
        self.residuals = np.empty(boxes.shape[0], np.float32)
        self.stamps = np.zeros(boxes.shape[0], np.int32)

    cdef int32_t root(self, int32_t index) noexcept nogil:
        while self.clusters[index].root != index:
            self.clusters[index].root = self.clusters[self.clusters[index].root].root
            index = self.clusters[index].root
        return index

    cdef void estimate(self, int32_t root) noexcept nogil:
        cdef Cluster *line = self.clusters + root
        cdef const float *box
        cdef int32_t triplet = root, count = 0, place
        line.left, line.right, line.height, self.stamp = 1e30, -1e30, 0, self.stamp + 1
        while not count or triplet != root:
            for place in range(3 * triplet, 3 * triplet + 3):
                if self.stamps[self.members[place]] != self.stamp:
                    self.stamps[self.members[place]] = self.stamp
                    box = &self.boxes[self.members[place], 0]
                    self.feet[count, 0], self.feet[count, 1] = (box[0] + box[2]) / 2, box[3]
                    line.left, line.right = min(line.left, box[0]), max(line.right, box[2])
                    line.height, count = max(line.height, box[3] - box[1]), count + 1
            triplet = self.clusters[triplet].following
        least_median_line(line, <Spot *>&self.feet[0, 0], count, &self.residuals[0])

    cdef bint merge(self, int32_t a, int32_t b, float limit) noexcept nogil:
        cdef Cluster *lines = self.clusters
        a, b = self.root(a), self.root(b)
        if a == b or not line_distance(lines + a, lines + b) < limit:
            return False
        lines[b].root = a
        lines[a].following, lines[b].following = lines[b].following, lines[a].following
        self.estimate(a)
        return True


def cluster_triplets(
    const float[:, ::1] boxes, const int64_t[::1] members, const int64_t[::1] first,
    const int64_t[::1] second, float limit,
):
    """A label for each triplet. Only the given pairs of triplets are tried, the closest first.

    Passes with a rising limit stand in for the paper's search of all pairs after each merge.
    """
    cdef int32_t index, stage, count = members.shape[0] // 3
    check_pairs(members, members, boxes.shape[0])
    check_pairs(first, second, count)
    if boxes.shape[1] != 4:
        raise ValueError("a box has four numbers")
    cdef Clustering state = Clustering(boxes, members)
    result = np.empty(count, np.int64)
    cdef int64_t[::1] labels = result
    cdef bint merged
    with nogil:
        for index in range(count):
            state.clusters[index] = Cluster(index, index, 0, 0, 0, 0, 0)
            state.estimate(index)
        for stage in range(1, 5):
            merged = True
            while merged:
                merged = False
                for index in range(first.shape[0]):
                    merged |= state.merge(first[index], second[index], limit * stage / 4)
        for index in range(count):
            labels[index] = state.root(index)
    return result
