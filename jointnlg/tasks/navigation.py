"""The state of one game: where the follower is, and how many turns have been used."""

from typing import Self

from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import Json
from jointnlg.tasks.route import Route, plan
from jointnlg.tasks.task import Task
from jointnlg.world.grid import NOWHERE, Cell, Pose, World
from jointnlg.world.view import View


class Walk:
    """Someone who moves about a world, and what they have come to know of it."""

    def __init__(self, world: World, pose: Pose) -> None:
        self.world, self.pose = world, pose
        self.visited = self.visiting(frozenset(), pose)
        self.heeded: frozenset[Cell] = frozenset()  # alarms that the follower has been warned of
        self.tripped: Pose | None = None  # on the alarm that lost the game
        self._view: View | None = None

    def view(self) -> View:
        return self.view_from(self.pose, self.visited, self.heeded)

    def view_from(self, pose: Pose, visited: frozenset[int], heeded: frozenset[Cell]) -> View:
        """Return the view at a pose. The last is kept, since the follower usually needs it next."""
        view = self._view
        if not (
            view
            and view.world is self.world
            and (view.pose, view.visited, view.heeded) == (pose, visited, heeded)
        ):
            view = self._view = View(self.world, pose, visited, heeded)
        return view

    def visiting(self, visited: frozenset[int], pose: Pose) -> frozenset[int]:
        """Return the areas that one has stopped in, after a further stop at this pose."""
        area = self.world.area_of[pose.cell]
        return visited if area == NOWHERE or area in visited else visited | {area}

    def move(self, moves: str) -> None:
        if moves:
            self.pose = self.world.walk(self.pose, moves)
            self.visited = self.visiting(self.visited, self.pose)


class Game(Walk):
    """A walk to a goal, within a limit of turns."""

    code_begun = False  # whether a part of a safe's code has been entered

    def __init__(self, task: Task, turns_per_leg: int) -> None:
        if task.start.cell not in task.world.area_of:
            raise SettingsError(
                "the goal must be a cell that the start leads to: start on a floor."
            )
        super().__init__(task.world, task.start)
        self.task, self.turns_per_leg, self.goal, self.turns = task, turns_per_leg, task.goal, 0
        self._routes: dict[Pose, Route] = {}
        self._begin()
        self.limit = turns_per_leg * self.route(task.start).legs

    def _begin(self) -> None:
        world, goals = self.world, [self.goal] if self.goal in self.world.area_of else []
        if goals and self.task.to_room:
            goals = world.cells_of[world.area_of[self.goal]]
        self.distances = world.distances(goals)
        if not self.distances.get(self.pose.cell):
            raise SettingsError(
                "the goal must be a cell that the start leads to, and not the start."
            )

    def wins_at(self, pose: Pose) -> bool:
        return self.distances.get(pose.cell) == 0

    @property
    def arrived(self) -> bool:
        return self.wins_at(self.pose)

    @property
    def over(self) -> bool:
        """Whether the game is won or lost. The dialogue sees to the limit of turns."""
        return self.arrived or self.tripped is not None

    def share_done(self) -> float:
        return 1 - self.distances[self.pose.cell] / self.distances[self.task.start.cell]

    def route(self, pose: Pose) -> Route:
        return self._routes.get(pose) or plan(self.world, pose, self.distances, self._routes)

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
