"""The text of a world file: its drawn grid and its legend, each entry with its place."""

import re
import unicodedata
from itertools import takewhile
from typing import NamedTuple

from jointnlg import limits
from jointnlg.errors import WorldError
from jointnlg.language.meanings import COLOURS
from jointnlg.language.parsing import as_spoken, name_fault
from jointnlg.world.grid import Cell, cell_at, position

VERSION = 1
WALLS, FLOOR, DOORWAY_MARK, GOAL_MARK, ARROWS = "# \u00a0", ".", "+", "*", "^>v<"
BUILT_IN = WALLS + FLOOR + DOORWAY_MARK + GOAL_MARK + ARROWS

_HEADING = re.compile(r"(map|legend)\s*:|version\s*[:=]?\s*(\d{1,9})", re.IGNORECASE)
_ENTRY = re.compile(r"(\s*)(\S)\s*[=:]\s*(.*)")
_BUTTON = re.compile(r"(\w+) button(?:,? (?:opens|switches off) (.+))?", re.IGNORECASE)
_SAFE = re.compile(r"safe,? opened by (.+)", re.IGNORECASE)


class Spot(NamedTuple):
    origin: str
    line: int
    column: int

    def error(self, problem: str) -> WorldError:
        return WorldError(f"{self.origin}, line {self.line}, column {self.column}: {problem}")


class Entry(NamedTuple):
    spot: Spot
    kind: str  # room, landmark, door, alarm, button or safe
    name: str = ""  # as typed, or a button's colour
    refers: tuple[str, ...] = ()  # the symbols that a button clears, or those of the safe's code


class Drawing(NamedTuple):
    symbols: dict[Cell, str]  # all but walls, in reading order
    legend: dict[str, Entry]
    corner: Spot  # where the grid begins

    def spot(self, cell: Cell) -> Spot:
        (origin, line, column), (x, y) = self.corner, position(cell)
        return Spot(origin, line + y, column + x)


def read_drawing(text: str, origin: str) -> Drawing:
    sections: dict[str, list[tuple[int, str]]] = {}
    lines: list[tuple[int, str]] | None = None
    for number, line in enumerate(unicodedata.normalize("NFC", text).split("\n"), 1):
        spot, heading = Spot(origin, number, 1), _HEADING.fullmatch(line.strip())
        if heading and heading[2]:
            if int(heading[2]) != VERSION:
                raise spot.error(f"this release reads version {VERSION}. Upgrade jointnlg.")
        elif heading:
            if heading[1].lower() in sections:
                raise spot.error(f"this is a second {line.strip()!r}. Keep one.")
            lines = sections[heading[1].lower()] = []
        elif line.strip() and not line.lstrip().startswith("//"):
            if lines is None:
                raise spot.error("put a line 'map:' above the grid, and // before a comment.")
            lines.append((number, line.rstrip()))
    if not sections.get("map"):
        raise WorldError(f"{origin} has no grid. Draw one below a line 'map:'.")
    legend: dict[str, Entry] = {}
    for number, line in sections.get("legend", ()):
        symbol, entry = _entry(line, Spot(origin, number, 1))
        if legend.setdefault(symbol, entry) is not entry:
            raise entry.spot.error(f"line {legend[symbol].spot.line} already explains {symbol!r}.")
    return _grid(sections["map"], legend, origin)


def _grid(lines: list[tuple[int, str]], legend: dict[str, Entry], origin: str) -> Drawing:
    """An indentation that all lines share is no part of the grid. A short line ends in wall."""
    columns = zip(*(line for _, line in lines), strict=False)
    indent = len([*takewhile(lambda each: len({*each}) == 1 and each[0].isspace(), columns)])
    drawing = Drawing({}, legend, Spot(origin, lines[0][0], indent + 1))
    for y, (number, line) in enumerate(lines):
        if number != lines[0][0] + y:
            gap = Spot(origin, lines[y - 1][0] + 1, 1)
            raise gap.error(
                "this line inside the grid could be a wall or nothing. Draw # or remove it."
            )
        for x, symbol in enumerate(line[indent:]):
            if symbol == "\t":
                problem = "a tab could stand for any number of cells. Use spaces or #."
            elif x >= limits.WORLD_SIDE or y >= limits.WORLD_SIDE:
                problem = f"a map has at most {limits.WORLD_SIDE} cells a side."
            elif symbol in BUILT_IN or symbol in legend:
                if symbol not in WALLS:
                    drawing.symbols[cell_at(x, y)] = symbol
                continue
            else:
                problem = f"unknown symbol {symbol!r}. Explain it below 'legend:', as in "
                problem += f"'{symbol} = lamp'."
            raise drawing.spot(cell_at(x, y)).error(problem)
    return drawing


def _entry(line: str, spot: Spot) -> tuple[str, Entry]:
    found = _ENTRY.fullmatch(line)
    if found is None or not found[3]:
        raise spot.error("write a line of the legend as one character, '=' and what it is.")
    symbol, spot = found[2], spot._replace(column=len(found[1]) + 1)
    if symbol in BUILT_IN:
        raise spot.error(f"{symbol!r} has a fixed meaning. Choose another symbol.")
    words = " ".join(found[3].partition("//")[0].split())
    if words.lower() in ("door", "alarm"):
        return symbol, Entry(spot, words.lower())
    if safe := _SAFE.fullmatch(words):
        return symbol, Entry(spot, "safe", "", _symbols(safe[1]))
    if button := _BUTTON.fullmatch(words):
        if button[1].lower() not in COLOURS:
            raise spot.error(
                f"a button is one of {', '.join(COLOURS)}, and not {button[1]}. "
                f"For a mere landmark, write 'landmark {words}'."
            )
        return symbol, Entry(spot, "button", button[1].lower(), _symbols(button[2] or ""))
    kind, _, name = words.partition(" ")
    if kind.lower() not in ("room", "landmark") or not name:
        kind, name = "landmark", words
    name = re.sub(r"^the\s+", "", name, flags=re.IGNORECASE)
    if fault := name_fault(as_spoken(name)):
        raise spot._replace(column=found.start(3) + 1).error(fault)
    return symbol, Entry(spot, kind.lower(), name)


def _symbols(words: str) -> tuple[str, ...]:
    return tuple(word for word in words.replace(", ", " ").split() if word not in ("and", "then"))
