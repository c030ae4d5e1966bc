"""The software that a trial's result depends on, which a cluster's workers must share."""

import sys
from collections.abc import Sequence
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from jointnlg.comparison.conditions import Condition
from jointnlg.comparison.trials import settings_of
from jointnlg.core.cache import installed
from jointnlg.core.rules import digest_of, rules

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
            "jointnlg's code": rules(),
            **{name: installed(name).partition("+")[0] for name in self.libraries},
            **{f"the module {name}": _module(name, folder) for name, folder in self.modules},
        }

    def rules(self) -> str:
        """Return the rules of a trial, which the code of its plug-ins is a part of."""
        return "+".join([rules(), *sorted(filter(None, starmap(_module, self.modules)))])

    def differences(self, wanted: dict[str, str]) -> str:
        """Say how this process differs from the versions wanted, or return "" if it does not."""
        found = self.versions()
        return "; ".join(
            f"{name} is {found.get(name) or 'missing'} there, and {version or 'missing'} here"
            for name, version in wanted.items()
            if found.get(name) != version
        )


def _module(name: str, folder: str) -> str:
    """Look for a plug-in's file where its import would, without running it."""
    stems = (Path(place, *name.split(".")) for place in (folder, ".", *sys.path))
    files = (path for stem in stems for path in (stem / "__init__.py", stem.with_suffix(".py")))
    return next((digest_of([path]) for path in files if path.is_file()), "")
