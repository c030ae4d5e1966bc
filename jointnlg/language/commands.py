"""Commands that a follower can execute, and those that strictly parsed instructions give."""

from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from jointnlg.language.grammar import DETAILS, Tags
from jointnlg.language.numbers import ORDINALS, read_number
from jointnlg.language.parsing import PLACES, Parser
from jointnlg.language.speaking import Instruction, speak
from jointnlg.language.words import Word

_RELATIONS = ("end", "past", "along", "through", "into", "out")  # the first one given counts
_COMMON_NOUNS = ("doorway", "room", "corridor")
_ROUGH = {"a": 1.0, "half a": 0.5, "a few": 3.0}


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
        """Under-specified on its face: no extent, or a bare doorway, room or corridor."""
        return self.bare and (self.until is None or self.until.noun in _COMMON_NOUNS)


@lru_cache(maxsize=1024)
def _amount(phrase: str) -> float:
    number = phrase.rsplit(" ", 1)[0].removesuffix(" more")
    return _ROUGH.get(number) or read_number(number)


@cache
def _bearing_and_relation(tags: Tags) -> tuple[str | None, str]:
    bearing = next((tag for tag in ("ahead", "behind") if tag in tags), None)
    return bearing, next((tag for tag in _RELATIONS if tag in tags), "to")


def _target(instruction: Instruction, tags: Tags, parser: Parser) -> Target | None:
    kind, _, values, _ = instruction
    if "room" in values:
        return Target("room", values["room"])
    bearing, relation = _bearing_and_relation(tags)
    if relation in ("end", "along"):
        return Target(relation)
    if "doorway" in values:
        relation, noun = "through", "doorway"
    elif (
        said := values.get("thing") or values.get("via") or values.get("area") or values.get("here")
    ):
        noun = parser.noun(said)
    else:
        return None
    if kind not in ("direction", "straight"):  # there, the side is the way to go
        bearing = bearing or values.get("side") or values.get("compass")
    rank = ORDINALS.index(values["ordinal"]) + 1 if "ordinal" in values else None
    onward = "onward" in tags and kind != "straight"
    return Target(relation, noun, bearing, 1 if "nearest" in tags else rank, "back" in tags, onward)


def _hunt_command(instruction: Instruction, parser: Parser) -> Command:
    """The corpus has no reactions to these, so they count as detailed destinations."""
    values, length = instruction.values, len(speak(instruction).split())
    until = Target(
        "use",
        "button" if instruction.type == "press" else "trophy",
        PLACES.get(values.get("place") or values.get("hue_place", "")),
        colour=values.get("hue"),
        beside=parser.noun(values["beside"]) if "beside" in values else None,
    )
    action = "heed" if instruction.type == "warn" else "use"
    return Command(
        action,
        None,
        None,
        until,
        "destination",
        False,
        length,
        instruction.join,
        speak(instruction),
    )


def command(instruction: Instruction, parser: Parser, tags: Tags | None = None) -> Command:
    """What an instruction tells its hearer to do. ``tags`` are its wording's, if they are known."""
    kind, wording, values, join = instruction
    if kind in parser.grammar.hunt_types:
        return _hunt_command(instruction, parser)
    if tags is None:
        tags = parser.grammar.types[kind].tags(wording)
    way: str | None = None
    if kind == "direction":
        way = values["side"]
    elif "around" in tags or "reverse" in tags:
        way = "behind"
    elif kind in ("orientation", "straight") or "along" in tags:
        way = values.get("compass")
    turning, words = kind in ("direction", "orientation"), speak(instruction)
    amount = values.get("angle") or values.get("distance") or values.get("more")
    return Command(
        "turn" if turning else "walk",
        way,
        None if amount is None else _amount(amount) / (90 if turning else 1),
        _target(instruction, tags, parser),
        kind,
        DETAILS.isdisjoint(tags),
        words.count(" ") + 1,
        join,
        words,
    )
