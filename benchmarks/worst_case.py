"""Workloads: layouts, costs, array types and goals that the kernels were not tuned for."""

from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np
lazy import semita

import pymaze
from benchmarks.cases import BenchmarkMap, create_random_map, sample_queries
from benchmarks.checks import check_paths
from benchmarks.comparisons import Solver, compare_solve, solve_with_pymaze
from benchmarks.harness import Results, measure_runtimes
from benchmarks.inputs import Grid, Shape, create_empty_grid, create_maze, create_scattered_walls, rng
from benchmarks.peers import (
    DIJKSTRA3D,
    DIJKSTRA3D_RS,
    SEMITA,
    UNIFORM_4_WAY_PEERS,
    UNIFORM_8_WAY_PEERS,
    WEIGHTED_4_WAY_PEERS,
)
from benchmarks.rows import Row, compare_with_fastest_peer, compare_with_reference
from benchmarks.settings import select_size
from pymaze._core.validation import format_size

SIZE = 1001


def select_shape() -> Shape:
    return (select_size(SIZE),) * 2


def create_spiral(shape: Shape, pitch: int) -> Grid:
    """Return nested squares, `pitch` tiles apart, that are joined into one corridor to the center."""
    size = shape[0]
    walls = create_empty_grid(shape)
    for margin in range(0, size // 2 - pitch, pitch):
        square = walls[margin : size - margin, margin : size - margin]
        square[[0, -1]] = square[:, [0, -1]] = square[pitch, :pitch] = 1
        square[1:pitch, 0] = 0
    return walls


def create_parallel_dead_ends(shape: Shape) -> Grid:
    walls = create_empty_grid(shape)
    walls[1:, 1::2] = 1
    return walls


def create_wall_lattice(shape: Shape) -> Grid:
    walls = create_empty_grid(shape)
    walls[::2, ::2] = 1
    return walls


def create_scaled_maze(shape: Shape, scale: int = 8) -> Grid:
    return create_maze("backtracker", (shape[0] // scale, shape[1] // scale)).repeat(scale, 0).repeat(scale, 1)


def create_three_rows(shape: Shape) -> Grid:
    return create_empty_grid((3, shape[0] * shape[1] // 3))


def create_three_columns(shape: Shape) -> Grid:
    return create_empty_grid((shape[0] * shape[1] // 3, 3))


def create_byte_costs(shape: Shape) -> Grid:
    return rng.integers(1, 256, shape, np.uint8)


def create_log_uniform_costs(shape: Shape) -> Grid:
    return (10 ** rng.uniform(-6, 6, shape)).astype(np.float32)


def create_sparse_high_costs(shape: Shape) -> Grid:
    return np.where(rng.random(shape) < 0.05, 100, 1).astype(np.uint8)


def create_sinusoidal_costs(shape: Shape) -> Grid:
    return (2 + np.outer(*(np.sin(np.arange(length) / 40) for length in shape))).astype(np.float32)


WALL_FACTORIES = frozendict(
    {
        "spiral": partial(create_spiral, pitch=2),
        "wide spiral": partial(create_spiral, pitch=20),
        "parallel dead ends": create_parallel_dead_ends,
        "wall lattice": create_wall_lattice,
        "scaled maze": create_scaled_maze,
        "caves": partial(create_maze, "caves"),
        "39% walls": partial(create_scattered_walls, wall_fraction=0.39),
        "3 rows": create_three_rows,
        "3 columns": create_three_columns,
    }
)
COST_FACTORIES = frozendict(
    {
        "1 to 255": create_byte_costs,
        "1e-6 to 1e6": create_log_uniform_costs,
        "100 on 5% of tiles": create_sparse_high_costs,
        "sinusoidal": create_sinusoidal_costs,
    }
)
ARRAY_CONVERSIONS = frozendict({"bool": np.bool, "float64": np.float64, "Fortran order": np.asfortranarray})


def compare_auto(
    name: str, benchmark_map: BenchmarkMap, peers: Mapping[str, Solver], algorithms: list[str]
) -> Iterator[Row]:
    """Compare `algorithm="auto"` with the fastest of `peers`, then with the fastest of `algorithms`."""
    explicit_solvers = {f'algorithm="{item}"': partial(solve_with_pymaze, algorithm=item) for item in algorithms}
    implementations = {"pymaze": solve_with_pymaze, **peers, **explicit_solvers}
    create_queries = partial(sample_queries, benchmark_map, 6)
    runtimes = measure_runtimes(implementations, create_queries, check_paths, round_count=3, peer_names=peers)
    peer_runtimes = {key: seconds for key, seconds in runtimes.items() if key not in explicit_solvers}
    yield compare_with_fastest_peer(f"solve, {name}", benchmark_map.size_label, peer_runtimes)
    yield compare_with_reference(
        f"auto, {name}", benchmark_map.size_label, runtimes, min(explicit_solvers, key=runtimes.get)
    )


def measure_layouts() -> Iterator[Row]:
    for name, create_walls in WALL_FACTORIES.items():
        walls = create_walls(select_shape())
        yield from compare_auto(
            f"4-way, {name}", BenchmarkMap(walls), UNIFORM_4_WAY_PEERS, ["bidirectional", "bfs", "astar"]
        )
        yield from compare_auto(
            f"8-way, {name}", BenchmarkMap(walls, diagonal=True), UNIFORM_8_WAY_PEERS, ["astar", "jps"]
        )


def measure_cost_distributions() -> Iterator[Row]:
    for name, create_costs in COST_FACTORIES.items():
        benchmark_map = create_random_map(select_shape(), create_costs=create_costs)
        peers = WEIGHTED_4_WAY_PEERS if benchmark_map.min_cost >= 1 else DIJKSTRA3D_RS | DIJKSTRA3D
        yield from compare_auto(f"costs {name}", benchmark_map, peers, ["astar", "dijkstra"])


def measure_array_types() -> Iterator[Row]:
    def create_map(array_type: str) -> BenchmarkMap:
        benchmark_map = BenchmarkMap(create_maze("division", select_shape()))
        benchmark_map.walls = ARRAY_CONVERSIONS[array_type](benchmark_map.walls)
        return benchmark_map

    for name in ARRAY_CONVERSIONS:
        yield compare_solve(f"solve, maze as {name}", partial(create_map, name), SEMITA, queries_per_map=10)


def measure_goal_sets() -> Iterator[Row]:
    start, unreachable_goal = (1, 1), (SIZE - 2, SIZE - 2)
    walls = create_scattered_walls((SIZE, SIZE), 0.1)
    walls[:, SIZE // 2] = 1
    walls[:3, :3] = walls[unreachable_goal] = 0
    open_mask = walls == 0
    goals = np.argwhere(open_mask[300:, :400])[::40] + np.array([300, 0])

    def check_no_path(_case: None, results: Results) -> None:
        assert results["pymaze"] is None
        assert results["semita"] is None

    def check_equal_costs(_case: None, results: Results) -> None:
        assert np.isclose(results["pymaze"], results["semita"])

    implementations = {
        "pymaze": lambda _case: pymaze.solve(walls, start, unreachable_goal, diagonal=True),
        "semita": lambda _case: semita.cheapest_path(open_mask, start, unreachable_goal),
    }
    runtimes = measure_runtimes(implementations, lambda: [None], check_no_path, round_count=5)
    yield compare_with_fastest_peer("solve, 8-way, no path", format_size(walls.shape), runtimes)

    implementations = {
        "pymaze": lambda _case: pymaze.solve(walls, start, goals, diagonal=True).cost,
        "semita": lambda _case: semita.cheapest_paths_from(open_mask, start).costs[*goals.T].min(),
    }
    runtimes = measure_runtimes(implementations, lambda: [None], check_equal_costs, round_count=5)
    yield compare_with_fastest_peer("solve, 8-way, about 6,000 goals", format_size(walls.shape), runtimes)


WORKLOADS = frozendict(
    {
        "worst-case-layouts": measure_layouts,
        "worst-case-costs": measure_cost_distributions,
        "worst-case-arrays": measure_array_types,
        "worst-case-goals": measure_goal_sets,
    }
)
