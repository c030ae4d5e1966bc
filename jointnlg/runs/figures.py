"""Figures for print: learning curves, and success against naturalness."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from jointnlg.agents.episodes import CURVE_MEASURES
from jointnlg.core.plotting import COLOURS, MARKERS, add_legend, panels, plain, tidy
from jointnlg.core.storage import Json

PANELS = dict(
    zip(CURVE_MEASURES, ("Reward per dialogue", "Success rate", "Turns per dialogue"), strict=True)
)
_LEAST, _MOST = (-np.inf, 0, 1), (np.inf, 1, np.inf)  # what each panel's mean can be

_OTHER_AGENT = (0, (9, 1.5))
_LINES = {
    "joint": "-",
    "isolated": (0, (5, 2)),
    "greedy": (0, (1, 1.5)),
    "sampling": (0, (5, 1.5, 1, 1.5)),
    "random": (0, (4, 1.2, 1, 1.2, 1, 1.2)),
}


@dataclass(frozen=True)
class Curve:
    """A learning curve holds the means over successive stretches of training."""

    realiser: str  # or the name of a single run
    mode: str  # which a single run lacks
    episodes: NDArray[np.float64]  # the middle of each stretch
    values: NDArray[np.float64]  # by seed, stretch and panel

    @classmethod
    def of(
        cls, realiser: str, mode: str, summaries: Sequence[Sequence[Sequence[float]]]
    ) -> "Curve":
        """Build the curve from what ``summarise`` gives for each seed."""
        points = np.array(summaries).reshape(len(summaries), len(summaries[0]), 1 + len(PANELS))
        return cls(realiser, mode, points[0, :, 0], points[:, :, 1:])

    @cached_property
    def band(self) -> NDArray[np.float64] | None:
        """The low and the high end of the mean's 95% interval. One seed gives none."""
        if len(self.values) < 2 or not self.values.size:
            return None
        from jointnlg.evaluation.statistics import band  # which is slow to import

        return np.clip(band(self.values), _LEAST, _MOST)


def style(realisers: Sequence[str], realiser: str) -> tuple[str, str]:
    """Return the realiser's colour and marker."""
    index = list(dict.fromkeys(realisers)).index(realiser)
    return COLOURS[index % len(COLOURS)], MARKERS[index % len(MARKERS)]


def draw_curves(curves: Sequence[Curve], stacked: bool = False) -> Figure:
    """Draw a colour for each realiser, a line style for each mode, and 95% bands over seeds."""
    figure, all_axes = panels(len(PANELS), stacked)
    realisers = [curve.realiser for curve in curves]
    for panel, (axes, title) in enumerate(zip(all_axes, PANELS.values(), strict=True)):
        for number, curve in enumerate(curves):
            colour, marker = style(realisers, curve.realiser)
            if curve.band is not None:
                low, high = curve.band[:, :, panel]
                axes.fill_between(curve.episodes, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.plot(
                curve.episodes,
                curve.values[:, :, panel].mean(axis=0),
                color=colour,
                linestyle=_LINES.get(curve.mode, _OTHER_AGENT) if curve.mode else "-",
                linewidth=1.6 if curve.mode in ("joint", "isolated") else 1.1,
                marker=marker,
                markevery=(number % 6, 6) if len(curve.episodes) > 6 else 1,
                markersize=4,
                markerfacecolor=colour if curve.mode == "joint" else "white",
                label=plain(f"{curve.realiser} {curve.mode}".rstrip()),
            )
        tidy(axes, "Training episode", title)
    add_legend(figure, all_axes[0], 2 if stacked else 5)
    return figure


def draw_tradeoff(rows: Sequence[Json], stacked: bool = False) -> Figure:
    """Draw arrival and turns against naturalness, from the rows of a comparison's results.

    Where the AUC or unaided arrival is missing, the KL ratio or success takes its place.
    """
    figure, all_axes = panels(2, stacked)
    natural, arrival = (
        best if all(row[best] is not None for row in rows) else other
        for best, other in (("auc", "kl_ratio"), ("unaided", "success"))
    )
    rows = [row for row in rows if row[natural] is not None]
    realisers = [row["realiser"] for row in rows]
    modes = list(dict.fromkeys([*_LINES, "scripted", "expert", *(row["mode"] for row in rows)]))
    people = [0.5 if natural == "auc" else row["people_ratio"] for row in rows]
    for axes, measure in zip(all_axes, (arrival, "turns"), strict=True):
        if people and None not in people:
            axes.axvline(fmean(people), color="0.4", linestyle=":", label="people")
        for row in rows:
            colour, _ = style(realisers, row["realiser"])
            up, across = [
                None
                if None in row["intervals"][m]
                else [[abs(end - row[m])] for end in row["intervals"][m]]
                for m in (measure, natural)
            ]
            axes.errorbar(
                row[natural],
                row[measure],
                yerr=up,
                xerr=across,
                color=colour,
                marker=MARKERS[modes.index(row["mode"]) % len(MARKERS)],
                markerfacecolor="white"
                if list(dict.fromkeys(realisers)).index(row["realiser"]) % 2
                else colour,
                linestyle="none",
                elinewidth=0.8,
                label=plain(f"{row['realiser']} {row['mode']}"),
            )
        name = "AUC" if natural == "auc" else "KL ratio"
        tidy(axes, f"{name} (lower is more natural)", PANELS.get(measure, "Unaided arrival"))
    add_legend(figure, all_axes[0], 2 if stacked else 5)
    return figure
