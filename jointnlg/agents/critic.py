"""The learnt value of the state between two instructions, by least-squares TD (Boyan, 2002).

A subtask ends before its consequences do. So it is paid the value of the state in which it ends,
less the value of the state in which it began, which takes away what no choice of its own changes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Number, Shape, expect

LAMBDA = 0.9  # of the eligibility trace
_RIDGE = 0.05  # which keeps the equations solvable
_REFIT = 5  # dialogues
_A_LEG = 1.3  # instructions, roughly
_FIGURES, _LEFT = 11, 4  # how many there are, and how many values the variable `left` has
_NAMES = [
    *(f"figure {n}" for n in range(_FIGURES)),
    *(f"{plan} {left}" for plan in ("on", "off") for left in range(_LEFT)),
]
Features = NDArray[np.float64]


def features_of(left: int, info: Json) -> Features:
    """Describe the state between two instructions, with so many left in the turn."""
    remaining, counted = info["remaining"], info["counted"]
    arrival, stake = info["product_on_arrival"] / 100, info["stake"] / 100
    # The share of the instructions that have been said, if each leg or all the way takes one.
    by_legs = counted / (counted + _A_LEG * remaining + 0.3)
    at_once = counted / (counted + _A_LEG)
    # After a failure, the rest of a turn no longer fits the place where the follower is.
    in_turn = not info.get("turn_over", True)
    off_plan = in_turn and not (info["on_plan"] and info["reaction"] == "perform")
    found = np.zeros(len(_NAMES))
    found[:_FIGURES] = (
        *(remaining, min(remaining, 1), min(remaining, 2), min(remaining, 3)),
        *(remaining * off_plan, stake, stake * (counted == 0)),
        *(stake * by_legs, stake * at_once, arrival * by_legs, arrival * at_once),
    )
    found[_FIGURES + _LEFT * off_plan + left] = 1.0
    return found


class Step(NamedTuple):
    """One instruction, as the critic sees it."""

    before: Features
    after: Features  # discounted
    reward: float  # less what is paid of the product, which the features predict in full


class StoredCritic(Shape):
    features: list[str]
    dialogues: Count
    weights: list[Number]
    a: list[list[Number]]
    b: list[Number]


class Critic:
    """Predicts the final product less the costs to come. It is the same in both modes."""

    def __init__(self) -> None:
        self.weights: NDArray[np.floating] = np.zeros(len(_NAMES))
        self._a: Features = np.zeros((len(_NAMES), len(_NAMES)))
        self._b: Features = np.zeros(len(_NAMES))
        self._dialogues = 0

    def error(self, step: Step) -> float:
        """Return the TD error: how much better the instruction went than was expected."""
        return step.reward + float(self.weights.dot(step.after - step.before))

    def learn(self, steps: list[Step]) -> None:
        """Take in a dialogue."""
        if steps:
            before, after, rewards = map(np.array, zip(*steps, strict=True))
            traces = before.copy()
            for time in range(1, len(traces)):
                traces[time] += LAMBDA * traces[time - 1]
            self._a += traces.T @ (before - after)
            self._b += traces.T @ rewards
        self._dialogues += 1
        if self._dialogues % _REFIT == 0:
            # Rounding keeps the last bits of the solver's arithmetic out of the policy.
            ridge = _RIDGE * np.eye(len(_NAMES))
            self.weights = np.linalg.solve(self._a + ridge, self._b).round(4)

    def to_json(self) -> Json:
        arrays = {"weights": self.weights, "a": self._a, "b": self._b}
        return {"features": _NAMES, "dialogues": self._dialogues} | {
            name: array.tolist() for name, array in arrays.items()
        }

    def restore(self, stored: StoredCritic) -> None:
        """Take up what a stored critic has learnt of the features that this one has."""
        lengths = {len(stored.weights), len(stored.b), len(stored.a), *map(len, stored.a)}
        expect(lengths == {len(stored.features)}, "the critic's numbers are incomplete")
        theirs = [n for n, name in enumerate(stored.features) if name in _NAMES]
        ours = [_NAMES.index(stored.features[n]) for n in theirs]
        self.weights[ours], self._b[ours] = (
            np.take(stored.weights, theirs),
            np.take(stored.b, theirs),
        )
        self._a[np.ix_(ours, ours)] = np.array(stored.a)[np.ix_(theirs, theirs)]
        self._dialogues = stored.dialogues
