from _pymaze.generators.cell_grid cimport CellGrid, CellIndex


cdef void carve_room(CellGrid* cell_grid, CellIndex first_cell, Py_ssize_t col_count, Py_ssize_t row_count,
                     Py_ssize_t level_count) noexcept nogil
cdef int connect_regions(CellGrid* cell_grid) except -1 nogil
