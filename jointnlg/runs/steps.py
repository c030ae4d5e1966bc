"""Instructions as an app needs them: each with its manoeuvre, its length, its time and its line."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from jointnlg.core.storage import Json
from jointnlg.dialogue.engine import Exchange
from jointnlg.runs.trips import words_of
from jointnlg.world.grid import DOWN, LIFT, RAMP, STAIRS, UP, Cell, floor_of, position
from jointnlg.world.map_file import MapFile, Stride
from jointnlg.world.survey import SHARP, SLIGHT

# These are assumed, and not measured.
_WALKING = 1.2  # metres a second
_CLIMBING = {STAIRS: 10.0, LIFT: 5.0, RAMP: 0.0}  # seconds more for each level
_WAITING = 30.0  # seconds for a lift

_STRAIGHT, _BACK = 25, 155  # degrees, below and above which a turn is to neither side


@dataclass(frozen=True)
class Step:
    """One instruction of a route.

    Args:
        words: The instruction, as a sentence.
        cells: In a grid, the cells that it leads through, from the one in which it is said. Each
            is ``[x, y]``, with the floor's number after it if the world has several.
        distance: Its length in metres.
        duration: How long it takes, in seconds.
        maneuver: Its ``type`` and ``modifier``, with OSRM's names where it has one.
        level: The number of the level on which it ends.
        geometry: Its line as a GeoJSON LineString, in the coordinates of the world's file.
    """

    words: str
    cells: Sequence[Sequence[int]]
    distance: float = 0.0
    duration: float = 0.0
    maneuver: Json = field(default_factory=dict)
    level: float = 0
    geometry: Json = field(default_factory=dict)


def steps_of(plan: MapFile, exchanges: Sequence[Exchange], arrival: str) -> list[Step]:
    """Return a step for each instruction, and one for the sentence of arrival if there is one."""
    steps = [_step(plan, each) for each in exchanges]
    if arrival:
        end = plan.world.walk(exchanges[-1].said.start, exchanges[-1].moves).cell
        steps.append(_measured(plan, arrival, end, [], {"modifier": "straight"}))
    for index, kind in ((0, "depart"), (-1, "arrive")):
        maneuver = {"type": kind, "modifier": steps[index].maneuver["modifier"]}
        if maneuver["modifier"] not in ("up", "down"):
            steps[index] = replace(steps[index], maneuver=maneuver)
    return steps


def _step(plan: MapFile, exchange: Exchange) -> Step:
    start = exchange.said.start
    strides = list(plan.strides(start, exchange.moves))
    maneuver = _maneuver(plan, exchange, strides)
    return _measured(plan, words_of([exchange]), start.cell, strides, maneuver)


def _measured(
    plan: MapFile, words: str, start: Cell, strides: Sequence[Stride], maneuver: Json
) -> Step:
    cells = [start, *(stride.end for stride in strides)]
    points = [plan.point(start), *(point for stride in strides for point in stride.line)]
    line = [point for point, _ in groupby(map(plan.coordinates, points))]
    metres = sum(stride.metres for stride in strides)
    climbs = [
        (
            plan.world.connections[each.start].kind,
            abs(plan.level(each.end) - plan.level(each.start)),
        )
        for each in _climbs(plan, strides)
    ]
    seconds = metres / _WALKING + sum(_CLIMBING[kind] * levels for kind, levels in climbs)
    seconds += _WAITING * any(kind == LIFT for kind, _ in climbs)
    size = 3 if plan.world.floor_names else 2
    return Step(
        words,
        [[*position(cell), floor_of(cell)][:size] for cell in dict.fromkeys(cells) if plan.is_grid],
        round(float(metres), 2),
        round(seconds, 1),
        maneuver,
        plan.level(cells[-1]),
        {"type": "LineString", "coordinates": line if len(line) > 1 else line * 2},
    )


def _climbs(plan: MapFile, strides: Sequence[Stride]) -> list[Stride]:
    links = plan.world.connections
    return [each for each in strides if each.start in links and each.end in links[each.start][1:]]


def _maneuver(plan: MapFile, exchange: Exchange, strides: Sequence[Stride]) -> Json:
    world, command = plan.world, exchange.said.command
    for climb in _climbs(plan, strides):
        kind = world.connections[climb.start].kind
        is_escalator = "escalator" in world.landmarks[climb.start].name
        way = "up" if plan.level(climb.end) > plan.level(climb.start) else "down"
        return {"type": "escalator" if is_escalator else kind, "modifier": way}
    angle, pose = 0, exchange.said.start
    for move in exchange.moves:  # A bend that one only follows is no turn.
        before, pose = pose, world.walk(pose, move)
        if move not in ("F", "B", UP, DOWN):
            angle += plan.degrees(pose.heading) - plan.degrees(before.heading)
    modifier = _modifier((angle + 180) % 360 - 180)
    said = command.way or (command.until and command.until.bearing)
    if said in ("left", "right") and said not in modifier:  # as through a door in the far corner
        modifier = f"slight {said}" if modifier == "straight" else said
    return {"type": "continue" if modifier == "straight" else "turn", "modifier": modifier}


def _modifier(angle: int) -> str:
    size, side = abs(angle), "right" if angle > 0 else "left"
    if size < _STRAIGHT:
        return "straight"
    if size < SLIGHT:
        return f"slight {side}"
    if size <= SHARP:
        return side
    return f"sharp {side}" if size <= _BACK else "uturn"
