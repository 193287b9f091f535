import numpy as np
from numpy.typing import NDArray

def find_turn_points(points: NDArray[np.integer]) -> NDArray[np.bool_]: ...
