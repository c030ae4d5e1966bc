"""A game as a picture, seen from above, with the last turn's words below it."""

import heapq
import io
import math
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw
from PIL.PngImagePlugin import PngInfo

from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import picture_mark, sealed
from jointnlg.render.labels import LEADING, Point, Rectangle, Space, around, extent, font, wrap
from jointnlg.render.text import Turn
from jointnlg.tasks.navigation import Game
from jointnlg.world.grid import (
    BUTTON,
    DELTAS,
    STAIRS,
    Cell,
    Pose,
    World,
    cell_at,
    floor_of,
    position,
)

WIDTH, HEIGHT = 800, 560  # of every frame; a still picture grows from this as it needs
_LEGIBLE_CELL, _LARGEST_GROWTH = 26, 2.5  # it grows until a cell has so many pixels, or so far
_TITLE = 22  # pixels for the name above a floor
_CAPTION, _MARGIN, _LARGEST_CELL = 96, 20, 64
_FINE = 2  # it is drawn at this size and shrunk, which smooths the edges
_PAPER, _INK, _WALL, _FAINT = "#fbfaf7", "#22262b", "#4a515a", "#565e67"
_FOLLOWER, _GOAL, _ALARM, _DOOR, _THING = "#0072b2", "#e69f00", "#d55e00", "#8a5a2b", "#5d7f6b"
_ROOMS = ("#e7eef6", "#f5ecdc", "#e6f1e6", "#f3e6ee", "#ece9f7", "#e2f1f2")
_CORRIDOR, _WAY = "#ecebe7", "#7db8dc"
_FLOORINGS = {
    "blue": "#b7d0ef", "brick": "#e3b3a3", "concrete": "#d9d9d6", "flower": "#f3c6dc",
    "grass": "#bfe0b0", "gravel": "#a9adb3", "wood": "#d9bd94", "yellow": "#f1e39b",
}  # fmt: skip
# Signs are outlines whose corners lie so many cells north and east of a cell's middle.
_STAIRS_SIGN = [[(-0.3, x), (x + 0.2, x), (x + 0.2, 0.3), (-0.3, 0.3)] for x in (-0.3, -0.1, 0.1)]
_LIFT_SIGN = [[(0.06 * way, -0.22), (0.32 * way, 0.0), (0.06 * way, 0.22)] for way in (1, -1)]
_CAPTION_SIZES = (15, 12, 10)  # of the font; a frame takes the first at which the words fit
_SPOTS_TRIED = 40  # cells on which a room's name may be centred
_SMALLEST_LABELLED_CELL = 8  # pixels
_SIDES = [(0, 1), (0, -1), (1, 0), (-1, 0), *product((0.6, -0.6, 1, -1), (1, -1))]


class _Label(NamedTuple):
    lines: list[str]
    size: int  # of the font
    part: Rectangle


