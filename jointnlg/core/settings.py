"""The base of every settings class, and the reader of settings files."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from jointnlg.core import limits
from jointnlg.core.errors import SettingsError
from jointnlg.core.retired import RETIRED_SETTINGS
from jointnlg.core.storage import Json, read_text

# A built-in name, the path of a TOML file, or that file's contents as a dictionary.
Source = str | os.PathLike[str] | Mapping[str, Any]

_STRING_OR_COMMENT = re.compile(
    r"""["]{3}(?s:.*?)["]{3}|'{3}(?s:.*?)'{3}|"(?:\\.|[^"\\\n])*+"|'.*?'|#.*"""
)


class Settings(BaseModel):
    """Frozen values with defaults. A key that is not a setting is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        for key in values if isinstance(values, Mapping) else ():
            if key not in cls.model_fields:
                advice = RETIRED_SETTINGS.get(key) or suggest(key, cls.model_fields)
                raise ValueError(f"unknown setting {key!r}. {advice}")
        return values

    def changed(self, **changes: object) -> Self:
        """Return a checked copy with other values. ``None`` leaves a value as it is."""
        given = {key: value for key, value in changes.items() if value is not None}
        return validate(type(self), dict(self) | given, "arguments")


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
        problem = problem.replace("a valid tuple", "a list in brackets")
        if first["type"] not in ("value_error", "missing"):
            problem += f", not {first['input']!r}."
        if first["type"] == "literal_error":
            known = re.findall(r"'([^']+)'", first["ctx"]["expected"])
            close = difflib.get_close_matches(str(first["input"]), known, n=1)
            problem += "".join(f" Did you mean {each!r}?" for each in close)
        raise SettingsError(f"{origin}: {place + ': ' if place else ''}{problem}") from None


@contextmanager
def reporting_extremes(*parts: Settings) -> Iterator[None]:
    """Blame a numerical failure on settings that are huge or tiny, if there are any."""
    try:
        yield
    except (ArithmeticError, MemoryError, RuntimeError, ValueError) as error:
        numbers = [(n, v) for part in parts for n, v in part if isinstance(v, int | float)]
        extreme = [f"{n} = {v}" for n, v in numbers if v and n != "seed" and not 1e-8 < v < 1e8]
        if not extreme:
            raise
        raise SettingsError(
            f"the computation failed with {', '.join(extreme)} ({error!r:.100}). "
            "Choose a value nearer to the default."
        ) from error


def read_toml(path: Path) -> Json:
    text = read_text(path)
    too_deep = SettingsError(
        f"{path} nests more than {limits.NESTING} lists or tables. Flatten it."
    )
    # tomllib takes quadratic time over a dotted key, so those are counted before it runs.
    pieces = re.split("[,=\n]", _STRING_OR_COMMENT.sub("", text))
    if any(piece.count(".") > limits.NESTING for piece in pieces):
        raise too_deep
    try:
        values = tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except ValueError as error:
        raise SettingsError(f"{path} is not valid TOML: {error}.") from None
    if _nests_deeper(values, limits.NESTING + 1):
        raise too_deep
    return values


def _nests_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    inner = value.values() if isinstance(value, dict) else value
    return not levels or any(_nests_deeper(each, levels - 1) for each in inner)


def resolve(source: object, kinds: Mapping[str, type[S]], what: str, usual: str | None = None) -> S:
    """Read settings from a name in ``kinds``, or a file or dictionary whose ``kind`` is one.

    Where "custom" is a kind, ``module:name`` and any other object stand for that.
    """
    origin, custom = f"{what} settings", "custom" in kinds
    if isinstance(source, Settings | Mapping):
        values = dict(source)
    elif not isinstance(source, str | os.PathLike):
        values = {"factory": source}
    elif isinstance(source, str) and source in kinds and source != "custom":
        return kinds[source]()
    elif Path(source).is_file():
        values, origin = beside(read_toml(Path(source)), Path(source)), str(source)
    elif custom and re.fullmatch(r"[\w.]+:[\w.]+", str(source)):
        values = {"factory": source}
    else:
        raise SettingsError(
            f"unknown {what} {str(source)!r}: it is not one of "
            f"{', '.join(name for name in kinds if name != 'custom')}, "
            "and there is no such settings file."
        )
    if custom and "factory" in values:
        values.setdefault("kind", "custom")
    kind = values.get("kind", usual)
    if not isinstance(kind, str) or kind not in kinds:
        found = "is missing" if kind is None else f"{kind!r} is unknown"
        raise SettingsError(f"{origin}: the {what}'s kind {found}. {suggest(kind, kinds)}")
    return validate(kinds[kind], values, origin)


def beside(values: Json, file: Path) -> Json:
    """A plug-in's module is looked for beside the settings file that names it."""
    if "factory" not in values:
        return values
    return values | {"folder": str((file.parent / str(values.get("folder", ""))).resolve())}


def difference(old: object, new: object) -> str | None:
    """Return the dotted path to the first setting that differs."""
    if old == new:
        return None
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return next(filter(None, map(difference, old, new)))
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        key = next(key for key in (*new, *old) if old.get(key, ()) != new.get(key, ()))
        within = difference(old.get(key), new.get(key))
        return str(key) if within in (None, "its length") else f"{key}.{within}"
    return "its length"
