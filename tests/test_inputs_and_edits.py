"""Array-likes, points, edits, threads and forks under default options."""

import math
import os
import pickle
import sys

import numpy as np
import pandas as pd
import pytest

from pymaze import Maze, Pathfinder, generate, solve, solve_batch
from tests.support.processes import run_python


def mask_middle_column(values):
    mask = np.zeros(values.shape, bool)
    mask[..., 2] = True
    return np.ma.array(values, mask=mask)


class ArrayOnly:
    """An array-like that cannot be iterated."""

    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array

    def __iter__(self):
        raise AssertionError("an array-like must not be iterated")


@pytest.mark.parametrize("convert", [lambda array: array, list, ArrayOnly], ids=["array", "rows", "array-like"])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int32, float])
def test_masked_elements_are_walls(dtype, convert):
    walls, cost = (convert(mask_middle_column(create((5, 5), dtype))) for create in (np.zeros, np.ones))
    assert solve(walls, (0, 0), (0, 4)) is None
    assert solve(None, (0, 0), (0, 4), cost=cost) is None
    assert Pathfinder(walls).path((0, 0), (0, 4)) is None
    assert Maze(walls).grid.tolist() == [[0, 0, 1, 0, 0]] * 5
    assert solve(None, (0, 0), (4, 1), cost=cost).cost == 5


def test_masked_elements_are_walls_in_a_batch():
    grids = mask_middle_column(np.zeros((2, 5, 5), int))
    assert solve_batch(grids, (0, 0), (0, 4)).costs.tolist() == [math.inf] * 2
    assert solve_batch(list(grids), (0, 0), (0, 4)).costs.tolist() == [math.inf] * 2
    assert solve_batch(list(map(list, grids)), (0, 0), (0, 4)).costs.tolist() == [math.inf] * 2


@pytest.mark.parametrize(("name", "values"), [("wall", np.zeros((5, 5), bool)), ("cost", np.ones((5, 5)))])
def test_masked_update_values_are_walls(name, values):
    finder = Pathfinder(np.zeros((5, 5)))
    finder.update(np.s_[:, :], **{name: mask_middle_column(values)})
    assert finder.path((0, 0), (0, 4)) is None


def test_masked_elements_are_outside_the_generator_mask():
    mask = np.ma.array(np.ones((7, 7), bool))
    mask[:, 5] = np.ma.masked
    assert generate(7, 7, seed=1, mask=mask) == generate(7, 7, seed=1, mask=mask.filled(0))


def test_masked_point_raises_value_error():
    with pytest.raises(ValueError, match="goal has masked elements"):
        solve(np.zeros((3, 3)), (0, 0), np.ma.array([(1, 1), (2, 2)], mask=[(0, 0), (1, 1)]))


@pytest.mark.parametrize("convert", [pd.DataFrame, lambda points: ArrayOnly(np.array(points)), iter])
def test_array_like_points_are_converted(convert):
    finder = Pathfinder(np.zeros((9, 9)))
    assert finder.costs((0, 0), convert([(8, 8), (5, 5), (7, 2)])).tolist() == [16, 10, 9]
    assert finder.path((0, 0), convert([(8, 8), (5, 5), (7, 2)]))[-1] == (7, 2)
    assert finder.field(convert([(8, 8), (5, 5)])).distance[0, 0] == 10


def test_nullable_data_frames_are_converted():
    finder = Pathfinder(pd.DataFrame(np.zeros((3, 3), int)).convert_dtypes())
    finder.update(pd.DataFrame([[False, True, False]] * 3).convert_dtypes(), wall=True)
    assert finder.costs((0, 0), pd.DataFrame([(2, 0), (0, 2)]).convert_dtypes()).tolist() == [2, math.inf]


def test_series_keyed_by_points_raises_type_error():
    with pytest.raises(TypeError, match="mapping"):
        Pathfinder(np.zeros((9, 9))).field(pd.Series({(0, 0): 0, (0, 8): 3}))


