# The geometry of text lines. edgeread/core/bands.py describes a band.
# Depends on buffer.pxi, and on neighbours.pxi for `clamped` and `check_pairs`.

cdef struct Band:
    float x0            # the ends of its middle, in reading order
    float y0
    float x1
    float y1
    float height0       # its height at each end
    float height1
    float bend          # how far its middle bows towards the foot of the text, in pixels
    float wave          # how far it swings that way in its second half, and back in its first
    float score
    float stacked       # 1 if its letters are taken to stand upright, one under another
    int32_t channel     # the projection of colour in which it was found

cdef struct Spot:       # x and y; or shares of a band's length and height
    float x
    float y

cdef struct Moments:    # sums over a group of pieces; u runs along the group and v down it
    double count, x, y, dx, dy, height, score, stacked
    double uu, uv, us, ss, bb, bv, first, last, slope
    int32_t channel

# A bend of more than this share of the length is a circular arc, round which the letters turn.
# A lesser one is a parabola, along which they stay parallel, as on a curling page.
cdef float ARC = 0.07
cdef float WIDEST_ARC = 2.8  # radians on each side of the middle, so that the ends never meet
cdef float ARC_LENGTH = 16.0 / 3  # times the bend's square, which an arc adds to its chord's
cdef float WAVE_GAIN = 2.598  # brings the peak of s (1 - s^2) to 1

cdef struct Arc:
    float half_angle    # both have the sign of the bend
    float radius


cdef const Band *as_bands(const float[:, ::1] rows) except? NULL:
    if rows.shape[1] * sizeof(float) != sizeof(Band):
        raise ValueError("a band has eleven numbers")
    return <const Band *>&rows[0, 0]


