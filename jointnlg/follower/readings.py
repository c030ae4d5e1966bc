"""What a command can mean to someone with a view: every sequence of moves that fits it."""

from jointnlg.language.commands import Command, Target
from jointnlg.world.grid import (
    BEARINGS,
    COMPASS,
    DELTAS,
    DOWN,
    HEED,
    TURNS,
    UP,
    USE,
    Pose,
    floor_of,
)
from jointnlg.world.view import DOORWAY, FORKS, View, VisibleControl, VisibleObject

_CROSSINGS = ("through", "into", "out")


def heading_of(word: str, heading: int) -> int | None:
    """Return the heading that a bearing or a compass point stands for, or None for a diagonal."""
    if word in BEARINGS:
        return (heading + BEARINGS.index(word)) % 4
    return COMPASS.index(word) if word in COMPASS else None


def candidates(target: Target, view: View, looking_round: bool = False) -> list[VisibleObject]:
    """Return the objects that fit a description, nearest first. Equally near ones share a rank."""
    relation, noun, bearing, rank, back, onward = target[:6]
    heading = view.pose.heading
    if relation == "into":
        found = [sight for sight in view.sights if sight.beyond and sight.beyond.noun == noun]
    elif relation == "out":
        found = [
            s for s in view.sights if s.noun == DOORWAY and noun in (view.here.noun, view.here.name)
        ]
        if not bearing:  # One looks round for a way out, and rather not back.
            found, looking_round = [s for s in found if not s.is_inner], True
            found = [s for s in found if s.been_there == back] or found
    elif noun == "corner" and view.in_room:
        found = view.corners
    else:
        found = [sight for sight in view.sights if sight.noun == noun]
    beyond = None if relation == "stairs" else target.beyond
    if beyond and rank is None:
        found = _leading_to(beyond, found)
    toward = None if bearing is None else heading_of(bearing, heading)
    looking_round = looking_round or (target.stay and bearing == "behind")
    # All that one can walk past lies ahead, whichever wall it stands against.
    anywhere = bearing is None or (relation == "past" and toward == heading)
    found = [
        sight
        for sight in found
        if (sight.seen or looking_round)
        and (anywhere or sight.toward == toward)
        and (sight.been_there or not back)
        and (sight.onward or not onward)
    ]
    if len(found) > 1 and not looking_round:
        found = [sight for sight in found if sight.toward != heading ^ 2] or found
    if bearing == "ahead":  # "Ahead" is first of all what lies on the way.
        in_front = [s for s in found if abs(s.right) <= s.forward] or found
        found = [s for s in found if s.lean == target.lean] or ([] if target.lean else in_front)
    if target.counted:
        found = [sight for sight in found if sight.forward > 0]
    if rank is not None:
        distances = sorted({sight.distance for sight in found})
        wanted = distances[-1:] if rank < 0 else distances[rank - 1 : rank]
        found = [sight for sight in found if sight.distance in wanted]
        if beyond:  # "The third door, into the lab" counts all doors, and not the lab's alone.
            found = _leading_to(beyond, found)
    return found


def _leading_to(beyond: str, doors: list[VisibleObject]) -> list[VisibleObject]:
    return [s for s in doors if s.beyond and beyond in (s.beyond.name, s.beyond.noun)]


def rank_of(sight: VisibleObject, target: Target, view: View) -> int | None:
    """Return the object's place among those that fit the rest of the description."""
    found = candidates(target._replace(rank=None, beyond=None), view)
    nearer = {each.distance for each in found if each.distance <= sight.distance}
    return len(nearer) if sight in found else None


def turnings(view: View, side: int) -> list[VisibleObject]:
    """Return the forks or corners ahead at which one can turn to this heading."""
    ahead = view.corners if view.in_room else view.sights
    return [each for each in ahead if each.noun in FORKS and view.opens(each, side)]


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
    if until and until.stay and not (until.bearing or until.rank) and _is_at(until, view):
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
        steps = len(view.corridor) if until.relation == "end" else view.stop_after(0)
        found = ["F" * round(command.amount or steps)] if view.corridor else []
    elif until.relation == "past":
        found = ["F" * (sight.forward + 1) for sight in candidates(until, view)]
    else:
        extra = "F" if until.relation in _CROSSINGS else ""
        found = [way + extra for sight in candidates(until, view) if (way := _way_to(sight, view))]
    return found if len(found) < 2 else list(dict.fromkeys(found))


