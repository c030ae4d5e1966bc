"""How far a follower can be told to go straight on, and what marks the end of that stretch."""

from jointnlg.follower.readings import marks
from jointnlg.language.lengths import MOST_STEPS
from jointnlg.speaker.situation import Situation
from jointnlg.world.survey import DOORWAY
from jointnlg.world.view import View


def steps_in_sight(now: Situation, view: View) -> int:
    """Count the route's steps straight on, for a view that faces them, as far as the next bend.

    A person is not asked to count through a doorway.
    """
    run = min(now.route.run, len(view.line))
    if view.outlook.straight < len(view.corridor):
        run = min(run, view.outlook.straight)
    if now.hearer.odometer:
        return run
    cells = enumerate(view.line[:run])
    return next((n for n, cell in cells if cell in view.world.doorways and cell != now.goal), run)


def _doors_along(view: View) -> list[int]:
    """Return how far ahead each doorway in a side wall is."""
    return [s.forward for s in view.sights if s.noun == DOORWAY and s.bearing % 2 and s.forward > 0]


def is_better_named(now: Situation, steps: int) -> bool:
    """Tell whether a person would name the leg's end, and not say how far to walk.

    That is so if it can be singled out, and it is far off or one passes like doors on the way.
    """
    if now.hearer.odometer or not now.referent:
        return False
    if now.readings == "both" and not now.name_beyond(now.referent):
        return False
    if steps > MOST_STEPS:
        return True
    doors = _doors_along(now.view) if now.view.corridor else []
    return len(doors) > 1 and min(doors) <= steps


def reached(view: View, steps: int) -> str | None:
    """Name a thing that one first meets after so many steps. "The door" must be the only one."""
    found = (noun for noun, first in marks(view).items() if first == steps)
    return next((noun for noun in found if noun != DOORWAY or len(_doors_along(view)) == 1), None)
