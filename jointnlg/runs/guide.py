"""A guide that gives the next words as its user moves, for a robot, a game or an app."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random
from typing import Literal

from jointnlg.core.arguments import checked
from jointnlg.core.errors import SettingsError
from jointnlg.runs.trips import Giver, Trip, arrival, trail_of, trip_from, words_of
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import COMPASS, Pose
from jointnlg.world.map_file import MapFile
from jointnlg.world.places import Place

Given = str | tuple[object, ...] | list[object]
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


class Guide(ABC):
    """Leads one user to one goal. ``Run.guide`` makes it."""

    def __init__(
        self, giver: Giver, plan: MapFile, goal: str, familiar: bool, step_free: bool, seed: int
    ) -> None:
        self._giver, self._plan, self._goals = giver, plan, plan.find(goal)
        self._familiar, self._step_free, self._rng = familiar, step_free, Random(seed)

    @checked
    def update(self, pose: Given) -> Advice:
        """Tell the guide where its user is now. Any number of steps may lie between two calls.

        Args:
            pose: In a floor plan, ``(longitude, latitude, bearing, level)``, with the bearing in
                degrees clockwise from north. In a grid, a place with a heading, as
                ``"3,4 facing east"``, or ``(x, y, heading)`` with a floor's number after it if
                there are several. A heading is a compass point, or a number of quarter turns
                clockwise from north, which is the top of the map.

        Returns:
            The next words, a repair, the arrival, or nothing while the user is on the way.
        """
        return self._advice(pose)

    __call__ = update

    @abstractmethod
    def _advice(self, pose: Given) -> Advice: ...

    def _arrival(self, goal: Place) -> Advice:
        names = self._giver.parser(self._plan.world).names
        return Advice("arrival", arrival(self._plan.world, goal, names))

    def _set_out(self, trip: Trip) -> str:
        """Keep to the trip's goal from now on, and say so if it is the nearest of several."""
        self._goals = [trip.chosen]
        return trip.choice(self._giver.parser(trip.plan.world).names)

    def _say(self, words: str, is_wrong: bool) -> Advice:
        if is_wrong:
            return Advice("repair", f"{_WRONG_WAY} {words}")
        return Advice("instruction", words)


class GridGuide(Guide):
    """Its user is in a cell, and faces one of four ways."""

    _game: Game | None = None
    _left = 0.0  # steps to the goal, at the last pose
    _last: Pose | None = None
    _way: Sequence[Pose] = ()  # the poses that the last words lead through

    def _advice(self, pose: Given) -> Advice:
        now, last, choice = self._read(pose), self._last, ""
        self._last = now
        for goal in self._goals:
            if self._is_at(now, goal):
                self._way = ()
                return self._arrival(goal)
        if self._game is None or now.cell not in self._game.distances:
            trip = trip_from(self._plan, now, self._goals, self._step_free)
            self._game, choice = trip.game, self._set_out(trip)
        game = self._game
        game.pose, game.visited = now, game.visiting(game.visited, now)
        left, wrong = game.distances[now.cell], False
        if self._way and now != self._way[-1] and not (now == last and self._stops_short(now)):
            if self._is_on_the_way(now, game):
                self._left = left
                return Advice("continue", "")
            wrong = left > min(self._left, game.distances[self._way[-1].cell])
        self._left = left
        (turn,), _ = self._giver.turns(game, self._familiar, self._rng, most=1)
        self._way = trail_of(game, turn)
        return self._say(f"{choice} {words_of(turn)}".strip(), wrong)

    def _read(self, pose: Given) -> Pose:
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

    def _is_at(self, now: Pose, goal: Place) -> bool:
        """One has reached a room on entering it, and a landmark on standing next to it."""
        world = self._plan.world
        if goal.is_room:
            return world.area_of[now.cell] == world.area_of[goal.cell]
        return now.cell == goal.cell or world.stands_by(now.cell, goal.cell)

    def _stops_short(self, now: Pose) -> bool:
        """A person may stop in the doorway, or beside the landmark, that the words led to."""
        world, (before, end) = (
            self._plan.world,
            (pose.cell for pose in [*self._way, *self._way][-2:]),
        )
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
