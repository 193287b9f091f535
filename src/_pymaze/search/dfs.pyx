"""Depth-first search (Tarjan, 1972), which tries the directions in their enum order. O(explored tiles) time.

There is no explicit stack: the parent directions in the node states are used to backtrack.
"""

from libc.stdint cimport uint8_t, uint32_t

from _pymaze.core.event_log cimport EVENT_FROM_START, EVENT_TRAIL, log_event
from _pymaze.core.interrupts cimport count_work
from _pymaze.core.intrinsics cimport find_lowest_bit
from _pymaze.grid.grid cimport TileIndex, get_move_mask
from _pymaze.search.workspace cimport (
    DIRECTION_MASK, FROM_GOAL, FROM_START, NO_PARENT, SEARCH_NO_PATH, mark_visited, reconstruct_path,
)


cdef SearchStatus run_dfs(const Grid* grid, Workspace* workspace, const Query* query) except SEARCH_ERROR nogil:
    cdef Py_ssize_t i
    cdef TileIndex goal
    for i in range(query.goal_count):
        mark_visited(workspace, query.goals[i], FROM_GOAL)
    for i in range(query.start_count):
        if not workspace.node_states[query.starts[i]] & FROM_START:
            goal = find_first_goal(grid, workspace, query, query.starts[i])
            if goal >= 0:
                return reconstruct_path(grid, workspace, goal)
    return SEARCH_NO_PATH


cdef TileIndex find_first_goal(const Grid* grid, Workspace* workspace, const Query* query,
                               TileIndex tile) except -2 nogil:
    """Return the first goal that the search from `tile` visits, or -1."""
    cdef const uint8_t* node_states = workspace.node_states
    cdef int direction = NO_PARENT
    cdef uint32_t untried_mask
    cdef bint is_goal
    while True:
        is_goal = node_states[tile] & FROM_GOAL
        mark_visited(workspace, tile, FROM_START | direction)
        workspace.result.explored_count += 1
        if query.events:
            log_event(query.events, tile, EVENT_TRAIL)
        if is_goal:
            return tile
        untried_mask = get_move_mask(grid, tile)
        if direction != NO_PARENT:
            untried_mask &= ~(1 << grid.direction_table.opposites[direction])
        while True:
            count_work(&workspace.steps_since_poll, 1)
            if untried_mask:
                direction = find_lowest_bit(untried_mask)
                if not node_states[tile + grid.offsets[direction]] & FROM_START:
                    break
                untried_mask &= untried_mask - 1
                continue
            if query.events:
                log_event(query.events, tile, EVENT_FROM_START)
            direction = node_states[tile] & DIRECTION_MASK
            if direction == NO_PARENT:
                return -1
            tile -= grid.offsets[direction]
            untried_mask = get_move_mask(grid, tile) & ~((2 << direction) - 1)
        tile += grid.offsets[direction]
