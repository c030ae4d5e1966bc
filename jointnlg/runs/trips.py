"""A trip from one place to another, and the words for it, tried on a proofreader."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from random import Random
from threading import Lock

from jointnlg.agents.protocol import Instructor
from jointnlg.agents.rehearsal import rehearse
from jointnlg.core.errors import SettingsError, WorldError
from jointnlg.dialogue.engine import Exchange
from jointnlg.language.names import Names
from jointnlg.language.parsing import Parser, as_spoken
from jointnlg.language.speaking import FIRST, speak_turn
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.grid import Cell, Pose, World
from jointnlg.world.map_file import MapFile, split_facing
from jointnlg.world.places import Place, listed, plain_words

_TURNS_PER_LEG = 100  # what the proofreader asks about is dropped, so turns are free


@dataclass(frozen=True)
class Trip:
    """A walk to a place."""

    plan: MapFile  # as this walk meets it: perhaps without steps, or with a landmark at the goal
    game: Game
    start: Place
    chosen: Place  # the goal, as it was found by name
    goal: Place  # as the words lead to it
    among: Sequence[Place]  # all that the goal's name can mean
    notes: tuple[str, ...] = ()

    def arrival(self, names: Names) -> str:
        return arrival(self.plan.world, self.goal, names)

    def choice(self, names: Names) -> str:
        """Return a sentence which says that the goal is the nearest of several, if it is."""
        if len(self.among) == 1:
            return ""
        what, floor = phrase(self.chosen), as_spoken(self.chosen.floor)
        if self.chosen.is_room and "toilets" in (kind := self.chosen.category):
            what += f" ({kind})" * ("toilets" not in plain_words(what))  # It may be for one sex.
        where = f" on {names.phrase(floor)}" if len({each.floor for each in self.among}) > 1 else ""
        return f"The way leads to {what}{where}, the nearest of {len(self.among)}."


def phrase(place: Place) -> str:
    """Return a place's name as a noun phrase, whether or not the speaker knows it."""
    return Names({"room" * place.is_room: [place.name]}, {}).phrase(place.name)


def arrival(world: World, goal: Place, names: Names) -> str:
    """Return a sentence that tells someone at the goal where they are."""
    if goal.name:
        return f"You are {'in' if goal.is_room else 'at'} {phrase(goal)}."
    landmark = world.landmarks.get(goal.cell)
    return f"You are at {names.phrase(landmark.name)}." if landmark else "You have arrived."


def trip_between(plan: MapFile, start: str, goal: str, step_free: bool) -> Trip:
    """Set up the walk between two places. In a plan, the start too may be the best of several."""
    name, quarters = split_facing(start)
    if plan.is_grid:
        pose = plan.pose(start)
        is_free = quarters is None and pose != plan.start
        at = pose.cell if is_free else pose
        return trip_from(plan, at, plan.find(goal), step_free, plan.only(name))
    starts, goals = plan.find(name), plan.find(goal)
    usable = plan.step_free if step_free else plan
    others = [each for each in starts if not _is_among(plan, each.cell, goals)]
    ways = [(found, each) for each in others if (found := usable.nearest(each.cell, goals))]
    _, origin = min(ways, key=lambda way: way[0][0]) if ways else (None, starts[0])
    bearing = None if quarters is None else 90 * quarters
    trip = trip_from(plan, origin.cell, goals, step_free, origin, bearing)
    if len(ways) < 2:
        return trip
    return replace(
        trip,
        notes=(
            f"{name!r} can mean {len(starts)} places, and the way starts at the nearest to the "
            f"goal: {origin.full_name}. They include: {listed(starts)}.",
        ),
    )


def _is_among(plan: MapFile, cell: Cell, places: Sequence[Place]) -> bool:
    return any(cell in plan.cells(each) for each in places)


def trip_from(
    whole: MapFile,
    start: Pose | Cell,
    goals: Sequence[Place],
    step_free: bool,
    origin: Place | None = None,
    bearing: float | None = None,
) -> Trip:
    """Set up the walk to the nearest goal. One who starts at a cell faces the way."""
    plan = whole.step_free if step_free else whole
    cell = start.cell if isinstance(start, Pose) else start
    origin = origin or Place(cell)
    same = SettingsError(
        f"the start and {goals[0].name or 'the goal'!r} are the same place. Choose another goal."
    )
    if _is_among(plan, cell, goals):
        raise same
    if (found := plan.nearest(cell, goals)) is None:
        raise WorldError(_why_not(whole, origin, cell, goals))
    plan, goal = plan.aimed_at(cell, found[1])
    if cell in plan.cells(goal):
        raise same
    if not isinstance(start, Pose):
        start = plan.facing_the_way(cell, plan.cells(goal), bearing)
    task = Task(plan.world, start, plan.middle(goal), to_room=goal.is_room)
    return Trip(plan, Game(task, _TURNS_PER_LEG), origin, found[1], goal, goals)


def _why_not(plan: MapFile, origin: Place, start: Cell, goals: Sequence[Place]) -> str:
    with_steps = plan.nearest(start, goals)
    goal = with_steps[1] if with_steps else goals[0]
    way = f"way from {origin.name or 'the start'} to {goal.name or 'the goal'}"
    way += f" in {plan.name}" * bool(plan.name)
    if with_steps:
        barrier = plan.barrier(start, goal)
        why = f"the way takes {barrier}, and no lift or ramp leads round"
        return f"there is no step-free {way}: {why}."
    return f"there is no {way}: {plan.why_not(start, goal)}."


class Giver:
    """An agent that gives directions in any world, for one caller at a time."""

    def __init__(self, instructor: Instructor) -> None:
        self._env, self._agent = instructor
        self._lock = Lock()

    def parser(self, world: World) -> Parser:
        """Return a parser that knows the world's names. The world keeps it for the next call."""
        simulation = self._env.simulation
        parser: Parser | None = world.memo.get("parser")
        if parser is None or parser.grammar is not simulation.grammar:
            parser = world.memo["parser"] = simulation.parser_for(*world.names(), world)
        return parser

    def turns(
        self, game: Game, familiar: bool, rng: Random, most: int | None = None
    ) -> tuple[list[list[Exchange]], bool]:
        """Return the turns that a proofreader performs, and whether the last one names the goal."""
        env = self._env
        with self._lock:
            env.simulation.parser = self.parser(game.world)
            said = rehearse(self._agent, env, game, familiar, rng)
            done = ([each for each in turn if each.reaction == "perform"] for turn in said)
            turns = list(islice(filter(None, done), most))
            if len(turns) != most and not env.dialogue.game.arrived:
                raise SettingsError(
                    "the policy found no clear directions. Train it for more episodes."
                )
            return turns, env.dialogue.composer.names_goal(turns[-1][-1].said)


def trail_of(game: Game, exchanges: Sequence[Exchange]) -> list[Pose]:
    """Return the pose before the exchanges, and after each of their moves."""
    trail = [exchanges[0].said.start]
    for move in "".join(each.moves for each in exchanges):
        trail.append(game.world.walk(trail[-1], move))
    return trail


def words_of(turn: Sequence[Exchange]) -> str:
    first, *rest = (exchange.said.instruction for exchange in turn)
    return speak_turn([first._replace(join=FIRST), *rest])
