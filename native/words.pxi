# A decoded line's words: their characters, the evidence on each, and their boxes.
# Depends on buffer.pxi, decode.pxi for the prior, and neighbours.pxi for
# `check_pairs`.

cdef enum Role:         # what a class is to a word; recognition/ctc.py's `Role` has the same values
    BLANK, SEPARATOR, GAP_MARK, MARK, NUMERAL, SMALL, CAPITAL, CASELESS

cdef struct Class:
    int32_t role
    int32_t letter      # its code point in lower case, for the prior's hashes
    int32_t twin        # the same letter in the other case, the letter O for a zero, or 0
    int32_t plain       # the code point of the small letter under its accent, or 0

cdef struct Evidence:   # on one word, in the order of WORD_EVIDENCE
    float probability   # of the word in any case; all but a number's may have any marks round it
    float log_odds      # of that probability
    float surprise      # its negative logarithm
    float weakest       # the least probability of one of its characters
    float log_length
    float shortness     # 1 for one letter or digit, and falling fast: clutter imitates few
    float known         # the prior's bonus
    float number        # 1 if it holds a digit
    float mixed         # 1 if it holds both letters and digits
    float symbol        # 1 if it holds neither
    float alone         # 1 for the only word of a line
    float company       # the mean probability of the line's other characters' words
    float inner         # 1 between two other words

WORD_EVIDENCE = (
    "probability", "log_odds", "surprise", "weakest", "log_length", "shortness", "known", "number",
    "mixed", "symbol", "alone", "company", "inner",
)

cdef float LEAST_TWIN = 0.02    # a letter may take the other case if that is at least so probable
cdef float SUREST = 0.9999      # beyond this, a probability tells only of rounding
cdef float LEAST_SURE = 1e-4
cdef int INWARDS = 3            # columns from a word's first character to one that lies within it

cdef struct DecodedLine:
    const float *probabilities
    int columns
    int count           # of classes
    const Class *classes
    int64_t *codes      # each character's class
    int64_t *places     # and its column


cdef inline const float *column_of(const DecodedLine *line, int64_t character) noexcept nogil:
    return line.probabilities + line.places[character] * line.count


cdef inline int case_of(const DecodedLine *line, int64_t character) noexcept nogil:
    cdef int role = line.classes[line.codes[character]].role
    return (role == CAPITAL) - (role == SMALL)


cdef void restore_accents(DecodedLine *line, int64_t first, int64_t last) noexcept nogil:
    """Keep the accents that the network saw: the prior must not make Åre into Are."""
    cdef const float *column
    cdef int64_t character, code, seen
    for character in range(first, last):
        column, seen = column_of(line, character), line.codes[character]
        if column[seen] > 0.5:
            continue
        for code in range(line.count):
            seen = code if column[code] > column[seen] else seen
        if line.classes[seen].plain == line.classes[line.codes[character]].letter:
            line.codes[character] = seen


cdef void settle_case(DecodedLine *line, int64_t first, int64_t last) noexcept nogil:
    """An uncertain case follows the rest of the word, unless it is an initial capital."""
    cdef int64_t character, twin
    cdef int usual = 0
    for character in range(first + 1, last):
        usual += case_of(line, character)
    usual = usual or case_of(line, first)
    for character in range(first + (usual < 2), last):
        twin = line.classes[line.codes[character]].twin
        if case_of(line, character) * usual < 0 and twin:
            if column_of(line, character)[twin] > LEAST_TWIN:
                line.codes[character] = twin


cdef inline bint is_gap(const DecodedLine *line, int64_t character) noexcept nogil:
    return line.classes[line.codes[character]].role == GAP_MARK


cdef double text_probability(
    const DecodedLine *line, int64_t first, int64_t last, int start, int stop, int outer,
    bint twins, double *sums,
) noexcept nogil:
    """The CTC forward sum for some characters over some columns. With `twins`, those count alike.

    Classes of a role up to `outer` may stand before and after. `sums` is room for two numbers a
    character and two more: the paths that are on it, and those on the blank after it.
    """
    cdef int64_t index, code, twin, count = last - first
    cdef const int64_t *codes = line.codes + first
    cdef const float *column
    cdef double arriving, outside
    cdef int place
    memset(sums, 0, 2 * (count + 1) * sizeof(double))
    sums[1] = 1
    for place in range(start, stop):
        column, outside = line.probabilities + place * line.count, 0
        if place <= line.places[first] + 1 or place >= line.places[last - 1] - 1:
            for code in range(line.count):
                outside += column[code] if line.classes[code].role <= outer else 0
        else:           # deep inside the word, next to no path is outside it
            outside = column[0]
        for index in range(count, 0, -1):
            code = codes[index - 1]
            twin, arriving = line.classes[code].twin if twins else 0, sums[2 * index - 1]
            if index > 1 and codes[index - 2] != code and codes[index - 2] != twin:
                arriving += sums[2 * index - 2]
            sums[2 * index + 1] += sums[2 * index]
            sums[2 * index + 1] *= outside if index == count else column[0]
            sums[2 * index] += arriving
            sums[2 * index] *= column[code] + (column[twin] if twin else 0)
        sums[1] *= outside
    return min(sums[2 * count] + sums[2 * count + 1], 1.0)


