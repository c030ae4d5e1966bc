"""Building the walkways: centrelines in corridors, and lines from door to door elsewhere."""

import math
from collections import Counter
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import shapely
from shapely import LineString, Point
from shapely.ops import substring

from jointnlg.world.plans.centrelines import centrelines, extended
from jointnlg.world.plans.graph import Edge, EdgeKind, Node, NodeKind, Walkways
from jointnlg.world.plans.model import CIRCULATION, XY, Link, Plan, Space
from jointnlg.world.plans.paths import Floor
from jointnlg.world.plans.regions import Region, find_regions
from jointnlg.world.plans.shapes import Index, bearing, middle, nearest, turn, xy

FLIGHT = 8.0  # metres of stairs from one level to the next, unless the plan draws longer ones
BEND = 40  # degrees; a centreline that turns by more has a node there
_SWERVE = 4.0  # metres before and after a corner, over which its angle is taken
_OPPOSITE = 1.0  # metres along a corridor within which doors on its two sides share a node
_BESIDE = 3.0  # A landmark or a corridor's middle takes a node that is this near.
_STUB = 2.0  # metres of corridor past its last door that are too few to be a dead end
_MOST_DOORS = 120  # A hall with more is followed like a corridor, as lines grow with their square.


class _Stop(NamedTuple):
    """A point that a region's walkways must reach."""

    point: XY  # For a door between two corridors, it is a little way into one of them.
    node: int | None = None  # if it has one already
    goal: tuple[NodeKind, int] | None = None  # or else the middle or the landmark that it is


@dataclass
class _Station:
    """A place along a centreline that gets a node."""

    along: float
    kind: NodeKind
    sides: set[bool] = field(default_factory=set)  # those that have a door
    stops: list[_Stop] = field(default_factory=list)


def build_walkways(plan: Plan) -> Walkways:
    """Build the graph. The first nodes are the plan's doors, so a door's id is also its node's."""
    return _Builder(plan).build()


