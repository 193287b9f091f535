from libc.stdint cimport int32_t, uint8_t

from _pymaze.core.buffer cimport Vector
from _pymaze.index.graph cimport Graph
from _pymaze.index.padded_grid cimport PaddedGrid, PaddedIndex


cdef class SubgoalGraph:
    cdef PaddedGrid grid  # its subgoals are first numbered in row-major order
    cdef int32_t subgoal_count  # the number of TILE_SUBGOAL tiles
    # By PaddedIndex and cardinal direction: the steps to the next tile that is not TILE_OPEN, at most MAX_CLEARANCE.
    cdef uint8_t[:, ::1] clearances

    cdef int mark_subgoals(self) except -1 nogil
    cdef int compute_clearances(self, int direction) except -1 nogil
    cdef int find_direct_subgoals(self, PaddedIndex tile, Vector* subgoals) except -1 nogil
    cdef int find_dependent_tiles(self, PaddedIndex subgoal, Vector* tiles) except -1 nogil
    cdef int populate_graph(self, Graph graph) except -1 nogil
    cdef Py_ssize_t count_bytes(self) noexcept
