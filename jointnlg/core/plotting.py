"""What every figure shares."""

import io
import math

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from jointnlg.core.storage import picture_mark, sealed

# From Okabe and Ito's palette, in an order that also sets them apart in grey. A marker repeats
# what the colour says.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#CC79A7", "#009E73", "#56B4E9", "#D55E00")
MARKERS = "os^DvPX*"
# The formats of figures, each with the metadata that leaves its date out.
FORMATS: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


def plain(text: str) -> str:
    """Escape a user's text, so that matplotlib neither hides it nor reads it as mathematics."""
    return "\u200b" * text.startswith("_") + text.replace("$", r"\$")


def panels(count: int, stacked: bool = False) -> tuple[Figure, list[Axes]]:
    """Make a figure whose panels stand side by side, or one above another for a narrow screen."""
    size, grid = ((4, 2.6 * count), (count, 1)) if stacked else ((10, 3.4), (1, count))
    figure = Figure(figsize=size, layout="constrained")
    return figure, list(figure.subplots(*grid, squeeze=False).flat)


def add_legend(figure: Figure, axes: Axes, columns: int) -> None:
    """Explain one panel's labels below the figure, in as many of these columns as fit."""
    handles, labels = axes.get_legend_handles_labels()
    if handles:
        inches = 0.75 + 0.075 * max(map(len, labels))  # of one column
        columns = max(min(columns, int(figure.get_figwidth() / inches)), 1)
        figure.set_figheight(figure.get_figheight() + 0.22 * math.ceil(len(labels) / columns))
        figure.legend(
            handles,
            labels,
            loc="outside lower center",
            ncols=columns,
            frameon=False,
            handlelength=3.5,
        )


def tidy(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.grid(color="0.9", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)


def image(figure: Figure, suffix: str, kind: str = "figure") -> bytes:
    """Return the figure as PNG, SVG or PDF, marked as an output of this kind.

    The same figure gives the same bytes.
    """
    file = io.BytesIO()
    metadata = {"Software" if suffix == "png" else "Creator": picture_mark(kind), **FORMATS[suffix]}
    with mpl.rc_context({"svg.hashsalt": "jointnlg", "pdf.fonttype": 42}):  # as publishers ask
        figure.savefig(file, format=suffix, dpi=300, metadata=metadata)
    return sealed(file.getvalue(), kind)
