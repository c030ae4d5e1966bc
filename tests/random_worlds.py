"""Random drawn worlds with partitions, pillars, doorways and rooms that are not convex."""

from random import Random

from jointnlg.core.errors import WorldError
from jointnlg.dialogue.settings import EnvSettings
from jointnlg.world.reading import read_map_file

THINGS = {"t": "table", "p": "plant", "c": "chair", "w": "water cooler"}
ROOMS = {"K": "kitchen", "O": "Ada's office", "N": "3.07", "B": "ward B", "L": "library"}

# The chances of the generator's features, and settings that generate plain rooms without any.
CHANCES = (
    *("several_floors", "long_corridor", "wide_corridors", "halls", "l_shapes"),
    *("pillars", "partitions", "start_in_corridor", "goal_is_room", "foyers"),
)
BARE = EnvSettings().world.changed(wings=0.0, **dict.fromkeys(CHANCES, 0.0))


def floor_plan(rng, width, height):
    grid = {(x, y): "." for x in range(width) for y in range(height)}
    for _ in range(rng.randint(0, 2)):  # blocks, which make rooms concave
        x, y = rng.randrange(width), rng.randrange(height)
        for cell in [(x + a, y + b) for a in range(rng.randint(1, 5)) for b in range(4)]:
            grid.pop(cell, None)
    walls = []
    for _ in range(rng.randint(1, 5)):  # walls right across, and partitions
        (dx, dy), cell = rng.choice([(0, 1), (1, 0)]), rng.choice(sorted(grid))
        wall = [cell]
        for sign, most in ((1, 99), (-1, rng.choice([1, 99, 99]))):
            for n in range(1, most):
                if (after := (cell[0] + sign * n * dx, cell[1] + sign * n * dy)) not in grid:
                    break
                wall.append(after)
        walls.append(wall)
        grid = {cell: mark for cell, mark in grid.items() if cell not in wall} or {cell: "."}
    for _ in range(rng.randint(0, 3)):  # pillars
        grid.pop((rng.randrange(width), rng.randrange(height)), None)
    for wall in walls:
        for x, y in rng.sample(wall, min(len(wall), rng.randint(1, 3))):
            around = [grid.get(c) for c in ((x, y - 1), (x + 1, y), (x, y + 1), (x - 1, y))]
            if around in ([".", None, ".", None], [None, ".", None, "."]):
                grid[x, y] = "+"
    return grid


def storey(rng, rooms, joins=""):
    width, height = rng.randint(6, 18), rng.randint(5, 12)
    grid = floor_plan(rng, width, height)
    marks = [*joins, *rng.choices(list(THINGS), k=rng.randint(2, 7)), *rng.sample(rooms, 2)]
    free = sorted(cell for cell, mark in grid.items() if mark == ".")
    grid |= zip(rng.sample(free, min(len(free), len(marks))), marks, strict=False)
    return ["#" + "".join(grid.get((x, y), "#") for x in range(width)) for y in range(height)]


def attempt(rng, floors):
    legend = [f"{s} = {name}" for s, name in THINGS.items()]
    legend += [f"{s} = room {name}" for s, name in ROOMS.items()]
    if floors == 1:
        return "\n".join(["map:", *storey(rng, list(ROOMS)), "legend:", *legend, ""])
    rows, joins = [], rng.choice(["s", "e", "se"])
    for name in ("basement", "ground floor", "level 1")[:floors]:
        rows += [f"map {name}:", *storey(rng, list(ROOMS), joins)]
    return "\n".join([*rows, "legend:", *legend, "s = stairs", "e = lift", ""])


def random_world(seed, floors=1):
    """The text of a world file in which every place can be reached, and what it holds."""
    rng = Random(seed)
    while True:
        try:
            plan = read_map_file(text := attempt(rng, floors), "a random world")
        except WorldError:
            continue
        if not plan.flaws:
            return text, plan
