"""Finds the cell of a floor plan that a measured position stands for."""

import math
from collections.abc import Container
from dataclasses import replace

import shapely
from shapely import LineString, Point

from jointnlg.core.errors import SettingsError
from jointnlg.world.grid import Cell
from jointnlg.world.plans import costs
from jointnlg.world.plans.cells import heading
from jointnlg.world.plans.model import CIRCULATION, XY
from jointnlg.world.plans.regions import Region, without_pillars
from jointnlg.world.plans.shapes import nearest
from jointnlg.world.plans.site import PlanMap
from jointnlg.world.plans.world import Way

_NOISE = 2.0  # metres by which a room must be nearer than any corridor, to be believed
_OUTSIDE = 30.0  # metres from the plan, beyond which a position is a mistake
_AT_HAND = 1.5  # metres, within which a cell of a room will do for the position


def locate(
    plan: PlanMap, point: XY, level: float, goals: Container[Cell], joined: Container[Cell]
) -> tuple[PlanMap, Cell]:
    """Return the plan with a cell at the position, and that cell.

    Noise must not put anyone through a wall, so a corridor or a hall goes before a room, and a
    place that is ``joined`` to the goals before one that is not.
    """
    levels = sorted({*plan.world.levels})
    own = min(levels, key=lambda each: abs(each - level))
    if abs(own - level) >= 1:
        known = ", ".join(f"{each:g}" for each in levels)
        raise SettingsError(f"{plan.name} has no level {level:g}. It has {known}.")
    cells: dict[Region, list[Cell]] = {}
    for cell, region in enumerate(plan.building.cells.regions):
        if region and region.level == own:
            cells.setdefault(region, []).append(cell)
    gaps = dict(zip(cells, shapely.distance([r.shape for r in cells], Point(point)), strict=True))
    if (gap := min(gaps.values(), default=math.inf)) > _OUTSIDE:
        raise SettingsError(
            f"the position lies {gap:,.0f} m outside level {own:g} of {plan.name}. "
            "Give the longitude first, and then the latitude."
        )

    def doubt(region: Region) -> float:
        first, metres = cells[region][0], float(gaps[region])
        if region.spaces[0].kind not in CIRCULATION:
            metres += _NOISE / 2 if first in goals else _NOISE
        return metres + 2 * _NOISE * (first not in joined)

    region = min(cells, key=doubt)
    cell = min(cells[region], key=lambda each: math.dist(plan.point(each), point))
    is_room = plan.world.area(cell).kind == "room"
    if not is_room or cell in goals or math.dist(plan.point(cell), point) <= _AT_HAND:
        return plan, cell
    return _with_cell(plan, region, cells[region], point) or (plan, cell)


def _with_cell(
    plan: PlanMap, region: Region, others: list[Cell], point: XY
) -> tuple[PlanMap, Cell] | None:
    """A room has few cells. Add one, with a way to each that can be seen from it."""
    world, floor = plan.world, without_pillars(region.shape).buffer(0.1)
    point = nearest(region.shape, point)
    ways: dict[int, Way] = {}
    for other in others:
        line = point, plan.point(other)
        if floor.covers(LineString(line)):
            out, metres = heading(*line), math.dist(*line)
            while out in ways:
                out = (out + 1) % 360
            ways[out] = Way("across", other, out, out, line, metres, metres + costs.CROSSING)
    if not ways:
        return None
    cell = len(world.ways)
    world = replace(
        world,
        area_of={**world.area_of, cell: world.area_of[others[0]]},
        ways=[*world.ways, list(ways.values())],
        points=[*world.points, point],
        floors=[*world.floors, world.floors[others[0]]],
    )
    return replace(plan, world=world), cell
