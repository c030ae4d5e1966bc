"""Sets text in a picture so that labels neither overlap each other nor leave their frame."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from itertools import product
from pathlib import Path

from PIL import ImageFont

Point = tuple[float, float]
Rectangle = tuple[float, float, float, float]  # left, top, right and bottom, in pixels
LEADING = 1.15  # the height of a line, by the size of its font
_TILE = 64  # pixels


@cache
def font(size: int) -> ImageFont.FreeTypeFont:
    """Load matplotlib's font, which has accents and is the same on every machine."""
    spec = find_spec("matplotlib")
    assert spec
    assert spec.origin
    return ImageFont.truetype(Path(spec.origin).parent / "mpl-data/fonts/ttf/DejaVuSans.ttf", size)


def wrap(text: str, size: int, width: float) -> list[str]:
    """Break the text at its line breaks, and between words where a line would be too wide."""
    lines: list[str] = []
    for paragraph in text.splitlines():
        for n, word in enumerate(paragraph.split()):
            if n and font(size).getlength(f"{lines[-1]} {word}") <= width:
                lines[-1] += f" {word}"
            else:
                lines.append(word)
    return lines


def extent(lines: list[str], size: int) -> Point:
    """Return the width and the height of these lines."""
    return max(map(font(size).getlength, lines)), len(lines) * size * LEADING


def around(point: Point, width: float, height: float) -> Rectangle:
    x, y = point
    return x - width / 2, y - height / 2, x + width / 2, y + height / 2


class Space:
    """A space is a frame with the parts of it that are taken, which are kept by tile."""

    def __init__(self, frame: Rectangle) -> None:
        self._frame = frame
        self._taken: dict[tuple[int, int], list[Rectangle]] = defaultdict(list)

    def take(self, part: Rectangle) -> None:
        for tile in _tiles(part):
            self._taken[tile].append(part)

    def is_free(self, part: Rectangle) -> bool:
        (west, north, east, south), frame = part, self._frame
        if west < frame[0] or north < frame[1] or east > frame[2] or south > frame[3]:
            return False
        return not any(
            west < right and left < east and north < bottom and top < south
            for tile in _tiles(part)
            for left, top, right, bottom in self._taken[tile]
        )


def _tiles(part: Rectangle) -> Iterator[tuple[int, int]]:
    left, top, right, bottom = (int(each // _TILE) for each in part)
    return product(range(left, right + 1), range(top, bottom + 1))
