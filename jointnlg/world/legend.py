"""The text of a world file: the drawn grid of each floor and the legend, each with its place."""

import re
import unicodedata
from itertools import takewhile
from typing import NamedTuple

from jointnlg.core import limits
from jointnlg.core.errors import WorldError
from jointnlg.language.meanings import COLOURS
from jointnlg.language.parsing import as_spoken, name_fault
from jointnlg.world.grid import LIFT, STAIRS, Cell, cell_at, floor_of, position

VERSION = 2  # which adds floors and marked corridors to version 1
WALLS, FLOOR, DOORWAY_MARK, GOAL_MARK, ARROWS = "# \u00a0", ".", "+", "*", "^>v<"
BUILT_IN = WALLS + FLOOR + DOORWAY_MARK + GOAL_MARK + ARROWS

_HEADING = re.compile(r"(map|legend)\s*:|version\s*[:=]?\s*(\d{1,9})", re.IGNORECASE)
_FLOOR_HEADING = re.compile(r"map\s+([^:\s][^:]*):", re.IGNORECASE)
_TITLE = re.compile(r"(?!.*(?:\.\.|[#+=:]))(?=.*[^\W\d]{3})")  # words, and no grid or setting
_ENTRY = re.compile(r"(\s*)(\S)\s*(?:=>|==|:=|[=:])\s*(.*)")
# Outside the grid, where it is no wall, a # begins a comment too, but not in "desk #2" or "lab #B".
_HASH_COMMENT = re.compile(r"(?<=[^\s=])\s+#(?!\w*\d|\s*(?:\d+\w?|\w)\s*$).*")
_QUOTED = re.compile(r"[\"'\u201c\u2018]([^\"\u201c\u201d]+)[\"'\u201d\u2019]")
_MARKED = re.compile(r"(room|landmark)(?: ?: ?| [-\u2013] | )(.+)", re.IGNORECASE)
_BUTTON = re.compile(r"(\w+) button(?:,? (?:opens|switches off) (.+))?", re.IGNORECASE)
_SAFE = re.compile(r"safe,? opened by (.+)", re.IGNORECASE)
_JOINING = {  # by the end of a landmark's name, as in "north stairs" and "lift B"
    STAIRS: re.compile(
        r"\b(?:stairs|stair ?(?:case|way|well)|escalator(?: up| down)?)(?: \w| \d+)?$"
    ),
    LIFT: re.compile(r"\b(?:lift|elevator)s?(?: \w| \d+)?$"),
}
_NAME_FLOORS = "where there are several floors, name each, as in 'map ground floor:'."

_Lines = list[tuple[int, str]]  # each with its number


class Spot(NamedTuple):
    origin: str
    line: int
    column: int

    def error(self, problem: str) -> WorldError:
        return WorldError(f"{self.origin}, line {self.line}, column {self.column}: {problem}")


class Entry(NamedTuple):
    spot: Spot
    kind: str  # room, corridor, landmark, door, alarm, button or safe
    name: str = ""  # as typed, or a button's colour
    refers: tuple[str, ...] = ()  # the symbols that a button clears, or those of the safe's code
    joins: str = ""  # STAIRS or LIFT, for a landmark that joins the floors on which it stands
    is_bare: bool = False  # a landmark without the word "landmark", which may be meant otherwise


class Floor(NamedTuple):
    name: str  # as typed, and empty below a plain "map:"
    heading: Spot
    lines: _Lines


class Drawing(NamedTuple):
    symbols: dict[Cell, str]  # all but walls, in reading order
    legend: dict[str, Entry]
    floors: list[Floor]
    indent: int  # the columns that all lines of all grids leave blank

    def spot(self, cell: Cell) -> Spot:
        (_, heading, lines), (x, y) = self.floors[floor_of(cell)], position(cell)
        return Spot(heading.origin, lines[y][0], self.indent + x + 1)


def read_drawing(text: str, origin: str) -> Drawing:
    floors, explained = _sections(text, origin)
    legend: dict[str, Entry] = {}
    for number, line in explained:
        symbol, entry = _entry(line, Spot(origin, number, 1))
        if legend.setdefault(symbol, entry) is not entry:
            raise entry.spot.error(f"line {legend[symbol].spot.line} already explains {symbol!r}.")
    floors = [floor._replace(lines=_rows(floor, {*BUILT_IN, *legend})) for floor in floors]
    if not any(floor.lines for floor in floors):
        raise WorldError(f"{origin} has no grid. Draw one below a line 'map:'.")
    columns = zip(*(line for floor in floors for _, line in floor.lines), strict=False)
    indent = len([*takewhile(lambda each: len({*each}) == 1 and each[0].isspace(), columns)])
    drawing = Drawing({}, legend, floors, indent)
    for level in range(len(floors)):
        _read_grid(drawing, level)
    return drawing


def _sections(text: str, origin: str) -> tuple[list[Floor], _Lines]:
    """Sort the lines into those of each floor and those of the legend."""
    floors: list[Floor] = []
    legend: _Lines | None = None
    lines: _Lines | None = None
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        spot, words = Spot(origin, number, 1), _without_comment(line).strip()
        heading = _HEADING.fullmatch(words)
        in_plain_map = floors and not floors[0].name and lines is floors[0].lines
        named = None if in_plain_map else _floor_heading(line)
        if heading and heading[2]:
            if not 1 <= int(heading[2]) <= VERSION:
                raise spot.error(f"this release reads versions 1 to {VERSION}. Upgrade jointnlg.")
        elif heading and heading[1].lower() == "legend":
            if legend is not None:
                raise spot.error(f"this is a second {line.strip()!r}. Keep one.")
            lines = legend = []
        elif heading or named:
            floors.append(_next_floor(floors, " ".join(named[1].split()) if named else "", spot))
            lines = floors[-1].lines
        elif lines is None:
            if words and not _TITLE.match(words.lstrip("#= ").rstrip("#= ")):
                raise spot.error("put a line 'map:' above the grid, and // before a comment.")
        elif lines is not legend:
            lines.append((number, line.rstrip()))
        elif words and (_ENTRY.match(words) or not words.startswith("#")):
            lines.append((number, _without_comment(line).rstrip()))
    return floors, legend or []


