"""A corridor's centrelines: its medial axis, cut down to the few straight lines that people see."""

import math
from collections import Counter
from itertools import pairwise

import networkx as nx
import numpy as np
import shapely
from scipy.spatial import Voronoi
from shapely import LineString, Point, Polygon

from jointnlg.world.plans.model import XY
from jointnlg.world.plans.paths import Floor
from jointnlg.world.plans.regions import without_pillars
from jointnlg.world.plans.shapes import xy

_SPACING = 0.4  # metres between the points of the outline that the medial axis is made from
_MOST_POINTS = 50_000
_ALCOVE = 1.8  # A branch that reaches no further than this out of a corridor is no way to go.
_WOBBLE = 0.5  # The line ignores smaller swerves, and keeps this far from the walls when it can.
_JOG = 2.0  # It ignores swerves up to this size if the corridor leaves room to go straight.


def centrelines(floor: Floor) -> list[list[XY]]:
    """Return lines on the floor, each of which runs between junctions or dead ends.

    Lines that meet have the very same end. A floor that is no longer than it is wide has none.
    """
    outline = Floor(without_pillars(floor.shape))
    axis = _medial_axis(outline.shape)
    _prune(axis)
    chains = _chains(axis)
    junctions = _junctions(axis, chains)
    arms = []
    for chain in chains:
        start, end = (junctions.get(node, (node,)) for node in (chain[0], chain[-1]))
        if start != end or _length(axis, chain) > 4 * axis.nodes[chain[0]]["radius"]:
            arms.append((start, end, _between_junctions(axis, chain, outline)))
    leaving: dict[tuple[int, ...], list[list[XY]]] = {}
    for start, end, points in arms:
        leaving.setdefault(start, []).append(points)
        leaving.setdefault(end, []).append(points[::-1])
    places = {nodes: _meeting(axis, nodes, lines, floor) for nodes, lines in leaving.items()}
    lines = []
    for start, end, points in arms:
        line = _straightened([places[start], *points, places[end]], outline)
        line[1:-1] = [point if floor.holds(point) else floor.inside(point) for point in line[1:-1]]
        detours = [_round_pillars(floor, a, b) for a, b in pairwise(line)]
        if all(detours):
            lines.append([line[0], *(point for each in detours if each for point in each[1:])])
    return lines if sum(LineString(line).length for line in lines) > 1.5 else []


def _round_pillars(floor: Floor, start: XY, end: XY) -> list[XY] | None:
    """Go straight, and leave the straight line only a few steps before what stands in it."""
    way = floor.between(start, end)
    if not way or len(way) == 2:
        return way
    straight = LineString([start, end])
    first, last = (straight.project(Point(point)) for point in (way[1], way[-2]))
    leave, rejoin = (xy(straight.interpolate(max(at, 0))) for at in (first - 3, last + 3))
    local = [start, leave, *way[1:-1], rejoin, end]
    return list(dict.fromkeys(local)) if floor.holds(*local) else way


def extended(lines: list[list[XY]], floor: Floor, doors: list[XY]) -> list[list[XY]]:
    """Draw each dead end on, until it is abreast of the last door in the walls at its sides."""
    arms = Counter(point for line in lines for point in (line[0], line[-1]))
    lines = [list(line) for line in lines]
    for line in lines:
        for end, before in ((0, 1), (-1, -2)):
            if arms[line[end]] > 1 or line[end] == line[before]:
                continue
            tip = complex(*line[end])
            ahead = tip - complex(*line[before])
            ahead /= abs(ahead)
            reach = 2 * floor.shape.boundary.distance(Point(line[end]))
            offsets = [(complex(*door) - tip) / ahead for door in doors]
            beyond = [each.real for each in offsets if each.real > 0.3 and abs(each) < reach]
            for metres in sorted(beyond, reverse=True):
                new = tip + metres * ahead
                if floor.is_clear([line[end], (new.real, new.imag)], 0.35):
                    line[end] = new.real, new.imag
                    break
    return lines


