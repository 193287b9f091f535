"""Caves from a majority-rule cellular automaton (Johnson, Yannakakis and Togelius, 2010), connected by corridors.

The cell labels hold the current and the next open mask, each with a zeroed border. Near-linear time in the cells.
"""

from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memset

from _pymaze.core.directions cimport EAST, SOUTH
from _pymaze.core.interrupts cimport count_work
from _pymaze.core.rng cimport next_bounded
from _pymaze.generators.cell_grid cimport (
    CELL_EXCLUDED, LEAVES_UNUSED_CELLS, SUPPORTS_MASK, CellGrid, CellIndex, create_generator, reserve_cell_labels,
)
from _pymaze.generators.rooms cimport connect_regions

cdef enum:
    INITIAL_OPEN_PERCENT = 54
    ITERATION_COUNT = 3
    MIN_OPEN_COUNT = 5  # in its 3×3 neighborhood, for a cell to be open after an iteration


cdef int carve_maze(CellGrid* cell_grid) except -1 nogil:
    cdef Py_ssize_t row_stride = cell_grid.strides[1], index_count = cell_grid.index_count, _
    cdef Py_ssize_t margin = row_stride + 1, mask_size = index_count + 2 * margin
    cdef const uint8_t* passages = cell_grid.passages
    cdef void* storage = memset(reserve_cell_labels(cell_grid, 2 * mask_size, 1), 0, 2 * mask_size)
    cdef uint8_t* open_mask = <uint8_t*>storage + margin
    cdef uint8_t* next_open_mask = open_mask + mask_size
    cdef uint8_t open_count
    cdef uint64_t rng_state = cell_grid.rng_state
    cdef CellIndex cell
    for cell in range(index_count):
        open_mask[cell] = (next_bounded(&rng_state, 100) < INITIAL_OPEN_PERCENT) & (passages[cell] != CELL_EXCLUDED)
    cell_grid.rng_state = rng_state
    for _ in range(ITERATION_COUNT):
        count_work(&cell_grid.steps_since_poll, index_count)
        for cell in range(index_count):
            open_count = (
                sum_triple(open_mask + cell - row_stride)
                + sum_triple(open_mask + cell)
                + sum_triple(open_mask + cell + row_stride)
            )
            next_open_mask[cell] = (open_count >= MIN_OPEN_COUNT) & (passages[cell] != CELL_EXCLUDED)
        open_mask, next_open_mask = next_open_mask, open_mask
    for cell in range(index_count):
        if open_mask[cell]:
            cell_grid.passages[cell] = (open_mask[cell + 1] << EAST) | (open_mask[cell + row_stride] << SOUTH)
    return connect_regions(cell_grid)


cdef inline uint8_t sum_triple(const uint8_t* center) noexcept nogil:
    return (center - 1)[0] + center[0] + center[1]


GENERATOR = create_generator(carve_maze, flags=SUPPORTS_MASK | LEAVES_UNUSED_CELLS)
