"""What the page is told of the world: the follower's view, in steps ahead and to the right."""

import math
from functools import lru_cache, partial

from jointnlg.core.storage import Json
from jointnlg.world.grid import COMPASS, Cell, floor_of, position
from jointnlg.world.grid_survey import GridSurvey
from jointnlg.world.sight import in_sight
from jointnlg.world.survey import BEHIND, DOORWAY, FORKS, VisibleObject
from jointnlg.world.view import View

_BEHIND = 2  # how many steps behind the player the floor is shown


def place_of(view: View, cell: Cell) -> list[int]:
    """Return how many steps ahead and to the right a cell lies."""
    return [*_steps(cell - view.pose.cell, view.pose.heading)]


@lru_cache(maxsize=2**14)
def _steps(difference: int, heading: int) -> tuple[int, int]:
    x, y = position(difference)
    offsets = (-y, x, y, -x)
    return offsets[heading], offsets[(heading + 1) % 4]


def behind(view: View) -> Json:
    """Describe what lies just behind the player, without names. To read those, one turns round."""
    back = seen(view.turned(BEHIND), False, _BEHIND)

    def turned(each: Json) -> Json:
        return {"at": [-steps for steps in each["at"]]}

    cells, things = ([e for e in back[k] if 0 < e["at"][0] <= _BEHIND] for k in ("cells", "things"))
    return {
        "cells": [
            turned(cell)
            | {
                "kind": cell["kind"],
                "walls": [w ^ 2 for w in cell["walls"]],
                "alarm": cell["alarm"],
            }
            for cell in cells
        ],
        "things": [*map(turned, things)],
    }


def seen(view: View, compass: bool, depth: float = math.inf) -> Json:
    """Describe a view.

    Args:
        view: What the follower sees.
        compass: Whether the player is told which way they face.
        depth: How many steps ahead a room's floor is described.
    """
    world, (here, heading), place = view.world, view.pose, partial(place_of, view)

    def walls(cell: Cell) -> list[int]:
        return [turn for turn in range(4) if world.step(cell, (heading + turn) % 4) is None]

    # A doorway that is only remembered would hang in the dark, far behind the player.
    sights = [s for s in view.sights if s.seen and s.forward >= -1]
    if world.area(view.inside).hallway:  # The eye takes in more than what lies along the way.
        beside = GridSurvey(world).in_line_of_sight(view.pose, view.inside)
        known = {sight.cell for sight in sights if sight.noun not in FORKS}
        sights += [sight for sight in beside if sight.seen and sight.cell not in known]
    doorways = {sight.cell: sight for sight in sights if sight.noun == DOORWAY}
    leaves = {cell for cell, first in world.doors.items() if first in doorways}
    floor = {here, *view.corridor}
    if is_open := world.area(view.inside).kind == "room":  # as a wide corridor is
        room = world.area_of[view.inside]
        ahead = (cell for cell in world.cells_of[room] if 0 <= place(cell)[0] <= depth)
        floor |= {cell for cell in ahead if in_sight(world, view.inside, cell)}
    mouths = {  # where a corridor branches, one sees that it does
        after
        for cell in ([] if is_open else floor)
        for side in (heading ^ 1, heading ^ 3)
        if (after := world.step(cell, side)) is not None
    }
    cells: list[Json] = [
        {
            "at": place(cell),
            "kind": world.area(cell).noun,
            "walls": walls(cell) if cell in floor or cell in leaves else [],
            "alarm": cell in view.alarms,
            "beyond": "",
        }
        | (_sign(view, doorways[cell]) if cell in doorways else {})
        for cell in floor | mouths | leaves
    ]
    things = [sight.cell for sight in sights if sight.noun not in (DOORWAY, *FORKS)]
    things += [here] * (here in world.landmarks)
    shown = {
        "cells": sorted(cells, key=lambda cell: cell["at"]),
        "things": [{"at": place(cell)} | _looks(view, cell) for cell in things],
        "controls": [
            {
                "at": place(c.cell),
                "noun": c.noun,
                "colour": c.colour,
                "wall": (c.wall - heading) % 4,
            }
            for c in view.controls
        ],
    }
    facing = {"facing": COMPASS[heading]} if compass else {}
    return facing | shown | _whereabouts(view)


def _sign(view: View, door: VisibleObject) -> Json:
    """A door bears the name of the room beyond, or else shows what kind of area that is."""
    if door.beyond is None or door.is_inner:
        return {"beyond": "", "sign": ""}
    return {"beyond": door.beyond.noun, "sign": view.world.spelling(door.beyond.name or "")}


def _looks(view: View, cell: Cell) -> Json:
    world = view.world
    (name, wall), link = world.landmarks[cell], world.connections.get(cell)
    return {
        "name": world.spelling(name),
        "wall": None if wall is None else (wall - view.pose.heading) % 4,
        "joins": link.kind if link else "",
        "leads": [*_climbs(view, cell)],
    }


def _climbs(view: View, cell: Cell) -> dict[str, str]:
    """Return the floors that "up" and "down" lead to from a cell, where they lead anywhere."""
    link = view.world.connections.get(cell)
    ends = {"up": link.above, "down": link.below} if link else {}
    return {way: _floor_name(view, end) for way, end in ends.items() if end is not None}


def _floor_name(view: View, cell: Cell) -> str:
    names = view.world.floor_names
    return view.world.spelling(names[floor_of(cell)]) if names else ""


def _whereabouts(view: View) -> Json:
    return {
        "floor": _floor_name(view, view.pose.cell),
        "room": view.world.spelling(view.here.name or ""),
        "climbs": _climbs(view, view.pose.cell),
    }
