"""The table of state variables, which make up an agent's observation in this order."""

from collections.abc import Callable
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from jointnlg.corpora.records import REACTIONS
from jointnlg.game.route import LEGS
from jointnlg.language.grammar import ABSENT, REFERENCES
from jointnlg.language.speaking import FIRST, JOINS
from jointnlg.realisers.protocol import NEEDS
from jointnlg.speaker.content import STOP, WARN, door_at_side
from jointnlg.speaker.decisions import DECISIONS, SAY
from jointnlg.speaker.referring import CLOSER, settled_by
from jointnlg.speaker.situation import READINGS
from jointnlg.world.grid import position
from jointnlg.world.view import DOORWAY

if TYPE_CHECKING:
    from jointnlg.speaker.composer import Composer
    from jointnlg.speaker.vocabulary import Vocabulary

ASTRAY = "astray"  # the follower performed another reading than the one that was meant
_FEW, _NEAR = ("1", "2", "3+"), 2  # an alarm within _NEAR steps is near
_CONTENT = ("level", "type", "warning", "reference")  # the decisions that pick what is referred to


class Variable(NamedTuple):
    """One row of the table. Its value is read before each instruction, and after ``changed_by``."""

    values: tuple[str, ...] | Callable[["Vocabulary"], tuple[str, ...]]
    read: Callable[["Composer"], str]
    changed_by: tuple[str, ...] = ()  # the decisions that can change it within an instruction
    needs: str | None = None  # the instruction type without which the game lacks this variable


def _few(count: int) -> str:
    return "3+" if count > 2 else "2" if count == 2 else "1"


def _spare(c: "Composer") -> str:
    """Compare the turns left, the one in hand included, with the legs left."""
    spare = c.game.limit - c.game.turns + (c.draft.decision != "move") - c.situation.route.legs
    return "short" if spare < 0 else "even" if spare < 2 else "ample"


def _place(c: "Composer") -> str:
    return "first" if c.draft.join == FIRST and c.draft.decision != "join" else "later"


def _last_verb(c: "Composer") -> str:
    """Show the last instruction's verb, but only while the next verb is being chosen."""
    return c.draft.last_verb if c.place and not c.draft.wording else ABSENT


def _echo(c: "Composer") -> str:
    """Tell how many of the words so far were said lately."""
    if not c.draft.recent:
        return "no history"
    share = c.echoed / c.length if c.length else 0.5
    return "low" if share < 0.4 else "high" if share > 0.6 else "half"


def _hazard(c: "Composer") -> str:
    offsets = [position(alarm - c.draft.pose.cell) for alarm in c.situation.hazards]
    if not offsets:
        return ABSENT
    return "near" if min(abs(x) + abs(y) for x, y in offsets) <= _NEAR else "far"


def _shortcut(c: "Composer") -> str:
    """Tell what one instruction could name: the goal's room, a sign, or a doorway to turn into."""
    now = c.situation
    if now.room and c.familiar:
        return "goal" if now.task.to_room else "room"
    return "doorway" if door_at_side(now) else "sign" if now.room else ABSENT


def _theme(c: "Composer") -> str:
    """Tell which of the words that the instruction is likely to hold were said lately."""
    recent = c.recent
    if not recent or c.draft.decision not in ("detail", SAY):
        return "new"
    referent, side = c.content.referent, c.content.meaning.get("side") in recent
    noun = referent and ("door" if referent.noun == DOORWAY else referent.noun.rpartition(" ")[2])
    if noun in recent:
        return "both" if side else "noun"
    return "side" if side else "the" if "the" in recent else "new"


def _given(vocabulary: "Vocabulary") -> tuple[str, ...]:
    return (*vocabulary.all_details, "both")


VARIABLES = {
    "decision": Variable(
        lambda v: (*v.choices, *v.constituents),
        attrgetter("due"),
        (*DECISIONS, SAY),
    ),
    # The situation
    "familiar": Variable(("no", "yes"), lambda c: "yes" if c.familiar else "no"),
    "trouble": Variable((ABSENT, *REACTIONS[1:], ASTRAY), attrgetter("draft.trouble")),
    "failures": Variable(("0", "1", "2+"), lambda c: ("0", "1", "2+")[min(c.draft.failures, 2)]),
    "leg": Variable(
        lambda v: LEGS if v.grammar.version else LEGS[:3], attrgetter("situation.route.leg")
    ),
    "legs": Variable(_FEW, lambda c: _few(c.situation.route.legs)),
    "way": Variable(
        ("ahead", "side", "behind"),
        lambda c: "side" if c.situation.bearing in ("left", "right") else c.situation.bearing,
    ),
    "effort": Variable(_FEW, lambda c: _few(c.situation.route.effort)),
    "spare": Variable(("short", "even", "ample"), _spare),
    "readings": Variable(READINGS, attrgetter("readings"), _CONTENT),
    "need": Variable(NEEDS, attrgetter("need"), _CONTENT),
    # Content selection
    "repair": Variable(
        (ABSENT, *DECISIONS["repair"].choices), attrgetter("draft.repair"), ("repair",)
    ),
    "level": Variable(attrgetter("levels"), attrgetter("draft.level"), ("level", "reference")),
    "type": Variable(lambda v: (ABSENT, *v.grammar.types), attrgetter("draft.type"), _CONTENT[1:]),
    "detail": Variable(
        attrgetter("all_details"), attrgetter("draft.detail"), ("detail", "reference")
    ),
    # Utterance planning
    "left": Variable(("0", *DECISIONS["count"].choices), lambda c: str(c.draft.left), ("count",)),
    "join": Variable((FIRST, *JOINS), attrgetter("draft.join"), ("join",)),
    "place": Variable(("first", "later"), _place),
    # Surface realisation
    "given": Variable(_given, attrgetter("given"), (SAY,)),
    "last_given": Variable(_given, attrgetter("draft.last_given")),
    "last_verb": Variable(
        lambda v: (ABSENT, *v.verbs), _last_verb, ("detail", "warning", "reference", SAY)
    ),
    "echo": Variable(("no history", "low", "half", "high"), _echo, ("join", SAY)),
    # The treasure hunt
    "settled_by": Variable(
        (*REFERENCES, CLOSER, "out of sight"), lambda c: settled_by(c.situation), needs="press"
    ),
    "entered": Variable(
        ("none", "some"), lambda c: "some" if c.game.code_begun else "none", needs="press"
    ),
    "hazard": Variable((ABSENT, "near", "far"), _hazard, needs=WARN),
    # Version 1, whose grammar has the type STOP
    "shortcut": Variable((ABSENT, "doorway", "sign", "room", "goal"), _shortcut, needs=STOP),
    "theme": Variable(("new", "the", "side", "noun", "both"), _theme, _CONTENT, needs=STOP),
}
