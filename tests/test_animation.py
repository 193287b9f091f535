import itertools
import pickle

import numpy as np
import pytest
from hypothesis import assume, given, settings
from PIL import Image, ImageSequence

from _pymaze.core.event_log import EventLog
from pymaze import Tile, Visit, animate, generate
from pymaze._generation.spec import GENERATOR_NAMES, MazeSpec, generate_maze_data
from pymaze._playback.recording import record_generation, record_solver
from pymaze._playback.timeline import FRAME_COLORS
from pymaze._search.options import SOLVER_NAMES
from pymaze.maze import get_maze_data
from tests.support.generator_options import create_random_options
from tests.support.strategies import seeds


def test_visit_is_pickled_under_its_public_module():
    assert b"pymaze.animation\nVisit" in pickle.dumps(Visit.TRAIL, protocol=0)


def test_visit_has_released_values():
    assert {visit.name: visit.value for visit in Visit} == {"FROM_START": 5, "FROM_GOAL": 6, "TRAIL": 7}


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
@settings(max_examples=15)
@given(seed=seeds)
def test_recording_changes_neither_maze_nor_path(algorithm, seed):
    rng = np.random.default_rng(seed)
    options, solver = create_random_options(rng, algorithm), SOLVER_NAMES[rng.integers(len(SOLVER_NAMES))]
    assume("depth" not in options)
    animation, maze = animate(solver=solver, max_frames=40, **options), generate(**options)
    assert animation.maze == maze
    assert animation.path == maze.solve(algorithm=solver, diagonal=solver == "jps")
    frames = list(animation)
    assert len(frames) == len(animation)
    assert len(frames) <= 40
    assert np.array_equal(frames[-1], maze.tiles(animation.path))
    assert np.array_equal(frames[-2] == Tile.WALL, maze.grid)
    assert any(np.array_equal(frame, maze.grid) for frame in frames)


@pytest.mark.parametrize("algorithm", GENERATOR_NAMES)
@pytest.mark.parametrize("sections", [1, 3])
def test_generator_logs_all_changes_except_boundary_openings(algorithm, sections):
    spec = MazeSpec(31, 21, algorithm=algorithm, sections=sections, loops=0.2)
    data, phase = record_generation(spec, 1)
    event_log = EventLog()
    generate_maze_data(spec, 1, event_log)
    frame = phase._replace(events=event_log.to_array()).compute_final_frame()
    if algorithm in ("dungeon", "caves"):  # These open their corner tiles without an event.
        frame[::2, ::2] = data.grid[::2, ::2]
    assert np.argwhere(frame != data.grid).tolist() == [[1, 0], [19, 30]]


def test_small_maze_changes_one_tile_per_frame():
    frames = animate(11, 9, algorithm="prim", seed=1)
    generation_frames = list(itertools.takewhile(lambda frame: frame.max() <= Tile.WALL, frames))
    assert generation_frames[0].all()
    assert {np.count_nonzero(frame != next_frame) for frame, next_frame in itertools.pairwise(generation_frames)} == {1}


@pytest.mark.parametrize("solver", SOLVER_NAMES)
def test_search_phase_marks_explored_tiles(solver):
    search = record_solver(get_maze_data(generate(41, 31, seed=5, loops=0.2)), solver)
    frame = search.trace_phase.initial_frame
    endpoint_count = 2
    assert (frame >= Visit.FROM_START).sum() + endpoint_count == pytest.approx(search.path.explored, abs=1)
    assert (Visit.FROM_GOAL in frame) == (solver in ("auto", "bidirectional"))


def replay_stack(events, expected_pop_code):
    """Check that `events` are pushes and pops in LIFO order, and return the tiles that remain on the stack."""
    stack = []
    for tile_index, code in events.tolist():
        if code == Visit.TRAIL:
            stack.append(tile_index)
        else:
            assert tile_index == stack.pop()
            assert code == expected_pop_code
    return stack


def test_backtracker_pops_every_pushed_tile():
    _, phase = record_generation(MazeSpec(21, 15, algorithm="backtracker"), 3)
    opening_count = 2
    assert replay_stack(phase.events[:-opening_count], Tile.OPEN) == []


def test_dfs_leaves_path_on_stack():
    search = record_solver(get_maze_data(generate(21, 15, algorithm="backtracker", seed=3)), "dfs")
    assert len(replay_stack(search.search_phase.events, Visit.FROM_START)) == len(search.path[1:-1])
    assert Visit.FROM_START in search.trace_phase.initial_frame


def test_last_gif_frame_shows_traced_path(tmp_path):
    animation = animate(21, 11, seed=1)
    animation.save(tmp_path / "maze.gif", scale=2)
    with Image.open(tmp_path / "maze.gif") as gif:
        images = [np.asarray(image.convert("RGB"))[::2, ::2] for image in ImageSequence.Iterator(gif)]
    assert len(images) > 20
    assert np.array_equal(images[-1], np.array(FRAME_COLORS)[list(animation)[-2]])


def test_notebook_representation_embeds_gif():
    assert animate(11, 7, seed=1)._repr_html_().startswith('<img src="data:image/gif;base64,R0lGOD')


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [({"depth": 5}, "2-D"), ({"solver": "best"}, "solver"), ({"width": 2**22}, "at most")],
)
def test_invalid_option_raises_value_error(options, expected_message):
    with pytest.raises(ValueError, match=expected_message):
        animate(**{"width": 9, "height": 9} | options)
