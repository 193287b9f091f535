"""`generate` and its options, and `Maze.stats`."""

import collections
import inspect
import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import ndimage, stats

from pymaze import Maze, generate, generate_batch
from pymaze._core.errors import format_error
from pymaze._generation.spec import GENERATOR_NAMES, MazeSpec
from tests.support.generator_options import PERFECT_GENERATORS, create_random_options, get_cells
from tests.support.oracle import Oracle
from tests.support.strategies import parse_grid, seeds


def compute_degrees(grid):
    """Return the number of open neighbors of each open tile, and 0 for each wall."""
    kernel = ndimage.generate_binary_structure(grid.ndim, 1).astype(int)
    return (ndimage.convolve(1 - grid, kernel, mode="constant") - 1) * (1 - grid)


def count_components(grid):
    return ndimage.label(grid == 0)[1]


def count_cycles(grid):
    return compute_degrees(grid).sum() // 2 - (grid == 0).sum() + count_components(grid)


def count_openings(grid):
    return (grid == 0).sum() - (grid[(slice(1, -1),) * grid.ndim] == 0).sum()


def compute_horizontal_passage_fraction(**options):
    grid = generate(101, 101, seed=1, **options).grid
    return (grid[1::2, 2:-1:2] == 0).sum() / (50 * 50 - 1)


def assert_stats_match_reference(maze):
    statistics, cell_degrees = maze.stats(), get_cells(compute_degrees(maze.grid))
    cycle_count = count_cycles(maze.grid)
    assert statistics.loops == cycle_count
    assert statistics.is_perfect == (cycle_count == 0)
    assert statistics.cells == (get_cells(maze.grid) == 0).sum()
    assert statistics.dead_ends == (cell_degrees == 1).sum()
    assert statistics.junctions == (cell_degrees > 2).sum()
    costs = Oracle(maze.grid).compute_costs_from(maze.start)
    assert statistics.solution_length == min(costs[goal] for goal in maze.goals)


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
@settings(max_examples=120)
@given(seed=seeds)
def test_random_options_generate_valid_reproducible_maze(algorithm, seed):
    options = create_random_options(np.random.default_rng(seed), algorithm)
    maze = generate(**options)
    cell_mask = get_cells(options.get("mask", np.ones(maze.grid.shape, bool)))
    assert maze.grid.dtype == np.int32
    assert maze.grid.flags.c_contiguous
    assert maze == Maze(maze.grid, maze.start, maze.goals)
    assert maze == generate(**options)
    assert count_components(maze.grid) == 1
    assert get_cells(maze.grid)[~cell_mask].all()
    if algorithm in PERFECT_GENERATORS:
        assert count_cycles(maze.grid) == 0
        assert not get_cells(maze.grid)[cell_mask].any()
    if "exits" in options and cell_mask.size > 1:
        assert count_openings(maze.grid) == options["exits"] + 1
        assert len(set(maze.goals)) == max(options["exits"], 1)
    assert_stats_match_reference(maze)


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
@pytest.mark.parametrize("size", [(3, 100_001), (100_001, 5), (601, 401)])
def test_large_or_elongated_maze_is_valid(algorithm, size):
    grid = generate(*size, algorithm=algorithm, seed=1).grid
    assert count_components(grid) == 1
    if algorithm in PERFECT_GENERATORS:
        assert count_cycles(grid) == 0


def test_elongated_random_walk_with_mask_is_perfect():
    grid = generate(400_001, 5, algorithm="wilson", seed=1, mask=np.ones((5, 400_001), bool)).grid
    assert count_components(grid) == 1
    assert count_cycles(grid) == 0


@pytest.mark.parametrize(("depth", "expected_shape"), [(None, (21, 31)), (4, (5, 21, 31))])
def test_even_sizes_are_rounded_up(depth, expected_shape):
    assert generate(30, 20, depth=depth).grid.shape == expected_shape


@pytest.mark.parametrize(
    ("depth", "expected_start", "expected_goal"), [(None, (1, 1), (19, 29)), (5, (1, 1, 1), (3, 19, 29))]
)
def test_default_endpoints_are_opposite_corners(depth, expected_start, expected_goal):
    maze = generate(31, 21, depth=depth)
    assert maze.start == expected_start
    assert maze.goals == (expected_goal,)


