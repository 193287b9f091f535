"""Run the named workloads, or all of them, and print one Markdown table."""

import argparse
import secrets
import shutil
import sys

from benchmarks import (
    fields,
    generation,
    maps,
    mazes,
    overhead,
    pair_queries,
    prepared,
    prepared_costs,
    rendering,
    robots,
    worst_case,
)
from benchmarks.inputs import reset_rng
from benchmarks.settings import UnavailableError, settings
from benchmarks.table import format_header, format_row, format_skipped_row
lazy from benchmarks.chart import save_chart

WORKLOADS = frozendict(
    (name, workload)
    for module in (
        mazes,
        generation,
        maps,
        fields,
        pair_queries,
        overhead,
        prepared,
        prepared_costs,
        robots,
        rendering,
        worst_case,
    )
    for name, workload in module.WORKLOADS.items()
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("workloads", nargs="*", metavar="workload", help=f"any of: {', '.join(WORKLOADS)}")
    parser.add_argument("--quick", action="store_true", help="use fewer rounds and smaller maps, for tuning")
    parser.add_argument("--seed", type=int, default=secrets.randbits(32), help="of all inputs (default: random)")
    parser.add_argument("--chart", metavar="FILE", help="also save a bar chart of the ratios against peers")
    parser.add_argument(
        "--labmaze-python", metavar="PYTHON", help="an interpreter with labmaze, which has no build after Python 3.12"
    )
    arguments = parser.parse_args()
    if arguments.labmaze_python and not shutil.which(arguments.labmaze_python):
        parser.error(f"--labmaze-python must name an executable, got {arguments.labmaze_python!r}")
    if arguments.seed < 0:
        parser.error(f"--seed must be at least 0, got {arguments.seed}")
    for name in arguments.workloads:
        if name not in WORKLOADS:
            parser.error(f"unknown workload {name!r}; choose from {', '.join(WORKLOADS)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    settings.labmaze_python = arguments.labmaze_python
    settings.is_quick = arguments.quick
    print(f"--seed {arguments.seed}", file=sys.stderr)
    print(format_header())
    rows = []
    for name in arguments.workloads or WORKLOADS:
        reset_rng(arguments.seed)  # a workload has the same inputs alone as in a full run
        try:
            for row in WORKLOADS[name]():
                rows.append(row)
                print(format_row(row), flush=True)
        except (ModuleNotFoundError, UnavailableError) as error:
            print(format_skipped_row(name, str(error)), flush=True)
    if arguments.chart:
        save_chart(rows, arguments.chart)


if __name__ == "__main__":
    main()
