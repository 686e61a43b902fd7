# Chain-code features of a region (Neumann and Matas, 3.3), and the best path along a line.
#
# Depends on Buffer (buffer.pxi), Source and interpolated (resample.pxi), Region (regions.pxi) and
# Point (outline.pxi).

cdef enum:
    SIDE = 35           # of the normalised bitmap
    CELLS = 5
    DIRECTIONS = 8

# The step that a boundary takes through a 2x2 block of pixels, whose bits are 1 2 over 4 8.
cdef int[16] BLOCK_DIRECTION = [-1, -1, -1, 4, -1, 2, -1, 3, -1, -1, 6, 5, 0, 1, 7, -1]


cdef void fill_region(
    const uint8_t[:, :] image, const Region *region, uint8_t *mask, Point *stack
) noexcept nogil:
    """Set a region's pixels in a mask of its box that has a blank pixel all round."""
    cdef int stride = region.right - region.left + 2, depth = 1, side, x, y
    cdef Point here
    stack[0] = Point(region.seed, region.top)
    mask[stride + region.seed - region.left + 1] = 1
    while depth:
        depth -= 1
        here = stack[depth]
        for side in range(4):
            x, y = here.x + (side == 0) - (side == 1), here.y + (side == 2) - (side == 3)
            if not (region.left <= x < region.right and region.top <= y < region.bottom):
                continue
            if (image[y, x] >= region.cut) == region.light and not mask[
                (y - region.top + 1) * stride + x - region.left + 1
            ]:
                mask[(y - region.top + 1) * stride + x - region.left + 1] = 1
                stack[depth] = Point(x, y)
                depth += 1


cdef void normalise(const uint8_t *mask, int width, int height, uint8_t *bitmap) noexcept nogil:
    """Scale a mask into SIDE pixels and a border, centred on its centroid, keeping its aspect."""
    cdef Source source = Source(mask, width, 1, 0, width, height, 1, 0, 0, 0)
    cdef double area = 0, middle_x = 0, middle_y = 0
    cdef int x, y
    for y in range(height):
        for x in range(width):
            if mask[y * width + x]:
                area, middle_x, middle_y = area + 1, middle_x + x + 0.5, middle_y + y + 0.5
    middle_x, middle_y = middle_x / area, middle_y / area
    cdef double step = 2 * (max(middle_x, width - middle_x, middle_y, height - middle_y) - 1) / SIDE
    memset(bitmap, 0, (SIDE + 2) * (SIDE + 2))
    for y in range(SIDE):
        for x in range(SIDE):
            bitmap[(y + 1) * (SIDE + 2) + x + 1] = interpolated(
                &source, middle_x + (x - SIDE // 2) * step, middle_y + (y - SIDE // 2) * step
            ) >= 0.45


def chain_codes(const uint8_t[:, :] image, const Region[::1] regions, const float[:, ::1] spread):
    """For each region, its boundary steps by direction and cell: 8 x 5 x 5 numbers.

    `spread` says how much of a step on each of the 36 grid lines goes to each cell.
    """
    if spread.shape[0] != SIDE + 1 or spread.shape[1] != CELLS:
        raise ValueError("the spread must be 36 x 5")
    result = np.zeros((regions.shape[0], DIRECTIONS, CELLS, CELLS), np.float32)
    cdef float[:, :, :, ::1] out = result
    cdef Buffer mask_memory = Buffer(), stack_memory = Buffer()
    cdef uint8_t bitmap[(SIDE + 2) * (SIDE + 2)]
    cdef const uint8_t *block
    cdef const Region *region
    cdef uint8_t *mask
    cdef int index, x, y, i, j, direction, size
    with nogil:
        for index in range(regions.shape[0]):
            region = &regions[index]
            if not (
                0 <= region.left <= region.seed < region.right <= image.shape[1]
                and 0 <= region.top < region.bottom <= image.shape[0]
            ):
                with gil:
                    raise ValueError("the region is not one of this image's")
            size = (region.right - region.left + 2) * (region.bottom - region.top + 2)
            mask = <uint8_t *>memset(mask_memory.reserve(size), 0, size)
            fill_region(image, region, mask, <Point *>stack_memory.reserve(size * sizeof(Point)))
            normalise(mask, region.right - region.left + 2, region.bottom - region.top + 2, bitmap)
            for y in range(SIDE + 1):
                for x in range(SIDE + 1):
                    block = bitmap + y * (SIDE + 2) + x
                    direction = BLOCK_DIRECTION[
                        block[0] | block[1] << 1 | block[SIDE + 2] << 2 | block[SIDE + 3] << 3
                    ]
                    if direction >= 0:
                        for i in range(CELLS):
                            for j in range(CELLS):
                                out[index, direction, i, j] += spread[y, i] * spread[x, j]
    return result.reshape(regions.shape[0], DIRECTIONS * CELLS * CELLS)


def best_path(const float[::1] nodes, const float[:, ::1] edges):
    """The rising sequence of nodes with the highest sum of node and edge scores, and that sum.

    `edges[later, earlier]` is minus infinity where there is no edge.
    """
    cdef int count = nodes.shape[0], later, earlier, last = -1, length = 0
    if not edges.shape[0] == edges.shape[1] == count:
        raise ValueError("there must be an edge score for each two nodes")
    cdef float[::1] totals = np.zeros(count, np.float32)
    cdef int32_t[::1] before = np.full(count, -1, np.int32)
    result = np.empty(count, np.int64)
    cdef int64_t[::1] path = result
    cdef float best = 0
    with nogil:
        for later in range(count):
            for earlier in range(later):
                if totals[earlier] + edges[later, earlier] > totals[later]:
                    totals[later], before[later] = totals[earlier] + edges[later, earlier], earlier
            totals[later] += nodes[later]
            if totals[later] > best:
                best, last = totals[later], later
        while last >= 0:
            length += 1
            path[count - length], last = last, before[last]
    return result[count - length:], best
