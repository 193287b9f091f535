"""Workloads: repeated `OccupancyMap.plan`, against semita's unsmoothed path on the same inflated grid."""

from collections.abc import Iterator

import numpy as np
lazy import semita

import pymaze
from benchmarks.harness import Results, measure_runtimes
from benchmarks.inputs import Endpoints, Grid, create_rooms, rng, sample_endpoints
from benchmarks.rows import Row, compare_with_fastest_peer
from benchmarks.settings import get_data_directory, select_size
from pymaze._core.validation import format_size

type PlanCase = tuple[Endpoints, Grid]  # the endpoints as grid points and as world positions

ROBOT_RADIUS_M, CLEARANCE_M, RESOLUTION_M = 0.22, 0.5, 0.05
OPENING_WIDTH_TILES, ROOM_SIZE_TILES = 25, 100
WALL_OFFSETS_TILES = (11, 12, 13)
OBSTACLE_HEIGHT_TILES, OBSTACLE_WIDTH_TILES = 10, 16
OCCUPIED_VALUE = 100


def create_office_map(size: int) -> pymaze.OccupancyMap:
    """Return a map of square rooms with openings and rectangular obstacles."""
    coarse_size = size // OPENING_WIDTH_TILES
    walls = create_rooms((coarse_size, coarse_size), ROOM_SIZE_TILES // OPENING_WIDTH_TILES)
    walls = walls.repeat(OPENING_WIDTH_TILES, 0).repeat(OPENING_WIDTH_TILES, 1)
    thin_wall_mask = np.zeros(walls.shape, bool)
    for offset in WALL_OFFSETS_TILES:
        thin_wall_mask[offset::ROOM_SIZE_TILES] = thin_wall_mask[:, offset::ROOM_SIZE_TILES] = True
    walls &= thin_wall_mask
    for row, col in rng.integers(0, size, (size // 4, 2)):
        walls[row : row + OBSTACLE_HEIGHT_TILES, col : col + OBSTACLE_WIDTH_TILES] = 1
    return pymaze.OccupancyMap(walls * OCCUPIED_VALUE, RESOLUTION_M)


def compute_route_length(waypoints: Grid) -> float:
    return np.linalg.norm(np.diff(waypoints, axis=0), axis=1).sum()


def compare_plans(name: str, occupancy_map: pymaze.OccupancyMap, clearance: float, plans_per_round: int) -> Row:
    costs = occupancy_map.costs(radius=ROBOT_RADIUS_M, clearance=clearance)
    semita_grid = costs if clearance else np.isfinite(costs)

    def create_cases() -> list[PlanCase]:
        return [(pair, occupancy_map.to_world(pair)) for pair in sample_endpoints(np.isinf(costs), plans_per_round)]

    def plan_with_pymaze(case: PlanCase) -> Grid:
        return occupancy_map.plan(*case[1], radius=ROBOT_RADIUS_M, clearance=clearance)

    def plan_with_semita(case: PlanCase) -> Grid:
        return semita.cheapest_path(semita_grid, *case[0]).tiles

    def check_routes(case: PlanCase, results: Results) -> None:
        pymaze_route, semita_route = results["pymaze"], occupancy_map.to_world(results["semita"])
        assert np.allclose(pymaze_route[[0, -1]], case[1])
        if not clearance:
            assert compute_route_length(pymaze_route) <= compute_route_length(semita_route) + 1e-6

    implementations = {"pymaze": plan_with_pymaze, "semita": plan_with_semita}
    runtimes = measure_runtimes(implementations, create_cases, check_routes, round_count=7)
    return compare_with_fastest_peer(f"plan, {name}", format_size(costs.shape), runtimes)


def measure_plans() -> Iterator[Row]:
    willow_map = pymaze.load_ros(next(get_data_directory().glob("ros/willow/*.yaml")))
    for name, occupancy_map in [("Willow", willow_map), ("offices", create_office_map(select_size(2000)))]:
        yield compare_plans(name, occupancy_map, 0, plans_per_round=40)
        yield compare_plans(f"{name}, with clearance", occupancy_map, CLEARANCE_M, plans_per_round=8)


WORKLOADS = frozendict({"plans": measure_plans})
