"""The graph that people walk on. The ``id`` of a node or an edge is its index."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from jointnlg.world.plans.model import XY, Climb, Plan
from jointnlg.world.plans.regions import Region
from jointnlg.world.plans.shapes import bearing

NodeKind = Literal[
    "junction",  # where three or more centrelines meet
    "bend",  # where a centreline turns sharply, and offers no choice
    "abreast",  # on a centreline, beside or before a door, a landmark or stairs
    "dead end",
    "door",  # a door or an opening of the plan
    "mouth",  # where a corridor opens on a hall
    "middle",  # of a room, a hall, or a corridor that has a name
    "landmark",
    "landing",  # where stairs, a lift, an escalator or a ramp meet a level
]
EdgeKind = (
    Literal[
        "corridor",  # along a centreline
        "doorway",  # between a centreline and a door, a mouth or a landing
        "across",  # through a room, a hall or a stairwell
    ]
    | Climb
)
_HEADING = 1.5  # metres of an edge that give its direction at either end


@dataclass(frozen=True)
class Node:
    id: int
    kind: NodeKind
    level: float
    point: XY
    space: int  # A door has the first of its two.
    door: int | None = None


@dataclass(frozen=True)
class Edge:
    """A way between two nodes. Its line runs from the start's point to the end's."""

    id: int
    kind: EdgeKind
    start: int
    end: int
    line: tuple[XY, ...]
    length: float  # metres walked
    level: float  # of its start
    rise: float  # levels, from its start to its end
    space: int  # in which most of it lies
    one_way: bool = False
    step_free: bool = True
    private: bool = False
    region: Region | None = None  # that it lies in, unless it leads to another level

    def reversed(self) -> "Edge":
        """Return the same edge, as one who walks it from its end sees it."""
        level = round(self.level + self.rise, 6)
        return replace(
            self, start=self.end, end=self.start, line=self.line[::-1], level=level, rise=-self.rise
        )

    @cached_property
    def bearings(self) -> tuple[float, float]:
        """The directions in which one sets out and arrives, in degrees clockwise from north."""
        first, last = _ahead(self.line), _ahead(self.line[::-1])
        return bearing(self.line[0], first), bearing(last, self.line[-1])


def _ahead(line: tuple[XY, ...]) -> XY:
    left = _HEADING
    for (x, y), (next_x, next_y) in pairwise(line):
        length = math.hypot(next_x - x, next_y - y)
        if length > left:
            return x + (next_x - x) * left / length, y + (next_y - y) * left / length
        left -= length
    return line[-1]


@dataclass(frozen=True, eq=False)
class Walkways:
    plan: Plan
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    space_nodes: Mapping[int, int]  # where a way to each space ends
    landmark_nodes: Mapping[int, int]

    @cached_property
    def leaving(self) -> tuple[tuple[Edge, ...], ...]:
        """For each node, the edges that one may take from it, turned so that they start there."""
        leaving: list[list[Edge]] = [[] for _ in self.nodes]
        for edge in self.edges:
            leaving[edge.start].append(edge)
            if not edge.one_way:
                leaving[edge.end].append(edge.reversed())
        return tuple(map(tuple, leaving))
