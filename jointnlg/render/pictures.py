"""A game as a picture, seen from above, with the last turn's words below it."""

import io
import textwrap
from collections.abc import Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from jointnlg.game.navigation import Game
from jointnlg.render.text import Turn
from jointnlg.world.grid import BUTTON, DELTAS, Cell, Pose, position

WIDTH, HEIGHT = 800, 560
_CAPTION, _MARGIN, _LARGEST_CELL = 96, 20, 64
_FINE = 2  # it is drawn at this size and shrunk, which smooths the edges
_PAPER, _INK, _WALL, _FAINT = "#fbfaf7", "#22262b", "#4a515a", "#6f7780"
_FOLLOWER, _GOAL, _ALARM, _DOOR, _THING = "#0072b2", "#e69f00", "#d55e00", "#8a5a2b", "#5d7f6b"
_ROOMS = ("#e7eef6", "#f5ecdc", "#e6f1e6", "#f3e6ee", "#ece9f7", "#e2f1f2")
_CORRIDOR = "#ecebe7"
_FLOORS = {
    "blue": "#b7d0ef", "brick": "#e3b3a3", "concrete": "#d9d9d6", "flower": "#f3c6dc",
    "grass": "#bfe0b0", "gravel": "#a9adb3", "wood": "#d9bd94", "yellow": "#f1e39b",
}  # fmt: skip
Point = tuple[float, float]


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    """Load matplotlib's font, which has accents and is the same on every machine."""
    spec = find_spec("matplotlib")
    assert spec
    assert spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)


class _Canvas:
    def __init__(self, game: Game) -> None:
        self.game, self.world = game, game.task.world
        self.image = Image.new("RGB", (_FINE * WIDTH, _FINE * HEIGHT), _PAPER)
        self.pen = ImageDraw.Draw(self.image)
        xs, ys = zip(*map(position, self.world.area_of), strict=True)
        room = WIDTH - 2 * _MARGIN, HEIGHT - _CAPTION - 2 * _MARGIN
        fits = room[0] / (max(xs) - min(xs) + 1), room[1] / (max(ys) - min(ys) + 1)
        self.size = _FINE * min(*fits, _LARGEST_CELL)
        self._middle = (min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2

    def at(self, cell: Cell, heading: int = 0, ahead: float = 0, right: float = 0) -> Point:
        """Return the point that lies so many cells ahead and to the right of a cell's middle."""
        (x, y), (dx, dy) = position(cell), position(DELTAS[heading])
        east, south = x + ahead * dx - right * dy, y + ahead * dy + right * dx
        return (
            _FINE * WIDTH / 2 + (east - self._middle[0]) * self.size,
            _FINE * (HEIGHT - _CAPTION) / 2 + (south - self._middle[1]) * self.size,
        )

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

    def label(self, point: Point, text: str, size: int, colour: str) -> None:
        if self.size >= 10 * _FINE:
            font = _font(_FINE * size)
            self.pen.text(
                point, text[:30], colour, font, "mm", stroke_width=_FINE, stroke_fill=_PAPER
            )

    def building(self) -> None:
        world = self.world
        for cell, index in world.area_of.items():
            room = world.area(cell).kind == "room"
            self.box(cell, 0, -0.5, 0.5, 0.5, _ROOMS[index % len(_ROOMS)] if room else _CORRIDOR)
        for (one, other), hall in world.halls.items():
            self.box(one, DELTAS.index(other - one), 0.1, 0.9, 0.2, _FLOORS.get(hall.floor, _PAPER))
        for cell in self.game.world.alarms:
            self.box(cell, 0, -0.42, 0.42, 0.42, "#fbd9c2", _ALARM)
            for start in (-0.42, -0.06, 0.3):
                self.box(cell, 0, start, start + 0.12, 0.42, _ALARM)
        for cell in world.area_of:
            for heading in range(4):
                if world.step(cell, heading) is None:
                    self.box(cell, heading, 0.45, 0.55, 0.55, _WALL)
        for cell in world.doorways - self.game.world.area_of.keys():
            self.box(cell, world.step(cell, 0) is None, -0.14, 0.14, 0.45, _DOOR)

    def furniture(self) -> None:
        world, goal = self.world, self.game.task.goal
        for cell in world.landmarks:
            self.dot(cell, 0.16, _THING)
        for cell, control in world.controls.items():
            if control.noun == BUTTON:
                self.box(cell, control.wall, 0.16, 0.44, 0.22, control.colour, _INK)
        star = [
            (
                (0.42, 0.18)[n % 2] * np.cos(n * np.pi / 5),
                (0.42, 0.18)[n % 2] * np.sin(n * np.pi / 5),
            )
            for n in range(10)
        ]
        self.shape(goal, 0, star, _GOAL, _INK)
        for cell, landmark in world.landmarks.items():
            self.label(self.at(cell, 0, -0.42), landmark.name, 9, _FAINT)
        for index, area in enumerate(world.areas):
            if area.name:
                top = self.at(world.cells_of[index][0], 0, 0.5)[1]
                self.label((self.at(world.middle(index))[0], top - 8 * _FINE), area.name, 12, _INK)

    def follower(self, trail: Sequence[Pose]) -> None:
        if len(trail) > 1:
            points = [self.at(pose.cell) for pose in trail]
            self.pen.line(points, "#7db8dc", round(self.size / 8) + 1, "curve")
        cell, heading = self.game.tripped or self.game.pose
        arrow = [(0.38, 0.0), (-0.3, 0.3), (-0.12, 0.0), (-0.3, -0.3)]
        self.shape(cell, heading, arrow, _FOLLOWER, _PAPER)

    def caption(self, words: str, outcome: str) -> None:
        top, left = _FINE * (HEIGHT - _CAPTION), _FINE * _MARGIN
        self.pen.rectangle((0, top, *self.image.size), _INK)
        lines = textwrap.wrap(words[:1000], 88, max_lines=3 - bool(outcome), placeholder=" ...")
        for row, text in enumerate([*lines, outcome]):
            colour = "#ffffff" if row < len(lines) else "#9fcbe8"
            self.pen.text((left, top + _FINE * (12 + 25 * row)), text, colour, _font(_FINE * 15))


def draw_game(game: Game, turn: Turn | None, trail: Sequence[Pose] = ()) -> Image.Image:
    canvas = _Canvas(game)
    canvas.building()
    canvas.furniture()
    canvas.follower(trail)
    outcome = f"The follower {turn.outcome}." if turn and turn.reactions else ""
    canvas.caption(turn.words if turn else "", outcome)
    return canvas.image.reduce(_FINE)


def as_array(picture: Image.Image) -> NDArray[np.uint8]:
    return np.array(picture)


def as_png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PNG")
    return file.getvalue()


def as_gif(frames: Sequence[tuple[Image.Image, int]]) -> bytes:
    """Each frame comes with its milliseconds. One palette keeps the file small and steady."""
    sample = Image.new("RGB", (WIDTH, 2 * HEIGHT))
    sample.paste(frames[0][0])
    sample.paste(frames[-1][0], (0, HEIGHT))
    palette, file = sample.quantize(255), io.BytesIO()
    first, *rest = (each.quantize(palette=palette, dither=Image.Dither.NONE) for each, _ in frames)
    durations = [time for _, time in frames]
    first.save(file, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