class _Layout:
    """The floors stand in rows, lowest first, in as many columns as make the cells largest."""

    def __init__(self, world: World, still: bool) -> None:
        bounds = []  # of each floor: the least x and y, and the cells across and down
        for _, cells in groupby(sorted(world.area_of), floor_of):
            xs, ys = zip(*map(position, cells), strict=True)
            bounds.append((min(xs), min(ys), max(xs) - min(xs) + 1, max(ys) - min(ys) + 1))
        across, down = max(each[2] for each in bounds), max(each[3] for each in bounds)
        floors, margin = len(bounds), _FINE * _MARGIN
        title = _FINE * _TITLE * (floors > 1)
        width, height = _FINE * WIDTH, _FINE * (HEIGHT - _CAPTION)

        def fit(columns: int) -> float:
            wide = width / columns - 2 * margin
            high = (height - margin) / math.ceil(floors / columns) - margin - title
            return max(min(wide / across, high / down, _FINE * _LARGEST_CELL), 0.01)

        columns = max(range(floors, 0, -1), key=fit)
        size = fit(columns)
        if still:
            size = max(size, min(_FINE * _LEGIBLE_CELL, _LARGEST_GROWTH * size))
        pitch = across * size + 2 * margin, down * size + margin + title
        used = columns * pitch[0], math.ceil(floors / columns) * pitch[1] + margin
        if still:
            width = max(width, _FINE * round(used[0] / _FINE))
            height = max(height, _FINE * round(used[1] / _FINE))
        left, top = (width - used[0]) / 2 + margin, (height - used[1]) / 2 + margin + title
        self.size, self.extent, self.floor_width = size, (width, height), across * size  # in pixels
        self.corners = [
            (left + n % columns * pitch[0], top + n // columns * pitch[1]) for n in range(floors)
        ]
        self.origins = [  # the middle of each floor's cell 0,0
            (x - (west - 0.5) * size, y - (north - 0.5) * size)
            for (x, y), (west, north, _, _) in zip(self.corners, bounds, strict=True)
        ]


class _Canvas:
    def __init__(self, world: World, still: bool) -> None:
        if type(world) is not World:
            raise SettingsError(
                "a dialogue in a floor plan has no frames. `instruct --picture` draws a way in it."
            )
        self.world = world
        self.layout = _Layout(self.world, still)
        self.size = self.layout.size
        self.image = Image.new("RGB", self.layout.extent, _PAPER)
        self.pen = ImageDraw.Draw(self.image)
        edge = 3 * _FINE
        self.space = Space((edge, edge, self.image.width - edge, self.image.height - edge))

    def at(self, cell: Cell, heading: int = 0, ahead: float = 0, right: float = 0) -> Point:
        """Return the point that lies so many cells ahead and to the right of a cell's middle."""
        (x, y), (dx, dy) = position(cell), position(DELTAS[heading])
        (left, top), size = self.layout.origins[floor_of(cell)], self.size
        return left + (x + ahead * dx - right * dy) * size, top + (
            y + ahead * dy + right * dx
        ) * size

    def shape(
        self, cell: Cell, heading: int, corners: Sequence[Point], colour: str, edge: str = ""
    ) -> None:
        points = [self.at(cell, heading, *corner) for corner in corners]
        self.pen.polygon(points, colour, edge or None, _FINE)

    def box(
        self,
        cell: Cell,
        heading: int,
        back: float,
        front: float,
        half: float,
        colour: str,
        edge: str = "",
    ) -> None:
        corners = [(back, -half), (front, -half), (front, half), (back, half)]
        self.shape(cell, heading, corners, colour, edge)

    def dot(self, cell: Cell, radius: float, colour: str) -> None:
        self.pen.ellipse(
            [self.at(cell, 0, radius, -radius), self.at(cell, 0, -radius, radius)], colour
        )

    def building(self, now: World) -> None:
        """Draw the floors and the walls, with the alarms and the closed doors of ``now``."""
        world = self.world
        for index, cells in enumerate(world.cells_of):
            is_room = cells and (area := world.area(cells[0])).kind == "room" and not area.hallway
            colour = _ROOMS[index % len(_ROOMS)] if is_room else _CORRIDOR
            for _, group in groupby(enumerate(cells), lambda each: each[1] - each[0]):
                row = [cell for _, cell in group]  # cells side by side are drawn as one box
                self.box(row[0], 1, -0.5, len(row) - 0.5, 0.5, colour)
        for (one, other), hall in world.halls.items():
            self.box(
                one, DELTAS.index(other - one), 0.1, 0.9, 0.2, _FLOORINGS.get(hall.floor, _PAPER)
            )
        for cell in now.alarms:
            self.box(cell, 0, -0.42, 0.42, 0.42, "#fbd9c2", _ALARM)
            for start in (-0.42, -0.06, 0.3):
                self.box(cell, 0, start, start + 0.12, 0.42, _ALARM)
        for cell in world.area_of:
            for heading in range(4):
                if world.step(cell, heading) is None:
                    self.box(cell, heading, 0.45, 0.55, 0.55, _WALL)
        for cell in world.doorways:
            through = int(world.step(cell, 0) is None)
            if cell not in now.area_of:
                self.box(cell, through, -0.14, 0.14, 0.45, _DOOR)
            for side in (through + 1, (through + 3) % 4):  # the jambs
                self.box(cell, side, 0.28, 0.5, 0.06, _WALL)

    def furniture(self) -> None:
        world = self.world
        for cell in world.landmarks:
            self.dot(cell, 0.16, _THING)
        for cell, link in world.connections.items():
            self.box(cell, 0, -0.4, 0.4, 0.4, _PAPER, _INK)
            for outline in _STAIRS_SIGN if link.kind == STAIRS else _LIFT_SIGN:
                self.shape(cell, 0, outline, _INK)
        for cell, control in world.controls.items():
            if control.noun == BUTTON:
                self.box(cell, control.wall, 0.16, 0.44, 0.22, control.colour, _INK)

    def goal(self, cell: Cell) -> None:
        star = [
            (
                (0.42, 0.18)[n % 2] * np.cos(n * np.pi / 5),
                (0.42, 0.18)[n % 2] * np.sin(n * np.pi / 5),
            )
            for n in range(10)
        ]
        self.shape(cell, 0, star, _GOAL, _INK)

    def way(self, trail: Sequence[Pose]) -> None:
        for _, poses in groupby(trail, lambda pose: floor_of(pose.cell)):
            if len(points := [self.at(pose.cell) for pose in poses]) > 1:
                self.pen.line(points, _WAY, round(self.size / 8) + 1, "curve")

    def follower(self, pose: Pose) -> None:
        arrow = [(0.38, 0.0), (-0.3, 0.3), (-0.12, 0.0), (-0.3, -0.3)]
        self.shape(*pose, arrow, _FOLLOWER, _PAPER)

    def labels(self, trail: Sequence[Pose], ends: Sequence[Cell]) -> None:
        """Name the floors, the rooms and the landmarks. A name that has no space is left out."""
        world = self.world
        for name, (x, y) in zip(world.floor_names, self.layout.corners, strict=False):
            self.write(self.title_spots(world.spelling(name), (x, y)), _INK)
        if self.size < _FINE * _SMALLEST_LABELLED_CELL:
            return
        large = {*ends, *world.connections, *world.controls}
        widths = {
            cell: self.size * (0.84 if cell in large else 0.36)
            for cell in (*world.landmarks, *large)
        }
        for cell, width in widths.items():
            self.space.take(around(self.at(cell), width, width))
        walked = {pose.cell for pose in trail}
        busy = {*widths, *walked, *(cell + DELTAS[2] for cell in world.landmarks)}
        for index, area in enumerate(world.areas):
            if area.name:
                self.write(self.room_spots(world.spelling(area.name), index, busy), _INK)
        for cell in sorted(world.landmarks, key=lambda cell: cell not in large):
            name = world.spelling(world.landmarks[cell].name)
            if link := world.connections.get(cell):
                name += "↑" if link.below is None else "↓" if link.above is None else "↕"
            self.write(self.landmark_spots(name, cell, widths[cell], walked), _FAINT)

    def write(self, spots: Iterable[_Label], colour: str) -> None:
        """Write a label at the first of its possible spots that is free."""
        for lines, size, part in spots:
            if self.space.is_free(part):
                self.space.take((part[0] - size / 3, part[1], part[2] + size / 3, part[3]))
                for n, line in enumerate(lines):
                    point = (part[0] + part[2]) / 2, part[1] + (n + 0.5) * size * LEADING
                    self.pen.text(
                        point,
                        line,
                        colour,
                        font(size),
                        "mm",
                        stroke_width=_FINE,
                        stroke_fill=_PAPER,
                    )
                return

    def title_spots(self, name: str, corner: Point) -> Iterator[_Label]:
        for size in range(_FINE * 14, _FINE * 6, -_FINE):
            width, height = extent([name], size)
            if width <= self.layout.floor_width or size <= _FINE * 9:
                x, y = corner[0], corner[1] - 5 * _FINE
                yield _Label([name], size, (x, y - height, x + width, y))

    def room_spots(self, name: str, index: int, busy: Set[Cell]) -> Iterator[_Label]:
        """Yield spots within the room that cover no busy cell, then any within it, then any."""
        cells, middle = self.world.cells_of[index], self.world.middle(index)
        xs = [position(cell)[0] for cell in cells]
        near = heapq.nsmallest(_SPOTS_TRIED, cells, key=lambda c: math.hypot(*position(c - middle)))
        wide, inside = (max(xs) - min(xs) + 0.8) * self.size, {*cells}
        for allowed, sizes in ((inside - busy, (12, 10)), (inside, (12, 10, 9, 8)), (None, (9, 8))):
            for size, share in product((_FINE * each for each in sizes), (1, 0.5)):
                width, height = extent(lines := wrap(name, size, share * wide), size)
                if allowed is not None and width > wide:
                    continue
                for cell, (north, east) in product(near, product((0, 0.5), repeat=2)):
                    covered = self.covered(cell, east, -north, width, height)
                    if allowed is None or allowed.issuperset(covered):
                        yield _Label(
                            lines, size, around(self.at(cell, 0, north, east), width, height)
                        )

    def covered(
        self, cell: Cell, x: float, y: float, width: float, height: float
    ) -> Iterator[Cell]:
        """Yield the cells under a label that is centred x and y cells off this one."""
        columns, rows = (
            range(
                round(centre - pixels / self.size / 2), round(centre + pixels / self.size / 2) + 1
            )
            for centre, pixels in ((x, width), (y, height))
        )
        return (cell + cell_at(*offset) for offset in product(columns, rows))

    def landmark_spots(
        self, name: str, cell: Cell, sign: float, walked: Set[Cell]
    ) -> Iterator[_Label]:
        """Yield spots that touch the landmark's sign, and first those that cross no wall or way."""
        x, y = self.at(cell)
        for clear, size in ((True, _FINE * 9), (False, _FINE * 9), (False, _FINE * 8)):
            for wide in (4 * self.size, 0):
                width, height = extent(lines := wrap(name, size, wide), size)
                across, down = (sign + width) / 2 + _FINE, (sign + height) / 2 + 1
                for east, south in _SIDES:
                    dx, dy = east * across, south * down
                    under = self.covered(cell, dx / self.size, dy / self.size, width, height)
                    if not clear or all(
                        c == cell or (c in self.world.area_of and c not in walked) for c in under
                    ):
                        yield _Label(lines, size, around((x + dx, y + dy), width, height))


def _with_caption(plan: Image.Image, words: str, outcome: str, still: bool) -> Image.Image:
    """A still picture grows to hold all the words. In a frame they shrink, and then are cut."""
    margin, height = _FINE * _MARGIN, _FINE * _CAPTION
    for size in (_FINE * each for each in _CAPTION_SIZES):
        pitch, lines = (
            size * 5 // 3,
            wrap(words if still else words[:2000], size, plan.width - 2 * margin),
        )
        fitting = (height - margin) // pitch - bool(outcome)
        if still or len(lines) <= fitting:
            break
    else:
        lines[fitting - 1 :] = [f"{lines[fitting - 1].rpartition(' ')[0]} ..."]
    height = max(height, margin + pitch * (len(lines) + bool(outcome)))
    image = Image.new("RGB", (plan.width, plan.height + height), _INK)
    image.paste(plan)
    for row, text in enumerate([*lines, outcome]):
        point, colour = (
            (margin, plan.height + 12 * _FINE + pitch * row),
            "#ffffff" if row < len(lines) else "#9fcbe8",
        )
        ImageDraw.Draw(image).text(point, text, colour, font(size))
    return image


def draw_game(
    game: Game, turn: Turn | None, trail: Sequence[Pose] = (), still: bool = False
) -> Image.Image:
    """Draw a frame of WIDTH by HEIGHT pixels, or a ``still`` that grows for its map and words."""
    task = game.task
    canvas = _Canvas(task.world, still)
    canvas.building(game.world)
    canvas.way(trail)
    canvas.furniture()
    canvas.goal(task.goal)
    canvas.labels(trail if still else (), (task.goal, task.start.cell))  # in frames they stay put
    canvas.follower(game.tripped or game.pose)
    outcome = f"The follower {turn.outcome}." if turn and turn.reactions else ""
    return _with_caption(canvas.image, turn.words if turn else "", outcome, still).reduce(_FINE)


def draw_world(world: World) -> Image.Image:
    canvas = _Canvas(world, still=True)
    canvas.building(world)
    canvas.furniture()
    canvas.labels((), ())
    return canvas.image.reduce(_FINE)


def as_array(picture: Image.Image) -> NDArray[np.uint8]:
    return np.array(picture)


def as_png(picture: Image.Image) -> bytes:
    file, metadata = io.BytesIO(), PngInfo()
    metadata.add_text("Software", picture_mark("picture"))
    picture.save(file, "PNG", pnginfo=metadata)
    return sealed(file.getvalue(), "picture")


def as_gif(frames: Sequence[tuple[Image.Image, int]]) -> bytes:
    """Each frame comes with its milliseconds. One palette keeps the file small and steady."""
    sample = Image.new("RGB", (WIDTH, 2 * HEIGHT))
    sample.paste(frames[0][0])
    sample.paste(frames[-1][0], (0, HEIGHT))
    palette, file = sample.quantize(255), io.BytesIO()
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each, _ in frames)
    durations = [time for _, time in frames]
    first.save(
        file,
        "GIF",
        save_all=True,
        append_images=rest,
        duration=durations,
        loop=0,
        comment=picture_mark("animation"),
    )
    return sealed(file.getvalue(), "animation")
