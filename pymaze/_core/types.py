"""Type aliases that several layers share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Point = tuple[int, ...]
type PointLike = Sequence[int] | NDArray[np.integer[Any]]
type PointArray = NDArray[np.int32]  # one row per point
type BoolArray = NDArray[np.bool_]
type IndexArray = NDArray[np.intp]
