# Extremal Regions (Neumann and Matas, 3.1.1-2), found cut by cut from runs of pixels.
#
# A cut c splits the image into dark pixels (below c) and light ones. Along a row the two
# alternate, so one labelling pass serves both polarities, and it costs by edges, not pixels.
#
# Depends on at_most, count_bits and lowest_bit (bits.h), and Buffer (buffer.pxi).

cdef struct Region:
    int32_t parent      # the smallest larger region that holds it, always at a later index, or -1
    int32_t light       # 1 if its pixels are at or above the cut, 0 if below
    int32_t cut         # a cut that gives this region
    int32_t levels      # how many grey levels it lasts unchanged
    int32_t seed        # the column of the first pixel in its top row
    int32_t left        # its box; right and bottom are exclusive
    int32_t top
    int32_t right
    int32_t bottom
    int32_t area
    int32_t perimeter   # pixel sides that face a hole or the outside
    int32_t euler       # 1 minus the number of 8-connected holes
    int32_t crossings[3]  # transitions along the rows at 1/6, 3/6 and 5/6 of the height

REGION = np.dtype(
    [
        (name, np.int32)
        for name in ("parent", "light", "cut", "levels", "seed", "left", "top", "right", "bottom")
        + ("area", "perimeter", "euler")
    ]
    + [("crossings", np.int32, (3,))]
)

cdef struct Run:
    int32_t start       # it ends where the next starts; each row closes with a sentinel
    int32_t part

cdef struct Part:       # a piece of a component; the root piece ends up with the totals
    int32_t root        # union-find link, never to a later index
    int32_t area
    int32_t perimeter
    int32_t euler
    int32_t left
    int32_t right
    int32_t top
    int32_t bottom
    int32_t seed
    int32_t light
    int32_t region      # index among the regions of its polarity, or -1 if too small

cdef struct Word:       # 64 pixels of a row
    uint64_t dark
    uint64_t starts
    int64_t first_run   # index of the run that its first start begins


cdef inline int32_t find_root(Part *parts, int32_t index) noexcept nogil:
    while parts[index].root != index:
        parts[index].root = parts[parts[index].root].root
        index = parts[index].root
    return index


cdef inline int32_t split_row(
    const uint8_t *row, int count, int cut, Word *words, Run *runs, int32_t used
) noexcept nogil:
    """Append a row's runs."""
    cdef uint64_t dark, starts, carry = row[0] >= cut
    cdef int w
    for w in range(count):
        dark = at_most(row + 64 * w, min(cut - 1, 255)) if cut else 0
        starts = dark ^ (dark << 1 | carry)
        carry = dark >> 63
        words[w] = Word(dark, starts, used)
        while starts:
            runs[used] = Run(64 * w + lowest_bit(starts), -1)
            used += 1
            starts &= starts - 1
    return used


cdef inline void join_rows(
    const Word *above, const Word *below, int count, Run *runs, Part *parts
) noexcept nogil:
    """Unite touching runs. Each touch lowers the Euler number, and hides two sides a pixel."""
    cdef uint64_t touches, so_far
    cdef Run *upper
    cdef Run *lower
    cdef int32_t w, root, other
    for w in range(count):
        touches = (above[w].starts | below[w].starts) & ~(above[w].dark ^ below[w].dark)
        while touches:
            so_far = touches ^ (touches - 1)
            upper = runs + above[w].first_run + count_bits(above[w].starts & so_far) - 1
            lower = runs + below[w].first_run + count_bits(below[w].starts & so_far) - 1
            root = find_root(parts, upper.part)
            parts[root].euler -= 1
            parts[root].perimeter -= 2 * (
                min(upper[1].start, lower[1].start) - 64 * w - lowest_bit(touches)
            )
            other = root if lower.part < 0 else lower.part
            lower.part = min(root, other)
            parts[max(root, other)].root = lower.part
            touches &= touches - 1


