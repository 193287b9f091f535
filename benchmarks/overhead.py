"""Workloads: the fixed cost of calls that touch only a few tiles."""

from collections.abc import Iterator
from functools import partial

import pymaze
from benchmarks.cases import format_connectivity
from benchmarks.harness import Results, measure_runtimes
from benchmarks.inputs import Point, create_empty_grid, rng
from benchmarks.rows import Row, compare_with_reference
from benchmarks.settings import select_size
from pymaze._core.validation import format_size

type ShortPathCase = tuple[Point, Point, pymaze.Path]  # a start, a goal, and the path between them

CALLS_PER_ROUND = 500


def measure_edit_scaling() -> Iterator[Row]:
    small_size, large_size, step_count = 64, select_size(4096), 5

    def create_cases() -> list[list[int]]:
        return rng.integers(0, large_size, (CALLS_PER_ROUND, 2)).tolist()

    def edit_and_query(finder: pymaze.Pathfinder, offsets: list[int]) -> float:
        row, col = (2 + offset % (finder.shape[0] - 8) for offset in offsets)  # every point stays inside the map
        finder.update((row + 1, col - 1), wall=True)
        cost = finder.path((row, col), (row, col + step_count)).cost
        finder.update((row + 1, col - 1), wall=False)
        return cost

    def check_costs(_offsets: list[int], results: Results) -> None:
        assert set(results.values()) == {step_count}

    reference = f"the same at {small_size}×{small_size}"
    for diagonal in (False, True):
        implementations = {
            name: partial(edit_and_query, pymaze.Pathfinder(create_empty_grid((size, size)), diagonal=diagonal))
            for name, size in [("pymaze", large_size), (reference, small_size)]
        }
        runtimes = measure_runtimes(implementations, create_cases, check_costs, round_count=9)
        label = f"five-step path and two edits, {format_connectivity(diagonal=diagonal)}"
        yield compare_with_reference(label, f"{large_size}×{large_size}", runtimes, reference)


def measure_call_overhead() -> Iterator[Row]:
    shape, reference = (select_size(1024),) * 2, "four-step path"
    finder, edited_finder = (pymaze.Pathfinder(create_empty_grid(shape)) for _ in range(2))

    def create_cases() -> list[ShortPathCase]:
        starts = rng.integers(0, shape[0] - 2, (CALLS_PER_ROUND, 2)).tolist()
        pairs = [((row, col), (row + 2, col + 2)) for row, col in starts]
        return [(start, goal, finder.path(start, goal)) for start, goal in pairs]

    def check_results(case: ShortPathCase, results: Results) -> None:
        start, goal, _ = case
        assert results[reference].cost == 4
        assert results["smooth"].tolist() == [list(start), list(goal)]
        assert not edited_finder.line_of_sight(start, start)  # false only on a wall

    implementations = {
        reference: lambda case: finder.path(case[0], case[1]),
        "update": lambda case: edited_finder.update(case[0], wall=True),
        "smooth": lambda case: finder.smooth(case[2]),
    }
    runtimes = measure_runtimes(implementations, create_cases, check_results, round_count=9)
    yield Row("update, one tile", format_size(shape), runtimes["update"], reference, runtimes[reference])
    yield Row("smooth, four steps", format_size(shape), runtimes["smooth"], reference, runtimes[reference])


WORKLOADS = frozendict({"edits": measure_edit_scaling, "call-overhead": measure_call_overhead})
