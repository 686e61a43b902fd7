# Walks along the inclusion relation: stage-1 features, and local maxima (Neumann and Matas, 3.1.3).
#
# Depends on Region (regions.pxi).

cdef double SAME_THING = 1.5  # nested boxes within this ratio of areas show the same object


cdef inline double box_area(const Region *region) noexcept nogil:
    """With a pixel of slack, which is how much blur moves an edge."""
    return (region.right - region.left + 2.0) * (region.bottom - region.top + 2.0)


cdef int32_t[::1] find_heirs(const Region[::1] regions):
    """Each region's largest child, or -1. Refuses links that don't point forward."""
    cdef int32_t[::1] heirs = np.full(regions.shape[0], -1, np.int32)
    cdef int32_t index, parent
    with nogil:
        for index in range(regions.shape[0]):
            parent = regions[index].parent
            if parent < 0:
                continue
            if not index < parent < regions.shape[0]:
                with gil:
                    raise ValueError("the regions must be one whole result of find_regions")
            if heirs[parent] < 0 or regions[index].area > regions[heirs[parent]].area:
                heirs[parent] = index
    return heirs


cdef inline int32_t follow(
    const Region *regions, const int32_t *heirs, int32_t origin, int32_t index, bint up
) noexcept nogil:
    """The next region up or down from `index`, or -1 once it stops being the origin's object."""
    index = regions[index].parent if up else heirs[index]
    if index < 0:
        return -1
    cdef double ratio = box_area(regions + index) / box_area(regions + origin)
    return index if 1 / SAME_THING <= ratio <= SAME_THING else -1


cdef inline int lasting(
    const Region *regions, const int32_t *heirs, int32_t origin, bint up
) noexcept nogil:
    cdef int32_t levels = 0, index = follow(regions, heirs, origin, origin, up)
    while index >= 0:
        levels += regions[index].levels
        index = follow(regions, heirs, origin, index, up)
    return levels


REGION_FEATURES = (
    "aspect", "compactness", "holes", "crossings", "fill", "stroke", "height",
    "crossings_per_aspect", "levels_above", "levels_below", "growth",
)


def region_features(const Region[::1] regions, int min_levels, double max_aspect):
    """The indices of the regions that pass the cheap gates, and REGION_FEATURES for each.

    A region passes if it is at most `max_aspect` times as wide as high, and keeps about its box
    over `min_levels` grey levels.
    """
    cdef int32_t[::1] heirs = find_heirs(regions)
    passed = np.empty(regions.shape[0], np.int32)
    features = np.empty((regions.shape[0], len(REGION_FEATURES)), np.float32)
    cdef int32_t[::1] indices = passed
    cdef float[:, ::1] rows = features
    cdef const Region *region
    cdef int32_t index, above, below, a, b, c, count = 0
    cdef double width, height
    with nogil:
        for index in range(regions.shape[0]):
            region = &regions[index]
            width, height = region.right - region.left, region.bottom - region.top
            if width > max_aspect * height or height > 25 * width:
                continue
            above = lasting(&regions[0], &heirs[0], index, True) + region.levels
            below = lasting(&regions[0], &heirs[0], index, False)
            if above + below < min_levels:
                continue
            a, b, c = region.crossings[0], region.crossings[1], region.crossings[2]
            rows[count, 0] = width / height
            rows[count, 1] = sqrt(region.area) / region.perimeter
            rows[count, 2] = 1 - region.euler
            rows[count, 3] = max(min(a, b), min(max(a, b), c))
            rows[count, 4] = region.area / (width * height)
            rows[count, 5] = 2 * region.area / (region.perimeter * height)
            rows[count, 6] = height
            rows[count, 7] = (a + b + c) * height / (3 * width)
            rows[count, 8] = above
            rows[count, 9] = below
            rows[count, 10] = (
                <double>regions[region.parent].area / region.area if region.parent >= 0 else 100
            )
            indices[count] = index
            count += 1
    return passed[:count], features[:count]


cdef inline bint stands_out(
    const Region *regions, const int32_t *heirs, const float *scores, int32_t origin, bint up,
    float drop,
) noexcept nogil:
    cdef int32_t index = follow(regions, heirs, origin, origin, up)
    while index >= 0 and scores[index] > scores[origin] - drop:
        if scores[index] > scores[origin] or (up and scores[index] == scores[origin]):
            return False
        index = follow(regions, heirs, origin, index, up)
    return True


def local_maxima(const Region[::1] regions, const float[::1] scores, float least, float drop):
    """Indices of the regions that score at least `least` and are peaks of their sequence.

    Up and down from a peak, the score falls by `drop`, or the object ends, before it is passed.
    """
    if scores.shape[0] != regions.shape[0]:
        raise ValueError("there must be a score for each region")
    cdef int32_t[::1] heirs = find_heirs(regions)
    result = np.zeros(regions.shape[0], np.uint8)
    cdef uint8_t[::1] peaks = result
    cdef int32_t index
    with nogil:
        for index in range(regions.shape[0]):
            peaks[index] = (
                scores[index] >= least
                and stands_out(&regions[0], &heirs[0], &scores[0], index, True, drop)
                and stands_out(&regions[0], &heirs[0], &scores[0], index, False, drop)
            )
    return np.flatnonzero(result)
