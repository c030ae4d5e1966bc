"""The typed values that fill an instruction's slots, and how each is put into words and read."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypedDict

from jointnlg.language.lengths import Length, read_length, say_length
from jointnlg.language.numbers import ORDINALS, read_amount, say_number

COLOURS = ("red", "blue", "green", "yellow", "white", "black", "orange", "purple")
PLACES = {
    "ahead": "in front of you",
    "left": "on the left",
    "right": "on the right",
    "middle": "in the middle",
}


class Meaning(TypedDict, total=False):
    """The value of each slot. Directions and nouns are the symbols that the world itself uses."""

    side: str | None  # left or right
    via_side: str | None
    berth: str | None  # the side of the landmark on the way on which one passes it
    beside_side: str | None  # the side of the landmark next to it on which a door lies
    compass: str | None
    angle: float | None  # in degrees
    distance: Length | None  # to walk
    range: Length | None  # how far away a thing is
    more: Length | None  # steps, after some that were already asked for
    ordinal: int | None  # 1 is the first
    thing: str | None  # what the instruction leads to
    via: str | None  # a landmark on the way
    doorway: str | None
    corridor: str | None
    area: str | None  # the kind of area beyond a doorway
    here: str | None  # the kind of area that the follower is in
    room: str | None  # a room's name
    hue: str | None  # a button's colour
    place: str | None  # a button's place among all buttons: a key of PLACES
    hue_place: str | None  # its place among those of its colour
    beside: str | None  # the landmark next to a button, a door or the goal
    beyond: str | None  # the name of the room in whose doorway one is to stop
    origin: str | None  # the name of the room that the follower is in
    lean: str | None  # the side of the straight way on which something ahead lies
    bend: str | None  # the side to which the corridor turns
    passage: str | None  # the corridor, as the place at whose end something is
    turning: int | None  # which of the turnings to one side
    faced: str | None  # what lies ahead after a turn
    stairs: str | None  # the stairs or the lift
    floor: str | None  # the name of the floor that they lead to


class Slot(NamedTuple):
    """How one slot's values are said, and how a parser reads them from other people's words."""

    typical: Any  # the value that stands in where there is no situation
    say: Callable[[Any], str] = str
    read: Callable[[str], Any] = str
    abstract: str = ""  # the slot's name in a pattern, if it shares one with other slots
    is_noun: bool = False


def _noun(typical: str) -> Slot:
    return Slot(typical, abstract="thing", is_noun=True)


_PLACE = Slot("left", PLACES.__getitem__, {words: at for at, words in PLACES.items()}.__getitem__)
_RANK = Slot(2, lambda rank: ORDINALS[rank - 1], lambda word: ORDINALS.index(word) + 1, "ordinal")
SLOTS = {
    "side": Slot("left"),
    "via_side": Slot("right", abstract="side"),
    "berth": Slot("left", abstract="side"),
    "beside_side": Slot("left", abstract="side"),
    "beyond": Slot("kitchen", abstract="thing"),
    "compass": Slot("north"),
    "angle": Slot(90, lambda degrees: f"{say_number(degrees)} degrees", read_amount),
    "distance": Slot(Length(3), say_length, read_length),
    "range": Slot(Length(30, "metre"), say_length, read_length, "distance"),
    "more": Slot(
        Length(2), lambda length: say_length(length, "more "), read_length, "more distance"
    ),
    "ordinal": _RANK,
    "thing": _noun("chair"),
    "via": _noun("lift"),
    "doorway": _noun("doorway"),
    "corridor": _noun("corridor"),
    "area": _noun("room"),
    "here": _noun("room"),
    "room": Slot("kitchen", abstract="thing"),
    "hue": Slot("red"),
    "place": _PLACE,
    "hue_place": _PLACE,
    "beside": _noun("lamp"),
    "origin": Slot("kitchen", abstract="thing"),
    "bend": Slot("left", abstract="side"),
    "lean": Slot("left", abstract="side"),
    "passage": _noun("corridor"),
    "turning": _RANK,
    "faced": _noun("chair"),
    "stairs": _noun("stairs"),
    "floor": Slot("first floor"),
}
