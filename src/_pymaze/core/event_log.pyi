from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

class EventCode(IntEnum):
    EVENT_OPEN = 0
    EVENT_WALL = 1
    EVENT_FROM_START = 5
    EVENT_FROM_GOAL = 6
    EVENT_TRAIL = 7

class EventLog:
    def to_array(self) -> NDArray[np.int32]: ...
