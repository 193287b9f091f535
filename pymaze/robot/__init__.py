"""Collision-free routes, in meters, for a disc-shaped robot on an occupancy grid."""

from pymaze.robot._planner import EndpointError
from pymaze.robot.inflation import inflate
from pymaze.robot.occupancy import OccupancyMap
from pymaze.robot.ros import load_ros

__all__ = ["EndpointError", "OccupancyMap", "inflate", "load_ros"]
