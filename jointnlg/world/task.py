"""What the follower is to do in a world."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from jointnlg.storage import Json
from jointnlg.world.grid import Cell, Pose, World, cell_at, cells_from_json, cells_to_json, position


class Puzzle(NamedTuple):
    """What the buttons of a treasure hunt do. The follower cannot see this."""

    effects: Mapping[Cell, frozenset[Cell]]  # by button, the doors and alarms that it clears
    doors: frozenset[Cell]  # doorways that begin closed
    alarms: frozenset[Cell]
    code: tuple[Cell, ...]  # the buttons that open the safe
    safe_wall: int

    def to_json(self) -> Json:
        return {
            "effects": [
                [*position(cell), cells_to_json(each)] for cell, each in self.effects.items()
            ],
            "doors": cells_to_json(self.doors),
            "alarms": cells_to_json(self.alarms),
            "code": [list(position(cell)) for cell in self.code],
            "safe_wall": self.safe_wall,
        }

    @classmethod
    def from_json(cls, body: Json) -> "Puzzle":
        effects = {cell_at(x, y): cells_from_json(each) for x, y, each in body["effects"]}
        code = tuple(cell_at(*xy) for xy in body["code"])
        return cls(
            effects,
            cells_from_json(body["doors"]),
            cells_from_json(body["alarms"]),
            code,
            body["safe_wall"],
        )


@dataclass(frozen=True)
class Task:
    """Where the follower starts, and the cell that it must be led to. In a hunt, the safe's."""

    world: World
    start: Pose
    goal: Cell
    puzzle: Puzzle | None = None

    def to_json(self) -> Json:
        return {
            "world": self.world.to_json(),
            "start": self.start.to_json(),
            "goal": list(position(self.goal)),
            "puzzle": self.puzzle and self.puzzle.to_json(),
        }

    @classmethod
    def from_json(cls, body: Json) -> "Task":
        world, start = World.from_json(body["world"]), Pose.from_json(body["start"])
        puzzle = Puzzle.from_json(body["puzzle"]) if body["puzzle"] else None
        return cls(world, start, cell_at(*body["goal"]), puzzle)
