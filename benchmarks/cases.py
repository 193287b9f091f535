"""Maps and queries in the form that each implementation prefers, so that no conversion is timed."""

import numpy as np

import pymaze
from benchmarks.inputs import Endpoints, Grid, GridFactory, Shape, create_empty_grid, sample_endpoints
from pymaze._core.validation import format_size

# dijkstra3d-rs is fastest on unsigned integers, which have no infinity. Paths that cost less than this stay exact.
UINT16_WALL_COST = np.iinfo(np.uint16).max


class BenchmarkMap:
    """One map as several array types. Integer costs must fit in `uint8`.

    Attributes:
        walls: `int32` walls, for pymaze.
        cost: `int32` or `float32` costs for pymaze, or `None`.
        uint8_walls: For nano-astar.
        float_costs: `float32` costs with `inf` on walls, for pyastar2d and the checks.
        fortran_costs: For dijkstra3d: `uint8` if the map has integer costs and no walls, otherwise `float32`.
        cost_volume: The same in C order with three axes, for dijkstra3d-rs.
        uint16_volume: For dijkstra3d-rs, with `UINT16_WALL_COST` on walls. Only with integer costs.
        tcod_costs: `uint8` costs with 0 on walls. Only with integer costs.
        semita_grid: The open mask, or `float64` costs.
    """

    def __init__(self, walls: Grid, cost: Grid | None = None, *, diagonal: bool | str = False):
        self.diagonal = diagonal
        self.size_label = format_size(walls.shape)
        self.has_walls = bool(walls.any())
        self.has_integer_costs = cost is None or np.issubdtype(cost.dtype, np.integer)
        self.walls = walls.astype(np.int32)
        self.cost = None if cost is None else cost.astype(np.int32 if self.has_integer_costs else np.float32)

        open_mask = walls == 0
        self.uint8_walls = walls.astype(np.uint8)
        self.float_costs = np.where(open_mask, np.float32(1 if cost is None else cost), np.float32(np.inf))
        self.min_cost = float(self.float_costs.min())
        self.semita_grid = open_mask if cost is None else self.float_costs.astype(np.float64)
        native_costs = self.float_costs
        if self.has_integer_costs:
            self.tcod_costs = np.where(open_mask, self.float_costs, 0).astype(np.uint8)
            self.uint16_volume = np.where(open_mask, self.tcod_costs, np.uint16(UINT16_WALL_COST))[None]
            if not self.has_walls:
                native_costs = self.tcod_costs
        self.fortran_costs = np.asfortranarray(native_costs)
        self.cost_volume = np.array(native_costs, ndmin=3, copy=None)

    def create_pathfinder(self) -> pymaze.Pathfinder:
        return pymaze.Pathfinder(self.walls, cost=self.cost, diagonal=self.diagonal)


class Query:
    """A start and a goal on a map. `start_3d` and `goal_3d` index `BenchmarkMap.cost_volume`."""

    def __init__(self, benchmark_map: BenchmarkMap, endpoints: Endpoints):
        self.benchmark_map = benchmark_map
        self.start, self.goal = endpoints
        self.start_3d, self.goal_3d = (0, *self.start)[-3:], (0, *self.goal)[-3:]


def sample_queries(benchmark_map: BenchmarkMap, query_count: int) -> list[Query]:
    """Return queries with random endpoints in the largest connected component of `benchmark_map`."""
    return [Query(benchmark_map, endpoints) for endpoints in sample_endpoints(benchmark_map.walls, query_count)]


def create_random_map(
    shape: Shape,
    create_walls: GridFactory = create_empty_grid,
    create_costs: GridFactory | None = None,
    *,
    diagonal: bool = False,
) -> BenchmarkMap:
    return BenchmarkMap(create_walls(shape), create_costs(shape) if create_costs else None, diagonal=diagonal)


def format_connectivity(*, diagonal: bool) -> str:
    return "8-way" if diagonal else "4-way"
