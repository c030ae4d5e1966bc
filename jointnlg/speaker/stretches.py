"""How far a follower can be told to go straight on, and what marks the end of that stretch."""

from typing import NamedTuple

from jointnlg.speaker.situation import MOST_STEPS, Situation
from jointnlg.world.view import DOORWAY


class Stretch(NamedTuple):
    steps: int
    counted: int | None  # the steps, if the follower may be asked to count them
    thing: str | None  # what is first met at its end
    is_end: bool  # a wall ends it


def steps_in_sight(now: Situation) -> int:
    """Count the route's steps straight on. A person is not asked to count through a doorway."""
    view, (run, heading) = now.view, (now.route.run, now.route.heading)
    if now.hearer.odometer:
        return run
    cells = enumerate(view.line(heading)[:run])
    return next((n for n, cell in cells if cell in view.world.doorways and cell != now.goal), run)


def _doors_along(now: Situation) -> list[int]:
    """Return how far ahead each doorway in a side wall is."""
    heading = now.view.pose.heading
    doors = (s for s in now.view.sights if s.noun == DOORWAY and s.toward & 1 != heading & 1)
    return [door.forward for door in doors if door.forward > 0]


def is_better_named(now: Situation, steps: int) -> bool:
    """Tell whether a person would name the leg's end, and not count the steps to it.

    That is so if it can be singled out, and it is far off or one passes like doors on the way.
    """
    if now.hearer.odometer or not now.referent:
        return False
    signed = now.name_beyond(now.referent) and now.finds_by_name(now.referent)
    if now.readings == "both" and not signed:
        return False
    if steps > MOST_STEPS:
        return True
    doors = _doors_along(now) if now.view.corridor else []
    return len(doors) > 1 and min(doors) <= steps


def stretch(now: Situation) -> Stretch:
    """Find the longest part of the way straight on that words can mark off."""
    view, heading, run = now.view, now.route.heading, steps_in_sight(now)
    cells = view.line(heading)
    first: dict[str, int] = {}  # the steps to the first thing of each kind on the way
    for steps, cell in enumerate(cells[:run], 1):
        for noun in view.nouns_at(cell, heading):
            first.setdefault(noun, steps)
    if DOORWAY in first and len(_doors_along(now)) != 1:
        del first[DOORWAY]  # "The door" must be the only one.
    counts = not is_better_named(now, run)
    if counts and not (now.steps(run) or run == len(cells)):  # Go as far as can be said.
        run = max(MOST_STEPS, *first.values(), 0)
    thing = next((noun for noun, steps in first.items() if steps == run), None)
    return Stretch(run, now.steps(run) if counts else None, thing, run == len(cells))
