"""Settings of generated worlds: their size and shape, and the spatial setting's n-grams."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from importlib.resources import files
from itertools import permutations
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from jointnlg.core.settings import Settings
from jointnlg.language.parsing import name_fault
from jointnlg.world.grid import LIFT, SAFE, STAIRS, World

CORRIDOR, FOYER = "corridor", "foyer"

# The default tables, which benchmarks/count_setting.py counts from the nouns of R2R's directions.
_COUNTED = json.loads(files(__package__).joinpath("setting.json").read_text("utf-8"))
FLOOR_NAMES = tuple(f"{n} floor" for n in ("ground", "first", "second", "third", "fourth", "fifth"))
WING_DOORS = (7, 22)  # on each side of a wing, which make it 30 to 100 metres long
PLAIN_STOREYS = 3  # a world with one floor numbers its rooms as if it were one of so many

# A user's own value for one of these settings turns off the defaults that would get in its way.
_GIVING_WAY: dict[str, dict[str, object]] = {
    "rooms": {"exact_rooms": True},
    "room_size": {"halls": 0.0, "l_shapes": 0.0, "long_corridor": 0.0, "foyers": 0.0},
    "landmarks_per_room": {"long_corridor": 0.0},
    "unigram": {"long_corridor": 0.0, "foyers": 0.0, "bigram": {}},
    "doors_per_side": {"wings": 0.0},
}


def room_number(storey: int, door: int) -> str:
    """Name the room behind one of a long corridor's doors, which are counted from 0."""
    return f"{storey}.{11 + door}"


def _speakable(name: str) -> str:
    if name != CORRIDOR and (fault := name_fault(name)):
        raise ValueError(fault)
    return name


def _ordered(span: tuple[int, int]) -> tuple[int, int]:
    if not 0 <= span[0] <= span[1] <= 40:
        raise ValueError(f"{list(span)} must be [least, most], between 0 and 40.")
    return span


Name = Annotated[str, AfterValidator(_speakable)]
Span = Annotated[tuple[int, int], AfterValidator(_ordered)]
Chance = Annotated[float, Field(ge=0, le=1)]
Row = Annotated[dict[Name, Annotated[float, Field(gt=0)]], Field(min_length=1)]


