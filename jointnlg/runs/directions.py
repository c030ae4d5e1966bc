"""Directions from one place to another, checked on a follower before they are given."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

from jointnlg.agents.protocol import Instructor
from jointnlg.agents.rehearsal import rehearse
from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import write_atomically
from jointnlg.dialogue.engine import Exchange
from jointnlg.language.parsing import Parser
from jointnlg.language.speaking import FIRST, speak_turn
from jointnlg.render.text import Turn, draw_map
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.grid import COMPASS, Pose, floor_of, position
from jointnlg.world.map_file import MapFile
from jointnlg.world.survey import DOORWAY, FORKS
from jointnlg.world.view import View

_TURNS_PER_LEG = 100  # what the proofreader asks about is dropped, so turns are free
_SIDES = ("in front of you", "on your right", "behind you", "on your left")
_EDGES = ("top", "right edge", "bottom", "left edge")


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
class Step:
    """One instruction of a route.

    Args:
        words: The instruction, as a sentence.
        cells: The cells that it leads through, from the one in which it is said. Each is
            ``[x, y]``, with the floor's number after it if the world has several.
    """

    words: str
    cells: Sequence[Sequence[int]]


@dataclass(frozen=True)
class Directions:
    """Directions from one place to another.

    Args:
        instructions: A sentence or a few for each turn.
        facing: The compass point that the follower faces at the start. North is up on the map.
        map: The world as text, with the way marked.
        steps: Each instruction with the cells that it covers.
        start: A sentence that tells a person how to stand at the start.
    """

    instructions: Sequence[str]
    facing: str
    map: _DrawnWhenRead = _DrawnWhenRead()
    steps: Sequence[Step] = ()
    start: str = ""


def game_for(plan: MapFile, start: Pose, goal: str) -> Game:
    """Set up the walk to a place."""
    task = Task(plan.world, start, plan.cell(goal), to_room=plan.is_room(goal))
    area_of = plan.world.area_of
    if start.cell == task.goal or (task.to_room and area_of[start.cell] == area_of[task.goal]):
        raise SettingsError(f"the start and {goal!r} are the same place. Choose another goal.")
    return Game(task, _TURNS_PER_LEG)


def clear_turns(
    instructor: Instructor, game: Game, familiar: bool, rng: Random
) -> Iterator[list[Exchange]]:
    """Yield the instructions of each turn that a proofreader performs, as far as the goal."""
    env, agent = instructor
    for turn in rehearse(agent, env, game, familiar, rng):
        if done := [each for each in turn if each.reaction == "perform"]:
            yield done
    if not env.dialogue.game.arrived:
        raise SettingsError("the policy found no clear directions. Train it for more episodes.")


def directions(
    instructor: Instructor, game: Game, goal: str, familiar: bool, seed: int, picture: Path | None
) -> Directions:
    simulation = instructor.env.simulation
    assert simulation.plan is not None
    turns = list(clear_turns(instructor, game, familiar, Random(seed)))
    sentences = [words_of(turn) for turn in turns]
    exchanges = [each for turn in turns for each in turn]
    steps = [Step(words_of([each]), _cells(game, each)) for each in exchanges]
    if not instructor.env.dialogue.composer.names_goal(exchanges[-1].said):
        sentences[-1] += f" {(last := arrival(instructor, simulation.plan, goal))}"
        steps.append(Step(last, steps[-1].cells[-1:]))
    start, trail = _start(game, simulation.parser), trail_of(game, exchanges)
    if picture is not None:
        from jointnlg.render.pictures import as_png, draw_game

        caption = Turn("\n".join([start, *sentences]), ())
        write_atomically(picture, as_png(draw_game(game, caption, trail, still=True)))
    drawn = partial(draw_map, game, [pose.cell for pose in trail], as_typed=True)
    return Directions(sentences, COMPASS[game.pose.heading], drawn, steps, start)


def trail_of(game: Game, exchanges: Sequence[Exchange]) -> list[Pose]:
    """Return the pose before the exchanges, and after each of their moves."""
    trail = [exchanges[0].said.start]
    for move in "".join(each.moves for each in exchanges):
        trail.append(game.world.walk(trail[-1], move))
    return trail


def _cells(game: Game, exchange: Exchange) -> list[list[int]]:
    cells = dict.fromkeys(pose.cell for pose in trail_of(game, [exchange]))
    return [[*position(cell), floor_of(cell)][: 2 + bool(game.world.floor_names)] for cell in cells]


def words_of(turn: Sequence[Exchange]) -> str:
    first, *rest = (exchange.said.instruction for exchange in turn)
    return speak_turn([first._replace(join=FIRST), *rest])


def arrival(instructor: Instructor, plan: MapFile, goal: str) -> str:
    """Return a sentence that tells someone at the goal where they are."""
    cell, names = plan.cell(goal), instructor.env.simulation.parser.names
    if plan.is_room(goal):
        return f"You are in {names.phrase(str(plan.world.area(cell).name))}."
    landmark = plan.world.landmarks.get(cell)
    return f"You are at {names.phrase(landmark.name)}." if landmark else "You have arrived."


def _start(game: Game, parser: Parser) -> str:
    """Fix the first heading by the nearest thing that is the only one of its kind in sight."""
    view = game.view()
    landmark, room = game.world.landmarks.get(game.pose.cell), view.here.name
    place = f" at {parser.names.phrase(landmark.name)}" if landmark else ""
    place += f" in {parser.names.phrase(room)}" if room else ""
    for thing, toward in _bearings(view, parser, landmark.name if landmark else ""):
        return f"Start{place}, with {thing} {_SIDES[(toward - game.pose.heading) % 4]}."
    return f"Start{place}, facing the {_EDGES[game.pose.heading]} of the map."


def _bearings(view: View, parser: Parser, underfoot: str) -> Iterator[tuple[str, int]]:
    """Yield each thing around that words can single out, with its heading, the clearest first."""
    around = {s.cell: s for h in range(4) for s in view.turned(h).sights if s.noun not in FORKS}
    nouns = Counter([underfoot, *(sight.noun for sight in around.values())])
    signs = Counter(sight.beyond.name for sight in around.values() if sight.beyond)
    for aslant in (0, 0.5):  # how far off the line it may be, for each step along it
        for sight in sorted(around.values(), key=lambda each: each.distance):
            x, y = position(sight.cell - view.pose.cell)
            toward = max(range(4), key=(-y, x, y, -x).__getitem__)
            is_clear = min(abs(x), abs(y)) <= aslant * max(abs(x), abs(y))
            if sight.noun != DOORWAY:
                if is_clear and nouns[sight.noun] == 1:
                    yield parser.names.phrase(sight.noun), toward
            elif toward == (view.pose.heading + sight.bearing) % 4 or (
                is_clear and not view.in_room
            ):
                sign = sight.beyond.name if sight.beyond and not sight.is_inner else None
                if nouns[DOORWAY] == 1:
                    yield "the door", toward
                elif sign and signs[sign] == 1:
                    yield f"the door to {parser.names.phrase(sign)}", toward