def test_default_openings_are_west_of_start_and_east_of_goal():
    grid = generate(31, 21, seed=0).grid
    assert grid[1, 0] == 0
    assert grid[19, 30] == 0
    assert count_openings(grid) == 2


def test_random_seed_reproduces_maze():
    maze = generate(7, 5, depth=4)
    assert generate(7, 5, depth=4, seed=maze.seed) == maze


def test_pickled_maze_equals_original():
    maze = generate(7, 5, depth=4)
    assert pickle.loads(pickle.dumps(maze)) == maze


def test_only_endpoint_adjacent_to_outer_wall_gets_opening():
    maze = generate(11, 11, start=(9, 5), goal=(5, 5), algorithm="caves")
    assert maze.start == (9, 5)
    assert maze.goals == ((5, 5),)
    assert maze.grid[10, 5] == 0
    assert count_openings(maze.grid) == 1
    assert maze.solve() is not None


@pytest.mark.parametrize("seed", range(5))
def test_longest_endpoints_have_maximum_distance(seed):
    maze = generate(15, 11, seed=seed, algorithm="prim", ends="longest")
    oracle, open_mask = Oracle(maze.grid), maze.grid == 0
    diameter = max(oracle.compute_costs_from(tuple(point))[open_mask].max() for point in np.argwhere(open_mask))
    assert maze.solve().cost == diameter


@pytest.mark.parametrize(
    ("algorithm", "mask"),
    [(name, None) for name in GENERATOR_NAMES] + [(name, np.ones((21, 41), bool)) for name in PERFECT_GENERATORS],
)
def test_adjacent_sections_share_one_opening(algorithm, mask):
    grid = generate(41, 21, algorithm=algorithm, sections=4, mask=mask, seed=3, loops=0.5).grid
    assert (grid[:, 10:31:10] == 0).sum(axis=0).tolist() == [1, 1, 1]


@pytest.mark.parametrize("fraction", [0.25, 0.5, 1])
def test_loops_removes_fraction_of_dead_ends(fraction):
    perfect_maze, braided_maze = (generate(101, 101, seed=2, loops=loops) for loops in (0, fraction))
    assert braided_maze.stats().dead_ends == pytest.approx((1 - fraction) * perfect_maze.stats().dead_ends, abs=3)
    assert (braided_maze.grid <= perfect_maze.grid).all()


@pytest.mark.parametrize("depth", [None, 15])
def test_room_size_limits_side_of_rooms(depth):
    grid = generate(61, 61, depth=depth, room_size=7, seed=1).grid
    assert count_components(grid) == 1
    assert ndimage.binary_erosion(grid == 0, np.ones((5,) * grid.ndim)).any()
    assert not ndimage.binary_erosion(grid == 0, np.ones((3,) * (grid.ndim - 1) + (9,))).any()


def test_weights_bias_passage_direction():
    assert compute_horizontal_passage_fraction(algorithm="backtracker", weights=(1, 0, 1, 0)) > 0.95
    assert 0.2 < compute_horizontal_passage_fraction(algorithm="backtracker", weights=(1, 4, 1, 4)) < 0.35


def test_split_biases_passage_direction():
    assert compute_horizontal_passage_fraction(split=1) > 0.95
    assert compute_horizontal_passage_fraction(split=0) < 0.05


@pytest.mark.parametrize(("maze_count", "size"), [(8, 201), (1, 1001)])
@pytest.mark.parametrize(
    ("options", "expected_percent"),
    [
        ({"algorithm": "backtracker"}, 10),
        ({"algorithm": "hunt_and_kill"}, 10),
        ({"algorithm": "division"}, 27),
        ({"algorithm": "binary_tree"}, 25),
        ({"algorithm": "sidewinder"}, 27.7),
        ({"algorithm": "eller"}, 29),
        ({"algorithm": "wilson"}, 29.3),
        ({"algorithm": "aldous_broder"}, 29.4),
        ({"algorithm": "kruskal"}, 30.5),
        ({"algorithm": "prim"}, 35.4),
        ({"algorithm": "growing_tree", "newest": 1}, 10),
    ],
)
def test_generator_has_expected_dead_end_percentage(maze_count, size, options, expected_percent):
    statistics = generate_batch(maze_count, size, size, seed=5, **options).stats()
    assert 100 * statistics.dead_ends.sum() / statistics.cells.sum() == pytest.approx(expected_percent, abs=1)


