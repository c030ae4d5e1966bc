"""Commands that a follower can execute, and those that strictly parsed instructions give."""

from dataclasses import dataclass
from typing import NamedTuple

from jointnlg.language.grammar import DETAILS, Tags
from jointnlg.language.meanings import Meaning
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import Instruction, speak
from jointnlg.language.words import Word

_RELATIONS = ("end", "past", "along", "through", "into", "out")  # the first one given counts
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

    relation: str  # one of _RELATIONS, or to, room (by name), use, stairs, turning or here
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


def _target(kind: str, tags: Tags, meaning: Meaning) -> Target | None:
    stay, room, here = kind == "stop", meaning.get("room"), meaning.get("here")
    origin = meaning.get("origin") or here
    relation, beyond = next(filter(tags.__contains__, _RELATIONS), "to"), None
    noun = meaning.get("thing") or meaning.get("via") or meaning.get("area") or here
    bearing = "ahead" if "ahead" in tags else "behind" if "behind" in tags else None
    rank = 1 if "nearest" in tags else -1 if "last" in tags else meaning.get("ordinal")
    if stay and not (room or meaning.get("thing")):
        return Target("here", stay=True)
    if "stairs" in meaning:
        relation, noun, beyond = "stairs", meaning["stairs"], meaning.get("floor")
    elif "leaving" in tags:
        relation, noun, beyond = "out", origin, room or meaning.get("area")
        bearing = "ahead" if "crossing" in tags or "through" in tags else bearing
    elif "doorway" in meaning:
        relation, noun, beyond = "through", "doorway", room or meaning.get("area")
    elif room:
        return Target("room", room, stay=stay)
    elif "turned" in tags:
        relation, noun, rank = "turning", "junction", rank or meaning.get("turning")
    elif "round" in tags:
        return Target("to", "corner", rank=1)
    elif "until" in tags:
        relation = "to"
    elif "fully" in tags or relation in ("end", "along"):
        return Target("end" if "fully" in tags else relation)
    if not noun:
        return None
    if "unnamed" in tags:  # as in "take the corridor on your left"
        relation = "into"
    if kind not in ("direction", "straight") or relation in ("into", "through"):
        bearing = bearing or meaning.get("side") or meaning.get("compass")  # else it is the way
    onward = "onward" in tags and kind != "straight"
    return Target(
        relation,
        noun,
        bearing,
        rank,
        back="back" in tags,
        onward=onward,
        counted="counted" in tags,
        lean=meaning.get("lean"),
        beyond=beyond,
        stay=stay,
        range=away.steps if (away := meaning.get("range")) else None,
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
    elif "stairs" in meaning:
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
