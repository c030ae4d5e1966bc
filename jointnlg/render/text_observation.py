"""Describes a game in words, for a giver that reads: the follower, its view and its route."""

from itertools import groupby

from jointnlg.game.navigation import Game
from jointnlg.world.grid import BEARINGS, BUTTON, COMPASS, Area, Cell, Pose, position
from jointnlg.world.view import DOORWAY, View, VisibleObject

_LISTED = 12  # things in view, and stretches of the route
_PLACES = {"ahead": "ahead", "right": "on the right", "behind": "behind", "left": "on the left"}


def text_observation(game: Game, familiar: bool, outcome: str) -> str:
    view = game.view()
    lines = [
        f"Follower: in {_area(view.here)}, facing {COMPASS[game.pose.heading]}. "
        + ("Knows the rooms by name." if familiar else "Does not know the rooms by name."),
        f"In view: {'; '.join(_in_view(view)[:_LISTED]) or 'nothing of note'}.",
        f"Goal: {_goal(game)}.",
        f"Route: {', '.join(_route(game)[:_LISTED]) or 'none, the follower is there'}.",
        f"Last turn: {f'the follower {outcome}' if outcome else 'none'}.",
        f"Turns left: {game.limit - game.turns}.",
    ]
    return "\n".join(lines)


def _area(area: Area) -> str:
    return f"the {area.name}" if area.name else f"a {area.kind}"


def _offset(pose: Pose, cell: Cell) -> str:
    x, y = position(cell - pose.cell)
    turned = ((-y, x, y, -x) * 2)[pose.heading : pose.heading + 4]
    pairs = zip(turned, BEARINGS, strict=True)
    return ", ".join(f"{count} {bearing}" for count, bearing in pairs if count > 0) or "here"


def _sight(sight: VisibleObject, pose: Pose) -> str:
    place = _PLACES[BEARINGS[(sight.toward - pose.heading) % 4]]
    beyond = f" to {_area(sight.beyond)}" if sight.noun == DOORWAY and sight.beyond else ""
    return f"{sight.noun}{beyond} {place} ({_offset(pose, sight.cell)})"


def _in_view(view: View) -> list[str]:
    pose = view.pose
    return [
        *(f"alarm ({_offset(pose, cell)})" for cell in sorted(view.alarms)),
        *(f"{c.colour} {c.noun} ({_offset(pose, c.cell)})".strip() for c in view.controls),
        *(_sight(sight, pose) for sight in view.sights if sight.seen),
    ]


def _goal(game: Game) -> str:
    world, where = game.world, _area(game.world.area(game.goal))
    if control := world.controls.get(game.goal):
        what = f"press the {control.colour} button" if control.noun == BUTTON else "take the trophy"
        return f"{what} in {where} ({_offset(game.pose, game.goal)})"
    landmark = world.landmarks.get(game.goal)
    return f"{f'the {landmark.name}' if landmark else 'a spot'} in {where}"


def _route(game: Game) -> list[str]:
    world, facing, stretches = game.world, game.pose.heading, []
    for heading, run in groupby(
        world.descend(game.pose, game.distances), lambda pose: pose.heading
    ):
        cells = [pose.cell for pose in run]
        if heading != facing:
            stretches.append(_turn(heading - facing))
        doorways = len(world.doorways.intersection(cells))
        through = f" (through {doorways} doorway{'s' * (doorways > 1)})" if doorways else ""
        stretches.append(f"{len(cells)} forward{through}")
        facing = heading
    if (control := world.controls.get(game.goal)) and control.wall != facing:
        stretches.append(_turn(control.wall - facing))
    return stretches


def _turn(quarters: int) -> str:
    return ("", "right", "around", "left")[quarters % 4]
