import numpy as np
from numpy.typing import NDArray

def get_next_points(
    node_states: NDArray[np.uint8], shape: tuple[int, ...], tile_indices: NDArray[np.intp]
) -> NDArray[np.int32]: ...
def extract_path(node_states: NDArray[np.uint8], shape: tuple[int, ...], start: int) -> NDArray[np.int32]: ...
