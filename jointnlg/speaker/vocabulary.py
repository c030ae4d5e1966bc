"""The names of all decisions, actions and observed variables, and their numbers."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from jointnlg.corpora.records import REACTIONS
from jointnlg.game.route import LEGS
from jointnlg.language.grammar import (
    ABSENT,
    CONTENTS,
    NO_TAGS,
    REFERENCES,
    Grammar,
    Tags,
    contents_of,
)
from jointnlg.language.speaking import FIRST, JOINS
from jointnlg.realisers.protocol import NEEDS
from jointnlg.speaker.content import READINGS

SAY = "say"  # the decision in the name of an action that words a constituent
COUNTS = ("1", "2", "3")
# The type, the position, the tags so far, the facts, and the detail if the mask enforces one.
_Key = tuple[str, int, Tags, Tags, str | None]


class LegalActions(NamedTuple):
    """The actions that one decision allows."""

    choices: tuple[str, ...]
    actions: tuple[int, ...]
    mask: NDArray[np.int8]
    uniform: tuple[float, ...]
    choice_of: Mapping[int, str]  # by action


@cache
def given(tags: Tags) -> str:
    """The detail that words with these tags give, as one of the variable's values."""
    found = contents_of(tags)
    return next(iter(found)) if len(found) == 1 else "name" if "name" in found else "both"


class GrammarState:
    """A point in the wording of a type, under certain facts. Each is worked out once."""

    __slots__ = ("given", "key", "menu", "name", "number", "onward", "tags")

    def __init__(self, key: _Key, name: str, number: int, menu: LegalActions | None) -> None:
        self.key, self.name, self.tags, self.given = key, name, key[2], given(key[2])
        self.number = number  # of the name, as a value of the first variable
        self.menu = menu  # None once the wording is finished
        self.onward: dict[str, GrammarState] = {}  # by choice

    def __deepcopy__(self, memo: object) -> "GrammarState":
        return self


class Vocabulary:
    """Numbers follow from the generation space, so whatever is stored goes by name."""

    def __init__(self, grammar: Grammar) -> None:
        parts = [part for kind in grammar.types.values() for part in kind.constituents]
        verbs = (name for kind in grammar.types.values() for name in kind.constituents[0].variants)
        choices = {
            "move": ("navigate", "repair"),
            "repair": ("repeat", "paraphrase", "switch"),
            "count": COUNTS,
            "join": tuple(JOINS),
            "level": ("low", "high"),
            "type": tuple(name for name in grammar.types if name not in grammar.hunt_types),
            "detail": CONTENTS,
        }
        hunt = grammar.is_for_hunts
        details: tuple[str, ...] = CONTENTS
        if hunt:
            details += tuple(name for name in REFERENCES if name not in CONTENTS)
            choices |= {"warning": ("silent", "warn"), "reference": (*REFERENCES, "closer")}
        self.constituents = tuple(dict.fromkeys(part.name for part in parts))
        words = tuple(dict.fromkeys(name for part in parts for name in part.variants))
        self.actions = tuple(
            f"{decision}:{choice}"
            for decision, names in (choices | {SAY: words}).items()
            for choice in names
        )
        self.action_number = {name: number for number, name in enumerate(self.actions)}
        self.variables: dict[str, tuple[str, ...]] = {
            "decision": (*choices, *self.constituents),
            # the situation
            "familiar": ("no", "yes"),
            "trouble": (ABSENT, *REACTIONS[1:], "astray"),
            "failures": ("0", "1", "2+"),
            "leg": LEGS,
            "legs": ("1", "2", "3+"),
            "way": ("ahead", "side", "behind"),
            "effort": ("1", "2", "3+"),
            "spare": ("short", "even", "ample"),
            "readings": READINGS,
            "need": NEEDS,
            # content selection
            "repair": (ABSENT, *choices["repair"]),
            "level": (ABSENT, *choices["level"], *["refer"] * hunt),
            "type": (ABSENT, *grammar.types),
            "detail": details,
            # utterance planning
            "left": ("0", *COUNTS),
            "join": (FIRST, *JOINS),
            "place": ("first", "later"),
            # surface realisation
            "given": (*details, "both"),
            "last_given": (*details, "both"),
            "last_verb": (ABSENT, *dict.fromkeys(verbs)),
            "echo": ("no history", "low", "half", "high"),
        }
        if hunt:
            self.variables |= {
                "settled_by": (*choices["reference"], "out of sight"),
                "entered": ("none", "some"),
                "hazard": (ABSENT, "near", "far"),
            }
        self.column = {name: number for number, name in enumerate(self.variables)}
        self.value_number = {
            name: {value: number for number, value in enumerate(values)}
            for name, values in self.variables.items()
        }
        self._menus: dict[tuple[str, tuple[str, ...]], LegalActions] = {}
        self._grammar = grammar
        self._points: dict[_Key, GrammarState] = {}
        self._details: dict[tuple[str, Tags], tuple[str, ...]] = {}
        self.fixed = {name: self.menu(name, choices[name]) for name in ("count", "join")}

    def menu(self, decision: str, choices: tuple[str, ...]) -> LegalActions:
        menu = self._menus.get((decision, choices))
        if menu is None:
            actions = tuple(self.action_number[f"{decision}:{choice}"] for choice in choices)
            mask = np.zeros(len(self.actions), dtype=np.int8)
            mask[list(actions)] = 1
            uniform = (1 / len(actions),) * len(actions)
            menu = self._menus[decision, choices] = LegalActions(
                choices, actions, mask, uniform, dict(zip(actions, choices, strict=True))
            )
        return menu

    def point(
        self, name: str, position: int, tags: Tags, facts: Tags, detail: str | None
    ) -> GrammarState:
        kind = self._grammar.types[name]
        key = (name, position, tags, facts & kind.relevant[position], detail)
        if point := self._points.get(key):
            return point
        if position == len(kind.constituents):
            return self._points.setdefault(key, GrammarState(key, "", 0, None))
        choices = [
            variant.name
            for variant in kind.allowed(position, tags, facts)
            if detail is None or detail in kind.details(position + 1, tags | variant.gives, facts)
        ]
        menu = self.menu(SAY, tuple(choices))
        part = kind.constituents[position].name
        return self._points.setdefault(
            key, GrammarState(key, part, self.value_number["decision"][part], menu)
        )

    def after(self, point: GrammarState, choice: str) -> GrammarState:
        name, position, tags, facts, detail = point.key
        gives = self._grammar.types[name].constituents[position].variants[choice].gives
        point.onward[choice] = self.point(name, position + 1, tags | gives, facts, detail)
        return point.onward[choice]

    def details(self, name: str, facts: Tags) -> tuple[str, ...]:
        """Those that some true wording of the type gives."""
        if (name, facts) not in self._details:
            possible = self._grammar.types[name].details(0, NO_TAGS, facts)
            self._details[name, facts] = tuple(d for d in self.variables["detail"] if d in possible)
        return self._details[name, facts]

    def describe(self, observation: NDArray[np.int64]) -> dict[str, str]:
        """An observation by name."""
        pairs = zip(self.variables.items(), observation, strict=True)
        return {name: values[number] for (name, values), number in pairs}
