"""Generate mazes and find shortest paths on grids."""

lazy import pymaze.dask as dask  # noqa: F401
lazy import pymaze.robot as robot  # noqa: F401
lazy from pymaze.animation import Animation, Visit, animate
lazy from pymaze.batch import MazeBatch, generate_batch, solve_batch
lazy from pymaze.field import Field
lazy from pymaze.maze import Maze, Tile, generate, load
lazy from pymaze.path import Path, Paths
lazy from pymaze.pathfinder import Pathfinder, solve
lazy from pymaze.robot import OccupancyMap, inflate, load_ros
lazy from pymaze.stats import Stats

__version__ = "3.0.0"

__all__ = [
    "Animation",
    "Field",
    "Maze",
    "MazeBatch",
    "OccupancyMap",
    "Path",
    "Pathfinder",
    "Paths",
    "Stats",
    "Tile",
    "Visit",
    "animate",
    "generate",
    "generate_batch",
    "inflate",
    "load",
    "load_ros",
    "solve",
    "solve_batch",
]
