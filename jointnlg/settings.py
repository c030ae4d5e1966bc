"""The base of every settings class, and the reader of settings files."""

import difflib
import os
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from jointnlg.errors import SettingsError
from jointnlg.storage import Json, read_text

# A built-in name, the path of a TOML file, or that file's contents as a dictionary.
Source = str | os.PathLike[str] | Mapping[str, Any]


class Settings(BaseModel):
    """Frozen values with defaults. A key that is not a setting is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown setting {key!r}. {suggest(key, cls.model_fields)}")
        return values

    def changed(self, **changes: object) -> Self:
        """A checked copy with other values. ``None`` leaves a value as it is."""
        given = {key: value for key, value in changes.items() if value is not None}
        return validate(type(self), self.model_dump() | given, "arguments")


S = TypeVar("S", bound=Settings)


def suggest(wrong: object, known: Iterable[str]) -> str:
    known = list(known)
    close = difflib.get_close_matches(str(wrong), known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."


def validate(kind: type[S], values: Mapping[str, Any], origin: object) -> S:
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] not in ("value_error", "missing"):
            problem += f", not {first['input']!r}."
        raise SettingsError(f"{origin}: {place + ': ' if place else ''}{problem}") from None


def read_toml(path: Path) -> Json:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None


def resolve(source: Source | S, kinds: Mapping[str, type[S]], what: str) -> S:
    """Settings from a name in ``kinds``, or from a file or dictionary whose ``kind`` is one."""
    if isinstance(source, Settings):
        source = source.model_dump()
    if isinstance(source, Mapping):
        values, origin = source, f"{what} settings"
    elif isinstance(source, str) and source in kinds:
        return kinds[source]()
    elif Path(source).is_file():
        values, origin = read_toml(Path(source)), str(source)
    else:
        raise SettingsError(
            f"unknown {what} {str(source)!r}: it is not one of {', '.join(kinds)}, "
            "and there is no such settings file."
        )
    kind = values.get("kind", next(iter(kinds)) if len(kinds) == 1 else None)
    if not isinstance(kind, str) or kind not in kinds:
        found = "is missing" if kind is None else f"{kind!r} is unknown"
        raise SettingsError(f"{origin}: the {what}'s kind {found}. {suggest(kind, kinds)}")
    return validate(kinds[kind], values, origin)
