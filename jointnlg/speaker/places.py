"""The facts and the meaning by which a follower can find what an instruction refers to."""

from jointnlg.follower.readings import candidates, is_aslant, turnings
from jointnlg.language.commands import Target
from jointnlg.language.meanings import Meaning
from jointnlg.speaker.situation import Situation
from jointnlg.world.grid import STAIRS
from jointnlg.world.survey import AHEAD, BEHIND, FORKS, OPENING, VisibleObject

Facts = dict[str, object]
_PASSAGE = 3  # the fewest steps of corridor that have an end worth speaking of


def describe(now: Situation) -> tuple[Facts, Meaning]:
    """Place the referent among its rivals, from where the follower stands."""
    if (sight := now.referent) is None:
        return {}, {}
    view, countable = now.view, now.is_countable(sight)
    row, others = now.row(sight), [s for s in now.rivals if s.bearing != sight.bearing]
    is_bent, is_ahead = view.is_bent(sight), sight.bearing == AHEAD
    is_in_front = is_ahead and abs(sight.right) <= sight.forward
    others_ahead = [s for s in now.rivals if s.bearing == AHEAD and s is not sight]
    away, steps_aside = now.range(), {*view.outlook.detour[: sight.forward]} - {"F"}
    facts: Facts = {
        "can_go_on": sight.onward and not (sight.right and view.in_room) and not is_bent,
        "been_there": sight.been_there and not sight.is_inner,
        "is_nearest": sight.noun != OPENING and now.is_nearest(sight),
        "is_ahead": is_ahead and not (sight.right or is_bent or steps_aside),
        "is_behind": sight.bearing == BEHIND,
        "is_door": sight.beyond,
        "is_climb": sight.cell in view.world.connections,
        "is_next": countable and row[0] == sight,
        "is_last": len(row) > 1 and row[-1] == sight,
        "counts_alone": all(s.forward <= 0 and s.been_there for s in others),
        "is_in_front": is_in_front and not (sight.right and others_ahead),
        "is_far": now.is_far,
        "is_vague": now.is_vague,
        "needs_name": away and now.needs_name(),
        "has_rivals": len(now.rivals) > 1,
        "is_alone_there": len(now.alike(sight)) == 1,
        "is_aslant": is_aslant(sight, view),
        "is_bent": is_bent,
    }
    meaning: Meaning = {
        "side": now.side(sight.bearing),
        "compass": None if is_bent else now.compass(sight.bearing),
        "ordinal": 1 if countable else None,  # counted once the rest has been said
        "lean": sight.lean if is_ahead or (now.is_vague and is_aslant(sight, view)) else None,
        "range": away,
    }
    if is_ahead and not sight.right and sight.noun not in FORKS:
        meaning["passage"] = passage_ending_at(now, sight)
    return facts, meaning


def passage_ending_at(now: Situation, sight: VisibleObject) -> str | None:
    is_long = len(now.view.corridor) >= _PASSAGE
    return "corridor" if is_long and now.view.ends_at(sight) else None


def is_sole_exit(now: Situation) -> bool:
    """Tell whether "leave the room" can only mean the leg's doorway, which may be behind."""
    return exits(now) == [now.target]


def exits(now: Situation) -> list[VisibleObject]:
    """Return the doorways and openings that "leave the room" could mean."""
    return candidates(Target("out", "room"), now.view)


def describe_stairs(now: Situation) -> tuple[Facts, Meaning]:
    """Describe the climb at the end of the leg, if its stairs or lift are near or underfoot."""
    world, start, end = now.view.world, now.route.target, now.route.end
    is_near = now.referent and not now.is_far and not now.view.is_bent(now.referent)
    if now.route.leg != "stairs" or not (is_near or start == now.view.pose.cell):
        return {}, {}
    kind, below, above = world.connections[start]
    goes_up, there = world.floor(end) > world.floor(start), world.connections.get(end)
    one_flight = kind == STAIRS and end in (below, above)
    facts: Facts = {
        "goes_up": goes_up,
        "is_lift": kind != STAIRS,
        "is_stairs": world.landmarks[start].name == STAIRS,
        "is_one_flight": one_flight,
        "is_end": one_flight and not (there and (there.above if goes_up else there.below)),
    }
    floor = world.floor_names[world.floor(end)]
    return facts, {"stairs": world.landmarks[start].name, "floor": floor}


def end_of_stairs(now: Situation) -> tuple[Facts, Meaning]:
    """Describe the stairs on which the follower stands."""
    world, cell = now.view.world, now.view.pose.cell
    if (link := world.connections.get(cell)) is None or link.kind != STAIRS:
        return {}, {}
    facts: Facts = {"is_top": link.above is None, "is_bottom": link.below is None}
    return facts, {"stairs": world.landmarks[cell].name}


def turning_point(now: Situation) -> VisibleObject | None:
    """Find the junction or the corner straight ahead at which the route turns."""
    route, sight, view = now.route, now.referent, now.view
    if route.then is None or not now.side(side := route.then.bearing):
        return None
    if route.leg == "turn":
        is_there = sight and sight.forward == route.run and view.turns(side, sight.forward)
        return sight if is_there else None
    if sight or not view.in_room:
        return None
    left = now.distances
    for corner in reversed(turnings(view, side)):
        after = view.world.walk(view.pose, view.turning(side, "plain", corner.forward)[0] + "F")
        if corner.forward <= route.run and left.get(after.cell) == left[corner.cell] - 1:
            return corner
    return None
