"""`OccupancyMap.from_message`, and how it distinguishes costmaps from SLAM maps."""

import copy
import heapq
import itertools
import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from scipy import ndimage

from pymaze import OccupancyMap
from pymaze.robot import EndpointError
from tests.support.ros_maps import (
    create_grid_message,
    create_origin_pose,
    create_wall_mask,
    plan_across_wall,
)


def create_costmap_message(costs, convert_data=bytes):
    metadata = Fields(size_y=costs.shape[0], size_x=costs.shape[1], resolution=0.05, origin=create_origin_pose())
    return Fields(metadata=metadata, data=convert_data(costs.astype(np.uint8).ravel()))


def compute_nav2_costs(lethal_mask, inscribed_radius, inflation_radius, decay_rate):
    """Return raw costs by propagating source tiles between 4-neighbors, as Nav2 does. Lengths are in tiles."""
    costs = np.zeros(lethal_mask.shape, int)
    visited_points = set()
    queue = [(0.0, point, point) for point in map(tuple, np.argwhere(lethal_mask).tolist())]
    while queue:
        distance, point, source = heapq.heappop(queue)
        if point in visited_points:
            continue
        visited_points.add(point)
        if distance <= inscribed_radius:
            costs[point] = 253 if distance else 254
        else:
            costs[point] = int(252 * math.exp(-decay_rate * (distance - inscribed_radius)))
        row, col = point
        for neighbor in ((row - 1, col), (row + 1, col), (row, col - 1), (row, col + 1)):
            is_inside = 0 <= neighbor[0] < costs.shape[0] and 0 <= neighbor[1] < costs.shape[1]
            if is_inside and (neighbor_distance := math.dist(neighbor, source)) <= inflation_radius:
                heapq.heappush(queue, (neighbor_distance, neighbor, source))
    return costs


