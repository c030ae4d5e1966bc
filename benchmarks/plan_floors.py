"""A plan's floors as a person meets them: what is open, what is a wall, and what is in sight.

It knows only the reader's spaces, doors and links, and nothing of walkways, cells or surveys.
Lengths are in metres, and bearings in degrees clockwise from north.
"""

import math
from collections import defaultdict
from functools import cached_property
from itertools import combinations, compress

import networkx as nx
import numpy as np
import shapely
from shapely import LineString, Point, Polygon, STRtree

from jointnlg.world.plans.model import CIRCULATION, CLIMBS

GAP = 0.15  # Spaces that are drawn up to twice this far apart touch.
PILLAR = 6.0  # One sees past, and walks round, an obstacle that is no longer round than this.
WIDE = 2.75  # A place that is this far from every wall is a hall and no corridor.
WAY = 4.0  # A recess must be this deep to be taken for a way.
STOREY = 8.0  # what a change of level adds to the length of a way
_SIGHT = 40.0


def bearing(start, end):
    return math.degrees(math.atan2(end[0] - start[0], end[1] - start[1]))


def angle(heading, other):
    """Return the turn from one bearing to another. Right is positive."""
    return (other - heading + 180) % 360 - 180


def offset(start, heading, point):
    """Return how far ahead a point lies, and how far to the right."""
    turn, far = math.radians(angle(heading, bearing(start, point))), math.dist(start, point)
    return far * math.cos(turn), far * math.sin(turn)


def moved(point, heading, far):
    turn = math.radians(heading)
    return point[0] + far * math.sin(turn), point[1] + far * math.cos(turn)


def _grown(shape, by):
    return shape.buffer(by, join_style="mitre", mitre_limit=2)


def _without_pillars(shape):
    parts = [part for part in shapely.get_parts(shape) if isinstance(part, Polygon)]
    return shapely.union_all(
        [Polygon(p.exterior, [ring for ring in p.interiors if ring.length > PILLAR]) for p in parts]
    )


class Zone:
    """Spaces of one level that are open to each other, such as a room or a run of corridors."""

    def __init__(self, spaces, walls):
        self.spaces, self.doors = spaces, []
        self.is_room = not any(space.kind in CIRCULATION for space in spaces)
        shape = shapely.union_all([space.shape for space in spaces])
        if len(spaces) > 1:
            shape = _grown(_grown(shape, GAP), -GAP)
        self.shape = _without_pillars(shape.difference(shapely.union_all(walls)))
        shapely.prepare(self.shape)

    @cached_property
    def outline(self):
        return self.shape.boundary

    @cached_property
    def _edges(self):
        rings = [shapely.get_coordinates(ring) for ring in shapely.get_parts(self.outline)]
        return np.vstack([r[:-1] for r in rings]), np.vstack([np.diff(r, axis=0) for r in rings])

    @cached_property
    def _roomy(self):
        shape = self.shape.buffer(0.2, 2)
        shapely.prepare(shape)
        return shape

    def depth(self, point, heading):
        """Return how far one can walk in a straight line, for a heading or an array of them."""
        starts, spans = self._edges
        (x, y), turn = (starts - point).T, np.radians(heading)[..., None]
        east, north = np.sin(turn), np.cos(turn)
        with np.errstate(divide="ignore", invalid="ignore"):
            across = east * spans[:, 1] - north * spans[:, 0]
            far, share = (
                (x * spans[:, 1] - y * spans[:, 0]) / across,
                (x * north - y * east) / across,
            )
        return far.min(axis=-1, where=(far > 0.05) & (share >= 0) & (share <= 1), initial=_SIGHT)

    def deepest(self, point, heading, within):
        """Return the bearing, near a heading, in which one sees furthest."""
        headings = heading + np.array(sorted(range(-within, within + 1, 3), key=abs))
        best = self.depth(point, headings).argmax()
        is_slope = best >= len(headings) - 2  # The view only goes on widening, and has no axis.
        return heading if is_slope else float(headings[best])

    def clearance(self, point):
        return self.outline.distance(Point(point))

    def is_wide(self, point):
        """Tell whether the point is in a hall, or at its edge."""
        if not self._halls.dwithin(Point(point), 1.5 * WIDE):
            return False
        return self.sees(point, shapely.shortest_line(self._halls, Point(point)).coords[0])

    @cached_property
    def _halls(self):
        return self.shape.buffer(-WIDE, 2)

    def sees(self, start, end):
        """Tell whether a thing is in sight. It may be set half a metre into its wall."""
        short = moved(end, bearing(end, start), min(0.5, math.dist(start, end)))
        return self._roomy.covers(LineString([start, short]))

    def has_other_way(self, point, *known, deep=WAY):
        """Tell whether a way leads off that is none of those with the known bearings."""
        least = max(deep, deep / 4 + 1.6 * self.clearance(point))
        others = [h for h in range(0, 360, 5) if all(abs(angle(h, k)) > 55 for k in known)]
        is_deep = set(compress(others, self.depth(point, np.array(others)) >= least))
        return any((heading + 5) % 360 in is_deep for heading in is_deep)

    def facing(self, door):
        """Return the bearing in which one leaves the zone by a door, square to its wall."""
        starts, spans = self._edges
        ends = starts + spans
        pieces = shapely.linestrings(np.stack([starts, ends], axis=1))
        apart = shapely.distance(pieces, Point(door.point))
        near = np.flatnonzero(apart <= apart.min() + 0.3)
        lengths = shapely.length(shapely.intersection(pieces[near], Point(door.point).buffer(1, 4)))
        wall = near[(lengths - 3 * apart[near]).argmax()]
        square = bearing(starts[wall], ends[wall]) + 90
        inside = [self.shape.distance(Point(moved(door.point, square + t, 0.5))) for t in (0, 180)]
        return square if inside[0] >= inside[1] else square + 180


