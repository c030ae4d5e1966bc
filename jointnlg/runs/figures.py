"""Figures for print: learning curves, and success against naturalness."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from jointnlg.agents.episodes import CURVE_MEASURES
from jointnlg.plotting import COLOURS, MARKERS, plain, tidy
from jointnlg.storage import Json

PANELS = dict(
    zip(CURVE_MEASURES, ("Reward per dialogue", "Success rate", "Turns per dialogue"), strict=True)
)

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

    realiser: str
    mode: str
    episodes: NDArray[np.float64]  # the middle of each stretch
    values: NDArray[np.float64]  # by seed, stretch and panel

    @classmethod
    def of(
        cls, realiser: str, mode: str, summaries: Sequence[Sequence[Sequence[float]]]
    ) -> "Curve":
        """Build the curve from what ``summarise`` gives for each seed."""
        points = np.array(summaries).reshape(len(summaries), len(summaries[0]), 1 + len(PANELS))
        return cls(realiser, mode, points[0, :, 0], points[:, :, 1:])


def style(realisers: Sequence[str], realiser: str) -> tuple[str, str]:
    """Return the realiser's colour and marker."""
    index = list(dict.fromkeys(realisers)).index(realiser) % len(COLOURS)
    return COLOURS[index], MARKERS[index]


def draw_curves(curves: Sequence[Curve]) -> Figure:
    """Draw a colour for each realiser, a line style for each mode, and 95% bands over seeds."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    rng, realisers = np.random.default_rng(0), [curve.realiser for curve in curves]
    for panel, (axes, title) in enumerate(zip(figure.subplots(1, 3), PANELS.values(), strict=True)):
        for number, curve in enumerate(curves):
            values, (colour, marker) = curve.values[:, :, panel], style(realisers, curve.realiser)
            if len(values) > 1 and values.size:
                from jointnlg.metrics.statistics import bootstrap_band  # which is slow to import

                band = bootstrap_band(values, rng)
                axes.fill_between(curve.episodes, *band, color=colour, alpha=0.15, linewidth=0)
            axes.plot(
                curve.episodes,
                values.mean(axis=0),
                color=colour,
                linestyle=_LINES.get(curve.mode, _OTHER_AGENT),
                linewidth=1.6 if curve.mode in ("joint", "isolated") else 1.1,
                marker=marker,
                markevery=(number % 6, 6) if len(curve.episodes) > 6 else 1,
                markersize=4,
                markerfacecolor=colour if curve.mode == "joint" else "white",
                label=None if panel else plain(f"{curve.realiser} {curve.mode}"),
            )
        tidy(axes, "Training episode", title)
    if curves:
        figure.legend(loc="outside lower center", ncols=5, frameon=False, handlelength=4)
    return figure


def draw_tradeoff(rows: Sequence[Json]) -> Figure:
    """Draw success and turns against the KL ratio, from the rows of a comparison's results."""
    figure = Figure(figsize=(10, 4), layout="constrained")
    rows = [row for row in rows if row["kl_ratio"] is not None]
    realisers = [row["realiser"] for row in rows]
    modes = list(dict.fromkeys([*_LINES, "scripted", *(row["mode"] for row in rows)]))
    for axes, measure in zip(figure.subplots(1, 2), ("success", "turns"), strict=True):
        axes.axvline(1, color="0.5", linewidth=0.8, linestyle=":")
        for row in rows:
            colour, _ = style(realisers, row["realiser"])
            errors = [
                None
                if None in row["intervals"][m]
                else [[abs(end - row[m])] for end in row["intervals"][m]]
                for m in (measure, "kl_ratio")
            ]
            axes.errorbar(
                row["kl_ratio"],
                row[measure],
                *errors,
                color=colour,
                marker=MARKERS[modes.index(row["mode"]) % len(MARKERS)],
                markerfacecolor="white"
                if list(dict.fromkeys(realisers)).index(row["realiser"]) % 2
                else colour,
                linestyle="none",
                elinewidth=0.8,
                label=plain(f"{row['realiser']} {row['mode']}") if measure == "success" else None,
            )
        tidy(axes, "KL ratio (1 is as close as people are to each other)", PANELS[measure])
    if rows:
        figure.legend(loc="outside lower center", ncols=6, frameon=False)
    return figure
