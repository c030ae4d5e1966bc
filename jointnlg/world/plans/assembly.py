"""From tagged features to a plan: metres, levels, spaces that do not overlap, and landmarks."""

from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import numpy as np
import shapely
from shapely import Geometry, Point

from jointnlg.core.errors import WorldError
from jointnlg.world.plans import features as limits
from jointnlg.world.plans.doors import place_doors
from jointnlg.world.plans.features import Feature, check_size
from jointnlg.world.plans.links import find_links
from jointnlg.world.plans.model import (
    CIRCULATION,
    CLIMBS,
    Kind,
    Landmark,
    Plan,
    Problem,
    Projection,
    Space,
)
from jointnlg.world.plans.shapes import TOUCH, Index, grown, polygons, without
from jointnlg.world.plans.tags import Part, Role, parse_levels, role_of

_WALL = 0.1  # metres; the thickness of a wall that is drawn as a line
_PILLAR = 0.4  # the side of one that is drawn as a point
_PATH = 2.0  # the width of a corridor that is drawn as a line
_SAME_POINT = 0.02
_SAME_FLOOR = 20.0  # metres over which the name of a level carries
_LEAST_AREA = 0.2  # square metres; less is a sliver that untidy drawing leaves


def assemble(features: list[Feature], source: str) -> Plan:
    problems: list[Problem] = []
    projection, parts = _in_metres(list(_parts(features, problems)), source, problems)
    parts = _widened(_on_levels(parts, source, problems), problems)
    walls = _walls(parts)
    wall_index = Index(walls, lambda wall: wall)
    spaces = _with_level_names(_spaces(parts, wall_index, problems), parts)
    if not spaces:
        raise _no_plan(source, problems)
    index = Index(spaces, lambda space: (space.level, space.shape))
    links = find_links(parts, spaces, index, problems)
    doors = place_doors(parts, spaces, index, wall_index, problems)
    landmarks = _landmarks(parts, spaces, index)
    return Plan(
        source, projection, tuple(spaces), doors, links, landmarks, tuple(walls), tuple(problems)
    )


def _no_plan(source: str, problems: list[Problem]) -> WorldError:
    if problems:
        return WorldError(
            f"{source} has no rooms or corridors that can be used: {problems[0].text}. "
            "Mend this and its like, or export the plan again."
        )
    return WorldError(
        f"{source} is not a floor plan: it has no rooms or corridors. They are polygons with "
        "indoor=room, indoor=corridor or indoor=area, or the unit layer of IMDF."
    )


def _is_space(part: Part) -> bool:
    return part.role not in ("wall", "level") and part.shape.area > 0


def _is_path(tags: dict[str, str]) -> bool:
    """Say whether a line is the middle of a corridor, and not its outline."""
    is_way = tags.get("highway") in ("corridor", "footway", "path", "pedestrian")
    return is_way and tags.get("indoor", "yes") == "yes"


def _called(part: Part) -> str:
    return " ".join([f"the {part.role}", *(part.names[:1] or part.ref.split(";")[:1])]).strip()


def _parts(features: list[Feature], problems: list[Problem]) -> Iterator[Part]:
    """Keep the features that the plan has a use for, still in degrees and without levels."""
    for number, (shape, tags) in enumerate(features):
        if shape is None or shape.is_empty or not np.isfinite(shapely.get_coordinates(shape)).all():
            if role := role_of(tags, 2) or role_of(tags, 1):
                name = _called(Part(number, role, shape, (), tags))
                problems.append(Problem(f"{name} has no shape that can be read"))
            continue
        shape = shapely.force_2d(shape)
        if shape.geom_type == "MultiLineString" and role_of(tags, 2) in ("room", *CIRCULATION):
            shape = shapely.line_merge(shape)
        if shape.geom_type == "LineString" and shape.is_closed and len(shape.coords) > 3:
            is_wall = role_of(tags, 2) == "wall" and tags.get("indoor") != "column"
            is_outline = is_wall or _is_path(tags)
            if tags.get("area", "no" if is_outline else "yes") != "no":
                shape = shapely.Polygon(shape)
        dimensions = shapely.get_dimensions(shape)
        role = role_of(tags, dimensions)
        if role is None and dimensions == 2 and tags.get("indoor", "no") != "no":
            role = cast(Role, f"indoor={tags['indoor']}")
        if role == "door" and dimensions == 2:
            shape = shape.centroid
        if role:
            for piece in [shape] if dimensions == 2 else shapely.get_parts(shape):
                yield Part(number, role, piece, (), tags)


