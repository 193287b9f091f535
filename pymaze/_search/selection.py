"""Converts the `where`, `wall` and `cost` arguments of `Pathfinder.update` to one value per tile index."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _pymaze.core.arrays import ravel_points
from pymaze._core.types import BoolArray, IndexArray
from pymaze._core.validation import (
    AXIS_NAMES,
    convert_array,
    convert_coordinates,
    format_value,
    validate_point,
    validate_points,
)


class Selection:
    """The distinct tiles that `where` selects, as `tile_indices`."""

    def __init__(self, where: Any, shape: tuple[int, ...]):
        self._last_occurrences: IndexArray | None = None
        self._mask: BoolArray | None = None
        axis_selectors = (where,) if isinstance(where, slice) else where
        if isinstance(axis_selectors, tuple) and any(isinstance(selector, slice) for selector in axis_selectors):
            tile_indices = _select_box(axis_selectors, shape)
        elif (coordinates := convert_coordinates("where", where, len(shape))).dtype == bool:
            if coordinates.shape != shape:
                raise ValueError(f"where is a mask of shape {coordinates.shape}; it must have the map's shape, {shape}")
            self._mask, tile_indices = coordinates, np.flatnonzero(coordinates)
        else:
            tile_indices = ravel_points(
                validate_points(
                    "where", coordinates if coordinates.ndim == 2 or isinstance(where, Iterator) else where, shape
                ),
                shape,
            )
            if len(tile_indices) > 1:  # a repeated tile takes its last value
                self._last_occurrences = len(tile_indices) - 1 - np.unique(tile_indices[::-1], return_index=True)[1]
        self._shape = tile_indices.shape
        self.tile_indices: IndexArray = self._flatten_values(tile_indices)

    def broadcast_values(self, name: str, value: ArrayLike, dtype: type, *, masked_value: float) -> NDArray[Any]:
        """Return one value per tile, from a scalar or from an array in the shape of the selection or its mask."""
        values = convert_array(name, value, masked_value=masked_value)
        if values.dtype.kind not in "biuf":
            raise TypeError(f"{name} must be a number or an array of numbers, got {format_value(value)}")
        if self._mask is not None and values.shape == self._mask.shape:
            values = values.ravel()[self.tile_indices]
        result: NDArray[Any] = np.empty(self._shape, dtype)
        try:
            result[...] = values
        except ValueError:
            raise ValueError(
                f"{name} has shape {values.shape}; pass one value, or an array of shape {self._shape}"
            ) from None
        return self._flatten_values(result)

    def _flatten_values(self, values: NDArray[Any]) -> NDArray[Any]:
        return values.ravel() if self._last_occurrences is None else values[self._last_occurrences]


def _select_box(axis_selectors: tuple[Any, ...], shape: tuple[int, ...]) -> IndexArray:
    """Return the tile indices that a tuple of slices and integers selects, in the shape that NumPy would give."""
    if len(axis_selectors) > len(shape):
        raise ValueError(f"where has {len(axis_selectors)} items, but the map's axes are {AXIS_NAMES[len(shape)]}")
    if not all(isinstance(selector, slice | int | np.integer) for selector in axis_selectors):
        raise TypeError(f"where may combine slices only with integers, got {format_value(axis_selectors)}")
    axis_selectors += (slice(None),) * (len(shape) - len(axis_selectors))
    point = validate_point("where", tuple(0 if isinstance(item, slice) else item for item in axis_selectors), shape)
    tile_indices = np.zeros((), np.intp)
    for selector, index, size in zip(axis_selectors, point, shape, strict=True):
        axis_indices = np.arange(*selector.indices(size)) if isinstance(selector, slice) else index
        if isinstance(selector, slice) and (selector.start or 0) < 0 and not np.size(axis_indices):
            raise ValueError(
                f"where has the slice {selector.start}:{selector.stop}, which selects no tile because a negative "
                "start counts from the end of the axis; clamp it with max(start, 0)"
            )
        tile_indices = np.add.outer(tile_indices * size, axis_indices)
    return tile_indices
