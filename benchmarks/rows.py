"""`Row`, the result of one measurement, and its aggregation."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from statistics import geometric_mean


class Unit(StrEnum):
    SECONDS = "s"
    BYTES_PER_TILE = "B/tile"
    SPEEDUP = "×"


@dataclass(frozen=True)
class Row:
    """A measurement of pymaze, and of the peer or other reference that it is compared with, if any."""

    label: str
    size: str
    value: float
    reference: str = ""
    reference_value: float | None = None
    unit: Unit = Unit.SECONDS
    is_peer_comparison: bool = False

    @property
    def ratio(self) -> float | None:
        """The advantage of pymaze over the reference. Higher is better."""
        if self.reference_value is None:
            return None
        if self.unit is Unit.SPEEDUP:
            return self.value / self.reference_value
        return self.reference_value / self.value


def compare_with_fastest_peer(label: str, size: str, runtimes: Mapping[str, float]) -> Row:
    """Compare `runtimes["pymaze"]` with the minimum of the other runtimes."""
    seconds, peer = min((seconds, name) for name, seconds in runtimes.items() if name != "pymaze")
    return Row(label, size, runtimes["pymaze"], peer, seconds, is_peer_comparison=True)


def compare_with_reference(label: str, size: str, runtimes: Mapping[str, float], reference: str) -> Row:
    """Compare `runtimes["pymaze"]` with `runtimes[reference]`, which is not a peer."""
    return Row(label, size, runtimes["pymaze"], reference, runtimes[reference])


def append_geometric_mean(label: str, rows: Iterable[Row]) -> Iterator[Row]:
    """Yield `rows`, then their geometric mean, then the row with the lowest ratio again."""
    group = []
    for row in rows:
        group.append(row)
        yield row
    references = {row.reference for row in group}
    yield Row(
        label,
        "geometric mean",
        geometric_mean(row.value for row in group),
        references.pop() if len(references) == 1 else "fastest of each",
        geometric_mean(row.reference_value for row in group),
        group[0].unit,
        group[0].is_peer_comparison,
    )
    worst_row = min(group, key=lambda row: row.ratio)
    yield replace(worst_row, label=f"worst: {worst_row.label}", is_peer_comparison=False)  # charted once
