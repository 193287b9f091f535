"""Workloads: maze generation."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import pymaze
from benchmarks.harness import Results, SubprocessPeer, measure_runtimes
from benchmarks.inputs import sample_seeds
from benchmarks.rows import Row, compare_with_fastest_peer, compare_with_reference
from benchmarks.settings import UnavailableError, select_size, settings

PERFECT_MAZE_GENERATORS = (
    "division",
    "backtracker",
    "kruskal",
    "prim",
    "wilson",
    "eller",
    "sidewinder",
    "binary_tree",
    "hunt_and_kill",
    "growing_tree",
    "aldous_broder",
)
GENERATORS = (*PERFECT_MAZE_GENERATORS, "dungeon", "caves")
LABMAZE_SCRIPT = """
import json, sys, time
from labmaze import RandomMaze

size, maze_count = {size}, {maze_count}
options = dict(max_rooms=0, retry_count=0, simplify=False, extra_connection_probability=0)
seeds = [seed + offset for seed in json.load(sys.stdin) for offset in range(maze_count)]
RandomMaze(size, size, random_seed=1, **options)  # warm-up
start_time = time.perf_counter()
mazes = [RandomMaze(size, size, random_seed=seed, **options) for seed in seeds]
print(time.perf_counter() - start_time)
"""


def create_labmaze_peer(size: int, maze_count: int = 1) -> SubprocessPeer:
    """Return a peer that generates `maze_count` mazes of `size` × `size` tiles for each seed."""
    if not settings.labmaze_python:
        raise UnavailableError("--labmaze-python is not set")
    return SubprocessPeer(settings.labmaze_python, LABMAZE_SCRIPT.format(size=size, maze_count=maze_count))


def generate_maze(algorithm: str, size: int, seed: int) -> pymaze.Maze:
    return pymaze.generate(size, size, algorithm=algorithm, seed=seed)


def check_mazes(_seed: int, results: Results) -> None:
    for maze in results.values():
        if maze.algorithm in PERFECT_MAZE_GENERATORS:
            assert maze.stats().is_perfect
        else:
            assert maze.solve() is not None


def measure_generation() -> Iterator[Row]:
    size = select_size(1001)
    for algorithm in GENERATORS:
        implementations = {"pymaze": partial(generate_maze, algorithm, size), "labmaze": create_labmaze_peer(size)}
        runtimes = measure_runtimes(implementations, sample_seeds, check_mazes, round_count=5)
        yield compare_with_fastest_peer(f"generate, {algorithm}", f"{size}×{size}", runtimes)


def measure_generation_scaling() -> Iterator[Row]:
    small_size, large_size = select_size(1001), select_size(4001)
    area_ratio = round((large_size / small_size) ** 2)
    for algorithm in GENERATORS:
        implementations = {
            "large": partial(generate_maze, algorithm, large_size),
            "small": partial(generate_maze, algorithm, small_size),
        }
        runtimes = measure_runtimes(implementations, sample_seeds, check_mazes, round_count=3)
        label, size = f"generate, {algorithm}", f"{large_size}×{large_size}"
        reference = f"{area_ratio} mazes of {small_size}×{small_size}"
        yield Row(label, size, runtimes["large"], reference, area_ratio * runtimes["small"])


def measure_batch() -> Iterator[Row]:
    size = 21
    maze_counts = {"pymaze": 20_000, "labmaze": 1000}
    labmaze = create_labmaze_peer(size, maze_counts["labmaze"])

    def generate_and_solve(threads: int | None, seed: int) -> tuple[pymaze.MazeBatch, pymaze.Paths]:
        maze_count = maze_counts["pymaze"]
        mazes = pymaze.generate_batch(maze_count, size, size, seed=seed, algorithm="backtracker", threads=threads)
        return mazes, mazes.solve(threads)

    def check_batch_results(_seed: int, results: Results) -> None:
        mazes, paths = results["pymaze"]
        assert np.isfinite(paths.costs).all()
        assert paths[-1] == mazes[-1].solve(algorithm="bfs")

    for label, threads in [("all cores", None), ("one thread", 1)]:
        implementations = {"pymaze": partial(generate_and_solve, threads), "labmaze": labmaze}
        runtimes = measure_runtimes(implementations, sample_seeds, check_batch_results, round_count=7)
        seconds_per_maze = {name: seconds / maze_counts[name] for name, seconds in runtimes.items()}
        yield compare_with_fastest_peer(f"batch, generated and solved, {label}", f"{size}×{size}", seconds_per_maze)


def measure_small_generation() -> Iterator[Row]:
    width, height, maze_count = 31, 21, 1000
    reference = "one maze of a one-thread batch"

    def generate_unseeded(_seed: int) -> list[pymaze.Maze]:
        return [pymaze.generate(width, height) for _ in range(maze_count)]

    def generate_seeded(seed: int) -> list[pymaze.Maze]:
        return [pymaze.generate(width, height, seed=seed + offset) for offset in range(maze_count)]

    def generate_batch(seed: int) -> pymaze.MazeBatch:
        return pymaze.generate_batch(maze_count, width, height, seed=seed, threads=1)

    def check_all_mazes(_seed: int, results: Results) -> None:
        for mazes in results.values():
            assert len(mazes) == maze_count
            assert all(maze.stats().is_perfect for maze in mazes)

    for label, generate_mazes in [("generate, no seed", generate_unseeded), ("generate, seeded", generate_seeded)]:
        implementations = {"pymaze": generate_mazes, reference: generate_batch}
        runtimes = measure_runtimes(implementations, sample_seeds, check_all_mazes, round_count=9)
        seconds_per_maze = {name: seconds / maze_count for name, seconds in runtimes.items()}
        yield compare_with_reference(label, f"{width}×{height}", seconds_per_maze, reference)


WORKLOADS = frozendict(
    {
        "generate": measure_generation,
        "generate-small": measure_small_generation,
        "generate-large": measure_generation_scaling,
        "batch": measure_batch,
    }
)
