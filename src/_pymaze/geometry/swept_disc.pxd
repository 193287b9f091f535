# The collision test is inline, because path_smoothing.pyx calls it in its inner loop. See swept_disc.pyx.

from libc.math cimport fabs, sqrt
from libc.string cimport memchr

from _pymaze.core.interrupts cimport count_work


cdef enum:
    TILES_PER_SCAN_STEP = 16  # memchr reads about this many tiles in one step of count_work


cdef struct GridPosition:
    double row  # in tiles; tile (row, col) is the square from (row, col) to (row + 1, col + 1)
    double col  # in tiles


cdef struct DiscCollisionMap:
    const unsigned char* obstacle_mask  # C-ordered, 0 or 1
    Py_ssize_t height  # in tiles
    Py_ssize_t width  # in tiles
    double radius  # of the disc, in tiles
    Py_ssize_t steps_since_poll  # for count_work


cdef inline DiscCollisionMap create_collision_map(
    const unsigned char[:, ::1] obstacle_mask, double radius
) noexcept nogil:
    return DiscCollisionMap(&obstacle_mask[0, 0], obstacle_mask.shape[0], obstacle_mask.shape[1], radius, 0)


cdef inline double compute_distance(GridPosition a, GridPosition b) noexcept nogil:
    return sqrt((b.row - a.row) * (b.row - a.row) + (b.col - a.col) * (b.col - a.col))


cdef inline bint is_disc_in_bounds(const DiscCollisionMap* collision_map, GridPosition center) noexcept nogil:
    """Return whether the whole disc is inside the grid. The result is false if `center` has a NaN."""
    cdef double radius = collision_map.radius
    return (
        0 <= center.row - radius <= center.row + radius < collision_map.height
        and 0 <= center.col - radius <= center.col + radius < collision_map.width
    )


cdef inline double compute_half_chord(double radius, double center_row, Py_ssize_t row) noexcept nogil:
    """Return half of the maximum width of a disc within one row of tiles."""
    cdef double row_distance = max(fabs(center_row - (row + 0.5)) - 0.5, 0.0)
    return sqrt(max(radius * radius - row_distance * row_distance, 0.0))


cdef inline int is_sweep_clear(DiscCollisionMap* collision_map, GridPosition a, GridPosition b) except -1 nogil:
    """Return whether the disc can move from `a` to `b` without touching an obstacle or the edge of the grid."""
    if not (is_disc_in_bounds(collision_map, a) and is_disc_in_bounds(collision_map, b)):
        return False
    cdef double radius = collision_map.radius
    cdef Py_ssize_t width = collision_map.width
    # Rows are scanned from `a`, so that an obstacle near it ends the test early.
    cdef Py_ssize_t row_step = 1 if b.row >= a.row else -1
    cdef Py_ssize_t row = <Py_ssize_t>(a.row - row_step * radius)
    cdef Py_ssize_t stop_row = <Py_ssize_t>(b.row + row_step * radius) + row_step
    if b.col < a.col:
        a, b = b, a
    cdef double row_delta = b.row - a.row, col_delta = b.col - a.col
    # The disc covers its maximum column in a row when its center is this far past the row's center line, and its
    # minimum column when it is this far before it.
    cdef double tangent_offset = 0.5 + (radius * col_delta / compute_distance(a, b) if col_delta > 0 else 0.0)
    # `t` is the segment parameter: 0 at `a` and 1 at `b`.
    cdef double t_per_row = 1 / row_delta if row_delta != 0 else 0.0
    cdef double t_offset = tangent_offset * fabs(t_per_row) if row_delta != 0 else 1.0
    # Except near `a` and `b`, the interval of each row has this half-width and is centered on the segment.
    cdef double half_width = t_offset * col_delta + compute_half_chord(radius, 0.5 + tangent_offset, 0)
    cdef Py_ssize_t steps_per_row = 1 + <Py_ssize_t>min(half_width, <double>width) // TILES_PER_SCAN_STEP
    cdef double t, min_t, max_t
    cdef Py_ssize_t min_col, max_col
    count_work(&collision_map.steps_since_poll, (stop_row - row) * row_step * steps_per_row)
    while row != stop_row:
        t = (row + 0.5 - a.row) * t_per_row
        if t_offset < t < 1 - t_offset:
            min_col = <Py_ssize_t>(a.col + t * col_delta - half_width)
            max_col = <Py_ssize_t>(a.col + t * col_delta + half_width)
        else:
            min_t = min(max(t - t_offset, 0.0), 1.0)
            max_t = min(max(t + t_offset, 0.0), 1.0)
            min_col = <Py_ssize_t>(
                a.col + min_t * col_delta - compute_half_chord(radius, a.row + min_t * row_delta, row)
            )
            max_col = <Py_ssize_t>(
                a.col + max_t * col_delta + compute_half_chord(radius, a.row + max_t * row_delta, row)
            )
        max_col = min(max_col, width - 1)  # a rounding error must not cause an out-of-bounds read
        if memchr(collision_map.obstacle_mask + row * width + min_col, 1, max_col - min_col + 1) != NULL:
            return False
        row += row_step
    return True