def test_point_may_mix_integer_types():
    finder = Pathfinder(np.zeros((3, 3)))
    finder.update(np.s_[np.uint64(1), :], wall=True)
    finder.update((np.uint64(1), 2), wall=False)
    assert finder.path((np.uint64(0), 0), (np.uint64(2), 0), closest=True).cost == 6


def test_bool_array_is_not_a_point():
    with pytest.raises(TypeError, match="integers"):
        Maze(np.zeros((3, 3)), np.array([True, False]))


def test_data_frame_is_not_a_single_point():
    with pytest.raises(TypeError, match="start must be a point"):
        solve(np.zeros((9, 9)), pd.DataFrame([(3, 4)]), (8, 8))


def test_data_frame_is_accepted_as_a_mask():
    finder = Pathfinder(np.zeros((3, 3)))
    finder.update(pd.DataFrame([[False, True, False]] * 3), wall=True)
    assert finder.path((0, 0), (0, 2)) is None


POINT_ENTRY_POINTS = {
    "update": lambda finder, points: finder.update(points, wall=True),
    "path": lambda finder, points: finder.path((0, 0), points),
    "paths": lambda finder, points: finder.paths(points, (0, 0)),
    "field": lambda finder, points: finder.field(points),
    "step": lambda finder, points: finder.field((0, 0)).step(points),
    "smooth": lambda finder, points: finder.smooth(points),
    "solve": lambda _, points: solve(np.zeros((9, 9)), (0, 0), points),
    "solve_batch": lambda _, points: solve_batch(np.zeros((2, 9, 9)), (0, 0), points),
    "Maze": lambda _, points: Maze(np.zeros((9, 9)), (0, 0), points),
    "tiles": lambda _, points: Maze(np.zeros((9, 9))).tiles(points),
}


@pytest.mark.parametrize("entry_point", POINT_ENTRY_POINTS)
@pytest.mark.parametrize("hit_count", [0, 1, 2, 3])
def test_nonzero_result_raises_value_error(entry_point, hit_count):
    mask = np.zeros((9, 9), bool)
    mask[1, 4 : 4 + hit_count] = True
    with pytest.raises(ValueError, match=r"np\.argwhere"):
        POINT_ENTRY_POINTS[entry_point](Pathfinder(np.zeros((9, 9))), np.nonzero(mask))


def test_nonzero_result_raises_value_error_in_3d():
    with pytest.raises(ValueError, match=r"np\.argwhere"):
        Pathfinder(np.zeros((3, 3, 3))).field(np.nonzero(np.eye(3)[None]))


@pytest.mark.parametrize("entry_point", POINT_ENTRY_POINTS)
def test_mapping_of_points_raises_type_error(entry_point):
    with pytest.raises(TypeError, match="mapping"):
        POINT_ENTRY_POINTS[entry_point](Pathfinder(np.zeros((9, 9))), {(0, 0): 0, (0, 8): -100})


@pytest.mark.parametrize("point", [{2, 1}, {1: 0, 2: 0}])
def test_unordered_point_raises_type_error(point):
    with pytest.raises(TypeError, match="start"):
        solve(np.zeros((3, 3)), point, (0, 0))


def test_set_of_points_is_accepted():
    assert solve(np.zeros((3, 3)), (0, 0), {(2, 2), (0, 1)}).cost == 1


@pytest.mark.parametrize("where", [np.s_[-1:2, 0:2], np.s_[0:2, -1:2], np.s_[-1:2], np.s_[0, -2:1]])
def test_empty_slice_with_negative_start_raises_value_error(where):
    with pytest.raises(ValueError, match="negative start"):
        Pathfinder(np.zeros((5, 5))).update(where, wall=True)


