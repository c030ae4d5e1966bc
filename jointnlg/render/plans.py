"""A floor plan as a picture: each level's real shapes, with a route or the problems on them."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from itertools import compress

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PatchCollection
from matplotlib.figure import Figure
from shapely import Polygon
from shapely.plotting import patch_from_polygon

from jointnlg.core.plotting import COLOURS, image, plain
from jointnlg.render.pictures import as_png, draw_world
from jointnlg.world.grid import Pose
from jointnlg.world.map_file import MapFile
from jointnlg.world.plans.model import XY, Plan, Space
from jointnlg.world.plans.shapes import bearing, middle, polygons, xy
from jointnlg.world.plans.site import PlanMap

Line = tuple[float, Sequence[XY]]  # a level, and points in metres
Mark = tuple[float, XY]

_FILLS = {"room": "#FFFFFF", "corridor": "#F3EBD3", "area": "#F3EBD3", "lift": "#E7C6DA"}
_STAIRS = "#BFE0F2"
_PANEL = 7.0  # inches along a level's longer side
_MOST_INCHES = 24.0
_MARGIN = 15.0  # metres of the plan that are shown round a route


def world_picture(plan: MapFile) -> bytes:
    """Draw a world as a PNG. A floor plan's problems are numbered at their places."""
    if not isinstance(plan, PlanMap):
        return as_png(draw_world(plan.world))
    to_metres = plan.plan.projection.to_metres
    marks = {
        str(number): (each["level"], to_metres(*each["place"]))
        for number, each in enumerate(plan.summary()["problems"], 1)
        if each["place"]
    }
    return image(draw_plan(plan.plan, marks=marks), "png", "picture")


def route_picture(plan: MapFile, walks: Sequence[tuple[Pose, str]], words: Sequence[str]) -> bytes:
    """Draw the walks as a PNG, each numbered where it begins, with the words below."""
    assert isinstance(plan, PlanMap)
    route: list[Line] = []
    numbers: dict[Mark, list[str]] = {}  # Steps that begin at one point share a sign.
    for number, (pose, moves) in enumerate(walks, 1):
        numbers.setdefault((plan.level(pose.cell), plan.point(pose.cell)), []).append(str(number))
        strides = list(plan.strides(pose, moves))
        for each in strides:
            route.append((plan.level(each.start), each.line))
        if strides:  # The levels that one only passes on stairs or in a lift are left out.
            route.append((plan.level(strides[-1].end), strides[-1].line))
    walked = {level for level, _ in numbers} | {level for level, _ in route[-1:]}
    marks = {",".join(each): mark for mark, each in numbers.items()}
    figure = draw_plan(plan.plan, [line for line in route if line[0] in walked], marks)
    rows = [row for each in words for row in textwrap.wrap(each, round(14 * figure.get_figwidth()))]
    figure.set_figheight(figure.get_figheight() + 0.15 * len(rows))
    figure.supxlabel(plain("\n".join(rows)), x=0.02, ha="left", fontsize=8)
    return image(figure, "png", "picture")