@pytest.mark.parametrize("algorithm", ["wilson", "aldous_broder"])
def test_all_192_spanning_trees_are_equally_likely(algorithm):
    grids = generate_batch(40_000, 7, 7, seed=1, algorithm=algorithm, dtype=bool).grids
    tree_counts = collections.Counter(grid.tobytes() for grid in grids)
    assert len(tree_counts) == 192
    assert stats.chisquare(list(tree_counts.values())).pvalue > 0.001


def test_generate_does_not_use_global_random_state():
    random.seed(1)
    python_state, numpy_state = random.getstate(), np.random.get_state()[1].tolist()  # noqa: NPY002
    assert generate(21, 21) != generate(21, 21)
    assert random.getstate() == python_state
    assert np.random.get_state()[1].tolist() == numpy_state  # noqa: NPY002


def test_stats_count_every_tile_of_grid_without_cell_alignment():
    statistics = Maze(parse_grid("...#/.#.#/....")).stats()
    assert statistics.cells == 9
    assert statistics.dead_ends == 1
    assert statistics.junctions == 1
    assert statistics.loops == 1
    assert statistics.solution_length is None
    assert not statistics.is_perfect


def test_stats_of_single_level_equal_stats_in_2d():
    grid = generate(11, 11, seed=1).grid
    assert Maze(grid[None]).stats() == Maze(grid).stats()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"width": 2}, "width must be at least 3"),
        ({"width": 5.0}, "width must be an integer"),
        ({"width": 2**15 + 1, "height": 2**15}, r"2\*\*30"),
        ({"algorithm": "best"}, "division, backtracker"),
        ({"seed": -1}, "seed"),
        ({"weights": (1, 1, 1, 1)}, "backtracker"),
        ({"algorithm": "prim", "room_size": 5}, "division"),
        ({"algorithm": "eller", "depth": 5}, "division, backtracker, kruskal, prim, wilson"),
        ({"algorithm": "caves", "sections": 2, "mask": np.ones((7, 7))}, "mask= and sections= together"),
        ({"algorithm": "backtracker", "weights": (0, 0, 0, 0)}, "not all be zero"),
        ({"algorithm": "backtracker", "weights": (1, -1, 1, 1)}, "at least 0"),
        ({"algorithm": "backtracker", "weights": (1, 1)}, "four"),
        ({"loops": 1.5}, "from 0 to 1"),
        ({"exits": 99}, "at most 7"),
        ({"sections": 4}, "at most 3"),
        ({"start": (2, 1)}, "not a cell"),
        ({"ends": "longest", "exits": 2}, "further exits"),
        ({"ends": "longest", "start": (1, 1), "goal": (3, 3)}, "both start= and goal="),
        ({"mask": np.ones((3, 3))}, "shape"),
        ({"mask": np.zeros((7, 7))}, "no cell"),
        ({"mask": np.eye(7)}, "3 connected components"),
        ({"mask": np.tri(7), "start": (1, 5)}, "outside the mask"),
    ],
)
def test_invalid_option_raises_descriptive_error(options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        generate(**{"width": 7, "height": 7} | options)


def test_unsupported_option_error_carries_parameter_names():
    with pytest.raises(ValueError, match='room_size=; use algorithm="division"') as error:
        generate(7, 7, algorithm="prim", room_size=5)
    message = format_error(error.value, lambda parameter: f"<{parameter.name}>")
    assert message == "prim does not support <room_size>; use <algorithm>"


def test_generate_has_options_and_defaults_of_maze_spec():
    generate_defaults, spec_defaults = (
        {name: parameter.default for name, parameter in inspect.signature(function).parameters.items()}
        for function in (generate, MazeSpec.__init__)
    )
    del generate_defaults["seed"], spec_defaults["self"]
    assert generate_defaults == spec_defaults
