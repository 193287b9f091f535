"""Workloads: distance fields."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
lazy import dijkstra3d
lazy import dijkstra3d_rs
lazy import semita
lazy import tcod.path

from benchmarks.cases import BenchmarkMap, Query, create_random_map, format_connectivity, sample_queries
from benchmarks.checks import check_fields
from benchmarks.harness import measure_runtimes
from benchmarks.inputs import (
    Grid,
    create_empty_grid,
    create_float_noise,
    create_hills,
    create_integer_noise,
    create_scattered_walls,
    create_terrain,
    load_512_maps,
)
from benchmarks.rows import Row, append_geometric_mean, compare_with_fastest_peer
from benchmarks.settings import QUICK_SIZE_DIVISOR, select_size, settings

WALL_FACTORIES = frozendict(
    {"empty": create_empty_grid, "25% walls": partial(create_scattered_walls, wall_fraction=0.25)}
)
COST_FACTORIES = frozendict(
    {"integer noise": create_integer_noise, "float noise": create_float_noise, "hills": create_hills}
)


def compute_semita_field(query: Query) -> Grid:
    return semita.cheapest_paths_from(query.benchmark_map.semita_grid, query.goal).costs


def compute_dijkstra3d_field(query: Query) -> Grid:
    return dijkstra3d.distance_field(query.benchmark_map.fortran_costs, query.goal, connectivity=4)


def compute_dijkstra3d_euclidean_field(query: Query) -> Grid:
    return dijkstra3d.euclidean_distance_field(query.benchmark_map.semita_grid.T, query.goal[::-1]).T


def compute_dijkstra3d_rs_field(query: Query) -> Grid:
    return dijkstra3d_rs.distance_field(query.benchmark_map.cost_volume, query.goal_3d, connectivity=6)[0]


def compute_dijkstra3d_rs_parallel_field(query: Query) -> Grid:
    return dijkstra3d_rs.distance_field_parallel(query.benchmark_map.cost_volume, query.goal_3d, connectivity=6)[0]


def compute_dijkstra3d_rs_integer_field(query: Query) -> Grid:
    return dijkstra3d_rs.distance_field(query.benchmark_map.uint16_volume, query.goal_3d, connectivity=6)[0]


def compute_tcod_field(query: Query) -> Grid:
    distance = tcod.path.maxarray(query.benchmark_map.walls.shape, np.int32)
    distance[query.goal] = 0
    return tcod.path.dijkstra2d(distance, query.benchmark_map.tcod_costs, 1, None, out=distance)


def select_field_peers(benchmark_map: BenchmarkMap) -> dict[str, Callable[[Query], Grid]]:
    """Return the peer modes that are exact on `benchmark_map`."""
    if benchmark_map.diagonal:
        peers = {"semita": compute_semita_field}
        if benchmark_map.cost is None and not benchmark_map.has_walls:  # dijkstra3d cuts corners
            peers["dijkstra3d (Euclidean)"] = compute_dijkstra3d_euclidean_field
        return peers
    peers = {
        "dijkstra3d": compute_dijkstra3d_field,
        "dijkstra3d-rs": compute_dijkstra3d_rs_field,
        "dijkstra3d-rs (parallel)": compute_dijkstra3d_rs_parallel_field,
    }
    if benchmark_map.has_integer_costs:
        peers["tcod"] = compute_tcod_field
        if benchmark_map.has_walls:
            peers["dijkstra3d-rs (uint16)"] = compute_dijkstra3d_rs_integer_field
    return peers


def compare_fields(name: str, benchmark_maps: list[BenchmarkMap], round_count: int = 5) -> Row:
    """Compare `Pathfinder.field` with the fastest peer, on one random goal per map and round."""
    finders = {benchmark_map: benchmark_map.create_pathfinder() for benchmark_map in benchmark_maps}

    def create_queries() -> list[Query]:
        return [query for benchmark_map in benchmark_maps for query in sample_queries(benchmark_map, 1)]

    def compute_pymaze_field(query: Query) -> Grid:
        return finders[query.benchmark_map].field(query.goal).distance

    peers = select_field_peers(benchmark_maps[0])
    implementations = {"pymaze": compute_pymaze_field, **peers}
    runtimes = measure_runtimes(implementations, create_queries, check_fields, round_count, peer_names=peers)
    label = f"field, {format_connectivity(diagonal=benchmark_maps[0].diagonal)}, {name}"
    return compare_with_fastest_peer(label, benchmark_maps[0].size_label, runtimes)


def measure_uniform_4_way_fields() -> Iterator[Row]:
    shape = (select_size(1024),) * 2
    for name, create_walls in WALL_FACTORIES.items():
        yield compare_fields(name, [create_random_map(shape, create_walls)])


def iter_8_way_and_weighted_rows() -> Iterator[Row]:
    shape = (select_size(1024),) * 2
    for name, create_walls in WALL_FACTORIES.items():
        yield compare_fields(name, [create_random_map(shape, create_walls, diagonal=True)])
    for name, create_costs in COST_FACTORIES.items():
        for diagonal in (False, True):
            yield compare_fields(name, [create_random_map(shape, create_costs=create_costs, diagonal=diagonal)])
    game_maps = [walls for _, walls in load_512_maps()]
    if settings.is_quick:
        game_maps = game_maps[::QUICK_SIZE_DIVISOR]
    yield compare_fields("Moving AI", [BenchmarkMap(walls, diagonal=True) for walls in game_maps], round_count=3)
    for diagonal in (False, True):
        benchmark_maps = [BenchmarkMap(walls, create_terrain(walls.shape), diagonal=diagonal) for walls in game_maps]
        yield compare_fields("Moving AI with terrain", benchmark_maps, round_count=3)


def measure_fields() -> Iterator[Row]:
    return append_geometric_mean("field, 8-way or with costs", iter_8_way_and_weighted_rows())


WORKLOADS = frozendict({"fields": measure_fields, "uniform-fields": measure_uniform_4_way_fields})
