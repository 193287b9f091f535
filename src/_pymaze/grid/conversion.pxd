cimport numpy as cnp
from libc.stdint cimport uint8_t

from _pymaze.grid.grid cimport Grid


cdef struct CostBounds:  # of the open tiles; `minimum` is 0 if any of their costs is not positive
    double minimum, maximum


cdef int attach_walls(Grid* grid, cnp.ndarray walls, object mask_owner) except -1
cdef void compute_open_mask(Grid* grid) noexcept nogil
cdef cnp.ndarray downcast_costs(cnp.ndarray costs)
cdef CostBounds compute_cost_bounds(const void* costs, int item_size, uint8_t* open_mask,
                                    Py_ssize_t tile_count) noexcept nogil
