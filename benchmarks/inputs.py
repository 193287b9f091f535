"""Random and public maps, costs and endpoints."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy import ndimage

import pymaze
from benchmarks.settings import UnavailableError, get_data_directory

type Grid = NDArray[Any]
type Shape = tuple[int, ...]
type GridFactory = Callable[[Shape], Grid]
type Point = tuple[int, ...]
type Endpoints = tuple[Point, Point]

MIN_COST, MAX_COST = 1, 9
LOOP_FRACTION = 0.1
OPENING_PROBABILITY = 0.8
HILL_SIGMA_TILES, TERRAIN_SIGMA_TILES = 16, 8
TERRAIN_COSTS = (1, 2, 4, 8)

rng = np.random.default_rng()


def reset_rng(seed: int) -> None:
    """Seed `rng` in place, because other modules have imported it."""
    rng.bit_generator.state = np.random.default_rng(seed).bit_generator.state


def sample_seeds(seed_count: int = 1) -> list[int]:
    return rng.integers(1, 2**31, seed_count).tolist()


def create_maze(maze_type: str, shape: Shape) -> Grid:
    """`maze_type` is a generator, or "loops" for a backtracker maze without `LOOP_FRACTION` of its inner walls."""
    algorithm = "backtracker" if maze_type == "loops" else maze_type
    walls = pymaze.generate(shape[1], shape[0], algorithm=algorithm, seed=sample_seeds()[0]).grid
    if maze_type == "loops":
        interior = walls[1:-1, 1:-1]
        interior[rng.random(interior.shape) < LOOP_FRACTION] = 0
    return walls


def create_empty_grid(shape: Shape) -> Grid:
    return np.zeros(shape, np.int32)


def create_scattered_walls(shape: Shape, wall_fraction: float) -> Grid:
    return (rng.random(shape) < wall_fraction).astype(np.int32)


def create_rooms(shape: Shape, room_size: int = 32) -> Grid:
    """Return a square grid of square rooms, whose walls each have an opening with `OPENING_PROBABILITY`."""
    size = shape[0]
    walls = create_empty_grid(shape)
    walls[::room_size] = walls[:, ::room_size] = 1
    for view in (walls, walls.T):
        for row in range(room_size, size, room_size):
            opening_cols = np.arange(0, size - room_size + 1, room_size) + rng.integers(1, room_size, size // room_size)
            view[row, opening_cols[rng.random(len(opening_cols)) < OPENING_PROBABILITY]] = 0
    return walls


def create_integer_noise(shape: Shape) -> Grid:
    return rng.integers(MIN_COST, MAX_COST + 1, shape, np.uint8)


def create_float_noise(shape: Shape) -> Grid:
    return rng.uniform(MIN_COST, MAX_COST, shape).astype(np.float32)


def create_hills(shape: Shape) -> Grid:
    """Return integer costs that vary smoothly from `MIN_COST` to `MAX_COST`."""
    heights = ndimage.gaussian_filter(rng.standard_normal(shape), HILL_SIGMA_TILES, mode="wrap")
    return np.interp(heights, (heights.min(), heights.max()), (MIN_COST, MAX_COST)).round().astype(np.uint8)


def create_terrain(shape: Shape) -> Grid:
    """Return contiguous regions of each of `TERRAIN_COSTS`, with equal total areas."""
    heights = ndimage.gaussian_filter(rng.standard_normal(shape), TERRAIN_SIGMA_TILES, mode="wrap")
    thresholds = np.quantile(heights, np.arange(1, len(TERRAIN_COSTS)) / len(TERRAIN_COSTS))
    return np.array(TERRAIN_COSTS, np.uint8)[np.digitize(heights, thresholds)]


def sample_endpoints(walls: Grid, pair_count: int) -> list[Endpoints]:
    """Return random pairs of tiles in the largest connected component of `walls`."""
    component_labels = ndimage.label(walls == 0)[0]
    largest_label = np.bincount(component_labels[component_labels > 0]).argmax()
    tile_indices = rng.choice(np.flatnonzero(component_labels == largest_label), (pair_count, 2))
    points = np.stack(np.unravel_index(tile_indices, walls.shape), axis=-1)
    return [(tuple(start), tuple(goal)) for start, goal in points.tolist()]


def sample_items[Item](items: Sequence[Item], item_count: int) -> list[Item]:
    return [items[index] for index in rng.integers(len(items), size=item_count)]


def load_moving_ai_maps() -> Iterator[tuple[str, Grid, list[Endpoints]]]:
    """Yield the name, the walls and the scenario endpoints of each 2-D Moving AI map."""
    directory = get_data_directory() / "movingai"
    if not (files := sorted(directory.glob("*/*.map"))):
        raise UnavailableError(f"{directory} has no */*.map files")
    for file in files:
        lines = next(file.parent.glob(f"{file.stem}*.scen")).read_text().splitlines()[1:]
        coordinates = [map(int, line.split()[4:8]) for line in lines if line.strip()]
        endpoints = [((start_y, start_x), (goal_y, goal_x)) for start_x, start_y, goal_x, goal_y in coordinates]
        yield file.stem, pymaze.load(file).grid, endpoints


def load_512_maps() -> Iterator[tuple[str, Grid]]:
    """Yield the name and the walls of each 512×512 Moving AI map."""
    return ((name, walls) for name, walls, _ in load_moving_ai_maps() if walls.shape == (512, 512))