class _Builder:
    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.nodes: list[Node] = []
        self.edges: list[Edge] = []
        self.goals: dict[tuple[NodeKind, int], int] = {}
        self.regions, self.mouths = find_regions(plan)
        self.stops: dict[Region, list[_Stop]] = {region: [] for region in self.regions}
        self.region_index = Index(self.regions, lambda region: (region.level, region.shape))
        self.space_index = Index(plan.spaces, lambda space: (space.level, space.shape))
        self.linked = {space for link in plan.links for space in link.spaces}
        self.landings: dict[tuple[int, XY], int] = {}

    def build(self) -> Walkways:
        plan = self.plan
        for door in plan.doors:
            self.nodes.append(
                Node(door.id, "door", door.level, door.point, door.spaces[0], door.id)
            )
            sides = [plan.spaces[space] for space in door.spaces]
            is_shared = all(space.kind in CIRCULATION for space in sides)
            for space in sides:
                point = _step_into(space, door.point) if is_shared else door.point
                self._add_stop(space, _Stop(point, door.id))
        for point, hall, corridor in self.mouths:
            stop = _Stop(point, self._node("mouth", hall, point))
            self.stops[hall].append(stop)
            self.stops[corridor].append(stop)
        for link in plan.links:
            self._climb(link)
        for space in plan.spaces:
            if ("middle", space.id) not in self.goals and (space.name or space.kind != "corridor"):
                self._add_stop(space, _Stop(self._middle(space), goal=("middle", space.id)))
        for mark in plan.landmarks:
            if plan.spaces[mark.space].kind in CIRCULATION:
                stop = _Stop(mark.point, goal=("landmark", mark.id))
                self._add_stop(plan.spaces[mark.space], stop)
        for region, stops in self.stops.items():
            floor = Floor(region.shape)
            is_followed = region.is_corridor or len(stops) > _MOST_DOORS
            if is_followed and (lines := centrelines(floor)):
                doors = [stop.point for stop in stops if not stop.goal]
                self._follow(region, floor, extended(lines, floor, doors), stops)
            else:
                self._cross(region, floor, stops)
        spaces = {key: node for (kind, key), node in self.goals.items() if kind == "middle"}
        marks = {
            mark.id: self.goals.get(("landmark", mark.id), spaces.get(mark.space, -1))
            for mark in plan.landmarks
        }
        marks = {key: node for key, node in marks.items() if node >= 0}
        return Walkways(plan, tuple(self.nodes), tuple(self.edges), spaces, marks)

    def _region(self, space: Space, point: XY) -> Region | None:
        """Find the region of a space that is nearest to a point."""
        at = Point(nearest(space.shape, point))
        near = self.region_index.near(space.level, at, 0.5)
        own = [each for each in near if any(other is space for other in each.spaces)]
        return min(own, key=lambda region: region.shape.distance(at), default=None)

    def _add_stop(self, space: Space, stop: _Stop) -> None:
        if region := self._region(space, stop.point):
            self.stops[region].append(stop)

    def _middle(self, space: Space) -> XY:
        """Return the middle of a space or, if it is in pieces, of the largest that has a door."""
        pieces = sorted(shapely.get_parts(space.shape), key=lambda piece: -piece.area)
        for point in map(middle, pieces):
            region = self._region(space, point)
            if len(pieces) == 1 or (region and self.stops[region]):
                return point
        return middle(space.shape)

    def _space_at(self, region: Region, point: XY) -> Space:
        if len(region.spaces) == 1:
            return region.spaces[0]
        near = self.space_index.near(region.level, Point(point), 0.2)
        own = [space for space in near if space.kind in CIRCULATION] or list(region.spaces)
        return min(own, key=lambda space: space.shape.distance(Point(point)))

    def _node(self, kind: NodeKind, region: Region, point: XY) -> int:
        space = self._space_at(region, point)
        self.nodes.append(Node(len(self.nodes), kind, region.level, point, space.id))
        return len(self.nodes) - 1

    def _edge(self, kind: EdgeKind, region: Region, start: int, end: int, via: list[XY]) -> None:
        points = [self.nodes[start].point, *via, self.nodes[end].point]
        line = LineString(points).simplify(0.001)
        space = self._space_at(region, xy(line.interpolate(0.5, normalized=True)))
        # A stairwell has a landing to cross, but open stairs and stairs within a level have none.
        is_landing = space.walled and space.id in self.linked
        is_steps = space.kind in ("stairs", "escalator") and not is_landing
        edge = Edge(
            id=len(self.edges),
            kind=kind,
            start=start,
            end=end,
            line=tuple(line.coords),
            length=line.length,
            level=region.level,
            rise=0.0,
            space=space.id,
            step_free=space.wheelchair and not is_steps,
            private=space.private,
            region=region,
        )
        self.edges.append(edge)

    def _landing(self, space: Space, point: XY) -> int:
        if (space.id, point) not in self.landings:
            node = Node(len(self.nodes), "landing", space.level, point, space.id)
            self.nodes.append(node)
            self.landings[space.id, point] = node.id
            self._add_stop(space, _Stop(point, node.id))
            if space.kind not in (*CIRCULATION, "room"):
                self.goals.setdefault(("middle", space.id), node.id)
        return self.landings[space.id, point]

    def _climb(self, link: Link) -> None:
        start, end = (self.plan.spaces[each] for each in link.spaces)
        rise = end.level - start.level
        length = LineString(link.line).length
        edge = Edge(
            id=len(self.edges),
            kind=link.kind,
            start=self._landing(start, link.line[0]),
            end=self._landing(end, link.line[-1]),
            line=link.line,
            length=length if link.kind == "lift" else max(length, FLIGHT * abs(rise)),
            level=start.level,
            rise=rise,
            space=start.id,
            one_way=link.one_way,
            step_free=link.wheelchair,
            private=link.private,
        )
        self.edges.append(edge)

    def _cross(self, region: Region, floor: Floor, stops: list[_Stop]) -> None:
        """Join each two stops of a room or a hall by the shortest line."""
        insides = [floor.inside(stop.point) for stop in stops]
        nodes = []
        for stop, inside in zip(stops, insides, strict=True):
            if stop.goal:
                self.goals[stop.goal] = self._node(stop.goal[0], region, inside)
            nodes.append(self.goals[stop.goal] if stop.goal else stop.node)
        for a, b, line in floor.among(insides):
            start, end = nodes[a], nodes[b]
            if start is not None and end is not None and start != end:
                self._edge("across", region, start, end, line)

    def _follow(
        self, region: Region, floor: Floor, lines: list[list[XY]], stops: list[_Stop]
    ) -> None:
        """Put nodes along a corridor's centrelines, and join each stop to the one abreast of it."""
        arms = Counter(point for line in lines for point in (line[0], line[-1]))
        kinds: dict[int, NodeKind] = {1: "dead end", 2: "bend"}
        shapes = [LineString(line) for line in lines]
        stations = []
        for line, shape in zip(lines, shapes, strict=True):
            first, last = (kinds.get(arms[end], "junction") for end in (line[0], line[-1]))
            bends = [_Station(along, "bend") for along in _bends(line)]
            stations.append([_Station(0, first), _Station(shape.length, last), *bends])
        for stop in sorted(stops, key=lambda each: each.goal is not None):
            number, along = _abreast(floor, shapes, floor.inside(stop.point))
            _join(stop, shapes[number], along, stations[number])
        ends: dict[XY, int] = {}
        for line, shape, found in zip(lines, shapes, stations, strict=True):
            found.sort(key=lambda station: station.along)
            _drop_stubs(found)
            nodes = []
            for station in found:
                is_last = station.along == shape.length
                point = line[-1] if is_last else xy(shape.interpolate(station.along))
                if point not in ends:
                    ends[point] = self._node(station.kind, region, point)
                nodes.append(ends[point])
                for stop in station.stops:
                    self._doorway(region, floor, ends[point], stop)
            for (a, start), (b, end) in pairwise(zip(found, nodes, strict=True)):
                if start != end:
                    via = list(substring(shape, a.along, b.along).coords)
                    self._edge("corridor", region, start, end, via)

    def _doorway(self, region: Region, floor: Floor, node: int, stop: _Stop) -> None:
        if stop.goal:
            self.goals[stop.goal] = node
        elif stop.node is not None:
            if self.nodes[node].kind == "dead end":
                self.nodes[node] = replace(self.nodes[node], kind="abreast")
            if via := floor.between(self.nodes[node].point, floor.inside(stop.point)):
                self._edge("doorway", region, node, stop.node, via)


