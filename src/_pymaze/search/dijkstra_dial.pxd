from _pymaze.grid.grid cimport STRAIGHT, Grid
from _pymaze.search.workspace cimport Query, Scratch


cdef int dial(const Grid* grid, Scratch* scratch, const Query* query, double* distance) except -1 nogil


cdef inline bint suits_dial(const Grid* grid) noexcept nogil:
    return grid.cost != NULL and grid.cost_size == 1 and grid.rule == STRAIGHT and not grid.turn_cost
