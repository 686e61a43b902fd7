# CTC beam search under a language prior.
# Depends on buffer.pxi.

cdef enum:
    BEAM = 8
    CHOICES = 4         # classes tried in a column
    SYMBOLS = 32        # of the prior's alphabet; 0 is anything that ends a word
    DIGIT = 254         # symbols that mark classes outside that alphabet
    SPACE = 255

cdef float LEAST_CHOICE = 0.004
cdef float HOPELESS = 8  # nats behind the best guess, which no word's bonus makes up
cdef uint32_t HASH_PRIME = 16777619

cdef struct Guess:
    float score
    uint32_t text       # hash of all that it has read
    uint32_t word       # hash of the letters of its open word, 0 if none is open
    int32_t context     # its last two symbols
    int32_t last        # the class in its last column
    int32_t origin      # its place in the beam of the column before

cdef struct Prior:
    const float *trigrams
    const uint32_t *words
    const float *bonuses
    Py_ssize_t count


cdef float word_bonus(const Prior *prior, uint32_t word) noexcept nogil:
    cdef Py_ssize_t middle, low = 0, high = prior.count
    while low < high:
        middle = (low + high) >> 1
        if prior.words[middle] < word:
            low = middle + 1
        else:
            high = middle
    return prior.bonuses[low] if low < prior.count and prior.words[low] == word else 0


cdef inline void extend(
    Guess *guess, const Prior *prior, int symbol, uint32_t letter
) noexcept nogil:
    if 0 < symbol < SYMBOLS:
        guess.score += prior.trigrams[guess.context * SYMBOLS + symbol]
        guess.context = guess.context % SYMBOLS * SYMBOLS + symbol
        guess.word = (guess.word ^ letter) * HASH_PRIME
    elif guess.context:
        guess.score += prior.trigrams[guess.context * SYMBOLS] + word_bonus(prior, guess.word)
        guess.context = guess.word = 0


cdef int offer(Guess *beam, int size, Guess guess) noexcept nogil:
    """Add a guess to a beam, pooling it with one that has read the same. Returns the new size."""
    cdef int index, worst = 0
    cdef float pooled
    for index in range(size):
        if beam[index].text == guess.text and beam[index].last == guess.last:
            pooled = log1p(exp(-fabs(beam[index].score - guess.score)))
            if guess.score > beam[index].score:
                beam[index] = guess
            beam[index].score += pooled
            return size
        if beam[index].score < beam[worst].score:
            worst = index
    if size < BEAM:
        beam[size] = guess
        return size + 1
    if guess.score > beam[worst].score:
        beam[worst] = guess
    return size


cdef int without_hopeless(Guess *beam, int size) noexcept nogil:
    """Drop the guesses that are too far behind to win. Returns the new size."""
    cdef int index, kept = 0
    cdef float best = beam[0].score
    for index in range(size):
        best = max(best, beam[index].score)
    for index in range(size):
        if not beam[index].score < best - HOPELESS:
            beam[kept], kept = beam[index], kept + 1
    return kept


cdef int likeliest(const float[:, ::1] probabilities, int column, int32_t *choices) noexcept nogil:
    """A column's best classes in falling order, or just the blank if none is likely enough."""
    cdef int code, place, count = 0
    cdef float left = 1
    choices[0] = 0
    for code in range(probabilities.shape[1]):
        if not probabilities[column, code] >= LEAST_CHOICE:
            continue
        left -= probabilities[column, code]
        place = count
        while place and probabilities[column, choices[place - 1]] < probabilities[column, code]:
            if place < CHOICES:
                choices[place] = choices[place - 1]
            place -= 1
        if place < CHOICES:
            choices[place] = code
            count = min(count + 1, CHOICES)
        if left < LEAST_CHOICE:
            break
    return max(count, 1)


cdef void settle_numbers(int32_t[:, ::1] options, const uint8_t[::1] symbols) noexcept nogil:
    """Leave one choice in every column of a token that holds a digit, and of the gaps round it."""
    cdef int column, other, columns = options.shape[0], previous = -1
    cdef bint digit = False
    for column in range(columns + 1):
        if column < columns and (not options[column, 1] or symbols[options[column, 1]] != SPACE):
            digit |= options[column, 1] != 0 and symbols[options[column, 1]] == DIGIT
            continue
        if digit:
            for other in range(max(previous, 0), min(column + 1, columns)):
                options[other, 0] = 1
        previous, digit = column, False


def beam_search(
    const float[:, ::1] probabilities, const uint8_t[::1] symbols, const uint32_t[::1] letters,
    const float[::1] trigrams, const uint32_t[::1] words, const float[::1] bonuses,
):
    """The best class for each column; class 0 is the blank.

    A class has a symbol for the trigram scores and a case-folded letter for the word hashes,
    which are sorted. The prior never changes a token that holds a digit, nor makes one.
    """
    cdef int columns = probabilities.shape[0], column, index, choice, code, size = 1, grown
    if not 0 < probabilities.shape[1] == symbols.shape[0] == letters.shape[0]:
        raise ValueError("there must be a symbol and a letter for each class")
    if trigrams.shape[0] != SYMBOLS ** 3 or words.shape[0] != bonuses.shape[0]:
        raise ValueError("the prior's tables have the wrong size")
    cdef Prior prior = Prior(&trigrams[0], &words[0], &bonuses[0], words.shape[0])
    cdef int32_t[:, ::1] options = np.empty((columns, 1 + CHOICES), np.int32)  # a count first
    cdef Buffer memory = Buffer()
    cdef Guess *beam = <Guess *>memory.reserve((columns + 1) * BEAM * sizeof(Guess))
    cdef Guess guess
    cdef double score
    result = np.empty(columns, np.int64)
    cdef int64_t[::1] path = result
    with nogil:
        for column in range(columns):
            options[column, 0] = likeliest(probabilities, column, &options[column, 1])
        settle_numbers(options, symbols)
        beam[0] = Guess(0, 1, 0, 0, 0, 0)
        for column in range(columns):
            grown = 0
            for choice in range(options[column, 0]):
                code = options[column, 1 + choice]
                if choice and code and symbols[code] == DIGIT:
                    continue
                score = log(probabilities[column, code])
                for index in range(size):
                    guess = beam[index]
                    guess.score += score
                    if code and code != guess.last:
                        guess.text = (guess.text ^ code) * HASH_PRIME
                        extend(&guess, &prior, symbols[code], letters[code])
                    guess.last, guess.origin = code, index
                    grown = offer(beam + BEAM, grown, guess)
            beam, size = beam + BEAM, without_hopeless(beam + BEAM, grown)
        choice = 0
        for index in range(size):
            extend(beam + index, &prior, 0, 0)
            if beam[index].score > beam[choice].score:
                choice = index
        for column in range(columns - 1, -1, -1):
            path[column], choice = beam[choice].last, beam[choice].origin
            beam -= BEAM
    return result
