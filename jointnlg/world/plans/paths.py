"""The shortest lines within one polygon, round its corners and pillars."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import KDTree
from shapely import LineString, Point, Polygon

from jointnlg.world.plans.model import XY
from jointnlg.world.plans.shapes import grown, nearest, polygons

_CLEARANCES = (0.3, 0.1, 0.02)  # metres from the walls; the first that cuts off no floor is kept
_NEIGHBOURS = 40  # A corner looks for this many others, so that a hall of pillars stays cheap.


class Floor:
    """A polygon to walk in."""

    def __init__(self, shape: Polygon) -> None:
        self.shape = shape
        self._walls = shape.boundary
        shapely.prepare([shape, self._walls])

    @cached_property
    def _inner(self) -> tuple[shapely.Geometry, float]:
        for clearance in _CLEARANCES:
            inner = grown(self.shape, -clearance)
            lost = self.shape.difference(grown(inner, clearance + 0.05))
            if len(polygons(inner)) == 1 and not polygons(lost, 0.3):
                break
        return self.shape if inner.is_empty else inner, clearance

    @cached_property
    def _walkable(self) -> shapely.Geometry:
        """The floor without a margin along its walls, so that no line grazes a corner."""
        walkable = grown(self.shape, -self._inner[1] / 2)
        shapely.prepare(walkable)
        return walkable

    @cached_property
    def _corners(self) -> NDArray[np.float64]:
        """The points, clear of the walls, at which a shortest line can bend."""
        inner, clearance = self._inner
        corners = []
        for polygon in polygons(shapely.orient_polygons(inner.simplify(clearance / 3))):
            for ring in shapely.get_rings(polygon):
                points = shapely.get_coordinates(ring)[:-1]
                before = points - np.roll(points, 1, axis=0)
                after = np.roll(before, -1, axis=0)
                corners.append(points[before[:, 0] * after[:, 1] < before[:, 1] * after[:, 0]])
        return np.concatenate(corners)

    def inside(self, point: XY) -> XY:
        """Return the nearest point that is clear of the walls."""
        return nearest(self._inner[0], point)

    def holds(self, *points: XY) -> bool:
        """Say whether a point, or the line through several, stays on the floor."""
        return bool(self._walkable.covers(LineString(points) if points[1:] else Point(points[0])))

    def is_clear(self, points: Sequence[XY], metres: float) -> bool:
        """Say whether the line through the points stays this far from the walls."""
        line = LineString(points)
        return self.shape.covers(line) and not self._walls.dwithin(line, metres)

    def between(self, start: XY, end: XY) -> list[XY] | None:
        """Return the shortest line between two points on the floor, if there is one."""
        return next((line for _, _, line in self.among([start, end])), None)

    def among(self, points: Sequence[XY]) -> Iterator[tuple[int, int, list[XY]]]:
        """Give the shortest line between each two of the points, with their indices."""
        hidden = []
        for a, b in combinations(range(len(points)), 2):
            if self.holds(points[a], points[b]):
                yield a, b, [points[a], points[b]]
            else:
                hidden.append((a, b))
        if not hidden or not len(self._corners):
            return
        count = len(self._corners)
        places = np.concatenate([self._corners, points])
        to_corners = np.indices((count, len(points))).reshape(2, -1).T + np.array([0, count])
        pairs = np.concatenate([self._corner_pairs, self._in_sight(places, to_corners)])
        lengths = np.hypot(*(places[pairs[:, 0]] - places[pairs[:, 1]]).T) + 1e-6
        graph = coo_array((lengths, tuple(pairs.T)), shape=(len(places),) * 2).tocsr()
        sources = range(count, len(places))
        _, previous = dijkstra(graph, directed=False, indices=sources, return_predecessors=True)
        for a, b in hidden:
            way = [count + a]
            while way[-1] != count + b and way[-1] >= 0:
                way.append(previous[b, way[-1]])
            if way[-1] >= 0:
                yield a, b, [(x, y) for x, y in places[way].tolist()]

    @cached_property
    def _corner_pairs(self) -> NDArray[np.intp]:
        corners = self._corners
        count = min(_NEIGHBOURS, len(corners))
        _, near = KDTree(corners).query(corners, range(1, count + 1))
        own = np.arange(len(corners))
        pairs = np.column_stack([own.repeat(count), near.ravel()])
        along_walls = np.column_stack([own, np.roll(own, 1)])
        pairs = np.unique(np.sort(np.concatenate([pairs, along_walls])), axis=0)
        return self._in_sight(corners, pairs[pairs[:, 0] < pairs[:, 1]])

    def _in_sight(self, places: NDArray[np.float64], pairs: NDArray[np.intp]) -> NDArray[np.intp]:
        seen: NDArray[np.bool_] = shapely.covers(self._walkable, shapely.linestrings(places[pairs]))
        return pairs[seen]