cdef Evidence weigh_word(
    DecodedLine *line, const Prior *prior, int64_t first, int64_t last, int start, int stop,
    double *sums,
) noexcept nogil:
    """Settle a word's accents and case, and gather what it alone tells of being right."""
    cdef Evidence word
    cdef const Class *kind
    cdef int64_t character, low = last, high = first
    cdef int digits = 0, letters = 0, capitals = 0, outer = GAP_MARK
    cdef uint32_t key = 0
    memset(&word, 0, sizeof(Evidence))
    restore_accents(line, first, last)
    for character in range(first, last):
        kind = line.classes + line.codes[character]
        digits += kind.role == NUMERAL
        capitals += kind.role == CAPITAL
        if kind.role > NUMERAL:
            letters, low, high = letters + 1, min(low, character), character + 1
            key = (key ^ kind.letter) * HASH_PRIME
    if letters and not digits:  # a number must be exact: a lost point or sign changes it
        settle_case(line, first, last)
        first, last, outer, word.known = low, high, MARK, word_bonus(prior, key)
    cdef bint twins = not (digits and capitals)  # in a code, an O is as likely as a zero
    word.probability = text_probability(line, first, last, start, stop, outer, twins, sums)
    cdef float sure = min(max(word.probability, LEAST_SURE), SUREST)
    word.log_odds, word.surprise, word.weakest = log(sure / (1 - sure)), -log(sure), 1
    for character in range(first, last):
        kind = line.classes + line.codes[character]
        sure = column_of(line, character)[line.codes[character]]
        sure += column_of(line, character)[kind.twin] if twins and kind.twin else 0
        word.weakest = min(word.weakest, sure)
    word.log_length, word.shortness = log(last - first), 1.0 / max(letters + digits, 1) ** 2
    word.number, word.mixed, word.symbol = digits > 0, digits and letters, not digits + letters
    return word


cdef void weigh_company(Evidence *words, const int64_t *starts, int64_t count) noexcept nogil:
    cdef double total = 0
    cdef int64_t index, size
    for index in range(count):
        total += words[index].probability * (starts[index + 1] - starts[index])
    for index in range(count):
        size = starts[index + 1] - starts[index]
        if count == 1:
            words[index].alone = 1
        else:           # two characters' worth of nothing, so that a short neighbour proves little
            words[index].company = (total - words[index].probability * size) / (
                starts[count] - size + 2
            )
        words[index].inner = 0 < index < count - 1


def spell_words(
    const float[:, ::1] probabilities, const int64_t[::1] path, const int32_t[:, ::1] classes,
    const uint32_t[::1] words, const float[::1] bonuses,
):
    """The characters of a path, as words. A run of gap marks is one word of one character.

    Returns each character's class and column, each word's first character and then their number,
    and each word's WORD_EVIDENCE. `classes` has a `Class` for each class.
    """
    cdef int columns = probabilities.shape[0], count = probabilities.shape[1], column, role
    if path.shape[0] != columns or classes.shape[0] < count or words.shape[0] != bonuses.shape[0]:
        raise ValueError("the arrays disagree in size")
    if classes.shape[1] * sizeof(int32_t) != sizeof(Class):
        raise ValueError("a class has four numbers")
    check_pairs(path, path, count)
    cdef const Class *kinds = <const Class *>&classes[0, 0]
    for column in range(count):
        if not 0 <= kinds[column].twin < count:
            raise ValueError("a twin is out of range")
    numbers = np.empty((5, columns + 1), np.int64)
    result = np.empty((columns, len(WORD_EVIDENCE)), np.float32)
    cdef int64_t[:, ::1] table = numbers
    cdef float[:, ::1] rows = result
    cdef Evidence *evidence = <Evidence *>&rows[0, 0]
    cdef int64_t *starts = &table[2, 0]
    cdef int64_t *opens = &table[3, 0]      # the columns that a word's probability is summed over
    cdef int64_t *closes = &table[4, 0]
    cdef DecodedLine line = DecodedLine(
        &probabilities[0, 0], columns, count, kinds, &table[0, 0], &table[1, 0]
    )
    cdef Prior prior = Prior(NULL, &words[0], &bonuses[0], words.shape[0])
    cdef Buffer memory = Buffer()
    cdef double *sums = <double *>memory.reserve(2 * (columns + 1) * sizeof(double))
    cdef int64_t index, size = 0, found = 0, boundary = 0
    cdef bint begun = False
    with nogil:
        for column in range(columns):
            role = kinds[path[column]].role
            if role == BLANK or (role != SEPARATOR and column and path[column] == path[column - 1]):
                continue
            if role == SEPARATOR or role == GAP_MARK:
                if begun:
                    closes[found - 1] = column + 1
                begun, boundary = False, column
            if role == SEPARATOR or (role == GAP_MARK and size and is_gap(&line, size - 1)):
                continue
            if not begun:
                starts[found], opens[found] = size, boundary
                closes[found] = column + 1 if role == GAP_MARK else columns
                found, begun = found + 1, role != GAP_MARK
            line.codes[size], line.places[size], size = path[column], column, size + 1
        starts[found] = size
        for index in range(found):
            evidence[index] = weigh_word(
                &line, &prior, starts[index], starts[index + 1], opens[index], closes[index], sums
            )
        weigh_company(evidence, starts, found)
    return numbers[0, :size], numbers[1, :size], numbers[2, :found + 1], result[:found]


