# Levenshtein distances from one word to a list of words.
#
# Depends on count_bits (bits.h).


cdef int edit_distance(
    const uint32_t *a, int a_length, const uint32_t *b, int b_length, int limit, int32_t *row
) noexcept nogil:
    """Exact up to the limit, and larger than the limit beyond it."""
    cdef int i, j, diagonal, least
    for j in range(b_length + 1):
        row[j] = j
    for i in range(a_length):
        diagonal, row[0], least = row[0], i + 1, i + 1
        for j in range(b_length):
            diagonal, row[j + 1] = row[j + 1], min(
                diagonal + (a[i] != b[j]), row[j] + 1, row[j + 1] + 1
            )
            least = min(least, row[j + 1])
        if least > limit:
            return least
    return row[b_length]


def letter_sets(const uint32_t[:, ::1] words):
    """For each zero-padded row of code points, a bit for each letter that it holds."""
    result = np.zeros(words.shape[0], np.uint32)
    cdef uint32_t[::1] sets = result
    cdef Py_ssize_t index, place
    with nogil:
        for index in range(words.shape[0]):
            for place in range(words.shape[1]):
                sets[index] |= <uint32_t>(words[index, place] != 0) << (words[index, place] & 31)
    return result


def nearest_words(
    const uint32_t[::1] word, uint32_t letters, const uint32_t[:, ::1] words,
    const uint32_t[::1] sets, int limit,
):
    """The least edit distance from a word to any row, and the rows at it; none beyond the limit.

    Each edit adds at most one letter to a word's set and removes at most one, which rules out
    most rows at a glance.
    """
    if sets.shape[0] != words.shape[0]:
        raise ValueError("each word needs its set of letters")
    cdef int32_t[::1] row = np.empty(words.shape[1] + 1, np.int32)
    result = np.empty(words.shape[0], np.int32)
    cdef int32_t[::1] found = result
    cdef int index, length, distance, count = 0
    with nogil:
        for index in range(words.shape[0]):
            if max(count_bits(sets[index] & ~letters), count_bits(letters & ~sets[index])) > limit:
                continue
            length = 0
            while length < words.shape[1] and words[index, length]:
                length += 1
            distance = edit_distance(
                &word[0], word.shape[0], &words[index, 0], length, limit, &row[0]
            )
            if distance <= limit:
                count, limit = count if distance == limit else 0, distance
                found[count] = index
                count += 1
    return limit, result[:count]
