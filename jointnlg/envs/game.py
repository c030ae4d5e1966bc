"""The state of one game: where the follower is, and how many turns have been used."""

from jointnlg.envs.route import Route, plan
from jointnlg.envs.view import View
from jointnlg.envs.world import NOWHERE, Pose, Task, World, cell_at, position
from jointnlg.errors import SettingsError
from jointnlg.storage import Json


class Game:
    def __init__(self, task: Task, turns_per_leg: int) -> None:
        self.task, self.world, self.turns_per_leg = task, task.world, turns_per_leg
        self.distances = self.world.distances(
            [task.goal] if task.goal in self.world.area_of else []
        )
        if not self.distances.get(task.start.cell):
            raise SettingsError(
                "the goal must be a cell that the start leads to, and not the start."
            )
        if task.start.heading not in range(4):
            raise SettingsError(f"the heading must be 0, 1, 2 or 3, not {task.start.heading!r}.")
        self._routes: dict[Pose, Route] = {}
        self.pose = task.start
        self.visited = self.visiting(frozenset(), task.start)
        self.turns = 0
        self.limit = turns_per_leg * self.route(task.start).legs

    @property
    def arrived(self) -> bool:
        return self.pose.cell == self.task.goal

    def view(self) -> View:
        return View(self.world, self.pose, self.visited)

    def route(self, pose: Pose) -> Route:
        route = self._routes.get(pose)
        if route is None:
            route = self._routes[pose] = plan(self.world, pose, self.distances)
        return route

    def visiting(self, visited: frozenset[int], pose: Pose) -> frozenset[int]:
        """The areas that one has stopped in, after a stop at this pose."""
        area = self.world.area_of[pose.cell]
        return visited if area == NOWHERE or area in visited else visited | {area}

    def move(self, moves: str) -> None:
        self.pose = self.world.walk(self.pose, moves)
        self.visited = self.visiting(self.visited, self.pose)

    def to_json(self) -> Json:
        return {
            "world": self.world.to_json(),
            "start": [*position(self.task.start.cell), self.task.start.heading],
            "goal": list(position(self.task.goal)),
            "turns_per_leg": self.turns_per_leg,
            "pose": [*position(self.pose.cell), self.pose.heading],
            "visited": sorted(self.visited),
            "turns": self.turns,
        }

    @classmethod
    def from_json(cls, body: Json) -> "Game":
        start, pose = (
            Pose(cell_at(x, y), heading) for x, y, heading in (body["start"], body["pose"])
        )
        task = Task(World.from_json(body["world"]), start, cell_at(*body["goal"]))
        game = cls(task, body["turns_per_leg"])
        game.pose, game.visited, game.turns = pose, frozenset(body["visited"]), body["turns"]
        return game
