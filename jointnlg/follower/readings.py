"""What a command can mean to someone with a view: every sequence of moves that fits it."""

from jointnlg.language.commands import Command, Target
from jointnlg.world.grid import BEARINGS, DOWN, HEED, TURNS, UP, USE
from jointnlg.world.survey import AHEAD, BEHIND, DOORWAY, FORKS, OPENING, VisibleObject
from jointnlg.world.view import View, VisibleControl

_CROSSINGS = ("through", "into", "out")
_ALIKE = 0.5  # steps, within which two distances cannot be told apart
_PASSED = 2.5  # steps to the side of a way, within which a landmark is passed
_CLEAR = 0.9  # steps from either end of the way, which it must be


def bearing_of(word: str, view: View) -> int | None:
    """Return the bearing that a side or a compass point stands for, or None for a diagonal."""
    if word in BEARINGS:
        return BEARINGS.index(word)
    return next((n for n in range(4) if view.world.compass(view.pose, n) == word), None)


def sign_of(sight: VisibleObject) -> str:
    """Return what an object is called as a landmark. A door goes by its room, if that is named."""
    return (sight.beyond and sight.beyond.name) or sight.noun


def is_on_way(mark: VisibleObject, end: VisibleObject, view: View) -> bool:
    """Tell whether one passes a landmark in walking to another object."""
    if view.corridor:
        return 0 < mark.forward < end.forward
    length = end.range or 1
    along = (mark.forward * end.forward + mark.right * end.right) / length
    aside = (mark.right * end.forward - mark.forward * end.right) / length
    return _CLEAR <= along <= length - _CLEAR and abs(aside) <= _PASSED


def is_beside(mark: VisibleObject, door: VisibleObject, view: View) -> bool:
    """Tell whether a landmark stands next to a door. In a corridor they must share a wall."""
    apart = max(abs(mark.forward - door.forward), abs(mark.right - door.right))
    if view.corridor:
        return mark.bearing == door.bearing and abs(mark.forward - door.forward) == 1
    return apart == 1


def is_aslant(sight: VisibleObject, view: View) -> bool:
    """Tell whether an object in a room's side wall lies more ahead than to that side."""
    return not view.corridor and sight.bearing % 2 == 1 and sight.forward > abs(sight.right) > 0


def _called(name: str, view: View) -> list[VisibleObject]:
    return [sight for sight in view.sights if name in (sight.noun, sign_of(sight))]


def candidates(target: Target, view: View, looking_round: bool = False) -> list[VisibleObject]:
    """Return the objects that fit a description, nearest first. Equally near ones share a rank."""
    relation, noun, side, rank, back, onward = target[:6]
    if relation == "into":
        found = [sight for sight in view.sights if sight.beyond and sight.beyond.noun == noun]
    elif relation == "out":
        is_here = noun in (view.here.noun, view.here.name)
        found = [sight for sight in view.sights if is_here and sight.beyond]
        if not side:  # One looks round for a way out, and rather not back.
            found, looking_round = [s for s in found if not s.is_inner], True
            found = [s for s in found if s.been_there == back] or found
    elif relation == "room":
        found = _leading_to(noun, view.sights)
    elif relation == "past":
        found = _called(noun, view)
    else:
        found = [sight for sight in view.sights if sight.noun == noun]
    beyond = None if relation == "stairs" else target.beyond
    if beyond and rank is None:
        found = _leading_to(beyond, found)
    bearing = None if side is None else bearing_of(side, view)
    looking_round = looking_round or (target.stay and side == "behind")
    # All that one can walk past lies ahead, whichever wall it stands against.
    anywhere = side is None or (relation == "past" and bearing == AHEAD)
    is_leaning = target.lean and target.range
    found = [
        sight
        for sight in found
        if (sight.seen or looking_round)
        and (anywhere or sight.bearing == bearing or (is_leaning and is_aslant(sight, view)))
        and (sight.been_there or not back)
        and (sight.onward or not onward)
    ]
    if len(found) > 1 and not looking_round:
        found = [sight for sight in found if sight.bearing != BEHIND] or found
    if side == "ahead":  # "Ahead" is first of all what lies on the way.
        in_front = [s for s in found if abs(s.right) <= s.forward] or found
        found = [s for s in found if s.lean == target.lean] or ([] if target.lean else in_front)
    if target.beside and (marks := _called(target.beside, view)):
        found = [s for s in found if is_beside(marks[0], s, view)] or found
    if target.past and len(found) > 1 and (marks := _called(target.past, view)):
        found = [s for s in found if is_on_way(marks[0], s, view)] or found
        if side and not target.range:  # Of those in one row, the first after it is meant.
            found = [s for s in found if s.distance == found[0].distance]
    if target.counted:
        found = [sight for sight in found if sight.forward > 0]
    if rank is not None:
        distances = sorted({sight.distance for sight in found})
        wanted = distances[-1:] if rank < 0 else distances[rank - 1 : rank]
        found = [sight for sight in found if sight.distance in wanted]
        if beyond:  # "The third door, into the lab" counts all doors, and not the lab's alone.
            found = _leading_to(beyond, found)
    elif found and found[0].beyond and beyond == (found[0].beyond.name or ""):
        found = found[:1]  # Of the doors to one room, one takes the first.
    if (away := target.range) and len(found) > 1:
        found = about_as_far(found, away)
        if side in ("left", "right"):  # which fits best what is not ahead too
            found = [sight for sight in found if not is_aslant(sight, view)] or found
    return found


