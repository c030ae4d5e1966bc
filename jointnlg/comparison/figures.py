"""A comparison's figures: the 2012 paper's Figure 3, and speed beside naturalness."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from jointnlg.comparison.conditions import CURVED, MODES
from jointnlg.comparison.paired_results import Trials, learning_curve
from jointnlg.core.plotting import COLOURS, MARKERS, panels, plain, tidy
from jointnlg.core.storage import Json
from jointnlg.evaluation.statistics import band

_LINES = ("-", "--", ":", "-.")
_AFTER_MODES = len(CURVED)  # Realisers take the colours and markers that the modes leave.


def _curves(trials: Trials, *names: str) -> NDArray[np.float64]:
    """Return points by condition, seed and moment, for the seeds that all the conditions have."""
    seeds = sorted(set.intersection(*({*trials.get(name, ())} for name in names)))
    return np.array([[learning_curve(trials[name][seed]) for seed in seeds] for name in names])


def _draw(
    axes: Axes, episodes: NDArray[np.float64], values: NDArray[np.float64], style: int, label: str
) -> None:
    """Draw the mean of a curve for each seed, with its 95% band."""
    colour, marker, line = (each[style % len(each)] for each in (COLOURS, MARKERS, _LINES))
    if len(values) > 1:
        axes.fill_between(episodes, *band(values), color=colour, alpha=0.15, linewidth=0)
    means = values.mean(axis=0)
    axes.plot(
        episodes, means, line, color=colour, marker=marker, markersize=3.5, label=plain(label)
    )


def draw_learning(labels: Sequence[str], trials: Trials, stacked: bool = False) -> Figure | None:
    """Draw a panel for each realiser, and one of the gap between joint and isolated learning."""
    figure, (*own, last) = panels(len(labels) + 1, stacked)
    for number, (axes, label) in enumerate(zip(own, labels, strict=True)):
        modes = [mode for mode in CURVED if trials.get(f"{label} {mode}")]
        if modes and (points := _curves(trials, *(f"{label} {mode}" for mode in modes))).size:
            # A seed's worlds raise or lower all of its curves alike, which says nothing of them.
            rewards = points[..., 1]
            rewards = rewards - rewards.mean(axis=(0, 2), keepdims=True) + rewards.mean()
            for mode, values in zip(modes, rewards, strict=True):
                _draw(axes, points[0, 0, :, 0], values, CURVED.index(mode), mode)
        axes.set_title(plain(label))
        tidy(axes, "Dialogues of training", "Reward")
        if (pairs := _curves(trials, *(f"{label} {mode}" for mode in MODES))).size:
            gaps = pairs[0, :, :, 1] - pairs[1, :, :, 1]
            _draw(last, pairs[0, 0, :, 0], gaps, _AFTER_MODES + number, label)
    if not last.lines:
        return None
    for axes in (each for each in (*own, last) if each.lines):
        low, high = axes.get_ylim()
        axes.set_ylim(low - 0.15 * (high - low))  # which leaves the legend a strip of its own
        axes.legend(frameon=False, loc="lower right", ncols=3, columnspacing=0.8, fontsize="small")
    last.axhline(0, color="0.3", linewidth=0.8)
    last.set_title("Joint less isolated")
    tidy(last, "Dialogues of training", "Gap in reward")
    return figure


def draw_tradeoff(rows: Sequence[Json], stacked: bool = False) -> Figure | None:
    """Give each condition a line of its own, with its turns and how unlike people it sounds."""
    has_auc = all(row["auc"] is not None for row in rows)
    natural, name = ("auc", "AUC (0.5 is like people)") if has_auc else ("kl", "KL from people")
    if not (rows := [row for row in rows if row[natural] is not None]):
        return None
    realisers = list(dict.fromkeys(row["realiser"] for row in rows))
    rows = sorted(rows, key=lambda row: (realisers.index(row["realiser"]), row[natural]))
    figure = Figure(figsize=(4.2 if stacked else 9, 0.8 + 0.24 * len(rows)), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True)
    for line, row in enumerate(rows):
        colour = COLOURS[(_AFTER_MODES + realisers.index(row["realiser"])) % len(COLOURS)]
        for axes, scores, measure in (
            (left, row, natural),
            (right, row["strangers"] or row, "turns"),
        ):
            if None not in (ends := scores["intervals"][measure]):
                axes.plot(ends, [line, line], color=colour, linewidth=1)
            axes.plot(scores[measure], line, "o", color=colour, markersize=5)
    left.set_yticks(range(len(rows)), [plain(f"{row['realiser']} {row['mode']}") for row in rows])
    left.invert_yaxis()
    tidy(left, name.replace(" (", "\n(") if stacked else name, "")
    tidy(right, "Turns", "")
    return figure
