"""Tests of paths that are drawn on the image from which a maze was loaded."""

import numpy as np
import pytest
from PIL import Image, ImageDraw
from scipy import ndimage

from pymaze import load
from pymaze._rendering.centerline import _compute_clearances
from pymaze._rendering.palette import PALETTE
from pymaze.maze import get_maze_data
from tests.support.images import find_color, read_pixels


def create_maze_image(grid, wall_width, corridor_width):
    for axis in (0, 1):
        grid = grid.repeat(np.resize([wall_width, corridor_width], grid.shape[axis]), axis)
    return Image.fromarray(np.pad(grid == 0, 9, constant_values=True))


def solve_image(image, output_directory, **options):
    """Return the maze that `image` loads as, and the pixels of `solved.png`, to which its solution is saved."""
    image.save(output_directory / "maze.png")
    maze = load(output_directory / "maze.png", **options)
    maze.save(output_directory / "solved.png", maze.solve())
    return maze, read_pixels(output_directory / "solved.png")


def assert_path_is_centered(maze, pixels, min_clearance):
    path_mask = find_color(pixels, PALETTE.route)
    wall_mask = pixels.max(axis=-1) < 100
    assert ndimage.distance_transform_edt(~wall_mask)[path_mask].min() >= min_clearance
    endpoint_mask = find_color(pixels, PALETTE.start) | find_color(pixels, PALETTE.goal)
    component_labels, component_count = ndimage.label(path_mask | endpoint_mask)
    assert component_count == 1
    assert component_labels[maze.start] == 1
    assert component_labels[maze.goals[0]] == 1


@pytest.mark.parametrize("mode", ["1", "L", "P", "RGB", "RGBA"])
@pytest.mark.parametrize(("wall_width", "corridor_width"), [(2, 14), (9, 9), (1, 21)])
def test_path_is_centered_on_copy_of_source_image(maze, tmp_path, mode, wall_width, corridor_width):
    image = create_maze_image(maze.grid, wall_width, corridor_width).convert(mode)
    loaded, pixels = solve_image(image, tmp_path)
    assert_path_is_centered(loaded, pixels, corridor_width / 3)
    gray_mask = pixels.max(axis=-1) == pixels.min(axis=-1)
    assert (pixels == np.asarray(image.convert("RGB")))[gray_mask].all()
    assert np.array_equal(get_maze_data(loaded).source_image.convert("RGB"), image.convert("RGB"))


def test_path_is_centered_in_rotated_image(maze, tmp_path):
    image = create_maze_image(maze.grid, 3, 21).convert("L")
    markers = Image.new("L", image.size)
    for label, (row, col) in enumerate([maze.start, *maze.goals], 1):
        ImageDraw.Draw(markers).rectangle([12 * col + 9, 12 * row + 9, 12 * col + 11, 12 * row + 11], label)
    start, goal = (np.argwhere(np.asarray(markers.rotate(20, expand=True)) == label)[0] for label in (1, 2))
    loaded, pixels = solve_image(image.rotate(20, expand=True, fillcolor=255), tmp_path, start=start, goal=goal)
    assert_path_is_centered(loaded, pixels, 21 / 4)


def test_markers_of_source_image_are_preserved(maze, tmp_path):
    image = create_maze_image(maze.grid, 2, 14).convert("RGB")
    image.putpixel((18, 18), (255, 0, 0))
    image.putpixel((162, 114), (0, 255, 0))
    loaded, _ = solve_image(image, tmp_path)
    for result in [loaded, load(tmp_path / "solved.png")]:
        assert result.start == (18, 18)
        assert result.goals == ((114, 162),)


def test_path_is_unchanged_with_one_pixel_per_tile(maze, tmp_path):
    loaded, pixels = solve_image(Image.fromarray(maze.grid == 0), tmp_path)
    assert np.array_equal(np.argwhere(find_color(pixels, PALETTE.route)), sorted(loaded.solve()[1:-1]))


@pytest.mark.parametrize("max_clearance", [2, 20, 40])
def test_blockwise_clearances_equal_global_distance_transform(max_clearance):
    wall_mask = np.random.default_rng(1).random((700, 600)) < 0.001
    wall_mask[:400, :400] = False  # the first block has no wall
    expected = np.minimum(np.rint(ndimage.distance_transform_edt(~wall_mask)), max_clearance)
    assert np.array_equal(_compute_clearances(wall_mask, ~wall_mask, max_clearance), expected)
