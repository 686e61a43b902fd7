# Letters side by side: Algorithm 1 of Neumann and Matas, and the features of its two constraints.
#
# Depends on check_pairs and points_in_boxes (neighbours.pxi), Region (regions.pxi), REGION_FEATURES
# (selection.pxi) and OUTLINE_FEATURES (outline.pxi).

from libc.math cimport atan

cdef enum:
    NEIGHBOURS = 5      # the paper's K

cdef tuple LETTER_FEATURES = REGION_FEATURES + OUTLINE_FEATURES
cdef Py_ssize_t STROKE = LETTER_FEATURES.index("stroke")
cdef Py_ssize_t SHARPNESS = LETTER_FEATURES.index("sharpness")
cdef Py_ssize_t INK = LETTER_FEATURES.index("ink")

cdef float MAX_GAP = 2.2  # in heights of the left letter

PAIR_FEATURES = (
    "height_ratio", "gap", "top_step", "bottom_step", "slope", "stroke_ratio", "sharpness_ratio",
    "ink_step", "weaker", "stronger", "height",
)
TRIPLET_FEATURES = (
    "bottom_distance", "top_distance", "angle", "gap_step", "outer_height_ratio", "weaker_pair",
    "stronger_pair",
)


cdef inline float tall(const Region *region) noexcept nogil:
    return region.bottom - region.top


cdef inline float middle(const Region *region) noexcept nogil:
    return (region.top + region.bottom) / 2.0


cdef inline float ratio(float a, float b) noexcept nogil:
    return min(a, b) / max(a, b)


cdef tuple regions_near(const Region[::1] regions, bint beside):
    """Pairs with the second's centre in the first's box or, if `beside`, just right of it."""
    cdef float[:, ::1] boxes = np.empty((regions.shape[0], 4), np.float32)
    cdef float[:, ::1] points = np.empty((regions.shape[0], 2), np.float32)
    cdef const Region *r
    cdef Py_ssize_t index
    with nogil:
        for index in range(regions.shape[0]):
            r = &regions[index]
            boxes[index, 0] = r.right - tall(r) / 2 if beside else r.left
            boxes[index, 1] = r.top - beside * tall(r) / 2
            boxes[index, 2] = r.right + beside * MAX_GAP * tall(r)
            boxes[index, 3] = r.bottom + beside * tall(r) / 2
            points[index, 0] = r.left if beside else (r.left + r.right) / 2.0
            points[index, 1] = middle(r)
    return points_in_boxes(boxes, points)


def nested_twins(const Region[::1] regions):
    """Pairs (earlier, later) of one polarity whose boxes share over 0.55 of their union."""
    found = regions_near(regions, False)
    cdef int64_t[::1] first = found[0], second = found[1]
    cdef const Region *a
    cdef const Region *b
    cdef double common
    cdef Py_ssize_t index, count = 0
    with nogil:
        for index in range(first.shape[0]):
            a, b = &regions[first[index]], &regions[second[index]]
            common = min(a.right, b.right) - max(a.left, b.left)
            common *= min(a.bottom, b.bottom) - max(a.top, b.top)
            if a < b and a.light == b.light and common > 0.55 * (
                tall(a) * (a.right - a.left) + tall(b) * (b.right - b.left) - common
            ):
                first[count], second[count] = first[index], second[index]
                count += 1
    return found[0][:count], found[1][:count]


cdef inline float apart(const Region *a, const Region *b) noexcept nogil:
    return <float>(b.left - a.right) ** 2 + (middle(b) - middle(a)) ** 2


cdef Py_ssize_t keep_nearest(
    const Region[::1] regions, int64_t[::1] left, int64_t[::1] right
) noexcept nogil:
    """Compact the pairs to each letter's nearest that are of like size and polarity."""
    cdef Py_ssize_t index, place, start = 0, count = 0
    cdef int64_t one, other
    cdef const Region *a
    cdef const Region *b
    for index in range(left.shape[0]):
        one, other = left[index], right[index]
        a, b = &regions[one], &regions[other]
        if a.light != b.light or b.left <= a.left or b.right <= a.right:
            continue
        if ratio(tall(a), tall(b)) < 0.42:
            continue
        start = start if count and left[count - 1] == one else count
        place = count
        while place > start and apart(a, b) < apart(a, &regions[right[place - 1]]):
            right[place] = right[place - 1]
            place -= 1
        left[count], right[place] = one, other
        count = min(count + 1, start + NEIGHBOURS)
    return count


