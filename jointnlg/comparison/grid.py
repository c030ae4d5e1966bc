"""The points of a sweep: every combination of the values given for some settings."""

import json
import math
import os
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from jointnlg.agents.settings import agent_settings
from jointnlg.comparison.conditions import Condition
from jointnlg.comparison.portable import portable
from jointnlg.comparison.report_tables import as_text
from jointnlg.core import limits
from jointnlg.core.arguments import require_between
from jointnlg.core.errors import SettingsError
from jointnlg.core.plugins import Plugin
from jointnlg.core.settings import Settings, suggest
from jointnlg.core.storage import Json
from jointnlg.dialogue.settings import env_settings
from jointnlg.realisers.fitting import realiser_settings

Grid = dict[str, list[Any]]  # the values of each key, such as "env.follower.familiar"

_VALUE = re.compile(r"""\s*("[^"]*"|'[^']*'|[^,\[\]]*[^,\[\]\s])""")
_PATH = re.compile(r"(?P<kind>\w+=)?(?P<path>(/|[A-Za-z]:[\\/]).+)")  # as in lm=/models/small
_LITERAL = re.compile(r"""["'].*["']|true|false|-?(0|[1-9]\d*)(\.\d+)?(e-?\d+)?""")


def read_grid(vary: Mapping[str, Any] | Sequence[str]) -> Grid:
    """Read a dictionary of lists, or texts of the form ``KEY=A,B``."""
    texts = [vary] if isinstance(vary, str) else vary
    grid: Grid = {}
    for key, values in vary.items() if isinstance(vary, Mapping) else map(_parsed, texts):
        if key in grid:
            raise SettingsError(f"{key} is varied twice. Give all its values at once, with commas.")
        if isinstance(values, str | Mapping) or not hasattr(values, "__len__") or not len(values):
            raise SettingsError(f"{key} needs a list of one or more values, not {values!r:.80}.")
        if len(values) > limits.SWEEP_RUNS:
            raise _too_many(len(values))
        grid[str(key)] = [each.item() if hasattr(each, "item") else each for each in values]
    if not grid:
        raise SettingsError("nothing is varied. Give a setting, as in agent.temperature=1,3.")
    return grid


def _parsed(text: object) -> tuple[str, list[Any]]:
    """Read the values as a TOML list, in which words need no quotes."""
    key, equals, listed = str(text).partition("=")
    quoted = _VALUE.sub(
        lambda m: m[1] if _LITERAL.fullmatch(m[1]) else json.dumps(m[1], ensure_ascii=False), listed
    )
    try:
        if equals:
            return key.strip(), tomllib.loads(f"values = [{quoted}]")["values"]
    except (ValueError, RecursionError):
        pass
    raise SettingsError(
        f"cannot read --vary {text!r:.80}. Write KEY=A,B, or for lists KEY=[a,b],[a]."
    )


def _too_many(runs: int) -> SettingsError:
    return SettingsError(
        f"the sweep has {runs:,} runs, and the limit is {limits.SWEEP_RUNS:,}. "
        "Give fewer values or seeds."
    )


def plan_points(grid: Grid, sources: Json, seeds: int, episodes: int | None) -> list[Condition]:
    """List the combinations, with the last key changing fastest.

    Args:
        grid: The values of each key.
        sources: The ``realiser``, the ``agent`` and the ``env`` that the values change.
        seeds: How many runs each point will get.
        episodes: How long the runs train, in place of the agent's setting.
    """
    if (runs := seeds * math.prod(map(len, grid.values()))) > limits.SWEEP_RUNS:
        raise _too_many(runs)
    if episodes is not None and "agent.episodes" in grid:
        raise SettingsError("agent.episodes is varied. Leave --episodes out.")
    for key in (key for key in grid if key.partition(".")[0] not in sources):
        known = list(_keys(_settings({}, sources, None)))
        alike = [each for each in known if each.endswith(f".{key}")]
        hint = f"Did you mean {alike[0]!r}?" if alike else suggest(key, [*sources, *known])
        hint = hint if "?" in hint else "A key begins with realiser, agent or env."
        raise SettingsError(f"unknown key {key!r}. {hint}")
    if "env" not in grid:
        sources = sources | {"env": env_settings(sources["env"])}
    points: dict[str, Condition] = {}
    for values in product(*grid.values()):
        changes = dict(zip(grid, values, strict=True))
        try:
            parts = _settings(changes, sources, episodes)
        except SettingsError as error:
            raise SettingsError(f"with {describe(changes):.200}: {error}") from None
        held = {key: _held(parts, key, _shown(x, grid[key])) for key, x in changes.items()}
        if (label := describe(held)) in points:
            raise SettingsError(f"the sweep has {label} twice. Give each value once.")
        points[label] = Condition(label=label, mode="run", values=held, **parts)
    return list(points.values())


