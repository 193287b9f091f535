"""Moves a shortest path through the pixels of an image, which touches every corner, to the corridor centerline."""

import itertools

import numpy as np
from numpy.typing import NDArray

from _pymaze.geometry.distance_transform import compute_squared_distances
from pymaze._core.types import BoolArray, IndexArray, PointArray
from pymaze.pathfinder import Pathfinder, solve

MAX_SAMPLE_COUNT = 64
MAX_SCAN_PIXELS = 256  # on each side of a sample
MIN_CORRIDOR_WIDTH_PIXELS = 3  # a narrower corridor has no pixel that is farther from the walls than the others
MIN_BLOCK_SIDE_PIXELS = 256
MAX_UINT8 = 255


def estimate_corridor_width(wall_mask: BoolArray, points: PointArray) -> int:
    """Return the corridor width in pixels at `points`: a low quantile, because samples at turns overestimate it."""
    widths = sorted(
        min(_measure_open_run(wall_mask[row], col), _measure_open_run(wall_mask[:, col], row))
        for row, col in points[:: len(points) // MAX_SAMPLE_COUNT + 1].tolist()
    )
    return widths[len(widths) // 6]


def _measure_open_run(line_mask: BoolArray, index: int) -> int:
    """Return the length of the run of false elements that contains `index`."""
    sides = line_mask[index::-1][:MAX_SCAN_PIXELS], line_mask[index:][:MAX_SCAN_PIXELS]
    return sum(int(side.argmax()) or len(side) for side in sides) - 1


def compute_centerline(wall_mask: BoolArray, path_points: PointArray, corridor_width: int) -> PointArray:
    """Return a polyline with the same endpoints as `path_points`, through the centers of the same corridors."""
    if (
        corridor_width < MIN_CORRIDOR_WIDTH_PIXELS
        or len(path_points) < 3
        or np.abs(np.diff(path_points, axis=0)).max() > 1
    ):
        return path_points
    centerline = _compute_rectilinear_centerline(wall_mask, path_points)
    return _search_centerline(wall_mask, path_points, corridor_width) if centerline is None else centerline


def _compute_rectilinear_centerline(wall_mask: BoolArray, path_points: PointArray) -> PointArray | None:
    """Return the exact centerline, or `None` unless merging equal rows and columns gives corridors one tile wide."""
    row_starts = _find_run_starts(wall_mask)
    col_starts = _find_run_starts(wall_mask[row_starts].T)
    merged_mask = wall_mask[row_starts][:, col_starts]
    axis_bounds = np.append(row_starts, wall_mask.shape[0]), np.append(col_starts, wall_mask.shape[1])
    rows, cols = (
        np.repeat(np.arange(len(bounds) - 1), np.diff(bounds))[pixel_indices]
        for bounds, pixel_indices in zip(axis_bounds, path_points.T, strict=True)
    )
    moved_mask = np.append(1, np.diff(rows) | np.diff(cols)).astype(bool)
    rows, cols = rows[moved_mask], cols[moved_mask]
    padded_mask = np.pad(merged_mask, 1, constant_values=True)
    pair_mask = padded_mask[1:] | padded_mask[:-1]
    corner_mask = pair_mask[:, 1:] | pair_mask[:, :-1]  # whether any of the four tiles at a corner is a wall
    if not all(corner_mask[rows + row_offset, cols + col_offset].all() for row_offset, col_offset in np.ndindex(2, 2)):
        return None
    centers = np.column_stack(
        [
            (bounds[indices] + bounds[indices + 1] - 1) // 2
            for bounds, indices in zip(axis_bounds, (rows, cols), strict=True)
        ]
    ).astype(np.int32)
    if len(centers) == 1:
        return path_points[[0, -1]]
    start_segment = _connect_endpoint(path_points[0], centers[0], centers[1])
    goal_segment = _connect_endpoint(path_points[-1], centers[-1], centers[-2])
    return np.vstack([start_segment, centers[1:-1], goal_segment[::-1]])


def _find_run_starts(mask: BoolArray) -> IndexArray:
    """Return the index of the first row in each run of equal rows."""
    return np.append(0, np.flatnonzero((mask[1:] != mask[:-1]).any(axis=1)) + 1)


def _connect_endpoint(endpoint: PointArray, center: PointArray, next_center: PointArray) -> PointArray:
    """Return `endpoint` and its projection onto the axis-aligned line through `center` and `next_center`."""
    return np.array([endpoint, np.where(center == next_center, center, endpoint)])


def _search_centerline(wall_mask: BoolArray, path_points: PointArray, corridor_width: int) -> PointArray:
    """Search again near `path_points`, with costs that increase toward the walls. Supports walls of any shape."""
    search_mask = Pathfinder(wall_mask).field(path_points).distance <= corridor_width
    clearances = _compute_clearances(wall_mask, search_mask, min(corridor_width * 3 // 4, MAX_UINT8))
    relative_proximities = clearances.max() / np.arange(1, MAX_UINT8 + 2)
    cost_by_clearance = np.minimum(relative_proximities**2 * 4 + 1, MAX_UINT8).astype(np.uint8)
    path = solve(~search_mask, path_points[0], path_points[-1], diagonal=True, cost=cost_by_clearance[clearances])
    if path is None:  # `path_points` passes between two diagonally adjacent walls
        return path_points

    # Apply a moving average to each point that it displaces by less than the point's clearance.
    points = path.points
    radius = corridor_width // 3
    window_size = 2 * radius + 1
    sums = np.pad(points, [(radius + 1, radius), (0, 0)], "edge").cumsum(axis=0)
    averages = np.rint((sums[window_size:] - sums[: len(points)]) / window_size).astype(np.int32)
    movable_mask = np.abs(averages - points).sum(axis=1) < clearances[tuple(points.T)]
    movable_mask[[0, -1]] = False
    return np.where(movable_mask[:, None], averages, points)


def _compute_clearances(wall_mask: BoolArray, search_mask: BoolArray, max_clearance: int) -> NDArray[np.uint8]:
    """Return each pixel's rounded distance to the nearest wall, up to `max_clearance`.

    The transform needs 8 bytes per pixel, so it runs on blocks. Blocks outside `search_mask` remain 0.
    """
    clearances = np.zeros(wall_mask.shape, np.uint8)
    rounded_roots = np.rint(np.sqrt(np.arange(max_clearance**2 + 1))).astype(np.uint8)
    block_side = max(MIN_BLOCK_SIDE_PIXELS, 8 * max_clearance)
    for top, left in itertools.product(*(range(0, size, block_side) for size in wall_mask.shape)):
        block = np.s_[top : top + block_side, left : left + block_side]
        if search_mask[block].any():
            top_margin, left_margin = min(top, max_clearance), min(left, max_clearance)
            extent = block_side + max_clearance
            squared_distances = compute_squared_distances(
                wall_mask[top - top_margin : top + extent, left - left_margin : left + extent]
            )[top_margin:, left_margin:]
            clearances[block] = rounded_roots.take(squared_distances[:block_side, :block_side], mode="clip")
    return clearances
