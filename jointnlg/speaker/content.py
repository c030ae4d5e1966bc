"""The table of instruction types: when each can be said, and what it can then truthfully say."""

from collections.abc import Callable
from typing import NamedTuple

from jointnlg.follower.readings import candidates, natural_stops, next_place, turnings
from jointnlg.language.commands import Target
from jointnlg.language.meanings import Meaning
from jointnlg.speaker import landmarks, places
from jointnlg.speaker.referring import REFER, due_control, press_content
from jointnlg.speaker.situation import MOST_COUNTED, Content, Situation, content
from jointnlg.speaker.stretches import is_better_named, reached, steps_in_sight
from jointnlg.world.grid import BUTTON, SHAFTS, TROPHY, TURNS
from jointnlg.world.survey import (
    AHEAD,
    BEHIND,
    CORNER,
    DOORWAY,
    FORKS,
    OPENING,
    Turn,
    VisibleObject,
)
from jointnlg.world.view import View

LOW, HIGH = "low", "high"  # the levels of navigation: step by step, and by landmark
WARN, STOP = "warn", "stop"
_CLOSE = 2  # the most steps to a doorway that one is told to turn or step into
_BACKWARDS = 3  # the most steps that a robot is asked to walk backwards
_UNDERFOOT = ("rug", "carpet", "mat", "landing")  # the landmarks that one stands on


def _content(
    now: Situation,
    facts: places.Facts,
    meaning: Meaning,
    readings: str = "one",
    referent: VisibleObject | None = None,
) -> Content:
    facts["is_robot"], facts["is_repair"] = now.hearer.is_robot, now.is_repair
    return content(facts, meaning, readings, referent)


def _runs_to_end(now: Situation) -> bool:
    sight = now.referent
    to_end = now.bearing == "ahead" and 0 < len(now.view.corridor) <= now.route.run
    if len(now.view.corridor) < 2:
        return False
    return to_end and (sight is None or (sight.onward and not sight.been_there))


def _destination_level(now: Situation) -> str | None:
    """Nobody is sent to a doorway, but through it."""
    sight = now.referent
    thing = sight and not (sight.beyond or sight.noun == DOORWAY or now.view.is_bent(sight))
    return HIGH if thing or now.room or (_runs_to_end(now) and _has_one_end(now)) else None


def _has_one_end(now: Situation) -> bool:
    """With a referent to one side, a compass point could be the way or the wall."""
    return not (now.referent and now.side(now.referent.bearing))


def _destination(now: Situation) -> Content:
    sight, (facts, meaning), to_end = now.referent, places.describe(now), _runs_to_end(now)
    meaning["room"] = now.room
    if to_end and _has_one_end(now):
        meaning["corridor"] = "corridor"
        on_the_way, via = landmarks.passed(now)
        if on_the_way.get("is_passable"):
            meaning |= via
    if sight:
        meaning["thing"] = None if sight.noun == OPENING else sight.noun
        facts["is_beyond"] = sight.beyond and sight.beyond.name == now.room
    climb, stairs = places.describe_stairs(now) if sight else ({}, {})
    return _content(now, facts | climb, meaning | stairs, now.readings, sight)


def door_at_side(now: Situation) -> Meaning:
    """Describe a doorway that one can be told to turn into, or nothing if there is none."""
    door = now.referent
    if now.has_turned or not (door and door.beyond and (side := now.side(door.bearing))):
        return {}
    alone = sum(each.bearing == door.bearing for each in now.rivals) == 1
    room, area = now.name_beyond(door), alone and door.beyond.noun != now.view.here.noun
    is_named = room or area or (alone and door.noun == DOORWAY)
    if now.bearing not in ("ahead", side) or not is_named or door.forward > _CLOSE or now.is_far:
        return {}
    kind, is_door = door.beyond.noun if area else None, alone and door.noun == DOORWAY
    return {"side": side, "room": room, "area": kind, "doorway": DOORWAY if is_door else None}


