"""Workloads: `Pathfinder.prepare` on maps without costs, and the queries after it."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from benchmarks.cases import BenchmarkMap, sample_queries
from benchmarks.checks import check_paths
from benchmarks.comparisons import compare_with_semita, solve_with_pathfinder
from benchmarks.harness import measure_call, measure_memory
from benchmarks.inputs import Endpoints, create_maze, create_scattered_walls, load_moving_ai_maps, sample_endpoints
from benchmarks.peers import solve_with_semita
from benchmarks.rows import Row, Unit, append_geometric_mean
from benchmarks.settings import select_size


class IndexRows(NamedTuple):
    """The measurements of the index of one map."""

    query: Row
    preparation: Row
    memory: Row


def measure_index_memory(name: str, benchmark_map: BenchmarkMap) -> Row:
    """Measure the memory that `prepare` retains, on a separate `Pathfinder` because tracing slows allocation."""
    finder = benchmark_map.create_pathfinder()
    _, retained_bytes, _ = measure_memory(finder.prepare)
    return Row(
        f"index, {name}", benchmark_map.size_label, retained_bytes / benchmark_map.walls.size, unit=Unit.BYTES_PER_TILE
    )


def measure_index(
    name: str, benchmark_map: BenchmarkMap, endpoints: list[Endpoints], queries_per_round: int
) -> IndexRows:
    finder = benchmark_map.create_pathfinder()
    _, prepare_seconds = measure_call(finder.prepare)
    solver = partial(solve_with_pathfinder, finder)
    query_row = compare_with_semita(f"prepared, {name}", solver, benchmark_map, endpoints, queries_per_round)
    prepare_row = Row(
        f"prepare, {name}", benchmark_map.size_label, prepare_seconds, "one semita query", query_row.reference_value
    )
    return IndexRows(query_row, prepare_row, measure_index_memory(name, benchmark_map))


def measure_prepared_mazes() -> Iterator[Row]:
    for maze_type in ("division", "backtracker", "loops"):
        benchmark_map = BenchmarkMap(create_maze(maze_type, (select_size(1001),) * 2))
        yield from measure_index(
            maze_type, benchmark_map, sample_endpoints(benchmark_map.walls, 500), queries_per_round=20
        )


def measure_prepared_maps() -> Iterator[Row]:
    measurements = [
        measure_index(name, BenchmarkMap(walls, diagonal=True), endpoints, queries_per_round=200)
        for name, walls, endpoints in load_moving_ai_maps()
    ]
    yield from append_geometric_mean("prepared, Moving AI", (rows.query for rows in measurements))
    yield from (rows.preparation for rows in measurements)
    yield from (rows.memory for rows in measurements)


def measure_prepare_growth() -> Iterator[Row]:
    """Time one `prepare` per size, on 8-way maps with 0.1% walls. Linear growth gives a ratio of 0.25."""
    reference, reference_seconds = "", None
    for size in map(select_size, (500, 1000, 2000)):
        benchmark_map = BenchmarkMap(create_scattered_walls((size, size), 0.001), diagonal=True)
        finder = benchmark_map.create_pathfinder()
        _, seconds = measure_call(finder.prepare)
        for query in sample_queries(benchmark_map, 20):
            check_paths(query, {"pymaze": solve_with_pathfinder(finder, query), "semita": solve_with_semita(query)})
        yield Row("prepare, 8-way, 0.1% walls", benchmark_map.size_label, seconds, reference, reference_seconds)
        reference, reference_seconds = f"the same at {benchmark_map.size_label}", seconds


WORKLOADS = frozendict(
    {
        "prepared-mazes": measure_prepared_mazes,
        "prepared-maps": measure_prepared_maps,
        "prepare-growth": measure_prepare_growth,
    }
)
