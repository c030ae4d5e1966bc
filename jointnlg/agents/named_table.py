"""Values that are sums over a few small tables, stored by the names of states and features.

One table over all of a subtask's variables would have more states than training ever meets. Here
each *group* of variables has a row of weights for each of its states, with one weight for each
*feature* of an action. So what is learnt in one state carries over to all that share a row with it.
"""

from collections.abc import Iterable, Mapping, Sequence
from operator import itemgetter

import numpy as np

from jointnlg.agents.additive import Places, Weights
from jointnlg.core.storage import Json
from jointnlg.core.validation import Count, Shape, expect
from jointnlg.core.weights import from_text, to_text
from jointnlg.dialogue.decisions import State
from jointnlg.speaker.vocabulary import Vocabulary

Group = tuple[str, ...]
BROAD = ("familiar", "type")  # A row that needs any further variable is expected to add less:
NARROW_SHARE = 0.3  # this share of the variance


class StoredTable(Shape):
    features: list[str]
    rows: list[dict[str, str]]  # the value of each of a group's variables
    numbers: str
    tries: dict[str, Count] = {}


class NamedTable:
    """The rows of one decision, whose numbers lie in the learner's ``Weights``.

    Args:
        weights: Where the numbers are kept.
        vocabulary: The names of the variables and their values.
        variables: Those that the table may see.
        groups: Those that share a row. A variable that it may not see is left out of its group.
        features: Each feature's variance before any data, by target.
    """

    def __init__(
        self,
        weights: Weights,
        vocabulary: Vocabulary,
        variables: Sequence[str],
        groups: Iterable[Group],
        features: Mapping[str, Sequence[float]],
    ) -> None:
        self.weights, self.variables, self.features = weights, variables, list(features)
        self._vocabulary, self._variance = vocabulary, np.array([*features.values()], np.float32)
        self._state = itemgetter(*(vocabulary.column[n] for n in ("decision", *variables)))
        self._groups = dict.fromkeys(map(self._seen, groups))
        self.first: dict[tuple[Group, tuple[int, ...]], int] = {}  # the place of each row
        self._rows: dict[object, Places] = {}  # by state

    def _seen(self, group: Iterable[str]) -> Group:
        return tuple(name for name in self.variables if name in group)

    def rows(self, observation: State, add: bool) -> Places:
        """Return where the state's rows begin. One that was never met is added, or left out."""
        found = self._rows.get(state := self._state(observation))
        if found is None:
            at = self._vocabulary.column
            keys = [(group, tuple([observation[at[n]] for n in group])) for group in self._groups]
            found = np.array([self._row(*k) for k in keys if add or k in self.first], np.intp)
            if len(found) == len(keys):
                self._rows[state] = found
        return found

    def _row(self, group: Group, values: tuple[int, ...]) -> int:
        if (group, values) not in self.first:
            share = 1.0 if set(group).issubset(BROAD) else NARROW_SHARE
            self.first[group, values] = self.weights.add(share * self._variance)
        return self.first[group, values]

    def to_json(self) -> Json:
        names = self._vocabulary.variables
        rows = [{n: names[n][value] for n, value in zip(*key, strict=True)} for key in self.first]
        places = np.add.outer(np.array([*self.first.values()], int), range(len(self.features)))
        numbers = to_text(self.weights.numbers[:, places].swapaxes(2, 3))
        return {"features": self.features, "rows": rows, "numbers": numbers}

    def restore(self, stored: StoredTable, partly: bool) -> None:
        """Take up a stored table. ``partly`` leaves out the states and features that we lack."""
        numbers, features = self._vocabulary.value_number, stored.features
        shape = 3, len(stored.rows), self._variance.shape[1], len(features)
        arrays = from_text(stored.numbers, shape).transpose(1, 0, 3, 2)
        expect((arrays[:, 1] >= 0).all(), "a weight's variance is negative")
        theirs = [n for n, name in enumerate(features) if name in self.features]
        expect(partly or len(theirs) == len(features), "a table has an unknown feature")
        ours = np.array([self.features.index(features[n]) for n in theirs], int)
        for row, each in zip(stored.rows, arrays[:, :, theirs], strict=True):
            group = self._seen(row)
            is_known = len(group) == len(row) and all(row[n] in numbers[n] for n in group)
            expect(partly or is_known, "a table has an unknown state")
            if is_known:
                self._groups[group] = None  # An earlier release had other groups.
                first = self._row(group, tuple(numbers[name][row[name]] for name in group))
                self.weights.numbers[:, first + ours] = each
