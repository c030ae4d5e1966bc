"""A floor plan in metres, with x to the east and y to the north.

The ``id`` of a space, a door or a landmark is its index in the plan.
"""

import math
from dataclasses import dataclass
from typing import Literal

from shapely import Geometry

XY = tuple[float, float]
Climb = Literal["stairs", "lift", "escalator", "ramp"]
Kind = Literal["room", "corridor", "area"] | Climb
CLIMBS: tuple[Climb, ...] = ("stairs", "lift", "escalator", "ramp")
CIRCULATION = ("corridor", "area")

_EQUATOR = 6_378_137.0  # the radius of WGS 84, in metres
_ECCENTRICITY_SQUARED = 0.00669438


@dataclass(frozen=True)
class Projection:
    """A flat map round one longitude and latitude."""

    longitude: float
    latitude: float

    @property
    def metres_per_degree(self) -> XY:
        """Along a parallel, and along a meridian."""
        latitude = math.radians(self.latitude)
        squeeze = 1 - _ECCENTRICITY_SQUARED * math.sin(latitude) ** 2
        east = _EQUATOR * math.cos(latitude) / math.sqrt(squeeze)
        north = _EQUATOR * (1 - _ECCENTRICITY_SQUARED) / squeeze**1.5
        return math.radians(east), math.radians(north)

    def to_metres(self, longitude: float, latitude: float) -> XY:
        east, north = self.metres_per_degree
        return (longitude - self.longitude) * east, (latitude - self.latitude) * north

    def to_degrees(self, x: float, y: float) -> XY:
        """Return the longitude and latitude, as the plan's file has them."""
        east, north = self.metres_per_degree
        return self.longitude + x / east, self.latitude + y / north


@dataclass(frozen=True)
class Level:
    """A floor of one building. The name and the building are empty where the file has none."""

    number: float
    name: str
    building: str


@dataclass(frozen=True)
class Space:
    """A piece of floor on one level. No two spaces of a level overlap."""

    id: int
    feature: int  # shared by the levels of a room, stairwell or lift that is drawn once for all
    kind: Kind
    level: float
    shape: Geometry  # one or more polygons, without the walls, pillars and spaces that lie in it
    names: tuple[str, ...]  # the one to say comes first
    ref: str  # the number on its door
    category: str  # such as "toilets", "female toilets" or "seminar room"
    private: bool
    wheelchair: bool
    walled: bool  # Two corridors or areas that are not walled are open to each other.
    level_name: str
    building: str

    @property
    def name(self) -> str:
        """The name to say, or else the number, or else nothing."""
        return self.names[0] if self.names else self.ref

    @property
    def label(self) -> str:
        """What a message calls it."""
        category = f" ({self.category})" * (self.category not in ("", self.kind))
        return self.name or f"the unnamed {self.kind}{category}"


@dataclass(frozen=True)
class Door:
    """A door or an opening, as a person sees it: a double door is one."""

    id: int
    level: float
    point: XY
    spaces: tuple[int, ...]  # the two that it joins, or one if it leads out of the plan
    width: float = 0.9
    has_leaf: bool = False
    private: bool = False
    wheelchair: bool = True
    entrance: str = ""  # "main", "yes" and so on, if the file calls it one
    names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Link:
    """A flight of stairs, an escalator, a ramp, or a lift's way from one stop to the next."""

    kind: Climb
    spaces: tuple[int, int]  # where it starts and ends
    line: tuple[XY, ...]  # seen from above, from its start to its end
    one_way: bool
    wheelchair: bool
    private: bool


@dataclass(frozen=True)
class Landmark:
    """A thing that the file draws as a point."""

    id: int
    level: float
    point: XY
    space: int
    names: tuple[str, ...]
    category: str


@dataclass(frozen=True)
class Problem:
    """Something untidy in the file, with its place as far as that is known."""

    text: str
    level: float | None = None
    point: XY | None = None


@dataclass(frozen=True)
class Plan:
    """One or more buildings."""

    source: str
    projection: Projection
    spaces: tuple[Space, ...]
    doors: tuple[Door, ...]
    links: tuple[Link, ...]
    landmarks: tuple[Landmark, ...]
    walls: tuple[tuple[float, Geometry], ...]  # drawn walls, pillars and voids, with their level
    problems: tuple[Problem, ...]

    @property
    def levels(self) -> list[Level]:
        found = {(space.level, space.level_name, space.building) for space in self.spaces}
        in_a_building = {(number, name) for number, name, building in found if building}
        found = {each for each in found if each[2] or each[:2] not in in_a_building}
        return [Level(*each) for each in sorted(found)]
