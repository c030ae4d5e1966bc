"""Checks of the arguments that users pass to public functions."""

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import wraps
from types import NoneType, UnionType
from typing import ParamSpec, TypeVar, Union, get_args, get_origin

from pydantic import TypeAdapter, ValidationError

from jointnlg.errors import SettingsError

P = ParamSpec("P")
R = TypeVar("R")

FilePath = str | os.PathLike[str]

_WHOLE_NUMBER = TypeAdapter(int)
_WORDS = {int: "a whole number", str: "a string", os.PathLike: "a path", Mapping: "a dictionary"}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Make the function raise a SettingsError for an argument that its annotation rules out."""
    signature = inspect.signature(function)

    @wraps(function)
    def call(*positional: P.args, **named: P.kwargs) -> R:
        try:
            bound = signature.bind(*positional, **named)
        except TypeError as error:
            raise SettingsError(f"{function.__name__}(): {error}.") from None
        for name, value in bound.arguments.items():
            bound.arguments[name] = _converted(value, signature.parameters[name])
        return function(*bound.args, **bound.kwargs)

    return call


def _converted(value: object, parameter: inspect.Parameter) -> object:
    """Any value passes for a flag, and a whole number of any type, numpy's too, becomes an int."""
    hint = parameter.annotation
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    kinds = tuple(get_origin(each) or each for each in options)
    if hint in (bool, parameter.empty) or isinstance(value, kinds):
        return value
    if int in kinds:
        with suppress(ValidationError):
            return _WHOLE_NUMBER.validate_python(value)
    wanted = " or ".join(_WORDS.get(each, each.__name__) for each in kinds if each is not NoneType)
    raise SettingsError(f"{parameter.name} must be {wanted}, not {value!r:.80}.")


def require_between(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise SettingsError(f"{name} must be at least {low} and at most {high:,}, not {value}.")
