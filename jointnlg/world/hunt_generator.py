"""Puts buttons, doors, alarms and a safe into a generated building."""

from dataclasses import replace
from random import Random

from pydantic import Field

from jointnlg.errors import SettingsError
from jointnlg.language.meanings import COLOURS
from jointnlg.settings import Settings
from jointnlg.world.generator import generate
from jointnlg.world.grid import BUTTON, DELTAS, SAFE, Cell, Control, Landmark, World
from jointnlg.world.settings import Span, WorldSettings
from jointnlg.world.task import Puzzle, Task

_SETBACKS = 100


class HuntSettings(Settings):
    barriers: Span = Field((3, 5), description="doors and alarms that bar the way")
    alarm_share: float = Field(0.4, ge=0, le=1, description="of the barriers; the rest are doors")
    stray_alarms: Span = Field((1, 3), description="in rooms, where one can walk round them")
    code_length: int = Field(5, ge=1, le=20, description="presses that open the safe")
    distractors: float = Field(1.5, ge=0, le=10, description="idle buttons for each useful one")
    colours: int = Field(4, ge=1, le=len(COLOURS), description="that buttons come in")


def generate_hunt(settings: HuntSettings, building: WorldSettings, rng: Random) -> Task:
    for _ in range(_SETBACKS):
        if task := _furnish(settings, generate(building, rng), rng):
            return task
    raise SettingsError(
        "the rooms have too little wall for the buttons. Ask for larger rooms or fewer buttons."
    )


def _wall_places(world: World) -> dict[Cell, list[int]]:
    """Cells of rooms that are free and not before a doorway, with the headings of their walls."""
    places = {}
    for cell in world.area_of:
        beside = [cell + delta for delta in DELTAS]
        if world.area(cell).kind == "room" and world.doorways.isdisjoint(beside):
            walls = [heading for heading in range(4) if beside[heading] not in world.area_of]
            if walls and cell not in world.landmarks:
                places[cell] = walls
    return places


def _furnish(settings: HuntSettings, task: Task, rng: Random) -> Task | None:
    world, start, places = task.world, task.start.cell, _wall_places(task.world)
    controls: dict[Cell, Control] = {}

    def place(cells: list[Cell]) -> Cell:
        cell = rng.choice(cells)
        colour = rng.choice(COLOURS[: settings.colours])
        controls[cell] = Control(BUTTON, colour, rng.choice(places.pop(cell)))
        return cell

    def free_in(area: int) -> list[Cell]:
        return [cell for cell in places if world.area_of[cell] == area]

    last = world.area_of[task.goal]
    if len(free_in(last)) < 1 + min(settings.code_length, 3):
        return None
    safe = place(free_in(last))
    safe_wall = controls.pop(safe).wall
    keys = [place(free_in(last)) for _ in range(min(settings.code_length, 3))]
    code = [keys[0]]
    while len(code) < settings.code_length:
        code.append(rng.choice([key for key in keys if key != code[-1]]))
    way = world.descend(task.start, world.distances([safe]))
    on_route = [cell for cell, _ in way if cell in world.doorways]
    count = min(rng.randint(*settings.barriers), len(on_route))
    barred = sorted(rng.sample(on_route, count), key=on_route.index)
    effects = {}
    for number, barrier in enumerate(barred):  # its button lies before it, and not far
        near = world.distances([barrier], avoid=set(barred[number + 1 :]))
        before = world.distances([start], avoid={barrier})
        cells = [cell for cell in near if cell in places and cell in before][:12]
        if not cells:
            return None
        effects[place(cells)] = frozenset({barrier})
    useful = list(controls)
    for _ in range(round(settings.distractors * len(useful))):
        if not places:
            return None
        place(free_in(world.area_of[rng.choice(useful)]) or list(places))
    alarms = {cell for cell in barred if rng.random() < settings.alarm_share}
    strays = _strays(world, {start, safe, *controls}, rng.randint(*settings.stray_alarms), rng)
    puzzle = Puzzle(
        effects, frozenset(barred) - alarms, frozenset(alarms | strays), tuple(code), safe_wall
    )
    landmarks = {**world.landmarks, safe: Landmark(SAFE, safe_wall)}
    return Task(replace(world, landmarks=landmarks, controls=controls), task.start, safe, puzzle)


def _strays(world: World, taken: set[Cell], count: int, rng: Random) -> set[Cell]:
    """Alarm tiles that cut off no other cell."""
    free = [
        cell
        for cell in world.area_of
        if world.area(cell).kind == "room"
        and cell not in taken
        and cell not in world.landmarks
        and world.doorways.isdisjoint(cell + delta for delta in DELTAS)
    ]
    strays: set[Cell] = set()
    for cell in rng.sample(free, min(count, len(free))):
        reached = world.distances([min(taken)], avoid=strays | {cell})
        if len(reached) + len(strays) + 1 == len(world.area_of):
            strays.add(cell)
    return strays
