"""Run the recipes in docs/migrating.md against the libraries that they replace."""

import math
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import pymaze

MIGRATION_PAGE = Path(__file__).parent.parent / "docs/migrating.md"
SEEDS = range(20)
# The map is not square and the goal is off the diagonal, so swapped axes fail.
SHAPE, START, GOAL = (7, 11), (0, 1), (6, 9)
DIAGONAL_RULES = {
    "never": False,
    "only_when_no_obstacle": True,
    "if_at_most_one_obstacle": "cut",
    "always": "squeeze",
}


@pytest.fixture(scope="module")
def recipes():
    """The functions that the page's Python blocks define."""
    namespace = {}
    for block in re.findall(r"(?ms)^```python\n(.*?)^```", MIGRATION_PAGE.read_text("utf-8")):
        exec(block, namespace)
    return SimpleNamespace(**namespace)


@pytest.fixture
def mazelib():
    return pytest.importorskip("mazelib")


@pytest.fixture
def tcod_path():
    return pytest.importorskip("tcod.path")


@pytest.fixture
def pyastar2d():
    return pytest.importorskip("pyastar2d")


def generate_costs(seed):
    """Return integer costs with open endpoints. About 30% of the tiles are zero or negative."""
    costs = np.random.default_rng(seed).integers(-2, 8, SHAPE, dtype=np.int32)
    costs[START], costs[GOAL] = 2, 5
    return costs


def compute_path_cost(costs, points):
    """Return the sum of step length times entered tile cost, or `inf` if `points` is `None` or empty."""
    if points is None or len(points) == 0:
        return math.inf
    points = np.asarray(points)
    step_lengths = np.where(np.diff(points, axis=0).all(axis=1), math.sqrt(2), 1)
    return float(step_lengths @ costs[tuple(points[1:].T)])


def generate_mazelib_maze(mazelib, seed, *, outer_entrances=True):
    maze = mazelib.Maze(seed)
    maze.generator = pytest.importorskip("mazelib.generate.Prims").Prims(4, 6)
    maze.solver = pytest.importorskip("mazelib.solve.ShortestPath").ShortestPath()
    maze.generate()
    maze.generate_entrances(outer_entrances, outer_entrances)
    return maze


def find_tcod_path(tcod_path, costs, start, goal, cardinal=1, diagonal=0):
    finder = tcod_path.Pathfinder(tcod_path.SimpleGraph(cost=costs, cardinal=cardinal, diagonal=diagonal))
    finder.add_root(start)
    return finder.path_to(goal)


def test_random_costs_include_solvable_and_unsolvable_maps():
    results = {pymaze.solve(generate_costs(seed) <= 0, START, GOAL) is None for seed in SEEDS}
    assert results == {False, True}


def test_mazelib_entrances_remain_walls_after_conversion(recipes, mazelib):
    maze = generate_mazelib_maze(mazelib, 1)
    recipes.convert_mazelib_maze(maze)
    assert maze.grid[maze.start] == 1
    assert maze.grid[maze.end] == 1


@pytest.mark.parametrize("seed", SEEDS)
def test_mazelib_solution_equals_path_without_endpoints(recipes, mazelib, seed):
    maze = generate_mazelib_maze(mazelib, seed)
    path = recipes.convert_mazelib_maze(maze).solve()
    maze.solve()
    np.testing.assert_array_equal(path.points[1:-1], maze.solutions[0])


def test_mazelib_inner_entrances_become_path_endpoints(recipes, mazelib):
    maze = generate_mazelib_maze(mazelib, 1, outer_entrances=False)
    path = recipes.convert_mazelib_maze(maze).solve()
    np.testing.assert_array_equal(path.points[[0, -1]], [maze.start, maze.end])


def test_mazelib_cell_counts_convert_to_tile_counts(mazelib):
    expected = generate_mazelib_maze(mazelib, 1).grid.shape
    assert pymaze.generate(2 * 6 + 1, 2 * 4 + 1, algorithm="prim").grid.shape == expected


def test_batch_selection_by_solution_length_replaces_monte_carlo():
    batch = pymaze.generate_batch(20, 13, 9, seed=1, algorithm="prim")
    lengths = batch.stats().solution_length
    assert batch[lengths == lengths.max()][0].stats().solution_length == lengths.max()


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("movement", "diagonal"), DIAGONAL_RULES.items())
def test_python_pathfinding_recipe_has_equal_cost(recipes, movement, diagonal, seed):
    costs = generate_costs(seed)
    grid = pytest.importorskip("pathfinding.core.grid").Grid(matrix=costs.tolist())
    movements = pytest.importorskip("pathfinding.core.diagonal_movement").DiagonalMovement
    finder = pytest.importorskip("pathfinding.finder.a_star").AStarFinder(
        diagonal_movement=getattr(movements, movement)
    )
    nodes, _ = finder.find_path(grid.node(*START[::-1]), grid.node(*GOAL[::-1]), grid)
    expected = compute_path_cost(costs.T, [(node.x, node.y) for node in nodes])
    points = recipes.find_path(costs.tolist(), START[::-1], GOAL[::-1], diagonal)
    assert compute_path_cost(costs.T, points) == pytest.approx(expected)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("diagonal", "cardinal_weight", "diagonal_weight"), [(False, 1, 0), ("squeeze", 2378, 3363)])
