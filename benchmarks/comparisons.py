"""Comparisons of `solve` and `Pathfinder.path` with peers, which several workloads share."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import pymaze
from benchmarks.cases import BenchmarkMap, Query, sample_queries
from benchmarks.checks import check_paths
from benchmarks.harness import measure_runtimes
from benchmarks.inputs import Endpoints, sample_items
from benchmarks.peers import SEMITA
from benchmarks.rows import Row, compare_with_fastest_peer

type Solver = Callable[[Query], Any]


def solve_with_pymaze(query: Query, algorithm: str = "auto") -> Any:
    benchmark_map = query.benchmark_map
    return pymaze.solve(
        benchmark_map.walls,
        query.start,
        query.goal,
        algorithm=algorithm,
        cost=benchmark_map.cost,
        diagonal=benchmark_map.diagonal,
    ).points


def solve_with_pathfinder(finder: pymaze.Pathfinder, query: Query) -> Any:
    return finder.path(query.start, query.goal).points


def compare_solve(
    label: str,
    create_map: Callable[[], BenchmarkMap],
    peers: Mapping[str, Solver],
    *,
    queries_per_map: int,
    maps_per_round: int = 1,
    round_count: int = 7,
) -> Row:
    """Compare one-off `solve` with the fastest of `peers`, on new maps in each round."""
    size_label = ""

    def create_queries() -> list[Query]:
        nonlocal size_label
        benchmark_maps = [create_map() for _ in range(maps_per_round)]
        size_label = benchmark_maps[0].size_label
        return [query for benchmark_map in benchmark_maps for query in sample_queries(benchmark_map, queries_per_map)]

    implementations = {"pymaze": solve_with_pymaze, **peers}
    runtimes = measure_runtimes(implementations, create_queries, check_paths, round_count, peer_names=peers)
    return compare_with_fastest_peer(label, size_label, runtimes)


def compare_with_semita(
    label: str, solver: Solver, benchmark_map: BenchmarkMap, endpoints: list[Endpoints], queries_per_round: int
) -> Row:
    """Compare `solver` with semita on samples of `endpoints`, after one untimed query."""
    queries = [Query(benchmark_map, pair) for pair in endpoints]
    solver(queries[0])
    create_queries = partial(sample_items, queries, queries_per_round)
    runtimes = measure_runtimes({"pymaze": solver, **SEMITA}, create_queries, check_paths, round_count=9)
    return compare_with_fastest_peer(label, benchmark_map.size_label, runtimes)
