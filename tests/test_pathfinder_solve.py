"""`solve` on small inputs with known results, and on invalid input."""

import math
import pickle
import tracemalloc

import numpy as np
import pytest
from PIL import Image

import pymaze
from pymaze import solve
from tests.support.oracle import Oracle
from tests.support.strategies import create_serpentine, list_exact_algorithms, parse_grid

CARDINAL_ALGORITHMS = ["auto", "bidirectional", "bfs", "dfs", "astar", "dijkstra"]
ROOT_2 = math.sqrt(2)


def count_turns(path):
    return sum(a != b for a, b in zip(path.directions, path.directions[1:], strict=False))


def test_points_are_row_then_column():
    assert len(solve(np.zeros((5, 40)), (4, 39), (0, 0))) - 1 == 43
    with pytest.raises(ValueError, match=r"start \(39, 4\).*\(row, col\)"):
        solve(np.zeros((5, 40)), (39, 4), (0, 0))


@pytest.mark.parametrize("algorithm", CARDINAL_ALGORITHMS)
def test_start_equal_to_goal_gives_a_path_of_one_point(algorithm):
    path = solve(parse_grid("#.#/.../#.#"), (0, 1), (0, 1), algorithm=algorithm)
    assert list(path) == [(0, 1)]
    assert path.cost == 0
    assert path.directions == []


def test_endpoint_on_a_wall_raises_unless_closest_is_set():
    with pytest.raises(ValueError, match=r"start \(0, 0\) is on a wall.*closest=True"):
        solve(parse_grid("#.."), (0, 0), (0, 2))
    with pytest.raises(ValueError, match=r"goal \(0, 0\) is on a wall"):
        solve(parse_grid("#.."), (0, 2), [(0, 1), (0, 0)])
    assert list(solve(parse_grid("#.."), (0, 0), (0, 2), closest=True)) == [(0, 1), (0, 2)]
    assert solve(parse_grid("###"), (0, 0), (0, 2), closest=True) is None


@pytest.mark.parametrize("algorithm", CARDINAL_ALGORITHMS)
def test_disconnected_tiles_give_none_without_wrapping(algorithm):
    assert solve(parse_grid(".#."), (0, 0), (0, 2), algorithm=algorithm) is None
    assert solve(parse_grid(".#./.#."), (0, 2), (1, 0), algorithm=algorithm) is None


@pytest.mark.parametrize("size", [(9, 14), (131, 97)])
def test_path_is_independent_of_array_layout_and_dtype(size):
    walls = (np.random.default_rng(3).random(size) < 0.15).astype(np.int32)
    start, goal = (0, 0), (size[0] - 1, size[1] - 1)
    walls[start] = walls[goal] = 0
    read_only = walls.copy()
    read_only.flags.writeable = False
    variants = [
        np.asfortranarray(walls),
        np.repeat(walls, 2, 1)[:, ::2],
        walls[::-1].copy()[::-1],
        walls.tolist(),
    ]
    variants += [walls.astype(dtype) for dtype in (bool, "u1", "i2", "i8", ">i4", "f2", "f4", "f8")]
    variants += [read_only, walls * 256, -walls, np.where(walls, np.nan, -0.0), np.asfortranarray(walls * 0.5)]
    expected = solve(walls, start, goal)
    assert expected is not None
    assert all(solve(variant, start, goal) == expected for variant in variants)
    assert np.array_equal(walls, read_only)


@pytest.mark.parametrize("algorithm", CARDINAL_ALGORITHMS)
def test_long_path_is_not_truncated(algorithm):
    assert len(solve(create_serpentine(101), (0, 0), (100, 100), algorithm=algorithm)) - 1 == 5200


@pytest.mark.parametrize(
    ("cost", "expected"),
    [
        (np.full((1, 300), 250, np.uint8), 74750),
        ([[1, 4, 1, 1, 1], [1, 1, 1, 1, 1]], 6),
        ([[1] * 5, [0.1] * 5], 1.5),
        ([[1, 1e308, 1], [1, 1, 1]], 4),
        ([[5e-324] * 3], 1e-323),
    ],
)
def test_path_cost_is_exact_for_extreme_tile_costs(cost, expected):
    for algorithm in list_exact_algorithms(cost, cost=cost):
        path = solve(None, (0, 0), (0, len(cost[0]) - 1), cost=cost, algorithm=algorithm)
        assert path.cost == pytest.approx(expected, rel=1e-12, abs=0)


