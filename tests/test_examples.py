"""The scripts in `examples/`."""

import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pymaze

EXAMPLES_DIRECTORY = Path(__file__).parent.parent / "examples"


def run_example(file_name, *arguments):
    """Run an example without a display and return its standard output."""
    command = [sys.executable, EXAMPLES_DIRECTORY / file_name, *arguments]
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYTHONUTF8": "1"}
    return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def load_example_class(file_name, class_name):
    return runpy.run_path(str(EXAMPLES_DIRECTORY / file_name))[class_name]


def test_tower_defense_without_display_destroys_enemies_and_saves_screenshot(tmp_path):
    pytest.importorskip("pygame")
    output = run_example("tower_defence.py", "--frames", "250", "--screenshot", tmp_path / "game.png")
    assert int(re.search(r"Destroyed (\d+)", output)[1]) > 0
    with Image.open(tmp_path / "game.png") as screenshot:
        assert len(screenshot.getcolors(10**5)) > 10


def test_tower_defense_rejects_tower_that_blocks_every_path():
    pytest.importorskip("pygame")
    game = load_example_class("tower_defence.py", "Game")(seed=2)
    for row in range(len(game.obstacle_mask)):
        game.toggle_tower((row, 20))
    assert len(game.towers) == (~game.obstacle_mask[:, 20]).sum() - 1
    for _ in range(900):
        game.advance_frame()
    assert game.escaped_count > 0


@pytest.mark.parametrize(
    ("file_name", "min_step_count"), [("alljapan-045-2024-exp-fin.txt", 124), ("apec2019.txt", 210)]
)
def test_micromouse_in_contest_maze_plans_near_optimal_speed_run(data_directory, file_name, min_step_count):
    maze = pymaze.load(data_directory / "micromouse/classic" / file_name)
    mouse = load_example_class("micromouse.py", "Mouse")(maze)
    assert mouse.explore_maze()
    path = mouse.plan_speed_run()
    assert not maze.grid[*path.points.T].any()
    assert len(path) - 1 >= min_step_count
    assert path.cost >= len(path) - 1
    assert path.cost <= 1.2 * maze.solve(turn_cost=3, heading="north").cost


def test_micromouse_with_unreachable_goal_reports_failure(data_directory):
    maze = pymaze.load(data_directory / "micromouse/classic/001.txt")
    assert not load_example_class("micromouse.py", "Mouse")(maze).explore_maze()


def test_micromouse_without_file_solves_generated_maze():
    assert "Speed run" in run_example("micromouse.py")


def test_dataset_with_two_chunks_stores_mazes_with_solutions(tmp_path):
    assert "20,100 solved mazes" in run_example("dataset.py", tmp_path / "mazes", "20100")
    maze = pymaze.generate_batch(1, 21, 21, seed=1, first=20_003, algorithm="wilson")[0]
    expected = np.where(maze.tiles(maze.solve()) > pymaze.Tile.WALL, pymaze.Tile.SOLUTION, maze.grid)
    assert np.array_equal(np.load(tmp_path / "mazes/1.npy")[3], expected)