def _step_into(space: Space, point: XY) -> XY:
    inner = space.shape.intersection(Point(point).buffer(1.5, 2)).buffer(-0.15)
    return point if inner.is_empty else nearest(inner, point)


def _bends(line: list[XY]) -> list[float]:
    """Say how far along a line its sharp bends are. The swerve round a pillar is none."""
    shape = LineString(line)
    bends = []
    for corner in shape.simplify(0.8).coords[1:-1]:
        along = shape.project(Point(corner))
        before, after = (
            xy(shape.interpolate(max(along + step, 0))) for step in (-_SWERVE, _SWERVE)
        )
        if abs(turn(bearing(before, corner), bearing(corner, after))) > BEND:
            bends.append(along)
    return bends


def _drop_stubs(stations: list[_Station]) -> None:
    """End a corridor at its last door, if there is next to nothing beyond."""
    for end, before in ((0, 1), (-1, -2)):
        if len(stations) > 2 and stations[end].kind == "dead end" and not stations[end].stops:
            is_short = abs(stations[end].along - stations[before].along) < _STUB
            if is_short and stations[before].stops:
                del stations[end]


def _abreast(floor: Floor, lines: list[LineString], point: XY) -> tuple[int, float]:
    """Find the nearest place on a centreline, as one walks: which line, and how far along it."""
    at = Point(point)
    choices = []
    for number in shapely.distance(lines, at).argsort(kind="stable")[:3].tolist():
        along = 0.0
        for a, b in pairwise(lines[number].coords):
            foot = nearest(LineString([a, b]), point)
            choices.append((math.dist(foot, point), foot, number, along + math.dist(a, foot)))
            along += math.dist(a, b)
    best = (math.inf, *min(choices)[2:])
    for distance, foot, number, along in sorted(choices):
        if distance < best[0] and (way := floor.between(foot, point)):
            best = min(best, (LineString(way).length, number, along))
    return best[1], best[2]


def _join(stop: _Stop, line: LineString, along: float, stations: list[_Station]) -> None:
    """Give the stop a station. Two doors on one side share none, so that each can be counted."""
    before, after = (line.interpolate(max(along + step, 0)) for step in (-0.1, 0.1))
    angle = turn(bearing(xy(before), xy(after)), bearing(xy(line.interpolate(along)), stop.point))
    side = {angle > 0} if 45 < abs(angle) < 135 and not stop.goal else set()
    reach = _BESIDE if stop.goal else _OPPOSITE

    def is_free(station: _Station) -> bool:
        is_bare_end = station.kind == "dead end" and not station.stops
        is_taken = side & station.sides or (side and is_bare_end)
        return abs(station.along - along) <= (0.05 if is_taken else reach)

    free = filter(is_free, stations)
    station = min(free, key=lambda each: abs(each.along - along), default=None)
    if station is None:
        station = _Station(along, "middle" if stop.goal and "middle" in stop.goal else "abreast")
        stations.append(station)
    elif station.kind == "abreast" and len(station.stops) == 1 and not stop.goal:
        station.along = (station.along + along) / 2
    station.sides |= side
    station.stops.append(stop)