def convert_to_occupancy(costs):
    conditions = [costs == 0, costs == 253, costs == 254, costs == 255]
    return np.select(conditions, [0, 99, 100, -1], 1 + 97 * (costs - 1) // 251)


def create_random_lethal_mask(rng):
    lethal_mask = rng.random((70, 70)) < rng.choice([0, 0.001, 0.004])
    for row, col, length in rng.integers(5, 60, (2, 3)):
        lethal_mask[row, col : col + length] = lethal_mask[col : col + length, row] = True
    lethal_mask[35, 35] = True
    return lethal_mask


def create_random_costmap(rng):
    inscribed_radius = rng.uniform(1, 5)
    inflation_radius = inscribed_radius + rng.uniform(2, 10)
    costs = compute_nav2_costs(create_random_lethal_mask(rng), inscribed_radius, inflation_radius, rng.uniform(0.05, 1))
    if rng.integers(2):
        unknown_mask = costs[:, :25] < 253  # Nav2 overwrites unknown tiles only within the inscribed radius
        costs[:, :25][unknown_mask] = 255
    margin = rng.choice([0, 12])  # a rolling window excludes some lethal tiles
    return convert_to_occupancy(costs[margin : 70 - margin, margin : 70 - margin])


def infer_occupied(values):
    return OccupancyMap.from_message(create_grid_message(values)).occupied


def create_corridor(profile):
    return np.tile(np.array(profile + profile[-2::-1])[:, None], 60)


def test_message_fields_define_map():
    pose = Fields(position=Fields(x=1.0, y=2.0), orientation=Fields(x=0, y=0, z=math.sin(0.3), w=math.cos(0.3)))
    info = Fields(width=3, height=2, resolution=0.5, origin=pose)
    occupancy_map = OccupancyMap.from_message(Fields(info=info, data=[0, 100, -1, 5, 0, 0]))
    assert occupancy_map.occupancy.tolist() == [[0, 100, -1], [5, 0, 0]]
    assert occupancy_map.origin == pytest.approx((1, 2, 0.6))
    with pytest.raises(ValueError, match="width × height"):
        OccupancyMap.from_message(Fields(info=info, data=[0]))


def test_binary_message_keeps_walls():
    message = create_grid_message(create_wall_mask() * np.int8(1), 0.1)
    assert plan_across_wall(OccupancyMap.from_message(message)) is None


@pytest.mark.parametrize("occupied", [2, 65, 100])
def test_message_with_maximum_1_accepts_explicit_occupied(occupied):
    occupancy_map = OccupancyMap.from_message(create_grid_message(np.int8([[0, 1, -1]])), occupied=occupied)
    assert occupancy_map.occupied == occupied
    assert occupancy_map.occupancy.tolist() == [[0, 1, -1]]
    with pytest.raises(ValueError, match="a != 0"):
        OccupancyMap(occupancy_map.occupancy, 0.05, occupied=occupied)


@pytest.mark.parametrize("occupied", [None, 100])
def test_message_with_probabilities_raises_value_error(occupied):
    with pytest.raises(ValueError, match="probabilities"):
        OccupancyMap.from_message(create_grid_message(np.array([[0, 0.5, 1]])), occupied=occupied)


@pytest.mark.parametrize("message_type", ["grid", "costmap_bytes", "costmap_array"])
def test_nav2_corridor_is_not_inflated_twice(message_type):
    lethal_mask = np.zeros((17, 60), bool)
    lethal_mask[[0, 16]] = True  # 0.75 m apart
    costs = compute_nav2_costs(lethal_mask, 5, 11, 0.15)
    message = {
        "grid": create_grid_message(convert_to_occupancy(costs)),
        "costmap_bytes": create_costmap_message(costs),
        "costmap_array": create_costmap_message(costs, np.array),
    }[message_type]
    occupancy_map = OccupancyMap.from_message(message)
    assert np.array_equal(occupancy_map.occupancy >= occupancy_map.occupied, lethal_mask)
    assert occupancy_map.plan((0.5, 0.425), (2.5, 0.425), radius=0.25) is not None
    assert OccupancyMap.from_message(message, occupied=65).occupied == 65


@pytest.mark.parametrize(
    ("costs", "expected"), [([0, 1, 252, 253, 254, 255], [0, 1, 98, 99, 100, -1]), ([0, 1], [0, 1])]
)
def test_raw_costs_are_converted_to_occupancy(costs, expected):
    occupancy_map = OccupancyMap.from_message(create_costmap_message(np.array([costs])))
    assert occupancy_map.occupancy.tolist() == [expected]
    assert occupancy_map.occupied == 100


def test_random_costmaps_are_recognized():
    for seed in range(60):
        values = create_random_costmap(np.random.default_rng(seed))
        assert infer_occupied(values) == 100, seed


def test_wall_that_inflation_does_not_match_is_kept():
    lethal_mask = np.zeros((40, 40), bool)
    lethal_mask[8] = True
    for wall_occupancy, row in itertools.product((65, 80, 99), (15, 25, 37)):
        values = convert_to_occupancy(compute_nav2_costs(lethal_mask, 4, 10, 0.3))
        values[row, 10:30] = wall_occupancy
        assert infer_occupied(values) == 65, (wall_occupancy, row)


@pytest.mark.parametrize("style", ["noisy", "blurred", "partly_bordered"])
def test_random_slam_maps_keep_walls(style):
    for seed in range(60):
        rng = np.random.default_rng(seed)
        wall_mask = create_random_lethal_mask(rng)
        thick_mask = ndimage.binary_dilation(wall_mask, iterations=rng.integers(1, 6))
        if style == "noisy":
            values = thick_mask * rng.choice([65, 80, 99, 99, 100], wall_mask.shape)
        elif style == "blurred":
            values = np.rint(ndimage.gaussian_filter(thick_mask * 100.0, rng.uniform(0.5, 2)))
        else:
            values = np.where(wall_mask, 100, thick_mask * 99)
            values[:, 40:] = wall_mask[:, 40:] * 99
            values[rng.integers(70), 40:] = rng.integers(65, 100)
        assert infer_occupied(values) == 65, seed


@pytest.mark.parametrize(
    "profile",
    [
        [100, 99, 90, 80, 70, 50, 30, 10, 1],
        [100, 99, 99, 99, 99, 70, 70, 1, 1],
        [100, 99, 99, 99, 99, 80, 60, 40, 20],
        [100, 99, 99, 99, 99, 98, 98, 98, 97],
        [100, 100, 99, 95, 84, 60, 35, 14, 4, 1, 0, 0],
    ],
)
def test_corridor_with_monotone_decay_is_costmap(profile):
    assert infer_occupied(create_corridor(profile)) == 100


@pytest.mark.parametrize("margin", [0, 12])
@pytest.mark.parametrize("metric", ["euclidean", "chessboard", "taxicab"])
def test_linear_decay_in_any_metric_is_costmap(metric, margin):
    for seed in range(20):
        free_mask = ~create_random_lethal_mask(np.random.default_rng(seed))
        if metric == "euclidean":
            distances = ndimage.distance_transform_edt(free_mask)
        else:
            distances = ndimage.distance_transform_cdt(free_mask, metric)
        values = np.where(free_mask, np.rint(np.interp(distances, (2, 8), (99, 0))), 100)
        assert infer_occupied(values[margin : 70 - margin, margin : 70 - margin]) == 100, seed


@pytest.mark.parametrize("profile", [[100, 99, 99, 0, 0], [100, 99, 99, 99], [100, 99, 70, 0, 0], [100, 90, 50, 20, 0]])
def test_corridor_without_99_or_two_decay_distances_is_slam_map(profile):
    assert infer_occupied(create_corridor(profile)) == 65


@pytest.mark.parametrize("cross_section", [[0, 99, 100, 99, 0], [80, 99, 100, 99, 80]])
def test_wall_with_section_of_99_is_slam_map(cross_section):
    values = np.zeros((30, 40))
    values[:, 18:23] = cross_section
    values[10:13, 20] = 99
    assert infer_occupied(values) == 65


@pytest.mark.parametrize("profile", [[100, 99], [100, 99, 80, 50, 20]])
def test_perimeter_wall_around_inflated_obstacle_is_slam_map(profile):
    values = np.zeros((39, 39))
    values[19, 19] = 100
    distances = ndimage.distance_transform_cdt(values == 0, "chessboard")
    values = np.array([*profile, 0]).take(distances, mode="clip")
    assert infer_occupied(np.pad(values, 1, constant_values=80)) == 65


@pytest.mark.parametrize("profile", [[100, 99], [100, 99, 80, 50, 20], [100, 99, 90, 80]])
def test_edge_wall_that_does_not_follow_decay_is_slam_map(profile):
    values = np.zeros((40, 60))
    values[:, : len(profile)] = profile
    values[:, 58:] = 65
    assert infer_occupied(values) == 65


@pytest.mark.parametrize(
    ("profile", "options", "has_hint"),
    [
        ([100, 99, 99, 0], {}, True),
        ([100, 99, 99, 0], {"occupied": 65}, False),
        ([100, 80, 80, 0], {}, False),
        ([100, 99, 60, 20], {}, False),
    ],
)
def test_endpoint_error_names_occupied_100_only_for_ambiguous_message(profile, options, has_hint):
    occupancy_map = OccupancyMap.from_message(create_grid_message(create_corridor(profile)), **options)
    with pytest.raises(EndpointError) as raised:
        copy.copy(occupancy_map).plan((0.5, 0.175), (2.5, 0.175), radius=0.2)
    assert ("occupied=100" in str(raised.value)) == has_hint
