# The directions of movement. Seeds and pickled fields depend on their order.
#
# A direction mask has bit `d` set for each direction `d` in the set.

from libc.stdint cimport uint8_t, uint32_t


cdef enum:  # Direction; anonymous, so that its values can index arrays
    EAST
    SOUTH
    WEST
    NORTH
    UP  # 3-D; the 20 diagonal directions follow DOWN
    DOWN
    SOUTHEAST = 4  # 2-D; direction 4 + d lies between the cardinal directions d and (d + 1) % 4
    SOUTHWEST
    NORTHWEST
    NORTHEAST
    MAX_DIRECTION_COUNT = 26


cdef struct Coordinates:  # a point, or a step between two; `level` is 0 in 2-D
    Py_ssize_t level, row, col


cdef struct DirectionTable:  # for one number of dimensions
    Coordinates steps[MAX_DIRECTION_COUNT]  # each component is -1, 0 or 1
    double lengths[MAX_DIRECTION_COUNT]  # Euclidean, in tiles
    uint8_t opposites[MAX_DIRECTION_COUNT]  # the direction that reverses each
    uint8_t non_reversing_masks[8]  # the cardinal directions except the opposite of this one; at index 7, all
    uint8_t lower_axis_masks[8]  # the cardinal directions along axes with a smaller stride than this one's
    uint8_t popcounts[64]  # the number of directions in each mask of cardinal directions
    # A 3-D diagonal move is legal if the moves in its `component_masks` are, and if its `final_directions`
    # move is legal after its `via_directions` move.
    uint32_t component_masks[MAX_DIRECTION_COUNT]
    uint8_t via_directions[MAX_DIRECTION_COUNT]
    uint8_t final_directions[MAX_DIRECTION_COUNT]


cdef const DirectionTable* get_direction_table(int ndim) noexcept nogil


cdef inline int get_opposite_direction(int direction) noexcept nogil:
    """Return the opposite of a cardinal `direction`, from a table of one hexadecimal digit per direction."""
    return (0x45_1032 >> (4 * direction)) & 7
