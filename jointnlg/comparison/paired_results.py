"""Finished trials, and their figures paired by seed."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.storage import Json

Trials = Mapping[str, Mapping[int, Json]]  # by the condition's name, and then by seed


def has_strangers(trials: Trials) -> bool:
    """Tell whether strangers were scored apart. Earlier releases stored only the mean."""
    return all(trial.get("strangers") for own in trials.values() for trial in own.values())


def headline(trials: Trials) -> Trials:
    """Return the trials with the strangers' scores in place of the means, if all have them."""
    if not has_strangers(trials):
        return trials
    return {
        name: {seed: trial | trial["strangers"] for seed, trial in own.items()}
        for name, own in trials.items()
    }


def scored(trials: Mapping[int, Json], measure: str) -> dict[int, float]:
    """Return the measure by seed. A trial may lack some, as a control's does."""
    return {seed: x for seed, trial in trials.items() if (x := trial.get(measure)) is not None}


def paired(trials: Trials, measure: str, *names: str) -> NDArray[np.float64]:
    """Return a row for each condition, with a column for each seed that all of them scored."""
    found = [scored(trials.get(name, {}), measure) for name in names]
    seeds = sorted(set(found[0]).intersection(*found))
    return np.array([[each[seed] for seed in seeds] for each in found], dtype=float)


def learning_curve(trial: Json) -> list[list[float]]:
    """Return episodes and rewards: in fixed worlds, or else from training itself."""
    return [point[:2] for point in trial.get("progress") or trial.get("curve", ())]
