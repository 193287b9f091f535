import numpy as np
from numpy.typing import NDArray

def count_maze_features(open_masks: NDArray[np.uint8], shape: tuple[int, ...]) -> NDArray[np.int64]: ...