def _in_metres(
    parts: list[Part], source: str, problems: list[Problem]
) -> tuple[Projection, list[Part]]:
    """Project the parts, mend their shapes, and leave out those that cannot be used."""
    check_size(source, len(parts), limits.MOST_PARTS, "spaces, doors and landmarks")
    outlines = [part.shape for part in parts if _is_space(part)]
    if not outlines:
        raise _no_plan(source, problems)
    origin = np.quantile(shapely.bounds(outlines)[:, :2], 0.5, axis=0, method="lower")
    projection = Projection(*origin.tolist())
    scale = projection.metres_per_degree
    shapes = shapely.transform([part.shape for part in parts], lambda at: (at - origin) * scale)
    is_far = np.abs(shapely.bounds(shapes)).max(axis=1) > limits.MOST_METRES
    far_spaces = sum(far and _is_space(part) for part, far in zip(parts, is_far, strict=True))
    if abs(origin[0]) > 180 or abs(origin[1]) > 89 or far_spaces > max(len(outlines) / 10, 1):
        raise WorldError(
            f"{source} reaches more than {limits.MOST_METRES:,} m from its middle, or is not in "
            "longitude and latitude. Export one building or campus in WGS 84 (EPSG:4326)."
        )
    kept = []
    for part, shape, far in zip(parts, shapes, is_far, strict=True):
        if shapely.get_dimensions(shape) == 2 and not far:
            mended = polygons(shapely.make_valid(shape, method="structure"))
            shape = shapely.union_all(mended) if mended else shape.boundary
        part = replace(part, shape=shape)
        if far:
            problems.append(Problem(f"{_called(part)} lies far from all else, and is left out"))
        elif part.role.startswith("indoor="):
            problems.append(_left_out(part, "has a tag that is unknown"))
        elif part.role in ("room", *CIRCULATION) and not (shape.area or _is_path(part.tags)):
            if "highway" not in part.tags:
                problems.append(_left_out(part, "is not a closed shape"))
        else:
            kept.append(part)
    return projection, kept


def _left_out(part: Part, why: str) -> Problem:
    levels = parse_levels(part.tags.get("level", "")) or (None,)
    point = None if part.shape.is_empty else part.point
    return Problem(f"{_called(part)} {why}, and is left out", levels[0], point)


