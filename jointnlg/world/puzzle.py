"""The puzzle of a treasure hunt, and a short order in which to clear its barriers."""

from collections.abc import Iterable, Mapping, Set
from dataclasses import replace
from typing import NamedTuple

from jointnlg.core.storage import Json
from jointnlg.world.grid import (
    TROPHY,
    Cell,
    Control,
    World,
    cell_from_json,
    cell_to_json,
    cells_from_json,
    cells_to_json,
)


class Puzzle(NamedTuple):
    """A puzzle says what the buttons of a treasure hunt do. The follower cannot see it."""

    effects: Mapping[Cell, frozenset[Cell]]  # by button, the doors and alarms that it clears
    doors: frozenset[Cell]  # doorways that begin closed
    alarms: frozenset[Cell]
    code: tuple[Cell, ...]  # the buttons that open the safe
    safe_wall: int

    def to_json(self) -> Json:
        return {
            "effects": [cell_to_json(c, cells_to_json(each)) for c, each in self.effects.items()],
            "doors": cells_to_json(self.doors),
            "alarms": cells_to_json(self.alarms),
            "code": [cell_to_json(cell) for cell in self.code],
            "safe_wall": self.safe_wall,
        }

    @classmethod
    def from_json(cls, body: Json) -> "Puzzle":
        effects = {cell_from_json(row, 1): cells_from_json(row[2]) for row in body["effects"]}
        code = tuple(map(cell_from_json, body["code"]))
        doors, alarms = cells_from_json(body["doors"]), cells_from_json(body["alarms"])
        return cls(effects, doors, alarms, code, body["safe_wall"])


def barriers(puzzle: Puzzle) -> frozenset[Cell]:
    return puzzle.doors | puzzle.alarms


def as_seen(
    world: World, safe: Cell, puzzle: Puzzle, standing: Set[Cell], safe_open: bool
) -> World:
    """Return the world while these barriers stand. A closed door is as good as a wall."""
    closed = puzzle.doors & standing
    trophy = {safe: Control(TROPHY, "", puzzle.safe_wall)} if safe_open else {}
    return replace(
        world,
        area_of={cell: area for cell, area in world.area_of.items() if cell not in closed},
        doorways=world.doorways - closed,
        controls={**world.controls, **trophy},
        alarms=puzzle.alarms & standing,
    )


def reach(
    world: World, here: Cell, puzzle: Puzzle, usable: Iterable[Cell]
) -> tuple[list[Cell], Set[Cell]]:
    """Press the nearest useful one of the usable buttons until none is left.

    Return the buttons in that order, and the cells that can then be reached.
    """
    standing, left = barriers(puzzle), set(usable)
    order: list[Cell] = []
    while True:
        near = world.distances([here], avoid=standing)
        useful = [cell for cell in near if cell in left and puzzle.effects[cell] & standing]
        if not useful:
            return order, near.keys()
        order.append(here := useful[0])
        standing -= puzzle.effects[here]


def solve(world: World, start: Cell, safe: Cell, puzzle: Puzzle) -> list[Cell] | None:
    """Return buttons that clear the way to the code and the safe, none of them needless."""
    wanted = {*puzzle.code, safe}
    order, reached = reach(world, start, puzzle, puzzle.effects)
    if not wanted <= reached:
        return None
    for button in order[::-1]:
        fewer, reached = reach(world, start, puzzle, {*order} - {button})
        if wanted <= reached:
            order = fewer
    return order
