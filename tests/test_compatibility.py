"""Seeds give the mazes of earlier releases, and the files and pickles of version 2.0.0 load without loss.

`expected.json` holds the values that version 2.0.0 read from them.
"""

import hashlib
import json
import pathlib
import pickle

import numpy as np
import pytest
from PIL import Image

from pymaze import generate, load, solve_batch

SAMPLE_DIRECTORY = pathlib.Path(__file__).parent / "saved/version_1"
EXPECTED = json.loads((SAMPLE_DIRECTORY / "expected.json").read_text())
GOLDEN_MAZES = json.loads(pathlib.Path(__file__).with_name("golden_mazes.json").read_text())
MAZE_NAMES = ["maze", "maze_3d", "maze_start_is_goal"]


def load_pickle(name):
    return pickle.loads((SAMPLE_DIRECTORY / f"{name}.pickle").read_bytes())


def assert_fields_equal(actual, expected_fields):
    for name, expected in expected_fields.items():
        assert np.asarray(getattr(actual, name)).tolist() == expected, name


@pytest.mark.parametrize(("options", "expected_digest"), GOLDEN_MAZES)
def test_seed_generates_golden_maze(options, expected_digest):
    options = dict(options)
    if options.pop("ring", False):
        distances = np.hypot(*np.ogrid[-20:21, -20:21])
        options["mask"] = (distances > 8) & (distances < 20)
    maze = generate(41, 41, **options)
    contents = maze.grid.astype(np.uint8).tobytes() + repr((maze.start, maze.goals)).encode()
    assert hashlib.sha256(contents).hexdigest()[:16] == expected_digest


@pytest.mark.parametrize("name", MAZE_NAMES)
@pytest.mark.parametrize("suffix", ["ascii.txt", "blocks.txt", "labelled.txt", "lines.txt", "csv"])
def test_text_file_keeps_grid_and_endpoints(name, suffix):
    expected = {field: EXPECTED[name][field] for field in ("grid", "start", "goals")}
    assert_fields_equal(load(SAMPLE_DIRECTORY / f"{name}.{suffix}"), expected)


@pytest.mark.parametrize("file_name", ["maze.map", "maze_3d.3dmap"])
def test_map_file_keeps_grid(file_name):
    assert load(SAMPLE_DIRECTORY / file_name).grid.tolist() == EXPECTED[file_name.split(".")[0]]["grid"]


@pytest.mark.parametrize("name", MAZE_NAMES)
def test_maze_npz_keeps_every_field(name):
    assert_fields_equal(load(SAMPLE_DIRECTORY / f"{name}.npz"), EXPECTED[name])


def test_batch_npz_keeps_mazes_solutions_and_statistics():
    with np.load(SAMPLE_DIRECTORY / "batch.npz") as archive:
        paths = solve_batch(archive["grids"], archive["starts"], archive["goals"])
        assert archive["grids"].tolist() == [maze["grid"] for maze in EXPECTED["batch"]["mazes"]]
        assert archive["points"].tolist() == paths.points.tolist()
        assert archive["offsets"].tolist() == paths.offsets.tolist()
        assert {name: archive[name].tolist() for name in EXPECTED["batch_stats"]} == EXPECTED["batch_stats"]


@pytest.mark.parametrize(
    "name",
    [*MAZE_NAMES, "maze_from_image", "path", "stats", "batch_stats", "occupancy_map", "occupancy_map_maximum_1"],
)
def test_pickle_keeps_every_field(name):
    assert_fields_equal(load_pickle(name), EXPECTED[name])


def test_pickled_maze_is_solvable():
    assert load_pickle("maze").solve().points.tolist() == EXPECTED["maze_solution"]


def test_pickled_maze_keeps_its_source_image(tmp_path):
    maze = load_pickle("maze_from_image")
    maze.save(tmp_path / "maze.png")
    with Image.open(tmp_path / "maze.png") as image:
        assert image.size == (14, 10)


def test_pickled_paths_keep_every_path():
    for path, expected in zip(load_pickle("paths"), EXPECTED["paths"], strict=True):
        if expected is None:
            assert path is None
        else:
            assert_fields_equal(path, expected)


@pytest.mark.parametrize("name", ["field", "field_3d"])
def test_pickled_field_keeps_distances_and_steps(name):
    field = load_pickle(name)
    assert field.distance.tolist() == EXPECTED[name]["distance"]
    assert field.step(np.argwhere(np.ones(field.distance.shape))).tolist() == EXPECTED[name]["steps"]


def test_pickled_batch_keeps_every_maze():
    batch = load_pickle("batch")
    assert batch.seed == EXPECTED["batch"]["seed"]
    assert [path.points.tolist() for path in batch.solve()] == EXPECTED["batch"]["solutions"]
    for maze, expected in zip(batch, EXPECTED["batch"]["mazes"], strict=True):
        assert_fields_equal(maze, expected)


@pytest.mark.parametrize("name", ["pathfinder", "pathfinder_prepared"])
def test_pickled_pathfinder_keeps_walls_costs_and_options(name):
    finder = load_pickle(name)
    assert ("prepared" in repr(finder)) == name.endswith("prepared")
    for point in np.ndindex(finder.shape):
        expected = EXPECTED[name][point[0]][point[1]]
        assert finder.reachable(point, point) == (expected != "wall")
        if expected != "wall":
            path = finder.path((0, 0), point)
            assert (path and path.cost) == pytest.approx(expected)