cdef new_bands(Py_ssize_t count):
    return np.empty((count, sizeof(Band) // sizeof(float)), np.float32)


cdef inline float length_of(const Band *band) noexcept nogil:
    return max(sqrt((band.x1 - band.x0) ** 2 + (band.y1 - band.y0) ** 2), 1e-6)


cdef inline float height_of(const Band *band, float along) noexcept nogil:
    return band.height0 + along * (band.height1 - band.height0)


cdef inline bint is_arc(const Band *band) noexcept nogil:
    return fabs(band.bend) > ARC * length_of(band)


cdef inline Arc arc_of(const Band *band) noexcept nogil:
    cdef float half_angle = 2 * atan(2 * band.bend / length_of(band))
    return Arc(half_angle, length_of(band) / (2 * sin(half_angle)))


cdef inline float swing_of(const Band *band, float along) noexcept nogil:
    cdef float s = 2 * clamped(along, 2) - 1
    return WAVE_GAIN * band.wave * s * (1 - s * s)


cdef inline Spot point_of(const Band *band, float along, float down) noexcept nogil:
    cdef float dx = band.x1 - band.x0, dy = band.y1 - band.y0, length = length_of(band), angle
    cdef float drop = (down - 0.5) * height_of(band, along) + swing_of(band, along)
    cdef Arc arc
    if is_arc(band):
        arc = arc_of(band)
        angle = (2 * along - 1) * arc.half_angle
        along = 0.5 + (arc.radius + drop) * sin(angle) / length
        drop = band.bend - arc.radius + (arc.radius + drop) * cos(angle)
    else:
        drop += 4 * along * (1 - along) * band.bend
    drop /= length
    return Spot(band.x0 + along * dx - drop * dy, band.y0 + along * dy + drop * dx)


cdef inline Spot place_in(const Band *band, float x, float y) noexcept nogil:
    cdef float dx = band.x1 - band.x0, dy = band.y1 - band.y0, length = length_of(band)
    cdef float along = ((x - band.x0) * dx + (y - band.y0) * dy) / (length * length)
    cdef float within = clamped(along, 2), drop = ((y - band.y0) * dx - (x - band.x0) * dy) / length
    cdef float side = copysign(1, band.bend), across, outward
    cdef Arc arc
    if is_arc(band):
        arc = arc_of(band)
        across, outward = (along - 0.5) * length, drop - band.bend + arc.radius
        along = 0.5 + atan2(side * across, side * outward) / (2 * arc.half_angle)
        within = clamped(along, 2)
        drop = side * sqrt(across * across + outward * outward) - arc.radius
    else:
        drop -= 4 * within * (1 - within) * band.bend
    return Spot(along, (drop - swing_of(band, within)) / height_of(band, within) + 0.5)


def band_points(const float[:, ::1] rows, const float[:, ::1] places, bint inverse):
    """The point at a place (along, down) in each band or, inversely, the place of a point."""
    cdef const Band *bands = as_bands(rows)
    if places.shape[0] != rows.shape[0] or places.shape[1] != 2:
        raise ValueError("each band needs two numbers")
    result = np.empty((rows.shape[0], 2), np.float32)
    cdef float[:, ::1] out = result
    cdef Spot spot
    cdef Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            if inverse:
                spot = place_in(bands + index, places[index, 0], places[index, 1])
            else:
                spot = point_of(bands + index, places[index, 0], places[index, 1])
            out[index, 0], out[index, 1] = spot.x, spot.y
    return result


def measure_bands(const float[:, ::1] rows):
    """A row for each band: its height, length and aspect, its centre, and its direction."""
    cdef const Band *band = as_bands(rows)
    result = np.empty((rows.shape[0], 7), np.float32)
    cdef float[:, ::1] out = result
    cdef float height, length
    cdef Py_ssize_t index
    for index in range(rows.shape[0]):
        height, length = (band.height0 + band.height1) / 2, length_of(band)
        out[index, 0], out[index, 1] = height, length
        out[index, 2] = sqrt(length * length + ARC_LENGTH * band.bend * band.bend) / height
        out[index, 3], out[index, 4] = (band.x0 + band.x1) / 2, (band.y0 + band.y1) / 2
        out[index, 5], out[index, 6] = (band.x1 - band.x0) / length, (band.y1 - band.y0) / length
        band += 1
    return result


def band_parts(const float[:, ::1] rows, const float[:, :] extents):
    """A part of each band, given as shares of it: left, top, right and bottom."""
    cdef const Band *bands = as_bands(rows)
    if extents.shape[0] != rows.shape[0] or extents.shape[1] != 4:
        raise ValueError("each band needs four numbers")
    result = new_bands(rows.shape[0])
    cdef Band *part = <Band *>as_bands(result)
    cdef float left, top, right, bottom
    cdef Spot start, end
    cdef Py_ssize_t index
    for index in range(rows.shape[0]):
        left, top = extents[index, 0], extents[index, 1]
        right, bottom = extents[index, 2], extents[index, 3]
        part[0] = bands[index]
        start = point_of(part, left, (top + bottom) / 2)
        end = point_of(part, right, (top + bottom) / 2)
        part.x0, part.y0, part.x1, part.y1 = start.x, start.y, end.x, end.y
        part.height0 = height_of(bands + index, left) * (bottom - top)
        part.height1 = height_of(bands + index, right) * (bottom - top)
        part.bend *= (right - left) ** 2
        part.wave *= (right - left) ** 3
        part += 1
    return result


cdef void resize_band(Band *band, float across, float down) noexcept nogil:
    """To the same place in a picture of another size."""
    cdef float size = sqrt(across * down)
    band.x0, band.y0 = band.x0 * across, band.y0 * down
    band.x1, band.y1 = band.x1 * across, band.y1 * down
    band.height0, band.height1 = band.height0 * size, band.height1 * size
    band.bend, band.wave = band.bend * size, band.wave * size


def band_boxes(const float[:, ::1] rows, float reach):
    """The upright box round each band's middle, larger by `reach` heights on every side."""
    cdef const Band *bands = as_bands(rows)
    result = np.empty((rows.shape[0], 4), np.float32)
    cdef float[:, ::1] out = result
    cdef Band b
    cdef float margin
    cdef Py_ssize_t index
    with nogil:
        for index in range(rows.shape[0]):
            b = bands[index]
            margin = reach * height_of(&b, 0.5) + fabs(b.bend) + fabs(b.wave)
            out[index, 0], out[index, 1] = min(b.x0, b.x1) - margin, min(b.y0, b.y1) - margin
            out[index, 2], out[index, 3] = max(b.x0, b.x1) + margin, max(b.y0, b.y1) + margin
    return result


cdef void lengthen_arc(Band *band, float share) noexcept nogil:
    """Carry on round the circle, by a share of the chord at each end."""
    cdef Arc arc = arc_of(band)
    cdef float half_angle = fabs(arc.half_angle), reach = share * sin(half_angle) * 2
    reach = min(reach, max(WIDEST_ARC - half_angle, 0.0))
    cdef Spot start = point_of(band, -reach / (2 * half_angle), 0.5)
    cdef Spot end = point_of(band, 1 + reach / (2 * half_angle), 0.5)
    band.x0, band.y0, band.x1, band.y1 = start.x, start.y, end.x, end.y
    band.bend = arc.radius * (1 - cos(half_angle + reach))


def pad_bands(const float[:, ::1] rows, float along, float across):
    """Longer at each end and taller on each side, by the given numbers of heights."""
    as_bands(rows)
    result = np.array(rows)
    cdef Band *band = <Band *>as_bands(result)
    cdef float share, dx, dy
    cdef Py_ssize_t _index
    with nogil:
        for _index in range(rows.shape[0]):
            share = along * height_of(band, 0.5) / length_of(band)
            if is_arc(band):
                lengthen_arc(band, share)
                share = 0
            dx, dy = share * (band.x1 - band.x0), share * (band.y1 - band.y0)
            band.x0, band.y0 = band.x0 - dx, band.y0 - dy
            band.x1, band.y1 = band.x1 + dx, band.y1 + dy
            band.height0 *= 1 + 2 * across
            band.height1 *= 1 + 2 * across
            band.bend *= min((1 + 2 * share) ** 2, 2.0)
            band += 1
    return result


cdef inline Spot offset_in(const Moments *group, const Band *piece) noexcept nogil:
    cdef double x = (piece.x0 + piece.x1) / 2 - group.x, y = (piece.y0 + piece.y1) / 2 - group.y
    return Spot(x * group.dx + y * group.dy, y * group.dx - x * group.dy)


cdef void add_means(Moments *group, const Band *piece) noexcept nogil:
    group.channel = min(group.channel, piece.channel) if group.count else piece.channel
    group.count += 1
    group.x += ((piece.x0 + piece.x1) / 2 - group.x) / group.count
    group.y += ((piece.y0 + piece.y1) / 2 - group.y) / group.count
    group.height += (height_of(piece, 0.5) - group.height) / group.count
    group.score += (piece.score - group.score) / group.count
    group.stacked += (piece.stacked - group.stacked) / group.count
    cdef float dx = piece.x1 - piece.x0, dy = piece.y1 - piece.y0, length = length_of(piece)
    if dx * group.dx + dy * group.dy < 0:  # a piece doesn't know which way it is read
        length = -length
    group.dx += dx / length
    group.dy += dy / length


cdef void add_spreads(Moments *group, const Band *piece) noexcept nogil:
    cdef Spot at = offset_in(group, piece)
    cdef double size = height_of(piece, 0.5) - group.height
    group.uu += at.x * at.x / group.count
    group.uv += at.x * at.y / group.count
    group.us += at.x * size / group.count
    group.ss += size * size / group.count
    group.first = min(group.first, at.x - length_of(piece) / 2)
    group.last = max(group.last, at.x + length_of(piece) / 2)


cdef Band band_through(const Moments *group, double prior) noexcept nogil:
    cdef double taper = group.us / (group.uu + 16 * prior)
    cdef double curve = group.bv / (group.bb + 100 * prior * prior)
    cdef double height = group.height + sqrt(max(group.ss - taper * group.us, 0.0))
    cdef double a = group.first, b = group.last
    cdef double drop_a = group.slope * a + curve * (a * a - group.uu)
    cdef double drop_b = group.slope * b + curve * (b * b - group.uu)
    return Band(
        group.x + a * group.dx - drop_a * group.dy, group.y + a * group.dy + drop_a * group.dx,
        group.x + b * group.dx - drop_b * group.dy, group.y + b * group.dy + drop_b * group.dx,
        max(height + taper * a, height / 2), max(height + taper * b, height / 2),
        -curve * (b - a) ** 2 / 4, 0, group.score, group.stacked, group.channel,
    )


def fit_bands(const float[:, ::1] rows, const int64_t[::1] labels, double stiffness):
    """A band through each group of short bands, by least squares. Labels run from 0 without gaps.

    A group keeps its pieces' own direction, and stays straight and even in height, unless it is
    long against `stiffness` heights. Its height leans towards that of its tallest pieces.
    """
    cdef const Band *pieces = as_bands(rows)
    cdef int64_t index, count = 0
    check_pairs(labels, labels, rows.shape[0])
    if labels.shape[0] != rows.shape[0]:
        raise ValueError("each band needs a label")
    for index in range(labels.shape[0]):
        count = max(count, labels[index] + 1)
    result = new_bands(count)
    cdef Band *out = <Band *>as_bands(result)
    cdef Buffer memory = Buffer()
    cdef Moments *moments = <Moments *>memset(
        memory.reserve(count * sizeof(Moments)), 0, count * sizeof(Moments)
    )
    cdef Moments *group
    cdef Spot at
    cdef double value
    with nogil:
        for index in range(rows.shape[0]):
            add_means(moments + labels[index], pieces + index)
        for index in range(count):
            group = moments + index
            value = max(sqrt(group.dx ** 2 + group.dy ** 2), 1e-6)
            group.dx, group.dy = group.dx / value, group.dy / value
        for index in range(rows.shape[0]):
            add_spreads(moments + labels[index], pieces + index)
        for index in range(rows.shape[0]):
            group = moments + labels[index]
            group.slope = group.uv / (group.uu + (stiffness * group.height) ** 2)
            at = offset_in(group, pieces + index)
            value = at.x * at.x - group.uu
            group.bb += value * value / group.count
            group.bv += value * (at.y - group.slope * at.x) / group.count
        for index in range(count):
            out[index] = band_through(moments + index, (stiffness * moments[index].height) ** 2)
    return result


def along_same_line(
    const float[:, ::1] rows, const int64_t[::1] long, const int64_t[::1] short, float least,
    float most, float off, float gap, bint whole,
):
    """A mask of the pairs in which the shorter band lies along the longer one.

    Its height is from `least` to `most` times the other's, and its ends are within `off` heights
    of the other's middle. Some of it, or the whole of it, is within `gap` heights of the ends.
    """
    cdef const Band *bands = as_bands(rows)
    check_pairs(long, short, rows.shape[0])
    result = np.zeros(long.shape[0], np.uint8)
    cdef uint8_t[::1] along = result
    cdef const Band *a
    cdef const Band *b
    cdef Spot start, end
    cdef float apart
    cdef Py_ssize_t index
    with nogil:
        for index in range(long.shape[0]):
            a, b = bands + long[index], bands + short[index]
            start, end = place_in(a, b.x0, b.y0), place_in(a, b.x1, b.y1)
            apart = max(end.x - 1, -start.x) if whole else max(start.x - 1, -end.x)
            along[index] = (
                (length_of(a) > length_of(b) or (length_of(a) == length_of(b) and a < b))
                and least < height_of(b, 0.5) / height_of(a, 0.5) < most
                and max(fabs(start.y - 0.5), fabs(end.y - 0.5)) < off
                and end.x > start.x
                and apart * length_of(a) < gap * height_of(a, 0.5)
            )
    return result.view(bool)


def in_line(
    const float[:, ::1] rows, const int64_t[::1] first, const int64_t[::1] second, float ratio,
    float cosine, float offset, float gap,
):
    """A mask of the pairs of short, straight bands that could be pieces of one line.

    Neither is over `ratio` times as high as the other, and they are parallel within `cosine`,
    whichever way each runs. In their mean height, one's centre is within `offset` of the other's
    line, and their ends are at most `gap` apart.
    """
    cdef const Band *bands = as_bands(rows)
    check_pairs(first, second, rows.shape[0])
    result = np.zeros(first.shape[0], np.uint8)
    cdef uint8_t[::1] linked = result
    cdef const Band *a
    cdef const Band *b
    cdef float size_a, size_b, length_a, length_b, ax, ay, bx, by, x, y, parallel, unit
    cdef Py_ssize_t index
    with nogil:
        for index in range(first.shape[0]):
            a, b = bands + first[index], bands + second[index]
            size_a, size_b = height_of(a, 0.5), height_of(b, 0.5)
            if a == b or size_a > ratio * size_b or size_b > ratio * size_a:
                continue
            length_a, length_b = length_of(a), length_of(b)
            ax, ay = (a.x1 - a.x0) / length_a, (a.y1 - a.y0) / length_a
            bx, by = (b.x1 - b.x0) / length_b, (b.y1 - b.y0) / length_b
            parallel = ax * bx + ay * by
            if not fabs(parallel) >= cosine:
                continue
            ax, ay = ax + copysign(1, parallel) * bx, ay + copysign(1, parallel) * by
            unit = sqrt(ax * ax + ay * ay)
            x = (b.x0 + b.x1 - a.x0 - a.x1) / (2 * unit)
            y = (b.y0 + b.y1 - a.y0 - a.y1) / (2 * unit)
            linked[index] = (
                fabs(y * ax - x * ay) <= offset * (size_a + size_b) / 2
                and fabs(x * ax + y * ay) <= (length_a + length_b + gap * (size_a + size_b)) / 2
            )
    return result.view(bool)
