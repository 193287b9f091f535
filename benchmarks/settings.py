"""The options of a run, from the command line and the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

QUICK_ROUND_COUNT = 3
QUICK_SIZE_DIVISOR = 4


class UnavailableError(Exception):
    """A workload requires data or an interpreter that is not available."""


@dataclass
class Settings:
    """The command-line options that workloads read."""

    labmaze_python: str | None = None
    is_quick: bool = False


settings = Settings()


def get_data_directory() -> Path:
    """Return the directory of public maps."""
    if not (directory := os.environ.get("PYMAZE_TEST_DATA")):
        raise UnavailableError("PYMAZE_TEST_DATA is not set")
    return Path(directory)


def select_size(size: int) -> int:
    """Return the side length `size`, or a smaller one of the same parity with `--quick`."""
    return size // (2 * QUICK_SIZE_DIVISOR) * 2 + size % 2 if settings.is_quick else size


def select_round_count(round_count: int) -> int:
    return min(round_count, QUICK_ROUND_COUNT) if settings.is_quick else round_count
