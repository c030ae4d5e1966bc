"""Describes a way by its landmarks: what one passes, turns at, faces or finds beside it."""

from jointnlg.follower.readings import is_beside, is_on_way, sign_of, turnings
from jointnlg.language.meanings import Meaning
from jointnlg.speaker.places import Facts
from jointnlg.speaker.situation import Situation, landmarks_in
from jointnlg.world.survey import AHEAD, VisibleObject
from jointnlg.world.view import View

_WITHIN_REACH = 2  # steps to the side, within which one walks past a landmark
_JUST_BEFORE = 4  # steps before a turning, within which one turns after a landmark
_EDGE_ON = 10  # steps, beyond which what is in a side wall does not show
_OPPOSITE = {"left": "right", "right": "left"}


def _is_passable(now: Situation, mark: VisibleObject) -> bool:
    """Tell whether the route goes straight on until it has left the landmark behind."""
    if now.bearing != "ahead" or abs(mark.right) > _WITHIN_REACH:
        return False
    line = now.view.line[: now.route.run]
    if not 0 < mark.forward < len(line):
        return False
    if mark.beyond and (mark.bearing == AHEAD or mark.forward == 1):  # One is at its door already.
        return False
    return now.view.world.doorways.isdisjoint(line[: mark.forward + 1])


def passed(now: Situation) -> tuple[Facts, Meaning]:
    """Describe the last landmark on the way to the referent, or else on the way straight on.

    A thing is preferred to a room, whose sign one has to read.
    """
    view, end = now.view, now.referent
    for mark in sorted(now.landmarks, key=lambda each: (each.beyond is not None, -each.distance)):
        if is_on_way(mark, end, view) if end else _is_passable(now, mark):
            break
    else:
        return {}, {}
    side = now.side(mark.bearing) if view.corridor else mark.lean
    off_the_way = end.forward * mark.right - end.right * mark.forward if end else mark.right
    is_clear = off_the_way * mark.right > 0 and abs(off_the_way) >= (end.range if end else 1)
    if not (view.corridor or is_clear):
        side = None  # It is on one side as one stands, but not clearly so as one walks.
    others = [s for s in now.rivals if s != end and is_on_way(mark, s, view)]
    earlier = end and [s for s in now.alike(end) if s in others and s.distance <= end.distance]
    facts: Facts = {
        "is_passable": _is_passable(now, mark),
        "is_in_the_way": not (view.corridor or mark.beyond or mark.right or off_the_way),
        "is_first_after": not earlier,
        "is_sole_after": not others,
    }
    return facts, {
        "via": sign_of(mark),
        "via_side": side if side == now.side(mark.bearing) else None,
        "berth": _OPPOSITE[side] if side and not (view.corridor or mark.beyond) else None,
    }


def beside_door(now: Situation, door: VisibleObject) -> Meaning:
    """Name a thing that stands next to this door, and next to no other."""
    for mark in now.landmarks:
        if not mark.beyond and [s for s in now.rivals if is_beside(mark, s, now.view)] == [door]:
            across = door.right - mark.right if door.bearing == AHEAD else 0
            side = "right" if across > 0 else "left" if across else None
            return {"beside": mark.noun, "beside_side": side}
    return {}


def at_turning(now: Situation, side: int, steps: int) -> str | None:
    """Name a thing that is level with a turn so many steps ahead, and with no other turning."""
    places = [each.forward for each in turnings(now.view, side)]
    for mark in now.landmarks:
        near = [at for at in places if abs(at - mark.forward) <= 1] or [mark.forward]
        is_level = now.view.corridor or mark.forward == steps
        is_by = is_level and mark.forward > 0 and abs(mark.right) <= 1
        if near == [steps] and is_by and not mark.beyond:
            return mark.noun
    return None


def before_turning(now: Situation, side: int, steps: int) -> str | None:
    """Name a landmark after which the first way to this side is the one so many steps ahead."""
    view = now.view
    doors = [sight for sight in view.sights if sight.beyond and sight.bearing == side]
    ways = [each.forward for each in (*doors, *turnings(view, side))]
    for mark in reversed(now.landmarks):
        is_clear = not any(mark.forward <= at < steps for at in ways)
        is_near = max(steps - _JUST_BEFORE, 1) <= mark.forward < steps
        if is_clear and is_near and abs(mark.right) <= _WITHIN_REACH:
            return sign_of(mark)
    return None


def faced(view: View) -> str | None:
    """Name the thing that is most nearly straight ahead, unless a wall is in the way."""
    if view.outlook.detour:
        return None
    things = [s for s in landmarks_in(view) if not s.beyond and 2 * abs(s.right) < s.forward]
    things = [s for s in things if s.bearing == AHEAD or s.forward <= _EDGE_ON]
    mark = min(things, key=lambda each: abs(each.right) / each.forward, default=None)
    return mark and mark.noun