@pytest.mark.parametrize("error_type", [KeyboardInterrupt, MemoryError])
@pytest.mark.parametrize("initial_cost", [None, 2])
def test_interrupted_update_is_applied_fully_or_not_at_all(initial_cost, error_type):
    """Raise `error_type` at each Python line of `update` in turn."""
    new_cost = np.full((70, 70), 0.3)
    new_cost[1:, 35] = math.inf
    outcomes = set()

    def trace_lines(frame, event, argument):
        nonlocal remaining_line_count
        remaining_line_count -= event == "line"
        if remaining_line_count < 0:
            raise error_type
        return trace_lines

    for line_count in range(2000):
        finder = Pathfinder(np.zeros((70, 70)), cost=initial_cost and np.full((70, 70), initial_cost))
        finder.prepare()
        remaining_line_count, previous_tracer = line_count, sys.gettrace()
        sys.settrace(trace_lines)
        try:
            finder.update(np.s_[:, :], cost=new_cost)
            break
        except error_type:
            pass
        finally:
            sys.settrace(previous_tracer)
        path = finder.path((9, 0), (9, 69))
        assert path == pickle.loads(pickle.dumps(finder)).path((9, 0), (9, 69))
        outcomes.add(round(path.cost, 6))
    assert finder.path((9, 0), (9, 69)).cost == pytest.approx(26.1)
    assert outcomes - {26.1} == {69 * (initial_cost or 1)}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")
def test_child_forked_during_update_sees_a_complete_map():
    program = """
        import signal
        finder, stop_event = pymaze.Pathfinder(None, cost=np.full((400, 400), 2.0)), threading.Event()

        def edit_repeatedly():
            while not stop_event.is_set():
                for cost in (3, 2):
                    finder.update(np.s_[:, :], cost=cost)

        threading.Thread(target=edit_repeatedly).start()
        for _ in range(20):
            if not (child_pid := os.fork()):
                signal.alarm(60)
                finder.update((9, 9), wall=True)
                os._exit(finder.path((0, 0), (399, 399)).cost not in (2 * 798, 3 * 798))
            print(os.waitpid(child_pid, 0)[1])
        stop_event.set()
    """
    assert run_python(program, "-W", "ignore::DeprecationWarning") == ["0"] * 20


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")
@pytest.mark.parametrize(
    "call",
    [
        "prepare()",
        "field((0, 0))",
        "paths((0, 0), (1, 1))",
        "smooth([(0, 0), (1, 1)])",
        "line_of_sight((0, 0), (1, 1))",
    ],
)
def test_child_forked_during_a_first_call_inherits_no_import_lock(call):
    program = f"""
        import signal
        finder = pymaze.Pathfinder(np.zeros((9, 9)))
        threading.Thread(target=lambda: finder.{call}).start()
        if not (child_pid := os.fork()):
            signal.alarm(60)
            finder.{call}
            os._exit(0)
        print(os.waitpid(child_pid, 0)[1])
    """
    assert run_python(program, "-W", "ignore::DeprecationWarning") == ["0"]


@pytest.mark.parametrize(("cpu_count", "starts_threads"), [(1, "False"), (2, "True")])
def test_cpu_count_option_limits_the_threads(cpu_count, starts_threads):
    program = """
        started_threads = set()
        threading.setprofile(lambda *_: started_threads.add(threading.get_ident()))
        pymaze.generate_batch(20_000, 21, 21, seed=1).stats()
        print(bool(started_threads))
    """
    assert run_python(program, "-X", f"cpu_count={cpu_count}") == [starts_threads]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs os.fork")
def test_forked_children_draw_distinct_seeds():
    program = """
        pymaze.generate(5, 5)
        for _ in range(3):
            if not (child_pid := os.fork()):
                print(pymaze.generate(5, 5).seed, flush=True)
                os._exit(0)
            os.waitpid(child_pid, 0)
    """
    assert len(set(run_python(program, "-W", "ignore::DeprecationWarning"))) == 3
