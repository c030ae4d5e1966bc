"""The facts and the meaning by which a follower can find what an instruction refers to."""

from jointnlg.follower.readings import candidates
from jointnlg.language.commands import Target
from jointnlg.language.meanings import Meaning
from jointnlg.speaker.situation import Situation
from jointnlg.world.grid import DELTAS, LIFT, floor_of
from jointnlg.world.view import DOORWAY, FORKS, VisibleObject

Facts = dict[str, object]
_PASSAGE = 3  # the fewest steps of corridor that have an end worth speaking of


def describe(now: Situation) -> tuple[Facts, Meaning]:
    """Place the referent among its rivals, from where the follower stands."""
    if (sight := now.referent) is None:
        return {}, {}
    turn, countable = (sight.toward - now.view.pose.heading) % 4, now.is_countable(sight)
    row, others = now.row(sight), [s for s in now.rivals if s.toward != sight.toward]
    in_front = candidates(Target("to", sight.noun, "ahead"), now.view)
    facts: Facts = {
        "can_go_on": sight.onward and not (sight.right and now.view.in_room),
        "been_there": sight.been_there and not sight.is_inner,
        "is_nearest": now.is_nearest(sight),
        "is_ahead": turn == 0 and not sight.right,
        "is_behind": turn == 2,
        "is_door": sight.noun == DOORWAY,
        "is_next": countable and row[0] == sight,
        "is_last": len(row) > 1 and row[-1] == sight,
        "counts_alone": all(s.forward <= 0 and s.been_there for s in others),
        "is_in_front": sight in in_front and abs(sight.right) <= sight.forward,
        "is_goal": now.route.leg == "goal",
    }
    meaning: Meaning = {
        "side": now.side(sight.toward),
        "compass": now.compass(sight.toward),
        "ordinal": 1 if countable else None,  # counted once the rest has been said
        "lean": sight.lean if turn == 0 else None,
    }
    if facts["is_ahead"] and sight.noun not in FORKS:
        meaning["passage"] = passage_ending_at(now, sight)
    return facts, meaning


def passage_ending_at(now: Situation, sight: VisibleObject) -> str | None:
    return "corridor" if sight.forward >= len(now.view.corridor) >= _PASSAGE else None


def passed_landmark(now: Situation) -> VisibleObject | None:
    """Find the first landmark in the corridor that the route goes past."""
    passed = (s for s in now.view.sights if s.noun not in (DOORWAY, *FORKS) and s.forward > 0)
    end = min(now.route.run, len(now.view.corridor))
    return next((s for s in passed if s.forward < end), None)


def is_sole_exit(now: Situation) -> bool:
    """Tell whether "leave the room" can only mean the leg's doorway, which may be behind."""
    return exits(now) == [now.target]


def exits(now: Situation) -> list[VisibleObject]:
    """Return the doorways that "leave the room" could mean."""
    return candidates(Target("out", "room"), now.view)


def describe_stairs(now: Situation) -> tuple[Facts, Meaning]:
    """Describe the climb at the end of the leg, if its stairs or lift are in view or underfoot."""
    world, start, end = now.view.world, now.route.target, now.route.end
    if now.route.leg != "stairs" or not (now.referent or start == now.view.pose.cell):
        return {}, {}
    kind, below, above = world.connections[start]
    one_flight = kind != LIFT and end in (below, above)
    facts: Facts = {
        "goes_up": end > start,
        "is_lift": kind == LIFT,
        "is_one_flight": one_flight,
        "is_end": one_flight and None in world.connections[end],
    }
    return facts, {"stairs": world.landmarks[start].name, "floor": world.floor_names[floor_of(end)]}


def turning_point(now: Situation) -> VisibleObject | None:
    """Find the fork, corner or landmark straight ahead at which the route turns."""
    route, sight, view = now.route, now.referent, now.view
    if route.leg == "turn":
        return sight if sight and sight.forward == route.run else None
    if sight or not view.in_room or route.then is None:
        return None
    corners = [c for c in view.corners if c.forward <= route.run and view.opens(c, route.then)]
    left, step = now.distances, DELTAS[route.then]
    return next((c for c in reversed(corners) if left.get(c.cell + step) == left[c.cell] - 1), None)
