# Stage-2 features (Neumann and Matas, 3.1.3), all from one walk round a region's outer boundary.
#
# Depends on Buffer (buffer.pxi) and Region (regions.pxi).

cdef struct Point:
    int32_t x
    int32_t y

OUTLINE_FEATURES = (
    "hole_ratio", "hull_ratio", "inflexions", "sharpness", "sharpness_spread", "ink",
)


cdef inline int64_t turn(Point a, Point b, Point c) noexcept nogil:
    return <int64_t>(b.x - a.x) * (c.y - a.y) - <int64_t>(b.y - a.y) * (c.x - a.x)


cdef double polygon_area(const Point *points, int count) noexcept nogil:
    cdef int64_t twice = 0
    cdef int index
    for index in range(1, count - 1):
        twice += turn(points[0], points[index], points[index + 1])
    return fabs(twice) / 2


@cython.final
@cython.internal
cdef class Outline:
    cdef const uint8_t[:, :] image
    cdef Buffer corner_memory, work_memory, index_memory
    cdef Point *corners  # clockwise on the pixel grid, with the first repeated after the last
    cdef int count
    cdef double length, contrast, contrast_squared, ink  # sums along the boundary

    def __cinit__(self, const uint8_t[:, :] image):
        self.image = image
        self.corner_memory, self.work_memory, self.index_memory = Buffer(), Buffer(), Buffer()

    cdef inline int value(self, int x, int y, int light) noexcept nogil:
        """The pixel, negated for light regions; beyond the image, a value that no cut admits."""
        if <size_t>x >= <size_t>self.image.shape[1] or <size_t>y >= <size_t>self.image.shape[0]:
            return 1024
        return 255 - self.image[y, x] if light else self.image[y, x]

    cdef int trace(self, const Region *region) except -1 nogil:
        """Walk with the region on the right, turning tight so that diagonals don't connect."""
        cdef int light = region.light, limit = min(256 - region.cut if light else region.cut, 256)
        cdef int x = region.seed, y = region.top, dx = 1, dy = 0, inner, outer, left, right
        inner, outer = self.value(x, y, light), self.value(x, y - 1, light)
        if inner >= limit or outer < limit or self.value(x - 1, y, light) < limit:
            with gil:
                raise ValueError("the region is not one of this image's")
        self.count = 1
        self.length = self.contrast = self.contrast_squared = self.ink = 0
        self.corners = <Point *>self.corner_memory.reserve(sizeof(Point))
        self.corners[0] = Point(x, y)
        while True:
            self.length += 1
            self.ink += inner
            if outer < 256:
                self.contrast += outer - inner
                self.contrast_squared += (outer - inner) * (outer - inner)
            x, y = x + dx, y + dy
            right = self.value(x + ((dx - dy - 1) >> 1), y + ((dy + dx - 1) >> 1), light)
            left = self.value(x + ((dx + dy - 1) >> 1), y + ((dy - dx - 1) >> 1), light)
            if right >= limit:
                dx, dy, outer = -dy, dx, right
            elif left < limit:
                dx, dy, inner = dy, -dx, left
            else:
                inner, outer = right, left
                continue
            self.corners = <Point *>self.corner_memory.reserve((self.count + 1) * sizeof(Point))
            self.corners[self.count] = Point(x, y)
            if dx == 1 and x == region.seed and y == region.top:
                return 0
            self.count += 1

    cdef double hull_area(self) except -1 nogil:
        """Monotone chains over the outermost corner of each row, down one side and up the other."""
        cdef int index, row, side, base, size = 0, top = self.corners[0].y, bottom = top
        for index in range(self.count):
            top, bottom = min(top, self.corners[index].y), max(bottom, self.corners[index].y)
        cdef int rows = bottom - top + 1
        cdef int32_t *ends = <int32_t *>self.index_memory.reserve(2 * rows * sizeof(int32_t))
        cdef Point *hull = <Point *>self.work_memory.reserve(2 * rows * sizeof(Point))
        cdef Point point
        for row in range(rows):
            ends[2 * row], ends[2 * row + 1] = -1, 1 << 30
        for index in range(self.count):
            point = self.corners[index]
            row = 2 * (point.y - top)
            ends[row], ends[row + 1] = max(ends[row], point.x), min(ends[row + 1], point.x)
        for side in range(2):
            base = size
            for index in range(rows):
                row = rows - 1 - index if side else index
                if ends[2 * row] < 0:
                    continue
                point = Point(ends[2 * row + side], top + row)
                while size > base + 1 and turn(hull[size - 2], hull[size - 1], point) <= 0:
                    size -= 1
                hull[size] = point
                size += 1
        return polygon_area(hull, size)

    cdef int farthest(self, int first, int last, double tolerance) noexcept nogil:
        """The corner between two that lies farthest from their chord, if beyond the tolerance."""
        cdef Point a = self.corners[first], b = self.corners[last], c
        cdef double chord = <double>(b.x - a.x) ** 2 + <double>(b.y - a.y) ** 2
        cdef double distance, most = tolerance * tolerance * chord
        cdef int index, found = -1
        for index in range(first + 1, last):
            c = self.corners[index]
            if chord:
                distance = <double>turn(a, b, c) ** 2
            else:
                distance = <double>(c.x - a.x) ** 2 + <double>(c.y - a.y) ** 2
            if distance > most:
                most, found = distance, index
        return found

    cdef int inflexions(self, double tolerance) except -1 nogil:
        """Changes between convex and concave once Douglas-Peucker has removed the pixel steps."""
        cdef int32_t *stack = <int32_t *>self.index_memory.reserve(4 * (<size_t>self.count + 1))
        cdef Point *kept = <Point *>self.work_memory.reserve((self.count + 1) * sizeof(Point))
        cdef int index, first = 0, depth = 1, size = 0, changes = 0
        cdef bint convex, previous = False
        stack[0] = self.count
        while depth:
            index = self.farthest(first, stack[depth - 1], tolerance)
            if index >= 0:
                stack[depth] = index
                depth += 1
            else:
                kept[size] = self.corners[first]
                size, depth = size + 1, depth - 1
                first = stack[depth]
        for index in range(size + 1):
            convex = 0 <= turn(
                kept[index % size], kept[(index + 1) % size], kept[(index + 2) % size]
            )
            changes += index > 0 and convex != previous
            previous = convex
        return changes


def outline_features(const uint8_t[:, :] image, const Region[::1] regions):
    """OUTLINE_FEATURES for each region. Sharpness is the mean step in grey across the boundary."""
    features = np.empty((regions.shape[0], len(OUTLINE_FEATURES)), np.float32)
    cdef float[:, ::1] rows = features
    cdef Outline outline = Outline(image)
    cdef const Region *region
    cdef double mean
    cdef Py_ssize_t index
    with nogil:
        for index in range(regions.shape[0]):
            region = &regions[index]
            outline.trace(region)
            mean = outline.contrast / outline.length
            rows[index, 0] = polygon_area(outline.corners, outline.count) / region.area - 1
            rows[index, 1] = outline.hull_area() / region.area
            rows[index, 2] = outline.inflexions(max(1.0, (region.bottom - region.top) / 20.0))
            rows[index, 3] = mean
            rows[index, 4] = sqrt(
                max(outline.contrast_squared / outline.length - mean * mean, 0.0)
            ) / (mean + 1)
            rows[index, 5] = outline.ink / outline.length
    return features
