"""Which spaces each door joins, and the openings that a plan leaves to be understood."""

import math
import re
from dataclasses import replace

import shapely
from shapely import Geometry, LineString, Point

from jointnlg.world.plans.model import CIRCULATION, CLIMBS, XY, Door, Problem, Space
from jointnlg.world.plans.shapes import TOUCH, Index, contacts, grown, nearest, without, xy
from jointnlg.world.plans.tags import Part

_REACH = 0.6  # metres from a door to a space that it serves, which allows for thick walls
_BETWEEN_LEAVES = 0.4  # Doors between the same spaces with less wall than this are one.
Walls = Index[tuple[float, Geometry]]


def place_doors(
    parts: list[Part],
    spaces: list[Space],
    index: Index[Space],
    walls: Walls,
    problems: list[Problem],
) -> tuple[Door, ...]:
    outlines = {part.id: part.shape for part in parts}

    def is_gap(part: Part, door: Door) -> bool:
        """Say whether a door is in a drawn wall within one space. The gap is way enough there."""
        outline = outlines[spaces[door.spaces[0]].feature].boundary
        is_within = len(door.spaces) == 1 and not outline.dwithin(part.shape, _REACH)
        return is_within and bool(walls.near(door.level, part.shape, _REACH))

    between: dict[tuple[int, ...], list[Door]] = {}
    for part in parts:
        if part.role != "door":
            continue
        doors = [_door(part, level, index) for level in part.levels]
        for door in doors:
            if door.spaces and not is_gap(part, door):
                between.setdefault(door.spaces, []).append(door)
        if not any(door.spaces for door in doors):
            text = "a door is in the wall of no room or corridor"
            problems.append(Problem(text, doors[0].level, doors[0].point))
    doors = [door for group in between.values() for door in _merged(group)]
    doors += _openings(doors, spaces, outlines, index, walls, problems)
    return tuple(replace(door, id=number) for number, door in enumerate(doors))


def _door(part: Part, level: float, index: Index[Space]) -> Door:
    point = part.shape.interpolate(0.5, normalized=True) if part.shape.length else part.shape
    if part.shape.length and not _sides(
        point, index.near(level, point, _REACH)
    ):  # It is a path through a wall.
        walls = [space.shape.boundary for space in index.near(level, part.shape)]
        crossings = shapely.get_parts(part.shape.intersection(shapely.union_all(walls)))
        point = min(crossings, key=point.distance, default=point).centroid
        part = replace(part, shape=point)
    written = re.fullmatch(r"(\d(?:\.\d+)?) ?m?", part.says("width") or part.says("door:width"))
    sides = _sides(point, index.near(level, point, _REACH))
    # A door that is drawn beside its wall is moved into it.
    on_walls = [nearest(space.shape.boundary, xy(point)) for space in sides]
    return Door(
        id=0,
        level=level,
        point=xy(shapely.MultiPoint(on_walls).centroid if sides else point),
        spaces=tuple(sorted(space.id for space in sides)),
        width=part.shape.length or (float(written[1]) if written else Door.width),
        has_leaf=part.says("door") != "no",
        private=part.private,
        wheelchair=part.wheelchair,
        entrance="" if part.says("entrance") == "no" else part.says("entrance"),
        names=(*part.names, part.ref) if part.ref else part.names,
    )


def _sides(point: Point, near: list[Space]) -> list[Space]:
    """Choose the spaces that a door joins: those that fill most of its surroundings.

    The second lies across the wall from the first, so a door to the outside that is near a corner
    does not lead into the room next to it.
    """
    near = [space for space in near if space.shape.boundary.distance(point) <= _REACH]
    if not near:
        return []
    if len(near) > 2:
        disc = point.buffer(_REACH, 4)
        near.sort(key=lambda space: -round(space.shape.intersection(disc).area, 3))
    else:
        near.sort(key=lambda space: round(space.shape.distance(point), 3))
    first, *others = near
    to_wall = first.shape.boundary.distance(point)
    for other in others:
        step = shapely.shortest_line(point, other.shape)
        is_in_wall = not first.shape.contains(point) and to_wall > TOUCH
        along = math.dist(nearest(first.shape.boundary, xy(point)), step.coords[1])
        is_beside = along > 0.25 and first.shape.distance(Point(step.coords[1])) < along / 2
        if is_in_wall or not is_beside:
            return [first, other]
    return [first]


