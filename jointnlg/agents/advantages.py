"""One decision's learnt advantages: how its actions are described, and its variables grouped.

The variances below say how large a weight is expected to be, next to its target's noise. They were
chosen on validation worlds.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from operator import itemgetter

import numpy as np

from jointnlg.agents.additive import AdditiveTable, Group, Numbers, Rows
from jointnlg.agents.subtasks import Subtask
from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Shape, expect
from jointnlg.dialogue.decisions import State
from jointnlg.language.grammar import ABSENT
from jointnlg.speaker.composer import MOST_BALANCE
from jointnlg.speaker.vocabulary import Vocabulary

# By kind of feature: the variances for each of the four effects, in the order of effects.py.
_WORDING = {
    "action": (0.03, 0.005, 0.00015, 0.0005),
    "gives": (0.03, 0.1, 0.003, 0.01),
    "balance": (0.3, 0, 0, 0),
    "log prior": (0.003, 0.001, 0.00003, 0.0001),
}
_CONTENT = {"action": (0.03, 0.05, 0.005, 0.03), "balance": (0.09, 0, 0, 0)}
_COUNT = {"action": (0, 0, 0, 0.005)}
# The groups of a surface subtask, with factors on the variances of the words' worth and of the
# other effects. What was said lately bears on the first, and the readings on the others.
_FOLLOWER = ("need", "familiar")
_WORDING_GROUPS = (
    ((), 1.0, 0.3),
    (_FOLLOWER, 0.3, 0.3),
    (("theme", "last_verb"), 0.5, 0.0),
    (("echo",), 0.5, 0.0),
    (("theme", "echo", "last_verb"), 0.5, 0.0),
    ((*_FOLLOWER, "failures", "theme", "echo", "last_verb"), 0.5, 0.0),
    (("readings", "given"), 0.3, 1.0),
    ((*_FOLLOWER, "readings", "given"), 0.1, 0.5),
    (("failures", "readings", "given"), 0.1, 0.5),
    (("detail", "given"), 0.1, 0.2),
)
_FLATTENING = 0.3
_LEAST_LOG = -6.0  # of a prior, next to the likeliest
_Grouping = Iterator[tuple[Sequence[str], float, float]]


def _wording_groups(variables: Sequence[str]) -> _Grouping:
    yield from _WORDING_GROUPS
    named = {name for group, _, _ in _WORDING_GROUPS for name in group}
    yield from (((name, "given"), 0.3, 0.3) for name in variables if name not in named)


def content_groups(variables: Sequence[str]) -> _Grouping:
    """Take each variable by itself, and together with the follower's familiarity."""
    yield (), 1.0, 1.0
    yield ("familiar", "type"), 1.0, 1.0
    for name in (each for each in variables if each not in ("familiar", "type")):
        yield ("familiar", "type", name), 0.3, 0.3
        yield ("type", name), 0.2, 0.2


def _count_groups(variables: Sequence[str]) -> _Grouping:
    """A turn's length has small effects under much noise, so few variables get much say."""
    for names, _, variance in content_groups(variables):
        chief = {*names} <= {"familiar", "type", "legs", "trouble"}
        yield names, 0.0, variance if chief else variance / 10


class StoredTable(Shape):
    features: list[str]
    rows: list[dict[str, str]]  # the value of each of a group's variables
    numbers: str
    followers: list[tuple[Count, Count, Count]] = []
    tries: dict[str, Count] = {}


