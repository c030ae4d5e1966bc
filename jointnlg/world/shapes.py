"""Draws the shapes of generated rooms and corridors, as boxes of cells."""

from collections.abc import Iterator
from random import Random

from jointnlg.world.grid import DELTAS, Cell
from jointnlg.world.settings import WorldSettings

# A box is its left, top, right and bottom. Its rows are counted on through all floors, so boxes on
# different floors never meet.
Box = tuple[int, int, int, int]
_ROW = DELTAS[2]
_HALF = _ROW // 2
_NUMBERED_WIDTH, _NUMBERED_DEPTH = 3, 2  # of a room on a long corridor
PITCH, WING_PITCH = _NUMBERED_WIDTH + 1, 6  # cells from door to door
_FOYER = (12, 20)  # cells along a wall
_BENDS = 0.5  # the chance that a wing bends


def happens(chance: float, rng: Random) -> bool:
    return chance > 0 and rng.random() < chance


def _box(corner: Cell, along: int, length: int, across: int, width: int) -> Box:
    """Return the box that reaches from a corner in two headings, which are at right angles."""
    y, x = divmod(corner + _HALF, _ROW)
    if along % 2:
        along, length, across, width = across, width, along, length
    left = x - _HALF if across == 1 else x - _HALF - width + 1
    top = y if along else y - length + 1
    return left, top, left + width - 1, top + length - 1


def cells_in(box: Box) -> list[Cell]:
    left, top, right, bottom = box
    columns = range(left, right + 1)
    return [row + x for row in range(top * _ROW, bottom * _ROW + 1, _ROW) for x in columns]


def corners(box: Box) -> list[Cell]:
    """Return the corners clockwise from the top left."""
    left, top, right, bottom = box
    return [top * _ROW + left, top * _ROW + right, bottom * _ROW + right, bottom * _ROW + left]


def foyer(rng: Random, entry: Cell, heading: int) -> list[Box]:
    """Draw a large hall that one enters at this cell with this heading."""
    width, depth, right = rng.randint(*_FOYER), rng.randint(*_FOYER), (heading + 1) % 4
    return [_box(entry - rng.randrange(width) * DELTAS[right], heading, depth, right, width)]


def room(settings: WorldSettings, rng: Random, entry: Cell, heading: int) -> list[Box]:
    """Draw a room that one enters at this cell with this heading. A second box is its wing."""
    below, right = rng.randrange, (heading + 1) % 4
    is_hall = settings.halls and rng.random() < settings.halls
    least, most = settings.hall_size if is_hall else settings.room_size
    width, depth = least + below(most - least + 1), least + below(most - least + 1)
    corner = entry - below(width) * DELTAS[right]
    if not (settings.l_shapes and rng.random() < settings.l_shapes):
        return [_box(corner, heading, depth, right, width)]
    side, depth = rng.choice((right, right ^ 2)), depth + 2
    wing = corner + (depth - 1) * DELTAS[heading] + (width if side == right else -1) * DELTAS[right]
    return [
        _box(corner, heading, depth, right, width),
        _box(wing, side, 3 + below(2), heading ^ 2, depth // 2),
    ]


def corridor(
    rng: Random, entry: Cell, heading: int, wide: bool, doors: int = 0, from_end: bool = False
) -> list[Box]:
    """Draw a corridor, which may have a branch, or else is as long as a row of so many doors."""
    below = rng.randrange
    width = rng.choice((2, 2, 3)) if wide else 1
    length = max(doors * PITCH - 1, 3 * width) if doors else 3 + 2 * width + below(5)
    straight_on = from_end or rng.random() < 0.5
    side = (heading + 1 + 2 * below(2)) % 4
    along, branch = (heading, side) if straight_on else (side, heading)
    if not straight_on:  # it passes the doorway
        entry -= below(length if doors else 3) * DELTAS[along]
    elif wide:
        entry -= below(width) * DELTAS[branch]
    boxes = [_box(entry, along, length, branch, width)]
    if not doors and rng.random() < 0.6:  # a corner or a junction
        fork = entry + (length - 1, 3 + below(length - 3))[below(2)] * DELTAS[along]
        boxes.append(_box(fork + width * DELTAS[branch], branch, 3 + below(4), along ^ 2, width))
    return boxes


def wing(rng: Random, entry: Cell, heading: int, doors: int) -> list[Box]:
    """Draw a wide corridor for so many doors. It may bend, by a cell after every second door."""
    width, side = rng.choice((2, 3)), (heading + 1 + 2 * rng.randrange(2)) % 4
    straight = rng.randint(2, doors - 2) if happens(_BENDS, rng) else doors
    boxes = []
    for part in (straight, *[2] * ((doors - straight) // 2)):
        boxes.append(_box(entry, heading, part * WING_PITCH, side, width))
        entry += part * WING_PITCH * DELTAS[heading] + DELTAS[side]
    return boxes


def numbered_rooms(
    boxes: list[Box], pitch: int, rng: Random
) -> Iterator[tuple[int, Cell, int, Box]]:
    """Yield the rooms along one side or both of a long corridor, with odd numbers facing even.

    Each comes as its number from 0, its doorway, the heading that leads into it, and its box.
    """
    sides = rng.choice(((0,), (1,), (0, 1), (0, 1), (0, 1)))
    pairs = (pair for box in sorted(boxes) for pair in _facing_rooms(box, pitch))
    for n, pair in enumerate(pairs):
        yield from ((2 * n + side, *pair[side]) for side in sides)


def _facing_rooms(box: Box, pitch: int) -> Iterator[list[tuple[Cell, int, Box]]]:
    width, height = box[2] - box[0] + 1, box[3] - box[1] + 1
    along, across, length, breadth = (
        (1, 2, width, height) if width > height else (2, 1, height, width)
    )
    origin = corners(box)[0] + (pitch - PITCH) // 2 * DELTAS[along]
    for n in range((length + 1) // pitch):
        pair = []
        for inward, offset in ((across ^ 2, -1), (across, breadth)):
            wall = origin + offset * DELTAS[across] + n * pitch * DELTAS[along]
            inside = _box(wall + DELTAS[inward], along, _NUMBERED_WIDTH, inward, _NUMBERED_DEPTH)
            pair.append((wall + DELTAS[along], inward, inside))
        yield pair


def obstacles(settings: WorldSettings, rng: Random, box: Box) -> list[Cell]:
    """Draw the cells of a room's pillars or of its partition, if any. One can walk round them."""
    width, height = box[2] - box[0] + 1, box[3] - box[1] + 1
    origin, least = corners(box)[0], min(width, height)
    if least >= 3 and happens(settings.pillars, rng):
        if least >= 7:
            return corners((box[0] + 2, box[1] + 2, box[2] - 2, box[3] - 2))
        return [origin + rng.randrange(1, width - 1) + rng.randrange(1, height - 1) * _ROW]
    if least >= 3 and max(width, height) >= 5 and happens(settings.partitions, rng):
        along, across, length = (1, _ROW, width) if width > height else (_ROW, 1, height)
        first = origin + rng.randrange(2, length - 2) * along
        cut = [first + n * across for n in range(least)]
        gap = 1 if least < 5 else 2
        return rng.choice((cut[gap:], cut[:-gap]))
    return []
