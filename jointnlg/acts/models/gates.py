"""Plots the dialogue act cell along a sentence, as in Figure 3 of the 2015 paper."""

from collections.abc import Mapping, Sequence
from itertools import cycle

from matplotlib.figure import Figure

from jointnlg.core.plotting import COLOURS, MARKERS, plain, tidy


def draw_gates(title: str, words: Sequence[str], features: Mapping[str, Sequence[float]]) -> Figure:
    figure = Figure(figsize=(3.5 + 0.3 * max(len(words), 12), 3.6), layout="constrained")
    axes = figure.subplots()
    for (name, values), colour, marker in zip(features.items(), cycle(COLOURS), cycle(MARKERS)):
        axes.plot(values, color=colour, marker=marker, markersize=4, label=plain(name))
    labels = ["(start)", *map(plain, words)]
    axes.set_xticks(range(len(labels)), labels, rotation=45, ha="right", rotation_mode="anchor")
    axes.set_ylim(-0.03, 1.03)
    tidy(axes, "", "Left in the act cell")
    figure.suptitle(plain(title), fontsize="small", wrap=True)
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure
