"""For each tile, the subgoals with which its paths can begin, so that a query does not scan for them.

Direct-h-reachability is symmetric, so one scan from each subgoal finds the tiles that list it. A counting sort puts the
lists in compressed sparse row form: 4 bytes per tile and 2 per entry, in O(tiles + entries) time.
"""

import numpy as np

from libc.stdint cimport UINT32_MAX, int32_t

from _pymaze.core.buffer cimport Buffer, Vector, append_item, release_buffer
from _pymaze.core.interrupts cimport count_work
from _pymaze.index.padded_grid cimport PaddedIndex, ravel_padded_point


cdef class SubgoalLists:
    """Immutable once `build_subgoal_lists` returns it."""


cdef Py_ssize_t distribute_subgoals(SubgoalGraph subgoal_graph, Graph graph, uint32_t* cursors, uint16_t* nodes,
                                    Py_ssize_t max_entry_count) except -1 nogil:
    """Advance the cursor of each tile once per entry, storing the entry there unless `nodes` is NULL.

    Return the number of entries, or stop at a number above `max_entry_count`.
    """
    cdef Vector tiles = Vector(Buffer(NULL, 0), 0)
    cdef Py_ssize_t i, entry_count = 0, steps_since_poll = 0
    cdef PaddedIndex subgoal, tile
    cdef int32_t node
    try:
        for node in range(graph.node_count):
            subgoal = ravel_padded_point(subgoal_graph.grid, graph.nodes[node].point)
            subgoal_graph.find_dependent_tiles(subgoal, &tiles)
            (<PaddedIndex*>append_item(&tiles, sizeof(PaddedIndex)))[0] = subgoal
            count_work(&steps_since_poll, tiles.count)
            entry_count += tiles.count
            if entry_count > max_entry_count:
                break
            for i in range(tiles.count):
                tile = (<PaddedIndex*>tiles.buffer.data)[i]
                if nodes != NULL:
                    nodes[cursors[tile]] = <uint16_t>node
                cursors[tile] += 1
    finally:
        release_buffer(&tiles.buffer)
    return entry_count


cdef SubgoalLists build_subgoal_lists(SubgoalGraph subgoal_graph, Graph graph, Py_ssize_t max_byte_count):
    """Return the lists for a `graph` of at most 2**16 nodes, or None if they exceed `max_byte_count`."""
    cdef Py_ssize_t entry_count, offset_count = subgoal_graph.grid.tile_classes.shape[0] + 2
    cdef Py_ssize_t max_entry_count = min((max_byte_count - 4 * offset_count) // 2, <Py_ssize_t>UINT32_MAX)
    cdef SubgoalLists lists = SubgoalLists()
    lists.offsets = offsets = np.zeros(offset_count, np.uint32)
    # A tile's count is stored two items after its offset. The prefix sum moves it back by one, as does the second pass.
    with nogil:
        entry_count = distribute_subgoals(subgoal_graph, graph, &lists.offsets[2], NULL, max_entry_count)
    if entry_count > max_entry_count:
        return None
    np.cumsum(offsets, dtype=np.uint32, out=offsets)
    lists.nodes = np.empty(entry_count + 1, np.uint16)
    with nogil:
        distribute_subgoals(subgoal_graph, graph, &lists.offsets[1], &lists.nodes[0], max_entry_count)
    return lists
