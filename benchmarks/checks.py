"""Assertions that timed paths and fields are valid and have the minimum cost."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.cases import BenchmarkMap, Query
from benchmarks.harness import Results
from benchmarks.inputs import Grid

type Region = tuple[slice, slice]

COST_TOLERANCE = 1e-6  # relative
FLOAT32_COST_TOLERANCE = 1e-4  # relative; several peers accumulate costs in float32
MIN_OPEN_CORNER_COUNTS = frozendict({True: 2, "cut": 1, "squeeze": 0})  # per diagonal step, by `diagonal`
SLICES_BY_OFFSET = frozendict(  # the sources and the targets of a move along one axis
    {-1: (slice(1, None), slice(-1)), 0: (slice(None), slice(None)), 1: (slice(-1), slice(1, None))}
)


def iter_moves(benchmark_map: BenchmarkMap) -> Iterator[tuple[Region, Region, float, Grid]]:
    """Yield the source tiles, target tiles, step length and allowed mask of each direction, without corner cutting."""
    open_mask = benchmark_map.walls == 0
    for row_offset, col_offset in itertools.product(SLICES_BY_OFFSET, repeat=2):
        step_length = math.hypot(row_offset, col_offset)
        if step_length == 1 or (step_length > 1 and benchmark_map.diagonal):
            source, target = zip(SLICES_BY_OFFSET[row_offset], SLICES_BY_OFFSET[col_offset], strict=True)
            corner_mask = open_mask[source[0], target[1]] & open_mask[target[0], source[1]]
            yield source, target, step_length, open_mask[source] & open_mask[target] & corner_mask


def check_steps(benchmark_map: BenchmarkMap, points: Grid) -> None:
    """Assert that a path stays on open tiles, and that `benchmark_map.diagonal` allows each of its steps."""
    assert not benchmark_map.walls[*points.T].any()
    offsets = np.abs(np.diff(points, axis=0))
    assert ((offsets.max(axis=1) if benchmark_map.diagonal else offsets.sum(axis=1)) == 1).all()
    if benchmark_map.diagonal:
        rows, cols = points.T
        open_corner_counts = np.sum(
            [benchmark_map.walls[rows[1:], cols[:-1]] == 0, benchmark_map.walls[rows[:-1], cols[1:]] == 0], axis=0
        )
        assert (open_corner_counts >= MIN_OPEN_CORNER_COUNTS[benchmark_map.diagonal]).all()


def compute_path_cost(benchmark_map: BenchmarkMap, points: Any, *, averages_tiles: bool = False) -> float:
    """Return the cost of a path. With `averages_tiles`, a step costs the mean of its two tiles, as in semita."""
    tile_costs = benchmark_map.float_costs[*points.T].astype(float)
    step_lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return float(step_lengths @ ((tile_costs[1:] + tile_costs[:-1]) / 2 if averages_tiles else tile_costs[1:]))


def check_semita_path(benchmark_map: BenchmarkMap, semita_points: Any, pymaze_points: Any) -> None:
    """Assert the bounds that hold where semita has other movement rules than the query."""
    pymaze_cost, semita_cost = (
        compute_path_cost(benchmark_map, pymaze_points),
        compute_path_cost(benchmark_map, semita_points),
    )
    if benchmark_map.cost is None:  # semita always moves 8-way; each of its diagonal steps equals two cardinal steps
        assert semita_cost <= pymaze_cost * (1 + COST_TOLERANCE)
        assert pymaze_cost <= np.abs(np.diff(semita_points, axis=0)).sum()
    else:  # each path is optimal under its own cost model
        assert pymaze_cost <= semita_cost * (1 + COST_TOLERANCE)
        upper_bound = compute_path_cost(benchmark_map, pymaze_points, averages_tiles=True) * (1 + COST_TOLERANCE)
        assert compute_path_cost(benchmark_map, semita_points, averages_tiles=True) <= upper_bound


def check_paths(query: Query, results: Results) -> None:
    """Assert that all paths join the endpoints of `query` and cost the same as `results["pymaze"]`."""
    benchmark_map = query.benchmark_map
    paths = {name: np.asarray(points, np.int64)[:, -benchmark_map.walls.ndim :] for name, points in results.items()}
    expected_cost = compute_path_cost(benchmark_map, paths["pymaze"])
    for name, points in paths.items():
        assert tuple(points[0]) == query.start, name
        assert tuple(points[-1]) == query.goal, name
        if name == "semita" and (benchmark_map.cost is not None or not benchmark_map.diagonal):
            check_semita_path(benchmark_map, points, paths["pymaze"])
        else:
            check_steps(benchmark_map, points)
            cost = compute_path_cost(benchmark_map, points)
            assert math.isclose(cost, expected_cost, rel_tol=FLOAT32_COST_TOLERANCE), (name, cost, expected_cost)


def check_bellman_equation(query: Query, distance: Grid, *, averages_tiles: bool = False) -> None:
    """Assert that the distance of each tile is the minimum, over its moves, of step cost plus remaining distance."""
    costs = query.benchmark_map.float_costs.astype(float)
    expected = np.full(distance.shape, np.inf)
    expected[query.goal] = 0
    for source, target, step_length, allowed_mask in iter_moves(query.benchmark_map):
        step_costs = (costs[source] + costs[target]) / 2 if averages_tiles else costs[target]
        candidates = distance[target] + step_length * step_costs
        np.minimum(expected[source], candidates, out=expected[source], where=allowed_mask)
    assert np.allclose(distance, expected, rtol=COST_TOLERANCE)


def check_fields(query: Query, results: Results) -> None:
    """Assert that every field of distances to `query.goal` is exact."""
    benchmark_map = query.benchmark_map
    check_bellman_equation(query, results["pymaze"])
    reachable_mask = np.isfinite(results["pymaze"])
    # A peer measures from the goal, so it charges the cost of the opposite endpoint.
    expected = (results["pymaze"] + benchmark_map.float_costs - benchmark_map.float_costs[query.goal])[reachable_mask]
    for name in results.keys() - {"pymaze"}:
        if name == "semita" and benchmark_map.cost is not None:
            check_bellman_equation(query, results[name], averages_tiles=True)
        else:
            assert np.allclose(results[name][reachable_mask], expected, rtol=FLOAT32_COST_TOLERANCE), name