def _on_levels(parts: list[Part], source: str, problems: list[Problem]) -> list[Part]:
    """Give each part its levels."""
    read = []
    for part in parts:
        written = part.tags.get("level") or part.tags.get("level_name", "")
        own, copies = parse_levels(written), parse_levels(part.tags.get("repeat_on", ""))
        if own is None:
            problems.append(_left_out(part, f"is on a level ({written}) that is no number"))
        elif part.role in CLIMBS and not part.shape.area and len(own) > 1:
            # A flight is repeated whole, with its foot on each of the other levels.
            shifts = dict.fromkeys([0.0, *(level - min(own) for level in copies or ())])
            read += [replace(part, levels=tuple(at + by for at in own)) for by in shifts]
        else:
            read.append(replace(part, levels=tuple(dict.fromkeys(own + (copies or ())))))
    size = [(len(part.levels) or 1, shapely.count_coordinates(part.shape)) for part in read]
    check_size(source, sum(n for n, _ in size), limits.MOST_PARTS, "spaces, doors and landmarks")
    check_size(source, sum(n * each for n, each in size), limits.MOST_CORNERS, "corners")
    drawn = [(level, part) for part in read if _is_space(part) for level in part.levels]
    floors = Index(drawn, lambda each: (each[0], each[1].shape))
    check_size(source, len(floors.levels), limits.MOST_LEVELS, "levels")

    def levels_at(part: Part) -> list[float]:
        return [level for level in floors.levels if floors.near(level, part.shape, 0.3)]

    def corners_at(part: Part) -> list[float]:
        """In OpenStreetMap a door is a corner of the room that it belongs to."""
        near = (each for at in floors.levels for each in floors.near(at, part.shape, _SAME_POINT))
        corners = ((at, shapely.extract_unique_points(space.shape)) for at, space in near)
        return sorted({at for at, each in corners if each.dwithin(part.shape, _SAME_POINT)})

    placed = []
    for part in read:
        levels = part.levels
        if not levels:
            found = [] if _is_space(part) else corners_at(part) or levels_at(part)
            levels = (found[0],) if len(found) == 1 else (0.0,)
            if len(floors.levels) > 1 and (_is_space(part) or len(found) > 1):
                text = f"{_called(part)} has no level, and is put on level 0"
                problems.append(Problem(text, 0.0, part.point))
        elif part.role == "stairs" and _is_space(part) and len(levels) > 1:
            halves = (each for each in levels_at(part) if min(levels) < each < max(levels))
            levels = tuple(sorted({*levels, *(each for each in halves if each % 1)}))
        placed.append(replace(part, levels=levels))
    return placed


def _widened(parts: list[Part], problems: list[Problem]) -> list[Part]:
    """Make corridors of the paths that are drawn as lines, where they lie on no floor."""
    paths = [part for part in parts if part.role == "corridor" and not part.shape.area]
    kept = [part for part in parts if part.role != "corridor" or part.shape.area]
    drawn = ((at, part.shape) for part in kept if _is_space(part) for at in part.levels)
    floors = Index(drawn, lambda floor: floor)
    strips: dict[tuple[float, bool, bool], list[Part]] = {}
    for path in paths:
        for level in path.levels:
            under = [grown(floor, TOUCH) for _, floor in floors.near(level, path.shape, TOUCH)]
            if (bare := without(path.shape, under)).length > _PATH:
                strip = replace(path, shape=grown(bare, _PATH / 2), levels=(level,))
                strips.setdefault((level, path.private, path.wheelchair), []).append(strip)
    for (level, _, _), alike in strips.items():
        for shape in polygons(shapely.union_all([strip.shape for strip in alike])):
            first = next(strip for strip in alike if strip.shape.intersects(shape))
            tags = {
                key: text for key, text in first.tags.items() if key in ("access", "wheelchair")
            }
            floor = [each for _, each in floors.near(level, shape)]
            kept.append(replace(first, shape=without(shape, floor), tags=tags))
            text = f"a corridor is drawn as a line, and is taken to be {_PATH:g} m wide"
            problems.append(Problem(text, level, first.point))
    return kept


def _walls(parts: list[Part]) -> list[tuple[float, Geometry]]:
    """Give the drawn walls a thickness, and a gap at each door."""
    doors = [part for part in parts if part.role == "door"]
    gaps = Index(((at, door.shape) for door in doors for at in door.levels), lambda gap: gap)
    walls = []
    for part in parts:
        if part.role == "wall":
            thickness = _WALL if part.shape.length else _PILLAR
            wall = part.shape
            wall = wall if wall.area else wall.buffer(thickness / 2, cap_style="square")
            for level in part.levels:
                near = [door.buffer(0.45) for _, door in gaps.near(level, wall, _WALL)]
                walls.append((level, without(wall, near)))
    return walls


