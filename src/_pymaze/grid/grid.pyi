from enum import IntEnum

class DiagonalRule(IntEnum):
    DIAGONAL_NONE = 0
    DIAGONAL_STRICT = 1
    DIAGONAL_CUT = 2
    DIAGONAL_SQUEEZE = 3
