"""Lays cells along a plan's corridors and doors, and through its rooms."""

import math
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import shapely
from shapely import LineString, Point

from jointnlg.language.lengths import STEP_METRES
from jointnlg.world.grid import Cell
from jointnlg.world.plans import costs
from jointnlg.world.plans.graph import Edge, Walkways
from jointnlg.world.plans.model import XY, Space
from jointnlg.world.plans.regions import Region, without_pillars
from jointnlg.world.plans.shapes import bearing, turn, xy
from jointnlg.world.plans.world import Way

_CHORD = 3.0  # metres before and after a point of a corridor, which give its direction there
_SWERVE = 1.2  # metres by which a way through a room may swerve and still be straight
_AWRY = 60  # degrees between a door's wall and its place, beyond which only its place counts


def heading(start: XY, end: XY) -> int:
    return round(bearing(start, end)) % 360


def opposite(degrees: int) -> int:
    return (degrees + 180) % 360


class Cells:
    """The cells of a plan and the ways between them, on each level by itself.

    Attributes:
        of_node: The cell of each node of the walkways. A door's is in its doorway.
        regions: The region of each cell, or None for a doorway.
        spaces: The space of each cell.
    """

    def __init__(self, walkways: Walkways) -> None:
        self.walkways, self.plan = walkways, walkways.plan
        self.points: list[XY] = []
        self.regions: list[Region | None] = []
        self.spaces: list[Space] = []
        self.ways: list[list[Way]] = []
        self.of_node: dict[int, Cell] = {}
        self.corners: dict[tuple[Region, XY], Cell] = {}
        self._insides: dict[tuple[int, Region], Cell] = {}
        self._axes: dict[Cell, int] = {}  # the heading that leads in by a doorway's first way
        for arm in _arms(walkways):
            self._lay_arm(arm)
        for edge in walkways.edges:
            if edge.kind == "doorway" and self.is_doorway(edge.end):
                self._lay_doorway(edge)
        for edge in walkways.edges:
            if edge.kind == "across":
                self._lay_crossing(edge)
        self._look_from_corners()

    def is_doorway(self, node: int) -> bool:
        return self.walkways.nodes[node].kind in ("door", "mouth")

    def _is_mouth(self, node: int) -> bool:
        return self.walkways.nodes[node].kind == "mouth"

    def add(self, point: XY, region: Region | None, space: int) -> Cell:
        self.points.append(point)
        self.regions.append(region)
        self.spaces.append(self.plan.spaces[space])
        self.ways.append([])
        return len(self.points) - 1

    def cell(self, node: int, region: Region | None) -> Cell:
        if node not in self.of_node:
            own = self.walkways.nodes[node]
            self.of_node[node] = self.add(
                own.point, None if self.is_doorway(node) else region, own.space
            )
        return self.of_node[node]

    def join(self, start: Cell, way: Way, one_way: bool = False) -> None:
        """Add a way and the way back. No two ways of a cell set out in the very same heading."""
        back = way._replace(
            to=start, out=opposite(way.arrival), arrival=opposite(way.out), line=way.line[::-1]
        )
        for cell, each in [(start, way), (way.to, back)][: 2 - one_way]:
            if all(other.to != each.to for other in self.ways[cell]):
                while any(other.out == each.out for other in self.ways[cell]):
                    each = each._replace(out=(each.out + 1) % 360)
                self.ways[cell].append(each)

    def _lay_arm(self, arm: Sequence[Edge]) -> None:
        """Put a cell at each step along a centreline, between two junctions, bends or ends."""
        corners = np.array([arm[0].line[0], *(point for edge in arm for point in edge.line[1:])])
        along = np.concatenate([[0], np.hypot(*np.diff(corners, axis=0).T).cumsum()])
        ends = [0.0, *accumulate(edge.length for edge in arm)]

        def at(metres: float) -> XY:
            x, y = (float(np.interp(metres, along, each)) for each in corners.T)
            return x, y

        def direction(metres: float) -> int:
            middle = max(min(metres, ends[-1] - _CHORD), _CHORD)  # An arm's last metre may jog.
            middle = middle if ends[-1] > 2 * _CHORD else ends[-1] / 2
            return heading(at(middle - _CHORD), at(middle + _CHORD))

        for edge, (first, last) in zip(arm, pairwise(ends), strict=True):
            steps = max(round(last / STEP_METRES) - round(first / STEP_METRES), 1)
            marks = np.linspace(first, last, steps + 1).tolist()
            cells = [self.cell(edge.start, edge.region)]
            cells += [self.add(at(each), edge.region, edge.space) for each in marks[1:-1]]
            cells.append(self.cell(edge.end, edge.region))
            headings, rate = (
                list(map(direction, marks)),
                costs.per_metre(self.plan.spaces[edge.space]),
            )
            for n, (start, end) in enumerate(pairwise(marks)):
                between = map(
                    tuple, corners[(along > start + 1e-6) & (along < end - 1e-6)].tolist()
                )
                line = self.points[cells[n]], *between, self.points[cells[n + 1]]
                size = end - start, (end - start) * rate + costs.LEAST, edge.step_free
                out, arrival = headings[n : n + 2]
                self.join(cells[n], Way("along", cells[n + 1], out, arrival, line, *size))

    def _threshold(self, cell: Cell, node: int, out: int, edge: Edge, line: Sequence[XY]) -> None:
        """Join a cell to a doorway. Whoever steps into a doorway faces through it."""
        doorway, number = self.cell(node, None), self.walkways.nodes[node].door
        door = None if number is None else self.plan.doors[number]
        arrival = opposite(self._axes[doorway]) if doorway in self._axes else out
        self._axes.setdefault(doorway, arrival)
        space, length = self.plan.spaces[edge.space], LineString(line).length
        cost = length * costs.per_metre(space) + costs.of_threshold(door, space)
        is_flat = (door is None or door.wheelchair) and (edge.step_free or not length)
        self.join(cell, Way("door", doorway, out, arrival, tuple(line), length, cost, is_flat))

    def _lay_doorway(self, edge: Edge) -> None:
        """A door beside a corridor is at right angles to it, even one that stands in a recess."""
        assert edge.region is not None
        cell, door = self.cell(edge.start, edge.region), edge.line[-1]
        out, place = _outwards(edge.region, door), heading(self.points[cell], door)
        arms = [way.out for way in self.ways[cell] if way.kind == "along"]
        if len(arms) == 2 and abs(turn(*arms)) > 175:
            is_right = turn(arms[0], place if edge.length > 0.2 else out) > 0
            out = (arms[0] + (90 if is_right else -90)) % 360
        elif len(arms) == 1 and self._is_mouth(edge.end) and abs(turn(arms[0], out)) > _AWRY:
            out = opposite(arms[0])  # The corridor runs out into a hall.
        elif edge.length > 0.5 and abs(turn(out, place)) > _AWRY:
            out = place
        self._threshold(cell, edge.end, out, edge, edge.line)

    def _inside(self, node: int, edge: Edge) -> Cell:
        """Return the cell of a node within a room. A door has one just inside it."""
        assert edge.region is not None
        if not self.is_doorway(node):
            return self.cell(node, edge.region)
        if (node, edge.region) not in self._insides:
            point = self.walkways.nodes[node].point
            cell = self._insides[node, edge.region] = self.add(point, edge.region, edge.space)
            axis = self._axes.get(self.cell(node, None)) if self._is_mouth(node) else None
            out = _outwards(edge.region, point) if axis is None else opposite(axis)
            self._threshold(cell, node, out, edge, (point, point))
        return self._insides[node, edge.region]

    def _lay_crossing(self, edge: Edge) -> None:
        """A way that leads round a wall gets a cell at each corner."""
        assert edge.region is not None
        kept = edge.line if len(edge.line) == 2 else LineString(edge.line).simplify(_SWERVE).coords
        cuts = [0, *(edge.line.index(point) for point in kept[1:-1]), len(edge.line) - 1]
        cells = [self._inside(edge.start, edge)]
        for point in (edge.line[n] for n in cuts[1:-1]):
            if (edge.region, point) not in self.corners:
                self.corners[edge.region, point] = self.add(point, edge.region, edge.space)
            cells.append(self.corners[edge.region, point])
        cells.append(self._inside(edge.end, edge))
        for (start, end), (first, last) in zip(pairwise(cells), pairwise(cuts), strict=True):
            self._cross(start, end, edge.line[first : last + 1], edge.step_free)

    def _cross(self, start: Cell, end: Cell, line: tuple[XY, ...], step_free: bool) -> None:
        length, direction = sum(map(math.dist, line, line[1:])), heading(line[0], line[-1])
        region = self.regions[start]
        corners = sum((region, self.points[cell]) in self.corners for cell in (start, end))
        cost = length * costs.per_metre(self.spaces[start])
        cost += (corners * costs.CORNER + (2 - corners) * costs.CROSSING) / 2
        self.join(start, Way("across", end, direction, direction, line, length, cost, step_free))

    def _look_from_corners(self) -> None:
        """Join each corner to all that can be seen from it, which the speaker must allow for."""
        floors = {region: without_pillars(region.shape).buffer(0.1) for region, _ in self.corners}
        shapely.prepare(list(floors.values()))
        stops: dict[Region | None, list[Cell]] = {}
        for cell, region in enumerate(self.regions):
            if region in floors and (region, self.points[cell]) not in self.corners:
                stops.setdefault(region, []).append(cell)
        for (region, point), corner in self.corners.items():
            known = {way.to for way in self.ways[corner]}
            for cell in (each for each in stops[region] if each not in known):
                line = point, self.points[cell]
                if floors[region].covers(LineString(line)):
                    direction, length = heading(*line), math.dist(*line)
                    seen = Way("across", cell, direction, direction, line, length, math.inf)
                    self.join(corner, seen, one_way=True)


def _outwards(region: Region, point: XY) -> int:
    """Return the heading that leaves a region through its wall at this point."""
    at = Point(point)
    ring = min(shapely.get_rings(shapely.orient_polygons(region.shape)), key=at.distance)
    along = ring.project(at)
    before, after = (xy(ring.interpolate((along + step) % ring.length)) for step in (-0.3, 0.3))
    return (heading(before, after) + 90) % 360


def _arms(walkways: Walkways) -> Iterator[list[Edge]]:
    """Yield the edges of each centreline between two junctions, bends or ends, in order."""
    edges = [[e for e in leaving if e.kind == "corridor"] for leaving in walkways.leaving]

    def is_end(node: int) -> bool:
        return len(edges[node]) != 2 or walkways.nodes[node].kind in ("junction", "bend")

    laid: set[int] = set()
    for node in sorted(range(len(edges)), key=lambda each: not is_end(each)):
        for edge in edges[node]:
            arm = []
            while edge.id not in laid:
                laid.add(edge.id)
                arm.append(edge)
                if not is_end(edge.end):
                    edge = next(each for each in edges[edge.end] if each.id != edge.id)
            if arm:
                yield arm
