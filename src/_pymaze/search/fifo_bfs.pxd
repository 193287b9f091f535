from libc.stdint cimport uint8_t

from _pymaze.core.event_log cimport EventBuffer
from _pymaze.search.workspace cimport SEARCH_ERROR, SearchStatus, Workspace

cdef enum:  # the fields of the state of a queue entry, and of a visited node; see also FROM_START and FROM_GOAL
    MOVES_MASK = 0b1111  # in an entry, every direction except the one back to the parent; in a source, zero
    DIRECTION_SHIFT = 4
    DIRECTION_BITS = 0b11_0000  # the direction from the parent


cdef struct FifoSearch:  # on a 2-D graph of nodes in rows, with cardinal moves of equal cost
    uint8_t* node_states  # the move mask of each node, which a visit overwrites
    Py_ssize_t row_length  # in nodes
    Py_ssize_t sources[4]  # two nodes at which the path may start, then two at which it may end; a pair may be equal
    Py_ssize_t last_node  # output: the node at which the path ends


cdef SearchStatus run_fifo_bfs(FifoSearch* search, Workspace* workspace, EventBuffer* events) except SEARCH_ERROR nogil


cdef inline uint8_t get_parent_direction(uint8_t state) noexcept nogil:
    """Return the direction of the move from its parent to a node that is not a source."""
    return (state & DIRECTION_BITS) >> DIRECTION_SHIFT
