"""Checks of the arguments that users pass to public functions."""

import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from numbers import Integral
from types import NoneType, UnionType
from typing import Any, ParamSpec, TypeVar, Union, get_args, get_origin

from pydantic import ConfigDict, InstanceOf, TypeAdapter, ValidationError

from jointnlg.core.errors import SettingsError
from jointnlg.core.storage import one_command, use_encoding

P = ParamSpec("P")
R = TypeVar("R")

FilePath = str | os.PathLike[str]

_WORDS = {
    bool: "True or False",
    int: "a whole number",
    float: "a number",
    str: "a string",
    os.PathLike: "a path",
    Mapping: "a dictionary with names as keys",
    Sequence: "a list",
}


def checked(function: Callable[P, R]) -> Callable[P, R]:
    """Make the function raise a SettingsError for an argument that its annotation rules out.

    A call counts as one command, so no file is both its input and its output. If the function has
    a parameter ``encoding``, it need not pass that on: every reader of text heeds it meanwhile.
    """
    signature = inspect.signature(function)

    @wraps(function)
    def call(*positional: P.args, **named: P.kwargs) -> R:
        try:
            bound = signature.bind(*positional, **named)
        except TypeError as error:
            raise SettingsError(f"{function.__name__}(): {error}.") from None
        for name, value in bound.arguments.items():
            bound.arguments[name] = _validated(value, signature.parameters[name])
        with one_command():
            use_encoding(bound.arguments.get("encoding"))
            return function(*bound.args, **bound.kwargs)

    return call


def _validated(value: object, parameter: inspect.Parameter) -> object:
    hint = parameter.annotation
    options = get_args(hint) if get_origin(hint) in (Union, UnionType) else (hint,)
    if hint is parameter.empty or object in options:
        return value
    if isinstance(value, Integral) and not isinstance(value, int):
        value = int(value)  # Where a float is allowed too, pydantic would make numpy's integer one.
    try:
        return _adapter(options).validate_python(value)
    except ValidationError:
        wanted = " or ".join(_in_words(each) for each in options if each is not NoneType)
        raise SettingsError(f"{parameter.name} must be {wanted}, not {value!r:.80}.") from None


@cache
def _adapter(options: tuple[Any, ...]) -> TypeAdapter[Any]:
    """Accept any of these types. One of our own classes is never built from a value."""
    types = tuple(
        InstanceOf[each] if each.__module__.startswith("jointnlg") else each  # type: ignore[misc, valid-type]
        for each in options
    )
    union: Any = Union[types]  # noqa: UP007
    return TypeAdapter(union, config=ConfigDict(arbitrary_types_allowed=True))


def _in_words(hint: Any) -> str:
    kind = get_origin(hint) or hint
    return _WORDS.get(kind) or str(kind.__name__)


def require_between(name: str, value: int, low: int, high: int) -> None:
    if not low <= value <= high:
        raise SettingsError(f"{name} must be at least {low} and at most {high:,}, not {value}.")
