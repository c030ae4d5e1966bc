"""The table of decisions that come before an instruction's words.

A turn is: move, [repair], count, and then for each instruction [join], [warning], [reference],
level, type and detail. Each decision notes its choice in the draft, and names the next decision.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from jointnlg.language.grammar import ABSENT, CONTENTS, REFERENCES
from jointnlg.language.speaking import JOINS
from jointnlg.speaker.content import HIGH, INSTRUCTION_TYPES, LOW, WARN
from jointnlg.speaker.referring import CLOSER, REFER

if TYPE_CHECKING:
    from jointnlg.speaker.composer import Composer

SAY = "say"  # the decision that words a constituent
REPEAT = "repeat"
Choices = tuple[str, ...]


def _offered(c: "Composer", repair: str) -> dict[str, str]:
    """Return the types on offer with their levels. A repair binds a turn's first instruction."""
    if (failed := c.draft.failed) is None or repair == ABSENT:
        return c.levels
    if repair == "switch":
        return {name: at for name, at in c.levels.items() if at not in (failed.level, WARN)}
    return {name: at for name, at in c.levels.items() if name == failed.instruction.type}


def _repairs(c: "Composer") -> Choices:
    if (failed := c.draft.failed) is None:
        return ()
    repeat = (REPEAT,) if failed.start == c.draft.pose else ()
    return (*repeat, *(kind for kind in ("paraphrase", "switch") if _offered(c, kind)))


def _levels(c: "Composer") -> Choices:
    offered = _offered(c, c.draft.repair).values()
    return (LOW,) * (LOW in offered) + (HIGH,) * (HIGH in offered)


def _types(c: "Composer", level: str = "") -> Choices:
    level = level or c.draft.level
    return tuple([name for name, at in _offered(c, c.draft.repair).items() if at == level])


def _references(c: "Composer") -> Choices:
    (kind,) = _types(c, REFER)
    possible = c.vocabulary.details(kind, c.content_of(kind).facts)
    return (*(name for name in REFERENCES if name in possible), *[CLOSER] * bool(_levels(c)))


def _opening(c: "Composer", warning: bool = True) -> str:
    """Name the first decision of an instruction."""
    if warning and WARN in c.levels:
        return "warning"
    return "reference" if REFER in c.levels.values() and _types(c, REFER) else "level"


def _note(field: str, then: str) -> Callable[["Composer", str], str]:
    def take(c: "Composer", choice: str) -> str:
        setattr(c.draft, field, choice)
        return then

    return take


def _count(c: "Composer", choice: str) -> str:
    c.draft.left = int(choice)
    return _opening(c)


def _join(c: "Composer", choice: str) -> str:
    c.take_join(choice)
    return _opening(c)


def _warning(c: "Composer", choice: str) -> str:
    if choice != WARN:
        return _opening(c, warning=False)
    c.draft.type = WARN
    return SAY


def _reference(c: "Composer", choice: str) -> str:
    if choice == CLOSER:
        return "level"
    c.draft.level, (c.draft.type,), c.draft.detail = REFER, _types(c, REFER), choice
    return SAY


class Decision(NamedTuple):
    """One row of the table."""

    choices: Choices
    take: Callable[["Composer", str], str]  # notes the choice, and returns the next decision
    allowed: Callable[["Composer"], Choices] | None = None  # None allows every choice
    needs: str | None = None  # the instruction type without which the game lacks this decision


DECISIONS = {
    "move": Decision(
        ("navigate", "repair"),
        lambda c, choice: "repair" if choice == "repair" else "count",
        lambda c: ("navigate", "repair") if _repairs(c) else ("navigate",),
    ),
    "repair": Decision((REPEAT, "paraphrase", "switch"), _note("repair", "count"), _repairs),
    "count": Decision(("1", "2", "3"), _count),
    "join": Decision(tuple(JOINS), _join),
    "level": Decision((LOW, HIGH), _note("level", "type"), _levels),
    "type": Decision(tuple(INSTRUCTION_TYPES), _note("type", "detail"), _types),
    "detail": Decision(
        CONTENTS,
        _note("detail", SAY),
        lambda c: c.vocabulary.details(c.draft.type, c.content.facts),
    ),
    # The treasure hunt
    "warning": Decision(("silent", WARN), _warning, needs=WARN),
    "reference": Decision((*REFERENCES, CLOSER), _reference, _references, needs="press"),
}
