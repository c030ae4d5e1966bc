"""A game and its dialogue as text."""

from collections.abc import Mapping, Sequence
from itertools import groupby, repeat
from string import ascii_lowercase
from typing import NamedTuple

from jointnlg.dialogue.engine import UNHEARD, Exchange
from jointnlg.language.speaking import speak_turn
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import (
    BUTTON,
    DELTAS,
    LIFT,
    STAIRS,
    Cell,
    World,
    cell_at,
    floor_of,
    position,
)

_ARROWS = "^>v<"
_JOINING = {STAIRS: "%", LIFT: "@"}  # after the landmark's letter
_REACTIONS = {
    "perform": "does it",
    "astray": "takes it another way",
    "undesired": "does something else",
    "hesitate": "hesitates",
    "help": "asks for help",
}


class Turn(NamedTuple):
    words: str
    reactions: Sequence[str]

    @property
    def outcome(self) -> str:
        heard = [each for each in self.reactions if each != UNHEARD]
        return "; ".join(
            _REACTIONS[each] for each in (heard[:1] if {*heard} == {"perform"} else heard)
        )


def turns_of(log: Sequence[Exchange]) -> list[Turn]:
    groups = (list(group) for _, group in groupby(log, key=lambda exchange: exchange.turn))
    return [
        Turn(speak_turn([each.said.instruction for each in group]), [e.reaction for e in group])
        for group in groups
    ]


def draw_turns(turns: Sequence[Turn]) -> str:
    return "\n".join(
        f"{n:2}. {turn.words}\n      [{turn.outcome}]" for n, turn in enumerate(turns, 1)
    )


def draw_map(game: Game, trail: Sequence[Cell] = (), as_typed: bool = False) -> str:
    """Draw the map with north at the top, and a legend. A room's number stands in it.

    Names are in lower case, unless ``as_typed`` asks for the spelling of the world's file.
    """
    task, pose = game.task, game.tripped or game.pose
    world = task.world
    if type(world) is not World:
        return _in_words(game)
    spell = world.spelling if as_typed else str
    symbols = ascii_lowercase.replace("v", "").replace("o", "" if trail else "o")
    letters = {name: symbols[n % len(symbols)] for n, name in enumerate(world.names()[0])}
    marks = {cell: "+" if cell in game.world.area_of else "=" for cell in world.doorways}
    marks |= dict.fromkeys(trail, "o")
    marks |= {cell: letters[landmark.name] for cell, landmark in world.landmarks.items()}
    for cell, link in world.connections.items():
        marks[cell] += _JOINING[link.kind]
    marks |= {
        cell: each.colour[:2].title()
        for cell, each in world.controls.items()
        if each.noun == BUTTON
    }
    marks |= dict.fromkeys(game.world.alarms, "!")
    marks |= {task.goal: "*", pose.cell: _ARROWS[pose.heading]}
    rooms: list[str] = []
    for index, area in enumerate(world.areas):
        if area.name is not None:
            is_number = as_typed and area.name[:1].isdigit()
            rooms.append(f"{len(rooms) + 1}{' = ' if is_number else ' '}{spell(area.name)}")
            free = [cell for cell in world.cells_of[index] if cell not in marks]
            marks |= dict.fromkeys(free[:1], str(len(rooms)))
    goal = world.area(task.goal) if task.to_room else world.landmarks.get(task.goal)
    key = f"{_ARROWS[pose.heading]} follower, * goal"
    key += f" ({spell(goal.name)})" if goal and goal.name else ""
    kinds = {link.kind for link in world.connections.values()}
    key += "".join(f", {mark} {kind}" for kind, mark in _JOINING.items() if kind in kinds)
    key += ", + doorway" * bool(world.doorways) + ", o the way" * bool(trail)
    key += ", = closed door, ! alarm, Re red button, and so on" * bool(task.puzzle)
    things = ", ".join(f"{letter} {spell(name)}" for name, letter in letters.items())
    return "\n".join(filter(None, [*_tiles(world, marks), key, ", ".join(rooms), things]))


def _in_words(game: Game) -> str:
    """Say where the follower and the goal are in a floor plan, which has no tiles to draw."""
    world, places = game.world, []
    for cell in (game.pose.cell, game.goal):
        area, floor = world.area(cell), world.floor_names[world.floor(cell)]
        places.append(f"{world.spelling(area.name or area.noun)}, {world.spelling(floor)}")
    return (
        "A floor plan has no text map. `instruct --picture` draws a way through it.\n"
        "follower: {}; goal: {}".format(*places)
    )


def _tiles(world: World, marks: Mapping[Cell, str]) -> list[str]:
    """Draw the floors one below the other in the order of a world file, each under its name.

    A maze is drawn at twice the size, so that its walls have tiles of their own.
    """
    scale = 2 if world.is_maze else 1
    floor = {scale * cell: marks.get(cell, ".").ljust(2) for cell in world.area_of}
    for cell in world.area_of if world.is_maze else ():
        floor |= {2 * cell + DELTAS[h]: "  " for h in range(4) if world.step(cell, h) is not None}
    widened = {cell + step for cell in floor for step in (-1, 0, 1)}
    tiles = {cell + step: "##" for cell in widened for step in (DELTAS[0], 0, DELTAS[2])} | floor
    xs = [position(cell)[0] for cell in widened]
    left, width, lines = min(xs), max(xs) - min(xs) + 1, []
    for level, group in groupby(sorted(floor), floor_of):
        cells = list(group)
        if world.floor_names:
            lines.append(f"{world.spelling(world.floor_names[level])}:")
        for y in range(position(cells[0])[1] - 1, position(cells[-1])[1] + 2):
            row = range(first := cell_at(left, y, level), first + width)
            lines.append("".join(map(tiles.get, row, repeat("  "))).rstrip())
    return lines
