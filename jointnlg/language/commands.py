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

    relation: str  # "to", "room" (by name), "use", or one of _RELATIONS
    noun: str = ""
    bearing: str | None = None  # left, right, ahead, behind or a compass point
    rank: int | None = None  # 1 is the nearest
    back: bool = False  # it leads to where the follower has been
    onward: bool = False  # it is reached by going on
    colour: str | None = None
    beside: str | None = None  # the landmark that it is next to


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
    way: str | None  # left, right, behind or a compass point
    amount: float | None  # quarter turns or steps
    until: Target | None
    # What the words were like, which bears on the follower's reaction.
    type: str
    bare: bool
    length: int
    join: str
    words: str
    cues: tuple[Cue, ...] | None = None  # None if the strict parser read it

    @property
    def vague(self) -> bool:
        """Whether the words alone show too little detail: no extent, or just "the doorway"."""
        return self.bare and (self.until is None or self.until.noun in _COMMON_NOUNS)


def _target(kind: str, tags: Tags, meaning: Meaning) -> Target | None:
    if room := meaning.get("room"):
        return Target("room", room)
    relation = next(filter(tags.__contains__, _RELATIONS), "to")
    if relation in ("end", "along"):
        return Target(relation)
    noun = meaning.get("thing") or meaning.get("via") or meaning.get("area") or meaning.get("here")
    if "doorway" in meaning:
        relation, noun = "through", "doorway"
    if not noun:
        return None
    bearing = "ahead" if "ahead" in tags else "behind" if "behind" in tags else None
    if kind not in ("direction", "straight"):  # there, the side is the way to go
        bearing = bearing or meaning.get("side") or meaning.get("compass")
    rank = 1 if "nearest" in tags else meaning.get("ordinal")
    onward = "onward" in tags and kind != "straight"
    return Target(relation, noun, bearing, rank, "back" in tags, onward)


def command_for(kind: str, tags: Tags, meaning: Meaning, words: str, join: str) -> Command:
    """Return what an instruction with these tags and this meaning tells its hearer to do."""
    length = words.count(" ") + 1
    action, control = _ACTIONS.get(kind, ("walk", ""))
    if control:  # No corpus has reactions to these, so they count as detailed destinations.
        place = meaning.get("place") or meaning.get("hue_place")
        until = Target(
            "use", control, place, colour=meaning.get("hue"), beside=meaning.get("beside")
        )
        return Command(action, None, None, until, "destination", False, length, join, words)
    way: str | None = None
    if kind == "direction":
        way = meaning["side"]
    elif "around" in tags or "reverse" in tags:
        way = "behind"
    elif kind in ("orientation", "straight") or "along" in tags:
        way = meaning.get("compass")
    angle, steps = meaning.get("angle"), meaning.get("distance", meaning.get("more"))
    amount = steps if angle is None else angle / 90
    target, bare = _target(kind, tags, meaning), DETAILS.isdisjoint(tags)
    return Command(action, way, amount, target, kind, bare, length, join, words)


def command(instruction: Instruction, parser: Parser) -> Command:
    """Return what an instruction that the strict parser has read tells its hearer to do."""
    kind, wording, values, join = instruction
    tags = parser.grammar.types[kind].tags(wording)
    return command_for(kind, tags, parser.meaning(values), speak(instruction), join)
