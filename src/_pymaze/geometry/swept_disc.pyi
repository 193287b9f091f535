import numpy as np
from numpy.typing import NDArray

def is_segment_clear(
    obstacle_mask: NDArray[np.bool_], radius: float, a: tuple[float, float], b: tuple[float, float]
) -> bool: ...
def find_nearest_tiles(
    blocked_mask: NDArray[np.bool_],
    position: tuple[float, float],
    *,
    margin: float,
    max_distance: float = ...,
    obstacle_mask: NDArray[np.bool_] | None = None,
    radius: float = 0.0,
) -> list[tuple[int, int]]: ...
