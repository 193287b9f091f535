"""`Field`: a distance field, with the next step toward a goal from every tile."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _pymaze.core.arrays import ravel_points
from _pymaze.search.distance_field import extract_path, get_next_points
from pymaze._core.pickling import restore_state
from pymaze._core.types import BoolArray, PointArray, PointLike
from pymaze._core.validation import create_wall_error, format_size, validate_point, validate_points
from pymaze.path import Path

__all__ = ["Field"]


class Field:
    """The cost from every tile to its nearest goal, from `Pathfinder.field`. Later edits of the map do not change it.

    Attributes:
        distance: A `float64` array in the map's shape, with `inf` on walls and on tiles that reach no goal.

    >>> pymaze.Pathfinder([[0, 0], [1, 0]]).field((1, 1)).distance.tolist()
    [[2.0, 1.0], [inf, 0.0]]
    """

    def __init__(self, distance: NDArray[np.float64], node_states: NDArray[np.uint8], open_mask: BoolArray):
        self.distance = distance
        self._node_states = node_states
        self._open_mask = open_mask

    __setstate__ = restore_state

    def path(self, start: PointLike) -> Path | None:
        """Follow the field from one tile.

        Args:
            start: An open tile.

        Returns:
            A minimum-cost path to the nearest goal, or `None` if there is none.

        Raises:
            ValueError: `start` is outside the map or on a wall.

        >>> pymaze.Pathfinder([[0, 0], [1, 0]]).field((1, 1)).path((0, 0))
        <Path (0, 0) to (1, 1): 2 steps, cost 2>
        """
        shape = self._open_mask.shape
        point = validate_point("start", start, shape)
        if not self._open_mask[point]:
            raise create_wall_error("start", point)
        tile_index = int(np.ravel_multi_index(point, shape))
        if not self._node_states[tile_index]:
            return None
        points = extract_path(self._node_states, shape, tile_index)
        return Path(points, float(self.distance[point]), len(points))

    def step(self, points: ArrayLike) -> PointArray:
        """Move each agent one step toward its nearest goal.

        Args:
            points: One point, or an `(n, ndim)` array of them.

        Returns:
            The next points, in the shape of `points`. An agent on a goal, on a wall or with no path does not move.

        Raises:
            ValueError: A point is outside the map.

        >>> pymaze.Pathfinder([[0, 0], [1, 0]]).field((1, 1)).step([(0, 0), (0, 1)]).tolist()
        [[0, 1], [1, 1]]
        """
        shape = self._open_mask.shape
        agent_points = validate_points("points", points, shape)
        next_points = get_next_points(self._node_states, shape, ravel_points(agent_points, shape))
        return next_points.ravel() if len(agent_points) == 1 and np.ndim(points) == 1 else next_points

    def __repr__(self) -> str:
        size = format_size(self._open_mask.shape)
        return f"<Field {size}: {np.count_nonzero(self.distance < math.inf)} tiles have a path>"