def draw_plan(plan: Plan, route: Sequence[Line] = (), marks: Mapping[str, Mark] = {}) -> Figure:
    """Draw every level or, given a route's lines, the parts of the levels that it visits."""
    panels = _panels(plan, route)
    width, height = 2 + np.max([np.ptp(view.exterior.coords, axis=0) for _, view in panels], axis=0)
    columns = min(max(round(math.sqrt(len(panels) * height / width)), 1), len(panels))
    rows = math.ceil(len(panels) / columns)
    longest = max(columns * width, rows * height)
    scale = min(max(_PANEL / max(width, height), 0.06), _MOST_INCHES / longest)  # inches a metre
    size = max(columns * width * scale, 3), rows * (height * scale + 0.4)
    figure = Figure(figsize=size, layout="constrained")
    are_several = len({space.building for space in plan.spaces}) > 1
    for number, (level, view) in enumerate(panels, 1):
        axes, (x, y) = figure.add_subplot(rows, columns, number), xy(view.centroid)
        axes.set(xlim=(x - width / 2, x + width / 2), ylim=(y - height / 2, y + height / 2))
        axes.set_aspect("equal")
        axes.set_axis_off()
        spaces = [s for s in plan.spaces if s.level == level and s.shape.intersects(view)]
        title = " / ".join(sorted({s.level_name for s in spaces} - {""})) or f"Level {level:g}"
        if are_several and len(buildings := {s.building for s in spaces} - {""}) == 1:
            title += f", {buildings.pop()}"
        axes.set_title(plain(title), fontsize=10)
        _draw_level(axes, plan, level, spaces, scale)
        lines = [line for at, line in route if at == level]
        axes.add_collection(LineCollection(lines, color=COLOURS[6], lw=2, capstyle="round"))
        sign = {"boxstyle": "round,pad=0.2", "color": COLOURS[6]}
        above = 0, 0 if route else 9  # points, so that a problem hides no name
        for label, (at, point) in marks.items():
            if at == level:
                text = axes.annotate(label, point, above, textcoords="offset points", bbox=sign)
                text.set(c="w", size=7, ha="center", va="center")
    return figure


def _panels(plan: Plan, route: Sequence[Line]) -> list[tuple[float, Polygon]]:
    """Return each panel's level and what it shows. Buildings that lie far apart get their own."""
    boxes = shapely.envelope([space.shape for space in plan.spaces])
    if route:
        points = shapely.MultiPoint([point for _, line in route for point in line])
        view = shapely.box(*shapely.total_bounds(boxes)) & points.buffer(_MARGIN).envelope
        return [(level, view) for level in dict.fromkeys(level for level, _ in route)]
    panels = []
    for site in polygons(shapely.union_all(shapely.buffer(boxes, _MARGIN, quad_segs=1))):
        own = shapely.intersects(site, boxes)
        view = shapely.box(*shapely.total_bounds(boxes[own]))
        levels = {space.level for space in compress(plan.spaces, own)}
        panels += [(level, view) for level in sorted(levels)]
    return panels


def _draw_level(axes: Axes, plan: Plan, level: float, spaces: list[Space], scale: float) -> None:
    filled = [(space.shape, _FILLS.get(space.kind, _STAIRS)) for space in spaces]
    filled += [(wall, "0.6") for at, wall in plan.walls if at == level]
    pieces = [(piece, fill) for shape, fill in filled for piece in polygons(shape)]
    patches = [patch_from_polygon(piece) for piece, _ in pieces]
    fills = [fill for _, fill in pieces]
    axes.add_collection(PatchCollection(patches, facecolor=fills, edgecolor="0.35", lw=0.4))
    doors = [door.point for door in plan.doors if door.level == level]
    axes.plot([x for x, _ in doors], [y for _, y in doors], "s", c=COLOURS[4], ms=40 * scale, mew=0)
    for space in spaces:
        if space.kind != "corridor" and (space.name or space.category):
            _label(axes, space, 72 * scale)


def _label(axes: Axes, space: Space, points_per_metre: float) -> None:
    """Write a space's name in it, along its longer side if it is too narrow."""
    name = space.name or space.category
    rows = textwrap.wrap(name, 12, break_long_words=False, break_on_hyphens=False, max_lines=3)
    corners = shapely.oriented_envelope(space.shape).exterior.coords
    short, long = sorted((corners[:2], corners[1:3]), key=lambda side: math.dist(*side))
    room = [math.dist(*side) * points_per_metre for side in (short, long)]
    letters = 0.7 * max(map(len, rows))  # the text's width, in units of its size
    size, angle = room[0] / letters, 0.0
    if size < 5:
        size = min(room[1] / letters, 0.8 * room[0] / len(rows))
        angle = 90 - bearing(*long) % 180
    x, y = middle(space.shape)
    text = plain("\n".join(rows))
    label = axes.text(x, y, text, size=min(max(size, 1.5), 6), ha="center", va="center")
    label.set(rotation=angle, clip_on=True, in_layout=False)
