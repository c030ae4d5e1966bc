"""Directions from one place to another, checked on a follower before they are given."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from jointnlg.agents.protocol import Instructor
from jointnlg.agents.rehearsal import rehearse
from jointnlg.dialogue.engine import Exchange
from jointnlg.errors import SettingsError
from jointnlg.game.navigation import Game
from jointnlg.game.task import Task
from jointnlg.language.parsing import as_spoken
from jointnlg.language.speaking import FIRST, speak_turn
from jointnlg.render.text import Turn, draw_map
from jointnlg.storage import write_atomically
from jointnlg.world.grid import COMPASS, Pose
from jointnlg.world.map_file import MapFile

_TURNS_PER_LEG = 100  # what the follower asks about is dropped, so turns are free


class _DrawnWhenRead:
    """A field that is given as a function, which is called when the field is first read."""

    def __get__(self, owner: object, kind: type | None = None) -> str:
        if owner is None:
            raise AttributeError  # which tells the dataclass that there is no default
        if callable(value := vars(owner)["map"]):
            value = vars(owner)["map"] = value()
        return str(value)

    def __set__(self, owner: object, value: str | Callable[[], str]) -> None:
        vars(owner)["map"] = value


@dataclass(frozen=True)
class Directions:
    """Directions from one place to another.

    Args:
        instructions: A sentence or a few for each turn.
        facing: The compass point that the follower faces at the start.
        map: The world as text, with the way marked.
    """

    instructions: Sequence[str]
    facing: str
    map: _DrawnWhenRead = _DrawnWhenRead()


def directions(
    instructor: Instructor,
    plan: MapFile,
    task: Task,
    familiar: bool,
    seed: int,
    picture: Path | None,
) -> Directions:
    env, agent = instructor
    game, turns = Game(task, _TURNS_PER_LEG), []
    for turn in rehearse(agent, env, game, familiar, Random(seed)):
        if done := [each for each in turn if each.moves]:
            turns.append(done)
    if not env.dialogue.game.arrived:
        raise SettingsError("the policy found no clear directions. Train it for more episodes.")
    sentences = [_as_typed(_words(turn), plan) for turn in turns]
    trail = _trail(game, "".join(each.moves for turn in turns for each in turn))
    if picture is not None:
        from jointnlg.render.pictures import as_png, draw_game

        image = draw_game(game, Turn(" ".join(sentences), ()), trail, still=True)
        write_atomically(picture, as_png(image))
    drawn = partial(draw_map, game, [pose.cell for pose in trail])
    return Directions(sentences, COMPASS[task.start.heading], drawn)


def _trail(game: Game, moves: str) -> list[Pose]:
    trail = [game.pose]
    for move in moves:
        trail.append(game.world.walk(trail[-1], move))
    return trail


def _words(turn: Sequence[Exchange]) -> str:
    first, *rest = (exchange.said.instruction for exchange in turn)
    return speak_turn([first._replace(join=FIRST), *rest])


def _as_typed(sentence: str, plan: MapFile) -> str:
    """Spell the world's names as its file does."""
    typed = {as_spoken(name): name for name in plan.spellings}
    names = "|".join(map(re.escape, sorted(typed, key=len, reverse=True)))
    if not names:
        return sentence
    return re.sub(rf"(?<= )(?:{names})(?=[ ,.])", lambda found: typed[found[0]], sentence)
