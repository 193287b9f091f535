"""A bar chart of the ratios against peers."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from benchmarks.rows import Row
from benchmarks.table import format_number

FASTER_COLOR, SLOWER_COLOR = "#3b7dd8", "#d9482b"
WIDTH_INCHES, ROW_HEIGHT_INCHES, MARGIN_INCHES = 9, 0.17, 0.8
LABEL_AXIS_FACTOR = 30  # extends the logarithmic axis so that the label of the longest bar fits


def save_chart(rows: Sequence[Row], file: str) -> None:
    rows = [row for row in rows if row.is_peer_comparison]
    ratios = [row.ratio for row in rows]
    figure = Figure((WIDTH_INCHES, ROW_HEIGHT_INCHES * len(rows) + MARGIN_INCHES), layout="constrained")
    axes = figure.subplots()
    colors = [SLOWER_COLOR if ratio < 1 else FASTER_COLOR for ratio in ratios]
    axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color=colors)
    for row_index, row in enumerate(rows):
        text = f" {format_number(row.ratio)} × {row.reference}"
        axes.text(max(row.ratio, 1), row_index, text, fontsize=7, verticalalignment="center")
    axes.set_yticks(range(len(rows)), [f"{row.label}, {row.size}" for row in rows], fontsize=7)
    ratio_limits = min([1, *ratios]) / 2, max([1, *ratios]) * LABEL_AXIS_FACTOR
    axes.set(xscale="log", xlim=ratio_limits, ylim=(len(rows), -1), xlabel="Speedup over the fastest peer")
    figure.savefig(file, dpi=100)