class WorldSettings(Settings):
    """The next area is drawn by its unigram share plus its share in the last area's bigram row.

    Landmarks are drawn from the area's row of ``furniture``, or from ``landmarks`` if it has none.
    Those four tables are counted from R2R, and the other defaults are assumed. A chance of 0 takes
    no random draw.
    """

    rooms: Span = Field((3, 5), description="on the route, the first and the last included")
    exact_rooms: bool = Field(False, description="no corridor or stairs count as one of those")
    side_rooms: Span = Field((1, 3), description="off the route; they add doorways")
    room_size: Span = Field((3, 5), description="cells along a wall")
    landmarks_per_room: Span = (2, 3)
    duplicates: float = Field(0.4, ge=0, le=1, description="chance of a second one of a landmark")
    several_floors: Chance = Field(0.25, description="chance that the route changes floors")
    floors: Span = Field((2, 3), description="of a world that has several")
    lift_share: Chance = Field(0.4, description="of such worlds; the rest have stairs")
    long_corridor: Chance = Field(0.35, description="chance of rows of doors to numbered rooms")
    doors_per_side: Span = Field((3, 8), description="of a long corridor")
    wings: Chance = Field(0.3, description="chance that it is 30 to 100 m long, and may bend")
    foyers: Chance = Field(0.1, description="chance that an inner room is a foyer of 9 to 15 m")
    wide_corridors: Chance = Field(0.3, description="chance that one is two or three cells wide")
    halls: Chance = Field(0.1, description="chance that a room is a wide hall")
    hall_size: Span = Field((7, 9), description="cells along a hall's wall")
    l_shapes: Chance = Field(0.15, description="chance that a room has a wing")
    pillars: Chance = Field(0.08, description="chance that a room has one, or a hall four")
    partitions: Chance = Field(0.1, description="chance that a room has one, if it is wide enough")
    start_in_corridor: Chance = 0.2
    goal_is_room: Chance = Field(0.5, description="chance of a room in place of a landmark")
    unigram: Row = Field(_COUNTED["unigram"], validate_default=True)
    bigram: dict[Name, Row] = Field(_COUNTED["bigram"], validate_default=True)
    landmarks: Row = Field(_COUNTED["landmarks"], validate_default=True)
    furniture: dict[Name, Row] = Field(_COUNTED["furniture"], validate_default=True)

    @model_validator(mode="before")
    @classmethod
    def _giving_way(cls, values: object) -> object:
        if not isinstance(values, Mapping):
            return values
        implied: dict[str, object] = {}
        for name in _GIVING_WAY.keys() & values.keys():
            implied |= _GIVING_WAY[name]
        rooms = values.get("unigram")
        if isinstance(rooms, Mapping) and (STAIRS in rooms or LIFT in rooms):
            implied["several_floors"] = 0.0  # since a room and a landmark cannot share a name
        return implied | dict(values)

    @model_validator(mode="after")
    def _large_enough(self) -> Self:
        pairs = ("rooms", "room_size", "floors", "doors_per_side", "hall_size")
        for name, least in (dict.fromkeys(pairs, 2) | {"landmarks_per_room": 1}).items():
            if getattr(self, name)[0] < least:
                raise ValueError(f"{name} must be at least {least}.")
        if self.floors[1] > len(FLOOR_NAMES):
            raise ValueError(f"floors must be at most {len(FLOOR_NAMES)}.")
        return self

    def shares_after(self, label: str) -> dict[str, float]:
        """Return the weight of each area as the one after the area with this label."""
        return dict(self._shares.get(label, self._shares[""]))

    @cached_property
    def _shares(self) -> dict[str, dict[str, float]]:
        shares: dict[str, dict[str, float]] = {}
        for label, bigram in {"": {}, **self.bigram}.items():
            weights = shares[label] = {}
            for row in (self.unigram, bigram):
                for name, weight in row.items():
                    weights[name] = weights.get(name, 0) + weight / sum(row.values())
        return shares

    def names(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """Return every landmark and every room that these worlds can have."""
        things = set(self.landmarks).union(*self.furniture.values())
        rooms = set(self.unigram).union(*self.bigram.values()) - {CORRIDOR}
        if self.several_floors:
            things |= {STAIRS, LIFT}
        if self.long_corridor:
            storeys = max(PLAIN_STOREYS, self.floors[1])
            doors = 2 * max(self.doors_per_side[1], WING_DOORS[1] if self.wings else 0)
            rooms |= {room_number(n, door) for n in range(storeys) for door in range(doors)}
        if self.foyers:
            rooms.add(FOYER)
        return tuple(sorted(things)), tuple(sorted(rooms))

    def counted_from(self, worlds: Iterable[World]) -> Self:
        """Return these settings with the four tables counted from maps."""
        unigram, landmarks = Counter[str](), Counter[str]()
        bigram: dict[str, Counter[str]] = defaultdict(Counter)
        furniture: dict[str, Counter[str]] = defaultdict(Counter)
        for world in worlds:
            labels = [area.name if area.kind == "room" else CORRIDOR for area in world.areas]
            unigram.update(filter(None, labels))
            sides: dict[int, list[str]] = defaultdict(list)
            for index, label in enumerate(labels):
                for cell, leaving in world.contents[index]:
                    if leaving is None and (name := world.landmarks[cell].name) != SAFE:
                        landmarks[name] += 1
                        if label:
                            furniture[label][name] += 1
                    elif leaving is not None and label:
                        sides[cell].append(label)
            for pair in sides.values():
                for one, other in permutations(pair, 2):
                    bigram[one][other] += 1
        return self.changed(
            unigram=unigram, bigram=bigram, landmarks=landmarks, furniture=furniture
        )
