from _pymaze.grid.grid cimport Grid, TileIndex


cdef double compute_line_cost(
    const Grid* grid, TileIndex start_index, TileIndex end_index, Py_ssize_t* steps_since_poll
) except -1 nogil
