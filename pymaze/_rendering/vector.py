"""The parts that SVG and PDF share: wall runs, the background image, and bulk formatting of coordinates."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from pymaze._core.types import BoolArray, IndexArray
from pymaze._rendering.geometry import find_wall_segments
from pymaze._rendering.raster import compute_default_scale, render_background
from pymaze._rendering.scene import Scene

SHAPES_PER_CHUNK = 20_000


def find_wall_runs(scene: Scene) -> tuple[IndexArray, IndexArray]:
    """Return the eastward and the southward runs of wall segments, as rows of `(x, y, length)` between tile centers.

    An isolated wall is an eastward run of length 0.
    """
    wall_mask = scene.wall_mask
    if scene.source_image is not None:
        return np.empty((0, 3), np.intp), np.empty((0, 3), np.intp)
    if scene.style == "lines":
        east_mask, south_mask, interior_mask = find_wall_segments(wall_mask)
        wall_mask = wall_mask > interior_mask
    else:
        east_mask, south_mask = np.zeros((2, *wall_mask.shape), bool)
        east_mask[:, :-1] = wall_mask[:, :-1] & wall_mask[:, 1:]
        covered_mask = _find_covered_tiles(east_mask)
        south_mask[:-1] = (wall_mask[:-1] & wall_mask[1:]) > (covered_mask[:-1] & covered_mask[1:])
    rows, cols = np.nonzero(wall_mask > (_find_covered_tiles(east_mask) | _find_covered_tiles(south_mask.T).T))
    isolated_runs = np.column_stack([cols, rows, np.zeros_like(rows)])
    return np.vstack([_find_runs(east_mask)[:, [1, 0, 2]], isolated_runs]), _find_runs(south_mask.T)


def _find_covered_tiles(segment_mask: BoolArray) -> BoolArray:
    """Return a mask of the tiles at either end of an eastward segment."""
    covered_mask = segment_mask.copy()
    covered_mask[:, 1:] |= segment_mask[:, :-1]
    return covered_mask


def _find_runs(segment_mask: BoolArray) -> IndexArray:
    """Return the row, first column and length of each run. The last column of `segment_mask` must be false."""
    start_indices, stop_indices = np.flatnonzero(np.diff(segment_mask.ravel(), prepend=False)).reshape(-1, 2).T
    return np.column_stack([*np.divmod(start_indices, segment_mask.shape[1]), stop_indices - start_indices])


def render_background_image(scene: Scene) -> Image.Image | None:
    """Return the heat map or the source image of `scene`, or `None` if it has neither."""
    if scene.source_image is None and scene.heat_map is None:
        return None
    # Viewers interpolate an enlarged image. With an even scale, thin walls cover the edges of the heat map.
    min_scale = 2 if scene.style == "lines" else 1
    return render_background(scene, max(compute_default_scale(scene) // 2 * 2, min_scale))


def format_shapes(template: str, shapes: NDArray[Any]) -> Iterator[str]:
    """Apply the %-format `template` to the values of each shape, and yield one string per chunk of shapes."""
    for start_index in range(0, len(shapes), SHAPES_PER_CHUNK):
        chunk = shapes[start_index : start_index + SHAPES_PER_CHUNK]
        yield template * len(chunk) % tuple(chunk.ravel().tolist())
