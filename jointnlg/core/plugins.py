"""A user's own part, such as a realiser: named as ``module:name``, or given as an object."""

import inspect
import re
import sys
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Literal

from pydantic import Field, JsonValue, model_validator

from jointnlg.core.errors import JointNLGError, SettingsError
from jointnlg.core.settings import Settings, suggest
from jointnlg.core.storage import mark_input

_REFERENCE = re.compile(r"[\w.]+:[\w.<>]+")
_NAMESAKES: dict[Path, ModuleType] = {}


class Plugin(Settings):
    kind: Literal["custom"] = "custom"
    factory: str = Field(description="module:name of a class, or of a function that makes one")
    options: dict[str, JsonValue] = Field({}, description="keyword arguments for it")
    folder: str = Field("", description="where the module is; a settings file's own by default")
    ready_made: bool = Field(False, description="an instance was given, which a name cannot remake")
    given: Any = Field(None, exclude=True, repr=False)  # the class or the instance itself

    @model_validator(mode="before")
    @classmethod
    def _from_name_or_object(cls, values: object) -> object:
        values = values if isinstance(values, dict) else {"factory": values}
        if not isinstance(given := values.get("factory", ""), str):
            named = given if inspect.isclass(given) or inspect.isroutine(given) else type(given)
            name = f"{named.__module__}:{named.__qualname__}"
            return values | {"factory": name, "given": given, "ready_made": named is not given}
        if given and not _REFERENCE.fullmatch(given):
            raise ValueError(f"write the factory as module:name, and not as {given!r}.")
        return values

    @property
    def label(self) -> str:
        return re.split("[:.]", self.factory)[-1]

    def make(self, *arguments: object) -> Any:
        if self.ready_made and self.given is not None:
            return self.given
        factory = self.find()
        try:
            inspect.signature(factory).bind(*arguments, **self.options)
        except TypeError as error:
            takes = "the environment and " * bool(arguments)
            raise SettingsError(f"{self.factory} must take {takes}its options: {error}.") from None
        return factory(*arguments, **self.options)

    def make_checked(self) -> Any:
        """Make the object, and report whatever its own code raises as the user's to mend."""
        return self.call(self.make)

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call the user's code. What it raises becomes one message, with the file and the line."""
        try:
            return function(*arguments)
        except JointNLGError:
            raise
        except Exception as error:
            last = traceback.extract_tb(error.__traceback__)[-1]
            place = f" in {last.filename}, line {last.lineno}" * (last.filename != __file__)
            raise SettingsError(f"{self.factory} raised {error!r:.200}{place}.") from error

    def find(self) -> Any:
        """Return the class, the function or the instance that was given or named."""
        if self.given is not None:
            return self.given
        if self.ready_made:
            raise SettingsError(
                f"an instance of {self.factory} was used, which its name cannot remake. "
                "From Python, pass it to load() in `plugins`."
            )
        module, _, name = self.factory.partition(":")
        places = [place for place in (self.folder, str(Path.cwd())) if place]
        sys.path[:0] = places
        try:
            found = self.call(self._module, module)
        finally:
            for place in places:
                sys.path.remove(place)
        if file := getattr(found, "__file__", None):
            mark_input(Path(file))
        for part in name.split("."):
            if not hasattr(found, part):
                known = [each for each in dir(found) if callable(getattr(found, each, None))]
                public = [each for each in known if each[0] != "_"]
                hint = suggest(part, public) if public else "Define it there."
                raise SettingsError(f"cannot import {self.factory}: it has no {part!r}. {hint}")
            found = getattr(found, part)
        return found

    def _module(self, name: str) -> ModuleType:
        try:
            return _import(name, self.folder)
        except (ImportError, SyntaxError) as error:
            if name.endswith(".py"):
                right = self.factory.replace(".py:", ":")
                raise SettingsError(
                    f"cannot import {self.factory}. Name the module without .py, as {right}."
                ) from None
            raise SettingsError(
                f"cannot import {self.factory}: {error}. Put the module beside the settings file, "
                "in the working folder, or on PYTHONPATH."
            ) from None


def _import(name: str, folder: str) -> ModuleType:
    """Two folders may each have a module of the same name."""
    file, other = Path(folder, f"{name}.py"), sys.modules.get(name)
    if not (folder and other and file.is_file()) or getattr(other, "__file__", "") == str(file):
        return import_module(name)
    if file not in _NAMESAKES:
        del sys.modules[name]
        try:
            _NAMESAKES[file] = import_module(name)
        finally:
            sys.modules[name] = other
    return _NAMESAKES[file]
