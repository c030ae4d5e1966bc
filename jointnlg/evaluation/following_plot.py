"""The plot of simulated against human success on the same routes."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure

from jointnlg.core.plotting import COLOURS, image, tidy
from jointnlg.corpora.walks import HumanWalk

_BANDS = 5


def success_plot(
    success: Sequence[float], walked: Mapping[int, Sequence[HumanWalk]], kind: str
) -> bytes:
    """Draw each route, and the people's mean in each fifth of the range of simulated success."""
    ours, counts = np.array([(success[n], len(walks)) for n, walks in walked.items()]).T
    theirs = np.array([np.mean([walk.arrived for walk in walks]) for walks in walked.values()])
    bands = np.minimum(ours * _BANDS, _BANDS - 1).astype(int)
    means = [
        [
            np.average(each[bands == band], weights=counts[bands == band])
            for band in np.unique(bands)
        ]
        for each in (ours, theirs)
    ]
    figure = Figure(figsize=(4.6, 5), layout="constrained")
    axes = figure.add_subplot(aspect="equal")
    axes.plot([0, 1], [0, 1], color="0.6", linestyle="--", linewidth=1, label="Equal success")
    axes.scatter(ours, theirs, s=22, color=COLOURS[0], alpha=0.35, linewidths=0, label="A route")
    axes.plot(*means, color=COLOURS[1], marker="s", label="Mean of like routes")
    tidy(axes, "Share of simulated people who arrive", "Share of real people who arrive")
    axes.set_title(f"{len(walked):,} routes, {counts.sum():,.0f} walks by people")
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    return image(figure, kind, "success-plot")