def test_path_cost_overflow_raises_value_error():
    cost = [[1e308] * 4]
    finder = pymaze.Pathfinder(None, cost=cost)
    for run_query in (
        lambda: solve(None, (0, 0), (0, 3), cost=cost),
        lambda: finder.costs([(0, 0)], [(0, 3)]),
        lambda: finder.field((0, 0)),
    ):
        with pytest.raises(ValueError, match="overflows"):
            run_query()


@pytest.mark.parametrize("invalid_cost", [0, -1, np.nan, -np.inf])
def test_nonpositive_cost_raises_only_on_open_tiles(invalid_cost):
    with pytest.raises(ValueError, match=r"\(0, 1\).*inf.*small positive"):
        solve(None, (0, 0), (0, 2), cost=[[1, invalid_cost, 1]])
    assert solve(parse_grid(".#./..."), (0, 0), (0, 2), cost=[[1, invalid_cost, 1], [2, 2, 2]]).cost == 7


@pytest.mark.parametrize(("rows", "costs"), [(".#/..", [2, ROOT_2, ROOT_2]), (".#/#.", [None, None, ROOT_2])])
def test_diagonal_rules_give_expected_costs_at_wall_corners(rows, costs):
    paths = [solve(parse_grid(rows), (0, 0), (1, 1), diagonal=rule) for rule in (True, "cut", "squeeze")]
    assert [path and path.cost for path in paths] == costs


@pytest.mark.parametrize("diagonal", [False, True, "cut"])
@pytest.mark.parametrize("cost", [None, 2.5])
def test_paths_on_an_empty_map_have_at_most_two_turns(diagonal, cost):
    walls, rng = np.zeros((70, 90)), np.random.default_rng(0)
    options = {"diagonal": diagonal, "cost": cost and np.full(walls.shape, cost)}
    for algorithm in list_exact_algorithms(walls, **options):
        assert count_turns(solve(walls, (1, 0), (1, 7), algorithm=algorithm, **options)) == 0
        for start, goal in rng.integers(0, 70, (20, 2, 2)):
            max_turn_count = 2 if algorithm in ("auto", "bidirectional") else 1  # one per search direction
            assert count_turns(solve(walls, start, goal, algorithm=algorithm, **options)) <= max_turn_count


def test_turn_cost_applies_to_the_initial_heading():
    path = solve(np.zeros((5, 5)), (0, 0), (4, 4), turn_cost=0.5)
    assert count_turns(path) == 1
    assert path.cost == 8.5
    assert solve(np.zeros((5, 5)), (0, 0), (4, 4), turn_cost=0.5, heading="south").directions[0] == "south"
    assert solve(np.zeros((5, 5)), (0, 0), (4, 4), turn_cost=0.5, heading="north").cost == 9


def test_closest_prefers_the_lowest_cost_among_equally_near_tiles():
    path = solve(parse_grid("...../..#../....."), (1, 4), (1, 2), closest=True)
    assert path[-1] == (1, 3)
    assert path.cost == 1
    assert not path.reached


def test_dfs_tries_east_south_west_north():
    path = solve(np.zeros((3, 3)), (1, 1), (0, 2), algorithm="dfs")
    assert " ".join(path.directions) == "east south west west north north east east"


def test_searches_stop_at_the_goal():
    walls = np.zeros((301, 301))
    explored = {name: solve(walls, (150, 150), (150, 170), algorithm=name).explored for name in CARDINAL_ALGORITHMS}
    assert explored["bfs"] == 2 * 20 * 21 + 1
    assert explored["bidirectional"] < 0.6 * explored["bfs"]
    assert [explored[name] for name in ("auto", "astar", "dfs")] == [21] * 3


def test_path_supports_equality_pickling_and_array_conversion():
    path = solve(np.zeros((2, 2, 2)), (0, 1, 1), (1, 0, 0), diagonal=True)
    assert path.directions == ["up-northwest"]
    assert np.asarray(path).tolist() == [[0, 1, 1], [1, 0, 0]]
    assert pickle.loads(pickle.dumps(path)) == path
    assert path != solve(np.zeros((2, 2, 2)), (0, 1, 1), (1, 0, 0))
    assert repr(path) == "<Path (0, 1, 1) to (1, 0, 0): 1 step, cost 1.73205>"


