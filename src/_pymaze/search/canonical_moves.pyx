"""The pruning rules of jump point search for each diagonal rule, as tables that are computed once at import.

A move from a tile is pruned if the tile's predecessor reaches the same target without it, at a lower cost or at the
same cost with the diagonal step first. The others are canonical: they lead to the natural and the forced neighbors.
"""

from _pymaze.core.directions cimport SOUTHEAST, Coordinates, get_direction_table
from _pymaze.grid.grid cimport DIAGONAL_CUT, DIAGONAL_SQUEEZE, DIAGONAL_STRICT

cdef uint8_t canonical_moves[3][NO_ARRIVAL + 1][NEIGHBORHOOD_COUNT]


cdef const uint8_t* get_canonical_moves(DiagonalRule diagonal_rule) noexcept nogil:
    """Return the direction masks of the legal canonical moves, at `arrival * NEIGHBORHOOD_COUNT + neighborhood`."""
    return canonical_moves[<int>diagonal_rule - <int>DIAGONAL_STRICT][0]


cdef inline int get_diagonals(int first_cardinals, int second_cardinals) noexcept:
    """Return the mask of the diagonal directions that have one component in each mask of cardinal directions."""
    cdef int diagonals = first_cardinals & ((second_cardinals * 0b1_0001) >> 1)
    diagonals |= second_cardinals & ((first_cardinals * 0b1_0001) >> 1)
    return diagonals << SOUTHEAST


cdef int compute_open_neighbors(int neighborhood) noexcept:
    cdef int direction, open_neighbors = 0
    cdef Coordinates step
    for direction in range(8):
        step = get_direction_table(2).steps[direction]
        open_neighbors |= ((neighborhood >> (3 * step.row + step.col + 4)) & 1) << direction
    return open_neighbors


cdef int compute_legal_moves(int open_neighbors, DiagonalRule diagonal_rule) noexcept:
    cdef int cardinals = open_neighbors & 0b1111
    if diagonal_rule == DIAGONAL_SQUEEZE:
        return open_neighbors
    if diagonal_rule == DIAGONAL_CUT:
        return cardinals | (open_neighbors & get_diagonals(cardinals, 0b1111))
    return cardinals | (open_neighbors & get_diagonals(cardinals, cardinals))


cdef int compute_unpruned_moves(int open_neighbors, int arrival, DiagonalRule diagonal_rule) noexcept:
    cdef int forward, backward, sides, side, forced = 0
    if arrival == NO_ARRIVAL:
        return 0xFF
    forward = 1 << arrival if arrival < SOUTHEAST else (1 << (arrival % 4)) | (1 << ((arrival + 1) % 4))
    backward = ((forward * 0b1_0001) >> 2) & 0b1111
    sides = backward if arrival >= SOUTHEAST else 0b1111 ^ forward ^ backward
    if diagonal_rule != DIAGONAL_STRICT:  # a path may turn diagonally around an adjacent wall
        forced = get_diagonals(forward, sides & ~open_neighbors)
    elif arrival < SOUTHEAST:  # a path may turn once it has passed a wall
        for side in range(4):
            if sides & open_neighbors & (1 << side) and not open_neighbors & get_diagonals(backward, 1 << side):
                forced |= (1 << side) | get_diagonals(forward, 1 << side)
    return (1 << arrival) | forward | forced


cdef void fill_canonical_moves(DiagonalRule diagonal_rule) noexcept:
    cdef uint8_t* table = <uint8_t*>get_canonical_moves(diagonal_rule)
    cdef int neighborhood, open_neighbors, legal_moves, arrival
    for neighborhood in range(NEIGHBORHOOD_COUNT):
        open_neighbors = compute_open_neighbors(neighborhood)
        legal_moves = compute_legal_moves(open_neighbors, diagonal_rule)
        for arrival in range(NO_ARRIVAL + 1):
            table[arrival * NEIGHBORHOOD_COUNT + neighborhood] = (
                legal_moves & compute_unpruned_moves(open_neighbors, arrival, diagonal_rule)
            )


fill_canonical_moves(DIAGONAL_STRICT)
fill_canonical_moves(DIAGONAL_CUT)
fill_canonical_moves(DIAGONAL_SQUEEZE)
