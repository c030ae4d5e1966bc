"""A game and its dialogue as text."""

from collections.abc import Sequence
from itertools import groupby
from string import ascii_lowercase

from jointnlg.envs.dialogue import UNHEARD, Exchange
from jointnlg.envs.world import DELTAS, Cell, Pose, Task, cell_at, position
from jointnlg.language.speaking import speak_turn

_ARROWS = "^>v<"
_REACTIONS = {
    "perform": "does it",
    "astray": "takes it another way",
    "undesired": "does something else",
    "hesitate": "hesitates",
    "help": "asks for help",
}


def draw_map(task: Task, pose: Pose) -> str:
    """The map with north at the top, and a legend. A room's number stands on its floor."""
    world = task.world
    names = sorted({landmark.name for landmark in world.landmarks.values()})
    letters = {name: ascii_lowercase.replace("v", "")[n % 25] for n, name in enumerate(names)}
    marks: dict[Cell, str] = dict.fromkeys(world.doorways, "+")
    marks |= {cell: letters[landmark.name] for cell, landmark in world.landmarks.items()}
    marks |= {task.goal: "*", pose.cell: _ARROWS[pose.heading]}
    rooms: list[str] = []
    for index, area in enumerate(world.areas):
        if area.name is not None:
            rooms.append(f"{len(rooms) + 1} {area.name}")
            free = [cell for cell, n in world.area_of.items() if n == index and cell not in marks]
            marks |= dict.fromkeys(sorted(free)[:1], str(len(rooms)))

    def tile(cell: Cell) -> str:
        if cell in world.area_of:
            return marks.get(cell, ".").ljust(2)
        around = (cell + row + column for row in (DELTAS[0], 0, DELTAS[2]) for column in (-1, 0, 1))
        return "##" if any(each in world.area_of for each in around) else "  "

    xs, ys = zip(*map(position, world.area_of), strict=True)
    lines = [
        "".join(tile(cell_at(x, y)) for x in range(min(xs) - 1, max(xs) + 2)).rstrip()
        for y in range(min(ys) - 1, max(ys) + 2)
    ]
    goal = world.landmarks.get(task.goal)
    key = f"{_ARROWS[pose.heading]} follower, * goal{f' ({goal.name})' if goal else ''}, + doorway"
    things = ", ".join(f"{letter} {name}" for name, letter in letters.items())
    return "\n".join(filter(None, [*lines, key, ", ".join(rooms), things]))


def draw_dialogue(log: Sequence[Exchange]) -> str:
    lines = []
    for turn, group in groupby(log, key=lambda exchange: exchange.turn):
        exchanges = list(group)
        reactions = [_REACTIONS[each.reaction] for each in exchanges if each.reaction != UNHEARD]
        if all(each.reaction == "perform" for each in exchanges):
            reactions = reactions[:1]
        lines.append(f"{turn:2}. {speak_turn([each.said.instruction for each in exchanges])}")
        lines.append(f"      [{'; '.join(reactions)}]")
    return "\n".join(lines)
