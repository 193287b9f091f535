# The admissible heuristic of A*: the Manhattan or octile distance to the bounding box of the goals.

from libc.math cimport sqrt

from _pymaze.core.directions cimport Coordinates
from _pymaze.grid.grid cimport DIAGONAL_NONE, Grid, TileIndex, unravel_index
from _pymaze.search.workspace cimport Query


cdef struct Heuristic:
    Coordinates box_min, box_max  # the goals' bounding box, inclusive
    double major_weight, middle_weight, minor_weight  # cost per tile along the axes, from the longest distance down


cdef inline Heuristic create_heuristic(const Grid* grid, const Query* query, double step_cost) noexcept nogil:
    """Return the heuristic in which a cardinal step costs `step_cost`."""
    cdef Coordinates low = Coordinates(grid.depth, grid.height, grid.width), high = Coordinates(0, 0, 0), goal
    cdef Py_ssize_t i
    for i in range(query.goal_count):
        goal = unravel_index(grid, query.goals[i])
        low = Coordinates(min(low.level, goal.level), min(low.row, goal.row), min(low.col, goal.col))
        high = Coordinates(max(high.level, goal.level), max(high.row, goal.row), max(high.col, goal.col))
    if grid.diagonal_rule == DIAGONAL_NONE:
        return Heuristic(low, high, step_cost, step_cost, step_cost)
    return Heuristic(low, high, step_cost, step_cost * (sqrt(2) - 1), step_cost * (sqrt(3) - sqrt(2)))


cdef inline Py_ssize_t get_axis_distance(Py_ssize_t index, Py_ssize_t low, Py_ssize_t high) noexcept nogil:
    return max(low - index, index - high, <Py_ssize_t>0)


cdef inline double evaluate_heuristic(const Heuristic* heuristic, const Grid* grid, TileIndex tile) noexcept nogil:
    cdef Coordinates point = unravel_index(grid, tile)
    cdef Py_ssize_t row_distance = get_axis_distance(point.row, heuristic.box_min.row, heuristic.box_max.row)
    cdef Py_ssize_t col_distance = get_axis_distance(point.col, heuristic.box_min.col, heuristic.box_max.col)
    cdef Py_ssize_t maximum = max(row_distance, col_distance), minimum = min(row_distance, col_distance)
    if grid.ndim == 2:
        return heuristic.major_weight * maximum + heuristic.middle_weight * minimum
    cdef Py_ssize_t level_distance = get_axis_distance(point.level, heuristic.box_min.level, heuristic.box_max.level)
    return (
        heuristic.major_weight * max(maximum, level_distance)
        + heuristic.middle_weight * max(minimum, min(maximum, level_distance))
        + heuristic.minor_weight * min(minimum, level_distance)
    )
