"""Occupancy maps, ROS files and messages, and a reference for the clearance of a route."""

import itertools
import math
from types import SimpleNamespace as Fields

import numpy as np
from PIL import Image
lazy from scipy import ndimage

from pymaze import OccupancyMap

SAMPLES_PER_TILE = 8
LEFT_XY, RIGHT_XY = (0.25, 0.45), (0.85, 0.45)  # on opposite sides of the wall of create_wall_mask


def write_map(output_directory, pixels, **overrides):
    """Write a ROS map and return the path of its YAML file. An override of `None` omits that key."""
    Image.fromarray(np.array(pixels, np.uint8)).save(output_directory / "the map.png")
    metadata = {"image": "the map.png", "resolution": "5e-2", "origin": "[0, 0, 0]", "negate": 0}
    metadata |= {"occupied_thresh": 0.65, "free_thresh": 0.25} | overrides
    yaml_path = output_directory / "map.yaml"
    yaml_path.write_text("".join(f"{key}: {value}\r\n" for key, value in metadata.items() if value is not None))
    return yaml_path


def create_two_room_map():
    """Return a 6 m × 3 m map with a wall at x = 3 m, which has an opening from y = 1 m to 2 m."""
    values = np.zeros((30, 60))
    values[:, 30] = 100
    values[10:20, 30] = 0
    return OccupancyMap(values, 0.1)


def create_wall_mask():
    wall_mask = np.zeros((9, 11), bool)
    wall_mask[:, 5] = True
    return wall_mask


def plan_across_wall(occupancy_map, **options):
    return occupancy_map.plan(LEFT_XY, RIGHT_XY, radius=0.1, **options)


def create_origin_pose():
    return Fields(position=Fields(x=0.0, y=0.0), orientation=Fields(x=0, y=0, z=0, w=1))


def create_grid_message(values, resolution=0.05):
    info = Fields(height=values.shape[0], width=values.shape[1], resolution=resolution, origin=create_origin_pose())
    return Fields(info=info, data=values.ravel())


def compute_square_distances(positions, points):
    """Return the distance from each of `positions` to the nearest unit square centered on one of `points`."""
    offsets = np.maximum(np.abs(positions[:, None] - points) - 0.5, 0)
    return np.sqrt((offsets**2).sum(axis=2).min(axis=1, initial=np.inf))


def convert_to_grid(occupancy_map, xy):
    """Return `(row, col)` positions in which tile centers are integers."""
    x, y, yaw = occupancy_map.origin
    rotated = ((xy[:, 0] - x) + 1j * (xy[:, 1] - y)) * np.exp(-1j * yaw) / occupancy_map.resolution
    return np.column_stack([rotated.imag, rotated.real]) - 0.5


def compute_min_clearance(occupancy_map, route, *, allow_unknown=False):
    """Return the minimum distance in meters from samples of `route` to an obstacle or the edge."""
    obstacle_mask = (occupancy_map.occupancy >= occupancy_map.occupied) | (occupancy_map.unknown & (not allow_unknown))
    obstacle_mask = np.pad(obstacle_mask, 1, constant_values=True)
    boundary_points = np.argwhere(obstacle_mask & ~ndimage.binary_erosion(obstacle_mask)) - 1
    waypoints = convert_to_grid(occupancy_map, route)
    segments = [
        np.linspace(a, b, int(SAMPLES_PER_TILE * math.dist(a, b)) + 2) for a, b in itertools.pairwise(waypoints)
    ] or [waypoints]
    assert not any(obstacle_mask[tuple(np.rint(samples).astype(int).T + 1)].any() for samples in segments)
    return (
        min(compute_square_distances(samples, boundary_points).min() for samples in segments) * occupancy_map.resolution
    )
