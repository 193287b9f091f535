"""Validates the movement and search options, and converts them to the kernels' enums."""

import math
from typing import Literal

import numpy as np

from _pymaze.core.directions import DIRECTION_STEPS
from _pymaze.grid.grid import DiagonalRule
from _pymaze.grid.grid_map import GridMap
from _pymaze.search.dispatch import Algorithm
from pymaze._core.errors import Parameter, create_error
from pymaze._core.validation import format_value, validate_choice, validate_float
from pymaze.path import DIRECTION_NAMES

type Diagonal = bool | Literal["cut", "squeeze"]

DIAGONAL_VALUES: tuple[Diagonal, ...] = (False, True, "cut", "squeeze")  # indexed by DiagonalRule
DIAGONAL_RULES = tuple(DiagonalRule)
SOLVER_NAMES = ("auto", "bidirectional", "bfs", "dfs", "astar", "dijkstra", "jps")


def validate_diagonal(diagonal: object, ndim: int) -> DiagonalRule:
    if not isinstance(diagonal, bool | np.bool_ | str) or diagonal not in DIAGONAL_VALUES:
        raise ValueError(f'diagonal must be False, True, "cut" or "squeeze"; got {format_value(diagonal)}')
    if isinstance(diagonal, str) and ndim == 3:
        alternative = Parameter("diagonal", value=True)
        raise create_error(
            ValueError, t"{Parameter('diagonal', diagonal)} requires a 2-D grid; in 3-D use {alternative}"
        )
    return DIAGONAL_RULES[DIAGONAL_VALUES.index(diagonal)]


def validate_heading(heading: object, grid_map: GridMap) -> int:
    """Return the index of the direction that `heading` names."""
    ndim = len(grid_map.shape)
    steps = DIRECTION_STEPS[ndim][: 2 * ndim if grid_map.diagonal_rule == DiagonalRule.DIAGONAL_NONE else None]
    names = [DIRECTION_NAMES[step] for step in steps]
    return names.index(validate_choice("heading", heading, names))


def validate_algorithm(algorithm: object, grid_map: GridMap, max_cost: float) -> Algorithm:
    """Refuse an algorithm that cannot guarantee a minimum-cost path with these options."""
    name = validate_choice("algorithm", algorithm, SOLVER_NAMES)
    has_costs, rule = grid_map.costs is not None or grid_map.turn_cost > 0, grid_map.diagonal_rule
    if name in ("bfs", "bidirectional") and (has_costs or rule != DiagonalRule.DIAGONAL_NONE):
        reason = t"counts steps, so it does not support diagonal, cost or turn_cost"
    elif name == "jps" and (has_costs or rule == DiagonalRule.DIAGONAL_NONE or len(grid_map.shape) == 3):
        reason = t"requires {Parameter('diagonal', value=True)} or another rule, in 2-D, with no cost or turn_cost"
    elif name == "dfs" and max_cost < math.inf:
        reason = t"does not find a minimum-cost path, so it does not support max_cost"
    else:
        return Algorithm[f"ALGORITHM_{name.upper()}"]
    raise create_error(ValueError, t'{Parameter("algorithm", name)} {reason}; use "auto", "astar" or "dijkstra"')


def validate_max_cost(max_cost: object) -> float:
    return math.inf if max_cost is None else validate_float("max_cost", max_cost, maximum=math.inf)
