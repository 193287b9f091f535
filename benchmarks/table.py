"""Formatting of rows as a Markdown table."""

from benchmarks.rows import Row, Unit

COLUMN_WIDTHS = frozendict({"Workload": 60, "Size": 14, "pymaze": 11, "Fastest peer or reference": 44, "Ratio": 6})
SECONDS_PER_UNIT = frozendict({"s": 1, "ms": 1e-3, "µs": 1e-6})
MIN_VALUE_ROUNDING_TO_ONE = 0.9995  # at three significant digits


def format_number(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def format_quantity(value: float, unit: Unit) -> str:
    if unit is not Unit.SECONDS:
        return f"{format_number(value)} {unit}"
    for symbol, seconds in SECONDS_PER_UNIT.items():
        if value / seconds >= MIN_VALUE_ROUNDING_TO_ONE:
            return f"{format_number(value / seconds)} {symbol}"
    return f"{format_number(value * 1e9)} ns"


def format_cells(*cells: str) -> str:
    return "| " + " | ".join(map(str.ljust, cells, COLUMN_WIDTHS.values(), strict=True)) + " |"


def format_header() -> str:
    return format_cells(*COLUMN_WIDTHS) + "\n" + format_cells(*["---"] * len(COLUMN_WIDTHS))


def format_row(row: Row) -> str:
    reference = ratio = ""
    if row.reference_value is not None:
        reference = f"{row.reference}: {format_quantity(row.reference_value, row.unit)}"
        ratio = format_number(row.ratio)
    return format_cells(row.label, row.size, format_quantity(row.value, row.unit), reference, ratio)


def format_skipped_row(workload_name: str, reason: str) -> str:
    return format_cells(workload_name, "", "", f"skipped: {reason}", "")
