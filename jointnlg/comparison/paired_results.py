"""Finished trials, and their figures paired by seed."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from jointnlg.storage import Json

Trials = Mapping[str, Mapping[int, Json]]  # by the condition's name, and then by seed


def paired(trials: Trials, measure: str, *names: str) -> NDArray[np.float64]:
    """Return a row for each condition, with a column for each seed that all of them scored."""
    found = [
        {seed: t[measure] for seed, t in trials.get(name, {}).items() if t[measure] is not None}
        for name in names
    ]
    seeds = sorted(set(found[0]).intersection(*found))
    return np.array([[each[seed] for seed in seeds] for each in found], dtype=float)
