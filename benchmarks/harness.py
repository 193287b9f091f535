"""Measurement of wall time and memory."""

import json
import operator
import statistics
import subprocess
import time
import tracemalloc
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from benchmarks.settings import UnavailableError, select_round_count

type Results = dict[str, Any]  # the return value of each implementation for one case, by name

# A peer mode is dropped if it takes over MAX_PEER_SLOWDOWN times as long as the fastest in each calibration round.
CALIBRATION_ROUND_COUNT = 2
MAX_PEER_SLOWDOWN = 2


@dataclass(frozen=True)
class SubprocessPeer:
    """A peer that runs in another interpreter, and is timed there so that process startup is excluded.

    `script` reads a JSON list of cases from stdin and prints the seconds that it took to run all of them.
    """

    interpreter: str
    script: str

    def measure_runtime(self, cases: Sequence[Any]) -> float:
        """Return the total wall time of `cases` in seconds."""
        command = [self.interpreter, "-I", "-c", self.script]
        result = subprocess.run(command, input=json.dumps(cases), capture_output=True, text=True, check=False)
        if result.returncode != 0:
            reason = result.stderr.strip().rpartition("\n")[2]
            raise UnavailableError(f"{self.interpreter} exited with status {result.returncode}: {reason}")
        return float(result.stdout)


def find_slow_peers(runtimes: Mapping[str, list[float]]) -> list[str]:
    """Return the peers that exceed `MAX_PEER_SLOWDOWN` in every round."""
    limits = [MAX_PEER_SLOWDOWN * min(samples) for samples in zip(*runtimes.values(), strict=True)]
    return [name for name, samples in runtimes.items() if all(map(operator.gt, samples, limits, strict=True))]


def measure_runtimes[Case](
    implementations: Mapping[str, Callable[[Case], Any] | SubprocessPeer],
    create_cases: Callable[[], Sequence[Case]],
    check_results: Callable[[Case, Results], None],
    round_count: int,
    *,
    peer_names: Collection[str] = (),
) -> dict[str, float]:
    """Time several implementations on the same cases, in an order that rotates after each round.

    Args:
        implementations: A function of one case, by name.
        create_cases: Returns the cases of one round. It is not timed.
        check_results: Asserts that the results of one case are correct. It is not timed, and receives no result
            from a `SubprocessPeer`.
        round_count: The number of rounds, which `--quick` reduces.
        peer_names: Implementations of which only the fastest is needed. Slow ones are omitted from the result.

    Returns:
        The seconds per case of each implementation: the mean within a round, and the median over the rounds.
    """
    names = list(implementations)
    runtimes: dict[str, list[float]] = {name: [] for name in names}
    for round_index in range(select_round_count(round_count)):
        if round_index == CALIBRATION_ROUND_COUNT:
            for name in find_slow_peers({name: runtimes[name] for name in peer_names}):
                names.remove(name)
                del runtimes[name]
        cases = create_cases()
        results = {}
        for name in names:
            implementation = implementations[name]
            if isinstance(implementation, SubprocessPeer):
                seconds = implementation.measure_runtime(cases)
            else:
                start_time = time.perf_counter()
                results[name] = [implementation(case) for case in cases]
                seconds = time.perf_counter() - start_time
            runtimes[name].append(seconds / len(cases))
        for case_index, case in enumerate(cases):
            check_results(case, {name: values[case_index] for name, values in results.items()})
        names.append(names.pop(0))
    return {name: statistics.median(samples) for name, samples in runtimes.items()}


def measure_call[Result](function: Callable[..., Result], *arguments: Any, **options: Any) -> tuple[Result, float]:
    """Call `function` once, and return its result and its wall time in seconds."""
    start_time = time.perf_counter()
    result = function(*arguments, **options)
    return result, time.perf_counter() - start_time


def measure_memory[Result](function: Callable[..., Result], *arguments: Any) -> tuple[Result, int, int]:
    """Call `function` once, and return its result, the bytes that remain allocated, and the peak bytes."""
    tracemalloc.start()
    try:
        return function(*arguments), *tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
