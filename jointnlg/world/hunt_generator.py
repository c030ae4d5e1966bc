"""Puts buttons, doors, alarms and a safe into a generated building."""

from dataclasses import replace
from random import Random

from pydantic import Field

from jointnlg.core.errors import SettingsError
from jointnlg.core.settings import Settings
from jointnlg.language.meanings import COLOURS
from jointnlg.world.generator import generate
from jointnlg.world.grid import BUTTON, DELTAS, SAFE, Cell, Control, Landmark, World
from jointnlg.world.map_file import MapFile
from jointnlg.world.puzzle import Puzzle
from jointnlg.world.settings import Span, WorldSettings

_SETBACKS = 100


class HuntSettings(Settings):
    barriers: Span = Field((3, 5), description="doors and alarms that bar the way")
    alarm_share: float = Field(0.4, ge=0, le=1, description="of the barriers; the rest are doors")
    stray_alarms: Span = Field((1, 3), description="in rooms, where one can walk round them")
    code_length: int = Field(5, ge=1, le=20, description="presses that open the safe")
    distractors: float = Field(1.5, ge=0, le=10, description="idle buttons for each useful one")
    colours: int = Field(4, ge=1, le=len(COLOURS), description="that buttons come in")


def generate_hunt(settings: HuntSettings, building: WorldSettings, rng: Random) -> MapFile:
    for _ in range(_SETBACKS):
        if plan := _furnish(settings, generate(building, rng), rng):
            return plan
    raise SettingsError(
        "the rooms have too little wall for the buttons. Ask for larger rooms or fewer buttons."
    )


def _free_cells(world: World) -> dict[Cell, list[int]]:
    """Return the rooms' cells with no landmark or doorway at hand, and the walls of each."""
    taken = {*world.landmarks, *(cell + delta for cell in world.doorways for delta in DELTAS)}
    return {
        cell: [heading for heading in range(4) if cell + DELTAS[heading] not in world.area_of]
        for cell in world.area_of
        if cell not in taken and world.area(cell).kind == "room"
    }


def _furnish(settings: HuntSettings, plan: MapFile, rng: Random) -> MapFile | None:
    assert plan.start is not None
    assert plan.goal is not None
    world, start, free = plan.world, plan.start.cell, _free_cells(plan.world)
    places = {cell: walls for cell, walls in free.items() if walls}
    controls: dict[Cell, Control] = {}

    def place(cells: list[Cell]) -> Cell:
        cell = rng.choice(cells)
        colour = rng.choice(COLOURS[: settings.colours])
        controls[cell] = Control(BUTTON, colour, rng.choice(places.pop(cell)))
        return cell

    def free_in(area: int) -> list[Cell]:
        return [cell for cell in places if world.area_of[cell] == area]

    last = world.area_of[plan.goal]
    if len(free_in(last)) < 1 + min(settings.code_length, 3):
        return None
    safe = place(free_in(last))
    safe_wall = controls.pop(safe).wall
    keys = [place(free_in(last)) for _ in range(min(settings.code_length, 3))]
    code = [keys[0]]
    while len(code) < settings.code_length:
        code.append(rng.choice([key for key in keys if key != code[-1]]))
    way = world.descend(plan.start, world.distances([safe]))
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
    empty = [cell for cell in free if cell not in controls and cell not in (start, safe)]
    strays: set[Cell] = set()
    for cell in rng.sample(empty, min(rng.randint(*settings.stray_alarms), len(empty))):
        reached = world.distances([start], avoid=strays | {cell})
        if len(reached) + len(strays) + 1 == len(world.area_of):  # it cuts off no other cell
            strays.add(cell)
    puzzle = Puzzle(
        effects, frozenset(barred) - alarms, frozenset(alarms | strays), tuple(code), safe_wall
    )
    landmarks = {**world.landmarks, safe: Landmark(SAFE, safe_wall)}
    return MapFile(replace(world, landmarks=landmarks, controls=controls), plan.start, safe, puzzle)
