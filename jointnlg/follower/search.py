"""How the follower settles on readings: a best-first search that is carried out on foot.

A guess is a pose in which the first so many commands may have left the follower. It costs the
flaws of the options that led to it, each with random noise, so that taking the cheapest is a draw.
The follower must stand at a guess to see how the words go on from there. So if the next words fit
badly and an earlier guess has become the cheapest, it walks back.
"""

from collections.abc import Callable
from heapq import heappop, heappush
from itertools import count
from math import log
from random import Random
from typing import Any, NamedTuple

from jointnlg.follower.interpreter import READING, SEARCH, SKIP, Interpreter, Option
from jointnlg.follower.trail import Trail
from jointnlg.language.commands import Command
from jointnlg.world.grid import NOWHERE, Pose, is_walk
from jointnlg.world.view import View

MOST_OPTIONS = 50_000  # that it weighs in one turn or text before it stops going back
_EULER = 0.5772  # the mean of Gumbel's distribution


class Manner(NamedTuple):
    """The settings of the same names in ``FollowerSettings``."""

    temperature: float
    tolerance: float
    patience: int


class _Guess(NamedTuple):
    total: float
    done: int  # commands
    pose: Pose
    option: Option | None  # that led here
    parent: "_Guess | None"
    checked: bool  # the option's cost is known


def _gumbel(scale: float, rng: Random) -> Callable[[], float]:
    """Return a source of noise with mean 0, under which the least cost is a draw by exp(-cost)."""
    uniform = rng.random
    return (lambda: scale * (log(1e-12 - log(1 - uniform())) + _EULER)) if scale else lambda: 0.0


class Search:
    """Carries out the commands of one turn or one text, in one world."""

    def __init__(
        self, interpreter: Interpreter, manner: Manner, rng: Random, view: View, oriented: bool
    ) -> None:
        self.interpreter, self.manner = interpreter, manner
        self._noise = _gumbel(manner.temperature, rng)
        self.trail, self._first = Trail(view.world, view.pose), view
        self._commands: list[Command] = []
        self._tables: list[dict[tuple[Pose, int], list[Option]]] = []
        self._open: list[tuple[float, int, tuple[Any, ...]]] = []  # rank, order, and a guess
        self._tried: set[tuple[int, Pose]] = set()
        self._walked: set[tuple[Pose, str]] = set()
        self._order, self._weighed, self._searched = count(), 0, 0
        self._patient, self._oriented = manner.patience > 0, oriented
        self._best = _Guess(0.0, 0, view.pose, None, None, True)  # of those that have done most

    def follow(self, command: Command) -> tuple[str, bool]:
        """Carry out a command. Return the moves, and whether it was not passed over."""
        self._begin(command)
        while self._open:
            if self._patient and self._is_weary():
                self._patient = False
                self._open.clear()
                self._expand(self._best)
            guess = _Guess(*heappop(self._open)[2])
            if (guess.done, guess.pose) in self._tried or not self._walk(guess):
                continue
            if not guess.checked:
                self._check(guess)
                continue
            self._tried.add((guess.done, guess.pose))
            if guess.done == len(self._commands):
                self._best = guess
                break
            if guess.done == self._best.done and guess.total < self._best.total:
                self._best = guess
            self._expand(guess)
        else:
            self._best = self._best._replace(done=len(self._commands), option=None)
        self.trail.go_to(*self._best.pose)
        moves, self.trail.moves, option = self.trail.moves, "", self._best.option
        return moves, option is not None and option.kind != SKIP

    def note(self, command: Command, moves: str) -> None:
        """Take these moves as what was done for a command. Its readings stay open to go back to."""
        self._begin(command)
        least = min(each.cost for each in self._options(self._best, 0))
        self.trail.make(moves)
        self.trail.moves, done, before = "", len(self._commands), self._best
        self._best = _Guess(before.total + least, done, self.trail.pose, None, before, True)
        self._tried.add((done, self.trail.pose))

    def _begin(self, command: Command) -> None:
        self._commands.append(command)
        self._tables.append(self.interpreter.table(command))
        if not self._patient:
            self._open.clear()
        if self._oriented or len(self._commands) > 1:
            self._expand(self._best)
            return
        for heading in range(4):
            pose = Pose(self._best.pose.cell, heading)
            self._expand(self._best._replace(total=self._noise(), pose=pose))

    def _is_weary(self) -> bool:
        wasted = self.trail.retraced + self._searched
        return wasted >= self.manner.patience or self._weighed > MOST_OPTIONS

    def _options(self, guess: _Guess, reach: int) -> list[Option]:
        table = self._tables[guess.done]
        if (guess.pose, reach) not in table:
            command, view = self._commands[guess.done], self._view(guess)
            table[guess.pose, reach] = self.interpreter.options(command, view, reach)
        return table[guess.pose, reach]

    def _view(self, guess: _Guess) -> View:
        """Return the view at a guess, for someone who came by the guesses before it."""
        first, areas, step = self._first, set(), guess if self._first.world.areas else None
        while step:
            areas.add(first.world.area_of[step.pose.cell])
            step = step.parent
        return View(first.world, guess.pose, (areas - {NOWHERE}) | first.visited, first.heeded)

    def _expand(self, guess: _Guess) -> None:
        """Open the guesses that go on from this one. Most are never tried, so they stay tuples."""
        options, noise = self._options(guess, 0), self._noise
        self._weighed += len(options)
        total, tolerance, tried = guess.total, self.manner.tolerance, self._tried
        paid = self.interpreter.weights["search"] if guess.option and guess.option.searching else 0
        for option in options:
            done = guess.done + (option.kind != SEARCH)
            if (done, option.end) not in tried and (self._patient or done > guess.done):
                drawn = total + option.cost + noise() - (paid and paid * option.searching)
                fields = drawn, done, option.end, option, guess, not option.unsure
                heappush(self._open, (drawn - tolerance * done, next(self._order), fields))

    def _walk(self, guess: _Guess) -> bool:
        """Walk whatever is new of the way to a guess. Tell whether that could be done."""
        assert guess.parent is not None
        assert guess.option is not None
        trail, start, moves = self.trail, guess.parent.pose, guess.option.moves
        if self._first.heeded and self._first.at(start).short_of_alarms(moves) != moves:
            return False
        if ("B" in moves or not is_walk(moves)) and guess.done == len(
            self._commands
        ):  # backwards, or a press
            if possible := trail.go_to(*start):
                trail.make(moves)
            return possible
        if trail.world.walk(start, moves).cell == start.cell or (start, moves) in self._walked:
            return True
        cells = trail.see(start, moves)
        fresh = [cell for cell in cells if cell not in trail.trodden]
        if fresh and not self.manner.patience and trail.pose.cell not in (start.cell, *cells):
            return False  # it only walks on, and tries no second way
        self._walked.add((start, moves))
        self._searched += len(fresh) * (guess.option.kind == SEARCH)
        return all(map(trail.go_to, fresh))

    def _check(self, guess: _Guess) -> None:
        """Weigh an option again, now that its way has been walked."""
        assert guess.parent is not None
        assert guess.option is not None
        moves = guess.option.moves
        options = self._options(guess.parent, moves.count("F"))
        self._weighed += len(options)
        if found := [each for each in options if (each.moves, each.kind) == (moves, READING)]:
            option = min(found)
            total = guess.total - guess.option.cost + option.cost
            rank = total - self.manner.tolerance * guess.done
            checked = guess._replace(total=total, option=option, checked=True)
            heappush(self._open, (rank, next(self._order), checked))
