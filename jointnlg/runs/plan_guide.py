"""The guide in a floor plan, whose user's position is measured, and so a little wrong.

It words the whole way once, and then only asks how far along that way each position lies. So the
words are true of the way, however the positions scatter round it.
"""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from numbers import Real
from statistics import fmean
from typing import NamedTuple

import numpy as np

from jointnlg.core.errors import SettingsError
from jointnlg.dialogue.engine import Exchange
from jointnlg.runs.guide import DETOUR, Advice, Given, Guide
from jointnlg.runs.trips import trip_from, words_of
from jointnlg.world.grid import LIFT, STAIRS, Cell
from jointnlg.world.map_file import XY
from jointnlg.world.places import Place
from jointnlg.world.plans import costs, shapes
from jointnlg.world.plans.locating import locate
from jointnlg.world.plans.site import PlanMap
from jointnlg.world.plans.walkways import FLIGHT

# All are in metres, and chosen for positions that are a metre or two out.
_SPACING = 0.5  # between the marks of a way
_SCATTER = 1.5  # the mean distance of positions from the way, until it has been measured
_ASIDE = 3.5  # from the way, plus the scatter, within which a position is on it
_ASTRAY = 5.0  # beyond that, summed over the positions in a row, at which the user has left it
_BACK = 4.0  # plus four times the scatter, by which one may fall back; twice that, facing on
_FAR = 12.0  # from the way, beyond which noise does not explain a position
_EARLY = 1.0  # before its place, at which an instruction is given
_STALE = 7.0  # after its place, beyond which it no longer holds
_LONGER = 3.0  # by which a new way must exceed the old one, for the user to have gone wrong
_ROUND = 8.0  # plus DETOUR of the rest, by which another way may be longer and still as good
_OTHER_LEVEL = 2.0  # counted against a mark by the stairs that is on another level than the user
_LEAP = 0.5  # counted against a mark for each metre that it is further than the user has moved
_FURTHEST_LEAP = 4.0  # the most that is counted so


class _Mark(NamedTuple):
    x: float
    y: float
    along: float  # metres from the start. A climb adds none, so that the level decides.
    level: float
    lowest: float  # of its instruction's levels
    highest: float
    turn: int
    bearing: float  # in which the way leads
    cell: Cell  # the last that it has come to


