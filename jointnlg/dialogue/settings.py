"""An environment's settings, from a name, a settings file or a world file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from jointnlg.dialogue.reward import FACTORS, RewardSettings
from jointnlg.errors import SettingsError
from jointnlg.follower.simulated import PEOPLE, FollowerSettings
from jointnlg.plugins import Plugin
from jointnlg.settings import Settings, Source, beside, read_toml, resolve, validate
from jointnlg.speaker.variables import VARIABLES
from jointnlg.storage import Json, read_text
from jointnlg.world.grid import LIFT, SAFE, STAIRS
from jointnlg.world.hunt_generator import HuntSettings
from jointnlg.world.map_file import MapFile
from jointnlg.world.reading import is_world, read_map_file
from jointnlg.world.settings import VARIED, WorldSettings

NAVIGATE, HUNT, V0 = "navigate", "treasure-hunt", "-v0"
KINDS = (NAVIGATE, HUNT, NAVIGATE + V0, HUNT + V0)
# Where version 1 differs from the defaults of the settings classes, which are version 0's.
V1: Json = {
    "turns_per_leg": 3,
    "world": VARIED,
    "anchor_content": True,
    "follower": PEOPLE | {"compass": False, "odometer": False},
    "reward": {"per": "dialogue", "turn_cost": 0.0},
}
# A user's own value for one of these world settings turns off what version 1 would put in its way.
_GIVING_WAY: dict[str, Json] = {
    "rooms": {"exact_rooms": True},
    "room_size": {"halls": 0.0, "l_shapes": 0.0, "long_corridor": 0.0},
    "landmarks_per_room": {"long_corridor": 0.0},
    "unigram": {"long_corridor": 0.0},
    "counted_from": {"long_corridor": 0.0},
}


class EnvSettings(Settings):
    kind: Literal["navigate", "treasure-hunt", "navigate-v0", "treasure-hunt-v0"] = "navigate"
    turns_per_leg: int = Field(2, ge=1, le=100, description="the turn limit, per leg of the route")
    enforce_detail: bool = Field(False, description="mask wording that contradicts the content")
    anchor_content: bool = Field(
        False, description="`prior` gives the corpus's shares of types, details and joins too"
    )
    high_need: tuple[Literal["readings", "unfamiliar", "failure"], ...] = Field(
        ("readings", "unfamiliar", "failure"), description="what makes the information need high"
    )
    map: str = Field("", description="a world file or its text, in place of generated worlds")
    variables: dict[str, Plugin] = Field({}, description="state variables of your own, by name")
    world: WorldSettings = WorldSettings()
    hunt: HuntSettings = HuntSettings()
    follower: FollowerSettings = FollowerSettings()
    reward: RewardSettings = RewardSettings()

    @model_validator(mode="before")
    @classmethod
    def _with_the_versions_defaults(cls, values: object) -> object:
        if not isinstance(values, Mapping) or str(values.get("kind")).endswith(V0):
            return values
        if isinstance(world := values.get("world"), Mapping):
            values = {**values, "world": _varied(world)}
        tables = {
            key: usual | dict(values.get(key, {}))
            for key, usual in V1.items()
            if isinstance(usual, dict) and isinstance(values.get(key, {}), Mapping)
        }
        return V1 | dict(values) | tables

    @property
    def version(self) -> int:
        return int(not self.kind.endswith(V0))

    @property
    def game(self) -> str:
        """The kind without its version: NAVIGATE or HUNT."""
        return self.kind.removesuffix(V0)

    def kind_for(self, game: str) -> str:
        """Name a game in these settings' version, unless its name has a version already."""
        return game + V0 if game in (NAVIGATE, HUNT) and not self.version else game

    @property
    def plan(self) -> MapFile | None:
        return read_map_file(self.map, "the setting `map`") if self.map else None

    @model_validator(mode="after")
    def _own_names_are_new(self) -> Self:
        taken = {*VARIABLES, *FACTORS, "realiser", "agent", "follower"}
        for name in (*self.variables, *self.reward.custom):
            if name in taken:
                raise ValueError(f"the name {name!r} is taken. Give your own part another.")
            taken.add(name)
        return self

    @model_validator(mode="after")
    def _map_suits_kind(self) -> Self:
        plan = self.plan
        if plan and _game_of(plan) != self.game:
            raise ValueError(f"the map is for kind = {_game_of(plan)!r}, and not {self.kind!r}.")
        if not self.version and (plan.world.connections if plan else self.world.several_floors):
            raise ValueError(f"{self.kind} has no words for stairs. Train with --env {self.game}.")
        return self


