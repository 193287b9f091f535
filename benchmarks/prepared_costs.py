"""Workloads: `Pathfinder.prepare` on maps with costs, against routingkit-cch and after edits."""

from collections.abc import Iterator
from functools import partial
from statistics import fmean
from typing import NamedTuple

import numpy as np

import pymaze
from benchmarks.cases import BenchmarkMap, Query, create_random_map, format_connectivity, sample_queries
from benchmarks.cch import ContractionHierarchy
from benchmarks.checks import check_paths
from benchmarks.comparisons import solve_with_pathfinder
from benchmarks.harness import Results, measure_call, measure_runtimes
from benchmarks.inputs import (
    Endpoints,
    Grid,
    create_hills,
    create_integer_noise,
    create_terrain,
    load_512_maps,
    rng,
    sample_endpoints,
)
from benchmarks.prepared import IndexRows, measure_index_memory
from benchmarks.rows import Row, Unit, append_geometric_mean, compare_with_fastest_peer
from benchmarks.settings import select_size

type Footprint = tuple[slice, slice]
type HierarchyCase = tuple[Query, tuple[int, int]]  # a query, and its endpoints as nodes of the hierarchy

EDIT_COUNT = 200
MIN_BUILDING_SIZE_TILES, MAX_BUILDING_SIZE_TILES = 2, 6
REMOVAL_PROBABILITY = 1 / 3
SPEEDUP_ROUND_COUNT, SPEEDUP_QUERIES_PER_ROUND = 5, 10


class Edit(NamedTuple):
    """The arguments of one `Pathfinder.update`."""

    footprint: Footprint
    wall: bool | Grid


class EditRows(NamedTuple):
    """The measurements of the edits of one map."""

    speedup: Row
    edit: Row
    first_query: Row


def iter_cost_maps(*, diagonal: bool) -> Iterator[tuple[str, BenchmarkMap]]:
    size, connectivity = select_size(512), format_connectivity(diagonal=diagonal)
    for name, create_costs in [("noise", create_integer_noise), ("hills", create_hills)]:
        yield f"{connectivity}, {name}", create_random_map((size, size), create_costs=create_costs, diagonal=diagonal)
    for name, full_walls in load_512_maps():
        walls = full_walls[:size, :size]
        if not walls.all():
            benchmark_map = BenchmarkMap(walls, create_terrain(walls.shape), diagonal=diagonal)
            yield f"{connectivity}, {name} with terrain", benchmark_map


def compare_with_hierarchy(name: str, benchmark_map: BenchmarkMap) -> IndexRows:
    hierarchy = ContractionHierarchy(benchmark_map)
    finder = benchmark_map.create_pathfinder()
    _, prepare_seconds = measure_call(finder.prepare)

    def create_cases() -> list[HierarchyCase]:
        return [(query, hierarchy.get_endpoint_nodes(query)) for query in sample_queries(benchmark_map, 40)]

    def check_results(case: HierarchyCase, results: Results) -> None:
        check_paths(case[0], results | {"routingkit-cch": hierarchy.get_points(results["routingkit-cch"])})

    implementations = {
        "pymaze": lambda case: solve_with_pathfinder(finder, case[0]),
        "routingkit-cch": lambda case: hierarchy.find_node_path(*case[1]),
    }
    runtimes = measure_runtimes(implementations, create_cases, check_results, round_count=7)
    return IndexRows(
        compare_with_fastest_peer(f"prepared, {name}", benchmark_map.size_label, runtimes),
        Row(
            f"prepare, {name}",
            benchmark_map.size_label,
            prepare_seconds,
            "routingkit-cch setup",
            hierarchy.setup_seconds,
        ),
        measure_index_memory(name, benchmark_map),
    )


def measure_prepared_costs(*, diagonal: bool) -> Iterator[Row]:
    measurements = [compare_with_hierarchy(*item) for item in iter_cost_maps(diagonal=diagonal)]
    label = f"{format_connectivity(diagonal=diagonal)}, with costs"
    yield from append_geometric_mean(f"prepared, {label}", (rows.query for rows in measurements))
    yield from append_geometric_mean(f"prepare, {label}", (rows.preparation for rows in measurements))
    yield from (rows.memory for rows in measurements)


