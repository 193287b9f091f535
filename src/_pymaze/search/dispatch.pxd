from _pymaze.grid.grid_map cimport GridMap
from _pymaze.search.workspace cimport SEARCH_ERROR, Query, SearchStatus, Workspace


cpdef enum Algorithm:  # the `algorithm` argument
    ALGORITHM_AUTO
    ALGORITHM_BIDIRECTIONAL
    ALGORITHM_BFS
    ALGORITHM_DFS
    ALGORITHM_ASTAR
    ALGORITHM_DIJKSTRA
    ALGORITHM_JPS
    ALGORITHM_ANY_PATH  # private: a reachability test


cdef SearchStatus run_search(GridMap grid_map, Workspace* workspace, const Query* query,
                             Algorithm algorithm) except SEARCH_ERROR nogil


cdef inline bint has_high_loop_density(double loop_density) noexcept nogil:
    """Whether the map is open. Otherwise detours are too long for a distance heuristic to help."""
    return loop_density >= 0.25