def _shown(value: object, values: Sequence[object]) -> object:
    """Name an absolute path by what tells it from the other values of its key."""
    path = _PATH.fullmatch(str(value)) if isinstance(value, str | os.PathLike) else None
    if not path:
        return value
    others = (found["path"] for each in values if (found := _PATH.fullmatch(str(each))))
    shared = os.path.commonpath([Path(each).parent for each in others])
    return (path["kind"] or "") + Path(path["path"]).relative_to(shared).as_posix()


def is_grid_of(grid: Grid, points: Sequence[Json]) -> bool:
    """Tell whether stored points have just these keys and values, however those are spelt."""

    def spelt(value: object) -> object:
        text = as_text(to_jsonable_python(getattr(value, "__name__", value), fallback=str)).lower()
        try:
            return float(text)
        except ValueError:
            return Path(text).name

    stored = {key: {spelt(each.get(key)) for each in points} for key in points[0]}
    return stored == {key: {*map(spelt, values)} for key, values in grid.items()}


def describe(values: Json) -> str:
    return ", ".join(f"{key}={as_text(value)}" for key, value in values.items())


def _settings(changes: Json, sources: Json, episodes: int | None) -> Json:
    """Return the realiser, the agent and the environment at one point.

    Changes are made to what the user set, which is then read again. So each has the effect that it
    would have in a settings file, where one value can change the default of another.
    """

    def changed(part: str, read: Any) -> Any:
        source = changes.get(part, sources[part])
        settings = read(as_text(source) if isinstance(source, int | float | list) else source)
        own = dict(settings)
        if not isinstance(settings, Plugin):
            own = {"kind": settings.kind} | _differences(settings, read(settings.kind))
        paths = [key for key in changes if key.startswith(f"{part}.")]
        for key in paths:
            own = _with(own, settings, key.split(".")[1:], changes[key])
        return read(own) if paths else settings

    env = changed("env", env_settings)
    agent = changed("agent", agent_settings)
    agent = agent.changed(episodes=episodes)
    require_between("episodes", agent.episodes, 0, limits.EPISODES)
    return {"realiser": changed("realiser", realiser_settings), "agent": agent, "env": env}


def _is_table(value: object) -> bool:
    return isinstance(value, Settings) and not isinstance(value, Plugin)


def _differences(settings: Settings, usual: Settings) -> Json:
    return {
        name: _differences(value, default) if _is_table(default) else value
        for name, value in settings
        if value != (default := getattr(usual, name))
    }


def _with(own: Json, whole: Any, path: Sequence[str], value: object) -> Json:
    """Add one value to the user's own, given the whole settings that those are part of."""
    key, *rest = path
    if not rest:
        return own | {key: value}
    inner = dict(whole or {}).get(key)
    start = own.get(key, {} if inner is None or _is_table(inner) else inner)
    if not isinstance(start, Mapping | Settings):
        raise SettingsError(f"{key} is one value, and has no {rest[0]!r} in it.")
    return own | {key: _with(dict(start), inner, rest, value)}


def _held(parts: Json, key: str, given: object) -> Any:
    """Return a value as the settings hold it, so that 1 and 1.0 are one. A name stays as given."""
    found: Any = parts
    for name in key.split("."):
        found = dict(found).get(name, given)
    if isinstance(found, str | Settings) and not isinstance(given, Mapping | Settings):
        return str(getattr(given, "__name__", given))
    return portable(
        to_jsonable_python(given if isinstance(found, Settings) else found, fallback=str)
    )


def _keys(table: Json, prefix: str = "") -> Iterator[str]:
    for name, value in table.items():
        if isinstance(value, Settings):
            yield from _keys(dict(value), f"{prefix}{name}.")
        else:
            yield prefix + name
