"""The table of instruction types: when each can be said, and what it can then truthfully say."""

from collections.abc import Callable
from typing import NamedTuple

from jointnlg.follower.readings import candidates, natural_stops, turnings
from jointnlg.language.commands import Target
from jointnlg.language.meanings import Meaning
from jointnlg.speaker import places
from jointnlg.speaker.referring import REFER, due_control, press_content
from jointnlg.speaker.situation import MOST_COUNTED, Content, Situation, content
from jointnlg.speaker.stretches import is_better_named, reached, steps_in_sight
from jointnlg.world.grid import BUTTON, SHAFTS, STAIRS, TROPHY, TURNS
from jointnlg.world.survey import AHEAD, CORNER, DOORWAY, OPENING, Turn, VisibleObject

LOW, HIGH = "low", "high"  # the levels of navigation: step by step, and by landmark
WARN, STOP = "warn", "stop"
_CLOSE = 2  # the most steps to a doorway that one is told to turn or step into
_BACKWARDS = 3  # the most steps that a robot is asked to walk backwards


def _content(
    now: Situation,
    facts: places.Facts,
    meaning: Meaning,
    readings: str = "one",
    referent: VisibleObject | None = None,
) -> Content:
    facts["is_robot"] = now.hearer.is_robot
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
    if to_end and (via := places.passed_landmark(now)):
        meaning["via"], meaning["via_side"] = via.noun, now.side(via.bearing)
    if to_end and _has_one_end(now):
        meaning["corridor"] = "corridor"
    if sight:
        meaning["thing"] = None if sight.noun == OPENING else sight.noun
        facts["is_beyond"] = sight.beyond and sight.beyond.name == now.room
    climb, stairs = places.describe_stairs(now) if sight else ({}, {})
    return _content(now, facts | climb, meaning | stairs, now.readings, sight)


def door_at_side(now: Situation) -> Meaning:
    """Describe a doorway that one can be told to turn into, or nothing if there is none."""
    door = now.referent
    if not (door and door.beyond and (side := now.side(door.bearing))):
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
    return HIGH if places.turning_point(now) or door_at_side(now) else None


def _angle(turn: Turn) -> places.Facts:
    return {"is_slight": turn.sharpness == "slight", "is_sharp": turn.sharpness == "sharp"}


def _direction(now: Situation) -> Content:
    view, turn, then = now.view, now.route.turn, now.route.then
    if now.bearing != "ahead":
        meaning: Meaning = {"side": now.bearing, "angle": _right_angle(now, turn)}
        meaning |= door_at_side(now)
        meaning["faced"] = _faced(now) if now.referent else None
        after = view.at(view.world.walk(view.pose, turn.moves))
        meaning["corridor"] = "corridor" if len(after.corridor) > 2 else None
        again = now.again == ("direction", now.bearing)
        return _content(now, _angle(turn) | {"is_again": again}, meaning)
    if (point := places.turning_point(now)) is None or then is None:
        return _content(now, {"is_ahead": True}, door_at_side(now))
    meaning = {
        "side": now.side(then.bearing),
        "angle": _right_angle(now, then),
        "thing": point.noun,
    }
    alike = candidates(Target("to", point.noun, counted=True), view)
    turns = [each.cell for each in turnings(view, then.bearing)]
    # Someone may take a doorway for a turning, so none may come first. A room has no turnings.
    doors = (s for s in view.sights if s.beyond and s.bearing == then.bearing)
    is_clear = view.corridor and not any(0 < door.forward < point.forward for door in doors)
    if is_clear and len(turns) > 1 and point.cell in turns[:MOST_COUNTED]:
        meaning["turning"] = turns.index(point.cell) + 1
    meaning["ordinal"] = 1 if len(alike) > 1 and point in alike[:MOST_COUNTED] else None
    meaning["passage"], meaning["range"] = places.passage_ending_at(now, point), now.range()
    facts = _angle(then) | {
        "is_ahead": True,
        "is_far": now.is_far,
        "is_next": len(alike) > 1 and alike[0] == point,
        "is_next_turning": meaning.get("turning") == 1,
    }
    several = sum(each.cell in turns for each in alike) > 1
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
    }
    again = now.again == ("orientation", now.bearing)
    return _content(now, {"is_half_turn": half, "is_again": again}, meaning)


def _is_through_door(now: Situation) -> bool:
    if now.route.leg != "door" or not (now.target and now.target.beyond):
        return False
    return bool(now.referent) or places.is_sole_exit(now)


