cimport cython

from _pymaze.index.path_index cimport IndexWorkspace, PathIndex
from _pymaze.search.workspace cimport Workspace


@cython.final
cdef class PooledWorkspace:
    cdef Workspace search
    cdef IndexWorkspace index  # None if the engine had no index when this was acquired
    cdef PathIndex guiding_index  # the engine's index if it `guides_search`; held because `prepare` may replace it
    cdef PooledWorkspace next_idle  # the rest of the pool's list


@cython.final
cdef class WorkspacePool:
    cdef PooledWorkspace first_idle  # None if every workspace is in use

    cdef PooledWorkspace acquire_workspace(self, PathIndex index)
    cdef void release_workspace(self, PooledWorkspace workspace) noexcept
