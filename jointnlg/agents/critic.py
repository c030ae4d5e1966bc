"""The learnt value of the state between two instructions, by least-squares TD (Bradtke and Barto).

A subtask ends before its consequences do. So it is paid the value of the state in which it ends,
less the value of the state in which it began, which takes away what no choice of its own changes.
"""

import numpy as np
from numpy.typing import NDArray

from jointnlg.dialogue.decisions import State
from jointnlg.speaker.vocabulary import Vocabulary
from jointnlg.storage import Json

# The value is linear in a few figures of the dialogue so far, and in each value of these.
_VARIABLES = (
    "familiar",
    "way",
    "readings",
    "leg",
    "legs",
    "effort",
    "trouble",
    "hazard",
    "settled_by",
)
_FIGURES, _LEFT = 8, 4  # how many there are, and how many values the variable `left` has
_MEMORY = 0.998  # the weight that earlier dialogues keep, since the policy changes
_RIDGE = 0.1
_REFIT = 10  # dialogues
Features = NDArray[np.float64]


class Critic:
    """Both modes have the same critic. It judges states, and chooses nothing."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.names = [f"figure {n}" for n in range(_FIGURES)]
        self.names += [f"{plan} {left}" for plan in ("on", "off") for left in range(_LEFT)]
        self._columns = []  # each variable's place in the observation, and its first feature
        for name in filter(vocabulary.variables.__contains__, _VARIABLES):
            self._columns.append((vocabulary.column[name], len(self.names)))
            self.names += [f"{name} {value}" for value in vocabulary.variables[name]]
        self._familiar, self._left = vocabulary.column["familiar"], vocabulary.column["left"]
        size = len(self.names)
        self.weights: NDArray[np.floating] = np.zeros(size)
        self._a: Features = np.zeros((size, size))
        self._b: Features = np.zeros(size)
        self._dialogues = 0

    def features(self, observation: State, info: Json) -> Features:
        """Describe a state. A reward that is paid per instruction gives none of the figures."""
        found, figure = np.zeros(len(self.names)), info.get
        remaining, done = figure("remaining", 0.0), figure("done", 0.0)
        arrival, stake = figure("product_on_arrival", 0.0) / 100, figure("stake", 0.0) / 100
        found[:_FIGURES] = (
            remaining,
            remaining * observation[self._familiar],
            min(remaining, 1.0),
            figure("product", 0.0) / 100,
            arrival * (done > 0),
            arrival * done,
            stake * (1 - done),
            stake * (done == 0),
        )
        # After a failure the rest of a turn is observed as it was planned, and not as it is.
        in_turn = not info.get("turn_over", True)
        off_plan = in_turn and not (info["on_plan"] and info["reaction"] == "perform")
        found[_FIGURES + _LEFT * off_plan + observation[self._left]] = 1.0
        for column, first in () if off_plan else self._columns:
            found[first + observation[column]] = 1.0
        return found

    def learn(self, states: list[Features], rewards: list[float]) -> None:
        """Take in a dialogue: the state before each instruction and after the last, and rewards."""
        if rewards:
            visited = np.array(states)
            self._a = _MEMORY * self._a + visited[:-1].T @ (visited[:-1] - visited[1:])
            self._b = _MEMORY * self._b + visited[:-1].T @ rewards
        self._dialogues += 1
        if self._dialogues % _REFIT == 0:
            # Rounding keeps the last bits of another processor's arithmetic out of the policy.
            self.weights = np.linalg.solve(self._a + _RIDGE * np.eye(len(self._b)), self._b).round(
                4
            )

    def to_json(self) -> Json:
        arrays = {"weights": self.weights, "a": self._a, "b": self._b}
        return {"features": self.names, "dialogues": self._dialogues} | {
            name: array.tolist() for name, array in arrays.items()
        }

    def restore(self, body: Json) -> None:
        """Take up a stored critic, unless it is another game's."""
        if body["features"] != self.names:
            return
        arrays = [np.array(body[name], float) for name in ("weights", "a", "b")]
        for array, own in zip(arrays, (self.weights, self._a, self._b), strict=True):
            if array.shape != own.shape or not np.isfinite(array).all():
                raise ValueError("the critic's numbers are incomplete")
        (self.weights, self._a, self._b), self._dialogues = arrays, int(body["dialogues"])