def _without_comment(line: str) -> str:
    """Cut off the comment of a line that is no row of a grid."""
    return _HASH_COMMENT.sub("", line.partition("//")[0])


def _floor_heading(line: str) -> re.Match[str] | None:
    """A floor's name may hold anything but a colon, so a comment can only follow that."""
    name, colon, rest = line.partition(":")
    return _FLOOR_HEADING.fullmatch((name + _without_comment(colon + rest)).strip())


def _rows(floor: Floor, known: set[str]) -> _Lines:
    """Return a floor's rows without comments. If / is a symbol, // among symbols is two cells."""
    rows: _Lines = []
    gap = 0  # the number of an empty line below a row
    for number, line in floor.lines:
        drawn = line.partition("//")[0].rstrip()
        could_be_row = known.issuperset(line.strip())
        if _floor_heading(line) and not could_be_row:
            raise floor.heading._replace(line=number).error(
                f"this is a second map, and {_NAME_FLOORS}"
            )
        if drawn and gap:
            raise floor.heading._replace(line=gap).error(
                "this line inside the grid could be a wall or nothing. Draw # or remove it."
            )
        if drawn:
            rows.append((number, line if could_be_row else drawn))
        elif rows and could_be_row:
            gap = gap or number
    return rows


def _next_floor(below: list[Floor], name: str, spot: Spot) -> Floor:
    name = _without_article(name)
    if below and not (as_spoken(name) and as_spoken(below[0].name)):
        raise spot.error(f"this is a second map, and {_NAME_FLOORS}")
    if len(below) == limits.FLOORS:
        raise spot.error(f"a world has at most {limits.FLOORS} floors.")
    for other in (floor for floor in below if as_spoken(floor.name) == as_spoken(name)):
        raise spot.error(f"line {other.heading.line} already begins {name!r}. Rename one floor.")
    return Floor(name, spot, [])


def _read_grid(drawing: Drawing, level: int) -> None:
    """Enter one floor's symbols in the drawing. A short line ends in wall."""
    known, side = {*BUILT_IN, *drawing.legend}, limits.WORLD_SIDE
    for y, (_, line) in enumerate(drawing.floors[level].lines):
        first = cell_at(0, y, level)
        for x, symbol in enumerate(line[drawing.indent :]):
            if symbol not in known or x >= side or y >= side:
                raise drawing.spot(first + x).error(_symbol_fault(symbol, max(x, y)))
            if symbol not in WALLS:
                drawing.symbols[first + x] = symbol
        if len(drawing.symbols) > side * side:
            raise drawing.spot(first).error(f"all floors together have at most {side**2:,} cells.")


def _symbol_fault(symbol: str, distance: int) -> str:
    if symbol == "\t":
        return "a tab could stand for any number of cells. Use spaces or #."
    if distance >= limits.WORLD_SIDE:
        return f"a map has at most {limits.WORLD_SIDE} cells a side."
    return (
        f"unknown symbol {symbol!r}. Explain it below 'legend:', as in '{symbol} = lamp', "
        "or put // before a comment."
    )


def _entry(line: str, spot: Spot) -> tuple[str, Entry]:
    found = _ENTRY.fullmatch(line)
    if found is None or not found[3]:
        raise spot.error("write a line of the legend as one character, '=' and what it is.")
    symbol, spot = found[2], spot._replace(column=len(found[1]) + 1)
    if symbol in BUILT_IN:
        raise spot.error(f"{symbol!r} has a fixed meaning. Choose another symbol.")
    words = " ".join(found[3].split())
    words = re.sub(r"(?<=\w\w|\w[^\w\s])[,;]$", "", words)  # A lone mark may be a symbol.
    if quoted := _QUOTED.fullmatch(words):
        words = quoted[1].strip()
    if as_spoken(words) in ("door", "alarm", "corridor"):
        return symbol, Entry(spot, as_spoken(words))
    if safe := _SAFE.fullmatch(words):
        return symbol, Entry(spot, "safe", "", _symbols(safe[1]))
    if button := _BUTTON.fullmatch(words):
        if button[1].lower() not in COLOURS:
            raise spot.error(
                f"a button is one of {', '.join(COLOURS)}, and not {button[1]}. "
                f"For a mere landmark, write 'landmark {words}'."
            )
        return symbol, Entry(spot, "button", button[1].lower(), _symbols(button[2] or ""))
    marked = _MARKED.fullmatch(words)
    kind, name, joins = "landmark", words, ""
    if marked:
        kind, name = marked.groups()
    else:
        joins = next((each for each, end in _JOINING.items() if end.search(as_spoken(name))), "")
    if not (kind.lower() == "room" and re.match("The [A-Z][a-z]", name)):  # a proper name's own
        name = _without_article(name)
    if fault := name_fault(as_spoken(name)):
        raise spot._replace(column=found.start(3) + 1).error(fault)
    return symbol, Entry(spot, kind.lower(), name, joins=joins, is_bare=not marked)


def _without_article(name: str) -> str:
    return re.sub(r"^the\s+", "", name, flags=re.IGNORECASE)


def _symbols(words: str) -> tuple[str, ...]:
    return tuple(word for word in words.replace(", ", " ").split() if word not in ("and", "then"))
