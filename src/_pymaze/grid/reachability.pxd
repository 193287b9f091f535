cimport cython
cimport numpy as cnp
from libc.stdint cimport int32_t, uint64_t

from _pymaze.grid.grid cimport Grid, TileIndex

cdef enum:
    REACHABILITY_CACHE_SIZE = 16

cdef enum Reachability:
    UNREACHABLE
    REACHABLE
    REACHABILITY_UNKNOWN


@cython.final
cdef class ReachabilityCache:
    cdef readonly cnp.ndarray component_labels  # None until they are needed, or amortized by searches
    cdef const int32_t* label_data  # of `component_labels`, or NULL; readable without the GIL
    cdef Py_ssize_t avoidable_work  # tiles scanned by searches that `component_labels` would have answered
    cdef uint64_t pair_keys[REACHABILITY_CACHE_SIZE]  # direct-mapped: `get_pair_key`, plus 1 if reachable

    cdef void clear_cache(self) noexcept
    cdef object get_component_labels(self, const Grid* grid)
    cdef int label_components_if_amortized(self, const Grid* grid, Py_ssize_t scanned_tile_count) except -1 nogil
    cdef void store_pair(self, TileIndex start, TileIndex goal, bint is_reachable) noexcept nogil
    cdef Reachability get_reachability(self, const TileIndex* starts, Py_ssize_t start_count, const TileIndex* goals,
                                       Py_ssize_t goal_count) noexcept nogil