def _is_at(target: Target, view: View) -> bool:
    landmark = view.world.landmarks.get(view.pose.cell)
    return target.relation == "here" or target.noun in (view.here.name, landmark and landmark.name)


def _steps_to_turn(until: Target, way: str, view: View) -> list[int]:
    side = (view.pose.heading + BEARINGS.index(way)) % 4
    if until.relation == "end":
        return [len(view.corridor)] if view.corridor else []
    if until.relation == "turning":
        return [each.forward for each in turnings(view, side)][(until.rank or 1) - 1 :][:1]
    found = candidates(until, view)
    found = [sight for sight in found if view.opens(sight, side)] or found  # not into a wall
    return [sight.forward for sight in found]


def _climbs(way: str | None, until: Target, view: View) -> list[str]:
    """Walk to stairs or a lift, and go one floor up or down, or to the floor that is named."""
    world, found = view.world, []
    underfoot = view.pose.cell in world.connections and _is_at(until, view) and not until.bearing
    starts = [(s.cell, _way_to(s, view)) for s in candidates(until, view)]
    for cell, approach in [(view.pose.cell, "")] if underfoot else starts:
        for move in {"up": UP, "down": DOWN}.get(way or "", UP + DOWN):
            pose, moves = Pose(cell, 0), approach
            while (after := world.walk(pose, move)).cell != pose.cell:
                pose, moves = after, moves + move
                if until.beyond in (None, world.floor_names[floor_of(pose.cell)]):
                    found += [moves] if approach or underfoot else []
                    break
    return found


def _way_by_sign(name: str, view: View) -> list[str]:
    """Return the way through the nearest doorway in view that bears the name."""
    doors = (
        candidates(Target("through", DOORWAY, beyond=name), view) if name != view.here.name else []
    )
    return [way + "F" for door in doors[:1] if (way := _way_to(door, view))]


def _turns(command: Command, view: View) -> list[str]:
    heading, until = view.pose.heading, command.until
    quarters = 1 if command.amount is None else round(command.amount) % 4
    if command.way in ("left", "right"):
        turn = TURNS[quarters if command.way == "right" else -quarters]
        if until is None:
            return [turn]
        return ["F" * steps + turn for steps in _steps_to_turn(until, command.way, view)]
    if command.way is not None:
        toward = heading_of(command.way, heading)
        return [] if toward is None else [TURNS[(toward - heading) % 4]]
    if until is None:
        return [TURNS[quarters], TURNS[-quarters]]
    turns = [TURNS[(sight.toward - heading) % 4] for sight in candidates(until, view, True)]
    return [turn for turn in turns if turn] or turns


def _straight_walks(command: Command, view: View) -> list[str]:
    heading, until = view.pose.heading, command.until
    toward = heading_of(command.way or "ahead", heading)
    if toward is None:
        return []
    cells = view.line(toward)
    if command.amount is not None:
        stops = [min(round(command.amount), len(cells))]
    elif until is None:
        stops = natural_stops(view, toward)
    elif until.relation == "end":
        stops = [len(cells)]
    else:
        stops = [n for n, c in enumerate(cells, 1) if until.noun in view.nouns_at(c, toward)][:1]
    if command.way == "behind":
        return ["B" * steps for steps in stops if steps]
    return [TURNS[(toward - heading) % 4] + "F" * steps for steps in stops if steps]


def natural_stops(view: View, toward: int) -> list[int]:
    """Return where one might stop if not told how far: level with something, or at the far side."""
    world, cells = view.world, view.line(toward)
    doors = (n for n, cell in enumerate(cells, 2) if cell in world.doorways)
    last = min(next(doors, len(cells)), len(cells))
    facing = view
    if toward != view.pose.heading:
        facing = view.facing(toward)
    level = {s.forward for s in facing.sights if s.noun != DOORWAY or s.toward != toward}
    if facing.in_room:  # and at the far wall, even if a doorway leads on
        level |= {s.forward - 1 for s in facing.sights if s.noun == DOORWAY and s.toward == toward}
    return sorted({steps for steps in level if 0 < steps < last} | {last})


def _way_to(sight: VisibleObject, view: View) -> str:
    """Return the moves that lead to the object. There are none if alarms bar the way."""
    door = sight.noun == DOORWAY
    found = view.world.way(view.pose, [sight.cell - door * DELTAS[sight.toward]], view.heeded)
    if found is None:
        return ""
    moves, heading = found
    return moves + TURNS[(sight.toward - heading) % 4] + "F" if door else moves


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
