"""All that a giver of free text is told before a turn, as plain values."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from jointnlg.follower.simulated import Follower
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import BEARINGS, BUTTON, COMPASS, Area, Cell, Pose, floor_of, position
from jointnlg.world.survey import DOORWAY

SPOT = "spot"  # the noun of a goal that is a bare cell
_Naming = Callable[[Area], str]


@dataclass(frozen=True)
class Thing:
    """Something that the follower can see, or the goal.

    Args:
        noun: What it is, such as ``"doorway"``, ``"sofa"``, ``"button"`` or ``"alarm"``.
        ahead: How many steps ahead of the follower it lies. Behind is negative.
        right: How many steps to the follower's right it lies. Left is negative.
        side: For a doorway or a landmark in view: ahead, left, right or behind.
        colour: The colour of a button.
        place: Where a doorway leads, or where the goal is, as in ``"the kitchen"``.
    """

    noun: str
    ahead: int
    right: int
    side: str = ""
    colour: str = ""
    place: str = ""


@dataclass(frozen=True)
class Move:
    """One turn, one straight walk or one change of floors on the route.

    Args:
        way: One of left, right, around, forward, up and down.
        count: The steps of a walk, or the floors of a climb.
        through: The place beyond each doorway that a walk passes through.
        by: What one climbs by: stairs or lift.
        to: The floor on which a climb ends.
    """

    way: str
    count: int = 0
    through: tuple[str, ...] = ()
    by: str = ""
    to: str = ""


@dataclass(frozen=True)
class Scene:
    """The observation of FreeText as data. ``dataclasses.asdict`` turns it into plain JSON.

    Args:
        place: Where the follower is, as in ``"the kitchen"`` or ``"a corridor"``.
        floor: The floor that it is on, or an empty string if there is only one.
        facing: Its compass heading, or an empty string if it has no compass.
        familiar: Whether it knows the rooms by name.
        in_view: Alarms, then buttons from left to right, then the rest with the nearest first.
        action: What is due at the goal: reach, press or take.
        goal: A landmark, a spot, a button or the trophy. Its noun is empty for a whole room.
        route: A shortest way to the goal, whole.
        last_turn: What the follower did after the last turn, or an empty string at the start.
        turns_left: How many more turns may be said.
    """

    place: str
    floor: str
    facing: str
    familiar: bool
    in_view: tuple[Thing, ...]
    action: str
    goal: Thing
    route: tuple[Move, ...]
    last_turn: str
    turns_left: int


def scene_of(game: Game, follower: Follower, last_turn: str) -> Scene:
    """Describe the game as it stands."""

    def named(area: Area) -> str:
        if area.name:
            return follower.parser.names.phrase(area.name)
        return f"a {area.noun}"

    world, pose, view = game.world, game.pose, game.view()
    control = world.controls.get(game.goal)
    landmark = world.landmarks.get(game.goal)
    noun = "" if game.task.to_room else landmark.name if landmark else SPOT
    goal = Thing(
        control.noun if control else noun,
        *_offset(pose, game.goal),
        colour=control.colour if control else "",
        place=named(world.area(game.goal)),
    )
    return Scene(
        named(view.here),
        _floor(game, pose.cell),
        COMPASS[pose.heading] if follower.settings.compass else "",
        follower.familiar,
        tuple(_in_view(game, named)),
        "reach" if control is None else "press" if control.noun == BUTTON else "take",
        goal,
        tuple(_route(game, named)),
        last_turn,
        game.limit - game.turns,
    )


def _floor(game: Game, cell: Cell) -> str:
    names = game.world.floor_names
    return game.world.spelling(names[floor_of(cell)]) if names else ""


def _offset(pose: Pose, cell: Cell) -> tuple[int, int]:
    x, y = position(cell - pose.cell)
    offsets = (-y, x, y, -x)
    return offsets[pose.heading], offsets[(pose.heading + 1) % 4]


def _in_view(game: Game, named: _Naming) -> Iterator[Thing]:
    view, pose = game.view(), game.pose
    yield from (Thing("alarm", *_offset(pose, cell)) for cell in sorted(view.alarms))
    yield from (Thing(c.noun, *_offset(pose, c.cell), colour=c.colour) for c in view.controls)
    for sight in view.sights:
        if sight.seen:
            side = BEARINGS[sight.bearing]
            beyond = named(sight.beyond) if sight.noun == DOORWAY and sight.beyond else ""
            yield Thing(sight.noun, *_offset(pose, sight.cell), side, place=beyond)


def _route(game: Game, named: _Naming) -> Iterator[Move]:
    def course(step: tuple[Pose, Pose]) -> int | str:
        """Return the heading of a step, or the way of a climb."""
        rise = floor_of(step[1].cell) - floor_of(step[0].cell)
        return "up" if rise > 0 else "down" if rise else step[1].heading

    world, facing = game.world, game.pose.heading
    poses = [game.pose, *world.descend(game.pose, game.distances)]
    onward = {pose.cell: after.cell for pose, after in pairwise(poses)}
    for way, group in groupby(pairwise(poses), course):
        steps = list(group)
        start, end = steps[0][0].cell, steps[-1][1].cell
        if isinstance(way, str):
            floors = abs(floor_of(end) - floor_of(start))
            yield Move(way, floors, by=world.connections[start].kind, to=_floor(game, end))
        else:
            yield from _turn(way - facing)
            doorways = (pose.cell for _, pose in steps if pose.cell in world.doorways)
            beyond = tuple(named(world.area(onward.get(cell, cell))) for cell in doorways)
            yield Move("forward", len(steps), beyond)
        facing = steps[-1][1].heading
    if control := world.controls.get(game.goal):
        yield from _turn(control.wall - facing)


def _turn(quarters: int) -> list[Move]:
    return [Move(("right", "around", "left")[quarters % 4 - 1])] if quarters % 4 else []
