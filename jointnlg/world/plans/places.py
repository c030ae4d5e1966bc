"""The places of a floor plan: its spaces, its landmarks and its entrances."""

from collections.abc import Iterator
from dataclasses import replace

from jointnlg.language.parsing import as_spoken
from jointnlg.world.grid import Cell
from jointnlg.world.places import Place
from jointnlg.world.plans.building import Building, floor_name
from jointnlg.world.plans.model import CIRCULATION, CLIMBS, Space

_ENTRANCES = {"": "", "main": "main entrance", "emergency": "emergency exit", "exit": "exit"}


def cell_of(building: Building, node: int) -> Cell | None:
    """Return a node's cell. The foot of stairs in a corridor has the one that is abreast of it."""
    nodes = (node, *(edge.end for edge in building.walkways.leaving[node] if not edge.rise))
    cells = building.cells.of_node
    return next((cells[each] for each in nodes if each in cells), None)


def all_places(building: Building) -> list[Place]:
    found: dict[tuple[Cell, str], Place] = {}
    for place in _places(building):
        if place.name:
            found.setdefault((place.cell, place.name), place)
    return list(found.values())


def _places(building: Building) -> Iterator[Place]:
    walkways, world = building.walkways, building.world
    plan = walkways.plan
    for space in plan.spaces:
        node = walkways.space_nodes.get(space.id)
        if node is not None and (cell := cell_of(building, node)) is not None:
            names = tuple(filter(None, (*space.names, *space.ref.split(";"))))
            kind = space.category or space.kind * (space.kind in CLIMBS)
            place, area = _place(cell, space, names, kind), world.area(cell)
            is_own = space.kind not in CIRCULATION or area.name == as_spoken(place.name)
            yield replace(
                place, is_room=is_own and area.kind == "room" and cell not in world.connections
            )
    for mark in plan.landmarks:
        if (
            cell := building.cells.of_node.get(walkways.landmark_nodes.get(mark.id, -1))
        ) is not None:
            place = _place(cell, plan.spaces[mark.space], mark.names, mark.category)
            yield replace(place, point=mark.point)
    for door in plan.doors:
        if (cell := building.cells.of_node.get(door.id)) is not None:
            inside = plan.spaces[door.spaces[0]]
            leads_out = door.names and len(door.spaces) == 1 and inside.kind in CIRCULATION
            kind = _ENTRANCES.get(door.entrance or "yes" * bool(leads_out), "entrance")
            place = _place(cell, inside, door.names, kind)
            category = kind.replace("entrance", "entrance exit")
            yield replace(place, category=category, point=door.point, is_private=door.private)


def _place(cell: Cell, space: Space, names: tuple[str, ...], kind: str) -> Place:
    where = floor_name(space), space.level, space.building
    return Place(cell, False, next(iter(names), kind), names, kind, *where, space.private)
