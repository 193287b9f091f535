"""Tests of the text styles."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from pymaze import Maze, Tile, generate
from pymaze._rendering.text import STYLES, get_text_width

grids = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=9))


def parse_maze(*rows, start=None, goals=()):
    return Maze([[tile == "#" for tile in row] for row in rows], start, goals)


@pytest.fixture
def small_maze():
    return parse_maze("#####", "  # #", "# # #", "#    ", "#####", start=(1, 1), goals=[(3, 3)])


EXPECTED_LINES = {
    "blocks": ["██████████", "  S ██  ██", "██··██  ██", "██····E   ", "██████████"],
    "ascii": ["#####", " S# #", "#*# #", "#**E ", "#####"],
    "labelled": [
        "            ██████████",
        "Entrance =>   S ██  ██",
        "            ██··██  ██",
        "            ██····E    => Exit",
        "            ██████████",
    ],
    "lines": ["╶───┬───┐", "  S │   │", "╷ ↓ ╵   ╵", "│ → → E  ", "└───────╴"],
}


@pytest.mark.parametrize("style", STYLES)
def test_render_matches_expected_lines(small_maze, style):
    assert small_maze.render(small_maze.solve(), style).split("\n") == EXPECTED_LINES[style]


def test_str_uses_blocks_style_without_path(small_maze):
    assert str(small_maze) == "\n".join(EXPECTED_LINES["blocks"]).replace("·", " ")


@pytest.mark.parametrize("size", [(31, 21), (3, 3), (3, 40_001), (40_001, 3), (401, 301)])
@pytest.mark.parametrize(
    ("style", "texts"),
    [("ascii", " #SE*"), ("blocks", ["  ", "██", "S ", "E ", "··"])],
    ids=["ascii", "blocks"],
)
def test_rendered_text_matches_tile_codes(size, style, texts):
    maze = generate(*size, seed=1)
    path = maze.solve()
    expected = ["".join(texts[tile] for tile in row) for row in maze.tiles(path).tolist()]
    assert maze.render(path, style).split("\n") == expected


@given(grids)
def test_lines_style_preserves_every_tile(grid):
    rows = Maze(grid).render(style="lines").split("\n")
    assert [[character != " " for character in row[::2]] for row in rows] == grid.tolist()


@given(grids)
def test_lines_style_connects_adjacent_box_characters(grid):
    rows = Maze(grid).render(style="lines").split("\n")
    characters = np.pad([list(row) for row in rows], 1, constant_values=" ")
    east_mask, west_mask, north_mask, south_mask = (
        np.isin(characters, list(connectors)) for connectors in ["╶└┌├─┴┬┼", "╴┘─┴┐┤┬┼", "╵└│├┘┴┤┼", "╷│┌├┐┤┬┼"]
    )
    assert (east_mask[:, :-1] == west_mask[:, 1:]).all()
    assert (south_mask[:-1, 1::2] == north_mask[1:, 1::2]).all()


def test_arrows_match_diagonal_step_directions():
    points = [(2, 2), (1, 1), (0, 2), (1, 3), (2, 4), (3, 3)]
    rows = Maze(np.zeros((4, 5))).render(points, "lines").split("\n")
    assert [rows[row][2 * col] for row, col in points] == list("↖↗↘↘↙•")


def test_labels_are_adjacent_to_boundary_openings():
    maze = parse_maze("# ###", "#   #", "    #", "### #", start=(1, 1), goals=[(2, 1), (2, 3)])
    assert maze.render(style="labelled").split("\n") == [
        "              v Entrance",
        "            ██  ██████",
        "            ██S     ██",
        "    Exit <=   E   E ██",
        "            ██████  ██",
        "                  v Exit",
    ]


@given(st.integers(0, 2**32), st.integers(1, 8))
def test_labels_do_not_overwrite_tiles(seed, exit_count):
    maze = generate(15, 11, seed=seed, exits=exit_count)
    text = maze.render(style="labelled")
    assert str(maze) in "\n".join(row[12:42] for row in text.split("\n"))
    assert text.count("Entrance") == 1


@pytest.mark.parametrize("style", STYLES)
def test_get_text_width_bounds_longest_line(style):
    max_width = max(map(len, generate(31, 3, seed=1).render(style=style).split("\n")))
    assert 0 <= get_text_width(31, style) - max_width <= 1


@pytest.mark.parametrize(
    ("style", "tile_width", "markers"), [("ascii", 1, "^v:"), ("blocks", 2, "▲▼◆"), ("lines", 2, "▲▼◆")]
)
def test_3d_maze_shows_odd_levels_with_stair_markers(style, tile_width, markers):
    maze = generate(9, 7, depth=7, algorithm="kruskal", seed=3)
    levels = [text.split("\n") for text in maze.render(style=style).split("\n\n")]
    assert [lines[0] for lines in levels] == ["Level 1", "Level 3", "Level 5"]
    tiles = maze.tiles()
    found_markers = set()
    for level, (_, *rows) in zip([1, 3, 5], levels, strict=True):
        for row, col in np.argwhere(tiles[level] == Tile.OPEN):
            has_up_stair, has_down_stair = tiles[[level + 1, level - 1], row, col] != Tile.WALL
            marker = rows[row][tile_width * col + tile_width - 1]
            assert marker == (" " + markers)[has_up_stair + 2 * has_down_stair]
            found_markers.add(marker)
    assert found_markers == {" ", *markers}


def test_3d_grid_without_walls_shows_all_levels():
    assert Maze(np.zeros((3, 1, 2))).render(style="ascii") == "Level 0\n^^\n\nLevel 1\n::\n\nLevel 2\nvv"


def test_endpoint_on_even_level_is_shown():
    grid = generate(5, 5, depth=5, seed=1).grid
    stair = (2, *np.argwhere(grid[2] == 0)[0])
    assert Maze(grid, stair).render().count("S") == 1


def test_empty_path_renders_like_no_path(small_maze):
    for style in STYLES:
        assert small_maze.render([], style) == small_maze.render(None, style)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((None, "fancy"), "blocks, ascii, labelled, lines"),
        (([(0, 0)],), "on a wall"),
        (([(1, 9)],), "outside"),
    ],
)
def test_invalid_render_arguments_raise_value_error(small_maze, arguments, message):
    with pytest.raises(ValueError, match=message):
        small_maze.render(*arguments)