def letter_pairs(const Region[::1] regions, const float[:, ::1] features, const float[::1] scores):
    """Each letter, in rising order, with its neighbours to the right, and their PAIR_FEATURES."""
    described = regions.shape[0] == features.shape[0] == scores.shape[0]
    if not described or features.shape[1] < len(LETTER_FEATURES):
        raise ValueError("each region needs its features and a score")
    found = regions_near(regions, True)
    cdef int64_t[::1] left = found[0], right = found[1]
    cdef Py_ssize_t index, count
    with nogil:
        count = keep_nearest(regions, left, right)
    result = np.empty((count, len(PAIR_FEATURES)), np.float32)
    cdef float[:, ::1] rows = result
    cdef const Region *a
    cdef const Region *b
    cdef const float *p
    cdef const float *q
    cdef float taller
    with nogil:
        for index in range(count):
            a, b = &regions[left[index]], &regions[right[index]]
            p, q = &features[left[index], 0], &features[right[index], 0]
            taller = max(tall(a), tall(b))
            rows[index, 0] = ratio(tall(a), tall(b))
            rows[index, 1] = (b.left - a.right) / taller
            rows[index, 2] = int_abs(b.top - a.top) / taller
            rows[index, 3] = int_abs(b.bottom - a.bottom) / taller
            rows[index, 4] = min(rows[index, 2], rows[index, 3]) * taller / (
                b.left - a.left + b.right - a.right
            )
            rows[index, 5] = ratio(p[STROKE] * tall(a), q[STROKE] * tall(b))
            rows[index, 6] = ratio(p[SHARPNESS] + 1, q[SHARPNESS] + 1)
            rows[index, 7] = fabs(p[INK] - q[INK]) / (p[SHARPNESS] + q[SHARPNESS] + 2)
            rows[index, 8] = min(scores[left[index]], scores[right[index]])
            rows[index, 9] = max(scores[left[index]], scores[right[index]])
            rows[index, 10] = taller
    return found[0][:count], found[1][:count], result


def triplet_features(
    const Region[::1] regions, const int64_t[::1] left, const int64_t[::1] right,
    const float[::1] scores, const int64_t[::1] first, const int64_t[::1] second,
):
    """TRIPLET_FEATURES for each two pairs of which the second starts where the first ends."""
    check_pairs(left, right, regions.shape[0])
    check_pairs(first, second, min(left.shape[0], scores.shape[0]))
    result = np.empty((first.shape[0], len(TRIPLET_FEATURES)), np.float32)
    cdef float[:, ::1] rows = result
    cdef const Region *a
    cdef const Region *b
    cdef const Region *c
    cdef float before, after, share, tallest
    cdef Py_ssize_t index
    with nogil:
        for index in range(first.shape[0]):
            a, b = &regions[left[first[index]]], &regions[right[first[index]]]
            c = &regions[right[second[index]]]
            before = (b.left + b.right - a.left - a.right) / 2.0
            after = (c.left + c.right - b.left - b.right) / 2.0
            share, tallest = before / (before + after), max(tall(a), tall(b), tall(c))
            rows[index, 0] = fabs(b.bottom - a.bottom - share * (c.bottom - a.bottom)) / tallest
            rows[index, 1] = fabs(b.top - a.top - share * (c.top - a.top)) / tallest
            rows[index, 2] = fabs(
                atan((middle(b) - middle(a)) / before) - atan((middle(c) - middle(b)) / after)
            )
            rows[index, 3] = int_abs(b.left - a.right - c.left + b.right) / tallest
            rows[index, 4] = ratio(tall(a), tall(c))
            rows[index, 5] = min(scores[first[index]], scores[second[index]])
            rows[index, 6] = max(scores[first[index]], scores[second[index]])
    return result
