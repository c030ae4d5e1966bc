"""The table of subtasks: the hierarchy of SMDPs of the 2012 paper's section 3.

Parents come before their children: root > repair > planning > navigation > low or high > surface.
"""

from dataclasses import dataclass, replace
from typing import Literal

from jointnlg.agents.subtask_settings import SubtaskSettings
from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import suggest
from jointnlg.speaker.vocabulary import Vocabulary

STAGES = ("content", "planning", "surface")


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

    @property
    def variables(self) -> tuple[str, ...]:
        return self.own + self.shared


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
# The critic's learner shares what it learns between states, so it can afford more variables. These
# are added to a subtask's own variables, and to those that it sees in joint mode alone.
_MORE: dict[str, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "root": (("failures",), ()),
    "repair": (("failures",), ()),
    "planning": (("shortcut", "trouble", "spare", "readings"), ()),
    "navigation": (("shortcut", "failures"), ("repair",)),
    "low": (("failures", "theme"), ("repair",)),
    "high": (("shortcut", "failures", "theme", "way"), ("repair",)),
    "surface": (("theme", "failures"), ("need", "familiar", "readings")),
}


def subtasks(
    vocabulary: Vocabulary, settings: SubtaskSettings, more: bool = False
) -> list[Subtask]:
    """Return the game's subtasks, each with the variables that the settings let it see.

    These are the rows whose decisions the game has, and a surface subtask for each type. With
    ``more`` they get the further variables of the learner with a critic.
    """
    found = [each for each in SUBTASKS if vocabulary.choices.keys() >= {*each.decisions}]
    own = _SURFACE + ("familiar", "readings") * settings.surface_sees_situation
    for name, kind in vocabulary.grammar.types.items():
        parts = tuple(part.name for part in kind.constituents)
        found.append(
            Subtask(name, "surface", parts, "instruction", own, ("detail",), ("type", name))
        )
    if more:
        found = [_widened(each) for each in found]
    known = dict.fromkeys([*STAGES, *(each.name for each in (*SUBTASKS, *found))])
    for key, names in (("isolate", settings.isolate), ("sees", settings.sees)):
        if (odd := next((each for each in names if each not in known), None)) is not None:
            raise SettingsError(f"{key}: unknown stage or subtask {odd!r}. {suggest(odd, known)}")
    return [_wired(each, vocabulary, settings) for each in found]


def _widened(subtask: Subtask) -> Subtask:
    own, shared = _MORE.get(subtask.name) or _MORE.get(subtask.stage, ((), ()))
    own = subtask.own + own
    return replace(
        subtask, own=own, shared=subtask.shared + tuple(e for e in shared if e not in own)
    )


def _wired(subtask: Subtask, vocabulary: Vocabulary, settings: SubtaskSettings) -> Subtask:
    names, known = (subtask.name, subtask.stage), vocabulary.variables
    if name := next(filter(settings.sees.__contains__, names), None):
        odd = next((each for each in settings.sees[name] if each not in known), None)
        if odd is not None:
            raise SettingsError(f"sees.{name}: unknown variable {odd!r}. {suggest(odd, known)}")
        seen = dict.fromkeys(("decision", *settings.sees[name]))
        own = tuple(each for each in seen if each == "decision" or each in subtask.own)
        return replace(subtask, own=own, shared=tuple(each for each in seen if each not in own))
    if settings.mode == "isolated" or not {*settings.isolate}.isdisjoint(names):
        return replace(subtask, shared=())
    return subtask
