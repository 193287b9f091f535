"""Bidirectional breadth-first search for graphs with few cycles, in one FIFO queue. O(explored nodes) time.

A level of such a search has few nodes, so a loop over one level ends unpredictably, and one side alone is limited by
the latency of its loads. Here the levels of the two sides alternate in one queue, and nothing marks their ends.

A queue entry is a PackedEntry: a move, whose target may be visited already. Visiting a node ORs the state of that
entry into its move mask, so the search needs no other memory per node, and the graph serves one search only. A second
entry for the node appends no successor, so the inner loop has no unpredictable branch.
"""

from libc.string cimport memmove

from _pymaze.core.buffer cimport reserve_buffer
from _pymaze.core.event_log cimport EVENT_FROM_GOAL, EVENT_FROM_START, log_event
from _pymaze.core.interrupts cimport count_work
from _pymaze.grid.grid cimport PackedEntry, get_entry_node, get_entry_state, pack_entry
from _pymaze.search.bfs cimport get_unvisited_bits
from _pymaze.search.workspace cimport (
    FROM_GOAL, FROM_START, MIN_VISITED_STATE, SEARCH_FOUND, SEARCH_NO_PATH, SearchResult,
)

cdef enum:
    SIDE_MASK = FROM_START | FROM_GOAL
    REVERSE = 2  # the XOR of a direction and its opposite
    MAX_SUCCESSOR_COUNT = 3  # of an entry
    MAX_SOURCE_MOVE_COUNT = 16
    MIN_ENTRIES_PER_CHUNK = 512  # after each chunk, the pending entries move to the front of the queue


cdef struct MoveQueue:
    PackedEntry* head  # the next entry
    PackedEntry* tail  # the end of the entries
    Py_ssize_t offsets[4]  # the change of the node index for a move in each direction
    # For each move mask, what each of its moves adds to the node and side of the parent, and the number of moves.
    PackedEntry successors[MAX_SUCCESSOR_COUNT][MOVES_MASK]
    Py_ssize_t successor_counts[MOVES_MASK]


cdef SearchStatus run_fifo_bfs(FifoSearch* search, Workspace* workspace, EventBuffer* events) except SEARCH_ERROR nogil:
    """Store a shortest path in `workspace.result`. That and `events` refer to nodes, not to tiles."""
    cdef MoveQueue queue
    cdef SearchResult* result = &workspace.result
    cdef Py_ssize_t pending_count, chunk_size, previous_count
    initialize_successors(&queue, search.row_length)
    result.step_count = result.explored_count = 0
    if push_sources(search, workspace, &queue, events):
        return SEARCH_FOUND
    while has_both_sides(&queue):
        pending_count, previous_count = queue.tail - queue.head, result.explored_count
        chunk_size = 1 if events else MIN_ENTRIES_PER_CHUNK + 2 * pending_count
        count_work(&workspace.steps_since_poll, chunk_size)
        memmove(workspace.frontier.data, queue.head, pending_count * sizeof(PackedEntry))
        reserve_buffer(&workspace.frontier, pending_count + MAX_SUCCESSOR_COUNT * chunk_size, sizeof(PackedEntry))
        queue.head = <PackedEntry*>workspace.frontier.data
        queue.tail = queue.head + pending_count
        if expand_entries(search.node_states, &queue, chunk_size, &result.explored_count):
            return join_half_paths(search, &queue, result)
        if events and result.explored_count > previous_count:
            log_visit(events, (queue.head - 1)[0])
    return SEARCH_NO_PATH


cdef inline void initialize_successors(MoveQueue* queue, Py_ssize_t row_length) noexcept nogil:
    cdef int direction, move_mask, other_moves, i
    cdef PackedEntry move
    queue.offsets[:] = [1, row_length, -1, -row_length]
    queue.successor_counts[0] = 0
    for i in range(MAX_SUCCESSOR_COUNT):
        queue.successors[i][0] = 0
    for direction in reversed(range(4)):  # each mask is its lowest direction followed by a mask of higher ones
        move = pack_entry(
            queue.offsets[direction], (direction << DIRECTION_SHIFT) | (MOVES_MASK ^ (1 << (direction ^ REVERSE)))
        )
        for i in range(8 >> direction):
            other_moves = i << (direction + 1)
            move_mask = other_moves | (1 << direction)
            if move_mask != MOVES_MASK:
                queue.successors[0][move_mask] = move
                queue.successors[1][move_mask] = queue.successors[0][other_moves]
                queue.successors[2][move_mask] = queue.successors[1][other_moves]
                queue.successor_counts[move_mask] = queue.successor_counts[other_moves] + 1


cdef inline PackedEntry* append_moves(const MoveQueue* queue, PackedEntry* tail, PackedEntry base,
                                      size_t move_mask) noexcept nogil:
    """Append the at most three moves of `move_mask`, and return the new `tail`. It always writes three entries."""
    cdef Py_ssize_t i, successor_count = queue.successor_counts[move_mask]
    for i in range(MAX_SUCCESSOR_COUNT):
        tail[i] = base + queue.successors[i][move_mask]
    return tail + successor_count


