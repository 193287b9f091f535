# Predicates on the vertices of a polyline of tile centers.

from libc.stdint cimport int64_t

from _pymaze.core.directions cimport Coordinates


cdef inline Coordinates subtract_points(Coordinates a, Coordinates b) noexcept nogil:
    return Coordinates(a.level - b.level, a.row - b.row, a.col - b.col)


cdef inline int64_t compute_dot_product(Coordinates a, Coordinates b) noexcept nogil:
    return a.level * b.level + a.row * b.row + a.col * b.col


cdef inline bint is_turn_point(Coordinates previous, Coordinates point, Coordinates following) noexcept nogil:
    """Whether the segments into and out of `point` differ in direction. Only an empty one equals an empty one."""
    cdef Coordinates a = subtract_points(point, previous), b = subtract_points(following, point)
    if a.row * b.col != a.col * b.row or a.level * b.col != a.col * b.level or a.level * b.row != a.row * b.level:
        return True
    return compute_dot_product(a, b) <= 0 and compute_dot_product(a, a) + compute_dot_product(b, b) > 0
