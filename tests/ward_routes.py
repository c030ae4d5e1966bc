"""What directions from a room to a room must be like for a stranger."""

import re
from itertools import permutations

from geometry import ORDER, ROBOT, marked

from jointnlg.world.grid import cell_at
from jointnlg.world.reading import read_map_file

# An ordinal, a name, a landmark, a fork, or the end of the corridor with what stands there.
_ANCHOR = rf"\b({ORDER}|corner|junction|end|far)\b|<|(door|room) .*(ahead|in front)"


def _marked(world, step):
    return marked(world, step.words.rstrip(".").replace(",", ""))


def faults_of(world, goal, steps):
    if f"<room:{goal}>" not in " ".join(_marked(world, s) for s in steps[-2:]):
        yield "the destination is not named"
    for step in steps:
        text, cells = _marked(world, step), [cell_at(*c) for c in step.cells]
        if re.search(ROBOT, re.sub("<[^>]*>", "", text)):
            yield "a compass point, degrees or a count above seven"
        along = [cell for cell in cells[1:-1] if world.area(cell).noun == "corridor"]
        passed = {world.step(cell, way) for cell in along[:-1] for way in range(4)}
        # Words that lead through the only door on a side, or as far as a fork, need no more.
        doors = (passed & world.doorways) - {*cells}
        if doors and re.search(r"\bsteps?\b", text) and not re.search(_ANCHOR, text):
            yield "steps are counted past doors"
        if (door := next((c for c in cells[1:] if c in world.doorways), None)) and along:
            side = door - cells[cells.index(door) - 1]
            if any(cell + side in doors for cell in along) and not re.search(_ANCHOR, text):
                yield "a door among like doors is not told apart"


def routes(run, file):
    """Yield the directions between every two rooms of a world file, with their faults."""
    world = read_map_file(file.read_text("utf-8"), str(file)).world
    for seed, (start, goal) in enumerate(permutations(sorted(world.unique_rooms), 2)):
        found = run.instruct(file, start, goal, seed=seed)
        yield found, sorted({*faults_of(world, goal, found.steps)})
