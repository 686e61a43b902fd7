# Scratch memory that grows geometrically, so that nothing is allocated a region.
#
# Depends on nothing in the other files.

cimport cython


@cython.final
@cython.internal
cdef class Buffer:
    cdef void *data
    cdef size_t size

    cdef inline void *reserve(self, size_t size) except NULL nogil:
        """At least `size` bytes, with the contents kept. Earlier pointers become invalid."""
        cdef void *grown
        if size >= self.size:
            grown = realloc(self.data, 2 * size + 64)
            if grown == NULL:
                with gil:
                    raise MemoryError()
            self.data, self.size = grown, 2 * size + 64
        return self.data

    def __dealloc__(self):
        free(self.data)
