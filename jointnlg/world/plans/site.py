"""A floor plan as the speaker's map: its world, and the places in it."""

from dataclasses import dataclass, field
from functools import cached_property
from random import Random

from scipy.sparse.csgraph import connected_components

from jointnlg.core.errors import WorldError
from jointnlg.world.grid import Cell, Pose
from jointnlg.world.map_file import MapFile
from jointnlg.world.plans.building import Building
from jointnlg.world.plans.model import Plan
from jointnlg.world.plans.walkways import build_walkways
from jointnlg.world.plans.world import PlanWorld


@dataclass(frozen=True, eq=False)
class PlanMap(MapFile):
    world: PlanWorld
    building: Building = field(kw_only=True)

    @classmethod
    def of(cls, plan: Plan) -> "PlanMap":
        building = Building(build_walkways(plan))
        return cls(building.world, name=plan.source, building=building)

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

    def facing_the_way(self, start: Cell, goals: list[Cell]) -> Pose:
        distances = self.world.distances(goals)
        return Pose(start, self.world.best_way(start, distances).out)

    @cached_property
    def _networks(self) -> list[list[Cell]]:
        """The middles of the named rooms, in groups within which each leads to every other."""
        walkways, world = self.building.walkways, self.world
        _, labels = connected_components(world.backwards, connection="strong")
        groups: dict[int, dict[int, Cell]] = {}
        for number, node in walkways.space_nodes.items():
            space, cell = walkways.plan.spaces[number], self.building.cells.of_node.get(node)
            if space.kind == "room" and cell is not None and world.area(cell).name:
                groups.setdefault(labels[cell], {})[world.area_of[cell]] = cell
        return [list(rooms.values()) for rooms in groups.values() if len(rooms) > 1]