def _path_level(now: Situation) -> str | None:
    view, route = now.view, now.route
    if _is_through_door(now) or (route.leg == "stairs" and places.describe_stairs(now)[1]):
        return HIGH
    if now.bearing != "ahead" or not view.corridor:
        return None
    is_bent = view.outlook.straight < min(route.run, len(view.corridor))
    return HIGH if is_bent or view.next_fork() <= route.run else None


def _path(now: Situation) -> Content:
    if not _is_through_door(now):
        climb, stairs = places.describe_stairs(now)
        if not stairs:
            return _corridor_path(now)
        facts, meaning = places.describe(now)
        return _content(now, facts | climb, meaning | stairs, now.readings, now.referent)
    door, here, (facts, meaning) = now.target, now.view.here, places.describe(now)
    assert door is not None
    assert door.beyond is not None
    meaning["doorway"] = DOORWAY if door.noun == DOORWAY else None
    meaning["room"] = now.name_beyond(now.referent)
    if not door.is_inner and door.beyond.kind != DOORWAY:
        meaning["area"] = door.beyond.noun if now.referent else None
    if door in places.exits(now):
        meaning["here"], meaning["origin"] = here.noun, here.name
        ahead = sum(each.beyond is not None and each.bearing == AHEAD for each in now.view.sights)
        is_across = facts.get("is_in_front") and door.forward > 2 and here.name not in SHAFTS
        facts["is_crossing"] = ahead == 1 and is_across
    facts |= {
        "is_like_here": door.beyond.noun == here.noun and door.noun == DOORWAY,
        "is_only_exit": now.referent is None,
        "is_close": door.distance <= _CLOSE,
        "is_signed": now.finds_by_name(now.referent),
        "is_to_corridor": door.beyond.noun == "corridor",
        "is_opening": door.noun == OPENING,
        "is_in_shaft": here.name in SHAFTS,
        "is_at_side": door.bearing % 2,
        "is_beyond": True,
    }
    return _content(now, facts, meaning, now.readings if now.referent else "one", now.referent)


def _corridor_path(now: Situation) -> Content:
    view, run, sight, via = now.view, now.route.run, now.referent, places.passed_landmark(now)
    steps, is_natural = min(run, len(view.corridor)), view.next_fork() <= run
    length = now.length(steps)
    meaning: Meaning = {
        "corridor": "corridor",
        "compass": now.compass(AHEAD),
        "via": via.noun if via else None,
        "side": now.side(via.bearing) if via else None,
    }
    if sight and now.readings == "one" and sight.forward > 0:
        meaning["thing"], meaning["range"] = sight.noun, now.range()
    if not (is_better_named(now, steps) and (is_natural or "thing" in meaning)):
        meaning["distance"] = length
    point, then = places.turning_point(now), now.route.then
    if point and then and point.noun == CORNER and point.forward == view.next_fork():
        meaning["bend"] = now.side(then.bearing)
    facts: places.Facts = {
        "can_go_on": view.outlook.straight >= steps,
        "is_nearest": via and now.is_nearest(via),
        "is_end": run >= len(view.corridor),
        "is_natural": is_natural,
        "is_rough": length.unit != "step",
        "is_far": now.is_far and "thing" in meaning,
    }
    return _content(now, facts, meaning)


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
        "is_natural": steps in stops,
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
    view, sight = now.view, now.referent
    if now.target and _is_alone_behind(now):
        return _content(now, {"is_behind": True}, {"thing": now.target.noun})
    if now.route.legs and sight:
        facts, meaning = places.describe(now)
        if now.task.to_room:
            return _content(now, {}, {"room": now.name_beyond(sight)})
        return _content(now, facts, meaning | {"thing": sight.noun}, now.readings, sight)
    landmark = None if now.task.to_room else view.world.landmarks.get(now.goal)
    if landmark is None:
        meaning = {
            "room": view.here.name,
            "doorway": DOORWAY if view.here.kind == DOORWAY else None,
        }
        meaning["here"] = "room" if view.here.noun == "room" and not view.here.name else None
        named = now.task.to_room and view.here.name
        return _content(now, {"is_there": True, "is_nameless": not named}, meaning)
    link = view.world.connections.get(now.goal)
    facts = {"is_there": True}
    if link and link.kind == STAIRS:
        facts |= {"is_top": link.above is None, "is_bottom": link.below is None}
    return _content(now, facts, {"thing": landmark.name, "stairs": landmark.name})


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
