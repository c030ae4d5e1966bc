"""One decision's learnt advantages: how its actions are described, and its variables grouped."""

from collections.abc import Iterator, Sequence
from functools import cache
from math import log
from typing import NamedTuple

import numpy as np

from jointnlg.agents.additive import Numbers, Places, Term, Weights
from jointnlg.agents.named_table import BROAD, Group, NamedTable, StoredTable
from jointnlg.agents.subtasks import Subtask
from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import State
from jointnlg.language.grammar import ABSENT
from jointnlg.speaker.composer import MOST_BALANCE
from jointnlg.speaker.vocabulary import Vocabulary


class Variance(NamedTuple):
    """How large a feature's weight on each effect is expected to be. At 0 it has none."""

    words: float
    failure: float
    rest: float


VARIANCES = {
    "choice": Variance(words=0.03, failure=0.03, rest=0.03),  # of content or plan
    "detail": Variance(words=0.03, failure=0.03, rest=0.01),
    "variant": Variance(words=0.03, failure=0.005, rest=0.005),  # its detail says the most
    "balance": Variance(words=0.3, failure=0, rest=0),
    "log prior": Variance(words=0.03, failure=0, rest=0),
}
WORDING_GROUPS = (
    (),
    ("need", "familiar"),
    # What was said lately bears on the words' quality.
    ("theme", "last_verb"),
    ("theme", "echo", "last_verb"),
    # What is still unclear bears on failure.
    ("readings", "given"),
    ("failures", "readings", "given"),
    ("detail", "given"),
)
_BALANCES = [f"balance {n}" for n in range(-MOST_BALANCE, MOST_BALANCE + 1)]
_LEAST = 1e-3  # added to a prior, next to the likeliest, so that its logarithm is finite


def wording_groups(variables: Sequence[str]) -> Iterator[Group]:
    """Take the usual groups, and any variable of a user's together with the detail so far."""
    yield from WORDING_GROUPS
    named = {name for group in WORDING_GROUPS for name in group}
    yield from ((name, "given") for name in variables if name not in named)


def content_groups(variables: Sequence[str]) -> Iterator[Group]:
    """Take each variable in turn, together with the follower's familiarity and the type."""
    yield from ((), BROAD)
    yield from ((*BROAD, name) for name in variables)


@cache
def _ones(count: int) -> Numbers:
    return np.ones(count, np.float32)


class Options(NamedTuple):
    """The legal actions of a decision in one state."""

    places: Places  # of the weights, by feature and group
    features: Numbers  # by action and feature

    def values(self, weights: Numbers, prices: Numbers) -> list[float]:
        """Return the priced sum of each action's effects."""
        priced = weights.take(self.places.ravel(), 0).dot(prices).reshape(self.places.shape)
        summed = priced.dot(_ones(priced.shape[1]))  # which is several times as fast as ``sum``
        found: list[float] = self.features.dot(summed).tolist()
        return found

    def term(self, taken: int, chances: Sequence[float]) -> Term:
        """Describe an action by its features less their mean, which predict its advantage."""
        centred = self.features[taken] - np.array(chances, np.float32).dot(self.features)
        return Term(self.places.ravel(), centred.repeat(self.places.shape[1]))


class Advantages(NamedTable):
    """What each action of one decision adds to each effect of its instruction or turn.

    An action's features are its name and, if it adds words, their balance of repetition and
    variation. A variant also has the detail that it gives, and the logarithm of its prior.
    """

    def __init__(
        self, weights: Weights, subtask: Subtask, decision: str, vocabulary: Vocabulary
    ) -> None:
        self.decision, self._is_wording = decision, subtask.stage == "surface"
        self._traits = _traits(subtask, decision, vocabulary)
        self._graded = _BALANCES if decision == "join" else []  # the features that `info` gives
        fixed = {"decision", "type", "theme"} if decision == "type" else {"decision"}
        if self._is_wording:
            self._graded = [*_BALANCES, "log prior"]
            fixed |= set() if decision == subtask.decisions[0] else {"last_verb"}
        # The fixed variables have one value only when this decision is due.
        variables = [name for name in subtask.variables if name not in fixed]
        groups = wording_groups(variables) if self._is_wording else content_groups(variables)
        names = dict.fromkeys(name for each in self._traits.values() for name in each)
        features = {name: VARIANCES[_kind(name)] for name in (*names, *self._graded)}
        super().__init__(weights, vocabulary, variables, groups, features)
        self._described: dict[tuple[int, ...], tuple[Places, Numbers]] = {}
        self.tries = dict.fromkeys((vocabulary.actions[action] for action in self._traits), 0)

    def options(self, observation: State, info: Json, add: bool) -> Options:
        """Describe the legal actions. With ``add``, a state that was never met gets its rows."""
        columns, features = self._described.get(info["legal"]) or self._describe(info["legal"])
        if self._graded:
            features = features.copy()
            for row, balance in enumerate(info["balance"]):
                features[row, MOST_BALANCE + balance] = 1
        if self._is_wording:
            top = max(info["prior"])
            features[:, len(_BALANCES)] = [log(prior / top + _LEAST) for prior in info["prior"]]
        return Options(columns + self.rows(observation, add), features)

    def _describe(self, legal: tuple[int, ...]) -> tuple[Places, Numbers]:
        """Return the columns of the features that any of these actions has, and which has which."""
        traits = [self._traits[action] for action in legal]
        names = [*self._graded, *dict.fromkeys(name for each in traits for name in each)]
        self._described[legal] = (
            np.array([[self.features.index(name)] for name in names]),
            np.array([[name in each for name in names] for each in traits], np.float32),
        )
        return self._described[legal]

    def to_json(self) -> Json:
        return super().to_json() | {"tries": dict(self.tries)}

    def restore(self, stored: StoredTable, partly: bool) -> None:
        super().restore(stored, partly)
        self.tries = {name: stored.tries.get(name, 0) for name in self.tries}


def _kind(feature: str) -> str:
    starts = {"say:": "variant", "gives ": "detail", "balance ": "balance", "log ": "log prior"}
    return next((kind for start, kind in starts.items() if feature.startswith(start)), "choice")


def _traits(subtask: Subtask, decision: str, vocabulary: Vocabulary) -> dict[int, list[str]]:
    """Describe each action by its name and, if it is a variant, by the detail that it gives."""
    numbers = vocabulary.action_number
    if subtask.stage != "surface":
        names = [f"{decision}:{choice}" for choice in vocabulary.choices[decision]]
        return {numbers[name]: [name] for name in names}
    parts = vocabulary.grammar.types[subtask.name].constituents
    return {
        numbers[f"say:{name}"]: [
            f"say:{name}",
            *(f"gives {each}" for each in vocabulary.all_details if each in variant.gives),
            *["gives nothing"] * (name == ABSENT),
        ]
        for part in parts
        if part.name == decision
        for name, variant in part.variants.items()
    }
