from libc.stdint cimport int32_t

from _pymaze.grid.grid cimport Grid


cdef Py_ssize_t union_components(const Grid* grid, int32_t* parents) except -1 nogil
cdef object compute_component_labels(const Grid* grid)
