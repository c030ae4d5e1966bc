"""Floor plans for tests, drawn in metres at 0° N, 0° E, and written as GeoJSON."""

import json
from typing import NamedTuple

import shapely
from shapely import LineString, Point, box

from jointnlg.runs.trips import trip_between
from jointnlg.world.places import Place
from jointnlg.world.plans.building import Building
from jointnlg.world.plans.reading import read_plan
from jointnlg.world.plans.site import PlanMap
from jointnlg.world.plans.walkways import build_walkways

METRES_PER_DEGREE = (111_319.49, 110_574.28)  # on the equator of WGS 84


def feature(shape, **tags):
    in_degrees = shapely.transform(shape, lambda points: points / METRES_PER_DEGREE)
    geometry = shapely.geometry.mapping(in_degrees)
    return {"type": "Feature", "properties": {"level": "0", **tags}, "geometry": geometry}


def room(name, *bounds, **tags):
    return feature(box(*bounds), **{"indoor": "room", "name": name, **tags})


def corridor(*bounds, **tags):
    return feature(box(*bounds), **{"indoor": "corridor", **tags})


def door(x, y, **tags):
    return feature(Point(x, y), **{"door": "yes", **tags})


def line(*points, **tags):
    return feature(LineString(points), **tags)


def hallway(level="0", names="AB"):
    """A corridor of 20 m by 2 m, with a room of 4 m by 4 m north of each end."""
    return [
        corridor(0, 0, 20, 2, level=level),
        room(names[0], 0, 2, 4, 6, level=level),
        room(names[1], 16, 2, 20, 6, level=level),
        door(2, 2, level=level),
        door(18, 2, level=level),
    ]


def collection(features):
    return json.dumps({"type": "FeatureCollection", "features": features})


def load(folder, features):
    path = folder / "plan.geojson"
    path.write_text(collection(features))
    return build_walkways(read_plan(path))


def site(walkways):
    building = Building(walkways)
    return PlanMap(building.world, name=walkways.plan.source, building=building)


class Route(NamedTuple):
    start: Place
    goal: Place
    edges: list  # the world's ways, each with its line
    climbs: list  # the name of each flight or ride, with the levels that it rises

    @property
    def length(self):
        return sum(edge.length for edge in self.edges)


def route(walkways, start, goal, step_free=False):
    """Return the way that ``instruct`` takes, and on to the middle of the goal."""
    trip = trip_between(site(walkways), start, goal, step_free)
    plan, cell, edges, climbs = trip.plan, trip.game.pose.cell, [], []
    distances = plan.world.distances([trip.goal.cell])
    while distances[cell]:
        edges.append(way := plan.world.best_way(cell, distances))
        if way.kind == "climb":
            climbs.append((plan.world.landmarks[cell].name, plan.level(way.to) - plan.level(cell)))
        cell = way.to
    return Route(trip.start, trip.chosen, edges, climbs)


def as_drawn(walkways, point):
    """Turn a point of the plan back into the metres in which the test drew it."""
    degrees = walkways.plan.projection.to_degrees(*point)
    return tuple(each * scale for each, scale in zip(degrees, METRES_PER_DEGREE, strict=True))


def climbs(way):
    return [name for name, _ in way.climbs]
