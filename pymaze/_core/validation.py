"""Converts arguments to the forms that the kernels take, or raises an error that names the parameter and the value."""

import math
import operator
import reprlib
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from numbers import Real
from string.templatelib import Template
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from _pymaze.core.arrays import find_out_of_bounds
from pymaze._core.errors import create_error
from pymaze._core.types import Point, PointArray

MAX_TILE_COUNT = 2**30
AXIS_NAMES = frozendict({2: "(row, col)", 3: "(level, row, col)"})


def format_value(value: object) -> str:
    """Return `value` for an error message: on one line, and truncated if it is long."""
    return reprlib.repr(value.tolist() if isinstance(value, np.generic) else value).replace("\n", " ")


def format_size(shape: Sequence[int], separator: str = "×") -> str:
    """Return `shape` with the width first, as in `31×21`."""
    return separator.join(map(str, reversed(shape)))


def validate_integer(name: str, value: Any, *, minimum: int) -> int:
    if type(value) is not int and (isinstance(value, bool) or not hasattr(value, "__index__") or np.ndim(value)):
        raise TypeError(f"{name} must be an integer, got {format_value(value)}")
    integer = operator.index(value)
    if integer < minimum:
        raise ValueError(f"{name} must be at least {minimum}, got {integer}")
    return integer


def validate_float(name: str, value: Any, *, minimum: float = 0.0, maximum: float | None = None) -> float:
    """Return `value` as a float within the inclusive bounds. Without `maximum`, it must be finite."""
    if type(value) is not float and (isinstance(value, bool) or not isinstance(value, Real)):
        raise TypeError(f"{name} must be a number, got {format_value(value)}")
    try:
        number = float(value)
    except OverflowError:
        number = -math.inf if value < 0 else math.inf
    if maximum is None:
        if not minimum <= number < math.inf:
            raise ValueError(f"{name} must be a finite number of at least {minimum:g}, got {number}")
    elif not minimum <= number <= maximum:
        raise ValueError(f"{name} must be from {minimum:g} to {maximum:g}, got {number}")
    return number


def validate_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}; got {format_value(value)}")
    return value


def validate_tile_count(name: str, shape: Sequence[int]) -> None:
    if (tile_count := math.prod(shape)) > MAX_TILE_COUNT:
        raise ValueError(
            f"{name} has {tile_count:,} tiles (shape {tuple(shape)}) and the limit is 2**30; use a smaller grid"
        )


def convert_array(name: str, value: Any, *, masked_value: float | None = None) -> NDArray[Any]:
    """Convert an array-like to a plain array, without a copy where possible.

    Masked elements become `masked_value`. If that is `None`, a masked element raises `ValueError`.
    """
    try:
        array = _stack_masked_rows(value) if _has_masked_rows(value) else np.asanyarray(value)
    except ValueError:
        raise ValueError(f"{name} has rows of different lengths; give every row the same length") from None
    if type(array) is np.ndarray:
        # pandas converts its nullable dtypes to object arrays.
        return convert_array(name, array.tolist()) if array.dtype == object and _is_foreign_array(value) else array
    if array.dtype.kind not in "biuf" or not np.ma.is_masked(array):
        return np.asarray(array)
    if masked_value is None:
        raise ValueError(f"{name} has masked elements; remove them, or replace them with {name}.filled(value)")
    fill_value = np.asarray(masked_value, np.float32 if math.isinf(masked_value) else np.min_scalar_type(masked_value))
    if array.dtype == bool and masked_value in (0, 1):
        fill_value = fill_value.astype(bool)
    return np.where(np.ma.getmaskarray(array), fill_value, np.asarray(array))


def _is_foreign_array(value: Any) -> bool:
    return hasattr(value, "__array__") and not isinstance(value, np.ndarray)


def _has_masked_rows(value: Any) -> bool:
    """Return whether `value` is a nested list or tuple with a masked array, whose mask `np.asanyarray` drops."""
    if not isinstance(value, list | tuple) or not value:
        return False
    if any(hasattr(row_type, "filled") for row_type in set(map(type, value))):
        return True
    first_row = value[0]
    has_nested_rows = isinstance(first_row, list | tuple) and first_row and hasattr(first_row[0], "__len__")
    return bool(has_nested_rows) and any(map(_has_masked_rows, value))


def _stack_masked_rows(rows: Sequence[Any]) -> NDArray[Any]:
    return np.ma.asarray([_stack_masked_rows(row) if _has_masked_rows(row) else row for row in rows])


