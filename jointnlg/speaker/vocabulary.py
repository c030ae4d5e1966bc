"""Numbers for the actions and the state variables of one grammar, and the masks over them."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointnlg.core.plugins import Plugin
from jointnlg.core.storage import Json
from jointnlg.language.grammar import (
    ABSENT,
    CONTENTS,
    REFERENCES,
    Grammar,
    Tags,
    contents_of,
    union,
)
from jointnlg.speaker.custom import CustomVariable
from jointnlg.speaker.decisions import DECISIONS, SAY
from jointnlg.speaker.referring import REFER
from jointnlg.speaker.variables import VARIABLES, Variable

# The type, the position, the tags so far, the facts, and the detail if the mask enforces one.
_Key = tuple[str, int, Tags, int, str | None]


class LegalActions(NamedTuple):
    """The actions that one decision allows."""

    choices: tuple[str, ...]
    actions: tuple[int, ...]
    mask: NDArray[np.int8]
    uniform: tuple[float, ...]
    choice_of: Mapping[int, str]  # by action


@cache
def given(tags: Tags) -> str:
    """Name the detail that words with these tags give, as the variable ``given`` does."""
    found = contents_of(tags)
    return next(iter(found)) if len(found) == 1 else "name" if "name" in found else "both"


@cache
def _numbering() -> Json:
    """Return the order of each game's actions, and of the values that follow from the grammar.

    Users' own networks depend on these numbers, so they stay when the grammar is rearranged.
    """
    found: Json = json.loads(files(__package__).joinpath("numbering.json").read_text("utf-8"))
    return found


def _in_order(names: Sequence[str], numbered: Sequence[str]) -> tuple[str, ...]:
    """Give the names that have a number that number, and put any others after them."""
    return tuple(dict.fromkeys([*numbered, *names]))


class GrammarState:
    """A place in the wording of one type under certain facts, with the variants that may follow."""

    __slots__ = ("constituent", "given", "key", "legal", "onward", "tags")

    def __init__(self, key: _Key, constituent: str, legal: LegalActions | None) -> None:
        self.key, self.tags = key, key[2]
        self.constituent: str = constituent
        self.given: str = given(key[2])
        self.legal = legal  # None once the wording is finished
        self.onward: dict[str, GrammarState] = {}  # by variant

    def __deepcopy__(self, memo: object) -> "GrammarState":
        return self


class Vocabulary:
    """The names of an environment's actions and observed variables.

    New ones, such as a user's own words, are numbered last. Whatever is stored goes by name.

    Attributes:
        actions: The name of each action, as in ``type:path`` or ``say:go``.
        variables: The values of each variable, in the order of the observation.
    """

    grammar: Grammar
    choices: dict[str, tuple[str, ...]]  # by decision
    actions: tuple[str, ...]
    variables: dict[str, tuple[str, ...]]

    def __init__(self, grammar: Grammar, custom: Mapping[str, Plugin] | None = None) -> None:
        self.grammar, types, self._custom = grammar, grammar.types, custom or {}
        own = {name: CustomVariable(plugin) for name, plugin in self._custom.items()}
        table = VARIABLES | {name: Variable(each.values, each.read) for name, each in own.items()}
        self.choices = {n: d.choices for n, d in DECISIONS.items() if d.needs in (None, *types)}
        self.choices["type"] = tuple(name for name in types if name not in grammar.hunt_types)
        refers = "reference" in self.choices
        self.all_details = tuple(dict.fromkeys(CONTENTS + REFERENCES * refers))
        parts = [part for kind in types.values() for part in kind.constituents]
        words = tuple(dict.fromkeys(name for part in parts for name in part.variants))
        self.actions = tuple(
            f"{decision}:{choice}"
            for decision, names in (self.choices | {SAY: words}).items()
            for choice in names
        )
        numbering = _numbering()["treasure-hunt" if refers else "navigate"]
        self.actions = _in_order(self.actions, numbering["actions"])
        self.action_number = {name: number for number, name in enumerate(self.actions)}
        verbs = [name for kind in types.values() for name in kind.constituents[0].variants]
        from_grammar = {
            "decision": (*self.choices, *(part.name for part in parts)),
            "level": (ABSENT, *self.choices["level"], *[REFER] * refers),
            "type": (ABSENT, *types),
            "detail": self.all_details,
            "given": (*self.all_details, "both"),
            "last_given": (*self.all_details, "both"),
            "last_verb": (ABSENT, *verbs),
        }
        self.variables = {
            name: each.values or _in_order(from_grammar[name], numbering.get(name, ()))
            for name, each in table.items()
            if each.needs in (None, *types)
        }
        self.column = {name: number for number, name in enumerate(self.variables)}
        self.value_number = {
            name: {value: number for number, value in enumerate(values)}
            for name, values in self.variables.items()
        }
        # What the composer needs to fill each column, and the columns that each decision changes.
        self.readers = [
            (column, self.value_number[name], table[name].read)
            for name, column in self.column.items()
        ]
        self.readers_after = {
            decision: [
                self.readers[column]
                for name, column in self.column.items()
                if decision in table[name].changed_by
            ]
            for decision in (*self.choices, SAY)
        }
        self._legal: dict[tuple[str, tuple[str, ...]], LegalActions] = {}
        self._states: dict[_Key, GrammarState] = {}

    def __reduce__(self) -> tuple[type["Vocabulary"], tuple[object, ...]]:
        return Vocabulary, (self.grammar, self._custom)

    def describe(self, observation: Sequence[int] | NDArray[np.int64]) -> dict[str, str]:
        """Spell an observation out.

        Args:
            observation: An observation of the environment.

        Returns:
            The name of each variable's value, under the variable's name.
        """
        pairs = zip(self.variables.items(), observation, strict=True)
        return {name: values[number] for (name, values), number in pairs}

    def legal(self, decision: str, choices: tuple[str, ...]) -> LegalActions:
        found = self._legal.get((decision, choices))
        if found is None:
            actions = tuple(self.action_number[f"{decision}:{choice}"] for choice in choices)
            mask = np.zeros(len(self.actions), dtype=np.int8)
            mask[list(actions)] = 1
            uniform = (1 / len(actions),) * len(actions)
            found = self._legal[decision, choices] = LegalActions(
                choices, actions, mask, uniform, dict(zip(actions, choices, strict=True))
            )
        return found

    def state(self, name: str, at: int, tags: Tags, known: int, detail: str | None) -> GrammarState:
        kind = self.grammar.types[name]
        key = (name, at, tags, kind.pertinent(at, known), detail)
        if found := self._states.get(key):
            return found
        if at == len(kind.constituents):
            return self._states.setdefault(key, GrammarState(key, "", None))
        legal = self.legal(SAY, kind.choices(at, tags, known, detail))
        return self._states.setdefault(key, GrammarState(key, kind.constituents[at].name, legal))

    def after(self, state: GrammarState, choice: str) -> GrammarState:
        name, at, tags, known, detail = state.key
        gives = self.grammar.types[name].constituents[at].variants[choice].gives
        state.onward[choice] = self.state(name, at + 1, union(tags, gives), known, detail)
        return state.onward[choice]
