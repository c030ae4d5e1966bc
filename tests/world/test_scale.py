"""Reading, searching and drawing a world take work in proportion to its cells."""

import sys
from collections import UserDict
from dataclasses import replace

import pytest

from jointnlg.render.pictures import draw_game
from jointnlg.render.text import draw_map
from jointnlg.tasks.navigation import Game
from jointnlg.tasks.task import Task
from jointnlg.world.drawn import read_drawn
from jointnlg.world.grid import cell_at


def small_rooms(side):
    """Draw side x side rooms of 2 x 2 cells, each with its own name and a door to the next."""
    symbols = [chr(0x4E00 + n) for n in range(side * side)]
    rows = []
    for y in range(side):
        rows += ["+".join(f"{s}." for s in symbols[y * side :][:side]), "#".join([".."] * side)]
        rows += ["+"] * (y < side - 1)
    return "\n".join(["map:", *rows, "legend:", *(f"{s} = room r{ord(s)}" for s in symbols)])


def open_hall(side):
    return "map:\nH" + "\n".join(["." * 3 * side] * 3 * side) + "\nlegend:\nH = room hall"


def lines_run(text):
    count = 0

    def tracer(frame, event, argument):
        nonlocal count
        count += 1
        return tracer if "jointnlg" in frame.f_globals.get("__name__", "") else None

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        plan = read_drawn(text, "big")
        goal = plan.cell(plan.world.areas[-1].name)
        game = Game(Task(plan.world, plan.pose("0,0"), goal), 2)
        draw_map(game)
        draw_game(game, None, still=True)
    finally:
        sys.settrace(before)
    return count / len(plan.world.area_of)


@pytest.mark.parametrize("drawing", [small_rooms, open_hall])
def test_the_work_for_each_cell_does_not_grow_with_the_world(drawing):
    assert lines_run(drawing(14)) < 1.1 * lines_run(drawing(7))


def test_a_short_search_does_not_go_through_all_cells():
    class Unlisted(UserDict):
        def __iter__(self):
            raise AssertionError("all cells were listed")

    world = read_drawn(open_hall(5), "hall").world
    world = replace(world, area_of=Unlisted(world.area_of))
    assert len(world.distances([cell_at(0, 0)], until=cell_at(1, 1))) == 6