def _merged(doors: list[Door]) -> list[Door]:
    """Make one door of the leaves of a double door, and of a door that is drawn twice."""
    merged: list[Door] = []
    for door in sorted(doors, key=lambda each: each.point):
        for number, other in enumerate(merged):
            apart, reach = math.dist(door.point, other.point), (door.width + other.width) / 2
            if apart <= reach + _BETWEEN_LEAVES:
                (x, y), (other_x, other_y) = door.point, other.point
                merged[number] = replace(
                    other,
                    point=((x + other_x) / 2, (y + other_y) / 2),
                    width=max(apart + reach, door.width, other.width),
                    has_leaf=door.has_leaf or other.has_leaf,
                    private=door.private or other.private,
                    wheelchair=door.wheelchair and other.wheelchair,
                    entrance=other.entrance or door.entrance,
                    names=tuple(dict.fromkeys(other.names + door.names)),
                )
                break
        else:
            merged.append(door)
    return merged


def _openings(
    doors: list[Door],
    spaces: list[Space],
    outlines: dict[int, Geometry],
    index: Index[Space],
    walls: Walls,
    problems: list[Problem],
) -> list[Door]:
    """Open stairs and lifts to the corridors that they touch, where the file draws no way in.

    A stairwell or a lift that has a door on any of its levels is taken at its word. An area that
    lies inside a room is open to that room.
    """
    inner = [door for door in doors if len(door.spaces) == 2]
    joined = {door.spaces for door in inner}
    has_door = {each for door in inner for each in door.spaces}
    features_with_door = {spaces[each].feature for each in has_door}
    openings = []
    for space in spaces:
        if space.kind == "room" or (space.walled and space.feature in features_with_door):
            continue
        if space.kind in CLIMBS and space.id in has_door:
            continue
        drawn = [grown(wall, TOUCH) for _, wall in walls.near(space.level, space.shape, TOUCH)]
        ways_in = [
            (other, line)
            for other in index.near(space.level, space.shape, TOUCH)
            if other.id != space.id and _may_open(space, other, outlines[other.feature])
            if tuple(sorted((space.id, other.id))) not in joined
            for line in contacts(space.shape, without(other.shape, drawn))
        ]
        if ways_in and space.walled:
            ways_in = [max(ways_in, key=lambda each: round(each[1].length, 2))]
        for other, line in ways_in:
            pair = tuple(sorted((space.id, other.id)))
            joined.add(pair)
            for point in _thresholds(space, other, line):
                openings.append(Door(0, space.level, point, pair, min(line.length, 2)))
        if ways_in and space.walled:
            text = f"{space.label} has no door, and is taken to open on {ways_in[0][0].label}"
            problems.append(Problem(text, space.level, openings[-1].point))
    return openings


def _may_open(space: Space, other: Space, drawn: Geometry) -> bool:
    """Say whether no wall parts a space from its neighbour, whose outline was ``drawn`` so."""
    if other.walled:
        return not space.walled and drawn.intersection(space.shape).area > 0.9 * space.shape.area
    if space.kind in CLIMBS:
        return other.kind in CIRCULATION or other.kind == space.kind
    return False


def _thresholds(space: Space, other: Space, contact: LineString) -> list[XY]:
    """Say where one steps in: at the ends of a long open flight, or else where there is room."""
    corners = shapely.oriented_envelope(space.shape).exterior.coords
    sides = sorted((LineString(corners[at : at + 2]) for at in range(4)), key=shapely.length)
    middles = [Point(nearest(contact, xy(side.centroid))) for side in sides]
    if not space.walled and space.kind in CLIMBS and sides[3].length > 2 * sides[0].length:
        ends = [xy(at) for at, side in zip(middles[:2], sides, strict=False) if side.dwithin(at, 1)]
        if ends:
            return ends
    if contact.length < 0.45 * space.shape.length:
        return [xy(contact.interpolate(0.5, normalized=True))]
    return [xy(max(middles, key=lambda at: round(other.shape.intersection(at.buffer(3)).area)))]
