"""The stairs, lifts, escalators and ramps between levels."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import cast

from shapely import LineString, Point

from jointnlg.world.plans.model import CLIMBS, XY, Climb, Link, Problem, Space
from jointnlg.world.plans.shapes import Index, middle
from jointnlg.world.plans.tags import Part

_REACH = 0.6  # metres from the end of a flight to the space that it serves
_LARGEST_SHAFT = 40  # square metres; a room up to this size with a lift's point in it is that lift


def find_links(
    parts: list[Part], spaces: list[Space], index: Index[Space], problems: list[Problem]
) -> tuple[Link, ...]:
    """Link the levels. A line or a point says more than a polygon, so it goes first."""
    links: list[Link] = []
    for part in parts:
        if part.role in CLIMBS and not part.shape.area and len(part.levels) > 1:
            drawn = _flight if part.shape.length else _shaft
            found = list(drawn(part, index, problems))
            links += found
            if not found:
                text = f"the {part.role} drawn here reaches no floor at one end"
                problems.append(Problem(text, part.levels[0], part.point))
            for each in (spaces[end] for link in found for end in link.spaces):
                is_shaft = each.kind == "room" and each.shape.area <= _LARGEST_SHAFT
                if is_shaft and not part.shape.length:
                    spaces[each.id] = replace(each, kind=found[0].kind, category=part.role)
    drawn_here = Index(
        links, lambda link: (min(spaces[end].level for end in link.spaces), _centre(link))
    )
    by_id = {part.id: part for part in parts}
    for space in spaces:
        part = by_id[space.feature]
        if part.role in CLIMBS and not drawn_here.near(space.level, space.shape):
            links += [_stacked(space, above, part, problems) for above in _above(space, index)]
    return tuple(links)


def _centre(link: Link) -> Point:
    return Point(link.line[0]) if len(set(link.line)) == 1 else LineString(link.line).centroid


def _link(part: Part, start: Space, end: Space, line: tuple[XY, ...], one_way: bool) -> Link:
    is_step_free = part.role in ("lift", "ramp") and part.wheelchair
    kind = cast(Climb, part.role)
    return Link(kind, (start.id, end.id), line, one_way, is_step_free, part.private)


def _space_at(point: XY, level: float, index: Index[Space]) -> Space | None:
    """Find the space at a point. On a wall, stairs go before a corridor, and that before a room."""
    near = index.near(level, Point(point), _REACH)

    def rank(space: Space) -> tuple[float, bool, bool]:
        distance = round(space.shape.distance(Point(point)), 1)
        return distance, space.kind not in CLIMBS, space.kind == "room"

    return min(near, key=rank, default=None)


def _shaft(part: Part, index: Index[Space], problems: list[Problem]) -> Iterator[Link]:
    """Link the levels of a lift or of stairs that are drawn as a point."""
    stops = [_space_at(part.point, level, index) for level in sorted(part.levels)]
    for lower, upper in pairwise(filter(None, stops)):
        yield _directed(_link(part, lower, upper, (part.point,) * 2, False), part, lower, problems)


def _flight(part: Part, index: Index[Space], problems: list[Problem]) -> Iterator[Link]:
    """Link the ends of a line. Without an ``incline``, the floors there say which is the top."""
    line = tuple(part.shape.coords)
    low, high = min(part.levels), max(part.levels)
    incline = part.says("incline")
    if incline == "down" or incline.startswith("-"):
        choices = [(high, low)]
    elif incline == "up" or incline[:1].isdigit():
        choices = [(low, high)]
    else:
        choices = (
            [(low, high), (high, low)] if part.levels[0] == low else [(high, low), (low, high)]
        )
    ends = [(_space_at(line[0], a, index), _space_at(line[-1], b, index)) for a, b in choices]
    fitting = [(start, end) for start, end in ends if start and end]
    if not fitting:
        return
    fitting.sort(key=lambda pair: sum(space.kind == "room" for space in pair))
    start, end = fitting[0]
    conveying = part.says("conveying")
    is_one_way = conveying in ("forward", "backward") or part.says("oneway") == "yes"
    if len(fitting) > 1:
        text = f"the {part.role} drawn here has no incline, and is taken to start on this level"
        problems.append(Problem(text, start.level, line[0]))
    if part.role == "escalator" and not is_one_way:
        problems.append(_no_direction(start.level, line[0]))
    if conveying == "backward":
        start, end, line = end, start, line[::-1]
    yield _link(part, start, end, line, is_one_way)


def _above(space: Space, index: Index[Space]) -> list[Space]:
    """Find what continues a space upwards: its own next level, or the like that it overlaps."""
    for level in index.levels:
        if level <= space.level:
            continue
        alike = [each for each in index.near(level, space.shape) if each.kind == space.kind]
        if own := [each for each in alike if each.feature == space.feature]:
            return own
        overlapping = [
            each
            for each in alike
            if each.shape.intersection(space.shape).area
            > 0.2 * min(each.shape.area, space.shape.area)
        ]
        skips_a_floor = any(
            space.level < between <= level - 1 and index.near(between, space.shape)
            for between in index.levels
        )
        if overlapping and (space.kind == "lift" or not skips_a_floor):
            return overlapping
    return []


def _stacked(lower: Space, upper: Space, part: Part, problems: list[Problem]) -> Link:
    link = _link(part, lower, upper, (middle(lower.shape), middle(upper.shape)), False)
    return _directed(link, part, lower, problems)


def _directed(link: Link, part: Part, lower: Space, problems: list[Problem]) -> Link:
    """Give an escalator that is not drawn as a line the direction of its ``incline``."""
    if link.kind != "escalator":
        return link
    directions = {part.says("incline"), part.says("conveying")} & {"up", "down"}
    if not directions:
        problems.append(_no_direction(lower.level, link.line[0]))
        return link
    if ("down" in directions) != (part.says("conveying") == "backward"):
        link = replace(link, spaces=link.spaces[::-1], line=link.line[::-1])
    return replace(link, one_way=True)


def _no_direction(level: float, point: XY) -> Problem:
    return Problem("an escalator has no direction, and is taken to run both ways", level, point)