def _direction_level(now: Situation) -> str | None:
    if now.bearing != "ahead":
        return None if now.bearing == "behind" else LOW
    return HIGH if places.turning_point(now) or door_at_side(now) or _turn_in_room(now) else None


def _angle(turn: Turn) -> places.Facts:
    return {"is_slight": turn.sharpness == "slight", "is_sharp": turn.sharpness == "sharp"}


def _direction(now: Situation) -> Content:
    if now.bearing != "ahead":
        return _turn_here(now)
    point, then = places.turning_point(now), now.route.then
    if point and then:
        return _turn_ahead(now, point, then)
    meaning = door_at_side(now) or _turn_in_room(now)
    return _content(now, {"is_ahead": True, "is_landmark": "thing" in meaning}, meaning)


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
    return _content(now, facts, meaning | door_at_side(now))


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
    return _content(now, facts, meaning, "order" if several else "one", point)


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


def _orientation_level(now: Situation) -> str | None:
    if now.bearing == "ahead":
        return None
    sayable = now.bearing == "behind" or now.compass(now.route.turn.bearing) or _faced(now)
    return LOW if sayable else None


def _orientation(now: Situation) -> Content:
    half = now.bearing == "behind"
    meaning: Meaning = {
        "compass": now.compass(now.route.turn.bearing),
        "angle": now.degrees(180 if half else 90),
        "thing": _faced(now),
        "side": None if half else now.bearing,
        "faced": (_faced(now) or landmarks.faced(_after_turn(now))) if half else None,
    }
    again = now.again == ("orientation", now.bearing)
    return _content(now, {"is_half_turn": half, "is_again": again}, meaning)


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


def _path_level(now: Situation) -> str | None:
    if _is_through_door(now) or (now.route.leg == "stairs" and places.describe_stairs(now)[1]):
        return HIGH
    if _follows_corridor(now):
        return HIGH
    if now.bearing != "ahead" and not _named_end(now):
        return None
    facts, via = landmarks.passed(now)
    return HIGH if facts.get("is_passable") or (via and _named_end(now)) else None


def _path(now: Situation) -> Content:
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
    return _content(now, facts | on_the_way, meaning | via, readings, referent)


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
        "is_close": door.distance <= _CLOSE,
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


def _straight_level(now: Situation) -> str | None:
    """A step-by-step instruction is one move, so a way to the side takes a turn first."""
    reverses = now.route.run <= _BACKWARDS and now.hearer.is_robot
    if now.bearing != "ahead" and not (now.bearing == "behind" and reverses):
        return None
    view = now.view.turned(now.route.turn.bearing)
    steps = steps_in_sight(now, view)
    if steps and is_better_named(now, steps):
        return LOW if steps == len(view.line) or reached(view, steps) else None
    return LOW if steps else None


def _straight(now: Situation) -> Content:
    view, ahead = now.view.turned(now.route.turn.bearing), now.bearing == "ahead"
    steps = steps_in_sight(now, view)
    length, is_end = now.length(steps), steps == len(view.line)
    counted = None if is_better_named(now, steps) else length
    meaning: Meaning = {
        "distance": counted,
        "more": counted,
        "compass": now.compass(AHEAD) if ahead else None,
        "thing": reached(view, steps),
    }
    stops = [1] if is_end and steps == 1 else natural_stops(view)
    facts: places.Facts = {
        "can_go_on": ahead,
        "is_behind": not ahead,
        "is_end": is_end,
        "is_again": ahead and now.again == ("straight", "ahead"),
        "has_one_end": view.corridor and stops == [steps],
        "is_rough": length.unit != "step",
    }
    return _content(now, facts, meaning, "one" if len(stops) == 1 else "extent")