@cython.final
@cython.internal
cdef class Labelling:
    """The components on both sides of one cut."""

    cdef Buffer run_memory, part_memory, row_memory, word_memory
    cdef Run *runs
    cdef Part *parts
    cdef int32_t *rows  # the first run of each row
    cdef int32_t count  # of parts

    def __cinit__(self):
        self.run_memory, self.part_memory = Buffer(), Buffer()
        self.row_memory, self.word_memory = Buffer(), Buffer()

    cdef int label(self, const uint8_t[:, ::1] padded, int width, int cut) except -1 nogil:
        cdef int32_t y, used = 0, words = padded.shape[1] // 64
        cdef Word *below = <Word *>self.word_memory.reserve(2 * words * sizeof(Word))
        cdef Word *above = below + words
        self.rows = <int32_t *>self.row_memory.reserve((padded.shape[0] + 1) * sizeof(int32_t))
        self.count = 0
        for y in range(padded.shape[0]):
            self.runs = <Run *>self.run_memory.reserve((used + width + 1) * sizeof(Run))
            self.parts = <Part *>self.part_memory.reserve((self.count + width) * sizeof(Part))
            self.rows[y] = used
            used = split_row(&padded[y, 0], words, cut, below, self.runs, used)
            self.runs[used] = Run(width, -1)
            if y:
                join_rows(above, below, words, self.runs, self.parts)
            self.add_runs(y, used, padded[y, 0] >= cut)
            used += 1
            above, below = below, above
        self.rows[padded.shape[0]] = used
        self.total_parts()
        return 0

    cdef inline void add_runs(self, int32_t y, int32_t stop, int32_t light) noexcept nogil:
        cdef Run *runs = self.runs
        cdef Part *part
        cdef int32_t index, start, end
        for index in range(self.rows[y], stop):
            start, end = runs[index].start, runs[index + 1].start
            if runs[index].part < 0:
                runs[index].part = self.count
                self.parts[self.count] = Part(
                    self.count, 0, 0, 0, start, end, y, y, start, light, -1
                )
                self.count += 1
            part = self.parts + runs[index].part
            part.area += end - start
            part.perimeter += 2 * (end - start) + 2
            part.euler += 1
            part.left, part.right, part.bottom = min(part.left, start), max(part.right, end), y + 1
            light ^= 1

    cdef void total_parts(self) noexcept nogil:
        cdef Part *part
        cdef Part *root
        cdef int32_t index
        for index in range(self.count):
            part = self.parts + index
            if part.root != index:
                part.root = self.parts[part.root].root
                root = self.parts + part.root
                root.area += part.area
                root.perimeter += part.perimeter
                root.euler += part.euler
                root.left, root.right = min(root.left, part.left), max(root.right, part.right)
                root.bottom = max(root.bottom, part.bottom)

    cdef inline Run *run_at(self, int32_t x, int32_t y) noexcept nogil:
        cdef Run *run = self.runs + self.rows[y]
        cdef int32_t half, count = self.rows[y + 1] - self.rows[y] - 1
        while count > 1:
            half = count >> 1
            run += half if run[half].start <= x else 0
            count -= half
        return run

    cdef inline Part *holder(self, const Part *part) noexcept nogil:
        """The component here that holds the first pixel of a component of another cut."""
        return self.parts + self.parts[self.run_at(part.seed, part.top).part].root

    cdef Region describe(self, const Part *part, int cut) noexcept nogil:
        cdef Region region
        cdef Run *run
        cdef int sample, row
        region.parent, region.light, region.cut, region.levels = -1, part.light, cut, 0
        region.left, region.top, region.right = part.left, part.top, part.right
        region.bottom, region.seed, region.area = part.bottom, part.seed, part.area
        region.perimeter, region.euler = part.perimeter, part.euler
        for sample in range(3):
            row = part.top + (part.bottom - part.top) * (2 * sample + 1) // 6
            run = self.run_at(part.left, row)
            region.crossings[sample] = 0
            while run.start < part.right:
                region.crossings[sample] += 2 * (self.parts[run.part].root == part.root)
                run += 1
        return region


