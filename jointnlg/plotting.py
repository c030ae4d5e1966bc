"""What every figure shares."""

import io

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# From Okabe and Ito's palette, in an order that also sets them apart in grey. A marker repeats
# what the colour says.
COLOURS = ("#0072B2", "#E69F00", "#000000", "#CC79A7", "#009E73", "#56B4E9", "#D55E00")
MARKERS = "os^DvPX"


def plain(text: str) -> str:
    """Escape a user's text, so that matplotlib neither hides it nor reads it as mathematics."""
    return "\u200b" * text.startswith("_") + text.replace("$", r"\$")


def tidy(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.grid(color="0.9", linewidth=0.6)
    axes.spines[["top", "right"]].set_visible(False)


def image(figure: Figure, kind: str) -> bytes:
    """Return the figure as PNG or SVG. The same figure gives the same bytes."""
    file = io.BytesIO()
    with mpl.rc_context({"svg.hashsalt": "jointnlg"}):
        figure.savefig(file, format=kind, dpi=300, metadata={"Date": None} if kind == "svg" else {})
    return file.getvalue()
