"""Construction, edits, copies and thread safety of `OccupancyMap`."""

import copy
import math
import os
import pickle
import signal
import threading
import time
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from pymaze import OccupancyMap, inflate
from pymaze.robot._costmap import Costmap
from tests.support.ros_maps import (
    create_grid_message,
    create_two_room_map,
    create_wall_mask,
    plan_across_wall,
)


class ArrayLikeStub:
    """Converts to an array but fails on iteration, which for a DataFrame would yield the column labels."""

    def __init__(self, values):
        self.values = values

    def __array__(self, dtype=None, copy=None):
        return np.asanyarray(self.values, dtype)

    def __iter__(self):
        raise AssertionError("an array-like was iterated")


@pytest.mark.parametrize("scale", [1, np.int8(1), np.uint8(1), 1.0, np.float32(0.9)])
@pytest.mark.parametrize("options", [{}, {"occupied": 65}, {"occupied": 65, "unknown": np.zeros((9, 11), bool)}])
def test_occupancy_with_maximum_up_to_1_raises_value_error(scale, options):
    with pytest.raises(ValueError, match=r"a != 0.*a \* 100"):
        OccupancyMap(create_wall_mask() * scale, 0.1, **options)


@pytest.mark.parametrize("is_unpickled", [False, True])
def test_binary_int8_occupancy_with_attribute_types_raises_value_error(is_unpickled):
    values = create_wall_mask().astype(np.int8)
    if is_unpickled:
        values = pickle.loads(pickle.dumps(values))
    with pytest.raises(ValueError, match="maximum is 1"):
        OccupancyMap(values, 0.1, (0.0, 0.0, 0.0), occupied=65, unknown=np.zeros(values.shape, bool))


def test_hint_for_ternary_occupancy_begins_with_occupied_1():
    with pytest.raises(ValueError, match=r"occupied=1.*a != 0.*a \* 100"):
        OccupancyMap([[-1, 0, 1]], 0.1)


def test_binary_occupancy_with_occupied_1_keeps_walls():
    assert plan_across_wall(OccupancyMap(create_wall_mask() * 1, 0.1, occupied=1)) is None


