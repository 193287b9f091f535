"""Tests of PDF output."""

import numpy as np
import pytest

from pymaze import Maze, Pathfinder, generate
from pymaze._io.writer import write_booklet
from pymaze._rendering.palette import HEAT_MAP_STOPS, PALETTE
from pymaze.maze import get_maze_data
from tests.support.images import (
    compute_tile_colors,
    extract_pdf_text,
    find_color,
    read_pdf_pages,
    run_rasterizer,
    run_tool,
)

RESOLUTION_DPI = 144
MARGIN_PIXELS = 72
TITLE_HEIGHT_PIXELS = 140


def extract_page_texts(file):
    return [extract_pdf_text(content_stream) for _, content_stream in read_pdf_pages(file)]


def render_page(file, page_number):
    return run_rasterizer("pdftoppm", "-f", page_number, "-l", page_number, "-r", RESOLUTION_DPI, file)


@pytest.mark.parametrize(("paper", "media_box"), [(None, "595.28 841.89"), ("Letter", "612 792")])
def test_paper_option_sets_page_size(maze, tmp_path, paper, media_box):
    maze.save(tmp_path / "maze.pdf", paper=paper)
    [(page_dictionary, _)] = read_pdf_pages(tmp_path / "maze.pdf")
    assert f"/MediaBox [ 0 0 {media_box} ]" in page_dictionary


def test_path_adds_answer_page(maze, tmp_path):
    maze.save(tmp_path / "maze.pdf", maze.solve())
    footer = "21 × 15  ·  backtracker  ·  seed 5"
    assert extract_page_texts(tmp_path / "maze.pdf") == [["Maze", footer], ["Maze: answer", footer]]


def test_path_does_not_change_first_page(maze, tmp_path):
    maze.save(tmp_path / "solved.pdf", maze.solve())
    maze.save(tmp_path / "unsolved.pdf")
    [(_, expected)] = read_pdf_pages(tmp_path / "unsolved.pdf")
    assert read_pdf_pages(tmp_path / "solved.pdf")[0][1] == expected


def test_booklet_has_answer_pages_after_all_puzzles(maze, tmp_path):
    data, points = get_maze_data(maze), maze.solve().points
    write_booklet([(data, points, "A"), (data, None, "B"), (data, points, "C")], tmp_path / "booklet.pdf")
    titles = [texts[0] for texts in extract_page_texts(tmp_path / "booklet.pdf")]
    assert titles == ["A", "B", "C", "A: answer", "C: answer"]


@pytest.mark.parametrize("title", ["</title><b> & (café\\", ") Tj (a", "€ Œ “š” %d"])
def test_title_with_special_characters_remains_text(maze, tmp_path, title):
    maze.save(tmp_path / "maze.pdf", title=title)
    assert extract_page_texts(tmp_path / "maze.pdf")[0][0] == title


def test_3d_maze_has_one_caption_per_visible_level(tmp_path):
    generate(9, 7, depth=5, seed=3).save(tmp_path / "maze.pdf")
    assert extract_page_texts(tmp_path / "maze.pdf")[0][2:] == ["Level 1", "Level 3"]


def test_output_is_deterministic(maze, tmp_path):
    for file_name in ["first.pdf", "second.pdf"]:
        maze.save(tmp_path / file_name, maze.solve())
    assert (tmp_path / "first.pdf").read_bytes() == (tmp_path / "second.pdf").read_bytes()


@pytest.mark.parametrize("placeholder", [b"untitled", b"anonymous", b"unspecified"])
def test_metadata_has_no_placeholder(maze, tmp_path, placeholder):
    maze.save(tmp_path / "maze.pdf")
    assert placeholder not in (tmp_path / "maze.pdf").read_bytes()


def test_pdf_with_heat_map_passes_qpdf_check(maze, tmp_path):
    maze.save(tmp_path / "maze.pdf", maze.solve(), field=Pathfinder(maze.grid).field(maze.goals))
    assert b"No syntax or stream encoding errors" in run_tool("qpdf", "--check", tmp_path / "maze.pdf")


def test_heat_map_has_same_orientation_as_grid(tmp_path):
    Maze(np.zeros((2, 2))).save(tmp_path / "maze.pdf", field=[[0, 1], [2, 4]])
    pixels = render_page(tmp_path / "maze.pdf", 1)
    min_distance_center, max_distance_center = (
        np.argwhere(find_color(pixels, HEAT_MAP_STOPS[index])).mean(axis=0) for index in (0, -1)
    )
    assert (min_distance_center < max_distance_center).all()


def find_tile_centers(occupied_mask, tile_count):
    """Divide the extent of the true elements into `tile_count` intervals, and return the center index of each."""
    indices = np.flatnonzero(occupied_mask)
    return np.linspace(indices[0], indices[-1], 2 * tile_count + 1)[1::2].astype(int)


@pytest.mark.parametrize("size", [(21, 15), (9, 61), (61, 5)])
def test_pages_show_every_tile_inside_margins(tmp_path, size):
    maze = generate(*size, seed=1)
    maze.save(tmp_path / "maze.pdf", maze.solve(), style="blocks", title="")
    for page_number, path in [(1, None), (2, maze.solve())]:
        pixels = render_page(tmp_path / "maze.pdf", page_number)
        margin_mask = np.ones(pixels.shape[:2], bool)
        margin_mask[MARGIN_PIXELS:-MARGIN_PIXELS, MARGIN_PIXELS:-MARGIN_PIXELS] = False
        assert (pixels[margin_mask] == 255).all()
        pixels = pixels[TITLE_HEIGHT_PIXELS:]
        wall_mask = find_color(pixels, PALETTE.wall)
        rows = find_tile_centers(wall_mask.any(axis=1), maze.grid.shape[0])
        cols = find_tile_centers(wall_mask.any(axis=0), maze.grid.shape[1])
        assert np.abs(pixels[np.ix_(rows, cols)] - compute_tile_colors(maze, path)).max() <= 2
