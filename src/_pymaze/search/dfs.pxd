from _pymaze.grid.grid cimport Grid
from _pymaze.search.workspace cimport Query, Scratch


cdef int depth_first(const Grid* grid, Scratch* scratch, const Query* query) except -1 nogil
