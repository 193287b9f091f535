"""Workloads: text and image input and output, and startup. Each reference is a lower bound or a related task."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
lazy from PIL import Image

import pymaze
from benchmarks.harness import Results, measure_runtimes
from benchmarks.inputs import sample_seeds
from benchmarks.rows import Row, compare_with_reference
from benchmarks.settings import select_size
from pymaze._core.validation import format_size

type RenderCase = tuple[int, pymaze.Maze, pymaze.Path | None]  # a seed, its maze, and the path to draw

TEXT_STYLES = ("blocks", "ascii", "labelled", "lines")
DEFAULT_ROUTE_RGB = (255, 150, 30)
PNG_CASES = (  # Pillow mode, corridor width in pixels, generator
    ("1", 1, "backtracker"),
    ("1", 1, "division"),
    ("L", 1, "backtracker"),
    ("RGB", 1, "backtracker"),
    ("1", 9, "backtracker"),
    ("RGB", 9, "backtracker"),
)


def compare_render(style: str, *, with_path: bool) -> Row:
    size = select_size(1001)

    def generate_maze(seed: int) -> pymaze.Maze:
        return pymaze.generate(size, size, algorithm="backtracker", seed=seed)

    def create_cases() -> list[RenderCase]:
        [seed] = sample_seeds()
        maze = generate_maze(seed)
        return [(seed, maze, maze.solve() if with_path else None)]

    def render_maze(case: RenderCase) -> str:
        _, maze, path = case
        return maze.render(path, style)

    def check_text(case: RenderCase, results: Results) -> None:
        assert results["generate"] == case[1]
        assert results["pymaze"].count("\n") == size - 1

    implementations = {"pymaze": render_maze, "generate": lambda case: generate_maze(case[0])}
    runtimes = measure_runtimes(implementations, create_cases, check_text, round_count=15)
    label = f"render, {style}, with path" if with_path else f"render, {style}"
    return compare_with_reference(label, f"{size}×{size}", runtimes, "generate")


def measure_render() -> Iterator[Row]:
    for style in TEXT_STYLES:
        yield compare_render(style, with_path=False)
        yield compare_render(style, with_path=True)


def solve_image(file: Path) -> pymaze.Path | None:
    maze = pymaze.load(file)
    path = maze.solve()
    maze.save(file.with_name("solved.png"), path)
    return path


def copy_image(file: Path) -> None:
    with Image.open(file) as image:
        image.save(file.with_name("copy.png"))


def check_solved_image(file: Path, results: Results) -> None:
    with Image.open(file.with_name("solved.png")) as image:
        pixel_counts = {color: count for count, color in image.convert("RGB").getcolors()}
    assert pixel_counts[DEFAULT_ROUTE_RGB] >= len(results["pymaze"]) - 2  # the endpoints have other colors


def compare_png_solve(mode: str, corridor_width_px: int, algorithm: str) -> Row:
    size_px = select_size(4001)
    size = size_px // (corridor_width_px + 1) * 2 + 1
    open_mask = pymaze.generate(size, size, algorithm=algorithm, seed=sample_seeds()[0]).grid == 0
    for axis in (0, 1):
        open_mask = open_mask.repeat(np.resize([1, corridor_width_px], size), axis)
    reference = "Pillow open and save"
    with tempfile.TemporaryDirectory() as directory:
        file = Path(directory, "maze.png")
        Image.fromarray(open_mask).convert(mode).save(file)
        implementations = {"pymaze": solve_image, reference: copy_image}
        runtimes = measure_runtimes(implementations, lambda: [file], check_solved_image, round_count=3)
    label = f"PNG load, solve, save: {algorithm}, mode {mode}, {corridor_width_px} px"
    return compare_with_reference(label, f"{size_px}×{size_px}", runtimes, reference)


def measure_png_solve() -> Iterator[Row]:
    return (compare_png_solve(*case) for case in PNG_CASES)


def run_python(*arguments: str) -> bytes:
    return subprocess.run([sys.executable, *arguments], capture_output=True, check=True).stdout


def measure_startup() -> Iterator[Row]:
    def check_output(_case: None, results: Results) -> None:
        assert b"Reduction" in results["pymaze"]

    implementations = {
        "pymaze": lambda _case: run_python("-m", "pymaze", "31", "21"),
        "import numpy": lambda _case: run_python("-c", "import numpy"),
    }
    runtimes = measure_runtimes(implementations, lambda: [None], check_output, round_count=15)
    yield compare_with_reference("python -m pymaze", "31×21", runtimes, "import numpy")


def compare_text_load(maze: pymaze.Maze, file: Path, **save_options: str) -> Row:
    def check_maze(_file: Path, results: Results) -> None:
        assert results["pymaze"] == maze

    maze.save(file, **save_options)
    implementations = {"pymaze": pymaze.load, "Path.read_text": lambda file: file.read_text("utf-8")}
    runtimes = measure_runtimes(implementations, lambda: [file], check_maze, round_count=5)
    return compare_with_reference(f"load, {file.name}", format_size(maze.grid.shape), runtimes, "Path.read_text")


def measure_text_load() -> Iterator[Row]:
    size = select_size(4001)
    maze = pymaze.generate(size, size, seed=sample_seeds()[0])
    with tempfile.TemporaryDirectory() as directory:
        yield compare_text_load(maze, Path(directory, "ascii.txt"))
        yield compare_text_load(maze, Path(directory, "blocks.txt"), style="blocks")
        yield compare_text_load(maze, Path(directory, "matrix.csv"))


WORKLOADS = frozendict(
    {
        "render": measure_render,
        "solve-png": measure_png_solve,
        "start-up": measure_startup,
        "load-text": measure_text_load,
    }
)
