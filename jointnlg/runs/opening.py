"""The sentence that tells a person where to stand at the start, and which way to face."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, takewhile

from jointnlg.language.names import Names
from jointnlg.runs.trips import Trip, phrase
from jointnlg.world.grid import TURNS, Area, Cell
from jointnlg.world.survey import AHEAD, DOORWAY, FORKS, OPENING, VisibleObject
from jointnlg.world.view import View

_SIDES = ("in front of you", "on your right", "behind you", "on your left")
_POINTS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_ASLANT = (10, 27)  # degrees by which a thing may lie off a side: first barely, and then a little
_AT_HAND = 4  # steps along a corridor, within which one sees a door in its wall and reads the sign
_CLEARLY = 1.4  # times as far, and a step more, for one thing to look further off than another
_APART = 15  # degrees between two doors, by which one is to the left of the other


def compass_point(degrees: float) -> str:
    return _POINTS[round(degrees / 45) % 8]


def opening(trip: Trip, names: Names) -> str:
    """Fix the first heading by the nearest thing that words can single out."""
    view, place = trip.game.view(), _place(trip, names)
    if view.world.climb(view.pose.cell, trip.game.distances):
        return f"Start{place}."  # The way begins with stairs or a lift, however one faces.
    around = _through(view, names) if view.here.kind == DOORWAY else _around(trip, view, names)
    clauses = chain((f"{thing} {_SIDES[side]}" for thing, side in around), _shape(trip, view))
    if clause := next(clauses, None):
        return f"Start{place}, with {clause}."
    return f"Start{place}, facing {compass_point(trip.plan.degrees(view.pose.heading))}."


def _clearly_least(lengths: Sequence[float], count: int = 1) -> list[int]:
    """Return the places of so many lengths, if all the others look longer at a glance."""
    order = sorted(range(len(lengths)), key=lengths.__getitem__)
    last = lengths[order[count - 1]]
    return order[:count] if all(lengths[n] >= _CLEARLY * last + 1 for n in order[count:]) else []


def _shape(trip: Trip, view: View) -> Iterator[str]:
    """Yield what the corridor, or the walls of a grid's room, tell of the heading."""
    world, (cell, heading) = view.world, view.pose
    if view.here.kind == DOORWAY or (view.in_room and not trip.plan.is_grid):
        return
    quarter = 90 // trip.plan.degrees(1)
    lines = (world.line(cell, (heading + side * quarter) % (4 * quarter)) for side in range(4))
    area = world.area_of[cell]
    steps = [len([*takewhile(lambda c: world.area_of[c] == area, line)]) for line in lines]
    far = [side for side in range(4) if (others := _clearly_least(steps, 3)) and side not in others]
    if not view.in_room:
        yield from (f"the longest stretch of corridor {_SIDES[side]}" for side in far)
        doors = {
            sight.cell: (side + sight.bearing) % 4
            for side in range(4)
            for sight in view.turned(side).sights
            if sight.noun == DOORWAY
        }
        if len(sides := {*doors.values()}) == 1 and trip.plan.is_grid:
            yield f"the wall that has the door{'s' * (len(doors) > 1)} {_SIDES[sides.pop()]}"
    for count, walls in ((1, "nearest wall"), (2, "two nearest walls")) * trip.plan.is_grid:
        if (near := sorted(_clearly_least(steps, count))) and near not in ([0, 2], [1, 3]):
            yield f"the {walls} {' and '.join(_SIDES[side] for side in near)}"
    yield from (f"the furthest wall {_SIDES[side]}" for side in far)


def _place(trip: Trip, names: Names) -> str:
    world, cell, start = trip.plan.world, trip.game.pose.cell, trip.start
    if not trip.plan.is_grid:
        floor = f" on {names.phrase(world.floor_names[world.floor(cell)])}" * bool(trip.notes)
        if start.is_room:
            return f" in {phrase(start)}{floor}"
        is_thing = start.point is not None or cell in world.connections
        return f" {'at' if is_thing else 'in the middle of'} {phrase(start)}{floor}"
    landmark, room = world.landmarks.get(cell), world.area(cell).name
    place = f" at {names.phrase(landmark.name)}" if landmark else ""
    place += f" in {names.phrase(room)}" if room else ""
    if cell in world.doorways:
        return " in the doorway"
    return place or " in the corridor" * (world.area(cell).noun == "corridor")


