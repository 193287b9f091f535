from libc.stdint cimport uint8_t

from _pymaze.grid.bitmap cimport get_bit_index, load_bits
from _pymaze.grid.grid cimport Bitmap, DiagonalRule

cdef enum:
    NEIGHBORHOOD_COUNT = 512  # the subsets of 3 × 3 tiles
    NO_ARRIVAL = 8  # the arrival direction of a start


cdef const uint8_t* get_canonical_moves(DiagonalRule diagonal_rule) noexcept nogil


cdef inline size_t get_neighborhood(const uint8_t* bits, Bitmap row_bitmap, Py_ssize_t row,
                                    Py_ssize_t col) noexcept nogil:
    """Return the 3 × 3 bits around a tile, in row-major order."""
    cdef Py_ssize_t bit_index = get_bit_index(row_bitmap, row, col - 1)
    return (
        (load_bits(bits, bit_index - row_bitmap.stride) & 7)
        | ((load_bits(bits, bit_index) & 7) << 3)
        | ((load_bits(bits, bit_index + row_bitmap.stride) & 7) << 6)
    )
