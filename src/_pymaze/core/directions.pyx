"""The direction tables for 2-D and 3-D grids, computed once at import."""

from itertools import product

from libc.math cimport sqrt

PLANAR_STEPS = [(0, 0, 1), (0, 1, 0), (0, 0, -1), (0, -1, 0)]
STEPS_BY_LENGTH = sorted(product((-1, 0, 1), repeat=3), key=lambda step: step.count(0), reverse=True)
# For each number of dimensions, the (level, row, col) step of each direction.
DIRECTION_STEPS = {
    2: [*PLANAR_STEPS, (0, 1, 1), (0, 1, -1), (0, -1, -1), (0, -1, 1)],
    3: [*PLANAR_STEPS, (1, 0, 0), (-1, 0, 0), *STEPS_BY_LENGTH[7:]],
}

cdef DirectionTable direction_tables[2]


cdef const DirectionTable* get_direction_table(int ndim) noexcept nogil:
    return &direction_tables[ndim - 2]


cdef void fill_direction_table(DirectionTable* table, list steps, int cardinal_mask):
    for direction, step in enumerate(steps):
        table.steps[direction] = Coordinates(step[0], step[1], step[2])
        table.lengths[direction] = sqrt(3 - step.count(0))
        table.opposites[direction] = steps.index(tuple([-component for component in step]))
        if step.count(0) == 2:
            table.non_reversing_masks[direction] = cardinal_mask ^ (1 << table.opposites[direction])
            table.lower_axis_masks[direction] = 0b1111 if step[0] else 0b0101 if step[1] else 0
            continue
        for axis in range(3):
            if step[axis]:
                table.via_directions[direction] = steps.index((*step[:axis], 0, *step[axis + 1:]))
                table.final_directions[direction] = steps.index((0,) * axis + (step[axis],) + (0,) * (2 - axis))
                table.component_masks[direction] |= 1 << table.via_directions[direction]
    table.non_reversing_masks[7] = cardinal_mask
    for direction_mask in range(64):
        table.popcounts[direction_mask] = bin(direction_mask).count("1")


fill_direction_table(&direction_tables[0], DIRECTION_STEPS[2], 0b1111)
fill_direction_table(&direction_tables[1], DIRECTION_STEPS[3], 0b11_1111)