@cython.final
@cython.internal
cdef class Tree:
    """The distinct regions of one polarity, in the order of the cuts that first gave them."""

    cdef Buffer memory
    cdef Region *regions
    cdef int32_t count

    def __cinit__(self):
        self.memory = Buffer()

    cdef int add(
        self, Labelling now, Labelling before, Part *part, int cut, int step
    ) except -1 nogil:
        cdef Part *earlier = before.holder(part) if cut else NULL
        if earlier and earlier.light == part.light and earlier.area == part.area:
            part.region = earlier.region
        else:
            self.regions = <Region *>self.memory.reserve((self.count + 1) * sizeof(Region))
            self.regions[self.count] = now.describe(part, cut)
            part.region = self.count
            self.count += 1
            if earlier and part.light:  # light regions shrink as the cut rises
                self.regions[part.region].parent = earlier.region
        self.regions[part.region].levels += step
        return 0

    cdef void link_grown(self, Labelling now, Labelling before) noexcept nogil:
        """Give each dark region of the cut before its parent, if it has grown."""
        cdef Part *part
        cdef int32_t index, holder
        for index in range(before.count):
            part = before.parts + index
            if part.region >= 0 and not part.light:
                holder = now.holder(part).region
                if holder != part.region:
                    self.regions[part.region].parent = holder


@cython.final
@cython.internal
cdef class Search:
    """Threads label cuts side by side, and whichever finishes the cut that is due links it.

    The GIL guards the bookkeeping. One thread links at a time, in the order of the cuts, because
    `due` only moves on once its labelling has been taken and linked.
    """

    cdef const uint8_t[:, ::1] padded
    cdef int width, step, min_height, min_area, due
    cdef Tree dark, light
    cdef Labelling before
    cdef dict labelled
    cdef list spare

    def __cinit__(self, image, int step, int min_height, int min_area):
        self.width = width = image.shape[1]
        whole = np.empty((image.shape[0], -(-width & ~63)), np.uint8)
        whole[:, :width] = image
        whole[:, width:] = whole[:, width - 1:width]  # a repeated last pixel starts no run
        self.padded, self.step, self.min_height, self.min_area = whole, step, min_height, min_area
        self.dark, self.light, self.before = Tree(), Tree(), Labelling()
        self.labelled, self.spare = {}, []

    def label(self, int cut):
        cdef Labelling now = self.spare.pop() if self.spare else Labelling()
        with nogil:
            now.label(self.padded, self.width, cut)
        self.labelled[cut] = now
        while (now := self.labelled.pop(self.due, None)) is not None:
            with nogil:
                self.link(now)
            self.spare.append(self.before)
            self.before, self.due = now, self.due + self.step

    cdef int link(self, Labelling now) except -1 nogil:
        cdef Part *part
        cdef int32_t index
        for index in range(now.count):
            part = now.parts + index
            if part.root != index or part.area < self.min_area:
                continue
            if part.bottom - part.top < self.min_height:
                continue
            if part.light:
                self.light.add(now, self.before, part, self.due, self.step)
            else:
                self.dark.add(now, self.before, part, self.due, self.step)
        self.dark.link_grown(now, self.before)
        return 0


def find_regions(const uint8_t[:, :] image, int step, int min_height=1, int min_area=1, run=map):
    """Every distinct region at the cuts 0, step, 2 step... that is at least of the given size.

    The dark ones come first. `run` maps a function over the cuts, on as many threads as it likes.
    """
    if not 1 <= step <= 256 or not 0 < image.shape[0] * image.shape[1] <= 1 << 27:
        raise ValueError("the step must be from 1 to 256, and the image from 1 to 2**27 pixels")
    cdef Search search = Search(np.asarray(image), step, min_height, min_area)
    list(run(search.label, range(0, 256 + step, step)))
    cdef Tree dark = search.dark, light = search.light
    result = np.empty(dark.count + light.count, REGION)
    cdef Region[::1] regions = result
    cdef int32_t index, last = dark.count + light.count - 1
    with nogil:
        for index in range(dark.count):
            regions[index] = dark.regions[index]
        for index in range(light.count):  # reversed, so that parents follow their children
            regions[last - index] = light.regions[index]
            if light.regions[index].parent >= 0:
                regions[last - index].parent = last - light.regions[index].parent
    return result