@pytest.mark.parametrize("copy_map", [copy.copy, copy.deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_copy_keeps_both_layers_when_static_maximum_is_1(copy_map):
    occupancy_map = OccupancyMap([[1, 100, -1]], 1)
    occupancy_map.clear((1.5, 0.5), static=True)
    assert copy_map(occupancy_map).occupancy.tolist() == [[1, 0, -1]]
    occupancy_map.mark([(0.5, 0.5), (2.5, 0.5)])
    restored_map = copy_map(occupancy_map)
    assert restored_map.occupancy.tolist() == [[100, 0, 100]]
    restored_map.clear([(0.5, 0.5), (2.5, 0.5)])
    assert restored_map.occupancy.tolist() == [[1, 0, 0]]
    assert occupancy_map.occupancy.tolist() == [[100, 0, 100]]


@pytest.mark.parametrize(("name", "expected_maximum"), [("occupancy_map", 100), ("occupancy_map_maximum_1", 1)])
def test_version_1_pickle_is_entirely_static(name, expected_maximum):
    occupancy_map = pickle.loads((Path(__file__).parent / "saved" / "version_1" / f"{name}.pickle").read_bytes())
    expected = np.maximum(occupancy_map.occupancy, 0)
    occupancy_map.clear(occupancy_map.to_world(np.argwhere(np.ones(expected.shape))))
    assert expected.max() == expected_maximum
    assert np.array_equal(occupancy_map.occupancy, expected)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_version_1_pickle_with_maximum_1_loads_in_every_protocol(protocol):
    class Version1Map:
        def __reduce__(self):
            constructor = partial(OccupancyMap, occupied=65, unknown=np.zeros((3, 3), bool))
            return constructor, (np.eye(3, dtype=np.int8), 0.1, (0.0, 0.0, 0.0))

    assert np.array_equal(pickle.loads(pickle.dumps(Version1Map(), protocol)).occupancy, np.eye(3))


@pytest.mark.parametrize("masked_value", [False, True, np.uint8(255), np.uint64(1), 0, 100, np.nan])
def test_masked_occupancy_is_unknown(masked_value):
    wall_mask = create_wall_mask()
    values = np.where(wall_mask, masked_value, np.zeros_like(masked_value))
    occupancy_map = OccupancyMap(np.ma.array(values, mask=wall_mask), 0.1)
    assert np.array_equal(occupancy_map.unknown, wall_mask)
    assert plan_across_wall(occupancy_map) is None
    assert len(plan_across_wall(occupancy_map, allow_unknown=True)) == 2


def test_masked_bool_occupancy_keeps_obstacles():
    assert OccupancyMap(np.ma.array([[True, False, True]], mask=[[0, 0, 1]]), 1).occupancy.tolist() == [[100, 0, -1]]


def test_masks_apply_to_unknown_inflate_and_message_data():
    wall_mask = create_wall_mask()
    masked_zeros = np.ma.array(np.zeros(wall_mask.shape, np.int8), mask=wall_mask)
    assert np.array_equal(OccupancyMap(masked_zeros.data, 1, unknown=masked_zeros).unknown, wall_mask)
    assert np.array_equal(inflate(masked_zeros, 0), wall_mask)
    assert np.array_equal(OccupancyMap.from_message(create_grid_message(masked_zeros)).unknown, wall_mask)


@pytest.mark.parametrize("method_name", ["mark", "clear", "to_point", "to_world", "contains"])
@pytest.mark.parametrize(
    ("value", "error_type", "message"),
    [
        (np.ma.array([(1, 1), (2, 2)], mask=[(0, 0), (0, 1)]), ValueError, "masked"),
        ((np.array([1, 2]), np.array([0, 1])), ValueError, "column_stack"),
        ((np.array([1, 2, 0]), np.array([0, 1, 2])), ValueError, "column_stack"),
        ({(1, 1): 100, (2, 2): 0}, TypeError, "mapping"),
        ({1, 2}, TypeError, "order"),
    ],
)
def test_ambiguous_coordinates_raise(method_name, value, error_type, message):
    with pytest.raises(error_type, match=message):
        getattr(OccupancyMap(np.zeros((3, 3)), 1), method_name)(value)


def test_array_likes_are_converted_without_iteration():
    occupancy_map = OccupancyMap(ArrayLikeStub(np.zeros((2, 2))), 1, ArrayLikeStub([1, 0, 0]))
    occupancy_map.mark(ArrayLikeStub([(1.5, 0.5), (2.5, 0.5)]))
    assert occupancy_map.occupancy.tolist() == [[100, 100], [0, 0]]
    assert occupancy_map.to_world(ArrayLikeStub([(0, 1), (1, 1)])).tolist() == [[2.5, 0.5], [2.5, 1.5]]


@pytest.mark.parametrize("origin", [{0: 5, 1: 6}, {5, 6}])
def test_mapping_or_set_as_origin_raises_type_error(origin):
    with pytest.raises(TypeError, match="origin"):
        OccupancyMap([[0]], 1, origin)


@pytest.mark.parametrize("is_marked", [False, True])
@pytest.mark.parametrize(("static", "expected"), [(False, [0, 30, 70, 100, 0]), (True, [0] * 5)])
def test_clear_restores_or_erases_static_values(is_marked, static, expected):
    occupancy_map = OccupancyMap([[0, 30, 70, 100, -1]], 1)
    positions = [(col + 0.5, 0.5) for col in range(5)]
    if is_marked:
        occupancy_map.mark(positions)
    occupancy_map.clear(positions, static=static)
    assert occupancy_map.occupancy.tolist() == [expected]
    assert not occupancy_map.unknown.any()


def test_clear_restores_graded_cost_in_cached_costmap():
    occupancy_map = OccupancyMap([[0, 30, 0]], 1)
    occupancy_map.mark((1.5, 0.5))
    assert occupancy_map.costs(radius=0).tolist() == [[1, math.inf, 1]]
    occupancy_map.clear((1.5, 0.5))
    assert occupancy_map.costs(radius=0).tolist() == [[1, 4, 1]]


def test_edits_update_cached_costmap_in_place():
    occupancy_map, endpoints = create_two_room_map(), [(1.0, 1.5), (5.0, 1.5)]
    assert len(occupancy_map.plan(*endpoints, radius=0.2)) == 2
    expected_costmaps = list(occupancy_map._costmaps.values())
    opening_positions = [(3.05, y) for y in np.arange(1.05, 2, 0.1)]
    occupancy_map.mark(opening_positions)
    assert occupancy_map.plan(*endpoints, radius=0.2) is None
    assert pickle.loads(pickle.dumps(occupancy_map)).plan(*endpoints, radius=0.2) is None
    occupancy_map.clear(opening_positions)
    assert len(occupancy_map.plan(*endpoints, radius=0.2)) == 2
    assert list(occupancy_map._costmaps.values()) == expected_costmaps


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("method_name", ["mark", "clear"])
def test_interrupted_edit_is_rolled_back(monkeypatch, error_type, method_name):
    occupancy_map = OccupancyMap([[0, 30, -1, 0]], 1)
    occupancy_map.mark((3.5, 0.5))
    expected_costs, expected_pickle = occupancy_map.costs(radius=0), pickle.dumps(occupancy_map)
    occupancy_map.costs(radius=0.1)
    original_update = Costmap.update_tiles

    def update_and_raise(costmap, points):
        original_update(costmap, points)
        raise error_type

    monkeypatch.setattr(Costmap, "update_tiles", update_and_raise)
    with pytest.raises(error_type):
        getattr(occupancy_map, method_name)([(0.5, 0.5), (2.5, 0.5), (3.5, 0.5)])
    assert pickle.dumps(occupancy_map) == expected_pickle
    assert np.array_equal(occupancy_map.costs(radius=0), expected_costs)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="requires os.fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_child_forked_during_edit_has_consistent_map(monkeypatch):
    occupancy_map = OccupancyMap(np.zeros((9, 11)), 0.1)
    plan_across_wall(occupancy_map)
    edit_started, original_update = threading.Event(), Costmap.update_tiles

    def update_after_delay(costmap, points):
        edit_started.set()
        time.sleep(0.2)
        original_update(costmap, points)

    monkeypatch.setattr(Costmap, "update_tiles", update_after_delay)
    thread = threading.Thread(target=occupancy_map.mark, args=[occupancy_map.to_world(np.argwhere(create_wall_mask()))])
    thread.start()
    assert edit_started.wait(10)
    if (child_pid := os.fork()) == 0:
        exit_status = 1
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(10)
            exit_status = 0 if plan_across_wall(occupancy_map) is None else 1
        finally:
            os._exit(exit_status)
    thread.join()
    assert os.waitpid(child_pid, 0)[1] == 0
