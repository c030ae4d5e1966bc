"""Directions from one place to another, checked on a follower before they are given."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from random import Random

from jointnlg.core.storage import write_atomically, write_json
from jointnlg.dialogue.engine import Exchange
from jointnlg.render.text import Turn, draw_map
from jointnlg.runs.opening import compass_point, opening
from jointnlg.runs.steps import Step, steps_of
from jointnlg.runs.trips import Giver, Trip, trail_of, words_of
from jointnlg.speaker.content import STOP

ROUTE = "route"  # the kind of output that ``--geojson`` writes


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
        facing: The compass point that the follower faces at the start. North is up on the map.
        map: A grid as text, with the way marked.
        steps: Each instruction with its manoeuvre, its length and its line.
        start: How to stand at the start, and whether the goal is the nearest of several.
        bearing: The heading at the start, in degrees clockwise from north.
        distance: The length of the way, in metres.
        duration: How long it takes, in seconds, at assumed speeds.
        notes: Which start was taken of several, and which parts of a grid cannot be reached.
    """

    instructions: Sequence[str]
    facing: str
    map: _DrawnWhenRead = _DrawnWhenRead()
    steps: Sequence[Step] = ()
    start: str = ""
    bearing: int = 0
    distance: float = 0.0
    duration: float = 0.0
    notes: Sequence[str] = ()


def directions(
    giver: Giver, trip: Trip, familiar: bool, seed: int, picture: Path | None, geojson: Path | None
) -> Directions:
    turns, names_goal = giver.turns(trip.game, familiar, Random(seed))
    sentences = [words_of(turn) for turn in turns]
    exchanges = [each for turn in turns for each in turn]
    names, arrival = giver.parser(trip.game.world).names, ""
    is_bare = len(exchanges) == 1 and exchanges[0].said.instruction.type != STOP
    if not names_goal or is_bare:
        sentences[-1] += f" {(arrival := trip.arrival(names))}"
    steps, bearing = (
        steps_of(trip.plan, exchanges, arrival),
        trip.plan.degrees(trip.game.pose.heading),
    )
    trail = [pose.cell for pose in trail_of(trip.game, exchanges)]
    found = Directions(
        sentences,
        compass_point(bearing),
        partial(draw_map, trip.game, trail, as_typed=True),
        steps,
        f"{opening(trip, names)} {trip.choice(names)}".strip(),
        bearing,
        round(sum(step.distance for step in steps), 2),
        round(sum(step.duration for step in steps), 1),
        (*trip.notes, *(flaw.text for flaw in trip.plan.flaws)),
    )
    if picture is not None:
        write_atomically(picture, _picture(trip, exchanges, found))
    if geojson is not None:
        _write_geojson(geojson, steps)
    return found


def _picture(trip: Trip, exchanges: Sequence[Exchange], found: Directions) -> bytes:
    if not trip.plan.is_grid:
        from jointnlg.render.plans import route_picture

        words = [f"{number}. {step.words}" for number, step in enumerate(found.steps, 1)]
        walks = [(each.said.start, each.moves) for each in exchanges]
        return route_picture(trip.plan, walks, [found.start, *words])
    from jointnlg.render.pictures import as_png, draw_game

    caption = Turn("\n".join([found.start, *found.instructions]), ())
    return as_png(draw_game(trip.game, caption, trail_of(trip.game, exchanges), still=True))


def _write_geojson(path: Path, steps: Sequence[Step]) -> None:
    features = []
    for number, step in enumerate(map(asdict, steps), 1):
        geometry, _ = step.pop("geometry"), step.pop("cells")
        properties = {"step": number, **step}
        features.append({"type": "Feature", "geometry": geometry, "properties": properties})
    write_json(path, ROUTE, 1, {"type": "FeatureCollection", "features": features})
