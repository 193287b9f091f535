"""The published lengths of the Moving AI scenarios. PYMAZE_ALL_SCENARIOS=1 runs every one."""

import os

import numpy as np
import pytest

from pymaze import Pathfinder, load, solve


def read_scenarios(file, header_line_count, columns):
    table = np.loadtxt(file, skiprows=header_line_count, usecols=columns)
    return table if os.environ.get("PYMAZE_ALL_SCENARIOS") else table[:: len(table) // 40]


def test_2d_path_costs_equal_the_published_lengths(data_directory):
    files = sorted(data_directory.glob("movingai/*/*.map"))
    assert files
    for file in files:
        walls = load(file).grid
        table = read_scenarios(next(file.parent.glob(f"{file.stem}*.scen")), 1, range(4, 9))
        starts, goals, lengths = table[:, 1::-1].astype(int), table[:, 3:1:-1].astype(int), table[:, 4]
        finder = Pathfinder(walls, diagonal=True)
        expected = pytest.approx(lengths, abs=0.0051)  # some lengths have two decimals
        assert finder.costs(starts, goals) == expected, file
        for algorithm in ("astar", "jps"):
            paths = [
                solve(walls, *endpoints, diagonal=True, algorithm=algorithm)
                for endpoints in zip(starts, goals, strict=True)
            ]
            assert [path.cost for path in paths] == expected, file
        finder.prepare()
        assert finder.paths(starts, goals).costs == expected, file


def test_3d_path_costs_equal_the_published_lengths(data_directory):
    table = read_scenarios(data_directory / "movingai/voxel/Simple.3dmap.3dscen", 2, range(7))
    finder = Pathfinder(load(data_directory / "movingai/voxel/Simple.3dmap").grid, diagonal=True)
    costs = finder.costs(table[:, 2::-1].astype(int), table[:, 5:2:-1].astype(int))
    assert costs == pytest.approx(table[:, 6], rel=1e-6)
