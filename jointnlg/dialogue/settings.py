"""An environment's settings, from a name, a settings file or a world file."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.retired import RETIRED_TASKS
from jointnlg.core.settings import Settings, Source, beside, read_toml, resolve, validate
from jointnlg.core.storage import Json
from jointnlg.dialogue.reward import FACTORS, RewardSettings
from jointnlg.follower.simulated import FollowerSettings
from jointnlg.speaker.variables import VARIABLES
from jointnlg.world.grid import LIFT, SAFE, STAIRS
from jointnlg.world.hunt_generator import HuntSettings
from jointnlg.world.map_file import MapFile
from jointnlg.world.reading import SETTING, is_world, plan_format, read_map_file, world_text
from jointnlg.world.settings import WorldSettings

NAVIGATE, HUNT = KINDS = "navigate", "treasure-hunt"


class EnvSettings(Settings):
    kind: Literal["navigate", "treasure-hunt"] = "navigate"
    turns_per_leg: int = Field(3, ge=1, le=100, description="the turn limit, per leg of the route")
    enforce_detail: bool = Field(False, description="mask wording that contradicts the content")
    anchor_content: bool = Field(
        True, description="`prior` gives the corpus's shares of types, details and joins too"
    )
    high_need: tuple[Literal["readings", "unfamiliar", "failure"], ...] = Field(
        ("readings", "unfamiliar", "failure"), description="what makes the information need high"
    )
    units: Literal["metres", "feet"] = Field("metres", description="of long distances")
    map: str = Field("", description="a world file or its text, in place of generated worlds")
    variables: dict[str, Plugin] = Field({}, description="state variables of your own, by name")
    world: WorldSettings = WorldSettings()
    hunt: HuntSettings = HuntSettings()
    follower: FollowerSettings = FollowerSettings()
    reward: RewardSettings = RewardSettings()

    @property
    def plan(self) -> MapFile | None:
        return read_map_file(self.map, SETTING) if self.map else None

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
        if plan and _game_of(plan) != self.kind:
            raise ValueError(f"the map is for kind = {_game_of(plan)!r}, and not {self.kind!r}.")
        return self


def _game_of(plan: MapFile) -> str:
    return NAVIGATE if plan.puzzle is None else HUNT


def _is_settings(path: Path) -> bool:
    try:
        return bool(read_toml(path))
    except SettingsError:
        return False


def with_world(settings: EnvSettings, path: Path) -> EnvSettings:
    """Put a world file's text into the settings, so that a run needs nothing outside its folder."""
    text = world_text(path)
    return settings.changed(kind=_game_of(read_map_file(text, str(path))), map=text)


def env_settings(source: Source | EnvSettings, usual: EnvSettings | None = None) -> EnvSettings:
    """Read an environment's settings. Their kind is that of the ``usual`` ones unless they say.

    A world file changes only the map of the ``usual`` settings.
    """
    if isinstance(source, EnvSettings):
        return source
    usual, folder, origin = usual or EnvSettings(), Path(), "environment settings"
    if source in (*KINDS, *RETIRED_TASKS):
        source = {"kind": source}
    if not isinstance(source, Mapping):
        path = Path(source)
        if plan_format(path):
            return with_world(usual, path)
        if not path.is_file():
            return resolve(source, dict.fromkeys(KINDS, EnvSettings), "environment")
        if path.suffix.lower() != ".toml" and not _is_settings(path):
            return with_world(usual, path)
        source, folder, origin = read_toml(path), path.parent, str(path)
        _find_plugins_beside(source, path)
    values = {"kind": usual.kind, **source}
    if isinstance(named := values.get("map"), str | os.PathLike) and named:
        inline = is_world(str(named))
        text = str(named) if inline else world_text(folder / named)
        plan = read_map_file(text, f"{origin}: map" if inline else str(folder / named))
        values = {"kind": _game_of(plan), **source, "map": text}
    if advice := RETIRED_TASKS.get(str(values["kind"])):
        raise SettingsError(f"{origin}: {values['kind']} is gone. {advice}")
    if isinstance(world := values.get("world"), Mapping) and "counted_from" in world:
        values["world"] = _counted({"long_corridor": 0.0, "foyers": 0.0, **world}, folder, origin)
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
    maps = [read_map_file(world_text(folder / each), str(folder / each)) for each in listed]
    for each in maps:
        each.require_grid(f"{origin}: world.counted_from")
    worlds = [each.world for each in maps]
    things, rooms = ({name for each in worlds for name in each.names()[n]} for n in (0, 1))
    if not (things - {SAFE} and rooms):
        raise SettingsError(
            f"{origin}: world.counted_from: the files need a named room and a landmark."
        )
    if rooms & {STAIRS, LIFT}:
        values["several_floors"] = 0.0
    return validate(WorldSettings, values, origin).counted_from(worlds)
