"""A thread-safe stack of idle workspaces, as a linked list. Page faults on new memory can cost more than a search."""

cimport cython

from _pymaze.search.workspace cimport free_workspace


@cython.final
@cython.no_gc
cdef class PooledWorkspace:
    """The memory for one query at a time. A query that raises does not return it to the pool."""

    def __dealloc__(self):
        free_workspace(&self.search)


@cython.final
@cython.no_gc
cdef class WorkspacePool:
    cdef PooledWorkspace acquire_workspace(self, PathIndex index):
        """Return an idle or new workspace, with memory for `index` unless that is None."""
        cdef PooledWorkspace workspace
        with cython.critical_section(self):
            workspace = self.first_idle
            if workspace is not None:
                self.first_idle, workspace.next_idle = workspace.next_idle, None
        if workspace is None:
            workspace = PooledWorkspace.__new__(PooledWorkspace)
        if index is not None and index.guides_search:
            workspace.guiding_index = index
        elif index is not None and workspace.index is None:
            workspace.index = index.create_workspace()
        return workspace

    cdef void release_workspace(self, PooledWorkspace workspace) noexcept:
        workspace.guiding_index = None
        with cython.critical_section(self):
            self.first_idle, workspace.next_idle = workspace, self.first_idle
