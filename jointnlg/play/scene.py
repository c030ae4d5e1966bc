"""What the page is told of the world: the follower's view, in steps ahead and to the right."""

from jointnlg.storage import Json
from jointnlg.world.grid import COMPASS, Cell, position
from jointnlg.world.view import DOORWAY, FORKS, View


def seen(view: View) -> Json:
    world, (here, heading) = view.world, view.pose

    def place(cell: Cell) -> list[int]:
        x, y = position(cell - here)
        offsets = (-y, x, y, -x)
        return [offsets[heading], offsets[(heading + 1) % 4]]

    def walls(cell: Cell) -> list[int]:
        return [turn for turn in range(4) if world.step(cell, (heading + turn) % 4) is None]

    sights = [sight for sight in view.sights if sight.seen]
    doorways = {sight.cell: sight for sight in sights if sight.noun == DOORWAY}
    floor = {here, *view.corridor}
    if view.in_room:
        room = world.area_of[view.inside]
        floor |= {c for c, area in world.area_of.items() if area == room and place(c)[0] >= 0}
    mouths = {  # where a corridor branches, one sees that it does
        after
        for cell in ([] if view.in_room else floor)
        for side in (heading ^ 1, heading ^ 3)
        if (after := world.step(cell, side)) is not None
    }
    cells = [
        {
            "at": place(cell),
            "kind": world.area(cell).kind,
            "walls": walls(cell) if cell in floor or cell in doorways else [],
            "alarm": cell in view.alarms,
            "beyond": beyond.kind if cell in doorways and (beyond := doorways[cell].beyond) else "",
        }
        for cell in floor | mouths | doorways.keys()
    ]
    things = [sight.cell for sight in sights if sight.noun not in (DOORWAY, *FORKS)]
    things += [here] * (here in world.landmarks)
    return {
        "facing": COMPASS[heading],
        "cells": sorted(cells, key=lambda cell: cell["at"]),
        "things": [{"at": place(cell), "name": world.landmarks[cell].name} for cell in things],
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
