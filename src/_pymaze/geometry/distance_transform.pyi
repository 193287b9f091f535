import numpy as np
from numpy.typing import NDArray

INFINITE_SQUARED_DISTANCE: int

def compute_squared_distances(source_mask: NDArray[np.bool_]) -> NDArray[np.int64]: ...
