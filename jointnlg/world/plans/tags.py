"""What Simple Indoor Tagging means: a feature's role, levels, names and category."""

import math
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from rapidfuzz.distance import OSA
from shapely import Geometry

from jointnlg.world.places import plain_words
from jointnlg.world.plans.features import MOST_LEVELS
from jointnlg.world.plans.model import XY, Kind

Role = Kind | Literal["door", "wall", "landmark", "level"]

_NUMBER = r"[-+]?\d+(?:\.\d+)?"
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("stairs", "steps", "stairwell", "staircase", "stairway"), "stairs"),
    **dict.fromkeys(("elevator", "lift"), "lift"),
    **dict.fromkeys(("corridor", "hallway", "passage"), "corridor"),
    **dict.fromkeys(("lobby", "foyer", "entrance", "atrium"), "area"),
    "escalator": "escalator",
    "ramp": "ramp",
}
_CLIMB_KEYS: dict[Kind, str] = {"lift": "elevator", "escalator": "escalator", "ramp": "ramp"}
_THINGS = ("amenity", "room", "shop", "office", "tourism", "leisure", "emergency", "type")
_UNITS = ("shop", "amenity", "office")
_GATES = ("door", "entrance", "gate", "turnstile", "full-height_turnstile")
_NO_CATEGORY = ("", "yes", "no", "none", "other", "room", "multipolygon", "unspecified", "node")


@dataclass(frozen=True)
class Part:
    """A feature that the plan uses, in metres."""

    id: int
    role: Role
    shape: Geometry
    levels: tuple[float, ...]  # in the order written
    tags: dict[str, str]

    def says(self, key: str) -> str:
        return self.tags.get(key, "").lower()

    @property
    def point(self) -> XY:
        point = self.shape.representative_point()
        return point.x, point.y

    @property
    def names(self) -> tuple[str, ...]:
        keys = ["name:en", "name-en", "name"]
        keys += sorted(key for key in self.tags if re.match(r"name[:_-]|(alt|short)_name", key))
        names = (
            name.strip().rstrip(" -,") for key in keys for name in self.tags.get(key, "").split(";")
        )
        return tuple(dict.fromkeys(name for name in names if re.search(r"\w", name)))

    @property
    def ref(self) -> str:
        return self.tags.get("ref") or self.tags.get("local_ref", "")

    @property
    def private(self) -> bool:
        is_emergency_exit = "emergency" in (self.says("entrance"), self.says("exit"))
        return is_emergency_exit or self.says("access") in ("private", "no", "staff", "emergency")

    @property
    def wheelchair(self) -> bool:
        return self.says("wheelchair") != "no"

    @property
    def category(self) -> str:
        values = (self.says(key) for key in _THINGS)
        words = plain_words(next((each for each in values if each not in _NO_CATEGORY), ""))
        if "toilets" not in words:
            return " ".join(words)
        users = [word for word in ("female", "male") if self.says(word) == "yes"]
        users = users if len(users) == 1 else []
        users += [word for word in words if word not in ("toilets", *users)]
        if self.says("wheelchair") in ("yes", "designated") and "accessible" not in users:
            users.insert(0, "accessible")
        return " ".join([*users, "toilets"])


def role_of(tags: dict[str, str], dimensions: int) -> Role | None:
    """Say what a point, a line or a polygon is, or None if the plan has no use for it."""
    says = {key: value.lower() for key, value in tags.items()}
    indoor = says.get("indoor", "")
    is_door = "door" in says or says.get("entrance", "no") != "no" or indoor == "door"
    is_gate = says.get("barrier") in _GATES and "level" in says
    is_leaf = "door" in says and not {"indoor", "building", "room", *_UNITS} & says.keys()
    if (is_door or is_gate) if dimensions < 2 else (is_leaf or indoor == "door"):
        return "door"
    if indoor in ("wall", "column") or says.get("barrier") in ("wall", "handrail", "fence"):
        return "wall" if dimensions or indoor == "column" else None
    if indoor == "level":
        return "level" if dimensions == 2 else None
    kinds = [_kind(says.get(key, "")) for key in ("highway", "room", "type", "indoor")]
    if says.get("stairs", "no") != "no" or "stairs" in kinds:
        return "stairs" if says.get("conveying", "no") == "no" else "escalator"
    for climb, key in _CLIMB_KEYS.items():
        if climb in kinds or says.get(key) == "yes":
            return climb
    is_way = says.get("highway") in ("footway", "corridor", "path")
    if is_way and dimensions == 1 and len(parse_levels(says.get("level", "")) or ()) > 1:
        return "ramp" if says.get("conveying", "no") == "no" else "escalator"
    if dimensions == 0:
        is_thing = any(says.get(key, "") not in _NO_CATEGORY for key in ("name", *_THINGS))
        return "landmark" if is_thing or indoor == "room" else None
    if (is_way or says.get("highway") == "pedestrian") and indoor in ("", "yes"):
        return "corridor" if indoor or "corridor" in kinds else None
    if "platform" in (says.get("railway"), says.get("public_transport")) and "level" in says:
        return "area" if dimensions == 2 else None
    if indoor in ("room", "corridor", "area") or "room" in says:
        if kind := next(filter(None, kinds), None):
            return kind
        return "area" if indoor == "area" else "room"
    is_outline = indoor == "no" or "building" in says or "building:part" in says
    is_unit = "level" in says and any(key in says for key in _UNITS)
    return "room" if dimensions == 2 and is_unit and not is_outline else None


@cache
def _kind(value: str) -> Kind | None:
    """Look a word up, and forgive one slip in a long one, such as "strairwell"."""
    slips = (word for word in _KINDS if len(word) > 7 and OSA.distance(word, value) <= 1)
    return _KINDS.get(next(slips, value))


def parse_levels(text: str) -> tuple[float, ...] | None:
    """Read "2", "0;1", "-2--1" or "1.5-3". Return None for anything else."""
    levels: list[float] = []
    text = re.sub(r"(?<![\d,])([0-3]),5(?![\d,])", r"\1.5", text)  # Other commas part a list.
    for item in filter(str.strip, text.replace("\u2212", "-").replace(",", ";").split(";")):
        match = re.fullmatch(rf"\s*({_NUMBER})\s*(?:[-\u2013]\s*({_NUMBER})\s*)?", item)
        if not match:
            return None
        low, high = sorted((float(match[1]), float(match[2] or match[1])))
        if max(-low, high) > MOST_LEVELS:
            return None
        levels += [low, *range(math.ceil(low), math.floor(high) + 1), high]
    return tuple(dict.fromkeys(level + 0.0 for level in levels))
