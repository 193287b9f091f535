"""A micromouse explores an unknown contest maze with the flood-fill algorithm, then plans its speed run.

Run `python examples/micromouse.py [FILE]`.
"""

import sys

import numpy as np

import pymaze

TURN_COST_TILES = 3.0  # the duration of a turn, in tiles of straight motion
NEIGHBOR_OFFSETS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


class Mouse:
    """A robot that senses only the four tiles adjacent to it."""

    def __init__(self, maze: pymaze.Maze):
        self.maze = maze
        self.point = maze.start
        self.step_count = 0
        self.observed_mask = np.zeros(maze.grid.shape, bool)
        # The initial map has only the boundary and the corner tiles between cells.
        wall_mask = np.ones(maze.grid.shape, bool)
        wall_mask[1:-1, 1:-1] = False
        wall_mask[::2, ::2] = True
        self.finder = pymaze.Pathfinder(wall_mask)

    def sense_walls(self) -> None:
        """Copy the adjacent tiles from the maze to the robot's map."""
        neighbors = self.point + NEIGHBOR_OFFSETS
        self.observed_mask[self.point] = self.observed_mask[*neighbors.T] = True
        self.finder.update(neighbors, wall=self.maze.grid[*neighbors.T])

    def navigate_to(self, goals: tuple[tuple[int, ...], ...]) -> bool:
        """Follow the distance field of `goals`, with unobserved tiles open. Return whether a goal was reached."""
        self.sense_walls()
        while self.point not in goals:
            field = self.finder.field(goals)
            if np.isinf(field.distance[self.point]):
                return False
            self.point = tuple(field.step(field.step(self.point)).tolist())  # a passage, then a cell
            self.step_count += 2
            self.sense_walls()
        return True

    def explore_maze(self) -> bool:
        """Repeat round trips until one observes no new tile. Return whether a goal is reachable."""
        while True:
            observed_count = self.observed_mask.sum()
            if not (self.navigate_to(self.maze.goals) and self.navigate_to((self.maze.start,))):
                return False
            if self.observed_mask.sum() == observed_count:
                return True

    def plan_speed_run(self) -> pymaze.Path:
        """Return the minimum-cost path over the tiles that were observed to be open."""
        blocked_mask = ~self.observed_mask | (self.maze.grid == pymaze.Tile.WALL)
        goals = [goal for goal in self.maze.goals if self.observed_mask[goal]]
        return pymaze.solve(blocked_mask, self.maze.start, goals, turn_cost=TURN_COST_TILES, heading="north")


def main() -> None:
    if len(sys.argv) > 1:
        maze = pymaze.load(sys.argv[1])
    else:
        maze = pymaze.generate(33, 33, algorithm="backtracker", loops=0.5, start=(31, 1), goal=(15, 15), seed=4)
    mouse = Mouse(maze)
    if not mouse.explore_maze():
        sys.exit("There is no path to the goal.")
    path = mouse.plan_speed_run()
    print(maze.render(path, "lines"))
    print(f"Explored for {mouse.step_count} steps. Speed run: {len(path) - 1} steps, cost {path.cost:g}.")


if __name__ == "__main__":
    main()
