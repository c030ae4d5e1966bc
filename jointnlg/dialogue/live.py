"""Drives the turn engine with a person's moves: a whole turn is said, and then the person acts.

The game stays at the start of the turn while the person moves. When the turn ends, the trail is
shared out among the instructions, and the engine hears each with its share.

A person need not stop on the very cell that the simulated follower would. They may stop a step
short, in the doorway or beside the landmark, go further into the room, take another lane
of a wide corridor, or round a room's corner at a distance.
"""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise, takewhile

from pydantic import TypeAdapter

from jointnlg.core.storage import Json
from jointnlg.dialogue.decisions import DecisionDialogue, State
from jointnlg.dialogue.engine import Exchange
from jointnlg.follower.readings import readings
from jointnlg.follower.simulated import Response
from jointnlg.speaker.draft import Draft, Utterance
from jointnlg.speaker.variables import ASTRAY
from jointnlg.world.corridors import Corridors
from jointnlg.world.grid import DELTAS, DOWN, HEED, UP, USE, Cell, Pose
from jointnlg.world.sight import faces_same_arm
from jointnlg.world.survey import DOORWAY, FORKS
from jointnlg.world.view import View

_ENTERING = ("through", "into", "out", "room")  # the relations of a walk through a doorway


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
            self._ways, self._told = ways, self.turn[: len(exchanges) + 1]
            self._last = len(self._told) == len(self.turn)
            exchanges.append(self.hear(said))
            self._listening = exchanges[-1].reaction == "perform"  # a failure takes all the rest
        game = self.game
        game.heeded = self.composer.draft.heeded & game.world.alarms  # a person reads it all
        self.close_turn()
        self.trail = [game.pose]
        return exchanges

    def _last_step(self, ending: str) -> list[Pose]:
        """Finish the walk of someone who stops a step short, or in the lane beside the goal.

        They go on facing as they did.
        """
        world, (cell, heading), end = self.game.world, self.trail[-1], self.turn[-1].end
        short = (self._a_step_short(said, said.end) for said in self._walks_to_end(self.turn))
        if ending != "done" or cell in world.alarms:
            return []
        if any(cell in each for each in short):
            toward = DELTAS.index(end.cell - cell)
            return [Pose(cell, toward), Pose(end.cell, toward), Pose(end.cell, heading)]
        level = self.game.wins_at(end) and self._is_in_another_lane(self.turn, cell)
        if level and (way := world.way(self.trail[-1], [end.cell], world.alarms)):
            poses = accumulate(way[0], world.walk, initial=self.trail[-1])
            return [*poses, Pose(end.cell, heading)]
        return []

    def _is_in_another_lane(self, told: Sequence[Utterance], cell: Cell) -> bool:
        """Tell whether a cell is where the last instruction ends, but for the corridor's lane."""
        world, end = self.game.world, told[-1].end.cell
        if cell == end or told[-1].command.action == "use" or end in world.connections:
            return False
        # A walk across the corridor is about the lane itself.
        there = takewhile(lambda said: said.end.cell == end, reversed(told))
        are_abreast = Corridors(world).are_abreast
        return are_abreast(end, cell) and any(
            said.command.action == "turn" or not are_abreast(end, said.start.cell) for said in there
        )

    def _walks_to_end(self, told: Sequence[Utterance]) -> list[Utterance]:
        """Return the walks that lead to where the last instruction ends."""
        if told[-1].command.action == "use":
            return []
        there = takewhile(lambda said: said.end.cell == told[-1].end.cell, reversed(told))
        return [said for said in there if said.command.action == "walk"]

    def _a_step_short(self, said: Utterance, end: Pose) -> set[Cell]:
        """Return the doorway that a walk leads through, or the cells beside what it leads to."""
        world, until = self.game.world, said.command.until
        if until is None or (until.relation == "stairs" and not self.game.wins_at(end)):
            return set()
        if until.relation in _ENTERING:
            return ({end.cell - DELTAS[end.heading]} & world.doorways) - {self.trail[0].cell}
        around = {world.step(end.cell, heading) for heading in range(4)}
        if until.noun == DOORWAY and end.cell in world.doorways:
            return {cell for cell in around if cell is not None}
        if end.cell in world.landmarks and world.landmarks[end.cell].name == until.noun:
            return {c for c in around if c is not None and world.stands_by(c, end.cell)}
        return set()

    def _is_near(self, said: Utterance, cell: Cell, end: Pose) -> bool:
        """Tell whether a walk is done a step short, just off the stairs, or further into a room."""
        world, until = self.game.world, said.command.until
        if until and until.relation == "stairs":
            return world.stands_by(cell, end.cell)
        enters = until and until.relation in _ENTERING and world.area(end.cell).noun == "room"
        if enters and world.area_of[cell] == world.area_of[end.cell]:
            return world.area_of[cell] != world.area_of[said.start.cell]
        return cell in self._a_step_short(said, end)

    def _is_as_good(self, said: Utterance, pose: Pose) -> bool:
        """Tell whether a pose will do for the end of the instruction that is being judged."""
        game, walks = self.game, self._walks_to_end(self._told)
        if game.wins_at(said.end) and game.wins_at(pose):
            return True
        if said.command.action == "turn" and pose.heading != said.end.heading:
            return False
        return (
            any(pose.cell == w.end.cell or self._is_near(w, pose.cell, w.end) for w in walks)
            or self._is_in_another_lane(self._told, pose.cell)
            or self._is_round_the_corner(pose)
            or self._has_counted_from_own_place(said, pose.cell)
        )

    def _is_round_the_corner(self, pose: Pose) -> bool:
        """Tell whether a turn at a room's corner was made, however far from the wall."""
        world, said = self.game.world, self._told[-1]
        area, until = world.area(said.end.cell), said.command.until
        at_corner = until is not None and (until.noun in FORKS or until.relation == "turning")
        turns = said.command.action == "turn" and said.end.heading != said.start.heading
        in_room = area.noun == "room"
        return turns and at_corner and in_room and faces_same_arm(world, pose, said.end)

    def _has_counted_from_own_place(self, said: Utterance, cell: Cell) -> bool:
        """Tell whether the steps were counted rightly, from where the last instruction was done."""
        if said.command.action != "walk" or not said.command.amount or len(self._ways) != 1:
            return False
        own = Pose(self._rest[0].cell, said.start.heading)
        moved = self.game.world.walk(own, self._ways[0]).cell
        return cell == moved and moved - own.cell == said.end.cell - said.start.cell

    def _reached(self, said: Utterance) -> int | None:
        """Return where in the rest of the trail an instruction is done. The last must end it."""
        rest, asked = self._rest, self._ending == "help"
        if self._last and asked and len(rest) == 1:
            return None  # even if it was only to stay there
        if self._last:
            acted = (self._ending == "used") == (said.command.action == "use")
            there = _is_at(said, rest[-1], said.end) or (
                not asked and self._is_as_good(said, rest[-1])
            )
            return len(rest) if acted and there else None
        exact = (n for n, pose in enumerate(rest) if _is_at(said, pose, said.end))
        # Whoever asks for help without a move has not taken a nearby cell for the end.
        near = (n for n in range(asked, len(rest)) if self._is_as_good(said, rest[n]))
        return next(chain(exact, near), None)

    def _react(self, said: Utterance) -> Response:
        rest, reached = self._rest, self._reached(said)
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
        is_walk = said.command.action == "walk"
        astray = any(
            _is_at(said, at, end) or (is_walk and self._is_near(said, at.cell, end))
            for at in stops
            for end in others
        )
        return ASTRAY if astray else "undesired"

    def to_json(self) -> Json:
        draft, turn = _adapter().dump_python((self.composer.draft, self.turn), mode="json")
        return {
            "game": self.game.to_json(),
            "draft": draft,
            "goal": self._goal,
            "turn": turn,
            "ways": self.ways,
            **self.trail_to_json(),
            "product": self.product.to_json(),
        }

    def trail_to_json(self) -> Json:
        """Return the part of ``to_json`` that a move changes."""
        return {"trail": [pose.to_json() for pose in self.trail]}

    def restore(self, body: Json) -> None:
        """Take up a stored turn, in a dialogue that was made with the stored game."""
        self.composer.draft, self.turn = _adapter().validate_python((body["draft"], body["turn"]))
        self._goal, self.ways = body["goal"], body["ways"]
        self.trail = [*map(Pose.from_json, body["trail"])]
        self.product.restore(body["product"])


def _is_at(said: Utterance, pose: Pose, end: Pose) -> bool:
    """After a walk, a person may face any way."""
    return pose.cell == end.cell if said.command.action == "walk" else pose == end
