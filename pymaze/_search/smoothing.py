"""Converts a path to any-angle waypoints, for `Pathfinder.smooth`."""

from numpy.typing import ArrayLike

from _pymaze.geometry.line_of_sight import find_blocked_segment
from _pymaze.geometry.path_smoothing import smooth_path
from _pymaze.grid.grid_map import GridMap
from pymaze._core.types import PointArray
from pymaze._core.validation import validate_points
from pymaze._search.query import validate_open_tiles

STALE_PATH_HINT = "use a path of the current map"


def smooth_points(grid_map: GridMap, path: ArrayLike) -> PointArray:
    """Return the points of `path` that remain after shortcutting, both endpoints included."""
    if (waypoints := smooth_path(grid_map, path)) is not None:
        return waypoints
    points = validate_points("path", path, grid_map.shape)
    if (waypoints := smooth_path(grid_map, points)) is not None:
        return waypoints
    if not len(points):
        raise ValueError("path has no points; pass at least one")
    segment_index = find_blocked_segment(grid_map, validate_open_tiles(grid_map, "path point", points, STALE_PATH_HINT))
    source, target = map(tuple, points[segment_index : segment_index + 2].tolist())
    raise ValueError(f"path has a wall between {source} and {target}; {STALE_PATH_HINT}")
