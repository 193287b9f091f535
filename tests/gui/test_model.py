import pytest

from pymaze import Maze
from pymaze._gui import model
from pymaze.maze import get_maze_data


@pytest.mark.parametrize(
    ("max_segment_count", "expected_lines"),
    [(3, ["2 east", "2 south", "2 west"]), (2, ["2 east", "2 south", "and 2 more"])],
)
def test_segment_list_is_truncated_at_limit(monkeypatch, max_segment_count, expected_lines):
    monkeypatch.setattr(model, "MAX_LISTED_SEGMENT_COUNT", max_segment_count)
    editor_model = model.EditorModel(get_maze_data(Maze([[0, 0, 0], [1, 1, 0], [0, 0, 0]], (0, 0), [(2, 0)])))
    editor_model.solve_maze("bfs", is_animated=False)
    assert editor_model.format_segments() == expected_lines


def test_map_with_one_open_tile_has_no_segments():
    editor_model = model.EditorModel(get_maze_data(Maze([[1, 0]])))
    editor_model.solve_maze("bfs", is_animated=False)
    assert list(editor_model.path) == [(0, 1)]
    assert editor_model.format_segments() == []
