"""The hierarchy of SMDPs, as data."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from jointnlg.language.grammar import Grammar

Mode = Literal["joint", "isolated"]


@dataclass(frozen=True)
class Subtask:
    name: str
    stage: Literal["content", "planning", "surface"]
    decisions: tuple[str, ...]  # its actions are the choices of these decisions
    when: tuple[str, str] | None  # the choice of its parent that starts it, if there are others
    until: Literal["instruction", "turn", "dialogue"]  # it terminates when this ends
    own: tuple[str, ...]  # its state variables in both modes
    shared: tuple[str, ...]  # other stages' decisions, which it sees in joint mode alone

    @property
    def rewards(self) -> str:
        """Whose pseudo-rewards it learns from."""
        return self.name if self.name == "warning" else self.stage

    def variables(self, mode: Mode) -> tuple[str, ...]:
        return self.own + self.shared if mode == "joint" else self.own


def hierarchy(grammar: Grammar, surface_sees: Iterable[str] = ()) -> tuple[Subtask, ...]:
    """Parents before children: root > repair > planning > navigation > low or high > surface.

    In a treasure hunt, warning and reference come between planning and navigation.
    """
    strategy = ("decision", "type", "familiar", "readings", "need")
    surface = ("decision", "given", "last_verb", "echo", *surface_sees)
    hunting = (
        Subtask("warning", "content", ("warning",), None, "turn",
                ("hazard", "familiar"), ()),
        Subtask("reference", "content", ("reference",), None, "instruction",
                ("settled_by", "entered"), ("place",)),
    )  # fmt: skip
    return (
        Subtask("root", "content", ("move",), None, "dialogue",
                ("trouble", "familiar", "legs"), ("last_given",)),
        Subtask("repair", "content", ("repair",), None, "turn",
                ("trouble", "familiar"), ("last_given",)),
        Subtask("planning", "planning", ("count", "join"), None, "turn",
                ("decision", "left", "join", "familiar", "legs"), ("repair",)),
        *(hunting if grammar.is_for_hunts else ()),
        Subtask("navigation", "content", ("level",), None, "instruction",
                ("familiar", "readings", "leg", "way", "effort"), ("place",)),
        Subtask("low", "content", ("type", "detail"), ("level", "low"), "instruction",
                (*strategy, "way"), ("place",)),
        Subtask("high", "content", ("type", "detail"), ("level", "high"), "instruction",
                (*strategy, "leg"), ("place",)),
        *(
            Subtask(name, "surface", tuple(part.name for part in kind.constituents),
                    ("type", name), "instruction", surface, ("detail",))
            for name, kind in grammar.types.items()
        ),
    )  # fmt: skip
