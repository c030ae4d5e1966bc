"""Questions about lines of a world file that were probably not meant as they would be read."""

import re
from functools import cache
from itertools import pairwise

from jointnlg.core.errors import WorldError
from jointnlg.language.grammar import builtin_grammar
from jointnlg.language.parsing import any_of, as_spoken
from jointnlg.world.grid import Cell, World, floor_of
from jointnlg.world.legend import Drawing, Entry
from jointnlg.world.places import floor_number

# These are rooms too, besides those that the grammar knows.
_ROOMS = r"(?!broom|mushroom)\w*room|foyer|canteen|cafeteria|caf[eé]|laboratory|reception|toilets"
_LABEL = r"\)?(?: #?(?:\w|\S*\d\S*)| \(.*\))?$"  # as in "office 2.14" and "lab (north)"
_WALL = re.compile(r"(?:(?:outer|inner|outside|inside|glass) )?walls?|floor|empty(?: space)?")
_REMARK = re.compile(r"\s(?:;|--|/\*|<!--)|\s\S\s?=")
_WAY_UP = re.compile(r"\b(?:stairs|stair ?(?:case|way|well)|steps|escalators?|lifts?|elevators?)\b")
_HOIST = re.compile(r"\b(?:patient|bath|car) lift")
_LISTED = 10


def ask_about_floors(drawing: Drawing) -> None:
    """Refuse floors whose names say that a higher one comes first, since up would be down."""
    numbered = [(each, n) for each in drawing.floors if (n := floor_number(each.name)) is not None]
    for (before, higher), (floor, lower) in pairwise(numbered):
        if lower < higher:
            raise floor.heading.error(
                f"is {floor.name!r} above {before.name!r}? Draw the lowest floor first, "
                "or name those underground as in 'basement 2'."
            )


def ask_about_legend(drawing: Drawing, world: World) -> None:
    """Raise one error with a question for each doubtful line whose symbol is drawn."""
    cells: dict[str, list[Cell]] = {}
    for cell, symbol in drawing.symbols.items():
        cells.setdefault(symbol, []).append(cell)
    questions = [
        f"line {entry.spot.line}: {question}"
        for symbol, entry in drawing.legend.items()
        if symbol in cells and entry.name
        if (question := _question(symbol, entry, cells[symbol], world))
    ]
    if questions:
        origin = drawing.floors[0].heading.origin
        raise WorldError(f"{origin}, {' And '.join(questions[:_LISTED])}")


def _question(symbol: str, entry: Entry, cells: list[Cell], world: World) -> str | None:
    name, spoken = entry.name, as_spoken(entry.name)
    if _REMARK.search(name):
        return f"is all of {name!r} a name? Put // before a comment, and one symbol on each line."
    if not entry.is_bare:
        return None
    otherwise = f"or else '{symbol} = landmark {name}'."
    if _WALL.fullmatch(spoken):
        return (
            f"is '{symbol} = {name}' walked over? Draw a wall as # and floor as a dot, {otherwise}"
        )
    may_be_misread = _HOIST.search(spoken) if entry.joins else _WAY_UP.search(spoken)
    if may_be_misread and len(set(map(floor_of, cells))) > 1:
        return (
            f"does '{symbol} = {name}' join floors? "
            f"Write it as in '{symbol} = north stairs' or '{symbol} = lift B', {otherwise}"
        )
    area = world.area(cells[0])
    # A small letter in a corridor or in a named room marks a spot there, whatever it is called.
    in_unnamed_room = area.kind == "room" and not (area.name or area.hallway)
    if not (symbol.isupper() or in_unnamed_room):
        return None
    if _ending_in("room").search(spoken):
        return f"is '{symbol} = {name}' a room? Write '{symbol} = room {name}', {otherwise}"
    if _ending_in("corridor").search(spoken):
        return (
            f"is '{symbol} = {name}' a room or a corridor? "
            f"Write '{symbol} = room {name}' or '{symbol} = corridor', {otherwise}"
        )
    return None


@cache
def _ending_in(kind: str) -> re.Pattern[str]:
    nouns = any_of(builtin_grammar().nouns[kind])
    if kind == "room":
        nouns += f"|{_ROOMS}"
    return re.compile(rf"\b(?:{nouns}){_LABEL}")
