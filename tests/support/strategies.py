"""Random maps and options for property tests."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32)


def parse_grid(text):
    """Return the grid for rows such as `.#./...`."""
    return np.array([[character == "#" for character in row] for row in text.split("/")], np.int32)


def create_random_walls(rng, shape):
    walls = rng.random(shape) < rng.choice([0, 0.05, 0.2, 0.35, 0.5])
    if len(shape) == 2 and rng.random() < 0.25:  # a cell lattice, which has its own kernel
        walls[::2, ::2], walls[1::2, 1::2] = True, False
    walls.flat[rng.integers(walls.size)] &= not walls.all()
    return walls


def create_random_costs(rng, shape):
    distribution_index = rng.integers(6)
    cost = [
        rng.integers(1, 10, shape).astype(float),
        rng.uniform(0.05, 4, shape),
        10 ** rng.uniform(-9, 9, shape),
        np.where(rng.random(shape) < 0.1, 50.0, 0.5),
        np.ones(shape),
        np.where(rng.random(shape) < 0.3, 1e18, 1.0),
    ][distribution_index]
    return np.where(rng.random(shape) < rng.choice([0, 0.1]), np.inf, cost)


def create_random_map(rng, *, max_size=24, ndim=None, allow_turn_cost=True):
    """Return walls with at least one open tile, and keyword arguments for `Pathfinder`."""
    ndim = ndim or rng.choice([2, 2, 2, 3])
    shape = tuple(rng.integers(1, (max_size if ndim == 2 else max_size // 4) + 1, ndim).tolist())
    walls = create_random_walls(rng, shape)
    options = {"diagonal": [False, True, "cut", "squeeze"][rng.integers(4 if ndim == 2 else 2)]}
    if rng.random() < 0.4:
        options["cost"] = create_random_costs(rng, shape)
        options["cost"].flat[walls.argmin()] = 1
    if allow_turn_cost and rng.random() < 0.25:
        options["turn_cost"] = rng.choice([0.01, 0.5, 3, 1000])
    return walls, options


def sample_points(rng, mask, count=None):
    """Return a random point where `mask` is true, or a list of `count` of them."""
    points = np.argwhere(mask)
    sample = [tuple(point) for point in points[rng.integers(len(points), size=count or 1)].tolist()]
    return sample if count else sample[0]


def list_exact_algorithms(walls, *, diagonal=False, cost=None, turn_cost=0):
    names = ["auto", "astar", "dijkstra"]
    if cost is None and not turn_cost:
        names += ["jps"] * (np.ndim(walls) == 2) if diagonal else ["bfs", "bidirectional"]
    return names


def create_serpentine(size):
    walls = np.zeros((size, size), np.int32)
    walls[1::2] = 1
    walls[1::4, -1] = walls[3::4, 0] = 0
    return walls
