"""A game and its dialogue as text."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from jointnlg.dialogue.engine import UNHEARD, Exchange
from jointnlg.game.navigation import Game
from jointnlg.language.speaking import speak_turn
from jointnlg.world.grid import BUTTON, DELTAS, Cell, World, cell_at, position

_ARROWS = "^>v<"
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


def draw_map(game: Game, trail: Sequence[Cell] = ()) -> str:
    """The map with north at the top, and a legend. A room's number stands on its floor."""
    task, pose = game.task, game.tripped or game.pose
    world = task.world
    symbols = ascii_lowercase.replace("v", "").replace("o", "" if trail else "o")
    letters = {name: symbols[n % len(symbols)] for n, name in enumerate(world.names()[0])}
    marks = {cell: "+" if cell in game.world.area_of else "=" for cell in world.doorways}
    marks |= dict.fromkeys(trail, "o")
    marks |= {cell: letters[landmark.name] for cell, landmark in world.landmarks.items()}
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
            rooms.append(f"{len(rooms) + 1} {area.name}")
            free = [cell for cell, n in world.area_of.items() if n == index and cell not in marks]
            marks |= dict.fromkeys(sorted(free)[:1], str(len(rooms)))
    goal = world.landmarks.get(task.goal)
    key = f"{_ARROWS[pose.heading]} follower, * goal{f' ({goal.name})' if goal else ''}"
    key += ", + doorway" * bool(world.doorways) + ", o the way" * bool(trail)
    key += ", = closed door, ! alarm, Re red button, and so on" * bool(task.puzzle)
    things = ", ".join(f"{letter} {name}" for name, letter in letters.items())
    return "\n".join(filter(None, [*_tiles(world, marks), key, ", ".join(rooms), things]))


def _tiles(world: World, marks: Mapping[Cell, str]) -> list[str]:
    """A maze is drawn at twice the size, so that its walls have tiles of their own."""
    scale = 2 if world.is_maze else 1
    floor = {scale * cell: marks.get(cell, ".") for cell in world.area_of}
    for cell in world.area_of if world.is_maze else ():
        floor |= {2 * cell + DELTAS[h]: " " for h in range(4) if world.step(cell, h) is not None}

    def tile(cell: Cell) -> str:
        if cell in floor:
            return floor[cell].ljust(2)
        around = (cell + row + column for row in (DELTAS[0], 0, DELTAS[2]) for column in (-1, 0, 1))
        return "##" if any(each in floor for each in around) else "  "

    xs, ys = zip(*map(position, floor), strict=True)
    return [
        "".join(tile(cell_at(x, y)) for x in range(min(xs) - 1, max(xs) + 2)).rstrip()
        for y in range(min(ys) - 1, max(ys) + 2)
    ]
