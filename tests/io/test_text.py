"""Loading tile maps, matrices and line drawings."""

import io

import numpy as np
import pytest

from pymaze import Maze, generate, load
from pymaze._core.errors import format_error
from tests.support.strategies import parse_grid

ROWS = ["#######", "#S  # #", "# # # #", "# #  E#", "#######"]
MAZE = Maze(parse_grid("/".join(ROWS)), (1, 1), [(3, 5)])
TILE_MAP = "\n".join(ROWS) + "\n"
MATRIX = TILE_MAP.translate(str.maketrans("# ", "10"))
LINE_DRAWING = "+--+--+--+\n|S    |  |\n+  +  +  +\n|  |   E |\n+--+--+--+\n"
TWO_OPENINGS = "#.###\n#...#\n###.#\n"


def load_text(text, encoding="utf-8", **options):
    return load(io.BytesIO(text.encode(encoding)), **options)


def format_matrix(delimiter):
    return "".join(delimiter.join(row) + "\n" for row in MATRIX.split())


@pytest.mark.parametrize(
    "text",
    [
        *(TILE_MAP.replace("#", wall) for wall in "#%X█"),
        TILE_MAP.replace(" ", "."),
        *(TILE_MAP.translate(str.maketrans("SE", markers)) for markers in ["SG", "SF", "AB", "se", "ab", "P."]),
        *map(format_matrix, ["", ",", ";", "\t", " ", ", "]),
        LINE_DRAWING,
        LINE_DRAWING.replace("+", "o"),
    ],
)
@pytest.mark.parametrize(
    "transform",
    [
        pytest.param(lambda text: text, id="unchanged"),
        pytest.param(lambda text: text.replace("\n", "\r\n"), id="crlf"),
        pytest.param(lambda text: text.replace("\n", "\r"), id="cr"),
        pytest.param(lambda text: text.replace("\n", "  \n"), id="trailing_spaces"),
        pytest.param(lambda text: "\ufeff" + text.rstrip("\n"), id="bom_without_final_newline"),
        pytest.param(lambda text: "\n\n" + text + "\n\n", id="surrounding_blank_lines"),
        pytest.param(lambda text: text.replace("\n", "\n\n"), id="double_spaced"),
        pytest.param(lambda text: "5 7\n" + text, id="size_line"),
        pytest.param(lambda text: "My first maze\n\n" + text, id="title"),
    ],
)
def test_every_text_format_loads_as_equal_maze(text, transform):
    assert load_text(transform(text)) == MAZE


def test_utf16_text_loads():
    assert load_text(TILE_MAP, "utf-16") == MAZE


def test_text_stream_loads():
    assert load(io.StringIO(TILE_MAP)) == MAZE


def test_short_row_is_padded_with_walls():
    assert np.array_equal(load_text("#####\n#S\n#   #   \n###E#").grid, parse_grid("#####/#.###/#...#/###.#"))


def test_two_openings_are_default_endpoints():
    maze = load_text(TWO_OPENINGS)
    assert maze.start == (0, 1)
    assert maze.goals == ((2, 3),)


def test_start_and_goal_parameters_override_openings():
    assert load_text(TWO_OPENINGS, start=(1, 1), goal=[(1, 2), (1, 3)]).solve().cost == 1


def test_closed_maze_without_markers_loads_without_endpoints():
    maze = load_text("###\n#.#\n###")
    with pytest.raises(ValueError, match="no start and no goal"):
        maze.solve()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("hello there\nhow are you", "wall="),
        (TILE_MAP.replace("# # # #", "# @ # #"), "'@' on line 3.*wall="),
        (TILE_MAP.replace("# # # #", "# X # #"), "wall="),
        (TILE_MAP.replace("# # # #", "#S# # #"), "start="),
        (TILE_MAP.replace("# # # #", "#G# # #"), "goal="),
        (format_matrix(",").replace("1,0,1,0,1,0,1", "1,0,1,0,1"), "line 3"),
        ("type octile\nheight 99999\nwidth 99999\nmap\n...\n", r"2\*\*30"),
        ("type octile\nheight 3\nwidth 3\nmap\n...\n", "height 3"),
        ("voxel 9999 9999 9999\n", r"2\*\*30"),
        ("<svg></svg>", "PNG"),
    ],
)
def test_invalid_text_raises_value_error_with_cause(text, message):
    with pytest.raises(ValueError, match=message):
        load_text(text)


def test_load_error_keeps_parameter_names_as_data():
    with pytest.raises(ValueError, match="wall=") as raised:
        load_text(TILE_MAP.replace("# # # #", "# @ # #"))
    assert "--wall" in format_error(raised.value, lambda parameter: f"--{parameter.name}")


def test_load_error_escapes_file_name():
    stream = io.BytesIO()
    stream.name = "a\x1b[2J\u202e"
    with pytest.raises(ValueError, match=r"^a\\x1b\[2J\\u202e: "):
        load(stream)


def test_load_error_escapes_wall_value():
    with pytest.raises(ValueError, match=r'wall="\\x1b"'):
        load_text("voxel 1 1 1\n", wall="\x1b")


def test_wall_parameter_selects_wall_character():
    assert load_text(TILE_MAP.replace("#", "@"), wall="@") == MAZE


@pytest.mark.parametrize("style", ["blocks", "ascii", "labelled", "lines"])
@pytest.mark.parametrize("options", [{}, {"exits": 3}, {"algorithm": "caves"}, {"depth": 5}])
def test_rendered_style_loads_with_same_grid_and_endpoints(style, options):
    expected = generate(21, 11, seed=3, **options)
    maze = load_text(expected.render(expected.solve(), style))
    assert np.array_equal(maze.grid, expected.grid)
    assert maze.start == expected.start
    assert set(maze.goals) == set(expected.goals)


@pytest.mark.parametrize(
    "format_grid",
    [
        pytest.param(repr, id="numpy"),
        pytest.param(lambda grid: "maze = " + str(grid.tolist()).replace("], ", "],\n"), id="python"),
        pytest.param(lambda grid: "\n".join(" ".join(map(str, row)) + ";" for row in grid), id="matlab"),
    ],
)
def test_matrix_in_source_code_loads(format_grid):
    grid = generate(11, 9, seed=1).grid.astype(np.int8)
    assert np.array_equal(load_text(format_grid(grid)).grid, grid)


def test_title_of_marker_letters_is_skipped():
    assert load_text("Page\n" + TILE_MAP) == MAZE


def test_last_row_with_invalid_value_is_not_skipped_as_caption():
    with pytest.raises(ValueError, match="line 5"):
        load_text(format_matrix(",").rstrip() + ",oops")


def test_one_row_drawing_gets_no_contest_endpoints():
    assert load_text("Level 0\rvo-o-|").start is None
