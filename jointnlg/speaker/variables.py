"""The table of state variables, which make up an agent's observation in this order."""

from collections.abc import Callable
from typing import NamedTuple

from jointnlg.corpora.records import REACTIONS
from jointnlg.language.grammar import ABSENT, REFERENCES
from jointnlg.language.speaking import FIRST, JOINS
from jointnlg.realisers.protocol import NEEDS
from jointnlg.speaker.content import WARN
from jointnlg.speaker.decisions import DECISIONS, SAY
from jointnlg.speaker.draft import Draft
from jointnlg.speaker.offer import Offer
from jointnlg.speaker.referring import CLOSER, settled_by
from jointnlg.speaker.situation import READINGS
from jointnlg.speaker.turns import door_at_side
from jointnlg.tasks.route import LEGS
from jointnlg.world.grid import position
from jointnlg.world.survey import DOORWAY

ASTRAY = "astray"  # the follower performed another reading than the one that was meant
_FEW, _NEAR = ("1", "2", "3+"), 2  # an alarm within _NEAR steps is near
_CONTENT = ("level", "type", "warning", "reference")  # the decisions that pick what is referred to


class Variable(NamedTuple):
    """One row of the table. Its value is read before each instruction, and after ``changed_by``."""

    values: tuple[str, ...] | None  # None if they follow from the game's grammar
    read: Callable[[Offer, Draft], str]
    changed_by: tuple[str, ...] = ()  # the decisions that can change it within an instruction
    needs: str | None = None  # the instruction type without which the game lacks this variable


def _few(count: int) -> str:
    return "3+" if count > 2 else "2" if count == 2 else "1"


def _spare(offer: Offer, draft: Draft) -> str:
    """Compare the turns left, the one in hand included, with the legs left."""
    game, route = offer.situation.game, offer.situation.route
    spare = game.limit - game.turns + (draft.decision != "move") - route.legs
    return "short" if spare < 0 else "even" if spare < 2 else "ample"


def _place(offer: Offer, draft: Draft) -> str:
    return "first" if draft.join == FIRST and draft.decision != "join" else "later"


def _last_verb(offer: Offer, draft: Draft) -> str:
    """Show the last instruction's verb, but only while the next verb is being chosen."""
    return draft.last_verb if draft.decision == SAY and not draft.wording else ABSENT


def _echo(offer: Offer, draft: Draft) -> str:
    """Tell how many of the words so far were said lately."""
    if not draft.recent:
        return "no history"
    share = draft.echoed / draft.length if draft.length else 0.5
    return "low" if share < 0.4 else "high" if share > 0.6 else "half"


def _hazard(offer: Offer, draft: Draft) -> str:
    offsets = [position(alarm - draft.pose.cell) for alarm in offer.situation.hazards]
    if not offsets:
        return ABSENT
    return "near" if min(abs(x) + abs(y) for x, y in offsets) <= _NEAR else "far"


def _shortcut(offer: Offer, draft: Draft) -> str:
    """Tell what one instruction could name: the goal's room, a sign, or a doorway to turn into."""
    now = offer.situation
    if now.room and now.hearer.familiar:
        return "goal" if now.task.to_room else "room"
    if door_at_side(now):
        return "doorway"
    return "sign" if now.room or now.name_beyond(now.referent) else ABSENT


def _theme(offer: Offer, draft: Draft) -> str:
    """Tell which of the words that the instruction is likely to hold were said lately."""
    recent = draft.recent_words
    if not recent or draft.decision not in ("detail", SAY):
        return "new"
    content = offer.content(draft.type)
    referent, side = content.referent, content.meaning.get("side") in recent
    noun = referent and ("door" if referent.noun == DOORWAY else referent.noun.rpartition(" ")[2])
    if noun in recent:
        return "both" if side else "noun"
    return "side" if side else "the" if "the" in recent else "new"


def _way(offer: Offer, draft: Draft) -> str:
    bearing = offer.situation.bearing
    return "side" if bearing in ("left", "right") else bearing


VARIABLES = {
    "decision": Variable(
        None,
        lambda offer, draft: draft.due,
        (*DECISIONS, SAY),
    ),
    # The situation
    "familiar": Variable(
        ("no", "yes"), lambda offer, draft: "yes" if offer.situation.hearer.familiar else "no"
    ),
    "trouble": Variable((ABSENT, *REACTIONS[1:], ASTRAY), lambda offer, draft: draft.trouble),
    "failures": Variable(
        ("0", "1", "2+"), lambda offer, draft: ("0", "1", "2+")[min(draft.failures, 2)]
    ),
    "leg": Variable(LEGS, lambda offer, draft: offer.situation.route.leg),
    "legs": Variable(_FEW, lambda offer, draft: _few(offer.situation.route.legs)),
    "way": Variable(("ahead", "side", "behind"), _way),
    "effort": Variable(_FEW, lambda offer, draft: _few(offer.situation.route.effort)),
    "spare": Variable(("short", "even", "ample"), _spare),
    "readings": Variable(READINGS, lambda offer, draft: draft.readings, _CONTENT),
    "need": Variable(NEEDS, lambda offer, draft: draft.need, _CONTENT),
    # Content selection
    "repair": Variable(
        (ABSENT, *DECISIONS["repair"].choices), lambda offer, draft: draft.repair, ("repair",)
    ),
    "level": Variable(None, lambda offer, draft: draft.level, ("level", "reference")),
    "type": Variable(None, lambda offer, draft: draft.type, _CONTENT[1:]),
    "detail": Variable(None, lambda offer, draft: draft.detail, ("detail", "reference")),
    # Utterance planning
    "left": Variable(
        ("0", *DECISIONS["count"].choices), lambda offer, draft: str(draft.left), ("count",)
    ),
    "join": Variable((FIRST, *JOINS), lambda offer, draft: draft.join, ("join",)),
    "place": Variable(("first", "later"), _place),
    # Surface realisation
    "given": Variable(None, lambda offer, draft: draft.given, (SAY,)),
    "last_given": Variable(None, lambda offer, draft: draft.last_given),
    "last_verb": Variable(None, _last_verb, ("detail", "warning", "reference", SAY)),
    "echo": Variable(("no history", "low", "half", "high"), _echo, ("join", SAY)),
    # The treasure hunt
    "settled_by": Variable(
        (*REFERENCES, CLOSER, "out of sight"),
        lambda offer, draft: settled_by(offer.situation),
        needs="press",
    ),
    "entered": Variable(
        ("none", "some"),
        lambda offer, draft: "some" if offer.situation.game.code_begun else "none",
        needs="press",
    ),
    "hazard": Variable((ABSENT, "near", "far"), _hazard, needs=WARN),
    # What one instruction could name, and which of its words were said lately
    "shortcut": Variable((ABSENT, "doorway", "sign", "room", "goal"), _shortcut),
    "theme": Variable(("new", "the", "side", "noun", "both"), _theme, _CONTENT),
}
