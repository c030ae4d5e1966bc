"""What a considerate person minds on a way, in metres of corridor. All of it is assumed."""

from jointnlg.world.plans.graph import Edge
from jointnlg.world.plans.model import Door, Space

LAST_RESORT = 1_000.0  # A way that costs so much more than another trespasses where that does not.
_PRIVATE = 10_000.0  # for a private door or lift: more than any way round
_ROOM = 100_000.0  # for walking through one, which is worse than several private doors
_PRIVATE_METRE = 200.0
_BOARDING = {"stairs": 10.0, "escalator": 8.0, "ramp": 10.0, "lift": 30.0}
_LIFT_RIDE = 3.0  # for each level
_DOOR = 1.0
LEAST = 0.01  # of any way, so that each leads nearer to the goal
CROSSING, CORNER = 3.0, 0.5  # for each way through a room, and for each corner on it


def per_metre(space: Space) -> float:
    return 1 + _PRIVATE_METRE * (space.private and space.kind != "room")


def of_threshold(door: Door | None, space: Space) -> float:
    """Return the cost between a doorway and the space on one side of it."""
    cost = (_DOOR + _PRIVATE * door.private) / 2 if door else LEAST
    if space.kind == "room":
        return cost + _ROOM / 2
    return cost + _BOARDING.get(space.kind, 0) / 2


def of_climb(edge: Edge) -> float:
    ride = _LIFT_RIDE * abs(edge.rise) if edge.kind == "lift" else 0
    return edge.length + ride + _PRIVATE * edge.private + LEAST
