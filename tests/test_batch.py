"""`generate_batch` and `MazeBatch`."""

import dataclasses
import pickle

import numpy as np
import pytest

from pymaze import generate, generate_batch
from pymaze._generation.spec import GENERATOR_NAMES


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
def test_batch_is_independent_of_thread_count(algorithm):
    serial_batch, parallel_batch = (
        generate_batch(900, 17, 17, seed=1, algorithm=algorithm, threads=threads, exits=2) for threads in (1, 4)
    )
    assert serial_batch.grids.tobytes() == parallel_batch.grids.tobytes()
    assert np.array_equal(serial_batch.goals, parallel_batch.goals)


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
def test_mazes_of_batch_are_distinct(algorithm):
    grids = generate_batch(80, 17, 17, seed=1, algorithm=algorithm, exits=2).grids
    assert len({grid.tobytes() for grid in grids}) == 80


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
def test_generate_reproduces_maze_of_batch_from_its_seed(algorithm):
    batch = generate_batch(900, 17, 17, seed=1, algorithm=algorithm, threads=1, exits=2)
    for maze in (batch[0], batch[1], batch[899]):
        assert generate(17, 17, algorithm=algorithm, exits=2, seed=maze.seed) == maze


def test_first_selects_suffix_of_batch():
    expected_grids = generate_batch(50, 21, 11, seed=9).grids[30:]
    assert np.array_equal(generate_batch(20, 21, 11, seed=9, first=30).grids, expected_grids)


def test_maze_seeds_are_distinct_across_batches():
    seeds = np.concatenate([generate_batch(500, 3, 3, seed=seed).seeds for seed in range(40)])
    assert len(set(seeds.tolist())) == len(seeds)


def test_maze_seeds_equal_those_of_earlier_releases():
    assert generate_batch(2, 3, 3, seed=7).seeds.tolist() == [4204908386784665312, 7205167499489330515]


def test_random_seed_reproduces_batch():
    batch = generate_batch(3, 9, 9)
    assert np.array_equal(generate_batch(3, 9, 9, seed=batch.seed).grids, batch.grids)


@pytest.mark.parametrize("dtype", [bool, "uint8", "int16", ">i4", "int64", "float32"])
def test_dtype_does_not_change_mazes(dtype):
    expected, batch = generate_batch(1500, 21, 21, seed=1), generate_batch(1500, 21, 21, seed=1, dtype=dtype)
    assert batch.grids.dtype == dtype
    assert np.array_equal(batch.grids, expected.grids)
    assert batch[7] == expected[7]
    assert np.array_equal(batch.solve().points, expected.solve().points)


@pytest.mark.parametrize(
    "options",
    [{}, {"exits": 3, "loops": 0.5}, {"depth": 5}, {"algorithm": "caves"}, {"ends": "longest", "room_size": 5}],
)
@pytest.mark.parametrize(("maze_count", "size"), [(1300, 21), (70, 101)])
def test_batch_paths_and_stats_equal_those_of_each_maze(options, maze_count, size):
    batch = generate_batch(maze_count, size, size, seed=4, **options)
    paths, statistics = batch.solve(threads=3), dataclasses.asdict(batch.stats())
    for i in range(0, maze_count, maze_count // 20):
        assert paths[i] == batch[i].solve()
        assert {name: values[i] for name, values in statistics.items()} == dataclasses.asdict(batch[i].stats())


def test_boolean_mask_selects_picklable_batch():
    batch = generate_batch(40, 11, 11, seed=1)
    selection = pickle.loads(pickle.dumps(batch[batch.stats().solution_length > 16]))
    assert list(selection) == [maze for maze in batch if maze.solve().cost > 16]
    assert 0 < len(selection) < 40


def test_empty_batch_has_empty_results():
    empty_batch = generate_batch(4, 11, 11, seed=1)[:0]
    assert len(empty_batch.solve()) == 0
    assert len(empty_batch.stats().cells) == 0
    assert len(generate_batch(0, 5, 5)) == 0


def test_index_out_of_range_raises_index_error():
    with pytest.raises(IndexError, match="index 4"):
        generate_batch(4, 11, 11)[4]


def test_unknown_option_raises_type_error():
    with pytest.raises(TypeError, match="no option loop="):
        generate_batch(4, 11, 11, loop=0.5)


def test_maze_with_added_walls_has_no_path():
    batch = generate_batch(3, 9, 9, seed=1)
    batch.grids[1, 1, 1] = batch.grids[2, 4] = 1
    assert np.isinf(batch.solve().costs).tolist() == [False, True, True]
