"""Workloads: single paths on game maps, without an index."""

from collections.abc import Iterator
from functools import partial

import pymaze
from benchmarks.cases import BenchmarkMap, Query, create_random_map, format_connectivity
from benchmarks.checks import check_paths
from benchmarks.comparisons import compare_solve, compare_with_semita, solve_with_pathfinder, solve_with_pymaze
from benchmarks.harness import Results, measure_runtimes
from benchmarks.inputs import (
    Endpoints,
    Grid,
    Shape,
    create_empty_grid,
    create_float_noise,
    create_integer_noise,
    create_rooms,
    create_scattered_walls,
    load_moving_ai_maps,
    sample_items,
)
from benchmarks.peers import (
    DIJKSTRA3D,
    DIJKSTRA3D_RS,
    UNIFORM_4_WAY_PEERS,
    UNIFORM_8_WAY_PEERS,
    WEIGHTED_4_WAY_PEERS,
    WEIGHTED_8_WAY_PEERS,
)
from benchmarks.rows import Row, append_geometric_mean, compare_with_reference
from benchmarks.settings import select_size
from pymaze._core.validation import format_size

SMALL_SHAPE = (21, 31)
OPEN_MAP_FACTORIES = frozendict(
    {
        "empty": create_empty_grid,
        "25% walls": partial(create_scattered_walls, wall_fraction=0.25),
        "rooms": create_rooms,
    }
)
COST_FACTORIES = frozendict({"integer costs": create_integer_noise, "float costs": create_float_noise})


def measure_moving_ai_paths() -> Iterator[Row]:
    def iter_rows() -> Iterator[Row]:
        for name, walls, endpoints in load_moving_ai_maps():
            benchmark_map = BenchmarkMap(walls, diagonal=True)
            solver = partial(solve_with_pathfinder, benchmark_map.create_pathfinder())
            yield compare_with_semita(f"path, 8-way, {name}", solver, benchmark_map, endpoints, queries_per_round=40)

    return append_geometric_mean("path, 8-way, Moving AI", iter_rows())


def measure_moving_ai_solve() -> Iterator[Row]:
    def iter_rows() -> Iterator[Row]:
        for name, walls, endpoints in load_moving_ai_maps():
            label, benchmark_map = f"solve, 8-way, {name}", BenchmarkMap(walls, diagonal=True)
            yield compare_with_semita(label, solve_with_pymaze, benchmark_map, endpoints, queries_per_round=40)

    return append_geometric_mean("solve, 8-way, Moving AI", iter_rows())


def compare_diagonal_rule(rule: str, name: str, walls: Grid, endpoints: list[Endpoints]) -> Row:
    """Compare `Pathfinder.path` with `diagonal=rule` and with `diagonal=True`. Dijkstra's algorithm checks both."""
    reference = "diagonal=True"
    benchmark_maps = {"pymaze": BenchmarkMap(walls, diagonal=rule), reference: BenchmarkMap(walls, diagonal=True)}
    finders = {key: benchmark_map.create_pathfinder() for key, benchmark_map in benchmark_maps.items()}

    def find_path(finder: pymaze.Pathfinder, pair: Endpoints) -> Grid:
        return finder.path(*pair).points

    def check_results(pair: Endpoints, results: Results) -> None:
        for key, points in results.items():
            expected_points = finders[key].path(*pair, algorithm="dijkstra").points
            check_paths(Query(benchmark_maps[key], pair), {"pymaze": points, "dijkstra": expected_points})

    for finder in finders.values():
        finder.path(*endpoints[0])  # warm-up
    implementations = {key: partial(find_path, finder) for key, finder in finders.items()}
    runtimes = measure_runtimes(implementations, partial(sample_items, endpoints, 10), check_results, round_count=5)
    return compare_with_reference(f'path, diagonal="{rule}", {name}', format_size(walls.shape), runtimes, reference)


def measure_diagonal_rules() -> Iterator[Row]:
    for rule in ("cut", "squeeze"):
        rows = (compare_diagonal_rule(rule, *item) for item in load_moving_ai_maps())
        yield from append_geometric_mean(f'path, diagonal="{rule}", Moving AI', rows)


def measure_open_maps() -> Iterator[Row]:
    shape = (select_size(1024),) * 2

    def iter_4_way_rows() -> Iterator[Row]:
        for name, create_walls in OPEN_MAP_FACTORIES.items():
            create_map = partial(create_random_map, shape, create_walls)
            yield compare_solve(f"solve, 4-way, {name}", create_map, UNIFORM_4_WAY_PEERS, queries_per_map=20)

    yield from append_geometric_mean("solve, 4-way, open maps", iter_4_way_rows())
    for name, create_walls in OPEN_MAP_FACTORIES.items():
        create_map = partial(create_random_map, shape, create_walls, diagonal=True)
        yield compare_solve(f"solve, 8-way, {name}", create_map, UNIFORM_8_WAY_PEERS, queries_per_map=20)


def measure_volumes() -> Iterator[Row]:
    shape = (select_size(128),) * 3
    create_map = partial(create_random_map, shape, partial(create_scattered_walls, wall_fraction=0.2))
    yield compare_solve("solve, 3-D, 20% walls", create_map, DIJKSTRA3D | DIJKSTRA3D_RS, queries_per_map=8)


def iter_cost_rows(shape: Shape, *, diagonal: bool, **sampling: int) -> Iterator[Row]:
    peers = WEIGHTED_8_WAY_PEERS if diagonal else WEIGHTED_4_WAY_PEERS
    for name, create_costs in COST_FACTORIES.items():
        create_map = partial(create_random_map, shape, create_costs=create_costs, diagonal=diagonal)
        yield compare_solve(f"solve, {format_connectivity(diagonal=diagonal)}, {name}", create_map, peers, **sampling)


def measure_cost_maps(*, diagonal: bool) -> Iterator[Row]:
    return iter_cost_rows((select_size(1024),) * 2, diagonal=diagonal, queries_per_map=8)


def measure_small_maps() -> Iterator[Row]:
    sampling = {"maps_per_round": 30, "queries_per_map": 10}
    create_map = partial(create_random_map, SMALL_SHAPE, partial(create_scattered_walls, wall_fraction=0.2))
    yield compare_solve("solve, 4-way", create_map, UNIFORM_4_WAY_PEERS, **sampling)
    yield compare_solve("solve, 8-way", partial(create_map, diagonal=True), UNIFORM_8_WAY_PEERS, **sampling)
    for diagonal in (False, True):
        yield from iter_cost_rows(SMALL_SHAPE, diagonal=diagonal, **sampling)


WORKLOADS = frozendict(
    {
        "moving-ai": measure_moving_ai_paths,
        "moving-ai-solve": measure_moving_ai_solve,
        "diagonal-rules": measure_diagonal_rules,
        "open-maps": measure_open_maps,
        "volumes": measure_volumes,
        "costs": partial(measure_cost_maps, diagonal=False),
        "costs-8-way": partial(measure_cost_maps, diagonal=True),
        "small-maps": measure_small_maps,
    }
)
