"""The table of subtasks: the hierarchy of SMDPs of the 2012 paper's section 3.

Parents come before their children: root > repair > planning > navigation > low or high > surface.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from jointnlg.speaker.vocabulary import Vocabulary

Mode = Literal["joint", "isolated"]


@dataclass(frozen=True)
class Subtask:
    """One row of the table."""

    name: str
    stage: Literal["content", "planning", "surface"]
    decisions: tuple[str, ...]  # its actions are the choices of these decisions
    until: Literal["instruction", "turn", "dialogue"]  # it terminates when this ends
    own: tuple[str, ...]  # its state variables in both modes
    shared: tuple[str, ...] = ()  # other stages' decisions, which it sees in joint mode alone
    when: tuple[str, str] | None = None  # the choice of its parent that starts it
    rewards: str = ""  # whose pseudo-rewards it learns from, if not its stage's

    def variables(self, mode: Mode) -> tuple[str, ...]:
        return self.own + self.shared if mode == "joint" else self.own


_STRATEGY = ("decision", "type", "familiar", "readings", "need")
_SURFACE = ("decision", "given", "last_verb", "echo")
SUBTASKS = (
    Subtask("root", "content", ("move",), "dialogue",
            ("trouble", "familiar", "legs"), ("last_given",)),
    Subtask("repair", "content", ("repair",), "turn", ("trouble", "familiar"), ("last_given",)),
    Subtask("planning", "planning", ("count", "join"), "turn",
            ("decision", "left", "join", "familiar", "legs"), ("repair",)),
    Subtask("warning", "content", ("warning",), "turn", ("hazard", "familiar"), rewards="warning"),
    Subtask("reference", "content", ("reference",), "instruction",
            ("settled_by", "entered"), ("place",)),
    Subtask("navigation", "content", ("level",), "instruction",
            ("familiar", "readings", "leg", "way", "effort"), ("place",)),
    Subtask("low", "content", ("type", "detail"), "instruction",
            (*_STRATEGY, "way"), ("place",), when=("level", "low")),
    Subtask("high", "content", ("type", "detail"), "instruction",
            (*_STRATEGY, "leg"), ("place",), when=("level", "high")),
)  # fmt: skip


def hierarchy(
    vocabulary: Vocabulary, surface_sees: Iterable[str] = (), sees_need: bool = False
) -> list[Subtask]:
    """Return the subtasks whose decisions the game has, and a surface subtask for each type."""
    found = [each for each in SUBTASKS if vocabulary.choices.keys() >= {*each.decisions}]
    own = (*_SURFACE, *surface_sees)
    shared = ("detail", *(each for each in ("need", "readings") if sees_need and each not in own))
    for name, kind in vocabulary.grammar.types.items():
        parts = tuple(part.name for part in kind.constituents)
        found.append(Subtask(name, "surface", parts, "instruction", own, shared, ("type", name)))
    return found
