"""Drives the turn engine with a person's moves: a whole turn is said, and then the person acts.

The game stays at the start of the turn while the person moves. When the turn ends, the trail is
shared out among the instructions, and the engine hears each with its share.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise

from pydantic import TypeAdapter

from jointnlg.dialogue.decisions import DecisionDialogue, State
from jointnlg.dialogue.engine import Exchange
from jointnlg.follower.readings import readings
from jointnlg.follower.simulated import Response
from jointnlg.speaker.draft import Draft, Utterance
from jointnlg.speaker.variables import ASTRAY
from jointnlg.storage import Json
from jointnlg.world.grid import DOWN, HEED, UP, USE, Pose
from jointnlg.world.view import View


@cache
def _adapter() -> TypeAdapter[tuple[Draft, list[Utterance]]]:
    return TypeAdapter(tuple[Draft, list[Utterance]])


class LiveDialogue(DecisionDialogue):
    turn: list[Utterance]  # what has been said since the person last finished
    ways: list[list[str]]  # the readings of each, from where it is meant to begin
    trail: list[Pose]  # the person's poses since then, with the one that they began at

    def speak(self, act: Callable[[State, Json], int]) -> None:
        """Let an agent say a whole turn."""
        composer = self.composer
        self.turn, self.ways, self.trail = [], [], [self.game.pose]
        self.open_turn()
        while True:
            if said := composer.choose(self.choice_for(act(*self.observe()))):
                self.turn.append(said)
                self.ways.append(readings(said.command, composer.view, self.follower.familiar))
                if not composer.draft.left:
                    return
                composer.continue_turn()

    def view(self) -> View:
        """Return what the person sees now."""
        game, visited = self.game, self.game.visited
        for pose in self.trail:
            visited = game.visiting(visited, pose)
        return game.view_from(self.trail[-1], visited, game.heeded)

    def move(self, move: str) -> str:
        """Make a move. Return how it ends the turn: "used" for a control, "done" for an alarm."""
        world = self.game.world
        self.trail.append(pose := world.walk(self.trail[-1], move))
        control = world.controls.get(pose.cell)
        if move == USE and control and control.wall == pose.heading:
            return "used"
        return "done" if pose.cell in world.alarms else ""

    def finish_turn(self, ending: str) -> list[Exchange]:
        """Judge the turn, which ended with "done", "help" or "used"."""
        self._rest, self._ending = self.trail + self._last_step(ending), ending
        exchanges: list[Exchange] = []
        for said, ways in zip(self.turn, self.ways, strict=True):
            self._ways, self._last = ways, len(exchanges) + 1 == len(self.turn)
            exchanges.append(self.hear(said, self._last))
            self._listening = exchanges[-1].reaction == "perform"  # a failure takes all the rest
        game = self.game
        game.heeded = self.composer.draft.heeded & game.world.alarms  # a person reads it all
        self.close_turn()
        self.trail = [game.pose]
        return exchanges

    def _last_step(self, ending: str) -> list[Pose]:
        """Finish the walk of someone who stops just beside its landmark, or in its doorway."""
        world, (cell, _), end = self.game.world, self.trail[-1], self.turn[-1].end
        if ending != "done" or not self.composer.hearer.plain or len(self.trail) == 1:
            return []
        walked = any(said.command.action == "walk" for said in self.turn[-2:])
        toward = next((h for h in range(4) if world.step(cell, h) == end.cell), None)
        if toward is None or not (
            walked and (cell in world.doorways or world.stands_by(cell, end.cell))
        ):
            return []
        return [Pose(cell, toward), Pose(end.cell, toward)]

    def _react(self, said: Utterance) -> Response:
        """Count it as performed if the trail reaches its end. The last must also stop there."""
        rest = self._rest
        reached = next((n for n, pose in enumerate(rest) if _is_at(said, pose, said.end)), None)
        if self._last:
            acted = (self._ending == "used") == (said.command.action == "use")
            reached = len(rest) if acted and _is_at(said, rest[-1], said.end) else None
        reaction = self._failure_of(said) if reached is None else "perform"
        share = rest if reached is None else rest[: reached + 1]
        moves = self._moves(share) + HEED * (said.command.action == "heed")
        if self._ending == "used" and (reached is None or self._last):
            moves += USE
        self._rest = rest[len(share) - 1 :]
        self.game.move(moves)
        return Response(reaction, moves, len(self._ways) != 1)

    def _moves(self, trail: Sequence[Pose]) -> str:
        walk = self.game.world.walk
        steps = ((one, other) for one, other in pairwise(trail) if one != other)
        moves = ("F", "B", "L", "R", "RR", UP, DOWN)
        return "".join(next(m for m in moves if walk(one, m) == other) for one, other in steps)

    def _failure_of(self, said: Utterance) -> str:
        if self._ending == "help":
            return "help"
        if len(self._rest) == 1 and self._ending == "done":
            return "hesitate"
        others = {self.game.world.walk(said.start, way) for way in self._ways} - {said.end}
        stops = self._rest[-1:] if self._last else self._rest[1:]
        return (
            ASTRAY if any(_is_at(said, at, end) for at in stops for end in others) else "undesired"
        )

    def to_json(self) -> Json:
        draft, turn = _adapter().dump_python((self.composer.draft, self.turn), mode="json")
        return {
            "game": self.game.to_json(),
            "draft": draft,
            "goal": self._goal,
            "turn": turn,
            "ways": self.ways,
            "trail": [pose.to_json() for pose in self.trail],
            "leg": self.satisfaction.leg,
        }

    def restore(self, body: Json) -> None:
        """Take up a stored turn, in a dialogue that was made with the stored game."""
        self.composer.draft, self.turn = _adapter().validate_python((body["draft"], body["turn"]))
        self._goal, self.ways = body["goal"], body["ways"]
        self.trail = [*map(Pose.from_json, body["trail"])]
        self.game.pose = self.trail[0]  # The first release stored the pose at the trail's end.
        self.satisfaction.leg = tuple(body.get("leg", self.satisfaction.leg))


def _is_at(said: Utterance, pose: Pose, end: Pose) -> bool:
    """After a walk, a person may face any way."""
    return pose.cell == end.cell if said.command.action == "walk" else pose == end
