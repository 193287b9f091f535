"""The exact path-finding modes of each peer, by name. Each call returns the points of the path."""

from typing import Any

lazy import dijkstra3d
lazy import dijkstra3d_rs
lazy import nano_astar
lazy import pyastar2d
lazy import semita

from benchmarks.cases import Query


def solve_with_semita(query: Query) -> Any:
    return semita.cheapest_path(query.benchmark_map.semita_grid, query.start, query.goal).tiles


def solve_with_pyastar2d(query: Query) -> Any:
    return pyastar2d.astar_path(query.benchmark_map.float_costs, query.start, query.goal)


def solve_with_nano_astar(query: Query) -> Any:
    walls = query.benchmark_map.uint8_walls
    return nano_astar.astar(walls, query.start, query.goal, heuristic="manhattan", diagonal=False)[0]


def solve_with_nano_astar_8_way(query: Query) -> Any:
    return nano_astar.astar(query.benchmark_map.uint8_walls, query.start, query.goal)[0]


def solve_with_dijkstra3d(query: Query) -> Any:
    return dijkstra3d.dijkstra(query.benchmark_map.fortran_costs, query.start, query.goal, connectivity=6)


def solve_with_dijkstra3d_astar(query: Query) -> Any:
    benchmark_map = query.benchmark_map
    return dijkstra3d.dijkstra(
        benchmark_map.fortran_costs,
        query.start,
        query.goal,
        connectivity=6,
        compass=True,
        compass_norm=benchmark_map.min_cost,
    )


def solve_with_dijkstra3d_rs(query: Query) -> Any:
    return dijkstra3d_rs.dijkstra(query.benchmark_map.cost_volume, query.start_3d, query.goal_3d, connectivity=6)


def solve_with_dijkstra3d_rs_bidirectional(query: Query) -> Any:
    costs = query.benchmark_map.cost_volume
    return dijkstra3d_rs.dijkstra(costs, query.start_3d, query.goal_3d, connectivity=6, bidirectional=True)


SEMITA = frozendict({"semita": solve_with_semita})
PYASTAR2D = frozendict({"pyastar2d": solve_with_pyastar2d})  # requires costs of at least 1
NANO_ASTAR = frozendict({"nano-astar": solve_with_nano_astar})
# The bidirectional and 8-way modes of dijkstra3d can return a path that does not have the minimum cost.
DIJKSTRA3D = frozendict({"dijkstra3d": solve_with_dijkstra3d, "dijkstra3d (A*)": solve_with_dijkstra3d_astar})
DIJKSTRA3D_RS = frozendict(  # its compass mode is not exact
    {"dijkstra3d-rs": solve_with_dijkstra3d_rs, "dijkstra3d-rs (bidirectional)": solve_with_dijkstra3d_rs_bidirectional}
)

UNIFORM_4_WAY_PEERS = NANO_ASTAR | PYASTAR2D
UNIFORM_8_WAY_PEERS = SEMITA | {"nano-astar": solve_with_nano_astar_8_way}
WEIGHTED_4_WAY_PEERS = DIJKSTRA3D_RS | DIJKSTRA3D | PYASTAR2D
WEIGHTED_8_WAY_PEERS = SEMITA