def _through(view: View, names: Names) -> Iterator[tuple[str, int]]:
    """Yield the areas on the two sides of a doorway, if words tell them apart."""
    world = view.world
    beyond: dict[Cell, tuple[Area, int]] = {}
    for side in (0, 1, 3, 2):
        if (cell := world.step(*world.walk(view.pose, TURNS[side]))) is not None:
            beyond.setdefault(cell, (world.area(cell), side))
    things = [(names.phrase(area.name or area.noun), side) for area, side in beyond.values()]
    if len({thing for thing, _ in things}) == len(things):
        yield from things


def _around(trip: Trip, view: View, names: Names) -> Iterator[tuple[str, int]]:
    """Yield each thing around that words can single out, with its side, the clearest first."""
    world, plan = view.world, trip.plan
    seen: dict[int, VisibleObject] = {}
    hidden: set[int] = set()  # round a bend, or far along a corridor's wall
    for turned in map(view.turned, range(4)):
        for sight in (each for each in turned.sights if each.noun not in FORKS):
            seen[world.doors.get(sight.cell, sight.cell)] = sight
            if not turned.in_room and (turned.is_bent(sight) or _is_far_door(sight)):
                hidden.add(sight.cell)
    sights = sorted(seen.values(), key=lambda each: each.distance)
    (x, y), heading = plan.point(view.pose.cell), plan.degrees(view.pose.heading)
    angles = {}
    for sight in sights:
        east, north = plan.spot(sight.cell)
        degrees = math.degrees(math.atan2(east - x, north - y))
        if math.hypot(east - x, north - y) > 0.5:
            angles[sight.cell] = (degrees - heading + 180) % 360 - 180
    underfoot = world.landmarks.get(view.pose.cell)
    nouns = Counter([underfoot and underfoot.name, *(sight.noun for sight in sights)])
    signs = Counter(_sign(sight, names) for sight in sights)
    for aslant in _ASLANT:
        for sight in (each for each in sights if each.cell in angles and each.cell not in hidden):
            angle, sign = angles[sight.cell], _sign(sight, names)
            quarters = round(angle / 90)
            if abs(angle - 90 * quarters) > aslant:
                continue
            if nouns[sight.noun] == 1 and sight.noun != OPENING:
                yield names.phrase("door" if sight.noun == DOORWAY else sight.noun), quarters % 4
            elif sign and signs[sign] == 1:
                yield f"the {'door' if sight.noun == DOORWAY else 'way'} to {sign}", quarters % 4
    for noun in dict.fromkeys(sight.noun for sight in sights if sight.noun != OPENING):
        alike = [each for each in sights if each.noun == noun]
        spots = (plan.spot(each.cell) for each in alike)
        for index in _clearly_least([math.dist(spot, (x, y)) for spot in spots]):
            near, angle = alike[index], angles.get(alike[index].cell, 45)
            is_square = abs(angle - 90 * round(angle / 90)) <= _ASLANT[-1]
            thing = names.phrase("door" if noun == DOORWAY else noun)
            if is_square and near.cell not in hidden and thing.startswith("the "):
                yield thing.replace("the", "the nearest", 1), round(angle / 90) % 4
    doors = [sight for sight in sights if sight.noun == DOORWAY and sight.cell in angles]
    if view.in_room and len(doors) == 2:
        faced, other = sorted((angles[door.cell] for door in doors), key=abs)
        if abs(faced) <= _ASLANT[0] and _APART < abs(other - faced) < 180 - 3 * _APART:
            yield f"the {'left' if faced < other else 'right'} one of the two doors", 0


def _is_far_door(sight: VisibleObject) -> bool:
    return sight.beyond is not None and sight.bearing != AHEAD and sight.distance > _AT_HAND


def _sign(sight: VisibleObject, names: Names) -> str | None:
    """Return what a door or an opening leads to, if that has a name or is a corridor."""
    if sight.noun not in (DOORWAY, OPENING) or sight.beyond is None or sight.is_inner:
        return None
    name = sight.beyond.name or (sight.beyond.noun == "corridor" and "corridor")
    return names.phrase(name) if name else None