def about_as_far(sights: list[VisibleObject], steps: float) -> list[VisibleObject]:
    """Return the objects whose distance is nearest to so many steps."""
    least = min(abs(each.range - steps) for each in sights)
    return [each for each in sights if abs(each.range - steps) < least + _ALIKE]


def _leading_to(beyond: str, doors: list[VisibleObject]) -> list[VisibleObject]:
    return [s for s in doors if s.beyond and beyond in (s.beyond.name, s.beyond.noun)]


def rank_of(sight: VisibleObject, target: Target, view: View) -> int | None:
    """Return the object's place among those that fit the rest of the description."""
    found = candidates(target._replace(rank=None, beyond=None, range=None), view)
    nearer = {each.distance for each in found if each.distance <= sight.distance}
    return len(nearer) if sight in found else None


def turnings(view: View, side: int) -> list[VisibleObject]:
    """Return the junctions and corners ahead at which one can turn to this side."""
    return [each for each in view.sights if each.noun in FORKS and view.turns(side, each.forward)]


def next_place(view: View, side: int) -> int:
    """Count the steps to the next place where one can turn to this side, which may be here."""
    world, pose = view.world, view.pose
    if not view.corridor or view.turns(side) or pose.cell in world.controls:
        return 0
    if world.walk(pose, TURNS[side] + "F").cell != pose.cell:
        return 0
    return next((each.forward for each in turnings(view, side)), 0)


