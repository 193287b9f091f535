import numpy as np
from numpy.typing import NDArray

from _pymaze.grid.grid_map import GridMap

def smooth_path(grid_map: GridMap, points: object) -> NDArray[np.int32] | None: ...
def smooth_route(
    obstacle_mask: NDArray[np.bool_], radius: float, costs: NDArray[np.float32] | None, positions: NDArray[np.float64]
) -> NDArray[np.intp]: ...