def _varied(world: Mapping[str, object]) -> Json:
    """Add version 1's defaults to a user's world settings, so that those keep their meaning."""
    usual = dict(V1["world"])
    for name in _GIVING_WAY.keys() & world.keys():
        usual |= _GIVING_WAY[name]
    rooms = world.get("unigram")
    if isinstance(rooms, Mapping) and (STAIRS in rooms or LIFT in rooms):
        usual["several_floors"] = 0.0
    return usual | dict(world)


def default_settings(version: int) -> EnvSettings:
    """Return the navigation task of this version, with no setting changed."""
    return validate(EnvSettings, {"kind": NAVIGATE if version else NAVIGATE + V0}, "the defaults")


def _game_of(plan: MapFile) -> str:
    return NAVIGATE if plan.puzzle is None else HUNT


def _is_settings(path: Path) -> bool:
    try:
        return bool(read_toml(path))
    except SettingsError:
        return False


def with_world(settings: EnvSettings, path: Path) -> EnvSettings:
    """Put a world file's text into the settings, so that a run needs nothing outside its folder."""
    text = read_text(path)
    return settings.changed(
        kind=settings.kind_for(_game_of(read_map_file(text, str(path)))), map=text
    )


def env_settings(source: Source | EnvSettings, usual: EnvSettings | None = None) -> EnvSettings:
    """Read an environment's settings, in the version of the ``usual`` ones unless they name v0.

    A world file changes only the map of the ``usual`` settings.
    """
    if isinstance(source, EnvSettings):
        return source
    usual, folder, origin = usual or EnvSettings(), Path(), "environment settings"
    if source in KINDS:
        source = {"kind": source}
    if not isinstance(source, Mapping):
        path = Path(source)
        if not path.is_file():
            return resolve(source, dict.fromkeys(KINDS, EnvSettings), "environment")
        if path.suffix.lower() != ".toml" and not _is_settings(path):
            return with_world(usual, path)
        source, folder, origin = read_toml(path), path.parent, str(path)
        _find_plugins_beside(source, path)
    values = {"kind": usual.kind, **source}
    if isinstance(named := values.get("map"), str | os.PathLike) and named:
        inline = is_world(str(named))
        text = str(named) if inline else read_text(folder / named)
        plan = read_map_file(text, f"{origin}: map" if inline else str(folder / named))
        values = {"kind": _game_of(plan), **source, "map": text}
    if isinstance(values["kind"], str):
        values["kind"] = usual.kind_for(values["kind"])
    if isinstance(world := values.get("world"), Mapping) and "counted_from" in world:
        world = dict(world) if str(values["kind"]).endswith(V0) else _varied(world)
        values["world"] = _counted(world, folder, origin)
    return validate(EnvSettings, values, origin)


def _find_plugins_beside(values: Json, file: Path) -> None:
    """Note in each plug-in of a settings file that its module is looked for beside that file."""
    follower, reward = values.get("follower"), values.get("reward")
    factors = reward.get("custom") if isinstance(reward, dict) else None
    for table, keys in ((follower, ["custom"]), (factors, None), (values.get("variables"), None)):
        for key in (keys or table) if isinstance(table, dict) else ():
            assert isinstance(table, dict)
            if isinstance(named := table.get(key), str | dict):
                table[key] = beside(named if isinstance(named, dict) else {"factory": named}, file)


def _counted(values: Json, folder: Path, origin: str) -> WorldSettings:
    """Count the world tables from world files. The settings keep the counts, not the names."""
    files = values.pop("counted_from")
    listed = files if isinstance(files, list | tuple) else [files]
    if not all(isinstance(each, str | os.PathLike) for each in listed):
        raise SettingsError(f"{origin}: world.counted_from: give a list of world files.")
    worlds = [read_map_file(read_text(folder / each), str(folder / each)).world for each in listed]
    things, rooms = ({name for each in worlds for name in each.names()[n]} for n in (0, 1))
    if not (things - {SAFE} and rooms):
        raise SettingsError(
            f"{origin}: world.counted_from: the files need a named room and a landmark."
        )
    if rooms & {STAIRS, LIFT}:
        values["several_floors"] = 0.0
    return validate(WorldSettings, values, origin).counted_from(worlds)
