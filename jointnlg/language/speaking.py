"""From choices and values to words."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from jointnlg.language.grammar import ABSENT, SLOT, Wording
from jointnlg.language.numbers import say_number

FIRST = "first"  # in place of a join, for the instruction that opens a turn
JOINS = {"and": " and ", "then": ", then ", "sentence": ". ", "sentence then": ". Then "}

_NOUN_SLOTS = ("thing", "via", "doorway", "area", "here", "corridor", "room")
_ABSTRACT = dict.fromkeys(_NOUN_SLOTS, "thing") | {"via_side": "side", "more": "more distance"}
_TYPICAL = {
    **{"side": "left", "via_side": "right", "compass": "north", "ordinal": "second"},
    **{"angle": "ninety degrees", "distance": "three steps", "more": "two more steps"},
    **{"thing": "chair", "via": "lift", "doorway": "doorway", "corridor": "corridor"},
    **{"area": "room", "here": "room", "room": "kitchen"},
}


class Instruction(NamedTuple):
    """A type, a variant for each of its constituents, and the words in their slots."""

    type: str
    wording: Wording
    values: Mapping[str, str]
    join: str = FIRST  # how it hangs on the instruction before it


def template(wording: Wording) -> str:
    return " ".join([name for name in wording if name != ABSENT])


def pattern(wording: Wording) -> str:
    """The words with values abstracted: what naturalness compares. All nouns count as one."""
    return SLOT.sub(lambda slot: f"<{_ABSTRACT.get(slot[1], slot[1])}>", template(wording))


def speak(instruction: Instruction) -> str:
    """The instruction's own words, in lower case and without its join."""
    return template(instruction.wording).format_map(instruction.values)


def example(wording: Wording) -> str:
    """The words with a typical value in each slot."""
    return template(wording).format_map(_TYPICAL)


def attach(words: str, join: str) -> str:
    """The words as they continue a turn: behind their join, and capitalised after a full stop."""
    if join in (FIRST, "sentence"):
        words = words[0].upper() + words[1:]
    return JOINS.get(join, "") + words


def speak_turn(instructions: Sequence[Instruction]) -> str:
    return "".join(attach(speak(each), each.join) for each in instructions) + "."


@lru_cache(maxsize=256)
def say_steps(count: int, more: bool = False) -> str:
    return f"{say_number(count)} {'more ' if more else ''}step{'' if count == 1 else 's'}"