class NamedTable:
    """An additive table over named variables and features, which is stored by those names."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        variables: Sequence[str],
        grouping: _Grouping,
        features: Mapping[str, Sequence[float]],
    ) -> None:
        self._vocabulary, self.variables, self.features = vocabulary, variables, list(features)
        columns = [vocabulary.column[name] for name in ("decision", *variables, "decision")]
        self._state, variance = itemgetter(*columns), np.array([*features.values()], np.float32).T
        merged: dict[tuple[str, ...], Numbers] = {}
        for names, words, others in grouping:
            seen = tuple(name for name in variables if name in names)
            factors = np.array([[words], [others], [others], [others]], np.float32)
            merged[seen] = merged.get(seen, 0 * variance) + factors * variance
        self._groups = list(merged)
        places = [tuple(1 + variables.index(name) for name in seen) for seen in merged]
        self.table = AdditiveTable(list(map(Group, places, merged.values())))

    def rows(self, observation: State, add: bool) -> Rows:
        return self.table.rows(self._state(observation), add)

    def to_json(self) -> Json:
        values = self._vocabulary.variables
        rows = [
            {name: values[name][n] for name, n in zip(self._groups[group], state, strict=True)}
            for group, *state in self.table.keys
        ]
        return {"features": self.features, "rows": rows, "numbers": self.table.numbers()}

    def restore(self, stored: StoredTable, partly: bool) -> None:
        """Take up a stored table. ``partly`` leaves out the rows and features that we lack."""
        numbers, features = self._vocabulary.value_number, stored.features
        arrays = self.table.read(stored.numbers, len(stored.rows), len(features))
        theirs = [n for n, name in enumerate(features) if name in self.features]
        expect(partly or len(theirs) == len(features), "a table has an unknown feature")
        ours = [self.features.index(features[n]) for n in theirs]
        groups = {frozenset(names): n for n, names in enumerate(self._groups)}
        for row, each in zip(stored.rows, arrays[..., theirs].swapaxes(0, 1), strict=True):
            group = groups.get(frozenset(row))
            if group is None or not all(value in numbers[name] for name, value in row.items()):
                expect(partly, "a table has an unknown state")
                continue
            state = (numbers[name][row[name]] for name in self._groups[group])
            self.table.put((group, *state), ours, each)


class Advantages(NamedTable):
    """What each action of one decision adds to each effect of its instruction or turn."""

    def __init__(self, subtask: Subtask, decision: str, vocabulary: Vocabulary) -> None:
        self.decision, self.wording = decision, subtask.stage == "surface"
        self._traits = traits = _traits(subtask, decision, vocabulary)
        kinds = _WORDING if self.wording else _COUNT if decision == "count" else _CONTENT
        names = dict.fromkeys(name for each in traits.values() for name in each)
        features = {name: kinds["gives" if name[:6] == "gives " else "action"] for name in names}
        if self.wording or decision == "join":
            steps = range(-MOST_BALANCE, MOST_BALANCE + 1)
            features |= {f"balance {step}": kinds["balance"] for step in steps}
        if self.wording:
            features["log prior"] = kinds["log prior"]
        # These variables have one value only when the decision is due.
        fixed = {"decision", *["type", "theme"] * (decision == "type")}
        fixed |= {"last_verb"} if self.wording and decision != subtask.decisions[0] else set()
        variables = [name for name in subtask.variables if name not in fixed]
        grouping = (_wording_groups if self.wording else content_groups)(variables)
        if decision == "count":
            grouping = _count_groups(variables)
        super().__init__(vocabulary, variables, grouping, features)
        self._column = {name: n for n, name in enumerate(self.features)}
        self.describe = lru_cache(2000)(self._describe)
        self._whatever_the_balance = lru_cache(2000)(self._describe_actions)
        # Prices differ with the follower. A subtask goes by what it sees of that, and no more.
        self._follower = next((vocabulary.column[n] for n in _FOLLOWER[::-1] if n in variables), -1)
        self.met: dict[int, list[int]] = {}  # by that variable: strangers and familiar followers
        self.tries = dict.fromkeys((vocabulary.actions[action] for action in traits), 0)

    def _describe(
        self, legal: tuple[int, ...], prior: tuple[float, ...], balance: tuple[int, ...]
    ) -> tuple[Numbers, list[float]]:
        """Return a row of features for each legal action, and the chances to explore by."""
        found, explored = self._whatever_the_balance(legal, prior)
        if (even := self._column.get("balance 0")) is not None:
            found = found.copy()
            for row, step in enumerate(balance):
                found[row, even + step] = 1
        return found, explored

    def _describe_actions(
        self, legal: tuple[int, ...], prior: tuple[float, ...]
    ) -> tuple[Numbers, list[float]]:
        found = np.zeros((len(legal), len(self.features)), np.float32)
        for row, action in zip(found, legal, strict=True):
            row[[self._column[name] for name in self._traits[action]]] = 1
        if self.wording:
            found[:, -1] = np.log(np.maximum(np.divide(prior, max(prior)), np.exp(_LEAST_LOG)))
        return found, self._explored(legal, prior)

    def _explored(self, legal: tuple[int, ...], prior: tuple[float, ...]) -> list[float]:
        """Return the chances to explore by, which favour what is rare but may be needed.

        Content goes by a power of its prior. A variant goes by its prior, over the square root of
        the prior of all that give the same detail.
        """
        if self.wording:
            kinds, mass = (
                [tuple(self._traits[action][1:]) for action in legal],
                defaultdict[object, float](float),
            )
            for kind, chance in zip(kinds, prior, strict=True):
                mass[kind] += chance
            weights = [p and p / mass[kind] ** 0.5 for kind, p in zip(kinds, prior, strict=True)]
        else:
            weights = [chance**_FLATTENING for chance in prior]
        return [weight / sum(weights) for weight in weights]

    def followers(self, observation: State, add: bool) -> list[int]:
        """Return how many strangers and familiar followers were met in states like this one."""
        seen = observation[self._follower] if self._follower >= 0 else 0
        return self.met.setdefault(seen, [0, 0]) if add else self.met.get(seen, [0, 0])

    def to_json(self) -> Json:
        met = [[seen, *counts] for seen, counts in self.met.items()]
        return super().to_json() | {"followers": met, "tries": dict(self.tries)}

    def restore_counts(self, stored: StoredTable) -> None:
        self.met = {seen: [strangers, familiars] for seen, strangers, familiars in stored.followers}
        self.tries = {name: stored.tries.get(name, 0) for name in self.tries}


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
