"""Workloads: one-off `solve` on mazes."""

from collections.abc import Iterator
from functools import partial

import pymaze
from benchmarks.cases import create_random_map
from benchmarks.comparisons import compare_solve
from benchmarks.harness import measure_memory
from benchmarks.inputs import Shape, create_maze
from benchmarks.peers import SEMITA, UNIFORM_4_WAY_PEERS
from benchmarks.rows import Row, Unit, append_geometric_mean
from benchmarks.settings import select_size, settings
from pymaze._core.validation import format_size

SAMPLING_BY_SHAPE = frozendict(
    {
        (21, 31): {"round_count": 9, "maps_per_round": 40, "queries_per_map": 10},
        (201, 201): {"round_count": 9, "maps_per_round": 4, "queries_per_map": 10},
        (1001, 1001): {"round_count": 7, "queries_per_map": 10},
        (4001, 4001): {"round_count": 3, "queries_per_map": 4},
    }
)


def compare_maze_solve(maze_type: str, shape: Shape) -> Row:
    create_map = partial(create_random_map, shape, partial(create_maze, maze_type))
    return compare_solve(f"solve, {maze_type}", create_map, SEMITA | UNIFORM_4_WAY_PEERS, **SAMPLING_BY_SHAPE[shape])


def measure_maze_solve() -> Iterator[Row]:
    sizes = (201, 1001) if settings.is_quick else (201, 1001, 4001)
    mazes = [(maze_type, size) for maze_type in ("division", "backtracker") for size in sizes] + [("loops", 1001)]
    yield from append_geometric_mean(
        "solve, mazes", (compare_maze_solve(maze_type, (size, size)) for maze_type, size in mazes)
    )


def measure_small_maze_solve() -> Iterator[Row]:
    yield compare_maze_solve("division", (21, 31))


def measure_maze_memory() -> Iterator[Row]:
    size = select_size(4001)
    for maze_type in ("backtracker", "loops"):
        walls = create_maze(maze_type, (size, size))
        path, _, peak_bytes = measure_memory(pymaze.solve, walls, (1, 1), (size - 2, size - 2))
        assert path.cost == pymaze.solve(walls, (1, 1), (size - 2, size - 2), algorithm="bfs").cost
        bytes_per_tile = (peak_bytes - path.points.nbytes) / walls.size
        yield Row(
            f"solve, extra memory, {maze_type}", format_size(walls.shape), bytes_per_tile, unit=Unit.BYTES_PER_TILE
        )


WORKLOADS = frozendict(
    {"maze-solve": measure_maze_solve, "small-maze-solve": measure_small_maze_solve, "maze-memory": measure_maze_memory}
)
