"""Directions in six real buildings: whether they are true, short and enough, and what they cost.

python benchmarks/plans.py [RUN] [--data FOLDER] [--routes 200] [--first 2000] [--show] [--no-costs]

Truth and the shortest way are judged by plan_truth.py and plan_floors.py, which state their
tolerances. The routes below 2,000 served for development. A route for which no directions are found
counts against every share. The two controls spoil each route that passed, and give the share of
those that then fail.
"""

import argparse
import os
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import fmean, median

from plan_costs import print_costs
from plan_floors import STOREY
from plan_truth import AMBIGUOUS, Judge, steps_of
from plan_words import floor_name
from printing import print_table
from shapely import LineString

import jointnlg
from jointnlg.core.errors import JointNLGError
from jointnlg.dialogue.engine import read_out
from jointnlg.evaluation.unaided import written_directions
from jointnlg.runs.run import agent_of
from jointnlg.runs.trips import trip_between

# Each file, and the building in it if it has several that are apart.
BUILDINGS = (
    ("hpi-main", ""),
    ("hpi-abc", ""),
    ("dresden-pfitzmann.geojson", ""),
    ("dresden-lecture-halls.geojson", ""),
    ("spbstu/IMDFData.zip", "Main academic building"),
    ("spbstu/IMDFData.zip", "Academic building №3"),
)
COLUMNS = (
    *("Building", "Reachable", "Directions found", "No false statement", "Mirrored words fail"),
    *("A missing turn fails", "Instructions", "Length / shortest", "Unaided", "Seconds a route"),
)


def named_rooms(world, building):
    """Return the named rooms that can be reached, and their share of all the named rooms."""
    rooms = [space for space in world.plan.spaces if space.kind == "room" and space.name]
    rooms = [room for room in rooms if building in ("", room.building)]
    nodes, cells = world.building.walkways.space_nodes, world.building.cells.of_node
    cell_of = {room: cells[nodes[room.id]] for room in rooms if nodes.get(room.id) in cells}
    networks = [world.world.distances([cell]) for cell in list(cell_of.values())[::10]]
    reached = max(([r for r in cell_of if cell_of[r] in each] for each in networks), key=len)
    return reached, len({room.feature for room in reached}) / len({room.feature for room in rooms})


def random_pairs(world, rooms, count, first=0):
    """Draw starts and goals from the rooms that can be asked for without ambiguity."""
    levels = {}
    for room in rooms:
        name = f"{room.name} on {floor_name(room)}" + f" in {room.building}" * bool(room.building)
        try:
            if len(world.find(name)) == 1:
                levels[name] = room.level
        except JointNLGError as error:
            print(f"{name}: {error}")
    numbers = range(first, first + count)
    pairs = (Random(f"route/{number}").sample(sorted(levels), 2) for number in numbers)
    return [(start, goal, levels[start]) for start, goal in pairs]


def arrives_unaided(run, world, start, goal, number):
    """Tell whether a simulated stranger gets there by unchecked written directions."""
    env, agent = agent_of(run)
    task = trip_between(world, start, goal, step_free=False).game.task
    game, follower = env.simulation.episode(0, "test", number, familiar=False, task=task)
    env.simulation.parser = follower.parser
    read_out(follower, game, written_directions(env, agent, game, follower, Random(number)))
    return game.arrived


def detour(judge, steps, level):
    """Return the route's length over that of the shortest way between its two ends."""
    points = [point for step in steps for point in step.points]
    levels = [level, *(step.level for step in steps)]
    length = LineString(points).length + STOREY * sum(abs(b - a) for a, b in pairwise(levels))
    shortest = judge.floors.shortest((level, points[0]), (levels[-1], points[-1]))
    return shortest and length / shortest


def try_route(run, world, judge, route, number, show):
    """Return one route's figures. One that does not apply to it is left out, or None."""
    start, goal, level = route
    figures = {"unaided": arrives_unaided(run, world, start, goal, number)}
    began = time.process_time()
    try:
        found = run.instruct(world, start, goal, seed=number)
    except JointNLGError as error:
        show(f"{start} -> {goal}, seed {number}", "", str(error))
        return figures | {"found": False, "true": False}
    figures["seconds"] = time.process_time() - began
    steps = steps_of(world.plan, found)

    def is_false(steps):
        return any(fault.what != AMBIGUOUS for fault in judge.faults(steps, level, found.bearing))

    for fault in judge.faults(steps, level, found.bearing):
        show(f"{start} -> {goal}, seed {number}, step {fault.step + 1}", fault.words, fault.what)
    figures |= {"found": True, "true": not is_false(steps), "instructions": len(steps)}
    if figures["true"]:
        mirrored, shorter = judge.mirrored(steps), judge.without_a_turn(steps, level)
        figures["mirrored"] = mirrored and is_false(mirrored)
        figures["dropped"] = shorter and is_false(shorter)
    return figures | {"detour": detour(judge, steps, level)}


def row(name, reachable, routes):
    def values(key):
        return [each[key] for each in routes if each.get(key) is not None]

    def share(key):
        return f"{fmean(values(key)):.1%}"

    def count(key):
        return f"{sum(values(key))} of {len(values(key))}"

    return (
        *(name, reachable, share("found"), share("true"), count("mirrored"), count("dropped")),
        *(f"{median(values('instructions')):g}", f"{median(values('detour')):.2f}"),
        *(share("unaided"), f"{median(values('seconds')):.3f}"),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("run", nargs="?", help="a run's folder; the default run is trained if none")
    data = Path(os.environ.get("JOINTNLG_DATA", "."), "plans")
    parser.add_argument("--data", type=Path, default=data, help="the folder that holds the plans")
    parser.add_argument("--routes", type=int, default=200, help="how many in each building")
    parser.add_argument("--first", type=int, default=2000, help="the number of the first route")
    parser.add_argument("--show", action="store_true", help="print each false statement")
    parser.add_argument("--no-costs", action="store_true", help="leave out time and memory")
    options = parser.parse_args()
    run = jointnlg.load(options.run) if options.run else jointnlg.train()
    rows, everywhere, kinds = [], [], Counter()

    def show(where, words, what):
        kinds[what] += 1
        if options.show:
            print(f"{name}: {where}: {words} => {what}")

    for file, building in BUILDINGS:
        world, name = jointnlg.load_world(options.data / file), building or Path(file).stem
        judge, (rooms, reachable) = Judge(world.plan), named_rooms(world, building)
        pairs = enumerate(random_pairs(world, rooms, options.routes, options.first), options.first)
        routes = [try_route(run, world, judge, route, number, show) for number, route in pairs]
        rows.append(row(name, f"{reachable:.1%}", routes))
        everywhere += routes
    title = f"{options.routes} routes in each building. Lengths, counts and times are medians."
    print_table(title, COLUMNS, [*rows, row("All", "", everywhere)])
    print_table("What was wrong", ("Fault", "Statements"), kinds.most_common())
    if not options.no_costs:
        print_costs(options.data)


if __name__ == "__main__":
    main()
