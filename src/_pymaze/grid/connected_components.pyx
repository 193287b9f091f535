"""Connected-component labeling: one raster scan with union-find, in an int32 per tile and near-linear time.

The label of a component is its lowest tile index. Each wall is a component of its own.

`label_runs` is the run-based variant (He, Chao and Suzuki, 2008). It needs an int32 per run of tiles instead, which
suits images, whose runs are long.
"""

import numpy as np

cimport numpy as cnp
from libc.stdint cimport uint32_t

from _pymaze.core.directions cimport DOWN, NORTH, NORTHEAST, NORTHWEST, WEST
from _pymaze.core.interrupts cimport count_work
from _pymaze.core.intrinsics cimport find_lowest_bit, select_branchless
from _pymaze.core.union_find cimport find_lowest_root, flatten_lowest_roots, union_lowest_roots
from _pymaze.grid.grid cimport DIAGONAL_NONE, DIAGONAL_SQUEEZE, DiagonalRule, TileIndex
from _pymaze.grid.grid_map cimport GridMap, create_grid_map

cnp.import_array()


cdef struct Run:
    Py_ssize_t start  # the flat index of the first tile
    Py_ssize_t stop  # one past the flat index of the last tile


cdef Py_ssize_t union_components(const Grid* grid, int32_t* parents) except -1 nogil:
    """Fill `parents` with a union-find forest of the components, and return their count."""
    cdef uint32_t backward_mask = (1 << NORTH) | ((grid.ndim == 3) << DOWN), move_mask
    if grid.diagonal_rule == DIAGONAL_SQUEEZE:  # no other diagonal connects tiles that cardinal moves do not
        backward_mask |= (1 << NORTHWEST) | (1 << NORTHEAST)
    cdef TileIndex tile, root = 0, neighbor_root
    cdef Py_ssize_t steps_since_poll = 0, component_count = 0
    cdef bint begins_run
    for tile in range(grid.tile_count):
        count_work(&steps_since_poll, 1)
        begins_run = not grid.move_masks[tile] & (1 << WEST)
        root = parents[tile] = select_branchless(begins_run, tile, root)
        component_count += begins_run
        move_mask = grid.move_masks[tile] & backward_mask
        while move_mask:
            neighbor_root = find_lowest_root(parents, tile + grid.offsets[find_lowest_bit(move_mask)])
            move_mask &= move_mask - 1
            component_count -= root != neighbor_root
            root = union_lowest_roots(parents, root, neighbor_root)
    return component_count


cdef object compute_component_labels(const Grid* grid):
    """Return a flat int32 array with the label of each tile. The grid must have its move masks."""
    labels = np.empty(grid.tile_count, np.int32)
    cdef int32_t* parents = <int32_t*>cnp.PyArray_DATA(labels)
    with nogil:
        union_components(grid, parents)
        flatten_lowest_roots(parents, grid.tile_count)
    return labels


def label_components(cnp.ndarray walls not None, DiagonalRule diagonal_rule=DIAGONAL_NONE):
    """Return the label of each tile of the validated grid `walls`, in its shape."""
    cdef GridMap grid_map = create_grid_map(walls, None, diagonal_rule, 0, is_single_use=True)
    with nogil:
        grid_map.compute_all_move_masks()
    return compute_component_labels(&grid_map.grid).reshape(grid_map.shape)


def label_runs(runs, Py_ssize_t row_stride):
    """Return an int32 label for each run: the lowest run index in its 4-connected component.

    A run is a half-open range of flat indices within one row, and `runs` has them in ascending order, in shape (n, 2).
    `row_stride` must exceed the row length, so that runs in consecutive rows are never contiguous.
    """
    cdef cnp.ndarray bounds = np.ascontiguousarray(runs, np.intp).reshape(-1, 2)
    cdef const Run* run_data = <const Run*>cnp.PyArray_DATA(bounds)
    cdef Py_ssize_t run_count = len(bounds), steps_since_poll = 0
    labels = np.empty(run_count, np.int32)
    cdef int32_t* parents = <int32_t*>cnp.PyArray_DATA(labels)
    cdef int32_t run, root, neighbor, first_neighbor = 0  # the neighbors of a run are a range of runs in the row above
    with nogil:
        for run in range(run_count):
            count_work(&steps_since_poll, 1)
            root = parents[run] = run
            while first_neighbor < run and run_data[first_neighbor].stop <= run_data[run].start - row_stride:
                first_neighbor += 1
            neighbor = first_neighbor
            while neighbor < run and run_data[neighbor].start < run_data[run].stop - row_stride:
                root = union_lowest_roots(parents, root, find_lowest_root(parents, neighbor))
                neighbor += 1
        flatten_lowest_roots(parents, run_count)
    return labels
