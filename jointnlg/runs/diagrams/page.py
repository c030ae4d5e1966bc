"""A page of boxes, arrows and text, measured in inches from its top left corner."""

from typing import Any, NamedTuple

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from jointnlg.core.plotting import plain

WIDTH = 7.0  # of the text on a printed page
LINE = 0.125  # the height of a line of text
Point = tuple[float, float]


class Box(NamedTuple):
    """A rectangle, by the middle of its top edge and its size."""

    x: float
    y: float
    width: float
    height: float

    def at(self, across: float, down: float) -> Point:
        """Return a point of the box: (0, 0) is its top left corner, and (1, 1) the opposite one."""
        return self.x + (across - 0.5) * self.width, self.y + down * self.height


class Page:
    def __init__(self, title: str) -> None:
        self._figure = Figure()
        self._axes = self._figure.add_axes((0, 0, 1, 1))
        self._axes.set_axis_off()
        self.text((WIDTH / 2, 0.18), title, size=10, weight="bold")

    def text(self, point: Point, text: str, **style: Any) -> None:
        usual: dict[str, Any] = {"size": 7, "ha": "center", "va": "center", "zorder": 4}
        self._axes.text(*point, plain(text), **usual | style)

    def box(self, box: Box, **style: Any) -> None:
        usual: dict[str, Any] = {"facecolor": "white", "linewidth": 0.7, "zorder": 3}
        shape = "round,pad=0,rounding_size=0.05"
        self._axes.add_artist(FancyBboxPatch(box.at(0, 0), *box[2:], shape, **usual | style))

    def arrow(self, start: Point, end: Point, bend: float = 0, **style: Any) -> None:
        usual: dict[str, Any] = {"arrowstyle": "-|>", "color": "0.2", "linewidth": 0.7}
        usual |= {"mutation_scale": 7, "shrinkA": 0, "shrinkB": 0}
        curve = f"arc3,rad={bend}"
        self._axes.add_artist(FancyArrowPatch(start, end, connectionstyle=curve, **usual | style))

    def finished(self, bottom: float, *caption: str) -> Figure:
        """Write the lines of a caption below what is drawn, and cut the page off under them."""
        for number, line in enumerate(caption):
            self.text((WIDTH / 2, bottom + 0.22 + number * LINE), line, color="0.25")
        height = bottom + 0.28 + len(caption) * LINE
        self._figure.set_size_inches(WIDTH, height)
        self._axes.set(xlim=(0, WIDTH), ylim=(height, 0))
        return self._figure
