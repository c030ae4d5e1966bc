"""A guide that gives the next words as its user moves, for a robot, a game or an app."""

import re
from dataclasses import dataclass
from random import Random
from typing import Literal

from jointnlg.agents.protocol import Instructor
from jointnlg.core.arguments import checked
from jointnlg.core.errors import SettingsError
from jointnlg.runs.directions import arrival, clear_turns, game_for, trail_of, words_of
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import COMPASS, Pose
from jointnlg.world.map_file import MapFile

_WRONG_WAY = "That is the wrong way."


@dataclass(frozen=True)
class Advice:
    """What a guide answers to a pose.

    Args:
        kind: ``"instruction"`` for the next words, ``"repair"`` for words after a wrong move,
            ``"arrival"`` at the goal, and ``"continue"`` while the last words still hold.
        words: What to say. They are empty for ``"continue"``.
    """

    kind: Literal["instruction", "repair", "arrival", "continue"]
    words: str


class Guide:
    """Leads one user to one goal. ``Run.guide`` makes it."""

    def __init__(
        self, instructor: Instructor, plan: MapFile, goal: str, familiar: bool, seed: int
    ) -> None:
        self._instructor, self._plan, self._goal, self._familiar = instructor, plan, goal, familiar
        self._cell, self._rng = plan.cell(goal), Random(seed)
        self._game: Game | None = None
        self._left = 0  # steps to the goal, at the last pose
        self._last: Pose | None = None
        self._way: list[Pose] = []  # the poses that the last words lead through

    @checked
    def update(self, pose: str | tuple[object, ...] | list[object]) -> Advice:
        """Tell the guide where its user is now. Any number of steps may lie between two calls.

        Args:
            pose: A place with a heading, as ``"3,4 facing east"``, or ``(x, y, heading)`` with a
                floor's number after it if there are several. A heading is a compass point, or a
                number of quarter turns clockwise from north, which is the top of the map.

        Returns:
            The next words, a repair, the arrival, or nothing while the user is on the way.
        """
        now, last = self._read(pose), self._last
        self._last = now
        if self._is_there(now):
            self._way = []
            return Advice("arrival", arrival(self._instructor, self._plan, self._goal))
        game = self._game = self._game or game_for(self._plan, now, self._goal)
        game.pose, game.visited = now, game.visiting(game.visited, now)
        left, wrong = game.distances[now.cell], False
        if self._way and now != self._way[-1] and not (now == last and self._stops_short(now)):
            if self._is_on_the_way(now, game):
                self._left = left
                return Advice("continue", "")
            wrong = left > min(self._left, game.distances[self._way[-1].cell])
        self._left = left
        turn = next(clear_turns(self._instructor, game, self._familiar, self._rng))
        self._way, words = trail_of(game, turn), words_of(turn)
        return Advice("repair", f"{_WRONG_WAY} {words}") if wrong else Advice("instruction", words)

    __call__ = update

    def _read(self, pose: str | tuple[object, ...] | list[object]) -> Pose:
        if isinstance(pose, str):
            return self._plan.pose(pose)
        headings = {**{str(n): name for n, name in enumerate(COMPASS)}, **{c: c for c in COMPASS}}
        parts = [str(each).lower().removesuffix(".0") for each in pose]
        heading = headings.get(parts[2]) if len(parts) in (3, 4) else None
        if heading is None or not all(re.fullmatch(r"-?\d+", n) for n in parts[:2] + parts[3:]):
            raise SettingsError(
                f"give the pose as (x, y, heading) or (x, y, heading, floor), not as {pose!r}. "
                f"The heading is 0 to 3, or one of {', '.join(COMPASS)}. The rest are whole "
                "numbers, so round a position to its cell."
            )
        return self._plan.pose(f"{','.join((*parts[:2], *parts[3:]))} facing {heading}")

    def _is_there(self, now: Pose) -> bool:
        """One has reached a room on entering it, and a landmark on standing next to it."""
        world, goal = self._plan.world, self._cell
        if self._plan.is_room(self._goal):
            return world.area_of[now.cell] == world.area_of[goal]
        return now.cell == goal or world.stands_by(now.cell, goal)

    def _stops_short(self, now: Pose) -> bool:
        """A person may stop in the doorway, or beside the landmark, that the words led to."""
        world, (before, end) = self._plan.world, (pose.cell for pose in (self._way * 2)[-2:])
        if now.cell != before or before in (end, self._way[0].cell):
            return False
        return before in world.doorways or world.stands_by(before, end)

    def _is_on_the_way(self, now: Pose, game: Game) -> bool:
        """The user may turn on the spot, and cross a room in any way that leads no further off."""
        world, left, cells = game.world, game.distances, [pose.cell for pose in self._way]
        if left[now.cell] > self._left:
            return False
        if now.cell in cells[:-1]:
            return True
        areas = {world.area_of[cell] for cell in cells if world.area(cell).kind == "room"}
        return world.area_of[now.cell] in areas and left[now.cell] > left[cells[-1]]
