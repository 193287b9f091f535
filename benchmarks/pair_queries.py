"""Workloads: `Pathfinder.paths` and `Pathfinder.costs` on many pairs of endpoints."""

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np

import pymaze
from benchmarks.cases import BenchmarkMap, Query, create_random_map
from benchmarks.checks import check_bellman_equation, check_paths, compute_path_cost
from benchmarks.harness import Results, measure_runtimes
from benchmarks.inputs import (
    Grid,
    Point,
    create_float_noise,
    create_integer_noise,
    create_scattered_walls,
    sample_endpoints,
)
from benchmarks.rows import Row, compare_with_reference
from benchmarks.settings import select_size
from pymaze._core.validation import format_size

type CommonEndpointCase = tuple[Point, list[Point]]  # the common endpoint, and the other endpoint of each pair

COMMON_ENDPOINT_PAIR_COUNT = 50


def measure_thread_scaling() -> Iterator[Row]:
    pair_count = 1000
    walls = create_scattered_walls((select_size(512),) * 2, 0.25)
    finder = pymaze.Pathfinder(walls)

    def create_cases() -> list[Grid]:
        return [np.array(sample_endpoints(walls, pair_count)).swapaxes(0, 1)]

    def find_paths(thread_count: int, endpoints: Grid) -> Grid:
        return finder.paths(*endpoints, threads=thread_count).points

    def check_equal_paths(_endpoints: Grid, results: Results) -> None:
        assert np.array_equal(results["pymaze"], results["one thread"])

    implementations = {"pymaze": partial(find_paths, 2), "one thread": partial(find_paths, 1)}
    runtimes = measure_runtimes(implementations, create_cases, check_equal_paths, round_count=7)
    label = f"paths, {pair_count:,} pairs, two threads"
    yield compare_with_reference(label, format_size(walls.shape), runtimes, "one thread")


def compare_common_endpoint(name: str, benchmark_map: BenchmarkMap, method_name: str, common_role: str) -> Row:
    """Compare `paths` or `costs` on one thread with one field. `common_role` is "start" or "goal"."""
    finder = benchmark_map.create_pathfinder()
    method, reference = getattr(finder, method_name), "one field"

    def create_cases() -> list[CommonEndpointCase]:
        starts, goals = zip(*sample_endpoints(benchmark_map.walls, COMMON_ENDPOINT_PAIR_COUNT), strict=True)
        return [(starts[0], list(goals))]

    def order_endpoints[Common, Other](common: Common, other: Other) -> tuple[Common, Other] | tuple[Other, Common]:
        return (common, other) if common_role == "start" else (other, common)

    def check_results(case: CommonEndpointCase, results: Results) -> None:
        common_point, other_points = case
        distance = results[reference].distance
        check_bellman_equation(Query(benchmark_map, (common_point, common_point)), distance)
        for other_point, result in zip(other_points, results["pymaze"], strict=True):
            expected_cost = distance[other_point]
            if common_role == "start":  # reversing a 4-way path changes only the endpoint that is charged
                expected_cost += float(benchmark_map.cost[other_point]) - float(benchmark_map.cost[common_point])
            if method_name == "paths":
                check_paths(Query(benchmark_map, order_endpoints(common_point, other_point)), {"pymaze": result.points})
            cost = compute_path_cost(benchmark_map, result.points) if method_name == "paths" else result
            assert np.isclose(cost, expected_cost)

    implementations = {
        "pymaze": lambda case: method(*order_endpoints(*case), threads=1),
        reference: lambda case: finder.field(case[0]),
    }
    runtimes = measure_runtimes(implementations, create_cases, check_results, round_count=3)
    label = f"{method_name}, {COMMON_ENDPOINT_PAIR_COUNT} pairs, common {common_role}, {name}"
    return compare_with_reference(label, benchmark_map.size_label, runtimes, reference)


def measure_common_endpoint() -> Iterator[Row]:
    for name, create_costs in [("integer costs", create_integer_noise), ("float costs", create_float_noise)]:
        benchmark_map = create_random_map((select_size(1024),) * 2, create_costs=create_costs)
        for method_name, common_role in itertools.product(("paths", "costs"), ("start", "goal")):
            yield compare_common_endpoint(name, benchmark_map, method_name, common_role)


WORKLOADS = frozendict({"threads": measure_thread_scaling, "common-endpoint": measure_common_endpoint})
