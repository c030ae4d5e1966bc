"""A hunt's world while its barriers stand, and a short order in which to clear them."""

from collections.abc import Iterable, Set
from dataclasses import replace

from jointnlg.world.grid import TROPHY, Cell, Control, World
from jointnlg.world.task import Puzzle, Task


def barriers(puzzle: Puzzle) -> frozenset[Cell]:
    return puzzle.doors | puzzle.alarms


def as_seen(task: Task, puzzle: Puzzle, standing: Set[Cell], safe_open: bool) -> World:
    """The world while these barriers stand. A closed door is as good as a wall."""
    world, closed = task.world, puzzle.doors & standing
    trophy = {task.goal: Control(TROPHY, "", puzzle.safe_wall)} if safe_open else {}
    return replace(
        world,
        area_of={cell: area for cell, area in world.area_of.items() if cell not in closed},
        doorways=world.doorways - closed,
        controls={**world.controls, **trophy},
        alarms=puzzle.alarms & standing,
    )


def reach(task: Task, puzzle: Puzzle, usable: Iterable[Cell]) -> tuple[list[Cell], Set[Cell]]:
    """Press the nearest useful one of these buttons until none is left.

    Gives the buttons in that order, and the cells that can then be reached.
    """
    standing, here, left = barriers(puzzle), task.start.cell, set(usable)
    order: list[Cell] = []
    while True:
        near = task.world.distances([here], avoid=standing)
        useful = [cell for cell in near if cell in left and puzzle.effects[cell] & standing]
        if not useful:
            return order, near.keys()
        order.append(here := useful[0])
        standing -= puzzle.effects[here]


def solve(task: Task, puzzle: Puzzle) -> list[Cell] | None:
    """Buttons that clear the way to the code and the safe, none of them needless."""
    wanted = {*puzzle.code, task.goal}
    order, reached = reach(task, puzzle, puzzle.effects)
    if not wanted <= reached:
        return None
    for button in order[::-1]:
        fewer, reached = reach(task, puzzle, {*order} - {button})
        if wanted <= reached:
            order = fewer
    return order
