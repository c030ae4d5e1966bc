"""What the follower is to do in a world."""

from dataclasses import dataclass
from random import Random

from jointnlg.core.storage import Json
from jointnlg.world.grid import Cell, Pose, World, cell_from_json, cell_to_json
from jointnlg.world.map_file import MapFile
from jointnlg.world.puzzle import Puzzle


@dataclass(frozen=True)
class Task:
    """The follower must be led from the start to the goal, which in a hunt is the safe's cell."""

    world: World
    start: Pose
    goal: Cell
    puzzle: Puzzle | None = None
    to_room: bool = False  # the destination is a room, and the goal is its middle

    @classmethod
    def from_map(cls, plan: MapFile, rng: Random) -> "Task":
        start, goal, to_room = plan.draw(rng)
        return cls(plan.world, start, goal, plan.puzzle, to_room)

    def to_json(self) -> Json:
        return {
            "world": self.world.to_json(),
            "start": self.start.to_json(),
            "goal": cell_to_json(self.goal),
            "puzzle": self.puzzle and self.puzzle.to_json(),
            "to_room": self.to_room,
        }

    @classmethod
    def from_json(cls, body: Json) -> "Task":
        world, start = World.from_json(body["world"]), Pose.from_json(body["start"])
        puzzle = Puzzle.from_json(body["puzzle"]) if body["puzzle"] else None
        return cls(world, start, cell_from_json(body["goal"]), puzzle, body.get("to_room", False))
