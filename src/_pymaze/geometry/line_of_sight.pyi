import numpy as np
from numpy.typing import NDArray

from _pymaze.grid.grid_map import GridMap

def has_line_of_sight(grid_map: GridMap, start_index: int, end_index: int) -> bool: ...
def find_blocked_segment(grid_map: GridMap, tile_indices: NDArray[np.intp]) -> int: ...
