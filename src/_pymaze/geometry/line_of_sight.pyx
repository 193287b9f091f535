"""Line of sight between tile centers, under the diagonal rule of a `Grid`. O(crossed tiles) time per line.

Reference: Amanatides and Woo, "A Fast Voxel Traversal Algorithm for Ray Tracing" (1987). The line parameter is
scaled to an integer, so a crossing through an edge or a corner is detected exactly. Per-axis arrays, and the
bits of an axis mask, are in the order column, row, level.
"""

from libc.math cimport INFINITY, sqrt
from libc.stdint cimport int64_t

from _pymaze.core.directions cimport Coordinates
from _pymaze.core.interrupts cimport count_work
from _pymaze.grid.grid cimport DIAGONAL_CUT, DIAGONAL_SQUEEZE, get_tile_cost, unravel_index
from _pymaze.grid.grid_map cimport GridMap

cdef double MAX_LINE_COST = 1e308  # an overflow to infinity would mean that the line is blocked


cdef inline Py_ssize_t mask_value(Py_ssize_t value, int axis_mask, int axis) noexcept nogil:
    """Return `value` if `axis` is in `axis_mask`, and otherwise 0."""
    return value & -((axis_mask >> axis) & 1)


cdef inline Py_ssize_t compute_offset(const Py_ssize_t* strides, int axis_mask) noexcept nogil:
    """Return the change of the tile index for one step along each axis in `axis_mask`."""
    return (
        mask_value(strides[0], axis_mask, 0)
        + mask_value(strides[1], axis_mask, 1)
        + mask_value(strides[2], axis_mask, 2)
    )


cdef bint can_cross_corner(
    const Grid* grid, TileIndex tile_index, const Py_ssize_t* strides, int axis_mask
) noexcept nogil:
    """Return whether the diagonal rule lets a line leave `tile_index` along all axes in `axis_mask` at once."""
    cdef int submask, adjacent_count = 0, open_count = 0
    for submask in range(1, axis_mask):
        if (submask & axis_mask) == submask:
            adjacent_count += 1
            open_count += grid.open_mask[tile_index + compute_offset(strides, submask)]
    return (
        open_count == adjacent_count
        or grid.diagonal_rule == DIAGONAL_SQUEEZE
        or (grid.diagonal_rule == DIAGONAL_CUT and open_count > 0)
    )


cdef double compute_line_cost(
    const Grid* grid, TileIndex start_index, TileIndex end_index, Py_ssize_t* steps_since_poll
) except -1 nogil:
    """Return the length of a line times the maximum cost of its tiles, or infinity if a wall blocks it."""
    cdef Coordinates start = unravel_index(grid, start_index), end = unravel_index(grid, end_index)
    cdef int64_t[3] spans = [end.col - start.col, end.row - start.row, end.level - start.level]
    cdef Py_ssize_t[3] strides = [1, grid.width, grid.width * grid.height]
    # The line parameter runs from 0 to 2 * span_product.
    cdef int64_t next_crossings[3]  # its value at the next tile boundary on each axis
    cdef int64_t crossing_intervals[3]
    cdef int64_t span_product = 1, min_crossing
    cdef double max_cost = get_tile_cost(grid, start_index), squared_length = 0
    cdef TileIndex tile_index = start_index
    cdef int axis, axis_mask
    for axis in range(3):
        if spans[axis] < 0:
            spans[axis], strides[axis] = -spans[axis], -strides[axis]
        span_product *= max(spans[axis], <int64_t>1)
        squared_length += spans[axis] * spans[axis]
    for axis in range(3):
        # An axis without a span has its first crossing beyond the end of the line.
        next_crossings[axis] = span_product // spans[axis] if spans[axis] else 4 * span_product
        crossing_intervals[axis] = 2 * next_crossings[axis]
    while tile_index != end_index:
        count_work(steps_since_poll, 1)
        min_crossing = min(next_crossings[0], next_crossings[1], next_crossings[2])
        axis_mask = (
            (next_crossings[0] == min_crossing)
            | ((next_crossings[1] == min_crossing) << 1)
            | ((next_crossings[2] == min_crossing) << 2)
        )
        if (axis_mask & (axis_mask - 1)) and not can_cross_corner(grid, tile_index, strides, axis_mask):
            return INFINITY
        tile_index += compute_offset(strides, axis_mask)
        for axis in range(3):
            next_crossings[axis] += mask_value(crossing_intervals[axis], axis_mask, axis)
        if not grid.open_mask[tile_index]:
            return INFINITY
        max_cost = max(max_cost, get_tile_cost(grid, tile_index))
    return min(sqrt(squared_length) * max_cost, MAX_LINE_COST)


def has_line_of_sight(GridMap grid_map not None, TileIndex start_index, TileIndex end_index):
    """Return whether no wall blocks the line between two open tiles."""
    cdef Py_ssize_t steps_since_poll = 0
    cdef double cost
    with nogil:
        cost = compute_line_cost(&grid_map.grid, start_index, end_index, &steps_since_poll)
    return cost < INFINITY


def find_blocked_segment(GridMap grid_map not None, const Py_ssize_t[::1] tile_indices):
    """Return the first `i` without line of sight from `tile_indices[i]` to `tile_indices[i + 1]`, or -1."""
    cdef Py_ssize_t i, steps_since_poll = 0, segment_index = -1
    with nogil:
        for i in range(tile_indices.shape[0] - 1):
            if compute_line_cost(&grid_map.grid, tile_indices[i], tile_indices[i + 1], &steps_since_poll) == INFINITY:
                segment_index = i
                break
    return segment_index
