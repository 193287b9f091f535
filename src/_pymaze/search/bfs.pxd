from _pymaze.grid.grid cimport Grid
from _pymaze.search.workspace cimport MIN_VISITED_STATE, SEARCH_ERROR, Query, SearchStatus, Workspace


cdef SearchStatus run_bfs(const Grid* grid, Workspace* workspace, const Query* query, bint is_bidirectional,
                          bint prunes_symmetric_paths) except SEARCH_ERROR nogil


cdef inline Py_ssize_t get_unvisited_bits(Py_ssize_t state) noexcept nogil:
    """Return -1 if `state` is unvisited and otherwise 0, without a branch."""
    return (state - MIN_VISITED_STATE) >> 63