def controls_meant(target: Target, view: View) -> list[VisibleControl]:
    """Return the controls that fit a description. A place counts among those that fit the rest."""
    found = [
        sight
        for sight in view.controls
        if sight.noun == target.noun
        and target.colour in (None, sight.colour)
        and target.beside in (None, *sight.beside)
    ]
    slants = sorted({sight.slant for sight in found})
    if target.bearing is None or not found:
        return found
    if target.bearing == "ahead":
        wanted = 0.0
    elif target.bearing == "middle" and len(slants) % 2 and len(slants) > 1:
        wanted = slants[len(slants) // 2]
    elif target.bearing == "left" and (len(slants) > 1 or slants[0] < 0):
        wanted = slants[0]
    elif target.bearing == "right" and (len(slants) > 1 or slants[0] > 0):
        wanted = slants[-1]
    else:
        return []
    return [sight for sight in found if sight.slant == wanted]


def readings(command: Command, view: View, knows_names: bool) -> list[str]:
    """Return the command's readings: each distinct sequence of moves that carries it out."""
    until = command.until
    if until and until.relation == "room":
        return _readings(command, view, knows_names)
    if view.read is None or view.read[0] is not command:  # The speaker has often just read it.
        view.read = command, _readings(command, view, knows_names)
    return view.read[1]


def _readings(command: Command, view: View, knows_names: bool) -> list[str]:
    until = command.until
    if stays(command, view):
        return [""]
    if command.action == "turn":
        found = _turns(command, view)
    elif command.action == "heed":
        found = [HEED]
    elif command.action == "use" and until is not None:
        found = [way for sight in controls_meant(until, view) for way in _use(sight, view)]
    elif until is None or command.type == "straight":
        found = _straight_walks(command, view)
    elif until.relation == "room":
        found = _way_by_sign(until.noun, view)
        found = found or (_way_to_room(until.noun, view) if knows_names else [])
    elif until.relation == "stairs":
        found = _climbs(command.way, until, view)
    elif until.relation in ("end", "along"):
        steps = len(view.corridor) if until.relation == "end" else view.next_fork()
        found = [view.along(round(command.amount or steps))] if view.corridor else []
    elif until.relation == "past":
        found = [view.along(s.forward + 1) for s in candidates(until, view) if s.forward >= 0]
    else:
        extra = "F" if until.relation in _CROSSINGS else ""
        found = [way + extra for sight in candidates(until, view) if (way := view.way_to(sight))]
    return found if len(found) < 2 else list(dict.fromkeys(found))


def stays(command: Command, view: View) -> bool:
    """Tell whether the command is to stop where one already is."""
    until = command.until
    return bool(until and until.stay and not (until.bearing or until.rank) and _is_at(until, view))


def _is_at(target: Target, view: View) -> bool:
    landmark = view.world.landmarks.get(view.pose.cell)
    return target.relation == "here" or target.noun in (view.here.name, landmark and landmark.name)


def _steps_to_turn(until: Target, side: int, view: View) -> list[int]:
    if until.relation == "here":
        return [0]
    if until.relation == "end":
        if not view.corridor:
            return []
        last = turnings(view, side)[-1:]  # whose middle may lie a little before the far wall
        at_end = [each.forward for each in last if view.ends_at(each)]
        return at_end or [len(view.corridor)]
    places = [each.forward for each in turnings(view, side)]
    if until.relation == "turning" and until.past:
        marks = _called(until.past, view)
        return [at for mark in marks[:1] for at in places if at > mark.forward][:1]
    if until.relation == "turning":
        return places[(until.rank or 1) - 1 :][:1]
    found, slack = candidates(until, view), 0 if until.noun in FORKS else 1
    # One turns where there is a way, and not into the wall next to it.
    level = [at for at in places if any(abs(at - each.forward) <= slack for each in found)]
    return level or [sight.forward for sight in found]


def _climbs(way: str | None, until: Target, view: View) -> list[str]:
    """Walk to stairs or a lift, and go one floor up or down, or to the floor that is named."""
    world, found = view.world, []
    if view.pose.cell in world.connections and _is_at(until, view) and not until.bearing:
        approaches = [""]
    else:
        approaches = list(filter(None, map(view.way_to, candidates(until, view))))
    for approach in approaches:
        for move in {"up": UP, "down": DOWN}.get(way or "", UP + DOWN):
            pose, moves = world.walk(view.pose, approach), approach
            while (after := world.walk(pose, move)).cell != pose.cell:
                pose, moves = after, moves + move
                if until.beyond in (None, world.floor_names[world.floor(pose.cell)]):
                    found.append(moves)
                    break
    return found


def _way_by_sign(name: str, view: View) -> list[str]:
    """Return the way through the nearest doorway in view that bears the name."""
    doors = candidates(Target("room", name), view) if name != view.here.name else []
    return [way + "F" for door in doors[:1] if (way := view.way_to(door))]


def _turns(command: Command, view: View) -> list[str]:
    until = command.until
    quarters = 1 if command.amount is None else round(command.amount) % 4
    if command.way in ("left", "right"):
        side = BEARINGS.index(command.way)
        if until is None:
            places = [next_place(view, side) if quarters == 1 else 0]
        else:
            places = _steps_to_turn(until, side, view)
        if quarters != 1:
            return [view.along(steps) + TURNS[quarters * side % 4] for steps in places]
        return [way for steps in places for way in view.turning(side, command.sharpness, steps)]
    if command.way is not None:
        bearing = bearing_of(command.way, view)
        return [] if bearing is None else view.turning(bearing, "plain")
    if until is None:
        return [TURNS[quarters], TURNS[-quarters]]
    things = candidates(until, view, True)
    turns = [TURNS[s.bearing] for s in [s for s in things if s.is_squarely_there] or things]
    return [turn for turn in turns if turn] or turns


def _straight_walks(command: Command, view: View) -> list[str]:
    until, bearing = command.until, bearing_of(command.way or "ahead", view)
    if bearing is None:
        return []
    facing = view.turned(bearing)
    if command.amount is not None:
        stops = [min(round(command.amount), len(facing.line))]
    elif until is None:
        stops = natural_stops(facing)
    elif until.relation == "end":
        stops = [len(facing.line)]
    else:
        stops = [steps] if (steps := marks(facing).get(until.noun)) else []
    if command.way == "behind":
        return ["B" * steps for steps in stops if steps]
    return [TURNS[bearing] + facing.along(steps) for steps in stops if steps]


def marks(view: View) -> dict[str, int]:
    """Return the steps to the first thing of each kind that one reaches by going straight on."""
    found: dict[str, int] = {}
    for sight in sorted(view.sights, key=lambda each: each.forward):
        is_beside = sight.noun == DOORWAY and sight.bearing % 2 and abs(sight.right) == 1
        is_reached = abs(sight.right) <= (0 if view.in_room else _PASSED) or is_beside
        if is_reached and 0 < sight.forward <= len(view.line) and sight.noun != OPENING:
            found.setdefault(sight.noun, sight.forward)
    return found


def natural_stops(view: View) -> list[int]:
    """Return where one might stop if not told how far: level with something, or at the far side."""
    world, cells = view.world, view.line
    doors = (n for n, cell in enumerate(cells, 2) if cell in world.doorways)
    last = min(next(doors, len(cells)), len(cells))
    ahead = [sight for sight in view.sights if sight.beyond and sight.bearing == AHEAD]
    level = {sight.forward for sight in view.sights if sight not in ahead}
    if view.in_room:  # and at the far wall, even if a doorway leads on
        level |= {sight.forward - 1 for sight in ahead}
    return sorted({steps for steps in level if 0 < steps < last} | {last})


def _use(sight: VisibleControl, view: View) -> list[str]:
    found = view.world.way(view.pose, [sight.cell], view.heeded)
    return [found[0] + TURNS[(sight.wall - found[1]) % 4] + USE] if found else []


def _way_to_room(name: str, view: View) -> list[str]:
    """Return the way to a room by its name. Whoever knows the names also knows the alarms."""
    world = view.world
    rooms = {index for index, area in enumerate(world.areas) if area.name == name}
    if world.area_of[view.pose.cell] in rooms:
        return []
    landings = {cell for cell in world.connections if world.area_of[cell] in rooms}
    found = world.way(view.pose, (world.entrances(rooms) | landings) - world.alarms, world.alarms)
    return [found[0]] if found else []
