"""A floor plan as the speaker's map: its world, the places in it, and its measures."""

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from random import Random
from typing import Self

from scipy.sparse.csgraph import connected_components, dijkstra
from shapely import Point

from jointnlg.core.errors import WorldError
from jointnlg.core.storage import Json
from jointnlg.language.parsing import as_spoken, name_fault
from jointnlg.world.grid import Cell, Landmark, Pose
from jointnlg.world.map_file import MapFile, Stride
from jointnlg.world.places import Place, find_places
from jointnlg.world.plans.building import Building
from jointnlg.world.plans.model import XY, Plan, Space
from jointnlg.world.plans.places import all_places
from jointnlg.world.plans.shapes import turn
from jointnlg.world.plans.summary import summarise
from jointnlg.world.plans.walkways import FLIGHT, build_walkways
from jointnlg.world.plans.world import PlanWorld

_PRIVATE = 10_000.0  # metres by which a private place counts as further than it is
_DECIMALS = 8  # of a degree, which is about a millimetre


@dataclass(frozen=True, eq=False)
class PlanMap(MapFile):
    world: PlanWorld
    building: Building = field(kw_only=True)

    is_grid = False

    @classmethod
    def of(cls, plan: Plan) -> "PlanMap":
        building = Building(build_walkways(plan))
        return cls(building.world, name=plan.source, building=building)

    def __repr__(self) -> str:
        return f"<the floor plan {self.name}>"

    @property
    def plan(self) -> Plan:
        return self.building.walkways.plan

    def draw(self, rng: Random) -> tuple[Pose, Cell, bool]:
        """Draw two named rooms that a way joins. One starts in the first, facing the way out."""
        if not self._networks:
            raise WorldError(
                f"{self.name} has no two named rooms that a way joins. "
                "`jointnlg world` lists the plan's problems."
            )
        (rooms,) = rng.choices(self._networks, list(map(len, self._networks)))
        start, goal = rng.sample(rooms, 2)
        return self.facing_the_way(start, [goal]), goal, True

    def facing_the_way(
        self, start: Cell, goals: Sequence[Cell], bearing: float | None = None
    ) -> Pose:
        """Face the way to the goals, or the quarter turn from it that is nearest to a bearing."""
        out = self.world.best_way(start, self.world.distances(goals)).out
        quarters = 0 if bearing is None else round(turn(out, bearing) / 90)
        return Pose(start, (out + 90 * quarters) % 360)

    @cached_property
    def _parts(self) -> Sequence[int]:
        """For each cell, a number that it shares with all from which and to which a way leads."""
        labels: list[int] = connected_components(self.world.backwards, connection="strong")[
            1
        ].tolist()
        return labels

    @cached_property
    def _networks(self) -> list[list[Cell]]:
        """The middles of the named rooms, in groups within which each leads to every other."""
        walkways, world = self.building.walkways, self.world
        groups: dict[int, dict[int, Cell]] = {}
        for number, node in walkways.space_nodes.items():
            space, cell = walkways.plan.spaces[number], self.building.cells.of_node.get(node)
            if space.kind == "room" and cell is not None and world.area(cell).name:
                groups.setdefault(self._parts[cell], {})[world.area_of[cell]] = cell
        return [list(rooms.values()) for rooms in groups.values() if len(rooms) > 1]

    def summary(self) -> Json:
        return summarise(self.building, self._parts)

    def point(self, cell: Cell) -> XY:
        return self.world.points[cell]

    def spot(self, cell: Cell) -> XY:
        return self.world.marks.get(cell) or self.point(cell)

    def coordinates(self, point: XY) -> list[float]:
        return [round(each, _DECIMALS) for each in self.plan.projection.to_degrees(*point)]

    def level(self, cell: Cell) -> float:
        level = self.world.levels[self.world.floor(cell)]
        return int(level) if level == int(level) else level

    def degrees(self, heading: int) -> int:
        return heading

    def strides(self, pose: Pose, moves: str) -> Iterator[Stride]:
        cell = pose.cell
        for _, way in self.world.trace(pose, moves):
            if way:
                line = self.point(cell), *way.line, self.point(way.to)
                yield Stride(
                    cell, way.to, line, max(way.length, sum(map(math.dist, line, line[1:])))
                )
                cell = way.to

    @cached_property
    def places(self) -> Sequence[Place]:
        return all_places(self.building)

    def find(self, text: str) -> list[Place]:
        return find_places(self.places, text, self.name)

    def middle(self, place: Place) -> Cell:
        return place.cell

    def nearest(self, start: Cell, goals: Sequence[Place]) -> tuple[float, Place] | None:
        """Compare the metres of the routes, and not their costs, in which a lobby weighs much."""
        costs, before = dijkstra(self.world.backwards.T, indices=start, return_predecessors=True)

        def metres(goal: Place) -> float:
            cell, total = min(self.cells(goal), key=costs.__getitem__), _PRIVATE * goal.is_private
            while (last := int(before[cell])) >= 0:
                way = next(each for each in self.world.ways[last] if each.to == cell)
                total += max(way.length, FLIGHT * abs(self.level(cell) - self.level(last)))
                cell = last
            return total

        reached = [(metres(goal), goal) for goal in goals if costs[goal.cell] < math.inf]
        return min(reached, key=lambda each: each[0], default=None)

    def aimed_at(self, start: Cell, goal: Place) -> tuple[Self, Place]:
        """Make a landmark of a goal that is no room. A door's stands on the near side of it."""
        world, cell, name = self.world, goal.cell, as_spoken(goal.name)
        if goal.is_room or cell in world.connections:
            return self, goal
        if cell in world.doorways:
            way = [Pose(start, 0), *world.descend(Pose(start, 0), world.distances([cell]))]
            cell = way[:-1][-1].cell if len(way) > 1 else cell
        if name_fault(name) or name in world.names()[1]:  # No landmark may be called so.
            return self, replace(goal, cell=cell, is_room=world.area(cell).kind == "room")
        if cell not in world.connections:
            world = replace(
                world,
                landmarks={**world.landmarks, cell: Landmark(name)},
                marks={**world.marks, cell: goal.point or self.point(cell)},
                spellings={name: goal.name, **world.spellings},
            )
        return replace(self, world=world), replace(goal, cell=cell)

    def avoiding(self, cells: Container[Cell]) -> Self:
        """Return this map with no route into the cells, which can still be seen."""
        ways = [
            [way._replace(cost=math.inf) if way.to in cells else way for way in each]
            for each in self.world.ways
        ]
        return replace(self, world=replace(self.world, ways=ways))

    def gap(self, point: XY, level: float, place: Place) -> float:
        """Return the metres from a position to a room's floor, or to any other place."""
        if level != self.level(place.cell):
            return math.inf
        shape = self._space(place.cell).shape if place.is_room else Point(self.spot(place.cell))
        return float(shape.distance(Point(point)))

    def _space(self, cell: Cell) -> Space:
        """A cell that was added for a guide's user lies in the space of its area's first cell."""
        spaces, world = self.building.cells.spaces, self.world
        return spaces[cell if cell < len(spaces) else world.cells_of[world.area_of[cell]][0]]

    def why_not(self, start: Cell, goal: Place) -> str:
        world, remedy = self.world, ". `jointnlg world` lists the plan's problems"
        here, there = self._space(start), self._space(goal.cell)
        for cell, space in ((goal.cell, there), (start, here)):
            inside = world.cells_of[world.area_of[cell]]
            if space.walled and not any(w.kind == "door" for c in inside for w in world.ways[c]):
                return f"the plan gives {space.label} no door{remedy}"
        if goal.cell in world.distances([start]):
            return "it would go against an escalator or a one-way passage"
        if here.building != there.building and here.building and there.building:
            return f"the plan does not join {here.building} to {there.building} indoors{remedy}"
        if here.level != there.level:
            levels = f"from level {here.level:g} to {there.level:g}"
            return f"no doors, stairs or lifts join them, {levels}{remedy}"
        return f"no doors or corridors join them{remedy}"

    def barrier(self, start: Cell, goal: Place) -> str:
        world, distances = self.world, self.world.distances([goal.cell])
        while distances[start] and (way := world.best_way(start, distances)).step_free:
            start = way.to
        spaces = map(self._space, (start, way.to))
        kinds: list[str] = [each.kind for each in spaces if each.kind in ("stairs", "escalator")]
        if way.kind == "climb":
            kinds = [world.landmarks[start].name]
        what = f"the {kinds[0]}" if kinds else "a door or a passage that is closed to wheelchairs"
        return f"{what} on level {self.level(start):g}"