class Floors:
    """The zones of a plan, and the doors between them."""

    def __init__(self, plan):
        self.plan, self.zone_of, self._trees = plan, {}, {}
        self._spaces, self.doors = defaultdict(list), defaultdict(list)
        for space in plan.spaces:
            self._spaces[space.level].append(space)
        for door in plan.doors:
            sides = [plan.spaces[each] for each in door.spaces]
            # The reader gives open stairs, and an area within a room, an opening that nobody sees.
            is_bare = any(each.kind in CLIMBS and not each.walled for each in sides)
            if door.has_leaf or not is_bare or any(each.walled for each in sides):
                self.doors[door.level].append(door)
        for level, spaces in self._spaces.items():
            self._trees[level] = STRtree([space.shape for space in spaces])
            self._join(level, spaces)
            for door in self.doors[level]:
                for zone in {self.zone_of[each] for each in door.spaces}:
                    zone.doors.append(door)

    def _join(self, level, spaces):
        """Join the spaces that have no walls. Two that have a door have a wall round it."""
        with_door = {door.spaces for door in self.doors[level]}
        walls = [shape for at, shape in self.plan.walls if at == level]
        graph, seams = nx.Graph(), {}
        graph.add_nodes_from(space.id for space in spaces)
        shapes = [space.shape for space in spaces]
        for first, second in self._trees[level].query(shapes, "dwithin", distance=2 * GAP).T:
            a, b = spaces[first], spaces[second]
            if a.id < b.id and not a.walled and not b.walled:
                if (a.id, b.id) in with_door:
                    seams[a.id, b.id] = _grown(a.shape, GAP).intersection(_grown(b.shape, GAP))
                else:
                    graph.add_edge(a.id, b.id)
        for group in nx.connected_components(graph):
            inner = [seam for pair, seam in seams.items() if group.issuperset(pair)]
            members = [self.plan.spaces[each] for each in sorted(group)]
            zone = Zone(members, [*inner, *walls] if len(group) > 1 else [])
            self.zone_of |= dict.fromkeys(group, zone)

    def space_at(self, level, point):
        """Return the space that holds a point, or else the nearest."""
        return self._spaces[level][self._trees[level].nearest(Point(point))]

    def zone_at(self, level, point):
        return self.zone_of[self.space_at(level, point).id]

    def door_near(self, level, point):
        doors = self.doors[level]
        door = min(doors, key=lambda each: math.dist(each.point, point), default=None)
        return door if door and math.dist(door.point, point) <= door.width / 2 + 0.6 else None

    def crossings(self, level, line):
        """Return the doors that a line goes through, and whether it goes through a wall too."""
        doors, hits_wall, before = [], False, None
        for xy in line.segmentize(0.1).coords if line.length else ():
            if before is not None and shapely.contains_xy(before.shape, *xy):
                continue
            point, zone = Point(xy), self.zone_at(level, xy)
            is_inside = zone.shape.contains(point)
            if before is not None and zone is not before and is_inside:
                between = [each for each in zone.doors if each in before.doors]
                door = min(between, key=lambda each: math.dist(each.point, xy), default=None)
                if door and math.dist(door.point, xy) <= door.width / 2 + 0.8:
                    doors.append(door)
                else:
                    hits_wall = True
            elif not is_inside and (door := self.door_near(level, xy)):
                if [self.zone_of[each] for each in door.spaces] == [zone, zone]:
                    doors.append(door)
            elif not is_inside and zone.shape.distance(point) > 0.1:
                hits_wall = True
            before = zone if is_inside else before
        return list(dict.fromkeys(doors)), hits_wall

    def ends_of_links(self):
        """Yield each way up or down: its link, and the space and the point at each end."""
        for link in self.plan.links:
            first, last = (self.plan.spaces[each] for each in link.spaces)
            yield link, (first, link.line[0]), (last, link.line[-1])
            if not link.one_way:
                yield link, (last, link.line[-1]), (first, link.line[0])

    def shortest(self, start, goal):
        """Return the length of the shortest way between two (level, point), through any door."""
        graph, ends = self._graph, {"start": start, "goal": goal}
        for name, (level, point) in ends.items():
            zone = self.zone_at(level, point)
            for other in self._corners[zone]:
                if zone.sees(point, other):
                    graph.add_edge(name, (level, other), weight=math.dist(point, other))
        try:
            return nx.shortest_path_length(graph, "start", "goal", weight="weight")
        except (nx.NetworkXNoPath, nx.NodeNotFound):
            return None
        finally:
            graph.remove_nodes_from(ends)

    @cached_property
    def _corners(self):
        """For each zone, the points at which a shortest way can bend or leave it."""
        corners = defaultdict(set)
        for zone in set(self.zone_of.values()):
            corners[zone] |= {door.point for door in zone.doors}
            for part in shapely.get_parts(shapely.orient_polygons(zone.shape.simplify(0.1))):
                for ring in shapely.get_rings(part):
                    points = list(ring.coords)[:-1]
                    for n, point in enumerate(points):
                        after = points[(n + 1) % len(points)]
                        if angle(bearing(points[n - 1], point), bearing(point, after)) > 0:
                            corners[zone].add(point)
        for _, *ends in self.ends_of_links():
            for space, point in ends:
                corners[self.zone_of[space.id]].add(point)
        return corners

    @cached_property
    def _graph(self):
        """The visibility graph of every zone, joined at the doors, stairs and lifts."""
        graph = nx.Graph()
        for zone, points in self._corners.items():
            level = zone.spaces[0].level
            pairs = list(combinations(sorted(points), 2))
            doors = [Point(door.point).buffer(0.4, 2) for door in zone.doors]
            floor = shapely.union_all([zone.shape.buffer(0.11, 2), *doors])
            shapely.prepare(floor)
            is_clear = shapely.covers(floor, shapely.linestrings(pairs)) if pairs else []
            for (a, b), clear in zip(pairs, is_clear, strict=True):
                if clear:
                    graph.add_edge((level, a), (level, b), weight=math.dist(a, b))
        for link, (first, start), (last, end) in self.ends_of_links():
            length = LineString(link.line).length + STOREY * abs(last.level - first.level)
            graph.add_edge((first.level, start), (last.level, end), weight=length)
        return graph
