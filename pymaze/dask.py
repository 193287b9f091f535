"""Batches that exceed the memory of one machine, as lazy Dask arrays. Requires the `dask` extra."""

import copy
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray
lazy import dask.array as da

from pymaze._core.validation import require_extra, validate_integer
from pymaze._generation.spec import MazeSpec
from pymaze.batch import generate_batch as generate_eager_batch
from pymaze.batch import validate_batch_arguments

__all__ = ["generate_batch"]

DEFAULT_CHUNK_BYTES = 2**25

type DaskArray = da.Array  # evaluated on demand, so `inspect.signature` does not import Dask


def __dir__() -> list[str]:
    # `help` reads every listed attribute, and reading `da` imports Dask.
    return __all__


def generate_batch(
    count: int,
    width: int,
    height: int,
    *,
    seed: int,
    chunk: int | None = None,
    first: int = 0,
    dtype: DTypeLike = "int32",
    **options: Any,
) -> DaskArray:
    """Return the `grids` of `pymaze.generate_batch` as a Dask array, whose chunks are generated on demand.

    Args:
        count: The number of mazes.
        width: As in `generate`.
        height: As in `generate`.
        seed: The seed of the batch. It is required, because Dask may compute a chunk more than once.
        chunk: The number of mazes per chunk. By default a chunk has about 32 MB.
        first: As in `pymaze.generate_batch`.
        dtype: As in `pymaze.generate_batch`.
        **options: The other options of `generate`.

    Returns:
        A `dask.array.Array` that is chunked along its first axis.

    Raises:
        ImportError: The `dask` extra is not installed.
        ValueError: An argument is invalid. Arguments are validated by this call, not by `compute`.
        TypeError: An argument has the wrong type.

    >>> grids = pymaze.dask.generate_batch(250, 21, 11, seed=1, chunk=100)
    >>> grids.chunks[0], grids[240:].compute().shape
    ((100, 100, 50), (10, 11, 21))
    """
    with require_extra("dask", "pymaze.dask"):
        map_blocks: Any = da.map_blocks
    count, first, grid_dtype = validate_batch_arguments(count, first, dtype)
    spec = MazeSpec(width, height, **options)
    seed = validate_integer("seed", seed, minimum=0)
    default_chunk_size = DEFAULT_CHUNK_BYTES // (spec.tile_count * grid_dtype.itemsize) + 1
    chunk_size = default_chunk_size if chunk is None else validate_integer("chunk", chunk, minimum=1)
    full_chunk_count, remainder = divmod(count, chunk_size)
    chunk_sizes = (chunk_size,) * full_chunk_count + ((remainder,) if remainder or not count else ())
    options = copy.deepcopy(options)  # the caller may modify an array before a chunk is computed
    task = partial(_generate_chunk, first=first, width=width, height=height, seed=seed, dtype=grid_dtype, **options)
    chunks = (chunk_sizes, *((size,) for size in spec.shape))
    meta = np.empty((0,) * len(chunks), grid_dtype)
    grids: DaskArray = map_blocks(task, chunks=chunks, dtype=grid_dtype, meta=meta, token="mazes")
    return grids


def _generate_chunk(block_info: Any = None, *, first: int, **options: Any) -> NDArray[Any]:
    begin, end = block_info[None]["array-location"][0]
    return generate_eager_batch(end - begin, first=first + begin, threads=1, **options).grids
