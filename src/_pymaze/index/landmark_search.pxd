from _pymaze.grid.grid cimport Grid
from _pymaze.index.landmark_table cimport LandmarkTable
from _pymaze.search.workspace cimport SEARCH_ERROR, Query, SearchStatus, Workspace


cdef SearchStatus run_landmark_search(const LandmarkTable* table, const Grid* grid, Workspace* workspace,
                                      const Query* query) except SEARCH_ERROR nogil
