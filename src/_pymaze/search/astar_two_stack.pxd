from _pymaze.grid.grid cimport Grid
from _pymaze.search.workspace cimport SEARCH_ERROR, Query, SearchStatus, Workspace


cdef SearchStatus run_two_stack_astar(const Grid* grid, Workspace* workspace, const Query* query,
                                      bint can_abort) except SEARCH_ERROR nogil