def _covers(part: Part, other: Part) -> bool:
    """Say whether a part keeps the floor that it shares with another.

    What lies inside another keeps it. Otherwise stairs and lifts go before rooms and rooms before
    corridors, but a hall that rises through several levels leaves room for what is drawn on them.
    """

    def rank(each: Part) -> tuple[int, float, int]:
        if each.role == "room":
            return 1 if len(each.levels) == 1 else 3, round(each.shape.area, 2), each.id
        return 0 if each.role in CLIMBS else 2, round(each.shape.area, 2), each.id

    shared = part.shape.intersection(other.shape).area
    if shared < 1e-4:
        return False
    is_inside, is_around = (shared > 0.9 * each.shape.area for each in (part, other))
    return is_inside if is_inside != is_around else rank(part) < rank(other)


def _spaces(
    parts: list[Part], walls: Index[tuple[float, Geometry]], problems: list[Problem]
) -> list[Space]:
    drawn = [(level, part) for part in parts if _is_space(part) for level in part.levels]
    index = Index(drawn, lambda each: (each[0], each[1].shape))
    spaces: list[Space] = []
    for level, part in drawn:
        near = [other for _, other in index.near(level, grown(part.shape, -0.005))]
        taken = [other.shape for other in near if other is not part and _covers(other, part)]
        shape = without(part.shape, taken + [wall for _, wall in walls.near(level, part.shape)])
        if shape is not part.shape:  # Cutting leaves spikes, which shrinking removes.
            shape = grown(grown(shape, -0.02), 0.02).intersection(shape)
        pieces = polygons(shape, _LEAST_AREA)
        if not pieces:
            text = f"{_called(part)} is drawn twice, or has no floor of its own"
            problems.append(Problem(text, level, part.point))
            continue
        building = part.tags.get("building:name") or part.tags.get("building", "")
        level_name = part.tags.get("level:name") or part.tags.get("level:ref", "")
        is_room = part.says("indoor") == "room" or part.role == "lift"
        space = Space(
            id=len(spaces),
            feature=part.id,
            kind=cast(Kind, part.role),
            level=level,
            shape=pieces[0] if len(pieces) == 1 else shapely.MultiPolygon(pieces),
            names=part.names,
            ref=part.ref,
            category=part.role if part.role in CLIMBS else part.category,
            private=part.private,
            wheelchair=part.wheelchair,
            walled=is_room or part.role == "room",
            level_name=level_name if len(part.levels) == 1 else "",
            building="" if building == "yes" else building,
        )
        spaces.append(space)
    return spaces


def _with_level_names(spaces: list[Space], parts: list[Part]) -> list[Space]:
    """Give a space the name that its level has nearby, on an ``indoor=level`` or another space."""
    names = [
        (part.levels[0], part.shape, name)
        for part in parts
        if part.role == "level" and len(part.levels) == 1
        for name in part.names[:1] or filter(None, [part.tags.get("level:ref")])
    ]
    names += [(space.level, space.shape, space.level_name) for space in spaces if space.level_name]
    index = Index(names, lambda each: each[:2])
    named = []
    for space in spaces:
        near = [] if space.level_name else index.near(space.level, space.shape, _SAME_FLOOR)
        closest = min(near, key=lambda each: each[1].distance(space.shape), default=None)
        named.append(replace(space, level_name=closest[2]) if closest else space)
    return named


def _landmarks(parts: list[Part], spaces: list[Space], index: Index[Space]) -> tuple[Landmark, ...]:
    """Place the points. One that is alone in a room without a name also names that room."""
    found: list[Landmark] = []
    for part in parts:
        if part.role != "landmark":
            continue
        names = (*part.names, part.ref) if part.ref else part.names
        for level in part.levels:
            near = index.near(level, part.shape, 0.5)
            if near and part.category not in CLIMBS:
                space = min(near, key=lambda each: each.shape.distance(Point(part.point)))
                found.append(
                    Landmark(len(found), level, part.point, space.id, names, part.category)
                )
    counts = np.bincount([each.space for each in found], minlength=len(spaces))
    for landmark in found:
        space = spaces[landmark.space]
        if space.kind == "room" and not space.name and counts[space.id] == 1:
            category = space.category or landmark.category
            spaces[space.id] = replace(space, names=landmark.names, category=category)
    return tuple(found)