def convert_coordinates(name: str, value: Any, ndim: int) -> NDArray[Any]:
    """Convert one point or position, or a collection of them, to an array of any shape and dtype.

    Refuse the inputs that NumPy or iteration would misread: a mapping, a set of scalars, and the tuple of
    per-axis arrays that `np.nonzero` returns.
    """
    if type(value) is np.ndarray:
        return value
    if isinstance(value, tuple):
        if len(value) == ndim and all(getattr(item, "ndim", 0) == 1 for item in value):
            raise ValueError(
                f"{name} is a tuple of {ndim} arrays, like the per-axis indices from np.nonzero; pass one "
                "row per point instead: np.argwhere(mask), np.column_stack(arrays), or a list of points"
            )
    elif isinstance(value, Mapping) or _is_keyed_by_points(value):
        raise TypeError(f"{name} must not be a mapping, whose values would be ignored; pass list({name}.keys())")
    elif isinstance(value, Iterable) and not isinstance(value, list) and not hasattr(value, "__array__"):
        coordinates = convert_array(name, list(value))
        if isinstance(value, Set) and coordinates.ndim == 1 and coordinates.size:
            raise TypeError(f"{name} is a set of numbers, which has no order; pass a tuple")
        return coordinates
    return convert_array(name, value)


def _is_keyed_by_points(value: Any) -> bool:
    """Return whether `value` is a 1-D array with tuples as keys, as a pandas Series with a MultiIndex is."""
    return getattr(value, "ndim", 0) == 1 and hasattr(value, "keys") and isinstance(next(iter(value.keys()), 0), tuple)


def validate_grid(name: str, value: ArrayLike, *, masked_value: float = 1) -> NDArray[Any]:
    """Return a 2-D or 3-D array of real numbers, in any dtype and layout. It may share memory with `value`."""
    grid = value if type(value) is np.ndarray else convert_array(name, value, masked_value=masked_value)
    if grid.dtype.kind not in "biuf":
        hint = "; pass its .grid" if hasattr(value, "grid") else ""
        raise TypeError(f"{name} must be an array of numbers or bools, got {format_value(value)}{hint}")
    if not 2 <= grid.ndim <= 3 or not grid.size:
        raise ValueError(f"{name} must be a 2-D or 3-D array with at least one tile, got shape {grid.shape}")
    if grid.size > MAX_TILE_COUNT:
        validate_tile_count(name, grid.shape)
    return grid


def validate_point(name: str, value: Any, shape: tuple[int, ...]) -> Point:
    """Return a point inside a grid of this `shape`, as a tuple of ints."""
    axis_names, point = AXIS_NAMES[len(shape)], value
    if type(value) is not tuple or set(map(type, value)) != {int}:
        coordinates = convert_coordinates(name, value, len(shape))
        try:
            # NumPy would promote a mixture of uint64 and int to float.
            point = tuple(map(operator.index, value if isinstance(value, tuple | list) else coordinates))
        except TypeError:
            raise TypeError(f"{name} must be a point {axis_names} of integers, got {format_value(value)}") from None
    if len(point) != len(shape):
        raise ValueError(f"{name} must be a point {axis_names} on a {len(shape)}-D grid, got {format_value(point)}")
    if not all(0 <= index < size for index, size in zip(point, shape, strict=True)):
        raise ValueError(f"{name} {point} is outside the grid of shape {shape}; points are {axis_names}, from 0")
    return tuple(point)


def validate_points(name: str, value: Any, shape: tuple[int, ...]) -> PointArray:
    """Return one point or any number of them, all inside the grid, as a new C-ordered `(n, ndim)` array."""
    axis_names = AXIS_NAMES[len(shape)]
    points = convert_coordinates(name, value, len(shape))
    if points.shape[:1] == (0,):
        return np.empty((0, len(shape)), np.int32)
    if points.ndim < 2:
        return np.array([validate_point(name, points if isinstance(value, Iterator) else value, shape)], np.int32)
    if points.ndim > 2 or points.shape[1] != len(shape):
        raise ValueError(
            f"{name} must have one point {axis_names} in each row, as from np.argwhere; got shape {points.shape}"
        )
    if points.dtype.kind not in "iu":
        raise TypeError(f"{name} must hold points {axis_names} of integers, got dtype {points.dtype}")
    points = np.array(points, np.int64, order="C")  # a copy, which another thread cannot change after the check
    if (invalid_index := find_out_of_bounds(points, shape)) >= 0:
        validate_point(name, points[invalid_index], shape)
    return points.astype(np.int32)


def create_wall_error(name: str, point: Point, hint: str | Template = "choose an open tile") -> ValueError:
    axis_names = AXIS_NAMES[len(point)]
    return create_error(ValueError, t"{name} {point} is on a wall (points are {axis_names}, and 0 is open); {hint}")


@contextmanager
def require_extra(extra_name: str, feature_name: str) -> Iterator[None]:
    """Replace an `ImportError` with one that names the extra. Wrap the first use of a lazy import in it."""
    try:
        yield
    except ImportError as error:
        raise ImportError(
            f"{feature_name} requires {error.name}, which is in the {extra_name} extra, pymaze[{extra_name}]; "
            f'in a clone of pymaze, run pip install ".[{extra_name}]"'
        ) from error