def create_building_edits(walls: Grid) -> list[Edit]:
    """Return edits that each place a rectangular building on an open tile, or remove an earlier building."""
    open_points = np.argwhere(walls == 0)
    building_counts = np.zeros(walls.shape, int)  # buildings may overlap
    footprints: list[Footprint] = []
    edits = []
    for _ in range(EDIT_COUNT):
        if footprints and rng.random() < REMOVAL_PROBABILITY:
            footprint = footprints.pop(rng.integers(len(footprints)))
            building_counts[footprint] -= 1
            edits.append(Edit(footprint, (walls[footprint] != 0) | (building_counts[footprint] > 0)))
        else:
            row, col = rng.choice(open_points).tolist()
            height, width = rng.integers(MIN_BUILDING_SIZE_TILES, MAX_BUILDING_SIZE_TILES + 1, 2).tolist()
            footprint = np.s_[row : row + height, col : col + width]
            footprints.append(footprint)
            building_counts[footprint] += 1
            edits.append(Edit(footprint, wall=True))
    return edits


def measure_speedup(
    prepared: pymaze.Pathfinder, unprepared: pymaze.Pathfinder, benchmark_map: BenchmarkMap, endpoints: list[Endpoints]
) -> tuple[float, float]:
    """Return the speedup of `prepared` over `unprepared` on `endpoints`, and its seconds per query."""
    remaining_endpoints = iter(endpoints)

    def create_queries() -> list[Query]:
        return [Query(benchmark_map, next(remaining_endpoints)) for _ in range(SPEEDUP_QUERIES_PER_ROUND)]

    implementations = {
        "pymaze": partial(solve_with_pathfinder, prepared),
        "unprepared": partial(solve_with_pathfinder, unprepared),
    }
    runtimes = measure_runtimes(implementations, create_queries, check_paths, SPEEDUP_ROUND_COUNT)
    return runtimes["unprepared"] / runtimes["pymaze"], runtimes["pymaze"]


def compare_after_edits(name: str, benchmark_map: BenchmarkMap) -> EditRows:
    """Measure the same queries before and after the edits, and each edit with the query that follows it."""
    edits = create_building_edits(benchmark_map.walls)
    ever_blocked_mask = benchmark_map.walls != 0
    for edit in edits:
        ever_blocked_mask[edit.footprint] = True
    endpoints = sample_endpoints(ever_blocked_mask, EDIT_COUNT)  # connected after every edit
    prepared, unprepared = benchmark_map.create_pathfinder(), benchmark_map.create_pathfinder()
    prepared.prepare()
    initial_speedup, _ = measure_speedup(prepared, unprepared, benchmark_map, endpoints)

    walls = benchmark_map.walls.copy()
    edit_seconds, first_query_seconds, unprepared_seconds = [], [], []
    for edit, (start, goal) in zip(edits, endpoints, strict=True):
        edit_seconds.append(measure_call(prepared.update, edit.footprint, wall=edit.wall)[1])
        path, seconds = measure_call(prepared.path, start, goal)
        first_query_seconds.append(seconds)
        walls[edit.footprint] = edit.wall
        unprepared.update(edit.footprint, wall=edit.wall)
        expected_path, seconds = measure_call(unprepared.path, start, goal)
        unprepared_seconds.append(seconds)
        assert not walls[*path.points.T].any()
        assert np.isclose(path.cost, expected_path.cost)

    edited_map = BenchmarkMap(walls, benchmark_map.cost, diagonal=benchmark_map.diagonal)
    speedup, query_seconds = measure_speedup(prepared, unprepared, edited_map, endpoints)
    size_label = benchmark_map.size_label
    return EditRows(
        Row(f"speedup after edits, {name}", size_label, speedup, "speedup before edits", initial_speedup, Unit.SPEEDUP),
        Row(f"edit, {name}", size_label, fmean(edit_seconds), "one query after all edits", query_seconds),
        Row(
            f"first query after an edit, {name}",
            size_label,
            fmean(first_query_seconds),
            "unprepared",
            fmean(unprepared_seconds),
        ),
    )


def measure_prepared_edits(*, diagonal: bool) -> Iterator[Row]:
    measurements = [compare_after_edits(*item) for item in iter_cost_maps(diagonal=diagonal)]
    label = f"{format_connectivity(diagonal=diagonal)}, with costs"
    yield from append_geometric_mean(f"speedup after edits, {label}", (rows.speedup for rows in measurements))
    yield from append_geometric_mean(f"edit, {label}", (rows.edit for rows in measurements))
    yield from append_geometric_mean(f"first query after an edit, {label}", (rows.first_query for rows in measurements))


WORKLOADS = frozendict(
    {
        "prepared-costs-4-way": partial(measure_prepared_costs, diagonal=False),
        "prepared-costs-8-way": partial(measure_prepared_costs, diagonal=True),
        "prepared-edits-4-way": partial(measure_prepared_edits, diagonal=False),
        "prepared-edits-8-way": partial(measure_prepared_edits, diagonal=True),
    }
)
