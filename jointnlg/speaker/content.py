"""The table of instruction types: when each can be said, and what it can then truthfully say."""

from collections.abc import Callable
from typing import NamedTuple

from jointnlg.follower.readings import candidates, natural_stops
from jointnlg.language.commands import Target
from jointnlg.language.meanings import Meaning
from jointnlg.speaker import landmarks, paths, places, turns
from jointnlg.speaker.referring import REFER, due_control, press_content
from jointnlg.speaker.situation import HIGH, LOW, Content, Situation, content
from jointnlg.speaker.stretches import is_better_named, reached, steps_in_sight
from jointnlg.world.grid import BUTTON, SHAFTS, TROPHY
from jointnlg.world.survey import (
    AHEAD,
    BEHIND,
    DOORWAY,
    OPENING,
)

WARN, STOP = "warn", "stop"
_BACKWARDS = 3  # the most steps that a robot is asked to walk backwards
_UNDERFOOT = ("rug", "carpet", "mat", "landing")  # the landmarks that one stands on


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
    return now.content(facts | climb, meaning | stairs, now.readings, sight)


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
    return now.content(facts, meaning, "one" if len(stops) == 1 else "extent")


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
        return now.content({"is_behind": True}, {"thing": now.target.noun})
    if now.route.legs and sight:
        facts, meaning = places.describe(now)
        if now.task.to_room:
            return now.content({}, {"room": now.name_beyond(sight)})
        facts["is_underfoot"] = sight.noun in _UNDERFOOT
        return now.content(facts, meaning | {"thing": sight.noun}, now.readings, sight)
    return now.content(*_place_reached(now))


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
    "direction": TypeRule(turns.direction_level, turns.direction),
    "orientation": TypeRule(turns.orientation_level, turns.orientation),
    "path": TypeRule(paths.path_level, paths.path),
    "straight": TypeRule(_straight_level, _straight),
    STOP: TypeRule(_stop_level, _stop),
    # The treasure hunt
    "press": TypeRule(_refers_to(BUTTON), press_content),
    "take": TypeRule(_refers_to(TROPHY), _fixed_words),
    WARN: TypeRule(lambda now: WARN if now.hazards else None, _fixed_words),
}
