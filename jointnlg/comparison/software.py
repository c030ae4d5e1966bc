"""The software that a trial's result depends on, which a cluster's workers must share."""

import hashlib
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from jointnlg.cache import installed
from jointnlg.comparison.conditions import Condition
from jointnlg.comparison.trials import settings_of

_LIBRARIES = ("gymnasium", "hmmlearn", "numpy", "pgmpy", "rapidfuzz", "scikit-learn", "scipy")
_NEURAL = {"ppo": ("torch", "stable-baselines3", "sb3-contrib"), "sclstm": ("torch",)}


class Software(NamedTuple):
    """The libraries and the plug-in modules that some trials use, besides Python and jointnlg."""

    libraries: Sequence[str] = _LIBRARIES
    modules: Sequence[tuple[str, str]] = ()  # each plug-in's module and folder

    @classmethod
    def of(cls, conditions: Sequence[Condition]) -> "Software":
        kinds = {part.kind for each in conditions for part in (each.realiser, each.agent)}
        neural = {name for kind in kinds for name in _NEURAL.get(kind, ())}
        modules = {
            (plugin.factory.partition(":")[0], plugin.folder)
            for each in conditions
            for plugin in settings_of(each).plugins().values()
            # A class that has no importable name travels with its trial.
            if not plugin.factory.startswith("__main__:") and "<" not in plugin.factory
        }
        return cls([*_LIBRARIES, *sorted(neural)], sorted(modules))

    def versions(self) -> dict[str, str]:
        """Return this process's version of each part. Code's version is a checksum."""
        return {
            "Python": f"{sys.version_info.major}.{sys.version_info.minor}",
            "jointnlg's code": _own_code(),
            **{name: installed(name).partition("+")[0] for name in self.libraries},
            **{f"the module {name}": _module(name, folder) for name, folder in self.modules},
        }

    def differences(self, wanted: dict[str, str]) -> str:
        """Say how this process differs from the versions wanted, or return "" if it does not."""
        found = self.versions()
        return "; ".join(
            f"{name} is {found.get(name) or 'missing'} there, and {version or 'missing'} here"
            for name, version in wanted.items()
            if found.get(name) != version
        )


def _checksum(paths: Iterable[Path]) -> str:
    """Line ends do not count, since a checkout on Windows changes them."""
    code = b"".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)
    return hashlib.sha256(code).hexdigest()[:8] if code else ""


@cache
def _own_code() -> str:
    files = Path(__file__).parents[1].rglob("*")
    wanted = (path for path in files if path.suffix in (".py", ".toml", ".json"))
    return _checksum(sorted(wanted, key=Path.as_posix))


def _module(name: str, folder: str) -> str:
    """Look for a plug-in's file where its import would, without running it."""
    stems = (Path(place, *name.split(".")) for place in (folder, ".", *sys.path))
    files = (path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")))
    return _checksum([path for path in files if path.is_file()][:1])
