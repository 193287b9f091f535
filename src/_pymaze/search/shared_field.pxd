from libc.stdint cimport uint8_t

from _pymaze.grid.grid cimport Grid
from _pymaze.grid.grid_map cimport GridMap
from _pymaze.search.workspace cimport Query, Workspace


cdef class SharedField:
    cdef uint8_t[::1] node_states  # each points toward the common endpoint
    cdef bint is_reversed  # whether the common endpoint is the goal

    cdef double find_path(self, const Grid* grid, Workspace* workspace, const Query* query) except -1 nogil


cdef bint is_field_faster(GridMap grid_map, const Py_ssize_t[::1] starts, const Py_ssize_t[::1] goals, double max_cost,
                          bint has_index) noexcept
