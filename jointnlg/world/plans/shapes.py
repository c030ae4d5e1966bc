"""Small pieces of geometry that the other modules share."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import Generic, TypeVar

import numpy as np
import shapely
from shapely import Geometry, LineString, Point, Polygon
from shapely.ops import polylabel

from jointnlg.world.plans.model import XY

TOUCH = 0.06  # metres; shapes that are nearer than this touch, and a wider gap is a wall
T = TypeVar("T")


class Index(Generic[T]):
    """Things on levels, found by their place."""

    def __init__(self, things: Iterable[T], where: Callable[[T], tuple[float, Geometry]]) -> None:
        self._things: dict[float, list[T]] = {}
        shapes: dict[float, list[Geometry]] = {}
        for thing in things:
            level, shape = where(thing)
            self._things.setdefault(level, []).append(thing)
            shapes.setdefault(level, []).append(shape)
        self._trees = {level: shapely.STRtree(each) for level, each in shapes.items()}
        self.levels = sorted(shapes)

    def near(self, level: float, shape: Geometry, metres: float = 0) -> list[T]:
        """List the things within this distance of the shape, in the order they were given."""
        if level not in self._trees:
            return []
        found = self._trees[level].query(shape, "dwithin", distance=metres)
        return [self._things[level][index] for index in sorted(found)]


def polygons(shape: Geometry, least_area: float = 0) -> list[Polygon]:
    """List the shape's polygons, the largest first."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return sorted((part for part in parts if part.area > least_area), key=lambda part: -part.area)


def grown(shape: Geometry, metres: float) -> Geometry:
    """Grow or shrink the shape, and keep its corners sharp."""
    with np.errstate(all="ignore"):  # GEOS divides by zero at a spike, and recovers.
        return shape.buffer(metres, join_style="mitre", mitre_limit=2)


def without(shape: Geometry, others: Sequence[Geometry]) -> Geometry:
    return shape.difference(shapely.union_all(others)) if others else shape


def xy(point: Point) -> XY:
    return point.x, point.y


def middle(shape: Geometry) -> XY:
    """Return the centre of the largest polygon or, if that is near a wall, its clearest point."""
    polygon = polygons(shape)[0]
    centre = polygon.centroid
    clearance = polygon.area / polygon.length / 2
    if polygon.contains(centre) and polygon.boundary.distance(centre) >= clearance:
        return xy(centre)
    return xy(polylabel(polygon, 0.1))


def nearest(shape: Geometry, point: XY) -> XY:
    x, y = shapely.shortest_line(shape, Point(point)).coords[0]
    return x, y


def contacts(shape: Geometry, other: Geometry) -> list[LineString]:
    """List the stretches of outline, wide enough to pass, along which the two shapes touch."""
    shared = shapely.get_parts(shape.boundary.intersection(grown(other, TOUCH)))
    lines = shapely.MultiLineString([part for part in shared if part.length > 0])
    merged = shapely.get_parts(shapely.line_merge(lines))
    return sorted((line for line in merged if line.length >= 0.6), key=lambda line: -line.length)


def bearing(start: XY, end: XY) -> float:
    """Return the direction in degrees, clockwise from north."""
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1])) % 360


def turn(before: float, after: float) -> float:
    """Return the angle from one bearing to another, from -180 (left) to 180 (right)."""
    return (after - before + 180) % 360 - 180
