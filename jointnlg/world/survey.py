"""A world as a person takes it in: corridors to follow, rooms to cross, and things to name.

The speaker and the follower know a world only through a survey of it. Grids and floor plans each
have their own, and both count lengths in steps and directions from the way that one faces.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence, Set
from functools import singledispatch
from math import hypot
from typing import NamedTuple

from jointnlg.world.grid import TURNS, Area, Cell, Pose, World

DOORWAY = "doorway"
OPENING = "<opening>"  # a way into another area that has no door, and that is never named itself
JUNCTION, CORNER = FORKS = ("junction", "corner")
AHEAD, RIGHT, BEHIND, LEFT = range(4)  # the bearings, in quarter turns clockwise
SLIGHT, SHARP = 55, 120  # degrees, below and above which a turn is no plain one
_KEPT = 20_000  # outlooks of one world


class VisibleObject(NamedTuple):
    """A doorway, an opening, a landmark, or a junction or corner. Lengths are in steps."""

    noun: str
    cell: Cell
    bearing: int  # where it lies; for a doorway, the wall that it is in
    distance: int  # to walk
    forward: int  # how far ahead it lies, which in a corridor is along it; negative behind
    right: int  # how far to the right it lies; negative to the left
    seen: bool = True  # False if one has to turn round to find it
    onward: bool = True  # it is reached by going on
    after: Cell | None = None  # the cell beyond a doorway or an opening
    beyond: Area | None = None  # the area of that cell
    been_there: bool = False  # that area has been visited
    is_inner: bool = False  # a doorway in a partition, with the same area on both sides

    @property
    def lean(self) -> str | None:
        """The side of the straight way on which it lies, or None if it lies on that way."""
        return "right" if self.right > 0 else "left" if self.right else None

    @property
    def is_squarely_there(self) -> bool:
        """Tell whether it lies within 45 degrees of its bearing, which a door's wall need not."""
        along, across = abs(self.forward), abs(self.right)
        return along <= across if self.bearing % 2 else across <= along

    @property
    def range(self) -> float:
        """How far away it looks."""
        return hypot(self.forward, self.right)


class Turn(NamedTuple):
    """A way that one can turn to."""

    bearing: int
    angle: int  # in degrees, positive to the right
    moves: str

    @property
    def sharpness(self) -> str:
        size = abs(self.angle)
        return "slight" if size < SLIGHT else "sharp" if size > SHARP else "plain"


QUARTERS = tuple(map(Turn, range(4), (0, 90, 180, -90), TURNS))


class Outlook(NamedTuple):
    """All that can be seen from one pose, whoever stands there."""

    sights: Sequence[VisibleObject]  # nearest first
    corridor: Sequence[Cell] = ()  # its cells ahead, as far as its end or a corner
    straight: int = 0  # how many of those lie before it bends
    turnings: Mapping[int, Sequence[Turn]] = {}  # by the steps to each junction or corner
    detour: Sequence[str] = ()  # the moves of each step, if the way leads round something
    last_fork: int | None = None  # the steps to the middle of a wide one that ends the corridor
    hidden: Set[str] = frozenset()  # the landmarks and rooms' signs that this room's walls hide


class Stretch(NamedTuple):
    """A turn, and the part of a route that goes straight on after it."""

    turn: Turn
    steps: int
    end: Pose
    doorway: Cell | None = None  # that it ends by passing through
    at_fork: bool = False  # it ends where the route turns, at a junction or a corner


class Survey(ABC):
    """Tells what is seen in one world, and how to get to it."""

    abreast = 0  # A door that is at most so many steps ahead may be taken to be level with one.

    def __init__(self, world: World) -> None:
        self.world = world
        self._outlooks: dict[Pose, Outlook] = {}

    def outlook(self, pose: Pose) -> Outlook:
        if (found := self._outlooks.get(pose)) is None:
            if len(self._outlooks) >= _KEPT:
                self._outlooks.clear()
            found = self._outlooks[pose] = self._look(pose)
        return found

    def inside(self, pose: Pose) -> Cell:
        """Return a cell of the area that one sees. From a doorway, it is the one that is faced."""
        world = self.world
        return world.walk(pose, "F").cell if pose.cell in world.doorways else pose.cell

    def turns(self, pose: Pose) -> Sequence[Turn]:
        """Return the ways that one can turn to here, besides a plain quarter or half turn."""
        return ()

    @abstractmethod
    def _look(self, pose: Pose) -> Outlook: ...

    @abstractmethod
    def stretch(self, pose: Pose, distances: Mapping[Cell, float]) -> Stretch:
        """Return how the way to distance 0 begins, as a person would walk it."""

    @abstractmethod
    def way_to(self, pose: Pose, sight: VisibleObject, avoid: Set[Cell]) -> str:
        """Return the moves onto a thing in view, and facing through it if it is a doorway."""


@singledispatch
def make_survey(world: World) -> Survey:
    """Each kind of world registers its own survey here."""
    raise NotImplementedError


def survey_of(world: World) -> Survey:
    if "survey" not in world.memo:
        world.memo["survey"] = make_survey(world)
    found: Survey = world.memo["survey"]
    return found