cdef int push_sources(FifoSearch* search, Workspace* workspace, MoveQueue* queue, EventBuffer* events) except -1 nogil:
    """Visit the sources and enqueue their moves. Return True if one belongs to both sides, and is the whole path."""
    cdef Py_ssize_t i, node
    cdef uint8_t side, state
    reserve_buffer(&workspace.frontier, MAX_SOURCE_MOVE_COUNT + MAX_SUCCESSOR_COUNT, sizeof(PackedEntry))
    queue.head = queue.tail = <PackedEntry*>workspace.frontier.data
    for i in range(4):
        node, side = search.sources[i], FROM_START if i < 2 else FROM_GOAL
        state = search.node_states[node]
        if state == side:
            continue
        if state >= MIN_VISITED_STATE:
            workspace.result.start = search.last_node = node
            return True
        queue.tail = append_moves(queue, queue.tail, pack_entry(node, side), state & 0b0011)
        queue.tail = append_moves(queue, queue.tail, pack_entry(node, side), state & 0b1100)
        search.node_states[node] = side
        workspace.result.explored_count += 1
        if events:
            log_visit(events, pack_entry(node, side))
    return False


cdef inline int log_visit(EventBuffer* events, PackedEntry entry) except -1 nogil:
    return log_event(events, get_entry_node(entry), EVENT_FROM_START if entry & FROM_START else EVENT_FROM_GOAL)


cdef inline bint has_both_sides(const MoveQueue* queue) noexcept nogil:
    cdef const PackedEntry* entry = queue.head
    while entry != queue.tail and entry[0] & queue.head[0] & SIDE_MASK:
        entry += 1
    return entry != queue.tail


cdef inline bint expand_entries(uint8_t* node_states, MoveQueue* queue, Py_ssize_t max_count,
                                Py_ssize_t* explored_count) noexcept nogil:
    """Expand at most `max_count` entries. Return True with `queue.head` at one whose target the other side visited.

    The two sides were disjoint before the level of that entry, so it lies on a shortest path.
    """
    cdef PackedEntry* head = queue.head
    cdef PackedEntry* tail = queue.tail
    cdef const PackedEntry* end = head + max_count
    cdef PackedEntry entry
    cdef Py_ssize_t state, unvisited_bits, visited_count = 0
    while head != tail and head != end:
        entry = head[0]
        state = node_states[get_entry_node(entry)]
        if state & ~entry & SIDE_MASK:
            break
        head += 1
        unvisited_bits = get_unvisited_bits(state)
        visited_count -= unvisited_bits
        node_states[get_entry_node(entry)] = state | (entry & unvisited_bits)
        tail = append_moves(queue, tail, entry & ~(DIRECTION_BITS | MOVES_MASK), state & entry & unvisited_bits)
    explored_count[0] += visited_count
    queue.head, queue.tail = head, tail
    return head != tail and head != end


cdef SearchStatus join_half_paths(FifoSearch* search, const MoveQueue* queue,
                                  SearchResult* result) except SEARCH_ERROR nogil:
    """Store the path through the move at `queue.head`."""
    cdef const uint8_t* node_states = search.node_states
    cdef PackedEntry meeting_move = queue.head[0]
    cdef uint8_t direction = get_parent_direction(get_entry_state(meeting_move)), backward_state
    cdef Py_ssize_t backward_node = get_entry_node(meeting_move)
    cdef Py_ssize_t forward_node = backward_node - queue.offsets[direction]
    if meeting_move & FROM_GOAL:
        forward_node, backward_node, direction = backward_node, forward_node, direction ^ REVERSE

    # The levels alternate, so the forward half with the meeting move has one or two more moves than the backward half.
    # Each half is a chain of dependent loads. Interleaving the two hides the latency of one, and a byte holds a
    # direction of each until their length is known.
    cdef Py_ssize_t i, pair_count = 0
    cdef uint8_t forward_direction
    while (backward_state := node_states[backward_node]) & MOVES_MASK:
        forward_direction = get_parent_direction(node_states[forward_node])
        forward_node -= queue.offsets[forward_direction]
        backward_node -= queue.offsets[get_parent_direction(backward_state)]
        reserve_buffer(&result.directions, pair_count + 1, 1)
        (<uint8_t*>result.directions.data)[pair_count] = forward_direction | (backward_state & DIRECTION_BITS)
        pair_count += 1
    cdef Py_ssize_t forward_count = pair_count + ((meeting_move & FROM_GOAL) != 0)
    result.step_count = forward_count + 1 + pair_count
    reserve_buffer(&result.directions, result.step_count, 1)
    cdef uint8_t* directions = <uint8_t*>result.directions.data
    if forward_count > pair_count:
        directions[pair_count] = get_parent_direction(node_states[forward_node])
        forward_node -= queue.offsets[directions[pair_count]]
    directions[forward_count] = direction
    for i in range(pair_count):
        directions[forward_count + 1 + i] = get_parent_direction(directions[i]) ^ REVERSE
    for i in range((forward_count + 1) // 2):
        directions[i], directions[forward_count - 1 - i] = directions[forward_count - 1 - i] & 3, directions[i] & 3
    result.start, search.last_node = forward_node, backward_node
    return SEARCH_FOUND
