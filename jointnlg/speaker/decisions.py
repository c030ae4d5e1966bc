"""The table of decisions that come before an instruction's words.

A turn is: move, [repair], count, and then for each instruction [join], [warning], [reference],
level, type and detail. Each decision notes its choice in the draft, and names the next decision.
"""

from collections.abc import Callable
from typing import NamedTuple

from jointnlg.language.grammar import ABSENT, CONTENTS, REFERENCES
from jointnlg.language.speaking import JOIN_WORDS, JOINS
from jointnlg.speaker.content import INSTRUCTION_TYPES, WARN
from jointnlg.speaker.draft import Draft
from jointnlg.speaker.offer import Offer
from jointnlg.speaker.referring import CLOSER, REFER
from jointnlg.speaker.situation import HIGH, LOW

SAY = "say"  # the decision that words a constituent
REPEAT = "repeat"
Choices = tuple[str, ...]


def must_add(offer: Offer, draft: Draft) -> dict[str, Choices]:
    """Return the types that could add to words which the follower has asked about, and how.

    They add a detail that those words lacked, or else they describe the way at the other level.
    There are none if nobody has asked.
    """
    failed = draft.failed
    if not (failed and draft.trouble == "help" and failed.navigates and failed.start == draft.pose):
        return {}
    lacked, switched = {}, {}
    for name, level in offer.levels.items():
        details = [*filter(offer.details(name).__contains__, CONTENTS[1:])]  # but for none
        if level in (LOW, HIGH) and (new := [d for d in details if d not in failed.given]):
            lacked[name] = tuple(new)
        elif level in (LOW, HIGH) and level != failed.level and details:
            switched[name] = tuple(details)
    return lacked or switched


def _offered(offer: Offer, draft: Draft, repair: str) -> dict[str, str]:
    """Return the types on offer with their levels. A repair binds a turn's first instruction."""
    levels = offer.levels
    if (failed := draft.failed) is None or failed.instruction.type == WARN:
        return levels
    if adding := must_add(offer, draft):
        levels = {name: at for name, at in levels.items() if name in adding or at in (REFER, WARN)}
    if repair == ABSENT:
        return levels
    if repair == "switch":
        return {name: at for name, at in levels.items() if at not in (failed.level, WARN)}
    return {name: at for name, at in levels.items() if name == failed.instruction.type}


def _repairs(offer: Offer, draft: Draft) -> Choices:
    """The same words are no help to someone who has asked about them."""
    if (failed := draft.failed) is None:
        return ()
    repeat = (REPEAT,) if failed.start == draft.pose and draft.trouble != "help" else ()
    return (*repeat, *(kind for kind in ("paraphrase", "switch") if _offered(offer, draft, kind)))


def _joins(offer: Offer, draft: Draft) -> Choices:
    """No sentence runs on with a second "and" or a second "then"."""
    return tuple([join for join in JOINS if join not in draft.links])


def _levels(offer: Offer, draft: Draft) -> Choices:
    offered = _offered(offer, draft, draft.repair).values()
    return (LOW,) * (LOW in offered) + (HIGH,) * (HIGH in offered)


def _types(offer: Offer, draft: Draft, level: str = "") -> Choices:
    level = level or draft.level
    return tuple([name for name, at in _offered(offer, draft, draft.repair).items() if at == level])


def _details(offer: Offer, draft: Draft) -> Choices:
    added = must_add(offer, draft).get(draft.type)
    return added or tuple(filter(offer.details(draft.type).__contains__, CONTENTS))


def _references(offer: Offer, draft: Draft) -> Choices:
    (kind,) = _types(offer, draft, REFER)
    possible = offer.details(kind)
    return (
        *(name for name in REFERENCES if name in possible),
        *[CLOSER] * bool(_levels(offer, draft)),
    )


def _opening(offer: Offer, draft: Draft, warning: bool = True) -> str:
    """Name the first decision of an instruction."""
    if warning and WARN in offer.levels:
        return "warning"
    return (
        "reference" if REFER in offer.levels.values() and _types(offer, draft, REFER) else "level"
    )


def _note(field: str, then: str) -> Callable[[Offer, Draft, str], str]:
    def take(offer: Offer, draft: Draft, choice: str) -> str:
        setattr(draft, field, choice)
        return then

    return take


def _count(offer: Offer, draft: Draft, choice: str) -> str:
    draft.left = int(choice)
    return _opening(offer, draft)


def _join(offer: Offer, draft: Draft, choice: str) -> str:
    draft.join = choice
    draft.links = (draft.links if choice in ("and", "then") else ()) + JOIN_WORDS[choice]
    draft.count(JOIN_WORDS[choice])
    return _opening(offer, draft)


def _warning(offer: Offer, draft: Draft, choice: str) -> str:
    if choice != WARN:
        return _opening(offer, draft, warning=False)
    draft.type = WARN
    return SAY


def _reference(offer: Offer, draft: Draft, choice: str) -> str:
    if choice == CLOSER:
        return "level"
    draft.level, (draft.type,), draft.detail = REFER, _types(offer, draft, REFER), choice
    return SAY


class Decision(NamedTuple):
    """One row of the table."""

    choices: Choices
    take: Callable[[Offer, Draft, str], str]  # notes the choice, and returns the next decision
    allowed: Callable[[Offer, Draft], Choices] | None = None  # None allows every choice
    needs: str | None = None  # the instruction type without which the game lacks this decision


DECISIONS = {
    "move": Decision(
        ("navigate", "repair"),
        lambda offer, draft, choice: "repair" if choice == "repair" else "count",
        lambda offer, draft: ("navigate", "repair") if _repairs(offer, draft) else ("navigate",),
    ),
    "repair": Decision((REPEAT, "paraphrase", "switch"), _note("repair", "count"), _repairs),
    "count": Decision(("1", "2", "3"), _count),
    "join": Decision(tuple(JOINS), _join, _joins),
    "level": Decision((LOW, HIGH), _note("level", "type"), _levels),
    "type": Decision(tuple(INSTRUCTION_TYPES), _note("type", "detail"), _types),
    "detail": Decision(CONTENTS, _note("detail", SAY), _details),
    # The treasure hunt
    "warning": Decision(("silent", WARN), _warning, needs=WARN),
    "reference": Decision((*REFERENCES, CLOSER), _reference, _references, needs="press"),
}
