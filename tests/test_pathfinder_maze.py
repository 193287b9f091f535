"""The maze kernel of `solve`: passage planes, dead-end filling and the search on cells, against the oracle."""

import itertools

import numpy as np
import pytest

from pymaze import generate, solve
from tests.support.oracle import Oracle

ALGORITHMS = ("auto", "bidirectional")


def create_lattice(rng, shape, passage_probability):
    """Return a cell lattice with random passages, on its boundary too."""
    walls = (rng.random(shape) >= passage_probability).astype(np.int32)
    walls[::2, ::2], walls[1::2, 1::2] = 1, 0
    return walls


def assert_optimal_paths(walls, rng, *, start_count=2, goal_count=6, diagonal=False):
    oracle, open_points = Oracle(walls, diagonal=diagonal), np.argwhere(walls == 0)
    for start in map(tuple, rng.choice(open_points, start_count).tolist()):
        costs = oracle.compute_costs_from(start)
        for goal in map(tuple, rng.choice(open_points, goal_count).tolist()):
            for algorithm in ("auto",) if diagonal else ALGORITHMS:
                path = solve(walls, start, goal, algorithm=algorithm, diagonal=diagonal)
                oracle.assert_optimal_path(path, start, [goal], costs[goal])


@pytest.mark.parametrize("loops", [0, 0.3])
@pytest.mark.parametrize("generator", ["backtracker", "division", "kruskal", "prim", "wilson"])
def test_generated_maze_has_optimal_paths(generator, loops):
    walls = generate(151, 101, algorithm=generator, loops=loops, seed=1).grid
    assert_optimal_paths(walls, np.random.default_rng(1))


@pytest.mark.parametrize("dtype", [np.int32, np.uint8, np.float64])
@pytest.mark.parametrize("width", [3, 31, 33, 35, 63, 65, 67, 97, 129, 131])
def test_width_around_a_word_boundary_has_optimal_paths(width, dtype):
    rng = np.random.default_rng(width)
    assert_optimal_paths(create_lattice(rng, (23, width), 0.65).astype(dtype), rng)


@pytest.mark.parametrize("shape", [(3, 3), (3, 7), (7, 3), (7, 7)])
def test_every_pair_of_endpoints_has_an_optimal_path(shape):
    walls = create_lattice(np.random.default_rng(2), shape, 0.7)
    oracle, open_points = Oracle(walls), list(map(tuple, np.argwhere(walls == 0).tolist()))
    costs = {start: oracle.compute_costs_from(start) for start in open_points}
    for start, goal in itertools.product(open_points, repeat=2):
        oracle.assert_optimal_path(solve(walls, start, goal), start, [goal], costs[start][goal])


@pytest.mark.parametrize("shape", [(3, 3001), (3001, 3), (2001, 5)])
def test_thin_maze_has_optimal_paths(shape):
    assert_optimal_paths(generate(shape[1], shape[0], seed=3).grid, np.random.default_rng(3), goal_count=2)


@pytest.mark.parametrize("diagonal", [False, True])
def test_tile_that_violates_the_lattice_is_respected(diagonal):
    rng = np.random.default_rng(4)
    lattice = create_lattice(rng, (7, 9), 0.75)
    for row, col in np.ndindex(lattice.shape):
        if (row + col) % 2 == 0:
            walls = lattice.copy()
            walls[row, col] ^= 1
            assert_optimal_paths(walls, rng, start_count=4, diagonal=diagonal)


def test_dead_end_filling_applies_only_to_auto():
    walls = generate(201, 201, algorithm="kruskal", seed=5).grid
    explored = {algorithm: solve(walls, (1, 1), (199, 199), algorithm=algorithm).explored for algorithm in ALGORITHMS}
    assert explored["auto"] < explored["bidirectional"] / 2


def test_dead_end_filling_does_not_change_the_path():
    walls = generate(201, 201, loops=0.3, seed=5).grid
    assert solve(walls, (1, 1), (199, 199)) == solve(walls, (1, 1), (199, 199), algorithm="bidirectional")


def test_enclosed_start_has_no_path():
    walls = generate(401, 401, seed=6).grid.copy()
    walls[1, 2] = walls[2, 1] = 1
    assert solve(walls, (1, 1), (399, 399)) is None


@pytest.mark.parametrize("goal", [(3, 3), (99, 99)])
def test_max_cost_is_inclusive(goal):
    walls = generate(101, 101, loops=0.2, seed=7).grid
    cost = solve(walls, (1, 1), goal).cost
    assert solve(walls, (1, 1), goal, max_cost=cost).cost == cost
    assert solve(walls, (1, 1), goal, max_cost=cost - 1) is None


@pytest.mark.parametrize("shape", [(2051, 2075), (131, 32_101)])
def test_maze_that_is_packed_in_two_halves_has_the_path_of_bfs(shape):
    walls, goal = generate(shape[1], shape[0], algorithm="sidewinder", seed=8).grid, (shape[0] - 2, shape[1] - 2)
    assert solve(walls, (1, 1), goal) == solve(walls, (1, 1), goal, algorithm="bfs")


@pytest.mark.parametrize("row", [2, 2048])
def test_open_corner_tile_in_either_half_is_respected(row):
    walls = np.ones((2051, 2075), np.uint8)
    walls[1::2, 1::2] = walls[row, 1:4] = 0
    assert solve(walls, (row - 1, 1), (row + 1, 3)).cost == 4
