"""Finds the eligible tiles with the minimum Euclidean distance to a set of points, for `closest=True`."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from _pymaze.core.arrays import ravel_points
from _pymaze.geometry.distance_transform import INFINITE_SQUARED_DISTANCE, compute_squared_distances
from pymaze._core.types import BoolArray, IndexArray, PointArray


def find_nearest_tiles(
    points: PointArray, shape: tuple[int, ...], get_eligible_mask: Callable[[tuple[slice, ...]], BoolArray]
) -> IndexArray:
    """Return the tile indices of all eligible tiles at the minimum distance from any of `points`.

    The search window around `points` grows until it provably contains them.
    """
    box_min, box_max, radius = points.min(axis=0).tolist(), points.max(axis=0).tolist(), 2
    while True:
        window = tuple(
            slice(max(low - radius, 0), min(high + radius + 1, size))
            for low, high, size in zip(box_min, box_max, shape, strict=True)
        )
        window_origin = np.array([axis_slice.start for axis_slice in window], np.int32)
        eligible_mask = get_eligible_mask(window)
        if eligible_mask.any():
            squared_distances = _compute_point_distances(points - window_origin, eligible_mask.shape)
            squared_distances[~eligible_mask] = INFINITE_SQUARED_DISTANCE
            minimum = int(squared_distances.min())
            if minimum <= radius**2 or eligible_mask.shape == shape:
                return ravel_points(np.argwhere(squared_distances == minimum).astype(np.int32) + window_origin, shape)
            radius = math.isqrt(minimum) + 1
        elif eligible_mask.shape == shape:
            return np.empty(0, np.intp)
        else:
            radius *= 2


def _compute_point_distances(points: PointArray, shape: tuple[int, ...]) -> NDArray[np.int64]:
    """Return the squared distance from each tile to the nearest of `points`."""
    if len(points) == 1:
        terms = [(np.arange(size, dtype=np.int64) - index) ** 2 for size, index in zip(shape, points[0], strict=True)]
        return np.asarray(sum(np.ix_(*terms)))
    source_mask = np.zeros(shape, bool)
    source_mask[tuple(points.T)] = True
    return compute_squared_distances(source_mask)
