"""Readings of commands that the lenient parser made. People leave out turns and steps, so the
follower weighs each turn and each distance against the cues, and adds what was not said.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from jointnlg.follower.cues import cue_costs
from jointnlg.follower.readings import heading_of, natural_stops, readings
from jointnlg.language.commands import Command, Cue, Target
from jointnlg.language.lenient import loosely
from jointnlg.language.parsing import Parser
from jointnlg.world.grid import TURNS, Pose
from jointnlg.world.view import View

Weighed = list[tuple[float, str]]  # moves, with how badly they fit

_UNSAID_TURN = (0.0, 0.35, 0.6, 0.35)  # by quarter turns
_UNSAID_WALK = 0.3
_STEP = 0.02  # so that the nearest place that fits is taken
_STANDING = 0.45  # where one was told to walk
_BLOCKED = 0.8  # to end a turn facing a wall, in a maze
_MISCOUNT, _CUT_SHORT = 1.2, 0.7  # by a wall
_TIE = 1e-6


def best_readings(command: Command, view: View, parser: Parser, knows_names: bool) -> list[str]:
    if command.cues is None and not view.world.is_maze:
        return readings(command, view, knows_names)
    return [moves for _, moves in weigh(command, view, parser, knows_names)]


def weigh(command: Command, view: View, parser: Parser, knows_names: bool) -> Weighed:
    """Return the best readings. In a maze, a strict command that has none is read loosely."""
    if command.cues is not None:
        found = _loose(command, view, knows_names)
        least = min((cost for cost, _ in found), default=0.0)
        return [each for each in found if each[0] < least + _TIE]
    found = [(0.0, moves) for moves in readings(command, view, knows_names)]
    if view.world.is_maze:
        found = [(0.0, m) for _, m in found if command.action != "turn" or _is_open(view, m)]
        if not found and len(again := loosely(command.words, parser)) == 1:
            return weigh(again[0], view, parser, knows_names)
    return found


def _is_open(view: View, moves: str) -> bool:
    return view.world.step(*view.world.walk(view.pose, moves)) is not None


def _loose(command: Command, view: View, knows_names: bool) -> Weighed:
    if command.action == "ask":
        return []
    if (until := command.until) and until.relation == "room" and view.here.name == until.noun:
        return [(0.0, "")]
    if command.action == "heed" or (until and not view.world.is_maze):
        return [(0.0, moves) for moves in readings(command, view, knows_names)]
    if view.in_room and (found := _in_room(command, view)):
        return found
    if command.action == "turn":
        return list(_turns(command, view))
    if command.action == "walk":
        return list(_walks(command, view))
    return list(_checks(command, view))


def _in_room(command: Command, view: View) -> Weighed:
    """Read a cue as naming something in this room, which need not lie in a straight line."""
    for cue in command.cues or ():
        if command.action in ("walk", "turn") and cue.role in ("to", "towards", "past"):
            for word in cue.features:
                nouns = word.names if word.kind == "thing" else [word.meaning]
                relation = "past" if cue.role == "past" else "to"
                targets = (Target(relation, noun, cue.side, cue.rank) for noun in nouns)
                plain = (
                    command._replace(type="destination", amount=None, until=t) for t in targets
                )
                found = [(0.0, moves) for each in plain for moves in readings(each, view, False)]
                if found and command.amount is None and command.way in (None, "ahead"):
                    return found
    return []


def _quarters(command: Command, view: View) -> Iterator[tuple[int, float]]:
    """Yield the turns to be considered, and what each costs."""
    way, heading = command.way, view.pose.heading
    size = (
        round(command.amount) if command.action == "turn" and command.amount is not None else None
    )
    if way in ("left", "right"):
        yield (1 if way == "right" else -1) * (1 if size is None else size) % 4, 0.0
    elif way == "ahead":
        yield from ((quarters, 1.5 * cost) for quarters, cost in enumerate(_UNSAID_TURN))
    elif way is not None and (toward := heading_of(way, heading)) is not None:
        yield (toward - heading) % 4, 0.0
    elif size is not None:
        yield from ((quarters, 0.0) for quarters in sorted({size % 4, -size % 4}))
    else:
        yield from enumerate(_UNSAID_TURN)


def _poses(view: View, quarters: int) -> list[Pose]:
    """Return the pose after the turn, and after each step from there to the wall."""
    cell, heading = view.pose.cell, (view.pose.heading + quarters) % 4
    return [Pose(each, heading) for each in (cell, *view.world.line(cell, heading))]


def _stops(cue: Cue, view: View, poses: Sequence[Pose]) -> list[float] | None:
    """Cost each pose as the place to stop. Return None if nothing on the way fits the cue."""
    each = [cue_costs(cue, view.world, pose) for pose in poses]
    costs = [sum(one) for one in each]
    counted = range(1 if cue.rank or cue.role == "past" else 0, len(poses))
    if all(min(each[n], default=0) >= 1 for n in counted):
        return None
    least = min(costs[n] for n in counted)
    fitting = [n for n in counted if costs[n] < least + 0.2]
    if cue.role in ("past", "before"):
        offset = (cue.offset or cue.rank or 1) * (1 if cue.role == "past" else -1)
        wanted = min(max(fitting[0] + offset, 0), len(poses) - 1)
        if cue.role == "past" and not cue.offset:
            return [least + (n < wanted) for n in range(len(poses))]
    elif cue.rank and -len(fitting) <= cue.rank <= len(fitting):
        wanted = fitting[cue.rank - (cue.rank > 0)]
    else:
        return costs
    return [least + (n != wanted) for n in range(len(poses))]


def _steering(cues: Sequence[Cue], view: View, pose: Pose) -> float:
    return sum(sum(cue_costs(cue, view.world, pose)) for cue in cues)


def _is_absent(cues: Sequence[Cue], view: View, pose: Pose) -> bool:
    return min((each for cue in cues for each in cue_costs(cue, view.world, pose)), default=0) >= 1


def _walks(command: Command, view: View) -> Iterator[tuple[float, str]]:
    """Yield the readings of a walk: a turn if one is needed, and then steps straight ahead."""
    cues, count, maze = command.cues or (), command.amount, view.world.is_maze
    ends = [cue for cue in cues if cue.role in ("to", "past", "before")]
    others = [cue for cue in cues if cue not in ends]
    if not (ends or maze) and count is None:
        ends = [replace(cue, role="to") for cue in others if cue.role == "towards"]
    for quarters, cost in _quarters(command, view):
        poses, turn = _poses(view, quarters), TURNS[quarters]
        if quarters and command.way in (None, "ahead") and not (cues or maze):
            continue
        stops = [_stops(cue, view, poses) for cue in ends]
        if count is None and not any(stops) and (ends or _is_absent(others, view, poses[0])):
            continue
        cost += _steering(others, view, poses[0]) + stops.count(None)
        if count is None and not ends and others and maze:  # which way, but not yet how far
            yield cost + _BLOCKED * (len(poses) == 1), turn
        elif count is None and not ends:
            yield from ((cost, turn + "F" * n) for n in natural_stops(view, poses[0].heading) if n)
        else:
            for n in range(bool(quarters or count), len(poses)):
                fit = sum(each[n] for each in stops if each) + _miscount(n, count, len(poses) - 1)
                backing = command.way == "behind" and not cues
                yield cost + fit + (_STEP * n or _STANDING), "B" * n if backing else turn + "F" * n


def _miscount(steps: int, count: float | None, most: int) -> float:
    if count is None or steps == round(count):
        return 0.0
    return _CUT_SHORT if steps == most < count else _MISCOUNT + 0.1 * abs(steps - count)


def _turns(command: Command, view: View) -> Iterator[tuple[float, str]]:
    """Yield the readings of a turn, each after the steps that lead to where it fits."""
    cues = command.cues or ()
    places = [cue for cue in cues if cue.role in ("at", "past", "before")]
    others = [cue for cue in cues if cue not in places]
    maze, sideways = view.world.is_maze, command.way in ("left", "right")
    for approach in range(4) if places else (0,):
        poses = _poses(view, approach)
        stops = [_stops(cue, view, poses) for cue in places]
        if places and not any(stops) and (approach or not maze):
            continue
        for n, pose in enumerate(poses if places or (maze and (sideways or others)) else poses[:1]):
            if approach and not n:
                continue
            way = _UNSAID_TURN[approach] + sum(each[n] if each else 1 for each in stops) + _STEP * n
            way += _UNSAID_WALK * (n > 0 and not places)
            for quarters, cost in _quarters(command, view.at(pose)):
                turned = Pose(pose.cell, (pose.heading + quarters) % 4)
                if command.way is None and _is_absent(others, view, turned):
                    continue
                if command.way is None and command.amount is None:  # the turn itself was asked for
                    cost = 0.1 * cost if others else _BLOCKED * (quarters % 2 == 0)
                if maze and view.world.step(*turned) is None:
                    cost += _BLOCKED if sideways or not others else _STEP
                cost += way + _steering(others, view, turned)
                yield cost, TURNS[approach] + "F" * n + TURNS[quarters]


def _checks(command: Command, view: View) -> Iterator[tuple[float, str]]:
    """Yield the readings of a statement of where one is. One moves only to make it true."""
    cues, maze = command.cues or (), view.world.is_maze
    moving = 0.25 if command.action == "locate" else 0.85
    for quarters in range(4) if maze else (0,):
        poses = _poses(view, quarters)
        ends = [cue for cue in cues if cue.role in ("to", "at", "past", "before")]
        stops = [_stops(cue, view, poses) for cue in ends]
        for n, pose in enumerate(poses if maze else poses[:1]):
            cost = sum(each[n] if each else 1 for each in stops)
            cost += _steering([cue for cue in cues if cue not in ends], view, pose)
            if not (n or quarters) or cost < 0.5:
                effort = moving * (n > 0) + (_UNSAID_TURN[quarters] if n else 1.2 * (quarters > 0))
                yield cost + effort + _STEP * n, TURNS[quarters] + "F" * n
