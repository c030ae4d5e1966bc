"""The lenient parser: from any text to commands that a follower can execute."""

from dataclasses import dataclass
from functools import lru_cache

from jointnlg.language.cleaning import clean
from jointnlg.language.numbers import ORDINALS, read_number
from jointnlg.language.parsing import Parser
from jointnlg.language.space import DETAILS, Space, Tags
from jointnlg.language.speaking import Instruction, speak

_RELATIONS = ("end", "past", "along", "through", "into", "out")  # the first one given counts
_COMMON_NOUNS = ("doorway", "room", "corridor")
_ROUGH = {"a": 1.0, "half a": 0.5, "a few": 3.0}


@dataclass(frozen=True)
class Target:
    """What a command leads to, as far as the words describe it."""

    relation: str  # "to", "room" (by name), or one of _RELATIONS
    noun: str = ""
    bearing: str | None = None  # left, right, ahead, behind or a compass point
    rank: int | None = None  # 1 is the nearest
    back: bool = False  # it leads to where the follower has been
    onward: bool = False  # it is reached by going on


@dataclass(frozen=True)
class Command:
    """Turn or walk: which way, how much, and until what."""

    action: str  # "turn" or "walk"
    way: str | None  # left, right, behind or a compass point
    count: float | None  # quarter turns or steps
    until: Target | None
    # What the words were like, which bears on the follower's reaction.
    type: str
    bare: bool
    length: int
    join: str

    @property
    def vague(self) -> bool:
        """Under-specified on its face: no extent, or a bare doorway, room or corridor."""
        return self.bare and (self.until is None or self.until.noun in _COMMON_NOUNS)


def _amount(phrase: str) -> float:
    number = phrase.rsplit(" ", 1)[0].removesuffix(" more")
    return _ROUGH.get(number) or read_number(number)


def _target(instruction: Instruction, tags: Tags, space: Space) -> Target | None:
    values = instruction.values
    if "room" in values:
        return Target("room", values["room"])
    relation = next((tag for tag in _RELATIONS if tag in tags), "to")
    if relation in ("end", "along"):
        return Target(relation)
    slot = next((s for s in ("thing", "via", "doorway", "area", "here") if s in values), None)
    if slot is None:
        return None
    if slot == "doorway":
        relation = "through"
    bearing: str | None = next((tag for tag in ("ahead", "behind") if tag in tags), None)
    if instruction.type not in ("direction", "straight"):  # there, the side is the way to go
        bearing = bearing or values.get("side") or values.get("compass")
    rank = ORDINALS.index(values["ordinal"]) + 1 if "ordinal" in values else None
    return Target(
        relation,
        "doorway" if slot == "doorway" else space.synonyms.get(values[slot], values[slot]),
        bearing,
        1 if "nearest" in tags else rank,
        "back" in tags,
        "onward" in tags and instruction.type != "straight",
    )


def command(instruction: Instruction, space: Space) -> Command:
    """What an instruction tells its hearer to do."""
    values = instruction.values
    tags = space.types[instruction.type].tags(instruction.wording)
    until = _target(instruction, tags, space)
    way: str | None = None
    if instruction.type == "direction":
        way = values["side"]
    elif "around" in tags or "reverse" in tags:
        way = "behind"
    elif instruction.type in ("orientation", "straight") or "along" in tags:
        way = values.get("compass")
    turning = instruction.type in ("direction", "orientation")
    amount = values.get("angle") or values.get("distance") or values.get("more")
    return Command(
        "turn" if turning else "walk",
        way,
        None if amount is None else _amount(amount) / (90 if turning else 1),
        until,
        instruction.type,
        DETAILS.isdisjoint(tags),
        len(speak(instruction).split()),
        instruction.join,
    )


@lru_cache(maxsize=8192)
def understand(text: str, parser: Parser) -> tuple[Command, ...]:
    """The commands in a text, or none. Unlike the strict parser, it passes over politeness."""
    instructions = parser.parse(text) or parser.parse(clean(text)) or ()
    return tuple(command(instruction, parser.space) for instruction in instructions)
