from _pymaze.grid.grid cimport Grid
from _pymaze.search.workspace cimport SEARCH_ERROR, Query, SearchStatus, Workspace


cdef SearchStatus run_maze_bfs(const Grid* grid, Workspace* workspace, const Query* query,
                               bint prunes_dead_ends) except SEARCH_ERROR nogil
