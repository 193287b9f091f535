"""Counts the cells, dead ends, junctions, cycles and components of mazes from their move masks, in near-linear time.

One GridMap and one int32 union-find array are reused for every maze. Cycles are edges - nodes + components.
"""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t

from _pymaze.core.directions cimport DOWN, EAST, NORTH, SOUTH, UP, WEST
from _pymaze.core.interrupts cimport count_work
from _pymaze.grid.connected_components cimport union_components
from _pymaze.grid.grid cimport DIAGONAL_NONE, Grid, TileIndex
from _pymaze.grid.grid_map cimport GridMap, create_grid_map


cdef struct FeatureCounts:  # one row of the result
    int64_t cells, dead_ends, junctions, cycles, components


def count_maze_features(const uint8_t[:, ::1] open_masks, tuple shape):
    """Return a row of `FeatureCounts` for each row of `open_masks`, which is a flattened grid of this `shape`."""
    cdef GridMap grid_map = create_grid_map(np.zeros(shape, bool), None, DIAGONAL_NONE, 0, is_single_use=False)
    cdef const Grid* grid = &grid_map.grid
    result = np.zeros((open_masks.shape[0], 5), np.int64)
    cdef int64_t[:, ::1] rows = result
    cdef int32_t[::1] parents = np.empty(grid.tile_count, np.int32)
    cdef FeatureCounts* counts
    cdef Py_ssize_t i, tile, steps_since_poll = 0, move_count, open_count
    with nogil:
        for i in range(open_masks.shape[0]):
            count_work(&steps_since_poll, grid.tile_count)
            grid_map.load_open_mask(&open_masks[i, 0])
            grid_map.compute_all_move_masks()
            counts = <FeatureCounts*>&rows[i, 0]
            count_cells(grid, 2 if is_cell_aligned(grid) else 1, counts)
            move_count = open_count = 0
            for tile in range(grid.tile_count):
                move_count += grid.direction_table.popcounts[grid.move_masks[tile]]
                open_count += grid.open_mask[tile]
            counts.components = union_components(grid, &parents[0]) - (grid.tile_count - open_count)
            counts.cycles = move_count // 2 - open_count + counts.components
    return result


cdef inline uint8_t get_required_moves(Py_ssize_t index, Py_ssize_t size, int forward, int backward) noexcept nogil:
    """Return the moves along one axis that an open tile must have if it is a passage between cells."""
    return 0 if index & 1 else ((index < size - 1) << forward) | ((index > 0) << backward)


cdef bint is_cell_aligned(const Grid* grid) noexcept nogil:
    """Whether every open tile that is not a cell lies between two open tiles, or is an opening in the outer wall."""
    cdef Py_ssize_t level, row, col, width = grid.width
    cdef TileIndex row_start
    cdef uint8_t row_moves, required_moves, missing_moves = 0
    if not (grid.depth & grid.height & width & 1) or min(grid.height, width) < 3 or grid.open_mask[0]:
        return False
    for level in range(grid.depth):
        for row in range(grid.height):
            row_start = (level * grid.height + row) * width
            row_moves = get_required_moves(row, grid.height, SOUTH, NORTH)
            row_moves |= get_required_moves(level, grid.depth, UP, DOWN)
            for col in range(width):
                required_moves = row_moves | get_required_moves(col, width, EAST, WEST)
                missing_moves |= required_moves & ~grid.move_masks[row_start + col] & -grid.open_mask[row_start + col]
    return not missing_moves


cdef void count_cells(const Grid* grid, Py_ssize_t pitch, FeatureCounts* counts) noexcept nogil:
    """Count the cells, dead ends and junctions among the tiles at every `pitch`-th index along each axis."""
    cdef Py_ssize_t level, row, col, line, cell_count = 0, dead_end_count = 0, junction_count = 0, offset = pitch - 1
    cdef TileIndex tile
    cdef uint8_t degree
    for level in range(max(grid.depth // pitch, 1)):
        for row in range(grid.height // pitch):
            line = (level * pitch + offset) * (grid.depth > 1) * grid.height + row * pitch + offset
            for col in range(grid.width // pitch):
                tile = line * grid.width + col * pitch + offset
                degree = grid.direction_table.popcounts[grid.move_masks[tile]]
                cell_count += grid.open_mask[tile]
                dead_end_count += degree == 1
                junction_count += degree > 2
    counts.cells, counts.dead_ends, counts.junctions = cell_count, dead_end_count, junction_count
