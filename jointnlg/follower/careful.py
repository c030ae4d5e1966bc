"""A follower without random reactions, for directions that are written down."""

from jointnlg.follower.inference import weigh
from jointnlg.follower.simulated import Response
from jointnlg.language.commands import Command
from jointnlg.language.parsing import Parser
from jointnlg.world.grid import TURNS, Pose, World
from jointnlg.world.view import View

_PASSED_OVER = 2.0  # the cost of a command that has no reading


class CarefulFollower:
    """Takes the best reading, and passes over what it cannot do.

    Until it leaves a cell it keeps every heading in mind, so that later words can settle which way
    it was meant to face.
    """

    def __init__(self, parser: Parser, world: World, starts: list[Pose]) -> None:
        self._parser, self.acted = parser, False
        self._costs = {pose: _start_cost(world, pose) for pose in starts}

    def react(self, command: Command, view: View) -> Response:
        world, before = view.world, self._costs
        onward: dict[Pose, tuple[float, bool, str]] = {}
        for pose, cost in before.items():
            found = weigh(command, View(world, pose, frozenset()), self._parser, knows_names=True)
            turn = TURNS[(pose.heading - view.pose.heading) % 4]
            for more, moves in found or [(_PASSED_OVER, "")]:
                end, reading = world.walk(pose, moves), (cost + more, bool(found), turn + moves)
                onward[end] = min(onward.get(end, reading), reading)
        best = min(onward, key=lambda pose: onward[pose][:2])
        _, understood, moves = onward[best]
        self.acted |= understood and (command.action in ("turn", "walk") or best not in before)
        self._costs = {
            pose: cost
            for pose, (cost, _, _) in onward.items()
            if pose == best or pose.cell == best.cell == view.pose.cell
        }
        return Response("perform" if understood else "help", moves, not understood)


def _start_cost(world: World, pose: Pose) -> float:
    """Cost a heading that was not given: people begin with a way ahead and a wall behind."""
    ahead, behind = (world.step(pose.cell, pose.heading ^ turn) for turn in (0, 2))
    return 0.05 * (ahead is None) + 0.02 * (behind is not None)
