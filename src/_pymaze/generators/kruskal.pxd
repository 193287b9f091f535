from _pymaze.generators.cell_grid cimport CellGrid


cdef int reconnect_components(CellGrid* cell_grid, Py_ssize_t section_count) except -1 nogil
