"""When a follower can be sent through, past or along something, and what can then be said."""

from jointnlg.language.meanings import Meaning
from jointnlg.speaker import landmarks, places
from jointnlg.speaker.situation import AT_HAND, HIGH, Content, Situation
from jointnlg.speaker.stretches import is_better_named
from jointnlg.world.grid import SHAFTS
from jointnlg.world.survey import (
    AHEAD,
    CORNER,
    DOORWAY,
    FORKS,
    OPENING,
)


def _is_through_door(now: Situation) -> bool:
    if now.route.leg != "door" or not (now.target and now.target.beyond):
        return False
    return bool(now.referent) or places.is_sole_exit(now)


def _follows_corridor(now: Situation) -> bool:
    view, run = now.view, now.route.run
    if now.bearing != "ahead" or not view.corridor:
        return False
    return view.outlook.straight < min(run, len(view.corridor)) or view.next_fork() <= run


def _named_end(now: Situation) -> str | None:
    """Name the thing at the leg's end, if it lies ahead and its noun singles it out."""
    sight = now.referent
    if not sight or sight.beyond or now.readings != "one" or sight.forward <= 0:
        return None
    return sight.noun


def _is_across(now: Situation) -> bool:
    """Tell whether the referent lies ahead, on the far side of a room."""
    sight, view = now.referent, now.view
    if not sight or sight.bearing != AHEAD or view.here.name in SHAFTS:
        return False
    return sight.forward > 2 and abs(sight.right) <= sight.forward


def path_level(now: Situation) -> str | None:
    if _is_through_door(now) or (now.route.leg == "stairs" and places.describe_stairs(now)[1]):
        return HIGH
    if _follows_corridor(now):
        return HIGH
    if now.bearing != "ahead" and not _named_end(now):
        return None
    facts, via = landmarks.passed(now)
    return HIGH if facts.get("is_passable") or (via and _named_end(now)) else None


def path(now: Situation) -> Content:
    if _is_through_door(now):
        facts, meaning = _door_path(now)
    elif (climb := places.describe_stairs(now))[1]:
        facts, meaning = places.describe(now)
        facts, meaning = facts | climb[0], meaning | climb[1]
    else:
        facts, meaning = _onward_path(now)
    on_the_way, via = landmarks.passed(now)
    referent = now.referent if "is_door" in facts else None
    readings = now.readings if referent else "one"
    return now.content(facts | on_the_way, meaning | via, readings, referent)


def _door_path(now: Situation) -> tuple[places.Facts, Meaning]:
    door, here, (facts, meaning) = now.target, now.view.here, places.describe(now)
    assert door is not None
    assert door.beyond is not None
    meaning["doorway"] = DOORWAY if door.noun == DOORWAY else None
    meaning["room"] = now.name_beyond(now.referent)
    if not door.is_inner and door.beyond.kind != DOORWAY:
        meaning["area"] = door.beyond.noun if now.referent else None
    if now.referent:
        meaning |= landmarks.beside_door(now, door)
        kinds = [each.beyond.noun for each in now.alike(door) if each.beyond]
        facts["is_sole_of_kind"] = kinds.count(door.beyond.noun) == 1
    if door in (exits := places.exits(now)):
        meaning["here"], meaning["origin"] = here.noun, here.name
        ahead = sum(each.beyond is not None and each.bearing == AHEAD for each in now.view.sights)
        alike = [each for each in exits if each.beyond and each.beyond.noun == door.beyond.noun]
        facts |= {"is_way_out": True, "is_sole_exit": len(exits) == 1}
        facts["is_sole_way_there"] = len(alike) == 1
        facts["is_crossing"] = ahead == 1 and _is_across(now)
    needs_kind = now.readings == "both" and facts["is_sole_of_kind"]
    return facts | {
        "is_like_here": door.beyond.noun == here.noun and door.noun == DOORWAY and not needs_kind,
        "is_only_exit": now.referent is None,
        "is_close": door.distance <= AT_HAND,
        "is_signed": now.finds_by_name(now.referent),
        "is_to_corridor": door.beyond.noun == "corridor",
        "is_opening": door.noun == OPENING,
        "is_in_shaft": here.name in SHAFTS,
        "is_at_side": door.bearing % 2,
        "is_beyond": True,
    }, meaning


def _onward_path(now: Situation) -> tuple[places.Facts, Meaning]:
    """Describe a walk along a corridor or across a room, which may have a thing at its end."""
    view, run, thing = now.view, now.route.run, _named_end(now)
    meaning: Meaning = {"thing": thing, "range": now.range() if thing else None}
    facts: places.Facts = {"is_far": thing and now.is_far, "is_landmark": thing not in FORKS}
    if thing and not view.corridor and view.here.noun == "room" and _is_across(now):
        meaning["here"], meaning["origin"], facts["is_crossing"] = "room", view.here.name, True
    if not _follows_corridor(now):
        return facts, meaning
    steps, is_natural = min(run, len(view.corridor)), view.next_fork() <= run
    length = now.length(steps)
    meaning["corridor"], meaning["compass"] = "corridor", now.compass(AHEAD)
    if not (is_better_named(now, steps) and (is_natural or thing)):
        meaning["distance"] = length
    point, then = places.turning_point(now), now.route.then
    if point and then and point.noun == CORNER and point.forward == view.next_fork():
        meaning["bend"] = now.side(then.bearing)
    return facts | {
        "can_go_on": view.outlook.straight >= steps,
        "is_end": run >= len(view.corridor),
        "is_natural": is_natural,
        "is_rough": length.unit != "step",
    }, meaning
