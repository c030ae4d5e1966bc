"""The way that a considerate person would take. Costs are in metres of corridor."""

import heapq
import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from jointnlg.core.errors import WorldError
from jointnlg.world.plans.graph import Edge, Walkways
from jointnlg.world.plans.model import CLIMBS
from jointnlg.world.plans.places import Place
from jointnlg.world.plans.shapes import turn

# These are assumed, and not fitted to people's choices.
_PRIVATE = 10_000.0  # for a private door or lift: more than any way round
_ROOM = 100_000.0  # for walking through one, which is worse than several private doors
_PRIVATE_METRE = 200.0
_BOARDING = {"stairs": 10.0, "escalator": 8.0, "ramp": 10.0, "lift": 30.0}
_LIFT_RIDE = 3.0  # for each level
_RIGHT_ANGLE = 2.0
_DOOR = 1.0


@dataclass(frozen=True)
class Route:
    start: Place
    goal: Place
    edges: tuple[Edge, ...]  # each turned so that it starts where the last one ends

    @property
    def length(self) -> float:
        return sum(edge.length for edge in self.edges)


def edge_cost(walkways: Walkways, edge: Edge, step_free: bool = False) -> float:
    """Return what an edge costs in either direction, or infinity if it cannot be taken."""
    plan = walkways.plan
    ends = [walkways.nodes[node].door for node in (edge.start, edge.end)]
    doors = [plan.doors[door] for door in ends if door is not None]
    if step_free and not (edge.step_free and all(door.wheelchair for door in doors)):
        return math.inf
    cost = edge.length + (_LIFT_RIDE * abs(edge.rise) if edge.kind == "lift" else 0)
    kind = plan.spaces[edge.space].kind
    for door in doors:  # A way through a door, or through a room, has two such ends.
        cost += (_DOOR + _PRIVATE * door.private) / 2
        if kind == "room":
            cost += _ROOM / 2
        elif kind in CLIMBS:
            cost += _BOARDING[kind] / 4
    if edge.private and kind != "room":
        cost += _PRIVATE if edge.kind in CLIMBS else _PRIVATE_METRE * edge.length
    return cost


def turn_cost(before: Edge, after: Edge) -> float:
    """Return what it costs to go on from one edge to the next: a turn, or a change of level."""
    if after.kind in CLIMBS:
        return 0.0 if before.kind == after.kind else _BOARDING[after.kind]
    if before.kind in CLIMBS:
        return 0.0
    return _RIGHT_ANGLE * abs(turn(before.bearings[1], after.bearings[0])) / 90


def find_route(
    walkways: Walkways, starts: Sequence[Place], goals: Sequence[Place], step_free: bool = False
) -> Route:
    """Return the best route from any start to any goal, or say why there is none."""
    sources = {place.node: place for place in reversed(starts)}
    targets = {place.node: place for place in reversed(goals)}
    for node in sources:
        if node in targets:
            return Route(sources[node], targets[node], ())
    if edges := best_edges(walkways, sources, targets, step_free):
        return Route(sources[edges[0].start], targets[edges[-1].end], edges)
    raise WorldError(_why_not(walkways, starts, goals, step_free))


def best_edges(
    walkways: Walkways, starts: Collection[int], goals: Collection[int], step_free: bool = False
) -> tuple[Edge, ...] | None:
    """Search from nodes to other nodes by Dijkstra's method, on edges, so that turns count."""
    queue: list[tuple[float, int, Edge, Edge | None]] = []
    came_by: dict[tuple[int, int], Edge | None] = {}
    costs: dict[int, float] = {}
    least: dict[tuple[int, int], float] = {}
    first: dict[int, float] = {}
    pushed = 0

    def go_on(node: int, spent: float, last: Edge | None) -> None:
        nonlocal pushed
        for edge in walkways.leaving[node]:
            key = edge.id, edge.start
            if key in came_by or (last and last.id == edge.id):
                continue
            if edge.id not in costs:
                costs[edge.id] = edge_cost(walkways, edge, step_free)
            cost = spent + costs[edge.id] + (turn_cost(last, edge) if last else 0)
            if cost < least.get(key, math.inf):
                least[key] = cost
                pushed += 1
                heapq.heappush(queue, (cost, pushed, edge, last))

    for start in starts:
        go_on(start, 0, None)
    while queue:
        spent, _, edge, last = heapq.heappop(queue)
        if (edge.id, edge.start) in came_by:
            continue
        came_by[edge.id, edge.start] = last
        if edge.end in goals:
            way = [edge]
            while before := came_by[way[-1].id, way[-1].start]:
                way.append(before)
            return tuple(reversed(way))
        # A later arrival at a node can win back a turn or the wait for a lift, and no more.
        advantage = _BOARDING.get(edge.kind, 2 * _RIGHT_ANGLE)
        if spent <= first.setdefault(edge.end, spent) + advantage:
            go_on(edge.end, spent, edge)
    return None


def _why_not(
    walkways: Walkways, starts: Sequence[Place], goals: Sequence[Place], step_free: bool
) -> str:
    start, goal = starts[0], goals[0]
    way = f"way from {start.name} to {goal.name} in {walkways.plan.source}"
    sources, targets = ([place.node for place in each] for each in (starts, goals))
    if step_free and (edges := best_edges(walkways, sources, targets)):
        barrier = next(edge for edge in edges if edge_cost(walkways, edge, True) == math.inf)
        kind = barrier.kind if barrier.kind in CLIMBS else walkways.plan.spaces[barrier.space].kind
        what = "a door or a passage that is closed to wheelchairs"
        if not barrier.step_free and kind in CLIMBS:
            what = f"the {kind}"
        return (
            f"there is no step-free {way}: the way takes {what} on level {barrier.level:g}, "
            "and no lift or ramp leads round."
        )
    remedy = "`jointnlg world` lists the plan's problems."
    for places in (goals, starts):
        if not any(walkways.leaving[place.node] for place in places):
            return f"there is no {way}: the plan gives {places[0].name} no door. {remedy}"
    if best_edges(walkways, targets, sources):
        return f"there is no {way}: it would go against an escalator or a one-way passage."
    if start.building != goal.building and start.building and goal.building:
        why = f"the plan does not join {start.building} to {goal.building} indoors"
    elif start.level != goal.level:
        why = f"no doors, stairs or lifts join them, from level {start.level:g} to {goal.level:g}"
    else:
        why = "no doors or corridors join them"
    return f"there is no {way}: {why}. {remedy}"
