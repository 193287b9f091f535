import numpy as np
from numpy.typing import NDArray

class Index:
    useful: bool
    nbytes: int
    def __init__(self, is_open: NDArray[np.bool_], diagonal: bool) -> None: ...
    def path(self, first: int, last: int) -> tuple[NDArray[np.int32], float, int] | None: ...
    def paths(
        self, starts: NDArray[np.int32], goals: NDArray[np.int32], max_cost: float, with_points: bool
    ) -> tuple[NDArray[np.int32], NDArray[np.int64], NDArray[np.float64], NDArray[np.int64]]: ...