def test_tcod_recipe_has_equal_cost(recipes, tcod_path, diagonal, cardinal_weight, diagonal_weight, seed):
    # tcod's weights are integers; 3363 / 2378 equals sqrt(2) to within 1e-7.
    costs = generate_costs(seed)
    points = find_tcod_path(tcod_path, costs, START, GOAL, cardinal_weight, diagonal_weight)
    path = recipes.create_pathfinder(costs, diagonal).path(START, GOAL)
    if path is None:
        np.testing.assert_array_equal(points, [GOAL])
    else:
        assert path.cost == pytest.approx(compute_path_cost(costs, points))


@pytest.mark.parametrize("seed", SEEDS)
def test_tcod_distances_convert_to_field_distances(recipes, tcod_path, seed):
    costs = generate_costs(seed)
    distances = tcod_path.maxarray(SHAPE, dtype=np.int32)
    distances[GOAL] = 0
    tcod_path.dijkstra2d(distances, costs, 1, 0, out=distances)
    expected = np.where(distances == np.iinfo(np.int32).max, np.inf, distances) + costs[GOAL] - costs
    np.testing.assert_array_equal(recipes.create_pathfinder(costs).field(GOAL).distance, expected)


def test_tcod_hillclimb_equals_field_path(recipes, tcod_path):
    costs = np.array([[1, -1, 1], [1, 3, 1]])
    distances = tcod_path.maxarray(costs.shape)
    distances[0, 2] = 0
    tcod_path.dijkstra2d(distances, costs, 1, 0, out=distances)
    expected = tcod_path.hillclimb2d(distances, (0, 0), cardinal=True, diagonal=False)
    np.testing.assert_array_equal(recipes.create_pathfinder(costs).field((0, 2)).path((0, 0)).points, expected)


def test_root_on_wall_is_accepted_only_by_tcod(recipes, tcod_path):
    costs = np.array([[0, 1, 1], [1, 3, 1]])
    assert len(find_tcod_path(tcod_path, costs, (0, 0), (0, 2))) == 3
    with pytest.raises(ValueError, match="wall"):
        recipes.create_pathfinder(costs).path((0, 0), (0, 2))


@pytest.mark.parametrize("seed", SEEDS)
def test_pyastar2d_recipe_has_equal_cost(recipes, pyastar2d, seed):
    costs = generate_costs(seed)
    weights = np.where(costs > 0, costs, np.inf).astype(np.float32)
    expected = compute_path_cost(weights, pyastar2d.astar_path(weights, START, GOAL))
    assert compute_path_cost(weights, recipes.astar_path(weights, START, GOAL)) == expected


def test_pyastar2d_and_recipe_return_none_without_path(recipes, pyastar2d):
    weights = np.array([[1, np.inf, 1]], np.float32)
    assert pyastar2d.astar_path(weights, (0, 0), (0, 2)) is None
    assert recipes.astar_path(weights, (0, 0), (0, 2)) is None


def test_pyastar2d_and_recipe_pass_between_diagonal_walls(recipes, pyastar2d):
    weights = np.array([[1, np.inf], [np.inf, 1]], np.float32)
    expected = pyastar2d.astar_path(weights, (0, 0), (1, 1), allow_diagonal=True)
    np.testing.assert_array_equal(recipes.astar_path(weights, (0, 0), (1, 1), allow_diagonal=True), expected)


def test_diagonal_step_is_shorter_in_pyastar2d(recipes, pyastar2d):
    weights = np.array([[1, 1.5, 1], [9, 1, 9]], np.float32)
    assert pyastar2d.astar_path(weights, (0, 0), (0, 2), allow_diagonal=True)[1].tolist() == [1, 1]
    assert recipes.astar_path(weights, (0, 0), (0, 2), allow_diagonal=True)[1].tolist() == [0, 1]


def test_pyastar2d_rejects_weight_below_one(pyastar2d):
    with pytest.raises(ValueError, match="Minimum cost"):
        pyastar2d.astar_path(np.array([[1, 0.5, 1]], np.float32), (0, 0), (0, 2))


def test_start_with_infinite_weight_is_accepted_only_by_pyastar2d(recipes, pyastar2d):
    weights = np.array([[np.inf, 1, 1]], np.float32)
    assert len(pyastar2d.astar_path(weights, (0, 0), (0, 2))) == 3
    with pytest.raises(ValueError, match="wall"):
        recipes.astar_path(weights, (0, 0), (0, 2))
