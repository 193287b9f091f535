"""Generate, solve and store a dataset larger than memory, one chunk at a time, on a Dask cluster.

Requires the dask extra and distributed. Run `python examples/dataset.py OUTPUT_DIRECTORY [MAZE_COUNT]`.
"""

import argparse

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster

import pymaze

SIZE_TILES = 21
MAZES_PER_CHUNK = 20_000


def mark_solutions(grids: np.ndarray) -> np.ndarray:
    """Return a copy of `grids` with `Tile.SOLUTION` on the shortest path of each maze."""
    paths = pymaze.solve_batch(grids, (1, 1), (SIZE_TILES - 2, SIZE_TILES - 2), threads=1)
    maze_indices = np.repeat(np.arange(len(grids)), np.diff(paths.offsets))
    solved_grids = grids.copy()
    solved_grids[maze_indices, *paths.points.T] = pymaze.Tile.SOLUTION
    return solved_grids


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output_directory")
    parser.add_argument("maze_count", type=int, nargs="?", default=1_000_000)
    arguments = parser.parse_args()

    grids = pymaze.dask.generate_batch(
        arguments.maze_count, SIZE_TILES, SIZE_TILES, seed=1, chunk=MAZES_PER_CHUNK, algorithm="wilson", dtype="uint8"
    )
    # To use several machines, pass the address of their scheduler to Client.
    with LocalCluster(host="127.0.0.1", dashboard_address=None) as cluster, Client(cluster):
        da.to_npy_stack(arguments.output_directory, grids.map_blocks(mark_solutions, meta=grids))
        stored_grids = da.from_npy_stack(arguments.output_directory)
        mean_step_count = ((stored_grids == pymaze.Tile.SOLUTION).sum(axis=(1, 2)) - 1).mean().compute()
    print(
        f"{len(stored_grids):,} solved mazes in {arguments.output_directory}; "
        f"a solution has {mean_step_count:.1f} steps on average"
    )


if __name__ == "__main__":
    main()
