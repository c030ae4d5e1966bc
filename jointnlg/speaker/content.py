"""The table of instruction types: when each can be said, and what it can then truthfully say."""

from collections.abc import Callable
from typing import NamedTuple

from jointnlg.follower.readings import natural_stops
from jointnlg.language.meanings import Meaning
from jointnlg.speaker.referring import REFER, due_control, press_content
from jointnlg.speaker.situation import Content, Situation, content
from jointnlg.world.grid import BUTTON, COMPASS, TROPHY
from jointnlg.world.view import DOORWAY, FORKS, VisibleObject

LOW, HIGH = "low", "high"  # the levels of navigation: step by step, and by landmark
WARN = "warn"
_BACKWARDS = 3  # the most steps that anyone is asked to walk backwards


def _describe(now: Situation) -> tuple[dict[str, object], Meaning]:
    """Return the facts and the meaning that place the referent."""
    if (sight := now.referent) is None:
        return {}, {}
    turn = (sight.toward - now.view.pose.heading) % 4
    facts: dict[str, object] = {
        "can_go_on": sight.onward,
        "been_there": sight.been_there and not sight.is_inner,
        "is_nearest": sight.distance == now.rivals[0].distance,
        "is_ahead": turn == 0,
        "is_behind": turn == 2,
    }
    return facts, {
        "side": now.side(sight.toward),
        "compass": COMPASS[sight.toward],
        "ordinal": 1 if now.is_countable(sight) else None,  # counted once the rest has been said
    }


def _passed_landmark(now: Situation) -> VisibleObject | None:
    """Find the first landmark in the corridor that the route goes past."""
    passed = (s for s in now.view.sights if s.noun not in (DOORWAY, *FORKS))
    return next((s for s in passed if s.forward < now.route.run), None)


def _runs_to_end(now: Situation) -> bool:
    sight = now.referent
    to_end = now.bearing == "ahead" and 0 < len(now.view.corridor) <= now.route.run
    return to_end and (sight is None or (sight.onward and not sight.been_there))


def _destination_level(now: Situation) -> str | None:
    return HIGH if now.referent or now.room or _runs_to_end(now) else None


def _destination(now: Situation) -> Content:
    sight, (facts, meaning), to_end = now.referent, _describe(now), _runs_to_end(now)
    meaning["room"] = now.room
    if to_end and (via := _passed_landmark(now)):
        meaning["via"], meaning["via_side"] = via.noun, now.side(via.toward)
    if to_end and not meaning.get("side"):  # a compass point could be the way or the wall
        meaning["corridor"] = "corridor"
    if sight:
        meaning["thing"], facts["is_door"] = sight.noun, sight.noun == DOORWAY
        facts["is_beyond"] = sight.beyond and sight.beyond.name == now.room
    return content(facts, meaning, now.readings, sight)


def _direction_level(now: Situation) -> str | None:
    if now.bearing != "ahead":
        return None if now.bearing == "behind" else LOW
    route, sight = now.route, now.referent
    return HIGH if route.leg == "turn" and sight and sight.forward == route.run else None


def _direction(now: Situation) -> Content:
    if now.bearing != "ahead" or now.referent is None:
        again = now.again == ("direction", now.bearing)
        return content({"is_again": again}, {"side": now.bearing, "angle": 90})
    meaning: Meaning = {"side": now.side(now.route.then), "angle": 90, "thing": now.referent.noun}
    return content({"is_ahead": True}, meaning, now.readings)


def _orientation(now: Situation) -> Content:
    half, target, heading = now.bearing == "behind", now.target, now.route.heading
    meaning: Meaning = {
        "compass": COMPASS[heading],
        "angle": 180 if half else 90,
        "thing": target.noun if target and target.toward == heading else None,
        "side": None if half else now.bearing,
    }
    again = now.again == ("orientation", now.bearing)
    return content({"is_half_turn": half, "is_again": again}, meaning)


def _path_level(now: Situation) -> str | None:
    view, route = now.view, now.route
    if route.leg == "door":
        return HIGH if now.referent and now.referent.beyond else None
    along = now.bearing == "ahead" and view.corridor and view.stop_after(0) <= route.run
    return HIGH if along else None


def _path(now: Situation) -> Content:
    sight, here = now.referent, now.view.here.kind
    if now.route.leg != "door" or sight is None or sight.beyond is None:
        return _corridor_path(now)
    facts, meaning = _describe(now)
    meaning["doorway"], meaning["room"] = DOORWAY, now.nameable(sight.beyond.name)
    if not sight.is_inner:
        meaning["area"] = sight.beyond.kind if sight.beyond.kind != DOORWAY else None
        meaning["here"] = here if here != DOORWAY else None
    facts["is_like_here"] = sight.beyond.kind == here
    return content(facts, meaning, now.readings, sight)


def _corridor_path(now: Situation) -> Content:
    view, run, via = now.view, now.route.run, _passed_landmark(now)
    if via is not None and view.stop_after(via.forward) > run:
        via = None
    meaning: Meaning = {
        "corridor": "corridor",
        "distance": min(run, len(view.corridor)),
        "compass": COMPASS[view.pose.heading],
        "via": via.noun if via else None,
        "side": now.side(via.toward) if via else None,
    }
    facts = {"can_go_on": 1, "is_ahead": 1, "is_nearest": 1, "is_end": run >= len(view.corridor)}
    return content(facts, meaning)


def _straight_level(now: Situation) -> str | None:
    """A step-by-step instruction is one move, so a way to the side takes a turn first."""
    run, bearing = now.route.run, now.bearing
    return (
        LOW if run and (bearing == "ahead" or (bearing == "behind" and run <= _BACKWARDS)) else None
    )


def _straight(now: Situation) -> Content:
    view, heading, run = now.view, now.route.heading, now.route.run
    cells, ahead = view.line(heading), now.bearing == "ahead"
    reached = view.nouns_at(cells[run - 1], heading)
    for cell in cells[: run - 1]:
        if reached and (passed := view.nouns_at(cell, heading)):
            reached = [noun for noun in reached if noun not in passed]
    meaning: Meaning = {
        "distance": run,
        "more": run,
        "compass": COMPASS[heading] if ahead else None,
        "thing": reached[0] if reached else None,
    }
    facts = {
        "can_go_on": ahead,
        "is_behind": not ahead,
        "is_end": run == len(cells),
        "is_again": ahead and now.again == ("straight", "ahead"),
    }
    single = len(cells) == 1 or len(natural_stops(view, heading)) == 1
    return content(facts, meaning, "one" if single else "extent")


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
    "orientation": TypeRule(lambda now: None if now.bearing == "ahead" else LOW, _orientation),
    "path": TypeRule(_path_level, _path),
    "straight": TypeRule(_straight_level, _straight),
    "stop": TypeRule(lambda now: None, _fixed_words),
    # The treasure hunt
    "press": TypeRule(_refers_to(BUTTON), press_content),
    "take": TypeRule(_refers_to(TROPHY), _fixed_words),
    WARN: TypeRule(lambda now: WARN if now.hazards else None, _fixed_words),
}
