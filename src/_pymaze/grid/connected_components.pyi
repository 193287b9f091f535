from typing import Any

import numpy as np
from numpy.typing import NDArray

def label_components(walls: NDArray[Any], diagonal_rule: int = ...) -> NDArray[np.int32]: ...
def label_runs(runs: NDArray[np.intp], row_stride: int) -> NDArray[np.int32]: ...
