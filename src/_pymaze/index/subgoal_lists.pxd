from libc.stdint cimport uint16_t, uint32_t

from _pymaze.index.graph cimport Graph
from _pymaze.index.subgoal_graph cimport SubgoalGraph


cdef class SubgoalLists:
    cdef uint32_t[::1] offsets  # by PaddedIndex: the start of its list in `nodes`, which the next list ends
    cdef uint16_t[::1] nodes  # the lists; that of a subgoal holds only the subgoal itself


cdef SubgoalLists build_subgoal_lists(SubgoalGraph subgoal_graph, Graph graph, Py_ssize_t max_byte_count)
