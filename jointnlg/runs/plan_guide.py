"""The guide in a floor plan, whose user's position is measured, and so a little wrong.

It words the whole way once, and then only asks how far along that way each position lies. So the
words are true of the way, however the positions scatter round it.
"""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from numbers import Real
from typing import NamedTuple

import numpy as np

from jointnlg.core.errors import SettingsError
from jointnlg.dialogue.engine import Exchange
from jointnlg.runs.guide import Advice, Given, Guide
from jointnlg.runs.trips import trip_from, words_of
from jointnlg.world.map_file import XY
from jointnlg.world.plans.locating import locate
from jointnlg.world.plans.site import PlanMap

# All are in metres, and chosen for positions that are a metre or two out.
_SPACING = 0.5  # between the marks of a way
_ASIDE = 4.0  # from the way, within which a position is on it
_ASTRAY = 5.0  # beyond that, summed over the positions in a row, at which the user has left it
_BACK = 3.0  # by which the user may seem to fall back
_EARLY = 1.0  # before its place, at which an instruction is given
_STALE = 7.0  # after its place, beyond which it no longer holds
_LONGER = 3.0  # by which a new way must exceed the old one, for the user to have gone wrong
_OTHER_LEVEL = 2.0  # counted against a mark by the stairs that is on another level than the user
_LEAP, _FURTHEST_LEAP = 0.2, 4.0  # counted against a mark for each metre from the last, and at most


class _Mark(NamedTuple):
    x: float
    y: float
    along: float  # metres from the start. A climb adds none, so that the level decides.
    level: float
    lowest: float  # of its instruction's levels
    highest: float
    turn: int


class _Track:
    """A way with its words, and how far along it the user has come."""

    def __init__(self, plan: PlanMap, turns: Sequence[Sequence[Exchange]]) -> None:
        self.words, self.marks = list(map(words_of, turns)), list(_marks(plan, turns))
        self.starts = {mark.turn: mark for mark in reversed(self.marks)}
        self.said = 0  # turns
        self.come = self._last = self._astray = 0.0
        self.scatter = 0.0  # of the last few positions round the way
        self._columns = np.array(self.marks).T

    @property
    def length(self) -> float:
        return self.marks[-1].along

    @property
    def is_left(self) -> bool:
        return self._astray > _ASTRAY

    def follow(self, point: XY, level: float) -> _Mark | None:
        """Return the mark that a position stands for, or None if it is not on the way."""
        x, y, along, levels, lowest, highest, _ = self._columns
        gaps = np.hypot(x - point[0], y - point[1])
        gaps[(level < lowest) | (level > highest) | (along < self.come - _BACK)] = math.inf
        leaps = np.minimum(_LEAP * abs(along - self._last), _FURTHEST_LEAP)
        self._astray = max(self._astray + gaps.min() - _ASIDE, 0)
        if gaps.min() > _ASIDE:
            return None
        self._astray, self.scatter = 0, 0.8 * self.scatter + 0.2 * gaps.min()
        doubts = np.where(gaps > _ASIDE, math.inf, gaps + leaps + _OTHER_LEVEL * (levels != level))
        mark = self.marks[int(doubts.argmin())]
        self.come, self._last = max(self.come, min(mark.along, self._last)), mark.along
        return mark

    def was_better_than(self, new: "_Track") -> bool:
        """Tell whether the user did wrong to leave this way.

        A way that they never took up may have begun on the wrong side of a wall. Then they are
        wrong only if the new way leads back to where it began.
        """
        first = self.marks[0]
        leads_back = any(
            mark.level == first.level and math.dist(mark[:2], first[:2]) <= _ASIDE
            for mark in new.marks
        )
        is_longer = new.length > self.length - self.come + _LONGER
        return is_longer and (self.come > _STALE or leads_back)

    def due(self, along: float, level: float) -> str:
        """Return the words that begin by this point of the way, and have not been said."""
        first = self.said
        for turn in range(first, len(self.words)):
            if self.starts[turn].along <= along and self.starts[turn].level == level:
                self.said = turn + 1
        return " ".join(self.words[first : self.said])


def _marks(plan: PlanMap, turns: Sequence[Sequence[Exchange]]) -> Iterator[_Mark]:
    along = 0.0
    for turn, exchanges in enumerate(turns):
        for exchange in exchanges:
            start = exchange.said.start
            strides = list(plan.strides(start, exchange.moves))
            levels = [plan.level(cell) for cell in (start.cell, *(each.end for each in strides))]
            span = min(levels), max(levels)
            yield _Mark(*plan.point(start.cell), along, levels[0], *span, turn)
            for stride, (before, after) in zip(strides, pairwise(levels), strict=True):
                for one, other in pairwise(stride.line):
                    count = max(math.ceil(math.dist(one, other) / _SPACING), 1)
                    for x, y in np.linspace(one, other, count + 1)[1:].tolist():
                        along += math.dist(one, other) / count if before == after else 0
                        for level in {before, after}:
                            yield _Mark(x, y, along, level, *span, turn)


class PlanGuide(Guide):
    _plan: PlanMap
    _track: _Track | None = None
    _has_arrived = False

    def _advice(self, pose: Given) -> Advice:
        point, bearing, level = self._read(pose)
        if (track := self._track) is None:
            return self._lead_from(point, bearing, level)
        mark = track.follow(point, level)
        if track.is_left:
            return self._lead_from(point, bearing, level, track)
        # The more the positions scatter, the less one can wait for one at the very end.
        is_there = mark and track.length - mark.along <= _EARLY + 1.5 * track.scatter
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
        trip = trip_from(plan, cell, self._goals, self._step_free, bearing=bearing)
        turns, _ = self._giver.turns(trip.game, self._familiar, self._rng)
        track = self._track = _Track(plan, turns)
        self._has_arrived, words = False, track.due(0, plan.level(cell))
        is_wrong = left is not None and left.was_better_than(track)
        return self._say(f"{self._set_out(trip)} {words}".strip(), is_wrong)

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
