from typing import Any

import numpy as np
from numpy.typing import NDArray

class GridMap:
    shape: tuple[int, ...]
    diagonal_rule: int
    turn_cost: float
    open_mask: NDArray[np.bool_]
    wall_mask: NDArray[np.bool_] | None
    costs: NDArray[Any] | None
    def get_open_tile_index(self, point: object) -> int: ...
