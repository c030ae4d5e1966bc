"""What a plan holds, how much of it can be reached, and what is wrong with it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import networkx as nx
from shapely import STRtree

from jointnlg.world.plans.building import Building
from jointnlg.world.plans.graph import Walkways
from jointnlg.world.plans.model import CLIMBS, Plan, Problem, Space
from jointnlg.world.plans.places import cell_of
from jointnlg.world.plans.shapes import middle

_ONE_BUILDING = 1.0  # metres; spaces that are nearer than this, seen from above, are in one


def summarise(building: Building, parts: Sequence[int]) -> dict[str, Any]:
    """Describe the plan as plain data. A problem's place is in the file's own coordinates.

    Cells have the same number in ``parts`` if ways lead from each to the other.
    """
    walkways, plan = building.walkways, building.walkways.plan
    reached = {plan.spaces[space].feature for space in _reachable(building, parts)}
    rooms = [space for space in plan.spaces if space.kind == "room"]
    named = {room.feature for room in rooms if room.name}
    problems = []
    for problem in (*plan.problems, *_unreached(walkways, reached)):
        place = problem.point and [round(x, 7) for x in plan.projection.to_degrees(*problem.point)]
        problems.append({"problem": problem.text, "level": problem.level, "place": place})
    return {
        "levels": [int(n) if n == int(n) else n for n in sorted({s.level for s in plan.spaces})],
        "rooms": len({room.feature for room in rooms}),
        "doors": len(plan.doors),
        "reachable": len(named & reached) / len(named) if named else None,
        "problems": problems,
    }


def _reachable(building: Building, parts: Sequence[int]) -> set[int]:
    """Return the spaces on the main walkways of their building: those that join most spaces."""
    cells = {
        space: cell_of(building, node) for space, node in building.walkways.space_nodes.items()
    }
    joined = {s: parts[c] for s, c in cells.items() if c is not None and building.world.ways[c]}
    reached: set[int] = set()
    for spaces in _buildings(building.walkways.plan):
        on = {space: joined[space] for space in sorted(spaces) if space in joined}
        for main, size in Counter(on.values()).most_common(1):
            if size > 1 or len(cells) == 1:  # A room that stands alone is no building of its own.
                reached |= {space for space in on if on[space] == main}
    return reached


def _buildings(plan: Plan) -> list[set[int]]:
    outlines = [space.shape for space in plan.spaces]
    pairs = STRtree(outlines).query(outlines, "dwithin", distance=_ONE_BUILDING)
    return list(nx.connected_components(nx.Graph(pairs.T.tolist())))


def _unreached(walkways: Walkways, reached: set[int]) -> list[Problem]:
    plan = walkways.plan
    with_door = {plan.spaces[space].feature for door in plan.doors for space in door.spaces}
    inner = (door for door in plan.doors if len(door.spaces) == 2)
    with_inner_door = {plan.spaces[space].feature for door in inner for space in door.spaces}
    linked = {plan.spaces[space].feature for link in plan.links for space in link.spaces}
    first: dict[int, Space] = {}
    for space in plan.spaces:
        if space.id in walkways.space_nodes:
            first.setdefault(space.feature, space)
    problems = []
    for feature, space in first.items():
        if feature not in reached:
            why = "is cut off from the rest of its building"
            if space.walled and feature not in with_inner_door:
                why = "has no door" + " but one to where no floor is drawn" * (feature in with_door)
        elif space.kind in CLIMBS and feature not in linked:
            why = "leads to no other level"
        else:
            continue
        problems.append(Problem(f"{space.label} {why}", space.level, middle(space.shape)))
    return problems
