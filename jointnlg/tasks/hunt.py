"""GIVE's rules. The game is a chain of stages, and each ends at a button or at the trophy."""

from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import Json
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.route import Route, plan
from jointnlg.tasks.task import Task
from jointnlg.world.grid import HEED, USE, Cell, Pose, World, cells_from_json, cells_to_json
from jointnlg.world.puzzle import as_seen, barriers, solve
from jointnlg.world.survey import QUARTERS
from jointnlg.world.view import View


class Hunt(Game):
    """A button opens its doors and switches off its alarms for good. An active alarm loses the
    game. The code opens the safe, and any other press on the way resets it. The trophy wins.
    """

    def _begin(self) -> None:
        task = self.task
        assert task.puzzle is not None
        self.puzzle = puzzle = task.puzzle
        if (openers := solve(task.world, task.start.cell, task.goal, puzzle)) is None:
            raise SettingsError("no order of pressing the buttons leads to the code and the safe.")
        self._openers, self.stages = openers, [*openers, *puzzle.code, task.goal]
        self.standing, self.entered, self.won = barriers(puzzle), 0, False
        # The legs and the moves that are left after each stage.
        self._after = [(0, 0.0)]
        routes, pose, standing = [], task.start, self.standing
        for cell in self.stages:
            world = as_seen(task.world, task.goal, puzzle, standing, safe_open=True)
            way = plan(world, pose, world.distances([cell], pose.cell, world.alarms), {})
            routes.append(_to_control(world, pose, cell, way))
            pose = Pose(cell, world.controls[cell].wall)
            standing -= puzzle.effects.get(cell, frozenset())
        for route in routes[:0:-1]:
            self._after.insert(0, (self._after[0][0] + route.legs, self._after[0][1] + route.moves))
        self._aim()

    def _aim(self) -> None:
        """Take up the first stage that is not done."""
        puzzle, openers = self.puzzle, self._openers
        undone = (n for n, cell in enumerate(openers) if puzzle.effects[cell] & self.standing)
        self.stage = next(undone, len(openers) + self.entered)
        safe_open = self.entered == len(puzzle.code)
        self.world = as_seen(self.task.world, self.task.goal, puzzle, self.standing, safe_open)
        self.goal = self.stages[self.stage]
        self.distances = self.world.distances([self.goal], avoid=self.world.alarms)
        self._routes, self.code_begun = {}, 0 < self.entered < len(puzzle.code)

    def wins_at(self, pose: Pose) -> bool:
        return self.won

    def share_done(self) -> float:
        return self.stage / len(self.stages)

    def route(self, pose: Pose) -> Route:
        if self.won:
            return Route(0, 0, "goal", pose.cell)
        route = _to_control(self.world, pose, self.goal, super().route(pose))
        legs, moves = self._after[self.stage]
        return Route(route.legs + legs, route.moves + moves, *route[2:])

    def move(self, moves: str) -> None:
        """Make the moves. After an alarm, the pose is the last one before it."""
        for move in moves:
            if self.over:
                break
            if move == USE:
                self._use()
            elif move == HEED:
                self.heeded |= View(self.world, self.pose, self.visited).alarms
            elif (after := self.world.walk(self.pose, move)).cell in self.world.alarms:
                self.tripped = after
            else:
                self.pose = after
        self.visited = self.visiting(self.visited, self.pose)

    def _use(self) -> None:
        (cell, heading), code = self.pose, self.puzzle.code
        if cell not in self.world.controls or self.world.controls[cell].wall != heading:
            return
        if cell == self.task.goal:
            self.won = True
            return
        self.standing -= self.puzzle.effects.get(cell, frozenset())
        self.heeded &= self.standing
        if self.entered < len(code):
            self.entered = self.entered + 1 if cell == code[self.entered] else int(cell == code[0])
        self._aim()

    def to_json(self) -> Json:
        return super().to_json() | {
            "standing": cells_to_json(self.standing),
            "heeded": cells_to_json(self.heeded),
            "entered": self.entered,
            "won": self.won,
            "tripped": self.tripped and self.tripped.to_json(),
        }

    def _restore(self, body: Json) -> None:
        super()._restore(body)
        self.standing, self.heeded = (
            cells_from_json(body[name]) for name in ("standing", "heeded")
        )
        self.entered, self.won = body["entered"], body["won"]
        self.tripped = Pose.from_json(body["tripped"]) if body["tripped"] else None
        self._aim()


def _to_control(world: World, pose: Pose, cell: Cell, way: Route) -> Route:
    """Add one leg to the way, for facing the control and using it."""
    if pose.cell != cell:
        return Route(way.legs + 1, way.moves + 2, *way[2:])
    wall = world.controls[cell].wall
    moves = 1 + (pose.heading != wall)
    return Route(1, moves, "goal", cell, moves, QUARTERS[(wall - pose.heading) % 4])


def new_game(task: Task, turns_per_leg: int) -> Game:
    return (Game if task.puzzle is None else Hunt)(task, turns_per_leg)
