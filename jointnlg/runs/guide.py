"""A guide that gives the next words as its user moves, for a robot, a game or an app."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from random import Random
from typing import Literal

from jointnlg.core.arguments import checked
from jointnlg.core.errors import SettingsError
from jointnlg.runs.trips import Giver, Trip, arrival, trail_of, trip_from, words_of
from jointnlg.tasks.navigation import Game
from jointnlg.world.corridors import Corridors
from jointnlg.world.grid import COMPASS, Cell, Pose
from jointnlg.world.map_file import MapFile
from jointnlg.world.places import Place

Given = str | tuple[object, ...] | list[object]
_WRONG_WAY = "That is the wrong way."
# A way is about as good as the best if it is no more than a share, and some steps, longer.
DETOUR = 0.2
_STEPS_MORE = 3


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
    _best: Cell = 0  # where the user was last nearest to the goal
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
        game, is_wrong = self._game, False
        game.pose, game.visited = now, game.visiting(game.visited, now)
        if last and self._way and not self._is_done(now, last):
            is_wrong = not self._is_as_good(now.cell, game)
            if not is_wrong and self._keeps_quiet(now, last, game):
                return Advice("continue", "")
        (turn,), _ = self._giver.turns(game, self._familiar, self._rng, most=1)
        self._way, self._best = trail_of(game, turn), now.cell
        return self._say(f"{choice} {words_of(turn)}".strip(), is_wrong)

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

    def _is_done(self, now: Pose, last: Pose) -> bool:
        """One may end in another lane, or wait in the doorway or beside the landmark at the end."""
        world, start, end = self._plan.world, self._way[0], self._way[-1]
        if (
            now.heading == end.heading
            and now != start
            and self._corridors.are_abreast(end.cell, now.cell)
        ):
            return True
        before = [start, *self._way][-2].cell
        if now != last or now.cell != before or before in (end.cell, start.cell):
            return now == end
        return before in world.doorways or world.stands_by(before, end.cell)

    def _is_as_good(self, cell: Cell, game: Game) -> bool:
        """Tell whether a way through the cell, which never turns back, is about as short as any."""
        world, left, best = game.world, game.distances, self._best
        if self._is_told(cell) and left[cell] <= left[best]:
            return True
        if self._corridors.are_abreast(best, cell):
            return True
        if (gone := world.distances([cell], best).get(best)) is None:
            return True  # No walk leads here, so there is no move to blame.
        behind = {each for each, far in world.distances([best], cell).items() if far < gone}
        behind = {best} if gone <= 2 else behind - {cell}
        onward = world.distances(self._plan.cells(self._goals[0]), cell, behind).get(cell, math.inf)
        longest = (1 + DETOUR) * left[best] + _STEPS_MORE
        return gone + onward <= longest

    def _keeps_quiet(self, now: Pose, last: Pose, game: Game) -> bool:
        """The last words hold along their way. On another good way, new ones wait for progress."""
        world, left, cell, end = game.world, game.distances, now.cell, self._way[-1].cell
        if left[cell] < left[self._best] or self._corridors.are_abreast(self._best, cell):
            self._best = cell
        rooms = {world.area_of[p.cell] for p in self._way if world.area(p.cell).noun == "room"}
        if self._is_told(cell) or (world.area_of[cell] in rooms and left[cell] > left[end]):
            return True
        is_climbing = cell in world.connections and world.floor(cell) != world.floor(end)
        return now != last and (is_climbing or left[cell] >= left.get(last.cell, math.inf))

    def _is_told(self, cell: Cell) -> bool:
        """Tell whether the last words lead on from the cell, or from the lane beside it."""
        cells = (pose.cell for pose in self._way[:-1])
        return any(cell == each or self._corridors.are_abreast(each, cell) for each in cells)

    @cached_property
    def _corridors(self) -> Corridors:
        return Corridors(self._plan.world)
