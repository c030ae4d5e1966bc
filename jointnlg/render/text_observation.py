"""Puts a scene into words, for a giver that reads."""

from jointnlg.render.scene import SPOT, Move, Scene, Thing

_LISTED = 12  # things in view, and moves of the route
_SIDES = {"ahead": "ahead", "right": "on the right", "behind": "behind", "left": "on the left"}


def text_observation(scene: Scene) -> str:
    """Return the six lines of FreeText's observation."""
    where = scene.place + (f" on the {scene.floor}" if scene.floor else "")
    route = [_move(move) for move in scene.route[:_LISTED]]
    route += ["and so on"] * (len(scene.route) > _LISTED)
    lines = [
        f"Follower: in {where}, {f'facing {scene.facing}' if scene.facing else 'with no compass'}. "
        + ("Knows the rooms by name." if scene.familiar else "Does not know the rooms by name."),
        f"In view: {'; '.join(map(_sight, scene.in_view[:_LISTED])) or 'nothing of note'}.",
        f"Goal: {_goal(scene)}.",
        f"Route: {', '.join(route) or 'none, the follower is there'}.",
        f"Last turn: {f'the follower {scene.last_turn}' if scene.last_turn else 'none'}.",
        f"Turns left: {scene.turns_left}.",
    ]
    return "\n".join(lines)


def _offset(thing: Thing) -> str:
    counts = thing.ahead, thing.right, -thing.ahead, -thing.right
    return (
        ", ".join(f"{n} {side}" for n, side in zip(counts, _SIDES, strict=True) if n > 0) or "here"
    )


def _sight(thing: Thing) -> str:
    words = thing.colour, thing.noun, thing.place and f"to {thing.place}", _SIDES.get(thing.side)
    return f"{' '.join(filter(None, words))} ({_offset(thing)})"


def _goal(scene: Scene) -> str:
    goal = scene.goal
    if scene.action != "reach":
        what = f"press the {goal.colour} button" if scene.action == "press" else "take the trophy"
        return f"{what} in {goal.place} ({_offset(goal)})"
    if not goal.noun:
        return goal.place
    return f"{'a spot' if goal.noun == SPOT else f'the {goal.noun}'} in {goal.place}"


def _move(move: Move) -> str:
    if move.by:
        return f"{move.way} by the {move.by} to the {move.to}"
    if not (doorways := len(move.through)):
        return f"{move.count} {move.way}" if move.count else move.way
    passed = f"{doorways} doorway{'s' * (doorways > 1)}"
    return f"{move.count} forward (through {passed} into {move.through[-1]})"
