"""When a follower can be told to turn or to face a way, and what can then be said."""

from jointnlg.follower.readings import candidates, next_place, turnings
from jointnlg.language.commands import Target
from jointnlg.language.meanings import Meaning
from jointnlg.speaker import landmarks, places
from jointnlg.speaker.situation import AT_HAND, HIGH, LOW, MOST_COUNTED, Content, Situation
from jointnlg.world.grid import SHAFTS, TURNS
from jointnlg.world.survey import (
    DOORWAY,
    OPENING,
    Turn,
    VisibleObject,
)
from jointnlg.world.view import View


def door_at_side(now: Situation) -> Meaning:
    """Describe a doorway that one can be told to turn into, or nothing if there is none."""
    door = now.referent
    if now.has_turned or not (door and door.beyond and (side := now.side(door.bearing))):
        return {}
    alone = sum(each.bearing == door.bearing for each in now.rivals) == 1
    room, area = now.name_beyond(door), alone and door.beyond.noun != now.view.here.noun
    is_named = room or area or (alone and door.noun == DOORWAY)
    if now.bearing not in ("ahead", side) or not is_named or door.forward > AT_HAND or now.is_far:
        return {}
    kind, is_door = door.beyond.noun if area else None, alone and door.noun == DOORWAY
    return {"side": side, "room": room, "area": kind, "doorway": DOORWAY if is_door else None}


def direction_level(now: Situation) -> str | None:
    if now.bearing != "ahead":
        return None if now.bearing == "behind" else LOW
    return HIGH if places.turning_point(now) or door_at_side(now) or _turn_in_room(now) else None


def _angle(turn: Turn) -> places.Facts:
    return {"is_slight": turn.sharpness == "slight", "is_sharp": turn.sharpness == "sharp"}


def direction(now: Situation) -> Content:
    if now.bearing != "ahead":
        return _turn_here(now)
    point, then = places.turning_point(now), now.route.then
    if point and then:
        return _turn_ahead(now, point, then)
    meaning = door_at_side(now) or _turn_in_room(now)
    return now.content({"is_ahead": True, "is_landmark": "thing" in meaning}, meaning)


def _after_turn(now: Situation) -> View:
    return now.view.at(now.view.world.walk(now.view.pose, now.route.turn.moves))


def _turn_here(now: Situation) -> Content:
    turn, here, after = now.route.turn, now.view.here, _after_turn(now)
    facts, meaning = places.end_of_stairs(now)
    facts |= _angle(turn) | {
        "is_again": now.again == ("direction", now.bearing),
        "is_next_place": next_place(now.view, turn.bearing) == 0,
    }
    meaning |= {
        "side": now.bearing,
        "angle": _right_angle(now, turn),
        "faced": (_faced(now) if now.referent else None) or landmarks.faced(after),
        "corridor": "corridor" if len(after.corridor) > 2 else None,
        "here": "corridor" if here.noun == "corridor" else None,
        "origin": None if here.name in SHAFTS else here.name,
    }
    return now.content(facts, meaning | door_at_side(now))


def _turn_in_room(now: Situation) -> Meaning:
    """Describe a turn that is level with a landmark, or nothing if the route has none."""
    view, run, then = now.view, now.route.run, now.route.then
    if view.corridor or not (then and now.side(then.bearing)) or run > len(view.line):
        return {}
    if now.has_turned and run == 1:  # The last turn may have been at the same landmark.
        return {}
    thing = landmarks.at_turning(now, then.bearing, run)
    return {"side": now.side(then.bearing), "thing": thing} if thing else {}


def _turn_ahead(now: Situation, point: VisibleObject, then: Turn) -> Content:
    view, side = now.view, then.bearing
    alike = candidates(Target("to", point.noun, counted=True), view)
    turns = [each.cell for each in turnings(view, side)]
    # Someone may take a doorway for a turning, so none may come first. A room has no turnings.
    doors = (s for s in view.sights if s.beyond and s.bearing == side)
    is_clear = view.corridor and not any(0 < door.forward < point.forward for door in doors)
    is_counted = is_clear and len(turns) > 1 and point.cell in turns[:MOST_COUNTED]
    landmark = landmarks.at_turning(now, side, point.forward)
    if landmark:  # which settles it better than a count of junctions
        alike = []
    meaning: Meaning = {
        "side": now.side(side),
        "angle": _right_angle(now, then),
        "thing": landmark or point.noun,
        "via": landmarks.before_turning(now, side, point.forward),
        "turning": turns.index(point.cell) + 1 if is_counted else None,
        "ordinal": 1 if len(alike) > 1 and point in alike[:MOST_COUNTED] else None,
        "passage": places.passage_ending_at(now, point),
        "range": now.range(),
    }
    several = sum(each.cell in turns for each in alike) > 1
    is_next_place = is_clear and next_place(view, side) == point.forward
    facts = _angle(then) | {
        "is_ahead": True,
        "is_far": now.is_far,
        "is_landmark": landmark,
        "has_rivals": several,
        "is_next": len(alike) > 1 and alike[0] == point,
        "is_next_turning": meaning["turning"] == 1,
        "is_next_place": is_next_place and not now.has_turned,  # or no walk would be mentioned
    }
    return now.content(facts, meaning, "order" if several else "one", point)


def _right_angle(now: Situation, turn: Turn) -> int | None:
    return now.degrees(90) if turn.sharpness == "plain" else None


def _faced(now: Situation) -> str | None:
    """Name the leg's target if one faces it after the turn that is due."""
    target = now.target
    if target is None or target.bearing != now.route.turn.bearing or target.noun == OPENING:
        return None
    if now.route.turn.moves not in TURNS:  # A plain turn would face something else on that side.
        return None
    return target.noun if target.is_squarely_there else None


def orientation_level(now: Situation) -> str | None:
    if now.bearing == "ahead":
        return None
    sayable = now.bearing == "behind" or now.compass(now.route.turn.bearing) or _faced(now)
    return LOW if sayable else None


def orientation(now: Situation) -> Content:
    half = now.bearing == "behind"
    meaning: Meaning = {
        "compass": now.compass(now.route.turn.bearing),
        "angle": now.degrees(180 if half else 90),
        "thing": _faced(now),
        "side": None if half else now.bearing,
        "faced": (_faced(now) or landmarks.faced(_after_turn(now))) if half else None,
    }
    again = now.again == ("orientation", now.bearing)
    return now.content({"is_half_turn": half, "is_again": again}, meaning)
