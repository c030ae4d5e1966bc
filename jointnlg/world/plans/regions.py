"""The floor as people use it: rooms and halls that they cross, and corridors that they follow.

How a file cuts its corridors into polygons does not matter. All that are open to each other are
joined, and then the halls are found by their width.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import networkx as nx
import shapely
from shapely import LineString, Polygon

from jointnlg.world.plans.model import CIRCULATION, XY, Plan, Space
from jointnlg.world.plans.shapes import TOUCH, Index, contacts, grown, polygons, without, xy

HALL_WIDTH = 6.0  # metres; anything narrower is a corridor
_LEAST_CORE = 4.0  # square metres of a hall that are half that width from every wall
_LONGEST_HALL = 4  # times its width. A longer one is a wide corridor, unless it is twice as wide.
_WIDENING = 8.0  # metres, up to which a long hall in a far larger floor is part of a corridor
_ALCOVE = 3.0  # metres; a recess that is no deeper belongs to its hall
_PILLAR = 6.0  # metres round; a larger obstacle has a way on each side


@dataclass(frozen=True, eq=False)
class Region:
    """A piece of floor within which one can walk from any point to any other."""

    level: float
    shape: Polygon
    spaces: tuple[Space, ...]
    is_corridor: bool


Mouth = tuple[XY, Region, Region]  # where a corridor opens on a hall


def find_regions(plan: Plan) -> tuple[list[Region], list[Mouth]]:
    regions = [
        Region(space.level, piece, (space,), is_corridor=False)
        for space in plan.spaces
        if space.kind not in CIRCULATION
        for piece in polygons(space.shape)
    ]
    mouths: list[Mouth] = []
    for floor, spaces in _open_floors(plan):
        halls, corridors = _halls(floor)
        found = [
            Region(spaces[0].level, shape, spaces, is_corridor)
            for shapes, is_corridor in ((halls, False), (corridors, True))
            for shape in shapes
        ]
        regions += found
        for hall, corridor in product(found[: len(halls)], found[len(halls) :]):
            if hall.shape.dwithin(corridor.shape, 0.01):
                lines = contacts(corridor.shape, hall.shape)
                mouths += [(at, hall, corridor) for line in lines for at in _mouth(line, floor)]
    return regions, mouths


def _mouth(contact: LineString, floor: Polygon) -> list[XY]:
    """Return the point of a contact that is nearest to its middle and clear of walls, if any is."""
    shares = sorted((step / 20 for step in range(1, 20)), key=lambda share: abs(share - 0.5))
    points = shapely.line_interpolate_point(contact, shares, normalized=True)
    clearances = shapely.distance(floor.boundary, points).clip(max=0.5)
    return [xy(points[clearances.argmax()])] if clearances.max() > 0.15 else []


def without_pillars(shape: Polygon) -> Polygon:
    holes = [ring for ring in shape.interiors if ring.length > _PILLAR]
    return Polygon(shape.exterior, holes)


def _open_floors(plan: Plan) -> Iterator[tuple[Polygon, tuple[Space, ...]]]:
    """Join the corridors and areas that touch. Where two have a door, the rest is a wall."""
    spaces = [space for space in plan.spaces if space.kind in CIRCULATION]
    index = Index(spaces, lambda space: (space.level, space.shape))
    walls = Index(plan.walls, lambda wall: wall)
    with_door = {door.spaces for door in plan.doors}
    graph = nx.Graph()
    graph.add_nodes_from(space.id for space in spaces)
    for space in spaces:
        for other in index.near(space.level, space.shape, TOUCH):
            if space.id < other.id:
                seam = grown(space.shape, TOUCH).intersection(grown(other.shape, TOUCH))
                is_wall = space.walled or other.walled or (space.id, other.id) in with_door
                graph.add_edge(space.id, other.id, seam=seam, is_wall=is_wall)
    is_open = nx.subgraph_view(graph, filter_edge=lambda a, b: not graph[a][b]["is_wall"])
    for group in nx.connected_components(is_open):
        members = tuple(plan.spaces[each] for each in sorted(group))
        seams = [graph[a][b] for a in sorted(group) for b in graph[a] if a < b and b in group]
        floor = shapely.union_all([space.shape for space in members])
        if seams:
            closed = grown(grown(floor, TOUCH), -TOUCH)
            patches = [closed.intersection(each["seam"]) for each in seams if not each["is_wall"]]
            floor = shapely.union_all([floor, *(p for each in patches for p in polygons(each))])
            barriers = [each["seam"] for each in seams if each["is_wall"]]
            barriers += [wall for _, wall in walls.near(members[0].level, floor)]
            floor = without(floor, barriers)
        for piece in polygons(grown(grown(floor, -0.01), 0.005), 0.2):
            yield piece, members


def _halls(floor: Polygon) -> tuple[list[Polygon], list[Polygon]]:
    """Divide a floor into its halls and its corridors."""
    clear = without_pillars(floor)
    wide = []
    for core in polygons(clear.buffer(-HALL_WIDTH / 2, 4), _LEAST_CORE):
        width = HALL_WIDTH + 2 * shapely.maximum_inscribed_circle(core, 0.1).length
        hall = grown(core.simplify(0.3), HALL_WIDTH / 2 + 0.3).intersection(clear)
        hall = next(each for each in polygons(hall) if each.intersects(core))
        is_widening = width < _WIDENING and 2 * width**2 < hall.area < floor.area / 3
        is_long = hall.area > _LONGEST_HALL * width**2 and width < 2 * HALL_WIDTH
        if not (is_widening or is_long):
            wide.append(hall)
    if not wide:
        return [], [floor]
    halls = shapely.union_all(wide)
    reach = halls.buffer(_ALCOVE)
    rest = grown(grown(floor.difference(halls), -0.2), 0.2).intersection(floor)
    corridors = [piece for piece in polygons(rest) if not reach.contains(piece)]
    left = without(floor, corridors)
    return polygons(grown(grown(left, -0.004), 0.002), 0.5), corridors