def judge_words(
    const float[:, ::1] words, line, const float[:, ::1] inputs, const float[:, ::1] outputs
):
    """Two probabilities for each word, from a network with one rectified hidden layer.

    `inputs` has a row of weights for each piece of the word's evidence, then for each of the
    line's, and then the biases. `outputs` has a row for each hidden unit, and then the biases.
    """
    cdef Py_ssize_t own = words.shape[1], units = inputs.shape[1], word, unit, piece
    if inputs.shape[0] != own + len(line) + 1 or outputs.shape[0] != units + 1:
        raise ValueError("the weights don't fit the evidence")
    if outputs.shape[1] != 2:
        raise ValueError("there are two questions")
    cdef Buffer memory = Buffer()
    cdef float *shared = <float *>memory.reserve(units * sizeof(float))
    cdef float value, first, second
    memset(shared, 0, units * sizeof(float))
    for piece, value in enumerate((*line, 1), own):
        for unit in range(units):
            shared[unit] += value * inputs[piece, unit]
    result = []
    for word in range(words.shape[0]):
        first, second = outputs[units, 0], outputs[units, 1]
        for unit in range(units):
            value = shared[unit]
            for piece in range(own):
                value += words[word, piece] * inputs[piece, unit]
            if value > 0:
                first, second = first + value * outputs[unit, 0], second + value * outputs[unit, 1]
        result.append((1 / (1 + exp(-first)), 1 / (1 + exp(-second))))
    return result


def word_extents(
    const float[:, ::1] edges, const int64_t[::1] places, const int64_t[::1] starts, float aspect,
    float slack,
):
    """Each word's left, top, right and bottom as shares of its strip, `slack` heights outside it.

    For each column, `edges` has the way to the two ends of the word there and its top and bottom,
    in strip heights. `aspect` is a column's width in strip heights.
    """
    cdef int64_t index, character, first, last, count = starts.shape[0] - 1
    cdef int64_t columns = edges.shape[0]
    check_pairs(places, places, columns)
    check_pairs(starts, starts, places.shape[0] + 1)
    if count < 0 or edges.shape[1] != 4:
        raise ValueError("a column has four edges, and the words an end")
    for index in range(count):
        if starts[index] >= starts[index + 1]:
            raise ValueError("each word needs a character")
    result = np.empty((count, 4), np.float32)
    cdef float[:, ::1] out = result
    cdef float left, right, top, bottom, room, pixel = aspect / 4
    with nogil:
        for index in range(count):
            # An outer character may be read in the space, where the nearest word is the neighbour.
            first, last = places[starts[index]], places[starts[index + 1] - 1]
            if starts[index + 1] - starts[index] > 1:
                first = min(first + INWARDS, (first + places[starts[index] + 1]) // 2)
            last = max(last - 1, first)
            top, bottom = min(edges[first, 2], edges[last, 2]), max(edges[first, 3], edges[last, 3])
            for character in range(starts[index] + 1, starts[index + 1] - 1):
                top = min(top, edges[places[character], 2])
                bottom = max(bottom, edges[places[character], 3])
            room = slack * max(bottom - top, 0.2)
            left = (first + 0.5 - (max(edges[first, 0], pixel) + room) / aspect) / columns
            right = (last + 0.5 + (max(edges[last, 1], pixel) + room) / aspect) / columns
            if index:   # across a narrow space, the network may measure to the neighbour's far end
                left = max(left, min(out[index - 1, 2], (places[starts[index]] + 1.0) / columns))
            out[index, 0], out[index, 1] = left, top - room
            out[index, 2], out[index, 3] = right, max(bottom, top) + room
    return result