def _medial_axis(shape: Polygon) -> nx.Graph:
    """Keep the outline's Voronoi edges that lie inside it. A node's radius is its clearance."""
    spacing = max(_SPACING, shape.length / _MOST_POINTS)
    outline = shapely.get_coordinates(shape.simplify(0.01).segmentize(spacing))
    centre = outline.mean(axis=0)
    # A fixed tremor keeps the points of parallel walls off common circles, on which Qhull is slow.
    sites = np.unique((outline - centre).round(3), axis=0)
    sites += np.random.default_rng(0).uniform(-1e-4, 1e-4, sites.shape)
    axis = nx.Graph()
    if len(sites) < 5:
        return axis
    diagram = Voronoi(sites)
    points, ridges = diagram.vertices + centre, np.array(diagram.ridge_vertices)
    inside = np.append(shapely.contains_xy(shape, *points.T), False)  # -1 is at infinity
    kept = np.flatnonzero(inside[ridges].all(axis=1))
    kept = kept[shapely.covers(shape, shapely.linestrings(points[ridges[kept]]))]
    radii = np.zeros(len(points))
    nearest_sites = sites[diagram.ridge_points[kept, :1]]
    radii[ridges[kept]] = np.linalg.norm(diagram.vertices[ridges[kept]] - nearest_sites, axis=2)
    axis.add_edges_from(ridges[kept].tolist())
    axis.remove_nodes_from(set(axis) - max(nx.connected_components(axis), key=len, default=set()))
    for node, about in axis.nodes.items():
        about.update(point=tuple(points[node].tolist()), radius=float(radii[node]))
    return axis


def _apart(axis: nx.Graph, a: int, b: int) -> float:
    return math.dist(axis.nodes[a]["point"], axis.nodes[b]["point"])


def _length(axis: nx.Graph, chain: list[int]) -> float:
    return sum(_apart(axis, a, b) for a, b in pairwise(chain))


def _chains(axis: nx.Graph) -> list[list[int]]:
    """Cut the axis at its junctions and ends. A ring without any is cut at its widest point."""
    ends = [node for node, degree in axis.degree if degree != 2]
    if axis and not ends:
        ends = [max(axis, key=lambda node: axis.nodes[node]["radius"])]
    chains, walked = [], set()
    for start in ends:
        for step in axis[start]:
            if (start, step) not in walked:
                chain = [start, step]
                while axis.degree[chain[-1]] == 2 and chain[-1] != start:
                    chain.append(next(node for node in axis[chain[-1]] if node != chain[-2]))
                walked.add((chain[-1], chain[-2]))
                chains.append(chain)
    return chains


def _prune(axis: nx.Graph) -> None:
    """Remove the branches into corners and alcoves, and the tails that run into a corner."""
    radius = nx.get_node_attributes(axis, "radius")
    while True:
        spurs = []
        for chain in _chains(axis):
            for branch in (chain, chain[::-1]):
                leaf, root = branch[0], branch[-1]
                if axis.degree[leaf] == 1 and axis.degree[root] > 2:
                    reach = _length(axis, branch) + radius[leaf] - radius[root]
                    if reach < max(_ALCOVE, 0.8 * radius[root]):
                        spurs += branch[:-1]
        if not spurs:
            break
        axis.remove_nodes_from(spurs)
    for chain in _chains(axis):
        for branch in (chain, chain[::-1]):
            if branch[0] in axis and axis.degree[branch[0]] == 1:
                branch = [node for node in branch if node in axis]
                # The tail ends at the last point whose disc all but covers the tail's tip.
                tip = branch[0]
                covering = [
                    at
                    for at, node in enumerate(branch[:-1])
                    if radius[node] - radius[tip] >= 0.3 * _apart(axis, node, tip)
                ]
                axis.remove_nodes_from(branch[: max(covering, default=0)])


def _junctions(axis: nx.Graph, chains: list[list[int]]) -> dict[int, tuple[int, ...]]:
    """Group the forks that are nearer to each other than the corridor is wide."""
    merged: dict[int, tuple[int, ...]] = {node: (node,) for node in axis if axis.degree[node] > 2}
    for chain in sorted(chains, key=lambda each: _length(axis, each)):
        if chain[0] in merged and chain[-1] in merged:
            nodes = tuple(sorted({*merged[chain[0]], *merged[chain[-1]]}))
            width = 2 * min(axis.nodes[node]["radius"] for node in chain)
            if all(_apart(axis, a, b) < width for a in nodes for b in nodes):
                merged |= dict.fromkeys(nodes, nodes)
    return merged