def _is_alone_behind(now: Situation) -> bool:
    """Tell whether the goal is a landmark right behind the follower, and the only such one."""
    goal = now.target
    if not goal or goal.seen or now.route.leg != "goal" or now.task.to_room or not now.route.legs:
        return False
    behind = candidates(Target("to", goal.noun, "behind", stay=True), now.view)
    return behind == [goal]


def _stop_level(now: Situation) -> str | None:
    """One is told where to stop at the goal, or when it is in view. A hunt ends otherwise."""
    if now.task.puzzle or now.route.legs > 1:
        return None
    if _is_alone_behind(now):
        return HIGH
    signed = now.finds_by_name(now.referent) and now.name_beyond(now.referent)
    in_view = signed if now.task.to_room else now.route.leg == "goal"
    underfoot = now.view.world.landmarks.get(now.view.pose.cell)  # one might stay at that
    if (
        not now.referent
        or now.is_far
        or (now.is_vague and not now.task.to_room)
        or now.view.is_bent(now.referent)
        or (underfoot and underfoot.name == now.referent.noun)
    ):
        in_view = None
    return HIGH if in_view or not now.route.legs else None


def _stop(now: Situation) -> Content:
    sight = now.referent
    if now.target and _is_alone_behind(now):
        return _content(now, {"is_behind": True}, {"thing": now.target.noun})
    if now.route.legs and sight:
        facts, meaning = places.describe(now)
        if now.task.to_room:
            return _content(now, {}, {"room": now.name_beyond(sight)})
        facts["is_underfoot"] = sight.noun in _UNDERFOOT
        return _content(now, facts, meaning | {"thing": sight.noun}, now.readings, sight)
    return _content(now, *_place_reached(now))


def _place_reached(now: Situation) -> tuple[places.Facts, Meaning]:
    """Describe the goal to someone who stands there. What has just been named is not said again."""
    view, here, facts = now.view, now.view.here, places.Facts(is_there=True, is_nameless=now.told)
    landmark = None if now.task.to_room else view.world.landmarks.get(now.goal)
    if landmark:
        ends, meaning = places.end_of_stairs(now)
        if now.told not in ("to", "up"):
            meaning["thing"] = meaning["beside"] = landmark.name
            meaning["room"] = meaning["origin"] = None if here.name in SHAFTS else here.name
        return facts | ends | {"is_underfoot": landmark.name in _UNDERFOOT}, meaning
    if not (now.task.to_room and here.name):
        facts["is_nameless"] = True
    is_at_end = here.noun == "corridor" and not view.line and len(view.turned(BEHIND).corridor) > 2
    return facts, {
        "room": None if now.told == "to" else here.name,
        "here": "room" if here.noun == "room" and not here.name else None,
        "doorway": DOORWAY if here.kind == DOORWAY else None,
        "beyond": view.world.area(view.inside).name,
        "passage": "corridor" if is_at_end else None,
    }


def _refers_to(noun: str) -> Callable[[Situation], str | None]:
    return lambda now: REFER if (due := due_control(now)) and due.noun == noun else None


def _fixed_words(now: Situation) -> Content:
    return content({}, {})


class TypeRule(NamedTuple):
    """One row of the table. The type's wording is under the same name in ``grammar.toml``."""

    level: Callable[[Situation], str | None]  # None where the type cannot be said
    content: Callable[[Situation], Content]


INSTRUCTION_TYPES = {
    "destination": TypeRule(_destination_level, _destination),
    "direction": TypeRule(_direction_level, _direction),
    "orientation": TypeRule(_orientation_level, _orientation),
    "path": TypeRule(_path_level, _path),
    "straight": TypeRule(_straight_level, _straight),
    STOP: TypeRule(_stop_level, _stop),
    # The treasure hunt
    "press": TypeRule(_refers_to(BUTTON), press_content),
    "take": TypeRule(_refers_to(TROPHY), _fixed_words),
    WARN: TypeRule(lambda now: WARN if now.hazards else None, _fixed_words),
}