@pytest.mark.parametrize(
    ("overrides", "error", "message"),
    [
        ({"walls": [0, 0]}, ValueError, "2-D or 3-D"),
        ({"walls": [[0, 0], [0]]}, ValueError, "different lengths"),
        ({"walls": [["a"]]}, TypeError, "numbers"),
        ({"walls": None}, TypeError, "only if cost"),
        ({"walls": np.broadcast_to(0, (2**15 + 1, 2**15))}, ValueError, r"2\*\*30"),
        ({"start": (-1, 0)}, ValueError, "outside"),
        ({"start": (2**64, 0)}, ValueError, "outside"),
        ({"start": (0.5, 0)}, TypeError, "integers"),
        ({"start": (0, 0, 0)}, ValueError, "2-D"),
        ({"goal": []}, ValueError, "no points"),
        ({"goal": None}, TypeError, "goal"),
        ({"algorithm": "a*"}, ValueError, "astar"),
        ({"algorithm": "bfs", "cost": np.ones((2, 2))}, ValueError, "does not support"),
        ({"algorithm": "bidirectional", "diagonal": True}, ValueError, "does not support"),
        ({"algorithm": "jps"}, ValueError, "diagonal=True"),
        ({"algorithm": "dfs", "max_cost": 3}, ValueError, "max_cost"),
        ({"diagonal": "yes"}, ValueError, "squeeze"),
        ({"walls": np.zeros((2, 2, 2)), "diagonal": "cut"}, ValueError, "requires a 2-D grid"),
        ({"cost": np.ones((2, 3))}, ValueError, "must be equal"),
        ({"turn_cost": -1}, ValueError, "turn_cost"),
        ({"turn_cost": np.nan}, ValueError, "turn_cost"),
        ({"heading": "northeast"}, ValueError, "east, south, west, north;"),
        ({"max_cost": np.nan}, ValueError, "max_cost"),
    ],
)
def test_invalid_input_raises_an_error_that_names_the_cause(overrides, error, message):
    with pytest.raises(error, match=message):
        solve(**{"walls": np.zeros((2, 2)), "start": (0, 0), "goal": (1, 1)} | overrides)


def test_public_2001_maze_has_24668_steps(data_directory):
    walls = np.asarray(Image.open(data_directory / "images/mikepound/perfect2k.png").convert("L")) < 128
    start, goal = (0, walls[0].argmin()), (2000, walls[-1].argmin())
    for algorithm in CARDINAL_ALGORITHMS:
        assert len(solve(walls, start, goal, algorithm=algorithm)) - 1 == 24668


def test_repeated_goals_count_once():
    assert solve(np.zeros((1, 3)), (0, 0), [(0, 1)] * 9, algorithm="bfs").explored == 2


@pytest.mark.parametrize("size", [251, 753, 1255])
def test_high_cost_border_does_not_enlarge_a_short_query(size):
    cost = np.pad(np.random.default_rng(0).uniform(1, 9, (size - 2, size - 2)), 1, constant_values=1e6)
    assert solve(None, (100, 100), (100, 105), cost=cost).explored < 300


def test_low_cost_region_missed_by_the_sample_gives_an_optimal_path():
    cost = np.full((2500, 2500), 1e6)
    cost[:120, :120] = corner = 10 ** np.random.default_rng(0).uniform(-4, 2, (120, 120))
    expected = Oracle(None, cost=corner).compute_costs_from((0, 0))[119, 119]
    assert solve(None, (0, 0), (119, 119), cost=cost).cost == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize("options", [{"algorithm": "backtracker"}, {"algorithm": "caves"}, {"room_size": 15}])
@pytest.mark.parametrize("order", "CF")
def test_solve_allocates_at_most_two_bytes_per_tile_and_retains_none(options, order):
    grid = np.asarray(pymaze.generate(4001, 4001, seed=1, **options).grid, order=order)
    tracemalloc.start()
    path = solve(grid, (1, 1), (3999, 3999))
    retained_per_tile, peak_per_tile = np.subtract(tracemalloc.get_traced_memory(), path.points.nbytes) / grid.size
    tracemalloc.stop()
    assert retained_per_tile < 0.01
    assert peak_per_tile <= 2