class _Track:
    """A way with its words, and how far along it the user has come."""

    def __init__(self, plan: PlanMap, turns: Sequence[Sequence[Exchange]]) -> None:
        self.words, self.marks = list(map(words_of, turns)), list(_marks(plan, turns))
        self.starts = {mark.turn: mark for mark in reversed(self.marks)}
        self.plan, self.said = plan, 0  # turns
        self.is_left = False
        self._last = self.marks[0]  # of the last position that was on the way
        self._point, self._gaps = self.marks[0][:2], deque([_SCATTER] * 2, maxlen=30)
        self._astray = self._fallen_back = 0.0
        self._columns = np.array(self.marks).T

    @property
    def length(self) -> float:
        return self.marks[-1].along

    @property
    def scatter(self) -> float:
        return fmean(self._gaps)

    def follow(self, point: XY, bearing: float, level: float) -> _Mark | None:
        """Return the mark that a position stands for, or None if it is not on the way."""
        x, y, along, levels, lowest, highest, *_ = self._columns
        gaps = np.hypot(x - point[0], y - point[1])
        gaps[(level < lowest) | (level > highest)] = math.inf
        aside, moved = _ASIDE + self.scatter, math.dist(point, self._point)
        if gaps.min() > aside:
            self._astray += gaps.min() - aside
            self.is_left = self._astray > _ASTRAY
            return None
        last = self._last.along
        leaps = np.clip(_LEAP * (abs(along - last) - moved), 0, _FURTHEST_LEAP)
        doubts = np.where(gaps > aside, math.inf, gaps + leaps + _OTHER_LEVEL * (levels != level))
        mark = self.marks[int(doubts.argmin())]
        self._fallen_back = max(self._fallen_back + min(last - mark.along, moved), 0)
        self._last, self._point, self._astray = mark, point, 0
        self._gaps.append(gaps.min())
        faces_on = abs(shapes.turn(mark.bearing, bearing)) < 120
        self.is_left = self._fallen_back > (_BACK + 4 * self.scatter) * (2 if faces_on else 1)
        return mark

    def was_better_than(self, new: "_Track") -> bool:
        """Tell whether the user did wrong to leave this way.

        A way that they never took up may have begun on the wrong side of a wall. Near it, they
        are wrong only if the new way leads straight back to it.
        """
        last, now, come = self._last, new.marks[0], self._last.along + self._fallen_back
        floors = abs(now.level - new.marks[-1].level) - abs(last.level - new.marks[-1].level)
        if new.length + FLIGHT * floors <= self.length - come + _LONGER:
            return False
        away = math.dist(now[:2], last[:2])
        if come > _STALE or away > _FAR or now.level != last.level:
            return True
        return any(m.along <= away and math.dist(m[:2], last[:2]) <= 2 * _EARLY for m in new.marks)

    def another_way(self, plan: PlanMap, cell: Cell, goal: Place) -> PlanMap | None:
        """Return the plan without the way back, if going on from the cell is about as good."""
        last = self._last
        first, final = last.along - _STALE, last.along + self._fallen_back + _STALE
        behind = {m.cell for m in self.marks if first <= m.along <= final and m.level == last.level}
        behind = {each for each in behind if each < len(plan.building.cells.points)}
        ahead = plan.avoiding(behind - {cell, *plan.cells(goal)})
        away = math.dist(plan.point(cell), last[:2]) + FLIGHT * abs(plan.level(cell) - last.level)
        usable = ahead.step_free if self.plan.world.step_free else ahead
        return ahead if _is_as_good((usable, cell), (self.plan, last.cell), goal, away) else None

    def by_the_stairs(self, plan: PlanMap, cell: Cell, goal: Place) -> PlanMap | None:
        """Return the plan without lifts, for one who is climbing stairs that are about as good."""
        links, level = plan.world.connections, plan.level(cell)
        flights = (c for c, link in links.items() if link.kind == STAIRS and plan.level(c) == level)
        is_by = any(math.dist(plan.spot(each), plan.point(cell)) <= _STALE for each in flights)
        is_nearer = abs(level - plan.level(goal.cell)) < abs(
            self._last.level - plan.level(goal.cell)
        )
        if not (is_by and is_nearer) or self.plan.world.step_free:
            return None
        stairs = plan.avoiding({each for each, link in links.items() if link.kind == LIFT})
        return stairs if _is_as_good((stairs, cell), (plan, cell), goal) else None

    def due(self, along: float, level: float) -> str:
        """Return the words that begin by this point of the way, and have not been said."""
        first = self.said
        for number in range(first, len(self.words)):
            if self.starts[number].along <= along and self.starts[number].level == level:
                self.said = number + 1
        return " ".join(self.words[first : self.said])


def _is_as_good(
    new: tuple[PlanMap, Cell], old: tuple[PlanMap, Cell], goal: Place, more: float = 0
) -> bool:
    """Compare the ways from two starts, of which the new one has cost some metres to reach."""
    metres, cost = [], []
    for plan, start in (new, old):
        if not (found := plan.nearest(start, [replace(goal, is_private=False)])):
            return False
        metres.append(found[0])
        cost.append(plan.world.distances(plan.cells(goal))[start])
    is_short = more + metres[0] <= (1 + DETOUR) * metres[1] + _ROUND
    return is_short and cost[0] < cost[1] + costs.LAST_RESORT


def _marks(plan: PlanMap, turns: Sequence[Sequence[Exchange]]) -> Iterator[_Mark]:
    along = 0.0
    for number, exchanges in enumerate(turns):
        for exchange in exchanges:
            start = exchange.said.start
            strides = list(plan.strides(start, exchange.moves))
            levels = [plan.level(cell) for cell in (start.cell, *(each.end for each in strides))]
            span = min(levels), max(levels)
            yield _Mark(
                *plan.point(start.cell), along, levels[0], *span, number, start.heading, start.cell
            )
            for stride, (before, after) in zip(strides, pairwise(levels), strict=True):
                for one, other in pairwise(stride.line):
                    count = math.ceil(math.dist(one, other) / _SPACING)
                    for x, y in np.linspace(one, other, count + 1)[1:].tolist():
                        along += math.dist(one, other) / count if before == after else 0
                        for level in {before, after}:
                            yield _Mark(
                                x,
                                y,
                                along,
                                level,
                                *span,
                                number,
                                shapes.bearing(one, other),
                                stride.start,
                            )
            end = plan.world.walk(start, exchange.moves)
            yield _Mark(
                *plan.point(end.cell), along, levels[-1], *span, number, end.heading, end.cell
            )


