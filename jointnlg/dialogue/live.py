"""A dialogue with a follower outside the program: a whole turn is said, and then it moves."""

from collections.abc import Sequence
from functools import cache

from pydantic import TypeAdapter

from jointnlg.dialogue.engine import UNHEARD, Dialogue, Exchange
from jointnlg.dialogue.reward import Factors
from jointnlg.follower.readings import readings
from jointnlg.game.navigation import Game
from jointnlg.speaker.draft import Utterance
from jointnlg.storage import Json
from jointnlg.world.grid import USE, Pose, World

_Saids = list[Utterance]


@cache
def _adapter() -> TypeAdapter[_Saids]:
    return TypeAdapter(_Saids)


class LiveDialogue(Dialogue):
    turn: _Saids  # what has been said since the follower last finished
    ways: list[list[str]]  # the readings of each, from where it is meant to begin
    trail: list[Pose]  # the follower's poses since then, with the one it began at

    def open_turn(self) -> None:
        self.turn, self.ways, self.trail = [], [], [self.game.pose]
        self.game.turns += 1

    def say(self, choice: str) -> bool:
        """Take one of the menu's choices, and tell whether the turn is now complete."""
        composer = self.composer
        if (said := composer.choose(choice)) is None:
            return False
        self.turn.append(said)
        self.ways.append(readings(said.command, composer.view, self.follower.familiar))
        if composer.draft.left:
            composer.continue_turn()
        return not composer.draft.left

    def move(self, move: str) -> bool:
        """Tells whether it ends the turn, as using a control and setting off an alarm do."""
        game = self.game
        control = game.world.controls.get(game.pose.cell)
        game.move(move)
        self.trail.append(game.pose)
        used = move == USE and control is not None and control.wall == game.pose.heading
        return used or game.tripped is not None

    def close_turn(self, ending: str) -> list[str]:
        """The reaction to each instruction. The ending is done, help or used."""
        game, reactions = self.game, _reactions(self, ending)
        failed = ((said, r) for said, r in zip(self.turn, reactions, strict=True) if r != "perform")
        for said, reaction in failed:
            self._failed = Exchange(game.turns, said, reaction, True, False, 0, Factors(0, 0, 0))
            break
        game.heeded = self.composer.draft.heeded & game.world.alarms
        self.out_of_turns = not game.over and game.turns >= game.limit
        if not game.over:
            self._end_turn()
        return reactions

    def to_json(self) -> Json:
        return {
            "game": self.game.to_json(),
            "draft": self.composer.to_json(),
            "goal": self._goal,
            "turn": _adapter().dump_python(self.turn, mode="json"),
            "ways": self.ways,
            "trail": [pose.to_json() for pose in self.trail],
        }

    def restore(self, body: Json) -> None:
        """Into a dialogue that was made with the stored game."""
        self.composer.restore(body["draft"], look=False)
        self._goal, self.turn = body["goal"], _adapter().validate_python(body["turn"])
        self.ways, self.trail = body["ways"], [*map(Pose.from_json, body["trail"])]


def _reactions(dialogue: LiveDialogue, ending: str) -> list[str]:
    """An instruction is performed if the trail reaches its end, and the last if it stops there."""
    game, trail, reactions = dialogue.game, dialogue.trail, list[str]()
    for said, ways in zip(dialogue.turn, dialogue.ways, strict=True):
        last = len(reactions) == len(dialogue.turn) - 1
        reached = next((n for n, pose in enumerate(trail) if _is_at(said, pose, said.end)), None)
        if last:
            stopped = _is_at(said, trail[-1], said.end) and not game.tripped
            acted = (ending == "used") == (said.command.action == "use")
            reached = 0 if stopped and acted else None
        if reached is None:
            reactions.append(_failure(game, said, ways, trail, ending, last))
            break
        reactions.append("perform")
        trail = trail[reached:]
    return reactions + [UNHEARD] * (len(dialogue.turn) - len(reactions))


def _is_at(said: Utterance, pose: Pose, end: Pose) -> bool:
    """After a walk, a person may face any way."""
    return pose.cell == end.cell if said.command.action == "walk" else pose == end


def _failure(
    game: Game, said: Utterance, ways: Sequence[str], trail: Sequence[Pose], ending: str, last: bool
) -> str:
    if ending == "help":
        return "help"
    if len(trail) == 1 and ending == "done":
        return "hesitate"
    world: World = game.task.world
    others = {world.walk(said.start, way) for way in ways} - {said.end}
    visited = trail[-1:] if last else trail[1:]
    return (
        "astray" if any(_is_at(said, at, end) for at in visited for end in others) else "undesired"
    )
