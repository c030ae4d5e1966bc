"""The figure of a sweep: each measure against the first key that has several values."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jointnlg.comparison.grid import describe
from jointnlg.comparison.measures import BY_FOLLOWER, MEASURES
from jointnlg.comparison.report_tables import as_text
from jointnlg.core.plotting import COLOURS, MARKERS, add_legend, plain, tidy
from jointnlg.core.storage import Json

PLOTTED = ("success", "unaided", "turns", "reward", "kl_ratio", "auc")
_MOST_LABELS = len(COLOURS) * len(MARKERS)  # beyond which two lines look alike
_WIDE_RANGE = 20  # Positive values that span this factor get a logarithmic axis.


def draw_sweep(rows: Sequence[Json], keys: Sequence[str]) -> Figure:
    """Draw means with their 95% intervals, and a line for each combination of the other keys."""
    whose = ", strangers" if all(row["strangers"] for row in rows) else ""
    if whose:
        rows = [_as_strangers(row) for row in rows]
    varied = [key for key in keys if len({as_text(row[key]) for row in rows}) > 1]
    across, *others = varied or keys[:1]
    lines: dict[str, list[Json]] = {}
    for row in rows:
        lines.setdefault(describe({key: row[key] for key in others}), []).append(row)
    numeric = all(type(row[across]) in (int, float) for row in rows)
    texts = dict.fromkeys(as_text(row[across]) for row in rows)
    place = {text: float(text) if numeric else n for n, text in enumerate(texts)}
    figure = Figure(figsize=(10, 6), layout="constrained")
    for axes, measure in zip(figure.subplots(2, 3).flat, PLOTTED, strict=True):
        _mark_values(axes, place, numeric)
        for number, (label, line) in enumerate(lines.items()):
            found = [(place[as_text(r[across])], r) for r in line if r[measure] is not None]
            found.sort(key=lambda each: each[0])
            # Lines over categories stand a little apart, so that their intervals can be seen.
            shift = 0 if numeric else 0.4 * ((number + 0.5) / len(lines) - 0.5)
            axes.errorbar(
                [x + shift for x, _ in found],
                [row[measure] for _, row in found],
                [[_reach(row, measure, end) for _, row in found] for end in (0, 1)],
                color=COLOURS[number % len(COLOURS)],
                marker=MARKERS[number % len(MARKERS)],
                linestyle="-" if numeric else "none",
                elinewidth=0.8,
                capsize=3,
                label=plain(label),
            )
        if all(row[measure] is None for row in rows):
            axes.text(0.5, 0.5, "too little text to score", ha="center", transform=axes.transAxes)
        heading = MEASURES[measure].heading + (whose if measure in BY_FOLLOWER else "")
        tidy(axes, plain(across), heading)
    if others and len(lines) <= _MOST_LABELS:
        add_legend(figure, figure.axes[0], 4)
    return figure


def _as_strangers(row: Json) -> Json:
    own: Json = row["strangers"]
    return row | own | {"intervals": row["intervals"] | own["intervals"]}


def _reach(row: Json, measure: str, end: int) -> float:
    """Return how far an end of the interval lies from the mean. One seed gives no interval."""
    bound = row["intervals"][measure][end]
    return math.nan if bound is None else float(abs(bound - row[measure]))


def _mark_values(axes: Axes, place: dict[str, float], numeric: bool) -> None:
    values = list(place.values())
    if not numeric:
        tilt: Json = {"rotation": 30, "ha": "right"} if sum(map(len, place)) > 24 else {}
        axes.set_xticks(values, [plain(f"{text:.40}") for text in place], **tilt)
        axes.set_xlim(-0.5, len(values) - 0.5)
        return
    if min(values) > 0 and max(values) >= _WIDE_RANGE * min(values):
        axes.set_xscale("log")
    if len(values) <= 8:
        axes.minorticks_off()
        axes.set_xticks(values, [f"{value:g}" for value in values])
