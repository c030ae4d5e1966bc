"""The sentence that tells a person where to stand at the start, and which way to face."""

import math
from collections import Counter
from collections.abc import Iterator

from jointnlg.language.names import Names
from jointnlg.runs.trips import Trip, phrase
from jointnlg.world.grid import TURNS, Area, Cell
from jointnlg.world.survey import DOORWAY, FORKS, OPENING, VisibleObject
from jointnlg.world.view import View

_SIDES = ("in front of you", "on your right", "behind you", "on your left")
_EDGES = ("top", "right edge", "bottom", "left edge")
_POINTS = ("north", "north-east", "east", "south-east", "south", "south-west", "west", "north-west")
_ASLANT = (10, 27)  # degrees by which a thing may lie off a side: first barely, and then a little
_APART = 15  # degrees between two doors, by which one is to the left of the other


def compass_point(degrees: float) -> str:
    return _POINTS[round(degrees / 45) % 8]


def opening(trip: Trip, names: Names) -> str:
    """Fix the first heading by the nearest thing that words can single out."""
    view, place = trip.game.view(), _place(trip, names)
    around = _through(view, names) if view.here.kind == DOORWAY else _around(trip, view, names)
    for thing, side in around:
        return f"Start{place}, with {thing} {_SIDES[side]}."
    if trip.plan.is_grid:
        return f"Start{place}, facing the {_EDGES[view.pose.heading]} of the map."
    return f"Start{place}, facing {compass_point(view.pose.heading)}."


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
    return " in the doorway" if cell in world.doorways else place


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
    hidden: set[int] = set()  # round a bend
    for turned in map(view.turned, range(4)):
        for sight in (each for each in turned.sights if each.noun not in (*FORKS, OPENING)):
            seen[world.doors.get(sight.cell, sight.cell)] = sight
            if not turned.in_room and turned.is_bent(sight):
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
            if nouns[sight.noun] == 1:
                yield names.phrase("door" if sight.noun == DOORWAY else sight.noun), quarters % 4
            elif sign and signs[sign] == 1:
                yield f"the door to {sign}", quarters % 4
    doors = [sight for sight in sights if sight.noun == DOORWAY and sight.cell in angles]
    if view.in_room and len(doors) == 2:
        faced, other = sorted((angles[door.cell] for door in doors), key=abs)
        if abs(faced) <= _ASLANT[0] and _APART < abs(other - faced) < 180 - 3 * _APART:
            yield f"the {'left' if faced < other else 'right'} one of the two doors", 0


def _sign(sight: VisibleObject, names: Names) -> str | None:
    """Return what a door leads to, if that has a name or is a corridor."""
    if sight.noun != DOORWAY or sight.beyond is None or sight.is_inner:
        return None
    name = sight.beyond.name or (sight.beyond.noun == "corridor" and "corridor")
    return names.phrase(name) if name else None
