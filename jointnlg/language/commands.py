"""Commands that a follower can execute, and those that strictly parsed instructions give."""

from dataclasses import dataclass
from typing import NamedTuple

from jointnlg.language.grammar import DETAILS, Tags
from jointnlg.language.meanings import Meaning
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import Instruction, speak
from jointnlg.language.words import Word

_UNDESCRIBED = ("here", "room", "past", "end", "along")  # the relations that take no detail
_COMMON_NOUNS = ("doorway", "room", "corridor")
# The types to which SCOUT has reactions. Any other, such as a stop, is heard as a destination.
_WITH_REACTIONS = frozenset({"destination", "direction", "orientation", "path", "straight"})
# The action of each type that is not a walk, and for a hunt's types what the action is done to.
_ACTIONS = {
    "direction": ("turn", ""),
    "orientation": ("turn", ""),
    "press": ("use", "button"),
    "take": ("use", "trophy"),
    "warn": ("heed", "trophy"),
}


class Target(NamedTuple):
    """What a command leads to, as far as the words describe it."""

    # to, past, through, into, out, along, end, room (by name), stairs, turning, use or here
    relation: str
    noun: str = ""
    bearing: str | None = None  # left, right, ahead, behind or a compass point
    rank: int | None = None  # 1 is the nearest
    back: bool = False  # it leads to where the follower has been
    onward: bool = False  # it is reached by going on
    colour: str | None = None
    beside: str | None = None  # the landmark that it is next to
    counted: bool = False  # the rank counts only what lies ahead, and -1 is the last
    lean: str | None = None  # the side of the straight way that it lies on
    beyond: str | None = None  # the room or the floor that it leads to
    stay: bool = False  # whoever is there already stays
    range: float | None = None  # about how many steps away it is
    past: str | None = None  # the landmark that one passes on the way


@dataclass(frozen=True)
class Cue:
    """What free text says of a place or a way, as in "to the blue hall on your left"."""

    role: str  # to, past, before, at, along, towards, away, back, so or see
    features: tuple[Word, ...]
    side: str | None = None
    rank: int | None = None  # -1 is the last
    offset: int = 0  # steps past it or before it


class Command(NamedTuple):
    """An action: which way, how much, and until what."""

    # turn, walk, use (a button or the trophy) or heed (the alarms). Free text also gives check
    # and locate (statements of where one is, or the goal is) and ask (not understood).
    action: str
    way: str | None  # left, right, behind, up, down or a compass point
    amount: float | None  # quarter turns or steps
    until: Target | None
    # What the words were like, which bears on the follower's reaction.
    type: str
    bare: bool
    length: int
    join: str
    words: str
    cues: tuple[Cue, ...] | None = None  # None if the strict parser read it
    sharpness: str = "plain"  # of a turn: slight, plain or sharp

    @property
    def vague(self) -> bool:
        """Whether the words alone show too little detail: no extent, or just "the doorway"."""
        return self.bare and (self.until is None or self.until.noun in _COMMON_NOUNS)


def _object(kind: str, tags: Tags, meaning: Meaning) -> Target | None:
    """Return the kind of thing that an instruction leads to, without what tells it from others."""
    thing, room, area = meaning.get("thing"), meaning.get("room"), meaning.get("area")
    if kind == "stop":
        thing = thing or meaning.get("beside")
        if thing or room:
            return Target("to", thing) if thing else Target("room", room or "")
    if kind == "stop" or "spot" in tags:
        return Target("here")
    if "climbing" in tags or "stairs" in meaning:
        return Target("stairs", meaning.get("stairs") or "stairs", beyond=meaning.get("floor"))
    if thing and "until" in tags:
        return Target("to", thing)
    if "leaving" in tags:
        return Target(
            "out", meaning.get("origin") or meaning.get("here") or "", beyond=room or area
        )
    if "doorway" in meaning:
        return Target("through", "doorway", beyond=room or area)
    if room:
        return Target("room", room)
    if area:
        return Target("into", area)
    if kind == "direction" and ("turned" in tags or "passed" in tags):
        return Target("turning", "junction")
    if "passed" in tags:
        return Target("past", meaning["via"] or "", meaning.get("via_side"))
    if "round" in tags:
        return Target("to", "corner", rank=1)
    if "fully" in tags or "end" in tags:
        return Target("end")
    if "along" in tags:
        return Target("along")
    return Target("to", thing) if thing else None


def _target(kind: str, tags: Tags, meaning: Meaning) -> Target | None:
    found = _object(kind, tags, meaning)
    if found is None or found.relation in _UNDESCRIBED or "round" in tags:
        return found and found._replace(stay=kind == "stop")
    bearing = "ahead" if "ahead" in tags else "behind" if "behind" in tags else None
    if found.relation == "out" and ("crossing" in tags or "through" in tags):
        bearing = "ahead"
    if kind not in ("direction", "straight") or found.relation in ("into", "through"):
        bearing = bearing or meaning.get("side") or meaning.get("compass")  # else it is the way
    rank = meaning.get("ordinal") or meaning.get("turning")
    away = meaning.get("range")
    return found._replace(
        bearing=bearing,
        rank=1 if "nearest" in tags else -1 if "last" in tags else rank,
        back="back" in tags,
        onward="onward" in tags and kind != "straight",
        beside=meaning.get("beside") if kind != "stop" else None,
        counted="counted" in tags,
        lean=meaning.get("lean"),
        stay=kind == "stop",
        range=away.steps if away else None,
        past=meaning.get("via"),
    )


def command_for(kind: str, tags: Tags, meaning: Meaning, words: str, join: str) -> Command:
    """Return what an instruction with these tags and this meaning tells its hearer to do."""
    length, (action, control) = words.count(" ") + 1, _ACTIONS.get(kind, ("walk", ""))
    if control:  # No corpus has reactions to these, so they count as detailed destinations.
        place = meaning.get("place") or meaning.get("hue_place")
        until = Target(
            "use", control, place, colour=meaning.get("hue"), beside=meaning.get("beside")
        )
        return Command(action, None, None, until, "destination", False, length, join, words)
    target, way = _target(kind, tags, meaning), None
    if kind == "direction" and ("into" in tags or "through" in tags):
        action = "walk"  # as in "turn left into the kitchen"
    elif kind == "direction":
        way = meaning["side"]
    elif "round" in tags:
        action, way = "turn", meaning["bend"]
    elif "around" in tags or "reverse" in tags:
        way = "behind"
    elif target and target.relation == "stairs":
        way = "up" if "up" in tags else "down" if "down" in tags else None
    elif kind in ("orientation", "straight") or "along" in tags:
        way = meaning.get("compass")
    angle, length_said = meaning.get("angle"), meaning.get("distance", meaning.get("more"))
    amount = length_said.steps if length_said else None
    if angle is not None and action != "walk":
        amount = angle / 90
    bare = DETAILS.isdisjoint(tags) and "name" not in tags  # A sign settles it.
    heard = kind if kind in _WITH_REACTIONS else "destination"
    sharpness = "slight" if "slightly" in tags else "sharp" if "sharply" in tags else "plain"
    return Command(action, way, amount, target, heard, bare, length, join, words, None, sharpness)


def command(instruction: Instruction, parser: Parser) -> Command:
    """Return what an instruction that the strict parser has read tells its hearer to do."""
    kind, grammar = instruction.type, parser.grammar
    tags, meaning = (
        grammar.types[kind].tags(instruction.wording),
        parser.meaning(instruction.values),
    )
    words = speak(instruction).lower()
    return command_for(kind, tags, meaning, words, instruction.join)
