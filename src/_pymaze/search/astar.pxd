from _pymaze.grid.grid cimport Grid
from _pymaze.search.workspace cimport SEARCH_ERROR, Query, SearchStatus, Workspace


cdef enum SearchMode:
    MODE_DIJKSTRA
    MODE_REVERSE_DIJKSTRA  # computes the cost of moving to the starts instead of from them
    MODE_ASTAR


cdef SearchStatus run_best_first_search(const Grid* grid, Workspace* workspace, const Query* query,
                                        SearchMode mode) except SEARCH_ERROR nogil