class PlanGuide(Guide):
    _plan: PlanMap
    _track: _Track | None = None
    _has_arrived = False

    def _advice(self, pose: Given) -> Advice:
        point, bearing, level = self._read(pose)
        if (track := self._track) is None:
            return self._lead_from(point, bearing, level)
        mark = track.follow(point, bearing, level)
        gap = self._plan.gap(point, level, self._goals[0])
        is_inside = self._has_arrived and gap <= _ASIDE + track.scatter  # The way ends at the door.
        if track.is_left and not is_inside:
            return self._lead_from(point, bearing, level, track)
        # The more the positions scatter, the less one can wait for one at the very end.
        near = min(_EARLY + 1.5 * track.scatter, _ASIDE) if gap else _STALE
        is_there = mark and track.length - mark.along <= near
        if self._has_arrived or (is_there and level == track.marks[-1].level):
            self._has_arrived, arrival = True, self._arrival(self._goals[0])
            is_fresh = track.said < len(track.words) and not _is_stale(track, track.length)
            rest = track.due(math.inf, level) if is_fresh else ""
            return Advice("arrival", f"{rest} {arrival.words}".strip())
        if mark and mark.turn >= track.said and _is_stale(track, mark.along):
            return self._lead_from(point, bearing, level)
        words = track.due(mark.along + _EARLY, level) if mark else ""
        return Advice("instruction" if words else "continue", words)

    def _lead_from(
        self, point: XY, bearing: float, level: float, left: _Track | None = None
    ) -> Advice:
        """Word a new way. It is a repair if the user did wrong to leave the last."""
        usable = self._plan.step_free if self._step_free else self._plan
        owners = {cell: goal for goal in self._goals for cell in usable.cells(goal)}
        plan, cell = locate(self._plan, point, level, owners, usable.world.distances(owners))
        for goal in self._goals:
            is_by = not goal.is_room and plan.level(goal.cell) == plan.level(cell)
            if owners.get(cell) is goal or (
                is_by and math.dist(plan.point(cell), plan.point(goal.cell)) <= _EARLY
            ):
                return self._arrival(goal)
        stairs = left and left.by_the_stairs(plan, cell, self._goals[0])
        choice, track = self._worded(stairs or plan, cell, bearing)
        is_wrong = left is not None and not stairs and left.was_better_than(track)
        if left and is_wrong and (ahead := left.another_way(plan, cell, self._goals[0])):
            (_, track), is_wrong = self._worded(ahead, cell, bearing), False
        self._track, self._has_arrived = track, False
        return self._say(f"{choice} {track.due(0, plan.level(cell))}".strip(), is_wrong)

    def _worded(self, plan: PlanMap, cell: Cell, bearing: float) -> tuple[str, _Track]:
        trip = trip_from(plan, cell, self._goals, self._step_free, bearing=bearing)
        turns, _ = self._giver.turns(trip.game, self._familiar, self._rng)
        return self._set_out(trip), _Track(plan.step_free if self._step_free else plan, turns)

    def _read(self, pose: Given) -> tuple[XY, float, float]:
        numbers = [float(each) for each in pose if isinstance(each, Real) and math.isfinite(each)]
        if not len(pose) == len(numbers) == 4:
            raise SettingsError(
                "in a floor plan, give the pose as four numbers, (longitude, latitude, bearing, "
                f"level), and not as {pose!r:.80}."
            )
        longitude, latitude, bearing, level = numbers
        return self._plan.plan.projection.to_metres(longitude, latitude), bearing, level


def _is_stale(track: _Track, along: float) -> bool:
    """Tell whether the place of the next words lies too far behind for them to hold."""
    return along - track.starts[track.said].along > _STALE
