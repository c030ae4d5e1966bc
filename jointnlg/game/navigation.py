"""The state of one game: where the follower is, and how many turns have been used."""

from typing import Self

from jointnlg.errors import SettingsError
from jointnlg.game.route import Route, plan
from jointnlg.game.task import Task
from jointnlg.storage import Json
from jointnlg.world.grid import NOWHERE, Cell, Pose
from jointnlg.world.view import View


class Game:
    """A walk to a cell."""

    def __init__(self, task: Task, turns_per_leg: int) -> None:
        if task.start.heading not in range(4):
            raise SettingsError(f"the heading must be 0, 1, 2 or 3, not {task.start.heading!r}.")
        self.task, self.turns_per_leg = task, turns_per_leg
        self.world, self.goal, self.pose = task.world, task.goal, task.start
        self._routes: dict[Pose, Route] = {}
        self._views: dict[Pose, View] = {}
        self.heeded: frozenset[Cell] = frozenset()  # alarms that the follower has been warned of
        self.tripped: Pose | None = None  # on the alarm that lost the game
        self.turns = 0
        self._begin()
        self.visited = self.visiting(frozenset(), task.start)
        self.limit = turns_per_leg * self.route(task.start).legs

    def _begin(self) -> None:
        self.distances = self.world.distances(
            [self.goal] if self.goal in self.world.area_of else []
        )
        if not self.distances.get(self.pose.cell):
            raise SettingsError(
                "the goal must be a cell that the start leads to, and not the start."
            )

    @property
    def arrived(self) -> bool:
        return self.pose.cell == self.goal

    @property
    def over(self) -> bool:
        """Won or lost. Running out of turns is the dialogue's business."""
        return self.arrived or self.tripped is not None

    def share_done(self) -> float:
        return 1 - self.distances[self.pose.cell] / self.distances[self.task.start.cell]

    def view(self) -> View:
        return self.view_from(self.pose, self.visited, self.heeded)

    def view_from(self, pose: Pose, visited: frozenset[int], heeded: frozenset[Cell]) -> View:
        """A follower who fails stays where it was, so views are kept."""
        view = self._views.get(pose)
        if (
            not view
            or (view.visited, view.heeded) != (visited, heeded)
            or view.world is not self.world
        ):
            view = self._views[pose] = View(self.world, pose, visited, heeded)
        return view

    def route(self, pose: Pose) -> Route:
        return self._routes.get(pose) or plan(self.world, pose, self.distances, self._routes)

    def visiting(self, visited: frozenset[int], pose: Pose) -> frozenset[int]:
        """The areas that one has stopped in, after a stop at this pose."""
        area = self.world.area_of[pose.cell]
        return visited if area == NOWHERE or area in visited else visited | {area}

    def move(self, moves: str) -> None:
        if moves:
            self.pose = self.world.walk(self.pose, moves)
            self.visited = self.visiting(self.visited, self.pose)

    def to_json(self) -> Json:
        return {
            "task": self.task.to_json(),
            "turns_per_leg": self.turns_per_leg,
            "pose": self.pose.to_json(),
            "visited": sorted(self.visited),
            "turns": self.turns,
        }

    @classmethod
    def from_json(cls, body: Json) -> Self:
        game = cls(Task.from_json(body["task"]), body["turns_per_leg"])
        game._restore(body)
        return game

    def _restore(self, body: Json) -> None:
        self.pose, self.turns = Pose.from_json(body["pose"]), body["turns"]
        self.visited = frozenset(body["visited"])
