"""The figure of runs' learning curves."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from jointnlg.agents.episodes import Outcome, summarise
from jointnlg.core.plotting import COLOURS, MARKERS, add_legend, panels, plain, tidy

_PANELS = ("Reward per dialogue", "Success rate", "Turns per dialogue")  # of CURVE_MEASURES


def draw_curves(histories: Mapping[str, Sequence[Outcome]]) -> Figure:
    """Draw the means over successive stretches of training, with a line for each named run."""
    figure, all_axes = panels(len(_PANELS))
    for number, (label, history) in enumerate(histories.items()):
        points = summarise(history)
        for panel, axes in enumerate(all_axes, 1):
            axes.plot(
                [point[0] for point in points],
                [point[panel] for point in points],
                color=COLOURS[number % len(COLOURS)],
                marker=MARKERS[number % len(MARKERS)],
                markevery=(number % 6, 6) if len(points) > 6 else 1,
                markersize=4,
                label=plain(label),
            )
    for axes, title in zip(all_axes, _PANELS, strict=True):
        tidy(axes, "Training episode", title)
    add_legend(figure, all_axes[0], 5)
    return figure