def _between_junctions(axis: nx.Graph, chain: list[int], floor: Floor) -> list[XY]:
    """Return the chain's corners, without the stretches that a junction pulls aside."""
    forks = [end for end in (chain[0], chain[-1]) if axis.degree[end] > 2]
    points = [
        axis.nodes[node]["point"]
        for node in chain
        if all(_apart(axis, node, fork) > axis.nodes[fork]["radius"] for fork in forks)
    ]
    return _straightened(points, floor) if len(points) > 1 else points


def _meeting(axis: nx.Graph, nodes: tuple[int, ...], arms: list[list[XY]], floor: Floor) -> XY:
    """Return the point that lies best in line with all the arms of a junction."""
    centre = np.mean([axis.nodes[node]["point"] for node in nodes], axis=0)
    weights, pull = 0.01 * np.eye(2), np.zeros(2)
    for arm in arms:
        if len(arms) > 2 and len(arm) > 1 and (length := math.dist(arm[0], arm[1])) > 0.1:
            normal = np.array([arm[0][1] - arm[1][1], arm[1][0] - arm[0][0]]) / length
            weight = min(length / 5, 1) * np.outer(normal, normal)
            weights += weight
            pull += weight @ (np.array(arm[0]) - centre)
    shift = np.linalg.solve(weights, pull)
    is_near = np.hypot(*shift) < 0.7 * axis.nodes[nodes[0]]["radius"]
    x, y = (centre + shift if is_near else centre).tolist()
    return (x, y) if floor.holds((x, y)) else floor.inside((x, y))


def _straightened(points: list[XY], floor: Floor) -> list[XY]:
    """Drop the points that matter least, while the line keeps near them and off the walls."""
    line: list[XY] = list(LineString(points).simplify(0.1).coords)
    while run := _needless(line, floor, _WOBBLE, _WOBBLE / 2):
        del line[run]
    line = _sharpened(line, floor)
    while run := _needless(line, floor, _JOG, _WOBBLE):
        del line[run]
    return line


def _needless(line: list[XY], floor: Floor, most: float, clearance: float) -> slice | None:
    """Find the run of up to four points that swerves least from a clear, straight line."""
    runs = [(a, b) for a in range(len(line)) for b in range(a + 2, min(a + 6, len(line)))]
    swerves = [max(_aside(point, line[a], line[b]) for point in line[a + 1 : b]) for a, b in runs]
    for swerve, (a, b) in sorted(zip(swerves, runs, strict=True)):
        if swerve <= most and floor.is_clear([line[a], line[b]], clearance):
            return slice(a + 1, b)
    return None


def _aside(point: XY, start: XY, end: XY) -> float:
    """Return the distance from a point to the line between two others."""
    along, to_point = complex(*end) - complex(*start), complex(*point) - complex(*start)
    share = min(max((to_point / along).real, 0), 1) if along else 0
    return abs(to_point - share * along)


def _sharpened(line: list[XY], floor: Floor) -> list[XY]:
    """Make one corner of two bends that round it off."""
    for at in range(len(line) - 3, 0, -1):
        if at + 2 >= len(line):
            continue
        a, b, c, d = np.array(line[at - 1 : at + 3])
        arms = np.column_stack([b - a, c - d])
        gap = math.dist(b, c)
        if abs(np.linalg.det(arms)) > 0.5 * math.dist(a, b) * math.dist(c, d):
            x, y = (b + np.linalg.solve(arms, c - b)[0] * (b - a)).tolist()
            is_short = gap < 2.5 * floor.shape.boundary.distance(Point((b + c) / 2))
            is_near = max(math.dist(b, (x, y)), math.dist(c, (x, y))) < gap
            if is_short and is_near and floor.is_clear([line[at - 1], (x, y), line[at + 2]], 0.3):
                line[at : at + 2] = [(x, y)]
    return line
