"""Makes a world of a plan's cells, with its rooms' names, its landmarks, stairs and lifts."""

import math
from collections.abc import Iterator

from jointnlg.language.parsing import as_spoken, name_fault
from jointnlg.world.grid import (
    LANDING,
    LIFT,
    NOWHERE,
    RAMP,
    STAIRS,
    STAIRWELL,
    Area,
    Cell,
    Connection,
    Landmark,
)
from jointnlg.world.plans import costs
from jointnlg.world.plans.cells import Cells, heading
from jointnlg.world.plans.graph import Edge, Walkways
from jointnlg.world.plans.model import CIRCULATION, CLIMBS, XY, Space
from jointnlg.world.plans.regions import Region
from jointnlg.world.plans.survey import PlanSurvey  # noqa: F401  (which registers itself)
from jointnlg.world.plans.world import PlanWorld, Way

OPEN_AREA = "open area"  # what a hall without a name is called
_KINDS = {"stairs": STAIRS, "escalator": STAIRS, "lift": LIFT, "ramp": RAMP}


def floor_name(space: Space) -> str:
    return space.level_name or f"level {space.level:g}"


class Building:
    """Builds the world of a plan.

    Attributes:
        world: The world.
        cells: Its cells, by which a node of the walkways is found in it.
    """

    def __init__(self, walkways: Walkways) -> None:
        self.walkways, self.cells = walkways, Cells(walkways)
        self.spellings: dict[str, str] = {}
        self.landmarks: dict[Cell, Landmark] = {}
        self.marks: dict[Cell, XY] = {}
        self.connections: dict[Cell, Connection] = {}
        self._landings: dict[object, list[Cell]] = {}
        self._used: set[tuple[Cell, bool]] = set()  # landings, and whether a flight up is theirs
        for edge in walkways.edges:
            if edge.kind in CLIMBS:
                self._lay_climb(edge)
        for node in walkways.nodes:  # A place that no way leads to still has a cell.
            if node.kind in ("middle", "landmark"):
                self.cells.cell(node.id, None)
        self.world = self._world()

    def spoken(self, typed: str) -> str | None:
        """Return a name as the speaker holds it, or None if nothing can be called so."""
        if name_fault(name := as_spoken(typed)):
            return None
        self.spellings.setdefault(name, typed)
        return name

    def _world(self) -> PlanWorld:
        cells, doorways = self.cells, {}
        for node, cell in cells.of_node.items():
            if cells.is_doorway(node):
                doorways[cell] = self.walkways.nodes[node]
        numbers: dict[object, int] = {}
        areas: list[Area] = []
        area_of = dict.fromkeys(range(len(cells.points)), NOWHERE)
        for cell in (each for each in area_of if each not in doorways):
            if (key := cells.regions[cell] or cell) not in numbers:
                numbers[key] = len(areas)
                areas.append(self._area(cell))
            area_of[cell] = numbers[key]
        self._put_landmarks({area.name for area in areas})
        floors = sorted({(space.level, floor_name(space)) for space in cells.spaces})
        place = {each: number for number, each in enumerate(floors)}
        in_shafts = [cell for cell, space in enumerate(cells.spaces) if space.kind in CLIMBS]
        return PlanWorld(
            area_of,
            tuple(areas),
            frozenset(doorways),
            self.landmarks,
            floor_names=tuple(self.spoken(name) or f"level {n:g}" for n, name in floors),
            connections=self.connections,
            spellings=self.spellings,
            ways=cells.ways,
            points=cells.points,
            floors=[place[space.level, floor_name(space)] for space in cells.spaces],
            levels=[level for level, _ in floors],
            marks=self.marks,
            shafts=frozenset(area_of[cell] for cell in in_shafts) - {NOWHERE},
            openings=frozenset(cell for cell, node in doorways.items() if self._is_open(node.door)),
            corners=frozenset(cells.corners.values()),
        )

    def _is_open(self, door: int | None) -> bool:
        """Tell whether a doorway is a corridor's mouth, or the foot of stairs without walls."""
        plan = self.walkways.plan
        if door is None:
            return True
        sides = [plan.spaces[space] for space in plan.doors[door].spaces]
        is_bare = any(space.kind in CLIMBS and not space.walled for space in sides)
        return is_bare and not plan.doors[door].has_leaf

    def _area(self, cell: Cell) -> Area:
        space, region = self.cells.spaces[cell], self.cells.regions[cell]
        if (region and region.is_corridor) or any(w.kind == "along" for w in self.cells.ways[cell]):
            return Area("corridor")
        if space.kind in CLIMBS:
            walled = STAIRWELL if space.kind == "stairs" and space.walled else LANDING
            return Area("room", LIFT if space.kind == "lift" else walled)
        if space.kind not in CIRCULATION or region is None:
            # A stranger reads a name on a door, but knows no kind of room from outside but this.
            return Area(
                "room", self.spoken(space.name or space.category * ("toilet" in space.category))
            )
        for each in region.spaces:
            if each.name and each.shape.intersection(region.shape).area > region.shape.area / 2:
                return Area("room", self.spoken(each.name) or OPEN_AREA)
        return Area("room", OPEN_AREA)

    def free_cell(self, cell: Cell) -> Cell:
        """Return the cell or, if a landmark has it, the nearest free one along its corridor."""
        for each in (queue := [cell]):
            if each not in self.landmarks:
                return each
            queue += (
                w.to for w in self.cells.ways[each] if w.kind == "along" and w.to not in queue
            )
        return cell

    def _put_landmarks(self, rooms: set[str | None]) -> None:
        plan, nodes = self.walkways.plan, self.walkways.landmark_nodes
        for mark in plan.landmarks:
            if (
                plan.spaces[mark.space].kind in CIRCULATION
                and nodes.get(mark.id) in self.cells.of_node
            ):
                name = self.spoken(next(iter(mark.names), mark.category))
                cell = self.free_cell(self.cells.of_node[nodes[mark.id]])
                if name and name not in rooms and cell not in self.landmarks:
                    self.landmarks[cell], self.marks[cell] = Landmark(name), mark.point

    def _lay_climb(self, edge: Edge) -> None:
        goes_up, cells = edge.rise > 0, self.cells
        (start, approach), (end, leaving) = (
            self._landing(edge.start, edge, goes_up),
            self._landing(edge.end, edge, not goes_up),
        )
        for source, target, is_up, line in (
            (start, end, goes_up, (*approach, *edge.line, *leaving[::-1])),
            (end, start, not goes_up, (*leaving, *edge.line[::-1], *approach[::-1])),
        )[: 2 - edge.one_way]:
            link = self.connections[source]
            self.connections[source] = (
                link._replace(above=target) if is_up else link._replace(below=target)
            )
            cost = costs.of_climb(edge)
            way = Way(
                "climb", target, 0, self._way_out(target), line, edge.length, cost, edge.step_free
            )
            cells.ways[source].append(way)

    def _landing(self, node: int, edge: Edge, leads_up: bool) -> tuple[Cell, tuple[XY, ...]]:
        """Return the cell from which a flight is taken, and the line from there to its foot.

        The flights of one stairwell share a cell, so that several floors are one climb.
        """
        cells, point = self.cells, self.walkways.nodes[node].point
        near = [each.reversed() for each in self.walkways.leaving[node] if each.region]
        lines = {
            cells.of_node[each.start]: each.line for each in near if each.start in cells.of_node
        }
        region: Region | None = near[0].region if near else None
        if near and near[0].kind == "doorway":  # The foot is in a corridor, beside its centreline.
            own = cells.of_node[near[0].start]
            group: object = own
        else:
            own = cells.cell(node, region)
            group = region if cells.spaces[own].kind in CLIMBS and region else own
            lines[own] = (point,)
        for cell in self._sharing(group, edge, leads_up):
            if line := lines.get(cell) or (
                cells.regions[cell] and near[0].kind == "doorway" and lines[own]
            ):
                return cell, (cells.points[cell], *line)
        cell = self.free_cell(own)
        if cell in self.landmarks:  # Two flights begin at one point, and both lead up or down.
            cell = cells.add(point, region, self.walkways.nodes[node].space)
            for way in (each for each in cells.ways[own] if each.kind == "across"):
                cells.join(cell, way)
        self._landings.setdefault(group, []).append(cell)
        self.landmarks[cell], self.marks[cell] = Landmark(edge.kind), point
        self.connections[cell] = Connection(_KINDS[edge.kind], None, None)
        self._used.add((cell, leads_up))
        return cell, (cells.points[cell], *lines[own])

    def _sharing(self, group: object, edge: Edge, leads_up: bool) -> Iterator[Cell]:
        for cell in self._landings.get(group, ()):
            if self.landmarks[cell].name == edge.kind and (cell, leads_up) not in self._used:
                self._used.add((cell, leads_up))
                yield cell

    def _way_out(self, cell: Cell) -> int:
        """One comes off stairs facing the corridor, or else the nearest door."""
        ways, points = self.cells.ways, self.cells.points
        if arms := [way.out for way in ways[cell] if way.kind == "along"]:
            is_aside = math.dist(self.marks[cell], points[cell]) > 0.5
            return heading(self.marks[cell], points[cell]) if is_aside else arms[0]
        exits = [
            w
            for w in ways[cell]
            if w.kind == "across" and any(e.kind == "door" for e in ways[w.to])
        ]
        return min(exits, key=lambda way: way.length).out if exits else 0
